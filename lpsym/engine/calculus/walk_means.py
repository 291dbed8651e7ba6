"""The expectation of a payoff that depends on where a standard normal random walk is at each of several looks.

While the boundaries move with a constant or a parameter, the expectation is one symbol. It knows the direction in which
it moves, where comparing payoffs shows that, and has bounds on its derivatives. So roots and suprema can be found.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache, reduce
from itertools import combinations, pairwise
from operator import or_
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

from flint import arb, ctx, fmpq

from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Composite, Extended
from lpsym.engine.numbers.symbolic import (
    ANY_SIGN,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    Real,
    Symbolic,
    Variable,
    ball,
    derivative,
    over,
    replaced,
    symbols_of,
    total,
    variables_of,
)
from lpsym.engine.numbers.walk_densities import greatest_density
from lpsym.engine.numbers.walk_moments import MomentBelow, Region, Regions, bits_wanted, moment
from lpsym.engine.signs.methods import known_signs, times
from lpsym.statements.errors import Undecided

_MOST_ROUTES = 3000
_looks: WeakValueDictionary[tuple[object, ...], Look] = WeakValueDictionary()


class Polynomial(NamedTuple):
    """In the walk's place at a time, which is that of the look before or later."""

    time: Real
    coefficients: tuple[Real, ...]


class Look:
    """At this time, increasing cuts part the line, and each part has its payoff. Equal looks are one object."""

    def __init__(self, time: Real, cuts: tuple[Real, ...], payoffs: tuple[Payoff, ...]) -> None:
        self.time, self.cuts, self.payoffs = time, cuts, payoffs


Payoff: TypeAlias = Real | Polynomial | Look


def look(time: Real, cuts: list[Real], payoffs: list[Payoff]) -> Payoff:
    """With no cut between equal payoffs."""
    kept = [number for number, (left, right) in enumerate(pairwise(payoffs)) if left != right]
    key = (time, tuple(cuts[n] for n in kept), (*(payoffs[n] for n in kept), payoffs[-1]))
    return _looks.setdefault(key, Look(*key)) if kept else payoffs[0]


def within(payoff: Payoff) -> list[Payoff]:
    """It and all that it leads to, each once."""
    found = [payoff]
    for part in found:
        found += [x for x in dict.fromkeys(part.payoffs) if x not in found] if isinstance(part, Look) else []
    return found


def walk_mean(cell: Cell, payoff: Payoff) -> Real:
    value, parts = _in_moments(cell, payoff), within(payoff)
    is_moving = any(isinstance(symbol, MomentBelow) and symbol.variables for symbol in symbols_of([value]))
    if is_moving and isinstance(payoff, Look) and all(isinstance(part, Look | int | fmpq) for part in parts):
        return WalkMean(cell, payoff, value).value
    return value


def _in_moments(cell: Cell, whole: Payoff) -> Real:
    terms: list[Real] = []
    pending: list[tuple[Regions, Payoff]] = [((), whole)]
    for regions, payoff in pending:
        if len(pending) > _MOST_ROUTES:
            raise Undecided("the expression tells apart too many of the ways in which a normal walk can go")
        if isinstance(payoff, Look):
            ends: dict[Payoff, tuple[Extended, ...]] = {}
            for own, pair in zip(payoff.payoffs, pairwise([-math.inf, *payoff.cuts, math.inf]), strict=True):
                ends[own] = (*ends.get(own, ()), *pair)
            pending += [((*regions, Region(payoff.time, ends[own])), own) for own in ends]
        else:
            time, entries = payoff if isinstance(payoff, Polynomial) else (regions[-1].time if regions else 0, [payoff])
            terms += [entry * moment(regions, time, power, cell) for power, entry in enumerate(entries) if entry != 0]
    return total(terms)


class WalkMean(Composite):
    """For payoffs that are fractions. `written_out` is the same value, in terms of moments."""

    cheap_bits = MomentBelow.cheap_bits
    rewrites = True

    def __init__(self, cell: Cell, payoff: Look, written_out: Real) -> None:
        self.looks = [part for part in within(payoff) if isinstance(part, Look)]
        super().__init__(frozenset().union(*(variables_of(x) for own in self.looks for x in (own.time, *own.cuts))))
        self.cell, self.payoff, self.written_out = cell, payoff, written_out
        self.cuts = list(dict.fromkeys((own.time, cut) for own in self.looks for cut in own.cuts))
        self._derivatives: dict[Variable, Real] = {}

    def rewrite(self, value: Symbolic) -> Real | None:
        """Written out, if the moments then cancel."""
        walks = [symbol for symbol in value.symbols if isinstance(symbol, WalkMean | MomentBelow)]
        if len(walks) < 2:
            return None
        above, below = replaced(value, {own: own.written_out for own in walks if isinstance(own, WalkMean)})
        is_plain = below != 0 and not any(isinstance(x, MomentBelow) for x in symbols_of([over(above, below)]))
        return over(above, below) if is_plain else None

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        def moved(x: Real) -> Real:
            return cell.substitute(x, values)

        return cell.remember((self, *values.items()), lambda: self._moved(cell, moved, moved))

    def limit(self, cell: Cell, upper: bool) -> Real | None:
        """By dominated convergence."""
        if any(cell.variable in variables_of(own.time) for own in self.looks):
            return None
        return self._moved(cell.base, lambda time: time, lambda cut: limit(cell, cut, upper))

    def _moved(self, cell: Cell, time: Callable[[Real], Real], place: Callable[[Real], Extended]) -> Real:
        @cache
        def moved(payoff: Payoff) -> Payoff:
            if not isinstance(payoff, Look):
                return payoff
            pieces = zip(payoff.payoffs, pairwise([-math.inf, *map(place, payoff.cuts), math.inf]), strict=True)
            kept = [(high, moved(own)) for own, (low, high) in pieces if cell.order(low, high) < 0]
            return look(time(payoff.time), [x for x, _ in kept if not isinstance(x, float)], [own for _, own in kept])

        return walk_mean(cell, moved(self.payoff))

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        """On a wide ball, it is within M r^2/2 of the chord, where M bounds the second derivative."""
        variable, *others = self.variables
        x = point[variable]
        if others or not x.rad() > 2**-24 or not (bound := self.derivative_bound(2, x)).is_finite():
            return ball(self.written_out, point)
        return self.at(x.lower(), x.rad()).union(self.at(x.upper(), x.rad())) + arb(0, bound * x.rad() ** 2 / 2)

    def at(self, x: arb, spacing: arb) -> arb:
        """For its one variable. Points that are far apart need few digits."""
        with ctx.workprec(48 if spacing > 2**-5 else ctx.prec):
            return ball(self.written_out, dict.fromkeys(self.variables, x))

    def derivative(self, variable: Variable) -> Real:
        if any(variable in variables_of(own.time) for own in self.looks):
            return super().derivative(variable)
        if variable not in self._derivatives:
            slope = _Derivative(self, variable, 1, variable.value)
            slope.signs, self._derivatives[variable] = self._slope_signs(variable), slope.value
        return self._derivatives[variable]

    def _slope_signs(self, variable: Variable) -> int:
        """A cut that rises moves paths from the payoff above it to that below. Every route has positive probability."""
        changes = set()
        for own in self.looks:
            for cut, (below, above) in zip(own.cuts, pairwise(map(_payoff_range, own.payoffs)), strict=True):
                gain = POSITIVE if below[0] >= above[1] else NEGATIVE if below[1] <= above[0] else ANY_SIGN
                changes.add(times(gain, known_signs(self.cell, derivative(cut, variable))))
        signs = reduce(or_, changes)
        if signs & NONZERO == NONZERO:
            return ANY_SIGN
        return signs & NONZERO if changes & {NEGATIVE, POSITIVE} else signs

    @cached_property
    def _motions(self) -> list[tuple[Real, Real, Real, Real]] | None:
        """Each cut's time, place, speed and acceleration along the one variable."""
        variable, *others = self.variables
        if others or any(variables_of(own.time) for own in self.looks):
            return None
        try:
            speeds = [derivative(cut, variable) for _, cut in self.cuts]
            found = [(*own, speed, derivative(speed, variable)) for own, speed in zip(self.cuts, speeds, strict=True)]
        except Undecided:
            return None
        return sorted(found, key=lambda motion: float(ball(motion[0], {})))

    @cached_property
    def is_shift(self) -> bool:
        """Whether the cuts of each look move together, as they do with the mean of the draws."""
        return self._motions is not None and len({(x[0], x[2]) for x in self._motions}) == len(
            {x[0] for x in self.cuts}
        )

    @property
    def has_all_derivatives(self) -> bool:
        return self.is_shift and all(motion[3] == 0 for motion in self._motions or ())

    def derivative_bound(self, order: int, x: arb) -> arb:
        """On the size of the second derivative throughout the ball, or of a higher one if it has them all."""
        if self._motions is None:
            return arb.nan()
        point, (low, high) = dict.fromkeys(self.variables, x), _payoff_range(self.payoff)
        motions = [[ball(part, point) for part in motion] for motion in self._motions]
        if self.is_shift:
            by_time = {own[0]: balls for own, balls in zip(self._motions, motions, strict=True)}
            return ((high - low) * _shift_bound(order, list(by_time.values()))).upper()
        if not all(ball(b - a, point) > 0 for own in self.looks for a, b in pairwise(own.cuts)):
            return arb.nan()
        return ((high - low) * _curvature_bound([motion[0] for motion in self._motions], motions)).upper()


@lru_cache(maxsize=256)
def _payoff_range(payoff: Payoff) -> tuple[fmpq, fmpq]:
    found = [fmpq(part) for part in within(payoff) if isinstance(part, int | fmpq)]
    return min(found), max(found)


def _shift_bound(order: int, motions: list[list[arb]]) -> arb:
    """For a payoff in [0, 1]. A shift s of the path has a likelihood ratio whose n-th derivative is |s|^n times a
    Hermite polynomial of a standard normal, with mean 0 and variance n! (Cameron and Martin)."""

    def norm(column: int) -> arb:
        steps = pairwise([[arb(0)] * 4, *motions])
        return sum(((b[column] - a[column]).abs_upper() ** 2 / (b[0] - a[0]) for a, b in steps), arb(0)).upper().sqrt()

    return (arb(math.factorial(order)).sqrt() * norm(2) ** order + norm(3)) / 2


def _curvature_bound(clock: list[Real], motions: list[list[arb]]) -> arb:
    """For a payoff in [0, 1], by the chain rule. The derivative in one cut is at most the walk's density there.

    That in cuts of two looks is at most twice their joint density. The second in one cut is at most the density times
    the mean size of the score there, whose mean is -cut/time and whose variance is at most 2 over the least step.
    """
    steps = [ball(b - a, {}) for a, b in pairwise([0, *dict.fromkeys(clock)])]
    deviation = (2 / reduce(arb.min, steps)).sqrt()
    densities = [greatest_density(cut, time) for time, cut, *_ in motions]
    bound = arb(0)
    for density, (time, cut, speed, acceleration) in zip(densities, motions, strict=True):
        bound += density * (abs(acceleration) + speed.abs_upper() ** 2 * (abs(cut) / time + deviation))
    for (j, a), (k, b) in combinations(enumerate(motions), 2):
        if clock[j] != clock[k]:
            bound += 4 * densities[j] * greatest_density(b[1] - a[1], b[0] - a[0]) * abs(a[2] * b[2])
    return bound


class _Derivative(Composite):
    """A central difference is a mean of the derivative nearby, and the next derivative bounds how much that varies."""

    cheap_bits = 16

    def __init__(self, mean: WalkMean, variable: Variable, order: int, place: Real) -> None:
        super().__init__(mean.variables - {variable} | variables_of(place), [order, place])
        self.mean, self.variable, self.order, self.where = mean, variable, order, place

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        if len(self.mean.variables) > 1:
            return super().substitute(cell, values)
        return _Derivative(self.mean, self.variable, self.order, cell.substitute(self.where, values)).value

    def derivative(self, variable: Variable) -> Real:
        if not self.mean.has_all_derivatives:
            return super().derivative(variable)
        return _Derivative(self.mean, self.variable, self.order + 1, self.where).value * derivative(
            self.where, variable
        )

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        x, order = ball(self.where, point), self.order
        if len(self.mean.variables) > 1 or not x.is_finite():
            return arb.nan()
        step = x.rad().max(arb(2) ** -(bits_wanted() // (order + 1) + 2)).upper()
        bound = self.mean.derivative_bound(order + 1, x + arb(0, order * step))
        heights = [self.mean.at(x.mid() + (order - 2 * n) * step, step**order) for n in range(order + 1)]
        difference = sum(((-1) ** n * math.comb(order, n) * height for n, height in enumerate(heights)), arb(0))
        return difference / (2 * step) ** order + arb(0, bound * (x.rad() + order * step / 2))
