"""Samples as exchangeable draws. Any of them may come first, so those that are not needed are never made."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

from ..formulas import Formula, Number, over, total, whole_power
from ..laws import Law
from ..rationals import common_denominator
from ..values import Value
from .network import Network, Node, add, multiply


def _draws(network: Network, block: int, count: int, source: Callable[[Sequence[Node]], None]) -> list[Node]:
    draws = [network.draw((block, position)) for position in range(count)]
    for draw in draws:
        draw.source, draw.is_number = source, True
    return draws


def cells(network: Network, block: int, trials: int, chances: Sequence[Number]) -> list[Node]:
    """Multinomial counts. The probability of k1, k2, ... is C(n, k1) p1^k1 * C(n - k1, k2) p2^k2 * ..., times the
    chance of the other cells to the power of the trials that are left. Each draw has its factor as its weight."""
    denominator = common_denominator(chance for chance in chances if not isinstance(chance, Formula))
    shares = [multiply(chance, denominator) for chance in chances]
    power = cache(whole_power)

    def law(share: Number, others: Number, scale: Number, taken: int) -> Law:
        left = trials - taken
        counts = [left] if others == 0 else range(left + 1)
        return Law(counts, [math.comb(left, k) * power(share, k) * power(others, left - k) for k in counts], scale)

    def source(needed: Sequence[Node]) -> None:
        own = [shares[draw.time[1]] for draw in needed]
        taken = network.constant(0)
        for draw, share in zip(needed, own, strict=True):
            others = add(denominator, -total(own)) if draw is needed[-1] else 1
            scale = over(1, denominator**trials) if draw is needed[0] else 1
            draw.inputs = [network.apply(partial(law, share, others, scale), taken)]
            taken = network.apply(add, taken, draw)

    return _draws(network, block, len(chances), source)


def inclusions(network: Network, block: int, population: int, size: int) -> list[Node]:
    """For each member, 1 if a random subset has it. The chance is the places left over the members left."""

    def law(seen: int, taken: int) -> Law:
        return Law((0, 1), (population - seen - size + taken, size - taken), over(1, population - seen))

    def source(needed: Sequence[Node]) -> None:
        taken = network.constant(0)
        for seen, draw in enumerate(needed):
            draw.inputs = [network.apply(partial(law, seen), taken)]
            taken = network.apply(add, taken, draw)

    return _draws(network, block, population, source)


def in_random_order(network: Network, block: int, members: Sequence[Value]) -> list[Node]:
    """Each entry is equally likely to be any member that is not yet used. A set of members is a binary number."""

    def law(used: int) -> Law:
        left = [bit for bit in by_bit if not bit & used]
        return Law(left, [1] * len(left), over(1, len(left)))

    def source(needed: Sequence[Node]) -> None:
        used = network.constant(0)
        for draw in needed:
            draw.inputs = [network.apply(law, used)]
            used = network.apply(add, used, draw)

    by_bit = {1 << place: member for place, member in enumerate(members)}
    member = by_bit.__getitem__
    return [network.apply(member, draw) for draw in _draws(network, block, len(members), source)]
