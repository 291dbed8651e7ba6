"""The kernel's work on a statement, overheard: each step that passes, with what its rule was working on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from lpsym.engine.arguments.dispatch import OutOfTime, Search
from lpsym.judge.certifying import find_argument
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.errors import KernelError
from lpsym.kernel.verdicts import verify
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import LpsymError
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply

T = TypeVar("T")
SECONDS = 1.5
"""For one replay, value or line."""
FAILURES = (KernelError, OutOfTime, LpsymError)
"""Each means only that a passage cannot be written."""


class _Overhearing(Search):
    def __init__(self, rule: str, hear: Callable[[Question, Hint], object], by_theorem: bool) -> None:
        super().__init__([], SECONDS)
        self._rule, self._hear, self._by_theorem, self._is_busy = rule, hear, by_theorem, False
        self.heard: list[Any] = []

    def offers(self, question: Question) -> Iterator[Hint]:
        if self._by_theorem and question.rule == "exponential_family":
            return iter([{"applies": True}])
        return super().offers(question)

    def passed(self, question: Question, hint: Hint) -> None:
        super().passed(question, hint)
        # Writing a step down may put further questions, which are no part of the argument.
        if question.rule == self._rule and not self._is_busy:
            self._is_busy = True
            with suppress(*FAILURES):
                self.heard.append(self._hear(question, hint))
            self._is_busy = False


def hints(certificate: Certificate, rule: str) -> list[Any]:
    steps: Any = certificate.argument or ()
    return [step["by"] for step in steps if isinstance(step, dict) and step["rule"] == rule]


def overheard(
    certificate: Certificate, rule: str, hear: Callable[[Question, Hint], T | None], *, by_theorem: bool = False
) -> list[T]:
    """What `hear` makes of each step by one rule. Nothing, unless the verdict holds.

    Steps that the certificate lacks are sought. `by_theorem` uses an exponential family in place of a listing.
    """
    fields, search = certificate.fields(), _Overhearing(rule, hear, by_theorem)
    try:
        search.hints = read_argument(fields).hints
        verify(read_claim(fields), search)
    except FAILURES:
        return []
    return [each for each in search.heard if each is not None]


def is_proved_by_kernel(statement: Statement) -> bool:
    """A comparison of random variables must hold at every possible outcome."""
    steps = statement.term.args if statement.term.op == "derivation" else (statement.term,)
    statement = replace(statement, term=Term("derivation", [apply("always", x) if x.randoms else x for x in steps]))
    try:
        find_argument(Certificate(statement, "proved").fields(), (), SECONDS)
    except FAILURES:
        return False
    return True
