"""The statistician against nature on finitely many states: grids of states, and the best mixtures of options."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq

from lpsym.engine.decisions.priors import DiscretePrior, Functions, StateOfNature
from lpsym.engine.decisions.search.simplex import Program, solve
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.numbers.cells import Cell, between
from lpsym.engine.numbers.symbolic import POSITIVE, Real, Variable, total
from lpsym.engine.space.allowed_values import Space, substituted
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import in_order

Costs: TypeAlias = Sequence[Sequence[Sequence[Real]]]
"""For each outcome and each option there, what the option adds to the risk in each state."""

SIZES = (8, 32, 96)


class Grid(NamedTuple):
    """Some states, and the values of some functions in each."""

    states: list[StateOfNature]
    rows: list[list[Real]]


def grids(space: Space, functions: Functions, sizes: Sequence[int] = SIZES) -> Iterator[Grid]:
    """The whole space if it is finite. Otherwise ever finer grids on each case, with its ends or the limits there."""
    cases = space.cases(lambda case: (case, functions(case)))
    for size in sizes:
        grid = Grid([], [])
        for state in dict.fromkeys(state for case, _ in cases for state in _states(space, case, size)):
            try:
                grid.rows.append(state.read(space, functions))
            except (Undecided, Undefined):
                if state.side is None:
                    raise
            else:
                grid.states.append(state)
        yield grid
        if all(case.cell is space.scope.cell for case, _ in cases):
            return


def inner_point(outer: Cell, cell: Cell) -> dict[Variable, Real]:
    """Values for the variables that a cell adds to the constants."""
    fixed = {layer.variable: layer.variable.value for layer in outer.layers()}
    return {variable: x for variable, x in cell.sample(0, fixed).items() if variable not in fixed}


def _states(space: Space, case: Scope, size: int) -> Iterator[StateOfNature]:
    outer, layers = space.scope.cell, case.cell.layers()[space.scope.cell.depth :]
    steps = max(2, round(size ** (1 / len(layers)) * (1 + (len(layers) > 1)))) if layers else 0
    shares = [fmpq(k, steps) for k in range(1, steps)]
    shares += [fmpq(1, steps**3), 1 - fmpq(1, steps**3)] if len(layers) == 1 else []

    def values(point: dict[Variable, Real]) -> tuple[Value, ...]:
        return tuple(substituted(outer, case[name], point) for name in in_order(space.unknowns))

    def extended(point: dict[Variable, Real], is_inside: bool) -> Iterator[StateOfNature]:
        if len(point) == len(layers):
            yield StateOfNature(values(point), None if is_inside else values(inner_point(outer, case.cell)))
            return
        layer = layers[len(point)]
        try:
            low, high = (end if isinstance(end, float) else outer.substitute(end, point) for end in layer.interval[:2])
        except Undefined:
            return
        ends = [pair for pair in zip((low, high), layer.interval[2:], strict=True) if not isinstance(pair[0], float)]
        inside = [(between(low, high, share), True) for share in shares] if outer.order(low, high) < 0 else []
        for x, is_in in (*ends, *inside):
            yield from extended({**point, layer.variable: x}, is_inside and is_in)  # type: ignore[dict-item]

    return extended({}, True)


class Play(NamedTuple):
    value: Real
    mixtures: list[list[tuple[int, Real]]]
    """For each outcome, the numbers of some options with their probabilities."""
    prices: list[Real]
    """For each state, the multiplier of its constraint."""

    def mean(self, values: Callable[[int, int], Real]) -> list[Real]:
        """Of a function of the outcome's and the option's numbers."""
        return [total(share * values(n, k) for k, share in own) for n, own in enumerate(self.mixtures)]


def best_mixture(cell: Cell, costs: Costs, bounds: Sequence[Real], objective: Sequence[Sequence[Real]] | None) -> Play:
    """The least objective with the risks within their bounds. With none, the least of the greatest excess."""
    program = Program(list(bounds))
    owners: list[tuple[int, int]] = []
    for n, options in enumerate(costs):
        row = program.row(1, equal=True)
        program.start[row] = len(owners)
        for k, option in enumerate(options):
            entries = dict(enumerate(option))
            entries[row] = 1
            program.column(objective[n][k] if objective else 0, entries)
            owners.append((n, k))
    for sign in () if objective else (1, -1):
        program.column(sign, dict.fromkeys(range(len(bounds)), -sign))
    solution = solve(cell, program)
    mixtures: list[list[tuple[int, Real]]] = [[] for _ in costs]
    for column, share in sorted(solution.amounts.items()):
        if column < len(owners):
            mixtures[owners[column][0]].append((owners[column][1], share))
    return Play(solution.value, mixtures, solution.prices[: len(bounds)])


def minimax_play(cell: Cell, costs: Costs) -> Play:
    """Its prices are a least favourable prior."""
    return best_mixture(cell, costs, [0] * len(costs[0][0]), None)


def prior_on(cell: Cell, states: Sequence[StateOfNature], weights: Sequence[Real]) -> DiscretePrior:
    support = [n for n, weight in enumerate(weights) if cell.holds(weight, POSITIVE)]
    return DiscretePrior([states[n] for n in support], [weights[n] for n in support])
