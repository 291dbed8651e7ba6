"""The likelihoods of the outcomes in a countable tail, which are compared at two parameter values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lpsym.engine.laws.countable import Countable
from lpsym.engine.numbers.symbolic import Real, over
from lpsym.engine.space.likelihood import Cases, Likelihood, Point

_MOST_STEPS = 1000


class Terms(NamedTuple):
    """At a point: the probability of a tail's first outcome, and the rate that each later one has once more."""

    first: Real
    rate: Real
    point: Point


def at_two_rates(cases: Cases, laws: Sequence[Countable], start: int, mass: Likelihood) -> list[Terms] | None:
    """The greater rate first. With two, no two of the tail's outcomes are proportional."""
    if len({law.shape for law in laws}) > 1 or cases.varying(laws[0].shape or 0):
        return None
    found = []
    for point in cases.points:
        law, whole = laws[point[0]], cases.at(mass[point[0]], point)
        if cases.outer.is_zero(whole):
            continue
        *head, first = (cases.at(weight, point) for weight in law.head(start + 1).weights)
        found.append(Terms(over(whole * first, 1 - sum(head)), cases.at(law.rate, point), point))
        if order := cases.outer.sign(found[0].rate - found[-1].rate):
            return [found[0], found[-1]][::order]
    return None


def may_match(cases: Cases, tail: Sequence[Terms], likelihood: Likelihood) -> bool:
    """False only if no outcome in the tail is proportional to this likelihood."""
    (first, first_rate, p), (second, second_rate, q) = tail
    at_p, at_q, outer = cases.at(likelihood[p[0]], p), cases.at(likelihood[q[0]], q), cases.outer
    # The ratio of an outcome's probabilities at the two points grows by the same factor at each step.
    for _ in range(_MOST_STEPS):
        sign = outer.sign(at_p * second - at_q * first)
        if sign <= 0 or outer.is_zero(at_q):
            return sign == 0 and not outer.is_zero(at_q)
        first, second = first * first_rate, second * second_rate
    return True
