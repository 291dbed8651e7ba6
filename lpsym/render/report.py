"""Checked claims files, laid out as one report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePath

from lpsym.document import Assumption, Claim, Declaration, Document, Fault, Finding, Note, Place, Plot
from lpsym.model.terms import Term
from lpsym.render import accounts, models
from lpsym.render.curves import Curve
from lpsym.render.figures import figure
from lpsym.render.layout import Block, Heading, Paragraph, Point, Report, Styled, Text
from lpsym.render.notes import prose
from lpsym.render.printed_tables import table_account
from lpsym.render.tally import Tally
from lpsym.results import Derivation, Result

_KEYWORDS = {"claim": "Claim", "refute": "Claim", "show": "Value", "derive": "Derivation"}


@dataclass
class Chapter:
    """A file, with everything that was worked out for it. The keys are the places of its claims and plots."""

    document: Document
    findings: dict[Place, list[Finding]] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    """Those outside the claims."""
    derivations: dict[Place, Sequence[Derivation]] = field(default_factory=dict)
    curves: dict[Place, list[Curve]] = field(default_factory=dict)
    witnesses: dict[Place, tuple[Term, list[Point]]] = field(default_factory=dict)
    """For a refuted comparison in one unknown: that unknown, and each side at the witness."""

    @property
    def events(self) -> list[Finding | Fault]:
        return [*self.faults, *(finding for own in self.findings.values() for finding in own)]


def report(chapters: Sequence[Chapter]) -> Report:
    if len(chapters) == 1:
        return Report(_title(chapters[0].document), tuple(_chapter(chapters[0])))
    blocks: list[Block] = [Paragraph((f"{len(chapters)} files, checked by lpsym: {tally_of(chapters)}",), "remark")]
    for chapter in chapters:
        blocks += [Heading(_title(chapter.document)), *_chapter(chapter)]
    return Report(("Checked claims",), tuple(blocks))


def _title(document: Document) -> Text:
    return prose(document.title or "") or (PurePath(document.file).stem,)


def tally_of(chapters: Sequence[Chapter]) -> Tally:
    tally = Tally()
    for event in (event for chapter in chapters for event in chapter.events):
        tally.add(event)
    return tally


def _chapter(chapter: Chapter) -> Iterator[Block]:
    document = chapter.document
    file = Styled("code", PurePath(document.file).name)
    yield Paragraph((file, f", checked by lpsym: {tally_of([chapter])}"), "remark")
    items = [item for item in document.items if not isinstance(item, Fault)]
    in_order = sorted([*items, *chapter.faults], key=lambda item: item.place.line) if chapter.faults else items
    for is_model, group in groupby(in_order, lambda item: isinstance(item, Declaration)):
        if is_model:
            yield from models.model([item.term for item in group if isinstance(item, Declaration)])
            continue
        for item in group:
            match item:
                case Note():
                    yield Paragraph(prose(item.text))
                case Assumption():
                    yield from models.model((), [item.term])
                case Claim():
                    yield from _claim(chapter, item)
                case Plot() if item.place in chapter.curves:
                    yield _plot(chapter, item)
                case Fault():
                    yield Paragraph(_error(item), "claim")


def _error(fault: Fault) -> Text:
    place = f"{PurePath(fault.place.file).name}, line {fault.place.line}"
    return (Styled("strong", "Error"), f" in {place}: {fault.message}.")


def _claim(chapter: Chapter, claim: Claim) -> Iterator[Block]:
    findings, derivations = chapter.findings.get(claim.place, []), chapter.derivations.get(claim.place, ())
    lead = (Styled("strong", _KEYWORDS[claim.keyword]), " ", Styled("code", claim.name), ". ")
    if claim.header and findings:
        yield from table_account(findings, derivations, lead)
    for finding in () if claim.header else findings:
        if isinstance(finding.result, Fault):
            yield Paragraph((*lead, *_error(finding.result)), "claim")
            continue
        is_opposite = not finding.ok and finding.verdict in ("proved", "refuted")
        note = ", against expectation" if is_opposite else ", as expected" * (finding.verdict == "refuted")
        yield from accounts.account(finding.result, derivations, lead, note)
    if claim.place in chapter.curves:
        caption = ("The two sides of ", Styled("code", claim.name), ". The rings mark the witness.")
        yield figure(chapter.curves[claim.place], chapter.witnesses[claim.place][1], caption)


def _plot(chapter: Chapter, plot: Plot) -> Block:
    curves = chapter.curves[plot.place]
    caption: Text = ("Plot ", Styled("code", plot.name), ".")
    marks: list[Point] = []
    for place, (unknown, points) in chapter.witnesses.items():
        finding = chapter.findings[place][0]
        sides = (
            finding.result.comparison.args if isinstance(finding.result, Result) and finding.result.comparison else ()
        )
        own = [
            point
            for side, point in zip(sides, points, strict=True)
            if any(_passes(x, side, unknown, point) for x in curves)
        ]
        if own:
            marks += own
            caption += (" A ring marks where ", Styled("code", finding.claim.name), " fails.")
    return figure(curves, marks, caption)


def _passes(curve: Curve, side: Term, unknown: Term, point: Point) -> bool:
    return (
        curve.term is side
        and curve.across is unknown
        and curve.pieces[0][0][0] - 1e-3 <= point[0] <= curve.pieces[-1][-1][0] + 1e-3
    )
