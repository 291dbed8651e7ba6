"""Division, powers and the other functions of numbers. Each first checks that its argument is in its domain."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from flint import fmpq, fmpz, fmpz_poly

from . import limits
from .argument import Hint, as_list, step
from .bernstein import Box, Side
from .errors import Beyond, Rejected, Undefined, require
from .formulas import (
    Applied,
    Formula,
    Number,
    Root,
    Symbol,
    Variable,
    coefficients,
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
    write,
    write_intervals,
)
from .rationals import Rational, rational, read_numeral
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


def floor(x: Number) -> int:
    """The certificate gives the whole number k, and k <= x < k + 1 is checked."""
    if not isinstance(x, Formula):
        return int(x.numerator // x.denominator)

    def check(hint: Hint) -> int:
        whole = read_rational(hint.get("is"))
        if not (isinstance(whole, int) and has_sign(x - whole, NONNEGATIVE) and has_sign(x - whole - 1, NEGATIVE)):
            raise Rejected("this is not the floor of the number")
        return whole

    return step("floor", lambda: {"of": write(x), "where": write_intervals(variables_of(x))}, check, x)


def power(base: Number, exponent: Number) -> Number:
    """b^e is exp(e*log(b)) for b > 0, and 0^e depends only on the sign of e."""
    if isinstance(exponent, int):
        return whole_power(base, exponent) if exponent >= 0 else whole_power(divide(1, base), -exponent)
    if has_sign(base, NEGATIVE):
        raise Beyond("the kernel takes a negative number only to a power that is plainly whole")
    if isinstance(exponent, fmpq) and exponent.denominator == 2:
        return power(sqrt(base), int(exponent.numerator))
    if is_zero(base):
        return power(0, compare(exponent, 0))
    return exp(exponent * log(base))


def sqrt(x: Number) -> Number:
    """Squares are taken out, so that what is left under the root is a whole number or a polynomial."""
    if has_sign(x := simplified(x), NEGATIVE):
        raise Undefined("a negative number has no square root")
    if not isinstance(x, Formula):
        return over(_sqrt_of_whole(int(x.numerator * x.denominator)), int(x.denominator))
    content, factors = (x.top * x.bottom).factor_squarefree()
    parts = [(polynomial(x.symbols, factor), int(exponent)) for factor, exponent in factors]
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
    if isinstance(x := simplified(x), Formula) and x.denominator != 1:
        return Applied("exp", x).value
    symbols, factors = symbols_of(x), []
    for exponents, coefficient in coefficients(x, symbols).items():
        monomial = product(whole_power(symbol.value, n) for symbol, n in zip(symbols, exponents, strict=True))
        if isinstance(coefficient, int) and abs(coefficient) <= limits.DEGREE:
            base, times = Applied("exp", monomial).value, coefficient
        else:
            times = 1 if has_sign(coefficient, POSITIVE) else -1
            base = Applied("exp", monomial * coefficient * times).value
        factors.append(whole_power(base if times > 0 else over(1, base), abs(times)))
    return product(factors)


def log(x: Number) -> Number:
    if not has_sign(x := simplified(x), POSITIVE):
        raise Undefined("only a positive number has a logarithm")
    return 0 if x == 1 else Applied("log", x).value


def normal_cdf(x: Number) -> Number:
    """Phi(-x) is written as 1 - Phi(x)."""
    x = simplified(x)
    leading = x.top.leading_coefficient() if isinstance(x, Formula) else x
    if leading < 0:
        return 1 - Applied("Phi", -x).value
    return Applied("Phi", x).value if leading else fmpq(1, 2)


FUNCTIONS: dict[str, Callable[[Number], Number]] = {"sqrt": sqrt, "exp": exp, "log": log, "Phi": normal_cdf}


def at_value(x: Number, variable: Variable, value: Number) -> Number:
    """With a value put for a variable, also inside functions. Undefined if a divisor or an argument then fails."""
    if not isinstance(x, Formula) or variable not in variables_of(x):
        return x

    def image(symbol: Symbol) -> Number:
        if isinstance(symbol, Applied) and variable in symbol.variables:
            return FUNCTIONS[symbol.function](at_value(symbol.argument, variable, value))
        return value if symbol is variable else symbol.value

    images = [image(symbol) for symbol in x.symbols]
    top, bottom = (
        total(c * product(map(whole_power, images, map(int, exponents))) for exponents, c in part.terms())
        for part in (x.top, x.bottom)
    )
    return divide(top, bottom)


def derivative(x: Number, variable: Variable) -> Number:
    """By the chain rule."""
    return total(slope(x, each) * _derivative(each, variable) for each in symbols_of(x) if variable in each.variables)


def _derivative(symbol: Symbol, variable: Variable) -> Number:
    if not isinstance(symbol, Applied):
        return 1
    argument = symbol.argument
    inner = derivative(argument, variable)
    if symbol.function == "exp":
        return inner * symbol.value
    if symbol.function == "Phi":
        return inner * over(exp(over(argument * argument, -2)), sqrt(2 * PI))
    return divide(inner, argument if symbol.function == "log" else 2 * symbol.value)


def read_rational(data: object) -> Rational:
    if not isinstance(data, str):
        raise Rejected("a step has something else where a numeral belongs")
    return read_numeral(data)


def read_number(data: object, variables: Mapping[str, Variable]) -> Number:
    """A number in a step. It may use these variables."""

    def other(part: object) -> Number:
        match part:
            case ["name", str(name)] if name in variables:
                return variables[name].value
            case ["/", top, bottom]:
                return divide(read_number(top, variables), read_number(bottom, variables))
            case ["pi", "0"]:
                return PI
            case [str(function), argument] if function in FUNCTIONS:
                return FUNCTIONS[function](read_number(argument, variables))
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
