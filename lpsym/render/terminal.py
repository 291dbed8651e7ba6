"""Findings and faults on a terminal, or in a pipe."""

import os
import sys

import click

from lpsym.document import Document, Fault, Finding
from lpsym.render.details import Details, abridged
from lpsym.render.tally import Standing, Tally, standing
from lpsym.render.verdicts import labelled
from lpsym.results import Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.statement import Statement

_MARKS: dict[Standing, tuple[str, str]] = {
    "expected": ("ok", "green"),
    "opposite": ("FAIL", "red"),
    "undecided": ("?", "yellow"),
    "error": ("!", "red"),
}
_VALUE_WIDTH = 160
_EXCERPT_WIDTH = 100
_NAME_WIDTH = 28
_VERDICT_WIDTH = len("refuted (kernel)")
_INDENT = " " * 9


def harmless(text: str) -> str:
    """Users' text, with its control codes spelled out so that the terminal obeys none of them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c in "\t\xa0" else ascii(c)[1:-1] for c in text)


def _styled(text: str, colour: str | None = None, bold: bool = False) -> str:
    """Click drops the colour where the output is not a terminal."""
    text = harmless(text)
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold or None)


def _assuming(statement: Statement | Fault) -> str:
    if isinstance(statement, Fault) or not statement.citations:
        return ""
    return ", assuming " + ", ".join(citation.text for citation in statement.citations)


class Terminal:
    def __init__(self, *, full: bool = False) -> None:
        self._full = full
        self._details = Details(None if full else _VALUE_WIDTH)
        self._name_width = 0
        self._shows_progress = False
        self._reported: set[Fault] = set()

    def print(self, text: str = "", *, err: bool = False) -> None:
        self.close()
        click.echo(text, err=err)

    def progress(self, name: str, seconds: float) -> None:
        if seconds >= 1 and sys.stderr.isatty():
            click.echo(f"\r\x1b[K  checking {harmless(abridged(name, 40))}: {seconds:.0f} s", nl=False, err=True)
            self._shows_progress = True

    def close(self) -> None:
        """Erase the line of progress."""
        if self._shows_progress:
            click.echo("\r\x1b[K", nl=False, err=True)
            self._shows_progress = False

    def show(self, event: Document | Finding | Fault) -> None:
        if isinstance(event, Finding):
            self._finding(event)
        elif isinstance(event, Document) and event.claims:
            if self._name_width:
                self.print()
            names = (case.name for claim in event.claims for case in claim.cases)
            self._name_width = min(max(map(len, names)), _NAME_WIDTH)
            self.print(_styled(event.file, bold=True) + harmless(f": {event.title}" if event.title else ""))

    def report_fault(self, event: Document | Finding | Fault) -> None:
        """The fault in this event, if it has one, on standard error. The rows of a table may share one."""
        fault = event.result if isinstance(event, Finding) else event
        if not isinstance(fault, Fault) or fault in self._reported:
            return
        self._reported.add(fault)
        message = abridged(fault.message, None if self._full else 6 * _VALUE_WIDTH)
        self.print(f"{_styled(f'{fault.place}:', 'red', bold=True)} {harmless(message)}", err=True)
        source, column = fault.place.source, fault.place.column - 1
        if source.strip() and not fault.cause:
            start = max(0, column - _EXCERPT_WIDTH * 3 // 4) if len(source) > _EXCERPT_WIDTH else 0
            before = ("..." if start else "") + harmless(source[start:column])
            after = harmless(source[column : start + _EXCERPT_WIDTH])
            self.print(f"    {before}{after}" + ("..." if len(source) > start + _EXCERPT_WIDTH else ""), err=True)
            self.print(f"    {' ' * len(before)}{_styled('^', 'red', bold=True)}", err=True)

    def summary(self, tally: Tally) -> None:
        if self._name_width:
            self.print()
        if self._details.has_abridged:
            self.print("Long values are abridged: --full prints them whole.")
        self.print(_styled(str(tally), _MARKS[tally.worst][1], bold=True))

    def show_certificate(self, file: str, certificate: Certificate, lines: list[str]) -> None:
        verdict = labelled(certificate.verdict, certificate.checked_by) + _assuming(certificate.statement)
        self.print(_styled(file, bold=True) + ": " + _styled(verdict, "green"))
        self.print("".join(f"    {harmless(line)}\n" for line in lines))

    def _finding(self, finding: Finding) -> None:
        claim, case, result = finding.claim, finding.case, finding.result
        mark, colour = _MARKS[standing(finding)]
        verdict = labelled(finding.verdict, finding.checked_by)
        verdict += _assuming(case.statement) * (finding.verdict not in ("error", "undecided"))
        row = ", ".join(f"{name} = {cell}" for name, cell in zip(claim.header, case.cells, strict=False))
        if row and case is claim.cases[0]:
            name = harmless(claim.name.ljust(self._name_width))
            self.print(f"{_INDENT}{'':{_VERDICT_WIDTH}}{name}  {self._typed(claim.source)}")
        head = _styled(f"  {mark:4} {verdict:{_VERDICT_WIDTH}}", colour, bold=not finding.ok)
        self.print(f"{head}  {harmless(case.name.ljust(self._name_width))}  {self._typed(row or claim.source)}")
        if isinstance(result, Result):
            for line in self._details.lines(finding, result):
                self.print(_INDENT + harmless(line))
        for entry in finding.misprints if len(finding.entries) > 1 else ():
            fix = f"should be {entry.right}" if entry.right else "does not hold throughout"
            which = finding.column_of(entry) or self._typed(str(entry.quantity))
            self.print(_INDENT + harmless(f"wrong in {which}: {entry.printed} {fix}"))

    def _typed(self, text: str) -> str:
        return harmless(abridged(text, None if self._full else _EXCERPT_WIDTH))
