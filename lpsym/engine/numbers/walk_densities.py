"""Enclosures for a normal random walk that has stayed within a region at each look.

The walk is wrapped round a circle so long that it hardly ever gets half way. Its density there is a Fourier series. A
step damps each mode, and a look multiplies by an indicator, which convolves the modes. No integral is approximated, and
there are two errors, each with a bound in total variation: the paths that wrap, and the modes that are dropped.
"""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from flint import acb, acb_poly, arb, ctx

from lpsym.statements.errors import Undecided

_Grid: TypeAlias = tuple[tuple[int, tuple[int, ...]], ...]
"""For each look, its time and the ends of the intervals on which the walk goes on, in increasing order."""

_MOST_MODES = 20_000


class _Circle(NamedTuple):
    """From -reach to reach. Times and places on it are whole numbers of units, so that designs can share their work."""

    bits: int
    reach: int

    def number(self, units: int) -> arb:
        return arb((units, -self.bits - 8))

    def units(self, x: arb) -> int:
        digits, exponent = map(int, x.mid().man_exp())
        shift = exponent + self.bits + 8
        # Towards zero, so that a region which is symmetric stays so.
        return digits << shift if shift >= 0 else (abs(digits) >> -shift) * (1 if digits > 0 else -1)


class _Density(NamedTuple):
    modes: list[acb]
    """The expectation of exp(-i n pi W/reach) on the paths that are left, for n = 0, 1, ..."""
    error: arb
    """At least the integral of the absolute difference between this series and the density on the circle."""


def greatest_density(x: arb, variance: arb) -> arb:
    """Of a normal distribution about 0, on a ball."""
    return ((-(x.abs_lower() ** 2) / (2 * variance)).exp() / (2 * arb.pi() * variance).sqrt()).upper()


def moment_below(times: list[arb], regions: list[list[arb]], bound: arb, power: int, bits: int) -> arb:
    """E(W^power) at the last time, on the paths that are in the regions at the earlier times, and then below the bound.

    A region is given by the ends of its intervals, in increasing order. They and the times are rounded, and the
    probability that this changes a path's fate joins the error. The walk and its wrapped copy agree until one passes
    the reach R, which has probability at most 2*tail, and either may then add R^power. Beyond the reach, |W|^power has
    expectation at most 2*R^power*tail, since (x/R)^power <= exp(power*(x - R)/R) and power <= R^2/time.
    """
    steps = [b - a for a, b in pairwise([arb(0), *times])]
    if not (all(0 < step < 2**40 for step in steps) and power <= bits):
        return arb.nan()
    if any(x.is_nan() or not x.rad().is_finite() for ends in [*regions, [bound]] for x in ends):
        return arb.nan()
    # Each convolution of balls loses up to three bits.
    with ctx.workprec(bits + 24 + 3 * len(regions)):
        circle, tail = _wide_enough(times[-1], steps, None if power else regions, bits)
        reach, clock, slack, grid = arb(circle.reach), list(map(circle.units, times)), arb(0), []
        for step, (a, b) in zip(steps, pairwise([0, *clock]), strict=True):
            # Two normal steps differ in total variation by at most the relative difference of their variances.
            slack += abs(step - circle.number(b - a)) / step.min(circle.number(b - a))
        for time, tick, ends in zip(times, clock, [*regions, [bound]], strict=True):
            inside = [reach if x > reach else -reach if x < -reach else x.min(reach).max(-reach) for x in ends]
            most = circle.units(reach)
            grid.append((tick, tuple(accumulate((max(-most, min(circle.units(x), most)) for x in inside), max))))
            for x, rounded in zip(inside, map(circle.number, grid[-1][1]), strict=True):
                slack += abs(x - rounded) * greatest_density(x.union(rounded), time)
        found = _on_circle(circle, tuple(grid[:-1]), clock[-1], grid[-1][1][0], power)
        return found + arb(0, (reach**power * (2 * slack + 12 * tail)).upper())


def _wide_enough(time: arb, steps: list[arb], regions: list[list[arb]] | None, bits: int) -> tuple[_Circle, arb]:
    """A circle, and half a bound on the probability of passing its reach.

    That is from Lévy's inequality and Chernoff's bound. But from within bounded regions, it takes one long step.
    """
    deviations = math.sqrt(2 * math.log(2) * bits)
    start, variance, chances = arb(0), time, 1
    if regions and all(x.is_finite() for ends in regions for x in ends):
        farthest, longest = max(x.abs_upper() for ends in regions for x in ends), max(x.upper() for x in steps)
        if farthest + deviations * longest.sqrt() < deviations * time.sqrt():
            start, variance, chances = farthest, longest, len(steps)
    needed = math.ceil(float((start + deviations * variance.sqrt()).upper()))
    unit = 1 << max(needed.bit_length() - 2, 0)
    reach = -(-needed // unit) * unit
    return _Circle(bits, reach), chances * (-((reach - start) ** 2) / (2 * variance)).exp()


def _on_circle(circle: _Circle, looks: _Grid, time: int, bound: int, power: int) -> arb:
    modes, error = _density(circle, looks, time)
    reach, frequency = arb(circle.reach), arb.pi() / circle.reach
    ends = ((-1, -reach), (1, circle.number(bound)))
    found = sum(sign * math.prod([x] * (power + 1)) for sign, x in ends) * modes[0].real / (2 * (power + 1))
    waves, factor = acb_poly(modes), acb(1)
    for left in range(power, -1, -1):
        # By parts. `integral` divides the n-th mode by n.
        waves, factor = waves.right_shift(1).integral(), factor / acb(0, frequency)
        for sign, x in ends:
            found += sign * (factor * waves(acb(x / reach).exp_pi_i())).real * math.prod([x] * left)
        factor *= -left
    return found / reach + arb(0, (reach**power * error).upper())


@lru_cache(maxsize=256)
def _density(circle: _Circle, looks: _Grid, time: int) -> _Density:
    """No mode exceeds the total mass. So with damping exp(-a n^2), those past N add at most exp(-a N^2)/(a N) of it."""
    before, ends = looks[-1] if looks else (0, ())
    rate = circle.number(time - before) * (arb.pi() / circle.reach) ** 2 / 2
    if not rate * _MOST_MODES**2 > circle.bits:
        raise Undecided("two looks are too close together for the walk to be enclosed")
    count = math.ceil(math.sqrt(circle.bits * math.log(2) / float(rate)))
    if looks:
        earlier, error = _density(circle, looks[:-1], before)
        is_even = ends == tuple(-end for end in reversed(ends))
        modes = _restricted(earlier, [circle.number(end) / circle.reach for end in ends], count, is_even=is_even)
    else:
        modes, error = [acb(1)] * (count + 1), arb(0)
    damping = _damping(circle, time - before, count, ctx.prec)
    dropped = (1 + error) * damping[-1] / (rate * count)
    return _Density([mode * factor for mode, factor in zip(modes, damping, strict=True)], error + dropped)


@lru_cache(maxsize=64)
def _damping(circle: _Circle, step: int, count: int, precision: int) -> list[arb]:
    rate = circle.number(step) * (arb.pi() / circle.reach) ** 2 / 2
    return [(-rate * n * n).exp() for n in range(count + 1)]


def _restricted(modes: list[acb], ends: list[arb], count: int, *, is_even: bool) -> list[acb]:
    """Modes 0 to `count` of a real function times the indicator of some intervals, whose ends are in [-1, 1]."""
    size = len(modes) - 1
    waves, width = acb_poly(), arb(0)
    for number, end in enumerate(ends[: len(ends) // 2] if is_even else ends):
        sign = (-1 if number % 2 else 1) * (1 + is_even)
        waves += _geometric(-end, size + count) * sign
        width -= sign * end
    upward = _padded(waves.integral() * acb(0, -1 / (2 * arb.pi())) + width / 2, size + count + 1)
    if is_even:
        # The mirror image has the conjugate modes, and real numbers multiply faster.
        upward = [acb(mode.real) for mode in upward]
    product = _two_sided(modes, size) * _two_sided(upward, size)
    return _padded(product.right_shift(2 * size).truncate(count + 1), count + 1)


def _geometric(angle: arb, length: int) -> acb_poly:
    """The coefficients are exp(i n pi angle), for n = 1 to `length`."""
    series, done = acb_poly([acb(angle).exp_pi_i()]), 1
    while done < length:
        series += (series.truncate(length - done) * acb(angle * done).exp_pi_i()).left_shift(done)
        done *= 2
    return series


def _two_sided(modes: list[acb], below: int) -> acb_poly:
    """From the mode -below up. The function is real, so opposite modes are conjugate."""
    return acb_poly([mode.conjugate() for mode in modes[below:0:-1]] + modes)


def _padded(polynomial: acb_poly, length: int) -> list[acb]:
    return polynomial.coeffs() + [acb(0)] * (length - polynomial.length())
