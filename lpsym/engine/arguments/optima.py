"""argmin and argmax: the engine's meaning, and the finder for the kernel's rule."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from lpsym.engine.arguments import points
from lpsym.engine.arguments.calculator import Calculator
from lpsym.engine.arguments.designs import FEW_DESIGNS, number_of_values, own_part
from lpsym.engine.evaluation.compiler import Compiled, blamed, evaluate, remembered
from lpsym.engine.evaluation.scope import Scope, Value, conjuncts
from lpsym.engine.evaluation.values import FiniteSet, as_real, written
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real, derivative
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.sup_and_diff import supremum
from lpsym.kernel import cases, errors, scopes, terms, values
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.calculus import Maximising
from lpsym.kernel.optima import space_of
from lpsym.statements.errors import Endless, NoValueLeft, Undecided, Undefined
from lpsym.statements.statement import narrowing_conditions
from lpsym.statements.terms import Term

if TYPE_CHECKING:
    from lpsym.engine.arguments.dispatch import Search

_TIES_NAMED = 3


def optimum_meaning(term: Term) -> Compiled:
    return remembered(term, blamed(term, lambda scope: _optimum(scope, term)))


def _optimum(scope: Scope, term: Term) -> Value:
    names = term.args[1:-1]
    conditions = (*narrowing_conditions(term, scope.context.conditions), *conjuncts(term.args[-1:]))
    space, doubt = Space(scope, names, conditions), None
    try:
        found = _by_boxes(scope, term) if number_of_values(names) > FEW_DESIGNS else None
    except errors.KernelError as error:
        found, doubt = None, error
    try:
        found = found or _by_cases(space, term)
    except Endless as endless:
        if doubt is None:
            raise
        raise Undecided(f"{doubt}, and {endless.message}") from None
    best = [place if names[1:] else place[0] for place in found]
    if len(best) == 1:
        return best[0]
    if scope.context.showing:
        return FiniteSet(tuple(best))
    some = ", ".join(map(written, best[:_TIES_NAMED])) + ", ..." * (len(best) > _TIES_NAMED)
    raise Undefined(f"{len(best)} values tie ({some}): `show` lists them all, and a further condition can choose one")


def _by_boxes(scope: Scope, term: Term) -> list[tuple[Value, ...]]:
    from lpsym.engine.arguments.boxes.answers import NoDesign, best_designs
    from lpsym.engine.arguments.boxes.wider_bounds import WiderBounds
    from lpsym.kernel.boxes.designs import Designs

    def read(inner: scopes.Scope, own: terms.Term) -> values.Value:
        best, hint = best_designs(Designs(space_of(inner, own), WiderBounds))
        scope.cell.advice.record.append({**hint, "rule": "optimum"})
        return tuple(tuple(point[name] for name in own.args[1:-1]) for point in best)

    try:
        found = Calculator.of(scope.cell.advice).value(scope, term, may_cut=False, read=read)
    except NoDesign:
        raise NoValueLeft(f"no value of {', '.join(map(str, term.args[1:-1]))} meets the conditions") from None
    return list(cast("tuple[tuple[Value, ...], ...]", found))


def _by_cases(space: Space, term: Term) -> list[tuple[Value, ...]]:
    """The cases on which the quantity equals its least upper bound."""
    sign, outer = 1 if term.op == "argmax" else -1, space.scope.cell

    def height(case: Scope) -> Real:
        return as_real(evaluate(case, term.args[0])) * sign

    top = supremum(space, height).height

    def place(case: Scope) -> tuple[Value, ...] | None:
        value = height(case)
        if isinstance(top, float) or _has_slope(case.cell, outer, value) or not case.cell.is_zero(value - top):
            return None
        if case.cell.depth > outer.depth:
            raise Undefined("a whole interval of values ties: narrow them with a condition")
        return tuple(case[name] for name in term.args[1:-1])

    if not (found := [each for each in space.cases(place) if each is not None]):
        raise Undefined(f"the {'greatest' if sign > 0 else 'least'} value is approached, but is reached nowhere")
    return found


def _has_slope(cell: Cell, outer: Cell, value: Real) -> bool:
    """Whether a value is nowhere flat in the last variable of an open cell, and so is nowhere greatest there."""
    if cell.depth == outer.depth:
        return False
    cell.open_up()
    with suppress(Undecided):
        return not cell.is_zero(derivative(value, cell.variable))
    return False


def optimum(question: Question, search: Search) -> Iterator[Hint]:
    """The engine's tree, then one from the kernel's own bounds, and then the highest point of all cases."""
    space = cast(cases.Space, question.problem)
    if hints := list(search.from_engine("optimum")):
        from lpsym.engine.arguments.boxes.answers import best_designs
        from lpsym.kernel.boxes.designs import Designs

        yield from map(own_part, hints)
        with suppress(errors.Unproved):
            yield best_designs(Designs(space))[1]
    sign = 1 if space.term.op == "argmax" else -1
    problem = Maximising(space, lambda case: case.number(space.term.args[0]) * sign)
    yield from points.supremum(replace(question, problem=problem), search)
