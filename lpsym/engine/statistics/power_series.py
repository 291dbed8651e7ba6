"""Theorems on counts whose probability at k is a fixed coefficient times rate^k, over the sum of that series.

They answer for all outcomes at once, where a listing would leave out the tail.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.listings import as_mean
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.laws.countable import Countable, Poisson
from lpsym.engine.laws.joint import law_as, law_of
from lpsym.engine.laws.totals import with_totals
from lpsym.engine.numbers.cells import Cell, Interval, Split
from lpsym.engine.numbers.symbolic import POSITIVE, Real, Symbolic, over, total, variables_of
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases
from lpsym.engine.space.sup_and_diff import supremum
from lpsym.engine.statistics.findings import Statistic
from lpsym.statements.terms import Term, apply, local, with_parents

_TRIALS, _SHARE = local("the trials"), local("the share")


def _laws(space: Space, counts: Sequence[Term]) -> tuple[Cases, list[Sequence[Countable]]] | None:
    """For each variable, its distribution on each case, if they are all such counts and drawn apart."""
    if any(count.op != "random" or count.args[0].randoms for count in counts):
        return None
    scopes, *laws = zip(*space.cases(lambda case: (case, *(law_of(case, x.args[0]) for x in counts))), strict=True)
    cases = Cases(space, scopes)
    for own in laws:
        if not all(isinstance(law, Countable) and law.shape == own[0].shape for law in own):
            return None
        if cases.varying(own[0].shape or 0):
            return None
    return cases, list(laws)


def is_complete(space: Space, statistic: Term) -> bool:
    """True only for a function of one count whose rate goes through an interval."""
    (statistic,) = with_totals(space.scope, statistic)
    if len(statistic.randoms) != 1 or not (found := _laws(space, list(statistic.randoms))):
        return False
    cases, (laws,) = found
    return any(Cases(space, [case]).constant([law.rate]) is None for case, law in zip(cases.scopes, laws, strict=True))


def is_count(space: Space, variable: Term) -> bool:
    return _laws(space, [variable]) is not None


def is_monotone_test(count: Term, test: Sequence[Real], null: Space, alternative: Space) -> bool:
    """Karlin and Rubin: a test with one threshold is most powerful against all rates beyond those of the null.

    `test` has the chance of rejecting at 0, 1, ..., and its last entry holds from there on.
    """
    cell = null.scope.cell
    if sum(not cell.is_zero(chance * (1 - chance)) for chance in [*test, test[-1]]) > 1:
        return False

    def rate(case: Scope) -> Real:
        return law_as(Countable, case, count.args[0]).rate

    for way in (1, -1):
        if all(cell.order(way * a, way * b) <= 0 for a, b in pairwise(test)):
            edge = supremum(null, lambda case: way * rate(case)).height  # noqa: B023
            # At a rate of 0 the null has one outcome, and its size says nothing of the threshold.
            if not isinstance(edge, float) and cell.holds(way * edge, POSITIVE):
                within = alternative.find(lambda case: case.cell.holds(edge - way * rate(case), POSITIVE))  # noqa: B023
                if within is None:
                    return True
    return False


def given_total(space: Space, rule: Term, statistic: Term) -> Statistic | None:
    """A rule's expectation given a multiple of the total of Poisson counts, over which they are multinomial."""
    counts = with_parents(rule.randoms | statistic.randoms)
    if not counts or not (found := _laws(space, counts)):
        return None
    cases, laws = found
    if not all(
        type(law) is Poisson and not cases.vanishes_on(n, law.rate) for own in laws for n, law in enumerate(own)
    ):
        return None
    rates = [[law.rate for law in own] for own in laws]
    ratios = [cases.ratio(own, cases.total(rates[n:])) for n, own in enumerate(rates)]
    shares = [ratio for ratio in ratios if ratio is not None]
    scale = _scale(space.scope, statistic, counts, laws[0][0])
    if len(shares) < len(ratios) or scale is None:
        return None

    def average(drawn: Scope, place: int, left: Real) -> Real:
        if place + 1 == len(counts):
            return as_real(evaluate(drawn.bind(counts[place], left), rule))
        law = law_of(drawn.bind(_TRIALS, left).bind(_SHARE, shares[place]), apply("binomial", _TRIALS, _SHARE))

        def onward(cell: Cell, k: Value) -> Real:
            return average(drawn.on(cell).bind(counts[place], k), place + 1, left - as_real(k))

        return as_mean(law.expect(drawn.cell, onward))

    def at(scope: Scope, value: Value) -> Value:
        return average(scope, 0, over(as_real(value), scale))

    return at


def _scale(scope: Scope, statistic: Term, counts: Sequence[Term], law: Countable) -> Real | None:
    """The number by which the statistic is a multiple of the total."""
    drawn = scope.on(scope.cell)
    for count in counts:
        drawn.cell = drawn.cell.extend(law, Interval(0, math.inf, True))
        drawn[count] = drawn.cell.variable.value
    try:
        value = evaluate(drawn, statistic)
    except Split:  # If the cut is in a constant, the listing that is tried next asks for it again.
        return None
    scale = over(value, total(as_real(drawn[count]) for count in counts)) if type(value) is Symbolic else 0
    is_fixed = all(variable.depth <= scope.cell.depth for variable in variables_of(scale))
    return scale if is_fixed and not scope.cell.is_zero(scale) else None
