"""Chains that serve for every pair of discrete experiments with proportional likelihoods.

The two likelihoods are a*f and b*f, with a and b in (0, 1] and some function f with values in [0, 1]. Each experiment
is its observation and a block of other outcomes. All probabilities are linear in f, so each is given by its values at
f = 0 and f = 1, and a linear relation among those values holds whatever f is.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise, product
from typing import TypeAlias

from ..argument import Hint
from ..cases import Space
from ..errors import Beyond, require
from ..formulas import Interval, Number, Variable, over, slope
from ..likelihoods import Cases, Function, combination
from ..signs import POSITIVE, has_sign, is_zero, signs
from ..terms import Term
from .observations import Pair
from .principles import CONDITIONALITY, Observation, Part, factor_between

Builder: TypeAlias = Callable[[Pair, object], Observation]


def require_chain(
    space: Space, steps: Sequence[Hint], built: Builder, f: Function, ratio: Number | None, *, is_minimal: bool
) -> None:
    """`f` is (0, 1), or (1,) where it is constant. With `is_minimal`, no outcome in a block is proportional to f.

    `ratio` is a/b, if the chain needs that. A recipe may use `left+` for a, and two shares in (0, 1). The chain then
    holds for almost all values of the shares.
    """
    ends = [Variable(name, Interval(0, 1, False, True)) for name in ("left+", "right+")]
    shares = [Variable(name, Interval(0, 1)) for name in ("coin+", "share+")]
    scope = space.scope.with_values((Term("local", (), x.name, None), x.value) for x in (*ends, *shares))
    cases = Cases(Space(scope, space.term, [], []), [scope] * len(f))
    a, b = (end.value for end in ends)
    sizes = (a, b) if ratio is None else (a, over(a, ratio)) if has_sign(ratio - 1, POSITIVE) else (ratio * b, b)
    left, right = (
        [Part(side, combination([x], [f])), Part("others", combination([1, -x], [cases.one, f]), side, False)]
        for side, x in zip(("left", "right"), sizes, strict=True)
    )
    require(steps, "a chain needs steps")
    stops = [left, *(built(Pair(cases, left, right), step.get("to")) for step in steps[:-1]), right]

    def are_apart(one: Part, other: Part) -> bool:
        """If the shape of a likelihood is strictly monotone in a share, it is that of an outcome in a block only for a
        set of shares of measure zero, since the block has countably many outcomes, whose shapes involve no share."""
        if one.source is None and other.source is None:
            return cases.ratio(one.likelihood, other.likelihood) is None
        single = one if one.source is None else other
        if single.source is not None:
            return False
        if cases.ratio(single.likelihood, f) is not None:
            return True
        shape = over(single.likelihood[1], single.likelihood[0])
        return any(0 not in signs(slope(shape, share)) for share in shares)

    for step, both in zip(steps, pairwise(stops), strict=True):
        small, large = sorted(both, key=len)
        if step.get("by") == "sufficiency":
            # The parts of each sum to 1, so nothing that is possible is left over.
            _without(large, small)
        elif step.get("by") in CONDITIONALITY:
            chance = factor_between(cases, large[0], small[0])
            outside = _without(large, inside := [part.times(chance, 0) for part in small])
            require(step["by"] != "weak_conditionality" or is_zero(2 * chance - 1), "a coin in a chain is not fair")
            # Only with `is_minimal` is it known whether f is constant.
            apart = (is_minimal and are_apart(*x) for x in product(inside, outside))
            if step["by"] == "durbin_conditionality" and not all(apart):
                raise Beyond("an ancillary event may part outcomes that are proportional")
        else:
            require(step.get("by") == "likelihood", "this principle links only experiments that are named")


def _without(whole: Observation, taken: Observation) -> list[Part]:
    rest = list(whole)
    for part in taken:
        equal = [
            n for n, x in enumerate(rest) if (x.source, list(x.likelihood)) == (part.source, list(part.likelihood))
        ]
        require(equal, "one experiment of a step is no part of the other")
        del rest[equal[0]]
    return rest
