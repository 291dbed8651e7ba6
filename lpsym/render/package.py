"""Results by name, as a LaTeX package. A paper that quotes them cannot drift from what was checked."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from lpsym.document import Fault, Finding
from lpsym.render import latex, result_sections
from lpsym.render.decimals import right_digits
from lpsym.render.formulas import NARROW, listed, width
from lpsym.render.layout import Block, Display, Paragraph, Styled, with_labels
from lpsym.render.mathematics import INLINE
from lpsym.render.own_symbols import typesetting
from lpsym.render.printed_tables import general_form, table_section, worked_row
from lpsym.render.report import Chapter
from lpsym.render.symbols import RELATION_SIGNS
from lpsym.render.verdicts import reach
from lpsym.results import Derivation, Quantity, Result
from lpsym.statements.statement import Statement
from lpsym.statements.terms import subterms

_MOST_PLACES = 20
_LONGEST_DECIMAL = 60


def document(chapters: Sequence[Chapter], folder: Path) -> str:
    """`folder` is where the package will lie."""
    sources = dict.fromkeys(path for chapter in chapters for path in chapter.document.inputs)
    return "\n".join(
        [
            f"% Results checked by lpsym {version('lpsym')}.",
            (files("lpsym.render") / "package.sty").read_text(encoding="utf-8"),
            latex.shared_macros(),
            *(line for path in sources for line in _source(path, folder)),
            *(line for chapter in chapters for line in _results(chapter)),
            "",
        ]
    )


def _source(path: Path, folder: Path) -> Iterator[str]:
    """Its digest with either kind of line end, since Git may change those."""
    name = Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    if re.fullmatch(r"[\w ./+-]+", name) and path.is_file():
        data = path.read_bytes()
        plain = data.replace(b"\r\n", b"\n")
        forms = dict.fromkeys((data, plain, plain.replace(b"\n", b"\r\n")))
        digests = ",".join(hashlib.md5(each, usedforsecurity=False).hexdigest().upper() for each in forms)
        yield rf"\lpsym@source{{{name}}}{{{digests}}}"


def _results(chapter: Chapter) -> list[str]:
    with typesetting(chapter.document.symbols):
        return list(_each_result(chapter))


def _each_result(chapter: Chapter) -> Iterator[str]:
    for place, findings in chapter.findings.items():
        claim, derivations = findings[0].claim, chapter.derivations.get(place, ())
        if claim.header:
            parts = {"proof": latex.passage(with_labels(table_section(findings, derivations, ()), claim.name))}
            if lines := [each.formula for each in general_form(claim) if isinstance(each, Display)]:
                parts["claim"] = latex.in_either_mode(r"\ ".join(lines))
            yield from _named(claim.name, findings, parts.items())
        for finding in findings:
            own = derivations if finding is worked_row(findings) else ()
            yield from _named(finding.case.name, [finding], _parts(finding.result, own, finding.case.name))


def _named(name: str, findings: Sequence[Finding], parts: Iterable[tuple[str, str]]) -> Iterator[str]:
    if unexpected := next((each for each in findings if not each.ok), None):
        subject = "is" if len(findings) == 1 else "has a row that is"
        complaint = (
            f"{subject} {unexpected.verdict.replace('error', 'an error')}, but was to be {unexpected.claim.expected}"
        )
        yield rf"\lpsym@result{{{name}}}{{{complaint}}}"
        return
    yield rf"\lpsym@result{{{name}}}{{}}"
    yield from (rf"\lpsym@part{{{name}}}{{{part}}}{{{text}}}" for part, text in parts)


def _parts(result: Result | Fault, derivations: Sequence[Derivation], name: str) -> Iterator[tuple[str, str]]:
    if isinstance(result, Fault):
        return
    value = _value(result)
    if value and (formula := _exact_or_decimal(value)):
        yield "value", latex.in_either_mode(formula)
    for places in range(_MOST_PLACES + 1) if value and value.bounds else ():
        rounded = value and right_digits(value, "0" + ("." + "0" * places) * bool(places))
        if rounded and len(rounded) <= _LONGEST_DECIMAL:
            yield f"value{places}", rf"\ensuremath{{{rounded}}}"
    yield "claim", latex.in_either_mode(_claim(result))
    yield "proof", latex.passage(with_labels(_proof(result, derivations), name))


def _value(result: Result) -> Quantity | None:
    """A side at a witness is the claim's own value only if nothing is left free."""
    is_whole = result.comparison is result.statement.term and not reach(result.statement).unknowns
    return result.value or (result.sides[0] if result.sides and is_whole else None)


def _exact_or_decimal(value: Quantity) -> str | None:
    exact, decimal = INLINE.of(value.exact) if value.exact else None, result_sections.in_decimals(value)
    is_implicit = value.exact and any(part.op == "root" for part in subterms(value.exact))
    is_unwieldy = not exact or is_implicit or width(exact) > NARROW or r"\ldots" in exact
    return decimal.partition(" ")[2] if decimal and is_unwieldy else exact


def _claim(result: Result) -> str:
    statement, term = result.statement, result.statement.term
    if term.op == "derivation":
        formula = _chain(statement)
    elif result.verdict == "shown" and result.value:
        formula = result_sections.equation(term, result.value)
    else:
        formula = INLINE.of(term)
    conditions = [INLINE.settings(statement.settings)] * bool(statement.settings)
    conditions += [INLINE.of(each) for each in statement.where]
    return formula + (rf"\ \allowbreak \text{{where}}\ {listed(conditions)}" if conditions else "")


def _chain(statement: Statement) -> str:
    formula, last = "", None
    for step in (each.args[0] if each.op == "by" else each for each in statement.term.args):
        left, right = step.args[:2]
        if left is not last:
            formula += r"\ \text{and}\ " * bool(formula) + INLINE.of(left)
        formula, last = f"{formula} {RELATION_SIGNS[step.op]} {INLINE.of(right)}", right
    return formula


def _proof(result: Result, derivations: Sequence[Derivation]) -> Iterator[Block]:
    """The paper has stated the claim. What the proof takes on trust is still said."""
    is_trusting = result.statement.citations or result.statement.axioms
    if result.verdict == "shown":
        _, *blocks = result_sections.section(result, derivations)
    else:
        blocks = list(result_sections.argument(result, derivations))
    yield from blocks
    if is_trusting or not blocks:
        yield Paragraph(tuple(x.text if isinstance(x, Styled) else x for x in result_sections.verdict_line(result)))
