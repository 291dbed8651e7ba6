"""The account of one result: its verdict and scope, its statement, and how it is proved or where it fails."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from lpsym.model.notation import SUM
from lpsym.model.statement import Statement
from lpsym.model.terms import Term, parameters_among
from lpsym.render import evidence
from lpsym.render.decimals import DIGITS, decimal_text, digits_to_tell_apart, right_digits
from lpsym.render.explanations import explained, lookup_table
from lpsym.render.formulas import listed, name, number, words
from lpsym.render.layout import Block, Chain, Display, Inline, Line, Math, Paragraph, Styled, Text
from lpsym.render.mathematics import INLINE, RELATION_SIGNS, STATED, WORKED, Notation
from lpsym.results import Derivation, Quantity, Reason, Result

_MOST_EXPLANATIONS = 3


def account(result: Result, derivations: Sequence[Derivation] = (), lead: Text = (), note: str = "") -> Iterator[Block]:
    """`lead` names the result, and `note` follows its verdict."""
    statement = result.statement
    yield Paragraph((*lead, *verdict_line(result, note)), "claim")
    if result.verdict == "shown":
        yield from _shown(result, derivations)
    elif statement.term.op != "derivation":
        yield Display(stated(statement))
    elif statement.where:
        yield Paragraph(("Suppose that ", Math(listed([INLINE.of(term) for term in statement.where])), "."), "lead")
    yield from argument(result, () if result.verdict == "shown" else derivations)


def stated(statement: Statement, notation: Notation = STATED) -> str:
    conditions = listed([notation.of(term) for term in statement.where])
    return notation.of(statement.term) + rf"\quad \allowbreak \text{{where}}\ {conditions}" * bool(conditions)


def verdict_line(result: Result, note: str = "") -> Text:
    parts: list[Inline] = [Styled("strong", "Computed" if result.verdict == "shown" else result.verdict.capitalize())]
    if result.verdict == "proved":
        parts += _scope(result)
    if result.principles:
        parts.append(", by " + in_words([evidence.principle_name(each) for each in result.principles]))
    return (*parts, *assuming(result.statement), f"{note}.")


def assuming(statement: Statement) -> Iterator[Inline]:
    for position, citation in enumerate(statement.citations):
        yield from (" and " if position else ", assuming ", Styled("code", citation.text))


def in_words(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _scope(result: Result) -> Iterator[Inline]:
    what, values_of, constants = result.scope.partition("all values of ")
    names = [name(each) for each in constants.split(", ") if each]
    free = (
        term for term in parameters_among(result.statement.term.reads) if term not in dict(result.statement.settings)
    )
    names += map(INLINE.of, free)
    if what or names:
        yield " for " + what + " and " * bool(what and names and not values_of) + "all allowed " * bool(names)
    if names:
        yield Math(listed(names))


def argument(result: Result, derivations: Sequence[Derivation]) -> Iterator[Block]:
    """Everything after the statement."""
    explanations = result.explanations
    if result.verdict == "proved" and (found := evidence.found_chain(result.statement, explanations)):
        yield from (*found[0], chain(found[1]))
        return
    yield from chains(derivations)
    is_derivation = result.statement.term.op == "derivation"
    if is_derivation and result.verdict == "proved":
        yield from evidence.side_conditions(explanations)
    if is_derivation and result.step:
        yield Paragraph((f"Step {result.step} {'fails' if result.verdict == 'refuted' else 'is not settled'}:"), "lead")
        step = result.statement.term.args[result.step - 1]
        by = words(f"by {evidence.principle_name(step.text)}") if step.op == "evidence_step" else ""
        yield Display(STATED.of(step) + rf"\quad \allowbreak {by}" * bool(by))
    if result.verdict == "refuted":
        yield from refutation(result)
    told = [each for each in explanations if each.kind != "step" and not (is_derivation and each.kind == "chain")]
    for explanation in told[-_MOST_EXPLANATIONS:] if result.verdict == "refuted" else told[:_MOST_EXPLANATIONS]:
        yield from explained(explanation)
    if result.reason and result.reason not in [each.sentence for each in told]:
        yield Paragraph((f"Reason: {result.reason}.",))


def chains(derivations: Sequence[Derivation]) -> Iterator[Block]:
    settings: tuple[tuple[Term, Term], ...] = ()
    for derivation in derivations:
        if derivation.statement.settings not in ((), settings):
            yield Paragraph(("At ", Math(INLINE.settings(derivation.statement.settings)), ":"), "lead")
        settings = derivation.statement.settings
        yield chain(derivation)


def chain(derivation: Derivation) -> Chain:
    steps = derivation.statement.term.args
    lines = (
        Line(f"{RELATION_SIGNS[step.op]} {WORKED.number(step.args[1], SUM)}", _reason(step, reason))
        for step, reason in zip(steps, derivation.reasons, strict=True)
    )
    return Chain(WORKED.number(steps[0].args[0], SUM), tuple(lines), derivation.statement)


def _reason(step: Term, reason: Reason) -> Text:
    if step.op == "evidence_step":
        return (evidence.principle_name(step.text),)
    first, *rest = reason.template.split("{}")
    return (
        first,
        *(part for term, after in zip(reason.terms, rest, strict=True) for part in (Math(INLINE.of(term)), after)),
    )


def _shown(result: Result, derivations: Sequence[Derivation]) -> Iterator[Block]:
    term, value = result.statement.term, result.value
    if value and value.exact and value.exact.op == "lookup":
        yield Display(stated(result.statement))
        yield from lookup_table(("outcome",), ("value",), value.exact)
    elif value:
        yield Display(equation(term, value))
        if result.statement.where:
            yield Paragraph(("where ", Math(listed([INLINE.of(each) for each in result.statement.where])), "."))
    yield from chains([each for each in derivations if len(each.reasons) > 1])


def equation(term: Term, quantity: Quantity, digits: int = DIGITS) -> str:
    left = STATED.number(term, SUM)
    exact = WORKED.of(quantity.exact) if quantity.exact and str(quantity.exact) != str(term) else None
    decimal = in_decimals(quantity, digits)
    if not (exact or decimal) and quantity.exact is None and quantity.bounds:
        return rf"{left} \in [{listed([number(end) for end in quantity.bounds])}]"
    return " ".join(filter(None, (left, exact and f"= {exact}", decimal)))


def in_decimals(quantity: Quantity, digits: int = DIGITS) -> str | None:
    """With its relation."""
    relation, _, numeral = (decimal_text(quantity, digits) or "").partition(" ")
    return f"{RELATION_SIGNS.get(relation, relation)} {number(numeral)}" if numeral else None


def refutation(result: Result) -> Iterator[Block]:
    """The witness, and the corrected value."""
    witness = [
        f"{_witness_name(key)} = {INLINE.of(value)}" for key, value in result.witness.items() if value.op != "lookup"
    ]
    comparison, sides = result.comparison, result.sides
    where: Text = ("It fails at ", Math(listed(witness))) if witness else ()
    if not (comparison and sides):
        yield from [Paragraph((*where, "."))] * bool(witness)
        return
    yield Paragraph((*where, ", where") if witness else ("In fact",), "lead")
    digits = digits_to_tell_apart(*sides)
    values = [
        equation(term, side, digits) for term, side in zip(comparison.args, sides, strict=True) if term.op != "number"
    ]
    yield from map(Display, values or [r"\text{not}\ " + STATED.of(comparison, SUM)])
    if comparison.op == "~=" and (right := right_digits(sides[0], comparison.args[1].text)):
        yield Paragraph(
            ("The right digits are ", Math(number(right)), ", not ", Math(STATED.of(comparison.args[1])), ".")
        )


def _witness_name(key: str) -> str:
    stem = key.rstrip("'")
    if re.fullmatch("outcome|values|event|.* .*", stem):
        return words(key)
    return "{" + name(stem) + "}'" if stem != key and len(stem) < 12 else name(stem) + r"{}'" * (stem != key)
