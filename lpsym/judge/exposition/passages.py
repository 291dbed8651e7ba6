"""Which kind of argument each part of a claim gets."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lpsym.engine.checker import Checker
from lpsym.engine.derivations.drafts import Draft, drafts, parts_of
from lpsym.engine.derivations.reasons import BY_ITS_SIGN
from lpsym.engine.derivations.rewriting import fresh, is_constructed
from lpsym.engine.families import is_continuous
from lpsym.engine.formulas import ONE, ZERO, minus, substituted
from lpsym.judge.exposition import deductions, evidence, inequalities, notions, points
from lpsym.judge.exposition.means import Textbook
from lpsym.judge.exposition.processes import by_one_step
from lpsym.judge.exposition.replay import hints
from lpsym.results import Reason, Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.statement import Statement, conjuncts
from lpsym.statements.terms import Term, apply, is_outcome, numeral, subterms, unwrapped

_MOST_PARTS = 6
_NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_SIGN_STEPS = {
    "induction": "by induction on {}",
    "derivative": "by its derivative in {}",
    "monotone": "it is monotone between the ends",
    "tangent": "as {} for {}",
    "logarithms": "taking logarithms",
    "descartes": "no zero inside, by Descartes' rule",
    "subdivision": "by Bernstein coefficients, piece by piece",
    "sum": "a sum of terms of one sign",
}


def passages(checker: Checker, statement: Statement, result: Result) -> Iterator[Draft]:
    certificate = result.certificate if result.verdict == "proved" else None
    if certificate and statement.term.op == "same_evidence":
        if any(each.kind == "principle" for each in result.explanations):
            yield from evidence.of_one_chain(statement, certificate)
        return
    if certificate and hints(certificate, "one_step") and (found := list(by_one_step(certificate))):
        yield from found
        if found[-1].first is not statement.term.args[0] or found[-1].end is not statement.term.args[-1]:
            yield Draft(statement, statement.term, [], Reason("The claim follows by algebra."))
        return
    if any(term.op == "arbitrary" for term in subterms(*statement.terms)) or (
        certificate and hints(certificate, "inequality")
    ):
        for part in conjuncts([statement.term])[:_MOST_PARTS]:
            yield from _in_general(statement, part)
        return
    plans = hints(certificate, "draws") if certificate else []
    workings = Textbook(checker, statement, has_finite_chain=any("forms" in plan for plan in plans))
    for part, values in islice(parts_of(statement.term), _MOST_PARTS):
        if values:
            words = "Each case is worked in the same way. This is the case " + ", ".join(["{}"] * len(values)) + "."
            yield Draft(statement, part, [], Reason(words, tuple(apply("==", *pair) for pair in values.items())))
        if certificate and part.op in ("minimax", "admissible"):
            yield from notions.by_prior(workings, certificate, part)
        elif certificate and (part.args[0] if part.op == "not" else part).op in notions.BY_THEOREM:
            found = list(notions.by_theorem(workings, part))
            yield from found or notions.by_listing(workings, part)
        elif certificate and hints(certificate, "unbiased") and (found := list(notions.constructed(workings, part))):
            yield from found
        elif certificate and part.op == "==" and part.args[1] is ONE and _compares_a_construction(part.args[0]):
            words = "The two sides of {} agree at every outcome that has positive probability."
            yield Draft(statement, part, [], Reason(words, part.args[0].args))
        elif certificate and (
            found := list(_critical_value(workings, part)) or points.about_a_point(workings, certificate, part)
        ):
            yield from found
        else:
            yield from drafts(workings, part, holds=result.verdict == "proved")


def why_the_sign(certificate: Certificate) -> Reason:
    """In the words of the certificate's weightiest step on a sign."""
    names = {each.text: each for each in certificate.statement.declarations()}
    for key, words in _SIGN_STEPS.items():
        for hint in (each for each in hints(certificate, "sign") if key in each):
            if key == "tangent":
                return Reason(words, _tangent(hint[key][0], fresh(apply("entries", *names.values()), "yuv")))
            if "{}" not in words or hint[key] in names:
                return Reason(words, (names[hint[key]],) if "{}" in words else ())
    return Reason(BY_ITS_SIGN)


def _tangent(function: str, y: Term) -> tuple[Term, Term]:
    """The function's bound by its tangent, and where that is strict."""
    if function == "exp":
        return apply(">", apply("exp", y), apply("+", ONE, y)), apply("!=", y, ZERO)
    return apply("<", apply("log", y), minus(y, ONE)), apply("!=", y, ONE)


def _critical_value(workings: Textbook, claim: Term) -> Iterator[Draft]:
    """The least, or greatest, whole number that meets a condition: the condition there, and just beyond."""
    extreme, value = (unwrapped(claim.args[0]), claim.args[1]) if claim.op == "==" else (claim, claim)
    if extreme.op not in ("min", "max") or extreme.args[0].op != "each" or not value.text.isdigit():
        return
    k, span, condition, body = extreme.args[0].args
    if body is not k or span.op != "range" or value in span.args or condition.op not in _NEGATIONS:
        return
    beyond, side = (int(value.text) - 1, "below") if extreme.op == "min" else (int(value.text) + 1, "above")
    words = f"The condition holds at {{}}, and at no value {side} it. The nearest two are"
    yield Draft(workings.statement, claim, [], Reason(words, (apply("==", k, value),)))
    for relation, at in ((condition.op, value), (_NEGATIONS[condition.op], numeral(beyond))):
        yield from drafts(workings, substituted(apply(relation, *condition.args), {k: at}), holds=True)


def _compares_a_construction(chance: Term) -> bool:
    is_discrete = not any(map(is_continuous, subterms(*(x for event in chance.args for x in event.randoms))))
    return chance.op == "P" and [x.op for x in chance.args] == ["=="] and is_constructed(chance) and is_discrete


def _in_general(statement: Statement, part: Term) -> list[Draft]:
    claim = unwrapped(part.args[0] if part.op == "always" else part)
    if claim.op == "proportional" or (
        claim.op == "==" and any(map(is_outcome, claim.reads)) and all(x.op == "P" for x in claim.args)
    ):
        return list(evidence.shared_factors(statement, *claim.args))
    if any(term.op == "same_evidence" for term in subterms(claim)):
        return []
    if claim.op in ("<=", ">=") and (draft := inequalities.classical(statement, claim)):
        return [draft]
    if found := deductions.deduced(statement, part):
        return found
    if claim.op != "==":
        return []
    if any(term.op == "iid" for term in subterms(claim)):
        return deductions.in_moments(statement, *claim.args)
    return deductions.identity(statement, *claim.args)
