"""The search for a counterexample: batches of cases, handed to an executor."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice

import lpsym.api as lp
from lpsym.engine.search.choices import every_choice
from lpsym.processes import processors
from lpsym.sandbox.reports import Report
from lpsym.sandbox.runners import Job, LocalProcesses, OnExecutor, Runners, WorkerLost
from lpsym.sandbox.trials import NotEnumerable, Trial

_BATCH = 100
_EXAMPLES = 1000
_PATIENCE = 2.0
_LISTED_FOR_ONE_DRAWN = 3
"""About how many small cases can be listed and checked in the time of one that Hypothesis draws."""
Run = Callable[[Iterable[Job], Report], "Job | None"]


def search(
    conjecture: Callable[..., object],
    /,
    *,
    exhaustive: bool = False,
    examples: int | None = None,
    seed: int = 0,
    timeout: float | None = None,
    require_kernel: bool = False,
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: bool | None = None,
    **sources: object,
) -> Report:
    """Look for objects about which a conjecture is refuted, and give the smallest that are found.

    The conjecture is a function from drawn objects to a claim, or to None for a case that it says nothing about.
    Each other keyword draws the argument of its name: from a strategy, a list, or a function from earlier
    arguments to one of these.

    It tries the smallest cases in order, and then `examples` random ones (1,000). An exhaustive search tries all.
    `timeout` and `require_kernel` are for each case, as in `check`. The cases run on `executor`, or else in
    `jobs` local processes (one for each core).
    """
    if not sources:
        raise lp.InvalidInput("there is nothing to search: name what to draw, as in X=strategies.experiments()")
    if min(_EXAMPLES if examples is None else examples, 1 if jobs is None else jobs) < 1:
        raise lp.InvalidInput("examples= and jobs= must be at least 1")
    trial, limit = Trial(conjecture, sources, timeout, require_kernel), examples or _EXAMPLES
    report = Report()
    workers = jobs or processors()
    try:
        runners = OnExecutor(executor) if executor else LocalProcesses(workers)
        with closing(runners), _progress(progress) as advance:
            run = partial(_run_all, runners, 2 * workers, advance)
            if exhaustive:
                _smallest_first(trial, run, examples, report)
            else:
                with suppress(NotEnumerable):
                    _smallest_first(trial, run, _LISTED_FOR_ONE_DRAWN * limit, report)
                if not (report.found or report.is_complete):
                    _at_random(trial, run, seed, limit, report)
    except KeyboardInterrupt:
        report.was_interrupted = True
    except WorkerLost as lost:
        report.was_interrupted, report.failure = True, str(lost)
    if not report.failure and report.counts["meaningless"] == report.counts.total() > 0:
        raise lp.InvalidInput(f"the conjecture has no meaning in any case: {report.first_error}")
    return report


def _smallest_first(trial: Trial, run: Run, limit: int | None, report: Report) -> None:
    cases = every_choice(trial.chosen)
    allowed = islice(cases, limit)
    report.method = "smallest first, up to relabelling of outcomes"
    run((partial(trial.listed, batch) for batch in iter(lambda: list(islice(allowed, _BATCH)), [])), report)
    report.is_complete = not report.found and next(cases, None) is None


def _at_random(trial: Trial, run: Run, seed: int, limit: int, report: Report) -> None:
    listed = report.counts.total()
    report.method = (f"the {listed:,} smallest, then " if listed else "") + f"at random with seed {seed}"
    batches = (partial(trial.drawn, (seed << 32) + n, min(_BATCH, limit - n)) for n in range(0, limit, _BATCH))
    # Shrinking is a job of its own, so that Ctrl-C in the middle of it keeps the counterexample.
    if (lucky := run(batches, report)) and run([partial(lucky, shrink=True)], smaller := Report()):
        report.counterexample, report.result = smaller.counterexample, smaller.result


def _run_all(
    runners: Runners, width: int, advance: Callable[[Report], None], jobs: Iterable[Job], report: Report
) -> Job | None:
    """The first job that finds a counterexample. Results count in order, so the timing cannot change the answer."""
    pending: deque[tuple[Job, Future[bytes]]] = deque()
    jobs = iter(jobs)
    try:
        while True:
            for job in islice(jobs, width - len(pending)):
                pending.append((job, runners.submit(job)))
            if not pending:
                return None
            part = runners.report_of(pending[0][1])
            job, _ = pending.popleft()
            report.absorb(part)
            advance(report)
            if report.found:
                return job
    except (KeyboardInterrupt, WorkerLost):
        for _, future in pending:
            # A batch that failed has nothing to add.
            with suppress(Exception):
                if future.done() and not future.cancelled():
                    report.absorb(runners.report_of(future))
        raise
    finally:
        for _, future in pending:
            future.cancel()


@contextmanager
def _progress(wanted: bool | None) -> Iterator[Callable[[Report], None]]:
    """One line, written over and over, for a terminal or a notebook."""
    is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules if wanted is None else wanted
    start, shown = time.monotonic(), ""

    def advance(report: Report) -> None:
        nonlocal shown
        seconds = time.monotonic() - start
        if wanted or (is_watched and seconds > _PATIENCE):
            line = f"{report.counts.total():,} cases, {report.counts['undecided']:,} undecided, {seconds:.0f} s"
            print("\r" + (shown := line.ljust(len(shown))), end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if shown:
            print("\r" + " " * len(shown), end="\r", file=sys.stderr, flush=True)
