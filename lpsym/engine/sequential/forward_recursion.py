"""The paths of draws from a finite distribution, merged into states as they go.

States that differ only in one count, or in their total, form a row, as in Pascal's triangle. A row is carried
forward by adding lists, and a stopping rule is read on ranges of it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import add
from typing import Any, Protocol, TypeAlias, cast

from flint import fmpq, fmpz_poly

from lpsym.engine.evaluation.samples import (
    COUNTS,
    EXAMPLE,
    LINEAR,
    PATH,
    Feature,
    Features,
    Layout,
    NotKept,
    Sample,
    without_redundancy,
)
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.laws.discrete import counted
from lpsym.engine.laws.joint import Finite, is_impossible
from lpsym.engine.numbers.cells import Cell, Split
from lpsym.engine.numbers.factored import Factored, Weight
from lpsym.engine.numbers.intervals import Ambiguous, Number, NumberRange
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable, integer_power, symbols_of
from lpsym.statements import limits
from lpsym.statements.errors import LpsymError, Undefined
from lpsym.statements.terms import Term

Key: TypeAlias = tuple[Any, ...]
"""What the states of a row share."""
Row: TypeAlias = tuple[int, list[Real]]
"""The first state's place on the axis, and the weight of the paths that have reached each state."""

_WORK_PER_ROW = 40
_FEW_COUNTS = 200_000


class Design(Protocol):
    """The distribution of one draw, and when sampling stops."""

    outcomes: tuple[Value, ...]
    chances: tuple[Real, ...]
    rule: Term | None
    most: int | None
    is_irrational: bool

    def stopping(self, cell: Cell) -> Callable[[Value], Real]: ...

    def layout(self, features: Iterable[Feature]) -> Layout: ...


class ForwardRecursion:
    def __init__(self, law: Design, features: Features) -> None:
        self.law, self.outcomes, self.chances = law, law.outcomes, law.chances
        kept = without_redundancy(
            features | {COUNTS} if self._prefers_counts(features) else features, len(self.outcomes)
        )
        self.examples: dict[Key, tuple[Value, ...]] | None = {} if EXAMPLE in features else None
        self.axis = self._choose_axis(kept)
        self.keyed = [feature for feature in kept if feature != self.axis]
        self.layout = law.layout(filter(None, [self.axis, *self.keyed, *features & {EXAMPLE}]))
        # Weights stay whole numbers where they can: the probabilities enter last.
        fractions = [chance for chance in self.chances if type(chance) is not Symbolic]
        plain = len(fractions) == len(self.chances)
        self.scale = math.lcm(*(int(chance.denominator) for chance in fractions)) if plain else 1
        steps: Sequence[Real] = [int(chance * self.scale) for chance in fractions] if plain else self.chances
        self.steps = [1 if COUNTS in kept else step for step in steps]
        self.unit = (fmpq(1, self.scale),)
        self.length = self.work = 0
        self.at_boundary = [False, False]
        """Whether paths have stopped at the first and at the last state of a row."""
        self.blank = tuple(feature.start(len(self.outcomes)) for feature in self.keyed)
        self.rows: dict[Key, Row] = {self._key((0,) * len(self.outcomes)): (0, [1])}
        self.samples: list[Sample] = []
        self.weights: list[Weight] = []

    def _prefers_counts(self, features: Features) -> bool:
        """Whether to keep counts that are not read. They make more states, whose weights are whole numbers."""
        scores, others = [feature for feature in features if feature.kind == "score"], len(self.outcomes) - 1
        symbols = symbols_of(self.chances)
        if self.law.rule is not None:
            products_are_slow = len(symbols) > others or not all(isinstance(symbol, Variable) for symbol in symbols)
            return products_are_slow and (others <= 1 or bool(scores))
        # With no rule the counts are listed at once, which only a score along a row of numbers can beat.
        are_few = bool(scores) and math.comb((self.law.most or 0) + others, others) <= _FEW_COUNTS
        return are_few and (bool(symbols) or not all(map(self._is_dense, scores)))

    def _choose_axis(self, kept: list[Feature]) -> Feature | None:
        """The feature along which rows run."""
        has_rows = self.examples is None and PATH not in kept and len(self.outcomes) > 1
        return next(filter(self._is_dense, kept), None) if has_rows else None

    def _is_dense(self, feature: Feature) -> bool:
        """Whether its values are whole numbers with few gaps."""
        if feature.kind == "by position":
            widest = max(max(steps) - min(steps) for _, steps in feature.detail)
            return bool(widest <= 8 * len(self.outcomes) * len(feature.detail))
        if feature.kind not in LINEAR:
            return feature == COUNTS
        steps = feature.steps(self.outcomes)
        return all(type(step) is int for step in steps) and max(steps) - min(steps) <= 8 * len(steps)

    def _shifts(self, position: int) -> Sequence[int]:
        """How far each outcome moves along the axis."""
        if self.axis is None or self.axis == COUNTS:
            return [int(number == 1 and self.axis is not None) for number in range(len(self.outcomes))]
        return self.axis.steps(self.outcomes, position)

    def _key(self, counts: tuple[int, ...]) -> Key:
        """Where counts are the axis, a key ends with those of the outcomes after the second."""
        if self.axis == COUNTS:
            return (*self.blank, *counts[2:])
        return (counts, *self.blank[1:]) if COUNTS in self.keyed else self.blank

    def _sample(self, key: Key, place: Number, length: Number) -> Sample:
        if self.axis is None:
            return Sample(self.layout, length, key if self.examples is None else (*key, self.examples.get(key, ())))
        if self.axis != COUNTS:
            return Sample(self.layout, length, (place, *key))
        shared, later = key[: len(self.keyed)], key[len(self.keyed) :]
        return Sample(self.layout, length, ((self.length - sum(later) - place, place, *later), *shared))

    def _weight(self, sample: Sample, paths: Real) -> Weight:
        if sample.keeps(COUNTS):
            return Factored(paths, self.chances, cast("tuple[int, ...]", sample.counts()))
        return Factored(paths, self.unit, (self.length,))

    def live(self) -> Finite[Sample]:
        """The states in which sampling goes on."""
        found = [
            (self._sample(key, low + place, self.length), paths)
            for key, (low, row) in self.rows.items()
            for place, paths in enumerate(row)
            if paths != 0
        ]
        return Finite([sample for sample, _ in found], [self._weight(*pair) for pair in found])

    def ended(self) -> Finite[Sample]:
        return Finite(self.samples, self.weights)

    def run(self, cell: Cell, most: int, work: float = math.inf) -> ForwardRecursion:
        """On to this length under the rule, unless every path has ended or the work allowed is done."""
        stopping = self.law.stopping(cell)
        while self.rows and self.length < most and self.work < work:
            cell.advice.pulse()
            self.advance(self.length + 1)
            for key, (low, row) in list(self.rows.items()):
                self._stop(key, low, row, self._stops(cell, stopping, key, low, row))
        return self

    def to_horizon(self, cell: Cell, most: int) -> Finite[Sample]:
        if self.law.rule is None:
            self._without_rule(most)
        else:
            self.run(cell, most - 1).advance(most)
        last = self.live()
        return Finite([*self.samples, *last.outcomes], [*self.weights, *last.weights])

    def advance(self, position: int) -> None:
        """One more draw, which stands at this position."""
        states = sum(len(row) for _, row in self.rows.values())
        limits.within(states, limits.OUTCOMES, "states of a sample")
        limits.within(len(self.rows) * len(self.outcomes), 2 * limits.OUTCOMES, "states of a sample")
        self.length, self.work = self.length + 1, self.work + states + _WORK_PER_ROW * len(self.rows)
        reached: dict[Key, Row] = {}
        moves = list(enumerate(zip(self._shifts(position), self.steps, strict=True)))
        for key, (low, row) in self.rows.items():
            for number, (shift, step) in moves:
                after = self._after(key, position, number) if key else key
                moved = (low + shift, row if step == 1 else [paths * step for paths in row])
                if after in reached:
                    reached[after] = _added(reached[after], moved)
                    continue
                reached[after] = moved
                if self.examples is not None:
                    before = self.examples.get(key, ())
                    self.examples[after] = (*before[: position - 1], self.outcomes[number], *before[position - 1 :])
        self.rows = reached

    def _after(self, key: Key, position: int, number: int) -> Key:
        outcome = self.outcomes[number]
        after = [f.advance(x, position, number, outcome) for f, x in zip(self.keyed, key, strict=False)]
        after += [count + (number == later) for later, count in enumerate(key[len(after) :], 2)]
        return tuple(after)

    def _stop(self, key: Key, low: int, row: list[Real], stops: list[tuple[int, Real]]) -> None:
        if not stops:
            return
        row, self.work = row.copy(), self.work + _WORK_PER_ROW * len(stops)
        for place, stop in stops:
            if place in (0, len(row) - 1):
                self.at_boundary[place > 0] = True
            if row[place] != 0:
                self.samples.append(self._sample(key, low + place, self.length))
                self.weights.append(self._weight(self.samples[-1], row[place] * stop))
                row[place] = row[place] * (1 - stop)
        while row and row[-1] == 0:
            row.pop()
        lead = next((place for place, paths in enumerate(row) if paths != 0), None)
        if lead is None:
            del self.rows[key]
        else:
            self.rows[key] = (low + lead, row[lead:] if lead else row)

    def _stops(
        self, cell: Cell, stopping: Callable[[Value], Real], key: Key, low: int, row: list[Real]
    ) -> list[tuple[int, Real]]:
        """Where in a row sampling may stop. A boundary moves slowly, so the inside is tried as one range."""
        rough, last = self.law.is_irrational and self.axis is not None, len(row) - 1
        length = NumberRange(self.length, self.length) if rough else self.length
        left, right = self.at_boundary if last > 4 else (False, False)
        runs = [(1 if left else 0, last - 1 if right else last)]
        if left:
            runs.insert(0, (0, 0))
        if right:
            runs.append((last, last))
        found: list[tuple[int, Real]] = []
        while runs:
            first, last = runs.pop()
            if last - first > 2 or (rough and (first < last or row[first] != 0)):
                try:
                    stop = stopping(self._sample(key, NumberRange(low + first, low + last), length))
                except (Ambiguous, LpsymError, NotKept, Split):
                    # Whatever went wrong may be at a state that no path reaches. Single states will tell.
                    if first < last:
                        runs += [(first, (first + last) // 2), ((first + last) // 2 + 1, last)]
                        continue
                else:
                    found += [(place, stop) for place in range(first, last + 1)] if stop != 0 else []
                    continue
            for place in range(first, last + 1):
                if row[place] != 0:
                    sample = self._sample(key, low + place, self.length)
                    try:
                        stop = stopping(sample)
                    except Undefined:
                        if not is_impossible(cell, self._weight(sample, row[place])):
                            raise
                        stop = 1
                    found += [(place, stop)] if stop != 0 else []
        return found

    def _without_rule(self, size: int) -> None:
        """The draws are exchangeable, so those that no feature names are taken at once."""
        named = sorted(feature.detail for feature in self.keyed if feature.kind == "entry")
        summaries = [feature for feature in self.layout.places if feature.kind not in ("entry", "example")]
        rest = size - len(named)
        if summaries == [COUNTS]:
            self.rows = dict(self._multinomial(rest))
        elif not summaries:
            self.rows = {self.blank: (0, [integer_power(self.scale, rest)])}
        elif summaries == [self.axis] and summaries[0].kind in LINEAR and Symbolic not in map(type, self.steps):
            self.rows = {self.blank: self._convolution(rest)}
        else:
            rest, named = 0, list(range(1, size + 1))
        self.length = rest
        for position in named:
            self.advance(position)

    def _multinomial(self, size: int) -> Iterator[tuple[Key, Row]]:
        rows: dict[Key, dict[int, int]] = {}
        for counts, orders in counted(size, self.chances):
            key = self._key(counts)
            rows.setdefault(key, {})[counts[1] if self.axis else 0] = orders
            if self.examples is not None:
                self.examples[key] = tuple(x for x, n in zip(self.outcomes, counts, strict=True) for _ in range(n))
        return ((key, (0, [row[place] for place in range(len(row))])) for key, row in rows.items())

    def _convolution(self, size: int) -> Row:
        """A power of the generating function."""
        shifts = self._shifts(0)
        least = min(shifts)
        generating = [0] * (max(shifts) - least + 1)
        for shift, step in zip(shifts, cast("list[int]", self.steps), strict=True):
            generating[shift - least] += step
        states = len(generating) * size
        limits.within(states, limits.OUTCOMES, "states of a sample")
        limits.within(states * size * self.scale.bit_length() // 8, limits.POLYNOMIAL_BYTES, "bytes for one polynomial")
        return least * size, [int(paths) for paths in (fmpz_poly(generating) ** size).coeffs()]


def _added(one: Row, other: Row) -> Row:
    (low, left), (start, right) = (one, other) if one[0] <= other[0] else (other, one)
    gap = start - low
    both = list(map(add, left[gap:], right))
    return low, [*left[:gap], *[0] * (gap - len(left)), *both, *left[gap + len(both) :], *right[len(both) :]]
