"""What an expectation gives: a number, or a listing of outcomes with their weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias, cast, final

from lpsym.engine.evaluation.scope import Value
from lpsym.engine.numbers.factored import Weight, weight_product, weight_total, weighted_sum
from lpsym.engine.numbers.symbolic import Real
from lpsym.statements import limits


@final
class Listing:
    """Observations with their weights. It is the expectation of an integrand that lists what it sees.

    `depth` asks a countable distribution to list at least that many outcomes before its tail.
    """

    __slots__ = ("depth", "observations", "weights")

    def __init__(self, observations: list[Value], weights: list[Weight], depth: int = 0) -> None:
        self.observations, self.weights, self.depth = observations, weights, depth

    def merged(self) -> dict[Value, Weight]:
        found = dict(zip(self.observations, self.weights, strict=True))
        if len(found) == len(self.weights):
            return found
        groups: dict[Value, list[Weight]] = {}
        for observation, weight in zip(self.observations, self.weights, strict=True):
            groups.setdefault(observation, []).append(weight)
        return {observation: weight_total(weights) for observation, weights in groups.items()}


Expectation: TypeAlias = Real | Listing


def as_mean(expectation: Expectation) -> Real:
    """Where the integrand gave numbers."""
    if type(expectation) is Listing:
        raise TypeError("a listing is not a number")
    return expectation


def as_listing(expectation: Expectation) -> Listing:
    """Where the integrand gave listings, among which 0 is the empty one."""
    return expectation if type(expectation) is Listing else Listing([], [])


def mix(weights: Sequence[Weight], values: Sequence[Expectation]) -> Expectation:
    """The weighted sum of numbers, or of listings, among which 0 is the empty one."""
    first = next((value for value in values if type(value) is not int or value), 0)
    if type(first) is not Listing:
        return weighted_sum(weights, cast("Sequence[Real]", values))
    listing = Listing([], [], first.depth)
    for weight, part in zip(weights, values, strict=True):
        if type(part) is Listing:
            listing.observations += part.observations
            listing.weights += [weight if own == 1 else weight_product(weight, own) for own in part.weights]
    limits.within(len(listing.weights), limits.OUTCOMES, "outcomes")
    return listing
