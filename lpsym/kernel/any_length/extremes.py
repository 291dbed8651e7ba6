"""The greatest or least of any number of independent draws: P(all are at most x) is P(one is at most x)^n."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from ..cases import on_pieces
from ..errors import Beyond
from ..formulas import Interval, Number, over, total, variables_of
from ..functions import power
from ..scopes import Scope
from ..signs import Unsettled
from ..sums.ranges import summed
from ..values import Numbering, Range, as_number, contains
from .continuous import farthest_uniform
from .draws import local, with_arguments
from .sample_moments import Batch, Onward

_EXTREME = local("extreme+")


def draw_extreme(batch: Batch, direction: int, outcomes: Sequence[Number], onward: Onward) -> Number:
    """The direction is 1 for the greatest, and -1 for the least. The outcomes are all that a draw has, or none."""
    others = replace(batch, size=batch.size - 1, is_free=False, outdone=(*batch.outdone, direction))

    def given(x: Number, others: Batch = others) -> Number:
        return onward([Batch(1, batch.calculus, *with_arguments(batch.scope, "lookup", x, 1)), others])

    match batch.family:
        case ("uniform", Interval() as support):

            def given_uniform(piece: Scope) -> Number:
                """The other draws are uniform on what is left of the interval."""
                x = piece.number(_EXTREME)
                left = Interval(support.low, x) if direction > 0 else Interval(x, support.high)
                scope, distribution = with_arguments(batch.scope, "uniform", left)
                return given(x, replace(others, scope=scope, distribution=distribution, is_free=True))

            return farthest_uniform(support, batch.size, direction).mean(batch.scope, _EXTREME, _EXTREME, given_uniform)
        case ("exponential", rate) if direction < 0:
            return batch.mean_under(("exponential", batch.size * as_number(rate)), lambda _, x: given(as_number(x)))
        case ("geometric", p) if direction < 0:
            law = "geometric", 1 - power(1 - as_number(p), batch.size)
            return batch.mean_under(law, lambda _, x: given(as_number(x)))

    def all_within(interval: Interval) -> Number:
        return power(batch.mean(lambda _, x: int(contains(interval, x)), interval), batch.size)

    def chance(piece: Interval) -> Number:
        if direction > 0:
            up_to = Interval(-math.inf, piece.high, False, piece.high_closed)
            return all_within(up_to) - all_within(Interval(-math.inf, piece.low, False, not piece.low_closed))
        from_on = Interval(piece.low, math.inf, piece.low_closed)
        return all_within(from_on) - all_within(Interval(piece.high, math.inf, not piece.high_closed))

    def share(piece: Scope) -> Number:
        x = piece.number(_EXTREME)
        if not (new := batch.new_in(x)):
            return chance(Interval(x, x, True, True)) * given(x)
        if new & variables_of(value := given(x)):
            raise Beyond("the kernel has no closed form for the mean of this function of the greatest or least draw")
        return chance(new.pop().interval) * value

    if outcomes:
        return total(share(batch.scope.with_values([(_EXTREME, x)])) for x in Numbering(outcomes).values)
    try:
        return total(on_pieces(batch.scope, _EXTREME, direction, _EXTREME, Interval(-math.inf, math.inf), share))
    except Beyond as error:
        if isinstance(error, Unsettled) or batch.family[0] != "uniform" or type(whole := batch.family[1]) is not Range:
            raise

    def at_whole(piece: Scope) -> Number:
        x, low, high = piece.number(_EXTREME), as_number(whole.low), as_number(whole.high)
        within, n = x - low + 1 if direction > 0 else high - x + 1, batch.size
        return over(power(within, n) - power(within - 1, n), power(high - low + 1, n)) * given(x)

    return summed(batch.scope, _EXTREME, [direction, "whole"], _EXTREME, whole, at_whole)
