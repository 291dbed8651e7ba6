"""The account of one result: its verdict and scope, its statement, and how it is proved or where it fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lpsym.model.notation import SUM
from lpsym.model.statement import Statement
from lpsym.model.terms import UNKNOWNS, Term, parameters_among, subterms
from lpsym.render import evidence
from lpsym.render.decimals import DIGITS, decimal_text, digits_to_tell_apart, right_digits
from lpsym.render.explanations import explained, lookup_table
from lpsym.render.formulas import listed, name, number, words
from lpsym.render.layout import Block, Chain, Display, Inline, Line, Math, Paragraph, Styled, Text
from lpsym.render.mathematics import INLINE, STATED, WORKED, Notation
from lpsym.render.signs import RELATION_SIGNS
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
    is_derivation = result.statement.term.op == "derivation"
    found = evidence.found_chain(result.statement, explanations) if result.verdict == "proved" else None
    if [each.statement.term.args for each in derivations] == [(result.statement.term,)]:
        # The one line would only repeat the claim.
        method = _reason(result.statement.term, derivations[0].reasons[0])
        yield from [Paragraph((Styled("emphasis", "Method:"), " ", *method, "."))] * (not explanations)
        derivations = ()
    if found:
        blocks, steps = found
        yield from (*_as_a_proof(blocks), chain(steps))
        return
    is_proof = result.verdict == "proved" and derivations and not (is_derivation or result.statement.settings)
    yield from _as_a_proof(list(chains(derivations))) if is_proof else chains(derivations)
    if is_derivation and result.verdict == "proved":
        yield from evidence.side_conditions(result.statement.term, explanations)
    if is_derivation and result.step:
        fate = "fails" if result.verdict == "refuted" else "is not settled"
        yield Paragraph((f"Step {result.step} {fate}:",), "lead")
        step = result.statement.term.args[result.step - 1]
        by = words(f"by {evidence.principle_name(step.text)}") if step.op == "evidence_step" else ""
        yield Display(STATED.of(step) + rf"\quad \allowbreak {by}" * bool(by))
    if result.verdict == "refuted":
        yield from refutation(result)
    told = [each for each in explanations if each.kind != "step" and not (is_derivation and each.kind == "chain")]
    chosen = told[-_MOST_EXPLANATIONS:] if result.verdict == "refuted" else told[:_MOST_EXPLANATIONS]
    for explanation in chosen:
        is_one_of_several = sum(each.kind == explanation.kind for each in told) > 1
        yield from explained(explanation, result, (Styled("emphasis", "One case."), " ") * is_one_of_several)
    if result.reason and result.reason not in [each.sentence for each in told]:
        yield Paragraph((f"Reason: {result.reason}.",))


def _as_a_proof(blocks: Sequence[Block]) -> list[Block]:
    word = Styled("emphasis", "Proof.")
    if blocks and isinstance(first := blocks[0], Paragraph):
        return [Paragraph((word, " ", *first.text), first.role), *blocks[1:]]
    return [Paragraph((word,), "lead"), *blocks]


def chains(derivations: Sequence[Derivation]) -> Iterator[Block]:
    settings: tuple[tuple[Term, Term], ...] = ()
    for derivation in derivations:
        if derivation.statement.settings not in ((), settings):
            yield Paragraph(("At ", Math(INLINE.settings(derivation.statement.settings)), ":"), "lead")
        settings = derivation.statement.settings
        yield chain(derivation)


def chain(derivation: Derivation) -> Chain:
    steps, notation = derivation.statement.term.args, replace(WORKED, understood=derivation.statement.settings)
    lines = (
        Line(f"{RELATION_SIGNS[step.op]} {notation.number(step.args[1], SUM)}", _reason(step, reason))
        for step, reason in zip(steps, derivation.reasons, strict=True)
    )
    return Chain(notation.number(steps[0].args[0], SUM), tuple(lines), derivation.statement)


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
    worked = [each for each in derivations if len(each.reasons) > 1]
    if result.statement.where:
        yield Paragraph(("Where ", Math(listed([INLINE.of(each) for each in result.statement.where])), ","), "lead")
    yield from chains(worked)
    if value and value.exact and value.exact.op == "lookup":
        yield Display(STATED.of(term))
        if not any(value.exact in each.facts.values() for each in result.explanations[:_MOST_EXPLANATIONS]):
            yield from lookup_table(("outcome",), ("value",), value.exact)
    elif value and not (len(worked) == 1 and str(worked[0].statement.term.args[-1].args[1]) == str(value)):
        yield Display(equation(term, value))
    elif value and (decimal := in_decimals(value)):
        yield Paragraph(("In decimals, the value is ", Math(decimal.removeprefix("= ")), "."))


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
    """The witness, less what the explanation is about to say of it, and the corrected value."""
    last = next((each for each in result.explanations[::-1] if each.facts.keys() & result.witness.keys()), None)
    told = {
        key for key, value in result.witness.items() if last and (f"{{{key}}}" in last.template or value.op == "lookup")
    }
    witness = [f"{_witness_name(key)} = {INLINE.of(value)}" for key, value in result.witness.items() if key not in told]
    comparison, sides = result.comparison, result.sides
    where: Text = ("It fails at ", Math(listed(witness))) if witness else ()
    if not (comparison and sides):
        yield from [Paragraph((*where, "."))] * bool(witness)
        return
    yield Paragraph((*where, ", where") if witness else ("In fact",), "lead")
    digits = digits_to_tell_apart(*sides)
    values = [
        equation(term, side, digits)
        for term, side in zip(comparison.args, sides, strict=True)
        if not (_is_literal(term) or term.op in UNKNOWNS) or (comparison.op == "~=" and term.op != "number")
    ]
    yield from map(Display, values or [r"\text{not}\ " + STATED.of(comparison, SUM)])
    if comparison.op == "~=" and (right := right_digits(sides[0], comparison.args[1].text)):
        yield Paragraph(
            ("The right digits are ", Math(number(right)), ", not ", Math(STATED.of(comparison.args[1])), ".")
        )


def _is_literal(term: Term) -> bool:
    return all(part.op in ("number", "/", "negative") for part in subterms(term))


def _witness_name(key: str) -> str:
    """A second value of a parameter has a prime."""
    stem = key.rstrip("'")
    return words(key) if " " in key else name(stem) + "{}'" * (stem != key)
