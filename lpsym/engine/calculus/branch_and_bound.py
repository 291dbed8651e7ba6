"""Boxes in the closure of a cell, each with a ceiling on a value: what branch and bound works on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq

from lpsym.engine.calculus.extrema import Peak, peaks
from lpsym.engine.numbers.balls import ends
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable, over, parts, replaced
from lpsym.engine.signs.bernstein_form import BernsteinForm
from lpsym.engine.signs.boxes import (
    Box,
    Coordinates,
    Span,
    Surface,
    UnitBox,
    carried,
    centre_of,
    halved,
    simplest_in,
    visible_sign,
    widest,
)
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import Undecided, Undefined


class Part(NamedTuple):
    """A value on a cell, whose peaks were not found. `origin` is passed on to them."""

    cell: Cell
    value: Real
    origin: Any


class Region:
    """A box in the unit coordinates of a part. `ceiling` is None where no finite bound is seen."""

    ceiling: fmpq | None
    cost: int

    def __init__(self, part: Part, unit: UnitBox, box: Box) -> None:
        self.part, self.unit, self.box = part, unit, box

    @property
    def is_small(self) -> bool:
        return all(side.high - side.low <= fmpq(1, 2 ** max(1, 8 // len(self.box))) for side in self.box)

    def samples(self) -> Iterator[tuple[fmpq, Coordinates]]:
        """Numbers at or below the value, or its limit, at some points."""
        raise NotImplementedError

    def smaller(self) -> list[Region]:
        """Regions among which the value has the same least upper bound."""
        raise NotImplementedError

    def exact_peaks(self) -> list[Peak] | None:
        """Peaks of the part that make this region needless, with any given before."""
        return None

    def peaks_at(self, coordinates: Coordinates) -> list[Peak]:
        """The value at a point, if it has one there."""
        place = self._place(coordinates)
        with suppress(Undefined, Undecided):
            if len(place) == len(coordinates):
                return [self._peak(self.part.cell.root.substitute(self.part.value, place), coordinates)]
        return []

    def guessed_peaks(self) -> list[Peak]:
        """At a simple point nearby, if the value is level there along each coordinate that is free to move."""
        surface, point = Surface(self.part.cell, self.part.value), simplest_in(self.box, margin=2)
        slopes = surface.on(tuple(map(Span.at, point)))[1]
        is_level = not any(visible_sign(slope) and 0 < x < 1 for slope, x in zip(slopes, point, strict=False))
        return self.peaks_at(point) if is_level else []

    def _peak(self, height: Extended, coordinates: Sequence[Real]) -> Peak:
        sides = zip(self.unit.box, coordinates, strict=True)
        reached = all((x != 0 or side.low_closed) and (x != 1 or side.high_closed) for side, x in sides)
        return Peak(height, self._place(coordinates), reached, self.part.origin)

    def _place(self, coordinates: Sequence[Real]) -> dict[Variable, Real]:
        """The variables that are finite there."""
        own = dict(zip(self.unit.variables, coordinates, strict=True))
        fractions = {variable: replaced(image, own) for variable, image in self.unit.images.items()}
        return {variable: over(*fraction) for variable, fraction in fractions.items() if fraction[1] != 0}


def whole_region(part: Part) -> Region:
    unit = UnitBox.of(part.cell, part.value)
    try:
        function = carried(part.value, unit.images)
        above, below = BernsteinForm.alike(parts(function), unit.variables, unit.box)
    except Undecided:
        return _InBalls(part, Surface(part.cell, part.value), unit.box)
    if sum(below.entries) < 0:
        above, below = -above, -below
    is_polynomial = not isinstance(function, Symbolic) or function.denominator is None
    return _InBernstein(part, unit, _Shared(function, set()), above, None if is_polynomial else below)


class _InBalls(Region):
    cost = 1000

    def __init__(self, part: Part, surface: Surface, box: Box) -> None:
        super().__init__(part, surface.unit, box)
        self.surface = surface
        found, self.slopes = surface.on(box)
        self.ceiling = ends(found)[1] if found.abs_upper() < 2**256 else None

    def samples(self) -> Iterator[tuple[fmpq, Coordinates]]:
        if (found := self.surface.at(centre := centre_of(self.box))).abs_upper() < 2**256:
            yield ends(found)[0], centre

    def smaller(self) -> list[Region]:
        sides = zip(self.box, self.slopes, strict=True)
        face = tuple(side.at_end(upper=slope > 0) if visible_sign(slope) else side for side, slope in sides)
        boxes = halved(face, widest(face)) if face == self.box else [face]
        return [_InBalls(self.part, self.surface, box) for box in boxes]

    def exact_peaks(self) -> list[Peak] | None:
        return self.peaks_at(centre_of(self.box)) or None if all(side.is_point for side in self.box) else None


class _Shared(NamedTuple):
    function: Real
    solved_edges: set[tuple[Rational | None, ...]]


class _InBernstein(Region):
    """A quotient is a weighted mean of its coefficients' quotients, if no coefficient below is negative."""

    def __init__(
        self, part: Part, unit: UnitBox, shared: _Shared, above: BernsteinForm, below: BernsteinForm | None
    ) -> None:
        super().__init__(part, unit, above.box)
        self.shared, self.above, self.below, self.cost = shared, above, below, len(above.entries) + 150
        if below is None:
            self.ceiling = max(above.entries) * above.scale
            return
        pairs = list(zip(above.entries, below.entries, strict=True))
        is_bounded = any(below.entries) and all(b > 0 or (b == 0 and a <= 0) for a, b in pairs)
        self.ceiling = max(fmpq(a, b) for a, b in pairs if b) * above.scale / below.scale if is_bounded else None

    def samples(self) -> Iterator[tuple[fmpq, Coordinates]]:
        divisors = self.below and [entry * self.below.scale for entry, _ in self.below.corners()]
        for n, (entry, coordinates) in enumerate(self.above.corners()):
            if divisor := divisors[n] if divisors else 1:
                yield entry * self.above.scale / divisor, coordinates

    def smaller(self) -> list[Region]:
        pairs: Iterable[tuple[BernsteinForm, BernsteinForm | None]]
        if self.below is not None:
            pairs = zip(self.above.halves(), self.below.halves(), strict=True)
        elif (falling := (-self.above).rising_axis()) is not None:
            pairs = [(self.above.face(*falling[:2]), None)]
        else:
            pairs = [(half, None) for half in self.above.halves()]
        return [_InBernstein(self.part, self.unit, self.shared, *pair) for pair in pairs]

    def exact_peaks(self) -> list[Peak] | None:
        """On an edge of the unit box, a polynomial has one variable."""
        edge = tuple(None if size > 1 else side.low for size, side in zip(self.above.shape, self.box, strict=True))
        if self.below is not None or edge.count(None) != 1 or any(x not in (None, 0, 1) for x in edge):
            return None
        if edge in self.shared.solved_edges:
            return []
        self.shared.solved_edges.add(edge)
        root = self.part.cell.root
        line = root.extend("coordinate", Interval(0, 1, True, True))

        def at(t: Real) -> tuple[Real, ...]:
            return tuple(t if x is None else x for x in edge)

        along = replaced(self.shared.function, dict(zip(self.unit.variables, at(line.variable.value), strict=True)))[0]
        return [self._peak(peak.height, at(peak.place[line.variable])) for peak in peaks(line, along, root)]
