"""Bounds on a term along the interval of a parameter, which leave to exact work only the pieces that need it."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Hashable, Iterable
from itertools import count, groupby
from typing import NamedTuple, TypeAlias, TypeVar

from flint import fmpq

from lpsym.engine.evaluation.scope import Scope, truths
from lpsym.engine.numbers.cells import Cell, Extended, Interval, Split
from lpsym.engine.numbers.symbolic import Variable, variables_of
from lpsym.engine.tabulation.bounds import Bounds, bounds_on
from lpsym.engine.tabulation.events import Event, Events, one_row
from lpsym.engine.tabulation.pointwise import FAILURES
from lpsym.statements.terms import Term

T = TypeVar("T")
Pieces: TypeAlias = list[tuple[Interval, T | None]]
"""From left to right, each with its answer if the bounds give one."""

_NARROWEST = 2.0**-26
_SMALLEST_SCALE = 1e-12
_MOST_FAILURES = 200
_SPANS_PER_TRIAL, _LEAST_SPANS = 60, 3000


class Span(NamedTuple):
    """A closed range of the parameter. The bounds on the term are infinite unless it is defined all along it."""

    start: float
    end: float
    low: float
    high: float
    events: dict[Hashable, Event]


def ranges_of(cell: Cell) -> dict[Variable, tuple[float, float]]:
    """For the variables whose intervals have numbers as ends."""
    found = {}
    for layer in cell.layers():
        low, high = layer.interval[:2]
        if not (isinstance(low, float) or isinstance(high, float) or variables_of(low) or variables_of(high)):
            starts, ends = ((1.0, 1.0) if end == 1 else bounds_on(end) for end in (low, high))
            # A cut must be sure to fall between the true ends.
            if all(math.isclose(*bounds, rel_tol=1e-12) for bounds in (starts, ends)):
                found[layer.variable] = starts[0], ends[1]
    return found


class Sweep:
    """Of a term, or of its negative, on a case that has one variable."""

    def __init__(self, table: Events, case: Scope, term: Term, direction: int = 1) -> None:
        self.table, self.case, self.term, self.direction = table, case, term, direction
        self.spans = self.failures = self.answered = 0
        self._is_truth = False
        self.whole = ranges_of(case.cell).get(case.cell.variable) if case.cell.depth == 1 else None

    def is_possible(self) -> bool:
        """By a trial at one point."""
        if self.whole is None or not self.whole[1] - self.whole[0] > _NARROWEST * max(1, *map(abs, self.whole)):
            return False
        point = self.whole[0] + (self.whole[1] - self.whole[0]) * (math.sqrt(2) - 1)
        return self._span(point, point, {}).high < math.inf and self.table.most_trials > 0

    def _span(self, start: float, end: float, events: dict[Hashable, Event]) -> Span:
        self.spans, self.table.moving_events = self.spans + 1, dict(events)
        try:
            row = one_row(self.case, {self.case.cell.variable: (start, end)})
            numbers = self.table.number(self.term, row)
            found, self._is_truth = Bounds.of(numbers), numbers.is_truth
        except FAILURES:
            self.failures += 1
            return Span(start, end, -math.inf, math.inf, self.table.moving_events)
        found = found if self.direction > 0 else -found
        return Span(start, end, found.low[0], found.high[0], self.table.moving_events)

    def _first(self) -> Span:
        assert self.whole is not None
        return self._span(*self.whole, {})

    def _halves(self, span: Span, narrowest: float) -> list[Span]:
        """Cut at a short binary fraction, so that the ends of pieces are simple. Empty if it is not to be cut."""
        width, most = span.end - span.start, max(_LEAST_SPANS, _SPANS_PER_TRIAL * self.table.most_trials)
        # Each piece takes two spans. Only the work on those that get no answer is wasted.
        wasted = self.spans - 2 * self.answered
        if width < narrowest * max(1, abs(span.end)) or wasted > most or self.failures > _MOST_FAILURES:
            return []
        unit = 2.0 ** (math.frexp(width)[1] - 3)
        cut = round((span.start + width / 2) / unit) * unit
        return [self._span(span.start, cut, span.events), self._span(cut, span.end, span.events)]

    def highest(self, tolerance: float) -> tuple[float, float, Pieces[Extended]]:
        """Bounds on the supremum, within this relative tolerance if that is reached. Lower pieces answer -inf."""
        first, turns = self._first(), count()
        pending, done, floor = [(-first.high, next(turns), first)], list[Span](), first.low
        while pending and pending[0][2].high - floor > tolerance * _scale(floor):
            span = heapq.heappop(pending)[2]
            halves = self._halves(span, _NARROWEST)
            done += [] if halves else [span]
            for half in halves:
                floor = max(floor, half.low)
                heapq.heappush(pending, (-half.high, next(turns), half))
        spans = sorted([*done, *(span for _, _, span in pending)], key=lambda span: span.start)
        pieces: Pieces[Extended] = self._pieces((span, -math.inf if span.high < floor else None) for span in spans)
        return floor, max(span.high for span in spans), pieces

    def truth(self) -> Pieces[bool]:
        """After one false piece, all that matters of the others is that the term is defined. They then answer true."""
        if not self._is_truth:
            return []
        pending, done, is_refuted = [self._first()], list[tuple[Span, bool | None]](), False
        narrowest = max(_NARROWEST, 2 / (self.table.most_trials**2 + 500))
        while pending:
            span = pending.pop()
            if span.high < 1 / 2 or span.low > 1 / 2 or (is_refuted and span.high < math.inf):
                done.append((span, is_refuted or span.high > 1 / 2))
                is_refuted, self.answered = is_refuted or span.high < 1 / 2, self.answered + 1
            elif halves := self._halves(span, narrowest):
                pending += reversed(halves)
            else:
                done.append((span, None))
        are_idle = [is_refuted and answer is None and span.high < math.inf for span, answer in done]
        return self._pieces((span, idle or answer) for (span, answer), idle in zip(done, are_idle, strict=True))

    def _pieces(self, answers: Iterable[tuple[Span, T | None]]) -> Pieces[T]:
        runs = [(next(run)[0].start, answer) for answer, run in groupby(answers, key=lambda pair: pair[1])]
        whole, cuts = self.case.cell.interval, [fmpq(*start.as_integer_ratio()) for start, _ in runs[1:]]
        starts = [(whole.low, whole.low_closed), *((cut, True) for cut in cuts)]
        ends = [*((cut, False) for cut in cuts), (whole.high, whole.high_closed)]
        return [
            (Interval(low, high, low_closed, high_closed), answer)
            for (low, low_closed), (high, high_closed), (_, answer) in zip(starts, ends, runs, strict=True)
        ]


def _scale(height: float) -> float:
    """What a tolerance is relative to. Very small values vary over so many powers of ten that halving is slow."""
    return min(max(abs(height), _SMALLEST_SCALE), abs(1 - abs(height)) + 1e-5, 1)


def by_pieces(sweep: Callable[[Scope], Pieces[T]], exactly: Callable[[Scope], T]) -> Callable[[Scope], T]:
    """A function of a case, which first has the case cut into the pieces that a sweep gives, if it gives any."""
    answers: dict[Hashable, T | None] = {}

    def on_case(case: Scope) -> T:
        values = (*case.values(), truths(case.values()))
        cell: Cell | None = case.cell
        while cell is not None and (cell, values) not in answers:
            cell = cell.wider
        if cell is None:
            pieces = sweep(case) if case.cell.depth == 1 else []
            if len(pieces) > 1:
                answers.update({(case.cell.narrowed(interval), values): answer for interval, answer in pieces})
                raise Split(case.cell.variable, [interval for interval, _ in pieces])
            cell, answers[case.cell, values] = case.cell, pieces[0][1] if pieces else None
        answer = answers[cell, values]
        return exactly(case) if answer is None else answer

    return on_case
