"""Spaces whose conditions, such as p^3 + q^3 <= 1, cannot be cut along: cover them with small cells instead."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TypeAlias

from flint import fmpq

from lpsym.engine.evaluation.compiler import conditional
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.numbers.cells import Cell, Interval, Split, between
from lpsym.engine.space.allowed_values import Space
from lpsym.statements.errors import Undecided, Undefined

Fault: TypeAlias = tuple[Scope, Undecided | None]
"""A case where something is false, or with the reason that it could not be settled."""

_MOST_CASES = 2500
_FARTHEST = 64
_WIDTHS = [fmpq(1, 2**bits) for bits in (3, 5, 7, 10)]


class _Stop(Exception):
    """With the fault that ends the search."""


def first_fault(space: Space, fault_in: Callable[[Scope], Fault | None], doubt: Undecided) -> Fault | None:
    """None if some value is allowed and `fault_in` finds no fault on cases that hold all the allowed values.

    A case that straddles the boundary passes if it has no fault on all of it, and is halved if not.
    """
    seen: list[Scope] = []
    allowed: list[Scope] = []
    stuck: list[Scope] = []

    def on_case(width: fmpq, case: Scope) -> None:
        seen.append(case)
        inside = _is_inside(space, case)
        if inside:
            allowed.append(case)
            if fault := fault_in(case):
                raise _Stop(fault)
        if inside is not None:
            return
        points = [point for point in islice(space.points(case), 2) if _is_inside(space, point)]
        allowed.extend(points)
        with suppress(Undefined):
            if fault_in(case) is None:
                return
        if fault := next(filter(None, map(fault_in, points)), None):
            raise _Stop(fault)
        if len(seen) > _MOST_CASES:
            raise _Stop((case, doubt))
        _halve(case.cell, space.scope.cell, width)
        stuck.append(case)

    for width in _WIDTHS:
        stuck.clear()
        try:
            Space(space.scope, space.unknowns, ()).cases(partial(on_case, width))
        except _Stop as stop:
            return stop.args[0]  # type: ignore[no-any-return]
        if not stuck and not allowed:
            raise Undecided("no value that meets the conditions was found")
        if not stuck:
            return None
    return stuck[0], doubt


def _is_inside(space: Space, case: Scope) -> bool | None:
    """None if that is not known to be the same for the whole case."""
    inside: bool | None = True
    for condition in space.conditions:
        try:
            if not conditional(condition)(case):
                return False
        except Undecided:
            inside = None
        except Undefined:
            if inside:
                raise
    return inside


def _halve(cell: Cell, outer: Cell, width: fmpq) -> None:
    """Cut the widest interval, unless all are narrow."""
    sample, widths = cell.sample(), {}
    for layer in cell.layers()[outer.depth :]:
        low, high = (end if isinstance(end, float) else cell.root.substitute(end, sample) for end in layer.interval[:2])
        near, far = (fmpq(between(low, high, fmpq(n, 4))) for n in (1, 3))  # type: ignore[arg-type]
        if far - near > width and abs(near) < _FARTHEST:
            widths[layer] = far - near
    if not widths:
        return
    layer = max(widths, key=widths.__getitem__)
    low, high, low_closed, high_closed = layer.interval
    middle = between(low, high, fmpq(1, 2))
    raise Split(layer.variable, [Interval(low, middle, low_closed, True), Interval(middle, high, False, high_closed)])
