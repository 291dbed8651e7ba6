"""Distributions with a density. An expectation is an integral, and the outcomes can never be listed."""

from __future__ import annotations

import math

from lpsym.engine.calculus.integration import on_pieces, over_interval
from lpsym.engine.evaluation.compiler import from_values_remembered
from lpsym.engine.evaluation.listings import Expectation, Listing, mix
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.values import Integrand, Law, as_real, written
from lpsym.engine.laws.countable import summed
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.factored import factors_of
from lpsym.engine.numbers.symbolic import POSITIVE, Real, over, variables_of
from lpsym.statements.errors import Undefined

DRAW = "a continuous variable"
"""The name of a draw's variable. It is not the law, since that would make it a count."""


class ContinuousLaw(Law):
    low: Extended = -math.inf
    high: Extended = math.inf

    def density(self, cell: Cell, x: Real) -> Real:
        raise NotImplementedError

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        pieces = on_pieces(cell, DRAW, self.low, self.high, integrand)
        (first, value), *others = pieces
        weights = value.weights if type(value) is Listing else [value]
        if not others and all(first.variable not in variables_of(x) for own in weights for x in factors_of(own)):
            return value
        return mix([1] * len(pieces), [self._on(piece, value) for piece, value in pieces])

    def _on(self, piece: Cell, value: Expectation) -> Expectation:
        density = self.density(piece.base, piece.variable.value)
        return summed(value, lambda formula: over_interval(piece, formula * density))


class Normal(ContinuousLaw):
    def __init__(self, mean: Real, variance: Real) -> None:
        self.mean, self.variance = mean, variance

    def density(self, cell: Cell, x: Real) -> Real:
        scale = over(irrationals.sqrt(cell, over(1, self.variance)), irrationals.sqrt(cell, 2 * irrationals.PI))
        return scale * irrationals.exp(over((x - self.mean) ** 2, -2 * self.variance))


class ExponentialLaw(ContinuousLaw):
    """The exponential distribution."""

    low = 0

    def __init__(self, rate: Real) -> None:
        self.rate = rate

    def density(self, cell: Cell, x: Real) -> Real:
        return self.rate * irrationals.exp(-self.rate * x)


class Uniform(ContinuousLaw):
    def __init__(self, cell: Cell, interval: Interval) -> None:
        low, high, *_ = interval
        if isinstance(low, float) or isinstance(high, float) or not cell.holds(high - low, POSITIVE):
            raise Undefined("a uniform distribution needs an interval whose length is positive and finite")
        self.low, self.high, self.length = low, high, high - low

    def density(self, cell: Cell, x: Real) -> Real:
        return over(1, self.length)


def _positive(cell: Cell, value: Value, what: str) -> Real:
    if not cell.holds(as_real(value), POSITIVE):
        raise Undefined(f"{what} must be positive, not {written(value)}")
    return as_real(value)


@from_values_remembered
def normal_meaning(cell: Cell, mean: Value, variance: Value) -> Law:
    return Normal(as_real(mean), _positive(cell, variance, "the variance of a normal distribution"))


@from_values_remembered
def exponential_meaning(cell: Cell, rate: Value) -> Law:
    return ExponentialLaw(_positive(cell, rate, "the rate of an exponential distribution"))
