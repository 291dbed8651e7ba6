"""Checked claims files, laid out as one report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import count, groupby
from pathlib import PurePath

from lpsym.document import Assumption, Claim, Declaration, Document, Fault, Finding, Note, Place, Plot
from lpsym.render import models, result_sections, summary
from lpsym.render.curves import Curve, Mark
from lpsym.render.figures import figure
from lpsym.render.layout import (
    Block,
    Figure,
    Heading,
    Inline,
    Math,
    Paragraph,
    Point,
    Report,
    Styled,
    Text,
    with_labels,
)
from lpsym.render.mathematics import INLINE
from lpsym.render.notes import prose
from lpsym.render.own_symbols import typesetting
from lpsym.render.printed_tables import further_misprints, table_section
from lpsym.render.tally import Tally
from lpsym.render.verdicts import labelled, unprintable
from lpsym.results import Derivation, Reason
from lpsym.statements.terms import Term, apply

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
    witnesses: dict[Place, list[Mark]] = field(default_factory=dict)

    @property
    def events(self) -> list[Finding | Fault]:
        return [*self.faults, *(finding for own in self.findings.values() for finding in own)]


def report(chapters: Sequence[Chapter]) -> Report:
    if len(chapters) == 1:
        return Report(_title(chapters[0].document), _numbered(_chapter(chapters[0])))
    blocks: list[Block] = [_byline(f"{len(chapters)} files", chapters)]
    for chapter in chapters:
        blocks += [Heading(_title(chapter.document)), *_chapter(chapter, f"{PurePath(chapter.document.file).stem}:")]
    return Report(("Checked claims",), _numbered(blocks))


def _numbered(blocks: Iterable[Block]) -> tuple[Block, ...]:
    numbers = count(1)
    return tuple(replace(each, number=next(numbers)) if isinstance(each, Figure) else each for each in blocks)


def _byline(source: Inline, chapters: Sequence[Chapter]) -> Paragraph:
    findings = (event for chapter in chapters for event in chapter.events if isinstance(event, Finding))
    return Paragraph((source, f", checked by lpsym {version('lpsym')}. {summary.in_a_sentence(findings)}"), "remark")


def _title(document: Document) -> Text:
    return prose(document.title or "") or (PurePath(document.file).stem,)


def tally_of(chapters: Sequence[Chapter]) -> Tally:
    tally = Tally()
    for event in (event for chapter in chapters for event in chapter.events):
        tally.add(event)
    return tally


def _chapter(chapter: Chapter, prefix: str = "") -> list[Block]:
    """`prefix` goes before the name of a claim in the labels of its lines."""
    with typesetting(chapter.document.symbols):
        return list(_items(chapter, prefix))


def _items(chapter: Chapter, prefix: str) -> Iterator[Block]:
    document = chapter.document
    yield _byline(Styled("code", PurePath(document.file).name), [chapter])
    if claims := [(own, document.captions.get(place, "")) for place, own in chapter.findings.items() if own]:
        yield summary.opening_table(claims)
    items = [item for item in document.items if not isinstance(item, Fault)]
    in_order = sorted([*items, *chapter.faults], key=lambda item: item.place.line) if chapter.faults else items
    shown: dict[str, str] = {}
    for is_model, group in groupby(in_order, lambda item: isinstance(item, Declaration)):
        if is_model:
            yield from models.model([item.term for item in group if isinstance(item, Declaration)])
            continue
        for item in group:
            match item:
                case Note(is_heading=True):
                    yield Heading(prose(item.text), is_chapter=False)
                case Note():
                    yield Paragraph(prose(item.text), "opening")
                case Assumption():
                    yield from models.model((), [item.term])
                case Claim():
                    yield from with_labels(_claim_or_verdicts(chapter, item, shown), prefix + item.name)
                case Plot() if item.place in chapter.curves:
                    yield _plot(chapter, item)
                case Fault():
                    yield Paragraph(_error(item), "claim")


def _error(fault: Fault) -> Text:
    place = f"{PurePath(fault.place.file).name}, line {fault.place.line}"
    return (Styled("strong", "Error"), f" in {place}: {fault.message}.")


def _claim_or_verdicts(chapter: Chapter, claim: Claim, shown: dict[str, str]) -> list[Block]:
    try:
        return list(_claim(chapter, claim, shown))
    except Exception as error:
        verdicts = ", ".join(labelled(each.verdict, each.checked_by) for each in chapter.findings.get(claim.place, []))
        return [
            Paragraph(
                (*_lead(chapter, claim), Styled("strong", verdicts.capitalize()), f", but {unprintable(error)}."),
                "claim",
            )
        ]


def _lead(chapter: Chapter, claim: Claim) -> Text:
    if caption := chapter.document.captions.get(claim.place, "").rstrip(". "):
        bold = (Styled("strong", part) if isinstance(part, str) else part for part in prose(caption))
        return (*bold, " (", Styled("code", claim.name), "). ")
    return (Styled("strong", _KEYWORDS[claim.keyword]), " ", Styled("code", claim.name), ". ")


def _claim(chapter: Chapter, claim: Claim, shown: dict[str, str]) -> Iterator[Block]:
    """`shown` has the steps above, each with the name of its claim."""
    findings, derivations = chapter.findings.get(claim.place, []), chapter.derivations.get(claim.place, ())
    if claim.keyword != "derive":
        derivations = list(_without_repeats(derivations, claim.name, shown))
    lead = _lead(chapter, claim)
    if claim.header and findings:
        yield from table_section(findings, derivations, lead)
    for finding in () if claim.header else findings:
        if isinstance(finding.result, Fault):
            yield Paragraph((*lead, *_error(finding.result)), "claim")
            continue
        yield from result_sections.section(finding.result, derivations, lead)
        yield from further_misprints(finding)
    if claim.place in chapter.curves:
        marks = [mark.point for mark in chapter.witnesses.get(claim.place, ())]
        caption = (
            "The two sides of ",
            Styled("code", claim.name),
            "." + (" A ring marks the witness." if marks else ""),
        )
        yield replace(figure(chapter.curves[claim.place], marks, caption), name=claim.name)


def _without_repeats(derivations: Sequence[Derivation], name: str, shown: dict[str, str]) -> Iterator[Derivation]:
    """Steps that have been worked already become one, which refers to them."""
    for derivation in derivations:
        steps = derivation.steps
        if derivation.lead:
            yield derivation
            continue
        # A step may hold only at the values that are set for it.
        texts = [f"{step} {derivation.statement.settings}" for step in steps]
        known = next((n for n, step in enumerate(steps) if step.op != "==" or texts[n] not in shown), len(steps))
        source = shown[texts[known - 1]] if known else None
        if known == len(steps) and source == name:
            continue
        if known > 1:
            first = apply("==", steps[0].args[0], steps[known - 1].args[1])
            words = "as above" if source == name else f"as in {source}"
            reason = Reason(words, is_quoted=any(each.is_quoted for each in derivation.reasons[:known]))
            statement = replace(derivation.statement, term=Term("derivation", (first, *steps[known:])))
            derivation = Derivation(statement, (reason, *derivation.reasons[known:]))
        shown.update({text: name for text in texts if text not in shown})
        yield derivation


def _plot(chapter: Chapter, plot: Plot) -> Block:
    curves = chapter.curves[plot.place]
    own_caption = chapter.document.captions.get(plot.place, "").rstrip(". ")
    caption: Text = (*(prose(own_caption) or (plot.name.replace("_", " ").capitalize(),)), ".")
    if curves[0].decision:
        variable, at = Math(INLINE.of(curves[0].term.args[0])), Math(INLINE.settings(curves[0].settings))
        caption += (" Each point is one at which ", variable, " stops", *(", with ", at) * bool(at.formula), ".")
    points: list[Point] = []
    for place, marks in chapter.witnesses.items():
        if own := [mark.point for mark in marks if any(_lies_on(mark, curve) for curve in curves)]:
            points += own
            caption += (" A ring marks where ", Styled("code", chapter.findings[place][0].claim.name), " fails.")
    return replace(figure(curves, points, caption), name=plot.name)


def _lies_on(mark: Mark, curve: Curve) -> bool:
    first, last = curve.pieces[0][0][0], curve.pieces[-1][-1][0]
    slack = (last - first) / 1000
    return (curve.term, curve.across) == (mark.term, mark.across) and first - slack <= mark.point[0] <= last + slack
