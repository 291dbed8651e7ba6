"""Draws that depend on the past: `process`, and `sequential` with a function for its distribution.

With a horizon, an expectation is a sum over the paths. A term that only compares the draws with some tuples needs
just those paths, and one outcome for all the others.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from lpsym.engine.evaluation.compiler import function_of
from lpsym.engine.evaluation.listings import Expectation, as_mean
from lpsym.engine.evaluation.samples import PATH, Features, OtherPath, reading
from lpsym.engine.evaluation.scope import Scope, Value, least_cell, truths
from lpsym.engine.evaluation.values import Integrand, Law, as_sequence, concrete, equal
from lpsym.engine.laws.discrete import as_probability
from lpsym.engine.laws.joint import Finite, as_finite, is_impossible, law_of
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import expanded
from lpsym.engine.numbers.symbolic import Real, total
from lpsym.statements import limits
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, unwrapped

MOST_PATHS = 70_000
_FEW_PATHS = 300
_MOST_COMPARED = 64
_LONGEST_WITH_NO_HORIZON = 200
_TRIAL_PATHS = 8
_STATES_CHECKED = 100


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


def _key(reached: _Reached) -> object:
    return reached.state, truths([reached.state])


class Process(Law):
    """Where there is no `update`, the state is the tuple of the draws so far."""

    is_iterated = True

    def __init__(
        self, scope: Scope, start: Value, draw: Term, update: Term | None, rule: Term, most: int | None
    ) -> None:
        self.most = most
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

    def states(self, cell: Cell, path: Sequence[Value]) -> list[Value]:
        """The start, and the state after each draw."""
        return list(accumulate(path, partial(self.after, cell), initial=self.start))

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
        own = self.own_cell(cell)
        if (self._size(own) or math.inf) <= _FEW_PATHS:
            return self.over_paths(cell, integrand)

        def attempt(features: Features) -> Expectation:
            if PATH in features or len(features) > _MOST_COMPARED:
                return self.over_paths(cell, integrand)
            compared = sorted((feature.detail for feature in features), key=repr)
            found = [own.remember((self, "along", x), partial(self._along, own, x)) for x in compared]
            listed = [(path, chance) for path, _, chance in found if chance != 0]
            others = (OtherPath(self, compared), 1 - total(chance for _, chance in listed))
            return Finite(*zip(*listed, others, strict=True)).expect(cell, integrand)

        return reading(self, frozenset(), attempt)

    def over_paths(self, cell: Cell, integrand: Integrand) -> Expectation:
        own = self.own_cell(cell)
        if (size := self._size(own)) is not None:
            limits.within(size / 2, MOST_PATHS, "paths of a process")
            with suppress(NotFinite):
                # An expression that has no value on most paths is found out before they are all listed.
                for seed in range(_TRIAL_PATHS if size > _FEW_PATHS else 0):
                    path, chance = self.random_path(own, random.Random(seed).choice)
                    Finite([path], [chance]).values(cell, integrand)
                return own.remember((self, "paths"), lambda: self._paths(own)).expect(cell, integrand)
        return self._draw_by_draw(cell, (), self.start, integrand)

    def _along(self, cell: Cell, wanted: tuple[Value, ...]) -> _Reached:
        """The probability of one path."""
        path, state, chance = _Reached((), self.start, 1 if 0 < len(wanted) <= (self.most or math.inf) else 0)
        for outcome in wanted:
            if chance == 0:
                break
            try:
                drawn, own = chance_of(cell, self.next_draw(cell, state), outcome)
                path, chance = (*path, drawn), chance * own
                state = self.after(cell, state, drawn)
                stop = self.stopping(cell, state, len(path))
            except Undefined:
                if not cell.is_zero(chance):
                    raise
                return _Reached(path, state, 0)
            chance = chance * (stop if len(path) == len(wanted) else 1 - stop)
        return _Reached(path, state, chance)

    def random_path(self, cell: Cell, choose: Callable[[list[Any]], Any]) -> tuple[tuple[Value, ...], Real]:
        """With its probability."""
        reached = _Reached((), self.start, 1)
        while True:
            ended: list[_Reached] = []
            going_on = self._one_more_draw(cell, [reached], ended)
            reached, has_ended = choose([*((each, True) for each in ended), *((each, False) for each in going_on)])
            if has_ended:
                return reached.path, reached.chance

    def check_draws(self, cell: Cell, depth: int) -> None:
        """At the first states that are reached, and then along the first and the last path that go on to new ones.
        A claim about a few paths reads no others."""
        running, seen = [_Reached((), self.start, 1)], set[object]()
        for _ in range(depth):
            new = list({_key(x): x for x in running if _key(x) not in seen}.values())
            if len(new) > 2 and len(seen) + len(new) > _STATES_CHECKED:
                new = [new[0], new[-1]]
            seen.update(map(_key, new))
            running = self._one_more_draw(cell, new, [])

    def _one_more_draw(self, cell: Cell, running: list[_Reached], ended: list[_Reached]) -> list[_Reached]:
        """The paths that go on. Those that stop are added to `ended`."""
        longer, going_on = list[_Reached](), []
        for path, state, chance in running:
            try:
                longer += [_Reached((*path, x), after, chance * own) for x, own, after in self.moves(cell, state)]
            except Undefined:
                if not cell.is_zero(chance):
                    raise
            limits.within(len(path), self.most or _LONGEST_WITH_NO_HORIZON, "draws")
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
        running, ended = [_Reached((), self.start, 1)], list[_Reached]()
        while running:
            running = self._one_more_draw(cell, running, ended)
        return Finite([each.path for each in ended], [each.chance for each in ended])

    def _size(self, cell: Cell) -> int | None:
        """Roughly how many paths there are. None if a draw is seen to have infinitely many outcomes."""

        def estimate() -> int | None:
            with suppress(NotFinite):
                return self._estimated_paths(cell)
            return None

        return cell.remember((self, "size"), estimate)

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


def chance_of(cell: Cell, draw: Law, outcome: Value) -> tuple[Value, Real]:
    """An outcome as the distribution has it, where 1 may be `true`, and its probability."""
    found = [outcome]

    def is_it(inner: Cell, drawn: Value) -> int:
        is_equal = equal(inner, drawn, outcome)
        found.extend([concrete(drawn)] if is_equal and inner is cell else [])
        return int(is_equal)

    chance = as_mean(draw.expect(cell, is_it))
    return found[-1], chance
