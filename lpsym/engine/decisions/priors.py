"""Priors: on finitely many states, with a density, or one for each parameter. Each is known by its integrals."""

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
from lpsym.engine.evaluation.values import (
    Improper,
    Law,
    Lookup,
    Measure,
    RealInterval,
    as_real,
    as_term,
    contains,
    written,
)
from lpsym.engine.laws.continuous import ContinuousLaw, Scaled
from lpsym.engine.laws.joint import as_finite
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.factored import Weight, expanded, weight_product
from lpsym.engine.numbers.linear_algebra import product, transposed
from lpsym.engine.numbers.symbolic import (
    NONNEGATIVE,
    Real,
    by_monomial,
    integer_power,
    over,
    parts,
    symbols_of,
    total,
    variables_of,
)
from lpsym.engine.signs.methods import is_known
from lpsym.engine.space.allowed_values import Space, is_in_domain
from lpsym.engine.space.sup_and_diff import beside
from lpsym.statements.errors import InvalidInput, NoValueLeft, Undecided, Undefined, require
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
        space.scope.cell.advice.pulse()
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


class NoMass(Undefined):
    pass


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
            raise NoMass("the prior gives no mass to the allowed values: on a finite set, use {value: weight}")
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
class DensityPrior(ContinuousPrior):
    """A continuous distribution, or an improper gamma density."""

    law: ContinuousLaw | Improper
    written: Term

    def _covers(self, cell: Cell) -> bool:
        cell.open_up()
        low, high = (0, math.inf) if isinstance(self.law, Improper) else (self.law.low, self.law.high)
        return contains(cell, RealInterval(Interval(low, high)), cell.variable.value)

    def _over(self, case: Scope, integrand: Orders) -> Extended:
        cell, t = case.cell, case.cell.variable.value
        formula = integrand.cofactor * integer_power(t, integrand.at_zero) * integer_power(1 - t, integrand.at_one)
        try:
            if isinstance(self.law, ContinuousLaw):
                return self.law.integral(cell, formula)
            shape, rate = self.law.arguments
            return over_interval(cell, formula * irrationals.power(cell, t, shape - 1) * irrationals.exp(-rate * t))
        except Undefined:  # It diverges.
            return math.nan

    def term(self) -> Term:
        return self.written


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
    components = value if type(value) is tuple else (value,)
    terms = (*terms, *(part.parameter for part in components if isinstance(part, Jeffreys)))
    space, own = Space.of_parameters(scope, *terms), parameters_among(involved(*terms))
    if not own:
        raise InvalidInput("there is no parameter for the prior to be about")
    if len(space.unknowns) > len(own):
        raise Undecided("a condition ties the prior's parameter to another, which has no prior")
    listed = ", ".join(name.text for name in own)
    if type(value) is not tuple:
        if isinstance(value, ContinuousLaw | Improper | Jeffreys) and len(own) > 1:
            raise InvalidInput(
                f"{prior} needs exactly one parameter, and this involves {listed}: give a tuple of priors"
            )
        return Stated(space, _of_value(space, value, prior), _whole(value))
    if len(value) != len(own):
        raise InvalidInput(f"there are {len(value)} priors, and this involves {listed}: give one for each", prior)
    for name, part in zip(own, value, strict=True):
        if isinstance(part, Jeffreys) and part.parameter is not name:
            raise InvalidInput(f"the prior in the place of {name} is about {part.parameter}: put them in order", prior)
    return Stated(space, IndependentPriors(dict(zip(own, value, strict=True)), prior), _whole(value))


def _whole(value: Value) -> Extended | None:
    if type(value) is tuple:
        known = [mass for mass in map(_whole, value) if mass is not None]
        return math.inf if math.inf in known else math.prod(map(as_real, known)) if len(known) == len(value) else None
    if isinstance(value, Lookup):
        return total(map(as_real, value.entries))
    return None if isinstance(value, Jeffreys) else math.inf if isinstance(value, Improper) else 1


def _of_value(space: Space, value: Value, prior: Term) -> Prior:
    if isinstance(value, Scaled | Improper) and value.family == "beta":
        return Beta(space.scope.cell, *value.arguments)
    if isinstance(value, ContinuousLaw | Improper):
        return DensityPrior(value, prior)
    if isinstance(value, Jeffreys):
        return value.as_beta(space) or value
    if isinstance(value, Law) and (law := as_finite(space.scope.cell, value)):
        value = Lookup(law.outcomes, list(map(expanded, law.weights)))
    if not isinstance(value, Lookup):
        fix = "write {value: weight}, a finite or continuous distribution such as beta(a, b), or jeffreys(X)"
        raise InvalidInput(f"{prior} is not a prior: {fix}", prior)
    return _discrete(space, value)


class _Diverges(Exception):
    pass


@dataclass(eq=False)
class IndependentPriors(Prior):
    """One for each parameter. An integral is taken one parameter at a time, with the last innermost."""

    priors: dict[Term, Value]
    written: Term

    def integrals(self, space: Space, left: Functions, right: Functions) -> list[list[Extended]]:
        is_signed = False

        def noted(case: Scope) -> Sequence[Weight]:
            nonlocal is_signed
            found = right(case)
            is_signed = is_signed or not all(is_known(case.cell, expanded(x), NONNEGATIVE) for x in found)
            return found

        rows = self._iterated(space, left, noted)
        if not is_signed:
            return rows
        # By Fubini's theorem the order does not matter, if the integral of a bound on the size is finite.
        sizes = self._iterated(space, left, lambda case: [_size_bound(case.cell, expanded(x)) for x in right(case)])
        for row, bounds in zip(rows, sizes, strict=True):
            if any(isinstance(size, float) > isinstance(x, float) for x, size in zip(row, bounds, strict=True)):
                raise Undecided("it is not known whether an integral over several parameters converges absolutely")
        return rows

    def _iterated(self, space: Space, left: Functions, right: Functions) -> list[list[Extended]]:
        names = list(self.priors)
        shape: list[int] = []

        def from_here(scope: Scope, done: int) -> Sequence[Weight]:
            """The integrals over the parameters from this one on, row after row."""
            if done == len(names):
                rows, columns = left(scope), right(scope)
                shape[:] = len(rows), len(columns)
                return [weight_product(row, column) for row in rows for column in columns]
            name, later = names[done], names[done + 1 :]
            conditions = [each for each in space.conditions if name in each.reads and each.reads.isdisjoint(later)]
            own = Space(scope, [name], conditions)
            try:
                prior = _of_value(own, self.priors[name], self.written)
                found = [row[0] for row in prior.integrals(own, lambda case: from_here(case, done + 1), lambda _: [1])]
            except (NoMass, NoValueLeft):
                if not done or not any(each.reads.intersection(names[:done]) for each in (name, *conditions)):
                    raise
                shape[:] = shape or space.cases(lambda case: [len(left(case)), len(right(case))])[0]
                return [0] * math.prod(shape)
            if any(isinstance(x, float) for x in found):
                raise _Diverges
            return list(map(as_real, found))

        try:
            flat: Sequence[Extended] = list(map(expanded, from_here(space.scope, 0)))
        except _Diverges:
            flat = [math.nan] * math.prod(shape)
        return [list(flat[n : n + shape[1]]) for n in range(0, len(flat), shape[1])]

    def term(self) -> Term:
        return self.written


def _size_bound(cell: Cell, value: Real) -> Real:
    """The sum of the sizes of its terms, whose signs need no cut between two parameters."""
    above, below = parts(value)
    symbols = [symbol for symbol in symbols_of([above]) if symbol.variables]
    sizes = [cell.absolute(symbol.value) for symbol in symbols]
    terms = (math.prod(map(integer_power, sizes, powers)) for powers in by_monomial(above, symbols))
    return over(total(terms), cell.absolute(below))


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
        raise NoMass("the prior gives no mass to the allowed values")
    return DiscretePrior(states, weights)
