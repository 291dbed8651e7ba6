"""A claim with `for each`: its statement in the columns' names, and the table with each row's verdict."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lpsym.document import Case, Claim, Fault, Finding
from lpsym.render import evidence, result_sections, tables
from lpsym.render.decimals import DIGITS
from lpsym.render.formulas import name, number, shortened
from lpsym.render.layout import Block, Math, Paragraph, Styled, Text
from lpsym.render.mathematics import STATED
from lpsym.render.symbols import RELATION_SIGNS
from lpsym.render.verdicts import labelled, reach
from lpsym.results import Derivation, Result
from lpsym.statements.notation import cell_text
from lpsym.statements.statement import Statement
from lpsym.statements.terms import DECLARATIONS, Term, apply, numeral

_NUMERAL = re.compile(r"([<>]=?)?(-?(?=\.?[0-9])[0-9]*(\.[0-9]*)?([eE][+-]?[0-9]+)?%?|-?[0-9]+/[0-9]+)")
_MOST_FAILURES = 10


def worked_row(findings: Sequence[Finding]) -> Finding:
    """The one whose derivation is shown."""
    return next((each for each in findings if each.verdict == "refuted"), findings[0])


def table_section(findings: Sequence[Finding], derivations: Sequence[Derivation], lead: Text) -> Iterator[Block]:
    claim, results = findings[0].claim, [each.result for each in findings if isinstance(each.result, Result)]
    verdicts = [each.verdict for each in findings]
    counts = [f"{verdict} in {verdicts.count(verdict)}" for verdict in dict.fromkeys(verdicts)]
    summary = (
        f"{result_sections.in_words(counts)} of {len(findings)} rows" if counts[1:] else f"{verdicts[0]} in every row"
    )
    summary = summary.replace("shown", "computed").capitalize()
    principles = dict.fromkeys(evidence.principle_name(x) for result in results for x in result.principles)
    by = ", by " + result_sections.in_words(list(principles)) if principles else ""
    cited = result_sections.assuming(results[0].statement) if results else ()
    # A row's cells may narrow what it leaves free, and then each row has a range of its own.
    ranges = {_range(result) for result in results if result.verdict == "proved"}
    is_shared = len(ranges) <= 1 and not (counts[1:] and any(ranges))
    scope = next(iter(ranges), ()) if is_shared else ()
    checked = result_sections.checked_by(results)
    yield Paragraph((*lead, Styled("strong", summary), *scope, by, *cited, ".", *checked), "claim")
    yield from general_form(claim)
    has_values = any(result.value and result.value.bounds for result in results) or claim.keyword == "show"
    names_checker = len({each.checked_by for each in findings} - {None}) > 1
    header: list[Text] = [
        ("row",),
        *((Math(name(column)),) for column in claim.header),
        *[("computed",)] * has_values,
        ("verdict",),
        *[("range",)] * (not is_shared),
    ]
    rows = [
        [
            (str(row),),
            *_marked(each),
            *[_computed(each.result)] * has_values,
            _verdict(each, names_checker=names_checker),
            *[_range(each.result)] * (not is_shared),
        ]
        for row, each in enumerate(findings, 1)
    ]
    # A printed table is better shrunk a little than cut in two.
    yield from tables.whole([header, *rows], room=1.4 * tables.PAGE)
    if any(each.column_of(entry) for each in findings for entry in each.misprints):
        yield Paragraph(("A wrong entry is in bold, and an arrow points to its right value.",), "footnote")
    worked = worked_row(findings)
    told = [each for each in findings if each.verdict not in ("proved", "shown") or (each is worked and derivations)]
    for each in told[:_MOST_FAILURES]:
        if isinstance(each.result, Fault):
            blocks: list[Block] = [Paragraph((f"Line {each.result.place.line}: {each.result.message}.",))]
        else:
            blocks = list(result_sections.argument(each.result, derivations if each is worked else ()))
            blocks += further_misprints(each)
        yield from result_sections.led_by(f"Row {findings.index(each) + 1}.", blocks) if blocks else ()


def further_misprints(finding: Finding) -> Iterator[Block]:
    """Those that the refutation of the whole claim does not come to."""
    told = {finding.result.comparison} if isinstance(finding.result, Result) else set()
    for entry in finding.misprints:
        if entry.result and entry.result.comparison not in told:
            told.add(entry.result.comparison)
            column = finding.column_of(entry)
            lead = f"In the same row, column {column}." if column else "Another number."
            yield from result_sections.led_by(lead, list(result_sections.refutation(entry.result)))


def _marked(finding: Finding) -> Iterator[Text]:
    wrong = {entry.position: entry.right for entry in finding.misprints}
    for position, typed in enumerate(finding.case.cells):
        match printed_cell(typed), printed_cell(wrong.get(position) or ""):
            case (Math(formula),), (right,) if position in wrong:
                arrow = rf" \rightarrow {right.formula}" if isinstance(right, Math) else ""
                yield (Math(rf"\mathbf{{{formula}}}{arrow}"),)
            case cell, _:
                yield cell


def _verdict(finding: Finding, *, names_checker: bool) -> Text:
    verdict = labelled(finding.verdict, finding.checked_by if names_checker else None)
    return (verdict,) if finding.verdict in ("proved", "shown") else (Styled("strong", verdict),)


def _range(result: Result | Fault) -> Text:
    """Of the names that a proved row leaves free."""
    covered = reach(result.statement) if isinstance(result, Result) and result.verdict == "proved" else None
    return tuple(result_sections.scope(covered)) if covered and (covered.unknowns or covered.is_open) else ()


def printed_cell(typed: str) -> Text:
    if not (found := _NUMERAL.fullmatch(typed)):
        return (shortened(typed),)
    relation = f"{{{RELATION_SIGNS[found[1]]}}}" if found[1] else ""
    return (Math(relation + number(found[2], flat=True)),)


def _computed(result: Result | Fault) -> Text:
    value = result.value if isinstance(result, Result) else None
    claim = result.statement.term if isinstance(result, Result) else None
    printed = re.sub(r"^[-0.]*|[.%]|e.*", "", claim.args[1].text) if claim and claim.op == "~=" else ""
    decimal = value and result_sections.in_decimals(value, max(DIGITS, len(printed) + 1))
    if decimal:
        return (Math(decimal.removeprefix("= ")),)
    return tables.cell(value.exact) if value and value.exact else ()


def general_form(claim: Claim) -> Iterable[Block]:
    """The rows' statements differ only where a column stands, which shows where its name belongs."""
    rows = [case for case in claim.cases if isinstance(case.statement, Statement)]
    statements = [_in_columns(case.statement, case) for case in rows if isinstance(case.statement, Statement)]
    columns = {tuple(case.cells[n].strip('"') for case in rows): (_stand_in(n), x) for n, x in enumerate(claim.header)}

    def general(terms: Sequence[Term]) -> Term | None:
        first = terms[0]
        if len(set(terms)) == 1:
            return first
        if found := columns.get(tuple(term.text or cell_text(term)[1:-1].replace(" ", "") for term in terms)):
            return found[0]
        if first.op in DECLARATIONS or len({(term.op, term.text, len(term.args)) for term in terms}) > 1:
            return None
        parts = [general(own) for own in zip(*(term.args for term in terms), strict=True)]
        return first.rebuilt(filter(None, parts)) if all(parts) else None

    whole = general([apply("entries", each.term, *each.where) for each in statements]) if statements else None
    if whole is None or whole.args[0].op == "derivation":
        return [Paragraph((Styled("code", claim.source),))]
    statement = replace(statements[0], term=whole.args[0], where=whole.args[1:])
    return result_sections.stated(
        statement, replace(STATED, columns=tuple((_stand_in(n), x) for n, x in enumerate(claim.header)))
    )


def _stand_in(position: int) -> Term:
    """A numeral stands in for a column, since nothing else may follow ~=."""
    return numeral(f"000{position}e000")


def _in_columns(statement: Statement, case: Case) -> Statement:
    """With a column in place of each cell that is compared, so that a row with a bound has the form of the others."""
    cells = {term: positions[0] for term, positions in case.compared if term.args[1].op == "number"}

    def general(term: Term) -> Term:
        if term in cells:
            return apply("==" if term.op == "==" else "~=", term.args[0], _stand_in(cells[term]))
        return term.rebuilt(map(general, term.args)) if term.op in ("and", "or", "not", "at") else term

    return replace(statement, term=general(statement.term))
