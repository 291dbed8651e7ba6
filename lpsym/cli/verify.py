"""`lpsym verify`: the checker alone, with no prover and no SymPy."""

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from lpsym.algebra.errors import LpsymError, PastLimit
from lpsym.checker import rules
from lpsym.checker.certificate import Certificate
from lpsym.cli.inputs import files_in
from lpsym.document import Fault, Place
from lpsym.language.source import Misread, contents
from lpsym.language.writer import established
from lpsym.render.terminal import Terminal

HOLDS, FAILS, UNREADABLE = range(3)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
def verify(paths: Sequence[str]) -> None:
    """Replay certificates in the checker alone, and print the statement that each establishes.

    The exit status is 0 if all of them hold, 1 if one does not, and 2 if one cannot be read.
    """
    terminal, statuses = Terminal(full=True), []
    # Nothing here needs tidying up, and Python's own handlers would wait for FLINT to return.
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        for each in files_in(paths, ".json"):
            status, fault = (UNREADABLE, each) if isinstance(each, Fault) else _replay(each, terminal)
            statuses.append(status)
            if fault:
                terminal.report_fault(fault)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    terminal.print(f"Certificates that hold: {statuses.count(HOLDS)} of {len(statuses)}.")
    sys.exit(max(statuses))


def _replay(path: Path, terminal: Terminal) -> tuple[int, Fault | None]:
    place, status = Place(str(path), 1, 1, ""), UNREADABLE
    try:
        certificate = Certificate.from_json(contents(path, str(path)))
        status = FAILS
        rules.verify(certificate)
        terminal.show_certificate(str(path), certificate, established(certificate))
    except Misread as error:
        return UNREADABLE, error.fault
    except PastLimit as error:
        return UNREADABLE, Fault(place, error.message)
    except (MemoryError, RecursionError):
        return UNREADABLE, Fault(place, "too large: this certificate does not fit in memory")
    except LpsymError as error:
        return status, Fault(place, "the certificate does not hold: " * (status == FAILS) + error.message)
    return HOLDS, None
