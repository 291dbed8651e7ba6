"""Functions on the parameter space, given case by case: when they vanish, and when they are proportional."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import sub
from typing import TypeAlias

from flint import fmpq, fmpz

from lpsym.engine.evaluation.piecewise import piecewise
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.numbers.cells import SAMPLES
from lpsym.engine.numbers.factored import Factored, Weight, expanded, factors_of, weight_product, weight_total
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    Variable,
    by_monomial,
    over,
    parts,
    symbols_of,
)
from lpsym.engine.space.allowed_values import Space, substituted
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import Term

Likelihood: TypeAlias = Sequence[Weight]
"""A probability, or any other function of the parameters: one formula for each case."""
Point: TypeAlias = tuple[int, dict[Variable, Real]]
"""The number of a case, and values for its variables."""


def scaled(factor: Real, function: Likelihood) -> Likelihood:
    return tuple(weight_product(weight, factor) for weight in function)


class Cases:
    """The cases of a parameter space. Anything free of their own variables is a constant here."""

    def __init__(self, space: Space, scopes: Sequence[Scope]) -> None:
        self.space, self.scopes, self.outer = space, scopes, space.scope.cell
        self.one: Likelihood = (1,) * len(scopes)
        self.are_points = all(scope.cell is self.outer for scope in scopes)
        self._bases: dict[tuple[int, tuple[Real, ...]], tuple[Real, ...]] = {}

    def total(self, functions: Iterable[Likelihood]) -> Likelihood:
        return tuple(map(weight_total, zip(*functions, strict=True))) or (0,) * len(self.scopes)

    def varying(self, *values: Real) -> list[Symbol]:
        """The symbols in these values that depend on the parameters."""
        depth = self.outer.depth
        return [symbol for symbol in symbols_of(values) if any(v.depth > depth for v in symbol.variables)]

    def is_rational_in_parameters(self, value: Real) -> bool:
        """With no constant and no atom, so that its normal form tells all."""
        return all(type(s) is Variable and s.depth > self.outer.depth for s in symbols_of([value]))

    def vanishes_on(self, case: int, value: Real) -> bool:
        if not isinstance(value, Symbolic):
            return not value
        numerator = parts(value)[0]
        if self.is_rational_in_parameters(numerator):
            return False
        symbols = self.varying(numerator)
        if self.all_zero(by_monomial(numerator, symbols).values()):
            return True
        # A case has interior points, so monomials in its variables are independent. Atoms may not be.
        if all(isinstance(symbol, Variable) for symbol in symbols):
            return False
        points = (point for point in self.points if point[0] == case)
        if any(not self.outer.is_zero(self.at(value, point)) for point in points):
            return False
        return self.scopes[case].cell.is_zero(value)

    def all_zero(self, constants: Iterable[Real]) -> bool:
        return all(map(self.outer.is_zero, sorted(constants, key=lambda value: isinstance(value, Symbolic))))

    def vanishes(self, function: Likelihood) -> bool:
        self.outer.advice.pulse()
        return all(self._is_zero_on(case, weight) for case, weight in enumerate(function))

    def _is_zero_on(self, case: int, weight: Weight) -> bool:
        if type(weight) is not Factored:
            return self.vanishes_on(case, weight)
        return any(self.vanishes_on(case, factor) for factor in factors_of(weight))

    def ratio(self, left: Likelihood, right: Likelihood) -> Real | None:
        """The constant c with left = c*right, if there is one. `right` must not vanish."""
        lead = next(case for case, weight in enumerate(right) if not self._is_zero_on(case, weight))
        factor = over(*_unlike_parts(left[lead], right[lead]))
        if self.varying(factor):
            if self.is_rational_in_parameters(factor):
                return None
            # At some values of the constants, or through a relation of atoms, it may still be constant.
            point = next((p for p in self.points if not self.outer.is_zero(self.at(right[p[0]], p))), None)
            if point is None:
                raise Undecided("no point was found at which a likelihood is not zero")
            factor = over(self.at(left[point[0]], point), self.at(right[point[0]], point))
        for case, (own, other) in enumerate(zip(left, right, strict=True)):
            a, b = _unlike_parts(own, other)
            if not self.vanishes_on(case, a - factor * b) and not self._are_zero_on(case, own, other):
                return None
        return factor

    def _are_zero_on(self, case: int, *weights: Weight) -> bool:
        return all(self._is_zero_on(case, weight) for weight in weights)

    def constant(self, function: Likelihood) -> Real | None:
        return self.ratio(function, self.one)

    def equal(self, left: Likelihood, right: Likelihood) -> bool:
        return self.vanishes(self.total([left, scaled(-1, right)]))

    @cached_property
    def points(self) -> list[Point]:
        """A few interior points of each case."""
        known = {layer.variable: layer.variable.value for layer in self.outer.layers()}
        return [
            (case, {v: x for v, x in scope.cell.sample(turn, known).items() if v not in known})
            for case, scope in enumerate(self.scopes)
            for turn in range(1 if scope.cell is self.outer else SAMPLES)
        ]

    def at(self, weight: Weight, point: Point) -> Real:
        cell, values = self.scopes[point[0]].cell, point[1]
        if not isinstance(weight, Factored):
            return cell.substitute(weight, values)
        key = (id(values), weight.bases)
        if key not in self._bases:
            self._bases[key] = tuple(cell.substitute(base, values) for base in weight.bases)
        return expanded(Factored(cell.substitute(weight.coefficient, values), self._bases[key], weight.powers))

    def place(self, point: Point) -> dict[str, Value]:
        """The values of the parameters at a point."""
        scope = self.scopes[point[0]]
        return {name.text: substituted(scope.cell, scope[name], point[1]) for name in self.space.unknowns}

    def classes(self, likelihoods: Sequence[Likelihood]) -> list[int]:
        """A number for each likelihood, none of which vanishes, that proportional ones share. From 0, as met."""
        directions = [_direction([self.at(own[p[0]], p) for p in self.points]) for own in likelihoods]
        if None in directions:
            directions = [None] * len(likelihoods)
        numbers: list[int] = []
        leaders: dict[tuple[fmpz, ...] | None, list[tuple[int, Likelihood]]] = {}
        count = 0
        for direction, likelihood in zip(directions, likelihoods, strict=True):
            # Likelihoods that differ in direction at some points are not proportional. The rest are compared.
            rivals = leaders.setdefault(direction, [])
            settled = self.are_points and direction is not None
            number = next((n for n, rival in rivals if settled or self.ratio(likelihood, rival) is not None), count)
            if number == count:
                rivals.append((count, likelihood))
                count += 1
            numbers.append(number)
        return numbers

    def contrast(self, left: Likelihood, right: Likelihood) -> list[dict[str, Value]]:
        """For functions that are not proportional: two parameter values that show it, if they are easily found."""
        values = [(self.at(left[point[0]], point), self.at(right[point[0]], point), point) for point in self.points]
        first = next((found for found in values if found[0] != 0 or found[1] != 0), values[0])
        second = next((found for found in values if found[0] * first[1] != found[1] * first[0]), None)
        return [self.place(found[2]) for found in (first, second) if found]

    def coordinates(self, functions: Sequence[Likelihood]) -> list[list[Real]]:
        """A matrix of constants, with a column for each function, that has the same linear relations."""
        rows: list[list[Real]] = []
        for case in range(len(self.scopes)):
            values = [expanded(function[case]) for function in functions]
            for n in range(len(values)):
                below = parts(values[n])[1]
                values = values if below == 1 or not self.varying(below) else [value * below for value in values]
            symbols = self.varying(*values)
            if not all(isinstance(symbol, Variable) for symbol in symbols):
                raise Undecided("linear relations among irrational functions of the parameters are out of reach")
            columns = []
            for value in values:
                self.outer.advice.pulse()
                columns.append(by_monomial(value, symbols))
            monomials = sorted({monomial for column in columns for monomial in column})
            rows += [[column.get(monomial, 0) for column in columns] for monomial in monomials]
        return rows

    def term(self, function: Likelihood) -> Term:
        return piecewise(self.space.unknowns, list(zip(self.scopes, function, strict=True)))


def _unlike_parts(left: Weight, right: Weight) -> tuple[Real, Real]:
    """Two weights, less the powers that they share."""
    if type(left) is Factored and type(right) is Factored and left.bases == right.bases:
        if left.powers == right.powers:
            return left.coefficient, right.coefficient
        shared = list(map(min, left.powers, right.powers))
        left, right = (Factored(x.coefficient, x.bases, tuple(map(sub, x.powers, shared))) for x in (left, right))
    return expanded(left), expanded(right)


def _direction(values: list[Real]) -> tuple[fmpz, ...] | None:
    """What proportional lists of fractions have in common. None if they are not all fractions."""
    fractions = [value for value in values if type(value) is not Symbolic]
    if len(fractions) < len(values):
        return None
    lead = fmpq(next(filter(None, fractions), 1))
    return tuple([part for value in fractions for share in [value / lead] for part in (share.p, share.q)])
