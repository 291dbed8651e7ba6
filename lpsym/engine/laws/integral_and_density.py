"""integral, density and Gamma."""

from __future__ import annotations

import math

from lpsym.engine.calculus.integration import integrate
from lpsym.engine.evaluation.compiler import evaluate, from_terms, from_values, numeric
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_extended, as_real, contains, written
from lpsym.engine.laws.joint import expect
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.special import gamma
from lpsym.engine.numbers.symbolic import Real, derivative
from lpsym.engine.space.allowed_values import domain_of
from lpsym.engine.space.sup_and_diff import beside
from lpsym.statements.errors import Undefined
from lpsym.statements.terms import Term

gamma_meaning = from_values(lambda cell, x: gamma(cell, as_real(x)))


@from_terms
def integral_meaning(scope: Scope, quantity: Term, name: Term, low: Term, high: Term) -> Real:
    value = numeric(quantity)

    def integrand(cell: Cell, t: Real) -> Real:
        inner = scope.on(cell).bind(name, t)
        if name.op != "local" and name.reads <= inner.keys() and not contains(cell, domain_of(inner, name), t):
            raise Undefined(f"the integral takes {name} outside its domain {name.args[0]}: use a new name")
        return as_real(value(inner))

    start, end = (as_extended(evaluate(scope, bound)) for bound in (low, high))
    return integrate(scope.cell, name, start, end, integrand)


@from_terms
def density_meaning(scope: Scope, variable: Term, place: Term) -> Real:
    """The derivative of the distribution function. At a corner, such as the end of the support, the steeper side's."""
    cell, x, value = scope.cell, as_real(evaluate(scope, place)), numeric(variable)

    def distribution(near: Cell) -> Real:
        def is_below(drawn: Scope) -> int:
            return int(drawn.cell.weak_sign(as_real(value(drawn)) - near.variable.value) < 0)

        return as_real(expect(scope.on(near), variable.randoms, is_below))

    def side(upward: bool) -> tuple[Extended, Extended]:
        whole = cell.extend(f"the value of {variable}", Interval(x, math.inf) if upward else Interval(-math.inf, x))
        near, formula = beside(whole, upward, distribution)
        return limit(near, formula, not upward), limit(near, derivative(formula, near.variable), not upward)

    (before, left), (after, right) = side(False), side(True)
    if cell.order(before, after):
        raise Undefined(f"{variable} equals {written(x)} with positive probability, so it has no density there: use P")
    if isinstance(left, float) or isinstance(right, float):
        raise Undefined(f"the density of {variable} is infinite at {written(x)}")
    return left if cell.weak_sign(left - right) > 0 else right
