"""Statements judged in worker processes.

A long call into FLINT cannot be interrupted, so the time limit is kept by killing the worker.
"""

from __future__ import annotations

import contextlib
import io
import multiprocessing
import os
import pickle
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, Literal, NamedTuple

from lpsym.judge.decide import Judge
from lpsym.model.statement import Statement
from lpsym.results import Result

DEFAULT_TIMEOUT = 60.0
_TICK = 0.25
_GRACE = 2.0
_CONTEXT: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")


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


Progress = Callable[[int, float], None]
"""It hears which task is awaited, and for how many seconds that has run."""


def run(task: Task, timeout: float = DEFAULT_TIMEOUT) -> Result | None:
    """One task under a time limit. Only a sound distribution gives None."""
    [result] = run_all([task], timeout=timeout)
    return result


def run_all(
    tasks: Sequence[Task],
    *,
    jobs: int = 1,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Generator[Result | None, None, None]:
    """Each task's result, in order and as soon as it is known. Closing the generator ends the workers."""
    pool = _Pool(tasks, jobs, timeout)
    try:
        for index in range(len(tasks)):
            while index not in pool.results:
                pool.step()
                if progress and index not in pool.results:
                    progress(index, pool.seconds_on(index))
            yield pool.results.pop(index)
    finally:
        pool.close()


class _Pool:
    def __init__(self, tasks: Sequence[Task], jobs: int, timeout: float) -> None:
        self.results: dict[int, Result | None] = {}
        self._tasks, self._jobs, self._timeout = tasks, jobs, timeout
        self._workers: list[_Worker] = []
        self._waiting: dict[int, deque[int]] = {}
        for index, task in enumerate(tasks):
            self._waiting.setdefault(task.group, deque()).append(index)

    def step(self) -> None:
        """Wait a moment for the workers, and take what they have."""
        self._hand_out()
        busy = [worker for worker in self._workers if worker.index is not None]
        patience = min(_TICK, *(self._timeout - worker.seconds for worker in busy))
        ready = wait([worker.connection for worker in busy], max(patience, 0))
        for worker in busy:
            if worker.connection in ready or worker.seconds >= self._timeout:
                self._collect(worker)
        self._hand_out()

    def seconds_on(self, index: int) -> float:
        return next((worker.seconds for worker in self._workers if worker.index == index), 0.0)

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def _hand_out(self) -> None:
        while self._waiting:
            worker = next((worker for worker in self._workers if worker.index is None), None)
            if worker is None and len(self._workers) >= self._jobs:
                return
            if worker is None:
                self._workers.append(worker := _Worker(self._tasks, self._timeout))
            # A worker keeps to the group that it has cached, then takes one that nobody has, then helps out.
            others = {other.group for other in self._workers if other is not worker}
            group = min(self._waiting, key=lambda group: (group != worker.group, group in others))
            worker.start(self._waiting[group].popleft(), group)
            if not self._waiting[group]:
                del self._waiting[group]

    def _collect(self, worker: _Worker) -> None:
        index, worker.index = worker.index or 0, None
        statement = self._tasks[index].statement
        with contextlib.suppress(EOFError, OSError):
            if worker.connection.poll():
                self.results[index] = _unpack(worker.connection.recv_bytes(), statement)
                return
        self._workers.remove(worker)
        worker.stop()
        if worker.seconds >= self._timeout:
            reason = f"it ran out of time after {self._timeout:g} s: allow more with --timeout"
        else:
            reason = f"its worker died (status {worker.process.exitcode}), most likely for lack of memory"
        self.results[index] = Result(statement, "undecided", reason=reason, seconds=worker.seconds)


class _Worker:
    def __init__(self, tasks: Sequence[Task], timeout: float) -> None:
        self.index: int | None = None
        self.group: int | None = None
        self._started = 0.0
        self.connection, far_end = _CONTEXT.Pipe()
        self.process = _CONTEXT.Process(target=_serve, args=(tasks, far_end, self.connection, timeout))
        self.process.daemon = True
        # A daemon, such as a Dask worker, may not have children lest it orphan them. These end by themselves.
        host = multiprocessing.current_process()
        was_daemon, host.daemon = host.daemon, False
        try:
            self.process.start()
        finally:
            host.daemon = was_daemon
        far_end.close()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def start(self, index: int, group: int) -> None:
        self.index, self.group, self._started = index, group, time.monotonic()
        # If the worker is dead, the next wait finds that out.
        with contextlib.suppress(OSError):
            self.connection.send(index)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def _serve(tasks: Sequence[Task], connection: Connection, parents_end: Connection, timeout: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parents_end.close()
    # FLINT prints its last words to standard output, where they would spoil --json.
    os.dup2(2, 1)
    group, judge = None, Judge()
    with contextlib.suppress(EOFError, OSError):
        while True:
            task = tasks[connection.recv()]
            if task.group != group:
                group, judge = task.group, Judge()
            judge.values = task.values
            _die_in(timeout + _GRACE)
            packed = _attempt(judge, task)
            _die_in(0)
            connection.send_bytes(packed)


def _die_in(seconds: float) -> None:
    """End this worker even if its parent is gone. Zero calls that off."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8))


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
