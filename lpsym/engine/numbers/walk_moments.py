"""Probabilities and moments of a standard normal random walk that is looked at several times, as symbols.

Each is written in terms of `MomentBelow`, so that the probabilities of stopping at each look sum to 1 formally.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from flint import arb, ctx

from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Composite, Extended
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable, ball, integer_power, over, total, variables_of
from lpsym.engine.numbers.walk_densities import moment_below


class Region(NamedTuple):
    """At this time, the walk is between the first two ends, or the next two, and so on."""

    time: Real
    ends: tuple[Extended, ...]


Regions: TypeAlias = tuple[Region, ...]
_made: WeakValueDictionary[tuple[object, ...], MomentBelow] = WeakValueDictionary()


def bits_wanted() -> int:
    """There are few levels, so that most requests find their answer already computed."""
    return 24 if ctx.prec <= 48 else 52 if ctx.prec <= 160 else 128


class MomentBelow(Composite):
    """E(W^power) at a later time, on the paths that pass through the regions and are then below the bound."""

    cheap_bits = 36

    def __init__(self, regions: Regions, time: Real, bound: Real, power: int) -> None:
        parts = (time, bound, *(x for region in regions for x in (region.time, *region.ends)))
        super().__init__(frozenset().union(*map(variables_of, parts)), [-len(regions), power, time, bound])
        self.regions, self.time, self.bound, self.power = regions, time, bound, power
        self._balls: dict[int, arb] = {}

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        def moved(x: Extended) -> Extended:
            return x if isinstance(x, float) else cell.substitute(x, values)

        regions = tuple(Region(cell.substitute(time, values), tuple(map(moved, ends))) for time, ends in self.regions)
        return _below(cell.substitute(self.time, values), moved(self.bound), self.power, regions, cell)

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        bits = bits_wanted()
        if self.variables or bits not in self._balls:
            times = [ball(time, point) for time, _ in (*self.regions, (self.time, ()))]
            regions = [[arb(x) if isinstance(x, float) else ball(x, point) for x in ends] for _, ends in self.regions]
            self._balls[bits] = moment_below(times, regions, ball(self.bound, point), self.power, bits)
        return self._balls[bits]


def moment(regions: Regions, time: Real, power: int, cell: Cell) -> Real:
    """E(W^power) on the paths that pass through the regions. The time is that of the last region, or later."""
    if not regions:
        return _normal_moment(time, power)
    before, ends = regions[-1]
    terms = (
        math.comb(power, own) * factor * (1 if number % 2 else -1) * _below(before, end, own, regions[:-1], cell)
        for own in range(power + 1)
        if (factor := _normal_moment(time - before, power - own)) != 0
        for number, end in enumerate(ends)
    )
    return cell.remember((moment, regions, time, power), lambda: total(terms))


def _normal_moment(variance: Real, power: int) -> Real:
    return 0 if power % 2 else math.prod(range(1, power, 2)) * integer_power(variance, power // 2) if power else 1


def _below(time: Real, bound: Extended, power: int, regions: Regions, cell: Cell) -> Real:
    if isinstance(bound, float):
        return moment(regions, time, power, cell) if bound > 0 else 0
    if not regions:
        return _first_below(time, bound, power, cell)
    if not (lean := _lean(regions, bound)) and power % 2 == 0:
        return over(moment(regions, time, power, cell), 2)
    if lean < 0:
        mirrored = tuple(Region(own.time, tuple(-end for end in reversed(own.ends))) for own in regions)
        return moment(regions, time, power, cell) + (1 if power % 2 else -1) * _below(
            time, -bound, power, mirrored, cell
        )
    key = (regions, time, bound, power)
    return (_made.get(key) or _made.setdefault(key, MomentBelow(*key))).value


def _first_below(time: Real, bound: Real, power: int, cell: Cell) -> Real:
    """By parts."""
    deviation = irrationals.sqrt(cell, time)
    z = cell.divide(bound, deviation)
    if not power:
        return irrationals.normal_cdf(z)
    lower = (power - 1) * time * _first_below(time, bound, power - 2, cell) if power > 1 else 0
    return lower - deviation * math.prod([bound] * (power - 1)) * irrationals.normal_density(z)


def _lean(regions: Regions, bound: Real) -> int:
    """A sign that changes in the mirror image, so that both are written with one symbol. 0 if they are the same."""
    for low, high in [*(pair for _, ends in regions for pair in zip(ends, ends[::-1], strict=True)), (bound, 0)]:
        if isinstance(low, float) or isinstance(high, float):
            if not (isinstance(low, float) and isinstance(high, float)):
                return 1 if math.inf in (low, high) else -1
        elif (middle := low + high) != 0:
            return 1 if (middle.numerator.leading_coefficient() if isinstance(middle, Symbolic) else middle) > 0 else -1
    return 0
