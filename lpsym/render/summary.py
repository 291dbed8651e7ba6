"""What a report opens with: what was printed, what is right, and the verdict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lpsym.document import Claim, Entry, Fault, Finding
from lpsym.render import evidence, result_sections
from lpsym.render.formulas import BREAK, NARROW, listed, name, width
from lpsym.render.layout import Math, Styled, Table, Text
from lpsym.render.mathematics import INLINE
from lpsym.render.notes import prose
from lpsym.render.printed_tables import printed_cell
from lpsym.render.tables import WIDEST_COLUMN
from lpsym.results import Quantity, Result
from lpsym.statements.arbitrary import without_reasons
from lpsym.statements.notation import NOT
from lpsym.statements.statement import conjuncts
from lpsym.statements.terms import Term, apply

_OF_A_NUMBER = {"proved": "correct", "refuted": "wrong", "error": "undecided"}
_OF_A_STATEMENT = {"shown": "computed", "error": "not checked"}
_BELOW: Text = ("see below",)
_MOST_ROWS_NAMED = 6
_LONGEST_STATEMENT = 3 * WIDEST_COLUMN
_CHAINS = (("same_evidence",), ("==",), ("==", "<="), ("==", "<=", "<"), ("==", ">="), ("==", ">=", ">"))
"""The relations that may follow one another, with the one that results last."""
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
        count = _counted(correct, f"{other}number")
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
    if width(formula) > most or r"\begin" in formula:
        return _BELOW
    # A cell is narrower than a line, so a long formula may also break after any comma.
    return (*before, Math(formula if width(formula) <= WIDEST_COLUMN else formula.replace(", ", ", " + BREAK)))


def _statement(finding: Finding) -> Text:
    statement = finding.case.statement
    if isinstance(statement, Fault):
        return _BELOW
    claim, steps = statement.term, statement.term.args
    if claim.op == "derivation":
        said = _in_steps([without_reasons(step) for step in steps])
    elif claim.op == "and" and _if_within(_LONGEST_STATEMENT, INLINE.of(claim)) == _BELOW:
        said = (*_if_within(_LONGEST_STATEMENT, INLINE.of(steps[0])), f", and {_counted(len(steps) - 1, 'more part')}")
    else:
        said = _if_within(_LONGEST_STATEMENT, INLINE.of(claim))
    if said[:1] == _BELOW:
        return _BELOW
    if not (hypotheses := conjuncts(statement.where)):
        return said
    where = _if_within(WIDEST_COLUMN, r"\ \text{and}\ ".join(INLINE.of(x, NOT) for x in hypotheses), ", where ")
    return (*said, *((f", under {_counted(len(hypotheses), 'condition')}",) if where == _BELOW else where))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count > 1)}"


def _in_steps(steps: Sequence[Term]) -> Text:
    """What a chain amounts to, if its steps link up and point one way."""
    relations = {"same_evidence" if step.op == "evidence_step" else step.op for step in steps}
    strongest = next((own[-1] for own in _CHAINS if own[-1] in relations <= set(own)), None)
    if strongest and all(a.args[1] is b.args[0] for a, b in pairwise(steps)):
        whole = _if_within(_LONGEST_STATEMENT, INLINE.of(apply(strongest, steps[0].args[0], steps[-1].args[1])))
        if whole != _BELOW:
            return (*whole, f", in {_counted(len(steps), 'step')}")
    return (f"a derivation in {_counted(len(steps), 'step')}",)


def _right_statement(result: Result | Fault | None) -> Text:
    if not isinstance(result, Result) or result.verdict == "undecided":
        return ()
    if result.verdict == "proved":
        return ("as printed",)
    if result.verdict == "shown":
        return _value(result.value)
    if result.step:
        return (f"step {result.step} fails",)
    is_whole = result.comparison is result.statement.term
    left, right = map(_value, result.sides) if result.sides and is_whole else (_BELOW, _BELOW)
    if result.particular:
        if _BELOW in (left, right):
            return ("false, by a counterexample",)
        return ("counterexample: left side ", *left, ", right side ", *right)
    if result.witness and not any(" " in key or "'" in key for key in result.witness):
        point = listed([f"{name(key)} = {INLINE.of(value)}" for key, value in result.witness.items()])
        if (there := _if_within(NARROW, point, "fails at ")) != _BELOW:
            return there
    if left != _BELOW and not result.witness:
        return ("left side ", *left)
    return ("false",)


def _value(quantity: Quantity | None) -> Text:
    if quantity and (enclosure := result_sections.as_interval(quantity)):
        return (Math(enclosure),)
    exact = _if_within(NARROW / 2, "= " + INLINE.of(quantity.exact)) if quantity and quantity.exact else _BELOW
    decimal = quantity and result_sections.in_decimals(quantity)
    return (Math(decimal),) if decimal else exact
