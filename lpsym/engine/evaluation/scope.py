"""What a term is evaluated in: values for its free names, a cell, and the statement's conditions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias, Union

from flint import fmpq

from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.intervals import Number
from lpsym.engine.numbers.symbolic import Symbolic, Variable, variables_of
from lpsym.statements.statement import conjuncts as conjuncts
from lpsym.statements.terms import Term, in_order


class Structure:
    """A sample, a domain, a lookup table, a distribution, a prior, or a stand-in for outcomes that are not listed."""

    __slots__ = ()


Value: TypeAlias = Union[Number, float, str, "tuple[Value, ...]", Structure]
"""A truth value is a `bool`, a label is a `str`, and the only floats are the two infinities."""


@dataclass(frozen=True)
class Context:
    conditions: tuple[Term, ...] = ()
    """From `assume` and `where`, with each `and` taken apart."""
    principles: tuple[str, ...] = ()
    citations: tuple[Term, ...] = ()
    showing: bool = False
    """Whether a construction that is not unique may give any of its values."""
    axioms: tuple[Term, ...] = ()


class Scope(dict[Term, Value]):
    __slots__ = ("cell", "context")
    cell: Cell
    context: Context

    @staticmethod
    def of(cell: Cell, context: Context, values: Iterable[tuple[Term, Value]] = ()) -> Scope:
        scope = Scope(values)
        scope.cell, scope.context = cell, context
        return scope

    def on(self, cell: Cell) -> Scope:
        """A copy, which its maker may change."""
        scope = Scope(self)
        scope.cell, scope.context = cell, self.context
        return scope

    def bind(self, name: Term, value: Value) -> Scope:
        scope = self.on(self.cell)
        scope[name] = value
        return scope


def least_cell(cell: Cell, values: Iterable[Value]) -> Cell:
    """The part of a cell that these values need. What is computed from them alone is remembered there."""
    variables: frozenset[Variable] = frozenset()
    pending = list(values)
    while pending:
        value = pending.pop()
        if type(value) is Symbolic:
            variables |= variables_of(value)
        elif type(value) is tuple:
            pending += value
        elif not isinstance(value, int | fmpq | str):
            return cell
    return cell.enough_for(variables)


def truths(values: Iterable[Value]) -> tuple[object, ...]:
    """For a memo key: which parts are truth values. Python's == takes `true` for 1, but only one is a condition."""
    return tuple([truths(value) if type(value) is tuple else type(value) is bool for value in values])


@lru_cache(maxsize=1024)
def linked(
    unknowns: frozenset[Term], conditions: tuple[Term, ...], through: tuple[str, ...]
) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """The unknowns and conditions tied to these unknowns by a chain of conditions on unknowns of some kinds."""
    found, used = set(unknowns), set()
    while more := [
        condition
        for condition in conditions
        if condition not in used and any(name in found and name.op in through for name in condition.reads)
    ]:
        used.update(more)
        found.update(*(condition.reads for condition in more))
    return tuple(in_order(found)), tuple(condition for condition in conditions if condition in used)


def narrowing(term: Term, conditions: tuple[Term, ...]) -> list[Term]:
    """The constants on which a term depends, named in it or not, through the parameters that it binds."""
    return [name for name in linked(term.bound, conditions, ("parameter",))[0] if name.op == "constant"]
