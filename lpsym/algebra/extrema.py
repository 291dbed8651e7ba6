"""Limits and least upper bounds of a value on a cell."""

from __future__ import annotations

from typing import Any, NamedTuple

from lpsym.algebra.asymptotics import limit
from lpsym.algebra.cells import Cell, Extended, between
from lpsym.algebra.symbolic import (
    NONPOSITIVE,
    Real,
    derivative,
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
