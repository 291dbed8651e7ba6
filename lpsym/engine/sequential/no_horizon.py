"""The meaning of `sequential` and `process`. For independent draws with no horizon, the first of these that applies
gives an expectation.

1. Every path ends by some length, which is then a horizon.
2. The rule only waits, as in inverse sampling: a sum over negative binomial counts.
3. The rule and the integrand need a finite memory: a chain's linear system.
4. Otherwise bounds, from a truncation.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.listings import Expectation
from lpsym.engine.evaluation.samples import reading
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import Integrand, Law, as_integer, concrete
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.sequential.absorption import Absorbing, absorbed
from lpsym.engine.sequential.boundaries import Barriers
from lpsym.engine.sequential.endless_process import EndlessProcess
from lpsym.engine.sequential.forward_recursion import ForwardRecursion
from lpsym.engine.sequential.inverse_sampling import InverseSampling
from lpsym.engine.sequential.linear_conditions import is_whole
from lpsym.engine.sequential.markov_chain import Memory
from lpsym.engine.sequential.process import Process
from lpsym.engine.sequential.sampling import Draws
from lpsym.engine.sequential.stopping_time import Ending
from lpsym.engine.sequential.truncation import Truncation
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import Term, is_function

T = TypeVar("T")
_LONGEST_TRIAL = 2000
_WORK_ON_TRIAL = 400_000
_MOST_FORMS = 4


class Endless(Draws):
    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        if self.single is None:
            raise Undecided("with no horizon, the draws must come from a distribution with finitely many outcomes")
        own = self.own_cell(cell)
        outline = self._known(own, "outline", lambda: Barriers(own, self, None))
        if outline and outline.is_horizon:
            return self.up_to(cell, outline.start, integrand)
        # From here on every outcome is possible: the cell is cut where one is not.
        if any([own.is_zero(chance) for chance in self.chances]):  # noqa: C419
            raise Undecided("with no horizon, an outcome of probability zero must plainly be so: leave it out")
        barriers = outline and self._known(own, "barriers", lambda: self._barriers(own, outline))
        is_walk = bool(barriers and _is_endless_walk(barriers))
        chain = None if is_walk else self._known(own, "chain", lambda: self._chain(own))
        if chain:
            waiting = self._known(own, "waiting", lambda: InverseSampling(self, chain))
            if waiting:
                chain.memory.offer_to_kernel()
            if waiting and not waiting.idle:
                return self.up_to(cell, len(chain.chain.states), integrand)
            if waiting:
                with suppress(Undecided):
                    return waiting.expect(cell, integrand)
            with suppress(Undecided):
                return absorbed(cell, chain, integrand)
        elif not is_walk:
            trial: ForwardRecursion = self.run_recursion(
                own, frozenset(), ForwardRecursion.run, _LONGEST_TRIAL, _WORK_ON_TRIAL
            )
            if not trial.rows:
                return self.up_to(cell, trial.length, integrand)
        patience = chain.patience if chain and chain.always_stops else None
        ending = Ending(own, self, barriers or Barriers(own, self, None), patience)
        return Truncation(cell, ending, integrand).expect()

    def _known(self, cell: Cell, subject: str, find: Callable[[], T]) -> T | None:
        def found_or_not() -> T | None:
            with suppress(Undecided):
                return find()
            return None

        return cell.remember((self, subject), found_or_not)

    def _chain(self, cell: Cell) -> Absorbing:
        return reading(self, frozenset(), lambda features: Absorbing(Memory(cell, self, features)))

    def _barriers(self, cell: Cell, outline: Barriers) -> Barriers:
        """For the form that tells most, turned so that a lone barrier is above."""
        forms = outline.forms[:_MOST_FORMS]
        found = [Barriers(cell, self, tuple(sign * step for step in form)) for form in forms for sign in (1, -1)]
        return max(
            [outline, *found],
            key=lambda own: (own.is_strip, type(own.ceiling) is not float, type(own.first) is not float),
        )


def _is_endless_walk(barriers: Barriers) -> bool:
    """Whether the rule reads only a height, and that has infinitely many values. If unsure, either answer is safe."""
    if not (barriers.is_simple and barriers.steps):
        return False
    if not is_whole(barriers.steps):
        return True
    return (
        min(barriers.steps) < 0 < max(barriers.steps)
        and type(barriers.floor) is float
        and type(barriers.first) is not float
    )


def _horizon(scope: Scope, most: Term | None) -> int | None:
    horizon = math.inf if most is None else evaluate(scope, most)
    return None if horizon == math.inf else as_integer(scope.cell, horizon, 1)


@from_terms
def sequential_meaning(scope: Scope, draw: Term, rule: Term, most: Term | None = None) -> Law:
    horizon = _horizon(scope, most)
    if is_function(draw):
        return (Process if horizon else EndlessProcess)(scope, (), draw, None, rule, horizon)
    return (Draws if horizon else Endless)(scope, draw, rule, horizon)


@from_terms
def process_meaning(scope: Scope, start: Term, draw: Term, update: Term, rule: Term, most: Term | None = None) -> Law:
    horizon = _horizon(scope, most)
    return (Process if horizon else EndlessProcess)(
        scope, concrete(evaluate(scope, start)), draw, update, rule, horizon
    )
