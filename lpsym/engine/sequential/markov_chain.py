"""Sampling with no horizon as a finite chain, whose state is all that a rule has been seen to ask of a path.

Paths in one state give the same answers, and go on to the same states. A form that only grows is forgotten once
it has passed its last threshold. A new question refines the states, and the search starts again.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from operator import mul
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from lpsym.engine.advice import Hint
from lpsym.engine.evaluation.samples import COUNTS, EXAMPLE, PATH, Feature, Features, Layout, Sample, without_redundancy
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.values import Law, is_symbolic
from lpsym.engine.evaluation.whole_numbers import Periodic
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.linear_algebra import echelon
from lpsym.engine.numbers.symbolic import Real, Variable
from lpsym.engine.sequential.linear_conditions import (
    Questioned,
    Steps,
    SymbolicCounts,
    as_counts,
    coordinates,
    dot,
    is_whole,
)
from lpsym.kernel.limits import STATES
from lpsym.kernel.values import write_value
from lpsym.statements.errors import Undecided, Undefined

MOST_STATES = STATES
_MOST_EXPLORED = 10 * MOST_STATES
_MOST_READ_SINGLY = 2000
"""States whose probabilities move with the counts. Each costs about a millisecond."""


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
    moves: dict[int, list[tuple[int, Real, int]]]
    """From each state in which sampling may go on: the number of each possible outcome, its probability, and where it
    leads."""


class Source(Protocol):
    """Draws with finitely many outcomes, as a chain reads them."""

    outcomes: tuple[Value, ...]

    @property
    def chances(self) -> tuple[Real, ...] | Callable[[Cell, Value], tuple[Real, ...]]:
        """Of the outcomes: positive and fixed, or else a function of the draws so far."""

    def stopping(self, cell: Cell) -> Callable[[Value], Real]: ...

    def layout(self, features: Iterable[Feature]) -> Layout: ...

    def own_cell(self, cell: Cell) -> Cell: ...


@dataclass
class _Decision:
    """A question and what follows each answer, or with no question the result."""

    question: tuple[Steps, int] | None = None
    answers: dict[int, _Decision] = field(default_factory=dict)
    result: tuple[Real, ...] | None = None


class Memory:
    def __init__(self, cell: Cell, law: Source, features: Features, earlier: Memory | None = None) -> None:
        size = len(law.outcomes)
        kept = without_redundancy(features | {COUNTS}, size)
        if PATH in kept or EXAMPLE in features:
            raise NoFiniteChain
        self.cell, self.law, self.features, self.layout = cell, law, kept[1:], law.layout(kept)
        self.coordinates = coordinates(size)
        self.limits: dict[Steps, float] = dict(earlier.limits) if earlier else {}
        """For each form that is tracked, the value above which it is forgotten."""
        self.periods: list[int] = list(earlier.periods) if earlier else [1] * size
        self.refinements = self.explored = self.read_singly = 0
        self._decisions: dict[Hashable, _Decision] = {}
        for feature in self.features:
            if feature.kind in ("entry", "follows"):
                self.track(self.coordinates[0], feature.detail if feature.kind == "entry" else len(feature.detail))

    def track(self, steps: Steps, threshold: int) -> None:
        limit = threshold if min(cast("tuple[int, ...]", steps)) >= 0 else math.inf
        if limit > self.limits.get(steps, -1):
            self.limits[steps] = limit
            self.refinements += 1

    def offer_to_kernel(self) -> None:
        """Record what the states hold, so that the kernel can walk the same chain."""
        if is_symbolic(self.law.outcomes):
            return
        kinds = ("entry", "last", "follows")
        entries, windows, paths = ([x.detail for x in self.features if x.kind == kind] for kind in kinds)
        hint: Hint = {
            "rule": "finite_chain",
            "drawn": [write_value(cast(Any, outcome)) for outcome in self.law.outcomes],
            "forms": [[list(steps), None if x == math.inf else x] for steps, x in self.limits.items()],
            "first": max(entries, default=0),
            "last": max(windows, default=0),
            "compared": list(map(write_value, paths)),
        }
        self.cell.advice.record.append(hint)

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
            chances = self.law.chances
            if callable(chances):
                found = self._decided("draw", before, chances)
                if found is None or self.refinements != refinements:
                    return None
                chances = found
            for number, chance in enumerate(chances):
                if chance == 0:
                    continue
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
                chain.moves[source].append((number, chance, target))
        return chain

    def _after(self, state: ChainState, number: int) -> ChainState:
        draw = (sum(state.counts) + 1, number, self.law.outcomes[number])
        marks = (feature.advance(mark, *draw) for feature, mark in zip(self.features, state.marks, strict=True))
        return ChainState(COUNTS.advance(state.counts, *draw), tuple(marks))

    def _stop(self, state: ChainState) -> Real | None:
        found = self._decided("stop", state, lambda cell, sample: (self.law.stopping(cell)(sample),))
        return None if found is None else found[0]

    def _decided(
        self, subject: str, state: ChainState, function: Callable[[Cell, Value], tuple[Real, ...]]
    ) -> tuple[Real, ...] | None:
        """Probabilities that are the same for all paths in a state. Each is plainly 0 or 1, or is nowhere so.

        The function is read only for answers that it has not had before. None if the states had to be refined first.
        """
        decision = root = self._decisions.setdefault((subject, state.marks, *self.known_of(state)), _Decision())
        while decision.question:
            decision = decision.answers.setdefault(_answer(state, *decision.question), _Decision())
        if decision.result is not None:
            return decision.result
        cell = _OnePath(self, self.cell, state)
        found = self._read(cell, cell.counts.values, function)
        if found is None:
            return None
        if any(map(cell.counts.occur_in, found)):
            return self._at_known_counts(cell, found, function)
        decision = root
        for question in cell.asked:
            decision.question = question
            decision = decision.answers.setdefault(_answer(state, *question), _Decision())
        decision.result = tuple(map(self._plain, found))
        return decision.result

    def _plain(self, chance: Real) -> Real:
        return 0 if self.cell.is_zero(chance) else 1 if self.cell.is_zero(1 - chance) else chance

    def _at_known_counts(
        self, cell: _OnePath, formulas: Iterable[Real], function: Callable[[Cell, Value], tuple[Real, ...]]
    ) -> tuple[Real, ...]:
        """For probabilities that move with some counts, as without replacement. The state must then hold those."""
        self.read_singly += 1
        if not callable(self.law.chances) or self.read_singly > _MOST_READ_SINGLY:
            raise NoFiniteChain
        state = cell.state
        for steps in cell.counts.forms_in(formulas):
            self._hold(steps, state)
        return tuple(map(self._plain, function(self.cell, self._sample(state))))

    def _hold(self, steps: Steps, state: ChainState) -> None:
        """Track a form up to its value in this state, and well beyond, so that the search seldom starts again."""
        value = abs(sum(map(mul, steps, state.counts)))
        if value > self.limits.get(steps, -1):
            self.track(steps, 4 * value + 3)

    def _sample(self, state: ChainState) -> Sample:
        return Sample(self.layout, sum(state.counts), (state.counts, *state.marks))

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
        plain = self._sample(state)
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
        super().__init__(SymbolicCounts(outer, cast(Law, memory.law), *memory.known_of(state)))
        self.tracker, self.state = memory, state
        self.asked: list[tuple[Steps, int]] = []

    def enough_for(self, variables: frozenset[Variable]) -> Cell:
        return self.holding(variables) if variables.isdisjoint(self.counts.variables) else self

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
