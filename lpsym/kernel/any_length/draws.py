"""Draws whose number is left open, as a value, and the words that read them.

Each such word comes down to an entry, or to a sum or a product over the draws of a function of one draw. What those are
worth is up to the rule that made the value: see `any_length` and `one_step`.
"""

from __future__ import annotations

import math
from collections import ChainMap
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

from ..argument import canonical, remembered
from ..bernstein import Signs
from ..errors import Beyond, Undefined
from ..formulas import Interval, Number, Variable, Whole, variables_of
from ..scopes import Meaning, Scope, with_truths
from ..signs import NONNEGATIVE, has_sign, is_zero
from ..terms import WORDS, Term, applied
from ..values import (
    FiniteSet,
    Lookup,
    NotKept,
    Range,
    Sample,
    Value,
    as_number,
    variables_in,
    whole_number,
    whole_numbers,
)

OfDraw: TypeAlias = Callable[[Scope, Value], Number]
"""A function of one draw. The scope has what may be assumed of a draw that is possible."""

Wider: TypeAlias = Callable[[Meaning, Scope, Term], Value]
"""The meaning of a word where `Draws` are about. It is given the ordinary meaning to fall back on."""


class Calculus(Protocol):
    """All that the rules ask, whether a draw's distribution is known or arbitrary."""

    @property
    def is_arbitrary(self) -> bool: ...

    def mean(self, scope: Scope, distribution: Term, function: OfDraw) -> Number: ...

    def holds(self, scope: Scope, x: Number, wanted: Signs) -> bool: ...

    def note(self, part: Number) -> None:
        """Hears of a term of the quantity that a variable stands for, since its growth bears on whether means exist."""

    def apart(self, scope: Scope) -> Scope:
        """The same scope, but that what is learnt in it stays there."""

    def read(self, scope: Scope, data: object, names: Mapping[str, Number]) -> Number:
        """A number in a step, which may use these names."""


def local(name: str) -> Term:
    return Term("local", (), name, ["local", name])


def with_arguments(scope: Scope, op: str, *values: Value) -> tuple[Scope, Term]:
    """A word applied to values."""
    names = [local(f"argument+{position}") for position in range(len(values))]
    return scope.with_values(zip(names, values, strict=True)), applied(op, *names)


def value_of(scope: Scope, op: str, *values: Value) -> Value:
    return Scope.value(*with_arguments(scope, op, *values))


_ENTRY, _TRUE = local("entry+"), applied("true")
NOUGHT, _ONE = (Term("number", (), text, text) for text in "01")
_IDENTITY = applied("function", _ENTRY, _ENTRY)


class Summand(NamedTuple):
    """A function of one draw, as the statement gives it."""

    scope: Scope
    function: Term
    indexed: Draws | None = None
    """If set, the function takes a position in these draws, and must depend on it only through the draw there."""

    @property
    def values(self) -> tuple[Value, ...]:
        """Of the names that are free in the function."""
        return tuple(self.scope[name] for name in sorted(self.scope, key=lambda name: (name.op, name.text)))

    @property
    def label(self) -> Value:
        return canonical(self.function.data), self.values

    @property
    def key(self) -> Hashable:
        """Equal only for equal functions."""
        return with_truths(self.label), self.indexed

    def applied_to(self, drawn: Scope, *arguments: Value) -> Value:
        scope = self.scope.with_values()
        scope.context = drawn.context
        return scope.call(self.function, *arguments)

    def at(self, drawn: Scope, outcome: Value) -> Number:
        argument = outcome
        if self.indexed is not None:
            argument = Position("a position", Interval(1, math.inf, True)).value
            self.indexed.at_positions[argument] = outcome
        # Nor may it keep the position of a sum around it, which could then no longer see that.
        return _at_no_position(as_number(self.applied_to(drawn, argument)))


class Position(Whole):
    """Any position among the draws."""


def _at_no_position(x: Number) -> Number:
    if any(isinstance(variable, Position) for variable in variables_of(x)):
        raise Beyond("a sum over the draws must treat all positions alike")
    return x


class Draws(Sample):
    """No two are the same value. What a subclass does not give is not kept."""

    def __init__(self, length: Number) -> None:
        super().__init__(object(), length, None, None)
        self.at_positions: dict[Number, Value] = {}

    def entry(self, position: Number) -> Value:
        raise NotKept("path")

    def combined(self, summand: Summand, is_product: bool) -> Number:
        raise NotKept("path")

    def sum_over(self, summand: Summand, indices: Range) -> Number:
        """Of a function of an index, which may read these draws in any way."""
        raise NotKept("path")

    def never(self, indicator: Summand) -> Value:
        """Whether a function that is 0 or 1 is 0 at every draw."""
        return is_zero(self.combined(indicator, is_product=False))

    def extreme(self, direction: int) -> Value:
        raise NotKept("path")

    def state(self, scope: Scope, term: Term) -> Value:
        raise NotKept("path")


def has_draws(value: Value) -> bool:
    value = tuple(value.entries) if isinstance(value, Lookup) else value
    return any(map(has_draws, value)) if type(value) is tuple else isinstance(value, Draws)


def with_meanings(scope: Scope, meanings: dict[str, Meaning]) -> Scope:
    inner = scope.with_values()
    inner.context = scope.context._replace(meanings=ChainMap(meanings, scope.context.meanings))  # type: ignore[arg-type]
    return inner


def reading_draws(scope: Scope) -> Scope:
    """The same scope, in which the words that read a tuple also read `Draws`."""
    ordinary = scope.context.meanings

    def either(wider: Wider, scope: Scope, term: Term) -> Value:
        if any(has_draws(scope.get(name, 0)) for name in term.free):
            return wider(ordinary[term.op], scope, term)
        return ordinary[term.op](scope, term)

    wider = _MEANINGS | {op: _drawing for op, word in WORDS.items() if "r" in word.roles}
    return with_meanings(scope, {op: partial(either, meaning) for op, meaning in wider.items()})


def _drawing(ordinary: Meaning, scope: Scope, term: Term) -> Value:
    """A sum over the draws hides what it involves from a word that draws other variables."""
    if any(has_draws(scope[name]) for name in term.locals):
        raise Beyond(f"the kernel takes no sample of any length into {term.op} through a function's argument")
    return ordinary(scope, term)


def _index(ordinary: Meaning, scope: Scope, term: Term) -> Value:
    if not isinstance(draws := scope.value(term.args[0]), Draws):
        return ordinary(scope, term)
    position = whole_number(scope.value(term.args[1]), 1)
    if position in draws.at_positions:
        return draws.at_positions[position]
    if not has_sign(draws.length - _at_no_position(position), NONNEGATIVE):
        raise Undefined("a sample has no entry past its length")
    return draws.entry(position)


def _flattened(term: Term) -> tuple[Term, Term]:
    """A word such as `sum` on a comprehension with one `for`, and the function whose sum or product settles it."""
    op, each = term.op, term.args[0]
    if op == "count":
        op, each = "sum", applied("each", _ENTRY, each, _TRUE, applied("==", _ENTRY, term.args[1]))
    name, collection, condition, body = each.args if each.op == "each" else (_ENTRY, each, _TRUE, _ENTRY)
    body = applied(op, body) if body.op == "each" else body
    flat = applied(op, applied("each", name, collection, condition, body))
    if op in ("all", "any"):
        body = applied("if", body, *((NOUGHT, _ONE) if op == "all" else (_ONE, NOUGHT)))
    elif body is _ENTRY:
        return flat, _IDENTITY
    return flat, applied("function", name, applied("if", condition, body, _ONE if op == "product" else NOUGHT))


def _over_draws(ordinary: Meaning, scope: Scope, term: Term) -> Value:
    flat, function = remembered(("flattened", term), lambda: _flattened(term))
    collection, summand = scope.value(flat.args[0].args[1]), Summand(scope.restricted(function), function)
    if isinstance(collection, Draws):
        return _folded(term.op, collection, summand)
    samples = [value for value in summand.values if isinstance(value, Draws)]
    for draws in (each for each in samples if collection == whole_numbers(1, each.length)):
        with suppress(Beyond):
            return _folded(term.op, draws, summand._replace(indexed=draws))
    if isinstance(collection, FiniteSet) and isinstance(members := collection.members, range):
        is_fixed = all(isinstance(each.length, int) for each in samples)
        collection = Range(members.start, members.stop - 1) if is_fixed else collection
    if samples and term.op == "sum" and isinstance(collection, Range) and collection.interval.brackets == "[]":
        return samples[0].sum_over(summand, collection)
    return ordinary(scope, flat if term.args[0].op == "each" and term.op != "count" else term)


def _folded(op: str, draws: Draws, summand: Summand) -> Value:
    if op not in ("all", "any"):
        return draws.combined(summand, is_product=op == "product")
    never = draws.never(summand)
    return never if op == "all" else not never if type(never) is bool else 1 - as_number(never)


def _mean(_: Meaning, scope: Scope, term: Term) -> Value:
    def ones(each: Term) -> Term:
        return applied("each", *each.args[:3], ones(each.args[3])) if each.op == "each" else _ONE

    def quotient(entries: Term) -> Term:
        length = applied("sum", ones(entries)) if entries.op == "each" else applied("len", entries)
        return applied("/", applied("sum", entries), length)

    return scope.value(remembered(("mean", term), lambda: quotient(term.args[0])))


def _extreme(ordinary: Meaning, scope: Scope, term: Term) -> Value:
    if len(term.args) == 1 and term.args[0].op != "each" and isinstance(draws := scope.value(term.args[0]), Draws):
        return draws.extreme(1 if term.op == "max" else -1)
    return ordinary(scope, term)


def _state(ordinary: Meaning, scope: Scope, term: Term) -> Value:
    draws = scope.value(term.args[0])
    return draws.state(scope, term) if isinstance(draws, Draws) else ordinary(scope, term)


_MEANINGS = {
    **dict.fromkeys(("sum", "product", "count", "all", "any"), _over_draws),
    **dict.fromkeys(("max", "min"), _extreme),
    "index": _index,
    "mean": _mean,
    "state": _state,
}


class Clock:
    """Tells the variables that were there before it from those that are made later."""

    def __init__(self) -> None:
        self._age = Variable("now", Interval(0, 1)).age

    def later(self, value: Value) -> set[Variable]:
        return {variable for variable in variables_in(value) if variable.age > self._age}
