"""Searches for Neyman-Pearson multipliers, or for a more powerful test."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import mul

from flint import fmpq

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.hints import write_statistic, write_weighted
from lpsym.engine.decisions.search.games import Grid, best_mixture, grids, inner_point
from lpsym.engine.decisions.testing import Testing
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import Weight, expanded
from lpsym.engine.numbers.linear_algebra import transposed
from lpsym.engine.numbers.symbolic import NEGATIVE, Real, over, total

_SHRINKING = (1, 1 - fmpq(1, 10**6), 1 - fmpq(1, 10**3))
"""A test that keeps its size on a grid may need to be scaled down to keep it in between."""


def power(testing: Testing) -> Iterator[Hint]:
    outcomes, case = testing.outcomes, testing.case
    chances, point = list(map(expanded, outcomes.chances(case))), inner_point(outcomes.cell, case.cell)
    sampled = [outcomes.cell.substitute(chance, point) for chance in chances]
    support = _at_full_size(testing, 4)
    for state, row in islice(zip(*support, strict=True), 3):
        n = _threshold(outcomes.cell, testing.test, row, sampled)
        yield {"multipliers": write_weighted([state], [0 if n is None else over(chances[n], row[n])])}
    for states, rows in grids(testing.null, outcomes.chances):
        better, _ = _most_powerful(testing, outcomes.cell, Grid(support.states + states, support.rows + rows), sampled)
        if better is None:
            break
        for factor in _SHRINKING:
            yield {"better": write_statistic(outcomes, [factor * x for x in better])}
    for grid in (support, _at_full_size(testing, 32)) if support.states else ():
        # The alternative enters only the objective, so the test that comes out is free of it.
        better, prices = _most_powerful(testing, case.cell, grid, chances)
        if better is None:
            yield {"multipliers": write_weighted(grid.states, prices)}
        else:
            yield {"better": write_statistic(outcomes, better)}


def _at_full_size(testing: Testing, fineness: int) -> Grid:
    """The states of the null that can have a multiplier."""
    outcomes = testing.outcomes

    def with_room(case: Scope) -> list[Weight]:
        room = testing.size - outcomes.expectation(case, testing.test)
        case.cell.is_zero(room)  # This cuts the null at the peaks, which puts them on the grid.
        return [room, *outcomes.chances(case)]

    states, rows = outcomes.cell.remember(
        (outcomes, fineness), lambda: next(grids(testing.null, with_room, [fineness]))
    )
    kept = [n for n, row in enumerate(rows) if outcomes.cell.is_zero(row[0])]
    return Grid([states[n] for n in kept], [rows[n][1:] for n in kept])


def _threshold(cell: Cell, test: Sequence[Real], null: list[Real], alternative: list[Real]) -> int | None:
    """The outcome of greatest likelihood ratio at which the test may accept."""
    best = None
    for n in (n for n, chance in enumerate(null) if not cell.is_zero(chance * (1 - test[n]))):
        if best is None or cell.weak_sign(alternative[best] * null[n] - alternative[n] * null[best]) < 0:
            best = n
    return best


def _most_powerful(
    testing: Testing, cell: Cell, null: Grid, chances: list[Real]
) -> tuple[list[Real] | None, list[Real]]:
    """A test that beats the given one and keeps its size on these states, if any does, and the multipliers."""
    costs: list[list[list[Real]]] = [[[0] * len(row), row] for row in transposed(null.rows)]
    play = best_mixture(cell, costs, [testing.size] * len(null.states), [[0, -chance] for chance in chances])
    is_beaten = cell.holds(play.value + total(map(mul, chances, testing.test)), NEGATIVE)
    return play.mean(lambda _, rejects: rejects) if is_beaten else None, play.prices
