"""How long the kernel will take over a test or an interval, so that a check which cannot end in time is not begun.

A forecast is announced to the search, which gives up if it is past the time left. So it affects no verdict.
"""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from lpsym.engine.arguments.dispatch import OPERATIONS_PER_SECOND, OutOfTime, Search
from lpsym.engine.arguments.merging import FEW_OUTCOMES, suits_table, words_in
from lpsym.engine.arguments.whole_cuts import Cut
from lpsym.engine.tabulation.suitability import IRRATIONAL, NESTED
from lpsym.kernel.argument import Hint, following, remembered
from lpsym.kernel.balls import DEFAULT_BITS, ball
from lpsym.kernel.errors import KernelError
from lpsym.kernel.expectation import law_of_variable
from lpsym.kernel.formulas import Extended, Variable, Whole, variables_of
from lpsym.kernel.laws import Plan
from lpsym.kernel.limits import OUTCOMES
from lpsym.kernel.scopes import Scope
from lpsym.kernel.terms import Term, with_parents

_FEW, _FEW_IF_CHEAP = 24, 4000
_SHARES = (0.5, 0.4, 0.6)
"""Where the outcomes that are tried stand among all."""
_SECONDS_FOR_A_TRIAL = 0.1
_SECONDS_TO_SET_A_PACE = 0.25
_MARGIN = 1.5
"""A check that is forecast to end only just in time most often does not."""
_SECONDS_FOR_A_CASE = 2e-4
"""The least for one outcome on one piece of an interval."""
_SECONDS_FOR_A_PEAK = 4e-3
"""Roughly, for each outcome of two counts, to bound a probability by its value at an algebraic number."""
_CUTS_BEFORE_COUNTING = 2
_PASSES_FOR_A_SUPREMUM = 4
"""One finds the formula on each piece, and slower ones find the highest point and compare the pieces with it."""


@contextmanager
def maximising(search: Search) -> Iterator[None]:
    """While a quantity is evaluated for the sake of its supremum."""
    outer, search.memory[maximising] = search.memory.get(maximising), True
    try:
        yield
    finally:
        search.memory[maximising] = outer


class Forecast:
    """For the mean of one expression in one or two counts, which may be asked on many pieces of an interval."""

    def __init__(self, search: Search, expression: Term) -> None:
        self._search, self._expression = search, expression
        self._is_costly = not (NESTED | IRRATIONAL).isdisjoint(words_in(expression))
        self._suits_table = suits_table(expression)
        self._tried = 0
        """The most outcomes for which a trial has been made."""
        self._passage: _Passage | None = None

    @staticmethod
    def of(search: Search, expression: Term) -> Forecast:
        return remembered((Forecast, expression), lambda: Forecast(search, expression))

    def plans(self, scope: Scope) -> Iterator[Hint]:
        """A table, if that suits. The caller goes on to list the outcomes, unless that is hopeless."""
        is_maximising = self._search.memory.get(maximising)
        if passage := self._search.memory.get(_Passage):
            assert isinstance(passage, _Passage)
            self._announce(passage.seconds_left(scope, _PASSES_FOR_A_SUPREMUM if is_maximising else 1))
        needs_peak = is_maximising and len(self._expression.randoms) > 1 and scope.variables()
        outcomes = self._middle(scope, 0.5)[1] if self._is_costly or needs_peak else 0
        if outcomes <= (_FEW if self._is_costly else _FEW_IF_CHEAP):
            return
        if needs_peak:
            self._announce(outcomes * _SECONDS_FOR_A_PEAK)
        if self._suits_table and FEW_OUTCOMES < outcomes <= OUTCOMES:
            yield {"tabulate": True}
        is_outermost = not any(name.op == "random" for name in scope)
        if is_outermost and outcomes > self._tried and outcomes <= OUTCOMES:
            self._tried = outcomes
            self._announce(outcomes * self._seconds_for_one(scope, outcomes) * _MARGIN)

    def note(self, scope: Scope, cut: Cut | None) -> None:
        """Hears that the mean was not found for want of this cut. Most often each outcome then needs two."""
        if not cut or isinstance(cut.variable, Whole) or cut.variable not in scope.variables().values():
            return
        low, high = _ends(cut.variable)
        if any(name.op == "random" for name in scope) and self._search.memory.get(_Passage):
            return
        if not (self._passage and self._passage.holds(cut.variable)):
            if not 0 <= low < high <= 1:
                return
            self._passage = _Passage(cut.variable, self._middle(scope, 0.5)[1])
        self._search.memory[_Passage] = passage = self._passage
        passage.cuts += 1
        if passage.cuts == _CUTS_BEFORE_COUNTING:
            self._announce(passage.pieces * passage.outcomes * _SECONDS_FOR_A_CASE)

    def _announce(self, seconds: float) -> None:
        self._search.announce(int(seconds * OPERATIONS_PER_SECOND))

    def _middle(self, scope: Scope, share: float) -> tuple[Scope, int]:
        """A scope with one outcome drawn, and about how many there are. That is 0 if they cannot be listed."""
        outcomes = 1
        try:
            for variable in with_parents(self._expression.randoms):
                law = law_of_variable(scope, variable, Plan(longest=OUTCOMES))
                scope = scope.with_values([(variable, law.outcomes[int(law.size * share)])])
                outcomes *= law.size
        except KernelError:
            return scope, 0
        return scope, outcomes

    def _seconds_for_one(self, scope: Scope, outcomes: int) -> float:
        """The least of a few trials, since the first may do work that the others share."""
        trial, least = self._search.aside(), _SECONDS_FOR_A_TRIAL
        for drawn in (self._middle(scope, share)[0] for share in _SHARES):
            trial.allow(_SECONDS_FOR_A_TRIAL)
            start = time.thread_time()
            try:
                with following(trial):
                    drawn.value(self._expression)
            except KernelError:
                return 0
            except OutOfTime:
                continue
            least = min(least, time.thread_time() - start)
            if least * outcomes < _SECONDS_TO_SET_A_PACE:
                break
        return least


class _Passage:
    """The kernel goes through the pieces of an interval from left to right."""

    def __init__(self, variable: Variable, outcomes: int) -> None:
        self.name, (self.low, self.high), self.outcomes = variable.name, _ends(variable), outcomes
        self.pieces = max(1, 2 * outcomes * (self.high - self.low))
        self.start, self.reached, self.cuts = time.thread_time(), self.low, 0

    def holds(self, variable: Variable) -> bool:
        """Whether its interval is a piece that is still to be passed."""
        low, high = _ends(variable)
        return variable.name == self.name and self.reached <= low <= high <= self.high

    def seconds_left(self, scope: Scope, passes: float) -> float:
        variable = scope.variables().get(self.name)
        if variable is None or not self.holds(variable) or self.cuts < _CUTS_BEFORE_COUNTING:
            return 0
        self.reached, spent = _ends(variable)[0], time.thread_time() - self.start
        done = max((self.reached - self.low) / (self.high - self.low), 1 / self.pieces)
        return spent * (passes / done - 1) * _MARGIN if spent > _SECONDS_TO_SET_A_PACE else 0


def _ends(variable: Variable) -> tuple[float, float]:
    def near(end: Extended) -> float:
        return end if isinstance(end, float) else math.nan if variables_of(end) else float(ball(end, DEFAULT_BITS))

    return near(variable.interval.low), near(variable.interval.high)
