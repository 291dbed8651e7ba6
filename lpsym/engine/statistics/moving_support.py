"""Experiments whose outcomes move with a continuous parameter, as in a location family.

They have no one list of outcomes. But independence concerns one parameter value at a time, and for discrete
distributions ancillarity and sufficiency concern two, so those values can be held as constants.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.laws.experiment import Experiment, View, observe_on
from lpsym.engine.laws.unlisted_outcomes import OutcomesMove
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases
from lpsym.engine.statistics.findings import forget_findings, holds
from lpsym.engine.statistics.observations import chance
from lpsym.statements.errors import Endless

T = TypeVar("T")


class _Chosen(Space):
    """A few points of a space."""

    def __init__(self, space: Space, scope: Scope, points: Sequence[Scope]) -> None:
        super().__init__(scope, space.unknowns, space.conditions)
        self.chosen = [point.on(scope.cell) for point in points]

    def cases(self, on_case: Callable[[Scope], T]) -> list[T]:
        return [on_case(point) for point in self.chosen]


def holds_on(scope: Scope, views: Sequence[View], test: Callable[..., bool], *, at_a_time: int) -> bool:
    """Whether a test of the views' experiments passes. It must pass if it does on each few parameter values."""
    space = Space.of_parameters(scope, *(term for view in views for term in (view.variable, *view.statistics)))
    try:
        return test(*observe_on(space, views)[0])
    except OutcomesMove:
        pass
    except Endless:
        if test(*observe_on(space.first(), views)[0]):
            raise
        return False

    def passes(base: Scope, points: list[Scope]) -> bool:
        return test(*observe_on(_Chosen(space, base, points), views)[0])

    def failure(base: Scope, points: list[Scope]) -> list[Scope] | None:
        if len(points) == at_a_time:
            return None if passes(base, points) else points
        onward = Space(base, space.unknowns, space.conditions)
        point = onward.find(lambda case: failure(base.on(case.cell), [*points, case]) is not None)
        return None if point is None else failure(base, [*points, point])

    mark = len(scope.cell.advice.record)
    points = failure(scope, [])
    forget_findings(scope, mark)
    if points:
        return passes(scope, points)
    return holds(
        scope,
        "pointwise",
        "it holds at each two parameter values" if at_a_time > 1 else "it holds at each parameter value",
    )


def holds_among_possible(scope: Scope, view: View, test: Callable[[Experiment], bool]) -> bool:
    """Whether a test passes on the outcomes that are possible at each one value, with their whole likelihoods."""
    space = Space.of_parameters(scope, view.variable, *view.statistics)

    def passes(point: Scope) -> bool:
        base = scope.on(point.cell)
        outcomes = (
            observe_on(_Chosen(space, base, [point]), [view._replace(by_counts=False)])[0][0].require_finite().outcomes
        )
        above = Space(base, space.unknowns, space.conditions)
        found = above.cases(lambda case: (case, *(chance(case, view.variable, x.value) for x in outcomes)))
        scopes, *likelihoods = zip(*found, strict=True)
        whole = [replace(x, likelihood=own) for x, own in zip(outcomes, likelihoods, strict=True)]
        return test(Experiment(Cases(above, scopes), whole))

    mark = len(scope.cell.advice.record)
    point = space.find(lambda case: not passes(case))
    forget_findings(scope, mark)
    return point is None or passes(point)
