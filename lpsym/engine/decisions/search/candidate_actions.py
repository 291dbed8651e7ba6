"""What a decision problem looks like on a grid: whole actions to choose from, or small moves from a given rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import mul

from flint import fmpq

from lpsym.engine.decisions.priors import Functions, StateOfNature
from lpsym.engine.decisions.problem import Piece, Problem, Rule, pure
from lpsym.engine.decisions.search.games import SIZES, Costs, Play, grids
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Interval, between
from lpsym.engine.numbers.factored import Weight
from lpsym.engine.numbers.linear_algebra import transposed
from lpsym.engine.numbers.symbolic import Real, derivative, total
from lpsym.statements.errors import Undecided


class FiniteProblem:
    """A problem on finitely many states. `chances` has a row for each outcome."""

    def __init__(
        self, problem: Problem, states: list[StateOfNature], chances: list[list[Real]], losses: dict[Value, list[Real]]
    ) -> None:
        self.problem, self.cell, self.states = problem, problem.cell, states
        self.chances, self._losses = chances, losses

    def losses(self, action: Value) -> list[Real]:
        if action not in self._losses:
            problem = self.problem
            self._losses[action] = [
                x.read(problem.space, lambda at: [problem.loss(at, action)])[0] for x in self.states
            ]
        return self._losses[action]

    def risks(self, actions: Sequence[Value]) -> list[Real]:
        terms = (map(mul, row, self.losses(action)) for row, action in zip(self.chances, actions, strict=True))
        return list(map(total, zip(*terms, strict=True)))

    @cached_property
    def pieces(self) -> list[Piece]:
        """The loss in each state, as a function of a real action."""
        loss = self.problem.loss
        return self.problem.pieces(lambda space, a: [x.read(space, lambda at: [loss(at, a)])[0] for x in self.states])

    @cached_property
    def actions(self) -> Sequence[Value]:
        """All that are needed if there are finitely many, or if each loss is piecewise linear."""
        if self.problem.actions or len(self.pieces) == 1:
            return self.problem.actions
        points = [
            x
            for cell, a, _ in self.pieces
            for x in ([a] if cell is self.cell else [*cell.interval[:2], between(*cell.interval[:2])])
        ]
        return [x for x in dict.fromkeys(points) if not isinstance(x, float) and self.problem.allows(x)]

    def costs(self) -> Costs:
        losses = list(map(self.losses, self.actions))
        return [[list(map(mul, row, own)) for own in losses] for row in self.chances]

    def rules(self, mixtures: Sequence[Sequence[tuple[Value, Real]]]) -> Iterator[Rule]:
        """Where a rule cannot randomise: the mean action, which does as well under a convex loss, or the likeliest."""
        if self.problem.actions or all(len(own) == 1 for own in mixtures):
            yield mixtures
            return
        yield pure([total(share * as_real(action) for action, share in own) for own in mixtures])
        if not self.cell.depth:
            yield pure([max(own, key=lambda pair: self.cell.floor(1000 * pair[1]))[0] for own in mixtures])

    def chosen(self, play: Play) -> Iterator[Rule]:
        return self.rules([[(self.actions[k], share) for k, share in own] for own in play.mixtures])

    def slopes(self, action: Real, direction: int) -> list[Real] | None:
        """How fast each loss grows as the action moves up or down. None if it cannot move."""
        for cell, _, formulas in self.pieces:
            low, high = cell.interval[:2]
            if cell is self.cell:
                continue
            below, above = self.cell.order(action, low), self.cell.order(high, action)
            if min(below, above) >= 0 and (above if direction > 0 else below):
                side = Interval(action, high) if direction > 0 else Interval(low, action)
                found = [
                    limit(cell.narrowed(side), derivative(as_real(f), cell.variable), direction < 0) for f in formulas
                ]
                if any(isinstance(slope, float) for slope in found):
                    raise Undecided("the loss has an infinite slope")
                return [direction * as_real(slope) for slope in found]
        return None

    def moves(self) -> tuple[list[list[int]], Costs]:
        """At each outcome, the directions in which the given rule can move, from 0 on, and their costs at first."""
        own = list(map(as_real, self.problem.own))
        slopes = {a: {0: [0] * len(self.states), 1: self.slopes(a, 1), -1: self.slopes(a, -1)} for a in set(own)}
        options = [{way: rates for way, rates in slopes[a].items() if rates is not None} for a in own]
        costs = [
            [list(map(mul, row, x)) for x in ways.values()] for row, ways in zip(self.chances, options, strict=True)
        ]
        return list(map(list, options)), costs

    def steps(self, direction: Sequence[Real]) -> Iterator[list[Real]]:
        """The given rule, moved by ever shorter steps."""
        for halvings in (*range(12), *(2**n for n in range(4, 11))):
            moved = [
                as_real(a) + way * fmpq(1, 2**halvings) for a, way in zip(self.problem.own, direction, strict=True)
            ]
            if all(map(self.problem.allows, moved)):
                yield moved


def tables(problem: Problem, cuts: Functions = lambda _: (), sizes: Sequence[int] = SIZES) -> Iterator[FiniteProblem]:
    """The grids include the points at which a loss changes its formula, or `cuts` its value."""
    count, taken = len(problem.outcomes.values), problem.actions or list(dict.fromkeys(problem.own))

    def functions(case: Scope) -> list[Weight]:
        losses = problem.losses(case) or [problem.loss(case, action) for action in taken]
        return [*problem.outcomes.chances(case), *losses, *cuts(case)]

    stretches = sum(problem.space.cases(lambda case: bool(functions(case)) and case.cell is not problem.cell))
    for states, rows in grids(problem.space, functions, list({max(2, n // max(1, stretches)): n for n in sizes})):
        columns = transposed(rows)
        yield FiniteProblem(problem, states, columns[:count], dict(zip(taken, columns[count:], strict=False)))
