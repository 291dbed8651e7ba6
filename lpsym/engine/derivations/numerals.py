"""Computed values, written in the manner of the statement that they belong to."""

from __future__ import annotations

from lpsym.engine.derivations.tidying import tidied
from lpsym.statements.rationals import read_numeral
from lpsym.statements.statement import Statement
from lpsym.statements.terms import DECLARATIONS, Term, numeral, subterms

_PLACES = 12


class Manner:
    def __init__(self, statement: Statement) -> None:
        terms = list(subterms(*statement.terms))
        decimals = {term for term in terms if term.op == "number" and "." in term.text and "e" not in term.text}
        self._typed = {read_numeral(term.text): term for term in reversed(terms) if term in decimals}
        given = [value for _, value in statement.settings]
        given += [part for term in terms if term.op in ("row", "lookup", "at") for part in term.args]
        denominators = (term.args[1].text for term in terms if term.op == "packed_row")
        self._has_decimal_model = not decimals.isdisjoint(given) or any(x.rstrip("0") == "1" for x in denominators)

    def written(self, term: Term) -> Term:
        """Tidied, and in decimals if the model is."""
        return tidied(self._in_decimals(term))

    def _in_decimals(self, term: Term) -> Term:
        if term.op == "number":
            return self._decimal(term) if self._has_decimal_model and "/" in term.text else term
        if term.op in DECLARATIONS:
            return term
        parts = [self._in_decimals(arg) for arg in term.args]
        if term.op == "Phi" and parts[0].op == "number" and "/" in parts[0].text and self._typed:
            parts = [self._decimal(parts[0])]
        return term.rebuilt(parts)

    def _decimal(self, fraction: Term) -> Term:
        value = read_numeral(fraction.text)
        if 10**_PLACES % value.denominator or abs(value) > 10**_PLACES:
            return fraction
        whole, rest = divmod(int(abs(value) * 10**_PLACES), 10**_PLACES)
        text = f"{'-' * (value < 0)}{whole or ''}.{rest:0{_PLACES}d}".rstrip("0")
        return self._typed.get(value) or (numeral(text) if rest else fraction)
