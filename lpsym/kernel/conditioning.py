"""Covariances, conditional expectations as random variables, `always`, and the possible outcomes."""

from __future__ import annotations

import math

from .argument import remembered
from .cases import Space
from .experiments import View, as_concrete, observe
from .scopes import Meaning, Scope, once, regression
from .signs import POSITIVE, has_sign
from .terms import Term, applied, involved, parameters_among
from .values import FiniteSet, Value, as_outcome, whole_numbers


def _covariance(scope: Scope, term: Term) -> Value:
    """Cov(Y, Z) = E(Y*Z) - E(Y)*E(Z), each given the same event if there is one."""

    def spelled_out() -> Term:
        first, second, *given = term.args
        joint, *apart = (applied("E", x, *given) for x in (applied("*", first, second), first, second))
        return applied("+", joint, applied("negative", applied("*", *apart)))

    return scope.value(remembered(("spelled out", term), spelled_out))


def _conditional(scope: Scope, term: Term) -> Value:
    return scope.call(regression(term), as_outcome(scope.value(term.args[-1])))


def _always(scope: Scope, term: Term) -> bool:
    """It fails at no allowed parameter value. A random condition must have probability 1 at each."""
    (condition,) = term.args
    if condition.randoms:
        condition = applied("==", applied("P", condition), Term("number", (), "1", "1"))
    return not Space.of_parameters(scope, term).somewhere(None, lambda case: not case.truth(condition))


def _outcomes(scope: Scope, term: Term) -> Value:
    """Those that have a positive probability at some allowed parameter value.

    A count takes every value in its range wherever its chance lies in (0, 1), or its mean is positive, and its size is.
    """
    law = term.args[0].args[0] if term.args[0].op == "random" else term
    if law.op in ("binomial", "negative_binomial", "geometric", "poisson") and not law.randoms:
        *size, chance = law.args

        def is_spread(case: Scope) -> bool:
            room = 1 if law.op == "poisson" else 1 - case.number(chance)
            return all(has_sign(x, POSITIVE) for x in (case.number(chance), room, *map(case.number, size)))

        is_fixed = not parameters_among(involved(*size))
        if is_fixed and Space.of_parameters(scope, term).somewhere("spread", is_spread):
            return whole_numbers(0, scope.value(size[0]) if law.op == "binomial" else math.inf)
    view = View.of(term.args[0])
    experiment = observe(Space.of_parameters(scope, term), None, view._replace(outcome=as_concrete(view.outcome)))[0]
    return FiniteSet(tuple(experiment.finite().outcomes))


MEANINGS: dict[str, Meaning] = {
    "Cov": _covariance,
    "conditional": _conditional,
    "always": once(_always),
    "outcomes": once(_outcomes),
}
