"""Bounds on a function of t far out, where t = direction*u and u is large: the tail of a sum or an integral."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from flint import arb

from lpsym.engine.calculus.partial_fractions import atoms_with
from lpsym.engine.numbers.irrationals import Exponential, Logarithm, NormalCdf, Radical
from lpsym.engine.numbers.special import Cdf
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Variable,
    ball,
    by_monomial,
    parts,
    variables_of,
)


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
                elif not factor.is_finite() and (rate := left.within((arb(0), arb(0), arb(1)))).is_finite():
                    # The rest, such as sqrt(u), is at most a multiple of u.
                    found = Envelope(_UNIT, (found.order[0], found.order[1] + rate.upper(), arb(0)), start)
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
            return constant(_UNIT if isinstance(symbol, NormalCdf | Cdf) else arb.nan())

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
