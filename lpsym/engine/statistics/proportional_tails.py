"""Proportional outcomes in the tails of two counts. The likelihood of k is a multiple of first * rate^k."""

from __future__ import annotations

from collections.abc import Sequence

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import equal
from lpsym.engine.families import is_countable
from lpsym.engine.laws.experiment import Experiment, View
from lpsym.engine.laws.joint import expect
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.symbolic import POSITIVE, Real, over
from lpsym.engine.space.likelihood import Cases, Likelihood
from lpsym.statements.terms import Term, unwrapped


def is_plain_count(variable: Term) -> bool:
    variable = unwrapped(variable)
    return variable.op == "random" and is_countable(unwrapped(variable.args[0])) and not variable.args[0].randoms


def depth_to_meet(views: Sequence[View]) -> int:
    """Waits for successes and for failures meet far out, at each other's number of them."""
    return 0 if any(unwrapped(unwrapped(view.variable).args[0]).op == "poisson" for view in views) else 64


def tails_agree(views: Sequence[View], experiments: Sequence[Experiment]) -> bool:
    """True only if two statistics agree on all proportional outcomes of the two tails.

    No listed outcome of either count may be proportional to one in the other's tail.
    """
    cases, (left, right) = experiments[0].cases, experiments
    if not all(len(own.remainders) == 1 and own.tail_is_minimal(own.remainders[0]) for own in experiments):
        return False
    rates = [tuple(law.rate for law in own.remainders[0].laws) for own in experiments]
    classes = cases.classes(left.likelihoods + right.likelihoods)
    meet = not set(classes[: len(left.outcomes)]).isdisjoint(classes[len(left.outcomes) :])
    if cases.ratio(*rates) is None:
        return meet and _meet_at_most_once(cases, rates, [own.remainders[0].likelihood for own in experiments])
    # If j and k are proportional, so are j - 1 and k - 1, and in the end one of them is listed. So j = k.
    if min(own.remainders[0].start for own in experiments) < 2 or left.remainders[0].start != right.remainders[0].start:
        return False
    return not meet or cases.equal(tuple(_chance_of_agreeing(case, views) for case in cases.scopes), cases.one)


def _meet_at_most_once(cases: Cases, rates: Sequence[Likelihood], masses: Sequence[Likelihood]) -> bool:
    """Two proportional pairs would make powers of the rates proportional, and their logarithms collinear."""
    cell = cases.outer
    values = ([cases.at(own[point[0]], point) for own in (*rates, *masses)] for point in cases.points)
    inside = [own[:2] for own in values if all(cell.holds(x, POSITIVE) for x in own)]
    logs = [[irrationals.log(cell, over(x, y)) for x, y in zip(own, inside[0], strict=True)] for own in inside[1:]]
    return any(cell.sign(a * logs[0][1] - b * logs[0][0]) for a, b in logs[1:])


def _chance_of_agreeing(case: Scope, views: Sequence[View]) -> Real:
    """When the second count is given the value of the first."""
    first, second = (unwrapped(view.variable) for view in views)

    def agree(drawn: Scope) -> int:
        both = drawn.bind(second, drawn[first])
        return int(equal(drawn.cell, *(evaluate(both, view.statistics[0]) for view in views)))

    return expect(case, first.randoms, agree)
