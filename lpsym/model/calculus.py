"""sup, inf and diff."""

from __future__ import annotations

from typing import Any

from lpsym.algebra.asymptotics import limit
from lpsym.algebra.cells import Cell, Extended, Fibre, Split
from lpsym.algebra.errors import Undefined
from lpsym.algebra.extrema import Peak, highest, peaks
from lpsym.algebra.symbolic import Real, Symbolic, derivative
from lpsym.model.evaluation import defines, evaluate
from lpsym.model.scope import Scope, Value
from lpsym.model.space import Space, domain_of
from lpsym.model.terms import Term
from lpsym.model.values import Interval, as_extended, as_real


@defines("sup")
def _supremum(scope: Scope, quantity: Term, *given: Term) -> Extended:
    return _bound(Space.of_parameters(scope, quantity, given=given), quantity, 1)


@defines("inf")
def _infimum(scope: Scope, quantity: Term, *given: Term) -> Extended:
    return _bound(Space.of_parameters(scope, quantity, given=given), quantity, -1)


def _bound(space: Space, quantity: Term, direction: int) -> Extended:
    best = supremum(space, lambda case: as_extended(evaluate(case, quantity)) * direction)
    height = best.height * direction
    place = ", ".join(f"{name} = {{{name}}}" for name in best.place)
    if place:
        sentence = f"the {'supremum' if direction > 0 else 'infimum'} is {'reached' if best.reached else 'approached'}"
        space.scope.cell.advice.note("extremum", f"{sentence} at {place}", (), **best.place)
    return height


def supremum(space: Space, quantity: Any) -> Peak:
    """Of a function of a case. The place has a value for each unknown's name."""
    outer = space.scope.cell

    def on_case(case: Scope) -> Peak:
        value = quantity(case)
        found = [Peak(value, {}, True)] if isinstance(value, float) else peaks(case.cell, value, outer)
        best = highest(outer, found)
        return best._replace(place={name.text: _located(case, case[name], best.place) for name in space.unknowns})

    return highest(outer, space.cases(on_case))


def _located(case: Scope, value: Value, place: dict[Any, Extended]) -> Value:
    """A coordinate of a peak, which may be given in terms of earlier ones."""
    for variable in sorted(place, key=lambda variable: -variable.depth):
        end = place[variable]
        if isinstance(value, Symbolic) and isinstance(end, float):
            value = end if value == variable.value else value
        elif isinstance(value, Symbolic):
            try:
                value = case.cell.substitute(value, {variable: end})  # type: ignore[dict-item]
            except (Undefined, Split):
                break
    return value


@defines("diff")
def _derivative(scope: Scope, quantity: Term, name: Term) -> Real:
    """The common value of the derivatives from the sides that the domain has. Q may be given by cases."""
    domain, point = domain_of(scope, name), scope[name]
    if type(domain) is not Interval:
        raise Undefined(f"a derivative needs {name} to range over an interval")
    value, cell = as_real(evaluate(scope, quantity)), scope.cell
    slopes = []
    for upward, end in enumerate(domain.fibre[:2]):
        if cell.order(end, point) == 0:
            continue
        side = Fibre(point, end) if upward else Fibre(end, point)
        near, formula = _beside(scope, quantity, name, side, bool(upward))
        slope = limit(near, derivative(formula, near.variable), not upward)
        if isinstance(slope, float) or cell.order(limit(near, formula, not upward), value):
            raise Undefined("the derivative is undefined")
        slopes.append(slope)
    if not slopes or not cell.is_zero(slopes[0] - slopes[-1]):
        raise Undefined("the derivative is undefined")
    return slopes[0]


def _beside(scope: Scope, quantity: Term, name: Term, side: Fibre, upward: bool) -> tuple[Cell, Real]:
    """The formula for the quantity just beside a point."""
    near = scope.cell.extend(name, side)
    while True:
        try:
            return near, as_real(evaluate(scope.on(near).bind(name, near.variable.value), quantity))
        except Split as split:
            if split.variable is not near.variable:
                raise
            near = near.narrowed(split.pieces[0 if upward else -1].interior)
