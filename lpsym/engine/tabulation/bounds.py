"""Columns of numbers that are known to lie between two floats.

Each operation of IEEE 754 is correctly rounded, and its result is then moved outward. No bound is left nearer to zero
than `TINY` unless it is zero. So no product underflows, and a bound of zero is exact.
"""

from __future__ import annotations

import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, compress
from typing import NamedTuple, TypeAlias

from flint import arb

from lpsym.engine.evaluation.scope import Value
from lpsym.engine.numbers.balls import enclosure
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable, as_symbol, ball, variables_of
from lpsym.engine.tabulation.columns import (
    ONE,
    Numbers,
    Parts,
    Ratios,
    Unsuited,
    exact,
    paired,
    picked,
    repeated,
    spread,
)

Ranges: TypeAlias = Mapping[Variable, tuple[float, float]]

TINY = 1e-150
ROUNDING = 2.0**-50
"""Eight times the relative error of one operation."""
_MOST_POWERS = 100_000


class Bounds:
    """`formula` names the one number that all rows hold, where that is a function of the parameter being swept."""

    def __init__(self, low: Sequence[float], high: Sequence[float], formula: Hashable = None) -> None:
        self.low, self.high, self.formula, self.is_truth = low, high, formula, False
        self.calls: tuple[Hashable, Sequence[Hashable]] | None = None
        """If these are the values of a function: that, and its arguments in each row. They show some ties."""

    @staticmethod
    def outward(low: Sequence[float], high: Sequence[float], error: float = ROUNDING) -> Bounds:
        """From floats that are within this relative error of true bounds."""
        if not math.isfinite(sum(high) - sum(low)):
            raise Unsuited("a number is too large for a float")
        less, more = 1 - error, 1 + error
        return Bounds(
            [x * less if x > TINY else 0.0 if x >= 0 else min(x * more, -TINY) for x in low],
            [x * less if x < -TINY else 0.0 if x <= 0 else max(x * more, TINY) for x in high],
        )

    @staticmethod
    def of(numbers: Numbers) -> Bounds:
        if isinstance(numbers, Bounds):
            return numbers
        ratios = exact(numbers)
        try:
            near = paired(
                lambda top, bottom: top / bottom or (top and (TINY if top > 0 else -TINY)),
                ratios.tops,
                ratios.bottoms,
            )
        except OverflowError:
            raise Unsuited("a number is too large for a float") from None
        return Bounds.outward(near, near)

    @staticmethod
    def on(formula: Symbolic, ranges: Ranges) -> Bounds:
        if not variables_of(formula) <= ranges.keys():
            raise Unsuited("a variable has no bounds")
        if isinstance(variable := as_symbol(formula), Variable) or not variables_of(formula):
            low, high = ranges[variable] if isinstance(variable, Variable) else bounds_on(formula)
            return Bounds([low], [high], formula)
        found = Bounds.around([ball(formula, {x: arb(low).union(arb(high)) for x, (low, high) in ranges.items()})])
        return Bounds(found.low, found.high, formula)

    @staticmethod
    def around(balls: Sequence[arb]) -> Bounds:
        # A float of zero may stand for a number that is too small for one.
        return Bounds.outward(
            [float(x.lower()) or (0.0 if x >= 0 else -TINY) for x in balls],
            [float(x.upper()) or (0.0 if x <= 0 else TINY) for x in balls],
        )

    def at(self, places: Sequence[int]) -> Bounds:
        if len(self.low) == 1:
            return self
        found = Bounds(picked(self.low, places), picked(self.high, places))
        found.is_truth, found.calls = self.is_truth, self.calls and (self.calls[0], picked(self.calls[1], places))
        return found

    def values(self) -> Sequence[Value]:
        raise Unsuited("only bounds on a number are known")

    def keys(self) -> Sequence[Hashable]:
        return range(len(self.low))

    def __add__(self, other: Numbers) -> Bounds:
        right = Bounds.of(other)
        return Bounds.outward(paired(operator.add, self.low, right.low), paired(operator.add, self.high, right.high))

    def __mul__(self, other: Numbers) -> Bounds:
        if other is ONE:
            return Bounds(self.low, self.high)
        right = Bounds.of(other)
        lows, highs = paired(operator.mul, self.low, right.low), paired(operator.mul, self.high, right.high)
        if min(self.low) >= 0 and min(right.low) >= 0:
            return Bounds.outward(lows, highs)
        corners = lows, highs, paired(operator.mul, self.low, right.high), paired(operator.mul, self.high, right.low)
        return Bounds.outward(list(map(min, *corners)), list(map(max, *corners)))

    def __neg__(self) -> Bounds:
        return Bounds([-x for x in self.high], [-x for x in self.low])

    def __abs__(self) -> Bounds:
        ends = list(zip(self.low, self.high, strict=True))
        return Bounds([max(low, -high, 0.0) for low, high in ends], [max(-low, high) for low, high in ends])

    def power(self, exponent: int) -> Numbers:
        if exponent < 0:
            if any(low <= 0 <= high for low, high in zip(self.low, self.high, strict=True)):
                raise Unsuited("a divisor may be zero")
            return Bounds.outward([1 / x for x in self.high], [1 / x for x in self.low]).power(-exponent)
        if exponent < 2:
            return Bounds(self.low, self.high) if exponent else ONE
        half = abs(Bounds.of(self.power(exponent // 2)))
        return half * half * (self if exponent % 2 else ONE)

    def powers(self, most: int) -> Bounds:
        """From the zeroth up, of one number that is not negative. An upper bound is kept from underflowing."""
        if most > _MOST_POWERS:
            raise Unsuited("an exponent is too large")
        lows = list(accumulate([self.low[0]] * most, operator.mul, initial=1.0))
        highs = list(accumulate([self.high[0]] * most, lambda x, y: y and max(x * y, TINY), initial=1.0))
        return Bounds.outward(lows, highs, (most + 1) * ROUNDING)

    def sqrt(self) -> Bounds:
        if min(self.low) < 0:
            raise Unsuited("the number under a root may be negative")
        return Bounds.outward(list(map(math.sqrt, self.low)), list(map(math.sqrt, self.high)))

    def image(self, increasing: Callable[[arb], arb]) -> Bounds:
        """A function that is defined on an interval, and is not finite outside it."""
        balls = {x: increasing(arb(x)) for x in {*self.low, *self.high}}
        lows, highs = (Bounds.around([balls[x] for x in ends]) for ends in (self.low, self.high))
        return Bounds(lows.low, highs.high)

    def least(self, other: Numbers) -> Bounds:
        right = Bounds.of(other)
        return Bounds(paired(min, self.low, right.low), paired(min, self.high, right.high))

    def as_truth(self) -> Numbers:
        """Of numbers that are 0 or 1."""
        return _truths([x > 0 for x in self.low], [x >= 1 for x in self.high])

    def possible(self, size: int) -> Sequence[int]:
        return list(compress(range(size), repeated(self.high, size)))

    def running(self, size: int) -> Bounds:
        """The positive and the negative numbers are added apart, so that each sum has a small relative error."""
        if min(self.low) < 0:
            zero = Bounds([0.0], [0.0])
            return (-(-self).least(zero)).running(size) + -(-self.least(zero)).running(size)
        lows, highs = ([0.0, *accumulate(repeated(ends, size))] for ends in (self.low, self.high))
        return Bounds.outward(lows, highs, size * ROUNDING)

    def joined(self, parts: Parts, size: int) -> Bounds:
        own = [(places, Bounds.of(part)) for places, part in parts]
        low = spread([(places, part.low) for places, part in own], size, 0.0)
        return Bounds(low, spread([(places, part.high) for places, part in own], size, 0.0))


def is_below(left: Numbers, right: Numbers, *, strictly: bool) -> Numbers:
    relation = operator.lt if strictly else operator.le
    if isinstance(left, Ratios) and isinstance(right, Ratios):
        return Ratios(paired(relation, *left.crossed(right)), is_truth=True)
    less, more = Bounds.of(left), Bounds.of(right)
    surely, possibly = paired(relation, less.high, more.low), paired(relation, less.low, more.high)
    if less.calls and more.calls and less.calls[0] == more.calls[0]:
        tied = paired(operator.eq, less.calls[1], more.calls[1])
        surely, possibly = (paired(lambda x, tie: not strictly if tie else x, own, tied) for own in (surely, possibly))
    return _truths(surely, possibly)


def _truths(surely: Sequence[bool], possibly: Sequence[bool]) -> Numbers:
    if surely == possibly:
        return Ratios(surely, is_truth=True)
    found = Bounds(list(map(float, surely)), list(map(float, possibly)))
    found.is_truth = True
    return found


@lru_cache(maxsize=8192)
def bounds_on(number: Real) -> tuple[float, float]:
    found = Bounds.around([enclosure(number, 96)])
    return found.low[0], found.high[0]


class Ranks(NamedTuple):
    """For each level, a set of rows: the first few in an order, and perhaps one more or one fewer."""

    order: list[int]
    counts: list[int]
    added: Sequence[int | None] = ()
    removed: Sequence[int | None] = ()


def ranks(statistic: Numbers, levels: Numbers, size: int, sign: int, *, or_equal: bool) -> tuple[Ranks, Ranks]:
    """The rows in which the statistic minus each level surely has a sign, and those in which it may."""
    own, limit = (-statistic, -levels) if sign > 0 else (statistic, levels)
    if isinstance(own, Ratios) and isinstance(limit, Ratios):
        found = Ranks(*own.ranks(limit, size, strictly=not or_equal))
        return found, found
    own, limit, count = Bounds.of(own), Bounds.of(limit), bisect_right if or_equal else bisect_left

    def by(ends: Sequence[float], others: Sequence[float]) -> Ranks:
        ordered = sorted(ends := repeated(ends, size))
        return Ranks(sorted(range(size), key=ends.__getitem__), [count(ordered, level) for level in others])

    sure, possible = by(own.high, limit.low), by(own.low, limit.high)
    left, right = (side.calls if isinstance(side, Bounds) else None for side in (statistic, levels))
    if not (left and right and left[0] == right[0] and len(left[1]) == len(own.low) == size):
        return sure, possible
    # Bounds never show that a statistic equals itself. Where they have some width, that row is in doubt.
    place_of = {arguments: n for n, arguments in enumerate(left[1])}
    ties = [
        n if (n := place_of.get(arguments)) is not None and low < own.high[n] and own.low[n] < high else None
        for arguments, low, high in zip(right[1], limit.low, limit.high, strict=True)
    ]
    return (sure._replace(added=ties), possible) if or_equal else (sure, possible._replace(removed=ties))
