"""Estimators, thresholds and priors for the kernel's theorems on exponential families."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import cast

from lpsym.engine.arguments.cuts import needed_cut
from lpsym.engine.arguments.risk_estimates import estimate_of
from lpsym.engine.arguments.unbiased_estimators import estimator_of
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.cases import Space
from lpsym.kernel.errors import Undefined, Unproved
from lpsym.kernel.exponential.decisions import Quadratic
from lpsym.kernel.exponential.estimation import Estimating
from lpsym.kernel.exponential.family import Family, Source
from lpsym.kernel.exponential.pairs import NOTIONS, by_pair
from lpsym.kernel.exponential.truncated import family_for
from lpsym.kernel.formulas import Formula, Number, Whole, over, slope, variables_of, write
from lpsym.kernel.functions import at_value, derivative
from lpsym.kernel.priors import Beta, beta_exponents
from lpsym.kernel.scopes import Scope
from lpsym.kernel.terms import Term
from lpsym.kernel.values import as_number

_SPARE_DERIVATIVES = 3
_MOST_PAIRS = 450


def unbiased(question: Question, _: object) -> Iterator[Hint]:
    family, target_at = cast(Estimating, question.problem)
    if not family.parameters:
        return
    target, term = target_at(family.interior), family.space.term
    formula = estimator_of(family, target)
    if formula is None and term.op != "rao_blackwell":
        formula = estimate_of(family, term.args[0])
    if formula is not None:
        yield {"estimator": formula}
    if family.space.term.op == "estimable":
        yield {}
        degree = int(target.top.total_degree()) if isinstance(target, Formula) else 0
        yield from ({"derivative": order} for order in range(degree + _SPARE_DERIVATIVES))


def telling_pairs(scope: Scope, term: Term) -> Iterator[Hint]:
    """Two outcomes that show a notion to fail, or else two that may once a size is known to be large enough."""
    if term.op not in NOTIONS:
        return
    waiting = []
    with suppress(Unproved, Undefined):
        check = by_pair(scope, term)
        family = family_for(Space.of_parameters(scope, term), term.args[0].randoms | term.args[:2][-1].randoms)
        for pair in islice(_small_pairs(family.sources), _MOST_PAIRS):
            try:
                check(pair)
            except Unproved as failure:
                waiting += [pair] * (any(x.size for x in family.sources) and needed_cut(failure) is not None)
            else:
                waiting = [pair]
                break
    yield from ({"applies": True, "pair": pair} for pair in waiting[:1])


def _small_pairs(sources: Sequence[Source]) -> Iterator[list[list[list[int]]]]:
    """Those with the fewest and smallest draws first."""
    firsts = [low if x.family == "uniform" and isinstance(low := x.arguments[0], int) else 0 for x in sources]
    for length, values in ((1, 2), (2, 2), (3, 2), (2, 3), (3, 3)):
        draws = [
            product(range(first, first + values), repeat=1 if x.size is None else length)
            for x, first in zip(sources, firsts, strict=True)
        ]
        outcomes = sorted(islice(product(*draws), _MOST_PAIRS), key=lambda outcome: sum(map(sum, outcome)))
        yield from ([list(map(list, x)), list(map(list, y))] for k, y in enumerate(outcomes) for x in outcomes[:k])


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
    square, linear, _ = problem.coefficients(flat.point)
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
