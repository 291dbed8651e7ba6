"""What the checker found on its way to a verdict, as sentences and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lpsym.model.statement import Statement
from lpsym.model.terms import Term, apply, pairs, subterms
from lpsym.render import formulas, tables
from lpsym.render.formulas import width
from lpsym.render.layout import Block, Inline, Math, Paragraph, Text
from lpsym.render.mathematics import INLINE, is_piecewise
from lpsym.results import Explanation

_LONGEST_INLINE = 50
_SETTING = re.compile(r"\b(\w+) = (-?[0-9]*[./]?[0-9]+)(?=[,;:] | and |$)")
_FACT = re.compile(r"\{([^{}]+)\}")


def explained(explanation: Explanation, statement: Statement) -> Iterator[Block]:
    """Any kind: its sentence, then a table for each fact that is one."""
    mentioned = _FACT.findall(explanation.template)
    blocks = [
        block
        for name, fact in explanation.facts.items()
        if name not in mentioned or _is_tabulated(fact)
        for block in _table(explanation, name, fact)
    ]
    yield Paragraph(sentence(explanation), "lead" if blocks else "prose")
    yield from blocks
    has_samples = any(term.op in ("iid", "sequential") for term in subterms(statement.term))
    if has_samples and explanation.facts.get("lumped") is apply("true"):
        yield Paragraph(("A sample stands for all its orders that give the same value of the statistic.",), "remark")


def sentence(explanation: Explanation) -> Text:
    pieces = _FACT.split(explanation.template)
    if not explanation.template or not explanation.facts.keys() >= set(pieces[1::2]):
        pieces = [explanation.sentence]
    parts = list(_words(pieces[0][:1].upper() + pieces[0][1:] if not _SETTING.match(pieces[0]) else pieces[0]))
    for before, name, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        fact = explanation.facts[name]
        is_set = fact.op == "entries" and before.endswith(("event ", "among "))
        parts += [*_in_prose(apply("set", *fact.args) if is_set else fact), *_words(after)]
    return (*filter(None, parts), ".")


def _words(text: str) -> Iterator[Inline]:
    pieces = _SETTING.split(text.replace("_conditionality", " conditionality"))
    for words, unknown, value in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        yield from (words, Math(f"{formulas.name(unknown)} = {formulas.number(value, flat=True)}"))
    yield pieces[-1]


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
