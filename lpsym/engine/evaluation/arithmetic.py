"""The meaning of operators, comparisons and the functions of numbers."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from flint import fmpq, fmpz

from lpsym.engine.calculus import series
from lpsym.engine.evaluation import whole_numbers
from lpsym.engine.evaluation.compiler import (
    Compiled,
    blamed,
    compiled,
    conditional,
    from_terms,
    from_values,
    numeric,
)
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import (
    UnlistedSize,
    WholeNumbers,
    as_integer,
    as_number,
    as_real,
    contains,
    equal,
    has_unlisted,
    signed,
)
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.balls import enclosure, ends
from lpsym.engine.numbers.cells import Cell, Interval
from lpsym.engine.numbers.enclosed import Enclosed
from lpsym.engine.numbers.intervals import Number, NumberRange, range_image, range_power, range_quotient
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Real,
    Symbolic,
    in_pairs,
    variables_of,
)
from lpsym.statements.errors import InvalidInput, Undecided, Undefined
from lpsym.statements.rationals import digits_and_unit, within_digits
from lpsym.statements.terms import Term

ORDERS: dict[str, tuple[Callable[[int, int], bool], int]] = {
    "<": (operator.lt, NEGATIVE),
    "<=": (operator.le, NONPOSITIVE),
    ">": (operator.gt, POSITIVE),
    ">=": (operator.ge, NONNEGATIVE),
}


def named_value_meaning(term: Term) -> Compiled:
    values: dict[str, Value] = {"true": True, "false": False, "pi": irrationals.PI, "oo": math.inf}
    value = values[term.op]
    return lambda _: value


def sum_meaning(term: Term) -> Compiled:
    if len(term.args) == 2 and term.args[1].op == "negative":
        left, right = numeric(term.args[0]), numeric(term.args[1].args[0])
        return lambda scope: left(scope) - right(scope)
    return _folded(operator.add, term)


def product_meaning(term: Term) -> Compiled:
    return _folded(operator.mul, term)


def _folded(combine: Callable[[Number, Number], Number], term: Term) -> Compiled:
    first, *rest = map(numeric, term.args)
    if len(rest) == 1:
        second = rest[0]
        return lambda scope: combine(first(scope), second(scope))

    def fold(scope: Scope) -> Value:
        result = first(scope)
        for part in rest:
            result = combine(result, part(scope))
        return result

    return (lambda scope: in_pairs(combine, [part(scope) for part in (first, *rest)])) if len(rest) > 16 else fold


def negative_meaning(term: Term) -> Compiled:
    part = compiled(term.args[0])
    return blamed(term, lambda scope: -(x if type(x := part(scope)) is float else as_number(x)))


def quotient_meaning(term: Term) -> Compiled:
    left, right = map(numeric, term.args)
    return blamed(term, lambda scope: divide(scope.cell, left(scope), right(scope)))


def divide(cell: Cell, dividend: Number, divisor: Number) -> Number:
    if type(dividend) is NumberRange or type(divisor) is NumberRange:
        return range_quotient(dividend, divisor)
    return cell.divide(dividend, divisor)


def power_meaning(term: Term) -> Compiled:
    left, right = map(numeric, term.args)

    def power(scope: Scope) -> Value:
        base, exponent = left(scope), right(scope)
        if type(exponent) is int and type(base) is int and 0 <= exponent <= 2 and -(2**64) < base < 2**64:
            whole: int = base**exponent
            return whole
        if type(base) is fmpq and type(exponent) is int and exponent == 2 and base.height_bits() < 64:
            return base * base
        if type(base) is NumberRange or type(exponent) is NumberRange:
            return range_power(base, exponent)
        return whole_numbers.power(scope.cell, base, exponent)

    return blamed(term, power)


def order_meaning(term: Term) -> Compiled:
    left, right = map(compiled, term.args)
    plainly, signs = ORDERS[term.op]

    def compare(scope: Scope) -> bool:
        a, b = left(scope), right(scope)
        if type(a) is int and type(b) is int:
            return plainly(a, b)
        try:
            return signed(scope.cell, a, b, signs)
        except InvalidInput as error:
            error.term = error.term or term
            raise

    return compare


def equality_meaning(term: Term) -> Compiled:
    left, right = map(compiled, term.args)
    wanted = term.op == "=="
    return blamed(term, lambda scope: equal(scope.cell, left(scope), right(scope)) == wanted)


def rounding_interval(numeral: Term) -> Interval:
    """The numbers within half a unit of a numeral's last printed digit."""
    digits, unit = digits_and_unit(numeral.text)
    return Interval((digits - fmpq(1, 2)) * unit, (digits + fmpq(1, 2)) * unit, True, True)


def as_printed_meaning(term: Term) -> Compiled:
    left, (low, high, *_) = compiled(term.args[0]), rounding_interval(term.args[1])

    def rounds_to(scope: Scope) -> bool:
        value = left(scope)
        return signed(scope.cell, value, low, NONNEGATIVE) and signed(scope.cell, value, high, NONPOSITIVE)

    return blamed(term, rounds_to)


@from_values
def membership_meaning(cell: Cell, value: Value, domain: Value) -> bool:
    if type(domain) is WholeNumbers and whole_numbers.is_unbounded_count(value):
        return domain.spans(cell, value)
    return contains(cell, domain, value)


def connective_meaning(term: Term) -> Compiled:
    parts, decisive = [conditional(arg) for arg in term.args], term.op == "or"

    def connect(scope: Scope) -> bool:
        for part in parts:
            if part(scope) == decisive:
                return decisive
        return not decisive

    return connect


def negation_meaning(term: Term) -> Compiled:
    part = conditional(term.args[0])
    return lambda scope: not part(scope)


def choice_meaning(term: Term) -> Compiled:
    condition, then, otherwise = conditional(term.args[0]), compiled(term.args[1]), compiled(term.args[2])
    return lambda scope: then(scope) if condition(scope) else otherwise(scope)


@from_values
def absolute_meaning(cell: Cell, x: Value) -> Number:
    x = as_number(x)
    if type(x) is NumberRange:
        return abs(x)
    if type(x) is not Symbolic:
        return -x if x < 0 else x
    if has_unlisted(x):
        return cell.root.remember((UnlistedSize, x), lambda: UnlistedSize(x).value)
    try:
        return cell.absolute(x)
    except Undecided:
        if variables_of(x):
            raise
        # Too near zero for its sign to be found, which is all that abs(x) < 1e-9 asks.
        return Enclosed(lambda effort: (0, max(map(abs, ends(enclosure(x, 64 * 4**effort)))))).value


def _floor(cell: Cell, x: Value) -> Real:
    return whole_numbers.floor(cell, as_real(x))


floor_meaning = from_values(_floor)


@from_values
def ceiling_meaning(cell: Cell, x: Value) -> Real:
    return -whole_numbers.floor(cell, -as_real(x))


@from_values
def remainder_meaning(cell: Cell, x: Value, modulus: Value) -> Real:
    if type(x) is int and type(modulus) is int and modulus:
        return x % modulus
    return as_real(x) - as_real(modulus) * _floor(cell, cell.divide(as_real(x), as_real(modulus)))


def factorial(cell: Cell, n: Value) -> int:
    size = as_integer(cell, n, 0)
    within_digits(size * (size.bit_length() - 2))
    return int(fmpz(1).rising(size))


factorial_meaning = from_values(factorial)


def choose(cell: Cell, n: Value, k: Value) -> Real:
    if (
        whole_numbers.is_unbounded_count(k)
        and not whole_numbers.has_count(n)
        and cell.order(k, as_integer(cell, n)) > 0
    ):
        return 0
    taken = as_integer(cell, k)
    if whole_numbers.is_unbounded_count(n) and cell.holds(n, NONNEGATIVE):
        return series.choose(n, taken)
    size = as_integer(cell, n)
    if not 0 <= taken <= size:
        return 0
    within_digits(min(size, min(taken, size - taken) * size.bit_length()))
    return math.comb(size, taken)


choose_meaning = from_values(choose)


def irrational_meaning(term: Term) -> Compiled:
    word, function = term.op, irrationals.FUNCTIONS[term.op]

    def value_at(cell: Cell, x: Value) -> Value:
        return range_image(word, x) if type(x) is NumberRange else function(cell, as_real(x))

    return from_values(value_at)(term)


@from_terms
def root_meaning(scope: Scope, polynomial: Term, name: Term, low: Term, high: Term) -> Real:
    start, end = as_real(compiled(low)(scope)), as_real(compiled(high)(scope))
    if scope.cell.order(start, end) >= 0:
        raise Undefined("a root needs an interval whose low end is below its high end")

    def zero_at(cell: Cell, point: Real) -> list[Real | None]:
        try:
            value = as_real(compiled(polynomial)(scope.on(cell).bind(name, point)))
        except Undefined as error:
            if point in (start, end) and ": " not in error.message:
                error.message += ": a root's interval includes its ends, so move that end inward"
            raise
        if not cell.is_zero(value):
            return []
        return [point if cell is scope.cell else None]

    pieces = scope.cell.extend(name, Interval(start, end, True, True)).pieces(zero_at)
    zeros = [zero for found in pieces for zero in found]
    if len(zeros) != 1 or zeros[0] is None:
        raise Undefined(
            f"there is {'more than one' if zeros else 'no'} root in this interval: give ends with just one between them"
        )
    return zeros[0]
