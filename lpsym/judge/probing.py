"""Pulses, which cut a long evaluation short: at a deadline, or when a single point refutes the claim."""

import contextvars
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain

from lpsym.algebra.errors import InvalidInput, Undecided
from lpsym.checker.rules import Checker, Survey
from lpsym.model.scope import Scope
from lpsym.model.space import Space
from lpsym.model.statement import Statement
from lpsym.model.terms import Term
from lpsym.provers.advisor import advise
from lpsym.provers.witnesses import Witness, guesses, witnesses

PATIENCE = 2.0
"""Seconds before the first points are tried. More are tried each time that the wait has doubled."""
_SHARE = 0.2


class FalseAt(Exception):
    def __init__(self, witness: Witness) -> None:
        self.witness = witness


class Overdue(Exception):
    pass


@contextmanager
def pulsing(checker: Checker, pulse: Callable[[], None]) -> Iterator[None]:
    advice = checker.cell.advice
    idle, advice.pulse = advice.pulse, pulse
    try:
        yield
    finally:
        advice.pulse = idle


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
            witness = contextvars.Context().run(self._false_point, now + _SHARE * max(waited, 1))
        except (InvalidInput, Undecided):
            # An undefined value leaves no verdict, and the survey will name it.
            self._next_turn = math.inf
            return
        if witness is not None:
            raise FalseAt(witness)

    def _false_point(self, deadline: float) -> Witness | None:
        """It goes on past the first, in case the claim is undefined at another."""
        checker, found = Checker(advise), None
        self._guesses = self._guesses or guesses(Checker(advise).space(self._statement, self._proposition))
        checker.cell.advice.pulse = until(deadline)
        for witness in chain(witnesses(self._seen) if self._seen else (), self._guesses):
            try:
                checker.refute(self._statement, self._proposition, witness)
                found = witness if found is None else found
            except (Undecided, Overdue):
                pass
            if time.monotonic() > deadline:
                break
        return found
