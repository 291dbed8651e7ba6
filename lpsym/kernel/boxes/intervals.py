"""Interval arithmetic on boxes of whole numbers (Moore, 1966), in exact fractions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import total_ordering
from typing import TypeAlias

from ..formulas import Symbol
from ..rationals import Rational

LOW, HIGH = 0, 1


@total_ordering
@dataclass(frozen=True, eq=False)
class Infinite:
    """The lack of a bound. All values are finite, so its product with 0 is 0."""

    sign: int

    def __add__(self, _: End) -> End:
        return self

    def __mul__(self, other: End) -> End:
        return 0 if other == 0 else self if other > 0 else NO_END[self.sign < 0]

    def __lt__(self, other: End) -> bool:
        return self.sign < 0 and other is not self

    __radd__, __rmul__ = __add__, __mul__


NO_END = Infinite(-1), Infinite(1)
End: TypeAlias = Rational | Infinite
Box: TypeAlias = tuple[Mapping[Symbol, End], Mapping[Symbol, End]]
"""The low end of each axis, and the high end."""
Bound: TypeAlias = Callable[[Box, int], End]
"""On one side of a quantity's values at the allowed points of a box."""


def combination(constant: Rational, terms: Sequence[tuple[Rational, Bound]]) -> Bound:
    signed = [(coefficient, part, coefficient < 0) for coefficient, part in terms]

    def bound(box: Box, side: int) -> End:
        total: End = constant
        for coefficient, part, is_negative in signed:
            total += part(box, side ^ is_negative) * coefficient
        return total

    if not terms:
        return lambda _, __: constant
    return terms[0][1] if constant == 0 and [coefficient for coefficient, _ in terms] == [1] else bound


def multiplied(x: Bound, y: Bound) -> Bound:
    def bound(box: Box, side: int) -> End:
        a, b = x(box, LOW), y(box, LOW)
        if side == LOW and a >= 0 and b >= 0:
            return a * b
        c, d = x(box, HIGH), y(box, HIGH)
        return (min, max)[side](a * b, a * d, c * b, c * d)

    return bound


def whole_part(end: End) -> End:
    return end if isinstance(end, Infinite) else int(end.numerator // end.denominator)


def narrowed(box: Box, axis: Symbol, low: End, high: End) -> Box:
    return {**box[LOW], axis: low}, {**box[HIGH], axis: high}
