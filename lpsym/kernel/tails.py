"""The probability that a statistic is above, at or below any threshold, from one listing of its distribution."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import cast

from .errors import Beyond
from .formulas import Number, over
from .laws import Law
from .rationals import Rational, common_denominator, is_rational

RELATIONS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}
"""The signs of the left side minus the right at which each holds."""


class Tails:
    def __init__(self, law: Law) -> None:
        if not all(map(is_rational, (*law.outcomes, *law.probabilities))):
            raise Beyond("the kernel lists tails only for rational values with rational probabilities")
        values, chances = (cast("Sequence[Rational]", own) for own in (law.outcomes, law.probabilities))
        order = sorted(range(len(values)), key=values.__getitem__)
        self._values, self._whole = [values[place] for place in order], common_denominator(chances)
        self._before = [0, *accumulate(int(chances[place] * self._whole) for place in order)]

    def probability(self, signs: Sequence[int], threshold: Rational) -> Number:
        """That the statistic minus the threshold has one of these signs."""
        below, up_to = (self._before[place(self._values, threshold)] for place in (bisect_left, bisect_right))
        shares = {-1: below, 0: up_to - below, 1: self._whole - up_to}
        return over(sum(shares[sign] for sign in signs), self._whole)
