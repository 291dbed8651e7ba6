"""The meaning of tuples, sets, lookup tables and comprehensions, and of the functions on them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key, partial
from typing import cast

from flint import fmpq

from lpsym.engine.evaluation.arithmetic import divide
from lpsym.engine.evaluation.compiler import (
    Compiled,
    Meaning,
    blamed,
    compiled,
    conditional,
    from_values,
    from_values_remembered,
    function_of,
    remembered,
)
from lpsym.engine.evaluation.sample_sums import summed
from lpsym.engine.evaluation.samples import Feature, Fold, Sample, Unending
from lpsym.engine.evaluation.scope import Scope, Value, least_cell, truths
from lpsym.engine.evaluation.values import (
    FiniteSet,
    Lookup,
    Numbering,
    RealInterval,
    WholeNumbers,
    as_condition,
    as_extended,
    as_integer,
    as_real,
    as_sequence,
    concrete,
    equal,
    signed,
    written,
)
from lpsym.engine.evaluation.whole_numbers import is_unbounded_count
from lpsym.engine.numbers.cells import LINE, Cell, Extended, Interval
from lpsym.engine.numbers.symbolic import NONNEGATIVE, POSITIVE, Real, Symbolic, total
from lpsym.statements.errors import Undefined
from lpsym.statements.rationals import bits, within_digits
from lpsym.statements.terms import Term, apply, in_order, numeral, unwrapped


def entries_meaning(term: Term) -> Compiled:
    parts = [compiled(arg) for arg in term.args]
    return lambda scope: tuple([part(scope) for part in parts])


@from_values_remembered
def set_meaning(cell: Cell, *members: Value) -> FiniteSet:
    return FiniteSet(Numbering(map(concrete, members), cell).values)


def _range(cell: Cell, first: Value, last: Value) -> FiniteSet | WholeNumbers:
    if type(first) is float or type(last) is float:
        low, high = (end if type(end) is float else as_integer(cell, end) for end in (first, last))
        if low == math.inf or high == -math.inf:
            raise Undefined("a range cannot start at oo or end at -oo: write {1..oo} or {-oo..oo}")
        return WholeNumbers(low, high)
    if is_unbounded_count(first) and is_unbounded_count(last):
        return FiniteSet([first + as_real(step) for step in as_sequence(_range(cell, 0, last - first))])
    return FiniteSet(range(as_integer(cell, first), as_integer(cell, last) + 1))


range_meaning = from_values(_range)


def interval_meaning(term: Term) -> Compiled:
    parts = [compiled(arg) for arg in term.args]

    def interval(scope: Scope) -> RealInterval:
        low, high = (as_extended(part(scope)) for part in parts)
        low_closed, high_closed = term.text[0] == "[", term.text[1] == "]"
        return RealInterval(
            Interval(low, high, low_closed and type(low) is not float, high_closed and type(high) is not float)
        )

    return blamed(term, interval)


@from_values
def reals_meaning(cell: Cell) -> RealInterval:
    return RealInterval(LINE)


@from_values_remembered
def lookup_meaning(cell: Cell, *pairs: Value) -> Lookup:
    return Lookup([concrete(key) for key in pairs[::2]], pairs[1::2])


def index_meaning(term: Term) -> Compiled:
    collection_of, key_of = map(compiled, term.args)
    fixed = not (term.args[1].locals or term.args[1].randoms)

    def index(scope: Scope) -> Value:
        collection, key = collection_of(scope), key_of(scope)
        if type(collection) is Lookup:
            return collection.at(scope.cell, concrete(key))
        if type(collection) is FiniteSet:
            raise Undefined("a set has no order: write a tuple such as (1, 2, 3), or sorted(...)")
        cell, length = scope.cell, as_real(_length(scope.cell, collection))
        position = key if type(length) is Symbolic and is_unbounded_count(key) else as_integer(cell, key)
        is_inside = type(length) is int and type(position) is int and 1 <= position <= length
        if not (is_inside or (signed(cell, position, 1, NONNEGATIVE) and signed(cell, length, position, NONNEGATIVE))):
            raise Undefined(f"a tuple of length {written(length)} has no entry {written(position)}: the first is x[1]")
        if isinstance(collection, Sample):
            return collection.entry(position, length - position + 1, fixed=fixed)
        return cast("tuple[Value, ...]", collection)[cast(int, position) - 1]

    return blamed(term, index)


def _each(term: Term, *, in_order: bool) -> Callable[[Scope], Iterator[Value]]:
    """The values of a comprehension, one at a time."""
    name, collection, condition, body = term.args
    members, kept = compiled(collection), conditional(condition)
    inner_values = _each(body, in_order=in_order) if body.op == "each" else None
    value = compiled(body)

    def values(scope: Scope) -> Iterator[Value]:
        inner = scope.on(scope.cell)
        for member in _members(scope.cell, members(scope), in_order):
            inner[name] = member
            if kept(inner):
                yield from inner_values(inner) if inner_values else (value(inner),)

    return values


def _members(cell: Cell, collection: Value, in_order: bool) -> Iterable[Value]:
    """Where order does not matter, a sample's counts will do."""
    if in_order or not isinstance(collection, Sample):
        return as_sequence(collection)
    counts = zip(collection.outcomes, collection.counts(), strict=True)
    return [outcome for outcome, count in counts for _ in range(as_integer(cell, count))]


def comprehension_meaning(term: Term) -> Compiled:
    values = _each(term, in_order=True)
    return blamed(term, lambda scope: tuple(values(scope)))


def _by_scores(term: Term, plainly: Compiled) -> Compiled:
    """The sum or mean of a comprehension, read off a sample as one number where that can be done."""
    each = term.args[0]
    if term.op in ("all", "any"):
        return _by_exceptions(term, plainly)
    at_once = summed(each) if term.op == "sum" or (term.op == "mean" and each.args[2].op == "true") else None
    if at_once is None:
        return plainly

    def run(scope: Scope) -> Value:
        found = at_once(scope)
        if found is None:
            return plainly(scope)
        return found[0] if term.op == "sum" else divide(scope.cell, *found)

    return blamed(term, run)


def _by_exceptions(term: Term, plainly: Compiled) -> Compiled:
    """`all` or `any` over draws with no horizon, by counting those that would settle it."""
    name, collection, condition, body = term.args[0].args
    if body.op == "each" or unwrapped(collection).op not in ("local", "random"):
        return plainly
    settles = apply("and", condition, body if term.op == "any" else apply("not", body))
    members, counted = compiled(collection), summed(apply("each", name, collection, settles, numeral(1)))

    def run(scope: Scope) -> Value:
        sample = members(scope)
        is_endless = type(sample) is Sample and sample.layout.horizon is None
        if not (is_endless and counted and (found := counted(scope))):
            return plainly(scope)
        return signed(scope.cell, found[0], 0, POSITIVE) == (term.op == "any")

    return blamed(term, run)


def _reduction(
    *, in_order: bool = False, summary: Callable[[Cell, Sample], Value | None] | None = None
) -> Callable[[Callable[[Cell, Iterable[Value]], Value]], Meaning]:
    """From a function of a collection's entries. `summary` reads it off a sample more cheaply, or gives None."""

    def meaning(reduce: Callable[[Cell, Iterable[Value]], Value]) -> Meaning:
        def compiler(term: Term) -> Compiled:
            if len(term.args) > 1:
                parts = [compiled(arg) for arg in term.args]
                return blamed(term, lambda scope: reduce(scope.cell, [part(scope) for part in parts]))
            if term.args[0].op == "each":
                values = _each(term.args[0], in_order=in_order)
                run = blamed(term, lambda scope: reduce(scope.cell, values(scope)))
                return _by_scores(term, run) if term.randoms or term.locals else remembered(term, run)
            part = compiled(term.args[0])

            def of_collection(scope: Scope) -> Value:
                collection = part(scope)
                if (
                    summary
                    and isinstance(collection, Sample)
                    and (found := summary(scope.cell, collection)) is not None
                ):
                    return found
                return reduce(scope.cell, _members(scope.cell, collection, in_order))

            return blamed(term, of_collection)

        return compiler

    return meaning


def _length(cell: Cell, collection: Value) -> Value:
    return collection.length if isinstance(collection, Sample) else len(as_sequence(collection))


length_meaning = from_values(_length)


def _sample_total(cell: Cell, sample: Sample) -> Value | None:
    return sample.total() if sample.layout.numeric else None


def _sum(cell: Cell, values: Iterable[Value]) -> Real:
    return total(map(as_real, values))


sum_meaning = _reduction(summary=_sample_total)(_sum)


def _sample_mean(cell: Cell, sample: Sample) -> Value | None:
    return divide(cell, sample.total(), sample.length) if sample.layout.numeric else None


@_reduction(summary=_sample_mean)
def mean_meaning(cell: Cell, values: Iterable[Value]) -> Real:
    listed = list(values)
    return cell.divide(_sum(cell, listed), len(listed))


@_reduction()
def product_meaning(cell: Cell, values: Iterable[Value]) -> Real:
    factors = [as_real(value) for value in values]
    within_digits(sum(bits(factor) - 1 for factor in factors if not isinstance(factor, Symbolic)))
    return math.prod(factors)


def _extreme(op: str, choose: Callable[..., Extended], direction: int) -> Meaning:
    def of_sample(cell: Cell, sample: Sample) -> Value | None:
        plain = all(isinstance(outcome, int | fmpq) for outcome in sample.outcomes)
        return as_extended(sample.extreme(choose)) if plain and sample.length else None

    def extreme(cell: Cell, values: Iterable[Value]) -> Value:
        best: Extended | None = None
        for value in map(as_extended, values):
            if best is None:
                best = value
            elif type(best) is not Symbolic and type(value) is not Symbolic and float not in (type(best), type(value)):
                best = choose(best, value)
            elif _weak_order(cell, value, best) == direction:
                best = value
        if best is None:
            raise Undefined(f"the {op} of no numbers is undefined")
        return best

    return _reduction(summary=of_sample)(extreme)


def _weak_order(cell: Cell, left: Extended, right: Extended) -> int:
    """As `Cell.order`, with no cut at a tie."""
    if isinstance(left, float) or isinstance(right, float):
        return cell.order(left, right)
    return cell.weak_sign(left - right)


min_meaning = _extreme("min", min, -1)
max_meaning = _extreme("max", max, 1)


def in_increasing_order(cell: Cell, values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(sorted(map(concrete, values), key=cmp_to_key(partial(_entry_order, cell))))


sorted_meaning = _reduction()(in_increasing_order)


def _entry_order(cell: Cell, left: Value, right: Value) -> int:
    """Labels go alphabetically, and tuples by their first difference."""
    if type(left) is str and type(right) is str:
        return (left > right) - (left < right)
    if type(left) is tuple and type(right) is tuple:
        differences = (_entry_order(cell, a, b) for a, b in zip(left, right, strict=False))
        return next(filter(None, differences), len(left) - len(right))
    return cell.order(as_real(left), as_real(right))


@_reduction(in_order=True)
def all_meaning(cell: Cell, values: Iterable[Value]) -> bool:
    return all(map(as_condition, values))


@_reduction(in_order=True)
def any_meaning(cell: Cell, values: Iterable[Value]) -> bool:
    return any(map(as_condition, values))


@_reduction(in_order=True)
def tuple_meaning(cell: Cell, values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(values)


@from_values
def count_meaning(cell: Cell, collection: Value, value: Value) -> Value:
    if isinstance(collection, Sample):
        known = collection.layout.numbers.get(value) if type(value) in (int, str) else None
        return collection.tally(
            known or frozenset(n for n, x in enumerate(collection.outcomes) if equal(cell, x, value))
        )
    return sum(equal(cell, entry, value) for entry in as_sequence(collection))


def _stops(cell: Cell, draws: Value) -> bool:
    if type(draws) is tuple:
        return all(_stops(cell, entry) for entry in draws if isinstance(entry, tuple | Sample))
    if not isinstance(draws, Sample):
        raise Undefined(f"stops needs the draws of a sequential experiment, not {written(draws)}: write stops(X)")
    return type(draws) is not Unending


stops_meaning = from_values(_stops)


def state_feature(scope: Scope, start: Value, update: Term) -> Feature:
    """The state to which the draws lead, as something that a sample can keep."""
    values = [scope[name] for name in in_order(update.reads | update.locals | update.randoms)]
    step = function_of(scope.on(least_cell(scope.cell, [start, *values])), update)
    identity = (update, *values, truths([start, *values]))
    return Feature("state", Fold(start, identity, lambda state, outcome: concrete(step(state, outcome))))


def state_meaning(term: Term) -> Compiled:
    draws_of, start_of, update = compiled(term.args[0]), compiled(term.args[1]), term.args[2]
    is_fixed = not any(part.locals or part.randoms for part in term.args[1:])

    def final(scope: Scope) -> Value:
        draws, state = draws_of(scope), concrete(start_of(scope))
        if isinstance(draws, Sample) and draws.layout.keeps_states:
            feature = state_feature(scope, state, update)
            if is_fixed or draws.keeps(feature):
                return cast(Value, draws.read(feature)[0])
        step = function_of(scope, update)
        for outcome in as_sequence(concrete(draws)):
            state = concrete(step(state, outcome))
        return state

    return blamed(term, final)
