"""Priors: on finitely many states, beta, and Jeffreys's. Each is known by its integrals over the allowed values."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from flint import fmpq

from lpsym.engine.calculus.beta_integrals import BetaIntegrals, Orders, extended_total, orders
from lpsym.engine.calculus.integration import over_interval
from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Improper, Law, Lookup, Measure, as_real, as_term, written
from lpsym.engine.laws.continuous import Scaled
from lpsym.engine.laws.joint import as_finite
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.factored import Weight, expanded
from lpsym.engine.numbers.linear_algebra import product, transposed
from lpsym.engine.numbers.symbolic import NONNEGATIVE, Real, over, total, variables_of
from lpsym.engine.space.allowed_values import Space, is_in_domain
from lpsym.engine.space.sup_and_diff import beside
from lpsym.statements.errors import InvalidInput, Undecided, Undefined, require
from lpsym.statements.terms import Term, apply, in_order, involved, parameters_among

Functions: TypeAlias = Callable[[Scope], Sequence[Weight]]
"""Some functions of the parameters, given by their values on a case or at a point."""


class StateOfNature(NamedTuple):
    """Values of the parameters, in the order of declaration. With `side`, a limit along the line from that point."""

    values: tuple[Value, ...]
    side: tuple[Value, ...] | None = None

    @staticmethod
    def of(space: Space, point: Scope) -> StateOfNature:
        return StateOfNature(tuple(point[name] for name in in_order(space.unknowns)))

    @property
    def key(self) -> Value:
        """As in a lookup table."""
        return self.values[0] if len(self.values) == 1 else self.values

    def scope(self, space: Space) -> Scope:
        point = space.scope.on(space.scope.cell)
        point.update(zip(in_order(space.unknowns), self.values, strict=True))
        return point

    def read(self, space: Space, functions: Functions) -> list[Real]:
        """A state with no side must be known to be allowed."""
        if self.side is None:
            return list(map(expanded, functions(self.scope(space))))
        ends = list(zip(self.values, self.side, strict=True))

        def nearby(near: Cell) -> Sequence[Weight]:
            t = near.variable.value
            point = (
                StateOfNature(tuple(a if a == b else as_real(a) + t * (as_real(b) - as_real(a)) for a, b in ends))
                .scope(space)
                .on(near)
            )
            require(space.allows(point), "a limit is taken through values that are not allowed")
            return functions(point)

        near, formulas = beside(space.scope.cell.extend("approach", Interval(0, 1)), True, nearby)
        limits = [limit(near, expanded(formula), False) for formula in formulas]
        require(not any(isinstance(value, float) for value in limits), "a limit is infinite")
        return list(map(as_real, limits))


class Prior(Measure):
    """A measure, whose mass need not be 1 or even finite."""

    def integrals(self, space: Space, left: Functions, right: Functions) -> list[list[Extended]]:
        """Of each left function times each right one."""
        raise NotImplementedError

    def integral(self, space: Space, left: Callable[[Scope], Weight], right: Callable[[Scope], Weight]) -> Extended:
        return self.integrals(space, lambda case: [left(case)], lambda case: [right(case)])[0][0]

    def mass(self, space: Space) -> Extended:
        return self.integral(space, lambda _: 1, lambda _: 1)

    def term(self) -> Term:
        raise NotImplementedError


@dataclass(eq=False)
class DiscretePrior(Prior):
    """The states are allowed, there is at least one, and the weights are positive."""

    states: Sequence[StateOfNature]
    weights: Sequence[Real]

    def integrals(self, space: Space, left: Functions, right: Functions) -> list[list[Extended]]:
        rows = [state.read(space, left) for state in self.states]
        pairs = zip(self.states, self.weights, strict=True)
        return product(transposed(rows), [[weight * x for x in state.read(space, right)] for state, weight in pairs])  # type: ignore[return-value]

    def term(self) -> Term:
        mass = total(self.weights)
        return as_term(Lookup([state.key for state in self.states], [over(weight, mass) for weight in self.weights]))


class ContinuousPrior(Prior):
    """On one parameter. Single values have no mass, so nothing needs to be defined at them."""

    def integrals(self, space: Space, left: Functions, right: Functions) -> list[list[Extended]]:
        def on_case(case: Scope) -> list[list[Extended]] | None:
            if case.cell is space.scope.cell or not self._covers(case.cell):
                return None
            t = case.cell.variable
            rows, columns = ([orders(weight, t) for weight in functions(case)] for functions in (left, right))
            return [[self._over(case, row.times(column)) for column in columns] for row in rows]

        pieces = [piece for piece in space.cases(on_case) if piece is not None]
        if not pieces:
            raise Undefined("the prior gives no mass to the allowed values: on a finite set, use {value: weight}")
        return [list(map(extended_total, zip(*rows, strict=True))) for rows in zip(*pieces, strict=True)]

    def _covers(self, cell: Cell) -> bool:
        return True

    def _over(self, case: Scope, integrand: Orders) -> Extended:
        raise NotImplementedError


def _in_unit_interval(cell: Cell) -> bool:
    t = cell.variable.value
    return cell.holds(t, NONNEGATIVE) and cell.holds(1 - t, NONNEGATIVE)


def _integral(cell: Cell, integrand: Orders, a: Real, b: Real) -> Extended:
    """Of the integrand times t^(a - 1)*(1 - t)^(b - 1), where that is no polynomial in effect."""
    cell.open_up()
    t = cell.variable.value
    density = irrationals.power(cell, t, a + integrand.at_zero - 1) * irrationals.power(
        cell, 1 - t, b + integrand.at_one - 1
    )
    try:
        return over_interval(cell, integrand.cofactor * density)
    except Undefined:  # It diverges.
        return math.nan


class Beta(ContinuousPrior):
    """Its mass on [0, 1] is 1, where it is finite."""

    def __init__(self, cell: Cell, a: Real, b: Real) -> None:
        self.a, self.b, self.kernel = a, b, BetaIntegrals(cell, a, b)

    def _covers(self, cell: Cell) -> bool:
        return _in_unit_interval(cell)

    def _over(self, case: Scope, integrand: Orders) -> Extended:
        found = self.kernel.over_interval(case.cell, integrand)
        if found is not None:
            return found
        found = _integral(case.cell, integrand, self.a, self.b)
        return found if isinstance(found, float) else over(found, self.kernel.unit())

    def term(self) -> Term:
        return apply("beta", as_term(self.a), as_term(self.b))


@dataclass(eq=False)
class Jeffreys(ContinuousPrior):
    """The square root of the information, as it stands. `scope` has the constants that it was made with."""

    scope: Scope
    variable: Term
    parameter: Term

    def information(self, case: Scope) -> Real:
        inner = self.scope.on(case.cell).bind(self.parameter, case[self.parameter])
        return as_real(evaluate(inner, apply("fisher_information", self.variable)))

    def _covers(self, cell: Cell) -> bool:
        cell.open_up()
        return True

    def _over(self, case: Scope, integrand: Orders) -> Extended:
        density = Orders(0, 0, irrationals.sqrt(case.cell, self.information(case)))
        return _integral(case.cell, integrand.times(density), 1, 1)

    def as_beta(self, space: Space) -> Beta | None:
        """A beta prior that is proportional to it on the allowed values."""
        outer = space.scope.cell

        def shape(case: Scope) -> Orders | None:
            if case.cell is outer:
                return None
            case.cell.open_up()
            found = orders(self.information(case), case.cell.variable)
            is_beta = case.cell.variable not in variables_of(found.cofactor) and _in_unit_interval(case.cell)
            return found if is_beta else Orders(0, 0, 0)

        shapes = set(space.cases(shape)) - {None}
        if len(shapes) != 1 or (found := shapes.pop()) is None or outer.is_zero(found.cofactor):
            return None
        return Beta(outer, fmpq(found.at_zero + 2, 2), fmpq(found.at_one + 2, 2))

    def term(self) -> Term:
        return apply("jeffreys", self.variable)


@from_terms
def jeffreys_meaning(scope: Scope, variable: Term) -> Jeffreys:
    return Jeffreys(scope, variable, only_parameter("jeffreys", variable))


def only_parameter(word: str, *terms: Term) -> Term:
    names = parameters_among(involved(*terms))
    if len(names) != 1:
        found = ", ".join(name.text for name in names) or "none"
        raise InvalidInput(f"{word} needs exactly one parameter, and this involves {found}")
    return names[0]


class Stated(NamedTuple):
    """A prior as a user wrote it, kept to the allowed values."""

    space: Space
    prior: Prior
    whole: Extended | None
    """Its mass as written. None if it is known only up to a factor."""


def stated(scope: Scope, prior: Term, *terms: Term) -> Stated:
    """For the parameters that these terms involve."""
    if names := parameters_among(prior.reads):
        raise InvalidInput(f"the prior involves the parameter {names[0]}: use a constant", prior)
    value = evaluate(scope, prior)
    terms = (*terms, value.parameter) if isinstance(value, Jeffreys) else terms
    space, own = Space.of_parameters(scope, *terms), parameters_among(involved(*terms))
    if not own:
        raise InvalidInput("there is no parameter for the prior to be about")
    if len(space.unknowns) > len(own):
        raise Undecided("a condition ties the prior's parameter to another, which has no prior")
    if isinstance(value, Scaled | Improper) and value.family == "beta":
        only_parameter("a beta prior", *terms)
        beta = Beta(scope.cell, *value.arguments)
        return Stated(space, beta, math.inf if any(beta.kernel.shifts) else 1)
    if isinstance(value, Jeffreys):
        only_parameter("jeffreys", *terms)
        return Stated(space, value.as_beta(space) or value, None)
    if isinstance(value, Law) and (law := as_finite(scope.cell, value)):
        value = Lookup(law.outcomes, list(map(expanded, law.weights)))
    if not isinstance(value, Lookup):
        raise InvalidInput(f"{prior} is not a prior: write {{value: weight}}, beta(a, b) or jeffreys(X)", prior)
    return Stated(space, _discrete(space, value), total(map(as_real, value.entries)))


def _discrete(space: Space, table: Lookup) -> DiscretePrior:
    cell, names = space.scope.cell, in_order(space.unknowns)
    states, weights = [], []
    for key, weight in zip(table.keys, map(as_real, table.entries), strict=True):
        state = StateOfNature(key if len(names) > 1 and type(key) is tuple else (key,))
        if len(state.values) != len(names):
            raise InvalidInput(f"each key of the prior must be a tuple ({', '.join(name.text for name in names)})")
        point = state.scope(space)
        for name in names:
            if not is_in_domain(point, name):
                raise Undefined(f"the prior has {name} = {written(point[name])}, outside its domain {name.args[0]}")
        if not cell.holds(weight, NONNEGATIVE):
            raise Undefined(f"the prior weight of {written(key)} is negative")
        if not cell.is_zero(weight) and space.allows(point):
            states.append(state)
            weights.append(weight)
    if not states:
        raise Undefined("the prior gives no mass to the allowed values")
    return DiscretePrior(states, weights)
