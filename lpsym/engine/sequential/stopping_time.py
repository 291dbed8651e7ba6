"""How likely the paths that are still going are to stop, and how long that takes.

`live` always has the states of those paths, at one length from which the barriers apply.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import cast

from lpsym.engine.evaluation.samples import Sample
from lpsym.engine.laws.joint import Finite, is_impossible
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.balls import enclosure, ends
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import Factored, weighted_sum
from lpsym.engine.numbers.symbolic import POSITIVE, Real, Symbolic, integer_power, over, total, variables_of
from lpsym.engine.sequential.boundaries import Barriers
from lpsym.engine.sequential.linear_conditions import dot
from lpsym.engine.sequential.sampling import Draws
from lpsym.engine.sequential.supermartingales import RandomWalk
from lpsym.engine.signs.methods import known_signs
from lpsym.statements.errors import Undecided

BELOW, ABOVE = 0, 1


class Ending:
    """`patience` gives a bound on the expected number of further draws, the same from every state."""

    def __init__(self, cell: Cell, law: Draws, barriers: Barriers, patience: Callable[[], Real] | None) -> None:
        self.cell, self.law, self.barriers = cell, law, barriers
        self.walk = RandomWalk(cell, barriers.steps or (0,) * len(law.chances), law.chances)
        self.first, self.top = (
            None if isinstance(end, float) else end for end in (barriers.first, barriers.exits.high)
        )
        """Sampling can stop only at heights between these, where they are finite."""
        self.patience = patience or (self._time_in_strip if barriers.is_strip else None)
        self.drift = dot(law.chances, self.walk.steps)
        self.direction: int | None = None
        if barriers.steps and not self.patience:
            with suppress(Undecided):
                self.direction = cell.sign(self.drift)
        # A walk with no drift, too, passes every height (Chung and Fuchs).
        self.is_certain = bool(self.patience) or (self.top is not None and self.direction in (0, 1))

    def _time_in_strip(self) -> Real:
        """The squared distance from the edge behind the drift gains at least the mean squared step with each draw."""
        low, high = cast(tuple[Real, Real], self.barriers.exits[:2])
        squares = [_rounded(step * step, BELOW) for step in self.walk.steps]
        return self.cell.divide(_rounded((high - low) ** 2, ABOVE), dot(self.law.chances, squares))

    @cached_property
    def _tilts(self) -> dict[str, Real]:
        if self.first is None and self.top is None:
            return {}
        return self.cell.remember((self.walk, "tilts"), self.walk.tilts)

    def may_escape(self, live: Finite[Sample]) -> bool:
        """Whether some path goes on at a height below all at which it could stop."""
        return any(
            self.cell.order(dot(self.walk.steps, counts_of(sample)), self.barriers.first) < 0
            and not is_impossible(self.cell, weight)
            for sample, weight in zip(live.outcomes, live.weights, strict=True)
        )

    def is_certain_under(self, chances: Sequence[Real]) -> bool:
        """Whether sampling stops if the outcomes have these other probabilities, which are positive too."""
        rises = self.top is not None and known_signs(self.cell, dot(chances, self.walk.steps)) == POSITIVE
        return rises or bool(self.patience)

    def reach(self, live: Finite[Sample]) -> tuple[Real, Real]:
        """Bounds on the probability that a path is still going, and will stop."""
        mass = mass_of(live)
        if self.is_certain:
            return mass, mass
        lower, upper = self._tilts.get("lower"), self._tilts.get("upper")
        return (
            0 if lower is None or self.top is None else self._tilted(live, lower, self.top, BELOW),
            mass if upper is None or self.first is None else self._tilted(live, upper, self.first, ABOVE),
        )

    def passing(self, live: Finite[Sample], side: int, level: Real) -> Real | None:
        """A bound from above on the probability that the height times `side` goes on to reach a level."""
        walk = self.walk._replace(steps=tuple(side * step for step in self.walk.steps))
        tilt = self.cell.remember((walk, "tilts"), walk.tilts).get("upper")
        return None if tilt is None else self._tilted(live, side * tilt, side * level, ABOVE)

    def moment(self, live: Finite[Sample], degree: int) -> Real:
        """A bound from above on the expectation of a power of the final length, over the paths that will stop."""
        if self.patience:
            mass, scale = mass_of(live), self.cell.remember((self.law, "patience"), self.patience)
        else:
            tilt = self._tilts.get("decay")
            level = None if tilt is None else self.first if self.cell.sign(tilt) > 0 else self.top
            if tilt is None or level is None:
                raise Undecided("with no horizon, no bound was found on the length: the expectation may diverge")
            mass, scale = self._tilted(live, tilt, level, ABOVE), _rounded(over(1, 1 - self.walk.growth(tilt)), ABOVE)
        # Either way, the k-th moment of the number of further draws is at most k! * scale^k.
        length = length_of(live)
        terms = (math.perm(degree, k) * length ** (degree - k) * integer_power(scale, k) for k in range(degree + 1))
        return mass * total(terms)

    def further_draws(self, live: Finite[Sample]) -> list[Real] | None:
        """Bounds on their expected number under a drift towards the barrier, by Wald's identity."""
        if self.direction != 1 or self.top is None:
            return None
        mass, height = mass_of(live), live.mean(self.cell, lambda _, sample: dot(self.walk.steps, counts_of(sample)))
        return [0 if level is None else over(level * mass - height, self.drift) for level in (self.first, self.top)]

    def _tilted(self, live: Finite[Sample], tilt: Real, level: Real, side: int) -> Real:
        """A bound on the expectation of exp(tilt*(height - level))."""
        factors = [_rounded(irrationals.exp(tilt * step), side) for step in self.walk.steps]
        return mass_of(live, factors) * irrationals.exp(-tilt * level)


def counts_of(sample: Sample) -> tuple[Real, ...]:
    """Only a stopping rule is ever shown a range of counts."""
    return cast("tuple[Real, ...]", sample.counts())


def length_of(live: Finite[Sample]) -> int:
    """All paths that are still going have had the same number of draws."""
    return cast(int, live.outcomes[0].length)


def mass_of(live: Finite[Sample], factors: Sequence[Real] = ()) -> Real:
    """With `factors`, each draw's probability is multiplied by that of its outcome."""
    weights = cast("Sequence[Factored]", live.weights)
    if factors:
        bases = tuple(chance * factor for chance, factor in zip(weights[0].bases, factors, strict=True))
        weights = [Factored(weight.coefficient, bases, weight.powers) for weight in weights]
    return weighted_sum(weights, [1] * len(weights))


def _rounded(number: Real, side: int) -> Real:
    """A fraction just below or above an irrational number that is not negative. Fractions keep long sums cheap."""
    if not isinstance(number, Symbolic) or variables_of(number):
        return number
    end = ends(enclosure(number, 64))[side]
    return end if end > 0 else 0
