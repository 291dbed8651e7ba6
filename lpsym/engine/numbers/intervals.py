"""Interval arithmetic, with which a stopping rule is read on a whole run of counts at once.

An end of a range is a fraction, or a ball around the true end. A comparison of balls is true only if it is certain.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any, TypeAlias, final

from flint import arb, fmpq

from lpsym.engine.numbers.symbolic import NEGATIVE, POSITIVE, ZERO, Real, Symbolic, ball, integer_power, variables_of


class Ambiguous(Exception):
    """The answer may differ within a range, or the operation does not extend to ranges."""


@final
class NumberRange:
    """Any number from low to high."""

    __slots__ = ("high", "low")

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = low, high

    def __eq__(self, other: object) -> bool:
        raise Ambiguous

    def __hash__(self) -> int:
        raise Ambiguous

    def __bool__(self) -> bool:
        raise Ambiguous

    def __neg__(self) -> NumberRange:
        return NumberRange(-self.high, -self.low)

    def __add__(self, other: Any) -> NumberRange:
        if type(other) is NumberRange:
            return NumberRange(self.low + other.low, self.high + other.high)
        other = _end(other)
        return NumberRange(self.low + other, self.high + other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> NumberRange:
        if type(other) is NumberRange:
            return NumberRange(self.low - other.high, self.high - other.low)
        other = _end(other)
        return NumberRange(self.low - other, self.high - other)

    def __rsub__(self, other: Any) -> NumberRange:
        other = _end(other)
        return NumberRange(other - self.high, other - self.low)

    def __mul__(self, other: Any) -> NumberRange:
        if type(other) is not NumberRange:
            other = _end(other)
            if other >= 0:
                return NumberRange(self.low * other, self.high * other)
            other = NumberRange(other, other)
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
        if type(self.low) is arb or type(self.high) is arb or self.low != self.high:
            raise Ambiguous
        return self.low  # type: ignore[no-any-return]


Number: TypeAlias = Real | NumberRange


def _end(number: Any) -> Any:
    return _ball(number) if type(number) is Symbolic else number


@lru_cache(maxsize=256)
def _ball(number: Symbolic) -> arb:
    if variables_of(number):
        raise Ambiguous
    return ball(number, {})


def _hull(numbers: list[Any]) -> NumberRange:
    if arb not in map(type, numbers):
        return NumberRange(min(numbers), max(numbers))
    balls = [arb(number) for number in numbers]
    return NumberRange(reduce(arb.min, balls), reduce(arb.max, balls))


def _spanned(number: Any) -> NumberRange:
    return number if type(number) is NumberRange else NumberRange(_end(number), _end(number))


def range_quotient(dividend: Any, divisor: Any) -> NumberRange:
    below = _spanned(divisor)
    if below.signs() & ZERO:
        raise Ambiguous
    return _spanned(dividend) * NumberRange(fmpq(1) / below.high, fmpq(1) / below.low)


def range_power(base: Any, exponent: Any) -> NumberRange:
    if type(exponent) is int and exponent >= 0:
        size = base if exponent % 2 else abs(base)
        return NumberRange(
            *[end**exponent if type(end) is arb else integer_power(end, exponent) for end in (size.low, size.high)]
        )
    if type(base) in (int, fmpq) and base >= 1:
        return NumberRange(arb(base) ** exponent.low, arb(base) ** exponent.high)
    if type(base) is fmpq and base > 0:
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
