"""Sampling with no horizon as a finite chain, whose state is all that a rule has been seen to ask of a path.

Paths in one state give the same answers, and go on to the same states. A form that only grows is forgotten once
it has passed its last threshold. A new question refines the states, and the search starts again.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from operator import mul
from typing import NamedTuple, TypeVar, cast

from lpsym.engine.evaluation.samples import COUNTS, EXAMPLE, PATH, Features, Sample, without_redundancy
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.whole_numbers import Periodic
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.linear_algebra import echelon
from lpsym.engine.numbers.symbolic import Real
from lpsym.engine.sequential.linear_conditions import (
    Questioned,
    Steps,
    SymbolicCounts,
    as_counts,
    coordinates,
    dot,
    is_whole,
)
from lpsym.engine.sequential.sampling import Draws
from lpsym.statements.errors import Undecided, Undefined

MOST_STATES = 20_000
_MOST_EXPLORED = 10 * MOST_STATES


class NoFiniteChain(Undecided):
    def __init__(self) -> None:
        super().__init__("with no horizon, this needs more of the draws than a finite memory can hold")


T = TypeVar("T")


class ChainState(NamedTuple):
    """Known by one of its paths."""

    counts: tuple[int, ...]
    marks: tuple[Hashable, ...]
    """The features besides the counts."""


@dataclass
class MarkovChain:
    """State 0 is the start. The rule is applied on each arrival in a state."""

    states: list[ChainState]
    stops: list[Real | None]
    """The probability of stopping. None at the start, unless it is reached again."""
    moves: dict[int, list[int]]
    """From each state in which sampling may go on: where each outcome leads."""


@dataclass
class _Decision:
    """A question and what follows each answer, or with no question the result."""

    question: tuple[Steps, int] | None = None
    answers: dict[int, _Decision] = field(default_factory=dict)
    result: Real | None = None


class Memory:
    def __init__(self, cell: Cell, law: Draws, features: Features, earlier: Memory | None = None) -> None:
        size = len(law.outcomes)
        kept = without_redundancy(features | {COUNTS}, size)
        if PATH in kept or EXAMPLE in features:
            raise NoFiniteChain
        self.cell, self.law, self.features, self.layout = cell, law, kept[1:], law.layout(kept)
        self.coordinates = coordinates(size)
        self.limits: dict[Steps, float] = dict(earlier.limits) if earlier else {}
        """For each form that is tracked, the value above which it is forgotten."""
        self.periods: list[int] = list(earlier.periods) if earlier else [1] * size
        self.refinements = self.explored = 0
        self._decisions: dict[Hashable, _Decision] = {}
        for feature in self.features:
            if feature.kind in ("entry", "follows"):
                self.track(self.coordinates[0], feature.detail if feature.kind == "entry" else len(feature.detail))

    def track(self, steps: Steps, threshold: int) -> None:
        limit = threshold if min(cast("tuple[int, ...]", steps)) >= 0 else math.inf
        if limit > self.limits.get(steps, -1):
            self.limits[steps] = limit
            self.refinements += 1

    def known_of(self, state: ChainState) -> tuple[int, tuple[tuple[int, int], ...]]:
        """What the symbols for a state's counts show unasked: a least length, and the remainders."""
        values = (sum(state.counts), *state.counts[1:])
        least = min(values[0], max(self.limits.get(self.coordinates[0], 0), 0) + 1)
        return int(least), tuple((period, x % period) for period, x in zip(self.periods, values, strict=True))

    def _key(self, state: ChainState) -> Hashable:
        forms = [min(sum(map(mul, steps, state.counts)), limit + 1) for steps, limit in self.limits.items()]
        return (*forms, self.known_of(state)[1], state.marks)

    def chain(self) -> MarkovChain:
        while (found := self._search()) is None:
            pass
        return found

    def _search(self) -> MarkovChain | None:
        """None if the states were refined on the way."""
        size, refinements = len(self.law.outcomes), self.refinements
        start = ChainState((0,) * size, tuple(feature.start(size) for feature in self.features))
        chain, numbers, pending = MarkovChain([start], [None], {}), {self._key(start): 0}, [0]
        for source in pending:
            self.explored += 1
            if len(chain.states) > MOST_STATES or self.explored > _MOST_EXPLORED:
                raise NoFiniteChain
            chain.moves[source], before = [], chain.states[source]
            for number in range(size):
                state = self._after(before, number)
                target = numbers.setdefault(self._key(state), len(chain.states))
                if target == len(chain.states):
                    chain.states.append(state)
                    chain.stops.append(None)
                if chain.stops[target] is None:
                    chain.states[target], chain.stops[target] = state, self._stop(state)
                    if self.refinements != refinements:
                        return None
                    if target > 0 and chain.stops[target] != 1:
                        pending.append(target)
                chain.moves[source].append(target)
        return chain

    def _after(self, state: ChainState, number: int) -> ChainState:
        draw = (sum(state.counts) + 1, number, self.law.outcomes[number])
        marks = (feature.advance(mark, *draw) for feature, mark in zip(self.features, state.marks, strict=True))
        return ChainState(COUNTS.advance(state.counts, *draw), tuple(marks))

    def _stop(self, state: ChainState) -> Real | None:
        """The rule is read only for answers that it has not had before."""
        decision = root = self._decisions.setdefault((state.marks, *self.known_of(state)), _Decision())
        while decision.question:
            decision = decision.answers.setdefault(_answer(state, *decision.question), _Decision())
        if decision.result is not None:
            return decision.result
        cell = _OnePath(self, self.cell, state)
        stop = self._read(cell, cell.counts.values, lambda inner, sample: self.law.stopping(inner)(sample))
        if stop is None:
            return None
        if cell.counts.occur_in(stop):
            raise NoFiniteChain
        decision = root
        for question in cell.asked:
            decision.question = question
            decision = decision.answers.setdefault(_answer(state, *question), _Decision())
        decision.result = 0 if self.cell.is_zero(stop) else 1 if self.cell.is_zero(1 - stop) else stop
        return decision.result

    def value(
        self, outer: Cell, state: ChainState, integrand: Callable[[Cell, Value], T]
    ) -> tuple[SymbolicCounts, T | None]:
        """An integrand on all the paths that end in a state, in the coordinates that the state leaves free."""
        cell = _OnePath(self, outer, state)
        known = [(steps, value) for steps, limit in self.limits.items() if (value := dot(steps, state.counts)) <= limit]  # type: ignore[operator]
        # The length is the last to be eliminated, since most questions are about it.
        equations = [[*(step - steps[0] for step in steps[:0:-1]), steps[0], value] for steps, value in known]
        values = cell.counts.values[::-1]
        for place, (*row, value) in echelon(outer, equations).items():
            values[place] = value - dot(row[place + 1 :], values[place + 1 :])
        return cell.counts, self._read(cell, values[::-1], integrand)

    def _read(self, cell: _OnePath, values: list[Real], function: Callable[[Cell, Value], T]) -> T | None:
        """None if a remainder has to be tracked first."""
        state, outer = cell.state, cell.counts.outer
        plain = Sample(self.layout, sum(state.counts), (state.counts, *state.marks))
        if not any(map(cell.counts.occur_in, values)):
            return function(outer, plain)
        length = values[0] if cell.counts.occur_in(values[0]) else plain.length
        try:
            return cell.read(lambda _: function(cell, Sample(self.layout, length, (as_counts(values), *state.marks))))
        except Periodic as periodic:
            if periodic.variable not in cell.counts.variables:
                raise
            self.periods[cell.counts.variables.index(periodic.variable)] *= periodic.period
            self.refinements += 1
            return None
        except Undefined:
            function(outer, plain)
            raise NoFiniteChain from None


def _answer(state: ChainState, steps: Steps, doubled: int) -> int:
    difference = 2 * sum(map(mul, steps, state.counts)) - doubled
    return int(difference > 0) - int(difference < 0)


class _OnePath(Questioned):
    """Answers as a state's own path does, and has the memory track what is asked."""

    def __init__(self, memory: Memory, outer: Cell, state: ChainState) -> None:
        super().__init__(SymbolicCounts(outer, memory.law, *memory.known_of(state)))
        self.tracker, self.state = memory, state
        self.asked: list[tuple[Steps, int]] = []

    def compare(self, steps: Steps, threshold: Real) -> int:
        if not is_whole(steps):
            raise NoFiniteChain
        whole = self.counts.outer.floor(threshold)
        self.tracker.track(steps, whole)
        # Twice the threshold, or an odd number for one between two whole numbers.
        self.asked.append((steps, 2 * whole + (not self.counts.outer.is_zero(threshold - whole))))
        return _answer(self.state, *self.asked[-1])

    def guess(self, value: Real) -> int:
        raise NoFiniteChain
