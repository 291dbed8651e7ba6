"""Sums and probabilities in many rows at once, as a test's p-value is at all tables.

Rows in which a sum has the same terms share them, as tables with one margin do. The terms are added once, in the order
of a statistic, and each row reads off the running total at its own threshold.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, TypeVar, cast

from lpsym.engine.evaluation.listings import Listing, as_listing
from lpsym.engine.evaluation.scope import Scope, Value, conjuncts, truths
from lpsym.engine.laws.joint import law_of_variable
from lpsym.engine.numbers.factored import expanded
from lpsym.engine.tabulation.bounds import Bounds, Ranks, ranks
from lpsym.engine.tabulation.columns import (
    ONE,
    ZERO,
    Column,
    Listed,
    Numbers,
    Ratios,
    Unsuited,
    column_of,
    exact,
    joined,
    paired,
)
from lpsym.engine.tabulation.pointwise import (
    FAILURES,
    Pointwise,
    as_numbers,
    bindings,
    has_body,
    is_arithmetic,
    with_signs,
)
from lpsym.engine.tabulation.rows import Rows, names_in, numbering
from lpsym.engine.tabulation.suitability import are_listed, count_in_cdf, drawn_in, is_over_ranges
from lpsym.kernel.tails import RELATIONS
from lpsym.statements import limits
from lpsym.statements.terms import Term, apply, numeral, unwrapped

T = TypeVar("T", bound=tuple[object, ...])
NO_DRAWS = Rows(1, {}, {})
_MOST_ROWS_KEPT, _MOST_LISTINGS = 1_000_000, 1000
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Threshold(NamedTuple):
    """In a condition that holds where a statistic minus a level has one of some signs."""

    statistic: Term
    signs: Sequence[int]
    levels: Numbers
    guards: bool
    """Whether other conditions come after it."""


class Summand(NamedTuple):
    """The body, or else 1, where the conditions hold and the statistic is on the right side of the threshold."""

    conditions: Sequence[Term]
    threshold: Threshold | None
    body: Term | None

    @property
    def parts(self) -> list[Term]:
        return [*self.conditions, *filter(None, (self.threshold and self.threshold.statistic, self.body))]

    def at(self, places: Sequence[int]) -> Summand:
        own = self.threshold
        return self._replace(threshold=own and own._replace(levels=own.levels.at(places)))


class Totals(Pointwise):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._draws: dict[Hashable, tuple[Rows, Callable[[], Numbers]]] = {}

    def computed(self, term: Term, rows: Rows) -> Column:
        if term.op in ("P", "E") and are_listed(drawn_in(term)):
            return self._mean(term, rows)
        if term.op == "cdf" and (law := count_in_cdf(term)):
            return self._distribution_function(law, term.args[1], rows)
        if term.op == "sum" and is_over_ranges(term.args[0]):
            return self.sum(term.args[0], rows)
        return super().computed(term, rows)

    def _context(self, term: Term, rows: Rows, inner: frozenset[Term]) -> Iterator[Column]:
        """Columns which, with the inner names, determine the term: its greatest parts that read no inner name."""
        if not rows.of(term):
            return
        moving = [arg for arg in term.args if names_in(arg, inner)]
        if not names_in(term, inner):
            yield self.column(term, rows)
        elif has_body(term) and (term.op != "at" or moving == [term.args[0]]):
            given = bindings(term)[1]
            passed = {name: value for name, value in given.items() if names_in(value, inner)}
            yield from (own for value in passed.values() for own in self._context(value, rows, inner))
            yield from self._context(*self.inside(term, rows, inner), inner.difference(given).union(passed))
        elif term.op == "+" and len(outer := [arg for arg in term.args if arg not in moving]) > 1:
            yield self.arithmetic("+", [self.number(arg, rows) for arg in outer], rows.size)
            yield from (own for arg in moving for own in self._context(arg, rows, inner))
        elif is_arithmetic(term) or term.op in (*RELATIONS, "if", "and", "or", "not"):
            yield from (own for arg in term.args for own in self._context(arg, rows, inner))
        else:
            yield from rows.of(term)

    def alike(
        self, rows: Rows, inner: Sequence[Term], parts: Iterable[Term], keys: Iterable[Column]
    ) -> list[list[int]]:
        """Groups of rows that agree in the keys, and in which the parts are the same functions of the inner names."""
        outer, found = rows.without(inner), list(keys)
        for part in parts if rows.size > 1 else ():
            try:
                found += self._context(part, outer, frozenset(inner))
            except FAILURES:
                found += outer.of(part)
        return rows.groups(found)

    def summand(self, conditions: Sequence[Term], body: Term | None, rows: Rows, inner: Sequence[Term]) -> Summand:
        """Of the conditions that compare something inner with something outer, the last inequality is the threshold."""
        parts = list(map(unwrapped, conjuncts(conditions)))
        # If only the parameters vary, there is one level, and nothing to gain.
        may_gain = not all(isinstance(own, Bounds) and own.formula for own in rows.columns.values())
        for condition in sorted(parts, key=lambda own: own.op != "==")[::-1]:
            for direction in (1, -1) if may_gain and condition.op in RELATIONS else ():
                statistic, level = condition.args[::direction]
                is_apart = names_in(statistic, inner) and not names_in(level, inner)
                if is_apart and rows.of(level) and not isinstance(self.column(level, rows), Listed):
                    alike = [own for own in parts if own.op in RELATIONS and own.args == condition.args]
                    if not (signs := [x for x in (-1, 0, 1) if all(x in RELATIONS[own.op] for own in alike)]):
                        alike, signs = [condition], list(RELATIONS[condition.op])
                    guards = any(own not in alike for own in parts[parts.index(alike[0]) :])
                    threshold = Threshold(statistic, [x * direction for x in signs], self.number(level, rows), guards)
                    return Summand([own for own in parts if own not in alike], threshold, body)
        return Summand(parts, None, body)

    def terms(self, summand: Summand, inner: Rows) -> tuple[Sequence[int], Numbers, Numbers]:
        """The inner rows that may count, what each adds if it passes the threshold, and its statistic."""
        self.scope.cell.advice.pulse()
        (places, values), threshold, body = self.kept(summand.conditions, inner), summand.threshold, summand.body
        rows, statistic = inner.at(places), cast(Numbers, ZERO)
        if threshold and threshold.guards:
            statistic = as_numbers(self.shared(threshold.statistic, inner)).at(places)
        elif threshold and places:
            statistic = as_numbers(self.shared(threshold.statistic, rows))
        if body and places:
            values = values * (self.sum(body, rows) if body.op == "each" else self.number(body, rows))
        return places, values, statistic

    def sum(self, each: Term, rows: Rows) -> Numbers:
        name, collection, condition, body = each.args
        lows, highs = (exact(self.column(end, rows)).wholes() for end in unwrapped(collection).args)
        ends = Ratios(lows), Ratios([high + 1 for high in highs])
        branches = _branches(body, name, rows.without([name]))
        summands = (self.summand([condition, *tests], own, rows, [name]) for tests, own in branches)
        return reduce(operator.add, (self._over_range(summand, name, ends, rows) for summand in summands))

    def _over_range(self, summand: Summand, name: Term, ends: Sequence[Ratios], rows: Rows) -> Numbers:
        parts = []
        # With no other threshold, the ends of the range are thresholds too.
        for group in self.alike(rows, [name], summand.parts, ends if summand.threshold else ()):
            starts, stops = (end.at(group).tops for end in ends)
            if not (members := range(min(starts), max(stops))):
                continue
            limits.within(members.stop - members.start, limits.OUTCOMES, "members")
            inner = rows.row(group[0]).beside(Rows(len(members), {}, {name: Ratios(members)}))
            places, values, statistic = self.terms(summand, inner)
            if places and (summand.threshold or len(starts) == len(stops) == 1):
                parts.append((group, _total(values, len(places), statistic, summand.at(group).threshold)))
            elif places:
                running = joined([(places, values)], len(members)).running(len(members))
                starts = [min(start, members.stop) - members.start for start in starts]
                stops = paired(max, starts, [stop - members.start for stop in stops])
                parts.append((group, running.at(stops) + -running.at(starts)))
        return joined(parts, rows.size)

    def _mean(self, term: Term, rows: Rows) -> Numbers:
        """P or E. The condition that it is given is read first."""
        (quantity, *given), variables = term.args, drawn_in(term)
        laws = [column for own in variables for column in rows.without(variables).of(own.args[0])]

        def of(conditions: Sequence[Term], body: Term | None) -> Numbers:
            summand = self.summand(conditions, body, rows, variables)
            groups = self.alike(rows, variables, summand.parts, laws)
            parts = [
                (own, self.mean(summand.at(own), variables, rows.row(own[0]).without(variables))) for own in groups
            ]
            return joined(parts, rows.size)

        found = of([*given, quantity], None) if term.op == "P" else of(given, quantity)
        return found * of(given, None).power(-1) if given else found

    def _distribution_function(self, law: Term, level: Term, rows: Rows) -> Column:
        """As P(V <= t), in rows that have only t and the arguments of V's distribution."""
        probability, names = _as_probability(law.op, len(law.args))
        given = dict(zip(names, (*law.args, level), strict=True))
        columns = {name: self.column(value, rows) for name, value in given.items() if rows.of(value)}
        fixed = {name: self.value(value, rows.fixed) for name, value in given.items() if name not in columns}
        return self.column(probability, Rows(rows.size, fixed, columns))

    def mean(self, summand: Summand, variables: Sequence[Term], row: Rows) -> Numbers:
        outcomes, weights = self.draws(variables, row)
        places, values, statistic = self.terms(summand, row.beside(outcomes))
        return _total(weights().at(places) * values, len(places), statistic, summand.threshold) if places else ZERO

    def draws(self, variables: Sequence[Term], row: Rows) -> tuple[Rows, Callable[[], Numbers]]:
        """The joint outcomes, and their probabilities."""
        if not variables:
            return NO_DRAWS, lambda: ONE
        *earlier, variable = variables
        before, chances = self.draws(earlier, row)
        fixed = row.values_for(variable.args[0])
        if (key := (*variables, row.key(*(own.args[0] for own in variables)))) not in self._draws:
            rows = Rows(before.size, fixed, before.columns)
            groups = rows.groups(rows.of(variable.args[0]))
            laws = [self._law(variable, self.scope_at(rows.row(places[0]).fixed)) for places in groups]
            after, old, new = self.extended(before, variable, [law.observations for law in laws], groups)

            def weights() -> Numbers:
                own = as_numbers(column_of([expanded(weight) for law in laws for weight in law.weights]))
                return chances().at(old) * (own.in_common if isinstance(own, Ratios) else own).at(new)

            self._draws[key] = after, cache(weights)
        return self._draws[key]

    @staticmethod
    def _law(variable: Term, scope: Scope) -> Listing:
        def listed(cell: object, outcome: Value) -> Listing:
            if cell is not scope.cell:
                raise Unsuited("a distribution has no end")
            return Listing([outcome], [1])

        return as_listing(law_of_variable(scope, variable).expect(scope.cell, listed))

    def extended(
        self, before: Rows, variable: Term, outcomes: Sequence[Sequence[Value]], groups: Sequence[Sequence[int]]
    ) -> tuple[Rows, list[int], list[int]]:
        """Each row with each outcome of its group, and where each new row is among the old ones and the outcomes."""

        def listing() -> tuple[Rows, list[int], list[int]]:
            size = sum(len(own) * len(group) for own, group in zip(outcomes, groups, strict=True))
            limits.within(size, limits.OUTCOMES, "outcomes")
            spans = [range(*ends) for ends in pairwise([0, *accumulate(map(len, outcomes))])]
            of_row = [spans[number] for number in numbering(groups, before.size)]
            old, new = [place for place, span in enumerate(of_row) for _ in span], list(chain(*of_row))
            return Rows(size, {}, {**before.copied(old).columns, variable: column_of(every).at(new)}), old, new

        every = list(chain(*outcomes))
        return self.remembered((before, variable, *every, truths(every), *map(len, outcomes)), listing)

    def remembered(self, key: Hashable, listing: Callable[[], T]) -> T:
        """A tuple that starts with rows. They hold the statistics found on them, so only the latest are kept."""
        kept = self.scope.cell.root.memory.setdefault(Totals, {})
        if key not in kept:
            if len(kept) > _MOST_LISTINGS or sum(own[0].size for own in kept.values()) > _MOST_ROWS_KEPT:
                kept.clear()
            kept[key] = listing()
        return cast(T, kept[key])


@cache
def _as_probability(family: str, arguments: int) -> tuple[Term, list[Term]]:
    *names, level = (Term("constant", (apply("reals"),), f"argument {n}", n) for n in range(arguments + 1))
    return apply("P", apply("<=", Term("random", (apply(family, *names),), "draw"), level)), [*names, level]


def _branches(body: Term, name: Term, rows: Rows) -> Iterator[tuple[list[Term], Term]]:
    """A summand that turns on a comparison with a threshold, as summands under conditions."""
    tests = body.args[:1] if body.op == "if" else body.args if body.op == "*" else ()
    test = next((own for own in tests if own.op in RELATIONS and name in own.locals and rows.of(own)), None)
    if test is None:
        yield [], body
        return
    for place, condition in enumerate((test, apply(_OPPOSITES[test.op], *test.args))):
        factors = (numeral(1 - place) if own is test else own for own in body.args)
        branch = body.args[1 + place] if body.op == "if" else body.rebuilt(factors)
        yield from (([condition, *later], own) for later, own in _branches(branch, name, rows))


def _total(values: Numbers, size: int, statistic: Numbers, threshold: Threshold | None) -> Numbers:
    if threshold is None:
        return values.running(size).at([size])

    def over(rows: Ranks) -> Numbers:
        found = values.at(rows.order).running(size).at(rows.counts)
        if not (ties := rows.added or rows.removed):
            return found
        tied = values.at([n or 0 for n in ties]) * Ratios([n is not None for n in ties])
        return found + (tied if rows.added else -tied)

    def beyond(sign: int, weak: bool) -> Numbers:
        sure, possible = ranks(statistic, threshold.levels, size, sign, or_equal=weak)
        if possible is sure:
            return over(sure)
        if min(Bounds.of(values).low) < 0:
            raise Unsuited("a sum with terms of both signs has an unsure end")
        return Bounds(Bounds.of(over(sure)).low, Bounds.of(over(possible)).high)

    return with_signs(threshold.signs, beyond)
