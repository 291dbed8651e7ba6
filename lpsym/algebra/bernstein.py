"""Signs of polynomials in several variables, from their Bernstein coefficients on ever smaller boxes.

A cell is first carried to the unit box. On a box, a polynomial is a weighted mean of its Bernstein
coefficients, and it equals them at the corners.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

from flint import fmpq, fmpz_mat, fmpz_poly

from lpsym.algebra.boxes import UnitBox, carried
from lpsym.algebra.cells import Cell, Fibre
from lpsym.algebra.errors import Undecided
from lpsym.algebra.roots import root_bound, sign_table
from lpsym.algebra.symbolic import (
    NEGATIVE,
    POSITIVE,
    ZERO,
    Real,
    Symbolic,
    Variable,
    by_monomial,
    degree_in,
    parts,
    symbols_of,
)

MOST_COEFFICIENTS = 200_000
MOST_WORK = 6_000_000
"""The coefficients looked at, over all boxes, before a sign is given up."""


@cache
def _from_powers(degree: int) -> tuple[fmpz_mat, int]:
    """The matrix from coefficients of powers to Bernstein coefficients, and its denominator."""
    scale = math.lcm(*(math.comb(degree, j) for j in range(degree + 1)))
    size = range(degree + 1)
    return fmpz_mat([[math.comb(i, j) * scale // math.comb(degree, j) for j in size] for i in size]), scale


@cache
def _halving(degree: int) -> tuple[fmpz_mat, fmpz_mat]:
    """De Casteljau's matrices for the two halves, times 2^degree."""
    rows = [[math.comb(i, j) << (degree - i) for j in range(degree + 1)] for i in range(degree + 1)]
    return fmpz_mat(rows), fmpz_mat([row[::-1] for row in rows[::-1]])


@dataclass(frozen=True)
class Patch:
    """A polynomial on a box: `scale` times these Bernstein coefficients, with the last axis fastest."""

    entries: list[Any]
    shape: tuple[int, ...]
    scale: fmpq
    box: tuple[Fibre, ...]

    @staticmethod
    def of(polynomial: Real, variables: list[Variable], box: tuple[Fibre, ...]) -> Patch:
        """For a box that is the unit one, up to which ends are closed."""
        shape = tuple(degree_in(polynomial, variable) + 1 for variable in variables)
        if math.prod(shape) > MOST_COEFFICIENTS:
            raise Undecided("a polynomial in several variables is too large for its sign to be found")
        if not set(symbols_of([polynomial])) <= set(variables):
            raise Undecided("the sign of an irrational function of several variables is out of reach")
        terms: dict[tuple[int, ...], Any] = by_monomial(polynomial, variables)
        common = math.lcm(*(int(entry.denominator) for entry in terms.values()))
        entries = [(terms.get(powers, 0) * common).numerator for powers in product(*map(range, shape))]
        patch = Patch(entries, shape, fmpq(1, common), box)
        for axis, size in enumerate(shape):
            matrix, scale = _from_powers(size - 1)
            patch = replace(patch._along(axis, matrix), scale=patch.scale / scale)
        return patch

    def slices(self, axis: int) -> list[list[Any]]:
        """The entries at each position of an axis."""
        size, run = self.shape[axis], math.prod(self.shape[axis + 1 :])
        if run == 1:
            return [self.entries[n::size] for n in range(size)]
        starts = range(0, len(self.entries), size * run)
        return [[e for s in starts for e in self.entries[s + n * run : s + (n + 1) * run]] for n in range(size)]

    def _from_slices(self, axis: int, slices: list[list[Any]]) -> Patch:
        run = math.prod(self.shape[axis + 1 :])
        entries = [e for start in range(0, len(slices[0]), run) for row in slices for e in row[start : start + run]]
        return replace(self, entries=entries, shape=(*self.shape[:axis], len(slices), *self.shape[axis + 1 :]))

    def _along(self, axis: int, matrix: fmpz_mat) -> Patch:
        return self._from_slices(axis, (matrix * fmpz_mat(self.slices(axis))).tolist())

    def _on(self, axis: int, side: Fibre) -> Patch:
        return replace(self, box=(*self.box[:axis], side, *self.box[axis + 1 :]))

    def face(self, axis: int, end: int) -> Patch:
        """Where an axis is at its low end (0) or its high end (1)."""
        point: Any = self.box[axis][end]
        return self._from_slices(axis, [self.slices(axis)[-end]])._on(axis, Fibre.at(point))

    def slope(self, axis: int) -> Patch:
        """A positive multiple of the derivative."""
        rows = self.slices(axis)
        steps = [[b - a for a, b in zip(rows[n], rows[n + 1], strict=True)] for n in range(len(rows) - 1)]
        return self._from_slices(axis, steps)

    def __neg__(self) -> Patch:
        return replace(self, entries=[-entry for entry in self.entries])

    @property
    def axes(self) -> list[int]:
        return [axis for axis, size in enumerate(self.shape) if size > 1]

    def halves(self) -> list[Patch]:
        box: Any = self.box
        axis = max(self.axes, key=lambda axis: box[axis].high - box[axis].low)
        side = box[axis]
        middle, degree = fmpq(side.low + side.high) / 2, self.shape[axis] - 1
        sides = (side._replace(high=middle, high_closed=True), side._replace(low=middle, low_closed=True))
        return [
            replace(self._along(axis, matrix)._on(axis, half), scale=self.scale / 2**degree)
            for matrix, half in zip(_halving(degree), sides, strict=True)
        ]

    def corners(self) -> Iterator[tuple[Any, tuple[Any, ...]]]:
        """The entry at each corner, and where that is."""
        for choice in product(*((0, 1) if size > 1 else (0,) for size in self.shape)):
            place = 0
            for size, end in zip(self.shape, choice, strict=True):
                place = place * size + end * (size - 1)
            yield self.entries[place], tuple(side[end] for side, end in zip(self.box, choice, strict=True))

    def has_no_zero(self) -> bool:
        """With no negative entry, it is positive inside each face that has a positive entry."""
        for axis in self.axes:
            if closed := [end for end in (0, 1) if self.box[axis][2 + end]]:
                return all(self.face(axis, end).has_no_zero() for end in closed)
        return any(self.entries)


class _Fails(Exception):
    """The polynomial is not of the wanted sign, at these coordinates if they are known."""


def settle(cell: Cell, polynomial: Symbolic, groups: tuple[int, ...], *, thorough: bool) -> int:
    """`Cell.settle`, where no cut is needed. A point at which the sign changes goes with the failure."""
    unit = UnitBox.of(cell, polynomial)
    above, below = (Patch.of(part, unit.variables, unit.box) for part in parts(carried(polynomial, unit.images)))
    budget = MOST_WORK if thorough else 20 * len(above.entries)
    flip = _direction(below)
    failure = Undecided("the sign of a polynomial in several variables could not be shown to be constant")
    points = []
    try:
        _show_nonnegative(below if flip > 0 else -below, True, budget)
        for direction, sign in ((1, POSITIVE), (-1, NEGATIVE)):
            position = next(n for n, group in enumerate(groups) if group & sign)
            try:
                _show_nonnegative(above if direction == flip else -above, not groups[position] & ZERO, budget)
            except _Fails as fails:
                points += [unit.point(coordinates) for coordinates in fails.args]
            else:
                return position
    except _Fails:
        pass
    failure.candidates = points
    raise failure


def _direction(patch: Patch) -> int:
    return 1 if sum(patch.entries) > 0 else -1


def _show_nonnegative(whole: Patch, strictly: bool, budget: int) -> None:
    pending = deque([(whole, strictly)])
    while pending:
        patch, strictly = pending.popleft()
        if min(patch.entries) >= 0 and (not strictly or patch.has_no_zero()):
            continue
        for entry, coordinates in patch.corners():
            inside = all(patch.box[axis][2 + (coordinates[axis] == patch.box[axis].high)] for axis in patch.axes)
            if entry < 0 or (strictly and entry == 0 and inside):
                raise _Fails(coordinates)
        budget -= len(patch.entries) + 300
        if budget < 0 or not patch.axes:
            raise _Fails
        if len(patch.axes) > 1 or not _is_nonnegative_on_edge(patch, strictly):
            pending += _lowest_face(patch, strictly) or [(half, strictly) for half in patch.halves()]


def _lowest_face(patch: Patch, strictly: bool) -> list[tuple[Patch, bool]]:
    """Where the polynomial is monotone along an axis, one face has its least values."""
    for axis in patch.axes:
        slope = patch.slope(axis)
        for end, rising in enumerate((slope, -slope)):
            if min(rising.entries) >= 0:
                unreached = not patch.box[axis][2 + end] and rising.has_no_zero()
                return [(patch.face(axis, end), strictly and not unreached)]
    return []


def _is_nonnegative_on_edge(patch: Patch, strictly: bool) -> bool:
    """Exactly, so that a double root does not matter. The corners have passed already."""
    degree = len(patch.entries) - 1
    odds = fmpz_poly([entry * math.comb(degree, n) for n, entry in enumerate(patch.entries)])
    if odds.is_zero():
        return not strictly
    roots, signs = sign_table(odds, 0, root_bound(odds))
    return min(signs) > 0 and not (strictly and any(root != 0 for root in roots))
