"""The closest garbling on a grid of states, and from its dual the decision problem that shows it is the closest."""

from __future__ import annotations

from collections.abc import Iterator

from lpsym.algebra.advice import Hint
from lpsym.algebra.symbolic import POSITIVE, Real, over
from lpsym.checker.comparison import Comparison
from lpsym.checker.decision_hints import names_of, write_rule, write_weighted
from lpsym.checker.hints import write_value
from lpsym.provers.games import Grid, grids
from lpsym.provers.simplex import Program, solve


def garbling(comparison: Comparison) -> Iterator[Hint]:
    source, target = comparison.source, comparison.target
    # Polynomials of degree n that agree at n + 1 points agree everywhere.
    reach = max(len(source.values), len(target.values))
    for grid in grids(
        source.space, lambda case: [*source.chances(case), *target.chances(case)], [reach, 2 * reach, 6 * reach]
    ):
        kernel, problem = _closest(comparison, grid)
        yield {**kernel, **problem} if comparison.measures else problem or kernel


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
    rule: list[list[tuple[object, Real]]] = [[] for _ in range(size)]
    for column, share in sorted(amounts.items()):
        if column < size * len(names):
            rule[column // len(names)].append((names[column % len(names)], share))
    kernel = {"garbling": write_rule(source, rule)}
    if not cell.holds(value, POSITIVE):
        return kernel, {}
    support = [n for n, distance in enumerate(distances) if cell.holds(prices[distance], POSITIVE)]
    losses = [[write_value(1 - over(prices[goal], prices[distances[n]])) for goal in goals[n]] for n in support]
    prior = write_weighted([grid.states[n] for n in support], [prices[distances[n]] for n in support])
    return kernel, {"prior": prior, "losses": losses}
