"""Integrals against t^(a - 1)*(1 - t)^(b - 1), where a and b may be symbolic, or so small that the mass is infinite."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from lpsym.engine.numbers.cells import Cell, Extended
from lpsym.engine.numbers.factored import Factored, Weight
from lpsym.engine.numbers.special import Standard, beta_function, unfolded
from lpsym.engine.numbers.symbolic import (
    POSITIVE,
    Real,
    Variable,
    coefficients,
    degree_in,
    integer_power,
    is_polynomial_in,
    over,
    parts,
    symbols_of,
    total,
)
from lpsym.statements.errors import Undecided

_MOST_SHIFTS = 100


class Orders(NamedTuple):
    """The function t^at_zero * (1 - t)^at_one * rest."""

    at_zero: int
    at_one: int
    cofactor: Real

    def times(self, other: Orders, power: int = 1) -> Orders:
        cofactor = self.cofactor * integer_power(other.cofactor, power)
        return Orders(self.at_zero + power * other.at_zero, self.at_one + power * other.at_one, cofactor)


def orders(weight: Weight, t: Variable) -> Orders:
    """With all factors t and 1 - t taken out of the numerator and the denominator."""
    if isinstance(weight, Factored):
        found = orders(weight.coefficient, t)
        for base, power in zip(weight.bases, weight.powers, strict=True):
            found = found.times(orders(base, t), power) if power else found
        return found
    if t not in symbols_of([weight]):
        return Orders(0, 0, weight)
    above, below = parts(weight)
    at_zero, at_one = (_order(above, t, end) - _order(below, t, end) for end in (t.value, 1 - t.value))
    return Orders(at_zero, at_one, weight * integer_power(t.value, -at_zero) * integer_power(1 - t.value, -at_one))


def _order(polynomial: Real, t: Variable, factor: Real) -> int:
    degree = degree_in(polynomial, t)
    return degree - degree_in(parts(over(polynomial, integer_power(factor, degree)))[1], t)


def extended_total(values: Iterable[Extended]) -> Extended:
    """It is nan where infinities of both signs meet."""
    terms = list(values)
    infinite = [term for term in terms if isinstance(term, float)]
    return sum(infinite) if infinite else total(term for term in terms if not isinstance(term, float))


class BetaIntegrals:
    """In units of B(a, b), or of the first B(a + m, b + n) that is finite. a and b belong to the cell."""

    def __init__(self, cell: Cell, a: Real, b: Real) -> None:
        self.cell, self.a, self.b = cell, a, b
        self.shifts = (self._shift(a), self._shift(b))
        self._rising: dict[Real, list[Real]] = {}

    def _shift(self, shape: Real) -> int:
        for shift in range(_MOST_SHIFTS):
            if self.cell.holds(shape + shift, POSITIVE):
                return shift
        raise Undecided(f"a beta prior needs a and b above -{_MOST_SHIFTS - 1}")

    def _rise(self, start: Real, steps: int) -> Real:
        """Gamma(start + steps)/Gamma(start), where both arguments are positive."""
        if steps < 0:
            return over(1, self._rise(start + steps, -steps))
        found = self._rising.setdefault(start, [1])
        while len(found) <= steps:
            found.append(found[-1] * (start + len(found) - 1))
        return found[steps]

    def complete(self, i: int, j: int) -> Real:
        """B(a + i, b + j), which must be finite."""
        m, n = self.shifts
        a, b = self.a + m, self.b + n
        return over(self._rise(a, i - m) * self._rise(b, j - n), self._rise(a + b, i + j - m - n))

    def unit(self) -> Real:
        return beta_function(self.a + self.shifts[0], self.b + self.shifts[1])

    def over_interval(self, cell: Cell, integrand: Orders) -> Extended | None:
        """Over the last interval, which lies in [0, 1]. None if the integrand is not a polynomial in effect."""
        (i, j, cofactor), t, base = integrand, cell.variable, cell.base
        if cofactor == 0:
            return 0
        if not is_polynomial_in(cofactor, t):
            return None
        terms = coefficients(cofactor, t)
        sides = zip(cell.interval[:2], (0, 1), (self.a + i, self.b + j), (terms[0], total(terms)), strict=True)
        poles = [(end, edge, height) for end, edge, shape, height in sides if not base.holds(shape, POSITIVE)]
        if poles:
            signs = [base.sign(height) for end, edge, height in poles if base.order(end, edge) == 0]
            return extended_total(math.inf * sign for sign in signs) if signs and all(signs) else None

        def share(k: int) -> Real:
            low, high = (incomplete(base, end, self.a + i + k, self.b + j) for end in cell.interval[:2])  # type: ignore[arg-type]
            return high - low

        return total(term * self.complete(i + k, j) * share(k) for k, term in enumerate(terms) if term != 0)


def incomplete(cell: Cell, x: Real, a: Real, b: Real) -> Real:
    """The distribution function of beta(a, b) at x, as a finite sum if it is one."""
    return unfolded(cell, Standard("beta", (a, b)).cdf(cell, x))
