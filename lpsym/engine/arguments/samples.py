"""Simple points inside the intervals of variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from flint import fmpq

from lpsym.kernel.balls import DEFAULT_BITS, rational_bounds
from lpsym.kernel.formulas import Extended, Formula, Interval, Number, Variable, Whole, normal, variables_of, with_older
from lpsym.kernel.functions import at_value, floor
from lpsym.kernel.signs import inside
from lpsym.kernel.values import Value
from lpsym.statements.rationals import simplest_between


def moved(x: Number, point: Mapping[Variable, Number]) -> Number:
    """With values for some variables. That of a younger one may be in terms of older ones."""
    for variable in sorted(point, key=lambda each: -each.age):
        x = at_value(x, variable, point[variable])
    return x


def moved_value(value: Value, point: Mapping[Variable, Number]) -> Value:
    if type(value) is tuple:
        return tuple(moved_value(entry, point) for entry in value)
    return moved(value, point) if isinstance(value, Formula) else value


def sample_point(variables: Iterable[Variable], share: fmpq | None = None) -> dict[Variable, Number]:
    """A value for each of these variables, at a share of its interval or else at a simple place in it."""
    point: dict[Variable, Number] = {}
    for variable in sorted(variables, key=lambda each: each.age):
        low, high = (_moved_end(end, point) for end in (variable.interval.low, variable.interval.high))
        if isinstance(variable, Whole):
            point[variable] = _whole_point(low, high, share or fmpq(0))
        else:
            point[variable] = normal(_simple_point(low, high) if share is None else _at_share(low, high, share))
    return point


def sample_value(x: Number) -> Number:
    return moved(x, sample_point(with_older(variables_of(x))))


def _moved_end(end: Extended, point: Mapping[Variable, Number]) -> Extended:
    return end if isinstance(end, float) else moved(end, point)


def _simple_point(low: Extended, high: Extended) -> Number:
    if not (variables_of(low) or variables_of(high)):
        below, above = (rational_bounds(end, DEFAULT_BITS) for end in (low, high))
        if below and above and below[1] < above[0]:
            return simplest_between(below[1], above[0])
    return inside(Interval(low, high))


def _whole_point(low: Extended, high: Extended, share: fmpq) -> Number:
    if variables_of(low) or variables_of(high) or not share:
        return next((end for end in (low, high) if not isinstance(end, float)), 0)
    return floor(_at_share(low, high, share))


def _at_share(low: Extended, high: Extended, share: fmpq) -> Number:
    odds = share / (1 - share)
    if isinstance(low, float):
        return odds - 1 / odds if isinstance(high, float) else high - 1 / odds
    return low + odds if isinstance(high, float) else low * (1 - share) + high * share
