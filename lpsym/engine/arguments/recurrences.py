"""Closed forms for linear recurrences in the kernel's numbers."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias, TypeVar, cast

from lpsym.engine.arguments.polynomials import factors_of, in_powers_of
from lpsym.kernel.any_length.one_step import LEFT
from lpsym.kernel.errors import Beyond
from lpsym.kernel.formulas import Formula, Interval, Number, Raised, Variable, Whole, over, total, variables_of
from lpsym.kernel.functions import at_value, divide, power
from lpsym.kernel.signs import POSITIVE, Unsettled, has_sign, is_zero
from lpsym.kernel.sums.ranges import product_over, sum_over
from lpsym.kernel.values import as_number

K = TypeVar("K", bound=Hashable)
Matrix: TypeAlias = Mapping[K, Mapping[K, Number]]
"""By row and then by column. What is left out is 0."""

_FIRST_FEW = 2
NO_CLOSED_FORM = "no closed form was found for the recurrence of the moments"


def combination_of(columns: Sequence[Sequence[Number]], target: Sequence[Number]) -> list[Number] | None:
    """Weights for the columns that give the target, as rational functions."""
    rows = [list(row) for row in zip(*columns, target, strict=True)]
    pivots: dict[int, list[Number]] = {}
    for row in rows:
        for place, pivot in pivots.items():
            row[:] = _less(row, pivot, place)
        leading = next((place for place, x in enumerate(row) if x != 0), None)
        if leading == len(columns):
            return None
        if leading is not None:
            scaled = [over(x, row[leading]) for x in row]
            pivots = {place: _less(pivot, scaled, leading) for place, pivot in pivots.items()} | {leading: scaled}
    return [pivots[place][-1] if place in pivots else 0 for place in range(len(columns))]


def _less(row: list[Number], pivot: list[Number], place: int) -> list[Number]:
    return [total([x, -row[place] * y]) for x, y in zip(row, pivot, strict=True)] if row[place] != 0 else row


def solution(matrix: Matrix[K], start: Mapping[K, Number], left: Number) -> dict[K, Number]:
    """The vector u with u(0) = start and u(m) = matrix*u(m - 1). The matrix is triangular, or is free of m.

    `left` is the variable m, or else 1. The first step is taken apart, since a singular matrix can forget the start.
    """
    m = cast(Whole, left.symbols[0]) if isinstance(left, Formula) else Whole(LEFT.text, Interval(0, 1, True, True))
    first = {key: at_value(x, m, 1) for key, x in _applied(matrix, start).items()}
    try:
        later = _from_first(matrix, first, m) if isinstance(left, Formula) else first
    except Unsettled:
        # A rate may vanish at the first draws, and yet the formula for the others may hold there too.
        m, whole = Whole(m.name, Interval(1, as_number(m.interval.high) - _FIRST_FEW, True, True)), m
        if not has_sign(as_number(m.interval.high), POSITIVE):
            raise
        matrix = {key: {j: at_value(x, whole, m.value) for j, x in row.items()} for key, row in matrix.items()}
        later = _from_first(matrix, first, m)
    at_start = Raised(0, m.value).value
    return {key: x + at_start * (start.get(key, 0) - at_value(x, m, 0)) for key, x in later.items()}


def _applied(matrix: Matrix[K], vector: Mapping[K, Number]) -> dict[K, Number]:
    return {key: total(x * vector.get(other, 0) for other, x in row.items()) for key, row in matrix.items()}


def _from_first(matrix: Matrix[K], first: Mapping[K, Number], m: Whole) -> dict[K, Number]:
    try:
        order = list(TopologicalSorter({key: row.keys() - {key} for key, row in matrix.items()}).static_order())
    except CycleError:
        if any(m in variables_of(x) for row in matrix.values() for x in row.values()):
            raise Beyond(NO_CLOSED_FORM) from None
        return _by_eigenvalues(matrix, first, m)
    found: dict[K, Number] = {}
    for key in order:
        forcing = total(x * _before(found[other], m) for other, x in matrix[key].items() if other != key)
        found[key] = _first_order(matrix[key].get(key, 0), forcing, first[key], m)
    return found


def _before(x: Number, m: Whole) -> Number:
    return at_value(x, m, m.value - 1)


def _by_eigenvalues(matrix: Matrix[K], first: Mapping[K, Number], m: Whole) -> dict[K, Number]:
    """Putzer's method (1966), with the roots of the least polynomial that takes the first vector to zero."""
    iterates, vector = list[list[Number]](), first
    while (weights := combination_of(iterates, list(vector.values()))) is None:
        iterates, vector = [*iterates, list(vector.values())], _applied(matrix, vector)
    z = Variable("z", Interval(-math.inf, math.inf))
    least = power(z.value, len(weights)) - total(weight * power(z.value, n) for n, weight in enumerate(weights))
    vector = first
    found: dict[K, Number] = dict.fromkeys(matrix, 0)
    weight: Number | None = None
    for root in _roots(least, z):
        weight = _first_order(root, 0, 1, m) if weight is None else _first_order(root, _before(weight, m), 0, m)
        found = {key: x + weight * vector[key] for key, x in found.items()}
        vector = {key: total([x, -root * vector[key]]) for key, x in _applied(matrix, vector).items()}
    return found


def _roots(x: Number, z: Variable) -> list[Number]:
    """Of the numerator, each as often as it is one."""
    roots: list[Number] = []
    for factor, times in (
        factors_of(x.numerator, irreducible=True) if isinstance(x, Formula) and isinstance(x.numerator, Formula) else ()
    ):
        if len(line := in_powers_of(factor, z)) > 2:
            raise Beyond(NO_CLOSED_FORM)
        roots += [divide(-line[0], line[1])] * times if len(line) == 2 else []
    return roots


def _first_order(rate: Number, forcing: Number, first: Number, m: Whole) -> Number:
    """The u with u(1) = first and u(m) = rate*u(m - 1) + forcing."""
    if is_zero(rate):
        return forcing
    j = Whole("j", Interval(1, m.value, True, True))
    growth = product_over(at_value(rate, m, j.value), j)
    start = divide(first - at_value(forcing, m, 1), at_value(rate, m, 1))
    return growth * (start + sum_over(at_value(over(forcing, growth), m, j.value), j))
