"""Draws that depend on the past: `process`, and `sequential` with a function for its distribution.

With a horizon, an expectation is a sum over the paths.
"""

from __future__ import annotations

import math
import random
from typing import NamedTuple

from lpsym.engine.evaluation.compiler import evaluate, from_terms, function_of
from lpsym.engine.evaluation.listings import Expectation
from lpsym.engine.evaluation.scope import Scope, Value, least_cell, truths
from lpsym.engine.evaluation.values import Integrand, Law, as_integer, as_sequence, concrete
from lpsym.engine.laws.discrete import as_probability
from lpsym.engine.laws.joint import Finite, as_finite, is_impossible, law_of
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import expanded
from lpsym.engine.numbers.symbolic import Real
from lpsym.statements import limits
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, unwrapped

MOST_PATHS = 70_000
_TRIAL_PATHS = 8
_PATHS_CHECKED = 32


class NotFinite(Undecided):
    """A draw has infinitely many outcomes."""


class Move(NamedTuple):
    outcome: Value
    chance: Real
    state: Value


class _Reached(NamedTuple):
    path: tuple[Value, ...]
    state: Value
    chance: Real


class Process(Law):
    """Where there is no `update`, the state is the tuple of the draws so far."""

    is_iterated = True

    def __init__(
        self, scope: Scope, start: Value, draw: Term, update: Term | None, rule: Term, most: Term | None
    ) -> None:
        horizon = math.inf if most is None else evaluate(scope, most)
        self.most = None if horizon == math.inf else as_integer(scope.cell, horizon, 1)
        limits.within(self.most or 0, limits.DRAWS, "draws")
        self.scope, self.start, self.draw, self.update, self.rule = scope, start, draw, update, rule

    def __str__(self) -> str:
        return "the draws"

    def writes_out_draws(self, cell: Cell) -> bool:
        return True

    def own_cell(self, cell: Cell) -> Cell:
        return least_cell(cell, self.scope.values())

    def next_draw(self, cell: Cell, state: Value) -> Law:
        name, body = unwrapped(self.draw).args
        return law_of(self.scope.on(cell).bind(name, state), body)

    def after(self, cell: Cell, state: Value, outcome: Value) -> Value:
        if self.update is None:
            return (*as_sequence(state), outcome)
        return concrete(function_of(self.scope.on(cell), self.update)(state, outcome))

    def stopping(self, cell: Cell, state: Value, length: int) -> Real:
        if length == self.most:
            return 1
        return as_probability(cell, function_of(self.scope.on(cell), self.rule)(state))

    def moves(self, cell: Cell, state: Value) -> list[Move]:
        """One for each outcome of the next draw that is not plainly impossible."""

        def found() -> list[Move]:
            law = self.next_draw(cell, state)
            draw = cell.remember((law, "outcomes"), lambda: as_finite(cell, law))
            if draw is None:
                raise NotFinite("a draw of the process has infinitely many outcomes")
            moves = []
            for outcome, weight in zip(draw.outcomes, draw.weights, strict=True):
                try:
                    moves.append(Move(outcome, expanded(weight), self.after(cell, state, outcome)))
                except Undefined:
                    if not is_impossible(cell, weight):
                        raise
            return [move for move in moves if move.chance != 0]

        return cell.remember((self, state, truths([state])), found) if self.update else found()

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        if self.most is None:
            raise Undecided("draws that depend on the past need a horizon")
        own = self.own_cell(cell)
        try:
            paths = own.remember((self, "paths"), lambda: self._paths(own))
        except NotFinite:
            return self._draw_by_draw(cell, (), self.start, integrand)
        return paths.expect(cell, integrand)

    def check_first_draws(self, cell: Cell) -> None:
        running = [_Reached((), self.start, 1)]
        for _ in range(4):
            running = self._one_more_draw(cell, running[:_PATHS_CHECKED], [])

    def _one_more_draw(self, cell: Cell, running: list[_Reached], ended: list[_Reached]) -> list[_Reached]:
        """The paths that go on. Those that stop are added to `ended`."""
        longer, going_on = list[_Reached](), []
        for path, state, chance in running:
            try:
                longer += [_Reached((*path, x), after, chance * own) for x, own, after in self.moves(cell, state)]
            except Undefined:
                if not cell.is_zero(chance):
                    raise
            limits.within(len(longer) + len(ended), MOST_PATHS, "paths of a process")
        for path, state, chance in longer:
            try:
                stop = self.stopping(cell, state, len(path))
            except Undefined:
                if not cell.is_zero(chance):
                    raise
                continue
            if stop != 0:
                ended.append(_Reached(path, state, chance * stop))
            if stop != 1:
                going_on.append(_Reached(path, state, chance * (1 - stop)))
        return going_on

    def _paths(self, cell: Cell) -> Finite[Value]:
        limits.within(self._estimated_paths(cell) / 2, MOST_PATHS, "paths of a process")
        running, ended = [_Reached((), self.start, 1)], list[_Reached]()
        while running:
            running = self._one_more_draw(cell, running, ended)
        return Finite([each.path for each in ended], [each.chance for each in ended])

    def _estimated_paths(self, cell: Cell) -> int:
        """Knuth's (1975) estimate of the leaves of a tree: the mean product of the branchings on a few random paths."""
        choose, found = random.Random(0).choice, 0
        for _ in range(_TRIAL_PATHS):
            running, paths = [_Reached((), self.start, 1)], 1
            while running and found + paths <= 2 * _TRIAL_PATHS * MOST_PATHS:
                ended: list[_Reached] = []
                running = self._one_more_draw(cell, [choose(running)], ended)
                found, paths = found + paths * len(ended), paths * len(running)
            found += paths
        return -(-found // _TRIAL_PATHS)

    def _draw_by_draw(self, cell: Cell, path: tuple[Value, ...], state: Value, integrand: Integrand) -> Expectation:
        """For draws with infinitely many outcomes, each a sum or an integral inside that of the draw before."""
        limits.within(len(path), 60, "draws from a distribution that is not finite")
        stop = self.stopping(cell, state, len(path)) if path else 0

        def drawn(inner: Cell, outcome: Value) -> Expectation:
            x = concrete(outcome)
            return self._draw_by_draw(inner, (*path, x), self.after(inner, state, x), integrand)

        def onward(outer: Cell, stops: bool) -> Expectation:
            return integrand(outer, path) if stops else self.next_draw(outer, state).expect(outer, drawn)

        choices = [(choice, chance) for choice, chance in ((True, stop), (False, 1 - stop)) if chance != 0]
        return Finite(*zip(*choices, strict=True)).expect(cell, onward)


@from_terms
def process_meaning(scope: Scope, start: Term, draw: Term, update: Term, rule: Term, most: Term | None = None) -> Law:
    return Process(scope, concrete(evaluate(scope, start)), draw, update, rule, most)
