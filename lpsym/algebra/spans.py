"""Exact interval arithmetic, with which a stopping rule is read on a whole run of counts at once."""

from __future__ import annotations

from typing import Any

from lpsym.algebra.constants import constant_sign
from lpsym.algebra.symbolic import NEGATIVE, POSITIVE, ZERO, Symbolic, integer_power, over, variables_of


class Ambiguous(Exception):
    """The answer may differ within a span, or the operation does not extend to spans."""


def _sign(number: Any) -> int:
    if type(number) is not Symbolic:
        return int(number > 0) - int(number < 0)
    if variables_of(number):
        raise Ambiguous
    return constant_sign(number)


class Span:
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

    def __neg__(self) -> Span:
        return Span(-self.high, -self.low)

    def __add__(self, other: Any) -> Span:
        if type(other) is Span:
            return Span(self.low + other.low, self.high + other.high)
        return Span(self.low + other, self.high + other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Span:
        return self.__add__(-other)

    def __rsub__(self, other: Any) -> Span:
        return (-self).__add__(other)

    def __mul__(self, other: Any) -> Span:
        if type(other) is not Span:
            ends = (self.low * other, self.high * other)
            return Span(*ends) if _sign(other) >= 0 else Span(*ends[::-1])
        if _sign(self.low) >= 0 and _sign(other.low) >= 0:
            return Span(self.low * other.low, self.high * other.high)
        return _hull([a * b for a in (self.low, self.high) for b in (other.low, other.high)])

    __rmul__ = __mul__

    def __abs__(self) -> Span:
        if _sign(self.low) >= 0:
            return self
        return -self if _sign(self.high) <= 0 else Span(0, _hull([-self.low, self.high]).high)

    def signs(self) -> int:
        low, high = _sign(self.low), _sign(self.high)
        return NEGATIVE * (low < 0) | ZERO * (low <= 0 <= high) | POSITIVE * (high > 0)

    def holds(self, signs: int) -> bool:
        own = self.signs()
        if own & signs not in (0, own):
            raise Ambiguous
        return bool(own & signs)


def _hull(numbers: list[Any]) -> Span:
    low = high = numbers[0]
    for number in numbers[1:]:
        low, high = (
            (number if _sign(number - low) < 0 else low),
            (number if _sign(number - high) > 0 else high),
        )
    return Span(low, high)


def _spanned(number: Any) -> Span:
    return number if type(number) is Span else Span(number, number)


def span_quotient(dividend: Any, divisor: Any) -> Span:
    below = _spanned(divisor)
    if below.signs() & ZERO:
        raise Ambiguous
    return _spanned(dividend) * Span(over(1, below.high), over(1, below.low))


def span_power(base: Any, exponent: Any) -> Span:
    if type(exponent) is int and exponent >= 0:
        size = base if exponent % 2 else abs(base)
        return Span(integer_power(size.low, exponent), integer_power(size.high, exponent))
    if type(base) is Span or {type(exponent.low), type(exponent.high)} != {int} or _sign(base) <= 0:
        raise Ambiguous
    ends = (integer_power(base, exponent.low), integer_power(base, exponent.high))
    return Span(*ends) if _sign(base - 1) >= 0 else Span(*ends[::-1])
