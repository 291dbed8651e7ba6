"""Statements judged in worker processes."""

from __future__ import annotations

import io
import math
import os
import pickle
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Sequence
from typing import Any, Literal, NamedTuple

from lpsym.judge.decide import Judge
from lpsym.processes import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Limits, Unfinished, Worker, finished
from lpsym.results import Result
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, subterms

DEFAULT_LIMITS = Limits(DEFAULT_SECONDS, DEFAULT_MEGABYTES)
_SHORTEST_ALLOWANCE = 0.01


class Task(NamedTuple):
    action: Literal["decide", "show", "validate"] | Callable[[Judge, Statement], Any]
    """`validate` checks the distribution or the domain of the name that is the statement's term.

    What a function returns comes back in place of a result, unless it fails or runs out of time.
    """
    statement: Statement
    group: int = 0
    """Tasks of one group, such as a file, share a judge and so its cache."""
    values: bool = True
    """Whether a verdict comes with the value of the claim's left side."""
    require_kernel: bool = False
    """Whether a verdict that is the engine's alone comes back as undecided."""


Progress = Callable[[int, float], None]
"""It hears which task is awaited, and for how many seconds that has run."""


def run(task: Task, timeout: float = DEFAULT_SECONDS) -> Result | None:
    """One task under a time limit. Only a sound distribution gives None."""
    [result] = run_all([task], limits=Limits(timeout, math.inf))
    return result


def run_all(
    tasks: Sequence[Task], *, jobs: int = 1, limits: Limits = DEFAULT_LIMITS, progress: Progress | None = None
) -> Generator[Result | None, None, None]:
    """Each task's result, in order and as soon as it is known. Closing the generator ends the workers.

    The limits are for each task, except that the `validate` tasks of a group share one allowance of time.
    """
    pool = _Pool(tasks, jobs, limits)
    try:
        for index in range(len(tasks)):
            while index not in pool.results:
                pool.step()
                if progress and index not in pool.results:
                    progress(index, pool.seconds_on(index))
            yield pool.results.pop(index)
    finally:
        pool.close()


class _Allowance:
    """The time that a file's declarations share. Each may take half of what is left, so the later ones get a turn."""

    def __init__(self, seconds: float) -> None:
        self._left = seconds
        self._unfinished: set[Term] = set()

    def seconds_for(self, name: Term) -> float:
        """Zero where the time is used up, or the declaration is built on one that did not finish."""
        is_hopeless = self._unfinished and not self._unfinished.isdisjoint(subterms(name))
        return 0 if is_hopeless or self._left < 2 * _SHORTEST_ALLOWANCE else round(self._left / 2, 2)

    def charge(self, name: Term, seconds: float, *, is_finished: bool) -> None:
        self._left = max(self._left - seconds, self._left / 2)
        if not is_finished:
            self._unfinished.add(name)


class _Pool:
    def __init__(self, tasks: Sequence[Task], jobs: int, limits: Limits) -> None:
        self.results: dict[int, Result | None] = {}
        self._tasks, self._limits = tasks, limits
        self._workers = [Worker(_Judging(tasks, limits.seconds)) for _ in range(min(jobs, len(tasks)))]
        self._latest: dict[Worker, int] = {}
        self._allowances: dict[int, _Allowance] = defaultdict(lambda: _Allowance(limits.seconds))
        self._waiting: dict[int, deque[int]] = {}
        for index, task in enumerate(tasks):
            self._waiting.setdefault(task.group, deque()).append(index)

    def step(self) -> None:
        """Wait a moment for the workers, and take what they have."""
        self._hand_out()
        for worker, outcome in finished(self._workers):
            index, is_finished = self._latest[worker], not isinstance(outcome, Unfinished)
            task = self._tasks[index]
            packed, seconds = outcome
            self.results[index] = _unpack(packed, task.statement) if is_finished else _undecided(task, outcome)
            if task.action == "validate":
                self._allowances[task.group].charge(task.statement.term, seconds, is_finished=is_finished)
        self._hand_out()

    def seconds_on(self, index: int) -> float:
        return next((worker.seconds for worker, latest in self._latest.items() if latest == index), 0.0)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _hand_out(self) -> None:
        for worker in self._workers:
            while self._waiting and not worker.is_busy:
                self._start(worker, self._next_for(worker))

    def _next_for(self, worker: Worker) -> int:
        """A worker keeps to the group that it has cached, then takes one that nobody has, then helps out."""
        groups = {each: self._tasks[index].group for each, index in self._latest.items()}
        own = groups.pop(worker, None)
        group = min(self._waiting, key=lambda group: (group != own, group in groups.values()))
        index = self._waiting[group].popleft()
        if not self._waiting[group]:
            del self._waiting[group]
        return index

    def _start(self, worker: Worker, index: int) -> None:
        task, limits = self._tasks[index], self._limits
        if task.action == "validate":
            limits = limits._replace(seconds=self._allowances[task.group].seconds_for(task.statement.term))
        if limits.seconds:
            self._latest[worker] = index
            worker.ask(index, limits)
        else:
            self.results[index] = _undecided(task, Unfinished("no time was left for it: allow more with --timeout", 0))


def _undecided(task: Task, unfinished: Unfinished) -> Result:
    return Result(task.statement, "undecided", reason=unfinished.reason, seconds=unfinished.seconds)


class _Judging:
    """What a worker does with a task's number. It answers with the packed result and the seconds that it took."""

    def __init__(self, tasks: Sequence[Task], timeout: float) -> None:
        self._tasks, self._timeout = tasks, timeout
        self._judges: dict[int, Judge] = {}

    def __call__(self, index: int) -> tuple[bytes, float]:
        task, started = self._tasks[index], time.monotonic()
        if not self._judges and sys.__stdout__ and sys.__stderr__:
            # FLINT prints its last words to standard output, where they would spoil --json.
            os.dup2(2, 1)
        if task.group not in self._judges:
            self._judges = {task.group: Judge(timeout=self._timeout)}
        judge = self._judges[task.group]
        judge.values, judge.require_kernel = task.values, task.require_kernel
        return _attempt(judge, task), time.monotonic() - started


def _attempt(judge: Judge, task: Task) -> bytes:
    statement, started = task.statement, time.monotonic()
    try:
        if callable(task.action):
            return _pack(task.action(judge, statement), statement)
        if task.action == "validate":
            return _pack(judge.validate(statement.term, statement.assumptions), statement)
        return _pack(judge.show(statement) if task.action == "show" else judge.decide(statement), statement)
    except MemoryError:
        reason = "it ran out of memory"
    except Exception as error:
        reason = f"lpsym failed on it, which is a bug to report ({type(error).__name__}: {error})"
    return _pack(Result(statement, "undecided", reason=reason, seconds=time.monotonic() - started), statement)


def _shared(statement: Statement) -> list[object]:
    """What both processes have already, so that a large model is not sent back with every result."""
    return [statement, *statement.terms]


def _pack(result: Result | None, statement: Statement) -> bytes:
    positions = {id(part): position for position, part in enumerate(_shared(statement))}

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            return positions.get(id(part))

    Pickler(stream := io.BytesIO()).dump(result)
    return stream.getvalue()


def _unpack(packed: bytes, statement: Statement) -> Result | None:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, position: int) -> object:
            return _shared(statement)[position]

    result: Result | None = Unpickler(io.BytesIO(packed)).load()
    return result
