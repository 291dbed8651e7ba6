"""What the engine found on its way to a verdict, as sentences and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from lpsym.render import formulas, tables
from lpsym.render.formulas import is_narrow
from lpsym.render.layout import Block, Inline, Math, Paragraph, Styled, Text
from lpsym.render.mathematics import INLINE, is_piecewise
from lpsym.render.symbols import RELATION_SIGNS
from lpsym.results import Explanation, Result
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, numeral, pairs, subterms

_COLUMNS = {
    ("outcomes", 3): ("outcome", "statistic", "likelihood"),
    ("changes", 4): ("experiment", "outcome", "estimate", "averaged"),
}
"""The headings for facts that are tuples of rows, by name and width."""
_ON_OUTCOMES = ("rule", "test", "estimator", "estimator of zero", "garbling")
_ON_PARAMETERS = ("prior", "contrast", "multipliers", "losses")
_SETTING = re.compile(r"\b(\w+) = (-?[0-9]*[./]?[0-9]+)(?=[,;:] | and |$)")
_NAMED = re.compile(r"(\w+) (~?=) $")
_FACT = re.compile(r"\{([^{}]+)\}")


def explained(explanation: Explanation, result: Result, lead: Text = ()) -> Iterator[Block]:
    """Any kind: its sentence, then a table for each fact that is one."""
    mentioned = _FACT.findall(explanation.template)
    blocks = [
        block
        for name, fact in explanation.facts.items()
        if (name not in mentioned and explanation.kind != "chain") or _is_tabulated(fact)
        for block in _table(name, fact, explanation.facts.get("count"))
    ]
    yield Paragraph((*lead, *sentence(explanation)), "lead" if blocks else "prose")
    yield from blocks
    has_samples = any(term.op in ("iid", "sequential") for term in subterms(result.statement.term))
    if has_samples and explanation.facts.get("lumped") is apply("true"):
        yield Paragraph(("A sample stands for all its orders that give the same value of the statistic.",), "remark")


def which_case(explanation: Explanation, statement: Statement, others: Sequence[Explanation]) -> Text:
    """Words that say which instance a finding is about. There are none if it covers all that the claim does."""
    free, alike = (
        statement.term.reads - dict(statement.settings).keys(),
        [x for x in others if x.kind == explanation.kind],
    )

    def is_telling(region: Term) -> bool:
        name = region.args[0]
        varies = any(own is not region and own.args[0] is name for each in alike for own in each.case)
        return (name in free or name.op == "local") and (varies or (region.op == "==" and name in free))

    regions = [INLINE.of(region) for region in explanation.case if is_telling(region)]
    return (Styled("emphasis", "The case"), " ", Math(formulas.listed(regions)), ". ") if regions else ()


def sentence(explanation: Explanation) -> Text:
    pieces = _FACT.split(explanation.template)
    if not explanation.template or not explanation.facts.keys() >= set(pieces[1::2]):
        pieces = [explanation.sentence]
    parts = list(_words(pieces[0][:1].upper() + pieces[0][1:] if not _SETTING.match(pieces[0]) else pieces[0]))
    for before, name, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        fact = explanation.facts[name]
        is_set = fact.op == "entries" and before.endswith(("event ", "among ", "sign at "))
        if isinstance(parts[-1], str) and (unknown := _NAMED.search(parts[-1])) and not is_piecewise(fact):
            setting = f"{formulas.name(unknown[1])} {RELATION_SIGNS.get(unknown[2], '=')} {INLINE.of(fact)}"
            parts[-1:] = [parts[-1][: unknown.start()], Math(setting)]
        elif _is_tabulated(fact):
            parts.append(_reference(before, name))
        else:
            parts += in_prose(apply("set", *fact.args) if is_set else fact)
        parts += _words(after)
    return (*filter(None, parts), ".")


def _words(text: str) -> Iterator[Inline]:
    pieces = _SETTING.split(
        text.replace("durbin_", "Durbin's_").replace("_conditionality", " conditionality").replace("`", "")
    )
    for words, unknown, value in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        yield from (words, Math(f"{formulas.name(unknown)} = {formulas.number(value, flat=True)}"))
    yield pieces[-1]


def _reference(before: str, name: str) -> str:
    """Words in place of a fact that has a table, to suit the words before it."""
    *_, article, last = ["", "", *before.lower().split()]
    if last in ("is", "are"):
        return "as tabulated below"
    return (
        "below" if article in ("the", "a", "an") or last in name.split() else f"{'the' if last else 'The'} {name} below"
    )


def in_prose(fact: Term) -> Text:
    if is_piecewise(fact):
        return ("(", Math(INLINE.of(fact)), ")")
    return (Math(INLINE.of(fact)),)


def _is_matrix(fact: Term) -> bool:
    lengths = {len(row.args) if row.op == "entries" else 0 for row in fact.args}
    return fact.op == "entries" and len(lengths) == 1 and min(lengths) > 1


def _is_tabulated(fact: Term) -> bool:
    is_long = len(fact.args) > 4 or any(entry.op == "lookup" for entry in fact.args)
    return fact.op == "lookup" and (is_long or not is_narrow(INLINE.of(fact)))


def _table(name: str, fact: Term, count: Term | None) -> Iterator[Block]:
    """`count` is the number of outcomes, of which the engine may have listed only the first."""
    if fact.op == "lookup":
        yield from lookup_table(
            ("parameter" if name.endswith(_ON_PARAMETERS) else "outcome" if name.endswith(_ON_OUTCOMES) else "at",),
            (name,),
            fact,
        )
    elif _is_matrix(fact):
        rows = [row.args for row in fact.args]
        columns = _COLUMNS.get((name, len(rows[0])))
        if columns and "statistic" in columns:
            levels = list(dict.fromkeys(row[1] for row in rows))
            rows.sort(key=lambda row: levels.index(row[1]))
        if columns:
            goes_on = count is not None and count is not numeral(len(rows))
            yield from tables.of_terms([(column,) for column in columns], rows, goes_on=goes_on)
        else:
            header: list[Text] = [(name,), *[()] * (len(rows[0]) - 1)]
            yield from tables.abridged([header, *(list(map(tables.cell, row)) for row in rows)])


def lookup_table(keys: Text, values: Text, lookup: Term) -> Iterator[Block]:
    """A randomised rule or a garbling gives a distribution at some keys, and then has a column for each value."""
    rows = pairs(lookup.args)
    if not any(value.op == "lookup" for _, value in rows):
        return tables.of_terms([keys, values], rows)
    chances = [dict(pairs(value.args)) if value.op == "lookup" else {value: numeral(1)} for _, value in rows]
    results = list(dict.fromkeys(result for own in chances for result in own))
    header = [keys, *((*values, " gives ", *tables.cell(result)) for result in results)]
    body = ([key, *(own.get(x, numeral(0)) for x in results)] for (key, _), own in zip(rows, chances, strict=True))
    return tables.abridged([header, *(list(map(tables.cell, row)) for row in body)])
