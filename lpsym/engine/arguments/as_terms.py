"""The kernel's values as terms, factored as a person would write them."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import permutations
from typing import TypeAlias

from flint import fmpq

from lpsym.engine.arguments.polynomials import factors_of
from lpsym.kernel.formulas import (
    Applied,
    Formula,
    Number,
    Raised,
    Root,
    Symbol,
    Variable,
    Whole,
    coefficients,
    monomials,
    normal,
    over,
    product,
    simplified,
    symbols_of,
    variables_of,
    whole_power,
)
from lpsym.kernel.rationals import Rational, write_rational
from lpsym.kernel.signs import NONNEGATIVE, NONPOSITIVE, evident_signs
from lpsym.kernel.sums.series import Summed
from lpsym.kernel.values import Value
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import Term, apply, label, local, numeral

Names: TypeAlias = Mapping[Variable, Term]


def as_term(value: Value, names: Names) -> Term:
    """Call it while an argument is being followed. Raises Undecided for a value that has no expression."""
    match value:
        case bool():
            return apply("true" if value else "false")
        case str():
            return label(value)
        case tuple():
            return apply("entries", *(as_term(entry, names) for entry in value))
        case float():
            return apply("oo") if value > 0 else apply("negative", apply("oo"))
        case int() | fmpq():
            return numeral(write_rational(value))
        case Formula():
            x = simplified(value)
            forms = [_product(x, names), *([_sum(x, names)] if isinstance(x, Formula) and _has_powers(x) else [])]
            return min(forms, key=lambda form: len(str(form)))
    raise Undecided("this value has no expression")


def _has_powers(x: Formula) -> bool:
    """Whether it is a sum of several terms with powers, each of which may take in a part of the denominator."""
    powers = [symbol for symbol in symbols_of(x.numerator) if not isinstance(symbol, Variable)]
    return len(coefficients(x.numerator, powers)) > 1


def _as_symbol(x: Number) -> Symbol | None:
    return next((symbol for symbol in symbols_of(x) if symbol.value == x), None)


def _leading(x: Number) -> Rational:
    return x.top.leading_coefficient() if isinstance(x, Formula) else x


def _looks_negative(x: Number) -> bool:
    """For a polynomial: whether its opposite is the more natural one to write."""
    if isinstance(x, Formula) and (possible := evident_signs(x)) != {0}:
        if possible <= NONNEGATIVE or possible <= NONPOSITIVE:
            return possible <= NONPOSITIVE
        if all(isinstance(variable, Whole) for variable in variables_of(x)):
            return bool(_leading(x) < 0)
        terms = sorted(monomials(x), key=lambda term: term[1].top.total_degree() if isinstance(term[1], Formula) else 0)
        return bool(terms[0][0] < 0)
    return bool(_leading(x) < 0)


def _powers(x: Formula) -> tuple[Rational, dict[Number, Number], Number]:
    """A rational factor, the exponent of each base, and the argument of an exponential factor."""
    scale: Number = 1
    exponents: dict[Number, Number] = {}
    logarithm: Number = 0
    for part, direction in ((x.numerator, 1), (x.denominator, -1)):
        for factor, times in factors_of(part, irreducible=True) if isinstance(part, Formula) else ():
            symbol, exponent = _as_symbol(factor), times * direction
            if not isinstance(factor, Formula):
                scale = scale * (factor if direction > 0 else over(1, factor))
            elif isinstance(symbol, Raised):
                exponents[symbol.base] = normal(exponents.get(symbol.base, 0) + exponent * symbol.exponent)
            elif isinstance(symbol, Applied) and symbol.function == "exp":
                logarithm = logarithm + exponent * symbol.argument
            else:
                if not symbol and _looks_negative(factor):
                    factor, scale = -factor, scale * (-1) ** times
                exponents[factor] = normal(exponents.get(factor, 0) + exponent)
        if not isinstance(part, Formula):
            scale = scale * part
    return _leading(scale), exponents, logarithm


def _merged(exponents: dict[Number, Number]) -> dict[Number, Number]:
    """With one power for the bases that share an exponent, as in ((n - 1)/n)^t and (999/1000)^n."""
    bases: dict[Number, Number] = {}
    found: dict[Number, Number] = {}
    for base, exponent in exponents.items():
        if not isinstance(exponent, Formula):
            found[base] = exponent
            continue
        times = 1 if _as_symbol(exponent) else -1 if _looks_negative(exponent.numerator) else 1
        if not isinstance(base, Formula) and isinstance(lead := normal(_leading(exponent)), int):
            times *= abs(lead)
        unit = over(exponent, times)
        bases[unit] = bases.get(unit, 1) * whole_power(base if times > 0 else over(1, base), abs(times))
    for exponent, base in bases.items():
        is_reciprocal = (base.numerator if isinstance(base, Formula) else fmpq(base).numerator) == 1
        base, exponent = (over(1, base), -exponent) if is_reciprocal else (normal(base), exponent)
        found[base] = normal(found.get(base, 0) + exponent)
    return found


def _binomial_coefficients(exponents: dict[Number, Number], names: Names) -> list[tuple[Term, int]]:
    """Takes each n!/(k!*(n - k)!), or its reciprocal, out of the powers."""
    factorials = {
        symbol.argument: base
        for base in exponents
        if isinstance(symbol := _as_symbol(base), Applied) and symbol.function == "factorial"
    }
    found = []
    for (n, whole), (k, part) in permutations(factorials.items(), 2):
        rest = factorials.get(n - k)
        if rest is not None and _place(k) <= _place(n - k) and exponents[whole] in (1, -1):
            side = 1 if exponents[whole] == 1 else -1
            if (exponents[part], exponents[rest]) == ((-2 * side,) * 2 if part == rest else (-side,) * 2):
                exponents[whole] = exponents[part] = exponents[rest] = 0
                found.append((apply("choose", as_term(n, names), as_term(k, names)), side))
    return found


def _product(x: Number, names: Names) -> Term:
    if not isinstance(x, Formula):
        return as_term(x, names)
    scale, exponents, logarithm = _powers(x)
    factors = _binomial_coefficients(exponents, names)
    for base, exponent in sorted(_merged(exponents).items(), key=lambda pair: (_place(pair[1]), _place(pair[0]))):
        if exponent != 0:
            side = -1 if _looks_negative(exponent.numerator if isinstance(exponent, Formula) else exponent) else 1
            written = _sum(base, names) if isinstance(base, Formula) and base.denominator == 1 else as_term(base, names)
            factors.append(
                (written if exponent == side else apply("^", written, as_term(exponent * side, names)), side)
            )
    if logarithm != 0:
        factors.append((apply("exp", as_term(logarithm, names)), 1))
    above, below = ([term for term, own in factors if own == side] for side in (1, -1))
    top = _joined(int(scale.numerator), above)
    return apply("/", top, _joined(int(scale.denominator), below)) if below or scale.denominator > 1 else top


def _joined(coefficient: int, factors: list[Term]) -> Term:
    first, *others = factors if abs(coefficient) == 1 and factors else [numeral(abs(coefficient)), *factors]
    first = apply("negative", first) if coefficient < 0 else first
    return apply("*", first, *others) if others else first


def _sum(x: Formula, names: Names) -> Term:
    """Terms that have the same powers and other functions are taken together."""
    if symbol := _as_symbol(x):
        return _symbol(symbol, names)
    chosen = [symbol for symbol in symbols_of(x.numerator) if not (_has_powers(x) and isinstance(symbol, Variable))]
    chosen.sort(key=lambda symbol: _place(symbol.value))
    parts = []
    for exponents, coefficient in sorted(coefficients(x.numerator, chosen).items(), reverse=True):
        monomial = product(whole_power(symbol.value, n) for symbol, n in zip(chosen, exponents, strict=True))
        part = over(coefficient * monomial, x.denominator)
        is_negative = (_powers(part)[0] if isinstance(part, Formula) else part) < 0
        parts.append(apply("negative", _product(-part, names)) if is_negative else _product(part, names))
    if parts[0].op == "negative":
        parts.sort(key=lambda part: part.op == "negative")
    return apply("+", *parts) if parts[1:] else parts[0]


def _place(x: Number) -> tuple[int, ...]:
    """Short factors come first, and of the single ones the whole numbers, from the oldest on."""
    if not isinstance(x, Formula):
        return (0,)
    variable = min(variables_of(x), key=lambda each: each.age, default=None)
    is_plain = all(isinstance(symbol, Variable) for symbol in x.symbols)
    is_whole = all(isinstance(each, Whole) for each in variables_of(x))
    return (1, not is_plain, len(x.top), not is_whole, int(x.top.total_degree()), variable.age if variable else 0)


def _symbol(symbol: Symbol, names: Names) -> Term:
    match symbol:
        case Variable() if symbol in names:
            return names[symbol]
        case Applied("pi", _):
            return apply("pi")
        case Applied(function, argument):
            return apply(function, as_term(argument, names))
        case Raised(base, exponent):
            return apply("^", as_term(base, names), as_term(exponent, names))
        case Summed():
            raise Undecided("it is a sum with no closed form")
        case Root(whole, low, high):
            t = local("t")
            terms = (apply("*", numeral(c), apply("^", t, numeral(n))) for n, c in enumerate(whole) if c)
            return apply("root", apply("+", *terms), t, as_term(low, names), as_term(high, names))
    raise Undecided("this value has no expression")
