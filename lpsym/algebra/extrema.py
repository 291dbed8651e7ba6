"""Limits and least upper bounds of a value on a cell."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from lpsym.algebra.cells import Cell, Extended, between
from lpsym.algebra.errors import Undecided, Undefined
from lpsym.algebra.symbolic import (
    NONPOSITIVE,
    Real,
    coefficients,
    derivative,
    is_polynomial_in,
    parts,
    variables_of,
)


class Peak(NamedTuple):
    """A least upper bound, and a point at which it is reached or approached."""

    height: Extended
    place: dict[Any, Extended]
    reached: bool


def highest(cell: Cell, peaks: list[Peak]) -> Peak:
    """Of peaks whose heights belong to this cell. Among equals, one that is reached."""
    best = peaks[0]
    for peak in peaks[1:]:
        if isinstance(peak.height, float) or isinstance(best.height, float):
            higher = (cell.order(peak.height, best.height), peak.reached) > (0, best.reached)
        elif peak.reached and not best.reached:
            higher = cell.holds(best.height - peak.height, NONPOSITIVE)
        else:
            higher = cell.weak_sign(best.height - peak.height) < 0
        best = peak if higher else best
    return best


def peaks(cell: Cell, value: Real, outer: Cell) -> list[Peak]:
    """Values on `outer`, the greatest of which is the least upper bound over the variables that `cell` adds.

    The last variable goes first: on a piece where the value is monotone in it, one end has the bound.
    """
    if cell.depth == outer.depth:
        return [Peak(value, {}, True)]

    def on_base(base: Cell, point: Real) -> list[Peak]:
        here = {cell.base.variable: point}
        low, high = (end if isinstance(end, float) else base.substitute(end, here) for end in cell.fibre[:2])
        upper = base.extend(cell.variable.name, cell.fibre._replace(low=low, high=high))
        found = []
        for top in _along(upper, upper.substitute(value, {**here, cell.variable: upper.variable.value})):
            lower = [Peak(top.height, {}, False)] if isinstance(top.height, float) else peaks(base, top.height, outer)
            for height, place, reached in lower:
                place = {**here, **place, cell.variable: top.place[upper.variable]}
                found.append(Peak(height, place, reached and top.reached))
        return found

    if cell.base.depth == outer.depth:
        return _along(cell, value)
    return [peak for found in cell.base.pieces(on_base) for peak in found]


def _along(cell: Cell, value: Real) -> list[Peak]:
    """The same, over the last variable alone."""
    variable, whole = cell.variable, cell.fibre
    slope = derivative(value, variable)

    def at_upper_end(piece: Cell, point: Real) -> Peak:
        if piece is cell.base:
            return Peak(piece.substitute(value, {variable: point}), {variable: point}, True)
        if slope == 0:
            inside = between(piece.fibre.low, piece.fibre.high)
            return Peak(cell.base.substitute(value, {variable: inside}), {variable: inside}, True)
        side = piece.weak_sign(slope) > 0
        end = piece.fibre.high if side else piece.fibre.low
        reached = end != (whole.high if side else whole.low) or (whole.high_closed if side else whole.low_closed)
        return Peak(limit(piece, value, side), {variable: end}, reached)

    return list(cell.pieces(at_upper_end, whole.interior))


def limit(cell: Cell, value: Real, upper: bool) -> Extended:
    """As the last variable tends to the upper or the lower end of its fibre."""
    variable, base = cell.variable, cell.base
    end = cell.fibre.high if upper else cell.fibre.low
    if variable not in variables_of(value):
        return value
    if not isinstance(end, float):
        try:
            return base.substitute(value, {variable: end})
        except Undefined:
            pass
    above, below = parts(value)
    if not (is_polynomial_in(above, variable) and is_polynomial_in(below, variable)):
        raise Undecided("a limit of an irrational function is out of reach")
    (top, top_order), (bottom, bottom_order) = (_leading(cell, part, end, upper) for part in (above, below))
    if top_order == bottom_order:
        return base.divide(top, bottom)
    return 0 if top_order > bottom_order else math.inf * base.sign(top) * base.sign(bottom)


def _leading(cell: Cell, polynomial: Real, end: Extended, upper: bool) -> tuple[Real, float]:
    """c and n such that the polynomial is like c*h^n near the end, where h is small and positive."""
    h, inward = cell.variable, -1 if upper else 1
    if isinstance(end, float):
        terms = [(c * (-inward) ** n, -n) for n, c in enumerate(coefficients(polynomial, h))][::-1]
    else:
        shifted = cell.substitute(polynomial, {h: end + inward * h.value})
        terms = [(c, n) for n, c in enumerate(coefficients(shifted, h))]
    return next(((c, n) for c, n in terms if not cell.base.is_zero(c)), (0, math.inf))
