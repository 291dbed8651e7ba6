"""Bounds on a probability about binomial counts with one chance p, while p ranges over an interval.

Such a probability is f(p) = the sum of c[m]*p^m*(1 - p)^(n - m), with no negative c[m]. In the log odds t, log f is a
convex function minus n*log(1 + e^t), so its second derivative is at least -n*p*(1 - p). Hence f exceeds the greater of
its values at the ends by a factor of at most exp(n*p*(1 - p)*w^2/8), where w is the width in t. So does 1 - f.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from lpsym.engine.tabulation.bounds import ROUNDING, TINY, Bounds
from lpsym.engine.tabulation.columns import Unsuited


@lru_cache(maxsize=8)
def _steps(trials: int) -> list[float]:
    return [(trials - k) / (k + 1) for k in range(trials)]


@lru_cache(maxsize=256)
def masses(trials: int, chance: float) -> tuple[list[float], float]:
    """Multiples of the binomial probabilities, and their sum. They fall from 1 at the mode, so none overflows."""
    if chance == 1:
        return [0.0] * trials + [1.0], 1.0
    mode, odds, steps = min(int((trials + 1) * chance), trials), chance / (1 - chance), _steps(trials)
    above = accumulate([step * odds for step in steps[mode:]], operator.mul, initial=1.0)
    below = list(accumulate([step / odds for step in steps[trials - mode :]], operator.mul))
    found = [*below[::-1], *above]
    return found, sum(found)


class ChanceRange:
    """`terms` is the most numbers that are added into one probability."""

    def __init__(self, trials: int, chance: Bounds, terms: int) -> None:
        low, high = chance.low[0], chance.high[0]
        if low < 0 or high > 1:
            raise Unsuited("a chance may be outside [0, 1]")
        self.ends = masses(trials, low), masses(trials, high)
        self.error = (2 * trials + terms + 8) * ROUNDING
        """Relative. A mass takes five roundings for each step from the mode, and so does the sum of the masses."""
        width, inside = high - low, min(low * (1 - low), high * (1 - high))
        # From one end, the logarithm of each term moves by at most this.
        self._drift = trials * width / max(low, 1 - high) if max(low, 1 - high) else math.inf
        most = 1 / 4 if low < 1 / 2 < high else max(low * (1 - low), high * (1 - high))
        bend = trials * most * (width / inside) * (width / inside) / 8 if inside else math.inf
        self._fall = max(0.0, 1 - self._drift * (1 + self.error) - self.error)
        self._rise = max(self._fall, 1 - bend * (1 + self.error) - self.error)
        """With x for the logarithm of a factor, 1 - x is at most its inverse."""

    def between(self, surely: Sequence[Sequence[float]], possibly: Sequence[Sequence[float]]) -> Bounds:
        """From the probabilities at the two ends of events that lie within the true one, and around it."""
        less, more, rise, fall = 1 - self.error, 1 + self.error, self._rise, self._fall
        if not rise:
            return Bounds([0.0] * len(surely[0]), [1.0] * len(surely[0]))
        lows = [max(x * less * fall - TINY, 1 - (1 - x * less) / rise - self.error, 0.0) for x in map(min, *surely)]
        highs = [min(1.0, (x * more + TINY) / rise) for x in map(max, *possibly)]
        return Bounds.outward(lows, highs)
