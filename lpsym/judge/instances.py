"""The instances of a statement about infinitely many whole numbers, which the engine decides by definition."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from lpsym.engine.checker import Checker
from lpsym.engine.evaluation.values import as_term
from lpsym.engine.search.advisor import advise
from lpsym.engine.search.witnesses import Witness
from lpsym.engine.space.allowed_values import Space, is_discrete, is_endless
from lpsym.judge.describe import is_too_large
from lpsym.judge.probing import Overdue, pulsing
from lpsym.results import Result
from lpsym.statements.errors import LpsymError, NoValueLeft
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, in_order

_GROWTH = 4
_SECONDS_FOR_THE_FIRST = 2.0


class Judge(Protocol):
    """What is needed of the judge that passes such a statement on."""

    checker: Checker
    values: bool
    require_kernel: bool
    timeout: float

    def decide(self, statement: Statement) -> Result: ...

    def propose(self, statement: Statement, *, is_model_sound: bool = False) -> Result: ...


class Instances:
    """An instance sets each free name whose domain is endless. They are taken in rounds: the k-th adds those in which
    each such name has one of its first k values."""

    def __init__(self, judge: Judge, statement: Statement) -> None:
        self._judge, self.statement = judge, statement
        space = judge.checker.space(statement, statement.term)
        needed = {each for name in space.unknowns if is_endless(name) for each in name.reads}
        self.names = in_order(name for name in space.unknowns if name in needed)
        later = set(space.unknowns) - needed
        self._space = Space(space.scope, self.names, [x for x in space.conditions if x.reads.isdisjoint(later)])
        self._rounds = 0
        self._tried: set[Witness] = set()
        self._holding: list[Witness] = []
        """Those of the rounds before the first in which one was not proved."""
        self._has_gap = False

    def first_fault(self, rounds: int, seconds: float) -> Result | None:
        """A refutation or an error, in one of the next rounds up to this one."""
        if not self.names or not all(map(is_discrete, self.names)):
            return None
        deadline, spent = time.thread_time() + seconds, 0.0
        try:
            # A long call into FLINT cannot be cut short, so a round starts only if there is time for it to be slower.
            while self._rounds < rounds and (started := time.thread_time()) + _GROWTH * spent < deadline:
                for instance in self._new_ones(self._rounds + 1):
                    result = self.decided(instance, deadline + _SECONDS_FOR_THE_FIRST * (not self._tried))
                    self._tried.add(instance)
                    if result and result.verdict in ("refuted", "error"):
                        return result
                    self._has_gap |= result is not None and result.verdict != "proved"
                self._rounds, spent = self._rounds + 1, time.thread_time() - started
                self._holding = self._holding if self._has_gap else list(self._tried)
        except Overdue:
            # What was abandoned may have left a half-made entry behind.
            self._judge.checker = Checker(advise)
        return None

    def _new_ones(self, reach: int) -> Iterator[Witness]:
        try:
            found = self._space.first(reach).cases(lambda case: tuple((x, as_term(case[x])) for x in self.names))
        except LpsymError:
            found = []
        return (instance for instance in found if instance not in self._tried)

    def decided(self, instance: Witness, deadline: float) -> Result | None:
        """What the instance says of the whole statement, or None if the conditions exclude it. Raises Overdue."""
        judge, narrowed = self._judge, replace(self.statement, settings=(*self.statement.settings, *instance))

        def pulse() -> None:
            if time.thread_time() > deadline:
                raise Overdue

        pulse()
        values, judge.values = judge.values, False
        try:
            with pulsing(judge.checker, pulse):
                result = judge.propose(narrowed)
                if result.verdict == "error" and self._is_excluded(narrowed):
                    return None
        finally:
            judge.values = values
        return self._widened(result, instance)

    def _is_excluded(self, narrowed: Statement) -> bool:
        try:
            self._judge.checker.space(narrowed, narrowed.term).find(lambda _: True)
        except LpsymError as error:
            return isinstance(error, NoValueLeft)
        return False

    def _widened(self, result: Result, instance: Witness) -> Result:
        statement = self.statement
        if result.verdict == "error":
            if is_too_large(result):
                return Result(statement, "undecided", reason=result.reason)
            return replace(result, statement=statement, reason=f"with {_written(instance)}, {result.reason}")
        if result.verdict != "refuted" or result.certificate is None:
            return result
        values = dict((*instance, *result.certificate.witness))
        witness = tuple((name, values[name]) for name in in_order(values))
        return replace(
            result,
            statement=statement,
            certificate=replace(result.certificate, statement=statement, witness=witness),
            witness={name.text: value for name, value in witness} | result.witness,
        )

    def covered(self) -> str:
        """In words, the instances at which the statement is known to hold."""
        if not self._holding:
            return ""
        columns = {name: {dict(instance)[name] for instance in self._holding} for name in self.names}
        names = [name for name in self.names if is_endless(name)]
        if len(self.names) > 1 and math.prod(map(len, columns.values())) != len(self._holding):
            return f"it holds at the first {len(self._holding)} values of ({', '.join(map(str, self.names))})"
        return "it holds for " + " and ".join(_extent(name, columns[name]) for name in names)


def _written(instance: Witness) -> str:
    return " and ".join(f"{name} = {value}" for name, value in instance)


def _extent(name: Term, values: set[Term]) -> str:
    numbers = [int(str(value)) for value in values]
    return f"{name} up to {max(numbers)}" if min(numbers) >= 0 else f"{name} from {min(numbers)} to {max(numbers)}"
