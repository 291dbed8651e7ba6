"""integral and density."""

from __future__ import annotations

import math

from lpsym.algebra.asymptotics import limit
from lpsym.algebra.cells import Cell, Extended, Fibre
from lpsym.algebra.errors import Undefined
from lpsym.algebra.integration import integrate
from lpsym.algebra.symbolic import Real, derivative
from lpsym.model.calculus import beside
from lpsym.model.evaluation import defines, evaluate, numeric
from lpsym.model.laws import expect
from lpsym.model.scope import Scope
from lpsym.model.space import domain_of
from lpsym.model.terms import Term
from lpsym.model.values import as_extended, as_real, contains, written


@defines("integral")
def _integral(scope: Scope, quantity: Term, name: Term, low: Term, high: Term) -> Real:
    value = numeric(quantity)

    def integrand(cell: Cell, t: Real) -> Real:
        inner = scope.on(cell).bind(name, t)
        if name.op != "local" and name.reads <= inner.keys() and not contains(cell, domain_of(inner, name), t):
            raise Undefined(f"the integral takes {name} outside its domain {name.args[0]}: use a new name")
        return as_real(value(inner))

    start, end = (as_extended(evaluate(scope, bound)) for bound in (low, high))
    return integrate(scope.cell, name, start, end, integrand)


@defines("density")
def _density(scope: Scope, variable: Term, place: Term) -> Real:
    """The derivative of the distribution function. At a corner, such as the end of the support, the steeper side's."""
    cell, x, value = scope.cell, as_real(evaluate(scope, place)), numeric(variable)

    def distribution(near: Cell) -> Real:
        def is_below(drawn: Scope) -> int:
            return int(drawn.cell.weak_sign(value(drawn) - near.variable.value) < 0)

        return as_real(expect(scope.on(near), variable.randoms, is_below))

    def side(upward: bool) -> tuple[Extended, Extended]:
        whole = cell.extend(f"the value of {variable}", Fibre(x, math.inf) if upward else Fibre(-math.inf, x))
        near, formula = beside(whole, upward, distribution)
        return limit(near, formula, not upward), limit(near, derivative(formula, near.variable), not upward)

    (before, left), (after, right) = side(False), side(True)
    if cell.order(before, after):
        raise Undefined(f"{variable} equals {written(x)} with positive probability, so it has no density there: use P")
    if isinstance(left, float) or isinstance(right, float):
        raise Undefined(f"the density of {variable} is infinite at {written(x)}")
    return left if cell.weak_sign(left - right) > 0 else right
