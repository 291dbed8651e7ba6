"""Irrational functions as symbols, each built in a normal form that makes its usual identities formal."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import ClassVar
from weakref import WeakValueDictionary

from flint import arb, fmpq, fmpq_mpoly, fmpz, fmpz_poly

from lpsym.engine.numbers.cells import Cell, Composite
from lpsym.engine.numbers.roots import Root
from lpsym.engine.numbers.symbolic import (
    NONNEGATIVE,
    POSITIVE,
    Real,
    Symbol,
    Symbolic,
    Variable,
    as_symbol,
    ball,
    by_monomial,
    derivative,
    factors,
    fraction_in,
    integer_power,
    over,
    parts,
    quotient,
    replaced,
    ring,
    symbols_of,
    total,
    variables_of,
)
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import Undefined
from lpsym.statements.rationals import bits

_atoms: WeakValueDictionary[tuple[type, Real], Atom] = WeakValueDictionary()

_MOST_POWER = 500
MOST_ROOT = 24
"""Past this degree, a fractional power is kept as an exponential."""


class Atom(Composite):
    """A continuous, increasing function of one argument, which lies in its domain."""

    word: ClassVar[str]

    def __init__(self, argument: Real) -> None:
        super().__init__(variables_of(argument), [argument])
        self.argument = argument

    @classmethod
    def of(cls, argument: Real) -> Symbolic:
        atom = _atoms.get((cls, argument))
        if atom is None:
            atom = _atoms[cls, argument] = cls(argument)
        return atom.value

    def image(self, argument: arb) -> arb:
        raise NotImplementedError

    def slope(self) -> Real:
        raise NotImplementedError

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        argument = ball(self.argument, point)
        if argument.is_finite() and argument.rad() > 1e-6:
            return self.image(argument.lower()).union(self.image(argument.upper()))
        return self.image(argument)

    def derivative(self, variable: Variable) -> Real:
        return self.slope() * derivative(self.argument, variable)

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        return FUNCTIONS[self.word](cell, reduced(cell.substitute(self.argument, values), 12))


class Radical(Atom):
    """The square root of a polynomial."""

    word = "sqrt"
    rewrites = True

    def __init__(self, argument: Real) -> None:
        super().__init__(argument)
        self.signs = NONNEGATIVE if isinstance(argument, Symbolic) else POSITIVE

    def image(self, argument: arb) -> arb:
        return argument.nonnegative_part().sqrt() if argument.is_finite() else arb.nan()

    def slope(self) -> Real:
        return over(1, 2 * self.value)

    def rewrite(self, value: Symbolic) -> Real | None:
        place = value.symbols.index(self)
        above, below = value.numerator, value.denominator
        if max(part.degrees()[place] for part in (above, below) if part is not None) > 1:
            symbols = symbols_of((value, self.argument))
            law = fraction_in(symbols, self.value)[0] ** 2 - fraction_in(symbols, self.argument)[0]
            return modulo(value, symbols, law)
        if below is not None and below.degrees()[place] and not isinstance(self.argument, Symbolic):
            top, bottom = parts(value)
            if all(map(_is_surd, bottom.symbols)):  # type: ignore[union-attr]
                conjugate = replaced(bottom, {self: -self.value})[0]
                # The surds are independent unless a radicand was too large to factor.
                return over(top * conjugate, norm) if (norm := bottom * conjugate) != 0 else None
        return None


def _is_surd(symbol: Symbol) -> bool:
    return isinstance(symbol, Radical) and not isinstance(symbol.argument, Symbolic)


def modulo(value: Real, symbols: tuple[Symbol, ...], law: fmpq_mpoly) -> Real:
    """A value reduced by a polynomial in these symbols that is known to be zero."""
    above, below = fraction_in(symbols, value)
    return quotient(symbols, above % law, None if below is None else below % law)


def reduced(value: Real, most_degree: float = math.inf) -> Real:
    """With the powers of each root below the degree of its minimal polynomial. Roots of high degree may be left."""
    for root in symbols_of([value]):
        if isinstance(root, Root) and root.polynomial.degree() <= most_degree:
            symbols = symbols_of((value, root.value))
            value = modulo(value, symbols, fraction_in(symbols, root.law())[0])
    return value


class Exponential(Atom):
    word = "exp"
    signs = POSITIVE
    rewrites = True

    def image(self, argument: arb) -> arb:
        return argument.exp()

    def slope(self) -> Real:
        return self.value

    def rewrite(self, value: Symbolic) -> Real | None:
        """Leave one exponential in each term, and none as a factor of the denominator."""
        places = [place for place, symbol in enumerate(value.symbols) if isinstance(symbol, Exponential)]
        if value.symbols[places[0]] is not self:
            return None
        above, below = value.numerator, value.denominator
        exponents = {tuple(powers[place] for place in places) for powers in above.monoms()}
        beneath = set() if below is None else {tuple(powers[place] for place in places) for powers in below.monoms()}
        shift = next(iter(beneath)) if len(beneath) == 1 else (0,) * len(places)
        if not any(shift) and all(sum(exponent) <= 1 for exponent in exponents | beneath):
            return None
        atoms = [symbol for symbol in value.symbols if isinstance(symbol, Exponential)]

        def merged(polynomial: fmpq_mpoly) -> Real:
            terms = by_monomial(Symbolic(value.symbols, polynomial, None), atoms)
            return total(
                rest * exp(total(a.argument * int(n - s) for a, n, s in zip(atoms, powers, shift, strict=True)))
                for powers, rest in terms.items()
            )

        return merged(above) if below is None else over(merged(above), merged(below))


class Logarithm(Atom):
    word = "log"

    def image(self, argument: arb) -> arb:
        return argument.log()

    def slope(self) -> Real:
        return over(1, self.argument)


class NormalCdf(Atom):
    word = "Phi"
    signs = POSITIVE

    def image(self, argument: arb) -> arb:
        return (-argument / arb(2).sqrt()).erfc() / 2

    def slope(self) -> Real:
        return normal_density(self.argument)


class NormalQuantile(Atom):
    word = "Phi_inverse"

    def image(self, argument: arb) -> arb:
        return -(2 * argument).erfcinv() * arb(2).sqrt()

    def slope(self) -> Real:
        return over(1, normal_density(self.value))


class Pi(Symbol):
    signs = POSITIVE

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        return arb.pi()


PI = Pi().value


def normal_density(x: Real) -> Real:
    return over(exp(x * x * fmpq(-1, 2)), Radical.of(2) * Radical.of(PI))


def _prime_powers(number: Rational) -> list[tuple[int, int]]:
    """Of a positive fraction. A large cofactor may be left whole."""
    found = []
    for part, direction in ((fmpz(number.numerator), 1), (fmpz(number.denominator), -1)):
        size = part.bit_length()
        powers = part.factor() if size <= 80 else part.factor_smooth(15) if size <= 20_000 else [(part, 1)]
        found += [(int(prime), direction * int(power)) for prime, power in powers]
    return found


@lru_cache(maxsize=4096)
def _rational_sqrt(number: Rational) -> Real:
    result: Real = 1
    for prime, power in _prime_powers(number):
        root, remainder = fmpz(prime).sqrtrem()
        result = result * integer_power(prime, power // 2)
        if power % 2:
            result = result * (Radical.of(prime) if remainder else int(root))
    return result


def sqrt(cell: Cell, x: Real) -> Real:
    if not cell.holds(x, NONNEGATIVE):
        raise Undefined("the square root of a negative number is undefined")
    if not isinstance(x, Symbolic):
        return _rational_sqrt(x) if x else 0
    own = cell.holding(variables_of(x))
    return own.remember(("sqrt", x), lambda: _symbolic_sqrt(own, x))


def _symbolic_sqrt(cell: Cell, x: Symbolic) -> Real:
    above, below = parts(x)
    radicand = above * below
    if not isinstance(radicand, Symbolic) or radicand.denominator is not None:
        return over(sqrt(cell, radicand), cell.absolute(below))
    content, found = factors(radicand, squarefree=True)
    outside: Real = 1
    inside: Real = content
    for factor, power in found:
        if isinstance(atom := as_symbol(factor), Exponential):
            outside = outside * exp(atom.argument * fmpq(power, 2))
            continue
        if power > 1:
            outside = outside * integer_power(factor if power % 4 < 2 else cell.absolute(factor), power // 2)
        inside = inside * integer_power(factor, power % 2)
    if not isinstance(inside, Symbolic):
        root = sqrt(cell, inside)
    elif variables_of(inside):
        root = Radical.of(inside)
    else:
        root = _rational_sqrt(abs(content)) * Radical.of(over(inside, abs(content)))
    return over(outside * root, cell.absolute(below))


def with_like_radicals_merged(polynomial: Symbolic) -> Real:
    """With sqrt(2*p) and sqrt(3*p) as multiples of one atom."""
    families: dict[Real, dict[Symbol, fmpq]] = {}
    for atom in polynomial.symbols:
        if isinstance(atom, Radical) and isinstance(atom.argument, Symbolic):
            multiple = abs(atom.argument.numerator.leading_coefficient())
            families.setdefault(over(atom.argument, multiple), {})[atom] = multiple
    images = {
        atom: _rational_sqrt(multiple) * Radical.of(unit)
        for unit, multiples in families.items()
        for atom, multiple in multiples.items()
        if len(multiples) > 1
    }
    return replaced(polynomial, images)[0] if images else polynomial


def exp(x: Real) -> Real:
    if not isinstance(x, Symbolic):
        return Exponential.of(x) if x else 1
    if x.denominator is None:
        for place, symbol in enumerate(x.symbols):
            if isinstance(symbol, Logarithm):
                multiple = x.numerator[ring(len(x.symbols)).gen(place).monoms()[0]]
                if whole := int(multiple.floor()):
                    return integer_power(symbol.argument, whole) * exp(x - whole * symbol.value)
                if multiple == fmpq(1, 2) and not isinstance(symbol.argument, Symbolic):
                    return _rational_sqrt(symbol.argument) * exp(x - multiple * symbol.value)
    return Exponential.of(x)


def factors_with_exponentials(polynomial: Symbolic) -> tuple[fmpq, list[tuple[Real, int]]]:
    """As `factors`, but exp(t) and exp(3*t) are seen as powers of one thing. Positive factors may be left out."""
    families: dict[Real, dict[Symbol, fmpq]] = {}
    for atom in polynomial.symbols:
        if isinstance(atom, Exponential) and isinstance(atom.argument, Symbolic):
            multiple = atom.argument.numerator.leading_coefficient()
            families.setdefault(over(atom.argument, multiple), {})[atom] = multiple
    for unit, multiples in families.items():
        step = reduce(fmpq.gcd, multiples.values())
        if len(multiples) > 1 and all(abs(multiple / step) <= _MOST_POWER for multiple in multiples.values()):
            stand_in = Symbol()
            powers = {atom: stand_in.value ** int(multiple / step) for atom, multiple in multiples.items()}
            content, found = factors(parts(replaced(polynomial, powers)[0])[0])  # type: ignore[arg-type]
            found = [(factor, power) for factor, power in found if factor != stand_in.value]
            if sum(power for _, power in found) > 1:
                return content, [(replaced(factor, {stand_in: exp(unit * step)})[0], power) for factor, power in found]
    return factors(polynomial)


def log(cell: Cell, x: Real) -> Real:
    if not cell.holds(x, POSITIVE):
        raise Undefined("the logarithm of a number that is not positive is undefined")
    above, below = parts(x)
    return _log_of_size(cell, above) - _log_of_size(cell, below)


def _log_of_size(cell: Cell, polynomial: Real) -> Real:
    """log |polynomial|, where it has no zero, and so none of its factors has."""
    if not isinstance(polynomial, Symbolic):
        return total(power * Logarithm.of(prime) for prime, power in _prime_powers(abs(fmpq(polynomial))))
    content, found = factors(polynomial)
    result = _log_of_size(cell, content)
    for factor, power in found:
        atom = as_symbol(factor)
        if isinstance(atom, Exponential):
            result = result + power * atom.argument
        elif isinstance(atom, Radical):
            result = result + fmpq(power, 2) * _log_of_size(cell, atom.argument)
        elif isinstance(atom, Root) and not any((entries := atom.polynomial.coeffs())[1:-1]):
            result = result + fmpq(power, len(entries) - 1) * _log_of_size(cell, fmpq(entries[0], entries[-1]))
        else:
            result = result + power * Logarithm.of(cell.absolute(factor))
    return result


def leads_negative(x: Real) -> bool:
    return (x.numerator.leading_coefficient() if isinstance(x, Symbolic) else x) < 0


def normal_cdf(x: Real) -> Real:
    if x == 0:
        return fmpq(1, 2)
    if leads_negative(x):
        return 1 - normal_cdf(-x)
    atom = as_symbol(x)
    return atom.argument if isinstance(atom, NormalQuantile) else NormalCdf.of(x)


def normal_quantile(cell: Cell, u: Real) -> Real:
    if not (cell.holds(u, POSITIVE) and cell.holds(1 - u, POSITIVE)):
        raise Undefined("Phi_inverse is undefined outside (0, 1)")
    if u == fmpq(1, 2):
        return 0
    if leads_negative(2 * u - 1):
        return -normal_quantile(cell, 1 - u)
    atom = as_symbol(u)
    return atom.argument if isinstance(atom, NormalCdf) else NormalQuantile.of(u)


def power(cell: Cell, base: Real, exponent: Real) -> Real:
    if not isinstance(exponent, Symbolic) and exponent.denominator == 1:
        whole = int(exponent.numerator)
        return integer_power(base, whole) if whole >= 0 else cell.divide(1, integer_power(base, -whole))
    if not isinstance(exponent, Symbolic) and exponent.denominator == 2:
        return power(cell, sqrt(cell, base), exponent * 2)
    sign = cell.sign(base)
    if sign < 0:
        return _power_of_negative(cell, base, exponent)
    if sign == 0:
        if not cell.holds(exponent, NONNEGATIVE):
            raise Undefined("a negative power of zero is undefined")
        return int(cell.sign(exponent) == 0)
    if isinstance(base, Symbolic) or isinstance(exponent, Symbolic) or exponent.denominator > MOST_ROOT:
        return exp(exponent * log(cell, base))
    return rational_power(base, exponent)


def rational_power(base: Rational, exponent: Rational) -> Real:
    """Of a positive base, as an algebraic number."""
    degree = int(exponent.denominator)
    polynomial = fmpz_poly([-base.numerator, *[0] * (degree - 1), base.denominator])
    root = Root(polynomial, fmpq(0), fmpq(2 ** (bits(base) // degree + 1))).simplest()
    return integer_power(root, int(exponent.numerator))


def _power_of_negative(cell: Cell, base: Real, exponent: Real) -> Real:
    whole = cell.floor(exponent)
    if cell.sign(exponent - whole):
        raise Undefined("a fractional power of a negative number is undefined")
    return power(cell, base, whole)


FUNCTIONS: dict[str, Callable[[Cell, Real], Real]] = {
    "sqrt": sqrt,
    "exp": lambda _, x: exp(x),
    "log": log,
    "Phi": lambda _, x: normal_cdf(x),
    "Phi_inverse": normal_quantile,
}
