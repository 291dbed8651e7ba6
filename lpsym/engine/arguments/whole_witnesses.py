"""Whole numbers at which a claim is false, from the closed forms of the kernel. They may be too large to list."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product, takewhile

from flint import fmpq

from lpsym.engine.arguments.dispatch import OutOfTime
from lpsym.engine.arguments.points import large_numbers
from lpsym.engine.arguments.samples import moved_value, sample_point
from lpsym.kernel.cases import Space
from lpsym.kernel.errors import KernelError, Undefined
from lpsym.kernel.formulas import Number, Variable, Whole, normal
from lpsym.kernel.functions import at_value
from lpsym.kernel.scopes import Scope
from lpsym.kernel.terms import Term
from lpsym.kernel.values import Value
from lpsym.kernel.verdicts import at_witness

Point = dict[Term, Value]

_MOST_CASES = 20
_SECONDS_FOR_A_SCAN = 0.15
_SIZES = [0, *(4**power for power in range(1, 21))]
_SHARES = [fmpq(n, 1000) for n in (500, 100, 900, 1, 999, 490, 300, 700)]


class UndefinedAt(Exception):
    def __init__(self, point: Point, cause: Undefined) -> None:
        self.point, self.cause = point, cause


class _Enough(Exception):
    pass


def _variables(case: Scope) -> list[Variable]:
    return list(case.variables().values())


def _point(space: Space, case: Scope, place: dict[Variable, Number]) -> Point:
    return {name: moved_value(case[name], place) for name in space.unknowns}


def _size(point: Point) -> int:
    return sum(abs(value) for value in point.values() if isinstance(value, int))


def on_a_false_case(space: Space) -> Point | None:
    """The least point of the cases on which the claim is false throughout. Raises UndefinedAt."""
    found: list[Point] = []

    def visit(case: Scope) -> None:
        try:
            holds = case.truth(space.term)
        except Undefined as error:
            raise UndefinedAt(_point(space, case, sample_point(_variables(case))), error) from None
        if not holds:
            found.append(_point(space, case, sample_point(_variables(case))))
        if len(found) >= _MOST_CASES:
            raise _Enough

    with suppress(KernelError, RecursionError, OutOfTime, _Enough):
        space.cases("claim", visit)
    return min(found, key=_size, default=None)


def by_bisection(space: Space) -> Point | None:
    """Along each of some rays of whole numbers, ever farther out, and then back to where the claim turns false."""
    try:
        cases = space.cases("guesses", lambda case: case)
    except KernelError:
        return None
    rays = [ray for case in cases[:_MOST_CASES] for ray in _rays(space, case)]
    for near, far in pairwise(_SIZES):
        if false := [ray for ray in rays if ray.is_false(far)]:
            least, *others = false
            distance = least.first_false(near, far)
            for ray in others:
                if distance and ray.is_false(distance - 1):
                    least, distance = ray, ray.first_false(near, distance - 1)
            return least.at(least.scanned(distance))
        rays = [ray for ray in rays if not ray.is_blocked]
    return None


class _Ray:
    """Some endless variables move away from their ends together. Each other variable stays at a share of its range."""

    def __init__(self, space: Space, case: Scope, moving: set[Variable], share: fmpq, direction: int) -> None:
        self._space, self._case, self._moving, self._share, self._direction = space, case, moving, share, direction
        self.is_blocked = False
        """Whether the kernel has failed to evaluate the claim on it."""

    def at(self, distance: int) -> Point:
        place: dict[Variable, Number] = {}
        for variable in _variables(self._case):
            interval = variable.interval
            low, high = (x if isinstance(x, float) else _moved(x, place) for x in (interval.low, interval.high))
            fixed = type(variable)(variable.name, type(interval)(low, high, interval.low_closed, interval.high_closed))
            if _is_endless(variable):
                outward = -1 if not isinstance(high, float) else self._direction if isinstance(low, float) else 1
                place[variable] = sample_point([fixed])[fixed] + outward * distance * (variable in self._moving)
            else:
                place[variable] = sample_point([fixed], self._share)[fixed]
        return _point(self._space, self._case, place)

    def is_false(self, distance: int) -> bool:
        point = self.at(distance)
        for kept in [large, []] if (large := large_numbers(point)) else [[]]:
            with suppress(KernelError):
                return not at_witness(self._space, point, kept).truth(self._space.term)
        self.is_blocked = distance > _SIZES[-10]
        return False

    def first_false(self, true: int, false: int) -> int:
        while false - true > 1:
            middle = (true + false) // 2
            true, false = (true, middle) if self.is_false(middle) else (middle, false)
        return false

    def scanned(self, false: int) -> int:
        """The claim need not turn false just once, so the nearest numbers are tried one by one."""
        deadline = time.thread_time() + _SECONDS_FOR_A_SCAN
        nearest = takewhile(lambda _: time.thread_time() < deadline, range(false))
        return next(filter(self.is_false, nearest), false)


def _moved(x: Number, place: dict[Variable, Number]) -> Number:
    for variable, value in place.items():
        x = at_value(x, variable, value)
    return normal(x)


def _is_endless(variable: Variable) -> bool:
    return isinstance(variable, Whole) and not (variable.interval.low_closed and variable.interval.high_closed)


def _rays(space: Space, case: Scope) -> Iterator[_Ray]:
    variables = _variables(case)
    endless = [variable for variable in variables if _is_endless(variable)]
    choices = [{variable} for variable in endless] + [set(endless)] * (len(endless) > 1)
    is_two_sided = any(not (x.interval.low_closed or x.interval.high_closed) for x in endless)
    shares = _SHARES if len(endless) < len(variables) else _SHARES[:1]
    for share, moving, direction in product(shares, choices, (1, -1) if is_two_sided else (1,)):
        yield _Ray(space, case, moving, share, direction)
