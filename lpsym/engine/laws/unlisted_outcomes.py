"""Placeholders for the outcomes that a listing leaves out: a countable tail, or an open experiment's others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

from lpsym.engine.evaluation.samples import Sample
from lpsym.engine.evaluation.scope import Structure, Value
from lpsym.engine.evaluation.values import (
    Law,
    Unlisted,
    concrete,
    equal,
    has_unlisted,
    is_symbolic,
)
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real, Symbolic, as_symbol, variables_of
from lpsym.statements.errors import Undecided


@dataclass(frozen=True)
class InTail(Structure):
    """The outcome of a countable draw, from `start` on. `draw` tells the draws of one listing apart."""

    start: int
    draw: int
    law: Law = field(compare=False)


@dataclass(frozen=True)
class OtherOutcome(Structure):
    """An unlisted outcome of an open experiment."""

    origin: object
    listed: tuple[Value, ...]
    draw: int


@dataclass(frozen=True)
class FunctionOfUnlisted(Structure):
    """Some function of left-out outcomes, with a lower bound if one is plain."""

    least: Real | None
    source: InTail | None = None
    """Set if it is an increasing function of this one draw, which can then be recovered from it."""


Placeholder = InTail | OtherOutcome | FunctionOfUnlisted


class OutcomesMove(Undecided):
    pass


class CountsDoNotSuffice(Exception):
    """Counts would not tell outcomes apart: unlike draws may be equal, or a path may also come written out."""


class OutcomeReader:
    """Reads one joint draw on its cell, with placeholders for what is unlisted. `outer` is the constants' cell."""

    def __init__(self, cell: Cell, outer: Cell) -> None:
        self.cell, self.outer = cell, outer
        self._others: list[Unlisted] = []

    def of(self, value: Value, *, by_counts: bool = False) -> Value:
        if type(value) is tuple:
            return tuple([self.of(entry, by_counts=by_counts) for entry in value])
        if type(value) is Sample:
            if by_counts and is_symbolic(value.outcomes):
                raise CountsDoNotSuffice
            return value.count_class() if by_counts and not value.layout.informative else self.of(value.path())
        return self._of_symbolic(value) if type(value) is Symbolic else concrete(value)

    def _of_symbolic(self, value: Symbolic) -> Value:
        inner = [variable for variable in variables_of(value) if variable.depth > self.outer.depth]
        if not all(isinstance(variable.name, Law) for variable in inner):
            moves = all(getattr(variable.name, "op", None) == "parameter" for variable in inner)
            raise (OutcomesMove if moves else Undecided)(
                "the outcomes are continuous, or move with a continuous parameter, so they cannot be listed"
            )
        symbol = as_symbol(value)
        if isinstance(symbol, Unlisted):
            if symbol not in self._others:
                self._others.append(symbol)
            return OtherOutcome(symbol.origin, tuple(symbol.listed), self._others.index(symbol))
        if not inner:
            return FunctionOfUnlisted(None) if has_unlisted(value) else value
        tails = [layer for layer in self.cell.layers() if isinstance(layer.variable.name, Law)]
        starts = {layer.variable: cast(int, layer.interval.low) for layer in tails}
        draw = inner[0]
        is_of_one = value.symbols == (draw,) and hasattr(draw.name, "head")
        source = InTail(starts[draw], list(starts).index(draw), cast(Law, draw.name)) if is_of_one else None
        if source and symbol:
            return source
        rises = value.denominator is None and all(symbol in starts for symbol in value.symbols)
        rises = rises and all(entry > 0 for powers, entry in value.numerator.terms() if any(powers))
        return FunctionOfUnlisted(self.cell.substitute(value, starts), source) if rises else FunctionOfUnlisted(None)


def placeholders(value: Value) -> Iterator[Placeholder]:
    if type(value) is tuple:
        for entry in value:
            yield from placeholders(entry)
    elif isinstance(value, Placeholder):
        yield value
        if isinstance(value, FunctionOfUnlisted) and value.source:
            yield value.source


def has_placeholder(value: Value) -> bool:
    return any(map(has_placeholder, value)) if type(value) is tuple else isinstance(value, Placeholder)


def has_unknown_function(value: Value) -> bool:
    return any(isinstance(placeholder, FunctionOfUnlisted) for placeholder in placeholders(value))


def may_coincide(cell: Cell, left: Value, right: Value) -> bool:
    """False only if no value fits both."""
    if not isinstance(left, Placeholder):
        if isinstance(right, Placeholder):
            return may_coincide(cell, right, left)
        if type(left) is tuple and type(right) is tuple:
            return len(left) == len(right) and all(map(may_coincide, [cell] * len(left), left, right))
        return tuple not in (type(left), type(right)) and (left == right or _are_equal_numbers(cell, left, right))
    if has_placeholder(right):
        return True
    if isinstance(left, OtherOutcome):
        return not any(may_coincide(cell, listed, right) for listed in left.listed)
    least = left.start if isinstance(left, InTail) else left.least
    return least is None or (type(right) not in (str, tuple) and cell.order(cast(Real, right), least) >= 0)


def _are_equal_numbers(cell: Cell, left: Value, right: Value) -> bool:
    return Symbolic in (type(left), type(right)) and equal(cell, left, right)
