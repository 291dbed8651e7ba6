"""Pulses, which cut a long evaluation short: at a deadline, or when a single point refutes the claim.

A claim that is undefined anywhere is an error. So a point refutes it only once it is known to be defined everywhere.
"""

import contextvars
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain

from lpsym.engine.checker import Checker, Survey
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.laws.definedness import Kinds, kinds_of
from lpsym.engine.search.advisor import advise
from lpsym.engine.search.witnesses import Witness, guesses, witnesses
from lpsym.engine.space.allowed_values import Space
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term

PATIENCE = 2.0
"""Seconds before the first points are tried. More are tried each time that the wait has doubled."""
GRACE = 20.0
"""Seconds that a survey may take, if a false point is known, to find out whether the claim is defined everywhere."""
_SHARE = 0.2


class FalseAt(Exception):
    def __init__(self, witness: Witness, *, is_defined: bool) -> None:
        self.witness, self.is_defined = witness, is_defined


class Overdue(Exception):
    pass


@contextmanager
def pulsing(checker: Checker, pulse: Callable[[], None]) -> Iterator[None]:
    advice = checker.cell.advice
    outer = advice.pulse

    def both() -> None:
        outer()
        pulse()

    advice.pulse = both
    try:
        yield
    finally:
        advice.pulse = outer


def until(deadline: float) -> Callable[[], None]:
    def pulse() -> None:
        if time.monotonic() > deadline:
            raise Overdue

    return pulse


class Probe:
    """Tries points beside a survey that is taking long, and ends it with `FalseAt`."""

    def __init__(self, statement: Statement, proposition: Term) -> None:
        self._statement, self._proposition = statement, proposition
        self._start = time.monotonic()
        self._next_turn = self._start + PATIENCE
        self._guesses: Iterator[Witness] | None = None
        self._seen: Survey | None = None
        self._last_turn = self._start + GRACE
        self._may_show_defined = True
        self.witness: Witness | None = None
        """A point at which the claim is false."""

    def note(self, space: Space, false: Scope) -> None:
        """A case on which the survey found the claim false."""
        self._seen = self._seen or Survey(space)
        self._seen.false.append(false)

    def __call__(self) -> None:
        if (now := time.monotonic()) < self._next_turn or not self._proposition.reads:
            return
        waited = now - self._start
        self._next_turn = now + waited
        try:
            if self.witness is None:
                self.witness = contextvars.Context().run(self._false_point, now + _SHARE * max(waited, 1))
        except (InvalidInput, Undecided):
            # An undefined value leaves no verdict, and the survey will name it.
            self._next_turn = math.inf
            return
        if self.witness is not None:
            is_defined = contextvars.Context().run(self._is_defined, time.monotonic() + max(waited / 2, 1))
            if is_defined or now >= self._last_turn:
                raise FalseAt(self.witness, is_defined=is_defined)
            self._next_turn = min(self._next_turn, self._last_turn)

    def _is_defined(self, deadline: float) -> bool:
        """True only if the survey would meet no undefined value."""
        checker = Checker(advise)
        checker.cell.advice.pulse = until(deadline)
        try:
            if self._may_show_defined:
                checker.cited(self._statement)
                space = checker.space(self._statement, self._proposition)
                self._may_show_defined = all(
                    space.cases(lambda case: kinds_of(case, self._proposition) in Kinds.CONDITION)
                )
        except Overdue:
            return False
        except (InvalidInput, Undecided):
            self._may_show_defined = False
        return self._may_show_defined

    def _false_point(self, deadline: float) -> Witness | None:
        checker = Checker(advise)
        self._guesses = self._guesses or guesses(Checker(advise).space(self._statement, self._proposition))
        checker.cell.advice.pulse = until(deadline)
        for witness in chain(witnesses(self._seen) if self._seen else (), self._guesses):
            with suppress(Undecided, Overdue):
                checker.refute(self._statement, self._proposition, witness)
                return witness
            if time.monotonic() > deadline:
                break
        return None
