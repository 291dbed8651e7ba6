"""An expectation with no horizon, between bounds: the samples up to some length exactly, and a bound on the rest."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

from lpsym.algebra import atoms
from lpsym.algebra.cells import Cell, Split
from lpsym.algebra.constants import enclosure, ends
from lpsym.algebra.enclosed import Enclosed
from lpsym.algebra.errors import LpsymError, Undecided, Undefined
from lpsym.algebra.signs import known_signs
from lpsym.algebra.symbolic import POSITIVE, Real, Symbolic, over, parts, variables_of
from lpsym.algebra.weights import Factored, factors_of, weighted_sum
from lpsym.checker.supermartingales import RandomWalk
from lpsym.model.barriers import Barriers, Branch, LongPaths
from lpsym.model.growth import growth
from lpsym.model.laws import Finite, Listing, is_impossible, mix
from lpsym.model.questions import Linear, dot
from lpsym.model.samples import COUNTS, Features, NotKept, Unending, reading
from lpsym.model.scope import Value
from lpsym.model.stopping import Draws
from lpsym.model.values import Integrand
from lpsym.model.walks import Walk

_LENGTHS = (256, 1024, 2048, 4096, 8192)
_LENGTHS_AS_POLYNOMIALS = (0, 16, 64, 128, 256)
_WORK = 3_000_000
_LONG_ENOUGH_TO_DIVIDE = 32


class Ending:
    """What is known of how sampling ends. `patience` bounds the expected number of further draws from any state."""

    def __init__(self, law: Draws, barriers: Barriers, patience: Callable[[], Real] | None = None) -> None:
        self.law, self.barriers, self.cell = law, barriers, barriers.cell
        self.steps: Any = barriers.steps or (0,) * len(law.chances)
        self.drift = dot(law.chances, self.steps)
        self.patience = patience or (self._time_in_strip if barriers.is_strip else None)
        self.direction: int | None = None
        if not self.patience and barriers.steps:
            try:
                self.direction = self.cell.sign(self.drift)
            except Undecided:
                self.direction = None
        # A walk with no drift, too, passes every height (Chung and Fuchs).
        self.is_certain = bool(self.patience) or (type(barriers.ceiling) is not float and self.direction in (0, 1))

    def _time_in_strip(self) -> Real:
        """The squared distance from the edge behind the drift grows by the mean squared step, at least."""
        low, high = self.barriers.exits[:2]
        return over((high - low) ** 2, dot(self.law.chances, [step * step for step in self.steps]))  # type: ignore[operator]

    def tilts(self) -> dict[str, Real]:
        if type(self.barriers.first) is float and type(self.barriers.ceiling) is float:
            return {}
        return self.cell.remember((self, "tilts"), RandomWalk(self.cell, self.steps, self.law.chances).tilts)

    def may_escape(self, live: Finite) -> bool:
        """Whether some path goes on at a height below all at which it could stop."""
        return any(
            self.cell.order(dot(self.steps, sample.counts()), self.barriers.first) < 0
            and not is_impossible(self.cell, weight)
            for sample, weight in zip(live.outcomes, live.weights, strict=True)
        )

    def tilted(self, live: Finite, tilt: Real, level: Real, side: int) -> Real:
        """A bound from below (side 0) or above (1) on the expectation of exp(tilt*(height - level))."""
        factors = [atoms.exp(tilt * step) for step in self.steps]
        near = [
            max(ends(enclosure(x, 64))[side], 0) if type(x) is Symbolic and not variables_of(x) else x for x in factors
        ]
        return _weighted(live, near) * atoms.exp(-tilt * level)


def _weighted(live: Finite, factors: list[Real]) -> Real:
    """The expectation of the product of a factor for each draw."""
    weights: list[Any] = list(live.weights)
    bases = tuple(chance * factor for chance, factor in zip(weights[0].bases, factors, strict=True))
    return weighted_sum([Factored(weight.coefficient, bases, weight.powers) for weight in weights], [1] * len(weights))


class Truncation:
    def __init__(self, cell: Cell, ending: Ending, integrand: Integrand) -> None:
        self.cell, self.ending, self.integrand = cell, ending, integrand
        self.law, self.barriers = ending.law, ending.barriers
        self.paths = LongPaths(cell, self.law, self.barriers.steps, self.barriers.start)
        self.features: Features = frozenset({COUNTS})
        self.branches = self._explore()
        self.never: Any = 0

    def _explore(self) -> list[Branch]:
        def at_exit(cell: Cell, sample: Value) -> Any:
            return None if self.law.stopping(cell)(sample) == 0 else self.integrand(cell, sample)

        while True:
            found = [branch for branch in self.paths.branches(at_exit, self.barriers.exits) if branch.value is not None]
            needs = [
                value.depth if type(value) is Listing else _LONG_ENOUGH_TO_DIVIDE * counts.occur_in(parts(value)[1])
                for _, counts, value in found
            ]
            if max(needs, default=0) <= self.paths.start:
                return found
            self.paths.start = max(needs)

    def expect(self) -> Any:
        barriers, order = self.barriers, self.cell.order
        starts_inside = self.paths.start == 1 and order(barriers.floor, 0) <= 0 <= order(barriers.ceiling, 0)
        shortest = 0 if starts_inside else self.paths.start
        head, live = self._head(shortest)
        if not live.weights:
            return head
        if not self.ending.is_certain:
            self.never = self._when_unending(live)
        if (constant := self._constant()) is not None:
            return mix([1, _mass(live)], [head, constant])
        if Listing in map(type, (self.never, *(branch.value for branch in self.branches))):
            raise Undecided("with no horizon, the outcomes of this design cannot be listed")
        low, high = (head + end for end in self._rest(live))
        if low == high:
            return low
        variables = frozenset(layer.variable for layer in self.cell.layers())
        lengths = _LENGTHS_AS_POLYNOMIALS if variables else _LENGTHS

        def bounds(effort: int) -> tuple[Real, Real]:
            if effort < 0 or not lengths[effort]:
                return low, high
            try:
                head, live = self._head(shortest, shortest + lengths[effort])
                below, above = self._rest(live) if live.weights else (0, 0)
            except (LpsymError, NotKept, Split):
                # The cell can no longer be cut, and looser bounds are still true.
                return enclosed.bounds(effort - 1)
            return head + below, head + above

        enclosed = Enclosed(bounds, variables)
        return enclosed.value

    def _head(self, least: int, most: int = 0) -> tuple[Any, Finite]:
        """The expectation over the samples that have ended, and the states of the others."""

        def attempt(features: Features) -> tuple[Any, Finite]:
            self.features = features
            walk: Walk = self.law.walked(self.cell, features, Walk.run, max(least, most), _WORK)
            if walk.rows and walk.length < least:
                raise Undecided("with no horizon, the samples that have to be listed first are too many")
            return walk.ended().expect(self.cell, self.integrand), walk.live()

        return reading(self.law, self.features, attempt)

    def _when_unending(self, live: Finite) -> Any:
        try:
            return self.integrand(self.cell, Unending())
        except Undefined:
            if self.ending.direction == -1 and self.ending.may_escape(live):
                raise
            raise Undecided(
                "no proof was found that sampling stops, and the draws are used where it may not: "
                "ask stops(X) first, as in P(stops(X) and ...), or give a horizon"
            ) from None

    def _constant(self) -> Any:
        """The integrand's value, if it has only one on the rest."""
        if any(_varies(branch) for branch in self.branches):
            return None
        values = [branch.value for branch in self.branches] + [self.never] * (not self.ending.is_certain)
        contents = [(x.observations, x.weights) if type(x) is Listing else x for x in values]
        return values[0] if values and all(own == contents[0] for own in contents) else None

    @cached_property
    def _linear(self) -> Linear | None:
        forms = {branch.counts.linear(branch.value) for branch in self.branches}
        return forms.pop() if len(forms) == 1 and self.ending.is_certain else None

    @cached_property
    def _martingale(self) -> tuple[list[Real], Real] | None:
        """If the integrand is a likelihood ratio between walks that both stop: its factors, and its first value."""
        values = {branch.value for branch in self.branches}
        symbols = self.branches[0].counts.symbols_in(values.pop()) if len(values) == 1 else []
        if (
            len(symbols) != 1
            or not isinstance(atom := symbols[0], atoms.Exponential)
            or any(x > 1 for x in self.paths.periods)
        ):
            return None
        _, counts, value = self.branches[0]
        form, scale = counts.linear(atom.argument), over(value, atom.value)
        if form is None or counts.occur_in(scale):
            return None
        factors = [atoms.exp(step) for step in form.steps]
        chances = [chance * factor for chance, factor in zip(self.law.chances, factors, strict=True)]
        rises = (
            type(self.barriers.ceiling) is not float
            and known_signs(self.cell, dot(chances, self.ending.steps)) == POSITIVE
        )
        # The other walk has the same possible paths, so whatever bounds the patience of this one applies to it.
        is_fair = sum(chances) == 1 and self.never == 0 and (self.ending.patience or rises)
        return (factors, scale * atoms.exp(form.offset)) if is_fair else None

    def _rest(self, live: Finite) -> tuple[Real, Real]:
        """Bounds on the expectation over the paths that are still going."""
        if self._martingale:
            exact = _weighted(live, self._martingale[0]) * self._martingale[1]
            return exact, exact
        if self._linear and (found := self._by_walds_identity(live, self._linear)):
            return found
        low, high, degree = growth(self.paths, [own._replace(value=own.value - self.never) for own in self.branches])
        mass, length = _mass(live), live.outcomes[0].length
        least, most = self._reach(live, mass)
        if degree:
            least, most = least * length**degree, self._moment(live, mass, length, degree)
        below, above = (least, most)[self.cell.weak_sign(low) < 0], (least, most)[self.cell.weak_sign(high) > 0]
        return self.never * mass + low * below, self.never * mass + high * above

    def _reach(self, live: Finite, mass: Real) -> tuple[Real, Real]:
        """Bounds on the probability that a path is still going, and will stop."""
        ending, first, top = self.ending, self.barriers.first, self.barriers.exits.high
        if ending.is_certain:
            return mass, mass
        tilts = ending.tilts()
        least = ending.tilted(live, tilts["lower"], top, 0) if "lower" in tilts and not isinstance(top, float) else 0
        return least, ending.tilted(live, tilts["upper"], first, 1) if "upper" in tilts and type(
            first
        ) is not float else mass

    def _moment(self, live: Finite, mass: Real, length: int, degree: int) -> Real:
        """A bound on that power of the final length, over the paths that will stop."""
        ending = self.ending
        if ending.patience:
            scale = self.cell.remember((ending, "patience"), ending.patience)
        else:
            tilt = ending.tilts().get("decay")
            level = (
                math.inf
                if tilt is None
                else self.barriers.first
                if self.cell.sign(tilt) > 0
                else self.barriers.exits.high
            )
            if tilt is None or isinstance(level, float):
                raise Undecided(
                    "with no horizon, no bound was found on the length of the samples: the expectation may diverge"
                )
            mass = ending.tilted(live, tilt, level, 1)
            scale = over(1, 1 - RandomWalk(self.cell, ending.steps, self.law.chances).growth(tilt))
        # The k-th moment of the number of further draws is at most k! * scale^k.
        return mass * sum(math.perm(degree, k) * length ** (degree - k) * scale**k for k in range(degree + 1))

    def _by_walds_identity(self, live: Finite, form: Linear) -> tuple[Real, Real] | None:
        """A linear form gains its mean step for each further draw that is expected."""
        ending, cell = self.ending, self.cell
        gain, first, top = dot(self.law.chances, form.steps), self.barriers.first, self.barriers.exits.high
        if (
            ending.direction == 0
            and ending.may_escape(live)
            and abs(sum(map(cell.sign, form.steps))) == len(form.steps)
        ):
            raise Undefined(
                "the expectation diverges: a walk with no drift reaches a barrier, but in infinite mean time"
            )
        if not ending.patience and ending.direction != 1:
            return None
        now = live.expect(cell, lambda _, sample: form.at(sample.counts()))
        if gain == 0:
            return now, now
        if ending.patience:
            return None
        mass, height = _mass(live), live.expect(cell, lambda _, sample: dot(ending.steps, sample.counts()))
        draws = [0 if type(level) is float else over(level * mass - height, ending.drift) for level in (first, top)]
        low, high = draws[:: cell.weak_sign(gain)]
        return now + gain * low, now + gain * high


def _mass(live: Finite) -> Real:
    return weighted_sum(live.weights, [1] * len(live.weights))


def _varies(branch: Branch) -> bool:
    weights = branch.value.weights if type(branch.value) is Listing else [branch.value]
    return any(branch.counts.occur_in(factor) for weight in weights for factor in factors_of(weight))
