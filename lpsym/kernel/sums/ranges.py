"""Sums and products over a range of whole numbers whose ends are formulas, or infinite."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple, cast

from ..argument import Hint, as_count, as_fields, as_list, as_pairs, canonical, step
from ..cases import on_whole_pieces
from ..errors import Beyond, Rejected, Undefined, Unproved, require
from ..formulas import (
    Applied,
    Formula,
    Number,
    Raised,
    Symbol,
    Whole,
    as_symbol,
    coefficients,
    is_polynomial_in,
    over,
    product,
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
from ..functions import (
    at_value,
    divide,
    exp,
    factorial_ratio,
    factors,
    is_whole,
    power,
    read_number,
    rising,
    with_images,
)
from ..scopes import Scope
from ..signs import NEGATIVE, POSITIVE, ZERO, Unsettled, has_sign, is_zero, symbols_around
from ..terms import Term
from ..values import Range, as_number, contains
from .series import SERIES, Series, Summed, every_other, without_bounded


class Summing(NamedTuple):
    """The problem of the rule "sum"."""

    summand: Number
    variable: Whole


def summed(
    scope: Scope,
    term: Term,
    part: object,
    name: Term,
    numbers: Range,
    read: Callable[[Scope], Number],
    add_up: Callable[[Number, Number, Whole | None], Number] = lambda x, _, k: sum_over(x, k) if k else x,
) -> Number:
    """The sum of what is read as a name runs through a range. `add_up` gets it on each piece, with the name's value."""

    def is_zero_on(others: Range) -> bool:
        with suppress(Unproved, Undefined):
            return read(scope.with_values([(name, Whole(scope.new_name(name.text), others.interval).value)])) == 0
        return False

    def over_piece(inner: Scope, k: Whole | None) -> Number:
        try:
            return add_up(read(inner), inner.number(name), k)
        except Unsettled as failure:
            # If all terms but one are zero, it need not be known whether that one is the first or the last.
            only = _only_zero(failure, k) if k and inner[name] == k.value else None
            if only is None or not (is_zero_on(Range(-math.inf, only - 1)) and is_zero_on(Range(only + 1, math.inf))):
                raise
        is_inside = contains(cast(Whole, k).interval, only)
        return over_piece(scope.with_values([(name, only)]), None) if is_inside else 0

    return total(on_whole_pieces(scope, term, part, name, numbers, over_piece))


def _only_zero(failure: Unsettled, k: Whole) -> Number | None:
    """The whole number at which a linear equation in k holds, in terms of older variables."""
    x = failure.polynomial
    if failure.wanted != ZERO or not isinstance(rise := slope(x, k), int) or not rise:
        return None
    zero = k.value - over(x, rise)
    return zero if is_whole(zero) and all(variable.age < k.age for variable in variables_of(zero)) else None


def multiplied(
    scope: Scope, term: Term, part: object, name: Term, numbers: Range, read: Callable[[Scope], Number]
) -> Number:
    def over_piece(inner: Scope, index: Whole | None) -> Number:
        return product_over(read(inner), index) if index else read(inner)

    return product(on_whole_pieces(scope, term, part, name, numbers, over_piece))


def sum_over(summand: Number, k: Whole) -> Number:
    """The certificate splits the summand into multiples of classical series, sums that are left as they are, and a
    difference G(k + 1) - G(k), which telescopes (Gosper, 1978). An infinite sum must converge absolutely."""
    if summand == 0:
        return 0
    variables = with_older({k, *variables_of(summand)})
    if isinstance(k.interval.low, float) or any(k in with_older([each]) for each in variables if each is not k):
        raise Beyond("the kernel sums only from a first number, and one variable at a time")
    symbols = [symbol for symbol in symbols_around(summand) if symbol.variables <= set(variables)]
    known = {variable.name: variable for variable in variables}, {canonical(x.written): x for x in symbols}

    def read(data: object) -> Number:
        return read_number(data, *known)

    def fixed(data: object) -> Number:
        require(k not in variables_of(number := read(data)), "a series depends on the index of the sum")
        return number

    def check(hint: Hint) -> Number:
        if not hint:
            return _term_by_term(summand, k)
        parts, rest = [], summand
        for entry in map(as_fields, as_list(hint.get("series", []))):
            rest = rest - (multiple := read(entry.get("part")))
            series = _named(entry.get("name"), list(map(fixed, as_list(entry.get("of")))), entry.get("parity"))
            parts.append(_by_series(multiple, k, series, fixed(entry.get("shift"))))
        for data, shift in as_pairs(hint.get("left", [])):
            rest = rest - (left := read(data))
            parts.append(_left_as_it_is(left, k, fixed(shift)))
        return total([*parts, _telescoped(rest, k, read(hint.get("antidifference", "0")))])

    def guarded(hint: Hint) -> Number:
        try:
            return check(hint)
        except Undefined as error:
            # The summand itself is defined, so this is the hint's fault.
            raise Rejected(f"a part of a sum is undefined: {error}") from None

    def about() -> object:
        return {"of": write(summand), "over": k.name, "where": write_intervals(variables)}

    return step("sum", about, guarded, Summing(summand, k))


def _term_by_term(summand: Number, k: Whole) -> Number:
    low, high = as_number(k.interval.low), k.interval.high
    if isinstance(high, float) or not isinstance(count := high - low + 1, int):
        raise Beyond("the kernel has no closed form for a sum")
    return Series(partial(at_value, summand, k), lambda: 0).terms_from(low, count)


def shifted(x: Number, k: Whole) -> Number:
    """A formula that is x at k + 1, at each k but the last. There it may be undefined, so it is for identities only."""

    def image(symbol: Symbol) -> Number:
        match symbol:
            case Applied("factorial", argument) if isinstance(rise := shifted(argument, k) - argument, int):
                return symbol.value * factorial_ratio(argument, rise)
        return at_value(symbol.value, k, k.value + 1)

    if not isinstance(x, Formula):
        return x
    top, bottom = with_images(x, [image(symbol) for symbol in x.symbols])
    if bottom == 0:
        raise Undefined("a divisor is zero")
    return over(top, bottom)


def _telescoped(summand: Number, k: Whole, antidifference: Number) -> Number:
    """If f(k) = G(k + 1) - G(k) for a <= k < b, then f(a) + ... + f(b) = G(b) - G(a) + f(b). G was read on the whole
    range, so it has no pole there. Without an end, G must tend to 0."""
    difference = shifted(antidifference, k) - antidifference
    require(simplified(summand - difference) == 0, "the parts do not add up to the summand")
    first, last = at_value(antidifference, k, as_number(k.interval.low)), k.interval.high
    if not isinstance(last, float):
        return at_value(antidifference + summand, k, last) - first
    for _, term in terms_in(antidifference, k):
        _require_decay(term, k)
    return -first


def _named(name: object, arguments: list[Number], parity: object) -> Series:
    if not isinstance(name, str) or (name, len(arguments)) not in SERIES:
        raise Rejected("there is no such series")
    return (
        SERIES[name, len(arguments)](*arguments)
        if parity is None
        else every_other(name, arguments, as_count(parity, 1))
    )


def _by_series(multiple: Number, k: Whole, series: Series, shift: Number) -> Number:
    """The summand is a fixed multiple of the series' term number k + shift."""
    place = k.value + shift
    is_within = is_whole(shift) and not (Range(0, place).is_empty or Range(place, series.last).is_empty)
    require(is_within and (term := series.term(place)) != 0, "a sum runs past the ends of a series")
    scale = simplified(over(multiple, term))
    require(k not in variables_of(scale), "a part of a sum is not a multiple of the series")
    if isinstance(scale, Formula):
        scale = divide(scale.numerator, scale.denominator)
    return scale * _between(series, k, shift)


def _between(series: Series, k: Whole, shift: Number) -> Number:
    low, high = as_number(k.interval.low), k.interval.high
    return series.before(high if isinstance(high, float) else high + shift + 1) - series.before(low + shift)


def _left_as_it_is(summand: Number, k: Whole, shift: Number) -> Number:
    """As a combination of sums over j = k + shift from 0, so that equal sums get equal symbols."""
    require(is_whole(shift), "an index is shifted by a number that is not plainly whole")
    low, high = as_number(k.interval.low), k.interval.high
    if isinstance(start := low + shift, int) and start < 0 and not Range(-shift, high).is_empty:
        early = Series(partial(at_value, summand, k), lambda: 0).terms_from(low, -start)
        low = -shift
    else:
        require(not Range(0, start).is_empty, "a shifted index is negative")
        early = 0
    j = Whole(k.name, Range(low + shift, high if isinstance(high, float) else high + shift).interval)
    found = [early]
    for coefficient, term in terms_in(at_value(summand, k, j.value - shift), j):
        series = Series(partial(at_value, term, j), partial(_endless, term, j))
        stop = high if isinstance(high, float) else high + shift + 1
        found.append(coefficient * (series.before(stop) - series.before(low + shift)))
    return total(found)


def _endless(term: Number, j: Whole) -> Number:
    """By Raabe's test, terms add up absolutely if j times them decays. A bounded factor does not matter."""
    _require_decay(without_bounded(term, j) * j.value, j)
    return Summed.of(partial(at_value, term, j), j.interval.high)


def terms_in(x: Number, k: Whole) -> Iterator[tuple[Number, Number]]:
    """Pairs whose products add up to x: a number that is free of k, and a monomial over the factors of the denominator
    that involve k."""
    below = factors(x.denominator) if isinstance(x, Formula) else ()
    denominator = product(whole_power(factor, n) for factor, n in below if k in variables_of(factor))
    top = x * denominator
    moving = [symbol for symbol in symbols_of(top) if k in symbol.variables]
    for exponents, coefficient in coefficients(top, moving).items():
        yield coefficient, over(product(map(whole_power, (symbol.value for symbol in moving), exponents)), denominator)


def _require_decay(term: Number, k: Whole) -> None:
    """A term tends to 0, and its differences add up absolutely, if the ratio of each to the last is a rational function
    that tends to a number inside (-1, 1), or is 1 - c/k + ... with c > 0 (d'Alembert; Gauss, 1812)."""
    ratio = over(shifted(term, k), term)
    parts = (ratio.numerator, ratio.denominator) if isinstance(ratio, Formula) else (ratio, 1)
    if not all(is_polynomial_in(part, k) for part in parts):
        raise Beyond("the kernel tests only hypergeometric terms for convergence")
    top, bottom = (coefficients(part, [k]) for part in parts)
    (degree,) = max([*top, *bottom])
    if not is_zero(leading := bottom.get((degree,), 0)):
        limit = over(top.get((degree,), 0), leading)
        if has_sign(limit - 1, NEGATIVE) and has_sign(limit + 1, POSITIVE):
            return
        rate = over(bottom.get((degree - 1,), 0) - top.get((degree - 1,), 0), leading)
        if is_zero(limit - 1) and has_sign(rate, POSITIVE):
            return
    raise Beyond("a series does not converge absolutely")


def product_over(x: Number, k: Whole) -> Number:
    """Factor by factor. A linear one gives a rising factorial, and a power the sum of its exponents."""
    if isinstance(k.interval.low, float) or isinstance(k.interval.high, float):
        raise Beyond("the kernel has no infinite products")
    low, high = k.interval.low, k.interval.high
    count = high - low + 1

    def of_factor(factor: Number) -> Number:
        if k not in variables_of(factor):
            return power(factor, count)
        if is_polynomial_in(factor, k) and k not in variables_of(rise := slope(factor, k)):
            root = k.value - divide(factor, rise)
            if is_zero(k.value - root):
                return 0
            if has_sign(k.value - root, POSITIVE):
                return power(rise, count) * rising(low - root, count)
            return power(-rise, count) * rising(root - high, count)
        match as_symbol(factor):
            case Raised(base, exponent) if k not in variables_of(base):
                return power(base, sum_over(exponent, k))
            case Applied("exp", exponent):
                return exp(sum_over(exponent, k))
        raise Beyond("the kernel has no closed form for a product")

    return 0 if x == 0 else product(power(of_factor(factor), n) for factor, n in factors(x))
