"""A combination of facts that adds up to zero: found in floating point, and then solved for exactly."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq

from lpsym.engine.arguments.samples import moved, sample_point
from lpsym.engine.arguments.search.steps import Step
from lpsym.engine.decisions.search.highs import values_of
from lpsym.kernel.balls import DEFAULT_BITS, ball
from lpsym.kernel.formulas import (
    Formula,
    Number,
    Symbol,
    Variable,
    coefficients,
    over,
    simplified,
    symbols_of,
    with_older,
)
from lpsym.kernel.quantities import is_plain_number
from lpsym.kernel.signs import ZERO

Row: TypeAlias = tuple[tuple[int, int], ...]
"""A monomial: the numbers of its symbols, with their exponents."""
_SMALL = 1e-7
_SHARE = fmpq(37, 101)


def is_coefficient(symbol: Symbol) -> bool:
    """Whether a weight may depend on it. A variable that may have either sign would seldom serve."""
    ends = [(x.interval.low, x.interval.high) for x in symbol.variables]
    return is_plain_number(symbol.value) and (-math.inf, math.inf) not in ends


class Combination(NamedTuple):
    steps: Sequence[Step]
    weights: Sequence[Number]


class Program:
    """The weights are rational numbers, or with `is_symbolic` formulas in the constants that are bounded on a side."""

    def __init__(self, steps: Iterable[Step], is_symbolic: bool) -> None:
        self._is_symbolic = is_symbolic
        self._places: dict[Symbol, int | float] = {}
        """A symbol's number, or as a float the value that it is tried at."""
        self._columns = {step: column for step in steps if (column := self._column(step.quantity))}
        self._sides = {
            step: [
                (row, side) for row, x in column.items() for side in ((True, False) if step.signs == ZERO else (x > 0,))
            ]
            for step, column in self._columns.items()
        }
        """The terms of each, with the signs that a weight can give them."""
        self._steps = self._usable()

    @property
    def has_coefficients(self) -> bool:
        return any(isinstance(place, float) for place in self._places.values())

    def _place(self, symbol: Symbol) -> int | float:
        if symbol not in self._places:
            self._places[symbol] = len(self._places)
            if self._is_symbolic and is_coefficient(symbol):
                self._places[symbol] = float(ball(moved(symbol.value, _trial_point(symbol)), DEFAULT_BITS).mid())
        return self._places[symbol]

    def _column(self, x: Number) -> dict[Row, float]:
        if not isinstance(x, Formula):
            return {(): 1.0 if x > 0 else -1.0} if x else {}
        places, column = [self._place(symbol) for symbol in x.symbols], dict[Row, float]()
        largest = max(map(abs, x.top.coeffs()))
        for exponents, coefficient in x.top.terms():
            entry, row = float(coefficient / largest), []
            for place, exponent in zip(places, exponents, strict=True):
                if exponent and isinstance(place, float):
                    entry *= place ** int(exponent)
                elif exponent:
                    row.append((int(place), int(exponent)))
            key = tuple(sorted(row))
            column[key] = column.get(key, 0.0) + entry
        size = max(map(abs, column.values()))
        return {row: entry / size for row, entry in column.items() if abs(entry) > 1e-13 * size}

    def _usable(self) -> list[Step]:
        """Without those that have a term which no other can cancel."""
        steps, count = list(self._columns), -1
        while len(steps) != count:
            count, rows = len(steps), Counter(side for step in steps for side in self._sides[step])
            steps = [
                step
                for step in steps
                if all(
                    rows[row, True] + rows[row, False] > 2 if step.signs == ZERO else rows[row, not is_positive]
                    for row, is_positive in self._sides[step]
                )
            ]
        return steps

    def combination(self, wanted: Iterable[Step]) -> Combination | None:
        """No weight of an inequality is negative at the trial point, and one of the wanted facts is among them."""
        steps, chosen = self._steps, set(wanted)
        if chosen.isdisjoint(steps):
            return None
        signed = [(step, sign) for step in steps for sign in ((1, -1) if step.signs == ZERO else (1,))]
        numbers: dict[Row | None, int] = {None: 0}
        columns = [
            {numbers.setdefault(row, len(numbers)): sign * entry for row, entry in self._columns[step].items()}
            | ({0: 1.0} if step in chosen else {})
            for step, sign in signed
        ]
        costs = [1 + len(column) / 8 for column in columns]
        values = values_of(columns, costs, [1.0] + [0.0] * (len(numbers) - 1))
        used = [step for (step, _), value in zip(signed, values, strict=True) if value > _SMALL] if values else []
        return self._exactly(sorted(used, key=lambda step: step not in chosen)) if used else None

    def _exactly(self, steps: Sequence[Step]) -> Combination | None:
        """The weights with the first one 1, by Gaussian elimination."""
        symbols = [symbol for symbol, place in self._places.items() if not isinstance(place, float)]
        rows: dict[object, dict[int, Number]] = {}
        for number, step in enumerate(steps):
            own = [symbol for symbol in symbols_of(step.quantity) if symbol in symbols]
            for exponents, entry in coefficients(step.quantity, own).items():
                key = tuple((self._places[x], n) for x, n in zip(own, exponents, strict=True) if n)
                rows.setdefault(key, {})[number] = entry
        solved: dict[int, dict[int, Number]] = {}
        for row in sorted(rows.values(), key=len):
            for number in [number for number in row if number in solved]:
                row = _eliminated(row, number, solved[number])
            if not row:
                continue
            if not (pivot := max(row, key=lambda n: (n > 0, not isinstance(row[n], Formula)))):
                return None
            value = {n: simplified(over(-x, row[pivot])) for n, x in row.items() if n != pivot}
            solved = {n: _eliminated(own, pivot, value) for n, own in solved.items()} | {pivot: value}
        weights = [1, *(solved.get(number, {}).get(0, 0) for number in range(1, len(steps)))]
        for number in range(len(weights)):
            if isinstance(weight := weights[number], Formula):
                weights = [x * weight.denominator for x in weights]
        if (
            isinstance(first := weights[0], Formula)
            and ball(moved(first, _trial_point(*first.symbols)), DEFAULT_BITS) < 0
        ):
            weights = [-x for x in weights]
        return Combination([x for x, w in zip(steps, weights, strict=True) if w != 0], [w for w in weights if w != 0])


def _trial_point(*symbols: Symbol) -> dict[Variable, Number]:
    """Each variable has a share of its own, so that no two are tried at one value."""
    point: dict[Variable, Number] = {}
    for variable in with_older(each for symbol in symbols for each in symbol.variables):
        share = _SHARE + fmpq(sum(map(ord, variable.name)) % 23, 89)
        point[variable] = moved(sample_point([variable], share)[variable], point)
    return point


def _eliminated(row: dict[int, Number], number: int, value: dict[int, Number]) -> dict[int, Number]:
    if number not in row:
        return row
    found = {n: x for n, x in row.items() if n != number}
    for n, x in value.items():
        found[n] = simplified(found.get(n, 0) + row[number] * x)
    return {n: x for n, x in found.items() if x != 0}
