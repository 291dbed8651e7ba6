"""Where the batches of a search run: in local processes, or on the user's executor."""

from __future__ import annotations

import sys
import traceback
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from typing import NamedTuple

import cloudpickle

from lpsym.api import session
from lpsym.processes import Limits, Unfinished, Worker, finished
from lpsym.sandbox.reports import Report

Job = Callable[..., Report]
_TICK = 0.25


class WorkerLost(Exception):
    """A batch has no report, through no exception of the conjecture's."""


class Runners(ABC):
    def __init__(self) -> None:
        self._declared = cloudpickle.dumps(session.declared())

    def submit(self, job: Job) -> Future[bytes]:
        # Plain pickle cannot send a lambda, or a function from a notebook.
        return self._submit((self._declared, cloudpickle.dumps(job)))

    def report_of(self, future: Future[bytes]) -> Report:
        """It waits for the batch, and raises what the conjecture raised."""
        while not future.done():
            self._wait(future)
        try:
            packed = future.result()
        except Exception as error:
            raise WorkerLost(f"a batch of cases was lost ({error})") from None
        outcome: Report | Exception = cloudpickle.loads(packed)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _submit(self, request: tuple[bytes, bytes]) -> Future[bytes]: ...

    @abstractmethod
    def _wait(self, future: Future[bytes]) -> None:
        """For a moment only: Ctrl-C does not end an endless wait on Windows, or once Z3 has reset its handler."""


class OnExecutor(Runners):
    def __init__(self, executor: Executor) -> None:
        super().__init__()
        self._executor = executor

    def close(self) -> None:
        """The executor is the user's to shut down."""

    def _submit(self, request: tuple[bytes, bytes]) -> Future[bytes]:
        try:
            return self._executor.submit(_run, request)
        except BrokenExecutor as error:
            raise WorkerLost(f"the executor is broken ({error})") from None

    def _wait(self, future: Future[bytes]) -> None:
        wait([future], _TICK)


class _Batch(NamedTuple):
    request: tuple[bytes, bytes]
    future: Future[bytes]
    is_second_try: bool = False


class LocalProcesses(Runners):
    """A batch whose worker dies is tried once more, in a new one."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self._workers = [Worker(_run) for _ in range(count)]
        self._waiting: deque[_Batch] = deque()
        self._running: dict[Worker, _Batch] = {}

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _submit(self, request: tuple[bytes, bytes]) -> Future[bytes]:
        self._waiting.append(batch := _Batch(request, Future()))
        self._hand_out()
        return batch.future

    def _wait(self, future: Future[bytes]) -> None:
        for worker, outcome in finished(self._workers):
            batch = self._running.pop(worker)
            if batch.future.cancelled():
                continue
            if not isinstance(outcome, Unfinished):
                batch.future.set_result(outcome)
            elif batch.is_second_try:
                batch.future.set_exception(WorkerLost(outcome.reason))
            else:
                self._waiting.appendleft(batch._replace(is_second_try=True))
        self._hand_out()

    def _hand_out(self) -> None:
        for worker in self._workers:
            while self._waiting and not worker.is_busy:
                if not (batch := self._waiting.popleft()).future.cancelled():
                    self._running[worker] = batch
                    worker.ask(batch.request, Limits())


def _run(request: tuple[bytes, bytes]) -> bytes:
    """The packed report of a batch, or the exception that it raised."""
    declared, job = request
    try:
        # Threads take turns, and a long search does not fill the memory with its past cases.
        with session.judge():
            session.adopt(cloudpickle.loads(declared))
            packed: bytes = cloudpickle.dumps(cloudpickle.loads(job)())
            session.forget()
    except Exception as error:
        packed = _packed_error(error)
    # A local worker is killed at the end, with whatever the conjecture has printed still in its buffer.
    print(end="", file=sys.stdout, flush=True)
    return packed


def _packed_error(error: Exception) -> bytes:
    """With its traceback as a note, since pickle leaves that behind. Not every exception can be rebuilt."""
    whole = "".join(traceback.format_exception(error))
    error.add_note(f"In the worker:\n{whole}")
    try:
        packed: bytes = cloudpickle.dumps(error)
        cloudpickle.loads(packed)
    except Exception:
        packed = cloudpickle.dumps(RuntimeError(whole))
    return packed
