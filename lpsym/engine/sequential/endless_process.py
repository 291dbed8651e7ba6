"""Draws that depend on the past, with no horizon: a finite chain, or else paths that all end by themselves."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

from flint import fmpq

from lpsym.engine.evaluation.listings import Expectation
from lpsym.engine.evaluation.samples import Feature, Layout, Sample, reading
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.tuples import state_feature
from lpsym.engine.evaluation.values import Integrand, Law, is_symbolic
from lpsym.engine.laws.joint import as_finite
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import expanded
from lpsym.engine.numbers.symbolic import Real, Symbolic
from lpsym.engine.sequential.absorption import Absorbing, absorbed
from lpsym.engine.sequential.markov_chain import Memory
from lpsym.engine.sequential.process import NotFinite, Process
from lpsym.statements.errors import PastLimit, Undecided

_MOST_OUTCOMES = 200


class _NewOutcomes(Exception):
    def __init__(self, outcomes: list[Value]) -> None:
        self.outcomes = outcomes


class _WithOutcomes(Law):
    """A process with a list of the outcomes that its draws have been seen to have, so that these can be counted."""

    def __init__(self, process: Process, outcomes: tuple[Value, ...]) -> None:
        self.process, self.outcomes, self.own_cell = process, outcomes, process.own_cell
        self.state = process.update and state_feature(process.scope, process.start, process.update)

    def __str__(self) -> str:
        return "the draws"

    def _state_of(self, sample: Value) -> Value:
        return sample.read(self.state)[0] if self.state and isinstance(sample, Sample) else sample

    def chances(self, cell: Cell, sample: Value) -> tuple[Real, ...]:
        found = _chances(cell, self.process.next_draw(cell, self._state_of(sample)))
        if new := [outcome for outcome in found if outcome not in self.outcomes]:
            raise _NewOutcomes(new)
        return tuple(found.get(outcome, 0) for outcome in self.outcomes)

    def stopping(self, cell: Cell) -> Callable[[Value], Real]:
        return lambda sample: self.process.stopping(cell, self._state_of(sample), 0)

    def layout(self, features: Iterable[Feature]) -> Layout:
        numeric = all(isinstance(outcome, int | fmpq | Symbolic) for outcome in self.outcomes)
        places = {feature: place for place, feature in enumerate(features)}
        numbers = {} if is_symbolic(self.outcomes) else {x: frozenset({n}) for n, x in enumerate(self.outcomes)}
        return Layout(self, self.outcomes, places, numeric, True, numbers, None, keeps_states=True)


def _chances(cell: Cell, law: Law) -> dict[Value, Real]:
    draw = as_finite(cell, law)
    if draw is None:
        raise NotFinite("with no horizon, each draw must have finitely many outcomes")
    listed = zip(draw.outcomes, map(expanded, draw.weights), strict=True)
    return {outcome: chance for outcome, chance in listed if chance != 0}


class EndlessProcess(Process):
    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        own = self.own_cell(cell)
        chain = own.remember((self, "chain"), lambda: self._chain(own))
        if isinstance(chain, Absorbing):
            try:
                return absorbed(cell, chain, integrand)
            except Undecided:
                if (longest := chain.longest_path()) is None:
                    raise
            with suppress(Undecided):
                return absorbed(cell, _with_counts(chain, longest), integrand)
            return self.over_paths(cell, integrand)
        if isinstance(chain, NotFinite):
            raise chain
        try:
            return self.over_paths(cell, integrand)
        except PastLimit:
            kept = "states" if self.update else "summaries of the draws so far"
            fix = ", or leave out of the state what only grows" if self.update else ""
            raise Undecided(
                f"with no horizon, a process must go through finitely many {kept}, and this one has too many "
                f"or has no end of them: give it a horizon{fix}"
            ) from None

    def _chain(self, cell: Cell) -> Absorbing | Undecided:
        """Or why there is none."""
        try:
            outcomes = tuple(_chances(cell, self.next_draw(cell, self.start)))
            while len(outcomes) <= _MOST_OUTCOMES:
                try:
                    return _chain_of(cell, _WithOutcomes(self, outcomes))
                except _NewOutcomes as new:
                    outcomes += tuple(new.outcomes)
        except Undecided as obstacle:
            return obstacle
        return Undecided("the draws have too many outcomes")


def _chain_of(cell: Cell, source: _WithOutcomes) -> Absorbing:
    needed = frozenset([source.state] if source.state else [])
    return reading(source, needed, lambda features: Absorbing(Memory(cell, source, features)))


def _with_counts(chain: Absorbing, longest: int) -> Absorbing:
    """Where the length has a limit, the states can hold all the counts."""
    old = chain.memory
    memory = Memory(old.cell, old.law, frozenset(old.features), old)
    for steps in memory.coordinates:
        memory.track(steps, longest)
    return Absorbing(memory)
