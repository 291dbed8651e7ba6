"""Work in other processes, under limits of time and memory.

A long call into FLINT cannot be interrupted, so a limit is kept by killing the process.
"""

from __future__ import annotations

import math
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

DEFAULT_SECONDS = 60.0
DEFAULT_MEGABYTES = 1500.0
_TICK = 0.05
_GRACE = 2.0
_SECONDS_TO_START = 60.0
_PR_SET_PDEATHSIG = 1


class Limits(NamedTuple):
    seconds: float = math.inf
    megabytes: float = math.inf


class Unfinished(NamedTuple):
    """What comes back in place of an answer."""

    reason: str
    seconds: float


class Worker:
    """Answers one request at a time. Its process starts when it is needed, and again after it has been closed."""

    def __init__(self, answer: Callable[[Any], object]) -> None:
        self.is_busy = False
        self._answer = answer
        self._process: _Process | None = None
        self._limits, self._started, self._megabytes = Limits(), 0.0, 0.0

    @property
    def seconds(self) -> float:
        """On the present request. The time that a process takes to start does not count."""
        return time.monotonic() - self._started if self._process and self._process.is_ready else 0.0

    def ask(self, request: object, limits: Limits) -> None:
        # What earlier requests have left in memory must not use up this one's share.
        if self._megabytes > limits.megabytes / 2:
            self.close()
        self._process = self._process or _Process(self._answer)
        self.is_busy, self._limits, self._started = True, limits, time.monotonic()
        # If the process is dead, the next wait finds that out.
        with suppress(OSError):
            self._process.connection.send((request, limits.seconds))

    def close(self) -> None:
        if self._process:
            self._process.end()
        self._process, self.is_busy, self._megabytes = None, False, 0.0

    def _outcome(self, process: _Process) -> list[object]:
        """The answer, or why there will be none. The list is empty while the work goes on."""
        try:
            while process.connection.poll():
                message = process.connection.recv()
                if process.is_ready:
                    self.is_busy = False
                    return [message]
                process.is_ready, self._started = True, time.monotonic()
            reason = self._limit_passed(process)
        except (EOFError, OSError):
            status = process.end(patience=_GRACE)
            reason = self._out_of_time() or f"its worker died: {_cause_of_death(status)}"
        if not reason:
            return []
        unfinished = Unfinished(reason, self.seconds)
        self.close()
        return [unfinished]

    def _limit_passed(self, process: _Process) -> str | None:
        if not process.is_ready:
            return "its worker did not start" if time.monotonic() - self._started > _SECONDS_TO_START else None
        if self.seconds > _TICK and self._limits.megabytes < math.inf:
            self._megabytes = process.megabytes()
        if self._megabytes > self._limits.megabytes:
            return f"it ran out of memory at {self._limits.megabytes:,.0f} MB: allow more with --memory"
        return self._out_of_time()

    def _out_of_time(self) -> str | None:
        if self.seconds < self._limits.seconds:
            return None
        return f"it ran out of time after {self._limits.seconds:g} s: allow more with --timeout"


def finished(workers: Sequence[Worker]) -> list[tuple[Worker, Any]]:
    """Wait a moment, and give each worker that has finished, with its answer or an `Unfinished`."""
    busy = {worker: worker._process for worker in workers if worker.is_busy and worker._process}
    wait([process.connection for process in busy.values()], _TICK if busy else 0)
    return [(worker, outcome) for worker, process in busy.items() for outcome in worker._outcome(process)]


def processors() -> int:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}"
    name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
    if name in ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT"):
        return f"it crashed ({name})"
    return f"it was killed from outside ({name})"


def _can_fork() -> bool:
    """A fork starts at once. But it copies the locks that other threads hold, and macOS's libraries forbid it."""
    return sys.platform == "linux" and threading.active_count() == 1


class _Process:
    def __init__(self, answer: Callable[[Any], object]) -> None:
        self.is_ready, self._is_fork = False, _can_fork()
        self.connection, far_end = multiprocessing.Pipe()
        self._child: Any
        with far_end:
            if self._is_fork:
                self._child = _started("fork", far_end, os.getpid(), answer, self.connection)
                return
            import cloudpickle

            packed = cloudpickle.dumps(answer)
            self._child = _interpreter(far_end) if os.name == "posix" else _started("spawn", far_end, os.getpid())
        with suppress(OSError):
            self.connection.send_bytes(packed)

    def megabytes(self) -> float:
        """What it has in memory. A fork starts out sharing all that its parent has, which is left out."""
        import psutil

        with suppress(psutil.Error):
            shared = psutil.Process().memory_info().rss if self._is_fork else 0
            return float(psutil.Process(self._child.pid).memory_info().rss - shared) / 1e6
        return 0.0

    def end(self, patience: float = 0) -> int:
        """Kill it, unless it ends by itself within `patience` seconds, and give its exit status."""
        self.connection.close()
        if isinstance(self._child, subprocess.Popen):
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(patience)
            self._child.kill()
            return self._child.wait()
        self._child.join(patience)
        self._child.kill()
        self._child.join()
        return int(self._child.exitcode)


def _started(method: str, *arguments: object) -> Any:
    context: Any = multiprocessing.get_context(method)
    child = context.Process(target=_serve, args=arguments, daemon=True)
    # A daemon, such as a Dask worker, may not have children lest it orphan them. These end with their parent.
    host = multiprocessing.current_process()
    was_daemon, host.daemon = host.daemon, False
    try:
        child.start()
    finally:
        host.daemon = was_daemon
    return child


def _interpreter(far_end: Connection) -> subprocess.Popen[bytes]:
    """A new Python. Unlike one that multiprocessing spawns, it does not run the user's script again."""
    program = (
        "import sys; sys.path[:] = sys.argv[1:]; from lpsym.processes import Connection, _serve; "
        f"_serve(Connection({far_end.fileno()}), {os.getpid()})"
    )
    command = [sys.executable, "-c", program, *map(str, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[far_end.fileno()])


def _serve(
    connection: Connection,
    parent: int,
    answer: Callable[[Any], object] | None = None,
    near_end: Connection | None = None,
) -> None:
    """A fork has `answer` already, and a copy of its parent's end of the connection. Any other is sent `answer`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _end_with(parent)
    # The workers already fill the processors.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if near_end:
        near_end.close()
    with suppress(EOFError, ConnectionError):
        answer = answer or pickle.loads(connection.recv_bytes())
        connection.send("ready")
        while True:
            request, seconds = connection.recv()
            _end_in(seconds + _GRACE)
            reply = answer(request)
            _end_in(0)
            connection.send(reply)


def _end_with(parent: int) -> None:
    """A parent that is killed has no chance to stop its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_GRACE)
        os._exit(1)

    if sys.platform == "linux":
        import ctypes

        # Unlike a thread that watches, this works in the middle of a call into FLINT.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)
    elif os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _end_in(seconds: float) -> None:
    """The time limit holds even while the parent is held up, as by a pager. Zero calls it off."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8))
