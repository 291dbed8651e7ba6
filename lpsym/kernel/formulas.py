"""Real numbers as rational functions of symbols: variables over intervals, algebraic numbers, and values of functions.

A variable carries its own interval, whose ends may be formulas in older variables and never leave it empty. So any
choice of values, made in order of age, can be completed. Every formula is defined at each such choice: its denominator
is not zero there, and each function has an argument in its domain.

Two formulas that are the same rational function are equal. Two that are not may still be equal, at some values or at
all: only `signs` can tell.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import combinations, count
from operator import attrgetter, itemgetter, sub
from typing import Any, TypeAlias, cast

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from . import limits
from .argument import as_count, canonical
from .errors import Beyond
from .rationals import Rational, rational, read_numeral, within_bits, write_rational


@dataclass(frozen=True)
class Interval:
    low: Extended
    high: Extended
    low_closed: bool = False
    high_closed: bool = False

    @property
    def brackets(self) -> str:
        return "(["[self.low_closed] + ")]"[self.high_closed]


class Symbol:
    @cached_property
    def value(self) -> Formula:
        return Formula((self,), _ring(1).gen(0), _ring(1).constant(1))

    @property
    def written(self) -> object:
        raise NotImplementedError

    @property
    def arguments(self) -> tuple[Number, ...]:
        return ()

    @property
    def variables(self) -> frozenset[Variable]:
        return frozenset()

    @property
    def image(self) -> Interval:
        """An interval that holds its values, whatever its arguments are."""
        return Interval(-math.inf, math.inf)

    @property
    def nesting(self) -> int:
        return 0

    @cached_property
    def equation(self) -> Number:
        """A polynomial that is zero at this symbol."""
        return 0

    @cached_property
    def kinship(self) -> tuple[Number | None, Number] | None:
        """For a power or an exponential: equal for two whose exponents differ by a positive rational factor."""
        return None

    @property
    def identity(self) -> object:
        """Tells apart symbols that have one text, since variables may share a name."""
        return 0

    @cached_property
    def order(self) -> tuple[int, str, object]:
        """A function's value comes before all that its argument involves. Otherwise symbols go by their text.

        No two may tie, since FLINT does not permute the symbols of one ring.
        """
        return -self.nesting, canonical(self.written), self.identity


@dataclass(frozen=True, eq=False)
class Variable(Symbol):
    """Any number in an interval. No two variables are the same, whatever their names."""

    name: str
    interval: Interval
    age: int = field(default_factory=partial(next, count()), kw_only=True)
    """Larger for one that is made later."""

    @property
    def written(self) -> object:
        return ["name", self.name]

    @property
    def variables(self) -> frozenset[Variable]:
        return frozenset({self})

    @property
    def identity(self) -> object:
        return self.age


class Whole(Variable):
    """Any whole number in a closed interval whose ends are whole or infinite. They may meet."""


@dataclass(frozen=True)
class Root(Symbol):
    """The only zero of a polynomial between two rationals, at which it changes sign. The constant term is first."""

    coefficients: tuple[int, ...]
    low: Rational
    high: Rational

    @property
    def written(self) -> object:
        return ["zero", [write_rational(x) for x in self.coefficients], write(self.low), write(self.high)]

    @cached_property
    def equation(self) -> Number:
        return total(x * whole_power(self.value, n) for n, x in enumerate(self.coefficients))


class Compound(Symbol):
    """The value of a function at some arguments."""

    def rebuilt(self, arguments: Sequence[Number]) -> Number:
        """Its value at other arguments. `functions.at_value` knows that of an `Applied` and a `Raised` itself."""
        raise Beyond("the kernel cannot put a value for a variable here")

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset().union(*map(variables_of, self.arguments))

    @property
    def nesting(self) -> int:
        return 1 + max((symbol.nesting for x in self.arguments for symbol in symbols_of(x)), default=0)

    @property
    def identity(self) -> object:
        formulas = [x for x in self.arguments if isinstance(x, Formula)]
        return [([symbol.order for symbol in x.symbols], str(x.top), str(x.bottom)) for x in formulas]


@dataclass(frozen=True)
class Applied(Compound):
    """The value of sqrt, exp, log, Phi or factorial, which is Gamma(x + 1) for x > -1. And pi is a function of 0."""

    function: str
    argument: Number

    @property
    def written(self) -> object:
        return [self.function, write(self.argument)]

    @property
    def arguments(self) -> tuple[Number, ...]:
        return (self.argument,)

    @cached_property
    def equation(self) -> Number:
        return self.value * self.value - self.argument if self.function == "sqrt" else 0

    @cached_property
    def kinship(self) -> tuple[Number | None, Number] | None:
        return (None, _direction(self.argument)) if self.function == "exp" and self.variables else None


@dataclass(frozen=True)
class Raised(Compound):
    """A power whose exponent has a variable. Where the base is not positive the exponent is whole, and where the base
    is zero the exponent is not negative. 0^0 is 1."""

    base: Number
    exponent: Number

    @property
    def written(self) -> object:
        return ["power", write(self.base), write(self.exponent)]

    @property
    def arguments(self) -> tuple[Number, ...]:
        return self.base, self.exponent

    @cached_property
    def equation(self) -> Number:
        return self.value * self.value - 1 if self.base == -1 else 0

    @cached_property
    def kinship(self) -> tuple[Number | None, Number] | None:
        return self.base, _direction(self.exponent)


def _direction(x: Number) -> Number:
    return over(x, abs(x.top.leading_coefficient())) if isinstance(x, Formula) else x


@cache
def _ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", size), "lex")


class Formula:
    """A quotient of polynomials in lowest terms. It uses each of its symbols, and its denominator is monic."""

    __slots__ = ("bottom", "symbols", "top")

    def __init__(self, symbols: tuple[Symbol, ...], top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        self.symbols, self.top, self.bottom = symbols, top, bottom

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Formula):
            return False
        return self.symbols == other.symbols and self.top == other.top and self.bottom == other.bottom

    def __hash__(self) -> int:
        return hash((self.symbols, str(self.top)))

    def __add__(self, other: Number) -> Number:
        if not isinstance(other, Formula):
            return Formula(self.symbols, self.top + self.bottom * other, self.bottom)
        symbols, (a, b), (c, d) = _in_one_ring(self, other)
        return _lowest_terms(symbols, a + c, b) if b == d else _lowest_terms(symbols, a * d + c * b, b * d)

    def __mul__(self, other: Number) -> Number:
        if not isinstance(other, Formula):
            return self if other == 1 else Formula(self.symbols, self.top * other, self.bottom) if other else 0
        symbols, (a, b), (c, d) = _in_one_ring(self, other)
        limits.within(int(a.total_degree() + c.total_degree()), limits.DEGREE, "as a degree")
        return _lowest_terms(symbols, a * c, b * d)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Formula:
        return Formula(self.symbols, -self.top, self.bottom)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    @property
    def numerator(self) -> Number:
        return self if self.bottom.is_one() else polynomial(self.symbols, self.top)

    @property
    def denominator(self) -> Number:
        return 1 if self.bottom.is_one() else polynomial(self.symbols, self.bottom)


Number: TypeAlias = Rational | Formula
Extended: TypeAlias = Number | float
"""The only floats are the two infinities."""


def _in_one_ring(
    x: Formula, y: Formula
) -> tuple[tuple[Symbol, ...], Sequence[fmpq_mpoly], Sequence[fmpq_mpoly]]:  # fmt: skip
    if x.symbols == y.symbols:
        return x.symbols, (x.top, x.bottom), (y.top, y.bottom)
    symbols = _joint_symbols([x, y])
    return symbols, _moved(x.symbols, symbols, x.top, x.bottom), _moved(y.symbols, symbols, y.top, y.bottom)


def _joint_symbols(numbers: Iterable[Number]) -> tuple[Symbol, ...]:
    return tuple(sorted({symbol for x in numbers for symbol in symbols_of(x)}, key=attrgetter("order")))


def _moved(old: tuple[Symbol, ...], new: tuple[Symbol, ...], *polynomials: fmpq_mpoly) -> Sequence[fmpq_mpoly]:
    """The same polynomials, in a ring with other symbols."""
    if old == new:
        return polynomials
    among = {symbol: place for place, symbol in enumerate(new)}
    places = {place: among[symbol] for place, symbol in enumerate(old) if symbol in among}
    return [each.project_to_context(_ring(len(new)), mapping=places) for each in polynomials]  # type: ignore[arg-type]


def _lowest_terms(symbols: tuple[Symbol, ...], top: fmpq_mpoly, bottom: fmpq_mpoly) -> Number:
    if not bottom.is_one():
        divisor = top.gcd(bottom) * bottom.leading_coefficient()
        top, bottom = top / divisor, bottom / divisor
    if bottom.is_one() and top.total_degree() <= 0:
        return 0 if top.is_zero() else rational(top.leading_coefficient())
    if len(symbols) == 1:
        return Formula(symbols, top, bottom)
    used = tuple(symbol for symbol, i, j in zip(symbols, top.degrees(), bottom.degrees(), strict=True) if i or j)
    return Formula(used, *_moved(symbols, used, top, bottom))


def polynomial(symbols: tuple[Symbol, ...], top: fmpq_mpoly) -> Number:
    return _lowest_terms(symbols, top, _ring(len(symbols)).constant(1))


def normal(x: Number) -> Number:
    """FLINT's arithmetic can leave a whole number as a fraction."""
    return rational(x) if type(x) is fmpq else x


def over(x: Number, y: Number) -> Number:
    """The quotient by a number that is known not to be zero."""
    if isinstance(y, Formula):
        return x * _lowest_terms(y.symbols, y.bottom, y.top)
    return normal(x * (1 / fmpq(y)))


def whole_power(x: Number, exponent: int) -> Number:
    """For an exponent that is not negative. 0^0 is 1."""
    _require_modest_power(x, exponent)
    if not exponent:
        return 1
    return Formula(x.symbols, x.top**exponent, x.bottom**exponent) if isinstance(x, Formula) else x**exponent


def _require_modest_power(x: Number, exponent: int) -> None:
    if isinstance(x, Formula):
        limits.within(exponent * int(max(x.top.total_degree(), x.bottom.total_degree())), limits.DEGREE, "as a degree")
    else:
        within_bits(exponent * (max(x.numerator.bit_length(), x.denominator.bit_length()) - 1))


def total(numbers: Iterable[Number]) -> Number:
    """Added in halves, so that a long polynomial is not copied once for each of its terms."""
    listed = list(numbers)
    while len(listed) > 1:
        odd_one = [listed.pop()] if len(listed) % 2 else []
        listed = [x + y for x, y in zip(listed[::2], listed[1::2], strict=True)] + odd_one
    return normal(listed[0]) if listed else 0


def product(numbers: Iterable[Number]) -> Number:
    found: Number = 1
    for number in numbers:
        found = found * number
    return normal(found)


def sum_of_powers(bases: Sequence[Number], terms: Sequence[tuple[tuple[int, ...], Number]]) -> Number:
    """The sum of coefficient * (the product of bases[j]^exponents[j]). Each half's common powers are taken out."""
    if not terms:
        return 0
    exponents, coefficients = zip(*sorted(terms, key=itemgetter(0)), strict=True)
    for base, highest in zip(bases, map(max, zip(*exponents, strict=True)), strict=True):
        _require_modest_power(base, highest)
    numbers: list[Any] = [*coefficients, *bases]
    formulas = [x for x in numbers if isinstance(x, Formula)]
    # Polynomials stay in one ring throughout, and get their normal form at the end.
    symbols = _joint_symbols(formulas) if all(x.bottom.is_one() for x in formulas) else ()
    if symbols:
        numbers = [_moved(x.symbols, symbols, x.top)[0] if isinstance(x, Formula) else x for x in numbers]

    @cache
    def monomial(powers: tuple[int, ...]) -> Any:
        return math.prod(map(pow if symbols else whole_power, numbers[len(terms) :], powers))

    def factored(start: int, stop: int) -> tuple[tuple[int, ...], Any]:
        if stop - start == 1:
            return exponents[start], numbers[start]
        (left, x), (right, y) = factored(start, (start + stop) // 2), factored((start + stop) // 2, stop)
        common = tuple(map(min, left, right))
        return common, x * monomial(tuple(map(sub, left, common))) + y * monomial(tuple(map(sub, right, common)))

    common, rest = factored(0, len(terms))
    found = rest * monomial(common)
    return polynomial(symbols, found) if isinstance(found, fmpq_mpoly) else normal(found)


def symbols_of(x: Extended) -> tuple[Symbol, ...]:
    return x.symbols if isinstance(x, Formula) else ()


def as_symbol(x: Number) -> Symbol | None:
    """The symbol that a number is, if it is one."""
    return x.symbols[0] if isinstance(x, Formula) and x.symbols[0].value == x else None


def variables_of(x: Extended) -> frozenset[Variable]:
    return frozenset().union(*(symbol.variables for symbol in symbols_of(x)))


def symbols_within(x: Extended) -> Iterator[Symbol]:
    """Also those in the arguments of functions."""
    for symbol in symbols_of(x):
        yield symbol
        for argument in symbol.arguments:
            yield from symbols_within(argument)


def is_polynomial_in(x: Number, variable: Variable) -> bool:
    """Whether the variable is neither in the denominator nor inside a function."""
    inside = any(variable in symbol.variables for symbol in symbols_of(x) if symbol is not variable)
    return not inside and not (isinstance(x, Formula) and variable in symbols_of(x.denominator))


def with_older(variables: Iterable[Variable]) -> list[Variable]:
    """These variables and all that their intervals involve, from the oldest on."""
    found: set[Variable] = set()
    pending = list(variables)
    while pending:
        if (variable := pending.pop()) not in found:
            found.add(variable)
            pending += variables_of(variable.interval.low) | variables_of(variable.interval.high)
    return sorted(found, key=attrgetter("age"))


def coefficients(x: Number, chosen: Sequence[Symbol]) -> dict[tuple[int, ...], Number]:
    """By the exponents of some symbols, none of which may be in the denominator."""
    if not isinstance(x, Formula):
        return {(0,) * len(chosen): x} if x else {}
    if not x.bottom.is_one() and any(symbol in chosen for symbol in symbols_of(x.denominator)):
        raise Beyond("a quotient stands where a polynomial is needed")
    places = [x.symbols.index(symbol) if symbol in x.symbols else None for symbol in chosen]
    others = [place for place in range(len(x.symbols)) if place not in places]
    groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
    for exponents, coefficient in x.top.terms():
        key = tuple(0 if place is None else int(exponents[place]) for place in places)
        groups.setdefault(key, {})[tuple(exponents[place] for place in others)] = coefficient
    if not others:
        return {key: rational(group[()]) for key, group in groups.items()}
    symbols = tuple(x.symbols[place] for place in others)
    (bottom,) = _moved(x.symbols, symbols, x.bottom)
    return {key: _lowest_terms(symbols, _ring(len(symbols)).from_dict(group), bottom) for key, group in groups.items()}


def monomials(x: Number) -> list[tuple[Rational, Number]]:
    """The terms of a polynomial, each as a coefficient and a product of symbols."""
    values = [symbol.value for symbol in symbols_of(x)]
    terms = coefficients(x, symbols_of(x)).items()
    return [(cast(Rational, c), product(map(whole_power, values, exponents))) for exponents, c in terms]


def substituted(x: Number, symbol: Symbol, value: Number) -> Number:
    """By Horner's rule, for a symbol that is not in the denominator. The arguments of functions stay as they are."""
    by_exponent = coefficients(x, [symbol])
    found: Number = 0
    for exponent in range(max(by_exponent, default=(0,))[0], -1, -1):
        found = found * value + by_exponent.get((exponent,), 0)
    return normal(found)


def slope(x: Number, symbol: Symbol) -> Number:
    """The derivative of a rational function in one of its symbols, with the others held fixed."""
    if not isinstance(x, Formula) or symbol not in x.symbols:
        return 0
    place = x.symbols.index(symbol)
    top = x.top.derivative(place) * x.bottom - x.top * x.bottom.derivative(place)
    return _lowest_terms(x.symbols, top, x.bottom**2)


def composed(x: Formula, images: Sequence[Formula | Rational]) -> tuple[Number, Number]:
    """Its numerator and denominator, with a polynomial in place of each symbol."""
    symbols = _joint_symbols(images)
    ring = _ring(max(1, len(symbols)))
    tops = [_moved(y.symbols, symbols, y.top)[0] if isinstance(y, Formula) else ring.constant(y) for y in images]
    degree = max(x.top.total_degree(), x.bottom.total_degree()) * max(y.total_degree() for y in tops)
    limits.within(int(degree), limits.DEGREE, "as a degree")
    top, bottom = (_lowest_terms(symbols, y.compose(*tops, ctx=ring), ring.constant(1)) for y in (x.top, x.bottom))
    return top, bottom


def remainder(x: Number, divisor: Formula) -> Number:
    """Of one polynomial on division by another. It is x itself if nothing divides."""
    if not isinstance(x, Formula):
        return x
    symbols, (top, _), (bottom, _) = _in_one_ring(x, divisor)
    return x if (left := top % bottom) == top else polynomial(symbols, left)


def reduced(x: Number) -> Number:
    """A polynomial with the same value, and no power of a root or square root that its equation can lower."""
    if isinstance(x, Formula) and (rewritten := _with_common_roots(x)) is not x:
        return reduced(rewritten)
    for symbol in symbols_of(x):
        if isinstance(symbol.equation, Formula) and (left := remainder(x, symbol.equation)) is not x:
            return reduced(left)
    return x


def _with_common_roots(x: Formula) -> Number:
    """With both exp(y/2) and exp(y/3) as powers of exp(y/6), and so for powers of one base."""
    for first, second in combinations([symbol for symbol in x.symbols if symbol.kinship], 2):
        if first.kinship == second.kinship:
            share = fmpq(cast(Rational, over(first.arguments[-1], second.arguments[-1])))
            exponent = over(first.arguments[-1], int(share.numerator))
            root = Raised(first.base, exponent) if isinstance(first, Raised) else Applied("exp", exponent)
            if max(share.numerator, share.denominator) * x.top.total_degree() <= limits.DEGREE:
                partly = substituted(x, first, whole_power(root.value, int(share.numerator)))
                return substituted(partly, second, whole_power(root.value, int(share.denominator)))
    return x


def simplified(x: Number) -> Number:
    return over(reduced(x.numerator), reduced(x.denominator)) if isinstance(x, Formula) else normal(x)


def write(x: Extended) -> object:
    """As JSON data."""
    if isinstance(x, float):
        return "oo" if x > 0 else "-oo"
    if not isinstance(x, Formula):
        return write_rational(x)
    top, bottom = (["+", *_terms(x.symbols, each)] for each in (x.top, x.bottom))
    return top if x.bottom.is_one() else ["/", top, bottom]


def _terms(symbols: tuple[Symbol, ...], top: fmpq_mpoly) -> Iterator[object]:
    written = [symbol.written for symbol in symbols]
    for exponents, coefficient in top.terms():
        powers = (["^", base, int(n)] for base, n in zip(written, exponents, strict=True) if n)
        yield ["*", write_rational(coefficient), *powers]


def read_polynomial(data: object, other: Callable[[object], Number]) -> Number:
    """The inverse of `write`. All but numerals, sums, products and powers is left to `other`."""
    match data:
        case str(numeral):
            return read_numeral(numeral)
        case ["+", *terms]:
            return total(read_polynomial(term, other) for term in terms)
        case ["*", *factors]:
            return product(read_polynomial(factor, other) for factor in factors)
        case ["^", base, exponent]:
            return whole_power(read_polynomial(base, other), as_count(exponent, limits.DEGREE))
    return other(data)


def write_intervals(variables: Iterable[Variable]) -> list[object]:
    """Where these variables range, and those that their intervals involve."""
    return [[x.name, x.interval.brackets, write(x.interval.low), write(x.interval.high)] for x in with_older(variables)]
