"""Linear equations over the values on a cell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias, TypeVar

from flint import fmpq_mat

from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real, Symbolic, over, total
from lpsym.kernel.rationals import rational

Matrix: TypeAlias = Sequence[Sequence[Real]]


T = TypeVar("T")


def echelon(cell: Cell, matrix: Matrix) -> dict[int, list[Real]]:
    """The rows of the reduced echelon form that are not zero, by the column of their leading 1."""
    if not matrix or not matrix[0]:
        return {}
    if not any(isinstance(entry, Symbolic) for row in matrix for entry in row):
        reduced, rank = fmpq_mat(matrix).rref()  # type: ignore[arg-type]
        rows: list[list[Real]] = [[rational(entry) for entry in row] for row in reduced.tolist()[:rank]]
        return {next(n for n, entry in enumerate(row) if entry): row for row in rows}
    pending = [list(row) for row in matrix]
    found: dict[int, list[Real]] = {}
    for column in range(len(matrix[0])):
        # A fraction is the best pivot, since no value of a constant makes it zero.
        pending.sort(key=lambda row: isinstance(row[column], Symbolic))
        place = next((n for n, row in enumerate(pending) if not cell.is_zero(row[column])), None)
        if place is None:
            continue
        row = pending.pop(place)
        pivot = [0] * column + [over(entry, row[column]) for entry in row[column:]]
        for other in (*pending, *found.values()):
            if (factor := other[column]) != 0:
                other[:] = [a if b == 0 else a - factor * b for a, b in zip(other, pivot, strict=True)]
        found[column] = pivot
    return found


def null_space(cell: Cell, matrix: Matrix, width: int) -> list[list[Real]]:
    """A basis of the vectors of this length that the matrix takes to zero."""
    rows = echelon(cell, matrix)
    return [
        [-rows[n][free] if n in rows else int(n == free) for n in range(width)]
        for free in range(width)
        if free not in rows
    ]


def transposed(matrix: Sequence[Sequence[T]]) -> list[list[T]]:
    return [list(column) for column in zip(*matrix, strict=True)]


def product(left: Matrix, right: Matrix) -> list[list[Real]]:
    try:
        return (fmpq_mat(left) * fmpq_mat(right)).tolist()  # type: ignore[arg-type,return-value]
    except TypeError:  # An entry is symbolic.
        columns = transposed(right)
        return [[total(a * b for a, b in zip(row, column, strict=True)) for column in columns] for row in left]
