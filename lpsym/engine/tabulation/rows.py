"""Values for the names of a term in many rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence

from lpsym.engine.evaluation.scope import Value, truths
from lpsym.engine.tabulation.bounds import Bounds
from lpsym.engine.tabulation.columns import Column, Unsuited, grouped, spread
from lpsym.statements.terms import Term


def names_in(term: Term, names: Iterable[Term]) -> list[Term]:
    """Those that it may depend on. Any constant may narrow the parameters over which it ranges."""
    return [
        name
        for name in names
        if name in term.locals or name in term.randoms or name in term.reads or (term.bound and name.op == "constant")
    ]


def numbering(groups: Sequence[Sequence[int]], size: int) -> list[int]:
    """The group of each row."""
    return spread([(places, [number]) for number, places in enumerate(groups)], size, 0)


class Rows:
    """Each name has a column, or else is fixed."""

    def __init__(self, size: int, fixed: Mapping[Term, Value], columns: Mapping[Term, Column]) -> None:
        self.size, self.columns = size, columns
        self.fixed = {name: value for name, value in fixed.items() if name not in columns}
        self.known: dict[Term, Column] = {}

    def at(self, places: Sequence[int]) -> Rows:
        """The places are in increasing order."""
        return self if len(places) == self.size else self.copied(places)

    def copied(self, places: Sequence[int]) -> Rows:
        return Rows(len(places), self.fixed, {name: column.at(places) for name, column in self.columns.items()})

    def row(self, place: int) -> Rows:
        """In which all that is known exactly is fixed."""
        single = self.at([place]).columns
        fixed = {name: own.values()[0] for name, own in single.items() if not isinstance(own, Bounds)}
        return Rows(1, self.fixed | fixed, {name: own for name, own in single.items() if name not in fixed})

    def beside(self, others: Rows) -> Rows:
        """One row, repeated beside the columns of others."""
        return Rows(others.size, self.fixed, {**self.columns, **others.columns})

    def without(self, names: Iterable[Term]) -> Rows:
        rows = Rows(self.size, self.fixed, {name: own for name, own in self.columns.items() if name not in names})
        rows.fixed = {name: value for name, value in self.fixed.items() if name not in names}
        return rows

    def of(self, term: Term) -> list[Column]:
        return [self.columns[name] for name in names_in(term, self.columns)]

    def values_for(self, term: Term) -> Mapping[Term, Value]:
        if self.of(term):
            raise Unsuited("a word needs exact values")
        return self.fixed

    def key(self, *terms: Term) -> Hashable:
        """The fixed values that these terms read."""
        values = {name: self.fixed[name] for term in terms for name in names_in(term, self.fixed)}
        return *values.items(), truths(values.values())

    def formulas(self, *terms: Term) -> frozenset[Hashable] | None:
        """What the other names that they read stand for. None unless each is one function of the swept parameter."""
        own = {name: self.columns[name] for term in terms for name in names_in(term, self.columns)}
        found = {name: column.formula if isinstance(column, Bounds) else None for name, column in own.items()}
        return None if any(formula is None for formula in found.values()) else frozenset(found.items())

    def groups(self, columns: Iterable[Column]) -> list[list[int]]:
        """Of rows that agree in these columns."""
        varying = [keys for column in columns if len(keys := column.keys()) > 1]
        if not varying:
            return [list(range(self.size))]
        return list(grouped(varying[0] if len(varying) == 1 else zip(*varying, strict=True)).values())
