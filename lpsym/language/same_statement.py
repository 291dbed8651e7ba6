"""Whether two statements are the same, apart from what no text can show.

A text does not tell the numeral -1/2 from a quotient, (a + b) + c from a + b + c, or a packed row from its cells.
"""

import math
from collections.abc import Hashable, Sequence

from flint import fmpq

from lpsym.statements.packed_rows import in_shares, numerators_of
from lpsym.statements.rationals import read_numeral
from lpsym.statements.statement import Statement
from lpsym.statements.terms import UNKNOWNS, Term, subterms

_FROM_THE_LEFT = ("+", "*", "and", "or")


def are_alike(first: Statement, second: Statement) -> bool:
    forms = _Forms([*first.terms, *first.axioms, *second.terms, *second.axioms])
    return forms.of_statement(first) == forms.of_statement(second)


class _Forms:
    """Terms of one form get one number, so that a part that is used often is compared once."""

    def __init__(self, roots: Sequence[Term]) -> None:
        self._values: dict[Term, fmpq] = {}
        self._numbers: dict[Term, int] = {}
        known: dict[Hashable, int] = {}
        for term in subterms(*roots):
            self._numbers[term] = known.setdefault(self._form(term), len(known))

    def of_statement(self, statement: Statement) -> Hashable:
        links_evidence = any(term.op == "same_evidence" for term in subterms(*statement.terms))
        return (
            self._numbers[statement.term],
            self._listed(statement.assumptions),
            self._flattened("and", statement.where),
            tuple(map(self._listed, statement.settings)),
            frozenset(statement.principles if links_evidence else ()),
            frozenset(self._listed((*statement.citations, *statement.axioms))),
            tuple(term.text for term in statement.declarations() if term.op in UNKNOWNS),
        )

    def _listed(self, terms: Sequence[Term]) -> tuple[int, ...]:
        return tuple(self._numbers[term] for term in terms)

    def _flattened(self, op: str, terms: Sequence[Term]) -> tuple[int, ...]:
        while terms and terms[0].op == op:
            terms = (*terms[0].args, *terms[1:])
        return self._listed(terms)

    def _value(self, term: Term) -> fmpq | None:
        match term.op, [self._values.get(arg) for arg in term.args[:2]]:
            case "number", _:
                return fmpq(read_numeral(term.text))
            case "negative", [fmpq() as size]:
                return -size
            case "/", [fmpq() as above, fmpq() as below] if below and above.q == below.q == 1:
                return above / below
        return None

    def _form(self, term: Term) -> Hashable:
        op, args = term.op, term.args
        if (value := self._value(term)) is not None:
            self._values[term] = value
            return value.p, value.q
        if op in _FROM_THE_LEFT:
            return op, self._flattened(op, args)
        if op == "~=":
            return op, self._numbers[args[0]], args[1].text
        if op == "table":
            return op, self._numbers[args[0]], self._outcomes(args[1]), self._listed(args[2:])
        if op in ("row", "packed_row") and (shares := self._shares(term)):
            common = math.gcd(*shares) or 1
            return "shares", self._numbers[args[0]], tuple(share // common for share in shares)
        return op, term.text, self._listed(args)

    def _outcomes(self, header: Term) -> Hashable:
        values = [self._values.get(arg) for arg in header.args]
        if not values or (first := values[0]) is None or (header.op != "range" and first.q != 1):
            return self._numbers[header]
        if header.op == "range":
            return first, values[1]
        is_range = all(value == first + step for step, value in enumerate(values))
        return (first, values[-1]) if is_range else self._numbers[header]

    def _shares(self, row: Term) -> list[int] | None:
        """The numerators of a row of numerals, and then their denominator."""
        if row.op == "packed_row":
            return [*numerators_of(row), int(self._values[row.args[1]])]
        if not all(cell in self._values for cell in row.args[1:]):
            return None
        shares = in_shares([self._values[cell] for cell in row.args[1:]])
        return [*shares[0], shares[1]] if shares else None
