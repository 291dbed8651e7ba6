"""Computed values, written in the manner of the statement that they belong to."""

from __future__ import annotations

from lpsym.algebra.rationals import read_numeral
from lpsym.model.statement import Statement
from lpsym.model.terms import DECLARATIONS, Term, numeral, subterms

_PLACES = 12


class Manner:
    def __init__(self, statement: Statement) -> None:
        terms = list(subterms(*statement.terms))
        decimals = {term for term in terms if term.op == "number" and "." in term.text and "e" not in term.text}
        self._typed = {read_numeral(term.text): term for term in reversed(terms) if term in decimals}
        given = [value for _, value in statement.settings]
        given += [part for term in terms if term.op in ("row", "lookup", "at") for part in term.args]
        self._has_decimal_model = not decimals.isdisjoint(given)

    def written(self, term: Term) -> Term:
        """In decimals if the model is, and with t - 1 for -1 + t."""
        if term.op == "number":
            return self._decimal(term) if self._has_decimal_model and "/" in term.text else term
        if term.op in DECLARATIONS:
            return term
        parts = [self.written(arg) for arg in term.args]
        is_backward = term.op == "+" and [part.op == "negative" for part in parts] == [True, False]
        return Term(term.op, parts[::-1] if is_backward else parts, term.text)

    def _decimal(self, fraction: Term) -> Term:
        value = read_numeral(fraction.text)
        if 10**_PLACES % value.denominator or abs(value) > 10**_PLACES:
            return fraction
        whole, rest = divmod(int(abs(value) * 10**_PLACES), 10**_PLACES)
        text = f"{'-' * (value < 0)}{whole or ''}.{rest:0{_PLACES}d}".rstrip("0")
        return self._typed.get(value) or (numeral(text) if rest else fraction)
