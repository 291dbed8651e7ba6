"""What the checker found on its way to a verdict, as sentences and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lpsym.model.terms import Term, pairs
from lpsym.render import tables
from lpsym.render.formulas import width
from lpsym.render.layout import Block, Inline, Math, Paragraph, Text
from lpsym.render.mathematics import INLINE, is_piecewise
from lpsym.results import Explanation

_LONGEST_INLINE = 50
_FACT = re.compile(r"\{([^{}]+)\}")


def explained(explanation: Explanation) -> Iterator[Block]:
    """Any kind: its sentence, then a table for each fact that is one."""
    yield Paragraph(sentence(explanation))
    facts, mentioned = explanation.facts, _FACT.findall(explanation.template)
    if explanation.kind == "proportional":
        left, right = (
            (Math(INLINE.of(facts[side])) for side in ("left", "right") if side in facts)
            if {"left", "right"} <= facts.keys()
            else (None, None)
        )
        if left and right and not is_piecewise(facts["left"]):
            yield Paragraph(("The two are ", left, " and ", right, "."))
    for name, fact in facts.items():
        if name not in mentioned or _is_tabulated(fact):
            yield from _table(explanation, name, fact)


def sentence(explanation: Explanation) -> Text:
    pieces = _FACT.split(explanation.template)
    if not explanation.template or not explanation.facts.keys() >= set(pieces[1::2]):
        pieces = [explanation.sentence]
    parts: list[Inline] = []
    for position, piece in enumerate(pieces):
        parts += (
            _in_prose(explanation.facts[piece])
            if position % 2
            else [piece.replace("_conditionality", " conditionality")]
        )
    if isinstance(parts[0], str) and parts[0].partition(" ")[0].islower():
        parts[0] = parts[0][0].upper() + parts[0][1:]
    return (*filter(None, parts), ".")


def _in_prose(fact: Term) -> Text:
    if _is_tabulated(fact):
        return ("as tabulated below",)
    if is_piecewise(fact):
        return ("(", Math(INLINE.of(fact)), ")")
    return (Math(INLINE.of(fact)),)


def _is_matrix(fact: Term) -> bool:
    lengths = {len(row.args) if row.op == "entries" else 0 for row in fact.args}
    return fact.op == "entries" and len(lengths) == 1 and min(lengths) > 1


def _is_tabulated(fact: Term) -> bool:
    return fact.op == "lookup" and width(INLINE.of(fact)) > _LONGEST_INLINE


def _table(explanation: Explanation, name: str, fact: Term) -> Iterator[Block]:
    if fact.op == "lookup":
        yield from lookup_table(("at",), (name,), fact)
    elif _is_matrix(fact):
        rows = [row.args for row in fact.args]
        if explanation.kind in ("sufficient", "minimal_sufficient") and len(rows[0]) == 3:
            yield from tables.of_terms([("outcome",), ("statistic",), ("likelihood",)], rows)
        else:
            yield from tables.abridged(
                [[(name,), *[()] * (len(rows[0]) - 1)], *(list(map(tables.cell, row)) for row in rows)]
            )


def lookup_table(keys: Text, values: Text, lookup: Term) -> Iterator[Block]:
    """A table of tables, such as a randomised rule or a garbling, has a column for each inner key."""
    rows = pairs(lookup.args)
    if not all(value.op == "lookup" for _, value in rows):
        return tables.of_terms([keys, values], rows)
    inner = list(dict.fromkeys(key for _, value in rows for key in value.args[::2]))
    body = (
        [tables.cell(key), *(tables.cell(own[x]) if x in own else () for x in inner)]
        for key, own in ((key, dict(pairs(value.args))) for key, value in rows)
    )
    return tables.abridged([[values, *map(tables.cell, inner)], *body])
