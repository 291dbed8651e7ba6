"""Points at which a function crosses zero, where no formula gives them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from weakref import WeakValueDictionary

from flint import arb, ctx, fmpq

from lpsym.engine.numbers.irrationals import Atom, Exponential
from lpsym.engine.numbers.roots import Isolated, exactly
from lpsym.engine.numbers.special import Special
from lpsym.engine.numbers.symbolic import (
    Real,
    Variable,
    ball,
    coefficients,
    derivative,
    over,
    parts,
    replaced,
    symbols_of,
)
from lpsym.engine.numbers.univariate import UnivariateFunction
from lpsym.engine.numbers.walk_moments import MomentBelow

_MOST_SPARE_BITS = 1 << 13
KNOWN: WeakValueDictionary[int, Crossing] = WeakValueDictionary()
"""Those in use, by age. A value may outlive the cell on which it was found."""


class Crossing(Isolated):
    """The one zero of `function` between `low` and `high`. It is negative before it and positive after."""

    def __init__(self, function: Real, variable: Variable, low: fmpq, high: fmpq) -> None:
        super().__init__(low, high)
        self.function, self.variable = function, variable
        self.laws: list[Real] = []
        """Numbers in terms of this one that are known to be zero."""
        self._height = UnivariateFunction(function, variable)
        self._spare_bits = 64

    @cached_property
    def _slope(self) -> UnivariateFunction:
        return UnivariateFunction(derivative(self.function, self.variable), self.variable)

    def refine(self, precision: int) -> None:
        """Stops short if the function is too loosely known."""
        while (width := self.high - self.low) > fmpq(1, 2**precision) and self._spare_bits < _MOST_SPARE_BITS:
            reached = max(0, width.q.bit_length() - width.p.bit_length())
            with ctx.workprec(min(2 * reached, precision) + self._spare_bits):
                # The zero may be one of the two points, and then its sign is never seen.
                for share in (fmpq(1, 2), fmpq(1, 4)):
                    if 4 * (self.high - self.low) > 3 * width:
                        self._cut(self.low + (self.high - self.low) * share)
            if 4 * (self.high - self.low) > 3 * width:
                self._spare_bits *= 2

    def _cut(self, point: fmpq) -> None:
        """By the sign at a point, and by the mean value theorem (Newton's step in balls)."""
        height = self._height(arb(point))
        zero = point - height / self._slope(arb(self.low).union(arb(self.high)))
        self.low, self.high = point if height < 0 else self.low, point if height > 0 else self.high
        if zero.is_finite():
            self.low = exactly(zero.lower()) if zero.lower() > self.low else self.low
            self.high = exactly(zero.upper()) if zero.upper() < self.high else self.high


def crossings_in(value: Real) -> Iterator[Crossing]:
    for symbol in symbols_of([value]):
        if isinstance(symbol, Crossing):
            yield symbol
        elif isinstance(symbol, Atom):
            yield from crossings_in(symbol.argument)
        elif isinstance(symbol, MomentBelow):
            yield from crossings_in(symbol.bound)
        elif isinstance(symbol, Special):
            yield from (crossing for part in symbol.arguments for crossing in crossings_in(part))


def is_zero_by_law(value: Real, precision: int) -> bool:
    """Whether a number vanishes by an equation that defines a crossing."""
    return any(follows_from(value, law, precision) for crossing in set(crossings_in(value)) for law in crossing.laws)


def follows_from(value: Real, law: Real, precision: int = 256) -> bool:
    """Whether a number is seen to vanish, given that another does."""
    with ctx.workprec(precision):
        return any(_follows(form, own) for own in _forms(law) for form in _forms(value))


def _follows(value: Real, law: Real) -> bool:
    """As a finite multiple of the law, or with the law solved for one of its symbols."""
    for symbol in symbols_of([law]):
        constant, slope, *higher = coefficients(law, symbol)
        if not (higher or ball(slope, {}).contains(0)) and replaced(value, {symbol: over(-constant, slope)})[0] == 0:
            return True
    return not ball(parts(over(value, law))[1], {}).contains(0)


def _forms(value: Real) -> list[Real]:
    """A number, and that over each of its exponentials, since they merge and so hide common factors."""
    divisors: list[Real] = [1, *(symbol.value for symbol in symbols_of([value]) if isinstance(symbol, Exponential))]
    return [parts(over(value, divisor))[0] for divisor in divisors]
