"""One application of sufficiency or of a conditionality principle, between two proportional observations.

Up to relabelling, an experiment is the multiset of its likelihoods. Each check returns the reason that the
step holds, raises `StepFails` if it cannot, or raises `Undecided` if unlisted outcomes may matter.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple, cast

from flint import fmpq

from lpsym.engine.advice import RuleNote
from lpsym.engine.evaluation.values import Numbering, as_real, concrete
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real, over, total
from lpsym.engine.space.likelihood import Cases, Likelihood, scaled
from lpsym.engine.statistics.findings import contrast, shown
from lpsym.engine.statistics.observations import Pair, Part
from lpsym.engine.statistics.sufficiency import share
from lpsym.statements.errors import Undecided

_MOST_GROUPINGS = 200_000


class StepFails(Exception):
    """A side condition is false. `witness` and `facts` fill the sentence."""

    def __init__(self, sentence: str, witness: Mapping[str, object] | None = None, **facts: object) -> None:
        self.sentence, self.witness, self.facts = sentence, witness or {}, facts


def reason(sentence: str, **facts: object) -> RuleNote:
    return RuleNote("step", sentence, facts)


def unlisted() -> Undecided:
    return Undecided("the step depends on outcomes that are not listed")


def not_proportional(cases: Cases, left: Likelihood, right: Likelihood) -> StepFails:
    return StepFails(
        "the likelihoods {left} and {right} are not proportional: given one of the two observations, the first has "
        "probability {share}, which depends on the parameter",
        contrast(cases, left, right),
        left=shown(cases, left),
        right=shown(cases, right),
        share=lambda: cases.term(share(cases, left, right)),
    )


class Measured(NamedTuple):
    """A part as a multiple, `size`, of the first likelihood of its class, `kind`."""

    kind: int
    size: Real
    part: Part


def measured(pair: Pair) -> tuple[list[Measured], list[Measured]]:
    cases, parts = pair.cases, pair.left + pair.right
    leaders: dict[tuple[Hashable, int], tuple[int, Likelihood]] = {}
    found = []
    for part, number in zip(parts, cases.classes([part.likelihood for part in parts]), strict=True):
        kind, leader = leaders.setdefault((part.identity, number), (len(leaders), part.likelihood))
        ratio = cast(Real, cases.ratio(part.likelihood, leader))
        found.append(Measured(kind, as_real(concrete(ratio)), part))
    return found[: len(pair.left)], found[len(pair.left) :]


def _cancelled(cell: Cell, one: list[Measured], other: list[Measured], factor: Real = 1) -> list[list[Measured]]:
    """What is left of each multiset when the first, times the factor, is matched with the second."""
    numbering, waiting = Numbering(), dict[int, list[Measured]]()
    for item in other:
        waiting.setdefault(numbering.add(cell, item[:2]), []).append(item)
    unmatched = []
    for item in one:
        partners = waiting.get(numbering.add(cell, (item.kind, concrete(item.size * factor))))
        if not partners or not partners.pop():
            unmatched.append(item)
    return [unmatched, [item for items in waiting.values() for item in items]]


def _tag(item: Measured) -> Hashable:
    return item.part.name[:1] if type(item.part.name) is tuple else None


def _blocks(items: list[Measured]) -> list[Measured]:
    return [item for item in items if item.part.is_block]


def _may_hide(items: list[Measured], item: Measured) -> bool:
    return any(block.part.may_hide(item.part) for block in _blocks(items))


def conditioning(pair: Pair, principle: str) -> RuleNote:
    """One experiment, times a constant, is part of the other: that part is then an ancillary event."""
    cell = pair.cases.outer
    small, large = measured(pair)
    which = "first", "second"
    if cell.order(small[0].size, large[0].size) < 0:
        small, large, which = large, small, which[::-1]
    chance = over(large[0].size, small[0].size)
    if principle == "weak_conditionality" and not cell.is_zero(chance - fmpq(1, 2)):
        raise StepFails("one observation has {chance} times the probability of the other, not 1/2", chance=chance)
    # Among equal outcomes, those of the observed component of a mixture are matched first.
    rivals = sorted(large[1:], key=lambda item: _tag(item) == _tag(large[0]))
    missing, outside = _cancelled(cell, small[1:], rivals, chance)
    for item in missing:
        if (item.part.tail or not item.part.is_block) and not _may_hide(outside, item):
            raise StepFails(
                f"an ancillary event of the {which[1]} experiment would need probability {{chance}}, and so an outcome "
                f"of probability {{needed}} to match the outcome {{outcome}} of the {which[0]}, but it has none",
                {"outcome": item.part.name},
                chance=chance,
                needed=shown(pair.cases, scaled(chance, item.part.likelihood)),
            )
    if missing:
        raise unlisted()
    left_out = {id(item) for item in outside}
    event = [item for item in large if id(item) not in left_out]
    if principle == "durbin_conditionality":
        _require_union_of_classes(event, outside)
    return reason(
        f"in the {which[1]} experiment the event {{event}} has probability {{chance}} at every parameter value, "
        f"and given it the experiment is the {which[0]}",
        event=lambda: [item.part.name for item in event[:40]],
        chance=chance,
        whole=int(which[1] == "second"),
    )


def _require_union_of_classes(event: list[Measured], outside: list[Measured]) -> None:
    rivals = {item.kind: item for item in reversed(outside)}
    for item in event:
        if item.kind in rivals:
            raise StepFails(
                "the ancillary parts {outcome} from {other outcome}, which have proportional likelihoods and so are "
                "merged by the minimal sufficient statistic",
                {"outcome": item.part.name, "other outcome": rivals[item.kind].part.name},
            )
    if any(
        _may_hide(one, item) for one, other in ((event, outside), (outside, event)) if _blocks(one) for item in other
    ):
        raise unlisted()


def require_same_reduction(pair: Pair) -> None:
    """What sufficiency keeps: the probability of each class of proportional outcomes."""
    cell, (left, right) = pair.cases.outer, measured(pair)
    spare = _cancelled(cell, _blocks(left), _blocks(right))
    classes: dict[int, tuple[list[Measured], list[Measured]]] = {}
    for side, items in enumerate((left, right)):
        for item in items:
            if not item.part.is_block:
                classes.setdefault(item.kind, ([], []))[side].append(item)
    for members in classes.values():
        excess = cell.order(*(total(item.size for item in own) for own in members))
        lighter = int(excess > 0)
        if excess and not _may_hide(spare[lighter], members[1 - lighter][0]):
            masses = [pair.cases.total(item.part.likelihood for item in own) for own in members]
            raise StepFails(
                f"the minimal sufficient reductions differ: the outcomes proportional to {{outcome}} of the "
                f"{('second', 'first')[lighter]} experiment have probability {{first}} in the first and {{second}} "
                "in the second",
                {"outcome": members[1 - lighter][0].part.name},
                first=shown(pair.cases, masses[0]),
                second=shown(pair.cases, masses[1]),
            )
    if any(spare):
        raise unlisted()


def sufficiency(pair: Pair) -> RuleNote:
    cell = pair.cases.outer
    require_same_reduction(pair)
    left, right = measured(pair)
    if not any(_cancelled(cell, left, right)):
        return merging(over(left[0].size, right[0].size))
    for fine, coarse, which in ((left, right, "first"), (right, left, "second")):
        if is_merger(cell, fine, coarse):
            return reason(f"merging proportional outcomes of the {which} experiment gives the other")
    if any(_may_hide(left, item) for item in left):
        raise unlisted()
    raise StepFails("neither experiment is a sufficient statistic of the other, with the observations in step")


def merging(factor: Real) -> RuleNote:
    return reason(
        "a statistic that merges the two outcomes is sufficient: given that value, the first has probability {share}",
        share=over(factor, 1 + factor),
    )


def is_merger(cell: Cell, fine: list[Measured], coarse: list[Measured]) -> bool:
    """Whether the fine outcomes can be grouped into the coarse ones, the observed one into the observed one."""
    sizes: dict[int, tuple[Counter[Real], list[Real]]] = {}
    for item in fine[1:]:
        sizes.setdefault(item.kind, (Counter(), []))[0][item.size] += 1
    for item in coarse:
        room = item.size - fine[0].size if item is coarse[0] else item.size
        sizes.setdefault(item.kind, (Counter(), []))[1].append(room)
    budget = iter(range(_MOST_GROUPINGS))
    return all(_fills(cell, list(own.items()), bins, budget) for own, bins in sizes.values())


def _fills(cell: Cell, items: list[tuple[Real, int]], bins: list[Real], budget: Iterator[int]) -> bool:
    """By exhaustion. The totals are equal, so the last bin takes what is left."""
    pending = [(0, 0, bins[0], tuple(count for _, count in items))]
    seen = set(pending)
    while pending:
        filled, place, room, counts = pending.pop()
        if next(budget, None) is None:
            raise Undecided("there are too many ways to group the outcomes")
        sign = cell.sign(room)
        if sign >= 0 and filled == len(bins) - 1:
            return True
        options = [(filled + 1, 0, bins[filled + 1], counts)] if sign == 0 else []
        if sign > 0 and place < len(items):
            fewer = (*counts[:place], counts[place] - 1, *counts[place + 1 :])
            options = [(filled, place + 1, room, counts)]
            if counts[place] > 0:
                options.append((filled, place, room - items[place][0], fewer))
        pending += [option for option in options if option not in seen]
        seen.update(options)
    return False
