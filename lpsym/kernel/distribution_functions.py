"""cdf and quantile. Those of the chi-squared, t, F and beta distributions are symbols, and only at fixed numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb, ctx, fmpq

from .areas import area
from .argument import Hint, as_list, step
from .balls import Enclosable, ball
from .errors import Beyond, Undefined, require
from .formulas import Interval, Number, as_symbol, variables_of, write
from .functions import READERS, read_rational
from .rationals import Rational
from .signs import NONNEGATIVE, POSITIVE, has_sign

_BITS = 256


class Standard(NamedTuple):
    """chi_squared, student_t, fisher_f or beta, with all of its arguments."""

    family: str
    shapes: tuple[Number, ...]

    @property
    def support(self) -> Interval:
        return Interval(-math.inf if self.family == "student_t" else 0, 1 if self.family == "beta" else math.inf)

    @property
    def is_symmetric(self) -> bool:
        return self.family == "student_t" and self.shapes[1] == 0

    @property
    def mirror(self) -> Standard | None:
        """For beta, the distribution of 1 - X."""
        return Standard("beta", self.shapes[::-1]) if self.family == "beta" else None

    def area(self, x: Number, bits: int) -> arb:
        with ctx.workprec(bits):
            return area(self.family, [ball(shape, bits) for shape in self.shapes], ball(x, bits))

    def cdf(self, x: Number) -> Number:
        """The distribution function is continuous, so it undoes a quantile."""
        _require_fixed(x)
        if isinstance(symbol := as_symbol(x), Quantile) and symbol.law == self:
            return symbol.argument
        if isinstance(symbol := as_symbol(1 - x), Quantile) and symbol.law == self.mirror:
            return 1 - symbol.argument
        if self.is_symmetric and not has_sign(x, POSITIVE):
            return fmpq(1, 2) if has_sign(x, NONNEGATIVE) else 1 - self.cdf(-x)
        if self.family != "student_t" and not has_sign(x, POSITIVE):
            return 0
        return 1 if self.family == "beta" and has_sign(x - 1, NONNEGATIVE) else Cdf(self, x).value

    def quantile(self, u: Number) -> Number:
        """The certificate gives two numbers. If the areas below them lie on each side of u, the quantile is between."""
        _require_fixed(u)
        if not (has_sign(u, POSITIVE) and has_sign(1 - u, POSITIVE)):
            raise Beyond("the kernel's quantiles need a probability strictly between 0 and 1")
        if self.is_symmetric and not has_sign(2 * u - 1, POSITIVE):
            return 0 if has_sign(2 * u - 1, NONNEGATIVE) else -self.quantile(1 - u)
        if self.mirror and has_sign(2 * u - 1, POSITIVE):
            return 1 - self.mirror.quantile(1 - u)

        def check(hint: Hint) -> Number:
            low, high = map(read_rational, as_list(hint.get("between"), 2))
            is_bracket = self.area(low, _BITS) < ball(u, _BITS) < self.area(high, _BITS)
            require(is_bracket, "the quantile is not shown to lie between these numbers")
            return Quantile(self, u, low, high).value

        return step("quantile", lambda: {"of": _written("quantile", self, u)}, check, (self, u))


def _require_fixed(*numbers: Number) -> None:
    if any(map(variables_of, numbers)):
        raise Beyond("the kernel has the chi-squared, t, F, gamma and beta distributions only at fixed numbers")


def _written(word: str, law: Standard, argument: Number) -> object:
    return [word, law.family, *map(write, (*law.shapes, argument))]


@dataclass(frozen=True)
class Cdf(Enclosable):
    law: Standard
    argument: Number

    @property
    def written(self) -> object:
        return _written("cdf", self.law, self.argument)

    @property
    def arguments(self) -> tuple[Number, ...]:
        return *self.law.shapes, self.argument

    @property
    def image(self) -> Interval:
        return Interval(0, 1)

    def enclosure(self, bits: int) -> arb:
        return self.law.area(self.argument, bits)


@dataclass(frozen=True)
class Quantile(Enclosable):
    law: Standard
    argument: Number
    low: Rational
    high: Rational

    def __hash__(self) -> int:
        """By its text, since long fractions are slow to hash."""
        return hash(self.order[1])

    @property
    def written(self) -> object:
        return _written("quantile", self.law, self.argument)

    @property
    def arguments(self) -> tuple[Number, ...]:
        return *self.law.shapes, self.argument

    @property
    def identity(self) -> object:
        return super().identity, self.low, self.high

    @property
    def image(self) -> Interval:
        return Interval(self.low, self.high)

    def enclosure(self, bits: int) -> arb:
        return arb(self.low).union(arb(self.high))


_SHAPES = {"gamma": 2, "beta": 2, "chi_squared": 1, "student_t": 1, "fisher_f": 2}
"""How many arguments must be positive. One more, if there is one, is the noncentrality."""
SCALED = frozenset(_SHAPES)


def standardised(family: str, arguments: Sequence[Number]) -> tuple[Standard, Number]:
    """A standard distribution, and the factor that takes a draw to it. 2*rate times a gamma draw is chi-squared."""
    _require_fixed(*arguments)
    degrees, (noncentrality, *_) = arguments[: _SHAPES[family]], (*arguments[_SHAPES[family] :], 0)
    if not all(has_sign(df, POSITIVE) for df in degrees):
        raise Undefined("a shape, a rate or a number of degrees of freedom is not positive")
    if family != "student_t" and not has_sign(noncentrality, NONNEGATIVE):
        raise Undefined("a noncentrality is negative")
    if family == "gamma":
        return Standard("chi_squared", (2 * degrees[0], 0)), 2 * degrees[1]
    return Standard(family, (*degrees, *([] if family == "beta" else [noncentrality]))), 1


def _reader(function: Callable[[Standard, Number], Number]) -> Callable[[str, list[Number]], Number]:
    def read(family: str, numbers: list[Number]) -> Number:
        is_standard = family in SCALED - {"gamma"} and len(numbers) == _SHAPES[family] + 1 + (family != "beta")
        require(is_standard, "a step has something else where a distribution belongs")
        return function(standardised(family, numbers[:-1])[0], numbers[-1])

    return read


READERS.update(cdf=_reader(Standard.cdf), quantile=_reader(Standard.quantile))
