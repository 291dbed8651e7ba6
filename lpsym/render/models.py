"""The declarations of a model, as a paper states them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import TypeVar

from lpsym.render import tables
from lpsym.render.formulas import NARROW, listed, shortened, width
from lpsym.render.layout import Block, Display, Inline, Math, Paragraph, Styled, Text
from lpsym.render.mathematics import INLINE, STATED, Notation
from lpsym.statements.packed_rows import numerators_of
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, arbitrary_part, is_condition, is_outcome, numeral, pairs

T = TypeVar("T")
_SHOWN = 30
"""More rows and columns than an abridged table has."""


def model(declarations: Sequence[Term], assumptions: Sequence[Term] = ()) -> Iterator[Block]:
    for position, block in enumerate(_declared(declarations)):
        if position or not isinstance(block, Paragraph):
            yield block
        else:
            yield Paragraph(block.text, "opening" if block.role == "prose" else "claim")
    for condition in assumptions:
        yield Paragraph(("Assume throughout that ", Math(INLINE.of(condition)), "."))


def of_statement(statement: Statement) -> Iterator[Block]:
    """All that it rests on."""
    declarations = statement.declarations(with_axioms=True)
    return model([*declarations, *statement.citations, *statement.axioms], statement.assumptions)


def _declared(declarations: Sequence[Term]) -> Iterator[Block]:
    for kind, group in groupby(declarations, _kind):
        terms = list(group)
        if kind == "unknown":
            yield Paragraph(tuple(_unknowns(terms)))
        elif kind == "arbitrary":
            yield Paragraph(tuple(_arbitrary(terms)))
        elif kind == "principle":
            yield from (block for term in terms for block in _principle(term))
        elif kind != "formula":
            yield from (block for term in terms for block in (_cited if kind == "citation" else _tabulated)(term))
        elif all(width(definition(term, INLINE)) <= NARROW / (1 + (len(terms) > 2)) for term in terms):
            yield Paragraph(("Let ", *in_a_sentence([definition(term, INLINE) for term in terms])))
        else:
            yield Paragraph(("Let",), "lead")
            yield from (Display(definition(term, STATED)) for term in terms)


def in_a_sentence(formulas: Sequence[str]) -> Iterator[Inline]:
    for left, formula in zip(range(len(formulas))[::-1], formulas, strict=True):
        yield from (Math(formula), (".", " and ", ", ")[min(left, 2)])


def _kind(term: Term) -> str:
    if is_outcome(term) or arbitrary_part(term):
        return "arbitrary"
    if term.op == "principle":
        return "principle"
    if term.op in ("parameter", "constant"):
        return "unknown"
    if term.op == "citation":
        return "citation"
    is_listed = term.args[0].op == "table" or (term.op == "random" and term.args[0].op in ("lookup", "open"))
    return "table" if is_listed else "formula"


def _unknowns(terms: Sequence[Term]) -> Iterator[Inline]:
    for position, (op, group) in enumerate(groupby(terms, lambda term: term.op)):
        own = list(group)
        domains = [
            rf"{listed([INLINE.of(term) for term in alike])} \in {INLINE.of(domain)}"
            for domain, alike in groupby(own, lambda term: term.args[0])
        ]
        noun = "parameter" if op == "parameter" else "known constant"
        yield (" " if position else "") + (f"The {noun}s are " if own[1:] else f"The {noun} is ")
        yield from in_a_sentence(domains)


def _arbitrary(terms: Sequence[Term]) -> Iterator[Inline]:
    for position, (_, group) in enumerate(groupby(terms, _description)):
        own = list(group)
        heads = [apply("call", x, *x.args[0].args[:-1]) if x.args[0].op == "function" else x for x in own]
        yield from (" Let " if position else "Let ", Math(listed([INLINE.of(head) for head in heads])))
        yield from (
            part.replace("(s)", "s" * bool(own[1:])) if isinstance(part, str) else part
            for part in _description(own[0])[1]
        )
        yield ". They are independent." if own[1:] and own[0].op == "random" else "."


def _description(term: Term) -> tuple[Term | None, Text]:
    """The words after an arbitrary object's name, and what tells two distributions apart that have the same words."""
    part = arbitrary_part(term)
    if part is None:
        return None, (" be any possible outcome(s) of ", Math(INLINE.of(term.args[0].args[0])))
    if part.op == "arbitrary":
        names = Math(listed([INLINE.of(name) for name in part.args]))
        depends = ("may depend on ", names) if part.args else ("is free of parameters",)
        return part, (" be drawn from any finite distribution on the real numbers, which ", *depends)
    domain, arguments, *shapes = part.args
    text: list[Inline] = [" be any known real function(s)"]
    if part is term.args[0]:
        text += [" of ", Math(INLINE.of(arguments.args[0]))]
    if domain.op != "reals":
        text += [" with values in ", Math(INLINE.of(domain))]
    for shape in shapes:
        text += [f", {shape.text} in ", Math(INLINE.of(arguments.args[int(shape.args[0].text) - 1]))]
    return None, tuple(text)


def definition(term: Term, notation: Notation) -> str:
    body = term.args[0]
    if term.op == "random":
        return rf"{notation.of(term)} \sim {notation.of(body)}"
    if body.op == "function":
        term, body = apply("call", term, *body.args[:-1]), body.args[-1]
    if is_condition(body) and body.args and not (body.randoms or body.locals):
        return rf"{notation.of(term)} \iff {notation.of(body)}"
    return f"{notation.of(term)} = {notation.number(body)}"


def _tabulated(term: Term) -> Iterator[Block]:
    body, name = term.args[0], Math(INLINE.of(term))
    if body.op == "lookup" and len(body.args) == 2 and body.args[1].text == "1":
        yield Paragraph(("Let ", name, " be ", *tables.cell(body.args[0]), " with probability 1."))
        return
    if body.op == "open" and len(body.args) == 2:
        outcome, chance = map(tables.cell, body.args)
        outcome = (f"“{shortened(body.args[0].text)}”",) if body.args[0].op == "label" else outcome
        rest = (" be any experiment in which the outcome ", *outcome, " has probability ", *chance, ".")
        yield Paragraph(("Let ", name, *rest))
        return
    extra = ", and any other outcomes" if body.op == "open" else ""
    yield Paragraph(("Let ", name, f" have the following probabilities{extra}:"), "lead")
    if body.op != "table":
        yield from tables.of_terms([(name,), ("probability",)], pairs(body.args))
        return

    header = [(name,), *map(tables.cell, _some_outcomes(body.args[1]))]
    rows = [
        [(Math(INLINE.settings([(body.args[0], row.args[0])])),), *map(tables.cell, _some_chances(row))]
        for row in _some(body.args[2:])
    ]
    yield from tables.abridged([header, *(row for row in rows if len(row) == len(header))])


def _some(cells: Sequence[T]) -> list[T]:
    return [*cells[:_SHOWN], *cells[_SHOWN:][-1:]]


def _some_outcomes(header: Term) -> list[Term]:
    if header.op != "range":
        return _some(header.args)
    return [numeral(x) for x in _some(range(int(header.args[0].text), int(header.args[1].text) + 1))]


def _some_chances(row: Term) -> list[Term]:
    """A packed row was typed in decimals if its denominator is a power of ten."""
    if row.op == "row":
        return _some(row.args[1:])
    denominator, numerators = row.args[1].text, _some(numerators_of(row))
    if denominator.rstrip("0") == "1":
        return [numeral(f"{Decimal(f'{x}e-{len(denominator) - 1}'):f}") for x in numerators]
    return [numeral(str(Fraction(x, int(denominator)))) for x in numerators]


def _cited(term: Term) -> Iterator[Block]:
    source, proposition = term.args
    lead = (Styled("strong", "Cited"), " ", Styled("code", term.text), f", from {source.text}, and not checked here:")
    yield from (Paragraph(lead, "claim"), Display(STATED.of(proposition)))


def _principle(term: Term) -> Iterator[Block]:
    left, right, condition = term.args
    lead = (Styled("strong", "Principle"), " ", Styled("code", term.text), ", an axiom for any such objects:")
    yield from (Paragraph(lead, "claim"), Display(STATED.of(apply("same_evidence", left, right))))
    if condition.op != "true":
        yield Display(rf"\text{{where}}\ {STATED.of(condition)}")
