"""sup, inf and diff."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from lpsym.engine.calculus.branch_and_bound import Part
from lpsym.engine.calculus.extrema import Peak, peaks
from lpsym.engine.calculus.suprema import least_upper_bound
from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import RealInterval, as_real
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import LINE, Cell, Extended, Interval, Split
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable, derivative
from lpsym.engine.space.allowed_values import Space, domain_of
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term

T = TypeVar("T")


def extreme(space: Space, signed: Callable[[Scope], Extended], direction: int) -> Extended:
    """The supremum of a quantity, or with direction -1 its infimum. `signed` gives it times the direction."""
    best = supremum(space, signed)
    height = best.height * direction
    place = ", ".join(f"{name} = {{{name}}}" for name in best.place)
    if place:
        sentence = f"the {'supremum' if direction > 0 else 'infimum'} is {'reached' if best.reached else 'approached'}"
        space.scope.cell.advice.note("extremum", f"{sentence} at {place}", (), space.scope, **best.place)
    return height


def supremum(space: Space, quantity: Callable[[Scope], Extended]) -> Peak:
    """Of a function of a case. The place has a value for each unknown's name."""
    outer = space.scope.cell

    def on_case(case: Scope) -> list[Peak | Part]:
        value = quantity(case)
        if isinstance(value, float):
            return [Peak(value, {}, True, case)]
        try:
            found = peaks(case.cell, value, outer)
        except Undecided:
            # On half-lines, simple points have simple coordinates in the unit box.
            for layer in case.cell.layers()[outer.depth :]:
                if layer.interval == LINE:
                    raise Split(layer.variable, [LINE._replace(high=0), Interval(0, LINE.high, True)]) from None
            return [Part(case.cell, value, case)]
        return [peak._replace(origin=case) for peak in found]

    found = [each for some in space.cases(on_case) for each in some]
    best = least_upper_bound(outer, [x for x in found if type(x) is Peak], [x for x in found if type(x) is Part])
    names = space.unknowns if best.origin is not None else ()
    place = {name.text: _located(best.origin, best.origin[name], best.place) for name in names}
    return best._replace(place=place)


def _located(case: Scope, value: Value, place: dict[Variable, Extended]) -> Value:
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


@from_terms
def derivative_meaning(scope: Scope, quantity: Term, name: Term) -> Real:
    return slope(scope, name, lambda at: as_real(evaluate(at, quantity)))


def slope(scope: Scope, name: Term, quantity: Callable[[Scope], Real]) -> Real:
    """The common value of the derivatives from the sides that the domain has. The quantity may be given by cases."""
    sides, value, cell = on_each_side(scope, name, quantity), quantity(scope), scope.cell
    slopes = []
    for near, formula, upward in sides:
        found = limit(near, derivative(formula, near.variable), not upward)
        if isinstance(found, float) or cell.order(limit(near, formula, not upward), value):
            raise Undefined("the derivative is undefined")
        slopes.append(found)
    if not slopes or not cell.is_zero(slopes[0] - slopes[-1]):
        raise Undefined("the derivative is undefined")
    return slopes[0]


def on_each_side(scope: Scope, name: Term, compute: Callable[[Scope], T]) -> list[tuple[Cell, T, bool]]:
    """What is computed just beside an unknown's value, within its domain: the cell, the result, and if it is above."""
    domain = domain_of(scope, name)
    if type(domain) is not RealInterval:
        raise Undefined(f"a derivative needs {name} to range over an interval")
    point, found = as_real(scope[name]), []
    for upward, end in zip((False, True), domain.interval[:2], strict=True):
        if scope.cell.order(end, point):
            side = scope.cell.extend(name, Interval(point, end) if upward else Interval(end, point))
            near, result = beside(side, upward, lambda near: compute(scope.on(near).bind(name, near.variable.value)))
            found.append((near, result, upward))
    return found


def beside(near: Cell, upward: bool, compute: Callable[[Cell], T]) -> tuple[Cell, T]:
    """What is computed just above the low end of an open interval, or else just below its high end."""
    while True:
        try:
            return near, compute(near)
        except Split as split:
            if split.variable is not near.variable:
                raise
            near = near.narrowed(split.pieces[0 if upward else -1].interior)
