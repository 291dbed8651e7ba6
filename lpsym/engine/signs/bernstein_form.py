"""Polynomials on boxes, in Bernstein's basis.

On a box, a polynomial is a weighted mean of its Bernstein coefficients, and it equals them at the corners.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from flint import fmpq, fmpz, fmpz_mat

from lpsym.engine.numbers.symbolic import Real, Variable, degree_in, rational_terms, symbols_of
from lpsym.engine.signs.boxes import Box, Coordinates, Span, halved, widest
from lpsym.statements.errors import Undecided

MOST_COEFFICIENTS = 200_000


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
class BernsteinForm:
    """A polynomial on a box: `scale` times these Bernstein coefficients, with the last axis fastest."""

    entries: list[int | fmpz]
    shape: tuple[int, ...]
    scale: fmpq
    box: Box

    @staticmethod
    def alike(polynomials: Sequence[Real], variables: list[Variable], box: Box) -> list[BernsteinForm]:
        """Of one shape, on a box that is the unit one up to which ends are closed."""
        shape = tuple(max(degree_in(each, variable) for each in polynomials) + 1 for variable in variables)
        if math.prod(shape) > MOST_COEFFICIENTS:
            raise Undecided("a polynomial in several variables is too large for its sign to be found")
        if not set(symbols_of(polynomials)) <= set(variables):
            raise Undecided("the sign of an irrational function of several variables is out of reach")
        return [BernsteinForm._of(polynomial, variables, shape, box) for polynomial in polynomials]

    @staticmethod
    def _of(polynomial: Real, variables: list[Variable], shape: tuple[int, ...], box: Box) -> BernsteinForm:
        if polynomial == 1:
            return BernsteinForm([1] * math.prod(shape), shape, fmpq(1), box)
        terms = rational_terms(polynomial, variables)
        common = math.lcm(*(int(entry.denominator) for entry in terms.values()))
        entries = [(terms.get(powers, 0) * common).numerator for powers in product(*map(range, shape))]
        form = BernsteinForm(entries, shape, fmpq(1, common), box)
        for axis, size in enumerate(shape):
            matrix, scale = _from_powers(size - 1)
            form = replace(form._along(axis, matrix), scale=form.scale / scale)
        return form

    def slices(self, axis: int) -> list[list[int | fmpz]]:
        """The entries at each position of an axis."""
        size, run = self.shape[axis], math.prod(self.shape[axis + 1 :])
        if run == 1:
            return [self.entries[n::size] for n in range(size)]
        starts = range(0, len(self.entries), size * run)
        return [[e for s in starts for e in self.entries[s + n * run : s + (n + 1) * run]] for n in range(size)]

    def _from_slices(self, axis: int, slices: Sequence[Sequence[int | fmpz]]) -> BernsteinForm:
        run = math.prod(self.shape[axis + 1 :])
        entries = [e for start in range(0, len(slices[0]), run) for row in slices for e in row[start : start + run]]
        return replace(self, entries=entries, shape=(*self.shape[:axis], len(slices), *self.shape[axis + 1 :]))

    def _along(self, axis: int, matrix: fmpz_mat) -> BernsteinForm:
        return self._from_slices(axis, (matrix * fmpz_mat(self.slices(axis))).tolist())

    def _on(self, axis: int, side: Span) -> BernsteinForm:
        return replace(self, box=(*self.box[:axis], side, *self.box[axis + 1 :]))

    def face(self, axis: int, end: int) -> BernsteinForm:
        """Where an axis is at its low end (0) or its high end (1)."""
        return self._from_slices(axis, [self.slices(axis)[-end]])._on(axis, self.box[axis].at_end(end == 1))

    def slope(self, axis: int) -> BernsteinForm:
        """A positive multiple of the derivative."""
        rows = self.slices(axis)
        steps = [[b - a for a, b in zip(rows[n], rows[n + 1], strict=True)] for n in range(len(rows) - 1)]
        return self._from_slices(axis, steps)

    def __neg__(self) -> BernsteinForm:
        return replace(self, entries=[-entry for entry in self.entries])

    @property
    def axes(self) -> list[int]:
        return [axis for axis, size in enumerate(self.shape) if size > 1]

    def halves(self) -> list[BernsteinForm]:
        axis = widest(self.box, self.axes)
        degree = self.shape[axis] - 1
        return [
            replace(self._along(axis, matrix), box=half, scale=self.scale / 2**degree)
            for matrix, half in zip(_halving(degree), halved(self.box, axis), strict=True)
        ]

    def rising_axis(self) -> tuple[int, int, BernsteinForm] | None:
        """An axis, an end of it from which the polynomial never falls, and the slope away from that end."""
        for axis in self.axes:
            slope = self.slope(axis)
            if min(slope.entries) >= 0:
                return axis, 0, slope
            if max(slope.entries) <= 0:
                return axis, 1, -slope
        return None

    def corners(self) -> Iterator[tuple[int | fmpz, Coordinates]]:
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
