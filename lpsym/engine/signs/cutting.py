"""An interval cut at the roots of a polynomial in its variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from flint import fmpq

from lpsym.engine.numbers.balls import enclosure, ends
from lpsym.engine.numbers.cells import Cell, Extended, Interval, Split, between, finite_end
from lpsym.engine.numbers.constants import norm
from lpsym.engine.numbers.irrationals import sqrt
from lpsym.engine.numbers.roots import root_bound, sign_table
from lpsym.engine.numbers.symbolic import (
    ZERO,
    Real,
    Symbolic,
    coefficients,
    dense,
    over,
    variables_of,
)
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import Undecided
from lpsym.statements.rationals import simplest_between

Pieces: TypeAlias = list[tuple[Interval, int]]
"""An interval cut from left to right, with the signs that a value may have on each piece."""


def group_of(signs: int, groups: tuple[int, ...]) -> int | None:
    return next((position for position, group in enumerate(groups) if signs & group == signs), None)


def mask(sign: int) -> int:
    return 1 << (sign + 1)


def choose(cell: Cell, pieces: Pieces, groups: tuple[int, ...]) -> int:
    """The group that fits the whole interval. If none does, cut it into as few pieces as will do."""
    merged: Pieces = []
    for interval, signs in pieces:
        if merged and group_of(merged[-1][1] | signs, groups) is not None:
            last, seen = merged.pop()
            interval, signs = Interval(last.low, interval.high, last.low_closed, interval.high_closed), seen | signs
        merged.append((interval, signs))
    position = group_of(merged[0][1], groups)
    if len(merged) > 1 or position is None:
        raise Split(cell.variable, [interval for interval, _ in merged])
    return position


def polynomial_pieces(cell: Cell, polynomial: Symbolic) -> Pieces:
    """For a polynomial in the last variable."""
    if polynomial.symbols == (cell.variable,):
        return clipped(cell, *cell.remember(("roots", polynomial), lambda: _rational_table(cell, polynomial)))
    entries = coefficients(polynomial, cell.variable)
    if len(entries) <= 3:
        return clipped(cell, *_low_degree_table(cell.base, entries))
    candidates = norm(polynomial)
    if not isinstance(candidates, Symbolic):
        raise Undecided("the roots of a polynomial with irrational coefficients were not found")
    roots, _ = _rational_table(cell, candidates)
    return _sampled(cell, roots, lambda x: cell.base.sign(cell.base.substitute(polynomial, {cell.variable: x})))


def _sampled(cell: Cell, roots: Sequence[Real], sign_at: Callable[[Real], int]) -> Pieces:
    """For a continuous function with no zeros on the interval but among these increasing numbers."""
    intervals = [interval for interval, _ in clipped(cell, roots, [1] * (len(roots) + 1))]
    signs = {
        n: sign_at(between(interval.low, interval.high))
        for n, interval in enumerate(intervals)
        if not interval.is_point
    }
    for n, interval in enumerate(intervals):
        if interval.is_point:
            # A change of sign shows a zero that would be slow to show by algebra.
            signs[n] = 0 if signs.get(n - 1, 0) * signs.get(n + 1, 0) < 0 else sign_at(finite_end(interval.low))
    return [(interval, mask(signs[n])) for n, interval in enumerate(intervals)]


def _rational_table(cell: Cell, polynomial: Symbolic) -> tuple[list[Real], list[int]]:
    integral = dense(polynomial).numer()
    if integral.degree() == 1:
        return _low_degree_table(cell.base, [int(entry) for entry in integral.coeffs()])
    reach = root_bound(integral)
    low, high = _outer(cell.interval.low, -1), _outer(cell.interval.high, 1)
    low = min(-reach, high - 1 if high is not None else 0) if low is None else low
    return sign_table(integral, low, max(reach, low + 1) if high is None else high)


def _outer(end: Extended, direction: int) -> Rational | None:
    """A simple fraction at or a little beyond an end of an interval, if the end is a number."""
    if isinstance(end, float) or variables_of(end):
        return None
    if not isinstance(end, Symbolic):
        return end
    below, above = ends(enclosure(end, 64))
    edge = above if direction > 0 else below
    return simplest_between(*sorted((edge, edge + fmpq(direction, 1 << 16))))


def _low_degree_table(base: Cell, entries: Sequence[Real]) -> tuple[list[Real], list[int]]:
    """The roots and signs of a polynomial of degree at most 2, whose coefficients belong to the base."""
    sign = base.sign(entries[-1])
    if len(entries) == 1:
        return [], [sign]
    if sign == 0:
        return _low_degree_table(base, entries[:-1])
    if len(entries) == 2:
        return [over(-entries[0], entries[1])], [-sign, sign]
    c, b, a = entries
    centre, discriminant = over(-b, 2 * a), b * b - 4 * a * c
    spread = base.sign(discriminant)
    if spread <= 0:
        return ([centre], [sign, sign]) if spread == 0 else ([], [sign])
    radius = over(sqrt(base, discriminant), 2 * sign * a)
    return [centre - radius, centre + radius], [sign, -sign, sign]


def clipped(cell: Cell, roots: Sequence[Real], signs: Sequence[int]) -> Pieces:
    """A table of roots and signs, cut down to the cell's interval."""
    low, high, low_closed, high_closed = cell.interval
    pieces: Pieces = []
    passed = 0
    for root in roots:
        after_low = cell.base.order(root, low)
        before_high = 1 if after_low <= 0 else cell.base.order(high, root)
        if before_high <= 0:
            at_high = before_high == 0 and high_closed
            pieces.append((Interval(low, high, low_closed, high_closed and not at_high), mask(signs[passed])))
            return pieces + [(Interval.at(high), ZERO)] * at_high  # type: ignore[arg-type]
        if after_low > 0:
            pieces += [(Interval(low, root, low_closed), mask(signs[passed])), (Interval.at(root), ZERO)]
            low, low_closed = root, False
        elif after_low == 0 and low_closed:
            pieces.append((Interval.at(low), ZERO))  # type: ignore[arg-type]
            low_closed = False
        passed += 1
    return [*pieces, (Interval(low, high, low_closed, high_closed), mask(signs[passed]))]
