"""An experiment: the possible outcomes of a random expression, with their likelihoods and some statistics of them.

An entry of the list may stand for many outcomes. It is then a set that no other entry overlaps.

- A remainder stands for the outcomes of one draw that are not listed singly.
- A sample that is kept in part stands for its paths. They have the same counts, and the rule that stops them is the
  same at every parameter value. So they have proportional likelihoods, and each statistic has one value on them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar, cast

from .argument import announce, canonical
from .cases import Space
from .errors import Beyond, Rejected, Undefined
from .expectation import joint, law_of_variable, with_plan
from .formulas import Number, normal, total, with_older
from .laws import Law, Plan
from .likelihoods import Cases, Coordinates, Function
from .scopes import Scope
from .terms import Term, parameters_among, with_parents
from .values import (
    Block,
    FiniteSet,
    Lookup,
    NotKept,
    Numbering,
    Remainder,
    Sample,
    Value,
    are_simple,
    as_outcome,
    as_remainder,
    as_sequence,
    equal,
    is_plain,
    variables_in,
    write_value,
)

B = TypeVar("B", bound=Block)
Reader: TypeAlias = Callable[[Scope], Value]


@dataclass(frozen=True)
class Rest(Block):
    """A remainder, by its place among those of one outcome, and what it cannot be."""

    place: int
    least: int | None
    listed: tuple[Value, ...] | None

    @property
    def written(self) -> object:
        return ["unlisted", self.place]


@dataclass(frozen=True)
class Paths(Block):
    design: Hashable
    sample: Sample | None

    @property
    def written(self) -> object:
        return write_value(self.sample or ())


class View(NamedTuple):
    """What is drawn, the outcome that is read from it, and statistics that must be functions of that outcome."""

    variables: frozenset[Term]
    outcome: Reader
    statistics: Sequence[Reader] = ()
    settings: Sequence[tuple[Term, Value]] = ()

    @staticmethod
    def of(variable: Term, *statistics: Term) -> View:
        variables = variable.randoms.union(*(term.randoms for term in statistics))
        return View(variables, statistic(variable), [as_concrete(statistic(term)) for term in statistics])


def statistic(term: Term) -> Reader:
    if parameters_among(term.reads):
        raise Undefined("a statistic involves a parameter")
    return lambda drawn: drawn.value(term)


def as_concrete(read: Reader) -> Reader:
    return lambda drawn: as_outcome(read(drawn))


def together(*terms: Term) -> View:
    readers = [statistic(term) for term in terms]
    return View(frozenset().union(*(term.randoms for term in terms)), lambda drawn: tuple(x(drawn) for x in readers))


class Listing(NamedTuple):
    """On one case: a law, and the tuple that the view reads at each outcome, or None at an impossible one."""

    law: Law
    rows: Sequence[Value | None]


class Lister:
    """What is read of one variable involves no parameter, so it is not read again where the outcomes are the same."""

    def __init__(self, view: View, plan: Plan) -> None:
        self.view, self.plan = view, plan
        self._readers = [view.outcome, *view.statistics]
        self._latest: Listing | None = None

    def read(self, drawn: Scope) -> Value:
        return tuple([read(drawn) for read in self._readers])

    def listing(self, case: Scope) -> Listing:
        scope, order = case.with_values(self.view.settings), with_parents(self.view.variables)
        if len(order) != 1:
            law = joint(scope, order, self.plan, self.read)
            return Listing(law, law.outcomes)
        law = law_of_variable(scope, order[0], self.plan)
        if self._latest and self._latest.law.outcomes == law.outcomes:
            return Listing(law, self._latest.rows)

        def read(outcome: Value) -> Value:
            scope[order[0]] = outcome
            return self.read(scope)

        announce(len(law.outcomes))
        found = Listing(law, list(law.at_each(read, None)))
        self._latest = None if None in found.rows else found
        return found


class Experiment:
    def __init__(self, cases: Cases, lister: Lister, listings: Sequence[Listing]) -> None:
        self.cases, self._lister = cases, lister
        self._met = Numbering()
        self._sources: dict[int, dict[int, Hashable]] = {}
        numbers: list[Sequence[int | None]] = []
        for case, listing in enumerate(listings):
            is_repeated = case > 0 and listing.rows is listings[case - 1].rows
            numbers.append(numbers[-1] if is_repeated else self._numbers(listing.rows, case))
        in_order = list(range(len(self._met.values)))
        table = [
            listing.law.weights if own == in_order else _added_up(own, listing.law.weights, len(in_order))
            for own, listing in zip(numbers, listings, strict=True)
        ]
        plainly = [n for n, x in enumerate(table[0]) if type(x) is int and x]
        doubtful = set(in_order).difference(plainly, self._sources)
        impossible = {n for n in sorted(doubtful) if cases.vanishes([row[n] for row in table])}
        self._possible = [n for n in in_order if n not in impossible]
        self._weights = [[row[n] for n in self._possible] for row in table] if impossible else table
        self._scales = [listing.law.scale for listing in listings]
        self.outcomes, *self.statistics = zip(*(as_sequence(self._met.values[n]) for n in self._possible), strict=True)
        if max(numbered(self.outcomes)) + 1 < len(self.outcomes):
            raise Undefined("a statistic is not a function of the experiment's outcome")

    def _numbers(self, rows: Sequence[Value | None], case: int) -> Sequence[int | None]:
        if are_simple(rows):
            return self._met.add_all(cast("Sequence[Value]", rows))
        return [self._number(row, case) for row in rows]

    def _number(self, row: Value | None, case: int) -> int | None:
        if row is None:
            return None
        remainders: list[Remainder] = []
        number = self._met.add(row if is_plain(row) else _pattern(row, remainders, []))
        if remainders:
            if len(remainders) > len(blocks_in(as_sequence(self._met.values[number])[0], Rest)):
                raise Beyond("a statistic reads an unlisted outcome that the experiment does not report")
            sources = tuple(remainder.source for remainder in remainders)
            known = self._sources.setdefault(number, {})
            known[case] = sources if None not in sources and known.get(case, sources) == sources else object()
        return number

    def source(self, position: int) -> Hashable:
        """None for a single outcome. Two entries with the same source have the same distribution within them."""
        sources, samples = self._sources.get(self._possible[position], {}), blocks_in(self.outcomes[position], Paths)
        return (tuple(sources.items()), tuple(samples)) if sources or samples else None

    def is_listed(self, position: int) -> bool:
        """Whether the entry is one outcome, or paths with proportional likelihoods."""
        return self._possible[position] not in self._sources

    def finite(self) -> Experiment:
        if self._sources:
            raise Beyond("the kernel needs all outcomes listed for this")
        return self

    @cached_property
    def likelihoods(self) -> list[Function]:
        return list(zip(*self.probabilities, strict=True))

    @cached_property
    def probabilities(self) -> list[Sequence[Number]]:
        """A row for each case."""
        rows = zip(self._weights, self._scales, strict=True)
        return [row if scale == 1 else [normal(x * scale) for x in row] for row, scale in rows]

    @cached_property
    def coordinates(self) -> Coordinates:
        """Of the likelihoods."""
        return self.cases.coordinates_by_case(self._weights)

    def probabilities_at(self, point: Scope) -> Sequence[Number]:
        """At allowed values of the parameters, on the same values of the constants or on some of them."""
        law, rows = self._lister.listing(point)
        numbers = [
            None if row is None else self._met.find(row if is_plain(row) else _pattern(row, [], [])) for row in rows
        ]
        if any(n is None and row is not None and x != 0 for n, row, x in zip(numbers, rows, law.factors, strict=True)):
            raise Beyond("an outcome cannot be matched with those of the experiment")
        found = _added_up(numbers, law.probabilities, len(self._met.values))
        return [found[number] for number in self._possible]

    @cached_property
    def names(self) -> list[str]:
        """How a step refers to each entry."""
        return [canonical(write_value(outcome)) for outcome in self.outcomes]

    def entries_of(self, table: Iterable[tuple[object, object]]) -> list[object]:
        """From a step's pairs of an outcome and an entry."""
        given = {canonical(name): entry for name, entry in table}
        if not given.keys() >= set(self.names):
            raise Rejected("a table leaves out an outcome")
        return [given[name] for name in self.names]


def _added_up(numbers: Sequence[int | None], weights: Sequence[Number], size: int) -> Sequence[Number]:
    """The total weight of each number."""
    groups: list[list[Number]] = [[] for _ in range(size)]
    for number, weight in zip(numbers, weights, strict=True):
        if number is not None:
            groups[number].append(weight)
    return [total(group) for group in groups]


def observe(space: Space, part: object, *views: View, whole: bool = False) -> list[Experiment]:
    """Experiments on the same cases. With `whole`, each path of a sample is an outcome of its own."""
    earlier = (*space.scope.values(), *(value for view in views for _, value in view.settings))
    if any(isinstance(variable, Remainder) for variable in with_older(variables_in(earlier))):
        raise Beyond("an experiment involves an earlier draw that is not listed")
    if _has_sample(earlier):
        # An earlier sample is one path. It must not be listed as if it were all the paths with its features.
        raise NotKept("path")

    def compute(plan: Plan) -> list[Experiment]:
        listers = [Lister(view, plan) for view in views]
        scopes, *listings = zip(*space.cases(part, lambda at: (at, *(x.listing(at) for x in listers))), strict=True)
        cases = Cases(space, scopes)
        for case, *own in zip(scopes, *listings, strict=True):
            _require_fixed(cases, case, own)
        found = [Experiment(cases, lister, own) for lister, own in zip(listers, listings, strict=True)]
        if whole and any(blocks_in(outcome, Paths) for experiment in found for outcome in experiment.outcomes):
            raise NotKept("path")
        return found

    return with_plan(space.scope, space.term, compute, part)


def _has_sample(value: Value) -> bool:
    parts = value.entries if isinstance(value, Lookup) else value if type(value) is tuple else ()
    return isinstance(value, Sample) or any(map(_has_sample, parts))


def _require_fixed(cases: Cases, case: Scope, listings: Iterable[Listing]) -> None:
    varying = cases.varying(case)
    for row in (row for listing in listings if varying for row in listing.rows if row is not None):
        designs = [block.design for block in blocks_in(_pattern(row, [], []), Paths)]
        if variables_in(cast(Value, (row, *designs))) & varying:
            raise Beyond("the outcomes, or the rule that stops the draws, move with a parameter")


def _pattern(value: Value, remainders: list[Remainder], designs: list[Hashable]) -> Value:
    """With a block for each remainder and each sample. The lists gather those that have been met."""
    if type(value) is tuple:
        return tuple([_pattern(entry, remainders, designs) for entry in value])
    if isinstance(value, Sample):
        if value.counts is None or value.design in designs:
            raise NotKept("counts" if value.counts is None else "path")
        designs.append(value.design)
        return Paths(value.design, value)
    if (remainder := as_remainder(value)) and remainder.is_discrete:
        remainders += [] if remainder in remainders else [remainder]
        least = remainder.interval.low if isinstance(remainder.interval.low, int) else None
        return Rest(remainders.index(remainder), least, remainder.listed)
    if any(isinstance(variable, Remainder) for variable in variables_in(value)):
        raise Beyond("an outcome is a function of outcomes that are not listed")
    if isinstance(value, FiniteSet):
        raise Beyond("the kernel lists no outcome that is a set")
    return value if isinstance(value, float) else as_outcome(value)


def blocks_in(value: Value, kind: type[B]) -> list[B]:
    """Each once."""
    if type(value) is tuple:
        return list(dict.fromkeys(block for entry in value for block in blocks_in(entry, kind)))
    return [value] if isinstance(value, kind) else []


def numbered(values: Sequence[Value]) -> list[int]:
    """The same number for equal values. Values with blocks that are not the same must be shown to be disjoint."""
    numbering = Numbering()
    numbers = numbering.add_all(values)
    shapes = [] if are_simple(values) else list(dict.fromkeys(map(_shape, numbering.values)))
    for shape in (shape for shape in shapes if blocks_in(shape, Block)):
        if not all(other is shape or _are_disjoint(shape, other) for other in shapes):
            is_sample = any(blocks_in(each, Paths) for each in shapes)
            raise NotKept("path") if is_sample else NotKept("listed", tuple(shapes))
    return numbers


def partition(values: Sequence[Value]) -> list[list[int]]:
    """The positions of each distinct value."""
    groups: dict[int, list[int]] = {}
    for position, number in enumerate(numbered(values)):
        groups.setdefault(number, []).append(position)
    return list(groups.values())


def _shape(value: Value) -> Value:
    """Samples of one design that differ in a feature have no path in common, so only the design matters."""
    if type(value) is tuple:
        return tuple(map(_shape, value))
    return Paths(value.design, None) if isinstance(value, Paths) else value


def _are_disjoint(one: Value, other: Value) -> bool:
    """False where that is not known."""
    if type(one) is tuple and type(other) is tuple:
        return len(one) != len(other) or any(map(_are_disjoint, one, other))
    for block, value in ((one, other), (other, one)):
        if isinstance(block, Rest):
            if block.least is None:
                return not blocks_in(value, Block) and any(equal(value, listed) for listed in block.listed or ())
            return isinstance(value, str | tuple | Paths) or (isinstance(value, int) and value < block.least)
    if isinstance(one, Paths) or isinstance(other, Paths):
        return not (isinstance(one, Paths | tuple) and isinstance(other, Paths | tuple))
    return not equal(one, other)
