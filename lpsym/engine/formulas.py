"""Formulas built as a person would write them, with no factor of 1 and no sum of one term."""

from __future__ import annotations

import re
from collections.abc import Mapping

from lpsym.statements.terms import DECLARATIONS, Term, apply, numeral, opened
from lpsym.statements.vocabulary import FORMS

Values = Mapping[Term, Term]
ZERO, ONE, TWO = map(numeral, range(3))


def total(terms: list[Term]) -> Term:
    return apply("+", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def product(*terms: Term) -> Term:
    factors = [factor for term in terms for factor in (term.args if term.op == "*" else (term,)) if factor is not ONE]
    return apply("*", *factors) if len(factors) > 1 else factors[0] if factors else ONE


def minus(left: Term, right: Term) -> Term:
    return left if right is ZERO else apply("+", left, apply("negative", right))


def folded(term: Term) -> Term:
    """With whole numerals added up, needless ones dropped, and sums over a tuple written term by term."""
    if not is_arithmetic(term):
        return term
    if term.op == "sum" and term.args[0].op == "each":
        name, collection, condition, body = term.args[0].args
        if collection.op == "entries" and condition.op == "true" and body.op != "each":
            return total([folded(substituted(body, {name: entry})) for entry in collection.args])
    parts = [folded(arg) for arg in term.args]
    texts = ["-" + part.args[0].text if part.op == "negative" else part.text for part in parts]
    if (
        term.op == "+"
        and all(re.fullmatch("-?[0-9]{1,18}", text) for text in texts)
        and not any(p.op == "label" for p in parts)
    ):
        return numeral(sum(map(int, texts)))
    if term.op == "^" and parts[1] in (ZERO, ONE):
        return parts[0] if parts[1] is ONE else ONE
    return product(*parts) if term.op == "*" else term.rebuilt(parts)


def is_arithmetic(term: Term) -> bool:
    """Whether its parts can be worked out one by one."""
    kind = FORMS[term.op].kind
    is_opaque = term.op in (*DECLARATIONS, "at", "call", "function", "root")
    return not is_opaque and (kind in ("syntax", "function") or term.op in ("sup", "inf", "integral"))


def substituted(term: Term, values: Values) -> Term:
    """With values for locals and random variables. A name that hides one of them is written out."""
    if term in values:
        return values[term]
    own = {name: value for name, value in values.items() if name in term.locals or name in term.randoms}
    if not own:
        return term
    if term.op == "let":
        return substituted(term.args[0], own)
    return term.rebuilt(substituted(arg, own) for arg in opened(term))
