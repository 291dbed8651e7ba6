"""A distribution given as a table, with a row for each value of a parameter."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.listings import Expectation
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import (
    FiniteSet,
    Integrand,
    Law,
    Numbering,
    as_integer,
    as_sequence,
    concrete,
    contains,
    written,
)
from lpsym.engine.laws.joint import finite
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.space.allowed_values import domain_of
from lpsym.statements.errors import InvalidInput, Undefined
from lpsym.statements.packed_rows import numerators_of
from lpsym.statements.terms import Term


class Shares(Law):
    """Probabilities as whole numbers over their sum."""

    def __init__(self, outcomes: Sequence[Value], numerators: list[int], denominator: int) -> None:
        self.outcomes, self.numerators, self.denominator = outcomes, numerators, denominator

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        chances = (fmpq(numerator, self.denominator) for numerator in self.numerators)
        return cell.root.remember(self, lambda: finite(cell, self.outcomes, chances)).expect(cell, integrand)


class Column(Sequence[fmpq]):
    """A likelihood whose fractions are made only if they are read."""

    __slots__ = ("denominators", "numerators")

    def __init__(self, numerators: tuple[int, ...], denominators: Sequence[int]) -> None:
        self.numerators, self.denominators = numerators, denominators

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, case: int) -> fmpq:  # type: ignore[override]  # A likelihood is never sliced.
        return fmpq(self.numerators[case], self.denominators[case])


@from_terms
def table_meaning(scope: Scope, parameter: Term, header: Term, *rows: Term) -> Law:
    cell, domain = scope.cell, domain_of(scope, parameter)
    if type(domain) is not FiniteSet:
        raise InvalidInput(f"a table needs a parameter with finitely many values, but {parameter} has an interval")
    values = Numbering()
    for number, row in enumerate(rows):
        value = concrete(evaluate(scope, row.args[0]))
        if not contains(cell, domain, value):
            raise InvalidInput(f"{parameter} = {written(value)} is outside its domain {parameter.args[0]}", row)
        if values.add(cell, value) != number:
            raise InvalidInput(f"there are two rows for {parameter} = {written(value)}", row)
    place = values.find(cell, scope[parameter])
    if place is None:
        raise Undefined(f"the table has no row for {parameter} = {written(scope[parameter])}: add one")
    outcomes = as_sequence(evaluate(scope, header))
    try:
        return _row(scope, rows[place], outcomes, f"the row for {parameter} = {written(scope[parameter])}")
    except InvalidInput as error:
        error.term = error.term or rows[place]
        raise


def _row(scope: Scope, row: Term, outcomes: Sequence[Value], name: str) -> Law:
    numerators = [] if row.op == "row" else numerators_of(row)
    chances = [evaluate(scope, x) for x in row.args[1:]] if row.op == "row" else numerators
    if len(chances) != len(outcomes):
        raise InvalidInput(f"{name} needs {len(outcomes)} entries")
    if row.op == "row":
        return finite(scope.cell, outcomes, chances, f"{name} sums")
    denominator = as_integer(scope.cell, evaluate(scope, row.args[1]), 1)
    finite(scope.cell, [name], [fmpq(sum(numerators), denominator)], f"{name} sums")
    return Shares(outcomes, numerators, denominator)
