"""Bounds on the probability of an event in independent counts, as their sizes and its thresholds range over a box.

A binomial count is stochastically increasing in n and p, and a Poisson count in its mean. A hypergeometric count
increases with the marked and the drawn items, and decreases with the population. By coupling, an event that grows with
the counts and shrinks with the thresholds is least and most likely at two corners. Others are alternating sums of such.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, takewhile
from operator import mul
from typing import NamedTuple, TypeAlias, cast

from flint import arb, ctx, fmpq, fmpz_poly

from .. import limits
from ..errors import Beyond
from ..rationals import Rational
from .intervals import HIGH, Bound, Box, End, Infinite, combination

BITS, MOST_COMPARISONS = 64, 8
_BEYOND_ALL = 2**62
"""A threshold that no listed outcome reaches."""


class Masses:
    """Of the outcomes from `first` on, rounded down to multiples of 2^-64. So a sum of their products is a lower bound.
    The tails are those of the last outcome, of the last two, and so on."""

    def __init__(self, first: int, masses: list[int]) -> None:
        self.first, self.masses, self.tails = first, masses, list(accumulate(reversed(masses)))


def _around(mode: int, mass: arb, ratio: Callable[[int], tuple[int, int]]) -> Masses:
    """`ratio(k)` is that of the masses of k + 1 and k, as a numerator and a denominator."""
    above = [int((mass * 2**BITS).lower().floor().unique_fmpz() or 0)]
    below = above.copy()
    while above[-1] > 0:
        top, bottom = ratio(mode + len(above) - 1)
        above.append(top and above[-1] * top // bottom)
    while below[-1] > 0:
        top, bottom = ratio(mode - len(below))
        below.append(bottom and below[-1] * bottom // top)
    return Masses(mode - len(below[1:-1]), [*reversed(below[1:-1]), *above[:-1]])


@lru_cache(4096)
@ctx.workprec(2 * BITS)
def _masses_of(family: str, *numerals: int | str) -> Masses | None:
    arguments = list(map(fmpq, numerals))
    is_proper = arguments[1] <= 1 if family == "binomial" else arguments[0] == max(arguments)
    if not (is_proper and 0 <= min(arguments) <= max(arguments) <= limits.OUTCOMES):
        return None
    n, (a, b) = int(arguments[0]), (int(arguments[-1].numerator), int(arguments[-1].denominator))
    if family == "poisson":
        k, mean = a // b, arb(a) / b
        return _around(k, (-mean).exp() * mean**k / arb.fac_ui(k), lambda j: (a, (j + 1) * b))
    if family == "binomial":
        k = min(n, (n + 1) * a // b)
        mass = arb.bin_uiui(n, k) * (arb(a) / b) ** k * (arb(b - a) / b) ** (n - k)
        return _around(k, mass, lambda j: ((n - j) * a, (j + 1) * (b - a)))
    size, marked, n = map(int, arguments)
    k = (n + 1) * (marked + 1) // (size + 2)
    mass = arb.bin_uiui(marked, k) * arb.bin_uiui(size - marked, n - k) / arb.bin_uiui(size, n)
    return _around(k, mass, lambda j: ((marked - j) * (n - j), (j + 1) * (size - marked - n + j + 1)))


@lru_cache(4096)
def _added(x: Masses, start: int, stop: int, y: Masses) -> Masses:
    """Of x + y, with x at one of these places."""
    product = (fmpz_poly(x.masses[start:stop]) * fmpz_poly(y.masses)).coeffs()
    return Masses(x.first + start + y.first, [int(mass) >> BITS for mass in product])


def _sum_above(x: Masses, start: int, stop: int, y: Masses, threshold: int) -> int:
    """That x is at one of these places, and x + y is above the threshold."""
    # With x at the place `shift`, only the last outcome of y will do.
    shift = threshold + 2 - x.first - y.first - len(y.masses)
    if (start := max(start, shift)) >= stop or not y.tails:
        return 0
    found: int = sum(map(mul, x.masses[start:stop], y.tails[start - shift :]))
    return found + sum(x.masses[max(start, shift + len(y.tails)) : stop]) * y.tails[-1]


def _chance_within(counts: Sequence[Masses], lows: Sequence[int], highs: Sequence[int]) -> int:
    """That each running total of independent counts is above its low end and at most its high end, times 2^128."""
    total, last = counts[0], len(counts) - 1
    for stage in range(len(counts)):
        start, stop = max(0, lows[stage] + 1 - total.first), min(len(total.masses), highs[stage] + 1 - total.first)
        if start >= stop or lows[last] >= highs[last]:
            return 0
        if stage >= last - 1:
            break
        total = _added(total, start, stop, counts[stage + 1])
    if not last:
        return sum(total.masses[start:stop]) << BITS
    above = _sum_above(total, start, stop, counts[last], lows[last])
    return above - _sum_above(total, start, stop, counts[last], highs[last])


@dataclass(frozen=True, eq=False)
class Count:
    family: str
    arguments: Sequence[Bound]
    rank: tuple[int, int]

    def corner(self, box: Box, side: int) -> Masses | None:
        """A distribution on that side of all those in the box, if one can be listed."""
        ends = [argument(box, side) for argument in self.arguments]
        if self.family == "hypergeometric":
            ends[0] = self.arguments[0](box, 1 - side)
        # A fraction is slow to hash, and its text is not.
        numerals = [end if type(end) is int else str(end) for end in ends]
        return None if Infinite in map(type, ends) else _masses_of(self.family, *numerals)


class Exceeds(NamedTuple):
    """A sum of counts is above a threshold, or perhaps at it."""

    total: tuple[Count, ...]
    threshold: Bound
    or_equal: bool

    def last_below(self, box: Box, side: int) -> int:
        """A bound on the greatest total at which it fails."""
        if isinstance(end := self.threshold(box, side), Infinite):
            return end.sign * _BEYOND_ALL
        return end - self.or_equal if type(end) is int else int((end.numerator - self.or_equal) // end.denominator)


Comparisons: TypeAlias = frozenset[Exceeds]


def mean_above_least(weights: Mapping[Comparisons, Rational]) -> tuple[Rational, Bound]:
    """A quantity has a weight for each set of comparisons that all hold. This gives its least value, and bounds the
    mean of the rest, which is a sum over its further values of the probabilities that it reaches them."""
    if len(every := frozenset[Exceeds]().union(*weights)) > MOST_COMPARISONS:
        raise Beyond("an event has too many comparisons to be bounded")
    subsets = [frozenset(some) for size in range(len(every) + 1) for some in combinations(every, size)]
    values = {some: sum(weight for own, weight in weights.items() if own <= some) for some in subsets}

    def probability(event: set[Comparisons]) -> Bound:
        """It is the least increasing event that contains it, less what that adds."""
        if not event or len(event) == len(subsets):
            return lambda _, __: int(bool(event))
        ways = frozenset(some for some in event if not any(other < some for other in event))
        added = {some for some in subsets if any(way <= some for way in ways)} - event
        if not added:
            return _increasing(ways)
        rest = combination(0, [(1, probability(event | added)), (-1, probability(added))])
        return lambda box, side: max(rest(box, side), 0)

    levels = sorted(set(values.values()))
    steps = [(b - a, probability({some for some in subsets if values[some] >= b})) for a, b in pairwise(levels)]
    return levels[0], combination(0, steps)


def _cases(ways: frozenset[Comparisons], order: Sequence[Exceeds], holds: bool) -> list[list[tuple[int, int, bool]]]:
    """Disjoint parts of an event or its complement. Each lists comparisons by place and stage, and if they hold."""
    if not ways or frozenset() in ways:
        return [[]] if bool(ways) == holds else []
    place, first = next((n, x) for n, x in enumerate(order) if any(x in way for way in ways))
    left = {True: frozenset(way - {first} for way in ways), False: frozenset(way for way in ways if first not in way)}
    return [[(place, len(first.total) - 1, x), *case] for x in left for case in _cases(left[x], order, holds)]


def _increasing(ways: frozenset[Comparisons]) -> Bound:
    """That all comparisons in one of some sets hold. The upper bound is 1 less a lower bound for the complement."""
    order = sorted(frozenset[Exceeds]().union(*ways), key=lambda x: len(x.total))
    counts = order[-1].total
    if any(x.total != counts[: len(x.total)] for x in order):
        raise Beyond("the kernel bounds only events in running totals")
    cases = _cases(ways, order, True), _cases(ways, order, False)

    @lru_cache(2**15)
    def at_corner(side: int, thresholds: Sequence[int], *corners: Masses | None) -> End:
        """Where a count has no corner, its comparisons are taken to go the way that is worst for the bound."""
        laws, found = cast("list[Masses]", list(takewhile(bool, corners))), 0
        for case in cases[side] if laws else ():
            lows, highs = [-_BEYOND_ALL] * len(laws), [_BEYOND_ALL] * len(laws)
            for place, stage, holds in case:
                if stage >= len(laws):
                    if holds != (side == HIGH):
                        break
                elif holds:
                    lows[stage] = max(lows[stage], thresholds[place])
                else:
                    highs[stage] = min(highs[stage], thresholds[place])
            else:
                found += _chance_within(laws, lows, highs)
        return fmpq((1 << 2 * BITS) - found if side == HIGH else found, 1 << 2 * BITS)

    def bound(box: Box, side: int) -> End:
        thresholds = tuple([x.last_below(box, 1 - side) for x in order])
        return at_corner(side, thresholds, *[count.corner(box, side) for count in counts])

    return bound
