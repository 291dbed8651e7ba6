"""The rules for the sign of a polynomial in powers, factorials and other functions of its variables."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from ..argument import Hint, as_list, canonical
from ..bernstein import ANY_SIGN, Signs
from ..errors import Beyond, Rejected, Undefined, require
from ..formulas import (
    Applied,
    Formula,
    Interval,
    Number,
    Raised,
    Symbol,
    Variable,
    Whole,
    as_symbol,
    coefficients,
    over,
    symbols_of,
    symbols_within,
    total,
    variables_of,
    with_older,
)
from ..functions import absolute, at_value, derivative, divide, factors, log, power, read_number, with_images
from ..signs import NEGATIVE, NONZERO, POSITIVE, ZERO, compare, of_product, of_sum, signs
from ..values import Range


def _read(data: object, x: Formula) -> Number:
    variables = with_older(variables_of(x))
    symbols = {canonical(each.written): each for each in symbols_within(x) if each.variables <= set(variables)}
    return read_number(data, {variable.name: variable for variable in variables}, symbols)


def _free_variable(data: object, *numbers: Number) -> Variable:
    """One that can move while the others stay."""
    variables = with_older(variable for x in numbers for variable in variables_of(x))
    found = next((variable for variable in variables if variable.name == data), None)
    if found is None or any(found in with_older([other]) for other in variables if other is not found):
        raise Rejected("a step names no variable, or one that another's interval involves")
    return found


def _from_ends(x: Number, variable: Variable, changes: Signs) -> Signs:
    """For a function that moves in one direction. An end at which it is not defined says nothing."""
    require(not NONZERO <= changes, "the function may both rise and fall")
    interval, possible = variable.interval, ANY_SIGN
    for end, is_closed, away in ((interval.low, interval.low_closed, 1), (interval.high, interval.high_closed, -1)):
        if not isinstance(end, float):
            with suppress(Undefined, Beyond):
                moved = frozenset(away * sign for sign in changes) | (ZERO if is_closed else frozenset())
                possible &= of_sum(signs(at_value(x, variable, end)), moved)
    return possible


def by_induction(x: Formula, hint: Hint) -> Signs:
    """If r(n) > 0 and f(n + 1) - r(n)*f(n) keeps one sign, then f(n) over the product of the earlier r is monotone.
    If that difference is zero and f starts at zero, it stays there, whatever the sign of r."""
    ratio = _read(hint.get("ratio", "1"), x)
    n = _free_variable(hint.get("induction"), x, ratio)
    require(isinstance(n, Whole), "induction needs a whole variable")
    earlier = Range(n.interval.low, n.interval.high - 1)
    require(not earlier.is_empty, "induction needs two numbers")
    m = n.value if earlier.interval == n.interval else Whole(n.name, earlier.interval).value
    try:
        changes = signs(at_value(x, n, m + 1) - at_value(ratio * x, n, m))
        if signs(ratio) == POSITIVE:
            return _from_ends(x, n, changes)
        start = n.interval.low
        stays = changes == ZERO and not isinstance(start, float) and signs(at_value(x, n, start)) == ZERO
        require(stays, "the ratio of an induction may not be positive")
        return ZERO
    except Undefined:
        raise Rejected("the step of an induction is undefined") from None


def by_derivative(x: Formula, hint: Hint) -> Signs:
    """The mean value theorem, for f/g. A formula that is defined at an end of the interval is continuous there.
    A whole variable is first given all real values between its ends."""
    divisor = _read(hint.get("over", "1"), x)
    variable = _free_variable(hint.get("derivative"), x, divisor)
    try:
        quotient = divide(x, divisor)
        if isinstance(whole := variable, Whole):
            require(compare(whole.interval.low, whole.interval.high) < 0, "a derivative needs an interval")
            variable = Variable(whole.name, whole.interval)
            quotient = at_value(quotient, whole, variable.value)
        return of_product(signs(divisor), _from_ends(quotient, variable, signs(derivative(quotient, variable))))
    except Undefined:
        raise Rejected("a derivative is undefined") from None


def by_logarithms(x: Formula, hint: Hint) -> Signs:
    """For positive a and b, a - b has the sign of log(a/b). Powers that have one exponent share a logarithm."""
    a = _read(hint.get("logarithms"), x)
    require(signs(a) == signs(a - x) == POSITIVE, "only positive numbers are compared by their logarithms")
    bases: dict[Number, Number] = {}
    terms = []
    for factor, n in factors(over(a, a - x)):
        match as_symbol(factor):
            case Applied("exp", argument):
                terms.append(n * argument)
            case Raised(base, exponent) if signs(base) == POSITIVE:
                bases[exponent] = bases.get(exponent, 1) * power(base, n)
            case _:
                bases[1] = bases.get(1, 1) * power(factor, n)
    return signs(total([*terms, *(exponent * log(base) for exponent, base in bases.items())]))


def by_tangent(x: Formula, hint: Hint) -> Signs:
    """exp(y) >= 1 + y, and 1 - 1/y <= log(y) <= y - 1. Each is an equality only where the sides are 1, or 0."""
    symbol = next((each for each in x.symbols if each.written == hint.get("tangent")), None)
    terms = coefficients(x, [symbol]) if symbol else {}
    if not isinstance(symbol, Applied) or symbol.function not in ("exp", "log") or max(terms) != (1,):
        raise Rejected("a tangent replaces an exponential or a logarithm in which the polynomial is linear")
    y, possible = symbol.argument, ANY_SIGN
    bounds = [(1 + y, 1)] if symbol.function == "exp" else [(1 - over(1, y), 1), (y - 1, -1)]
    for bound, side in bounds:
        gap = frozenset(side * abs(sign) for sign in signs(y if symbol.function == "exp" else y - 1))
        possible &= of_sum(signs(terms.get((0,), 0) + terms[1,] * bound), of_product(signs(terms[1,]), gap))
    return possible


def by_total(x: Formula, hint: Hint) -> Signs:
    """A function of u + v takes no value that it does not take on the interval of that sum."""
    u, v = (_free_variable(name, x) for name in as_list(hint.get("total"), 2))
    first, second = u.interval, v.interval
    require(u is not v and not (isinstance(u, Whole) or isinstance(v, Whole)), "a total needs two real variables")
    ends = (first.low, second.low), (first.high, second.high)
    low, high = (a if isinstance(a, float) else b if isinstance(b, float) else a + b for a, b in ends)
    closed = first.low_closed and second.low_closed, first.high_closed and second.high_closed
    both = Variable(u.name, Interval(low, high, *closed))
    try:
        function = at_value(at_value(x, v, 0), u, both.value)
        require(at_value(function, both, u.value + v.value) == x, "the polynomial is no function of the total")
    except Undefined:
        raise Rejected("the polynomial is no function of the total") from None
    return signs(function)


def gathered(x: Number) -> Number:
    """Finite sums that end alike are added term by term, and summed again. After a step of induction, what then
    telescopes is the certificate of Wilf and Zeilberger (1990)."""
    from .ranges import sum_over
    from .series import Summed

    sums = [each for each in symbols_of(x) if isinstance(each, Summed) and each.index.interval.high_closed]
    indices = {each.index.interval: Whole(each.index.name, each.index.interval) for each in sums}
    summands: dict[Whole, Number] = dict.fromkeys(indices.values(), 0)
    rest: Number = x
    for exponents, coefficient in coefficients(x, sums).items():
        if sum(exponents) == 1:
            own = sums[exponents.index(1)]
            index = indices[own.index.interval]
            summands[index] += coefficient * at_value(own.summand, own.index, index.value)
            rest -= coefficient * own.value
    return rest + total(sum_over(summand, index) for index, summand in summands.items())


def with_split_logarithms(x: Formula) -> Number:
    """The logarithm of a product is the sum of those of its factors' absolute values, if each keeps one sign."""

    def split(symbol: Symbol) -> Number:
        parts = list(factors(symbol.argument)) if isinstance(symbol, Applied) and symbol.function == "log" else []
        if not parts or any(signs(factor) not in (POSITIVE, NEGATIVE) for factor, _ in parts):
            return symbol.value
        return total(n * log(absolute(factor)) for factor, n in parts)

    return over(*with_images(x, list(map(split, x.symbols))))


RULES: dict[str, Callable[[Formula, Hint], Signs]] = {
    "gather": lambda x, hint: signs(gathered(x)) if hint.get("gather") is True else ANY_SIGN,
    "total": by_total,
    "induction": by_induction,
    "derivative": by_derivative,
    "logarithms": by_logarithms,
    "tangent": by_tangent,
    "split": lambda x, hint: signs(with_split_logarithms(x)) if hint.get("split") is True else ANY_SIGN,
}
