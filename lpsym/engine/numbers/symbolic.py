"""Rational functions of symbols. A symbol is a variable, or an atom such as sqrt(2) or exp(t).

Arithmetic here is formal: whoever divides must first show that the divisor is not zero.
A value whose normal form is 0 is zero. The converse needs `Cell.sign`, because atoms can be related.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, TypeAlias, TypeVar, cast, final

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz

from lpsym.kernel.rationals import Rational, rational
from lpsym.statements import limits
from lpsym.statements.errors import Undecided
from lpsym.statements.rationals import bits, within_digits

NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONNEGATIVE, NONPOSITIVE, NONZERO, ANY_SIGN = 6, 3, 5, 7
"""Sets of signs, as bit masks."""

T = TypeVar("T")
_ages = itertools.count()
_PLACE = operator.attrgetter("place")


class Symbol:
    """What a polynomial is a polynomial in.

    `place` orders the symbols by what they stand for, so that a normal form does not depend on what else the process
    has computed. A symbol comes after all that it is made from. `age` only parts those that are described alike.
    """

    signs = ANY_SIGN
    rewrites = False
    cheap_bits = math.inf
    """Finite if its enclosures are slow: how many correct bits are worth the wait, unless a sign needs more."""
    why_unwritten = "this number is known only by enclosures"
    """For a kind of symbol that no term stands for."""

    def __init__(self, variables: frozenset[Variable] = frozenset(), made_from: Sequence[object] = ()) -> None:
        self.age = next(_ages)
        self.variables = variables
        inner = [symbol.place for symbol in symbols_of(made_from)] + [variable.place for variable in variables]
        depth, height = max(inner, default=(0, 0))[:2]
        self.place: tuple[Any, ...] = (depth, height + 1, type(self).__name__, *map(_described, made_from), self.age)
        self.value: Symbolic = Symbolic((self,), ring(1).gen(0), None)

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        """An enclosure at the working precision, for all values of the variables in these balls."""
        raise Undecided("the answer depends on a quantity for which no value or bound was found")

    def derivative(self, variable: Variable) -> Real:
        raise Undecided("this derivative is out of reach")

    def rewrite(self, value: Symbolic) -> Real | None:
        """The value after one use of this kind of atom's own law, or None if that changes nothing."""
        return None


def _described(part: object) -> tuple[object, ...]:
    if isinstance(part, Symbolic):
        return 2, [symbol.place for symbol in part.symbols], str(part.numerator), str(part.denominator)
    return (0, part) if isinstance(part, int | fmpq) else (1, str(part))


KindOfSymbol = TypeVar("KindOfSymbol", bound=Symbol)


class Variable(Symbol):
    """A real unknown. `name` says what it stands for, and `depth` which cell gives its range."""

    def __init__(self, name: Hashable, depth: int) -> None:
        super().__init__()
        self.variables, self.place = frozenset({self}), (depth, 0, "", self.age)
        self.name = name
        self.depth = depth

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        return point[self]

    def derivative(self, variable: Variable) -> Real:
        return 1


@final
class Symbolic:
    """A quotient of polynomials in lowest terms, in which each of `symbols` occurs. Immutable."""

    __slots__ = ("_hash", "denominator", "numerator", "symbols")

    def __init__(self, symbols: tuple[Symbol, ...], numerator: fmpq_mpoly, denominator: fmpq_mpoly | None) -> None:
        self.symbols = symbols
        self.numerator = numerator
        self.denominator = denominator
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            leading = self.numerator.leading_coefficient()
            self._hash = hash((self.symbols, len(self.numerator), leading.p, leading.q, self._last()))
        return self._hash

    def _last(self) -> tuple[object, ...]:
        last = self.numerator.coefficient(len(self.numerator) - 1)
        return last.p, last.q, self.numerator.degrees()

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Symbolic)
            and self.symbols == other.symbols
            and self.numerator == other.numerator
            and self.denominator == other.denominator
        )

    def __neg__(self) -> Symbolic:
        return Symbolic(self.symbols, -self.numerator, self.denominator)

    def __add__(self, other: Real) -> Real:
        if not isinstance(other, Symbolic):
            if not isinstance(other, (int, fmpq)):
                return NotImplemented
            if self.denominator is None:
                return Symbolic(self.symbols, self.numerator + other, None)
            return quotient(self.symbols, self.numerator + self.denominator * other, self.denominator)
        symbols, (a, b), (c, d) = _together(self, other)
        if b == d:
            return quotient(symbols, a + c, b)
        if b is None or d is None:
            return quotient(symbols, _times(a, d) + _times(c, b), d if b is None else b)
        shared = b.gcd(d)
        return quotient(symbols, a * (d / shared) + c * (b / shared), b * (d / shared))

    __radd__ = __add__

    def __sub__(self, other: Real) -> Real:
        return self + -other

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    def __mul__(self, other: Real) -> Real:
        if not isinstance(other, Symbolic):
            if not isinstance(other, (int, fmpq)):
                return NotImplemented
            return Symbolic(self.symbols, self.numerator * other, self.denominator) if other else 0
        symbols, (a, b), (c, d) = _together(self, other)
        return quotient(symbols, a * c, d if b is None else _times(b, d))

    __rmul__ = __mul__

    def __truediv__(self, other: Real) -> Real:
        return self * over(1, other)

    def __rtruediv__(self, other: Real) -> Real:
        return over(other, self)

    def __pow__(self, exponent: int) -> Real:
        if exponent < 0:
            return integer_power(over(1, self), -exponent)
        if exponent > 2:
            for part in (self.numerator, self.denominator):
                if part is not None:
                    _refuse_large_power(part, exponent)
        denominator = None if self.denominator is None else self.denominator**exponent
        return quotient(self.symbols, self.numerator**exponent, denominator)

    def __repr__(self) -> str:
        return f"Symbolic({self.numerator}, {self.denominator})"


Real: TypeAlias = int | fmpq | Symbolic
_Fraction: TypeAlias = tuple[fmpq_mpoly, fmpq_mpoly | None]
_SparseTerm: TypeAlias = tuple[fmpq, list[tuple[int, int]]]


@cache
def ring(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", size), "lex")


def _times(polynomial: fmpq_mpoly, factor: fmpq_mpoly | None) -> fmpq_mpoly:
    return polynomial if factor is None else polynomial * factor


def _refuse_large_power(polynomial: fmpq_mpoly, exponent: int) -> None:
    limits.within(int(polynomial.total_degree()) * exponent, limits.DEGREE, "as a degree")
    height = max(map(bits, polynomial.coeffs())) + len(polynomial).bit_length()
    within_digits(height * exponent)
    terms = min(
        math.comb(len(polynomial) + exponent - 1, exponent),
        math.prod(int(degree) * exponent + 1 for degree in polynomial.degrees()),
    )
    limits.within(terms, limits.OUTCOMES, "terms")
    limits.within(terms * height * exponent // 8, limits.POLYNOMIAL_BYTES, "bytes for one polynomial")


def symbols_of(values: Iterable[object]) -> tuple[Symbol, ...]:
    """Last place first, so that the square of a radical leads its radicand in the monomial order."""
    found = {symbol for value in values if isinstance(value, Symbolic) for symbol in value.symbols}
    return tuple(sorted(found, key=_PLACE, reverse=True))


def fraction_in(symbols: tuple[Symbol, ...], value: Real) -> tuple[fmpq_mpoly, fmpq_mpoly | None]:
    """The numerator and denominator as polynomials in more symbols."""
    if not isinstance(value, Symbolic):
        return ring(len(symbols)).constant(value), None
    if value.symbols == symbols:
        return value.numerator, value.denominator
    places: dict[int | str, int | str] = {old: symbols.index(symbol) for old, symbol in enumerate(value.symbols)}
    return _moved(value.numerator, value.denominator, places, len(symbols))


def _moved(
    numerator: fmpq_mpoly, denominator: fmpq_mpoly | None, places: dict[int | str, int | str], size: int
) -> tuple[fmpq_mpoly, fmpq_mpoly | None]:
    target = ring(size)
    below = None if denominator is None else denominator.project_to_context(target, mapping=places)
    return numerator.project_to_context(target, mapping=places), below


def _together(left: Symbolic, right: Symbolic) -> tuple[tuple[Symbol, ...], _Fraction, _Fraction]:
    symbols = left.symbols if left.symbols == right.symbols else symbols_of((left, right))
    return symbols, fraction_in(symbols, left), fraction_in(symbols, right)


def quotient(symbols: tuple[Symbol, ...], numerator: fmpq_mpoly, denominator: fmpq_mpoly | None = None) -> Real:
    """The normal form of a quotient of polynomials."""
    if numerator.is_zero():
        return 0
    degrees: Sequence[int | fmpz]
    if denominator is not None:
        shared = numerator.gcd(denominator) * denominator.leading_coefficient()
        numerator, denominator = numerator / shared, denominator / shared
        denominator = None if denominator.is_one() else denominator
    degrees = numerator.degrees()
    if denominator is not None:
        degrees = [above + below for above, below in zip(degrees, denominator.degrees(), strict=True)]
    if not all(degrees):
        used = [place for place, degree in enumerate(degrees) if degree]
        if not used:
            return rational(numerator.leading_coefficient())
        symbols = tuple(symbols[place] for place in used)
        numerator, denominator = _moved(numerator, denominator, {p: n for n, p in enumerate(used)}, len(used))
    value = Symbolic(symbols, numerator, denominator)
    for symbol in symbols:
        if symbol.rewrites and (simpler := symbol.rewrite(value)) is not None:
            return simpler
    return value


def over(dividend: Real, divisor: Real) -> Real:
    """The formal quotient."""
    if isinstance(divisor, Symbolic):
        top = ring(len(divisor.symbols)).constant(1) if divisor.denominator is None else divisor.denominator
        if not isinstance(dividend, Symbolic):
            return quotient(divisor.symbols, top * dividend, divisor.numerator)
        symbols, (a, b), (c, d) = _together(dividend, divisor)
        return quotient(symbols, _times(a, d), _times(c, b))
    if isinstance(dividend, int) and isinstance(divisor, int):
        return fmpq(dividend, divisor) if dividend % divisor else dividend // divisor
    return dividend * (1 / fmpq(divisor))


def integer_power(base: Real, exponent: int) -> Real:
    if isinstance(base, Symbolic):
        return base**exponent
    if base in (0, 1, -1) and exponent > 0:
        return base if exponent % 2 else base * base
    within_digits((bits(base) - 1) * abs(exponent))
    result: Rational = (fmpq(base) if exponent < 0 else base) ** exponent
    return result


def total(values: Iterable[Real]) -> Real:
    """Formulas are added in pairs, so that a long polynomial is not copied once for each of its terms."""
    plain: Real = 0
    formulas: list[Real] = []
    for value in values:
        if type(value) is Symbolic:
            formulas.append(value)
        else:
            plain = plain + value
    return in_pairs(operator.add, formulas) + plain if formulas else plain


def in_pairs(combine: Callable[[T, T], T], values: list[T]) -> T:
    while len(values) > 1:
        values = [*map(combine, values[::2], values[1::2]), *values[len(values) & ~1 :]]
    return values[0]


def variables_of(value: object) -> frozenset[Variable]:
    if not isinstance(value, Symbolic):
        return frozenset()
    if len(value.symbols) == 1:
        return value.symbols[0].variables
    return frozenset().union(*(symbol.variables for symbol in value.symbols))


def cheap_bits(value: Real) -> float:
    return min(symbol.cheap_bits for symbol in value.symbols) if isinstance(value, Symbolic) else math.inf


def as_symbol(value: object) -> Symbol | None:
    """The symbol that a value is, if it is a bare one."""
    return value.symbols[0] if isinstance(value, Symbolic) and value == value.symbols[0].value else None


def parts(value: Real) -> tuple[Real, Real]:
    """The numerator and the denominator."""
    if not isinstance(value, Symbolic) or value.denominator is None:
        return value, 1
    return quotient(value.symbols, value.numerator), quotient(value.symbols, value.denominator)


def degree_in(polynomial: Real, symbol: Symbol) -> int:
    if not isinstance(polynomial, Symbolic) or symbol not in polynomial.symbols:
        return 0
    return int(polynomial.numerator.degrees()[polynomial.symbols.index(symbol)])


def by_monomial(value: Real, symbols: Sequence[Symbol]) -> dict[tuple[int, ...], Real]:
    """The coefficient of each monomial in these symbols, which the denominator must be free of."""
    if not isinstance(value, Symbolic):
        return {(0,) * len(symbols): value} if value else {}
    places = [value.symbols.index(symbol) if symbol in value.symbols else None for symbol in symbols]
    groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
    for powers, coefficient in value.numerator.terms():
        key = tuple(0 if place is None else int(powers[place]) for place in places)
        rest = tuple(0 if place in places else power for place, power in enumerate(powers))
        groups.setdefault(key, {})[rest] = coefficient
    if value.denominator is None and all(symbol in symbols for symbol in value.symbols):
        return {key: rational(next(iter(terms.values()))) for key, terms in groups.items()}
    build = ring(len(value.symbols)).from_dict
    return {key: quotient(value.symbols, build(terms), value.denominator) for key, terms in groups.items()}


def rational_terms(value: Real, symbols: Sequence[Symbol]) -> dict[tuple[int, ...], Rational]:
    """`by_monomial`, for a polynomial that has no other symbols."""
    return cast("dict[tuple[int, ...], Rational]", by_monomial(value, symbols))


def coefficients(value: Real, symbol: Symbol) -> list[Real]:
    """From the constant term up."""
    found = by_monomial(value, [symbol])
    return [found.get((power,), 0) for power in range(degree_in(value, symbol) + 1)]


def is_polynomial_in(value: Real, variable: Variable) -> bool:
    if not isinstance(value, Symbolic):
        return True
    inside_atom = any(symbol is not variable and variable in symbol.variables for symbol in value.symbols)
    return not inside_atom and degree_in(parts(value)[1], variable) == 0


def is_rational_polynomial(value: Real) -> bool:
    """In variables alone, with rational coefficients."""
    return not isinstance(value, Symbolic) or (
        value.denominator is None and all(isinstance(symbol, Variable) for symbol in value.symbols)
    )


def factors(polynomial: Symbolic, *, squarefree: bool = False) -> tuple[fmpq, list[tuple[Real, int]]]:
    numerator = polynomial.numerator
    content, found = numerator.factor_squarefree() if squarefree else numerator.factor()
    return content, [(quotient(polynomial.symbols, factor), int(power)) for factor, power in found]


def dense(polynomial: Real) -> fmpq_poly:
    """A polynomial in at most one symbol, in FLINT's dense form."""
    if not isinstance(polynomial, Symbolic):
        return fmpq_poly([polynomial])
    return dense_form(polynomial.numerator)


def dense_form(polynomial: fmpq_mpoly) -> fmpq_poly:
    entries: list[Rational] = [0] * (int(polynomial.total_degree()) + 1)
    for (power,), coefficient in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
        entries[power] = coefficient
    return fmpq_poly(entries)


def from_dense(polynomial: fmpq_poly, symbol: Symbol) -> Real:
    # From integers, since FLINT rescales the whole polynomial for each fraction that it is given.
    terms: dict[tuple[int, ...], fmpz] = {
        (power,): entry for power, entry in enumerate(polynomial.numer().coeffs()) if entry
    }
    return quotient((symbol,), ring(1).from_dict(terms) / polynomial.denom())


def compose(polynomial: fmpq_mpoly, images: Sequence[Real]) -> Real:
    """A polynomial at these values of its symbols."""
    target = symbols_of(images)
    if not target:
        if len(images) == 1 and len(polynomial) > 50:
            return rational(dense_form(polynomial)(fmpq(images[0])))  # type: ignore[arg-type]
        return rational(polynomial(*(fmpq(image) for image in images)))  # type: ignore[arg-type]
    if len(images) == 1 and len(polynomial) > 50 and (law := _quadratic_of(images[0])) is not None:
        remainder = dense_form(polynomial) % law
        return remainder[0] + remainder[1] * images[0]
    fractions = [fraction_in(target, image) for image in images]
    above, below = [top for top, _ in fractions], [bottom for _, bottom in fractions]
    divided = [place for place, bottom in enumerate(below) if bottom is not None]
    if not divided:
        return quotient(target, polynomial.compose(*above, ctx=ring(len(target))))
    # Each fraction's denominator enters as one more symbol, to the complementary power.
    degrees = polynomial.degrees()
    padded = ring(len(images) + len(divided)).from_dict(
        {(*powers, *(degrees[p] - powers[p] for p in divided)): entry for powers, entry in polynomial.terms()}
    )
    bottoms = [bottom for bottom in below if bottom is not None]
    common = math.prod((bottom ** degrees[p] for p, bottom in zip(divided, bottoms, strict=True)), start=1)
    return quotient(target, padded.compose(*above, *bottoms, ctx=ring(len(target))), common)  # type: ignore[arg-type]


def _quadratic_of(number: Real) -> fmpq_poly | None:
    """The quadratic of which a + b*sqrt(c) is a root. A long polynomial is divided by it before the root is put in."""
    if not isinstance(number, Symbolic) or number.denominator is not None or len(number.numerator) > 2:
        return None
    centre = number.numerator(*[fmpq(0)] * len(number.symbols))
    square = (number - centre) * (number - centre)
    return None if isinstance(square, Symbolic) else fmpq_poly([centre * centre - square, -2 * centre, 1])


def replaced(value: Real, images: Mapping[KindOfSymbol, Real]) -> tuple[Real, Real]:
    """The numerator and denominator, with some symbols formally replaced."""
    if not isinstance(value, Symbolic):
        return value, 1
    row = [images.get(cast(KindOfSymbol, symbol), symbol.value) for symbol in value.symbols]
    below = 1 if value.denominator is None else compose(value.denominator, row)
    return compose(value.numerator, row), below


def derivative(value: Real, variable: Variable) -> Real:
    """The formal derivative. It is the true one wherever each radicand that varies is positive."""
    if not isinstance(value, Symbolic):
        return 0
    above, below = value.numerator, value.denominator
    result: Real = 0
    for place, symbol in enumerate(value.symbols):
        if variable in symbol.variables:
            slope = above.derivative(place)
            if below is None:
                partial = quotient(value.symbols, slope)
            else:
                partial = quotient(value.symbols, slope * below - above * below.derivative(place), below**2)
            result = result + partial * symbol.derivative(variable)
    return result


def ball(value: Real, point: Mapping[Variable, arb]) -> arb:
    if not isinstance(value, Symbolic):
        return arb(value)
    balls = [symbol.ball(point) for symbol in value.symbols]
    above, below = _sparse_terms(value)
    return _polynomial_ball(above, balls) / _polynomial_ball(below, balls) if below else _polynomial_ball(above, balls)


@lru_cache(maxsize=64)
def _sparse_terms(value: Symbolic) -> list[list[_SparseTerm]]:
    """Above and below, each coefficient with the places and powers of its symbols. FLINT is slow to list them."""
    return [
        [(entry, [(n, int(power)) for n, power in enumerate(powers) if power]) for powers, entry in part.terms()]
        if part is not None
        else []
        for part in (value.numerator, value.denominator)
    ]


def _polynomial_ball(terms: list[_SparseTerm], balls: list[arb]) -> arb:
    result = arb(0)
    for coefficient, powers in terms:
        term = arb(coefficient)
        for place, power in powers:
            term *= balls[place] if power == 1 else _ball_power(balls[place], power)
        result += term
    return result


def _ball_power(base: arb, power: int) -> arb:
    # FLINT's own power of a ball around zero is not finite.
    return arb(0, base.abs_upper() ** power) if base.contains(0) else base**power
