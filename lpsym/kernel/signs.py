"""The rules for the sign of a formula, over all values of its variables.

Each rule narrows the signs that a polynomial may have. A comparison has an answer only if it is the same for all that
are left. Otherwise it is `Unsettled`, and the certificate should have cut a variable's interval.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import reduce
from typing import cast

from flint import fmpq

from . import limits
from .argument import Hint, as_count, as_list, as_pairs, canonical, remembered, step
from .balls import DEFAULT_BITS, MOST_BITS, ball, rational_bounds
from .bernstein import ANY_SIGN, Box, Side, Signs
from .errors import Beyond, Rejected, require
from .formulas import (
    Applied,
    Compound,
    Extended,
    Formula,
    Interval,
    Number,
    Raised,
    Symbol,
    Variable,
    Whole,
    coefficients,
    is_polynomial_in,
    over,
    product,
    read_polynomial,
    reduced,
    slope,
    substituted,
    symbols_of,
    symbols_within,
    total,
    variables_of,
    whole_power,
    with_older,
    write,
    write_intervals,
)
from .formulas import polynomial as as_polynomial
from .rationals import Rational

NEGATIVE, ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONPOSITIVE, NONZERO, NONNEGATIVE = NEGATIVE | ZERO, NEGATIVE | POSITIVE, ZERO | POSITIVE

_INCREASING: dict[str, tuple[Rational | float, int, Rational, Rational | float]] = {
    "sqrt": (0, 0, 0, math.inf),
    "exp": (0, 0, 1, math.inf),
    "log": (-math.inf, 1, 0, math.inf),
    "Phi": (0, 0, fmpq(1, 2), 1),
}
"""Strictly increasing functions: the infimum, a point, the value at that point, and the supremum."""


RULES: dict[str, Callable[[Formula, Hint], Signs]] = {}
"""Those that put values into functions, which themselves need signs. So `verdicts` enters them."""


class Unsettled(Beyond):
    def __init__(self, polynomial: Formula, wanted: Signs = ZERO) -> None:
        names = ", ".join(variable.name for variable in with_older(variables_of(polynomial)))
        super().__init__(f"the sign of {f'a function of {names}' if names else 'a number'} is not established")
        self.polynomial, self.wanted = polynomial, wanted


def has_sign(x: Number, wanted: Signs) -> bool:
    """True if x has one of these signs at all values of its variables, and False if at none."""
    if not isinstance(x, Formula):
        return (x > 0) - (x < 0) in wanted
    opposite = of_product(wanted, NEGATIVE)
    if wanted != opposite and not _settled(x.denominator, POSITIVE, among=NONZERO):
        wanted = opposite
    return _settled(x.numerator, wanted, among=ANY_SIGN)


def is_zero(x: Number) -> bool:
    return has_sign(x, ZERO)


def compare(x: Extended, y: Extended) -> int:
    """The sign of x - y."""
    if isinstance(x, float) or isinstance(y, float):
        first, second = (end if isinstance(end, float) else 0.0 for end in (x, y))
        return (first > second) - (first < second)
    difference = x - y
    return 0 if is_zero(difference) else 1 if has_sign(difference, POSITIVE) else -1


def _settled(polynomial: Number, wanted: Signs, among: Signs) -> bool:
    polynomial = reduced(polynomial)
    if not isinstance(polynomial, Formula):
        return has_sign(polynomial, wanted)
    for rule in (evident_signs, signs):
        possible = rule(polynomial) & among
        if possible <= wanted or possible.isdisjoint(wanted):
            return possible <= wanted
    raise Unsettled(polynomial, wanted)


def signs(x: Number) -> Signs:
    """The signs that are left when the certificate has had its say."""
    if isinstance(x, Formula) and x.denominator != 1:
        return of_product(signs(x.numerator), signs(x.denominator) - ZERO)
    polynomial = reduced(x)
    if not isinstance(polynomial, Formula):
        return frozenset({(polynomial > 0) - (polynomial < 0)})
    if len(evident := evident_signs(polynomial)) == 1 or _is_linear(polynomial):
        return evident

    def about() -> object:
        return {"of": write(polynomial), "where": write_intervals(variables_of(polynomial))}

    def check(hint: Hint) -> Signs:
        return evident & by_hint(polynomial, hint)

    # A step that leads back to its own question learns only what is evident.
    return remembered(("signs", polynomial), lambda: step("sign", about, check, polynomial), meanwhile=evident)


def evident_signs(polynomial: Formula) -> Signs:
    """What needs no step in a certificate."""
    return remembered(("evident", polynomial), lambda: _evident(polynomial))


def _evident(x: Formula) -> Signs:
    if _is_linear(x):
        least, greatest = _extreme(x, -1), _extreme(x, 1)
        return frozenset(range((least > 0) - (least < 0), (greatest > 0) - (greatest < 0) + 1))
    if any(isinstance(variable, Whole) for variable in variables_of(x)):
        content, factors = x.top.factor()
        if len(factors) > 1 or factors[0][1] > 1:
            parts = [(cast(Formula, as_polynomial(x.symbols, factor)), int(n)) for factor, n in factors]
            powers = (frozenset(sign**n for sign in evident_signs(part)) for part, n in parts)
            return reduce(of_product, powers, POSITIVE if content > 0 else NEGATIVE)
    return _by_enclosure(x, DEFAULT_BITS, None)


def _is_linear(x: Extended) -> bool:
    """Whether it is of degree 1 in whole variables, as are their ends."""
    if not isinstance(x, Formula):
        return True
    return x.top.total_degree() == 1 and x.bottom.is_one() and all(map(_has_linear_ends, x.symbols))


def _has_linear_ends(symbol: Symbol) -> bool:
    return isinstance(symbol, Whole) and remembered(
        ("linear", symbol), lambda: _is_linear(symbol.interval.low) and _is_linear(symbol.interval.high)
    )


def _extreme(x: Formula, direction: int) -> Rational | float:
    """A linear function is greatest, or least, with its youngest variable at an end. Then it is linear again."""
    rises: dict[Whole, Rational] = {}
    found: Rational = 0
    end: Extended = x
    weight: Rational = 1
    while not isinstance(end, float):
        terms = end.top.coeffs() if isinstance(end, Formula) else [end]
        for symbol, rise in zip(cast("tuple[Whole, ...]", symbols_of(end)), terms, strict=False):
            rises[symbol] = rises.get(symbol, 0) + weight * rise
        found += weight * sum(terms[len(symbols_of(end)) :])
        if not (moving := [variable for variable, rise in rises.items() if rise]):
            return found
        variable = max(moving, key=lambda each: each.age)
        weight = rises.pop(variable)
        end = variable.interval.high if weight * direction > 0 else variable.interval.low
    return direction * math.inf


def by_hint(polynomial: Formula, hint: Hint) -> Signs:
    bits = max(DEFAULT_BITS, as_count(hint.get("bits", 0), MOST_BITS))
    if "sum" in hint:
        return _by_identity(polynomial, hint.get("multiplier", "1"), hint["sum"])
    if "monotone" in hint:
        return _by_monotonicity(polynomial)
    if "descartes" in hint:
        return _by_counting_zeros(polynomial, bits, hint["descartes"])
    for key, rule in RULES.items():
        if key in hint:
            return rule(polynomial, hint)
    return _by_enclosure(polynomial, bits, hint.get("subdivision")) if hint else ANY_SIGN


def of_product(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def of_sum(first: Signs, second: Signs) -> Signs:
    """Terms of opposite signs may add up to anything. Otherwise a sum has the sign of a term that is not zero."""
    return ANY_SIGN if -1 in of_product(first, second) else frozenset(a or b for a in first for b in second)


def _by_enclosure(polynomial: Formula, bits: int, subdivision: object) -> Signs:
    """A polynomial's values lie in its ball, and between its least and greatest Bernstein coefficients on any boxes
    that cover the values of its symbols."""
    if isinstance(sign := polynomial.symbols[0], Raised) and sign.base == -1 and polynomial == sign.value:
        return NONZERO
    enclosure = ball(polynomial, bits)
    if enclosure > 0 or enclosure < 0:
        return POSITIVE if enclosure > 0 else NEGATIVE
    if not variables_of(polynomial) or (boxed := on_box(polynomial, bits)) is None:
        return ANY_SIGN
    box, factor = boxed
    return of_product(factor, frozenset().union(*(piece.signs() for piece in box.pieces(subdivision))))


def on_box(polynomial: Formula, bits: int) -> tuple[Box, Signs] | None:
    """A polynomial on a box that takes all of its values, but for a factor that has these signs."""
    x: Number = polynomial
    while moving := [symbol for symbol in symbols_of(x) if isinstance(symbol, Variable) and _has_moving_ends(symbol)]:
        variable = max(moving, key=lambda each: each.age)
        x = substituted(x, variable, _from_fixed_interval(variable))
        if isinstance(x, Formula) and x.denominator != 1:
            boxed = on_box(x.numerator, bits) if isinstance(x.numerator, Formula) else None
            return boxed and (boxed[0], of_product(boxed[1], signs(x.denominator) - ZERO))
    sides = [_side(symbol, bits) for symbol in symbols_of(x)]
    if not sides or None in sides:
        return None
    terms = cast(dict[tuple[int, ...], Rational], coefficients(x, symbols_of(x)))
    return Box.of(terms, [side for side in sides if side]), POSITIVE


def _has_moving_ends(variable: Variable) -> bool:
    return bool(variables_of(variable.interval.low) or variables_of(variable.interval.high))


def _from_fixed_interval(variable: Variable) -> Number:
    """All values of a variable whose ends move, as a formula in a new one whose ends do not."""
    interval = variable.interval
    low, high = interval.low, interval.high
    if isinstance(low, float) and not isinstance(high, float):
        return high - Variable(variable.name, Interval(0, math.inf, interval.high_closed)).value
    if isinstance(high, float) and not isinstance(low, float):
        return low + Variable(variable.name, Interval(0, math.inf, interval.low_closed)).value
    share = Variable(variable.name, Interval(0, 1, interval.low_closed, interval.high_closed)).value
    return cast(Number, low) * (1 - share) + cast(Number, high) * share


def _side(symbol: Symbol, bits: int) -> Side | None:
    """An interval with rational ends that holds all values of a symbol. None for the whole line."""
    if isinstance(symbol, Variable):
        interval = symbol.interval
    elif isinstance(symbol, Compound) and (symbol.variables or not isinstance(symbol, Applied)):
        interval = _image(symbol)
    else:
        interval = Interval(symbol.value, symbol.value, True, True)
    name = symbol.name if isinstance(symbol, Variable) else ""
    low, high = _outer_end(interval.low, bits, 0), _outer_end(interval.high, bits, 1)
    if low is not None and high is not None:
        return Side(name, low, high - low, True, interval.low_closed, interval.high_closed) if low < high else None
    if low is not None:
        return Side(name, low, 1, False, interval.low_closed, False)
    return None if high is None else Side(name, high, -1, False, interval.high_closed, False)


def _outer_end(end: Extended, bits: int, which: int) -> Rational | None:
    if isinstance(end, Formula):
        bounds = rational_bounds(end, bits)
        return bounds[which] if bounds else None
    return None if isinstance(end, float) else end


def _image_of_power(base: Number, exponent: Number) -> Interval:
    """A power of a number that is not negative is on the side of 1 that (base - 1)*exponent is of 0."""
    if -1 in signs(base):
        return Interval(-1, 1, True, True) if base == -1 else Interval(-math.inf, math.inf)
    growth = of_product(signs(base - 1), signs(exponent))
    if -1 not in growth:
        return Interval(1, math.inf, low_closed=0 in growth)
    return Interval(0, math.inf if 1 in growth else 1, 0 in signs(base), 1 not in growth and 0 in growth)


def _image(value: Compound) -> Interval:
    """An increasing function stays on one side of its value at a point, if its argument stays on that side."""
    if isinstance(value, Raised):
        return _image_of_power(*value.arguments)
    if not isinstance(value, Applied):
        return value.image
    if value.function == "factorial":
        return Interval(0, math.inf)
    least, point, at_point, greatest = _INCREASING[value.function]
    possible = signs(value.argument - point) & (NONNEGATIVE if value.function == "sqrt" else ANY_SIGN)
    if -1 not in possible:
        return Interval(at_point, greatest, low_closed=0 in possible)
    return Interval(least, greatest) if 1 in possible else Interval(least, at_point, high_closed=0 in possible)


def _by_identity(polynomial: Formula, multiplier: object, summands: object) -> Signs:
    """If m*f is a sum of products of powers, and m is nowhere zero, then the signs of the factors limit those of f.

    A factorisation is the case of one product, and a sum of squares that of even powers. Products of the distances to
    the ends of intervals give the representations of Handelman (1988) and Schmuedgen (1991).
    """
    known = {canonical(symbol.written): symbol for symbol in symbols_around(polynomial)}

    def symbol(data: object) -> Number:
        if canonical(data) not in known:
            raise Rejected("a factor has a symbol that the polynomial does not involve")
        return known[canonical(data)].value

    scale = read_polynomial(multiplier, symbol)
    products = [
        [(read_polynomial(base, symbol), as_count(exponent, limits.DEGREE)) for base, exponent in as_pairs(summand)]
        for summand in as_list(summands)
    ]
    whole = total(product(whole_power(*power) for power in powers) for powers in products)
    require(reduced(whole - scale * polynomial) == 0, "the products do not add up to the polynomial")
    require(0 not in signs(scale), "the multiplier may be zero")
    parts = (reduce(of_product, (_of_power(*power) for power in powers), POSITIVE) for powers in products)
    return of_product(signs(scale), reduce(of_sum, parts, ZERO))


def symbols_around(polynomial: Number) -> Iterable[Symbol]:
    yield from symbols_within(polynomial)
    for variable in with_older(variables_of(polynomial)):
        yield from (*symbols_of(variable.interval.low), *symbols_of(variable.interval.high))


def _of_power(base: Number, exponent: int) -> Signs:
    return frozenset(sign**exponent for sign in signs(base))


def _by_monotonicity(polynomial: Formula) -> Signs:
    """The mean value theorem: where the derivative in the youngest variable keeps one sign, the values lie between
    those at the ends of its interval. If the derivative is never zero, the value at an open end is not reached."""
    require(variables_of(polynomial), "only a function of a variable can be monotone")
    variable = with_older(variables_of(polynomial))[-1]
    require(is_polynomial_in(polynomial, variable), "a monotone function must be a polynomial in its variable")
    # A sign may hold at whole numbers alone, so there the difference takes the place of the derivative.
    is_whole, interval = isinstance(variable, Whole), variable.interval
    derivative = signs(
        substituted(polynomial, variable, variable.value + 1) - polynomial if is_whole else slope(polynomial, variable)
    )
    require(not NONZERO <= derivative, "the derivative may change its sign")
    direction = 1 if 1 in derivative else -1
    possible = ANY_SIGN
    for end, is_closed, away in (
        (interval.low, interval.low_closed, direction),
        (interval.high, interval.high_closed, -direction),
    ):
        if not isinstance(end, float):
            change = frozenset({away, 0} if is_closed or 0 in derivative else {away})
            possible &= of_sum(signs(substituted(polynomial, variable, end)), change)
    return possible


def _by_counting_zeros(polynomial: Formula, bits: int, subdivision: object) -> Signs:
    """Descartes' rule bounds the number of zeros in a slightly wider interval with rational ends. If the irrational
    ends of the variable's own interval account for all of them, the polynomial has one sign between those ends."""
    variable = polynomial.symbols[0]
    if not isinstance(variable, Variable) or polynomial.symbols[1:] or _has_moving_ends(variable):
        raise Rejected("zeros are counted only for a polynomial in one variable with fixed ends")
    boxed, interval = on_box(polynomial, bits), variable.interval
    if boxed is None:
        raise Rejected("zeros are not counted on the whole line")
    pieces = list(boxed[0].pieces(subdivision))
    most = sum(piece.most_zeros() for piece in pieces) + sum(piece.is_zero_at_start() for piece in pieces[1:])
    possible = signs(substituted(polynomial, variable, inside(interval)))
    for end, is_closed, which in ((interval.low, interval.low_closed, 0), (interval.high, interval.high_closed, 1)):
        if not isinstance(end, float):
            at_end, outer = signs(substituted(polynomial, variable, end)), _outer_end(end, bits, which)
            is_within = outer is not None and 0 not in signs(end - outer)
            if at_end == ZERO and is_within:
                most -= 1
            possible |= at_end if is_closed else frozenset()
    require(most <= 0, "the polynomial may have a zero inside the interval")
    return possible


def inside(interval: Interval) -> Number:
    """A point strictly between the ends."""
    low, high = interval.low, interval.high
    if isinstance(low, float):
        return 0 if isinstance(high, float) else high - 1
    return low + 1 if isinstance(high, float) else over(low + high, 2)
