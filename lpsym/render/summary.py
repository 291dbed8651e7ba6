"""What a report opens with: what was printed, what is right, and the verdict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from lpsym.document import Claim, Entry, Fault, Finding
from lpsym.render import evidence, result_sections
from lpsym.render.formulas import NARROW, listed, name, width
from lpsym.render.layout import Math, Styled, Table, Text
from lpsym.render.mathematics import INLINE
from lpsym.render.notes import prose
from lpsym.render.printed_tables import printed_cell
from lpsym.render.tables import WIDEST_COLUMN
from lpsym.results import Quantity, Result

_OF_A_NUMBER = {"proved": "correct", "refuted": "wrong", "error": "undecided"}
_OF_A_STATEMENT = {"shown": "computed", "error": "not checked"}
_BELOW: Text = ("see below",)
_MOST_ROWS_NAMED = 6
Row = tuple[Text, Text, Text, Text]


def in_a_sentence(findings: Iterable[Finding]) -> str:
    numbers, statements = Counter[str](), Counter[str]()
    for finding in findings:
        numbers.update(_OF_A_NUMBER.get(entry.verdict, entry.verdict) for entry in finding.entries)
        if not _is_told_by_entries(finding):
            statements[_OF_A_STATEMENT.get(finding.verdict, finding.verdict)] += 1
    groups = {"Printed numbers": numbers, "Other statements" if numbers else "Statements": statements}
    return " ".join(
        f"{subject}: {', '.join(f'{count} {verdict}' for verdict, count in counts.most_common())}."
        for subject, counts in groups.items()
        if counts
    )


def opening_table(claims: Iterable[tuple[Sequence[Finding], str]]) -> Table:
    """Each claim comes as its findings and its caption."""
    rows: list[Row] = []
    for findings, caption in claims:
        item, wording = _item(findings[0].claim, caption)
        try:
            rows += list(_rows(findings, item, wording))
        except Exception:
            # The claim's own section gives its verdict, and says why the rest cannot be printed.
            rows.append((item, wording, _BELOW, _BELOW))
    return Table((("Item",), ("Printed",), ("Right",), ("Verdict",)), tuple(rows))


def _is_told_by_entries(finding: Finding) -> bool:
    """It is not if the claim says more than that its numbers are right."""
    return (
        bool(finding.entries) and finding.has_only_entries and (finding.verdict == "proved" or bool(finding.misprints))
    )


def _item(claim: Claim, caption: str) -> tuple[Text, Text]:
    """Where it stands in the paper and what it says there, from a caption such as `Page 4: the test is exact`."""
    place, _, wording = caption.partition(": ")
    if 0 < len(place) <= NARROW and place.count("$") % 2 == 0:
        return prose(place), prose(wording)
    return (Styled("code", claim.name),), prose(caption)


def _rows(findings: Sequence[Finding], item: Text, wording: Text) -> Iterator[Row]:
    first, is_table = findings[0], bool(findings[0].claim.header)
    correct, others = 0, dict[str, list[int]]()
    for row, finding in enumerate(findings, 1):
        for entry in finding.entries:
            if entry.verdict == "proved" and (is_table or len(finding.entries) > _MOST_ROWS_NAMED):
                correct += 1
                continue
            where = (*item, *[f", row {row}"] * is_table, *_which(finding, entry))
            yield where, printed_cell(entry.printed), _right_number(entry), _verdict(entry.verdict, finding, True)
        if not _is_told_by_entries(finding):
            others.setdefault(finding.verdict, []).append(row)
    if correct:
        other = "other " * (correct < sum(len(each.entries) for each in findings))
        count = f"{correct} {other}number{'s' * (correct > 1)}"
        yield item, (count,), ("as printed",), _verdict("proved", first, True)
    for verdict, rows in others.items():
        finding = findings[rows[0] - 1]
        if not is_table:
            said = wording or _statement(finding)
            yield item, said, _right_statement(finding.result), _verdict(verdict, finding, False)
            continue
        named = f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows))}"
        count = (
            "every row"
            if len(rows) == len(findings)
            else named
            if len(rows) <= _MOST_ROWS_NAMED
            else f"{len(rows)} rows"
        )
        right = {"proved": ("as printed",), "refuted": _BELOW, "shown": _BELOW}.get(verdict, ())
        yield item, (count,), right, _verdict(verdict, finding, False)


def _which(finding: Finding, entry: Entry) -> Text:
    column = finding.column_of(entry)
    formula = name(column) if column else INLINE.of(entry.quantity) if entry.quantity else ""
    is_needed = len(finding.entries) > 1 and (column or 0 < width(formula) <= NARROW)
    return (", ", Math(formula)) if is_needed else ()


def _verdict(verdict: str, finding: Finding, is_number: bool) -> Text:
    """With what it takes on trust."""
    word = (_OF_A_NUMBER if is_number else _OF_A_STATEMENT).get(verdict, verdict)
    result = finding.result
    if isinstance(result, Fault) or verdict not in ("proved", "refuted"):
        return (word,)
    own = [evidence.principle_name(axiom.text) for axiom in result.statement.axioms]
    under = [", under " + result_sections.in_words(own)] if own else []
    return (
        Styled("strong", word) if verdict == "refuted" else word,
        *under,
        *result_sections.assuming(result.statement),
    )


def _right_number(entry: Entry) -> Text:
    if entry.right:
        return printed_cell(entry.right)
    return {"proved": ("as printed",), "refuted": _right_statement(entry.result)}.get(entry.verdict, ())


def _if_within(most: float, formula: str, *before: str) -> Text:
    return (*before, Math(formula)) if width(formula) <= most and r"\begin" not in formula else _BELOW


def _statement(finding: Finding) -> Text:
    statement = finding.case.statement
    if isinstance(statement, Fault) or statement.term.op == "derivation":
        return _BELOW
    if finding.claim.keyword == "show":
        return ()
    where = listed([INLINE.of(each) for each in statement.where])
    return _if_within(WIDEST_COLUMN, INLINE.of(statement.term) + (rf"\ \text{{where}}\ {where}" if where else ""))


def _right_statement(result: Result | Fault | None) -> Text:
    if not isinstance(result, Result) or result.verdict == "undecided":
        return ()
    if result.verdict == "proved":
        return ("as printed",)
    if result.verdict == "shown":
        return _value(result.value)
    if result.step:
        return (f"step {result.step} fails",)
    if result.particular or any(" " in key or "'" in key for key in result.witness):
        return _BELOW
    if result.witness:
        point = listed([f"{name(key)} = {INLINE.of(value)}" for key, value in result.witness.items()])
        return _if_within(NARROW / 2, point, "fails at ")
    if result.sides and result.comparison is result.statement.term and (left := _value(result.sides[0])) != _BELOW:
        return ("left side ", *left)
    return _BELOW


def _value(quantity: Quantity | None) -> Text:
    if quantity and (enclosure := result_sections.as_interval(quantity)):
        return (Math(enclosure),)
    exact = _if_within(NARROW / 2, "= " + INLINE.of(quantity.exact)) if quantity and quantity.exact else _BELOW
    decimal = quantity and result_sections.in_decimals(quantity)
    return (Math(decimal),) if decimal else exact
