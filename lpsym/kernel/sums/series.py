"""The classical series, and the sum of the first terms of any series."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from .. import limits
from ..argument import announce, canonical
from ..errors import Beyond, require
from ..formulas import (
    Extended,
    Formula,
    Interval,
    Number,
    Variable,
    Whole,
    as_symbol,
    over,
    product,
    symbols_within,
    total,
    variables_of,
    whole_power,
    write,
)
from ..functions import (
    Binder,
    at_value,
    at_values,
    choose,
    constant_term,
    derivative,
    exp,
    factorial,
    factors,
    floor,
    is_whole,
    log,
    power,
    rising,
)
from ..signs import NEGATIVE, NONNEGATIVE, POSITIVE, has_sign, signs
from ..values import Range, as_number

INDEX = "index+"


class Series(NamedTuple):
    """Terms that are numbered from 0 to `last`."""

    term: Callable[[Number], Number]
    total: Callable[[], Number]
    last: Extended = math.inf

    def before(self, stop: Extended) -> Number:
        """The sum of the terms below `stop`, which is from 0 to last + 1."""
        if isinstance(stop, float):
            return self.total()
        left = None if isinstance(self.last, float) else self.last + 1 - stop
        if isinstance(left, int) and not (isinstance(stop, int) and stop <= left):
            return self.total() - self.terms_from(stop, left)
        if isinstance(stop, int):
            return self.terms_from(0, stop)
        # Sums that differ by a fixed number of terms get the same symbol.
        extra = int(constant_term(stop))
        if not has_sign(stop - extra, POSITIVE) or Range(stop - extra - 1, self.last).is_empty:
            extra = 0
        if not has_sign(stop - extra, POSITIVE):
            return 0
        return Summed.of(self.term, stop - extra) + self.terms_from(stop - extra, extra)

    def terms_from(self, start: Number, count: int) -> Number:
        """With a negative count, minus the sum of so many terms before the start."""
        if count < 0:
            return -self.terms_from(start + count, -count)
        limits.within(count, limits.DRAWS, "terms")
        announce(count * (20 + count))
        return total(self.term(start + n) for n in range(count))


@dataclass(frozen=True, eq=False)
class Summed(Binder):
    """A sum that is left as it is, over all values of an index that starts at 0. It converges absolutely."""

    summand: Number
    index: Whole

    @staticmethod
    def of(term: Callable[[Number], Number], stop: Extended) -> Number:
        index = Whole(INDEX, Range(0, stop - 1).interval)
        return Summed(term(index.value), index).value

    @property
    def written(self) -> object:
        return ["sum", write(self.summand), write(self.index.interval.high)]

    @property
    def arguments(self) -> tuple[Number, ...]:
        last = self.index.interval.high
        return (self.summand,) if isinstance(last, float) else (self.summand, last)

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset().union(*map(variables_of, self.arguments)) - {self.index}

    @cached_property
    def identity(self) -> tuple[str, tuple[str, ...], tuple[int, ...]]:
        """Its text, and which variable stands where, since they may share a name. An index is known by its depth."""
        within = [symbol for x in self.arguments for symbol in symbols_within(x)]
        depths: dict[Variable, int] = {x.index: -x.nesting for x in (self, *within) if isinstance(x, Summed)}
        formulas = [x for symbol in (self, *within) for x in symbol.arguments if isinstance(x, Formula)]
        variables = tuple(depths.get(x, x.age) for x in within if isinstance(x, Variable))
        return canonical(self.written), tuple(f"{x.top}/{x.bottom}" for x in formulas), variables

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Summed) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    def at(self, values: Mapping[Variable, Number]) -> Number:
        """Without an end, only its bounded factors may change, since it must still converge."""

        def term(j: Number) -> Number:
            return at_values(self.summand, {**values, self.index: j})

        if isinstance(last := self.index.interval.high, float):
            if not variables_of(without_bounded(self.summand, self.index)).isdisjoint(values):
                raise Beyond("the kernel cannot put a value for a variable inside an infinite sum")
            return Summed.of(term, math.inf)
        if not is_whole(last := at_values(last, values)) or Range(-1, last).is_empty:
            raise Beyond("a sum that has no closed form would end before it starts, or between two whole numbers")
        return Series(term, lambda: 0).before(last + 1)

    def derivative(self, variable: Variable) -> Number:
        last = self.index.interval.high
        if isinstance(last, float) or variable in variables_of(last):
            raise Beyond("the kernel takes the derivative of a sum only if it has a fixed, finite number of terms")
        return Summed.of(partial(at_value, derivative(self.summand, variable), self.index), last + 1)

    @property
    def image(self) -> Interval:
        possible = signs(self.summand)
        low, high = -math.inf if -1 in possible else 0, math.inf if 1 in possible else 0
        return Interval(low, high, low == 0 and 0 in possible, high == 0 and 0 in possible)


def is_bounded(x: Number, k: Variable | None = None) -> bool:
    """Whether it is a symbol that lies between two numbers whatever its arguments, or an infinite sum in which only
    such symbols involve k. If k is given, those numbers may involve real variables, which a sum does not move."""
    symbol = as_symbol(x)
    if isinstance(symbol, Summed):
        is_endless = isinstance(symbol.index.interval.high, float)
        return k is not None and is_endless and k not in variables_of(without_bounded(symbol.summand, k))
    ends = (symbol.image.low, symbol.image.high) if symbol else (math.inf,)
    return not any(isinstance(e, float) or any(not k or isinstance(x, Whole) for x in variables_of(e)) for e in ends)


def without_bounded(x: Number, k: Variable) -> Number:
    """Without the factors of its numerator that stay bounded as k moves."""
    above = factors(x.numerator) if isinstance(x, Formula) else ()
    return over(x, product(whole_power(factor, n) for factor, n in above if is_bounded(factor, k)))


def _size(n: Number) -> Number:
    require(is_whole(n) and has_sign(n, NONNEGATIVE), "the size of a series is not a natural number")
    return n


def _small(z: Number) -> Number:
    if not (has_sign(z - 1, NEGATIVE) and has_sign(z + 1, POSITIVE)):
        raise Beyond("a series does not converge absolutely")
    return z


def _exponential(z: Number) -> Series:
    """The sum of z^j/j! is exp(z)."""
    return Series(lambda j: over(power(z, j), factorial(j)), lambda: exp(z))


def _logarithmic(z: Number) -> Series:
    """For |z| < 1, the sum of z^(j + 1)/(j + 1) is -log(1 - z)."""
    return Series(lambda j: over(power(z, j + 1), j + 1), lambda: -log(1 - _small(z)))


def _binomial(z: Number, n: Number) -> Series:
    """The sum of choose(n, j)*z^j is (1 + z)^n."""
    return Series(lambda j: choose(n, j) * power(z, j), lambda: power(1 + z, n), _size(n))


def multisets(a: Number, j: Number) -> Number:
    """a(a + 1)...(a + j - 1)/j!, for a > 0."""
    return over(rising(a, j), factorial(j))


def _negative_binomial(z: Number, a: Number) -> Series:
    """For |z| < 1, the sum of multisets(a, j)*z^j is (1 - z)^-a."""
    return Series(lambda j: multisets(a, j) * power(z, j), lambda: power(1 - _small(z), -a))


def _hypergeometric(a: Number, b: Number, n: Number) -> Series:
    """Vandermonde's identity: the sum of choose(a, j)*choose(b, n - j) is choose(a + b, n). Here a, b >= n."""
    _size(a - n), _size(b - n)
    return Series(lambda j: choose(a, j) * choose(b, n - j), lambda: choose(a + b, n), _size(n))


def _beta_binomial(a: Number, b: Number, n: Number) -> Series:
    """The same for multisets, with any a, b > 0."""
    return Series(lambda j: multisets(a, j) * multisets(b, n - j), lambda: multisets(a + b, n), _size(n))


SERIES: dict[tuple[str, int], Callable[..., Series]] = {
    ("exponential", 1): _exponential,
    ("logarithmic", 1): _logarithmic,
    ("binomial", 2): _binomial,
    ("negative_binomial", 2): _negative_binomial,
    ("hypergeometric", 3): _hypergeometric,
    ("beta_binomial", 3): _beta_binomial,
}
"""By name and number of arguments. They are in Graham, Knuth and Patashnik, Concrete Mathematics, chapter 5."""


def every_other(name: str, arguments: list[Number], first: int) -> Series:
    """The even terms of a power series f add up to (f(z) + f(-z))/2, and the odd ones to (f(z) - f(-z))/2."""
    require(name in ("exponential", "binomial", "negative_binomial"), "only a power series is split by parity")
    z, *others = arguments
    full, alternating = (SERIES[name, len(arguments)](each, *others) for each in (z, -z))
    last = full.last if isinstance(full.last, float) else floor(over(as_number(full.last) - first, 2))
    sign = -1 if first else 1
    return Series(lambda j: full.term(2 * j + first), lambda: over(full.total() + sign * alternating.total(), 2), last)
