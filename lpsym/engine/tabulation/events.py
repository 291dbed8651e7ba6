"""Events about binomial counts, and bounds on their probabilities while a parameter ranges over an interval."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Mapping, Sequence
from functools import reduce
from itertools import accumulate, compress
from typing import NamedTuple

from flint import fmpq

from lpsym.engine.evaluation.compiler import conditional
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import FiniteSet, RealInterval, WholeNumbers, as_integer
from lpsym.engine.numbers.symbolic import Symbolic, variables_of
from lpsym.engine.tabulation.binomials import ChanceRange
from lpsym.engine.tabulation.bounds import Bounds, Ranges, Ranks, ranks
from lpsym.engine.tabulation.columns import ONE, ZERO, Column, Numbers, Ratios, Unsuited, exact, repeated
from lpsym.engine.tabulation.rows import Rows
from lpsym.engine.tabulation.totals import NO_DRAWS, Summand, Threshold, Totals
from lpsym.statements.terms import Term, unwrapped

_MOST_TRIALS = 10_000
_MOST_IDLE = 4


class Counts(NamedTuple):
    """The joint outcomes of independent binomial counts."""

    rows: Rows
    trials: int
    totals: Sequence[int]
    ways: Sequence[int]
    """With one chance, a row has the probability ways * p^total * (1 - p)^(trials - total)."""
    orders: list[int]
    """The sum of the ways to each total."""

    def by_total(self, places: Sequence[int]) -> dict[int, int]:
        found: dict[int, int] = {}
        totals, ways = self.totals, self.ways
        for place in places:
            found[totals[place]] = found.get(totals[place], 0) + ways[place]
        return found


class Event(NamedTuple):
    """What is known of an event on an interval, and so on each part of it."""

    shares: list[float]
    """Given each total, the probability of the outcomes that are surely in it."""
    open: Sequence[int]
    """The other outcomes that may be."""


def one_row(scope: Scope, ranges: Ranges) -> Rows:
    """With bounds for each name that varies, and for each parameter that is irrational."""
    moving: dict[Symbolic, Bounds] = {}
    columns: dict[Term, Column] = {}
    for name, value in scope.items():
        if type(value) is Symbolic and (name.op == "parameter" or variables_of(value)):
            columns[name] = moving[value] = moving.get(value) or Bounds.on(value, ranges)
        elif scope.cell.depth and not _is_fixed(value):
            raise Unsuited("something other than a number may vary")
    return Rows(1, scope, columns)


def _is_fixed(value: Value) -> bool:
    """Whether it plainly holds no variable. What is found from such values alone is kept for use on other cells."""
    match value:
        case Symbolic():
            return not variables_of(value)
        case tuple():
            return all(map(_is_fixed, value))
        case RealInterval():
            return _is_fixed(value.interval[:2])
        case FiniteSet():
            return isinstance(value.members, range) or _is_fixed(tuple(value.members))
    return isinstance(value, int | fmpq | float | str | WholeNumbers)


class Events(Totals):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.moving_events: dict[Hashable, Event] = {}
        """They hold on the ranges on which they were found, and on no wider ones."""
        self._still_events: dict[Hashable, Event] = {}
        self.most_trials = 0

    def holds(self, conditions: Sequence[Term], values: Mapping[Term, Value]) -> bool:
        return all(conditional(condition)(self.scope_at(values)) for condition in conditions)

    def sorted_out(self, conditions: Sequence[Term], rows: Rows, places: Sequence[int]) -> tuple[list[int], list[int]]:
        """Of these rows, those in which the conditions surely hold, and the others in which they may.

        The bounds on a supremum tighten each time that it is asked for, so the others are then looked at again.
        """
        inside: list[int] = []
        own, idle = rows.at(places), 0 if any(condition.bound for condition in conditions) else _MOST_IDLE
        while True:
            kept, truth = self.kept(conditions, own)
            sure = repeated(Bounds.of(truth).low, len(kept))
            inside += [places[n] for n in compress(kept, sure)]
            still = [places[n] for n, is_sure in zip(kept, sure, strict=True) if not is_sure]
            idle += len(still) == len(places)
            if not still or idle >= _MOST_IDLE:
                return inside, still
            places, own = still, rows.copied(still)

    def counts(self, variables: Sequence[Term], row: Rows) -> Counts | None:
        """If the variables are independent and binomial. Their chances are not read."""
        laws = [unwrapped(variable.args[0]) for variable in variables]
        if not laws or any(law.op != "binomial" or law.randoms or row.of(law.args[0]) for law in laws):
            return None
        sizes = [as_integer(self.scope.cell, self.value(law.args[0], row.fixed), 0) for law in laws]

        def listing() -> Counts:
            if sum(sizes) > _MOST_TRIALS:
                raise Unsuited("there are too many trials")
            rows, totals, ways = NO_DRAWS, ZERO, ONE
            for variable, size in zip(variables, sizes, strict=True):
                rows, old, new = self.extended(rows, variable, [range(size + 1)], [range(rows.size)])
                totals = exact(totals.at(old) + Ratios(new))
                ways = exact(ways.at(old) * Ratios(_orders(size)).at(new))
            return Counts(rows, sum(sizes), totals.tops, ways.tops, _orders(sum(sizes)))

        return self.remembered((*variables, *sizes), listing)

    def mean(self, summand: Summand, variables: Sequence[Term], row: Rows) -> Numbers:
        """Where the distributions vary, only a probability about binomial counts with one chance is bounded."""
        if not any(row.of(variable.args[0]) for variable in variables):
            return super().mean(summand, variables, row)
        if summand.body or (counts := self.counts(variables, row)) is None:
            raise Unsuited("there are no bounds on this expectation")
        chance, *others = (self.number(unwrapped(variable.args[0]).args[1], row) for variable in variables)
        if not isinstance(chance, Bounds) or any(other is not chance for other in others):
            raise Unsuited("the counts have different chances")
        self.most_trials = max(self.most_trials, counts.trials)
        within = ChanceRange(counts.trials, chance, counts.rows.size)
        if summand.threshold:
            places, truth, statistic = self.terms(summand, row.beside(counts.rows))
            exact(truth)
            return _tails(summand.threshold, statistic, counts, places, within) if places else ZERO
        event = self._event(summand.conditions, counts, row)
        extra = [(total, ways / counts.orders[total]) for total, ways in counts.by_total(event.open).items()]
        surely, possibly = [], []
        for masses, whole in within.ends:
            surely.append([sum(map(operator.mul, event.shares, masses)) / whole])
            possibly.append([surely[-1][0] + sum(masses[total] * share for total, share in extra) / whole])
        return within.between(surely, possibly)

    def _event(self, conditions: Sequence[Term], counts: Counts, row: Rows) -> Event:
        """Only the outcomes that a wider interval has left open are looked at."""
        formulas, moves = row.formulas(*conditions), any(map(row.of, conditions))
        key = (counts.rows, *conditions, formulas, row.key(*conditions))
        events = self.moving_events if moves else self._still_events
        known = None if formulas is None else events.get(key)
        if known and not known.open:
            return known
        shares, undecided = known or ([0.0] * (counts.trials + 1), range(counts.rows.size))
        inside, still = self.sorted_out(conditions, rows := row.beside(counts.rows), undecided)
        if not moves:
            inside, still = inside + [n for n in still if self.holds(conditions, rows.row(n).fixed)], []
        shares = list(shares) if inside else shares
        for total, ways in counts.by_total(inside).items():
            shares[total] += ways / counts.orders[total]
        events[key] = event = Event(shares, still)
        return event


def _tails(
    threshold: Threshold, statistic: Numbers, counts: Counts, places: Sequence[int], within: ChanceRange
) -> Numbers:
    ends = list(within.ends)
    if not len(places) == counts.rows.size == counts.trials + 1:
        shares = [(counts.totals[n], counts.ways[n] / counts.orders[counts.totals[n]]) for n in places]
        ends = [([masses[total] * share for total, share in shares], whole) for masses, whole in ends]

    def over(rows: Ranks, masses: Sequence[float], whole: float) -> list[float]:
        sums = [0.0, *accumulate(map(masses.__getitem__, rows.order))]
        found = [sums[count] / whole for count in rows.counts]
        for level, n in enumerate(rows.added or rows.removed):
            if n is not None:
                found[level] += masses[n] / whole if rows.added else 4 * within.error * found[level] - masses[n] / whole
        return found

    def beyond(sign: int, weak: bool) -> list[list[list[float]]]:
        """For the sure outcomes and the possible ones, at each end and each level."""
        sure, possible = ranks(statistic, threshold.levels, len(places), sign, or_equal=weak)
        first = [over(sure, *end) for end in ends]
        return [first, first if possible is sure else [over(possible, *end) for end in ends]]

    def excess(totals: list[list[float]], parts: list[list[float]], direction: int) -> list[list[float]]:
        """Rounding is not small beside a difference, so it is allowed for here."""
        factor = 1 + 4 * within.error * direction
        pairs = (zip(*at_end, strict=True) for at_end in zip(totals, parts, strict=True))
        return [[max(0.0, x * factor - y) for x, y in own] for own in pairs]

    if signs := [sign for sign in threshold.signs if sign]:
        return reduce(operator.add, (within.between(*beyond(sign, 0 in threshold.signs)) for sign in signs))
    (up_to, may_reach), (below, may_be_below) = beyond(-1, True), beyond(-1, False)
    return within.between(excess(up_to, may_be_below, -1), excess(may_reach, below, 1))


def _orders(size: int) -> list[int]:
    return list(accumulate(range(size), lambda ways, k: ways * (size - k) // (k + 1), initial=1))
