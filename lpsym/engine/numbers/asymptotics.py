"""Limits at an end of an interval, and whether tails converge, from asymptotic expansions with bounded errors.

Everything is expanded in a quantity x that grows without bound: the variable itself at an infinite end,
and one over its distance from a finite one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cmp_to_key, partial
from itertools import count, groupby, islice
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from flint import fmpq

from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Composite, Extended
from lpsym.engine.numbers.special import Cdf, OfStandard
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    Variable,
    by_monomial,
    coefficients,
    derivative,
    integer_power,
    over,
    parts,
    replaced,
    symbols_of,
    total,
    variables_of,
)
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import Undecided, Undefined

T = TypeVar("T")
Scale: TypeAlias = Any
"""A rate of growth, held as its logarithm: a tuple of (scale that tends to infinity, coefficient)."""
Series: TypeAlias = list[tuple[Scale, Real | None]]
"""Terms (scale, coefficient), the greatest first. A last coefficient None is a remainder: O(scale)."""

_ONE: Scale = ()
_SLOWEST: Scale = None
"""log log log x. It occurs only inside scales, and every scale that tends to infinity outgrows it."""
_LOG_LOG_X: Scale = ((_SLOWEST, 1),)
_LOG_X: Scale = ((_LOG_LOG_X, 1),)
_LENGTHS = (2, 5, 12)


class _TooShort(Exception):
    """A remainder hides what is needed."""


def limit(cell: Cell, value: Real, upper: bool) -> Extended:
    """As the last variable tends to the upper or the lower end of its interval."""
    end = cell.interval.high if upper else cell.interval.low
    if cell.variable not in variables_of(value):
        return value
    if not isinstance(end, float):
        try:
            return cell.base.substitute(value, {cell.variable: end})
        except Undefined:
            pass
    elif isinstance(value, Symbolic) and value.denominator is None:
        varying = [symbol for symbol in value.symbols if cell.variable in symbol.variables]
        limits = {x: found for x in varying if isinstance(x, Composite) and (found := x.limit(cell, upper)) is not None}
        if len(limits) == len(varying):
            return replaced(value, limits)[0]
    return _asked(cell.base, cell.variable, end, -1 if upper else 1, lambda expansions: expansions.limit(value))


def _asked(base: Cell, variable: Variable, end: Extended, inward: int, question: Callable[[_Expansions], T]) -> T:
    for length in _LENGTHS:
        with suppress(_TooShort):
            return question(_Expansions(base, variable, end, inward, length))
    raise Undecided("a limit is out of reach, because too many terms cancel")


class Far(NamedTuple):
    """One end of the line. All but t belongs to the cell."""

    cell: Cell
    t: Variable
    direction: int

    def converges(self, value: Real, exponent: Real = 0) -> bool:
        """Whether the value times exp(exponent) has a finite absolute sum or integral."""
        try:
            return self._termwise(value, lambda own, term: own.converges(term, exponent)) or self._ask(
                lambda own: own.converges(value, exponent)
            )
        except Undecided:
            raise Undecided("it is not known whether a sum or an integral converges") from None

    def falls_fast(self, value: Real) -> bool:
        """Whether it is shown to fall off exponentially, with no help from a factor Phi."""
        return value != 0 and self._termwise(value, _Expansions.falls_fast)

    def _termwise(self, value: Real, question: Callable[[_Expansions, Real], bool]) -> bool:
        """With 1 for each factor Phi. Terms are not compared with each other, which would cut the cell."""
        above, below = parts(value)
        symbols = [symbol for symbol in symbols_of([above]) if self.t in symbol.variables]
        bases = [1 if isinstance(symbol, irrationals.NormalCdf | Cdf) else symbol.value for symbol in symbols]
        terms = dict.fromkeys(math.prod(map(integer_power, bases, powers)) for powers in by_monomial(above, symbols))
        with suppress(Undecided):
            return all(self._ask(partial(lambda term, own: question(own, term), over(term, below))) for term in terms)
        return False

    def _ask(self, question: Callable[[_Expansions], bool]) -> bool:
        return _asked(self.cell, self.t, math.inf * self.direction, -self.direction, question)


class _Expansions:
    """Series of at most `length` terms, whose coefficients belong to the base."""

    def __init__(self, base: Cell, variable: Variable, end: Extended, inward: int, length: int) -> None:
        self.base, self.variable, self.end, self.inward, self.length = base, variable, end, inward, length

    def converges(self, value: Real, exponent: Real) -> bool:
        """By Bertrand's scale: 1/(x log(x)^c) has a finite integral just if c > 1."""
        weight = [*self._parted(self.expand(exponent))[0], (_LOG_X, 1), (_LOG_LOG_X, 1)]
        for scale, coefficient in self.expand(value):
            pace, sign = self._leading([*scale, *weight])
            if sign < 0 and self._compare(pace, _LOG_LOG_X) >= 0:
                break
            if coefficient is None or sign < 0:
                raise _TooShort
            if not self.base.is_zero(coefficient):
                return False
        return True

    def falls_fast(self, value: Real) -> bool:
        paces = (self._leading(scale) for scale, _ in self.expand(value)[:1])
        return all(sign < 0 and self._compare(pace, ((_LOG_X, 1),)) >= 0 for pace, sign in paces)

    def limit(self, value: Real) -> Extended:
        for scale, coefficient in self.expand(value):
            growth = self._compare(scale, _ONE)
            if growth < 0:
                break
            if coefficient is None:
                raise _TooShort
            if growth == 0:
                return coefficient
            if sign := self.base.sign(coefficient):
                return math.inf * sign
        return 0

    def expand(self, value: Real) -> Series:
        above, below = parts(value)
        series = self._polynomial(above)
        return series if below == 1 else self._product(series, self._power(self._polynomial(below), -1))

    def _polynomial(self, polynomial: Real) -> Series:
        variable = self.variable
        inner = [s for s in symbols_of([polynomial]) if variable in s.variables and s is not variable]
        expansions = [self._atom(symbol) for symbol in inner]
        terms: Series = []
        for powers, coefficient in by_monomial(polynomial, inner).items():
            term = self._plain(coefficient)
            for series, power in zip(expansions, powers, strict=True):
                for _ in range(power):
                    term = self._product(term, series)
            terms += term
        return self._collected(terms)

    def _plain(self, polynomial: Real) -> Series:
        """Of a polynomial in the variable."""
        variable = self.variable
        if isinstance(self.end, float):
            image, direction = -self.inward * variable.value, 1
        else:
            image, direction = self.end + self.inward * variable.value, -1
        entries = coefficients(self.base.substitute(polynomial, {variable: image}), variable)
        return self._collected((((_LOG_X, direction * n),) if n else _ONE, c) for n, c in enumerate(entries))

    def _atom(self, atom: Symbol) -> Series:
        variable = self.variable
        if isinstance(atom, OfStandard) and (normal := self._towards_normal(atom)) is not None:
            return normal
        if isinstance(atom, Cdf) and (tail := self._in_tail(atom)) is not None:
            return tail
        if not isinstance(atom, irrationals.Atom):
            if isinstance(self.end, float):
                raise Undecided("the limit of a sum or an integral at infinity is out of reach")
            return self._taylor(
                self._derivatives(atom.value, variable, self.end), self._plain(variable.value - self.end)
            )
        argument = self.expand(atom.argument)
        if isinstance(atom, irrationals.Radical):
            return self._power(argument, fmpq(1, 2))
        if isinstance(atom, irrationals.Exponential):
            return self._exp(argument)
        if isinstance(atom, irrationals.Logarithm):
            return self._log(argument)
        large, centre, small = self._parted(argument)
        if isinstance(atom, irrationals.NormalCdf) and not all(self.base.is_zero(cast(Real, c)) for _, c in large):
            return self._normal_tail(argument)
        if isinstance(atom, irrationals.NormalQuantile) and self.base.is_zero(centre * (1 - centre)):
            return self._extreme_quantile(small, -1 if self.base.is_zero(centre) else 1)
        if large:
            raise Undecided("a limit is out of reach")
        t = Variable("t", 0)
        return self._taylor(self._derivatives(atom.of(t.value), t, centre), small)

    def _towards_normal(self, atom: OfStandard) -> Series | None:
        """As its degrees of freedom grow, t is normal but for an error of the order 1/df (Fisher, 1925)."""
        x, df, *rest = atom.arguments
        if atom.law.family != "student_t" or any(self.variable in variables_of(each) for each in (x, *rest)):
            return None
        if self._compare(size := self._factored(self.expand(df))[0], _ONE) <= 0:
            return None
        is_cdf = isinstance(atom, Cdf)
        normal = irrationals.normal_cdf(x - rest[0]) if is_cdf else irrationals.normal_quantile(self.base, x) + rest[0]
        return self._collected([(_ONE, normal), (tuple(_scaled(size, -1)), None)])

    def _in_tail(self, cdf: Cdf) -> Series | None:
        """A distribution function whose argument x tends to an end of the support, with the order of its tail.

        That is a power of the distance, whatever the noncentrality. The upper tail of chi-squared is O(exp(-x/4)).
        """
        law = cdf.law
        if any(self.variable in variables_of(shape) for shape in law.shapes):
            return None
        share = 1 if law.family in ("beta", "student_t") else fmpq(1, 2)
        size, lead, _ = self._factored(x := self.expand(cdf.argument))
        growth = self._compare(size, _ONE)
        if growth > 0 and law.family == "chi_squared":
            step, scale = 1, self._exp(_scaled(x, fmpq(-1, 4)))[0][0]
        elif growth > 0:
            step, scale = int(self.base.sign(lead) > 0), _scaled(size, -law.degrees[-1] * share)
        elif growth < 0 and law.family != "student_t":
            step, scale = 0, _scaled(size, law.degrees[0] * share)
        elif law.family == "beta" and self._compare(gap := self._factored(self.expand(1 - cdf.argument))[0], _ONE):
            step, scale = 1, _scaled(gap, law.degrees[1])
        else:
            return None
        return self._collected([(_ONE, step), (tuple(scale), None)])

    def _derivatives(self, function: Real, variable: Variable, centre: Real) -> Iterator[Real]:
        """Taylor's coefficients."""
        for n in count(1):
            try:
                yield self.base.substitute(function, {variable: centre})
            except Undefined:
                raise Undecided("a limit is out of reach") from None
            function = derivative(function, variable) * fmpq(1, n)

    def _taylor(self, entries: Iterable[Real], small: Series) -> Series:
        """A power series, convergent or asymptotic, in something that tends to zero."""
        terms: Series = []
        power: Series = [(_ONE, 1)]
        for entry in islice(entries, self.length + 1):
            # The last coefficient is not used, but it must be finite for the remainder to hold.
            remainder, last = [(scale, None) for scale, _ in power[:1]], len(terms)
            terms += _scaled(power, entry)
            power = self._product(power, small)
        return self._collected(terms[:last] + remainder)

    def _exp(self, series: Series) -> Series:
        large, centre, small = self._parted(series)
        near = self._taylor((fmpq(1, math.factorial(n)) for n in count()), small)
        return self._product([(tuple(large), irrationals.exp(centre))], near)

    def _log(self, series: Series) -> Series:
        scale, coefficient, small = self._factored(series)
        if any(own is _SLOWEST for own, _ in scale):
            raise Undecided("a limit with logarithms of logarithms this deep is unsupported")
        near = self._taylor((fmpq(-((-1) ** n), n) if n else 0 for n in count()), small)
        return self._collected([*scale, (_ONE, irrationals.log(self.base, coefficient)), *near])

    def _power(self, series: Series, exponent: Rational) -> Series:
        scale, coefficient, small = self._factored(series)
        binomials = (math.prod(fmpq(exponent - k) / (k + 1) for k in range(n)) for n in count())
        leading = (tuple(_scaled(scale, exponent)), irrationals.power(self.base, coefficient, exponent))
        return self._product([leading], self._taylor(binomials, small))

    def _normal_tail(self, u: Series) -> Series:
        """Phi(u) = [u > 0] - phi(u)/u * (1 - 1/u^2 + 3/u^4 - ...)."""
        density = _scaled(self._exp(_scaled(self._product(u, u), fmpq(-1, 2))), -irrationals.normal_density(0))
        mills = self._taylor((math.prod(range(-1, -2 * n, -2)) for n in count()), self._power(u, -2))
        step = int(self.base.sign(self._factored(u)[1]) > 0)
        return self._collected([(_ONE, step), *self._product(self._product(density, self._power(u, -1)), mills)])

    def _extreme_quantile(self, small: Series, side: int) -> Series:
        """The quantile of a small tail t is sqrt(-2 log t) + O(1) in size."""
        size = self._power(_scaled(self._log(_scaled(small, -side)), -2), fmpq(1, 2))
        return self._collected([*_scaled(size, side), (_ONE, None)])

    def _parted(self, series: Series) -> tuple[Series, Real, Series]:
        """What grows, what is constant, and what vanishes."""
        large, level, small = ([t for t in series if self._compare(t[0], _ONE) == growth] for growth in (1, 0, -1))
        if any(coefficient is None for _, coefficient in large + level):
            raise _TooShort
        return large, total(cast(Real, coefficient) for _, coefficient in level), small

    def _factored(self, series: Series) -> tuple[Scale, Real, Series]:
        """The series as scale * coefficient * (1 + something that vanishes)."""
        for n, (scale, coefficient) in enumerate(series):
            if coefficient is not None and not self.base.is_zero(coefficient):
                inverse = (tuple(_scaled(scale, -1)), over(1, coefficient))
                return scale, coefficient, self._product([inverse], series[n + 1 :])
        raise _TooShort

    def _product(self, left: Series, right: Series) -> Series:
        return self._collected(
            (tuple(self._merged(m + n)), None if a is None or b is None else a * b) for m, a in left for n, b in right
        )

    def _collected(self, terms: Iterable[tuple[Scale, Real | None]]) -> Series:
        series: Series = []
        for scale, coefficient in self._merged(terms):
            if coefficient is None or len(series) == self.length:
                return [*series, (scale, None)]
            series.append((scale, coefficient))
        return series

    def _merged(self, terms: Iterable[tuple[Scale, Real | None]]) -> Iterator[tuple[Scale, Real | None]]:
        """In order, with the terms of one scale added up."""

        def order(left: tuple[Scale, Real | None], right: tuple[Scale, Real | None]) -> int:
            return self._compare(right[0], left[0])

        rank = cmp_to_key(order)
        for _, group in groupby(sorted(terms, key=rank), rank):
            scales, entries = zip(*group, strict=True)
            coefficient = None if any(entry is None for entry in entries) else total(entries)
            if coefficient is None or coefficient != 0:
                yield scales[0], coefficient

    def _compare(self, left: Scale, right: Scale) -> int:
        """1, 0 or -1 as left/right tends to infinity, is 1, or tends to zero."""
        if left is right or left is _SLOWEST or right is _SLOWEST:
            return (right is _SLOWEST) - (left is _SLOWEST)
        return self._leading([*left, *_scaled(right, -1)])[1]

    def _leading(self, terms: Iterable[tuple[Scale, Real | None]]) -> tuple[Scale, int]:
        """The greatest scale in a sum, and the sign of its coefficient."""
        signs = ((scale, self.base.sign(cast(Real, coefficient))) for scale, coefficient in self._merged(terms))
        return next((found for found in signs if found[1]), (_ONE, 0))


def _scaled(series: Series, factor: Real) -> Series:
    return [(scale, None if c is None else c * factor) for scale, c in series if factor != 0]
