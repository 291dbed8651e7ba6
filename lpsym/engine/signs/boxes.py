"""Enclosures of any function on the parts of a bounded cell, by balls and the mean value theorem."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from flint import arb, ctx, fmpq

from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import (
    Real,
    Variable,
    ball,
    derivative,
    over,
    replaced,
    symbols_of,
    variables_of,
)
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import Undecided
from lpsym.statements.rationals import simplest_between


class Span(NamedTuple):
    """One side of a box: an interval whose ends are fractions."""

    low: Rational
    high: Rational
    low_closed: bool = False
    high_closed: bool = False

    @staticmethod
    def at(point: Rational) -> Span:
        return Span(point, point, True, True)

    @property
    def is_point(self) -> bool:
        return self.low is self.high

    def at_end(self, upper: bool) -> Span:
        return Span.at(self.high if upper else self.low)


Box: TypeAlias = tuple[Span, ...]
Coordinates: TypeAlias = tuple[Rational, ...]
PRECISION = 128
_MOST_VARIABLES = 8
_MOST_BOXES = 1000
_NARROWEST = fmpq(1, 2**16)


@dataclass(frozen=True)
class UnitBox:
    """A cell as the image of the unit box. Each variable stands for its own coordinate there too."""

    variables: list[Variable]
    images: dict[Variable, Real]
    box: Box

    @staticmethod
    def of(cell: Cell, value: Real) -> UnitBox:
        needed, layers = variables_of(value), list[Cell]()
        for layer in reversed(cell.layers()):
            if layer.variable in needed:
                layers.insert(0, layer)
                needed = needed | variables_of(layer.interval.low) | variables_of(layer.interval.high)
        if len(layers) > _MOST_VARIABLES:
            raise Undecided(f"the sign of a function of {len(layers)} variables is out of reach")
        images: dict[Variable, Real] = {}
        for layer in layers:
            t = layer.variable.value
            low, high = (end if isinstance(end, float) else carried(end, images) for end in layer.interval[:2])
            if isinstance(low, float):
                images[layer.variable] = (over(t, 1 - t) if isinstance(high, float) else high) - over(1 - t, t)
            else:
                images[layer.variable] = low + (over(t, 1 - t) if isinstance(high, float) else t * (high - low))
        box = tuple(Span(0, 1, *layer.interval[2:]) for layer in layers)
        return UnitBox([layer.variable for layer in layers], images, box)

    def point(self, coordinates: Coordinates) -> dict[Variable, Real]:
        """The point of the cell at these coordinates, moved a little inside from an open end."""
        place = {}
        for variable, side, x in zip(self.variables, self.box, coordinates, strict=True):
            outside = (x == 0 and not side.low_closed) or (x == 1 and not side.high_closed)
            place[variable] = x + fmpq(1 - 2 * int(x), 1 << 20) if outside else x
        return {variable: over(*replaced(image, place)) for variable, image in self.images.items()}


def carried(value: Real, images: Mapping[Variable, Real]) -> Real:
    if any(symbol.variables and not isinstance(symbol, Variable) for symbol in symbols_of([value])):
        raise Undecided("the sign of an irrational function of several variables is out of reach")
    return over(*replaced(value, images))


def centre_of(box: Box) -> Coordinates:
    return tuple(fmpq(side.low + side.high) / 2 for side in box)


def halved(box: Box, axis: int) -> list[Box]:
    side, middle = box[axis], centre_of(box)[axis]
    sides = (side._replace(high=middle, high_closed=True), side._replace(low=middle, low_closed=True))
    return [(*box[:axis], half, *box[axis + 1 :]) for half in sides]


def widest(box: Box, axes: Sequence[int] = ()) -> int:
    return max(axes or range(len(box)), key=lambda axis: box[axis].high - box[axis].low)


def simplest_in(box: Box, margin: int = 0) -> Coordinates:
    """The simplest point of the unit box that is in this one, or within so many widths of it."""
    point = []
    for low, high, *_ in box:
        low, high = max(0, low - margin * (high - low)), min(1, high + margin * (high - low))
        inner = [simplest_between(low, high)] if low < high else []
        point.append(min(low, high, *inner, key=lambda x: x.denominator))
    return tuple(point)


def visible_sign(found: arb) -> int:
    return (found > 0) - (found < 0)


def narrower(plain: arb, other: arb) -> arb:
    """From two enclosures of the same thing."""
    return plain.intersection(other) if plain.is_finite() and other.is_finite() else plain


def slope_of(value: Real, variable: Variable) -> Real | None:
    try:
        return derivative(value, variable)
    except Undecided:
        return None


class Surface:
    """A value on a cell, as a function of the unit box's coordinates."""

    def __init__(self, cell: Cell, value: Real) -> None:
        self.unit, self.value = UnitBox.of(cell, value), value
        variables, images = self.unit.variables, self.unit.images
        self._slopes = [slope_of(value, variable) for variable in variables]
        self._jacobian = [[derivative(images[x], t) for x in variables] for t in variables]

    def at(self, coordinates: Coordinates) -> arb:
        with ctx.workprec(PRECISION):
            return ball(self.value, self._balls(coordinates)[1])

    def on(self, box: Box) -> tuple[arb, list[arb]]:
        """Enclosures of the value, and of its slope along each coordinate."""
        with ctx.workprec(PRECISION):
            own, point = self._balls([arb(side.low).union(arb(side.high)) for side in box])
            outer = [arb.nan() if slope is None else ball(slope, point) for slope in self._slopes]
            slopes = [
                sum((a * ball(b, own) for a, b in zip(outer, row, strict=True) if b != 0), arb(0))
                for row in self._jacobian
            ]
            spread = sum(slope * arb(0, fmpq(s.high - s.low) / 2) for slope, s in zip(slopes, box, strict=True))
            found = narrower(ball(self.value, point), self.at(centre_of(box)) + spread)
            return found, slopes if found.is_finite() else [arb.nan()] * len(box)

    def _balls(self, coordinates: Iterable[Rational | arb]) -> tuple[dict[Variable, arb], dict[Variable, arb]]:
        own = dict(zip(self.unit.variables, map(arb, coordinates), strict=True))
        return own, {variable: ball(image, own) for variable, image in self.unit.images.items()}


def strict_sign(cell: Cell, value: Real) -> int:
    """Of a value that stays away from zero. Points with the least and greatest values go with a failure."""
    if (strict_sign, value) not in cell.memory:
        cell.memory[strict_sign, value] = _survey(cell, value)
    found: int | Undecided = cell.memory[strict_sign, value]
    if isinstance(found, Undecided):
        raise found
    return found


def _survey(cell: Cell, value: Real) -> int | Undecided:
    surface = Surface(cell, value)
    pending = [surface.unit.box]
    seen: dict[int, Coordinates] = {}
    stuck = 0
    for _ in range(_MOST_BOXES):
        box = pending.pop()
        seen.setdefault(visible_sign(surface.at(centre_of(box))), centre_of(box))
        if not visible_sign(surface.on(box)[0]):
            side = box[widest(box)]
            stuck += side.high - side.low < _NARROWEST
            pending += halved(box, widest(box)) if side.high - side.low >= _NARROWEST else []
        if len(seen) > 1 or 0 in seen or stuck > 3 or not pending:
            break
    if len(seen) == 1 and not (pending or stuck or 0 in seen):
        return min(seen)
    failure = Undecided("numerical bounds could not settle the sign of an irrational function of several variables")
    failure.candidates = [surface.unit.point(coordinates) for coordinates in seen.values()]
    return failure
