"""How a function of t behaves far out, where t = direction*u and u is large.

Everything is compared with exp(b*u^2 + a*u) * u^d * log(u)^l, whose order is (b, a, d, l). `Growth` is exact and
symbolic, and tells whether a sum or an integral converges. `Envelope` is numeric, and bounds what is left of one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from lpsym.algebra import atoms
from lpsym.algebra.atoms import Exponential, Logarithm, NormalCdf, Radical
from lpsym.algebra.cells import Cell
from lpsym.algebra.errors import Undecided
from lpsym.algebra.partial_fractions import atoms_with, separated
from lpsym.algebra.symbolic import (
    Real,
    Symbol,
    Variable,
    ball,
    by_monomial,
    degree_in,
    derivative,
    integer_power,
    is_polynomial_in,
    over,
    parts,
    replaced,
    total,
    variables_of,
)

Order: TypeAlias = tuple[Real, ...]
BOUNDED: Order = (0, 0, 0, 0)
HARMONIC: Order = (0, 0, -1, -1)
"""The least order whose integral diverges."""


def _unknown_growth() -> Undecided:
    return Undecided("it is not known whether a sum or an integral converges")


def _terms(polynomial: Real, t: Variable) -> list[tuple[Real, list[tuple[Symbol, int]]]]:
    symbols = [t, *atoms_with(polynomial, t)]
    return [
        (coefficient, [(symbol, power) for symbol, power in zip(symbols, powers, strict=True) if power])
        for powers, coefficient in by_monomial(polynomial, symbols).items()
    ]


def _exponent(argument: Real, t: Variable) -> tuple[Real, Real, list[tuple[Real, Real]], Real]:
    """b, a, the pairs (c, g) and the rest, in an argument b*t^2 + a*t + c*log(g) + ... + rest."""
    if t in variables_of(parts(argument)[1]):
        return 0, 0, [], argument
    plain: dict[int, Real] = {1: 0, 2: 0}
    logarithms = []
    for coefficient, product in _terms(argument, t):
        match product:
            case [(Variable(), 1 | 2 as power)]:
                plain[power] = coefficient
                argument -= coefficient * t.value**power
            case [(Logarithm() as atom, 1)]:
                logarithms.append((coefficient, atom.argument))
                argument -= coefficient * atom.value
    return plain[2], plain[1], logarithms, argument


class Growth(NamedTuple):
    """The function over the scale of this order stays bounded, and tends to `lead` unless that is None."""

    order: Order
    lead: Real | None


class Far(NamedTuple):
    """One end of the line. All but t belongs to the cell."""

    cell: Cell
    t: Variable
    direction: int

    def compare(self, left: Iterable[Real], right: Iterable[Real]) -> int:
        return next(filter(None, (self.cell.sign(a - b) for a, b in zip(left, right, strict=False))), 0)

    def converges(self, value: Real, weight: Order = BOUNDED) -> bool:
        """Whether the value, times a weight of exactly this order, has a finite absolute sum or integral."""
        growth = self.growth(value)
        if value == 0 or self.compare(map(total, zip(growth.order, weight, strict=True)), HARMONIC) < 0:
            return True
        self.lead(growth)
        return False

    def termwise(self, value: Real, converges: Callable[[Real], bool]) -> list[tuple[Real, Real]]:
        """The separated terms of a value if each converges, and else the value whole."""
        terms = separated(value, self.t)
        try:
            return terms if all(converges(core) for _, core in terms) else [(1, value)]
        except Undecided:
            return [(1, value)]

    def lead(self, growth: Growth) -> Real:
        """Of a function that is no smaller than its order says."""
        if growth.lead is None or self.cell.is_zero(growth.lead):
            raise _unknown_growth()
        return growth.lead

    def growth(self, value: Real) -> Growth:
        if self.t not in variables_of(value):
            return Growth(BOUNDED, value)
        above, below = parts(value)
        if below != 1:
            divisor = self.growth(below)
            inverse = Growth(tuple(-x for x in divisor.order), over(1, self.lead(divisor)))
            return _product([(self.growth(above), 1), (inverse, 1)])
        rising = {atom: 1 - atom.value for atom in atoms_with(value, self.t) if self._slope(atom) > 0}
        first, *others = (
            _product([(Growth(BOUNDED, coefficient), 1), *((self._of_symbol(s), n) for s, n in product)])
            for coefficient, product in _terms(replaced(value, rising)[0], self.t)
        )
        for other in others:
            if (order := self.compare(other.order, first.order)) > 0:
                first = other
            elif order == 0:
                first = first._replace(
                    lead=None if first.lead is None or other.lead is None else first.lead + other.lead
                )
        return first

    def _slope(self, atom: Symbol) -> int:
        """Where Phi of a linear function is going. Unless that is 0, `_of_symbol` has its distance from its limit."""
        linear = isinstance(atom, NormalCdf) and is_polynomial_in(atom.argument, self.t)
        if not linear or degree_in(atom.argument, self.t) > 1:  # type: ignore[attr-defined]
            return 0
        return self.cell.sign(derivative(atom.argument, self.t)) * self.direction  # type: ignore[attr-defined]

    def _of_symbol(self, symbol: Symbol) -> Growth:
        if symbol is self.t:
            return Growth((0, 0, 1, 0), self.direction)
        if isinstance(symbol, Exponential):
            return self._of_exponential(symbol.argument)
        if isinstance(symbol, NormalCdf):
            if not self._slope(symbol):
                return Growth(BOUNDED, None)
            # Mills's ratio.
            reciprocal = Growth((0, 0, -1, 0), over(1, self.cell.absolute(derivative(symbol.argument, self.t))))
            return _product([(self.growth(atoms.normal_density(symbol.argument)), 1), (reciprocal, 1)])
        if isinstance(symbol, Radical):
            order, lead = self.growth(symbol.argument)
            return Growth(tuple(x * fmpq(1, 2) for x in order), None if lead is None else atoms.sqrt(self.cell, lead))
        if isinstance(symbol, Logarithm):
            inner = self.growth(symbol.argument)
            lead, scales = self.lead(inner), ((0, 0, 2, 0), (0, 0, 1, 0), (0, 0, 0, 1), None)
            for size, scale in zip(inner.order, scales, strict=True):
                if not self.cell.is_zero(size):
                    return Growth(scale, size) if scale else Growth((0, 0, 0, 1), 0)
            return Growth(BOUNDED, atoms.log(self.cell, lead))
        raise _unknown_growth()

    def _of_exponential(self, argument: Real) -> Growth:
        b, a, logarithms, rest = _exponent(argument, self.t)
        factors = [Growth((b, a * self.direction, 0, 0), 1)]
        for c, base in logarithms:
            inner = self.growth(base)
            factors.append(Growth(tuple(c * x for x in inner.order), atoms.power(self.cell, self.lead(inner), c)))
        left = self.growth(rest)
        size = self.compare(left.order, BOUNDED)
        if size > 0 and self.cell.sign(self.lead(left)) > 0:
            raise _unknown_growth()
        if self.compare(left.order, (0, 0, 2, 0)) > 0:
            # It falls faster than any scale, so one that falls fast will do.
            return _product([(Growth((-1, 0, 0, 0), 0), 1), *((factor, 1) for factor in factors[1:])])
        limit = 0 if size > 0 else 1 if size < 0 else None if left.lead is None else atoms.exp(left.lead)
        return _product([(factor, 1) for factor in (*factors, Growth(BOUNDED, limit))])


def _product(factors: list[tuple[Growth, int]]) -> Growth:
    order = tuple(total(growth.order[place] * power for growth, power in factors) for place in range(4))
    leads = [integer_power(growth.lead, power) for growth, power in factors if growth.lead is not None]
    return Growth(order, math.prod(leads) if len(leads) == len(factors) else None)


_UNIT = arb(0.5, 0.5)
_FLAT = (arb(0), arb(0), arb(0))


class Envelope(NamedTuple):
    """From u = start on, the function is exp(b*u^2 + a*u) * u^d times a number in `factor`. Needs start >= 1."""

    factor: arb
    order: tuple[arb, ...]
    start: int

    @staticmethod
    def of(value: Real, t: Variable, direction: int, start: int, point: Mapping[Variable, arb]) -> Envelope:
        """Its factor is not finite if no envelope is found."""

        def constant(number: arb) -> Envelope:
            return Envelope(number, _FLAT, start)

        def of_value(value: Real) -> Envelope:
            if t not in variables_of(value):
                return constant(ball(value, point))
            above, below = parts(value)
            if below != 1:
                return of_value(above).times(of_value(below), arb(-1))
            terms = []
            for coefficient, product in _terms(value, t):
                terms.append(of_value(coefficient))
                for symbol in (symbol for symbol, power in product for _ in range(power)):
                    terms[-1] = terms[-1].times(of_symbol(symbol))
            return _sum(terms)

        def of_symbol(symbol: Symbol) -> Envelope:
            if symbol is t:
                return Envelope(arb(direction), (arb(0), arb(0), arb(1)), start)
            if isinstance(symbol, Exponential):
                b, a, logarithms, rest = _exponent(symbol.argument, t)
                left = of_value(rest)
                size = left.within(_FLAT)
                factor = size.exp() if size.is_finite() else _UNIT if left.factor <= 0 else size
                found = Envelope(factor, (ball(b, point), ball(a, point) * direction, arb(0)), start)
                if not size.is_finite() and of_value(rest + (b + 1) * t.value**2 + a * t.value).factor <= 0:
                    found = Envelope(_UNIT, (arb(-1), arb(0), arb(0)), start)
                for c, base in logarithms:
                    found = found.times(of_value(base), ball(c, point))
                return found
            if isinstance(symbol, Radical):
                factor, order, _ = of_value(symbol.argument)
                return Envelope(symbol.image(factor), tuple(x / 2 for x in order), start)
            if isinstance(symbol, Logarithm):
                factor, order, _ = of_value(symbol.argument)
                # log(u) lies between 0 and 3*u^(1/8).
                sizes = ((order[0], 2), (order[1], 1), (3 * order[2] * _UNIT, 1 / 8))
                rising = [Envelope(x, (arb(0), arb(0), arb(power)), start) for x, power in sizes if not x.is_zero()]
                return _sum([constant(factor.log()), *rising])
            return constant(_UNIT if isinstance(symbol, NormalCdf) else arb.nan())

        return of_value(value)

    def times(self, other: Envelope, power: arb | None = None) -> Envelope:
        order = tuple(a + (b if power is None else b * power) for a, b in zip(self.order, other.order, strict=True))
        return Envelope(self.factor * (other.factor if power is None else other.factor**power), order, self.start)

    def at_start(self) -> arb:
        (b, a, d), u = self.order, arb(self.start)
        return self.factor * (b * u * u + a * u + d * u.log()).exp()

    def slope(self) -> arb:
        """A bound from the start on for the derivative of the scale's logarithm. It may not be finite."""
        b, a, d = self.order
        return 2 * b * self.start + a + d.max(arb(0)) / self.start if b <= 0 else arb.nan()

    def within(self, order: tuple[arb, ...]) -> arb:
        """The factor that it has for another order."""
        ratio = self._replace(order=tuple(a - b for a, b in zip(self.order, order, strict=True)))
        if all(x.is_zero() for x in ratio.order):
            return self.factor
        return ratio.at_start() * _UNIT if ratio.slope() <= 0 else arb.nan()

    def integral(self) -> arb:
        """A ball that holds the integral from the start on."""
        (b, a, d), slope = self.order, self.slope()
        if slope < 0:
            return self.at_start() * _UNIT / -slope
        return self.at_start() * _UNIT * self.start / (-1 - d) if b <= 0 and a <= 0 and d < -1 else arb.nan()


def _sum(terms: list[Envelope]) -> Envelope:
    top = max(terms, key=lambda term: [float(x.mid()) for x in term.order])
    factor = sum((term.within(top.order) for term in terms if term is not top), top.factor)
    if factor.is_finite():
        return top._replace(factor=factor)
    order = tuple(reduce(arb.max, column).upper() for column in zip(*(term.order for term in terms), strict=True))
    return Envelope(sum((term.factor * _UNIT for term in terms), arb(0)), order, top.start)
