"""Integrals that have no closed form, as symbols. Equal ones are one symbol, and each can be enclosed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import Any, cast
from weakref import WeakValueDictionary

from flint import acb, arb, ctx

from lpsym.engine.calculus.partial_fractions import NoClosedForm, atoms_with, separated
from lpsym.engine.calculus.tail_bounds import Envelope
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Composite, Extended
from lpsym.engine.numbers.irrationals import Atom, Exponential, Logarithm, NormalCdf, Radical
from lpsym.engine.numbers.special import Cdf, Special
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    Variable,
    ball,
    derivative,
    is_polynomial_in,
    over,
    parts,
    replaced,
    symbols_of,
    total,
    variables_of,
)
from lpsym.statements.errors import Undecided

MOST_BITS = 200
MOST_NESTED_BITS = 44
_made: WeakValueDictionary[tuple[object, ...], Accumulated] = WeakValueDictionary()


class Dummy(Variable):
    """What an integral or a series runs over. One that is nested in another has a lower level."""

    def __init__(self, level: int) -> None:
        super().__init__(f"t_{level}", 0)
        self.level, self.place = level, (0, 0, "Dummy", level)


_dummy = cache(Dummy)


class Accumulated(Composite):
    """Of a body in a dummy variable. Whoever makes one has shown that it converges absolutely."""

    def __init__(self, body: Real, dummy: Dummy, *others: Any) -> None:
        super().__init__(frozenset().union(*map(variables_of, (body, *others))) - {dummy}, [body, *others])
        self.body, self.dummy, self.others = body, dummy, others
        self._balls: dict[int, arb] = {}

    @classmethod
    def of(cls, body: Real, t: Variable, *others: Any) -> Symbolic:
        dummy = t if isinstance(t, Dummy) else _dummy(1 + max(_levels(body), default=0))
        body = carried(body, {t: dummy.value})
        return _made.setdefault((cls, body, dummy, *others), cls(body, dummy, *others)).value

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        accuracy = min(ctx.prec, MOST_BITS if self.dummy.level == 1 else MOST_NESTED_BITS)
        for variable in self.variables:
            # On a wide ball, more digits would be wasted.
            known = point[variable].abs_upper().max(arb(1)) + arb(0, point[variable].rad())
            accuracy = min(accuracy, 12 + 2 * max(known.rel_accuracy_bits(), 0))
        if self.variables or accuracy not in self._balls:
            with ctx.workprec(accuracy + 30):
                self._balls[accuracy] = self.enclosure(point, accuracy)
        return self._balls[accuracy]

    def enclosure(self, point: Mapping[Variable, arb], accuracy: int) -> arb:
        raise NotImplementedError


def _levels(value: object) -> Iterator[int]:
    for symbol in symbols_of([value]):
        if isinstance(symbol, Accumulated):
            yield symbol.dummy.level
            yield from (level for part in (symbol.body, *symbol.others) for level in _levels(part))
        elif isinstance(symbol, Atom):
            yield from _levels(symbol.argument)
        elif isinstance(symbol, Special):
            yield from (level for part in symbol.arguments for level in _levels(part))


def carried(value: Any, images: Mapping[Variable, Real]) -> Any:
    """With variables renamed. If it is entire in them, their images may be any values."""
    if variables_of(value).isdisjoint(images):
        return value

    def image(symbol: Symbol) -> Real:
        if isinstance(symbol, Variable):
            return images[symbol]
        if isinstance(symbol, Quadrature):
            return symbol.of(carried(symbol.body, images), symbol.dummy, *(carried(x, images) for x in symbol.others))
        if isinstance(symbol, Cdf) and all(variables_of(shape).isdisjoint(images) for shape in symbol.law.shapes):
            return Cdf.of(symbol.law, carried(symbol.argument, images))
        if not isinstance(symbol, Radical | Logarithm | Exponential | NormalCdf):
            raise NoClosedForm("this function cannot be summed or integrated")
        builders: dict[type, Callable[[Real], Real]] = {Exponential: irrationals.exp, NormalCdf: irrationals.normal_cdf}
        return builders.get(type(symbol), symbol.of)(carried(symbol.argument, images))

    return over(*replaced(value, {s: image(s) for s in value.symbols if not s.variables.isdisjoint(images)}))


def is_entire(value: Extended, t: Variable) -> bool:
    """Whether it is built from t by sums, products, exp, Phi and integrals of such over finite ranges."""

    def of_atom(atom: Symbol) -> bool:
        if isinstance(atom, Quadrature):
            bounded = not any(isinstance(end, float) for end in (atom.low, atom.high))
            return bounded and is_entire(atom.body, atom.dummy) and all(is_entire(x, t) for x in atom.pieces)
        return isinstance(atom, Exponential | NormalCdf) and is_entire(atom.argument, t)

    if isinstance(value, float) or t not in variables_of(value):
        return True
    return t not in variables_of(parts(value)[1]) and all(map(of_atom, atoms_with(value, t)))


class Quadrature(Accumulated):
    """The body is continuous up to each finite end.

    `steady` says that it is smooth in the other variables, and dominated near each of their values.
    """

    def __init__(self, body: Real, dummy: Dummy, low: Extended, high: Extended, steady: bool) -> None:
        super().__init__(body, dummy, low, high, steady)
        self.low, self.high, self.steady = low, high, steady
        self.pieces = (body, low, high)

    def derivative(self, variable: Variable) -> Real:
        ends = [(end, sign) for end, sign in ((self.low, -1), (self.high, 1)) if variable in variables_of(end)]
        if not self.steady or (ends and not all(is_entire(part, self.dummy) for part in parts(self.body))):
            return super().derivative(variable)
        inside = separated(derivative(self.body, variable), self.dummy)
        return total(factor * self.of(core, self.dummy, *self.others) for factor, core in inside) + total(
            carried(self.body, {self.dummy: end}) * derivative(end, variable) * sign  # type: ignore[arg-type,dict-item]
            for end, sign in ends
        )

    def enclosure(self, point: Mapping[Variable, arb], accuracy: int) -> arb:
        low, high = (None if isinstance(end, float) else ball(end, point) for end in (self.low, self.high))
        if not all(end is None or end.is_finite() for end in (low, high)):
            return arb.nan()
        inner = [end for end in (low, high) if end is not None] or [arb(0)]
        lower, below = self._outward(point, accuracy, -1, inner[0]) if low is None else ([], arb(0))
        upper, above = self._outward(point, accuracy, 1, inner[-1]) if high is None else ([], arb(0))
        if not (below + above).is_finite():
            return arb.nan()
        stops = [*lower[::-1], *inner, *upper]
        function = self._integrand(point, accuracy)
        stretches = [(acb(a), acb(b)) for a, b in pairwise(stops)]
        # The scale only sets the tolerance. It keeps tiny integrals accurate, and negligible stretches cheap.
        heights = (function(a + (b - a) * n / 16, False) for a, b in stretches for n in range(1, 16, 2))
        scale = max((height.abs_lower() for height in heights if height.is_finite()), default=arb(0)) or arb(1)
        return sum((_quadrature(function, a, b, accuracy, scale).real for a, b in stretches), below + above)

    def _integrand(self, point: Mapping[Variable, arb], accuracy: int) -> Callable[[acb, bool], acb]:
        body = _complex(self.body, frozenset({self.dummy}), point, accuracy)
        return lambda z, analytic: body({self.dummy: z}, analytic)

    def _outward(self, point: Mapping[Variable, arb], accuracy: int, direction: int, end: arb) -> tuple[list[arb], arb]:
        """Stops beyond an end, out to where the rest is negligible, and a ball that holds the rest."""
        stops, rest, first = [], arb.nan(), None
        for start in (1 << size for size in (*range(2, 24), *range(24, 2 * accuracy + 24, 4))):
            if start > end * direction:
                stops.append(arb(start * direction))
                rest = Envelope.of(self.body, self.dummy, direction, start, point).integral()
                first = first if first is not None or not rest.is_finite() else rest.abs_upper().min(arb(1))
                if first is not None and rest.abs_upper() <= first * arb(2) ** -accuracy:
                    break
        return stops, rest


def _quadrature(function: Callable[[acb, bool], acb], low: acb, high: acb, accuracy: int, scale: arb) -> acb:
    share = arb(2) ** -accuracy
    raised: list[BaseException] = []

    # FLINT goes on calling after an exception, such as Ctrl-C. So it is kept, and zeros end the integration.
    def integrand(z: acb, analytic: bool) -> acb:
        try:
            return acb(0) if raised else function(z, analytic)
        except BaseException as error:
            raised.append(error)
            return acb(0)

    try:
        value = acb.integral(
            integrand, low, high, rel_tol=share, abs_tol=share * scale, eval_limit=100 * accuracy, use_heap=True
        )
    except SystemError as error:  # A signal came just outside the integrand's own `try`.
        raised.append(error)
    if not raised:
        return value
    first = raised[0]
    while isinstance(first, SystemError) and first.__cause__:
        first = first.__cause__
    raise first


_Complex = Callable[[Mapping[Variable, acb], bool], acb]
"""If the flag is set, the result is finite only where the function is analytic."""


def _complex(value: Real, dummies: frozenset[Variable], point: Mapping[Variable, arb], accuracy: int) -> _Complex:
    if type(value) is not Symbolic or variables_of(value).isdisjoint(dummies):
        fixed = acb(ball(value, point))
        return lambda *_: fixed
    symbols = [_complex_symbol(symbol, dummies, point, accuracy) for symbol in value.symbols]
    above, below = (
        [(acb(entry), [n for n, power in enumerate(powers) for _ in range(power)]) for powers, entry in part.terms()]
        for part in (value.numerator, value.denominator or value.numerator**0)
    )

    def at(places: Mapping[Variable, acb], analytic: bool) -> acb:
        balls = [symbol(places, analytic) for symbol in symbols]
        top, bottom = (sum(math.prod([balls[n] for n in own], start=c) for c, own in part) for part in (above, below))
        return top / bottom  # type: ignore[return-value]

    return at


def _centred(polynomial: _Complex, slope: _Complex, t: Variable) -> _Complex:
    """The mean value form, in which the large terms of a far-off Gaussian's exponent cancel."""

    def at(places: Mapping[Variable, acb], analytic: bool) -> acb:
        z = places[t]
        if z.rad() < 1e-6:
            return polynomial(places, analytic)
        return polynomial({t: z.mid()}, analytic) + slope(places, analytic) * (z - z.mid())

    return at


def _complex_symbol(
    symbol: Symbol, dummies: frozenset[Variable], point: Mapping[Variable, arb], accuracy: int
) -> _Complex:
    if symbol.variables.isdisjoint(dummies):
        return _complex(symbol.value, dummies, point, accuracy)
    if isinstance(symbol, Variable):
        return lambda places, _: places[symbol]
    if isinstance(symbol, Quadrature) and all(is_entire(symbol.value, dummy) for dummy in dummies):
        body, low, high = (_complex(cast(Real, x), dummies | {symbol.dummy}, point, accuracy) for x in symbol.pieces)

        def nested(places: Mapping[Variable, acb], analytic: bool) -> acb:
            a, b = low(places, False), high(places, False)
            if any(z.rad() > 1e-6 for z in places.values()):
                # On a wide ball only the size matters.
                return (b - a) * body({**places, symbol.dummy: a.union(b)}, False)
            return _quadrature(lambda z, _: body({**places, symbol.dummy: z}, False), a, b, accuracy, arb(1))

        return nested
    if isinstance(symbol, Cdf) and symbol.law.noncentrality == 0:
        place, shapes = _complex(symbol.argument, dummies, point, accuracy), [ball(x, point) for x in symbol.law.shapes]
        return lambda places, analytic: symbol.continued(shapes, place(places, analytic), analytic)
    if not isinstance(symbol, Radical | Logarithm | Exponential | NormalCdf):
        raise Undecided("an integral of an integral is enclosed only if the inner one is smooth and has finite limits")
    argument, root = _complex(symbol.argument, dummies, point, accuracy), -acb(2).sqrt()
    images: dict[type, Callable[[acb, bool], acb]] = {
        Radical: lambda z, analytic: z.sqrt(analytic=analytic),
        Logarithm: lambda z, analytic: z.log(analytic=analytic),
        Exponential: lambda z, _: z.exp(),
        NormalCdf: lambda z, _: (z / root).erfc() / 2,
    }
    image = images[type(symbol)]
    if isinstance(symbol, Exponential) and len(own := symbol.variables & dummies) == 1:
        (t,) = own
        if is_polynomial_in(symbol.argument, t):
            argument = _centred(argument, _complex(derivative(symbol.argument, t), dummies, point, accuracy), t)
    return lambda places, analytic: image(argument(places, analytic), analytic)
