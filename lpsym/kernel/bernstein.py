"""The signs of a polynomial on a box, read from its Bernstein coefficients.

The change of variable x = (low + high*u)/(1 + u) takes u in [0, oo] onto an interval, and x = low + u onto a half-line.
Cleared of its positive denominator, a polynomial in x is then one in u, whose coefficients are positive multiples of
its Bernstein coefficients (Farouki, 2012). The low end is where only the constant term counts, and the high end where
only the term of highest degree does.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpz, fmpz_poly

from . import limits
from .argument import announce
from .errors import Rejected, require
from .rationals import Rational, common_denominator, read_numeral

Signs: TypeAlias = frozenset[int]
"""Those of -1, 0 and 1 that have not been ruled out."""
ANY_SIGN: Signs = frozenset({-1, 0, 1})


class Side(NamedTuple):
    """One side of a box. It runs from `start` over the signed `length`, or without end in that direction."""

    name: str
    start: Rational
    length: Rational
    is_bounded: bool
    has_start: bool
    has_end: bool


@dataclass(frozen=True)
class Box:
    coefficients: dict[tuple[int, ...], fmpz]
    """Of the polynomial in u, by their exponents. None is zero."""
    degrees: tuple[int, ...]
    names: tuple[str, ...]
    closed: tuple[tuple[bool, bool], ...]
    """On each axis, whether u = 0 and u = oo belong to the box."""

    @staticmethod
    def of(polynomial: Mapping[tuple[int, ...], Rational], sides: Sequence[Side]) -> Box:
        scale = common_denominator(polynomial.values())
        box = Box(
            {exponents: fmpq(x * scale).numerator for exponents, x in polynomial.items()},
            tuple(map(max, zip(*polynomial, strict=True))),
            tuple(side.name for side in sides),
            tuple((side.has_start, side.has_end) for side in sides),
        )
        filled = (degree + 1 for degree, side in zip(box.degrees, sides, strict=True) if side.is_bounded or side.start)
        announce(math.prod(filled) * len(sides))
        for axis, side in enumerate(sides):
            box = box._along(axis, partial(_onto, side), box.closed[axis])
        return box

    def _along(self, axis: int, change: Callable[[list[fmpz]], list[fmpz]], closed: tuple[bool, bool]) -> Box:
        """After a linear change of the coefficients along one axis."""
        lines: dict[tuple[tuple[int, ...], tuple[int, ...]], list[fmpz]] = {}
        for exponents, coefficient in self.coefficients.items():
            others = exponents[:axis], exponents[axis + 1 :]
            if others not in lines:
                lines[others] = [fmpz(0)] * (self.degrees[axis] + 1)
            lines[others][exponents[axis]] = coefficient
        limits.within(len(lines) * (self.degrees[axis] + 1), limits.OUTCOMES, "coefficients")
        announce(len(lines) * (self.degrees[axis] + 1))
        changed = {
            (*before, exponent, *after): coefficient
            for (before, after), line in lines.items()
            for exponent, coefficient in enumerate(change(line))
            if coefficient
        }
        return Box(changed, self.degrees, self.names, (*self.closed[:axis], closed, *self.closed[axis + 1 :]))

    def halves(self, axis: int, share: fmpq) -> tuple[Box, Box]:
        """The parts on either side of u = share/(1 - share). Both include that point."""
        odds, (has_start, has_end) = share / (1 - share), self.closed[axis]
        return (
            self._along(axis, lambda line: _to_unit_interval(_stretched(line, odds)), (has_start, True)),
            self._along(axis, lambda line: _shifted(_stretched(line, odds), 1), (True, has_end)),
        )

    def pieces(self, subdivision: object) -> Iterator[Box]:
        """The leaves of a tree of subdivisions. They cover the box, whatever the tree."""
        match subdivision:
            case None:
                yield self
            case [str(name), str(numeral), first, second] if name in self.names:
                share = fmpq(read_numeral(numeral))
                require(0 < share < 1, "a subdivision is not inside its interval")
                for half, rest in zip(self.halves(self.names.index(name), share), (first, second), strict=True):
                    yield from half.pieces(rest)
            case _:
                raise Rejected("a subdivision is malformed")

    def signs(self) -> Signs:
        """If no two coefficients differ in sign, the polynomial has that sign or is zero.

        It is not zero if, moreover, each of the smallest faces that belong to the box has a coefficient.
        """
        found = frozenset(1 if x > 0 else -1 for x in self.coefficients.values())
        if len(found) > 1:
            return ANY_SIGN
        axes = [axis for axis, ends in enumerate(self.closed) if any(ends)]
        faces = [[end for end, has in zip((0, self.degrees[n]), self.closed[n], strict=True) if has] for n in axes]
        present = {tuple(exponents[axis] for axis in axes) for exponents in self.coefficients}
        return found if all(face in present for face in product(*faces)) else found | {0}

    def most_zeros(self) -> int:
        """Descartes' rule: in one variable, there are no more zeros inside than changes of sign in the coefficients."""
        positive = [x > 0 for _, x in sorted(self.coefficients.items())]
        return sum(a != b for a, b in pairwise(positive))

    def is_zero_at_start(self) -> bool:
        return (0,) not in self.coefficients


def _onto(side: Side, line: list[fmpz]) -> list[fmpz]:
    start = fmpq(side.start)
    moved = _shifted(_stretched(line, 1 / fmpq(start.denominator)), int(start.numerator))
    scaled = _stretched(moved, fmpq(side.length) * start.denominator)
    return _to_unit_interval(scaled) if side.is_bounded else scaled


def _stretched(line: list[fmpz], factor: fmpq) -> list[fmpz]:
    """f(factor*u), times a positive number that depends only on the factor and the degree."""
    if factor == 1:
        return line
    above, below = factor.numerator, factor.denominator
    return [x * above**n * below ** (len(line) - 1 - n) for n, x in enumerate(line)]


def _shifted(line: list[fmpz], distance: int) -> list[fmpz]:
    """f(u + distance)."""
    found = fmpz_poly(line)(fmpz_poly([distance, 1])).coeffs()
    return found + [fmpz(0)] * (len(line) - len(found))


def _to_unit_interval(line: list[fmpz]) -> list[fmpz]:
    """(1 + u)^degree * f(u/(1 + u))."""
    return _shifted(line[::-1], 1)[::-1]
