"""Signs from sums of squares: completed here for a quadratic, and otherwise given as a hint."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, cast

from flint import fmpq

from lpsym.engine.advice import Hint
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Real,
    Symbolic,
    Variable,
    integer_power,
    is_rational_polynomial,
    rational_terms,
    total,
)
from lpsym.kernel.rationals import Rational
from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput, Rejected, Undecided, require
from lpsym.statements.rationals import read_numeral

MOST_DEGREE = 40
MOST_MULTIPLIER = 2


def eliminated(matrix: list[list[fmpq]]) -> list[list[fmpq]]:
    """Gauss's rows for a symmetric matrix, up to the first that shows it not to be positive semidefinite.

    The form is the sum of (row . x)^2 / pivot over the rows that are not zero. Row n starts at its pivot.
    """
    rows = []
    while matrix:
        (pivot, *rest), *others = matrix
        rows.append(matrix[0])
        if not is_square(matrix[0]):
            break
        ratios = [fmpq(entry) / pivot if entry else 0 for entry in rest]
        matrix = [
            [a - ratio * b for a, b in zip(row[1:], rest, strict=True)] if ratio else row[1:]
            for row, ratio in zip(others, ratios, strict=True)
        ]
    return rows


def is_square(row: list[fmpq]) -> bool:
    return bool(row[0] > 0 or not any(row))


def quadratic_signs(polynomial: Symbolic) -> int:
    """Over all real values of the variables. Points of either sign go with a failure."""
    variables = polynomial.symbols
    size = len(variables)
    form = [[fmpq(0)] * (size + 1) for _ in range(size + 1)]
    for powers, coefficient in rational_terms(polynomial, variables).items():
        i, j, *_ = [n for n, power in enumerate(powers) for _ in range(power)] + [size, size]
        form[i][j] += fmpq(coefficient) / 2
        form[j][i] += fmpq(coefficient) / 2
    failure = Undecided("a quadratic in several variables takes both signs, and the region of each was not found")
    for direction, strict, weak in ((1, POSITIVE, NONNEGATIVE), (-1, NEGATIVE, NONPOSITIVE)):
        rows = eliminated([[direction * entry for entry in row] for row in form])
        if is_square(rows[-1]):
            return strict if rows[-1][0] else weak
        failure.candidates += [dict(zip(variables, point, strict=False)) for point in _low_points(rows)]
    raise failure


def _low_points(rows: list[list[fmpq]]) -> list[list[Rational]]:
    """Far along the first direction that is no square, with the squares before it at zero. The last entry is 1."""
    *squares, (pivot, *rest) = rows
    partner = next((n for n, entry in enumerate(rest) if entry), None) if pivot == 0 else None
    tail = [int(n in (partner, len(rest) - 1)) for n in range(len(rest))]
    points: list[list[Rational]] = (
        [[reach, *tail] for reach in (1, -1, 2**10, -(2**10), 2**60, -(2**60))] if rest else [[1]]
    )
    for pivot, *rest in reversed(squares):
        points = [[-sum(map(fmpq.__mul__, rest, x)) / pivot if pivot else 0, *x] for x in points]
    return points


@dataclass(frozen=True)
class SignProblem:
    """A polynomial on a cell. `bounds` are nonnegative there: a variable's distance from an end, by name."""

    cell: Cell
    polynomial: Symbolic
    variables: dict[str, Variable]
    bounds: dict[str, Real]

    def multiplier(self, power: int) -> Real:
        return integer_power(1 + total(x.value * x.value for x in self.variables.values()), power)


def hinted_signs(cell: Cell, polynomial: Symbolic) -> int:
    layers = [layer for layer in cell.layers() if layer.variable in polynomial.symbols]
    variables = {str(layer.variable.name): layer.variable for layer in layers}
    bounds = {
        f"{layer.variable.name} {side}": (layer.variable.value - end) * direction
        for layer in layers
        for side, direction, end in zip(("low", "high"), (1, -1), layer.interval, strict=False)
        if not isinstance(end, float) and is_rational_polynomial(end)
    }
    problem = SignProblem(cell, polynomial, variables, bounds)
    otherwise = "the sign of a polynomial in several variables could not be shown to be constant"
    return cell.advice.consult("squares", problem, lambda hint: _checked(problem, hint), otherwise)


def _checked(problem: SignProblem, hint: Hint) -> int:
    """sign * multiplier * polynomial is a sum of weight * bounds * square^2."""
    try:
        sign, power = hint["sign"], hint["multiplier"]
        terms = [
            (
                read_numeral(term["weight"]),
                [problem.bounds[name] for name in term["bounds"]],
                _read(problem, term["square"]),
            )
            for term in cast("list[Any]", hint["terms"])
        ]
    except (KeyError, TypeError, ValueError, AttributeError, InvalidInput):
        raise Rejected("a sum of squares is malformed, or names something that the polynomial lacks") from None
    if not (type(sign) is int and abs(sign) == 1):
        raise Rejected("a sum of squares needs the sign 1 or -1")
    if not (type(power) is int and 0 <= power <= MOST_MULTIPLIER):
        raise Rejected("a sum of squares has a faulty multiplier")
    require(all(len(bounds) <= MOST_DEGREE for _, bounds, _ in terms), "a sum of squares has too high a degree")
    require(all(weight > 0 for weight, _, _ in terms), "a square's weight is not positive")
    found = total(math.prod(bounds, start=weight * square * square) for weight, bounds, square in terms)
    require(
        found == sign * problem.multiplier(power) * problem.polynomial, "the squares do not add up to the polynomial"
    )
    if any(not bounds and not isinstance(square, Symbolic) and square for _, bounds, square in terms):
        return POSITIVE if sign > 0 else NEGATIVE
    return NONNEGATIVE if sign > 0 else NONPOSITIVE


def _read(problem: SignProblem, terms: Any) -> Real:
    """From pairs of a coefficient and the names of the variables that it multiplies."""
    limits.within(max((len(names) for _, names in terms), default=0), MOST_DEGREE, "as a degree")
    return total(math.prod((problem.variables[x].value for x in names), start=read_numeral(c)) for c, names in terms)
