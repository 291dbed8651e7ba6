"""Factors and zeros of the kernel's polynomials."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import cast

from flint import fmpz_poly

from lpsym.engine.numbers import roots
from lpsym.engine.numbers.symbolic import as_symbol
from lpsym.kernel.formulas import (
    Applied,
    Formula,
    Number,
    Symbol,
    Variable,
    coefficients,
    is_polynomial_in,
    over,
    polynomial,
    reduced,
    slope,
    symbols_of,
    variables_of,
    with_older,
)
from lpsym.kernel.functions import log, read_number, sqrt
from lpsym.kernel.rationals import Rational, common_denominator, rational, write_rational
from lpsym.kernel.signs import NEGATIVE, POSITIVE, has_sign, is_zero

Factors = list[tuple[Number, int]]


def youngest(x: Number) -> Variable:
    return with_older(variables_of(x))[-1]


def factors_of(x: Formula, *, irreducible: bool) -> Factors:
    """Of a polynomial. The first is its constant factor."""
    content, found = x.top.factor() if irreducible else x.top.factor_squarefree()
    return [(rational(content), 1), *((polynomial(x.symbols, factor), int(power)) for factor, power in found)]


def in_powers_of(x: Number, symbol: Symbol) -> list[Number]:
    """The coefficients, from the constant one up."""
    found = coefficients(x, [symbol])
    return [found.get((power,), 0) for power in range(max(found, default=(0,))[0] + 1)]


def square_roots(x: Number) -> Iterator[Applied]:
    return (symbol for symbol in symbols_of(x) if isinstance(symbol, Applied) and symbol.function == "sqrt")


def conjugate(x: Number, root: Applied) -> Number:
    """a - b*root, for x = a + b*root. Their product is free of the root."""
    return 2 * in_powers_of(x, root)[0] - x


def zeros(x: Number, variable: Variable) -> list[Number]:
    """Values of a variable, in terms of older ones, among which are the zeros of x that can be found."""
    x = reduced(x.numerator) if isinstance(x, Formula) else x
    if not isinstance(x, Formula) or variable not in variables_of(x):
        return []
    return [zero for factor, _ in factors_of(x, irreducible=True) for zero in _zeros_of_factor(factor, variable)]


def _zeros_of_factor(x: Number, variable: Variable) -> Iterable[Number]:
    if variable not in variables_of(x):
        return []
    moving = [symbol for symbol in symbols_of(x) if variable in symbol.variables]
    if moving == [Applied("exp", variable.value)] and len(powers := in_powers_of(x, moving[0])) == 2:
        return (
            [log(level)] if not is_zero(powers[1]) and has_sign(level := over(-powers[0], powers[1]), POSITIVE) else []
        )
    if not is_polynomial_in(x, variable):
        root = next((root for root in square_roots(x) if variable in root.variables), None)
        return zeros(x * conjugate(x, root), variable) if root and len(in_powers_of(x, root)) == 2 else []
    powers = in_powers_of(x, variable)
    while powers and is_zero(powers[-1]):
        powers.pop()
    if len(powers) == 2:
        return [over(-powers[0], powers[1])]
    if len(powers) == 3:
        c, b, a = powers
        if has_sign(discriminant := b * b - 4 * a * c, NEGATIVE):
            return []
        return [over(-b + sign * sqrt(discriminant), 2 * a) for sign in (-1, 1)]
    if symbols_of(x) == (variable,):
        fractions = cast(list[Rational], powers)
        scale = common_denominator(fractions)
        return [read_number(data, {}) for data in _isolated(tuple(int(c * scale) for c in fractions))]
    # Between its turning points a polynomial is monotone, which the kernel can use whatever its constant term.
    derivative = slope(x, variable)
    return zeros(derivative, variable) if symbols_of(derivative) == (variable,) else []


@lru_cache(maxsize=256)
def _isolated(whole: tuple[int, ...]) -> list[object]:
    """The real zeros of an irreducible polynomial, written the same way each time, so that the kernel sees them as
    one."""
    if whole[-1] < 0:
        return _isolated(tuple(-c for c in whole))
    equation, numerals = fmpz_poly(list(whole)), [write_rational(c) for c in whole]
    bound = roots.root_bound(equation)
    found = [cast(roots.Root, as_symbol(zero)) for zero in roots.sign_table(equation, -bound, bound)[0]]
    for zero in found:
        zero.refine(24)
    return [["zero", numerals, write_rational(zero.low), write_rational(zero.high)] for zero in found]
