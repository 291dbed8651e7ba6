"""Columns: the values of one term in many rows. A list with one entry stands for that entry in every row."""

from __future__ import annotations

import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, compress, repeat
from typing import Protocol, TypeAlias, TypeVar

from flint import fmpq

from lpsym.engine.evaluation.scope import Value
from lpsym.kernel.rationals import is_rational, rational
from lpsym.statements.errors import Undecided

T = TypeVar("T")
U = TypeVar("U")
MOST_BITS = 100_000
"""In one entry. Fractions are not reduced, so a longer one is left to the rules that take one row at a time."""


class Unsuited(Undecided):
    """The rows have to be taken one at a time."""


def paired(function: Callable[[T, T], U], left: Sequence[T], right: Sequence[T]) -> list[U]:
    if len(left) == 1:
        return list(map(function, repeat(left[0]), right))
    return list(map(function, left, repeat(right[0]) if len(right) == 1 else right))


def picked(entries: Sequence[T], places: Iterable[int]) -> Sequence[T]:
    return entries if len(entries) == 1 else [entries[place] for place in places]


def repeated(entries: Sequence[T], size: int) -> Sequence[T]:
    return [entries[0]] * size if len(entries) == 1 else entries


def grouped(keys: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    places: dict[Hashable, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    return places


def spread(parts: Iterable[tuple[Sequence[int], Sequence[T]]], size: int, elsewhere: T) -> list[T]:
    """From the entries of some sets of rows."""
    whole = [elsewhere] * size
    for places, entries in parts:
        for place, entry in zip(places, repeated(entries, len(places)), strict=True):
            whole[place] = entry
    return whole


class Listed:
    """Values of any kind."""

    def __init__(self, entries: Sequence[Value]) -> None:
        self.entries = entries

    def at(self, places: Sequence[int]) -> Listed:
        return Listed(picked(self.entries, places))

    def values(self) -> Sequence[Value]:
        return self.entries

    def keys(self) -> Sequence[Hashable]:
        """Equal in two rows only if their values are the same."""
        return list(map(id, self.entries))


class Numbers(Protocol):
    """`Ratios`, or bounds, to which an operation on both kinds is left. A truth value is 0 or 1."""

    is_truth: bool

    def at(self, places: Sequence[int]) -> Numbers: ...
    def values(self) -> Sequence[Value]: ...
    def keys(self) -> Sequence[Hashable]: ...
    def __add__(self, other: Numbers) -> Numbers: ...
    def __mul__(self, other: Numbers) -> Numbers: ...
    def __neg__(self) -> Numbers: ...
    def power(self, exponent: int) -> Numbers: ...
    def least(self, other: Numbers) -> Numbers: ...
    def __abs__(self) -> Numbers: ...
    def as_truth(self) -> Numbers: ...
    def possible(self, size: int) -> Sequence[int]: ...
    def running(self, size: int) -> Numbers: ...
    def joined(self, parts: Parts, size: int) -> Numbers: ...


Column: TypeAlias = Listed | Numbers
Parts: TypeAlias = Sequence[tuple[Sequence[int], Numbers]]


def column_of(values: Sequence[Value]) -> Column:
    numbers, truths = [x for x in values if is_rational(x)], {type(x) is bool for x in values}
    if len(numbers) < len(values) or len(truths) > 1:
        return Listed(values)
    bottoms = [int(x.denominator) for x in numbers]
    return Ratios([int(x.numerator) for x in numbers], bottoms if max(bottoms) > 1 else [1], True in truths)


def joined(parts: Parts, size: int) -> Numbers:
    """From the columns of some sets of rows, with 0 in the other rows."""
    if len(parts) == 1 and len(parts[0][0]) == size:
        return parts[0][1]
    return next((part for _, part in parts if not isinstance(part, Ratios)), ZERO).joined(parts, size)


def exact(column: Column) -> Ratios:
    if not isinstance(column, Ratios):
        raise Unsuited("a column has something else where rational numbers are needed")
    return column


class Ratios:
    """Fractions with positive denominators, not reduced."""

    def __init__(self, tops: Sequence[int], bottoms: Sequence[int] = [1], is_truth: bool = False) -> None:
        self.tops, self.bottoms, self.is_truth = tops, bottoms, is_truth
        self.derived: dict[Hashable, tuple[object, Column]] = {}
        """Columns that were made from this one, each with what else went into it."""
        self.origin: tuple[Ratios, Sequence[int]] | None = None
        """A column of which this is some rows, and their places."""

    def at(self, places: Sequence[int]) -> Ratios:
        found = Ratios(picked(self.tops, places), picked(self.bottoms, places), self.is_truth)
        found.origin = self, places
        return found

    def values(self) -> Sequence[Value]:
        if _is_one(self.bottoms):
            return list(map(bool if self.is_truth else int, self.tops))
        return paired(lambda top, bottom: rational(fmpq(int(top), bottom)), self.tops, self.bottoms)

    def keys(self) -> Sequence[Hashable]:
        return self.tops if len(self.bottoms) == 1 else paired(lambda *both: both, self.tops, self.bottoms)

    def wholes(self) -> Sequence[int]:
        if not _is_one(self.bottoms) and any(paired(operator.mod, self.tops, self.bottoms)):
            raise Unsuited("a column has a fraction where a whole number is needed")
        return self.tops if _is_one(self.bottoms) else paired(operator.floordiv, self.tops, self.bottoms)

    def __add__(self, other: Numbers) -> Numbers:
        if not isinstance(other, Ratios):
            return other + self
        if self.bottoms == other.bottoms:
            return Ratios(paired(operator.add, self.tops, other.tops), self.bottoms)
        return Ratios(paired(operator.add, *self.crossed(other)), _times(self.bottoms, other.bottoms))

    def __mul__(self, other: Numbers) -> Numbers:
        if not isinstance(other, Ratios):
            return other * self
        return Ratios(_times(self.tops, other.tops), _times(self.bottoms, other.bottoms))

    def __neg__(self) -> Ratios:
        return Ratios([-top for top in self.tops], self.bottoms)

    def require_short(self, exponent: int = 1) -> None:
        if max(max(self.tops), -min(self.tops), max(self.bottoms)).bit_length() * exponent > MOST_BITS:
            raise Unsuited("the numbers in a column are too long")

    def power(self, exponent: int) -> Ratios:
        self.require_short(abs(exponent))
        tops, bottoms, times = self.tops, self.bottoms, abs(exponent)
        if exponent < 0:
            if 0 in tops:
                raise Unsuited("a divisor is zero")
            tops, bottoms = _times(bottoms, [1 if top > 0 else -1 for top in tops]), list(map(abs, tops))
        return Ratios(tops, bottoms) if times == 1 else Ratios([x**times for x in tops], [x**times for x in bottoms])

    def least(self, other: Numbers) -> Numbers:
        if not isinstance(other, Ratios):
            return other.least(self)
        return Ratios(paired(min, *self.crossed(other)), _times(self.bottoms, other.bottoms))

    def crossed(self, other: Ratios) -> tuple[Sequence[int], Sequence[int]]:
        """The numerators of both over the product of their denominators."""
        return _times(self.tops, other.bottoms), _times(other.tops, self.bottoms)

    def __abs__(self) -> Ratios:
        return Ratios(list(map(abs, self.tops)), self.bottoms)

    def as_truth(self) -> Ratios:
        return Ratios(self.wholes(), is_truth=True)

    def possible(self, size: int) -> Sequence[int]:
        """The rows in which this truth value may be true."""
        return list(compress(range(size), repeated(self.tops, size)))

    @cached_property
    def places(self) -> dict[Hashable, list[int]]:
        return grouped(self.tops)

    @cached_property
    def in_common(self) -> Ratios:
        """Over one denominator."""
        if len(self.bottoms) == 1:
            return self
        common = 1
        for bottom in set(self.bottoms):
            if (common := math.lcm(common, bottom)).bit_length() > MOST_BITS:
                raise Unsuited("the numbers in a column are too long")
        return Ratios(_times(self.tops, [common // bottom for bottom in self.bottoms]), [common])

    def joined(self, parts: Parts, size: int) -> Ratios:
        tops = spread([(places, exact(part).tops) for places, part in parts], size, 0)
        if all(_is_one(exact(part).bottoms) for _, part in parts):
            return Ratios(tops)
        return Ratios(tops, spread([(places, exact(part).bottoms) for places, part in parts], size, 1))

    def ranks(self, thresholds: Ratios, size: int, *, strictly: bool) -> tuple[list[int], list[int]]:
        """The rows in increasing order of these numbers, and how many of them are below each threshold."""
        tops = repeated(self.in_common.tops, size)
        order = sorted(range(size), key=tops.__getitem__)
        ordered, scaled = [tops[place] for place in order], _times(thresholds.tops, self.in_common.bottoms)
        # A whole number is below x if it is below its ceiling, and at most x if it is at most its floor.
        if strictly:
            return order, paired(lambda x, y: bisect_left(ordered, -(-x // y)), scaled, thresholds.bottoms)
        return order, paired(lambda x, y: bisect_right(ordered, x // y), scaled, thresholds.bottoms)

    def running(self, size: int) -> Ratios:
        """The sums of the first 0, 1, ..., size numbers."""
        return Ratios([0, *accumulate(repeated(self.in_common.tops, size))], self.in_common.bottoms)


ZERO, ONE = Ratios([0]), Ratios([1])


def _is_one(entries: Sequence[int]) -> bool:
    return len(entries) == 1 and entries[0] == 1


def _times(left: Sequence[int], right: Sequence[int]) -> Sequence[int]:
    return left if _is_one(right) else right if _is_one(left) else paired(operator.mul, left, right)
