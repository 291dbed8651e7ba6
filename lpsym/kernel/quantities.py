"""Symbols for what is arbitrary: a draw, a function's value, a probability, an indicator, an expectation.

A quantity is a formula in these symbols. It stands for a real number, whichever the arbitrary objects and the draws
are. Every function here is total, so a step may write any quantity: the inverse of 0 is 0, and so are a logarithm and
a square root outside their domains. That a statement needs no such value is checked where it is evaluated.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import TypeAlias, cast

from . import functions
from .argument import remembered
from .bernstein import Signs
from .errors import Beyond
from .formulas import (
    Compound,
    Formula,
    Interval,
    Number,
    Symbol,
    coefficients,
    composed,
    monomials,
    over,
    polynomial,
    product,
    remainder,
    substituted,
    symbols_of,
    symbols_within,
    total,
    whole_power,
    write,
)
from .rationals import Rational, rational
from .signs import POSITIVE, ZERO, has_sign
from .values import FiniteSet, Value, as_number, is_number, variables_in, write_value

REALS = Interval(-math.inf, math.inf)
UNIT = Interval(0, 1, True, True)
_NOT_NEGATIVE = Interval(0, math.inf, True)
_IMAGES = {
    "positive": UNIT, "zero": UNIT, "abs": _NOT_NEGATIVE, "sqrt": _NOT_NEGATIVE, "exp": Interval(0, math.inf),
    "Phi": Interval(0, 1), "log": REALS, "inverse": REALS,
}  # fmt: skip
"""The functions of one number. `positive` and `zero` are the indicators that it is so."""


@dataclass(frozen=True, order=True)
class Draw(Symbol):
    """The outcome of one draw of an experiment. Draws with different numbers are independent."""

    experiment: str
    copy: int

    @property
    def written(self) -> object:
        return ["draw", self.experiment, self.copy]


@dataclass(frozen=True)
class Opaque(Compound):
    """The value of a function that is known only by its properties.

    The kind is `value` for an arbitrary function, `slope` for that of one of its supporting lines, `chance` for the
    probability of an outcome at some parameter values, or else one of the functions of one number.
    """

    kind: str
    name: str
    values: tuple[Value, ...]
    domain: Interval | FiniteSet = REALS

    def __hash__(self) -> int:
        return hash(self.order[1])

    @cached_property
    def written(self) -> object:
        name = [self.name, write_value(self.domain)] if self.kind == "value" and self.domain != REALS else self.name
        return ["apply", self.kind, name, *map(write_value, self.values)]

    @cached_property
    def arguments(self) -> tuple[Number, ...]:
        return tuple(numbers_in(self.values))

    @property
    def image(self) -> Interval:
        if isinstance(self.domain, Interval):
            return self.domain
        members = cast(tuple[Rational, ...], self.domain.members)
        return Interval(min(members), max(members), True, True)

    @property
    def identity(self) -> object:
        return super().identity, sorted(variable.age for variable in variables_in(self.domain))

    @cached_property
    def draws(self) -> frozenset[Draw]:
        return draws_of(*self.arguments)

    @property
    def is_indicator(self) -> bool:
        return self.kind in ("positive", "zero") or self.domain == FiniteSet((0, 1))

    def at(self, values: tuple[Value, ...]) -> Number:
        """The same function at other arguments."""
        if self.kind in _IMAGES:
            return concrete(self.kind, as_number(values[0]))
        return _by_cases(lambda own: replace(self, values=own).value, values)

    def rebuilt(self, arguments: Sequence[Number]) -> Number:
        numbers = iter(arguments)
        return self.at(each_number(lambda _: next(numbers), self.values))

    @cached_property
    def equations(self) -> list[Formula]:
        """Polynomials that are zero by its definition."""
        if self.kind not in ("positive", "zero", "abs", "inverse"):
            return [cast(Formula, self.value * self.value - self.value)] if self.is_indicator else []
        own, x = self.value, cast(Formula, self.values[0])
        at_zero = indicator(x, ZERO)
        found = {
            "positive": [own * own - own, own * at_zero],
            "zero": [own * own - own, own * x if symbol_of(x) else 0],
            "abs": [own * own - x * x],
            "inverse": [own * x - 1 + at_zero, own * at_zero],
        }[self.kind]
        return [cast(Formula, each.numerator) for each in found if isinstance(each, Formula)]


Law: TypeAlias = tuple[Opaque, ...]
"""Some independent draws, each given by the symbol for its chance."""


@dataclass(frozen=True)
class Mean(Compound):
    """The expectation of the body under a law, given that some quantities have the values `at`.

    It binds the law's draws in the body and in those quantities. Where the condition cannot hold, it is ignored.
    """

    law: Law
    body: Number
    given: tuple[Number, ...]
    at: tuple[Number, ...]

    def __hash__(self) -> int:
        return hash(self.order[1])

    @staticmethod
    def of(law: Law, body: Number, given: Sequence[Number] = (), at: Sequence[Number] = ()) -> Number:
        """By linearity. Each symbol has a monomial for its body, and the first numbers that are free for its draws."""

        def of_monomial(monomial: Number) -> Number:
            used = draws_of(monomial, *given)
            own = sorted((x for x in law if drawn_by(x) in used), key=drawn_by)
            bound = [drawn_by(x) for x in own]
            names = renaming(bound, draws_of(monomial, *given, *(x.value for x in own)).difference(bound))
            if all(old.value == new for old, new in names.items()):
                return Mean(tuple(own), monomial, tuple(given), tuple(at)).value
            return Mean.of(moved(own, names), replaced(monomial, names), [replaced(x, names) for x in given], at)

        return total(x * (1 if monomial == 1 else of_monomial(monomial)) for x, monomial in split(body, draws_in(law)))

    @cached_property
    def written(self) -> object:
        parts = [[write(x) for x in each] for each in (self.given, self.at)]
        return ["mean", [x.written for x in self.law], write(self.body), *parts]

    @cached_property
    def arguments(self) -> tuple[Number, ...]:
        return *(x.value for x in self.law), self.body, *self.given, *self.at

    @cached_property
    def outer(self) -> frozenset[Draw]:
        """The draws that it reads and does not bind, apart from those of `at`."""
        return draws_of(*(x.value for x in self.law), self.body, *self.given) - draws_in(self.law)

    @cached_property
    def draws(self) -> frozenset[Draw]:
        return self.outer | draws_of(*self.at)

    def rebuilt(self, arguments: Sequence[Number]) -> Number:
        law, (body, *rest) = arguments[: len(self.law)], arguments[len(self.law) :]
        return Mean.of(as_law(law), body, rest[: len(self.given)], rest[len(self.given) :])


def numbers_in(values: Iterable[Value]) -> Iterator[Number]:
    for value in values:
        yield from numbers_in(value) if type(value) is tuple else [as_number(value)] if is_number(value) else []


def each_number(change: Callable[[Number], Number], values: tuple[Value, ...]) -> tuple[Value, ...]:
    return tuple(
        each_number(change, x) if type(x) is tuple else change(as_number(x)) if is_number(x) else x for x in values
    )


def is_plain_number(x: Number) -> bool:
    """Whether nothing arbitrary is in it, so that its sign is a question for the rules of `signs`."""
    return not any(isinstance(symbol, Draw | Opaque | Mean) for symbol in symbols_within(x))


def symbol_of(x: Value) -> Symbol | None:
    """The symbol that a value is, if it is one."""
    return x.symbols[0] if isinstance(x, Formula) and x == x.symbols[0].value else None


def _free_draws(symbol: Symbol) -> frozenset[Draw]:
    if isinstance(symbol, Opaque | Mean):
        return symbol.draws
    return frozenset({symbol}) if isinstance(symbol, Draw) else draws_of(*symbol.arguments)


def draws_of(*numbers: Number) -> frozenset[Draw]:
    return frozenset().union(*(_free_draws(symbol) for x in numbers for symbol in symbols_of(x)))


def chance(experiment: str, outcome: Number, parameters: Sequence[Value]) -> Opaque:
    """It is 0 at a number that is not an outcome."""
    return Opaque("chance", experiment, (outcome, *parameters), UNIT)


def drawn_by(likelihood: Opaque) -> Draw:
    return cast(Draw, cast(Formula, likelihood.values[0]).symbols[0])


def draws_in(law: Iterable[Opaque]) -> frozenset[Draw]:
    return frozenset(map(drawn_by, law))


def as_law(chances: Iterable[Number]) -> Law:
    law = []
    for symbol in map(symbol_of, chances):
        if not isinstance(symbol, Opaque) or symbol.kind != "chance":
            raise Beyond("something else stands where the chance of a draw belongs")
        if not isinstance(draw := symbol_of(symbol.values[0]), Draw) or draw.experiment != symbol.name:
            raise Beyond("a law must have the chances of draws of their own experiments")
        law.append(symbol)
    if len(draws_in(law)) < len(law) or any(draws_in(law) & draws_of(*x.arguments[1:]) for x in law):
        raise Beyond("the draws of a law must be independent")
    return tuple(law)


def renaming(draws: Iterable[Draw], taken: Iterable[Draw]) -> dict[Symbol, Number]:
    """For each draw in turn, the first of its experiment that is not taken."""
    used, names = set(taken), dict[Symbol, Number]()
    for draw in draws:
        used.add(new := next(x for x in map(partial(Draw, draw.experiment), count()) if x not in used))
        names[draw] = new.value
    return names


def moved(law: Iterable[Opaque], images: Mapping[Symbol, Number]) -> Law:
    return as_law(replaced(x.value, images) for x in law)


def split(x: Number, draws: frozenset[Draw]) -> list[tuple[Number, Number]]:
    """As a sum of products: a coefficient that is free of these draws, and a monomial in symbols that are not."""
    if isinstance(x, Formula) and draws & draws_of(x.denominator):
        raise Beyond("a denominator is random")
    return terms_in(x, [symbol for symbol in symbols_of(x) if not draws.isdisjoint(_free_draws(symbol))])


def terms_in(x: Number, symbols: Sequence[Symbol]) -> list[tuple[Number, Number]]:
    """As coefficients, and monomials in some symbols that are not in the denominator."""

    def monomial(powers: tuple[tuple[Symbol, int], ...]) -> Number:
        return remembered(powers, lambda: product(whole_power(symbol.value, n) for symbol, n in powers))

    terms = coefficients(x, symbols).items()
    return [(c, monomial(tuple(pair for pair in zip(symbols, powers, strict=True) if pair[1]))) for powers, c in terms]


def replaced(x: Number, images: Mapping[Symbol, Number]) -> Number:
    """With quantities in place of some symbols, all at once, and also inside functions. No draw is captured."""
    new = [images[symbol] if symbol in images else _within(symbol, images) for symbol in symbols_of(x)]
    if not isinstance(x, Formula) or all(y is symbol.value for symbol, y in zip(x.symbols, new, strict=True)):
        return x
    are_polynomials = all(y.denominator == 1 for y in new if isinstance(y, Formula))
    top, bottom = composed(x, new) if are_polynomials else functions.with_images(x, new)
    if bottom == 0:
        raise Beyond("a denominator has become zero")
    return tidy(over(top, bottom))


def _within(symbol: Symbol, images: Mapping[Symbol, Number]) -> Number:
    if not isinstance(symbol, Compound) or all(isinstance(x, Draw) and x not in _free_draws(symbol) for x in images):
        return symbol.value
    arguments, inner = list(symbol.arguments), dict(images)
    outside = len(symbol.at) if isinstance(symbol, Mean) else 0
    if isinstance(symbol, Mean):
        bound = draws_in(symbol.law)
        inner = {old: new for old, new in images.items() if _free_draws(old) <= symbol.outer}
        if bound & (arriving := draws_of(*inner.values())):
            inner |= renaming(sorted(bound), arriving | bound | symbol.outer)
    new = [replaced(x, inner if place < len(arguments) - outside else images) for place, x in enumerate(arguments)]
    return symbol.value if new == arguments else symbol.rebuilt(new)


def tidy(x: Number) -> Number:
    """The same quantity, reduced by the equations of its indicators, inverses and absolute values."""
    if isinstance(x, Formula):
        degrees = dict(zip(x.symbols, x.top.degrees(), strict=True))
        for equation in (each for symbol in x.symbols if isinstance(symbol, Opaque) for each in symbol.equations):
            may_divide = all(
                degrees.get(y, 0) >= n for y, n in zip(equation.symbols, equation.top.monomial(0), strict=True)
            )
            if may_divide and (left := remainder(top := x.numerator, equation)) is not top:
                return tidy(over(left, x.denominator))
    return x


def _by_cases(make: Callable[[tuple[Value, ...]], Number], values: tuple[Value, ...]) -> Number:
    """A function of an indicator is its value at 1 where the event holds, and its value at 0 elsewhere."""
    for symbol in (each for x in numbers_in(values) for each in symbols_of(x)):
        if isinstance(symbol, Opaque) and symbol.is_indicator:
            if any(isinstance(x, Formula) and symbol in symbols_of(x.denominator) for x in numbers_in(values)):
                raise Beyond("a denominator has an indicator")
            yes, no = (each_number(partial(substituted, symbol=symbol, value=n), values) for n in (1, 0))
            return tidy(symbol.value * _by_cases(make, yes) + (1 - symbol.value) * _by_cases(make, no))
    return make(values)


def applied(name: str, values: tuple[Value, ...], domain: Interval | FiniteSet = REALS) -> Number:
    """The value of an arbitrary function, which its name and domain identify. A finite domain has rationals."""
    return Opaque("value", name, (), domain).at(each_number(lambda x: x, values))


def factors_of(x: Number) -> list[tuple[Number, int]]:
    """Of the numerator: a rational number, and then irreducible polynomials with their multiplicities."""
    if not isinstance(x, Formula):
        return [(x, 1)]
    content, factors = x.top.factor()
    return [(rational(content), 1), *((polynomial(x.symbols, each), int(n)) for each, n in factors)]


def indicator(x: Number, wanted: Signs) -> Number:
    """1 where x has one of these signs, and 0 elsewhere."""
    if is_plain_number(x):
        return int(has_sign(x, wanted))
    at_zero = concrete("zero", x) if 0 in wanted or -1 in wanted else 0
    above = concrete("positive", x) if (1 in wanted) != (-1 in wanted) else 0
    return total(part for sign, part in ((1, above), (0, at_zero), (-1, 1 - above - at_zero)) if sign in wanted)


def inverse(x: Number) -> Number:
    return concrete("inverse", x)


def concrete(kind: str, x: Number) -> Number:
    """One of the functions of one number, in a form that does not depend on how x is scaled."""
    if kind not in _IMAGES:
        raise Beyond(f"there is no function {kind!r}")
    return remembered((concrete, kind, x), lambda: _by_cases(lambda own: _concrete(kind, as_number(own[0])), (x,)))


def _concrete(kind: str, x: Number) -> Number:
    if not isinstance(x, Formula) or is_plain_number(x):
        return _PLAIN[kind](x)
    scale, symbol = x.top.leading_coefficient(), symbol_of(x)
    if kind == "positive" and scale != 1:
        return indicator(over(x, scale), frozenset({1 if scale > 0 else -1}))
    if kind == "abs" and x.denominator == 1 and (factors := factors_of(x))[1:] != [(x, 1)]:
        return tidy(product(whole_power(concrete(kind, factor), n) for factor, n in factors))
    if kind == "inverse" and (factors := factors_of(x))[1:] != [(x, 1)]:
        return tidy(x.denominator * product(whole_power(inverse(factor), n) for factor, n in factors))
    if kind == "zero" and (parts := _ways_to_vanish(x)) != [x]:
        return tidy(1 - product(1 - concrete(kind, part) for part in parts))
    if kind == "exp" and (terms := [(c, over(m, x.denominator)) for c, m in monomials(x.numerator)]) != [(1, x)]:
        return tidy(product(_power_of_exp(c, term) for c, term in terms))
    image = symbol.image if isinstance(symbol, Opaque) else REALS
    if image.low == 0 and kind in ("zero", "positive", "abs", "inverse"):
        at_zero = Opaque("zero", "", (x,), UNIT).value if image.low_closed else 0
        inverted = Opaque("inverse", "", (x,), Interval(0, math.inf, image.low_closed)).value
        return {"zero": at_zero, "positive": 1 - at_zero, "abs": x, "inverse": inverted}[kind]
    return Opaque(kind, "", (x,), _IMAGES[kind]).value


def _ways_to_vanish(x: Number) -> list[Number]:
    """Its factors that are symbols or plain, and the product of the others. Each leads with the coefficient 1."""
    factors = [over(y, y.top.leading_coefficient()) for y, _ in factors_of(x) if isinstance(y, Formula)]
    simple = [y for y in factors if symbol_of(y) or is_plain_number(y)]
    return simple + [y for y in [product(y for y in factors if y not in simple)] if y != 1]


def _power_of_exp(times: Number, x: Number) -> Number:
    if is_plain_number(x):
        return functions.exp(times * x)
    whole = abs(times) if isinstance(times, int) else 1
    is_positive = has_sign(times, POSITIVE)
    base = Opaque("exp", "", (over(times * x, whole if is_positive else -whole),), _IMAGES["exp"]).value
    return whole_power(base if is_positive else inverse(base), whole)


_PLAIN: dict[str, Callable[[Number], Number]] = {
    "positive": lambda x: indicator(x, POSITIVE),
    "zero": lambda x: indicator(x, ZERO),
    "inverse": lambda x: 0 if has_sign(x, ZERO) else over(1, x),
    "abs": functions.absolute,
    "exp": functions.exp,
    "Phi": functions.normal_cdf,
    "log": lambda x: functions.log(x) if has_sign(x, POSITIVE) else 0,
    "sqrt": lambda x: functions.sqrt(x) if has_sign(x, POSITIVE) else 0,
}
