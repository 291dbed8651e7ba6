"""Reading and writing the values in hints. A value is a term, in the constants that the cell leaves open."""

from __future__ import annotations

from collections.abc import Mapping

from flint import fmpq

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Context, Scope, Value
from lpsym.engine.evaluation.values import as_real, as_term, concrete
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real
from lpsym.kernel.rationals import write_rational
from lpsym.statements.certificate import decode, encode
from lpsym.statements.errors import InvalidInput, Rejected, require
from lpsym.statements.rationals import read_numeral
from lpsym.statements.terms import Term


def write_value(value: Value) -> object:
    return write_rational(value) if isinstance(value, fmpq) or type(value) is int else encode(as_term(value))


def read_value(cell: Cell, data: object, known: Mapping[Term, Value] = {}) -> Value:
    """`known` lets a formula serve also where the cell has been cut down to one value of a name."""
    try:
        if isinstance(data, str):
            return read_numeral(data)
        unknowns = {layer.variable.name: layer.variable.value for layer in cell.layers()}
        named = {**known, **{name: value for name, value in unknowns.items() if isinstance(name, Term)}}
        term = decode(data, {name.text: name for name in named})
        require(
            term.reads <= named.keys() and not (term.locals or term.binds),
            "a hint has a value that is not fixed",
        )
        return concrete(evaluate(Scope.of(cell, Context(), named.items()), term))
    except InvalidInput as error:
        raise Rejected(f"a hint has a faulty value: {error}") from None


def read_real(cell: Cell, data: object, known: Mapping[Term, Value] = {}) -> Real:
    value = read_value(cell, data, known)
    require(type(value) not in (str, tuple), "a hint has something else where a number belongs")
    return as_real(value)


def read_list(data: object, length: int | None = None) -> list[object]:
    if not isinstance(data, list):
        raise Rejected("a hint has something else where a list belongs")
    require(length in (None, len(data)), f"a hint has {len(data)} entries where {length} are needed")
    return data


def read_reals(cell: Cell, data: object, length: int | None = None) -> list[Real]:
    return [read_real(cell, entry) for entry in read_list(data, length)]
