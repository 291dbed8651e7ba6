"""The least upper bound of values on several cells: exact if it can be written, else by branch and bound."""

from __future__ import annotations

import heapq
import math
from itertools import count

from flint import fmpq

from lpsym.engine.calculus.branch_and_bound import Part, Region, whole_region
from lpsym.engine.calculus.extrema import Peak, contenders
from lpsym.engine.numbers.balls import enclosure, ends
from lpsym.engine.numbers.cells import Cell, finite_end
from lpsym.engine.numbers.enclosed import Enclosed
from lpsym.engine.numbers.symbolic import ANY_SIGN, NEGATIVE, NONPOSITIVE, Real, variables_of
from lpsym.engine.signs.boxes import Coordinates
from lpsym.engine.signs.methods import is_known
from lpsym.statements.errors import Undecided

_BITS = (24, 40, 64, 100, 140)
"""How near the bounds are brought at each effort, if the work allows."""
_MOST_WORK = 600_000
_OUT_OF_REACH = "a supremum with a constant left free is out of reach: set the constant"


def least_upper_bound(outer: Cell, found: list[Peak], unsolved: list[Part]) -> Peak:
    """Of these peaks and parts, over the variables that `outer` lacks."""
    found = contenders(outer, found)
    if found and (found[0].height == math.inf or (len(found) == 1 and not unsolved)):
        return found[0]
    return Supremum(outer, [peak for peak in found if not isinstance(peak.height, float)], unsolved).best()


class Supremum(Enclosed):
    """It is at least the floor, and at most the greatest of the floor, the peaks and the open regions' ceilings."""

    def __init__(self, outer: Cell, found: list[Peak], unsolved: list[Part]) -> None:
        super().__init__(self._bounds, frozenset(layer.variable for layer in outer.layers()))
        self.outer, self.unsolved = outer, unsolved
        self.peaks = found
        self._open: list[tuple[tuple[object, ...], Region]] = []
        self._has_wild_region = False
        """Whether a small region with no ceiling, in a tail or at a singular end, was set aside."""
        self._turns = count()
        self._floor: fmpq | None = None
        self._record: tuple[Region, Coordinates] | None = None
        """The region and the coordinates that gave the floor."""

    def best(self) -> Peak:
        """A peak that is shown to be the highest, or else this number, which is then shown to be finite."""
        if not self.variables:
            given, self.peaks = self.peaks, []
            self._add(given)
            for part in self.unsolved:
                self._push(whole_region(part))
            self._search(0)
            if self._open:
                self._add(self._open[0][1].guessed_peaks())
            elif self._record:
                self._add(self._record[0].peaks_at(self._record[1]))
        self.peaks = contenders(self.outer, self.peaks)
        if len(self.peaks) == 1 and self._is_highest(finite_end(self.peaks[0].height)):
            return self.peaks[0]
        if not (self.variables and all(_is_compact(part.cell, self.outer) for part in self.unsolved)):
            self.bounds(0)
        return Peak(self.value, {}, False)

    def _is_highest(self, height: Real) -> bool:
        if not self.variables:
            if self._floor is None or not is_known(self.outer, self._floor - height, NONPOSITIVE):
                return False
            if not (self._open or self._has_wild_region):
                return True
        return self.signs_beyond(height) != ANY_SIGN

    def signs_beyond(self, level: Real) -> int:
        if not variables_of(level) <= self.variables:
            return ANY_SIGN
        signs = 0
        for cell, value, _ in [
            *(Part(self.outer, finite_end(peak.height), None) for peak in self.peaks),
            *self.unsolved,
        ]:
            if not is_known(cell, value - level, NONPOSITIVE):
                return ANY_SIGN
            is_strict = _is_compact(cell, self.outer) and is_known(cell, value - level, NEGATIVE)
            signs |= NEGATIVE if is_strict else NONPOSITIVE
        return signs

    def _bounds(self, effort: int) -> tuple[Real, Real]:
        if self.variables:
            raise Undecided(_OUT_OF_REACH)
        self._search(effort)
        if self._floor is None:
            raise Undecided("no bounds on a supremum were found")
        known = [
            (self._floor, self._floor),
            *(ends(enclosure(finite_end(peak.height), 128 << effort)) for peak in self.peaks),
        ]
        low, high = map(max, zip(*known, strict=True))
        ceiling = self._open[0][1].ceiling if self._open else high
        if ceiling is not None and not self._has_wild_region:
            return low, max(high, ceiling)
        # With no ceiling to be had, a bound is guessed, and proved as an inequality.
        for shift in (_BITS[effort], 20, 10, 0, -20):
            if self.signs_beyond(high := low + fmpq(2) ** -shift) != ANY_SIGN:
                return low, high
        raise Undecided("no finite bound on a supremum was found")

    def _search(self, effort: int) -> None:
        """Cut the region with the highest ceiling."""
        work = _MOST_WORK
        while self._open and work > 0:
            region = self._open[0][1]
            if region.ceiling is not None and self._floor is not None:
                if region.ceiling <= self._floor:
                    self._open.clear()
                if (region.ceiling - self._floor) * 2 ** _BITS[effort] <= min(1, abs(region.ceiling)):
                    return
            heapq.heappop(self._open)
            work -= region.cost
            for smaller in region.smaller():
                self._push(smaller)

    def _push(self, region: Region) -> None:
        for height, coordinates in region.samples():
            if self._floor is None or height > self._floor:
                self._floor, self._record = height, (region, coordinates)
        if (found := region.exact_peaks()) is not None:
            self._add(found)
        elif region.ceiling is None and region.is_small:
            self._has_wild_region = True
        else:
            turn = next(self._turns)
            heapq.heappush(self._open, ((0, turn) if region.ceiling is None else (1, -region.ceiling, turn), region))

    def _add(self, found: list[Peak]) -> None:
        self.peaks += found
        for peak in found:
            height = ends(enclosure(peak.height, 256))[0]  # type: ignore[arg-type]
            self._floor = height if self._floor is None else max(self._floor, height)


def _is_compact(cell: Cell, outer: Cell) -> bool:
    return all(layer.interval.low_closed and layer.interval.high_closed for layer in cell.layers()[outer.depth :])
