"""Interval arithmetic, with which a stopping rule is read on a whole run of counts at once.

An end of a range is a fraction, or a ball around the true end. A comparison of balls is true only if it is certain.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import TypeAlias, final

from flint import arb, fmpq

from lpsym.engine.numbers.symbolic import NEGATIVE, POSITIVE, ZERO, Real, Symbolic, ball, integer_power, variables_of
from lpsym.kernel.rationals import Rational

End: TypeAlias = Rational | arb


class Ambiguous(Exception):
    """The answer may differ within a range, or the operation does not extend to ranges."""


@final
class NumberRange:
    """Any number from low to high."""

    __slots__ = ("high", "low")

    def __init__(self, low: End, high: End) -> None:
        self.low, self.high = low, high

    def __eq__(self, other: object) -> bool:
        raise Ambiguous

    def __hash__(self) -> int:
        raise Ambiguous

    def __bool__(self) -> bool:
        raise Ambiguous

    def __neg__(self) -> NumberRange:
        return NumberRange(-self.high, -self.low)

    def __add__(self, other: Number) -> NumberRange:
        if type(other) is NumberRange:
            return NumberRange(self.low + other.low, self.high + other.high)
        end = _end(other)
        return NumberRange(self.low + end, self.high + end)

    __radd__ = __add__

    def __sub__(self, other: Number) -> NumberRange:
        if type(other) is NumberRange:
            return NumberRange(self.low - other.high, self.high - other.low)
        end = _end(other)
        return NumberRange(self.low - end, self.high - end)

    def __rsub__(self, other: Real) -> NumberRange:
        end = _end(other)
        return NumberRange(end - self.high, end - self.low)

    def __mul__(self, other: Number) -> NumberRange:
        if type(other) is not NumberRange:
            end = _end(other)
            if end >= 0:
                return NumberRange(self.low * end, self.high * end)
            other = NumberRange(end, end)
        if self.low >= 0 and other.low >= 0:
            return NumberRange(self.low * other.low, self.high * other.high)
        if self.low >= 0 and other.high <= 0:
            return NumberRange(self.high * other.low, self.low * other.high)
        return _hull([a * b for a in (self.low, self.high) for b in (other.low, other.high)])

    __rmul__ = __mul__

    def __abs__(self) -> NumberRange:
        if self.low >= 0:
            return self
        return -self if self.high <= 0 else NumberRange(0, _hull([-self.low, self.high]).high)

    def signs(self) -> int:
        if self.low > 0:
            return POSITIVE
        if self.high < 0:
            return NEGATIVE
        return ZERO | (0 if self.low >= 0 else NEGATIVE) | (0 if self.high <= 0 else POSITIVE)

    def holds(self, signs: int) -> bool:
        own = self.signs()
        if own & signs not in (0, own):
            raise Ambiguous
        return bool(own & signs)

    def only(self) -> Real:
        """The one number in it."""
        if isinstance(self.low, arb) or type(self.high) is arb or self.low != self.high:
            raise Ambiguous
        return self.low


Number: TypeAlias = Real | NumberRange


def _end(number: Real) -> End:
    return _ball(number) if type(number) is Symbolic else number


@lru_cache(maxsize=256)
def _ball(number: Symbolic) -> arb:
    if variables_of(number):
        raise Ambiguous
    return ball(number, {})


def _hull(numbers: list[End]) -> NumberRange:
    if arb not in map(type, numbers):
        return NumberRange(min(numbers), max(numbers))
    balls = [arb(number) for number in numbers]
    return NumberRange(reduce(arb.min, balls), reduce(arb.max, balls))


def _spanned(number: Number) -> NumberRange:
    return number if type(number) is NumberRange else NumberRange(_end(number), _end(number))


def range_quotient(dividend: Number, divisor: Number) -> NumberRange:
    below = _spanned(divisor)
    if below.signs() & ZERO:
        raise Ambiguous
    return _spanned(dividend) * NumberRange(fmpq(1) / below.high, fmpq(1) / below.low)


def _whole_power(end: End, exponent: int) -> End:
    return end**exponent if isinstance(end, arb) else _end(integer_power(end, exponent))


def range_power(base: Number, exponent: Number) -> NumberRange:
    """One of the two is a range."""
    if type(base) is NumberRange and type(exponent) is int and exponent >= 0:
        size = base if exponent % 2 else abs(base)
        return NumberRange(_whole_power(size.low, exponent), _whole_power(size.high, exponent))
    if type(exponent) is NumberRange and (type(base) is int or type(base) is fmpq) and base >= 1:
        return NumberRange(arb(base) ** exponent.low, arb(base) ** exponent.high)
    if type(exponent) is NumberRange and type(base) is fmpq and base > 0:
        return NumberRange(arb(base) ** exponent.high, arb(base) ** exponent.low)
    return range_image("exp", _spanned(exponent) * range_image("log", _spanned(base)))


_INCREASING: dict[str, Callable[[arb], arb]] = {
    "sqrt": arb.sqrt,
    "exp": arb.exp,
    "log": arb.log,
    "Phi": lambda x: (-x / arb(2).sqrt()).erfc() / 2,
}


def range_image(word: str, bounds: NumberRange) -> NumberRange:
    """Under an increasing function, which must be defined on all of it."""
    if word not in _INCREASING:
        raise Ambiguous
    low, high = _INCREASING[word](arb(bounds.low)), _INCREASING[word](arb(bounds.high))
    if not (low.is_finite() and high.is_finite()):
        raise Ambiguous
    return NumberRange(low, high)
