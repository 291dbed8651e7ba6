"""`lpsym check`."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from lpsym.cli.certificates import CertificateFolder
from lpsym.cli.inputs import files_in
from lpsym.cli.options import (
    default_jobs,
    force_option,
    jobs_option,
    memory_option,
    require_kernel_option,
    timeout_option,
)
from lpsym.document import Document, Fault, Finding
from lpsym.judge.files import check_documents
from lpsym.language import read_file
from lpsym.processes import Limits
from lpsym.render.json_lines import json_line
from lpsym.render.tally import Tally
from lpsym.render.terminal import Terminal, harmless


def read_documents(paths: Sequence[str]) -> list[Document]:
    """A path that gives nothing to read is a document with one fault."""
    return [
        Document(each.place.file, items=[each]) if isinstance(each, Fault) else read_file(each)
        for each in files_in(paths, ".claims")
    ]


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--certificates", type=Path, metavar="DIR", help="Write a certificate for each verdict there.")
@click.option("--full", is_flag=True, help="Print long values whole.")
@require_kernel_option
@timeout_option
@memory_option
@jobs_option
@force_option
def check(
    paths: Sequence[str],
    as_json: bool,
    certificates: Path | None,
    full: bool,
    require_kernel: bool,
    timeout: float,
    memory: float,
    jobs: int | None,
    force: bool,
) -> None:
    """Check claims files, and the folders that hold them.

    The exit status is 2 if any input is bad, else 1 if any verdict is the opposite of what was expected,
    else 3 if any claim is undecided, else 0.
    """
    documents = read_documents(paths)
    folder = certificates and CertificateFolder(certificates, documents, force=force)
    terminal, tally = Terminal(full=full), Tally()
    limits = Limits(timeout, memory)
    events = check_documents(
        documents,
        jobs=jobs or default_jobs(limits),
        limits=limits,
        values=as_json,
        require_kernel=require_kernel,
        progress=terminal.progress,
        warn=terminal.report_fault,
    )
    with closing(events), closing(terminal):
        for event in folder.kept_in_step(events) if folder else events:
            tally.add(event)
            if not as_json:
                terminal.show(event)
            elif isinstance(event, Finding):
                terminal.print(json_line(event))
            terminal.report_fault(event)
    for path in folder.removed if folder else ():
        terminal.print(harmless(f"Deleted {path}, which no claim gives now."), err=True)
    if not as_json:
        terminal.summary(tally)
    sys.exit(tally.exit_status)
