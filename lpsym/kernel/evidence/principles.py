"""One application of sufficiency or of a conditionality principle, between two observations.

Up to a relabelling of its outcomes, an experiment is the multiset of their likelihoods (Birnbaum, 1962). Here it is a
list of parts, of which the first is the observed outcome. Two observed outcomes always have proportional likelihoods.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq

from ..argument import as_pairs, canonical
from ..errors import Beyond, Rejected, require
from ..formulas import Number, over
from ..likelihoods import Cases, Function, added, classes, combination
from ..signs import compare, is_zero
from ..values import Numbering

CONDITIONALITY = ("weak_conditionality", "conditionality", "durbin_conditionality")


class Part(NamedTuple):
    name: object
    likelihood: Function
    source: Hashable = None
    """None for one outcome. Otherwise it is a block of outcomes, and two blocks with the same source are copies of each
    other, outcome by outcome, but for their totals."""
    is_proportional: bool = True
    """Whether all of its outcomes are known to have proportional likelihoods."""

    def times(self, factor: Number, tag: int) -> Part:
        return self._replace(name=[tag, self.name], likelihood=combination([factor], [self.likelihood]))


Observation: TypeAlias = Sequence[Part]


def scaled_kinds(cases: Cases, *scaled: tuple[Number, Observation]) -> list[list[int]]:
    """For each list, numbers for its parts times its factor. Parts that are shown to be equal get the same number."""
    parts = [part.times(factor, 0) for factor, own in scaled for part in own]
    sources: dict[Hashable, int] = {}
    columns, numbering = cases.coordinates(part.likelihood for part in parts).columns, Numbering()
    numbers = iter(
        numbering.add((sources.setdefault(part.source, len(sources)), *column))
        for part, column in zip(parts, columns, strict=True)
    )
    return [[next(numbers) for _ in own] for _, own in scaled]


def require_all_known(cases: Cases, *observations: Observation) -> None:
    """Needed to conclude that the outcomes lack a relation because the parts do."""
    parts = [part for own in observations for part in own]
    if any(part.source is not None for part in parts):
        raise Beyond("the step depends on outcomes that are not listed singly")
    cases.coordinates(part.likelihood for part in parts).require_faithful()


def factor_between(cases: Cases, one: Part, other: Part) -> Number:
    factor = cases.ratio(one.likelihood, other.likelihood)
    if factor is None:
        raise Rejected("two likelihoods in a step are not proportional")
    return factor


def is_conditioning(cases: Cases, left: Observation, right: Observation, principle: str) -> bool:
    """Conditionality (Birnbaum, 1962): given an ancillary event of probability c, an experiment has 1/c times the
    likelihoods of that event's outcomes. So the step holds exactly if c times one experiment is part of the other,
    where c is the ratio of the observations' likelihoods. The weak principle needs c = 1/2. Durbin's (1970) needs that
    no outcome in the event is proportional to one outside it."""
    chance = factor_between(cases, right[0], left[0])
    small, large = left, right
    if compare(chance, 1) > 0:
        chance, small, large = over(1, chance), right, left
    if principle == "weak_conditionality" and not is_zero(chance - fmpq(1, 2)):
        return False
    needed, present = scaled_kinds(cases, (chance, small), (1, large))
    if Counter(needed) - Counter(present):
        require_all_known(cases, left, right)
        return False
    if principle != "durbin_conditionality" or len(small) == len(large):
        return True
    require_all_known(cases, small)
    numbers = dict(zip(present, classes(cases.coordinates(part.likelihood for part in large)), strict=True))
    single = Counter(kind for kind, part in zip(present, large, strict=True) if part.source is None)
    inside, outside = ({numbers[kind] for kind in kinds} for kinds in (needed, single - Counter(needed)))
    if inside & outside:
        return False
    require_all_known(cases, large)
    return True


def is_relabelling(cases: Cases, left: Observation, right: Observation) -> bool:
    """Sufficiency within one experiment: the statistic that merges two proportional outcomes, and nothing else, is
    sufficient. False means only that the two were not shown to be one experiment."""
    first, second = scaled_kinds(cases, (1, left), (1, right))
    return Counter(first) == Counter(second)


def require_merger(cases: Cases, fine: Observation, coarse: Observation, pairs: object) -> None:
    """Sufficiency between two experiments: a statistic takes each outcome of the fine one to an outcome of the coarse
    one with a proportional likelihood, the observed one to the observed one, and has the coarse one as its
    distribution."""
    images = {canonical(name): canonical(image) for name, image in as_pairs(pairs)}
    targets = {canonical(part.name): part for part in coarse}
    groups: dict[str, list[Part]] = {name: [] for name in targets}
    require(len(targets) == len(coarse), "two outcomes of an experiment have one name")
    for part in fine:
        require(images.get(canonical(part.name)) in groups, "a statistic gives an outcome no value")
        groups[images[canonical(part.name)]].append(part)
    require(fine[0] in groups[canonical(coarse[0].name)], "the statistic does not take one observation to the other")
    for name, target in targets.items():
        for part in groups[name]:
            is_alike = part.source == target.source or (target.source is None and part.is_proportional)
            require(is_alike, "a statistic merges outcomes that are not listed")
            factor_between(cases, part, target)
        excess = combination([-1, *[1] * len(groups[name])], [part.likelihood for part in (target, *groups[name])])
        require(cases.vanishes(excess), "the statistic does not have the distribution of the other experiment")


def reduced(cases: Cases, parts: Observation) -> list[Part]:
    """With proportional outcomes merged, as far as they are shown to be."""
    listed = [part for part in parts if part.is_proportional]
    groups: dict[int, list[Part]] = {}
    for part, number in zip(listed, classes(cases.coordinates(part.likelihood for part in listed)), strict=True):
        groups.setdefault(number, []).append(part)
    merged = [
        Part(min((part.name for part in own), key=canonical), added(x.likelihood for x in own))
        for own in groups.values()
    ]
    return [*merged, *(part for part in parts if not part.is_proportional)]


def reductions_differ(cases: Cases, left: Observation, right: Observation) -> bool:
    """No step by sufficiency changes the probability of a class of proportional outcomes. So none links two experiments
    if the listed outcomes of a class have more in one than the whole class has in the other."""
    for one, other in ((left, right), (right, left)):
        if all(part.is_proportional for part in other):
            own, rivals = [part for part in reduced(cases, one) if part.is_proportional], reduced(cases, other)
            coordinates = cases.coordinates(part.likelihood for part in (*own, *rivals))
            coordinates.require_faithful()
            numbers = classes(coordinates)
            rival_of = dict(zip(numbers[len(own) :], rivals, strict=True))
            for part, number in zip(own, numbers[: len(own)], strict=True):
                if number not in rival_of or compare(factor_between(cases, part, rival_of[number]), 1) > 0:
                    return True
    return False
