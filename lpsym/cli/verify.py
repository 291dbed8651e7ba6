"""`lpsym verify`: certificates replayed by the kernel, or by the engine where they have no argument."""

import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from lpsym.cli.inputs import files_in
from lpsym.cli.options import memory_option, require_kernel_option, timeout_option
from lpsym.document import Fault, Place
from lpsym.judge.certifying import verified
from lpsym.language.source import Misread, contents
from lpsym.language.writer import established
from lpsym.processes import Limits, Unfinished, Worker, finished
from lpsym.render.terminal import Terminal
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import LpsymError, PastLimit

HOLDS, FAILS, UNREADABLE, UNDECIDED = range(4)


class Established(NamedTuple):
    certificate: Certificate
    lines: list[str]


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@require_kernel_option
@timeout_option
@memory_option
def verify(paths: Sequence[str], require_kernel: bool, timeout: float, memory: float) -> None:
    """Replay certificates, and print the statement that each establishes and who checked it.

    The exit status is 2 if one cannot be read, else 1 if one does not hold, else 3 if one ran out of time or
    memory, else 0.
    """
    statuses: Counter[int] = Counter()
    worker, limits = Worker(partial(_examine, timeout, require_kernel)), Limits(timeout, memory)
    with closing(Terminal(full=True)) as terminal, closing(worker):
        for each in files_in(paths, ".json"):
            status, found = (UNREADABLE, each) if isinstance(each, Fault) else _within(limits, each, worker, terminal)
            statuses[status] += 1
            if isinstance(found, Fault):
                terminal.report_fault(found)
            else:
                terminal.show_certificate(str(each), *found)
        terminal.print(f"Certificates that hold: {statuses[HOLDS]} of {statuses.total()}.")
    sys.exit(next(status for status in (UNREADABLE, FAILS, UNDECIDED, HOLDS) if statuses[status]))


def _within(limits: Limits, path: Path, worker: Worker, terminal: Terminal) -> tuple[int, Established | Fault]:
    try:
        # A path such as /dev/stdin would mean something else to the worker.
        worker.ask((path, contents(path, str(path))), limits)
    except Misread as error:
        return UNREADABLE, error.fault
    while not (done := finished([worker])):
        terminal.progress(str(path), worker.seconds)
    [(_, outcome)] = done
    return _undecided(path, outcome.reason) if isinstance(outcome, Unfinished) else outcome


def _examine(timeout: float, require_kernel: bool, file: tuple[Path, str]) -> tuple[int, Established | Fault]:
    """In the worker, so that the limits cover parsing the certificate and writing out its statement too."""
    path, text = file
    place, status = Place(str(path), 1, 1, ""), UNREADABLE
    try:
        certificate = Certificate.from_json(text)
        status = FAILS
        certificate = verified(certificate, timeout, is_required=require_kernel)
        return HOLDS, Established(certificate, established(certificate))
    except PastLimit as error:
        return UNREADABLE, Fault(place, error.message)
    except RecursionError:
        return UNREADABLE, Fault(place, "too large: this certificate is nested too deeply")
    except LpsymError as error:
        return status, Fault(place, ("the certificate does not hold: " if status == FAILS else "") + error.message)
    except MemoryError:
        return _undecided(path, "it ran out of memory")
    except Exception as error:
        return _undecided(path, f"lpsym failed on it, which is a bug to report ({type(error).__name__}: {error})")


def _undecided(path: Path, reason: str) -> tuple[int, Fault]:
    return UNDECIDED, Fault(Place(str(path), 1, 1, ""), f"the certificate is not verified, since {reason}")
