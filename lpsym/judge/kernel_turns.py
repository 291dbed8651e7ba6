"""Turns for the kernel while the engine is taking long. Its arguments for every size serve for a large one too."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace

from lpsym.engine.arguments.any_size_theorems import ANY_SIZE, LONG_RANGE
from lpsym.engine.arguments.designs import is_one_optimum
from lpsym.engine.families import is_countable
from lpsym.engine.space.real_sizes import continuous_sizes
from lpsym.judge import certifying, describe
from lpsym.kernel.exponential.notions import NOTIONS
from lpsym.results import Explanation, Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Rejected, Undecided
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, has_endless_range, subterms, unwrapped

_LARGE_SAMPLE = 25
_SECONDS_FOR_A_LISTING, _FIRST_TURN = 0.25, 0.6
_TURNS = ((0.3, _FIRST_TURN), (3.0, 6.0))
"""After how many processor seconds each turn comes, and how many it may take."""
_SECONDS_FOR_SERIES = 3


class LongListing(Exception):
    """The engine is taking long over whole numbers that a condition bounds. A general argument may be quicker."""


class SettledMeanwhile(Exception):
    def __init__(self, result: Result) -> None:
        self.result = result


class Turns:
    """A pulse for the engine's work on one statement."""

    def __init__(self, statement: Statement, timeout: float) -> None:
        self._statement, self._most = statement, timeout / 4
        self._started, self._left = time.thread_time(), [] if is_one_optimum(statement) else list(_TURNS)

    def __call__(self) -> None:
        if not self._left or time.thread_time() - self._started < self._left[0][0]:
            return
        (_, seconds), *later = self._left
        self._left = []
        if continuous_sizes(self._statement.term) and later:
            # The engine is the likelier to have a general argument, so it keeps this turn.
            self._left = later
            return
        if has_endless_range(*self._statement.terms):
            raise LongListing
        with suppress(Undecided, Rejected):
            try:
                if _is_large(self._statement):
                    raise SettledMeanwhile(_settled_for_any_size(self._statement, min(seconds, self._most)))
            except certifying.KernelOutOfTime:
                self._left = later
        with suppress(Undecided, Rejected):
            if seconds == _FIRST_TURN and has_several_counts(self._statement):
                raise SettledMeanwhile(_proved(Certificate(self._statement, "proved"), _SECONDS_FOR_SERIES))


def has_several_counts(statement: Statement) -> bool:
    return sum(map(is_countable, subterms(*statement.terms))) > 1


def quickly_certified(result: Result, seconds: float) -> Result | None:
    """The engine's proof of a large claim, checked outcome by outcome if that is quick, or else for any size."""
    if result.certificate is None or result.verdict != "proved" or not _is_large(result.statement):
        return None
    attempts = (result.certificate, _SECONDS_FOR_A_LISTING), (_for_any_size(result.statement), _FIRST_TURN)
    for certificate, most in attempts:
        with suppress(Undecided, Rejected):
            return replace(result, certificate=certifying.with_argument(certificate, min(most, seconds / 4)))
    return None


def _is_large(statement: Statement) -> bool:
    """A guess from its numerals, which decides only what is tried."""
    free = statement.term.reads - {name for name, _ in statement.settings}
    if any(name.op == "constant" and _mentions(name.args[0], LONG_RANGE) for name in free):
        return True
    notions = [term for term in subterms(statement.term) if term.op in NOTIONS]
    designs = [term.args[0] for term in subterms(*notions) if term.op == "random" and term.args[0].op != "table"]
    return any(_mentions(design, _LARGE_SAMPLE) or any(map(is_countable, subterms(design))) for design in designs)


def _mentions(term: Term, least: int) -> bool:
    """Whether a whole number of at least this size stands in it."""
    numerals = (part.text for part in subterms(term) if part.op == "number" and part.text.isdigit())
    return any(len(digits) > len(str(least)) or int(digits) >= least for digits in numerals)


def _proved(certificate: Certificate, seconds: float) -> Result:
    statement = certificate.statement
    return Result(statement, "proved", certifying.with_argument(certificate, seconds), scope=describe.scope(statement))


def _for_any_size(statement: Statement) -> Certificate:
    return Certificate(statement, "proved", hints=({"rule": ANY_SIZE},))


def _settled_for_any_size(statement: Statement, seconds: float) -> Result:
    """A proof, or the refutation of `estimable`. What else is false is left to the engine, which finds a witness."""
    certificate = _for_any_size(statement)
    try:
        return _proved(certificate, seconds)
    except Rejected:
        if (claim := unwrapped(statement.term)).op != "estimable" or claim.reads:
            raise
    refutation = certifying.with_argument(replace(certificate, verdict="refuted"), seconds)
    if any(isinstance(step, dict) and step["rule"] == "unbiased" for step in refutation.argument or ()):
        sentence = "each expectation is a polynomial of bounded degree in the parameters, and the target is not"
    else:
        sentence = "each expectation stays bounded at one end of the parameter's range, and the target does not"
    return Result(statement, "refuted", refutation, explanations=(Explanation("not_estimable", sentence),))
