"""An experiment: the possible outcomes of a random expression, each with its likelihood."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple, TypeVar, cast, overload

from lpsym.engine.evaluation.compiler import compiled
from lpsym.engine.evaluation.listings import Listing, as_listing
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Numbering, concrete, written
from lpsym.engine.families import FAMILIES, is_countable
from lpsym.engine.laws.countable import Countable
from lpsym.engine.laws.joint import expect, law_of, writes_out_draws
from lpsym.engine.laws.tables import Column
from lpsym.engine.laws.tail_likelihoods import Terms, at_two_rates, may_match
from lpsym.engine.laws.totals import with_totals
from lpsym.engine.laws.unlisted_outcomes import (
    CountsDoNotSuffice,
    InTail,
    OutcomeReader,
    has_placeholder,
    may_coincide,
    placeholders,
)
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import Weight, expanded, weight_total
from lpsym.engine.numbers.symbolic import is_rational_polynomial
from lpsym.engine.space.allowed_values import Space, with_settings
from lpsym.engine.space.likelihood import Cases, Likelihood
from lpsym.statements.errors import InvalidInput, Undecided, Undefined
from lpsym.statements.terms import Term, involved, is_dependent, names_given, parameters_among, subterms, unwrapped


class View(NamedTuple):
    """What to list: the outcomes of a variable, and what some statistics of it are at each."""

    variable: Term
    statistics: tuple[Term, ...] = ()
    by_counts: bool = False
    """Whether paths of draws that are proportional, and alike in the statistics, may count as one outcome."""
    settings: tuple[tuple[tuple[Term, Term], ...], ...] = ()
    values: tuple[tuple[Term, Value], ...] = ()
    """Names that get these values before the settings are read."""

    def on(self, scope: Scope) -> Scope:
        if self.values:
            scope = scope.on(scope.cell)
            scope.update(self.values)
        for settings in self.settings:
            scope = with_settings(scope, settings)
        return scope

    def simplified(self, scope: Scope) -> View:
        """With totals for draws that are only added, and by counts only where that is sound."""
        terms = (self.variable, *self.statistics)
        variable, *statistics = terms if self.settings else with_totals(self.on(scope), *terms)
        return self._replace(variable=variable, statistics=tuple(statistics), by_counts=self._counts_may_suffice())

    def _counts_may_suffice(self) -> bool:
        """Only where the variable is plain draws, so that classes of paths from different sources cannot overlap."""
        whole = unwrapped(self.variable)
        parts = [unwrapped(part) for part in (whole.args if whole.op == "entries" else (whole,))]
        return (
            self.by_counts
            and all(part.op == "random" and _is_plain_draws(part.args[0]) for part in parts)
            and len(set(parts)) == len(parts)
            and not any(term.op == "open" or is_countable(term) for term in subterms(whole))
            and all(statistic.randoms <= whole.randoms for statistic in self.statistics)
        )


def _is_plain_draws(distribution: Term) -> bool:
    """Whether any sample among its outcomes is drawn on its own, and stands in a place of its own."""
    distribution = unwrapped(distribution)
    if distribution.op == "mixture":
        lent = [unwrapped(unwrapped(component).args[1]) for component in distribution.args]
        return not distribution.randoms and all(_is_plain_draws(x.args[0] if x.op == "random" else x) for x in lent)
    if distribution.op == "sequential" and parameters_among(involved(*distribution.args[2:])):
        # A path that the rule would not have stopped tells of the horizon.
        return False
    return distribution.op in _PLAIN and not (distribution.randoms or is_dependent(distribution))


T = TypeVar("T")
NOT_LISTED = "the answer depends on outcomes that are not listed: the experiment is open or infinite"
_MOST_TOTALLED = 64
_PLAIN = {
    "iid",
    "sequential",
    "table",
    "lookup",
    *(name for name, family in FAMILIES.items() if family.kind == "finite"),
} - {"subsets", "permutations"}


@dataclass(slots=True)
class Outcome:
    value: Value
    likelihood: Likelihood
    statistics: tuple[Value, ...]
    laws: tuple[Countable, ...] = ()
    """For a remainder that is one countable tail: its distribution on each case."""
    overlaps: bool = False
    """Whether a remainder may share outcomes with another."""

    @property
    def start(self) -> int:
        """Of a remainder that is one countable tail."""
        return next(part.start for part in placeholders(self.value) if type(part) is InTail)


@dataclass
class Experiment:
    cases: Cases
    outcomes: list[Outcome]
    remainders: list[Outcome] = field(default_factory=list)
    """The unlisted outcomes, in groups. A remainder's value has placeholders, and its likelihood is the group's."""
    by_counts: bool = False
    """Whether paths are known by their counts alone. Outcomes that differ in a statistic may then share their value."""

    @property
    def likelihoods(self) -> list[Likelihood]:
        return [outcome.likelihood for outcome in self.outcomes]

    @cached_property
    def classes(self) -> list[int]:
        """For each outcome, the number of its class under proportionality."""
        return self.cases.classes(self.likelihoods)

    @cached_property
    def levels(self) -> list[list[int]]:
        """The positions of the outcomes, grouped by the value of the first statistic."""
        values, groups = [outcome.statistics[0] for outcome in self.outcomes], dict[Value, list[int]]()
        if not set(map(type, values)) <= {int, str, bool}:
            values = list(map(partial(Numbering().add, self.cases.outer), values))
        for position, value in enumerate(values):
            groups.setdefault(value, []).append(position)
        return list(groups.values())

    def require_finite(self) -> Experiment:
        if self.remainders:
            raise Undecided(NOT_LISTED)
        return self

    def may_hide(self, remainder: Outcome, likelihood: Likelihood) -> bool:
        """False only if no outcome in a remainder is proportional to this likelihood."""
        tail = self._tail(remainder)
        return tail is None or may_match(self.cases, tail, likelihood)

    def tail_is_minimal(self, remainder: Outcome) -> bool:
        """True only if no two outcomes in a remainder are proportional."""
        return self._tail(remainder) is not None

    def _tail(self, remainder: Outcome) -> list[Terms] | None:
        return (
            at_two_rates(self.cases, remainder.laws, remainder.start, remainder.likelihood) if remainder.laws else None
        )


def require_statistic(term: Term) -> None:
    if names := parameters_among(term.reads):
        raise InvalidInput(
            f"{term} involves the parameter {names[0]}, so it is not a statistic: fix its value with ;", term
        )


def observe(scope: Scope, *views: View) -> list[Experiment]:
    """Experiments on one parameter space, with the same cases."""
    terms = [term for view in views for term in (view.variable, *view.statistics)]
    return observe_on(Space.of_parameters(scope, *terms), views)[0]


@overload
def observe_on(space: Space, views: Sequence[View], *, depth: int = 0) -> tuple[list[Experiment], list[None]]: ...
@overload
def observe_on(
    space: Space, views: Sequence[View], extra: Callable[[Scope], T], depth: int = 0
) -> tuple[list[Experiment], list[T]]: ...
def observe_on(
    space: Space, views: Sequence[View], extra: Callable[[Scope], object] = lambda _: None, depth: int = 0
) -> tuple[list[Experiment], Sequence[object]]:
    """The same, and what `extra` gives on each case. A countable variable is listed at least to `depth`."""
    for view in views:
        for term in (view.variable, *view.statistics):
            require_statistic(term)
    if len(views) == 1 and (table := _from_packed_table(space, views[0], extra)):
        return table
    views = [view.simplified(space.scope) for view in views]
    for _ in range(4):
        try:
            found = space.cases(partial(_list_all, space, views, extra, depth))
        except CountsDoNotSuffice:
            return observe_on(space, [view._replace(by_counts=False) for view in views], extra, depth)
        listings = [listing for *_, listings in found for listing in listings]
        starts = {start for listing in listings for start in listing.starts}
        if not starts or (depth and starts == {depth}):
            cases = Cases(space, [case for case, *_ in found])
            columns = zip(*(listings for *_, listings in found), strict=True)
            return [_assemble(cases, *pair) for pair in zip(views, columns, strict=True)], [x for _, x, _ in found]
        # All tails start together, far enough out to have passed what a finite experiment can match.
        finite = (len(listing.weights) for listing in listings if not listing.starts)
        depth = max(starts) + 3 + min(max(finite, default=0), 200)
    raise Undecided("listing the outcomes of these unbounded counts together is unsupported")


def _from_packed_table(
    space: Space, view: View, extra: Callable[[Scope], T]
) -> tuple[list[Experiment], list[T]] | None:
    """The columns of a long table are its likelihoods as they stand, and each statistic is read once for all rows."""
    variable = unwrapped(view.variable)
    table = variable.args[0] if variable.op == "random" else variable
    if table.op != "table" or table.args[1].op != "range" or any(row.op != "packed_row" for row in table.args[2:]):
        return None
    if view.settings or view.values or table.randoms or any(not each.randoms <= {variable} for each in view.statistics):
        return None
    scopes, extras, laws = zip(*space.cases(lambda case: (case, extra(case), law_of(case, table))), strict=True)
    cases, denominators = Cases(space, scopes), [law.denominator for law in laws]
    drawn, statistics = space.scope.on(space.scope.cell), [compiled(each) for each in view.statistics]
    outcomes, classes, directions = [], [], dict[tuple[int, ...], int]()
    for value, column in zip(laws[0].outcomes, zip(*(law.numerators for law in laws), strict=True), strict=True):
        if common := math.gcd(*column):
            drawn[variable] = value
            seen = tuple([concrete(statistic(drawn)) for statistic in statistics])
            outcomes.append(Outcome(value, Column(column, denominators), seen))
            direction = column if common == 1 else tuple([numerator // common for numerator in column])
            classes.append(directions.setdefault(direction, len(directions)))
    experiment = Experiment(cases, outcomes)
    experiment.classes = classes
    return [experiment], list(extras)


class _Listed(NamedTuple):
    """A view on one case. What is seen is the variable's value, then those of the statistics."""

    weights: dict[tuple[Value, ...], Weight]
    starts: set[int]
    laws: dict[tuple[Value, ...], set[Countable]]


def _list_all(
    space: Space, views: Sequence[View], extra: Callable[[Scope], T], depth: int, case: Scope
) -> tuple[Scope, T, list[_Listed]]:
    return case, extra(case), [_listing(space.scope.cell, case, view, depth) for view in views]


def _listing(outer: Cell, case: Scope, view: View, depth: int) -> _Listed:
    variable, statistics, by_counts = compiled(view.variable), [compiled(t) for t in view.statistics], view.by_counts
    if by_counts and writes_out_draws(view.on(case), view.variable.randoms):
        raise CountsDoNotSuffice
    laws: dict[tuple[Value, ...], set[Countable]] = {}
    starts: dict[tuple[Value, ...], set[int]] = {}

    def see(drawn: Scope) -> Listing:
        reader = OutcomeReader(drawn.cell, outer)
        seen = (reader.of(variable(drawn), by_counts=by_counts), *[reader.of(each(drawn)) for each in statistics])
        if drawn.cell is case.cell or not has_placeholder(seen):
            return Listing([seen], [1], depth)
        laws.setdefault(seen, set()).update(
            cast(Countable, part.law) for part in placeholders(seen[0]) if type(part) is InTail
        )
        starts.setdefault(seen, set()).update(part.start for part in placeholders(seen) if type(part) is InTail)
        return Listing([seen], [1], depth)

    randoms = view.variable.randoms.union(*(statistic.randoms for statistic in view.statistics))
    weights = cast("dict[tuple[Value, ...], Weight]", as_listing(expect(view.on(case), randoms, see)).merged())
    _require_unit_mass(case.cell, list(weights.values()))
    return _Listed(weights, set().union(*(starts[seen] or {depth} for seen in starts if seen in weights)), laws)


def _require_unit_mass(cell: Cell, weights: list[Weight]) -> None:
    """A guard against lost outcomes, wherever the total is quick to find and its value can be decided."""
    if len(weights) <= _MOST_TOTALLED:
        mass = expanded(weight_total(weights))
        if is_rational_polynomial(mass) and not cell.is_zero(mass - 1):
            raise Undecided(f"the outcomes that could be listed have probability {written(mass)}, not 1")


def _assemble(cases: Cases, view: View, listings: Sequence[_Listed]) -> Experiment:
    outcomes: list[Outcome] = []
    remainders: list[Outcome] = []
    values, by_counts = Numbering(), view.by_counts
    for seen in dict.fromkeys(seen for listing in listings for seen in listing.weights):
        outcome = Outcome(seen[0], tuple([listing.weights.get(seen, 0) for listing in listings]), seen[1:])
        if cases.vanishes(outcome.likelihood):
            continue
        if has_placeholder(seen):
            laws = [listing.laws.get(seen, set()) for listing in listings]
            if [type(part) for part in placeholders(seen[0])] == [InTail] and all(len(own) == 1 for own in laws):
                outcome.laws = tuple(own.pop() for own in laws)
            remainders.append(outcome)
        elif (number := values.add(cases.outer, seen if by_counts else seen[0])) == len(outcomes):
            outcomes.append(outcome)
        else:
            _require_function(cases, view, outcomes[number], outcome)
            outcomes[number].likelihood = cases.total([outcomes[number].likelihood, outcome.likelihood])
    return (
        _with_remainders(cases, view, outcomes, remainders)
        if remainders
        else Experiment(cases, outcomes, by_counts=by_counts)
    )


def _require_function(cases: Cases, view: View, one: Outcome, other: Outcome) -> None:
    for statistic, a, b in zip(view.statistics, one.statistics, other.statistics, strict=True):
        if not may_coincide(cases.outer, a, b):
            raise Undefined(
                f"{statistic} is not a function of {view.variable}, since it can be {written(a)} or {written(b)} "
                f"when that is {written(one.value)}",
                statistic,
            )


def _with_remainders(cases: Cases, view: View, outcomes: list[Outcome], remainders: list[Outcome]) -> Experiment:
    """An outcome stays listed only if no remainder may add to its probability."""
    if not all(is_made_from(statistic, view.variable) for statistic in view.statistics):
        raise Undecided(f"on infinitely many outcomes, a statistic must be written in terms of {view.variable}")
    listed: list[Outcome] = []
    for outcome in outcomes:
        shared = any(
            may_coincide(cases.outer, remainder.value, outcome.value)
            for remainder in remainders
            if has_placeholder(remainder.value)
        )
        (remainders if shared else listed).append(outcome)
    for remainder in remainders:
        overlaps = any(
            other is not remainder and may_coincide(cases.outer, remainder.value, other.value) for other in remainders
        )
        if overlaps:
            remainder.laws, remainder.overlaps = (), True
    return Experiment(cases, listed, remainders)


def is_made_from(statistic: Term, variable: Term) -> bool:
    statistic, whole = unwrapped(statistic), unwrapped(variable)
    if not statistic.randoms or statistic is whole:
        return True
    if whole.op == "entries" and any(is_made_from(statistic, part) for part in whole.args):
        return True
    # Where one of its names gets another value, the same term is another variable.
    # A condition can tie any constant to the parameters that it binds.
    given = names_given(statistic)
    is_same = (whole.reads | whole.locals).isdisjoint(given) and not (
        whole.binds and "constant" in (x.op for x in given)
    )
    return is_same and statistic.op != "random" and all(is_made_from(arg, whole) for arg in statistic.args)
