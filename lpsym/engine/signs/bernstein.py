"""Signs of polynomials in several variables, from their Bernstein coefficients on ever smaller boxes.

A cell is first carried to the unit box.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from flint import fmpq, fmpz_poly

from lpsym.engine.numbers.cells import Cell, Interval, Split, finite_end
from lpsym.engine.numbers.roots import root_bound, sign_table
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    POSITIVE,
    ZERO,
    Real,
    Symbolic,
    Variable,
    coefficients,
    over,
    parts,
    replaced,
)
from lpsym.engine.signs.bernstein_form import BernsteinForm
from lpsym.engine.signs.boxes import Box, Coordinates, Span, UnitBox, carried, simplest_in, widest
from lpsym.statements.errors import Undecided

MOST_WORK = 3_000_000
"""The coefficients looked at, over all boxes, before a sign is given up."""
_MOST_ZEROS = 3
_SMALL, _TINY, _NARROWEST = (fmpq(1, 2**bits) for bits in (4, 24, 100))
"""A rational zero is sought in boxes between the first two widths."""


class _Fails(Exception):
    """The polynomial is not shown to be of the wanted sign. It is not at these coordinates, if there are any."""


class _Touches(Exception):
    """The polynomial is zero at these coordinates, which is allowed but keeps boxes around them from passing."""


def settle(cell: Cell, polynomial: Symbolic, groups: tuple[int, ...], *, thorough: bool) -> int:
    """`Cell.settle`, where no cut is needed but at a closed end. Points of either sign go with a failure."""
    unit = UnitBox.of(cell, polynomial)
    above, below = parts(carried(polynomial, unit.images))
    search = _Search(unit.variables, MOST_WORK if thorough else 60_000, cell.advice.pulse)
    form, divisor = (BernsteinForm.alike([part], unit.variables, unit.box)[0] for part in (above, below))
    flip = 1 if sum(divisor.entries) > 0 else -1
    failures: list[Coordinates] = []
    try:
        search.show_nonnegative(below * flip, divisor if flip > 0 else -divisor, True)
        # The likelier sign goes first, since the two share the work.
        for direction in sorted((1, -1), key=lambda direction: -direction * sum(form.entries)):
            position = next(
                n for n, group in enumerate(groups) if group & (POSITIVE if direction == flip else NEGATIVE)
            )
            try:
                search.show_nonnegative(
                    above * direction, form if direction > 0 else -form, not groups[position] & ZERO
                )
            except _Fails as fails:
                failures += fails.args
            else:
                return position
    except _Fails:
        pass
    for coordinates in failures if thorough else ():
        if search.at(above, coordinates) == 0:
            _cut_off_end(cell, unit, coordinates)
    failure = Undecided("the sign of a polynomial in several variables could not be shown to be constant")
    failure.candidates = [unit.point(coordinates) for coordinates in failures]
    raise failure


def _cut_off_end(cell: Cell, unit: UnitBox, coordinates: Coordinates) -> None:
    """A zero on the boundary may be all that keeps the sign from being strict."""
    for variable, x in zip(unit.variables, coordinates, strict=True):
        interval = cell.holding(variable.variables).interval
        if x == 0 and interval.low_closed:
            raise Split(variable, [Interval.at(finite_end(interval.low)), interval._replace(low_closed=False)])
        if x == 1 and interval.high_closed:
            raise Split(variable, [interval._replace(high_closed=False), Interval.at(finite_end(interval.high))])


@dataclass
class _Search:
    variables: list[Variable]
    work: int
    pulse: Callable[[], None]

    def at(self, polynomial: Real, coordinates: Sequence[Real]) -> Real:
        return replaced(polynomial, dict(zip(self.variables, coordinates, strict=True)))[0]

    def show_nonnegative(self, polynomial: Real, whole: BernsteinForm, strictly: bool, zeros: int = 0) -> None:
        try:
            self._subdivide(polynomial if zeros < _MOST_ZEROS else None, whole, strictly)
        except _Touches as touches:
            for axis, end in product(range(len(self.variables)), (0, 1)):
                if touches.args[0][axis] != end:
                    self._on_pyramid(polynomial, whole.box, touches.args[0], axis, end, strictly, zeros + 1)

    def _subdivide(self, polynomial: Real | None, whole: BernsteinForm, wholly_strict: bool) -> None:
        pending = deque([(whole, wholly_strict)])
        while pending:
            self.pulse()
            form, strictly = pending.popleft()
            if min(form.entries) >= 0 and (not strictly or form.has_no_zero()):
                continue
            for entry, coordinates in form.corners():
                if entry < 0 or (strictly and entry == 0 and _is_inside(form, coordinates)):
                    raise _Fails(coordinates)
            self.work -= len(form.entries) + 800
            if self.work < 0 or not form.axes:
                raise _Fails
            if len(form.axes) == 1 and _is_nonnegative_on_edge(form, strictly):
                continue
            if (rising := form.rising_axis()) is not None:
                # The least values are on one face. If that is left out and the slope is strict, they are not reached.
                axis, end, slope = rising
                unreached = not form.box[axis][2 + end] and slope.has_no_zero()
                pending.append((form.face(axis, end), strictly and not unreached))
                continue
            side = form.box[widest(form.box)]
            if side.high - side.low < _NARROWEST:
                raise _Fails
            if (
                polynomial is not None
                and _TINY < side.high - side.low <= _SMALL
                and self.at(polynomial, point := simplest_in(form.box)) == 0
            ):
                raise (_Fails if wholly_strict and _is_inside(whole, point) else _Touches)(point)
            pending += [(half, strictly) for half in form.halves()]

    def _on_pyramid(
        self, polynomial: Real, box: Box, apex: Coordinates, axis: int, end: int, strictly: bool, zeros: int
    ) -> None:
        """From a zero to one face. With the distance from the zero as a coordinate, its power divides out."""
        radius = self.variables[axis]

        def spread(own: Sequence[Real]) -> tuple[Real, ...]:
            return tuple(z + own[axis] * ((end if n == axis else own[n]) - z) for n, z in enumerate(apex))

        moved = self.at(polynomial, spread([variable.value for variable in self.variables]))
        order = next((n for n, entry in enumerate(coefficients(moved, radius)) if entry != 0), 0)
        moved = over(moved, radius.value**order)
        sides = [Span(0, 1, s.low_closed or z != 0, s.high_closed or z != 1) for s, z in zip(box, apex, strict=True)]
        sides[axis] = Span(0, 1, False, bool(box[axis][2 + end]))
        try:
            self.show_nonnegative(moved, BernsteinForm.alike([moved], self.variables, tuple(sides))[0], strictly, zeros)
        except _Fails as fails:
            raise _Fails(*map(spread, fails.args)) from None


def _is_inside(form: BernsteinForm, coordinates: Coordinates) -> bool:
    """Along the axes that the polynomial depends on."""
    sides = ((form.box[axis], coordinates[axis]) for axis in form.axes)
    return all((x != side.low or side.low_closed) and (x != side.high or side.high_closed) for side, x in sides)


def _is_nonnegative_on_edge(form: BernsteinForm, strictly: bool) -> bool:
    """Exactly, so that a double root does not matter. The corners have passed already."""
    degree = len(form.entries) - 1
    odds = fmpz_poly([entry * math.comb(degree, n) for n, entry in enumerate(form.entries)])
    if odds.is_zero():
        return not strictly
    roots, signs = sign_table(odds, 0, root_bound(odds))
    return min(signs) > 0 and not (strictly and any(root != 0 for root in roots))
