"""The words that have theorems for continuous samples. Where none applies, a word keeps its ordinary meaning."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from lpsym.engine.continuous import estimators, notions
from lpsym.engine.continuous.formulas import Normal, OutOfReach, applied, within
from lpsym.engine.continuous.means import mean, require_no_fault
from lpsym.engine.continuous.reading import Reader
from lpsym.engine.continuous.samples import Total, one_draw
from lpsym.engine.continuous.symmetry import not_polynomial
from lpsym.engine.evaluation.compiler import Compiled, blamed, evaluate, remembered
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.laws.integrability import are_finite
from lpsym.engine.laws.joint import expect, possible
from lpsym.engine.numbers.symbolic import Real, over
from lpsym.statements.errors import PastLimit, Undecided, WrongKind
from lpsym.statements.terms import Term, apply, numeral, unwrapped, with_parents

_MOST_INTEGRATED = 4


class _BeyondIntegration(OutOfReach):
    """The definition would spend minutes to no purpose."""


def _is_curved_in_many_draws(feature: Total) -> bool:
    count = feature.size if feature.weights is None else len(feature.weights)
    is_square = any(isinstance(x.draw, Normal) and feature.summand == x.draw.value**2 for x in feature.sources)
    return is_square and count not in range(_MOST_INTEGRATED + 1)


def _mean(scope: Scope, term: Term, given: Term | None = None, *, is_event: bool = False) -> Real:
    """Given any variables that have finitely many outcomes, which are summed over."""
    variables = with_parents(term.randoms | given.randoms if given else term.randoms)
    finite = [x for x in variables if not one_draw(x)]
    if not are_finite(frozenset(finite)):
        raise OutOfReach("the theorems on continuous samples need all other variables to be finite")

    def of_sample(drawn: Scope) -> Real:
        reader = Reader(drawn.on(drawn.cell))
        event = reader.condition(given) if given else 1
        value = (reader.condition if is_event else reader.number)(term) if event != 0 else 0
        require_no_fault(reader)
        formula = applied(drawn.cell, "and", event, value) if is_event else event * value
        try:
            return mean(drawn.cell, formula)
        except OutOfReach as failure:
            if any(map(_is_curved_in_many_draws, within(Total, *not_polynomial(formula)))):
                raise _BeyondIntegration(failure.message) from None
            raise

    mass = possible(scope.cell, _mean(scope, given, is_event=True)) if given else 1
    return over(expect(scope, finite, of_sample), mass)


def _variance(scope: Scope, term: Term, *given: Term) -> Real:
    centre = _mean(scope, term, *given)
    return _mean(scope, apply("^", term, numeral(2)), *given) - centre * centre


_QUANTITIES: dict[str, Callable[..., Value]] = {
    "P": lambda scope, *terms: _mean(scope, *terms, is_event=True),
    "E": _mean,
    "Var": _variance,
    "risk": lambda scope, rule, loss: _mean(scope, apply("call", loss, rule)),
}


_NOTIONS: dict[str, Callable[..., Value]] = {
    "sufficient": notions.sufficient,
    "minimal_sufficient": notions.minimal_sufficient,
    "complete": notions.complete,
    "ancillary": notions.ancillary,
    "independent": notions.independent,
    "umvue": notions.umvue,
    "estimable": estimators.estimable,
}
_CONSTRUCTIONS: dict[str, Callable[..., Term]] = {
    "unbiased_estimator": estimators.unbiased_estimator,
    "rao_blackwell": estimators.rao_blackwell,
}


@lru_cache(maxsize=256)
def construction(term: Term) -> Callable[[Scope], Term]:
    return remembered(
        term, blamed(term, lambda scope: _CONSTRUCTIONS[term.op](scope, *term.args)), without=term.randoms
    )


def with_theorems(term: Term, by_definition: Compiled) -> Compiled:
    continuous = [x for x in with_parents(x for arg in term.args for x in arg.randoms) if one_draw(x)]
    is_several = continuous[1:] or any(unwrapped(x.args[0]).op == "iid" for x in continuous)
    if not (is_several if term.op in _QUANTITIES else continuous):
        return by_definition

    def by_theorem(scope: Scope) -> Value:
        if term.op in _CONSTRUCTIONS:
            return evaluate(scope, construction(term)(scope))
        return (_QUANTITIES | _NOTIONS)[term.op](scope, *term.args)

    def value(scope: Scope) -> Value:
        record = scope.cell.advice.record
        mark = len(record)
        try:
            return by_theorem(scope)
        except _BeyondIntegration:
            raise
        except (Undecided, PastLimit, WrongKind) as failure:
            reason = failure
        del record[mark:]
        try:
            return by_definition(scope)
        except (PastLimit, Undecided) as failure:
            raise reason if isinstance(failure, PastLimit) or term.op not in _QUANTITIES else failure from None

    return blamed(term, value) if term.op in _CONSTRUCTIONS else remembered(term, blamed(term, value))
