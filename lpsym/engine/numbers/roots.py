"""The real roots of a polynomial with rational coefficients, by Descartes' rule and bisection."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cmp_to_key
from itertools import pairwise
from typing import TypeAlias

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly, fmpz_poly

from lpsym.engine.numbers.symbolic import Real, Symbol, Variable, from_dense
from lpsym.kernel.rationals import Rational, rational
from lpsym.statements.rationals import bits, simplest_between

_SHIFT = fmpz_poly([1, 1])


class Isolated(Symbol):
    """The one zero of a function between `low` and `high`. The interval shrinks as more digits are asked for."""

    def __init__(self, low: fmpq, high: fmpq) -> None:
        super().__init__(made_from=[low, high])
        self.low, self.high = self.first_interval = (low, high)

    def refine(self, precision: int) -> None:
        raise NotImplementedError

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        self.refine(ctx.prec)
        return arb(self.low).union(arb(self.high))

    def short_interval(self) -> tuple[fmpq, fmpq]:
        """An interval with no other zero, whose ends have few decimal places."""
        for places in range(1, 60):
            self.refine(4 * places + 8)
            unit = fmpq(1, 10**places)
            low, high = ((self.low / unit).ceil() - 1) * unit, ((self.high / unit).floor() + 1) * unit
            if self.first_interval[0] <= low and high <= self.first_interval[1]:
                return low, high
        return self.first_interval


class Root(Isolated):
    """A simple root of `polynomial`. Neither end is a root, until the interval closes on one that proves rational."""

    def __init__(self, polynomial: fmpz_poly, low: fmpq, high: fmpq) -> None:
        super().__init__(low, high)
        self.polynomial = polynomial
        self._is_minimal = False
        self._steps = 4

    def minimal_polynomial(self) -> fmpz_poly:
        if not self._is_minimal:
            self.polynomial = next(
                factor
                for factor, _ in self.polynomial.factor()[1]
                if sign_at(factor, self.low) * sign_at(factor, self.high) <= 0
            )
            self._is_minimal = True
        return self.polynomial

    def law(self) -> Real:
        """The least polynomial in this root that is zero."""
        return from_dense(fmpq_poly(self.minimal_polynomial()), self)

    def refine(self, precision: int) -> None:
        """Abbott's method: trust the secant to one of many steps, and take more steps while it is right."""
        width = fmpq(1, 2**precision)
        while self.high - self.low > width:
            at_low, at_high = value_at(self.polynomial, self.low), value_at(self.polynomial, self.high)
            with ctx.workprec(self._steps.bit_length() + 32):
                guess = int(exactly((self._steps * at_low / (at_low - at_high)).mid()).floor())
            step = (self.high - self.low) / self._steps
            start = self.low + step * min(max(guess, 0), self._steps - 1)
            for cut in (start, start + step, (self.low + self.high) / 2):
                self._cut(cut, at_low > 0)
            close = self.high - self.low <= step
            self._steps = min(self._steps**2, 2**precision) if close else max(4, 1 << self._steps.bit_length() // 2)

    def _cut(self, point: fmpq, falls: bool) -> None:
        if self.low < point < self.high:
            sign = sign_at(self.polynomial, point)
            if sign == 0:
                self.low = self.high = point
            elif (sign > 0) == falls:
                self.low = point
            else:
                self.high = point

    def simplest(self) -> Real:
        """This number, as a fraction if that is cheap to see."""
        if self.polynomial.degree() <= 12:
            minimal = self.minimal_polynomial()
            return rational(fmpq(-minimal[0], minimal[1])) if minimal.degree() == 1 else self.value
        self.refine(40)
        guess = self.low if self.low == self.high else simplest_between(self.low, self.high)
        return rational(guess) if sign_at(self.polynomial, guess) == 0 else self.value


_Found: TypeAlias = fmpq | Root


def exactly(point: arb) -> fmpq:
    """A ball of radius zero, as a fraction."""
    mantissa, exponent = point.man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def value_at(polynomial: fmpz_poly, point: Rational) -> arb:
    """A ball that has the sign of the value."""
    with ctx.workprec(polynomial.height_bits() + 2 * bits(point) + 64):
        value: arb = arb_poly(polynomial)(arb(point))
        return arb(polynomial(fmpq(point))) if value.rel_accuracy_bits() < 8 else value


def sign_at(polynomial: fmpz_poly, point: Rational) -> int:
    value = value_at(polynomial, point)
    return (value > 0) - (value < 0)


def root_bound(polynomial: fmpz_poly) -> int:
    """A power of two beyond every root, from Fujiwara's bound."""
    sizes = [entry.bit_length() for entry in polynomial.coeffs()]
    degree = len(sizes) - 1
    steps = ((size - sizes[-1] + 1) // (degree - n) + 1 for n, size in enumerate(sizes[:-1]) if size)
    return int(2 ** (max(0, max(steps, default=0)) + 2))


def sign_table(polynomial: fmpz_poly, low: Rational, high: Rational) -> tuple[list[Real], list[int]]:
    """The roots in [low, high] in order, and the signs before, between and after them.

    The sign before a root at `low`, or after one at `high`, is outside the interval and means nothing.
    """
    inner, at_low = _without_root(polynomial, fmpq(low))
    inner, at_high = _without_root(inner, fmpq(high))
    signs = [sign_at(inner, low) * (-1) ** at_high] * (2 if at_low else 1)
    roots: list[Real] = [rational(low)] if at_low else []
    if inner.degree() > 0:
        found = [
            (root, int(power))
            for factor, power in inner.factor_squarefree()[1]
            for root in _isolate(factor, fmpq(low), fmpq(high))
        ]
        for root, power in sorted(found, key=lambda pair: cmp_to_key(_order)(pair[0])):
            roots.append(root.simplest() if isinstance(root, Root) else rational(root))
            signs.append(signs[-1] * (-1) ** power)
    return ([*roots, rational(high)], [*signs, signs[-1]]) if at_high else (roots, signs)


def _without_root(polynomial: fmpz_poly, point: fmpq) -> tuple[fmpz_poly, int]:
    """The polynomial over the greatest power of (x - point) that divides it, and that power."""
    linear = fmpz_poly([-point.p, point.q])
    power, stride = 0, 1
    while stride:
        whole, remainder = divmod(polynomial, linear**stride)
        if remainder.is_zero():
            polynomial, power, stride = whole, power + stride, stride * 2
        else:
            stride //= 2
    return polynomial, power


def _order(left: _Found, right: _Found) -> int:
    """Of two different numbers."""
    precision = 8
    while True:
        (a, b), (c, d) = _ends(left, precision), _ends(right, precision)
        if b < c or d < a:
            return -1 if b < c else 1
        precision *= 2


def _ends(root: _Found, precision: int) -> tuple[fmpq, fmpq]:
    if not isinstance(root, Root):
        return root, root
    root.refine(precision)
    return root.low, root.high


def _variations(polynomial: fmpz_poly) -> int:
    """Descartes' bound on the roots in (0, 1), which is exact when it is 0 or 1."""
    shifted = fmpz_poly(polynomial.coeffs()[::-1])(_SHIFT)
    return sum(a != b for a, b in pairwise(entry > 0 for entry in shifted.coeffs() if entry))


def _isolate(polynomial: fmpz_poly, low: fmpq, high: fmpq) -> Iterator[_Found]:
    """The roots of a square-free polynomial between two points that are not roots."""
    if polynomial.degree() == 1:
        root = fmpq(-polynomial[0], polynomial[1])
        if low < root < high:
            yield root
        return
    # Each interval comes with the polynomial carried from it to (0, 1).
    pending = [(low, high, fmpq_poly(polynomial)(fmpq_poly([low, high - low])).numer())]
    while pending:
        low, high, carried = pending.pop()
        count = _variations(carried)
        if count == 1:
            yield Root(polynomial, low, high)
        elif count == 2 and _turns_once(carried):
            yield from _around_turn(polynomial, low, high)
        elif count:
            middle, degree = (low + high) / 2, carried.degree()
            left = fmpz_poly([entry << (degree - n) for n, entry in enumerate(carried.coeffs())])
            if left(1) == 0:
                yield middle
                yield from _isolate(_without_root(polynomial, middle)[0], low, high)
            else:
                pending += [(low, middle, left), (middle, high, left(_SHIFT))]


def _turns_once(carried: fmpz_poly) -> bool:
    slope = carried.derivative()
    return slope(0) * slope(1) < 0 and _variations(slope) == 1


def _around_turn(polynomial: fmpz_poly, low: fmpq, high: fmpq) -> Iterator[Root]:
    """With one turning point and ends of one sign, the sign at the turn tells two roots from none.

    Bisection would need a hundred costly levels to part two roots 1e-30 apart.
    """
    turn, at_ends = Root(polynomial.derivative(), low, high), sign_at(polynomial, low)
    precision = 32
    while True:
        turn.refine(precision)
        if sign_at(polynomial, turn.low) == -at_ends:
            yield from (Root(polynomial, low, turn.low), Root(polynomial, turn.low, high))
            return
        with ctx.workprec(precision + 32):
            if at_ends * arb_poly(polynomial)(arb(turn.low).union(arb(turn.high))) > 0:
                return
        precision *= 2
