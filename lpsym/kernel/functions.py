"""Division, powers and the other functions of numbers. Each first checks that its argument is in its domain."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from flint import fmpq, fmpz, fmpz_poly

from . import limits
from .argument import Hint, announce, as_list, canonical, step
from .bernstein import Box, Side
from .errors import Beyond, Rejected, Undefined, require
from .formulas import (
    Applied,
    Compound,
    Formula,
    Number,
    Raised,
    Root,
    Symbol,
    Variable,
    Whole,
    as_symbol,
    monomials,
    normal,
    over,
    polynomial,
    product,
    read_polynomial,
    simplified,
    slope,
    symbols_of,
    total,
    variables_of,
    whole_power,
    with_older,
    write,
    write_intervals,
)
from .rationals import Rational, rational, read_numeral, within_bits
from .signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, compare, has_sign, is_zero, signs

PI = Applied("pi", 0).value


def divide(x: Number, y: Number) -> Number:
    if is_zero(y):
        raise Undefined("a divisor is zero")
    return over(x, y)


def absolute(x: Number) -> Number:
    if isinstance(x, Formula) and signs(x) <= NONPOSITIVE:
        return -x
    return x if has_sign(x, NONNEGATIVE) else -x


def is_whole(x: Number) -> bool:
    """Whether it is plainly so: a polynomial with whole coefficients in symbols that are whole."""
    if not isinstance(x, Formula):
        return x.denominator == 1
    return x.bottom.is_one() and all(c.denominator == 1 for c in x.top.coeffs()) and all(map(_is_whole, x.symbols))


def _is_whole(symbol: Symbol) -> bool:
    match symbol:
        case Applied("factorial", argument):
            return is_whole(argument)
        case Raised(base, exponent):
            return is_whole(base) and is_whole(exponent) and (base == -1 or signs(exponent) <= NONNEGATIVE)
    return isinstance(symbol, Whole)


def floor(x: Number) -> Number:
    """The certificate gives the whole number k, and k <= x < k + 1 is checked."""
    if not isinstance(x, Formula):
        return int(x.numerator // x.denominator)
    if is_whole(x):
        return x

    def check(hint: Hint) -> Number:
        whole = read_number(hint.get("is"), {variable.name: variable for variable in with_older(variables_of(x))})
        if not (is_whole(whole) and has_sign(x - whole, NONNEGATIVE) and has_sign(x - whole - 1, NEGATIVE)):
            raise Rejected("this is not the floor of the number")
        return whole

    return step("floor", lambda: {"of": write(x), "where": write_intervals(variables_of(x))}, check, x)


def power(base: Number, exponent: Number) -> Number:
    """b^e is exp(e*log(b)) for b > 0, and 0^e depends only on the sign of e."""
    if isinstance(exponent, int):
        return whole_power(base, exponent) if exponent >= 0 else whole_power(divide(1, base), -exponent)
    base = simplified(base)
    if is_whole(exponent):
        is_natural = all(c > 0 and signs(monomial) <= NONNEGATIVE for c, monomial in monomials(exponent))
        is_of_zero = base == 0 if is_natural else is_zero(base)
        return power(0, compare(exponent, 0)) if is_of_zero else _by_factors(base, exponent)
    if has_sign(base, NEGATIVE):
        if _has_only_whole_variables(exponent) and is_zero(exponent - (whole := floor(exponent))):
            return power(base, whole)
        raise Beyond("the kernel takes a negative number only to a power that is plainly whole")
    if isinstance(exponent, fmpq) and exponent.denominator == 2:
        return power(sqrt(base), int(exponent.numerator))
    if is_zero(base):
        return power(0, compare(exponent, 0))
    return _by_factors(base, exponent) if variables_of(exponent) else exp(exponent * log(base))


def _has_only_whole_variables(x: Number) -> bool:
    return isinstance(x, Formula) and all(isinstance(symbol, Whole) for symbol in x.symbols)


def _by_factors(base: Number, exponent: Number) -> Number:
    """(ab)^e = a^e*b^e and b^(d + e) = b^d*b^e, for whole exponents or positive factors. So each symbol is a prime or
    an irreducible polynomial, to a power that is one term. A base that may be zero comes with no negative term."""
    constant, is_integer = constant_term(exponent), is_whole(exponent)
    terms = _terms(exponent - constant)
    found, sign = [power(base, constant)], 1
    for factor, multiplicity in factors(base):
        if signs(factor) <= NONPOSITIVE if is_integer else has_sign(factor, NEGATIVE):
            factor, sign = -factor, sign * (-1) ** abs(multiplicity)
        found += [_raised(factor, rational(c * multiplicity), x) for c, x in terms if factor != 1]
    return product([*found, *(Raised(-1, x).value for c, x in terms if sign < 0 and c.numerator % 2)])


def _terms(x: Number) -> list[tuple[Rational, Number]]:
    """The monomials of its polynomial part, and those of the remainder over its denominator."""
    if not isinstance(x, Formula) or x.bottom.is_one():
        return monomials(x)
    quotient, remainder = (monomials(polynomial(x.symbols, part)) for part in divmod(x.top, x.bottom))
    return quotient + [(c, over(monomial, x.denominator)) for c, monomial in remainder]


def constant_term(x: Number) -> Rational:
    """Of the quotient of its numerator by its denominator. So that of x + 1 is greater by 1."""
    return rational((x.top // x.bottom)[(0,) * len(x.symbols)]) if isinstance(x, Formula) else x


def factors(x: Number) -> Iterator[tuple[Number, int]]:
    """With their multiplicities, which are negative in the denominator."""
    if not isinstance(x, Formula):
        yield -1 if x < 0 else 1, 1
        for whole, direction in ((abs(int(x.numerator)), 1), (int(x.denominator), -1)):
            yield from ((int(prime), int(n) * direction) for prime, n in fmpz(whole).factor_smooth(15))
        return
    for part, direction in ((x.top, 1), (x.bottom, -1)):
        content, found = part.factor()
        yield from factors(rational(content**direction))
        yield from ((polynomial(x.symbols, factor), int(n) * direction) for factor, n in found)


def _raised(base: Number, times: Rational, monomial: Number) -> Number:
    """base^(times*monomial). A power of a power is one power."""
    match as_symbol(base):
        case Applied("exp", argument):
            return exp(argument * times * monomial)
        case Applied("sqrt", square) if signs(square) == POSITIVE:
            return power(square, over(times * monomial, 2))
        case Raised(inner, exponent) if signs(inner) == POSITIVE:
            return power(inner, exponent * times * monomial)
    if not isinstance(times, int) or abs(times) > limits.DEGREE:
        times, monomial = 1 if times > 0 else -1, monomial * abs(times)
    value = Raised(base, monomial).value
    return whole_power(value if times > 0 else over(1, value), abs(times))


def factorial(x: Number) -> Number:
    """Gamma(x + 1), for x > -1. By x! = x*(x - 1)!, its symbol has no whole constant term, if it can do without."""
    if not has_sign(x + 1, POSITIVE):
        raise Undefined("a factorial's argument is too small")
    if isinstance(x := normal(x), int):
        within_bits(x * (x.bit_length() - 2))
        return int(fmpz(1).rising(x))
    shift = int(fmpq(constant_term(x)).floor())
    if abs(shift) > limits.DEGREE or not has_sign(x - shift + 1, POSITIVE):
        shift = 0
    return Applied("factorial", x - shift).value * factorial_ratio(x - shift, shift)


def factorial_ratio(x: Number, shift: int) -> Number:
    """(x + shift)!/x!, where both are defined."""
    if shift < 0:
        return over(1, factorial_ratio(x + shift, -shift))
    limits.within(shift, limits.DEGREE, "as a degree")
    announce(shift * (1 + shift // 100))
    return product(x + n for n in range(1, shift + 1))


def rising(x: Number, count: Number) -> Number:
    """x(x + 1)...(x + count - 1), for x > 0 and a whole count that is not negative."""
    if not has_sign(x, POSITIVE):
        raise Undefined("a rising factorial starts at a number that is not positive")
    return factorial_ratio(x - 1, count) if isinstance(count, int) else over(factorial(x + count - 1), factorial(x - 1))


def choose(n: Number, k: Number) -> Number:
    """For whole numbers. It is 0 unless 0 <= k <= n."""
    if isinstance(n, int) and isinstance(k, int):
        within_bits(min(n, min(k, n - k) * n.bit_length()) if 0 <= k <= n else 0)
        return math.comb(n, k) if 0 <= k <= n else 0
    if isinstance(fewer := k if isinstance(k, int) else n - k, int):
        # The polynomial is zero from 0 up to there.
        is_possible = fewer >= 0 and has_sign(n, NONNEGATIVE)
        return over(factorial_ratio(n - fewer, fewer), factorial(fewer)) if is_possible else 0
    if has_sign(k, NEGATIVE) or has_sign(n - k, NEGATIVE):
        return 0
    return over(factorial(n), factorial(k) * factorial(n - k))


def sqrt(x: Number) -> Number:
    """Squares are taken out, so that what is left under the root is a whole number or a polynomial."""
    if has_sign(x := simplified(x), NEGATIVE):
        raise Undefined("a negative number has no square root")
    if not isinstance(x, Formula):
        return over(_sqrt_of_whole(int(x.numerator * x.denominator)), int(x.denominator))
    content, found = (x.top * x.bottom).factor_squarefree()
    parts = [(polynomial(x.symbols, factor), int(exponent)) for factor, exponent in found]
    outside = product(whole_power(part, exponent // 2) for part, exponent in parts)
    # Where the part that is taken out is zero, what is left may be negative.
    left = product([1 if content > 0 else -1, *(part for part, exponent in parts if exponent % 2)])
    if has_sign(left, NEGATIVE):
        return 0
    root = Applied("sqrt", left).value if isinstance(left, Formula) else 1
    return absolute(over(outside, x.denominator)) * sqrt(rational(abs(content))) * root


def _sqrt_of_whole(n: int) -> Number:
    """The squares of the primes below 2^15 are taken out, and what is left if that is a square."""
    outside, left = 1, fmpz(n)
    for factor, exponent in left.factor_smooth(15) if n else ():
        if factor < 2**15:
            outside, left = outside * int(factor) ** (exponent // 2), left // factor ** (exponent - exponent % 2)
    return outside * (int(left.isqrt()) if left.is_square() else Applied("sqrt", int(left)).value)


def exp(x: Number) -> Number:
    """Taken term by term, by exp(a + b) = exp(a)*exp(b)."""
    found = []
    for coefficient, monomial in _terms(simplified(x)):
        logarithm = next(
            (each for each in symbols_of(monomial) if isinstance(each, Applied) and each.function == "log"), None
        )
        if logarithm and (rest := over(monomial, logarithm.value)) != 1 and is_whole(rest):
            base, times = power(logarithm.argument, rest * coefficient), 1
        elif isinstance(coefficient, int) and abs(coefficient) <= limits.DEGREE:
            base, times = Applied("exp", monomial).value, coefficient
        else:
            times = 1 if has_sign(coefficient, POSITIVE) else -1
            base = Applied("exp", monomial * coefficient * times).value
        found.append(whole_power(base if times > 0 else over(1, base), abs(times)))
    return product(found)


def log(x: Number) -> Number:
    if not has_sign(x := simplified(x), POSITIVE):
        raise Undefined("only a positive number has a logarithm")
    found: Number = 0
    for factor, n in factors(x) if isinstance(x, Formula) else ():
        if (own := logarithm_of_power(factor)) is not None:
            found, x = found + n * own, x * power(factor, -n)
    return found if x == 1 else found + Applied("log", x).value


def logarithm_of_power(x: Number) -> Number | None:
    match as_symbol(x):
        case Applied("exp", argument):
            return argument
        case Raised(base, exponent) if signs(base) == POSITIVE:
            return exponent * log(base)
    return None


def normal_cdf(x: Number) -> Number:
    """Phi(-x) is written as 1 - Phi(x)."""
    x = simplified(x)
    leading = x.top.leading_coefficient() if isinstance(x, Formula) else x
    if leading < 0:
        return 1 - Applied("Phi", -x).value
    return Applied("Phi", x).value if leading else fmpq(1, 2)


FUNCTIONS: dict[str, Callable[[Number], Number]] = {"sqrt": sqrt, "exp": exp, "log": log, "Phi": normal_cdf}
_APPLIED = FUNCTIONS | {"factorial": factorial}


def at_value(x: Number, variable: Variable, value: Number) -> Number:
    """With a value put for a variable, also inside functions. Undefined if a divisor or an argument then fails."""
    return at_values(x, {variable: value})


def at_values(x: Number, values: Mapping[Variable, Number]) -> Number:
    """With values put for several variables at once."""
    if not isinstance(x, Formula) or variables_of(x).isdisjoint(values):
        return x
    return divide(*with_images(x, [_symbol_at(symbol, values) for symbol in x.symbols]))


class Binder(Compound):
    """A function's value in whose arguments a variable is bound."""

    def at(self, values: Mapping[Variable, Number]) -> Number:
        raise NotImplementedError

    def derivative(self, variable: Variable) -> Number:
        raise NotImplementedError


def _symbol_at(symbol: Symbol, values: Mapping[Variable, Number]) -> Number:
    if not isinstance(symbol, Compound) or symbol.variables.isdisjoint(values):
        return values.get(symbol, symbol.value) if isinstance(symbol, Variable) else symbol.value
    if isinstance(symbol, Binder):
        return symbol.at(values)
    arguments = [at_values(argument, values) for argument in symbol.arguments]
    if isinstance(symbol, Applied):
        return _APPLIED[symbol.function](*arguments)
    return power(*arguments) if isinstance(symbol, Raised) else symbol.rebuilt(arguments)


def with_images(x: Formula, images: Sequence[Number]) -> tuple[Number, Number]:
    """Its numerator and denominator, with a number in place of each symbol."""
    top, bottom = (
        total(c * product(map(whole_power, images, map(int, exponents))) for exponents, c in part.terms())
        for part in (x.top, x.bottom)
    )
    return top, bottom


def derivative(x: Number, variable: Variable) -> Number:
    """By the chain rule."""
    return total(slope(x, each) * _derivative(each, variable) for each in symbols_of(x) if variable in each.variables)


def _derivative(symbol: Symbol, variable: Variable) -> Number:
    if symbol is variable:
        return 1
    if isinstance(symbol, Binder):
        return symbol.derivative(variable)
    if isinstance(symbol, Raised):
        base, exponent = symbol.arguments
        rate = derivative(exponent, variable) * log(base) if variable in variables_of(exponent) else 0
        return symbol.value * (rate + exponent * divide(derivative(base, variable), base))
    if not isinstance(symbol, Applied) or symbol.function not in FUNCTIONS:
        raise Beyond("the kernel has no derivative of this function")
    argument = symbol.argument
    inner = derivative(argument, variable)
    if symbol.function == "exp":
        return inner * symbol.value
    if symbol.function == "Phi":
        return inner * over(exp(over(argument * argument, -2)), sqrt(2 * PI))
    return divide(inner, argument if symbol.function == "log" else 2 * symbol.value)


READERS: dict[str, Callable[[str, list[Number]], Number]] = {}
"""For the functions of a family. `distribution_functions` enters them, since they need this module."""


def read_rational(data: object) -> Rational:
    if not isinstance(data, str):
        raise Rejected("a step has something else where a numeral belongs")
    return read_numeral(data)


def read_number(data: object, variables: Mapping[str, Variable], symbols: Mapping[str, Symbol] = {}) -> Number:
    """A number in a step. It may use these variables, and these symbols by their text."""

    def other(part: object) -> Number:
        if symbols and canonical(part) in symbols:
            return symbols[canonical(part)].value
        match part:
            case ["name", str(name)] if name in variables:
                return variables[name].value
            case ["/", top, bottom]:
                return divide(read_number(top, variables, symbols), read_number(bottom, variables, symbols))
            case ["pi", "0"]:
                return PI
            case ["power", base, exponent]:
                return power(read_number(base, variables), read_number(exponent, variables))
            case [str(function), argument] if function in _APPLIED:
                return _APPLIED[function](read_number(argument, variables))
            case [str(word), str(family), *arguments] if word in READERS:
                return READERS[word](family, [read_number(each, variables) for each in arguments])
            case ["zero", numerals, low, high]:
                return _root([read_rational(x) for x in as_list(numerals)], read_rational(low), read_rational(high))
        raise Rejected("a step has something else where a number belongs")

    try:
        return read_polynomial(data, other)
    except Undefined as error:
        raise Rejected(f"a number in a step is undefined: {error}") from None


def _root(numbers: list[Rational], low: Rational, high: Rational) -> Number:
    """A polynomial that changes sign over an interval has a zero in it, and only one if Descartes' rule says so."""
    whole = [x for x in numbers if isinstance(x, int)]
    require(whole == numbers, "the polynomial of a zero needs whole coefficients")
    equation = fmpz_poly(whole)
    require(low < high and equation(low) * equation(high) < 0, "the polynomial does not change sign over the interval")
    box = Box.of({(n,): x for n, x in enumerate(whole) if x}, [Side("", low, high - low, True, False, False)])
    require(box.most_zeros() == 1, "the interval may hold more than one zero")
    return Root(tuple(whole), low, high).value
