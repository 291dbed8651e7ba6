"""Simpler objects of the same kinds, to try in place of those of a counterexample."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from lpsym.engine.search.instances import Instance
from lpsym.statements.terms import Term, numeral, pairs, subterms

_SMALL_SIZES = 6


def simpler(instance: Instance) -> Iterator[Instance]:
    """With one constant or one object changed. Variables that have one distribution keep one."""
    objects, settings = instance
    for name, value in settings:
        for smaller in range(min(int(value.text), _SMALL_SIZES)) if value.text.isdigit() else ():
            yield Instance(objects, tuple((dict(settings) | {name: numeral(smaller)}).items()))
    for name, value in objects.items():
        alike = [other for other in objects if other.args[0] is name.args[0]]
        if name.op == "random":
            variants = [*_with_fewer_branches(value), *_with_fewer_outcomes(value), *_with_even_chances(value)]
        else:
            variants = [value.rebuilt([*value.args[:-1], body]) for body in _with_fewer_branches(value.args[-1])]
        yield from (Instance(objects | dict.fromkeys(alike, variant), settings) for variant in variants)


def _with_fewer_branches(term: Term) -> Iterator[Term]:
    """Of a table or a distribution. The branches of a formula are left alone, since its shape may need them."""
    if term.op == "if" and term.args[0].op in ("==", "<="):
        condition, then, otherwise = term.args
        yield from dict.fromkeys((then, *_later_branches(otherwise)[::-3], otherwise))
        yield from (
            term.rebuilt([condition, then, rest]) for rest in _with_fewer_branches(otherwise) if rest is not then
        )


def _later_branches(term: Term) -> list[Term]:
    return [term, *_later_branches(term.args[2])] if term.op == "if" and term.args[0].op == "==" else [term]


def _rows(law: Term) -> dict[Term, dict[Term, Fraction]]:
    """Each listed distribution in it, if all their probabilities are numerals."""
    lists = [term for term in subterms(law) if term.op == "lookup"]
    if any(part.op != "number" for term in lists for part in term.args):
        return {}
    return {term: {outcome: Fraction(chance.text) for outcome, chance in pairs(term.args)} for term in lists}


def _with_rows(law: Term, rows: dict[Term, dict[Term, Fraction]]) -> Term:
    if law.op == "if":
        return law.rebuilt([law.args[0], *(_with_rows(branch, rows) for branch in law.args[1:])])
    return Term("lookup", [part for outcome, chance in rows[law].items() for part in (outcome, numeral(str(chance)))])


def _with_fewer_outcomes(law: Term) -> Iterator[Term]:
    """One outcome is left out, or its probability goes to another."""
    rows = _rows(law)
    outcomes = list(next(iter(rows.values()), ()))
    for gone in reversed(outcomes):
        if all(row[gone] < 1 for row in rows.values()):
            kept = {key: {x: row[x] / (1 - row[gone]) for x in row if x is not gone} for key, row in rows.items()}
            yield _with_rows(law, kept)
    for gone, heir in permutations(reversed(outcomes), 2):
        kept = {key: {x: row[x] + row[gone] * (x is heir) for x in row if x is not gone} for key, row in rows.items()}
        yield _with_rows(law, kept)


def _with_even_chances(law: Term) -> Iterator[Term]:
    rows = _rows(law)
    for key, row in rows.items():
        yield _with_rows(law, rows | {key: dict.fromkeys(row, Fraction(1, len(row)))})
