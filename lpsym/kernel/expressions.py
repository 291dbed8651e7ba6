"""The meaning of operators, conditions, tuples, sets, comprehensions and the functions on them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key

from flint import fmpq

from .argument import announce, canonical
from .bernstein import Signs
from .errors import Undefined
from .formulas import Extended, Interval, Number, normal, product, total
from .functions import FUNCTIONS, PI, absolute, choose, divide, factorial, floor, power
from .rationals import digits_and_unit, write_rational
from .scopes import Meaning, Scope, of_values, once
from .signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, compare, has_sign, signs
from .terms import Term
from .values import (
    FiniteSet,
    Lookup,
    NotKept,
    Numbering,
    Range,
    Sample,
    Stopped,
    Unending,
    Value,
    as_condition,
    as_extended,
    as_number,
    as_outcome,
    as_sequence,
    as_whole,
    contains,
    equal,
    whole_number,
    whole_numbers,
    write_value,
)


def _sum_of_terms(scope: Scope, term: Term) -> Value:
    if len(term.args) == 2:
        return normal(scope.number(term.args[0]) + scope.number(term.args[1]))
    return total(map(scope.number, term.args))


def _ordering(wanted: Signs) -> Meaning:
    def holds(scope: Scope, term: Term) -> bool:
        left, right = scope.value(term.args[0]), scope.value(term.args[1])
        if isinstance(left, float) or isinstance(right, float):
            return compare(as_extended(left), as_extended(right)) in wanted
        return has_sign(as_number(left) - as_number(right), wanted)

    return holds


def _rounds_to(scope: Scope, term: Term) -> bool:
    """Within half a unit of the last printed digit, ends included."""
    digits, unit = digits_and_unit(term.args[1].text)
    interval = Interval((digits - fmpq(1, 2)) * unit, (digits + fmpq(1, 2)) * unit, True, True)
    return contains(interval, scope.value(term.args[0]))


def _remainder(dividend: Value, divisor: Value) -> Number:
    x, modulus = as_number(dividend), as_number(divisor)
    if type(x) is int and type(modulus) is int and modulus:
        return x % modulus
    return normal(x - modulus * floor(divide(x, modulus)))


def _interval(scope: Scope, term: Term) -> Interval:
    low, high = (as_extended(scope.value(end)) for end in term.args)
    low_closed = term.text[0] == "[" and not isinstance(low, float)
    return Interval(low, high, low_closed, term.text[1] == "]" and not isinstance(high, float))


def _index(collection: Value, key: Value) -> Value:
    if isinstance(collection, Lookup):
        return collection.at(as_outcome(key))
    if isinstance(collection, FiniteSet | Range):
        raise Undefined("a set has no order")
    if isinstance(collection, Stopped):
        return collection.entry(as_number(key))
    position, length = as_whole(key, 1), as_whole(_length(collection))
    if position > length:
        raise Undefined(f"a tuple of length {length} has no entry {write_rational(position)}")
    if not isinstance(collection, Sample):
        return as_sequence(collection)[position - 1]
    if position <= len(collection.first):
        return collection.first[position - 1]
    if length - position < len(collection.last):
        return collection.last[position - length - 1]
    raise NotKept("entry", (position, length))


def _length(collection: Value) -> Number:
    if isinstance(collection, Range):
        return 0 if collection.is_empty else as_number(collection.high) - as_number(collection.low) + 1
    return collection.length if isinstance(collection, Sample) else len(as_sequence(collection))


def _counts(sample: Sample) -> Iterable[tuple[Value, Number]]:
    if sample.counts is None:
        raise NotKept("counts")
    return sample.counts


def _count(collection: Value, value: Value) -> Number:
    counts = _counts(collection) if isinstance(collection, Sample) else ((x, 1) for x in as_sequence(collection))
    return total(times for entry, times in counts if equal(entry, value))


def _in_any_order(collection: Value) -> Iterable[Value]:
    if not isinstance(collection, Sample):
        return as_sequence(collection)
    counts = sorted(_counts(collection), key=lambda pair: canonical(write_value(pair[0])))
    return [entry for entry, times in counts for _ in range(as_whole(times))]


def _comprehension(scope: Scope, term: Term, members: Callable[[Value], Iterable[Value]]) -> Iterator[Value]:
    """One value at a time. A comprehension that is the body of another is flattened into it."""
    name, collection, condition, body = term.args
    inner, listed = scope.with_values(), list(members(scope.value(collection)))
    announce(len(listed))
    for member in listed:
        inner[name] = member
        if inner.truth(condition):
            yield from _comprehension(inner, body, members) if body.op == "each" else [inner.value(body)]


def _entries(scope: Scope, term: Term, members: Callable[[Value], Iterable[Value]]) -> Iterable[Value]:
    """What a word such as `max` is applied to: several arguments, a comprehension, or a collection."""
    if len(term.args) > 1:
        return [scope.value(arg) for arg in term.args]
    if term.args[0].op == "each":
        return _comprehension(scope, term.args[0], members)
    return members(scope.value(term.args[0]))


def _symmetric(function: Callable[[list[Value]], Value]) -> Meaning:
    """A function that does not depend on the order of the entries, so that a sample's counts determine it."""
    return lambda scope, term: function(list(_entries(scope, term, _in_any_order)))


def _folded(scope: Scope, term: Term, word: str) -> Number:
    """The sum, the length or the product of a comprehension, which may run over ranges that cannot be listed."""
    if term.op != "each":
        return 1 if word == "len" else scope.number(term)
    name, collection, condition, body = term.args

    def read(inner: Scope) -> Number:
        return _folded(inner, body, word) if inner.truth(condition) else int(word == "product")

    if isinstance(values := scope.value(collection), Range):
        from .sums.ranges import multiplied, summed

        return (multiplied if word == "product" else summed)(scope, term, word, name, values, read)
    if isinstance(values, Stopped) and word != "product":
        return total(times * read(scope.with_values([(name, x)])) for x, times in _counts(values))
    inner, listed, found = scope.with_values(), list(_in_any_order(values)), []
    announce(len(listed))
    for member in listed:
        inner[name] = member
        found.append(read(inner))
    return product(found) if word == "product" else total(found)


def _or_folded(meaning: Meaning) -> Meaning:
    return lambda scope, term: (
        _folded(scope, term.args[0], term.op) if term.args[0].op == "each" else meaning(scope, term)
    )


def _total_and_length(scope: Scope, term: Term) -> tuple[Number, Number]:
    if term.args[0].op == "each":
        return _folded(scope, term.args[0], "sum"), _folded(scope, term.args[0], "len")
    if isinstance(collection := scope.value(term.args[0]), Sample) and collection.total is not None:
        return collection.total, collection.length
    if isinstance(collection, Range) and not (isinstance(collection.low, float) or isinstance(collection.high, float)):
        return divide((collection.low + collection.high) * _length(collection), 2), _length(collection)
    entries = list(_in_any_order(collection))
    return total(map(as_number, entries)), len(entries)


def extreme(entries: list[Value], direction: int) -> Extended:
    """The greatest entry, or with direction -1 the least. At a tie either will do, so a weak sign is enough."""
    if not entries:
        raise Undefined("there is no least or greatest of no numbers")
    best = as_extended(entries[0])
    for entry in map(as_extended, entries[1:]):
        if isinstance(entry, float) or isinstance(best, float):
            best = entry if compare(entry, best) == direction else best
        elif not signs(excess := (entry - best) * direction) <= NONPOSITIVE and has_sign(excess, NONNEGATIVE):
            best = entry
    return best


def in_increasing_order(entries: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(sorted(map(as_outcome, entries), key=cmp_to_key(_order_of_entries)))


def _order_of_entries(left: Value, right: Value) -> int:
    """Labels go by their code points, and tuples by their first difference."""
    if type(left) is str and type(right) is str:
        return (left > right) - (left < right)
    if type(left) is tuple and type(right) is tuple:
        return next(filter(None, map(_order_of_entries, left, right)), len(left) - len(right))
    return compare(as_number(left), as_number(right))


def _quantifier(combine: Callable[[Iterable[bool]], bool]) -> Meaning:
    """`all` and `any` read from the left, as far as needed. If each entry has a value, their order does not matter."""

    def holds(scope: Scope, term: Term) -> bool:
        try:
            return combine(map(as_condition, _entries(scope, term, as_sequence)))
        except NotKept as in_order:
            try:
                return combine([as_condition(entry) for entry in _entries(scope, term, _in_any_order)])
            except Undefined:
                raise in_order from None

    return holds


def _stops(draws: Value) -> bool:
    if type(draws) is tuple:
        return all(_stops(entry) for entry in draws if isinstance(entry, tuple | Sample))
    if not isinstance(draws, Sample):
        raise Undefined("stops needs the draws of a sequential experiment")
    return not isinstance(draws, Unending)


def _state(scope: Scope, term: Term) -> Value:
    draws, start, update = term.args
    sample, state = scope.value(draws), as_outcome(scope.value(start))
    if isinstance(sample, Stopped) and sample.is_own_state(scope, term):
        return sample.state
    for outcome in as_sequence(as_outcome(sample)):
        state = as_outcome(scope.call(update, state, outcome))
    return state


def _of_number(function: Callable[[Number], Number]) -> Meaning:
    return lambda scope, term: normal(function(scope.number(term.args[0])))


def _body(scope: Scope, term: Term) -> Value:
    return scope.value(term.args[0])


_remembered_body = once(_body)

MEANINGS: dict[str, Meaning] = {
    "number": lambda _, term: term.number,
    "label": lambda _, term: term.text,
    **dict.fromkeys(("local", "parameter", "constant", "random"), Scope.__getitem__),
    "let": lambda scope, term: _body(scope, term) if term.randoms else _remembered_body(scope, term),
    "at": lambda scope, term: scope.inside(term).value(term.args[0]),
    "call": lambda scope, term: scope.call(term.args[0], *[scope.value(arg) for arg in term.args[1:]]),
    "true": of_values(lambda: True),
    "false": of_values(lambda: False),
    "pi": of_values(lambda: PI),
    "oo": of_values(lambda: math.inf),
    "+": _sum_of_terms,
    "*": lambda scope, term: product(map(scope.number, term.args)),
    "negative": lambda scope, term: -as_extended(scope.value(term.args[0])),
    "/": lambda scope, term: divide(scope.number(term.args[0]), scope.number(term.args[1])),
    "^": lambda scope, term: power(scope.number(term.args[0]), scope.number(term.args[1])),
    **{name: _of_number(function) for name, function in FUNCTIONS.items()},
    "abs": _of_number(absolute),
    "floor": _of_number(floor),
    "ceil": _of_number(lambda x: -floor(-x)),
    "mod": of_values(_remainder),
    "factorial": of_values(lambda n: factorial(whole_number(n, 0))),
    "Gamma": _of_number(lambda x: factorial(x - 1)),
    "choose": of_values(lambda n, k: choose(whole_number(n), whole_number(k))),
    "==": of_values(equal),
    "!=": of_values(lambda left, right: not equal(left, right)),
    "<": _ordering(NEGATIVE),
    "<=": _ordering(NONPOSITIVE),
    ">": _ordering(POSITIVE),
    ">=": _ordering(NONNEGATIVE),
    "~=": _rounds_to,
    "in": of_values(lambda value, domain: contains(domain, value)),
    "and": lambda scope, term: all(map(scope.truth, term.args)),
    "or": lambda scope, term: any(map(scope.truth, term.args)),
    "not": lambda scope, term: not scope.truth(term.args[0]),
    "if": lambda scope, term: scope.value(term.args[1] if scope.truth(term.args[0]) else term.args[2]),
    "entries": of_values(lambda *entries: entries),
    "set": once(of_values(lambda *members: FiniteSet(tuple(Numbering(map(as_outcome, members)).values)))),
    "range": of_values(whole_numbers),
    "interval": _interval,
    "reals": of_values(lambda: Interval(-math.inf, math.inf)),
    "lookup": once(of_values(lambda *pairs: Lookup([as_outcome(key) for key in pairs[::2]], pairs[1::2]))),
    "index": of_values(_index),
    "each": lambda scope, term: tuple(_comprehension(scope, term, as_sequence)),
    "tuple": lambda scope, term: tuple(_entries(scope, term, as_sequence)),
    "len": of_values(_length),
    "count": of_values(_count),
    "sum": _or_folded(lambda scope, term: _total_and_length(scope, term)[0]),
    "mean": lambda scope, term: divide(*_total_and_length(scope, term)),
    "product": _or_folded(_symmetric(lambda entries: product(map(as_number, entries)))),
    "min": _symmetric(lambda entries: extreme(entries, -1)),
    "max": _symmetric(lambda entries: extreme(entries, 1)),
    "sorted": _symmetric(in_increasing_order),
    "all": _quantifier(all),
    "any": _quantifier(any),
    "state": _state,
    "stops": of_values(_stops),
}
