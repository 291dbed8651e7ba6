"""Distributions on 0, 1, 2, ...: a head of listed outcomes, and a tail with a symbol for its outcome.

On the tail the integrand is one formula for all real k, and so for the whole ones. That formula is summed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from lpsym.engine.calculus import series
from lpsym.engine.calculus.partial_fractions import NoClosedForm, polynomial_of
from lpsym.engine.evaluation import whole_numbers
from lpsym.engine.evaluation.listings import Expectation, Listing, mix
from lpsym.engine.evaluation.values import Integrand, Law, as_real
from lpsym.engine.laws.joint import Finite
from lpsym.engine.laws.large_counts import Count
from lpsym.engine.laws.unlisted_outcomes import has_placeholder
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Extended, Interval, Split
from lpsym.engine.numbers.factored import Factored, Weight, expanded, factors_of, weighted_sum
from lpsym.engine.numbers.special import Standard, specials_in
from lpsym.engine.numbers.symbolic import NEGATIVE, Real, Symbolic, Variable, integer_power, total, variables_of
from lpsym.engine.signs.methods import known_signs
from lpsym.statements import limits
from lpsym.statements.errors import Undecided, Undefined

_MOST_CUTS = 24
_LONGEST_PERIOD = 120
_LONGEST_HEAD = 2000
"""Past this, a probability is kept as a gamma or beta area, and is not written out as a sum."""


Formula: TypeAlias = Callable[[Cell, Real], Expectation]
"""An integrand on the counts."""


class _Moving(NoClosedForm):
    """The integrand changes its formula at a place that moves with an earlier count."""

    def __init__(self) -> None:
        super().__init__("a comparison of these two counts has no closed form that is within reach")


class _FarOut(NoClosedForm):
    def __init__(self) -> None:
        super().__init__(_unsettled().message)


def _unsettled() -> NoClosedForm:
    return NoClosedForm(
        "an event about an unbounded count was not shown to be always true, or always false, for large counts"
    )


class Countable(Count):
    """The probability of k is first * rate^k times the k-th coefficient of the series of this shape."""

    rate: Real
    shape: Real | None

    @property
    def first(self) -> Real:
        raise NotImplementedError

    def head(self, size: int) -> Finite[int]:
        bases, found = (self.first, self.rate), islice(series.series_coefficients(self.shape), size)
        return Finite(range(size), [Factored(coefficient, bases, (1, k)) for k, coefficient in enumerate(found)])

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        period = 1
        while self.rate != 0:
            try:
                return self._by_residues(cell, integrand, period) if period > 1 else self._at_once(cell, integrand)
            except whole_numbers.Periodic as periodic:
                period *= periodic.period
                if periodic.variable.depth != cell.depth + 1 or period > _LONGEST_PERIOD:
                    raise
            except Undefined:
                if not cell.is_zero(self.rate):
                    raise
                break
        return integrand(cell, 0)

    def _at_once(self, cell: Cell, integrand: Integrand) -> Expectation:
        try:
            start, k, value = self._tail(cell, integrand)
        except _Moving:
            return self._by_ranges(cell, integrand, 1)
        except _FarOut:
            with suppress(NoClosedForm):
                return self.by_tails(cell, integrand)
            raise
        if start and max(start, self.shape if isinstance(self.shape, int) else 0) > _LONGEST_HEAD:
            with suppress(NoClosedForm):
                return self.by_tails(cell, integrand)
        head = self.head(start)
        values = head.values(cell, integrand)
        weights = value.weights if type(value) is Listing else [value]
        if not any(k in variables_of(factor) for weight in weights for factor in factors_of(weight)):
            rest = 1 - weighted_sum(head.weights, [1] * len(values))
            return mix([*head.weights, rest], [*values, value])
        tail = summed(value, lambda formula: self._sum(cell, formula, k, start))
        return mix([*head.weights, 1], [*values, tail])

    def _tail(self, cell: Cell, integrand: Formula) -> tuple[int, Variable, Expectation]:
        """The integrand as one expression in k, from some k on."""
        start = 0
        for attempt in range(_MOST_CUTS):
            tail = cell.extend(self, Interval(start, math.inf, True))
            try:
                value = integrand(tail, tail.variable.value)
            except Split as split:
                if split.variable is not tail.variable:
                    raise
                start = max(_past(cell, as_real(split.pieces[-1].low)), 2 * start if attempt > 12 else start + 1)
            except Undecided as doubt:
                # A confidence limit that is a quantile has no inverse in the count, but passes any bound in the end.
                if start > _LONGEST_PERIOD or not (doubt.question and any(specials_in(doubt.question[1]))):
                    raise
                start = 2 * start + 8
            else:
                if type(value) is not Listing or value.depth <= start:
                    return start, tail.variable, value
                start = value.depth
            if start > limits.DRAWS:
                raise _FarOut
        raise _unsettled()

    def _sum(self, cell: Cell, formula: Real, j: Variable, start: int, period: int = 1, residue: int = 0) -> Real:
        """Of probability times formula, over the outcomes period*j + residue from j = start on."""
        return self.first * series.enclosed_sum(cell, formula, j, start, self.rate, self.shape, period, residue)

    def _by_residues(self, cell: Cell, integrand: Integrand, period: int) -> Expectation:
        """Each class has the outcomes period*j + residue, and its own formula in j."""

        def of_class(residue: int) -> Expectation:
            start, j, value = self._tail(cell, lambda inner, j: integrand(inner, period * j + residue))
            whole = self.head(period * start)
            head = Finite(whole.outcomes[residue::period], whole.weights[residue::period])
            tail = summed(value, lambda formula: self._sum(cell, formula, j, start, period, residue))
            return mix([*head.weights, 1], [*head.values(cell, integrand), tail])

        try:
            return mix([1] * period, [without_placeholders(of_class(residue)) for residue in range(period)])
        except _Moving:
            return self._by_ranges(cell, integrand, period)

    def _coefficient(self, k: Real) -> Real:
        """The probability of k over rate^k, where that is a polynomial in k."""
        successes = series.whole_shape(self.shape)
        if successes is None:
            raise _Moving
        return self.first * series.choose(k + successes - 1, successes - 1)

    def _by_ranges(self, cell: Cell, integrand: Integrand, period: int) -> Expectation:
        """Between cuts that move with earlier counts, as in P(G < H)."""

        def of_class(residue: int) -> Expectation:
            def weighted(inner: Cell, j: Real) -> Expectation:
                k = period * j + residue
                return mix([self._coefficient(k) * irrationals.power(inner, self.rate, k)], [integrand(inner, k)])

            return self._range(cell, weighted, 0, math.inf, _MOST_CUTS)

        if cell.is_zero(self.rate):
            return integrand(cell, 0)
        return mix([1] * period, [without_placeholders(of_class(residue)) for residue in range(period)])

    def _range(self, cell: Cell, term: Formula, low: Real, high: Extended, cuts: int) -> Expectation:
        """The sum of the terms from low to high, which are whole numbers."""
        if (order := cell.order(low, high)) >= 0:
            return 0 if order else term(cell, low)
        inner = cell.extend(self, Interval(low, high, True, not isinstance(high, float)))
        try:
            value = term(inner, inner.variable.value)
        except Split as split:
            if split.variable is not inner.variable:
                raise
            if not cuts:
                raise _unsettled() from None
            cut = whole_numbers.floor(cell, as_real(split.pieces[-1].low))
            ranges = ((low, cut - 1), (cut, cut), (cut + 1, high))
            return mix([1, 1, 1], [self._range(cell, term, *ends, cuts - 1) for ends in ranges])
        return summed(value, lambda formula: series.range_sum(cell, formula, inner.variable, low, high))


def _past(cell: Cell, cut: Real) -> int:
    """A whole number above a cut everywhere on the cell."""
    if not variables_of(cut):
        return cell.floor(cut) + 1
    for size in range(limits.DRAWS.bit_length()):
        if known_signs(cell, cut - 2**size) == NEGATIVE:
            return int(2**size)
    raise _Moving if whole_numbers.has_count(cut) else _unsettled()


def without_placeholders(value: Expectation) -> Expectation:
    """A placeholder promises the distribution's own tail, which a listing with other weights does not have."""
    if type(value) is Listing and any(map(has_placeholder, value.observations)):
        raise NoClosedForm("the outcomes of these countable variables cannot be listed")
    return value


def summed(value: Expectation, sum_of: Callable[[Real], Real]) -> Expectation:
    """The sum of a formula, or of each weight of a listing."""
    if type(value) is not Listing:
        return sum_of(value)
    without_placeholders(value)
    weights = value.merged()
    return Listing(list(weights), [sum_of(expanded(weight)) for weight in weights.values()], value.depth)


class NegativeBinomial(Countable):
    shape: Real

    def __init__(self, cell: Cell, successes: Real, chance: Real) -> None:
        self.shape, self.rate, self._cell = successes, 1 - chance, cell

    @cached_property
    def first(self) -> Real:
        return irrationals.power(self._cell, 1 - self.rate, self.shape)

    def at_most(self, cell: Cell, k: int) -> Real:
        return Standard("beta", (self.shape, k + 1)).cdf(cell, 1 - self.rate)


class Poisson(Countable):
    def __init__(self, mean: Real) -> None:
        self.shape, self.rate = None, mean

    @cached_property
    def first(self) -> Real:
        return irrationals.exp(-self.rate)

    def at_most(self, cell: Cell, k: int) -> Real:
        return 1 - Standard("chi_squared", (2 * k + 2, 0)).cdf(cell, 2 * self.rate)


class Thinned(Law):
    """The binomial distribution whose number of trials is an earlier count.

    The integrand must be one formula, but for some outcomes near 0 and some near the number of trials.
    """

    def __init__(self, trials: Symbolic, chance: Real) -> None:
        self.trials, self.chance = trials, chance

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        n, few, many = self.trials, 0, 0
        if cell.is_zero(self.chance) or cell.is_zero(1 - self.chance):
            return integrand(cell, 0 if cell.is_zero(self.chance) else n)
        for _ in range(_MOST_CUTS):
            if cell.order(few, n - many) >= 0:
                break
            middle = cell.extend(self, Interval(few, n - many, True, True))
            try:
                value = integrand(middle, middle.variable.value)
            except Split as split:
                if split.variable is not middle.variable:
                    raise
                cut = as_real(split.pieces[-1].low)
                few, many = (few, _past(cell, n - cut)) if whole_numbers.has_count(cut) else (_past(cell, cut), many)
            else:
                return self._with_edges(cell, integrand, value, middle.variable, few, many)
        raise _unsettled()

    def _with_edges(
        self, cell: Cell, integrand: Integrand, value: Expectation, k: Variable, few: int, many: int
    ) -> Expectation:
        n, q = self.trials, self.chance
        edges: Sequence[tuple[Real, int]] = [*((j, j) for j in range(few)), *((n - j, j) for j in range(many))]
        weights: list[Weight] = [
            series.choose(n, j) * irrationals.power(cell, q, x) * irrationals.power(cell, 1 - q, n - x)
            for x, j in edges
        ]

        def middle_sum(formula: Real) -> Real:
            whole = total(
                difference
                * series.choose(n, j)
                * integer_power(q * x, j)
                * irrationals.power(cell, 1 - q + q * x, n - j)
                for factor, x in series.powers_in(formula, k)
                for j, difference in enumerate(series.differences(polynomial_of(factor, k)))
            )
            return whole - weighted_sum(weights, [cell.substitute(formula, {k: x}) for x, _ in edges])

        values = [integrand(cell, x) for x, _ in edges]
        return without_placeholders(mix([*weights, 1], [*values, summed(value, middle_sum)]))
