"""The gamma function, and the distribution functions and quantiles of the four standard families, as symbols."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from flint import acb, arb, ctx, fmpq, fmpz

from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Composite, Extended
from lpsym.engine.numbers.factored import Factored, weighted_sum
from lpsym.engine.numbers.irrationals import PI, Logarithm, Radical, leads_negative
from lpsym.engine.numbers.quantile_search import quantile_ball
from lpsym.engine.numbers.symbolic import (
    ANY_SIGN,
    NONNEGATIVE,
    POSITIVE,
    Real,
    Symbolic,
    Variable,
    as_symbol,
    ball,
    derivative,
    over,
    replaced,
    symbols_of,
    variables_of,
)
from lpsym.kernel.areas import MOST_ACCURACY, area
from lpsym.statements import limits
from lpsym.statements.errors import PastLimit, Undecided, Undefined

HALF = fmpq(1, 2)
_FEW_TERMS = 60
"""An area whose elementary formula has at most so many terms is always written by it."""
_MOST_TERMS = 2000
_made: WeakValueDictionary[tuple[object, ...], Special] = WeakValueDictionary()


def whole(x: Real) -> int | None:
    return int(x.numerator) if not isinstance(x, Symbolic) and x.denominator == 1 else None


def _rising(x: Real, count: int) -> Real:
    return math.prod(x + n for n in range(count))


class Special(Composite):
    """A continuous function of several arguments, which lie in its domain. Equal ones are one symbol."""

    def __init__(self, *arguments: Real) -> None:
        super().__init__(frozenset().union(*map(variables_of, arguments)), arguments)
        self.arguments = arguments

    @classmethod
    def of(cls, *parts: Any) -> Symbolic:
        key = (cls, *parts)
        return (_made.get(key) or _made.setdefault(key, cls(*parts))).value

    def unfolded(self, cell: Cell) -> Real | None:
        """The same number in more basic functions, if it has such a form."""
        return None


class Gamma(Special):
    signs = POSITIVE
    rewrites = True

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        return ball(self.arguments[0], point).gamma()

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        return gamma(cell, cell.substitute(self.arguments[0], values))

    def rewrite(self, value: Symbolic) -> Real | None:
        """By Gamma(x + 1) = x*Gamma(x), where both stand in one value."""
        for other in value.symbols:
            steps = whole(self.arguments[0] - other.arguments[0]) if isinstance(other, Gamma) else None
            if isinstance(other, Gamma) and steps and 0 < steps <= _MOST_TERMS:
                return over(*replaced(value, {self: other.value * _rising(other.arguments[0], steps)}))
        return None

    def unfolded(self, cell: Cell) -> Real | None:
        return _elementary_gamma(self.arguments[0], 10 * _MOST_TERMS)


def _elementary_gamma(x: Real, most: int) -> Real | None:
    if (twice := whole(2 * x)) is None or twice > 2 * most:
        return None
    n = twice // 2
    return fmpq(fmpz(n + 1).rising(n), 4**n) * Radical.of(PI) if twice % 2 else math.factorial(n - 1)


def gamma(cell: Cell, x: Real) -> Real:
    if not cell.holds(x, POSITIVE):
        raise Undefined("Gamma needs a positive argument")
    return _gamma(x)


def _gamma(x: Real) -> Real:
    return _elementary_gamma(x, _MOST_TERMS) or Gamma.of(x)


def beta_function(a: Real, b: Real) -> Real:
    """Of positive arguments."""
    for count, other in ((whole(a), b), (whole(b), a)):
        if count is not None and count <= _FEW_TERMS:
            return over(math.factorial(count - 1), _rising(other, count))
    return over(_gamma(a), _gamma(a + b)) * _gamma(b)


class Powers(NamedTuple):
    """factor * exp(exponent) * the product of positive bases, each to its power."""

    factor: Real
    powers: dict[Real, Real]
    exponent: Real = 0

    def value(self, cell: Cell) -> Real:
        raised = (irrationals.power(cell, base, power) for base, power in self.powers.items())
        return math.prod(raised, start=self.factor * irrationals.exp(self.exponent))


class Standard(NamedTuple):
    """chi_squared, student_t, fisher_f or beta, with all its arguments."""

    family: str
    shapes: tuple[Real, ...]

    @property
    def noncentrality(self) -> Real:
        return 0 if self.family == "beta" else self.shapes[-1]

    @property
    def degrees(self) -> tuple[Real, ...]:
        """The arguments that must be positive."""
        return self.shapes if self.family == "beta" else self.shapes[:-1]

    @property
    def support(self) -> tuple[Extended, Extended]:
        return -math.inf if self.family == "student_t" else 0, 1 if self.family == "beta" else math.inf

    def with_noncentrality(self, value: Real) -> Standard:
        return Standard(self.family, (*self.degrees, value))

    def substituted(self, cell: Cell, values: Mapping[Variable, Real]) -> Standard:
        law = Standard(self.family, tuple(cell.substitute(shape, values) for shape in self.shapes))
        is_valid = self.family == "student_t" or cell.holds(law.noncentrality, NONNEGATIVE)
        if not (is_valid and all(cell.holds(df, POSITIVE) for df in law.degrees)):
            raise Undefined(f"{self.family} is undefined at these arguments")
        return law

    def density(self, x: Real) -> Powers:
        """At a point inside the support."""
        if self.noncentrality != 0:
            raise Undecided("the density of a noncentral distribution is out of reach")
        a, b = (self.degrees[n] * (1 if self.family == "beta" else HALF) for n in (0, -1))
        if self.family == "chi_squared":
            return Powers(over(HALF, _gamma(a)), {x * HALF: a - 1}, x * -HALF)
        if self.family == "student_t":
            return _product(over(1, beta_function(HALF, a)), (2 * a, -HALF), (1 + over(x * x, 2 * a), -a - HALF))
        if self.family == "beta":
            return _product(over(1, beta_function(a, b)), (x, a - 1), (1 - x, b - 1))
        return _product(over(a, b * beta_function(a, b)), (over(a * x, b), a - 1), (1 + over(a * x, b), -a - b))

    def cdf(self, cell: Cell, x: Extended) -> Real:
        low, high = self.support
        if isinstance(x, float):
            return int(x > 0)
        if isinstance(atom := as_symbol(x), Quantile) and atom.law == self:
            return atom.argument
        if not isinstance(low, float) and not cell.holds(x - low, POSITIVE):
            return 0
        if not isinstance(high, float) and not cell.holds(high - x, POSITIVE):
            return 1
        if self.family in ("student_t", "beta"):
            mirror, image = self._mirrored(x)
            if isinstance(atom := as_symbol(image), Quantile) and atom.law == mirror:
                return 1 - atom.argument
            if (mirror, image) == (self, x):
                return HALF
            if self._prefers(mirror, x - image):
                return 1 - mirror.cdf(cell, image)
            if x == 0:
                return irrationals.normal_cdf(-self.noncentrality)
        sizes = [whole(df if self.family == "beta" else df * HALF) or math.inf for df in self.degrees]
        # A function stays a symbol, which is known to increase and has an inverse.
        is_short = self.family in ("beta", "chi_squared") and sum(sizes) <= (2 if variables_of(x) else _FEW_TERMS)
        return (is_short and self.elementary_cdf(cell, x)) or Cdf.of(self, x)

    def _mirrored(self, x: Real) -> tuple[Standard, Real]:
        """-X for t, and 1 - X for beta."""
        if self.family == "beta":
            return Standard("beta", self.shapes[::-1]), 1 - x
        return self.with_noncentrality(-self.noncentrality), -x

    def _prefers(self, mirror: Standard, offset: Real) -> bool:
        """Of two mirror images one is chosen, so that complementary events add up to 1 exactly."""
        return leads_negative((self.shapes[-1] - mirror.shapes[-1]) or offset)

    def elementary_cdf(self, cell: Cell, x: Real) -> Real | None:
        """At a point inside the support: t and F by beta, and that or chi-squared by a finite sum if there is one."""
        if self.family == "student_t" and self.noncentrality == 0:
            inside = Standard("fisher_f", (1, self.shapes[0], 0)).cdf(cell, x * x)
            return HALF + cell.weak_sign(x) * inside * HALF
        if self.noncentrality != 0:
            return None
        if self.family == "fisher_f":
            top, bottom = self.degrees
            return Standard("beta", (top * HALF, bottom * HALF)).cdf(cell, over(top * x, top * x + bottom))
        if self.family == "chi_squared":
            return _chi_squared_sum(cell, self.shapes[0], x)
        a, b = self.shapes
        first, second = (whole(shape) or math.inf for shape in self.shapes)
        size = sum(shape for shape in self.shapes if not isinstance(shape, Symbolic))
        if min(first, second) == math.inf or size > (_MOST_TERMS if variables_of(x) else 1 + limits.DRAWS):
            return None
        return _beta_sum(cell, a, int(second), x) if second <= first else 1 - _beta_sum(cell, b, int(first), 1 - x)

    def quantile(self, cell: Cell, u: Real) -> Real:
        """For u in [0, 1]."""
        for gap, end in zip((u, 1 - u), self.support, strict=True):
            if not cell.holds(gap, POSITIVE):
                if isinstance(end, float) or not cell.is_zero(gap):
                    raise Undefined("this quantile is infinite")
                return end
        if isinstance(atom := as_symbol(u), Cdf) and atom.law == self:
            return atom.argument
        if self.family in ("student_t", "beta"):
            mirror, twice_centre = self._mirrored(0)
            if isinstance(atom := as_symbol(1 - u), Cdf) and atom.law == mirror:
                return twice_centre - atom.argument
            if mirror == self and u == HALF:
                return twice_centre * HALF
            if self._prefers(mirror, 2 * u - 1):
                return twice_centre - mirror.quantile(cell, 1 - u)
        return Quantile.of(self, u)

    def elementary_quantile(self, cell: Cell, u: Real) -> Real | None:
        match self:
            case Standard("student_t", (df, 0)):
                side = cell.weak_sign(2 * u - 1)
                square = Standard("fisher_f", (1, df, 0)).quantile(cell, side * (2 * u - 1))
                return side * irrationals.sqrt(cell, unfolded(cell, square))
            case Standard("fisher_f", (top, bottom, 0)):
                share = Standard("beta", (top * HALF, bottom * HALF)).quantile(cell, u)
                return over(bottom * share, top * (1 - share))
            case Standard("chi_squared", (1, 0)):
                return (z := irrationals.normal_quantile(cell, (1 + u) * HALF)) * z
            case Standard("chi_squared", (2, 0)):
                return -2 * irrationals.log(cell, 1 - u)
            case Standard("beta", (1, b)):
                return 1 - irrationals.power(cell, 1 - u, over(1, b))
            case Standard("beta", (a, 1)):
                return irrationals.power(cell, u, over(1, a))
        return None


def _product(factor: Real, first: tuple[Real, Real], second: tuple[Real, Real]) -> Powers:
    return Powers(factor, dict([first, second]) if first[0] != second[0] else {first[0]: first[1] + second[1]})


def _chi_squared_sum(cell: Cell, df: Real, x: Real) -> Real | None:
    """Abramowitz and Stegun, 26.4.4 and 26.4.5."""
    if (count := whole(df)) is None or count > 2 * _MOST_TERMS:
        return None
    weights, coefficient = [], fmpq(1)
    for k in range(count // 2):
        weights.append(Factored(coefficient, (x,), (k,)))
        coefficient /= 2 * k + 2 + count % 2
    series = weighted_sum(weights, [1] * len(weights))
    if count % 2 == 0:
        return 1 - irrationals.exp(x * -HALF) * series
    root = irrationals.sqrt(cell, x)
    return 2 * irrationals.normal_cdf(root) - 1 - 2 * root * irrationals.normal_density(root) * series


def _beta_sum(cell: Cell, a: Real, count: int, x: Real) -> Real:
    """The negative binomial probability of fewer than `count` failures."""
    weights: list[Factored] = []
    coefficient: Real = 1
    for k in range(count):
        weights.append(Factored(coefficient, (1 - x,), (k,)))
        coefficient = over(coefficient * (a + k), k + 1)
    return irrationals.power(cell, x, a) * weighted_sum(weights, [1] * count)


class OfStandard(Special):
    """A strictly increasing function of its argument, which is strictly inside its domain."""

    word: str

    def __init__(self, law: Standard, argument: Real) -> None:
        super().__init__(argument, *law.shapes)
        self.law, self.argument = law, argument
        self.place = (*self.place[:3], law.family, *self.place[3:])
        if self.variables and (law.noncentrality != 0 or any(map(variables_of, law.shapes))):
            # It has no derivative here, so its zeros are found by secants.
            self.cheap_bits = 96
        self._last: tuple[tuple[int, object], arb] = (0, None), arb(0)

    def image(self, shapes: list[arb], argument: arb) -> arb:
        raise NotImplementedError

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        """The last one is kept, since a critical value stands in a formula several times."""
        if not self.variables and self._last[0][0] >= ctx.prec + 24:
            return self._last[1]
        with ctx.workprec(ctx.prec + 24):
            argument, *shapes = balls = [ball(x, point) for x in self.arguments]
            key = ctx.prec, [x.is_finite() and (x.mid().man_exp(), x.rad().man_exp()) for x in balls]
            if self._last[0] != key:
                self._last = key, self.image(shapes, argument)
        return self._last[1]

    def _slope(self, x: Real, variable: Variable) -> Real:
        """The density, with no cell to put its logarithms in normal form."""
        if any(variable in variables_of(shape) for shape in self.law.shapes):
            raise Undecided("the derivative of a distribution in its degrees of freedom or shape is out of reach")
        factor, powers, exponent = self.law.density(x)
        logarithms = (power * Logarithm.of(base) for base, power in powers.items() if base != 1)
        return factor * irrationals.Exponential.of(sum(logarithms, exponent))


class Cdf(OfStandard):
    word = "cdf"
    signs = POSITIVE

    def image(self, shapes: list[arb], argument: arb) -> arb:
        return area(self.law.family, shapes, argument)

    def continued(self, shapes: list[arb], z: acb, analytic: bool) -> acb:
        """For a central distribution, at complex points: its value on the line, plus the density on the way there."""
        if not analytic and z.imag.is_zero():
            return acb(self.image(shapes, z.real))
        rise = acb(0, z.imag) * _complex_density(self.law.family, shapes, acb(z.real, z.imag.union(arb(0))))
        return rise + self.image(shapes, z.real) if rise.is_finite() else rise

    def tail(self) -> arb:
        """1 minus this number, with no subtraction."""
        with ctx.workprec(min(ctx.prec, MOST_ACCURACY) + 24):
            argument, *shapes = (ball(x, {}) for x in self.arguments)
            return area(self.law.family, shapes, argument, upper=True)

    def derivative(self, variable: Variable) -> Real:
        return self._slope(self.argument, variable) * derivative(self.argument, variable)

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        return self.law.substituted(cell, values).cdf(cell, cell.substitute(self.argument, values))

    def unfolded(self, cell: Cell) -> Real | None:
        return self.law.elementary_cdf(cell, self.argument)


class Quantile(OfStandard):
    word = "quantile"

    def __init__(self, law: Standard, argument: Real) -> None:
        super().__init__(law, argument)
        self.signs = ANY_SIGN if law.family == "student_t" else POSITIVE

    def image(self, shapes: list[arb], argument: arb) -> arb:
        return quantile_ball(self.law.family, shapes, argument)

    def derivative(self, variable: Variable) -> Real:
        return over(derivative(self.argument, variable), self._slope(self.value, variable))

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        return self.law.substituted(cell, values).quantile(cell, cell.substitute(self.argument, values))

    def unfolded(self, cell: Cell) -> Real | None:
        return self.law.elementary_quantile(cell, self.argument)


def _complex_density(family: str, shapes: list[arb], z: acb) -> acb:
    """Of a central distribution. It is finite only where it is analytic."""

    def log(w: acb) -> acb:
        return w.log(analytic=True)

    a, b = shapes if family == "beta" else (shapes[0] / 2, shapes[-2] / 2)
    if family == "chi_squared":
        return ((a - 1) * log(z / 2) - z / 2 - a.lgamma()).exp() / 2
    if family == "student_t":
        b, logarithm = arb(0.5), -(a + 0.5) * log(1 + z * z / (2 * a)) - (2 * a).log() / 2
    elif family == "beta":
        logarithm = (a - 1) * log(z) + (b - 1) * log(1 - z)
    else:
        logarithm = (a - 1) * log(z) - (a + b) * log(1 + z * a / b) + a * (a / b).log()
    return (logarithm + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp()


def specials_in(value: Real) -> Iterator[Special]:
    return (symbol for symbol in symbols_of([value]) if isinstance(symbol, Special))


def unfolded(cell: Cell, value: Real) -> Real:
    """The same value, with each special function in its most basic form."""
    with suppress(PastLimit):
        while images := {atom: form for atom in specials_in(value) if (form := atom.unfolded(cell)) is not None}:
            value = over(*replaced(value, images))
    return value
