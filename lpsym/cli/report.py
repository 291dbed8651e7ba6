"""`lpsym report`."""

import sys
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module
from pathlib import Path

import click

from lpsym.cli.check import read_documents
from lpsym.cli.options import (
    default_jobs,
    force_option,
    jobs_option,
    memory_option,
    require_kernel_option,
    timeout_option,
)
from lpsym.judge.reports import chapters_of
from lpsym.processes import Limits
from lpsym.render import latex
from lpsym.render.pdf import typeset
from lpsym.render.report import Chapter, tally_of
from lpsym.render.report import report as laid_out
from lpsym.render.terminal import Terminal, harmless
from lpsym.saving import require_replaceable, save, stamped
from lpsym.statements.errors import InvalidInput

_WRITERS = {".tex": "latex", ".pdf": "latex", ".html": "html", ".md": "markdown", ".sty": "package"}


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--output", "-o", type=Path, required=True, metavar="OUT", help="A .tex, .pdf, .html, .md or .sty file.")
@click.option("--fragment", is_flag=True, help="Write LaTeX for \\input, with no preamble.")
@require_kernel_option
@timeout_option
@memory_option
@jobs_option
@force_option
def report(
    paths: Sequence[str],
    output: Path,
    fragment: bool,
    require_kernel: bool,
    timeout: float,
    memory: float,
    jobs: int | None,
    force: bool,
) -> None:
    """Write the model, the verdicts and the derivations of claims files as one document.

    A .sty file is a LaTeX package instead, with which a paper quotes each result by its name.

    The exit status is that of `check`, or 2 if the report cannot be written.
    """
    suffix = output.suffix.lower()
    if suffix not in _WRITERS:
        raise click.BadParameter(f"end the name with one of {', '.join(_WRITERS)}", param_hint="--output")
    if fragment and suffix != ".tex":
        raise click.BadParameter("a fragment is LaTeX: end the name with .tex", param_hint="--output")
    documents, limits = read_documents(paths), Limits(timeout, memory)
    inputs = [path for document in documents for path in document.inputs]
    with closing(Terminal()) as terminal:
        try:
            # A refusal should not wait for the checks.
            require_replaceable(output, inputs, force=force)
            chapters = chapters_of(
                documents,
                jobs=jobs or default_jobs(limits),
                limits=limits,
                require_kernel=require_kernel,
                progress=terminal.progress,
                warn=terminal.report_fault,
            )
            for event in (event for chapter in chapters for event in chapter.events):
                terminal.report_fault(event)
            tally = tally_of(chapters)
            terminal.summary(tally)
            if not any(chapter.findings or chapter.curves for chapter in chapters):
                raise InvalidInput(f"{output} is not written, since there is nothing to report")
            _write(chapters, output, inputs, fragment=fragment, force=force)
        except InvalidInput as error:
            terminal.print(harmless(error.message), err=True)
            sys.exit(2)
        terminal.print(harmless(f"Wrote {output}."))
    sys.exit(tally.exit_status)


def _write(chapters: Sequence[Chapter], output: Path, inputs: Sequence[Path], *, fragment: bool, force: bool) -> None:
    suffix = output.suffix.lower()
    writer = import_module(f"lpsym.render.{_WRITERS[suffix]}")
    if suffix == ".sty":
        text = writer.document(chapters, output.parent)
    else:
        text = (latex.fragment if fragment else writer.document)(laid_out(chapters))
    if suffix != ".pdf":
        save(output, stamped(text, suffix), inputs, force=force)
        return
    try:
        pdf = typeset(text).pdf
    except InvalidInput as error:
        source = _beside(output)
        save(source, stamped(text, ".tex"), inputs)
        raise InvalidInput(f"{error.message}. The LaTeX is in {source}") from None
    save(output, stamped(pdf, suffix), inputs, force=force)


def _beside(output: Path) -> Path:
    """paper.pdf may have the author's own paper.tex next to it, which must not be replaced."""
    names = (output.with_name(f"{output.stem}{f'-{n}' * (n > 1)}.tex") for n in range(1, sys.maxsize))
    return next(name for name in names if not name.exists())
