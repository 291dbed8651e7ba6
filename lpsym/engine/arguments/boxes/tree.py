"""A tree of cuts that leaves only single points, by branch and bound.

Before a box is halved, slabs that some bound rules out are cut off its sides. With the sizes of the samples fixed, that
alone follows the staircase that two monotone conditions make in the thresholds. So it is the sizes that are halved.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from operator import attrgetter
from typing import TypeAlias, cast

from lpsym.engine.arguments.boxes.wider_bounds import WiderBounds
from lpsym.kernel.argument import announce
from lpsym.kernel.boxes.designs import Designs
from lpsym.kernel.boxes.events import Count
from lpsym.kernel.boxes.intervals import HIGH, LOW, Bound, Box, End, Infinite, narrowed
from lpsym.kernel.errors import Beyond
from lpsym.kernel.formulas import Symbol, Whole

Branch: TypeAlias = "list[Branch | tuple[int, int] | int | Box]"
"""Cuts, reasons and points in the order of a certificate, with a list in the place of each part that is made later."""
Visit: TypeAlias = Callable[[Box], None]

MOST_BOXES = 1_000_000
FARTHEST = 200_000
"""A box without end that starts beyond this is not cut again."""
_TOO_FAR = "no bound rules out the designs that are very large"
_FIRST_STRETCH, _WEIGHT_OF_A_STAGE = 16, 32
_FIRST_TRIALS, _BOXES_BETWEEN_TRIALS, _BOXES_IN_A_TRIAL = 40, 12, 6
_TRIES_FOR_A_WIN, _ROUNDS_BETWEEN_PULSES = 12, 32
_ROUNDS_WITHOUT_END = 3
"""Of slabs off one box that has no end, where a staircase could go on for ever."""
_BOXES_PAST_HOPE = 1500
"""That may yet bring a better design, once the best so far has failed to rule out the very large ones."""


class NotRuledOut(Beyond):
    pass


class TreeSearch:
    """A reason rules out a box on which its upper bound is below 1. `visit` hears of each point that is left, and
    `glance` of those that trials come upon."""

    def __init__(self, designs: Designs, reasons: Sequence[Bound], visit: Visit, glance: Visit | None = None) -> None:
        self.designs, self.reasons, self.visit, self.glance = designs, reasons, visit, glance or visit
        self._sizes = _sizes_of_samples(designs)
        sides = [(number, side) for number in range(len(designs.axes)) for side in (LOW, HIGH)]
        self._credit = {(reason, *side): _TRIES_FOR_A_WIN for reason in range(len(reasons)) for side in sides}
        """How often each reason may yet fail to take a slab off each side, before it is seldom tried."""
        self._rounds = 0
        self.has_a_point = False
        """For a visitor to set, once it has an allowed design by which boxes without end may be ruled out."""

    def tree(self, *, ends_first: bool, most: int = MOST_BOXES) -> list[object]:
        """The widest boxes go first, so that trial points cover the space. With `ends_first`, those without end go
        before them, so that a hopeless search ends soon, and before any large design has been evaluated."""
        whole: Branch = []
        turns = count()
        pending = [((0, 0), next(turns), self.designs.box, whole)]
        far: list[Box] = []
        for done in range(most):
            if not pending:
                return list(self._flattened(whole))
            if done % _BOXES_PAST_HOPE == 0 and any(self.reason_against(box) is None for box in far):
                raise NotRuledOut(_TOO_FAR)
            announce(0)
            (stage, depth), _, box, branch = heapq.heappop(pending)
            # The kernel's own bounds are only a second try, which is not to cost much.
            ends_first |= self.has_a_point and not isinstance(self.designs.bounds, WiderBounds)
            avoids_points = ends_first and is_costly(self.designs) and is_endless(box)
            for part, own in self._parts(box, branch, self.visit, avoids_points):
                is_far = any(_is_far(part[LOW][axis], part[HIGH][axis]) for axis in self.designs.axes)
                if is_far and (ends_first or stage == 2):
                    raise NotRuledOut(_TOO_FAR)
                far += [part] * is_far
                place = (
                    (2, 0)
                    if is_far
                    else (0, depth - 1)
                    if (ends_first or self.has_a_point) and is_endless(part)
                    else (1, abs(depth) + 1)
                )
                heapq.heappush(pending, (place, next(turns) * (-1 if ends_first and place[0] == 0 else 1), part, own))
                if not avoids_points and (done < _FIRST_TRIALS or done % _BOXES_BETWEEN_TRIALS == 0):
                    self._try_middle(part)
        raise NotRuledOut(f"more than {most:,} boxes are needed")

    def in_order(self, last: int) -> None:
        """Visits the points of a single axis from its low end, if it has one, up to the last."""
        (axis,) = self.designs.axes
        first = self.designs.box[LOW][axis]
        pending = [(first, last)] if isinstance(first, int) else []
        while pending:
            announce(0)
            low, high = pending.pop()
            if self.reason_against(box := narrowed(self.designs.box, axis, low, high)) is not None:
                continue
            if low == high:
                self.visit(box)
            else:
                pending += (_middle(low, high) + 1, high), (low, _middle(low, high))

    def _try_middle(self, box: Box) -> None:
        """A quick look for a point with the sizes in the middle of a box. A good one makes the bounds bite."""
        if all(box[LOW][axis] == box[HIGH][axis] for axis in self._sizes):
            return
        for axis in self._sizes:
            box = narrowed(box, axis, middle := _middle(box[LOW][axis], box[HIGH][axis]), middle)
        pending = [box]
        for _ in range(_BOXES_IN_A_TRIAL + 4 * len(self.designs.axes)):
            if pending:
                pending += [part for part, _ in reversed(self._parts(pending.pop(), [], self.glance))]

    def _parts(self, whole: Box, branch: Branch, visit: Visit, avoids_points: bool = False) -> list[tuple[Box, Branch]]:
        """The two halves of what is left of a box, unless that is nothing or a point."""
        lows, highs = box = dict(whole[LOW]), dict(whole[HIGH])
        axes, has_shrunk, last_round = self.designs.axes, True, self._rounds + _ROUNDS_WITHOUT_END
        while has_shrunk and (self._rounds < last_round or not is_endless(box)):
            has_shrunk, self._rounds = False, self._rounds + 1
            if self._rounds % _ROUNDS_BETWEEN_PULSES == 0:
                announce(0)
            if (reason := self.reason_against(box)) is not None:
                branch.append(reason)
                return []
            for move, credit in self._credit.items():
                reason, number, side = move
                axis = axes[number]
                if lows[axis] == highs[axis] or (credit <= 0 and self._rounds % (8 - credit)):
                    continue
                if avoids_points and isinstance(box[1 - side][axis], Infinite):
                    continue
                if (last := self._slab(box, self.reasons[reason], axis, side)) is None:
                    self._credit[move] -= 1
                    continue
                self._credit[move] = min(max(credit, 0) + _TRIES_FOR_A_WIN // 2, 4 * _TRIES_FOR_A_WIN)
                if last == box[1 - side][axis]:
                    branch.append(reason)
                    return []
                rest: Branch = []
                branch += [(number, last), reason, rest] if side == LOW else [(number, last - 1), rest, reason]
                branch, box[side][axis], has_shrunk = rest, last + 1 - 2 * side, True
        wide = [axis for axis in self._sizes if lows[axis] < highs[axis]] or [x for x in axes if lows[x] < highs[x]]
        if not wide:
            branch.append(box)
            visit(box)
            return []
        axis = max(wide, key=lambda each: _width(lows[each], highs[each], len(wide) - wide.index(each)))
        middle, first, second = _middle(lows[axis], highs[axis]), cast("Branch", []), cast("Branch", [])
        branch += [(axes.index(axis), middle), first, second]
        return [
            (narrowed(box, axis, lows[axis], middle), first),
            (narrowed(box, axis, middle + 1, highs[axis]), second),
        ]

    def reason_against(self, box: Box) -> int | None:
        return next((n for n, reason in enumerate(self.reasons) if _rules_out(reason, box)), None)

    @staticmethod
    def _slab(box: tuple[dict[Symbol, End], dict[Symbol, End]], reason: Bound, axis: Symbol, side: int) -> int | None:
        """How far in from one side a reason rules out the box: by doubling steps, and then by bisection."""
        edge, across, inward = box[side][axis], box[1 - side][axis], 1 - 2 * side

        def reaches(place: int) -> bool:
            box[1 - side][axis] = place
            return _rules_out(reason, box)

        try:
            if isinstance(edge, int):
                good = edge
            elif isinstance(across, int):
                good = across - inward * 4 * (abs(across) + _FIRST_STRETCH**2)
            else:
                return None
            if not reaches(good):
                return None
            room, step = FARTHEST if isinstance(across, Infinite) else abs(int(across) - good), 1
            while step <= room and reaches(good + inward * step):
                good, room, step = good + inward * step, room - step, 2 * step
            room = min(room, step - 1)
            while room:
                step = (room + 1) // 2
                good, room = (good + inward * step, room - step) if reaches(good + inward * step) else (good, step - 1)
            return good
        finally:
            box[1 - side][axis] = across

    def _flattened(self, whole: Branch) -> Iterator[object]:
        pending: Branch = [whole]
        while pending:
            match node := pending.pop():
                case list():
                    pending += reversed(node)
                case int():
                    yield node
                case (int(), int()):
                    yield list(node)
                case _:
                    # A better point may have been found since this one was visited.
                    yield self.reason_against(node)


class _Watched(dict[Symbol, End]):
    """The ends of a box, which note the axes that are read."""

    def __init__(self, ends: Mapping[Symbol, End], read: list[Symbol]) -> None:
        super().__init__(ends)
        self.read = read

    def __getitem__(self, axis: Symbol) -> End:
        self.read.append(axis)
        return super().__getitem__(axis)


def _sizes_of_samples(designs: Designs) -> list[Whole]:
    """The axes on which the distribution of some count depends, from the first count on."""
    read: list[Symbol] = []
    box = _Watched(designs.box[LOW], read), _Watched(designs.box[HIGH], read)
    counts = sorted((role for role in designs.bounds.roles.values() if isinstance(role, Count)), key=attrgetter("rank"))
    for argument in (argument for each in counts for argument in each.arguments):
        # One that reads the variable of a sum has no bound outside that sum.
        with suppress(Beyond, KeyError):
            argument(box, HIGH)
    return sorted((axis for axis in designs.axes if axis in read), key=read.index)


def is_costly(designs: Designs) -> bool:
    """The kernel's own bounds do not say, and are taken to be."""
    return not isinstance(designs.bounds, WiderBounds) or designs.bounds.is_costly


def _rules_out(reason: Bound, box: Box) -> bool:
    try:
        return reason(box, HIGH) < 1
    except Beyond:
        return False


def is_endless(box: Box) -> bool:
    return any(isinstance(end, Infinite) for ends in box for end in ends.values())


def _is_far(low: End, high: End) -> bool:
    return (isinstance(high, Infinite) and low > FARTHEST) or (isinstance(low, Infinite) and high < -FARTHEST)


def _width(low: End, high: End, earliness: int) -> tuple[int, int]:
    """An earlier stage counts for more, since all later ones depend on it. Of axes without end, the one that starts
    nearest counts as the widest."""
    if isinstance(low, int) and isinstance(high, int):
        return 0, (high - low) * _WEIGHT_OF_A_STAGE**earliness
    return 1, -sum(abs(end) for end in (low, high) if isinstance(end, int))


def _middle(low: End, high: End) -> int:
    if isinstance(low, int):
        return (low + high) // 2 if isinstance(high, int) else low + max(abs(low), _FIRST_STRETCH) - 1
    return high - max(abs(high), _FIRST_STRETCH) if isinstance(high, int) else -1
