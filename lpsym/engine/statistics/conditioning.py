"""Covariances, conditional expectations as random variables, `always`, and the possible outcomes."""

from __future__ import annotations

import math
from typing import NoReturn

from lpsym.engine.evaluation.compiler import Compiled, blamed, compiled, conditional, from_terms
from lpsym.engine.evaluation.scope import Scope, Value, narrowing
from lpsym.engine.evaluation.values import FiniteSet, WholeNumbers, concrete
from lpsym.engine.families import is_continuous
from lpsym.engine.laws.experiment import View, observe
from lpsym.engine.laws.integrability import are_finite
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.statistics.findings import fails
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, apply, is_endless_count, local, numeral, subterms


def covariance_meaning(term: Term) -> Compiled:
    first, second, *given = term.args
    joint, *apart = (apply("E", each, *given) for each in (apply("*", first, second), first, second))
    return compiled(apply("+", joint, apply("negative", apply("*", *apart))))


def step_meaning(term: Term) -> Compiled:
    """A step is true or false whatever its reasons."""
    return compiled(term.args[0])


def conditional_meaning(term: Term) -> Compiled:
    """E(Y | T) is g(T), where g(t) = E(Y | T == t)."""
    *quantities, statistic = term.args
    level = local("t")
    function = apply("function", level, apply(term.text, *quantities, apply("==", statistic, level)))
    run = blamed(term, compiled(apply("call", function, statistic)))

    def value(scope: Scope) -> Value:
        try:
            return run(scope)
        except Undefined:
            if any(map(is_continuous, subterms(statistic))):
                raise Undecided(f"there is no rule for conditioning on {statistic}, which is continuous") from None
            raise

    return value


@from_terms
def always_meaning(scope: Scope, condition: Term) -> bool:
    is_met = conditional(apply("==", apply("P", condition), numeral(1)) if condition.randoms else condition)
    space = Space.of_parameters(scope, condition)
    point = space.find(lambda case: not is_met(case))
    if point is None:
        return True
    return fails(
        scope,
        "not_always",
        "the condition does not hold at every parameter value",
        {x.text: point[x] for x in space.unknowns},
    )


@from_terms
def _listed_outcomes(scope: Scope, variable: Term) -> Value:
    if is_endless_count(variable) and not (law := variable.args[0]).randoms:
        # Such a count takes every value wherever it takes the value 1.
        is_spread = conditional(apply(">", apply("P", apply("==", variable, numeral(1))), numeral(0)))
        return (
            WholeNumbers(0, math.inf) if Space.of_parameters(scope, law).find(is_spread) is not None else FiniteSet([0])
        )
    if not are_finite(variable.randoms) and any(x.op in ("iid", "sequential", "process") for x in subterms(variable)):
        raise Undecided(f"{variable} may have infinitely many outcomes, which cannot be listed")
    outcomes = observe(scope, View(variable))[0].require_finite().outcomes
    return FiniteSet(tuple(concrete(outcome.value) for outcome in outcomes))


def outcomes_meaning(term: Term) -> Compiled:
    listed = _listed_outcomes(term)

    def value(scope: Scope) -> Value:
        for name in narrowing(term, scope.context.conditions):
            if name not in scope:
                raise Undecided(f"which outcomes of {term.args[0]} are possible depends on {name}")
        return listed(scope)

    return value


def arbitrary_meaning(term: Term) -> Compiled:
    def refuse(_: Scope) -> NoReturn:
        raise Undecided(f"{term.text} is arbitrary, so this has no one value: state a claim about it")

    return refuse
