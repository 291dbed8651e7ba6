"""What a rule or an integrand can do on long paths, by the height of one linear form in the counts.

Questions about the length are answered for a long path. Those about the height narrow its range. Any other is
answered in every way, so the branches cover all that can happen, and perhaps more.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cmp_to_key
from itertools import product
from typing import Generic, NamedTuple, TypeVar

from lpsym.engine.evaluation.samples import (
    COUNTS,
    EXAMPLE,
    PATH,
    Feature,
    Features,
    Sample,
    reading,
    without_redundancy,
)
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.whole_numbers import Periodic
from lpsym.engine.numbers.cells import LINE, Cell, Extended, Interval
from lpsym.engine.numbers.symbolic import Real, over, variables_of
from lpsym.engine.sequential.linear_conditions import Questioned, Steps, SymbolicCounts, as_counts, is_whole, multiple
from lpsym.engine.sequential.sampling import Draws
from lpsym.statements import limits
from lpsym.statements.errors import Undecided, Undefined

T = TypeVar("T")
_MOST_BRANCHES = 4000


class Branch(NamedTuple, Generic[T]):
    heights: Interval
    counts: SymbolicCounts
    value: T


class LongPaths:
    """The paths of length `start` or more. That grows with the lengths that are asked about."""

    def __init__(self, cell: Cell, law: Draws, steps: Steps | None, start: int = 1) -> None:
        self.cell, self.law, self.steps, self.start = cell, law, steps, start
        self.periods = [1] * len(law.outcomes)
        self.forms: dict[Steps, None] = {}
        """Those that were asked about, besides the length."""
        self.reads_more = False
        """Whether anything was read that is not linear in the counts."""
        self._left = _MOST_BRANCHES

    def branches(self, function: Callable[[Cell, Value], T], heights: Interval = LINE) -> list[Branch[T]]:
        def attempt(features: Features) -> list[Branch[T]]:
            kept = without_redundancy(features | {COUNTS}, len(self.periods))
            if PATH in kept or EXAMPLE in features:
                raise Undecided(
                    "with no horizon, the order of all the draws is out of reach: give a horizon, or keep what is "
                    "needed of them as the state of a process"
                )
            while True:
                before = (self.start, *self.periods)
                found = self._explore(function, heights, kept)
                if (self.start, *self.periods) == before:
                    return found

        return reading(self.law, frozenset(), attempt)

    def _explore(self, function: Callable[[Cell, Value], T], heights: Interval, kept: list[Feature]) -> list[Branch[T]]:
        found, layout, start = [], self.law.layout(kept), self.start
        pending: list[list[int]] = [[]]
        while pending and self.start == start:
            self._left -= 1
            if self._left < 0 or start > limits.DRAWS:
                raise Undecided("with no horizon, there are too many ways in which long samples can go")
            choices = _Choices(pending)
            remainders = [(period, choices.among(range(period))) for period in self.periods]
            cell = _LongPath(self, SymbolicCounts(self.cell, self.law, start, remainders), choices, heights)
            marks = [choices.among(self._marks(feature)) for feature in kept[1:]]
            sample = Sample(layout, cell.counts.values[0], (as_counts(cell.counts.values), *marks))
            try:
                value = cell.read(lambda inner: function(inner, sample))  # noqa: B023
            except Periodic as periodic:
                if periodic.variable not in cell.counts.variables:
                    raise
                self.periods[cell.counts.variables.index(periodic.variable)] *= periodic.period
                self.reads_more = True
                break
            except Undefined as fault:
                if self.start == start:
                    raise Undecided(f"on some long samples, which may be impossible, {fault}") from None
            else:
                found.append(Branch(cell.heights, cell.counts, value))
        return found

    def _marks(self, feature: Feature) -> Sequence[Value]:
        """What a feature besides the counts can be."""
        outcomes, self.reads_more = self.law.outcomes, True
        if feature.kind == "follows":
            self.start = max(self.start, len(feature.detail) + 1)
            return [False]
        if feature.kind in ("entry", "last"):
            self.start = max(self.start, feature.detail)
        if feature.kind != "last":
            return outcomes
        if len(outcomes) ** feature.detail > _MOST_BRANCHES:
            raise Undecided("with no horizon, so many of the last draws are out of reach")
        return list(product(outcomes, repeat=feature.detail))


class _Choices:
    """Makes the choices of the last pending branch, then first choices, and leaves the others pending."""

    def __init__(self, pending: list[list[int]]) -> None:
        self.pending, self.script = pending, pending.pop()
        self.made: list[int] = []

    def among(self, options: Sequence[T]) -> T:
        if len(self.made) == len(self.script):
            self.pending += [[*self.made, other] for other in range(1, len(options))]
            self.script.append(0)
        self.made.append(self.script[len(self.made)])
        return options[self.made[-1]]


class _LongPath(Questioned):
    def __init__(self, paths: LongPaths, counts: SymbolicCounts, choices: _Choices, heights: Interval) -> None:
        super().__init__(counts)
        self.paths, self.choices, self.heights = paths, choices, heights

    def guess(self, value: Real) -> int:
        self.paths.reads_more = True
        return self.choices.among((-1, 0, 1))

    def compare(self, steps: Steps, threshold: Real) -> int:
        paths, outer = self.paths, self.counts.outer
        if all(step == 1 for step in steps):
            if outer.order(paths.start, threshold) <= 0:
                paths.start = outer.floor(threshold) + 1
            return 1
        ratio = multiple(steps, paths.steps) if paths.steps else None
        if not any(multiple(steps, form) for form in paths.forms):
            paths.forms[steps] = None
        if ratio is None:
            return self.choices.among((-1, 0, 1))
        parts = _cut(outer, over(threshold, ratio), is_whole(paths.steps or ()))
        options = [(sign, met) for sign, part in parts if (met := _meet(outer, self.heights, part))]
        sign, self.heights = self.choices.among(options)
        return sign * outer.sign(ratio)


def _cut(cell: Cell, level: Real, whole: bool) -> list[tuple[int, Interval]]:
    """The heights below, at and above a level."""
    if not whole or variables_of(level):
        return [(-1, Interval(-math.inf, level)), (0, Interval.at(level)), (1, Interval(level, math.inf))]
    below, above = -cell.floor(-level) - 1, cell.floor(level) + 1
    at = [(0, Interval.at(below + 1))] if above - below == 2 else []
    return [(-1, Interval(-math.inf, below, False, True)), *at, (1, Interval(above, math.inf, True))]


def _meet(cell: Cell, one: Interval, other: Interval) -> Interval | None:
    lows, highs = cell.order(one.low, other.low), cell.order(one.high, other.high)
    low = one if lows > 0 or (lows == 0 and not one.low_closed) else other
    high = one if highs < 0 or (highs == 0 and not one.high_closed) else other
    met, width = Interval(low.low, high.high, low.low_closed, high.high_closed), cell.order(high.high, low.low)
    return met if width > 0 or (width == 0 and met.low_closed and met.high_closed) else None


def least(cell: Cell, ends: Sequence[Extended]) -> Extended:
    return min(ends, key=cmp_to_key(cell.order), default=math.inf)


class Barriers:
    """Between which heights sampling can go on, and from which it can stop, once it has `start` draws."""

    def __init__(self, cell: Cell, law: Draws, steps: Steps | None) -> None:
        paths = LongPaths(cell, law, steps)
        found = paths.branches(lambda inner, sample: law.stopping(inner)(sample))
        self.steps, self.start, self.forms = steps, paths.start, list(paths.forms)
        self.is_simple = len(self.forms) == 1 and not paths.reads_more
        self.is_horizon = all(branch.value == 1 for branch in found)
        if steps and self.start == 1 and all(type(end) in (int, float) for own in found for end in own.heights[:2]):
            found = self._reachable(cell, found)
        else:
            self._go_on(cell, [branch.heights for branch in found if branch.value != 1])
        self.first = least(cell, [branch.heights.low for branch in found if branch.value != 0])
        """No path stops below this."""

    def _go_on(self, cell: Cell, ranges: Sequence[Interval]) -> None:
        self.floor = least(cell, [heights.low for heights in ranges])
        self.ceiling = -least(cell, [-heights.high for heights in ranges])
        steps = (0, *(self.steps or ()))
        order = cmp_to_key(cell.order)
        low = self.floor if isinstance(self.floor, float) else self.floor + min(steps, key=order)
        downward = [-step for step in steps]
        high = self.ceiling if isinstance(self.ceiling, float) else self.ceiling - min(downward, key=order)
        self.exits = Interval(low, high, True, True)
        """The heights that one more draw can reach."""

    def _reachable(self, cell: Cell, branches: list[Branch[T]]) -> list[Branch[T]]:
        """A rule that stops at one height alone is a barrier to a walk that cannot step over it."""
        reached: list[Branch[T]] = []
        while True:
            self._go_on(cell, [Interval.at(0), *(branch.heights for branch in reached if branch.value != 1)])
            wider = [branch for branch in branches if _meet(cell, branch.heights, self.exits)]
            if len(wider) == len(reached):
                return reached
            reached = wider

    @property
    def is_strip(self) -> bool:
        return float not in (type(self.floor), type(self.ceiling))
