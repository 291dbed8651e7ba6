"""The distribution of a network's outputs, by variable elimination (Zhang and Poole 1994).

The draws are made in order. A state is a value for each node that is still to be read, and its weight is the sum, over
the draws that lead to it, of the products of their probabilities. All that follows depends on the state alone. So
states that are equal are merged, and that changes no probability.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, compress, repeat
from typing import NamedTuple, TypeAlias

from .. import limits
from ..argument import announce, report
from ..errors import Beyond, MayBeUndefined, Undefined
from ..formulas import Formula, Number, normal, over, product, total
from ..laws import Law
from ..rationals import common_denominator
from .network import Content, Fault, Function, Node, add, choose, key_of, multiply
from .schedule import Exit, Schedule

Row: TypeAlias = dict[Number, Number]
"""The weight of each value of the tally."""
Outputs: TypeAlias = dict[tuple[int, ...], list[Number]]


class _FaultInTally(Exception):
    pass


class Progress(NamedTuple):
    """Reported before each draw."""

    schedule: Schedule
    kept: Iterable[Node]
    states: int
    merged: int
    """How many states have just been merged into others."""
    after_draw: int


@dataclass
class States:
    """Each list has an entry for each state. Its weights are scale * factor * row, at the tallies plus its shift."""

    columns: dict[Node, list[int]]
    rows: list[Row]
    factors: list[Number]
    shifts: list[Number]
    scale: Number

    def at(self, positions: Sequence[int]) -> States:
        columns = {node: list(map(column.__getitem__, positions)) for node, column in self.columns.items()}
        factors, shifts = (list(map(own.__getitem__, positions)) for own in (self.factors, self.shifts))
        return States(columns, list(map(self.rows.__getitem__, positions)), factors, shifts, self.scale)

    def merged(self) -> States:
        rows: dict[tuple[int, ...], Row] = {}
        keys = zip(*self.columns.values(), strict=True) if self.columns else repeat(())
        for key, row, factor, shift in zip(keys, self.rows, self.factors, self.shifts, strict=False):
            if (target := rows.get(key)) is None:
                target = rows[key] = {}
            is_scaled = factor != 1
            for tally, weight in row.items():
                tally += shift
                weight = weight * factor if is_scaled else weight
                target[tally] = target[tally] + weight if tally in target else weight
        columns = dict(zip(self.columns, map(list, zip(*rows, strict=True)), strict=True))
        return States(columns, list(rows.values()), [1] * len(rows), [0] * len(rows), self.scale)


class Elimination:
    """Values are numbered as they are met, so that a state is a few small integers."""

    def __init__(self) -> None:
        self._contents: list[Content] = []
        self._codes: dict[Hashable, int] = {}
        self._faults: set[int] = set()
        self._coded = cache(self._on_codes)
        self._outcomes = cache(self._listed)
        self._weights = cache(self._whole_weights)

    def law(self, exits: Sequence[Exit], required: Sequence[Node]) -> Law:
        """Of the tuple of outputs, some of which may be faults."""
        found = self._outputs(exits, required, [], is_mean=False)
        outcomes = [tuple(self._contents[code] for code in codes) for codes in found]
        return Law(outcomes, list(map(total, found.values())))  # type: ignore[arg-type]

    def mean(self, exits: Sequence[Exit], required: Sequence[Node], weights: Sequence[Node] = ()) -> Number:
        """Of the one output, which is a number, times the weights."""
        found = self._outputs(exits, required, weights, is_mean=True)
        values = self._numbers([code for (code,) in found])
        return total(total(weights) * value for weights, value in zip(found.values(), values, strict=True) if value)

    def _outputs(
        self, exits: Sequence[Exit], required: Sequence[Node], weights: Sequence[Node], *, is_mean: bool
    ) -> Outputs:
        try:
            return self._run(Schedule(exits, required, weights, has_tally=True), is_mean)
        except _FaultInTally:
            return self._run(Schedule(exits, required, weights, has_tally=False), is_mean)

    def _run(self, schedule: Schedule, is_mean: bool) -> Outputs:
        states, found = States({}, [{0: 1}], [1], [0], 1), Outputs()
        degree = schedule.degree_in_tally() if is_mean else None
        for position, node in enumerate(schedule.steps):
            if node.is_draw:
                states.columns = {x: own for x, own in states.columns.items() if schedule.last_read[x] >= position}
                before, states = len(states.rows), states.merged()
                states.rows = [_with_same_moments(row, degree) for row in states.rows]
                states = self._drawn(states, node, schedule, position, before)
            elif node in schedule.tally:
                for more in (each for each in node.inputs if each not in schedule.tally):
                    states.shifts = list(map(add, states.shifts, self._increments(states, more)))
            elif node.function:
                self._compute(states, node)
            if node in schedule.required and node not in schedule.tally:
                self._refuse_faults(self._column(states, node))
            for _ in range(schedule.weights[node]):
                states.factors = list(map(multiply, states.factors, self._numbers(self._column(states, node))))
            if node in schedule.exits:
                stops = [self._contents[code] == 1 for code in states.columns[node]]
                self._close(states.at(list(compress(range(len(stops)), stops))), schedule, node, found)
                states = states.at([place for place, stop in enumerate(stops) if not stop])
            if not states.rows:
                return found
        self._close(states, schedule, None, found)
        return found

    def _drawn(self, states: States, draw: Node, schedule: Schedule, position: int, before: int) -> States:
        laws = self._column(states, draw.inputs[0])
        self._refuse_faults(laws)
        sizes = list(map(cache(self._size), laws))
        states.columns = {x: own for x, own in states.columns.items() if schedule.last_read[x] > position}
        report(Progress(schedule, states.columns, len(laws), before - len(laws), sum(sizes)))
        limits.within(sum(sizes), limits.OUTCOMES, "states")
        limits.within(sum(map(len, states.rows)), limits.OUTCOMES, "states")
        announce(sum(map(int.__mul__, sizes, map(len, states.rows))) // 8)
        outcomes = {law: self._outcomes(law) for law in set(laws)}
        denominator = math.lcm(*(own.denominator for own in outcomes.values()))
        after = states.at(list(chain.from_iterable(map(repeat, range(len(laws)), sizes))))
        after.columns[draw] = list(chain.from_iterable(outcomes[law].codes for law in laws))
        after.factors = list(chain.from_iterable(map(self._weights, laws, repeat(denominator))))
        after.scale = over(states.scale, denominator)
        return after

    def _close(self, states: States, schedule: Schedule, stop: Node | None, found: Outputs) -> None:
        """Add the outputs of states that end here."""
        if not states.rows:
            return
        closing, outputs = schedule.closing[stop], schedule.exits[stop].outputs
        read = {*outputs, *(each for node in closing for each in node.inputs)}
        states.columns = {node: column for node, column in states.columns.items() if node in read}
        rows = (states := states.merged()).rows
        states = states.at([place for place, row in enumerate(rows) for _ in row])
        for node in read & schedule.tally:
            states.columns[node] = [self._code(normal(tally)) for row in rows for tally in row]
        for node in closing:
            self._compute(states, node)
        weights: Outputs = {}
        keys = zip(*(self._column(states, node) for node in outputs), strict=True) if outputs else repeat(())
        for key, weight in zip(keys, (weight for row in rows for weight in row.values()), strict=False):
            weights.setdefault(key, []).append(weight)
        for key, own in weights.items():
            found.setdefault(key, []).append(multiply(total(own), states.scale))

    def _column(self, states: States, node: Node) -> list[int]:
        return states.columns[node] if node.content is None else [self._code(node.content)] * len(states.rows)

    def _compute(self, states: States, node: Node) -> None:
        function, inputs = self._coded(node.function), [self._column(states, each) for each in node.inputs]
        states.columns[node] = list(map(function, *inputs)) if inputs else [function()] * len(states.rows)

    def _increments(self, states: States, node: Node) -> list[Number]:
        if not self._faults.isdisjoint(column := self._column(states, node)):
            raise _FaultInTally
        return self._numbers(column)

    def _numbers(self, column: list[int]) -> list[Number]:
        self._refuse_faults(column)
        return list(map(self._contents.__getitem__, column))  # type: ignore[arg-type]

    def _refuse_faults(self, column: Iterable[int]) -> None:
        for code in self._faults.intersection(column) if self._faults else ():
            fault = self._contents[code]
            assert isinstance(fault, Fault)
            raise MayBeUndefined(fault.message)

    def _code(self, content: Content) -> int:
        code = self._codes.setdefault(key_of(content), len(self._contents))
        if code == len(self._contents):
            self._contents.append(content)
            if isinstance(content, Fault):
                self._faults.add(code)
        return code

    def _on_codes(self, function: Function) -> Callable[..., int]:
        @cache
        def coded(*codes: int) -> int:
            for code in codes[:1] if function is choose else codes:
                if code in self._faults:
                    return code
            try:
                return self._code(function(*map(self._contents.__getitem__, codes)))
            except Undefined as error:
                return self._code(Fault(str(error)))

        return coded

    def _law(self, code: int) -> Law:
        law = self._contents[code]
        assert isinstance(law, Law)
        if law.remainders:
            raise Beyond("the kernel merges states only where all outcomes are listed")
        return law

    def _size(self, code: int) -> int:
        """Found before any probability is, so that a draw that is too large is refused early."""
        weights = self._law(code).weights
        return len(weights) - weights.count(0)

    def _listed(self, code: int) -> _Outcomes:
        law = self._law(code)
        rows = zip(law.outcomes, law.probabilities, law.weights, strict=True)
        pairs = [(x, chance) for x, chance, weight in rows if weight != 0]
        chances = [chance for _, chance in pairs]
        denominator = common_denominator(chance for chance in chances if not isinstance(chance, Formula))
        return _Outcomes([self._code(x) for x, _ in pairs], chances, denominator)

    def _whole_weights(self, code: int, denominator: int) -> list[Number]:
        chances = self._outcomes(code).chances
        return chances if denominator == 1 else [multiply(chance, denominator) for chance in chances]


class _Outcomes(NamedTuple):
    codes: list[int]
    chances: list[Number]
    denominator: int


def _with_same_moments(row: Row, degree: float | None) -> Row:
    """Weights on 0, ..., degree that give each polynomial of that degree the same sum, by Lagrange's formula."""
    if degree is None or len(row) <= degree + 1:
        return row
    found: Row = {point: row.get(point, 0) for point in range(int(degree) + 1)}
    for tally, weight in row.items():
        if tally not in found:
            for point, share in enumerate(_lagrange(tally, int(degree))):
                found[point] += weight * share
    return found


@lru_cache(maxsize=1024)
def _lagrange(x: Number, degree: int) -> list[Number]:
    points = range(degree + 1)
    return [product(over(x - other, point - other) for other in points if other != point) for point in points]
