"""Limits and least upper bounds of a value on a cell."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from flint import arb, ctx

from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Extended, between, finite_end
from lpsym.engine.numbers.constants import accurate_ball
from lpsym.engine.numbers.symbolic import (
    NONPOSITIVE,
    Real,
    Symbol,
    Symbolic,
    Variable,
    as_symbol,
    ball,
    derivative,
    is_rational_polynomial,
)
from lpsym.statements.errors import Undecided

_LONG_DEGREE = 60
_BITS_FOR_A_TIE = 200


class Peak(NamedTuple):
    """A least upper bound, and a point at which it is reached or approached."""

    height: Extended
    place: dict[Any, Any]
    reached: bool
    origin: Any = None


class _ValueAt(Symbol):
    """A function at an irrational point. Written out it may be huge, so that waits until it proves to be high."""

    def __init__(self, cell: Cell, value: Real, upper: bool) -> None:
        super().__init__()
        self.cell, self.function, self.upper = cell, value, upper
        self.degree = int(value.numerator.total_degree()) if isinstance(value, Symbolic) else 0

    @property
    def is_too_long(self) -> bool:
        """To be written out at all, as a coverage is at an end of Wilson's interval with Phi_inverse."""
        end = self.cell.interval.end(self.upper)
        is_compound = isinstance(end, Symbolic) and (len(end.symbols) > 1 or end.denominator is not None)
        return is_compound and self.degree >= _LONG_DEGREE

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        end = finite_end(self.cell.interval.end(self.upper))
        # Powers of 1 - p are multiplied out, and their terms cancel.
        with ctx.workprec(ctx.prec + 2 * self.degree * self.is_too_long):
            return ball(self.function, {self.cell.variable: ball(end, {})})


def _written_out(peak: Peak) -> Peak:
    deferred = as_symbol(peak.height)
    if not isinstance(deferred, _ValueAt) or deferred.is_too_long:
        return peak
    return peak._replace(height=limit(deferred.cell, deferred.function, deferred.upper))


def _not_plainly_low(peaks: list[Peak]) -> list[Peak]:
    balls = [arb(height) if isinstance(height, float) else accurate_ball(height, 48) for height, *_ in peaks]
    floor = max((found.lower() for found in balls if found.is_finite()), default=arb("-inf"))
    return [peak for peak, found in zip(peaks, balls, strict=True) if not found < floor]


def contenders(cell: Cell, peaks: list[Peak]) -> list[Peak]:
    """The highest of peaks whose heights belong to this cell, with any that cannot be told from it."""
    kept: list[Peak] = []
    for peak in map(_written_out, peaks if cell.depth else _not_plainly_low(peaks)):
        outcomes = [_is_higher(cell, peak, rival) for rival in kept]
        if False not in outcomes:
            kept = [*(rival for rival, higher in zip(kept, outcomes, strict=True) if higher is None), peak]
    return kept


def _is_higher(cell: Cell, peak: Peak, rival: Peak) -> bool | None:
    """Among equals, one that is reached is the higher."""
    if isinstance(peak.height, float) or isinstance(rival.height, float):
        return (cell.order(peak.height, rival.height), peak.reached) > (0, rival.reached)
    if any(isinstance(as_symbol(own.height), _ValueAt) for own in (peak, rival)):
        # Bounds cannot show a tie, and mirror images often have one.
        first, second = (accurate_ball(finite_end(own.height), _BITS_FOR_A_TIE) for own in (peak, rival))
        return None if first.overlaps(second) else first > second
    try:
        if peak.reached and not rival.reached:
            return cell.holds(rival.height - peak.height, NONPOSITIVE)
        return cell.weak_sign(rival.height - peak.height) < 0
    except Undecided:
        return None


def peaks(cell: Cell, value: Real, outer: Cell) -> list[Peak]:
    """Values on `outer`, the greatest of which is the least upper bound over the variables that `cell` adds.

    The last variable goes first: on a piece where the value is monotone in it, one end has the bound.
    """
    if cell.depth == outer.depth:
        return [Peak(value, {}, True)]

    def on_base(base: Cell, point: Real) -> list[Peak]:
        here = {cell.base.variable: point}
        low, high = (end if isinstance(end, float) else base.substitute(end, here) for end in cell.interval[:2])
        upper = base.extend(cell.variable.name, cell.interval._replace(low=low, high=high))
        found = []
        for top in _along(upper, upper.substitute(value, {**here, cell.variable: upper.variable.value})):
            lower = [Peak(top.height, {}, False)] if isinstance(top.height, float) else peaks(base, top.height, outer)
            for height, place, reached, _ in lower:
                place = {**here, **place, cell.variable: top.place[upper.variable]}
                found.append(Peak(height, place, reached and top.reached))
        return found

    if cell.base.depth == outer.depth:
        return _along(cell, value)
    return [peak for found in cell.base.pieces(on_base) for peak in found]


def _along(cell: Cell, value: Real) -> list[Peak]:
    """The same, over the last variable alone."""
    variable, whole = cell.variable, cell.interval
    slope = derivative(value, variable)

    def at_upper_end(piece: Cell, point: Real) -> Peak:
        if piece is cell.base:
            return Peak(piece.substitute(value, {variable: point}), {variable: point}, True)
        if slope == 0:
            inside = between(piece.interval.low, piece.interval.high)
            return Peak(cell.base.substitute(value, {variable: inside}), {variable: inside}, True)
        side = piece.weak_sign(slope) > 0
        end = piece.interval.high if side else piece.interval.low
        reached = end != (whole.high if side else whole.low) or (whole.high_closed if side else whole.low_closed)
        if cell.depth == 1 and isinstance(end, Symbolic) and is_rational_polynomial(value):
            return Peak(_ValueAt(piece, value, side).value, {variable: end}, reached)
        return Peak(limit(piece, value, side), {variable: end}, reached)

    return list(cell.pieces(at_upper_end, whole.interior))
