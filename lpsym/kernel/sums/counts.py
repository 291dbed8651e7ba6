"""Expectations over a count whose outcomes are too many to list, or whose size is a formula."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, cast

from ..errors import Beyond, Undefined
from ..formulas import (
    Formula,
    Number,
    Raised,
    Symbol,
    Variable,
    Whole,
    coefficients,
    is_polynomial_in,
    over,
    product,
    symbols_of,
    total,
    variables_of,
    whole_power,
)
from ..functions import absolute, choose, exp, factorial, power
from ..laws import Law, Unlisted, asking, checked, then
from ..scopes import Scope
from ..signs import NONNEGATIVE, POSITIVE, has_sign, is_zero
from ..terms import Term
from ..values import FiniteSet, Range, Value, as_number, as_probability, as_sequence, whole_number
from .envelopes import Enveloping, exact_or_bounded
from .ranges import sum_over, summed
from .series import is_bounded, multisets


class Count(NamedTuple):
    """A distribution on whole numbers with mass(k)*up(k) = mass(k + 1)*down(k + 1), for polynomials up and down. The
    first is zero at the last outcome, and the second at the first. All its moments are finite."""

    support: Range
    """It may have outcomes of probability zero."""
    mass: Callable[[Number], Number]
    up: Callable[[Number], Number]
    down: Callable[[Number], Number]

    def expectation(self, function: Callable[[Value], Number]) -> Number:
        """On each piece of the support the function is one formula. It needs no value where the mass is zero."""
        if (asker := asking.get(None)) is None:
            raise Beyond("the kernel cannot list the outcomes of a count whose size is not fixed")
        scope, term, part = asker
        name = Term("local", (), "the count", ["local", "the count"])

        def read(inner: Scope) -> Number:
            token = asking.set((inner, term, part))
            try:
                return function(inner[name])
            except Undefined:
                if not is_zero(self.mass(inner.number(name))):
                    raise
                return 0
            finally:
                asking.reset(token)

        def add_up(value: Number, outcome: Number, k: Whole | None) -> Number:
            if k and k.value == outcome and k.interval == self.support.interval:
                return self.mean(value, k)
            weighted = 0 if value == 0 else value * self.mass(outcome)
            return sum_over(weighted, k) if k else weighted

        scope = scope.with_values([(name, self.support)])
        exact = partial(summed, scope, term, part, name, self.support, add_up=add_up)
        return exact_or_bounded(Enveloping(scope, term, name, self.support, read), part, exact, self.mean)

    def mean(self, x: Number, k: Whole) -> Number:
        """Of a formula in a variable that runs over the whole support."""
        if is_polynomial_in(x, k):
            terms = coefficients(x, [k])
            if moments := self._moments(k, max(terms, default=(0,))[0]):
                return total(coefficient * moments[order] for (order,), coefficient in terms.items())
        return sum_over(x * self.mass(k.value), k)

    def _moments(self, k: Whole, highest: int) -> list[Number] | None:
        """A shift of the index gives E(up(X)*g(X + 1)) = E(down(X)*g(X)) (Hudson, 1978). With g(x) = x^j, that gives
        a moment from the lower ones, unless its coefficient is zero."""
        x, moments = k.value, list[Number]([1])
        for j in range(highest):
            terms = coefficients(self.up(x) * whole_power(x + 1, j) - self.down(x) * whole_power(x, j), [k])
            if is_zero(leading := terms.pop((j + 1,), 0)):
                return None
            moments.append(over(-total(c * moments[order] for (order,), c in terms.items()), leading))
        return moments


def _binomial(n: Value, p: Value) -> Count:
    size, chance = whole_number(n, 0), as_probability(p)

    def mass(k: Number) -> Number:
        return choose(size, k) * power(chance, k) * power(1 - chance, size - k)

    return Count(Range(0, size), mass, lambda k: (size - k) * chance, lambda k: k * (1 - chance))


def _hypergeometric(*sizes: Value) -> Count:
    population, marked, drawn = (whole_number(size, 0) for size in sizes)
    if Range(marked, population).is_empty or Range(drawn, population).is_empty:
        raise Undefined("a hypergeometric distribution marks or draws more than its population")
    others = population - marked

    def mass(k: Number) -> Number:
        return over(choose(marked, k) * choose(others, drawn - k), choose(population, drawn))

    return Count(Range(0, drawn), mass, lambda k: (marked - k) * (drawn - k), lambda k: k * (others - drawn + k))


def _uniform(values: FiniteSet | Range) -> Count:
    """On consecutive whole numbers."""
    if isinstance(values, FiniteSet):
        members = cast(range, values.members)
        values = Range(members.start, members.stop - 1)
    if values.is_empty:
        raise Undefined("there is nothing to draw from")
    low, high = as_number(values.low), as_number(values.high)
    chance = over(1, high - low + 1)
    return Count(values, lambda _: chance, lambda k: (high - k) * (k + 1 - low), lambda k: (high + 1 - k) * (k - low))


def _poisson(m: Value) -> Count:
    if not has_sign(mean := as_number(m), NONNEGATIVE):
        raise Undefined("the mean of a Poisson count is negative")
    return Count(
        Range(0, math.inf), lambda k: over(exp(-mean) * power(mean, k), factorial(k)), lambda _: mean, lambda k: k
    )


def _negative_binomial(r: Value, p: Value) -> Count:
    successes, chance = as_number(r), as_probability(p)
    if not has_sign(successes, POSITIVE) or is_zero(chance):
        raise Undefined("a negative binomial count needs a positive number of successes, and a positive chance")

    def mass(k: Number) -> Number:
        return multisets(successes, k) * power(chance, successes) * power(1 - chance, k)

    return Count(Range(0, math.inf), mass, lambda k: (successes + k) * (1 - chance), lambda k: k)


COUNTS: dict[str, Callable[..., Count]] = {
    "binomial": _binomial,
    "hypergeometric": _hypergeometric,
    "uniform": _uniform,
    "poisson": _poisson,
    "negative_binomial": _negative_binomial,
    "geometric": partial(_negative_binomial, 1),
}


def unlisted_law(family: str, arguments: Sequence[Value]) -> Law:
    return Unlisted(_multinomial(*arguments) if family == "multinomial" else COUNTS[family](*arguments).expectation)


def _multinomial(n: Value, probabilities: Value) -> Callable[[Callable[[Value], Number]], Number]:
    """Given the earlier counts, each is binomial in the trials that are left."""
    if isinstance(probabilities, FiniteSet):
        raise Undefined("the probabilities of a multinomial distribution must be a tuple")
    size, chances = whole_number(n, 0), [as_number(chance) for chance in as_sequence(probabilities)]
    checked(range(len(chances)), chances)

    def given(earlier: tuple[Number, ...], function: Callable[[Value], Number]) -> Number:
        left, (chance, *later) = size - total(earlier), chances[len(earlier) :]
        if is_zero(total(later)):
            return function((*earlier, left, *(0 for _ in later)))
        count = _binomial(left, over(chance, chance + total(later)))
        return count.expectation(lambda k: given((*earlier, as_number(k)), function))

    return partial(given, ())


def pooled(means: Sequence[Value]) -> Law:
    """Independent Poisson counts have a Poisson total, and given that they are multinomial."""
    for mean in means:
        _poisson(mean)
    if is_zero(overall := total(map(as_number, means))):
        return Law([(0,) * len(means)], [1])
    shares = tuple(over(as_number(mean), overall) for mean in means)
    return then(unlisted_law("poisson", [overall]), lambda size: unlisted_law("multinomial", [size, shares]))


def magnitude(x: Number, is_drawn: Callable[[Variable], bool]) -> Number:
    """A number that is not negative, and a fixed multiple of which is at least |x| whatever is drawn."""

    def of_symbol(symbol: Symbol) -> Number:
        if isinstance(symbol, Raised):
            return power(absolute(symbol.base), symbol.exponent)
        ends = [as_number(x) for x in (symbol.image.low, symbol.image.high) if not isinstance(x, float)]
        sizes = ends if ends[1:] and not isinstance(symbol, Variable) else [symbol.value]
        return 1 if is_bounded(symbol.value) else total(map(absolute, sizes))

    if not isinstance(x, Formula):
        return 1
    drawn = [symbol for symbol in symbols_of(x.numerator) if any(map(is_drawn, symbol.variables))]
    sizes = list(map(of_symbol, drawn))
    above = total(product(map(whole_power, sizes, exponents)) for exponents in coefficients(x.numerator, drawn))
    return over(above, absolute(x.denominator)) if any(map(is_drawn, variables_of(x.denominator))) else above
