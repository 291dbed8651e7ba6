"""Distributions with a density. An expectation is an integral, and the outcomes can never be listed."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import partial

from flint import fmpq

from lpsym.engine.calculus.antiderivatives import divergent_integral
from lpsym.engine.calculus.euler_integrals import euler_integral
from lpsym.engine.calculus.integration import on_pieces, over_interval
from lpsym.engine.calculus.partial_fractions import NoClosedForm, polynomial_of
from lpsym.engine.evaluation.compiler import Compiled, from_values_remembered
from lpsym.engine.evaluation.listings import Expectation, Listing, as_mean, mix
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.values import Improper, Integrand, Law, Measure, as_real, signed, written
from lpsym.engine.laws.countable import summed
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Extended, Interval, finite_end
from lpsym.engine.numbers.factored import factors_of
from lpsym.engine.numbers.special import HALF, Powers, Standard, gamma
from lpsym.engine.numbers.symbolic import (
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Real,
    integer_power,
    over,
    total,
    variables_of,
)
from lpsym.statements.errors import Undefined
from lpsym.statements.families import SCALED_FAMILIES
from lpsym.statements.terms import Term
from lpsym.statements.vocabulary import WORDS

DRAW = "a continuous variable"
"""The name of a draw's variable. It is not the law, since that would make it a count."""


class ContinuousLaw(Law):
    low: Extended = -math.inf
    high: Extended = math.inf

    def density(self, cell: Cell, x: Real) -> Real:
        raise NotImplementedError

    def cdf(self, cell: Cell, x: Extended) -> Real:
        def is_below(inner: Cell, y: Value) -> int:
            return int(signed(inner, y, x, NONPOSITIVE))

        return as_mean(self.expect(cell, is_below))

    def quantile(self, cell: Cell, u: Real) -> Real:
        """For u above 0 and at most 1."""
        raise NotImplementedError

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        pieces = on_pieces(cell, DRAW, self.low, self.high, integrand)
        (first, value), *others = pieces
        weights = value.weights if type(value) is Listing else [value]
        if not others and all(first.variable not in variables_of(x) for own in weights for x in factors_of(own)):
            return value
        return mix([1] * len(pieces), [summed(value, partial(self.integral, piece)) for piece, value in pieces])

    def integral(self, piece: Cell, formula: Real) -> Real:
        """Against the density, over the last variable of a cell, whose interval is open and within the support."""
        return over_interval(piece, formula * self.density(piece, piece.variable.value))


class Normal(ContinuousLaw):
    def __init__(self, mean: Real, variance: Real) -> None:
        self.mean, self.variance = mean, variance

    def density(self, cell: Cell, x: Real) -> Real:
        scale = over(irrationals.sqrt(cell, over(1, self.variance)), irrationals.sqrt(cell, 2 * irrationals.PI))
        return scale * irrationals.exp(over((x - self.mean) ** 2, -2 * self.variance))

    def quantile(self, cell: Cell, u: Real) -> Real:
        return self.mean + irrationals.sqrt(cell, self.variance) * irrationals.normal_quantile(
            cell, _below_one(cell, u)
        )


class ExponentialLaw(ContinuousLaw):
    """The exponential distribution."""

    low = 0

    def __init__(self, rate: Real) -> None:
        self.rate = rate

    def density(self, cell: Cell, x: Real) -> Real:
        return self.rate * irrationals.exp(-self.rate * x)

    def quantile(self, cell: Cell, u: Real) -> Real:
        return over(-irrationals.log(cell, 1 - _below_one(cell, u)), self.rate)


class Uniform(ContinuousLaw):
    def __init__(self, cell: Cell, interval: Interval) -> None:
        low, high, *_ = interval
        if isinstance(low, float) or isinstance(high, float) or not cell.holds(high - low, POSITIVE):
            raise Undefined("a uniform distribution needs an interval whose length is positive and finite")
        self.low, self.high, self.length = low, high, high - low

    def density(self, cell: Cell, x: Real) -> Real:
        return over(1, self.length)

    def quantile(self, cell: Cell, u: Real) -> Real:
        return finite_end(self.low) + u * self.length


class Scaled(ContinuousLaw):
    """A member of one of the `SCALED_FAMILIES`."""

    def __init__(self, family: str, arguments: tuple[Real, ...]) -> None:
        standard, shapes, self.divisor = SCALED_FAMILIES[family].multiple(*arguments)
        self.family, self.arguments, self.standard = family, arguments, Standard(standard, shapes)
        self.low, self.high = (e if isinstance(e, float) else over(e, self.divisor) for e in self.standard.support)

    def _density(self, x: Real) -> Powers:
        found = self.standard.density(x * self.divisor)
        return found._replace(factor=found.factor * self.divisor)

    def density(self, cell: Cell, x: Real) -> Real:
        return self._density(x).value(cell)

    def cdf(self, cell: Cell, x: Extended) -> Real:
        return self.standard.cdf(cell, x if isinstance(x, float) else x * self.divisor)

    def quantile(self, cell: Cell, u: Real) -> Real:
        return over(self.standard.quantile(cell, u), self.divisor)

    def integral(self, piece: Cell, formula: Real) -> Real:
        cell, t, (low, high, *_) = piece.base, piece.variable, piece.interval
        if t not in variables_of(formula):
            return formula and formula * (self.cdf(cell, high) - self.cdf(cell, low))
        if self.standard.noncentrality != 0 and (low, high) == (self.low, self.high):
            terms = [(k, entry) for k, entry in enumerate(polynomial_of(formula, t)) if entry != 0]
            return total(over(x * _moment(cell, self.standard, k), integer_power(self.divisor, k)) for k, x in terms)
        with suppress(NoClosedForm):
            return euler_integral(piece, formula, self._density(t.value))
        return super().integral(piece, formula)


def _moment(cell: Cell, law: Standard, order: int) -> Real:
    """Of a noncentral variable: that of its numerator, times that of its independent denominator."""
    df, shift, half = law.shapes[0], law.noncentrality, order * HALF
    if law.family == "student_t":
        even = range(0, order + 1, 2)
        found = total(math.comb(order, k) * math.prod(range(1, k, 2)) * integer_power(shift, order - k) for k in even)
    else:
        ways = (math.comb(order, j) * math.prod(df + 2 * k for k in range(j, order)) for j in range(order + 1))
        found = total(count * integer_power(shift, j) for j, count in enumerate(ways))
        if law.family == "chi_squared":
            return found
        found, half = over(found, integer_power(df, order)), fmpq(order)
    shape = law.degrees[-1] * HALF
    if not cell.holds(shape - half, POSITIVE):
        raise divergent_integral()
    return found * irrationals.power(cell, shape, half) * over(gamma(cell, shape - half), gamma(cell, shape))


def _below_one(cell: Cell, u: Real) -> Real:
    if not cell.holds(1 - u, POSITIVE):
        raise Undefined("this quantile is infinite")
    return u


def positive(cell: Cell, value: Value, what: str) -> Real:
    if not cell.holds(as_real(value), POSITIVE):
        raise Undefined(f"{what} must be positive, not {written(value)}")
    return as_real(value)


@from_values_remembered
def normal_meaning(cell: Cell, mean: Value, variance: Value) -> Law:
    return Normal(as_real(mean), positive(cell, variance, "the variance of a normal distribution"))


@from_values_remembered
def exponential_meaning(cell: Cell, rate: Value) -> Law:
    return ExponentialLaw(positive(cell, rate, "the rate of an exponential distribution"))


_ALLOWED_SIGNS = {"positive": POSITIVE, "at least 0": NONNEGATIVE}
_MAY_BE_IMPROPER = ("beta", "gamma")


def scaled_meaning(term: Term) -> Compiled:
    rules = SCALED_FAMILIES[term.op].arguments

    def member(cell: Cell, *values: Value) -> Measure:
        arguments = (*map(as_real, values), *[0] * (len(rules) - len(values)))
        for (name, rule), x in zip(rules.items(), arguments, strict=True):
            if rule != "real" and not cell.holds(x, _ALLOWED_SIGNS[rule]):
                fault = f"in {WORDS[term.op].usage}, {name.rstrip('?')} must be {rule}, not {written(x)}"
                if term.op not in _MAY_BE_IMPROPER:
                    raise Undefined(fault)
                return Improper(term.op, arguments, fault)
        return Scaled(term.op, arguments)

    return from_values_remembered(member)(term)
