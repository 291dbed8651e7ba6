"""Points of a parameter space: where a condition holds, and where a quantity is greatest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import cast

from flint import fmpq

from lpsym.engine.arguments.cuts import needed_cut
from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.forecasts import maximising
from lpsym.engine.arguments.polynomials import zeros
from lpsym.engine.arguments.samples import moved, moved_value, sample_point
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.calculus import APPROACH, Maximising, State
from lpsym.kernel.cases import Found, Seeking, Space
from lpsym.kernel.errors import Rejected, Undefined, Unproved
from lpsym.kernel.formulas import Extended, Interval, Number, Variable, Whole, over, variables_of, with_older
from lpsym.kernel.functions import at_value, derivative, floor, is_whole
from lpsym.kernel.likelihoods import Cases
from lpsym.kernel.scopes import Scope
from lpsym.kernel.signs import Unsettled, compare, inside
from lpsym.kernel.terms import Term
from lpsym.kernel.values import Value, write_value

_SHARES = [fmpq(n, 100) for n in (50, 30, 70, 10, 90, 1, 99)]
_LARGE = 1000
Place = dict[Variable, Number]


def _varying(space: Space, case: Scope) -> list[Variable]:
    return sorted(Cases(space, []).varying(case), key=lambda variable: variable.age)


def _needs_outer_cut(space: Space, failure: Unsettled) -> bool:
    """Whether a variable from outside the space must be cut, so that no other point of it would do better."""
    cut = needed_cut(failure)
    return cut is not None and cut.variable in space.scope.variables().values()


def written_point(space: Space, case: Scope, place: Mapping[Variable, Number]) -> dict[str, object]:
    return {name.text: write_value(moved_value(case[name], place)) for name in space.unknowns}


def points_where(space: Space, condition: Callable[[Scope], bool], failure: object = None) -> Iterator[object]:
    """A point of a case on which the condition holds, or else guesses."""

    def stop_if_true(case: Scope) -> None:
        if condition(case):
            raise Found(case)

    if failure is None:
        try:
            space.cases("search", stop_if_true)
        except Unproved as error:
            failure = error
    if isinstance(failure, Found):
        yield written_point(space, failure.case, sample_point(_varying(space, failure.case)))
    elif isinstance(failure, Unsettled):
        if _needs_outer_cut(space, failure):
            raise failure
        for case in space.cases("guesses", lambda case: case):
            yield from (written_point(space, case, sample_point(_varying(space, case), share)) for share in _SHARES)


def point(question: Question, _: object) -> Iterator[Hint]:
    yield {}
    space, condition = cast(Seeking, question.problem)
    yield from ({"at": found} for found in points_where(space, condition, question.failure))


def large_numbers(values: Mapping[Term, Value]) -> list[str]:
    """The names of those at which a closed form is likely to be quicker than the definition."""
    return sorted(name.text for name, value in values.items() if type(value) is int and abs(value) > _LARGE)


def witness(question: Question, _: object) -> Iterator[Hint]:
    if large := large_numbers(cast("Mapping[Term, Value]", question.problem)):
        yield {"variables": large}
    yield {}


def supremum(question: Question, search: Search) -> Iterator[Hint]:
    """The highest of the corners and stationary points of all cases. A point is preferred to a limit."""
    space, quantity = cast(Maximising, question.problem)
    approach = Variable(space.scope.new_name(APPROACH), Interval(0, 1))
    best: tuple[Extended, bool, object] | None = None
    with maximising(search):
        cases = space.cases("bound", lambda case: (case, quantity(case)))
    for case, formula in cases:
        for place in places_of_extremes(formula, _varying(space, case), approach):
            with suppress(Undefined, Rejected, _Outside):
                written = written_point(space, case, place)
                state = _allowed(space, written)
                height = State(case, approach).limit(moved(formula, place))
                if best is None or (compare(height, best[0]), state.is_point) > (0, best[1]):
                    best = height, state.is_point, written
    if best:
        yield {"at": best[2]}


class _Outside(Exception):
    pass


def _allowed(space: Space, written: object) -> State:
    try:
        return State.read(space, written)
    except Unsettled as failure:
        if _needs_outer_cut(space, failure):
            raise
        raise _Outside from None


def places_of_extremes(formula: Number, variables: Sequence[Variable], approach: Variable) -> Iterator[Place]:
    """For each variable from the youngest, an end of its interval or a place in it where the derivative is zero."""
    if not variables:
        yield {}
        return
    *older, variable = variables
    for value in _places(formula, variable, approach):
        with suppress(Undefined):
            rest = at_value(formula, variable, value)
            yield from ({variable: value, **place} for place in places_of_extremes(rest, older, approach))


def _places(formula: Number, variable: Variable, approach: Variable) -> Iterable[Number]:
    interval, t = variable.interval, approach.value
    middle = inside(interval)
    if variable not in variables_of(formula):
        return [middle]
    found = []
    for end, is_closed, outward in ((interval.low, interval.low_closed, -1), (interval.high, interval.high_closed, 1)):
        if isinstance(end, float):
            found.append(middle + over(outward, t))
        else:
            found.append(end if is_closed else end + t * (middle - end))
    with suppress(Unsettled):
        found += [zero for zero in zeros(derivative(formula, variable), variable) if _may_be_inside(variable, zero)]
    if isinstance(variable, Whole):
        fixed = [floor(x) for x in found if not variables_of(x)]
        return [*(x for x in found if is_whole(x)), *fixed, *(x + 1 for x in fixed)]
    return found


def _may_be_inside(variable: Variable, point: Number) -> bool:
    if any(each.age > variable.age for each in with_older(variables_of(point))):
        return False
    try:
        return compare(variable.interval.low, point) < 0 and compare(point, variable.interval.high) < 0
    except Unsettled:
        return True
