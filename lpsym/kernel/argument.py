"""The argument of a certificate: a set of steps, each of which answers one question of one rule.

A rule that needs help names what it is about, and gets the hint filed under that name, or the empty hint. It believes
nothing in a hint. So the steps may come in any order, and from any source.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, TypeVar, cast

from .errors import Beyond, Interruption, Rejected, Unproved

T = TypeVar("T")
Hint: TypeAlias = Mapping[str, object]

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def canonical(data: object) -> str:
    """JSON data as text that is equal exactly when the data are: in ASCII, with sorted keys and no spaces."""
    return _ENCODER.encode(data)


@dataclass
class Question:
    rule: str
    about: Callable[[], object]
    problem: object
    """What the rule is working on, for a program that looks for hints."""
    failure: Unproved | None = None
    """Why the last hint did not do."""

    @cached_property
    def key(self) -> str:
        return canonical(self.about())


class Argument:
    """The steps of a certificate. A program that writes certificates overrides the methods."""

    def __init__(self) -> None:
        self.hints: dict[str, dict[str, Hint]] = {}
        """By rule, and then by what the step is about."""
        self.memory: dict[Hashable, object] = {}

    def offers(self, question: Question) -> Iterator[Hint]:
        """The hints to try. A certificate has one."""
        yield self.hints[question.rule].get(question.key, {}) if question.rule in self.hints else {}

    def passed(self, question: Question, hint: Hint) -> None:
        """Hears that a hint has passed its check, or has led to an interruption."""

    def announce(self, operations: int) -> None:
        """Hears of a long loop before it starts, and may raise to abandon the whole check."""

    def report(self, progress: object) -> None:
        """Hears how far a recursion has come, and may raise likewise."""


_current: ContextVar[Argument] = ContextVar("argument")


@contextmanager
def following(argument: Argument) -> Iterator[None]:
    token = _current.set(argument)
    try:
        yield
    finally:
        _current.reset(token)


def step(rule: str, about: Callable[[], object], check: Callable[[Hint], T], problem: object) -> T:
    """What `check` makes of the hint. A result only ever comes out of a check that has run to its end."""
    argument, question = _current.get(), Question(rule, about, problem)
    for hint in argument.offers(question):
        try:
            result = check(hint)
        except Unproved as failure:
            question.failure = failure
        except Interruption:
            # A replay must get as far, so it needs this hint too.
            argument.passed(question, hint)
            raise
        else:
            argument.passed(question, hint)
            return result
    raise question.failure or Beyond(f"the certificate lacks a step by the rule {rule!r}")


def remembered(
    key: Hashable, compute: Callable[[], T], keep: Callable[[T], bool] = lambda _: True, meanwhile: T | None = None
) -> T:
    """The key must determine the result, and no result is None. `meanwhile` stands in for it while it is computed."""
    memory = _current.get().memory
    if (known := memory.get(key)) is not None:
        return cast(T, known)
    if meanwhile is None:
        found = compute()
    else:
        memory[key] = meanwhile
        try:
            found = compute()
        finally:
            del memory[key]
    if keep(found):
        memory[key] = found
    return found


def announce(operations: int) -> None:
    _current.get().announce(operations)


def report(progress: object) -> None:
    _current.get().report(progress)


def as_list(data: object, length: int | None = None) -> list[object]:
    if not isinstance(data, list):
        raise Rejected("a step has something else where a list belongs")
    if length not in (None, len(data)):
        raise Rejected(f"a step has {len(data)} entries where {length} are needed")
    return data


def as_pairs(data: object) -> list[tuple[object, object]]:
    return [(pair[0], pair[1]) for pair in (as_list(entry, 2) for entry in as_list(data))]


def as_fields(data: object) -> Hint:
    if not isinstance(data, dict):
        raise Rejected("a step has something else where an object belongs")
    return data


def as_count(data: object, most: int) -> int:
    if type(data) is not int or not 0 <= data <= most:
        raise Rejected(f"a step has something else where a whole number from 0 to {most} belongs")
    return data
