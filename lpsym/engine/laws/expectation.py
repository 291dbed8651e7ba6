"""P, E, Var and risk."""

from __future__ import annotations

from collections.abc import Callable

from lpsym.engine.evaluation.compiler import conditional, evaluate, from_terms, numeric
from lpsym.engine.evaluation.sample_sums import gathered
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.laws.integrability import are_finite, require_integrable
from lpsym.engine.laws.joint import expect, possible
from lpsym.engine.laws.totals import with_totals
from lpsym.engine.laws.truncation import enclosed_mean
from lpsym.engine.numbers.symbolic import Real, over
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import Term, apply, numeral, subterms, unwrapped, with_parents


@from_terms
def probability_meaning(scope: Scope, event: Term, *given: Term) -> Real:
    return _average(scope, *with_totals(scope, event, *given), is_event=True)


def _expectation(scope: Scope, variable: Term, *given: Term) -> Real:
    if not given and (linear := by_summands("E", variable)):
        return as_real(evaluate(scope, linear))
    return _average(scope, *with_totals(scope, variable, *given))


@from_terms
def expectation_meaning(scope: Scope, variable: Term, *given: Term) -> Real:
    try:
        return _expectation(scope, variable, *given)
    except Undecided:
        if given or (inner := unwrapped(variable)).op != "conditional" or inner.text not in ("E", "P"):
            raise
    # The tower rule, where the levels of the statistic cannot be summed over. It must have a value at every draw.
    quantity, statistic = inner.args
    evaluate(scope, apply("P", apply("==", statistic, statistic)))
    return as_real(evaluate(scope, apply(inner.text, quantity)))


@from_terms
def variance_meaning(scope: Scope, variable: Term, *given: Term) -> Real:
    if not given and (linear := by_summands("Var", variable)):
        return as_real(evaluate(scope, linear))
    mean = _expectation(scope, variable, *given)
    return _expectation(scope, apply("^", variable, numeral(2)), *given) - mean * mean


@from_terms
def risk_meaning(scope: Scope, rule: Term, loss: Term) -> Real:
    return _expectation(scope, apply("call", loss, rule))


def by_summands(word: str, term: Term) -> Term | None:
    """E or Var of a sum, written in those of its parts, which have fewer joint outcomes. All must be finite."""
    term, variables = unwrapped(term), with_parents(term.randoms)
    if len(variables) < 2:
        return None
    if term.op in ("*", "/", "negative"):
        varying, *others = [arg for arg in term.args if arg.randoms]
        if others or (term.op == "/" and term.args[1].randoms) or not (inner := by_summands(word, varying)):
            return None
        factor = term.rebuilt(numeral(1) if arg is varying else arg for arg in term.args)
        return apply("*", inner, factor if word == "E" else apply("^", factor, numeral(2)))
    if term.op != "+" or not are_finite(term.randoms):
        return None
    parts: dict[frozenset[Term], list[Term]] = {}
    for summand in term.args:
        own = frozenset(with_parents(summand.randoms))
        # Variances add only over independent parts.
        joined = [other for other in parts if other == own or (word == "Var" and other & own)]
        summands = [*(earlier for other in joined for earlier in parts.pop(other)), summand]
        parts[own.union(*joined)] = summands
    if len(parts) == 1:
        return None
    return apply("+", *(apply(word, apply("+", *own) if len(own) > 1 else own[0]) for own in parts.values()))


def _indicator(event: Term) -> Callable[[Scope], Real]:
    holds = conditional(event)
    return lambda drawn: int(holds(drawn))


def _real_valued(term: Term) -> Callable[[Scope], Real]:
    number = numeric(term)
    return lambda drawn: as_real(number(drawn))


def _average(scope: Scope, term: Term, given: Term | None = None, *, is_event: bool = False) -> Real:
    mass = possible(scope.cell, _average(scope, given, is_event=True)) if given else 1
    if given:
        term = apply("and", given, term) if is_event else apply("if", given, term, numeral(0))
    if any(part.op == "normal" for part in subterms(*term.randoms)):
        from lpsym.engine.laws.normal_looks import normal_walk_mean

        if (mean := normal_walk_mean(scope, term, is_event=is_event)) is not None:
            return over(mean, mass) if given else mean
    value = _indicator(gathered(term)) if is_event else _real_valued(gathered(term))

    is_cut = term.reads and any(layer.cuts for layer in scope.cell.layers())
    try:
        mean = expect(scope, term.randoms, _kept_across_cuts(scope, term, is_event, value) if is_cut else value)
        if not is_event:
            require_integrable(scope, term)
    except Undecided:
        if (enclosed := enclosed_mean(scope, apply("and", term) if is_event else term)) is None:
            raise
        mean = enclosed
    return over(mean, mass) if given else mean


def _kept_across_cuts(
    scope: Scope, term: Term, is_event: bool, value: Callable[[Scope], Real]
) -> Callable[[Scope], Real]:
    """With hundreds of break points, each outcome is settled on a few wide cells, not on every narrow one."""
    token, variables = (
        scope.cell.remember((term, is_event, scope.context, *scope.items()), object),
        with_parents(term.randoms),
    )
    return lambda drawn: drawn.cell.remember((token, *[drawn[name] for name in variables]), lambda: value(drawn))
