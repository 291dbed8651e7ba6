"""Numbers, and functions on a cell, that are known only by bounds which tighten with effort."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache

from flint import arb, ctx

from lpsym.engine.numbers.symbolic import ANY_SIGN, Real, Symbol, Variable, ball, symbols_of

EFFORTS = 5


class Enclosed(Symbol):
    """`bounds(effort)` gives a value at or below it and one at or above it, for effort 0, 1, ... EFFORTS - 1.

    The bounds may have the `variables`, and need then hold only on the cell where this was made.
    """

    def __init__(
        self, bounds: Callable[[int], tuple[Real, Real]], variables: frozenset[Variable] = frozenset()
    ) -> None:
        super().__init__(variables)
        self.bounds = cache(bounds)

    def signs_beyond(self, level: Real) -> int:
        """The signs that this minus the level may have, from what is known besides the bounds."""
        return ANY_SIGN

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        # Signs are sought at 64, 256, 1024, ... bits.
        effort = min(max(ctx.prec.bit_length() - 6, 0) // 2, EFFORTS - 1)
        low, high = self.bounds(effort)
        return ball(low, point).union(ball(high, point))


def enclosed_in(value: Real) -> list[Enclosed]:
    return [symbol for symbol in symbols_of([value]) if isinstance(symbol, Enclosed)]
