"""Estimators, thresholds and priors for the kernel's theorems on exponential families."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from lpsym.engine.arguments.unbiased_estimators import estimator_of
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.errors import Undefined
from lpsym.kernel.exponential.decisions import Quadratic
from lpsym.kernel.exponential.estimation import Estimating
from lpsym.kernel.exponential.family import Family
from lpsym.kernel.formulas import Formula, Number, Whole, over, slope, variables_of, write
from lpsym.kernel.functions import at_value, derivative
from lpsym.kernel.priors import Beta, beta_exponents
from lpsym.kernel.scopes import Scope
from lpsym.kernel.terms import Term
from lpsym.kernel.values import as_number

_SPARE_DERIVATIVES = 3


def unbiased(question: Question, _: object) -> Iterator[Hint]:
    family, target_at = cast(Estimating, question.problem)
    target = target_at(family.interior)
    if (formula := estimator_of(family, target)) is not None:
        yield {"estimator": formula}
    if family.space.term.op == "estimable":
        yield {}
        degree = int(target.top.total_degree()) if isinstance(target, Formula) else 0
        yield from ({"derivative": order} for order in range(degree + _SPARE_DERIVATIVES))


def threshold(question: Question, _: object) -> Iterator[Hint]:
    """An end of a stretch on which the test is constant."""
    family, rule = cast("tuple[Family, Term]", question.problem)
    outer = set(family.space.scope.variables().values())

    def ends(drawn: Scope) -> list[Number]:
        family.reduced(drawn, rule)
        total = drawn.number(family.names[0])
        for variable in variables_of(total) - outer:
            interval = variable.interval
            return [at_value(total, variable, x) for x in (interval.low, interval.high) if not isinstance(x, float)]
        return [total]

    stretches = family.cases("test", ends)
    places = dict.fromkeys(place for stretch in (*stretches[1:], stretches[0]) for place in stretch)
    yield from ({"at": write(place), "rejects": side} for place in places for side in ("above", "below"))


def conjugate(question: Question, _: object) -> Iterator[Hint]:
    """If the loss is w(p)*(d - g(p))^2 with a linear g, then a Bayes rule is g of the posterior mean under the prior
    times w. That mean is (a + successes)/(a + b + trials), so a rule that is linear in the total gives a and b."""
    problem, rule = cast("tuple[Quadratic, Term]", question.problem)
    family = problem.family
    flat, outer = Beta.on(family.space, 1, 1), set(family.space.scope.variables().values())
    square, linear = problem.coefficients(flat.point)
    estimand, weights = (
        over(-linear, 2 * square),
        beta_exponents(over(derivative(square, flat.variable), square), flat.variable),
    )

    def shapes(drawn: Scope) -> list[Number]:
        action = as_number(family.reduced(drawn, rule))
        successes, failures = beta_exponents(family.scores(family.totals(drawn))[0], family.parameters[0])
        total = next((x for x in variables_of(successes) - outer if isinstance(x, Whole)), None)
        if total is None or slope(action, total) == 0 or slope(estimand, flat.variable) == 0:
            return []
        with suppress(Undefined):
            mean = over(action - at_value(estimand, flat.variable, 0), slope(estimand, flat.variable))
            size = over(slope(successes, total), slope(mean, total))
            return [size * mean - successes - weights[0], size * (1 - mean) - failures - weights[1]]
        return []

    for found in family.cases("bayes", shapes):
        if found and all(variables_of(shape) <= outer for shape in found):
            yield {"prior": {"beta": list(map(write, found))}}
