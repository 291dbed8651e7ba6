"""Signs of polynomials in many variables, with no cut: from their terms, or one variable at a time.

Along an interval a polynomial is a weighted mean of its Bernstein coefficients, which have one variable fewer.
On a simplex the same few coefficients come up again and again, so dozens of variables cost little.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from flint import fmpq

from lpsym.engine.numbers.cells import Cell, between, finite_end
from lpsym.engine.numbers.constants import constant_sign
from lpsym.engine.numbers.symbolic import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Real,
    Symbolic,
    Variable,
    coefficients,
    degree_in,
    derivative,
    is_rational_polynomial,
    replaced,
    total,
    variables_of,
)
from lpsym.engine.signs.cutting import mask
from lpsym.statements.errors import Undecided

_MOST_TERMS = 60_000


class _Fails(Exception):
    """With values for some variables, near which the polynomial may be negative."""


def signs_by_vertices(cell: Cell, polynomial: Symbolic, at_sight: Callable[[Symbolic], int]) -> int:
    """`at_sight` gives the signs that are plain from a polynomial's terms."""
    failure = Undecided("the sign of a polynomial in many variables could not be shown to be constant")
    for direction, strict, weak in ((1, POSITIVE, NONNEGATIVE), (-1, NEGATIVE, NONPOSITIVE)):
        try:
            return strict if _Descent(cell, at_sight).is_positive(polynomial * direction) else weak
        except _Fails as fails:
            failure.candidates.append(fails.args[0])
    raise failure


class _Descent:
    def __init__(self, cell: Cell, at_sight: Callable[[Symbolic], int]) -> None:
        self.cell, self.at_sight, self.work = cell, at_sight, _MOST_TERMS
        self.known: dict[Real, bool] = {}

    def is_positive(self, polynomial: Real) -> bool:
        """False if it is only shown to be nonnegative. Raises _Fails if not even that."""
        if not isinstance(polynomial, Symbolic):
            if polynomial < 0:
                raise _Fails({})
            return polynomial > 0
        if polynomial not in self.known:
            self.work -= len(polynomial.numerator) + 5
            if self.work < 0:
                raise _Fails({})
            signs = self.at_sight(polynomial) if polynomial.numerator.total_degree() > 1 else ANY_SIGN
            self.known[polynomial] = signs == POSITIVE if not signs & NEGATIVE else self._by_last_variable(polynomial)
        return self.known[polynomial]

    def _by_last_variable(self, polynomial: Symbolic) -> bool:
        layer = self.cell.holding(variables_of(polynomial))
        if degree_in(polynomial, layer.variable) == 1:
            slope = derivative(polynomial, layer.variable)
            if (signs := self._signs(slope)) & NONZERO != NONZERO:
                return self._at_low_end(layer, polynomial, slope, signs)
        entries, closed = _weights(layer, polynomial)
        positive: list[bool] = []
        for n, entry in enumerate(entries):
            above = (
                own for own, other in zip(positive, entries, strict=False) if not self._signs(entry - other) & NEGATIVE
            )
            try:
                positive.append(self.is_positive(entry) if (own := next(above, None)) is None else own)
            except _Fails as fails:
                raise _Fails(_located(layer, fails.args[0], fmpq(n, len(entries) - 1), n in closed)) from None
        return any(positive) and all(positive[n] for n in closed)

    def _at_low_end(self, layer: Cell, polynomial: Symbolic, slope: Real, signs: int) -> bool:
        """Where it is linear and monotone, only one end matters."""
        upper = bool(signs & NEGATIVE)
        end, is_closed = layer.interval.end(upper), layer.interval.is_closed_at(upper)
        try:
            if isinstance(end, float) or not is_rational_polynomial(end):
                raise _Fails({})
            is_positive = self.is_positive(polynomial + slope * (end - layer.variable.value))
        except _Fails as fails:
            raise _Fails(_located(layer, fails.args[0], fmpq(1 if upper else 0), is_closed)) from None
        return is_positive or not (is_closed or signs & ZERO)

    def _signs(self, value: Real) -> int:
        return self.at_sight(value) if isinstance(value, Symbolic) else mask(constant_sign(value))


def _weights(layer: Cell, polynomial: Symbolic) -> tuple[list[Real], list[int]]:
    """Its coefficients in a basis that is positive inside the interval, and which are its values at closed ends."""
    x, interval = layer.variable, layer.interval
    finite = [side for side in (0, 1) if not isinstance(interval[side], float)]
    ends = [end for end in (interval.low, interval.high) if not isinstance(end, float)]
    if not ends or not all(map(is_rational_polynomial, ends)):
        raise _Fails({})
    step = ends[1] - ends[0] if len(ends) == 2 else 1 - 2 * finite[0]
    entries = coefficients(replaced(polynomial, {x: ends[0] + step * x.value})[0], x)
    degree = len(entries) - 1
    if len(ends) == 2:
        entries = [
            total(entries[k] * fmpq(math.comb(n, k), math.comb(degree, k)) for k in range(n + 1))
            for n in range(degree + 1)
        ]
    return entries[:: -1 if finite == [1] else 1], [degree * side for side in finite if interval[2 + side]]


def _located(layer: Cell, known: dict[Variable, Real], share: fmpq, is_closed: bool) -> dict[Variable, Real]:
    point = layer.base.sample(0, known)
    ends = [end if isinstance(end, float) else layer.root.substitute(end, point) for end in layer.interval[:2]]
    inside = min(max(share, fmpq(1, 1000)), fmpq(999, 1000))
    return {**point, layer.variable: finite_end(ends[int(share)]) if is_closed else between(ends[0], ends[1], inside)}
