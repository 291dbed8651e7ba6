"""The words beside a line of a derivation, from what the line changes."""

from __future__ import annotations

from collections.abc import Iterator

from lpsym.engine.derivations.rewriting import fresh, has_no_horizon, is_about_a_model, placed, unfolded
from lpsym.engine.derivations.tidying import tidied
from lpsym.engine.families import is_continuous, is_countable, mass_of
from lpsym.engine.formulas import ZERO, minus, product, substituted
from lpsym.engine.space.allowed_values import is_discrete
from lpsym.results import Reason
from lpsym.statements.terms import Term, apply, has_endless_range, in_order, pairs, subterms, unwrapped

FROM_THE_MODEL = Reason("from the model")
OVER_THE_OUTCOMES = Reason("sum over the outcomes")
BY_ITS_SIGN = "by the sign of the difference"
_AVERAGES = {"P", "E", "Var", "risk", "density", "fisher_information", "marginal", "posterior"}
_OPERATIONS = {
    "sup": "maximising",
    "inf": "minimising",
    "argmax": "comparing the allowed points",
    "argmin": "comparing the allowed points",
    "root": "bracketing the root",
    "integral": "integrating",
    "diff": "differentiating",
    "arbitrary_value": "by this recursion",
}


def of_step(step: Term) -> Reason:
    left, right = step.args
    if step.op == "==" and (found := unfolded(left)) and found[0] is right:
        return found[1]
    if step.op == "==" and is_about_a_model(left) and is_about_a_model(right):
        return Reason("both have the same exact value")
    if step.op == "==":
        return working_out(right if is_about_a_model(right) else left)
    return closing(step.op, left, right)


def closing(relation: str, left: Term, right: Term) -> Reason:
    """For the line that reaches the claim's right side."""
    difference = minus(left, right)
    if relation == "~=":
        way = FROM_THE_MODEL if left.op == "sum" and is_about_a_model(left) else working_out(left)
        is_plain = way.template in ("arithmetic", "collecting terms")
        return Reason((f"{way.template}, " if not is_plain else "") + "to the digits shown", way.terms)
    if relation == "==" and (is_about_a_model(left) or left.op == "arbitrary_value"):
        return working_out(left)
    if has_no_horizon(difference):
        return Reason("from proved bounds on the sum over all paths")
    if not difference.reads:
        if relation == "==":
            return working_out(left)
        return Reason("from proved bounds on it" if is_about_a_model(difference) else "comparing the numbers")
    if all(map(is_discrete, difference.reads)) and not has_endless_range(*difference.reads):
        return _at_each("at each allowed ", difference)
    if relation == "==" and has_calculus(left):
        finite = apply("entries", *filter(is_discrete, left.reads))
        return _at_each("exactly, at each allowed ", finite) if finite.args else working_out(left)
    if relation == "==":
        return Reason("rearranging")
    return Reason(BY_ITS_SIGN)


def working_out(term: Term) -> Reason:
    """For the line that gives a term's value."""
    outer = {part.op for part in _written_parts(term)}
    operation = next((reason for word, reason in _OPERATIONS.items() if word in outer), None)
    if not is_about_a_model(term):
        operation = operation or ("summing the series" if term.op == "sum" and has_endless_range(term) else None)
        return Reason(operation or ("collecting terms" if term.reads else "arithmetic"))
    if operation and term.op in _OPERATIONS:
        return Reason(operation)
    words = {part.op for part in subterms(term)}
    if unwrapped(term).op == "posterior" and not has_no_horizon(term):
        return Reason("Bayes's formula")
    if words.isdisjoint(_AVERAGES):
        return Reason("from its definition, exactly")
    if has_no_horizon(term):
        return Reason("sum over all paths, with no horizon")
    if any(map(is_continuous, subterms(term))):
        return Reason("integrating the density" if words & {"P", "E", "Var"} else "the density, from the model")
    if any(map(is_countable, subterms(term))):
        return _series(term) or Reason("summing the series")
    way = "sum over the paths" if {"sequential", "process"} & set(words) else OVER_THE_OUTCOMES.template
    finite = apply("entries", *(x for x in term.reads if is_discrete(x) and not has_endless_range(x)))
    return _at_each(f"{way}, at each allowed ", finite) if finite.args else Reason(way)


def _series(term: Term) -> Reason | None:
    quantity, settings = (term.args[0], dict(pairs(term.args[1:]))) if term.op == "at" else (term, {})
    if quantity.op != "E" or len(quantity.args) > 1 or len(quantity.args[0].randoms) != 1:
        return None
    (variable,), k = quantity.args[0].randoms, fresh(quantity, "kjx")
    law = unwrapped(variable.args[0])
    if law.randoms or not is_countable(law) or not (mass := mass_of(law, k)):
        return None
    addend = tidied(placed(product(substituted(quantity.args[0], {variable: k}), mass[0]), settings))
    return Reason("summing {} over {}", (addend, apply(">=", k, ZERO)))


def _at_each(words: str, term: Term) -> Reason:
    names = tuple(in_order(term.reads))
    return Reason(words + ", ".join(["{}"] * len(names)), names) if len(names) <= 4 else Reason(words + "value")


def has_calculus(term: Term) -> bool:
    return any(part.op in (*_OPERATIONS, "each") for part in _written_parts(term))


def _written_parts(term: Term) -> Iterator[Term]:
    yield term
    for arg in () if term.text else term.args:
        yield from _written_parts(arg)
