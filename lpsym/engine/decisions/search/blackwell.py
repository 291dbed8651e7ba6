"""The closest garbling on a grid of states, and from its dual the decision problem that shows it is the closest."""

from __future__ import annotations

from collections.abc import Iterator
from operator import add, sub

from flint import fmpq

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.blackwell import Comparison
from lpsym.engine.decisions.hints import names_of, write_rule, write_weighted
from lpsym.engine.decisions.search.games import Grid, grids
from lpsym.engine.decisions.search.simplex import Program, solve
from lpsym.engine.evaluation.hints import write_value
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.numbers.linear_algebra import echelon, product, transposed
from lpsym.engine.numbers.symbolic import NEGATIVE, POSITIVE, Real, over, symbols_of

_LARGE = 2000
"""Entries in the linear program, above which it pays to load NumPy and try without one."""
_PROJECTIONS = 300
_UNIT = 1 << 40


def garbling(comparison: Comparison) -> Iterator[Hint]:
    source, target = comparison.source, comparison.target
    # Polynomials of degree n that agree at n + 1 points agree everywhere.
    reach = max(len(source.values), len(target.values))
    for grid in grids(
        source.space, lambda case: [*source.chances(case), *target.chances(case)], [reach, 2 * reach, 6 * reach]
    ):
        is_large = len(grid.rows) * len(source.values) * len(target.values) > _LARGE
        if is_large and not symbols_of(x for row in grid.rows for x in row):
            yield from _by_inversion(comparison, grid)
            yield from _by_projections(comparison, grid)
        kernel, problem = _closest(comparison, grid)
        yield {**kernel, **problem} if comparison.measures else problem or kernel


def _by_inversion(comparison: Comparison, grid: Grid) -> Iterator[Hint]:
    """A complete experiment has one linear map to the other. It is a garbling, or it has a negative entry."""
    source, names = comparison.source, names_of(comparison.target)
    size, cell = len(source.values), source.cell
    rows = echelon(cell, grid.rows) if len(grid.rows) >= size else {}
    if list(rows) != list(range(size)):
        return
    kernel = [row[size:] for row in rows.values()]
    negative = ((x, y) for x, row in enumerate(kernel) for y, share in enumerate(row) if cell.holds(share, NEGATIVE))
    if (place := next(negative, None)) is None:
        yield {"garbling": write_rule(source, [list(zip(names, row, strict=True)) for row in kernel])}
    elif not comparison.measures:
        # A bet with these stakes loses at one outcome of the source and is even at the rest, but gains at a target's.
        columns = transposed(grid.rows)[:size]
        found = echelon(cell, [[*column, int(x == place[0])] for x, column in enumerate(columns)])
        largest = max(abs(fmpq(row[-1])) for row in found.values())  # type: ignore[arg-type]
        losses = [
            [(1 + row[-1] / largest * int(y == place[1])) / 2 for y in range(len(names))] for row in found.values()
        ]
        prior = write_weighted([grid.states[state] for state in found], [1] * len(found))
        yield {"prior": prior, "losses": [list(map(write_value, row)) for row in losses]}


def _by_projections(comparison: Comparison, grid: Grid) -> Iterator[Hint]:
    """Clear cases need no linear program: project in turn on the linear equations and on entries above a floor."""
    import numpy as np

    size, both = len(comparison.source.values), np.array(grid.rows, dtype=float)
    source, target = both[:, :size], both[:, size:]
    inverse, kernel = np.linalg.pinv(source), np.tile(target.mean(axis=0), (size, 1))
    for floor in (kernel / 20, 0):
        for _ in range(_PROJECTIONS):
            kernel = np.maximum(kernel, floor)
            kernel += (1 - kernel.sum(axis=1, keepdims=True)) / target.shape[1]
            kernel += inverse @ (target - source @ kernel)
            if (kernel > floor / 10).all():
                yield from _corrected(comparison, grid, np.rint(kernel * _UNIT).astype(int).tolist())
                return
    # What the two projections keep undoing is the direction that parts them.
    losses = inverse.T @ np.maximum(-kernel, 0)
    losses -= losses.min(axis=1, keepdims=True)
    if losses.max() > 0 and not comparison.measures:
        rounded = np.rint(losses / losses.max() * 1000).astype(int).tolist()
        prior = write_weighted(grid.states, [1] * len(grid.states))
        yield {"prior": prior, "losses": [[write_value(fmpq(x, 1000)) for x in row] for row in rounded]}


def _corrected(comparison: Comparison, grid: Grid, rounded: list[list[int]]) -> Iterator[Hint]:
    """A garbling with no zeros has room for its rounding errors to be corrected exactly, in a few of its rows."""
    source, size = comparison.source, len(rounded)
    rows: list[list[Real]] = [[fmpq(x, _UNIT) for x in (_UNIT - sum(row[1:]), *row[1:])] for row in rounded]
    reached = product([row[:size] for row in grid.rows], rows)
    misses = [[*row[:size], *map(sub, row[size:], own)] for row, own in zip(grid.rows, reached, strict=True)]
    for x, correction in echelon(source.cell, misses).items():
        if x >= size:
            return
        rows[x] = list(map(add, rows[x], correction[size:]))
    names = names_of(comparison.target)
    yield {"garbling": write_rule(source, [list(zip(names, row, strict=True)) for row in rows])}


def _closest(comparison: Comparison, grid: Grid) -> tuple[Hint, Hint]:
    """The distance in a state is the sum of the shortfalls, which are the positive parts of target - garbled."""
    source, names, cell = comparison.source, names_of(comparison.target), comparison.source.cell
    size, program = len(source.values), Program()
    goals = [[program.row(-chance) for chance in row[size:]] for row in grid.rows]
    distances = [program.row(0) for _ in grid.rows]
    for x in range(size):
        whole = program.row(1, equal=True)
        program.start[whole] = len(program.columns)
        chances = [(own, -row[x]) for own, row in zip(goals, grid.rows, strict=True) if row[x] != 0]
        for y in range(len(names)):
            program.column(0, {whole: 1} | {own[y]: chance for own, chance in chances})
    for own, distance in zip(goals, distances, strict=True):
        for goal in own:
            program.column(0, {goal: -1, distance: 1})
    program.column(1, dict.fromkeys(distances, -1))
    value, amounts, prices = solve(cell, program)
    rule: list[list[tuple[Value, Real]]] = [[] for _ in range(size)]
    for column, share in sorted(amounts.items()):
        if column < size * len(names):
            rule[column // len(names)].append((names[column % len(names)], share))
    kernel: Hint = {"garbling": write_rule(source, rule)}
    if not cell.holds(value, POSITIVE):
        return kernel, {}
    support = [n for n, distance in enumerate(distances) if cell.holds(prices[distance], POSITIVE)]
    losses = [[write_value(1 - over(prices[goal], prices[distances[n]])) for goal in goals[n]] for n in support]
    prior = write_weighted([grid.states[n] for n in support], [prices[distances[n]] for n in support])
    return kernel, {"prior": prior, "losses": losses}
