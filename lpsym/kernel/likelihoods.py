"""Linear relations among functions of the parameters, with coefficients that may depend on the constants.

A function is given by one formula on each case of a parameter space. Each variable of a case has infinitely many
values, so a polynomial in them is zero on the case exactly when each of its coefficients is. A linear relation among
rational functions therefore holds on the space exactly when it holds among these coefficients, their coordinates.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq_mat

from .argument import announce
from .cases import Space
from .errors import Beyond
from .formulas import (
    Formula,
    Interval,
    Number,
    Symbol,
    Variable,
    Whole,
    coefficients,
    normal,
    over,
    reduced,
    symbols_of,
    total,
)
from .functions import at_value
from .rationals import Rational, common_denominator, rational
from .scopes import Scope
from .signs import inside, is_zero, signs
from .values import Numbering, Value

Function: TypeAlias = Sequence[Number]
"""Its formula on each case."""
Matrix: TypeAlias = Sequence[Sequence[Number]]


class Coordinates(NamedTuple):
    rows: Matrix
    """One row for each coordinate, with an entry for each function. A relation among the columns holds on the space."""
    is_faithful: bool
    """Whether the converse holds too. It may not where a parameter stands inside a function such as exp."""

    def require_faithful(self) -> None:
        """Needed to conclude that the functions lack a relation because their coordinates do."""
        if not self.is_faithful:
            raise Beyond("the kernel rules out a linear relation only among rational functions of the parameters")

    @property
    def columns(self) -> list[tuple[Number, ...]]:
        return list(zip(*self.rows, strict=True))


class Cases(NamedTuple):
    space: Space
    scopes: Sequence[Scope]

    @property
    def one(self) -> Function:
        return [1] * len(self.scopes)

    def varying(self, case: Scope) -> frozenset[Variable]:
        """The variables of a case that stand for parameters."""
        return frozenset(case.variables().values()) - frozenset(self.space.scope.variables().values())

    def coordinates(self, functions: Iterable[Function]) -> Coordinates:
        return self.coordinates_by_case(list(zip(*functions, strict=True)))

    def coordinates_by_case(self, table: Matrix) -> Coordinates:
        """The table has a row for each case. Scaling a row by a number that is nowhere zero changes no relation."""
        rows: list[Sequence[Number]] = []
        is_faithful = True
        for case, row in zip(self.scopes, table, strict=True):
            if Formula not in (kinds := set(map(type, row))):
                rows.append(row if kinds == {int} else _without_denominators(row))
                continue
            polynomials, varying = [reduced(x) for x in _without_denominators(row)], self.varying(case)
            symbols = list(
                {symbol: None for x in polynomials for symbol in symbols_of(x) if symbol.variables & varying}
            )
            is_faithful = is_faithful and all(map(_takes_endless_values, symbols))
            announce(sum(len(x.top) for x in polynomials if isinstance(x, Formula)) // 3)
            terms = [coefficients(x, symbols) for x in polynomials]
            monomials = sorted({monomial for own in terms for monomial in own}) or [()]
            rows += [_without_denominators([own.get(monomial, 0) for own in terms]) for monomial in monomials]
        return Coordinates(rows, is_faithful)

    def vanishes(self, function: Function) -> bool:
        if any(x != 0 and not isinstance(x, Formula) for x in function):
            return False
        for case, x in zip(self.scopes, function, strict=True):
            if isinstance(x, Formula) and set(symbols_of(x.numerator)) <= set(
                filter(_takes_endless_values, self.varying(case))
            ):
                return False
        coordinates = self.coordinates([function])
        if first_nonzero(coordinates.columns[0]) is None:
            return True
        if not coordinates.is_faithful and all(0 in signs(x) for x in self._at_some_points(function)):
            coordinates.require_faithful()
        return False

    def _at_some_points(self, function: Function) -> Iterator[Number]:
        """Its values at two points of each case. They can rule out a relation where the coordinates cannot."""
        for (case, x), is_lower in itertools.product(zip(self.scopes, function, strict=True), (False, True)):
            for variable in sorted(self.varying(case), key=lambda each: -each.age):
                if not isinstance(variable, Whole):
                    centre = inside(variable.interval)
                    x = at_value(x, variable, inside(Interval(variable.interval.low, centre)) if is_lower else centre)
            yield x

    def ratio(self, function: Function, other: Function) -> Number | None:
        """The number c, free of parameters, with function = c*other, if there is one. `other` must not vanish."""
        coordinates = self.coordinates([function, other])
        top, bottom = coordinates.columns
        if (leading := first_nonzero(bottom)) is None:
            raise Beyond("a ratio to a function that vanishes is asked for")
        factor = over(top[leading], bottom[leading])
        differences = [x - factor * y for x, y in zip(top, bottom, strict=True)]
        if first_nonzero(differences) is None:
            return factor
        values = zip(self._at_some_points(function), self._at_some_points(other), strict=True)
        if not coordinates.is_faithful and all(
            0 in signs(a * d - b * c) for (a, b), (c, d) in itertools.pairwise(values)
        ):
            coordinates.require_faithful()
        return None

    def constant(self, function: Function) -> Number | None:
        """Its value, if that is free of parameters."""
        return self.ratio(function, self.one)


def _takes_endless_values(symbol: Symbol) -> bool:
    """Whether it is a variable with infinitely many values, whatever the older ones are."""
    if isinstance(symbol, Whole):
        return not (symbol.interval.low_closed and symbol.interval.high_closed)
    return isinstance(symbol, Variable)


def first_nonzero(numbers: Sequence[Number]) -> int | None:
    """A place at which there is a number that is nowhere zero, or None if all are zero. A plain one is preferred."""
    for place, x in enumerate(numbers):
        if x != 0 and not isinstance(x, Formula):
            return place
    return next((place for place, x in enumerate(numbers) if not is_zero(x)), None)


def _without_denominators(row: Sequence[Number]) -> Sequence[Number]:
    """The row times a number that is nowhere zero: polynomials, or whole numbers where it has no formula."""
    if Formula not in set(map(type, row)):
        scale: Number = common_denominator(cast("Sequence[Rational]", row))
    else:
        scale = 1
        for x in row:
            if isinstance(scaled := x * scale, Formula):
                scale = scale * scaled.denominator
    return [normal(x * scale) for x in row]


def classes(coordinates: Coordinates) -> list[int]:
    """Numbers for likelihoods that do not vanish. Two get the same number exactly if their columns are proportional."""
    if all(set(map(type, row)) <= {int} for row in coordinates.rows):
        numbers: dict[tuple[int, ...], int] = {}
        whole = cast("list[tuple[int, ...]]", coordinates.columns)
        return [numbers.setdefault(_lowest_terms(column), len(numbers)) for column in whole]
    numbering = Numbering()
    announce(len(coordinates.rows) * len(coordinates.rows[0]))
    return [numbering.add(_with_leading_one(column)) for column in coordinates.columns]


def _lowest_terms(column: tuple[int, ...]) -> tuple[int, ...]:
    """Likelihoods are not negative, so a factor between two of them is positive."""
    divisor = math.gcd(*column)
    return column if divisor <= 1 else tuple([x // divisor for x in column])


def _with_leading_one(column: Sequence[Number]) -> Value:
    leading = next((x for x in column if not is_zero(x)), 1)
    return tuple(over(x, leading) for x in column)


def _of_rationals(rows: Matrix) -> fmpq_mat:
    return fmpq_mat([list(row) for row in cast("Sequence[Sequence[Rational]]", rows)])


def rank(rows: Matrix) -> int:
    """By Gaussian elimination."""
    announce(len(rows) * len(rows[0]) * (1 + min(len(rows), len(rows[0])) // 50))
    if all(Formula not in set(map(type, row)) for row in rows):
        return int(_of_rationals(rows).rank())
    left, found = [list(row) for row in rows], 0
    while left:
        row = left.pop()
        if (place := first_nonzero(row)) is not None:
            found += 1
            announce(len(left) * len(row) * 10)
            left = [[x - over(own[place], row[place]) * y for x, y in zip(own, row, strict=True)] for own in left]
    return found


def matrix_product(left: Matrix, right: Matrix) -> list[list[Number]]:
    if all(Formula not in set(map(type, row)) for row in (*left, *right)):
        found = _of_rationals(left) * _of_rationals(right)
        return [[rational(x) for x in row] for row in found.tolist()]
    announce(len(left) * len(right) * len(right[0]))
    return [[weighted_sum(row, column) for column in zip(*right, strict=True)] for row in left]


def weighted_sum(weights: Iterable[Number], values: Iterable[Number]) -> Number:
    return total(weight * value for weight, value in zip(weights, values, strict=True) if value != 0)


def combination(weights: Sequence[Number], functions: Iterable[Function]) -> Function:
    """The function that is a weighted sum of these."""
    return [weighted_sum(weights, values) for values in zip(*functions, strict=True)]


def added(functions: Iterable[Function]) -> Function:
    return [total(values) for values in zip(*functions, strict=True)]
