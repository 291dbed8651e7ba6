"""An expression at all the joint outcomes of some variables at once, as a test's p-value is at all tables.

A column is the list of a term's values, with one for each row. Each part is evaluated in every row in which its
definition reads it, and perhaps in more. So a column that comes out is right, and an undefined part shows nothing.

Rows in which a sum has the same terms share them, as tables with one margin do. The terms are added once, in the order
of a statistic, and each row reads off the running total at its own threshold.
"""

from __future__ import annotations

import itertools
import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq, fmpz

from . import limits
from .argument import announce
from .errors import Beyond, TooLarge, Undefined
from .formulas import Number
from .functions import choose, power
from .laws import Law
from .rationals import Rational, common_denominator, is_rational, rational
from .scopes import Scope, with_truths
from .terms import Term, applied, unwrapped
from .values import Value, as_condition, as_number, as_whole

Column: TypeAlias = Sequence[Value]


def _quotient(dividend: Rational, divisor: Rational) -> Rational:
    if not divisor:
        raise Undefined("a divisor is zero")
    if type(dividend) is int and type(divisor) is int:
        return fmpq(dividend, divisor) if dividend % divisor else dividend // divisor
    return rational(fmpq(dividend) / divisor)


_OF_TWO_NUMBERS: dict[str, Callable[[Rational, Rational], Value]] = {
    "+": lambda x, y: rational(x + y),
    "*": lambda x, y: rational(x * y),
    "/": _quotient,
    "^": power,
    "min": min,
    "max": max,
    "choose": lru_cache(maxsize=1 << 14)(lambda n, k: choose(as_whole(n), as_whole(k))),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_ZERO = Term("number", (), "0", "0")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Rows(NamedTuple):
    """A name has a column, or else its value in the scope."""

    scope: Scope
    columns: dict[Term, Column]
    size: int

    def varying_in(self, term: Term) -> list[Column]:
        return [self.columns[name] for name in self.scope.needed_by(term) if name in self.columns]

    def at(self, places: Sequence[int]) -> Rows:
        return Rows(self.scope, {name: [own[n] for n in places] for name, own in self.columns.items()}, len(places))

    def row(self, place: int) -> Scope:
        return self.scope.with_values((name, own[place]) for name, own in self.columns.items())

    def groups(self, columns: Sequence[Column]) -> Iterable[list[int]]:
        """Of rows that agree in these columns."""
        keys = [own if set(map(type, own)) == {int} else list(map(with_truths, own)) for own in columns]
        found: dict[object, list[int]] = {}
        for place, key in enumerate(zip(*keys, strict=True) if keys else [()] * self.size):
            found.setdefault(key, []).append(place)
        return found.values()


def tabulated_mean(scope: Scope, integrand: Term, laws: dict[Term, Law]) -> Number:
    """Over independent variables with these distributions."""
    limits.within(size := math.prod(law.size for law in laws.values()), limits.OUTCOMES, "outcomes")
    if any(law.remainders for law in laws.values()):
        raise Beyond("only variables whose outcomes are all listed are tabulated")
    outcomes = zip(*itertools.product(*(law.outcomes for law in laws.values())), strict=True)
    try:
        values = column(integrand, Rows(scope, dict(zip(laws, outcomes, strict=True)), size))
    except (Undefined, TooLarge):
        raise Beyond("a part of the expression has no value in some row of its table") from None
    numbers = iter(list(map(as_number, values)))

    def over(later: Sequence[Law]) -> Number:
        """An expectation reads its outcomes in order, and so does the table."""
        return later[0].expectation(lambda _: over(later[1:])) if later else next(numbers)

    return over(list(map(_with_whole_factors, laws.values())))


def _with_whole_factors(law: Law) -> Law:
    if not all(map(is_rational, law.probabilities)):
        return law
    factors, common = _in_whole_numbers(law.probabilities)
    return Law(law.outcomes, factors, _quotient(1, common))


def column(term: Term, rows: Rows) -> Column:
    op, args = term.op, term.args
    if term in rows.columns:
        return rows.columns[term]
    if not rows.size or not rows.varying_in(term):
        return [rows.scope.value(term)] * rows.size if rows.size else []
    announce(rows.size // 10)
    if op in _OF_TWO_NUMBERS and len(args) > 1:
        return reduce(
            lambda x, y: list(map(_OF_TWO_NUMBERS[op], _numbers(x), _numbers(y))), [column(x, rows) for x in args]
        )
    if op in ("negative", "abs"):
        return [-x if op == "negative" or x < 0 else x for x in _numbers(column(args[0], rows))]
    if op in ("and", "or"):
        parts = [list(map(as_condition, column(part, rows))) for part in args]
        return list(map(all if op == "and" else any, zip(*parts, strict=True)))
    if op == "let":
        return column(args[0], rows)
    if op == "call":
        *names, body = unwrapped(args[0]).args
        given = dict(zip(names, args[1:], strict=True))
        fixed = {name: rows.scope.value(arg) for name, arg in given.items() if not rows.varying_in(arg)}
        columns = {name: own for name, own in rows.columns.items() if name not in given}
        columns |= {name: column(arg, rows) for name, arg in given.items() if name not in fixed}
        return column(body, Rows(rows.scope.with_values(fixed.items()), columns, rows.size))
    if op == "if":
        truths = list(map(as_condition, column(args[0], rows)))
        then, otherwise = ([n for n, truth in enumerate(truths) if truth is side] for side in (True, False))
        branches = {True: iter(column(args[1], rows.at(then))), False: iter(column(args[2], rows.at(otherwise)))}
        return [next(branches[truth]) for truth in truths]
    each = args[0] if op == "sum" else term
    if (op, each.op) == ("sum", "each") and unwrapped(each.args[1]).op == "range" and each.args[3].op != "each":
        return _sums(each, rows)
    return _by_groups(rows, rows.varying_in(term), lambda places: [rows.row(places[0]).value(term)] * len(places))


def _numbers(values: Column) -> Sequence[Rational]:
    if not (kinds := set(map(type, values))) <= {int, bool, fmpq}:
        raise Beyond("only rational numbers are tabulated")
    return cast("Sequence[Rational]", list(map(as_number, values)) if bool in kinds else values)


def _by_groups(rows: Rows, keys: Sequence[Column], compute: Callable[[list[int]], Iterable[Value]]) -> Column:
    found: list[Value] = [0] * rows.size
    for places in rows.groups(keys):
        announce(1)
        for place, value in zip(places, compute(places), strict=True):
            found[place] = value
    return found


def _context(term: Term, rows: Rows, inner: set[Term]) -> Iterator[Column]:
    """Columns which, with the inner names, determine a term: its greatest parts that read no inner name."""
    outer = [arg for arg in term.args if inner.isdisjoint(arg.locals)]
    if inner.isdisjoint(term.locals):
        yield from [column(term, rows)] if rows.varying_in(term) else []
    elif term.op == "+" and len(outer) > 1:
        for part in (applied("+", *outer), *(arg for arg in term.args if arg not in outer)):
            yield from _context(part, rows, inner)
    elif term.op in (*_OF_TWO_NUMBERS, "negative", "abs", "and", "or", "if", "call"):
        yield from rows.varying_in(term.args[0]) if term.op == "call" else []
        for part in term.args[term.op == "call" :]:
            yield from _context(part, rows, inner)
    else:
        yield from (rows.columns[name] for name in rows.scope.needed_by(term) if name in rows.columns.keys() - inner)


def _sums(each: Term, rows: Rows) -> Column:
    """The terms of a group of rows are those of its first row, over a range that holds the ranges of all."""
    name, collection, condition, body = each.args
    lows, highs = (list(map(as_whole, column(end, rows))) for end in unwrapped(collection).args)
    relation, sides = condition.op, condition.args
    if relation in _MIRRORED and name in sides[1].locals:
        relation, sides = _MIRRORED[relation], sides[::-1]
    has_threshold = relation in _MIRRORED and name not in sides[1].locals
    levels = _numbers(column(sides[1], rows)) if has_threshold else []

    def of_group(places: list[int]) -> Iterable[Value]:
        first, last = min(lows[n] for n in places), max(highs[n] for n in places)
        limits.within(last - first, limits.OUTCOMES, "members")
        members = range(first, last + 1)
        inner = Rows(rows.row(places[0]), {name: members}, len(members))
        if not has_threshold:
            terms, scale = _in_whole_numbers(column(applied("if", condition, body, _ZERO), inner))
            running = [0, *itertools.accumulate(terms)]
            spans = ((lows[n] - first, highs[n] + 1 - first) for n in places)
            return [_quotient(running[stop] - running[start], scale) if start < stop else 0 for start, stop in spans]
        statistics, unit = _in_whole_numbers(column(sides[0], inner))
        terms, scale = (statistics, unit) if body.data == sides[0].data else _in_whole_numbers(column(body, inner))
        pairs = sorted(zip(statistics, terms, strict=True))
        ordered, running = sorted(statistics), [0, *itertools.accumulate(term for _, term in pairs)]
        # A whole number is below x if it is below its ceiling, and at most x if it is at most its floor.
        scaled = [(int(levels[n].numerator) * unit, int(levels[n].denominator)) for n in places]
        if relation in ("<", ">="):
            below = [running[bisect_left(ordered, -(-top // bottom))] for top, bottom in scaled]
        else:
            below = [running[bisect_right(ordered, top // bottom)] for top, bottom in scaled]
        return [_quotient(x if relation[0] == "<" else running[-1] - x, scale) for x in below]

    keys = [own for part in (sides[0] if has_threshold else condition, body) for own in _context(part, rows, {name})]
    return _by_groups(rows, [*keys, lows, highs] if has_threshold else keys, of_group)


def _in_whole_numbers(values: Column) -> tuple[list[int], int]:
    """The numerators over a common denominator, and that."""
    common = fmpz(common_denominator(numbers := _numbers(values)))
    return [int(x.numerator * (common // x.denominator)) if x else 0 for x in numbers], int(common)
