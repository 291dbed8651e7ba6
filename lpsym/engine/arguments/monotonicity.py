"""Hints for the sign of a polynomial in powers, factorials, exponentials and logarithms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from lpsym.engine.arguments.estimates import changes_sign, is_nearer_zero, vanishes
from lpsym.engine.arguments.whole_cuts import has_open_sum
from lpsym.kernel.argument import Hint
from lpsym.kernel.errors import Undefined, Unproved
from lpsym.kernel.formulas import (
    Applied,
    Formula,
    Interval,
    Number,
    Raised,
    Symbol,
    Variable,
    Whole,
    coefficients,
    over,
    product,
    slope,
    substituted,
    symbols_of,
    variables_of,
    whole_power,
    with_older,
    write,
)
from lpsym.kernel.functions import at_value, derivative, factors
from lpsym.kernel.signs import NEGATIVE, POSITIVE, evident_signs, signs
from lpsym.kernel.sums.monotonicity import gathered, with_split_logarithms
from lpsym.kernel.sums.series import Summed
from lpsym.kernel.values import Range, Remainder

_LONGEST = 300
"""Terms of a polynomial."""


def _is_function(symbol: Symbol) -> bool:
    is_known = isinstance(symbol, Raised | Summed) or (isinstance(symbol, Applied) and symbol.function != "sqrt")
    return is_known and bool(symbol.variables)


def is_transcendental(x: Formula) -> bool:
    has_remainder = any(isinstance(variable, Remainder) for variable in variables_of(x))
    # A bound on the normal tail needs a limit at infinity, which no rule takes.
    has_tail = any(
        isinstance(symbol, Applied) and symbol.function == "Phi" and symbol.variables for symbol in x.symbols
    )
    return any(map(_is_function, x.symbols)) and len(x.top) <= _LONGEST and not (has_remainder or has_tail)


def fewer_logarithms(x: Formula) -> Iterator[Hint]:
    """If some cancel once each is written as those of its factors."""

    def count(y: Number) -> int:
        return sum(isinstance(symbol, Applied) and symbol.function == "log" for symbol in symbols_of(y))

    with suppress(Unproved, Undefined):
        if count(x) > 1 and count(with_split_logarithms(x)) < count(x):
            yield {"split": True}


def hints(x: Formula) -> Iterator[Hint]:
    """Those that are not seen to fail."""
    if changes_sign(x):
        return
    sums = [symbol for symbol in x.symbols if isinstance(symbol, Summed)]
    with suppress(Unproved, Undefined):
        if sums and gathered(x) != x:
            yield {"gather": True}
            return
    if has_open_sum(x):
        yield from _recurrences(x) if vanishes(x) else ()
        return
    for u, v in combinations(with_older(variables_of(x)), 2):
        if {u, v} <= set(x.symbols) and slope(x, u) == slope(x, v):
            yield {"total": [u.name, v.name]}
    bases = [symbol.base for symbol in x.symbols if isinstance(symbol, Raised)]
    if is_varying := any(map(variables_of, bases)):
        yield from _logarithms(x)
    for symbol in filter(_is_function, x.symbols):
        if isinstance(symbol, Applied) and symbol.function in ("exp", "log") and _gains_by_tangent(x, symbol):
            yield {"tangent": symbol.written}
    yield from (hint for hint, change in changes(x) if not changes_sign(change))
    if bases and not is_varying:
        yield from _logarithms(x)


def _gains_by_tangent(x: Formula, symbol: Applied) -> bool:
    """A bound helps only if, in place of the symbol, it takes the function towards zero and not past it."""
    y = symbol.argument
    bounds = [1 + y] if symbol.function == "exp" else [1 - over(1, y), y - 1]
    is_linear = max(coefficients(x, [symbol])) == (1,)
    return is_linear and any(is_nearer_zero(substituted(x, symbol, bound), x) for bound in bounds)


def _recurrences(x: Formula) -> Iterator[Hint]:
    """Zeilberger's algorithm for a recurrence of the first order: the ratio that cancels a sum."""
    ratio = Variable("ratio+", Interval(1, 2))
    for n in (each for each in _free_variables(x) if isinstance(each, Whole)):
        with suppress(Unproved, Undefined):
            if not (earlier := Range(n.interval.low, n.interval.high - 1)).is_empty:
                m = Whole(n.name, earlier.interval)
                change = gathered(at_value(x, n, m.value + 1) - ratio.value * at_value(x, n, m.value))
                weights = (slope(change, each) for each in symbols_of(change) if isinstance(each, Summed))
                if (rise := slope(weight := next(weights, change), ratio)) != 0:
                    yield {"induction": n.name, "ratio": write(ratio.value - over(weight, rise))}


def _free_variables(x: Formula) -> list[Variable]:
    variables = with_older(variables_of(x))
    return [
        each for each in variables if not any(each in with_older([other]) for other in variables if other is not each)
    ]


def _logarithms(x: Formula) -> Iterator[Hint]:
    parts = [c * monomial for monomial, c in _by_functions(x, list(filter(_is_function, x.symbols)))]
    if len(parts) == 2 and set(map(_evident, parts)) == {POSITIVE, NEGATIVE}:
        yield {"logarithms": write(next(part for part in parts if _evident(part) == POSITIVE))}


def _evident(x: Number) -> frozenset[int]:
    return evident_signs(x) if isinstance(x, Formula) else signs(x)


def _by_functions(x: Formula, functions: list[Symbol]) -> list[tuple[Number, Number]]:
    """Products of these symbols, each with its coefficient."""
    values = [symbol.value for symbol in functions]
    return [(product(map(whole_power, values, powers)), c) for powers, c in coefficients(x, functions).items()]


def changes(x: Formula) -> Iterator[tuple[Hint, Number]]:
    """Steps of induction and derivatives, each of which does away with a function or lowers its coefficient."""
    for variable in sorted(_free_variables(x), key=lambda each: not isinstance(each, Whole)):
        functions = [symbol for symbol in x.symbols if _is_function(symbol) and variable in symbol.variables]
        with suppress(Unproved, Undefined):
            is_smooth = all(isinstance(each, Applied) and each.function != "factorial" for each in functions)
            if isinstance(variable, Whole) and not is_smooth:
                yield from sorted(_steps(x, variable, _by_functions(x, functions)), key=_complexity)
            elif functions:
                yield from sorted(_derivatives(x, variable, _by_functions(x, functions)), key=_complexity)


def _complexity(candidate: tuple[Hint, Number]) -> int:
    """The terms of the factors that have functions."""
    parts = factors(candidate[1]) if isinstance(candidate[1], Formula) else ()
    return sum(len(x.top) - 1 for x, n in parts if n > 0 and isinstance(x, Formula) and is_transcendental(x))


def _steps(x: Formula, n: Whole, groups: list[tuple[Number, Number]]) -> Iterator[tuple[Hint, Number]]:
    following = at_value(x, n, n.value + 1)
    terms = [*(monomial for monomial, _ in groups), *(monomial * c for monomial, c in groups), *(c for _, c in groups)]
    for ratio in dict.fromkeys([1, *(over(at_value(term, n, n.value + 1), term) for term in terms)]):
        is_usable = not isinstance(ratio, Formula) or _evident(ratio.denominator) in (POSITIVE, NEGATIVE)
        if is_usable and signs(ratio) == POSITIVE:
            yield {"induction": n.name, "ratio": write(ratio)}, following - ratio * x


def _derivatives(x: Formula, variable: Variable, groups: list[tuple[Number, Number]]) -> Iterator[tuple[Hint, Number]]:
    terms = [*(monomial * c for monomial, c in groups), *(c for _, c in groups)]
    for divisor in dict.fromkeys([1, *(term for term in terms if variable in variables_of(term))]):
        if _evident(divisor) in (POSITIVE, NEGATIVE):
            yield {"derivative": variable.name, "over": write(divisor)}, derivative(over(x, divisor), variable)
