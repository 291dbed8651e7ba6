"""Linear programs, solved exactly. Floats choose where to start and what to try, and decide nothing."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from operator import mul
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq, fmpq_mat

from lpsym.engine.numbers.balls import enclosure
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.linear_algebra import echelon
from lpsym.engine.numbers.symbolic import NEGATIVE, POSITIVE, Real, Symbolic, over, total
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import Undecided

Sparse: TypeAlias = dict[int, Real]

_SMALL = 60_000
"""Rows times entries, below which exact pivots from the start take less time than loading HiGHS."""
_PATIENCE = 30
"""Pivots without progress, after which Bland's rule takes over, since it cannot cycle."""


@dataclass
class Program:
    """Minimise the cost over x >= 0, with each row at most its bound. It must be feasible and bounded."""

    bounds: list[Real] = field(default_factory=list)
    equations: set[int] = field(default_factory=set)
    """The rows that must equal their bounds."""
    columns: list[Sparse] = field(default_factory=list)
    costs: list[Real] = field(default_factory=list)
    start: dict[int, int] = field(default_factory=dict)
    """For some equations, a column that has an entry in no other of them."""

    def row(self, bound: Real, *, equal: bool = False) -> int:
        self.bounds.append(bound)
        if equal:
            self.equations.add(len(self.bounds) - 1)
        return len(self.bounds) - 1

    def column(self, cost: Real, entries: Sparse) -> int:
        self.costs.append(cost)
        self.columns.append(entries)
        return len(self.costs) - 1


class Solution(NamedTuple):
    value: Real
    amounts: Sparse
    """The columns that are not 0."""
    prices: list[Real]
    """For each row, by how much the least cost falls as its bound rises."""


def approximate(cell: Cell, value: Real) -> float:
    """At a sample of the constants."""
    if isinstance(value, Symbolic):
        return float(enclosure(cell.root.substitute(value, cell.sample()), 64).mid())
    try:
        return float(value)
    except OverflowError:
        return 1e300 if value > 0 else -1e300


def _floats(cell: Cell, values: Collection[Real]) -> list[float]:
    try:
        return list(map(float, cast("Collection[Rational]", values)))
    except (TypeError, OverflowError):
        return [approximate(cell, value) for value in values]


def solve(cell: Cell, program: Program) -> Solution:
    size, height = len(program.columns), len(program.bounds)
    simplex = _Simplex(cell, program)
    if height * sum(map(len, program.columns)) > _SMALL:
        from lpsym.engine.decisions.search.highs import basis_of

        costs, bounds = (_floats(cell, own) for own in (program.costs, program.bounds))
        if basis := basis_of(program.equations, program.columns, simplex.floats[:size], costs, bounds):
            try:
                return simplex.run(basis)
            except ZeroDivisionError:  # Rounding made a singular basis look regular.
                simplex = _Simplex(cell, program)
    return simplex.run([program.start.get(row, size + row) for row in range(height)])


class _Simplex:
    """The revised method. Each row has a slack column after the program's own, which an equation holds at 0."""

    def __init__(self, cell: Cell, program: Program) -> None:
        self.cell, self.program, self.size = cell, program, len(program.columns)
        slacks: list[Sparse] = [{row: 1} for row in range(len(program.bounds))]
        self.columns = program.columns + slacks
        self.floats = [_floats(cell, column.values()) for column in self.columns]
        self.held = {self.size + row for row in program.equations}

    def run(self, basis: list[int]) -> Solution:
        values = self._express(basis, dict(enumerate(self.program.bounds)))
        wrong = [n for n, x in enumerate(values) if self._is_wrong(basis[n], x)]
        if wrong:
            # One more column takes over all that is out of bounds, and is then driven to 0.
            extra: Sparse = {}
            for n in wrong:
                for row, entry in self.columns[basis[n]].items():
                    extra[row] = extra.get(row, 0) + entry * values[n]
                values[n] = 0
            basis[wrong[0]], values[wrong[0]] = len(self.columns), 1
            self.columns.append(extra)
            self._descend(basis, values, {len(self.columns) - 1: 1})
            self.held.add(len(self.columns) - 1)
            if any(self._is_wrong(column, x) for column, x in zip(basis, values, strict=True)):
                raise Undecided("the search among rules and priors found none that meets the conditions")
        costs = {column: cost for column, cost in enumerate(self.program.costs) if cost != 0}
        duals = self._descend(basis, values, costs)
        amounts = {column: x for column, x in zip(basis, values, strict=True) if column < self.size and x != 0}
        return Solution(total(costs.get(column, 0) * x for column, x in amounts.items()), amounts, [-y for y in duals])

    def _is_wrong(self, column: int, value: Real) -> bool:
        return not self.cell.is_zero(value) if column in self.held else self.cell.holds(value, NEGATIVE)

    def _express(self, basis: list[int], column: Sparse) -> list[Real]:
        rows: list[Sparse] = [{} for _ in basis]
        for n, own in enumerate(basis):
            for row, entry in self.columns[own].items():
                rows[row][n] = entry
        return solve_square(self.cell, rows, [column.get(row, 0) for row in range(len(basis))])

    def _descend(self, basis: list[int], values: list[Real], costs: Sparse) -> list[Real]:
        """Pivot until no column lowers the cost, and give the duals."""
        stalled = 0
        while True:
            duals = solve_square(self.cell, [self.columns[own] for own in basis], [costs.get(own, 0) for own in basis])
            entering = self._entering(set(basis), duals, costs, in_order=stalled > _PATIENCE)
            if entering is None:
                return duals
            direction = self._express(basis, self.columns[entering])
            leaving, step = self._leaving(basis, values, direction)
            values[:] = [x if slope == 0 else x - step * slope for x, slope in zip(values, direction, strict=True)]
            basis[leaving], values[leaving] = entering, step
            stalled = stalled + 1 if step == 0 else 0

    def _entering(self, basic: set[int], duals: list[Real], costs: Sparse, *, in_order: bool) -> int | None:
        rough = _floats(self.cell, duals)
        candidates = []
        for number, (column, floats) in enumerate(zip(self.columns, self.floats, strict=False)):
            if number not in basic and number not in self.held:
                cost = approximate(self.cell, costs[number]) if number in costs else 0.0
                terms = list(map(mul, map(rough.__getitem__, column), floats))
                reduced = cost - sum(terms)
                # With constants, floats speak only of one sample.
                if self.cell.depth or not reduced > 1e-9 * sum(map(abs, terms)) + 1e-200:
                    candidates.append((0.0 if in_order or math.isnan(reduced) else reduced, number))
        for _, number in sorted(candidates):
            charge = total(duals[row] * entry for row, entry in self.columns[number].items() if duals[row] != 0)
            if self.cell.holds(costs.get(number, 0) - charge, NEGATIVE):
                return number
        return None

    def _leaving(self, basis: list[int], values: list[Real], direction: list[Real]) -> tuple[int, Real]:
        best: tuple[int, Real] | None = None
        for n in sorted((n for n, slope in enumerate(direction) if slope != 0), key=basis.__getitem__):
            if basis[n] in self.held and not self.cell.is_zero(direction[n]):
                return n, 0
            if self.cell.holds(direction[n], POSITIVE):
                step = over(values[n], direction[n])
                if best is None or self.cell.holds(step - best[1], NEGATIVE):
                    best = (n, step)
        if best is None:
            raise Undecided("the search among rules and priors found no best one, since they improve without bound")
        return best


def solve_square(cell: Cell, equations: Sequence[Sparse], sides: Sequence[Real]) -> list[Real]:
    """A regular system. Equations with one unknown, and unknowns in one equation, are peeled off a dense core."""
    solution: list[Real] = [0] * len(sides)
    if all(side == 0 for side in sides):
        return solution
    unknowns = {n: {k for k, entry in equation.items() if entry != 0} for n, equation in enumerate(equations)}
    uses: dict[int, set[int]] = {k: set() for k in range(len(sides))}
    for n, own in unknowns.items():
        for k in own:
            uses[k].add(n)

    def remainder(n: int) -> Real:
        return sides[n] - total(entry * solution[k] for k, entry in equations[n].items() if solution[k] != 0)

    def peel(n: int, k: int) -> None:
        for other in uses.pop(k):
            unknowns[other].discard(k)
        for other in unknowns.pop(n):
            uses[other].discard(n)

    while single := [n for n, own in unknowns.items() if len(own) == 1]:
        for n in single:
            for k in list(unknowns[n]):
                solution[k] = over(remainder(n), equations[n][k])
                peel(n, k)
    last: list[tuple[int, int]] = []
    while single := [k for k, own in uses.items() if len(own) == 1]:
        for k in single:
            for n in list(uses[k]):
                last.append((n, k))
                peel(n, k)
    places = {k: place for place, k in enumerate(uses)}
    core = [{places[k]: equations[n][k] for k in own} for n, own in unknowns.items()]
    for k, value in zip(places, _solve_dense(cell, core, list(map(remainder, unknowns))), strict=True):
        solution[k] = value
    for n, k in reversed(last):
        solution[k] = over(remainder(n), equations[n][k])
    return solution


def _solve_dense(cell: Cell, equations: list[Sparse], sides: list[Real]) -> list[Real]:
    size = len(sides)
    if not size:
        return []
    try:
        matrix, column = fmpq_mat(size, size), fmpq_mat(size, 1, sides)  # type: ignore[arg-type]
        for n, equation in enumerate(equations):
            for k, entry in equation.items():
                matrix[n, k] = fmpq(entry)  # type: ignore[arg-type]
    except TypeError:  # An entry is symbolic.
        rows = echelon(
            cell, [[own.get(k, 0) for k in range(size)] + [x] for own, x in zip(equations, sides, strict=True)]
        )
        if rows.keys() != set(range(size)):
            raise ZeroDivisionError from None
        return [rows[k][-1] for k in range(size)]
    return matrix.solve(column).entries()  # type: ignore[return-value]
