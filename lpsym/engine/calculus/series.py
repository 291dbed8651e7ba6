"""Closed forms for sums over the integers of rational functions of k times powers x^k.

A series has the coefficients 1/k! if its `shape` is None, and else shape*(shape + 1)*...*(shape + k - 1)/k!,
which are all 1 for the shape 1. They sum to exp(x) and (1 - x)^-shape. All else follows by differences.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from lpsym.engine.calculus.partial_fractions import (
    NoClosedForm,
    by_atoms,
    horner,
    partial_fractions,
    polynomial_of,
    separated,
    termwise,
)
from lpsym.engine.calculus.quadrature import Accumulated, Dummy
from lpsym.engine.calculus.tail_bounds import Envelope
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.asymptotics import Far
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.factored import Factored, weighted_sum
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    POSITIVE,
    Real,
    Symbolic,
    Variable,
    ball,
    coefficients,
    derivative,
    integer_power,
    is_polynomial_in,
    over,
    parts,
    total,
    variables_of,
)
from lpsym.statements import limits
from lpsym.statements.errors import Undefined

_MOST_TERMS = 1 << 15


class Power(NamedTuple):
    """factor(k) * ratio^k, where the factor is a rational function."""

    factor: Real
    ratio: Real


def divergent_sum() -> Undefined:
    return Undefined("the expectation diverges: its terms do not have a finite sum")


def powers_in(value: Real, k: Variable) -> list[Power]:
    """The value as a sum of powers, whose ratios are positive."""
    found = []
    for product, factor in by_atoms(value, k):
        exponents = [atom.argument * n for atom, n in product.items() if isinstance(atom, irrationals.Exponential)]
        if len(exponents) < len(product):
            raise NoClosedForm
        constant, *slope = polynomial_of(total(exponents), k, 1)
        found.append(Power(factor * irrationals.exp(constant), irrationals.exp(total(slope))))
    return found


def series_coefficients(shape: Real | None) -> Iterator[Real]:
    coefficient: Real = 1
    for k in range(limits.OUTCOMES):
        yield coefficient
        coefficient = coefficient * over(1 if shape is None else shape + k, k + 1)


def whole_shape(shape: Real | None) -> int | None:
    return None if shape is None or isinstance(shape, Symbolic) or shape.denominator != 1 else int(shape.numerator)


def choose(n: Real, taken: int) -> Real:
    """The binomial coefficient, as a polynomial in n."""
    limits.within(taken, limits.DEGREE, "as a degree")
    return math.prod((fmpq(1, j + 1) * (n - j) for j in range(taken)), start=int(taken >= 0))


def differences(entries: list[Real], start: Real = 0) -> list[Real]:
    """Newton's series: the polynomial is the sum of these times choose(k - start, 0), choose(k - start, 1), ..."""
    row, found = [horner(entries, start + step) for step in range(len(entries))], []
    while row:
        found.append(row[0])
        row = [right - left for left, right in pairwise(row)]
    return found


def tail_sum(cell: Cell, value: Real, k: Variable, start: int, rate: Real = 1, shape: Real | None = 1) -> Real:
    """The sum of coefficient(k) * rate^k * value from k = start on, where the value must have no pole.

    All but k belongs to the cell. Raises Undefined unless the sum converges absolutely, or NoClosedForm.
    """
    powers = [Power(factor, ratio * rate) for factor, ratio in powers_in(value, k)]
    powers = powers if shape is None else _convergent(cell, powers, k, shape)
    return total(_power_sum(cell, factor, k, start, x, shape) for factor, x in powers)


def _convergent(cell: Cell, powers: list[Power], k: Variable, shape: Real) -> list[Power]:
    """Powers that do not shrink can cancel only if their ratios are equal."""
    shrinking: list[Power] = []
    others: dict[Real, Real] = {}
    for factor, x in powers:
        if cell.holds(1 - x, POSITIVE) and cell.holds(1 + x, POSITIVE):
            shrinking.append(Power(factor, x))
        else:
            same = next((other for other in others if cell.is_zero(other - x)), x)
            others[same] = others.get(same, 0) + factor
    for x, factor in others.items():
        above, below = (_degree(cell, part, k) for part in parts(factor))
        if above >= 0:
            # The coefficients grow like k^(shape - 1).
            if not (cell.is_zero(x * x - 1) and cell.holds(shape + above - below, NEGATIVE)):
                raise divergent_sum()
            if whole_shape(shape) is None:
                raise NoClosedForm
            shrinking.append(Power(factor, x))
    return shrinking


def _degree(cell: Cell, polynomial: Real, k: Variable) -> int:
    entries = coefficients(polynomial, k)
    return next((n for n in reversed(range(len(entries))) if not cell.is_zero(entries[n])), -1)


def _power_sum(cell: Cell, factor: Real, k: Variable, start: int, x: Real, shape: Real | None) -> Real:
    if is_polynomial_in(factor, k):
        return _polynomial_sum(cell, coefficients(factor, k), start, x, shape)
    if cell.is_zero(x):
        return 0 if start else cell.substitute(factor, {k: 0})
    if whole := whole_shape(shape):
        factor, shape = factor * choose(k.value + whole - 1, whole - 1), 1
    entries, poles = partial_fractions(cell, factor, k)
    if any(pole.order > 1 for pole in poles):
        raise NoClosedForm
    reciprocals = (pole.coefficient * _reciprocal_sum(cell, -pole.place, start, x, shape) for pole in poles)
    return _polynomial_sum(cell, entries, start, x, shape) + total(reciprocals)


def _polynomial_sum(cell: Cell, entries: list[Real], start: int, x: Real, shape: Real | None) -> Real:
    if entries == [0]:
        return 0
    whole, step = (irrationals.exp(x), x) if shape is None else (irrationals.power(cell, 1 - x, -shape), over(x, 1 - x))
    moments = [a * b for a, b in zip(differences(entries), series_coefficients(shape), strict=False)]
    head = [Factored(own, (x,), (n,)) for n, own in enumerate(islice(series_coefficients(shape), start))]
    return whole * horner(moments, step) - weighted_sum(head, [horner(entries, n) for n in range(start)])


def _reciprocal_sum(cell: Cell, shift: Real, start: int, x: Real, shape: Real | None) -> Real:
    """S(shift), where S(j) is the sum of term(k)/(k + j) from k = start on, and term(k) is coefficient(k)*x^k."""
    steps = whole_shape(shift)
    if shape == 1 and steps is not None:
        limits.within(start + abs(steps), limits.DEGREE, "as a degree")
        # At x = 1 the sum converges only if the logarithms of all its poles cancel.
        logarithm = 0 if cell.is_zero(1 - x) else -irrationals.log(cell, 1 - x)
        head = horner([0, *(fmpq(1, n) for n in range(1, start + steps))], x)
        return (logarithm - head) * integer_power(x, -steps)
    upward = steps is not None and steps > 0
    steps = steps if upward else None if shape is None else whole_shape(shape - shift)
    if steps is None or steps <= 0 or whole_shape(shape):
        raise NoClosedForm
    limits.within(steps, limits.DEGREE, "as a degree")
    # The differences of k*term(k)/(k + j) telescope, to: j*S(j) + link(j + 1)*S(j + 1) = known(j).
    plain = (1 if shape is None else 1 - x) * _polynomial_sum(cell, [1], start, x, shape)
    first = next(islice(series_coefficients(shape), start, None)) * integer_power(x, start)

    def known(j: Real) -> Real:
        return plain - (first if j == 0 else cell.divide(first * start, start + j))

    def link(j: Real) -> Real:
        return x if shape is None else x * (shape - j)

    found: Real = 0
    for step in range(steps):
        if upward:
            found = cell.divide(known(step) - step * found, link(step + 1))
        else:
            j = shift + steps - 1 - step
            found = cell.divide(known(j) - link(j + 1) * found, j)
    return found


def range_sum(cell: Cell, value: Real, k: Variable, low: Real, high: Extended) -> Real:
    """The sum of polynomials times powers from low to high. These are whole numbers, and may be symbolic."""
    powers = powers_in(value, k)
    found: Real = 0
    for factor, x in _convergent(cell, powers, k, 1) if isinstance(high, float) else powers:
        entries = polynomial_of(factor, k)
        if isinstance(high, float):
            found += _remainder(cell, entries, low, x)
        elif cell.is_zero(x - 1):
            found += total(own * choose(high + 1 - low, n + 1) for n, own in enumerate(differences(entries, low)))
        else:
            found += _remainder(cell, entries, low, x) - _remainder(cell, entries, high + 1, x)
    return found


def _remainder(cell: Cell, entries: list[Real], start: Real, x: Real) -> Real:
    """The sum from start on if it converges. For any x but 1, its differences are the terms."""
    return over(irrationals.power(cell, x, start) * horner(differences(entries, start), over(x, 1 - x)), 1 - x)


def class_sum(
    cell: Cell, value: Real, j: Variable, start: int, rate: Real, shape: Real | None, period: int, residue: int
) -> Real:
    """As `tail_sum`, over k = period*j + residue alone, for a value that is written in j."""
    if period == 1:
        return tail_sum(cell, value, j, start, rate, shape)
    if whole := whole_shape(shape):
        weight = choose(period * j.value + residue + whole - 1, whole - 1) * integer_power(rate, residue)
        return tail_sum(cell, weight * value, j, start, integer_power(rate, period))
    if period > 2:
        raise NoClosedForm
    # Of a series and its mirror image, half the sum has the even terms and half the difference the odd.
    onward = cell.extend(j.name, Interval(2 * start + residue, math.inf, True))
    k = onward.variable
    value = onward.substitute(value, {j: (k.value - residue) * fmpq(1, 2)})
    own, mirrored = (tail_sum(cell, value, k, 2 * start + residue, x, shape) for x in (rate, -rate))
    return (own - mirrored if residue else own + mirrored) * fmpq(1, 2)


def enclosed_sum(
    cell: Cell, value: Real, j: Variable, start: int, rate: Real, shape: Real | None, period: int = 1, residue: int = 0
) -> Real:
    """As `class_sum`, for a rate that is not negative, with a symbol for each part that has no closed form."""
    with suppress(NoClosedForm):
        return class_sum(cell, value, j, start, rate, shape, period, residue)
    if cell.is_zero(rate):
        return 0 if start or residue else cell.substitute(value, {j: 0})
    # The logarithm of coefficient(k) * rate^k up to a bounded term, by Stirling's formula.
    k, log_k = period * j.value + residue, irrationals.Logarithm.of(j.value) + irrationals.log(cell, period)
    exponent = k * irrationals.log(cell, rate) + (
        k - (k + fmpq(1, 2)) * log_k if shape is None else (shape - 1) * log_k
    )

    def converges(body: Real) -> bool:
        return Far(cell, j, 1).converges(body, exponent)

    if not converges(value):
        raise divergent_sum()

    def of_core(core: Real) -> Real:
        try:
            return class_sum(cell, core, j, start, rate, shape, period, residue)
        except NoClosedForm:
            return Series.of(core, j, start, period, residue, rate, shape)

    return total(factor * of_core(core) for factor, core in termwise(value, j, converges))


class Series(Accumulated):
    """The sum from j = start on of body(j) * coefficient(k) * rate^k, where k = period*j + residue and rate > 0."""

    def __init__(
        self, body: Real, dummy: Dummy, start: int, period: int, residue: int, rate: Real, shape: Real | None
    ) -> None:
        super().__init__(body, dummy, start, period, residue, rate, shape)
        self.start, self.period, self.residue, self.rate, self.shape = start, period, residue, rate, shape
        self._fixed: dict[object, Any] = {}

    def _is_power_series(self) -> bool:
        """In the rate alone. It is then continuous wherever it converges absolutely."""
        return variables_of(self.body) <= {self.dummy} and not variables_of(self.shape)

    def derivative(self, variable: Variable) -> Real:
        if not self._is_power_series():
            return super().derivative(variable)
        terms = separated(self.body * (self.period * self.dummy.value + self.residue), self.dummy)
        slope = total(factor * self.of(core, self.dummy, *self.others) for factor, core in terms)
        return slope * over(derivative(self.rate, variable), self.rate)

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        if not self._is_power_series():
            return super().substitute(cell, values)
        # It may not converge there.
        rate = cell.substitute(self.rate, values)
        return enclosed_sum(cell, self.body, self.dummy, self.start, rate, self.shape, self.period, self.residue)

    def enclosure(self, point: Mapping[Variable, arb], accuracy: int) -> arb:
        rate, shape = ball(self.rate, point), None if self.shape is None else ball(self.shape, point)
        found, weight, rest = arb(0), arb(1), arb.nan()
        known = self._fixed if self._is_power_series() else {}
        for k in range(_MOST_TERMS):
            j, residue = divmod(k, self.period)
            growth = rate * (1 if shape is None else shape + k) / (k + 1)
            if residue == self.residue and j >= self.start:
                if j >= 8 and j & (j - 1) == 0:
                    # From here on, the terms are below those of a geometric series.
                    if (j, ctx.prec, Envelope) not in known:
                        known[j, ctx.prec, Envelope] = Envelope.of(self.body, self.dummy, 1, j, point)
                    envelope = known[j, ctx.prec, Envelope]
                    most = growth.abs_upper() if shape is None else growth.abs_upper().max(rate.abs_upper())
                    ratio = most**self.period * envelope.slope().exp()
                    size = (weight * envelope.at_start() / (1 - ratio)).abs_upper()
                    rest = found + arb(0, size) if ratio < 1 else rest
                    if ratio < 1 and size <= found.rad() + abs(found) * arb(2) ** -accuracy:
                        break
                if (j, ctx.prec) not in known:
                    known[j, ctx.prec] = ball(self.body, {**point, self.dummy: arb(j)})
                found += weight * known[j, ctx.prec]
            weight *= growth
        return rest
