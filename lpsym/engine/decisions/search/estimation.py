"""Searches for an estimator, or for a contrast of parameter values that no estimator can match."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.estimation import MOST_FACTORS, Estimation
from lpsym.engine.decisions.hints import write_statistic, write_weighted
from lpsym.engine.decisions.priors import Functions
from lpsym.engine.decisions.search.games import Grid, grids
from lpsym.engine.decisions.search.simplex import Program, solve
from lpsym.engine.evaluation.hints import write_value
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.numbers.cells import Cell, Split
from lpsym.engine.numbers.factored import Weight, expanded
from lpsym.engine.numbers.linear_algebra import echelon, transposed
from lpsym.engine.numbers.symbolic import POSITIVE, Real, dense, parts, symbols_of, total
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases
from lpsym.engine.statistics.ancillarity import coordinates
from lpsym.kernel.rationals import rational
from lpsym.statements.errors import Undecided, Undefined

_FEW_OUTCOMES = 20
_DEGREE = 8
"""Of the polynomials in a count that are tried."""


def estimator(estimation: Estimation) -> Iterator[Hint]:
    outcomes, cell = estimation.outcomes, estimation.outcomes.cell

    def functions(case: Scope) -> list[Weight]:
        return [*outcomes.chances(case), estimation.target(case)]

    if (values := _by_lowest_powers(estimation)) is not None:
        yield {"estimator": write_statistic(outcomes, values)}
    equations = _equations(outcomes.space, functions)
    if (values := _solution(cell, equations)) is not None:
        yield {"estimator": write_statistic(outcomes, values)}
    if outcomes.experiment.remainders and all(type(value) is int for value in outcomes.values):
        yield from _by_formula(estimation)
    outcomes.experiment.require_finite()
    reach = min(len(outcomes.values), len(equations) or len(outcomes.values)) + 1
    for grid in grids(outcomes.space, functions, [reach, 2 * reach + 1, 6 * reach + 1]):
        if not estimation.conservative and (weights := _contrast(cell, grid)):
            yield {"contrast": write_weighted(grid.states, weights)}
        else:
            yield _within_bounds(estimation, grid)
        if estimation.conservative and not any(isinstance(high, float) for _, high in estimation.bounds):
            yield {"estimator": write_statistic(outcomes, [high for _, high in estimation.bounds])}


def _by_lowest_powers(estimation: Estimation) -> list[Real] | None:
    """Polynomial likelihoods that start at different powers, as a binomial's do, need no elimination."""
    scopes = estimation.outcomes.experiment.cases.scopes
    case = max(scopes, key=lambda case: case.cell.depth)
    if case.cell.depth != 1 or len(estimation.outcomes.values) <= _FEW_OUTCOMES:
        return None
    try:
        functions = [estimation.target(case), *map(expanded, estimation.outcomes.chances(case))]
    except (Split, Undecided):
        return None
    if symbols_of(functions) != (case.cell.variable,) or any(parts(each)[1] != 1 for each in functions):
        return None
    rest, *likelihoods = map(dense, functions)
    starts = {next(filter(own.__getitem__, range(len(own))), 0): n for n, own in enumerate(likelihoods) if own}
    values: list[Real] = [0] * len(likelihoods)
    for power, n in sorted(starts.items()):
        share = rest[power] / likelihoods[n][power]
        values[n], rest = rational(share), rest - share * likelihoods[n]
    return None if rest or len(starts) < len(likelihoods) else values


def _by_formula(estimation: Estimation) -> Iterator[Hint]:
    """A polynomial in a count, or one over the divisor that a negative binomial coefficient cancels."""
    shapes = {law.shape for remainder in estimation.outcomes.experiment.remainders for law in remainder.laws}
    for factors in {0, *(shape - 1 for shape in shapes if type(shape) is int and shape <= MOST_FACTORS)}:

        def moments(case: Scope, factors: int = factors) -> list[Weight]:
            return [
                *(estimation.moment(case, n, factors) for n in range(factors + _DEGREE + 1)),
                estimation.target(case),
            ]

        if (values := _solution(estimation.outcomes.cell, _equations(estimation.outcomes.space, moments))) is not None:
            while len(values) > 1 and values[-1] == 0:
                values.pop()
            yield {"polynomial": list(map(write_value, values)), "factors": factors}


def _equations(space: Space, functions: Functions) -> list[list[Real]]:
    """For the last function as a combination of the others. None are found for some irrational functions."""
    try:
        scopes, rows = zip(*space.cases(lambda case: (case, functions(case))), strict=True)
        return coordinates(Cases(space, scopes), transposed(rows))
    except (Undecided, Undefined):  # A moment may diverge.
        return []


def _solution(cell: Cell, equations: Sequence[Sequence[Real]]) -> list[Real] | None:
    """The last column is the right side."""
    rows = echelon(cell, equations)
    if not rows or (size := len(equations[0]) - 1) in rows:
        return None
    return [rows[n][-1] if n in rows else 0 for n in range(size)]


def _contrast(cell: Cell, grid: Grid) -> list[Real] | None:
    """Weights on the states that take each likelihood to 0, and the target to 1."""
    *likelihoods, target = transposed(grid.rows)
    return _solution(cell, [*([*own, 0] for own in likelihoods), [*target, 1]])


def _within_bounds(estimation: Estimation, grid: Grid) -> Hint:
    """The estimator whose greatest miss is least, or if that is not 0, the contrast that the dual gives."""
    cell, program = estimation.outcomes.cell, Program()
    *likelihoods, target = transposed(grid.rows)
    starts: list[Real] = [next((end for end in own if not isinstance(end, float)), 0) for own in estimation.bounds]
    gaps = [row[-1] - total(a * b for a, b in zip(row, starts, strict=False)) for row in grid.rows]
    signs = (-1,) if estimation.conservative else (-1, 1)
    misses = [(state, sign, program.row(sign * gap)) for state, gap in enumerate(gaps) for sign in signs]
    moves = []
    for n, (low, high) in enumerate(estimation.bounds):
        if not isinstance(low, float):
            ways = [1]
        elif isinstance(high, float):
            ways = [1, -1]
        else:
            ways = [-1]
        for way in ways:
            entries = {row: way * sign * likelihoods[n][state] for state, sign, row in misses}
            if not (isinstance(low, float) or isinstance(high, float)):
                entries[program.row(high - low)] = 1
            moves.append((n, way, program.column(0, entries)))
    program.column(1, {row: -1 for *_, row in misses})
    value, amounts, prices = solve(cell, program)
    if cell.holds(value, POSITIVE):
        weights: list[Real] = [0] * len(target)
        for state, sign, row in misses:
            weights[state] -= sign * prices[row]
        return {"contrast": write_weighted(grid.states, weights)}
    for n, way, column in moves:
        starts[n] += way * amounts.get(column, 0)
    return {"estimator": write_statistic(estimation.outcomes, starts)}
