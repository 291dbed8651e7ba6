"""An expectation with no horizon, between bounds: the samples up to some length exactly, and a bound on the rest."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cached_property
from itertools import permutations, product
from typing import cast

from flint import arb

from lpsym.engine.evaluation.listings import Expectation, Listing, as_mean, mix
from lpsym.engine.evaluation.samples import COUNTS, Features, NotKept, Sample, Unending, reading
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.values import Integrand
from lpsym.engine.laws.joint import Finite
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.balls import enclosure
from lpsym.engine.numbers.cells import Cell, Split
from lpsym.engine.numbers.enclosed import Enclosed
from lpsym.engine.numbers.symbolic import Real, over, parts, total
from lpsym.engine.sequential.boundaries import Branch, LongPaths, least
from lpsym.engine.sequential.forward_recursion import ForwardRecursion
from lpsym.engine.sequential.growth import Growth, growth
from lpsym.engine.sequential.linear_conditions import dot, varies
from lpsym.engine.sequential.stopping_time import Ending, counts_of, length_of, mass_of
from lpsym.statements.errors import LpsymError, Undecided, Undefined

_FIRST_LENGTH = 16
_LENGTHS = (256, 1024, 2048, 4096, 8192)
_LENGTHS_AS_POLYNOMIALS = (0, 16, 64, 128, 256)
_WORK = 3_000_000
_LONG_ENOUGH_TO_DIVIDE = 32


class Truncation:
    def __init__(self, cell: Cell, ending: Ending, integrand: Integrand) -> None:
        self.cell, self.ending, self.integrand = cell, ending, integrand
        self.law, self.barriers = ending.law, ending.barriers
        self.paths = LongPaths(cell, self.law, self.barriers.steps, self.barriers.start)
        self.features: Features = frozenset({COUNTS})
        self.exits = self._explore()
        self.unending: Expectation = 0

    @cached_property
    def branches(self) -> list[Branch[Real]]:
        """The exits, once their values are known to be numbers."""
        return [Branch(heights, counts, as_mean(value)) for heights, counts, value in self.exits]

    @property
    def never(self) -> Real:
        return as_mean(self.unending)

    def _explore(self) -> list[Branch[Expectation]]:
        def at_exit(cell: Cell, sample: Value) -> Expectation | None:
            return None if self.law.stopping(cell)(sample) == 0 else self.integrand(cell, sample)

        while True:
            found = [
                Branch(heights, counts, value)
                for heights, counts, value in self.paths.branches(at_exit, self.barriers.exits)
                if value is not None
            ]
            needs = [
                value.depth if type(value) is Listing else _LONG_ENOUGH_TO_DIVIDE * counts.occur_in(parts(value)[1])
                for _, counts, value in found
            ]
            if max(needs, default=0) <= self.paths.start:
                return found
            self.paths.start = max(needs)

    def expect(self) -> Expectation:
        barriers, order = self.barriers, self.cell.order
        starts_inside = self.paths.start == 1 and order(barriers.floor, 0) <= 0 <= order(barriers.ceiling, 0)
        shortest = 0 if starts_inside else self.paths.start
        head, live = self._head(shortest)
        if not live.weights:
            return head
        if not self.ending.is_certain:
            self.unending = self._when_unending(live)
        if (constant := self._constant()) is not None:
            return mix([1, mass_of(live)], [head, constant])
        if Listing in map(type, (self.unending, *(branch.value for branch in self.exits))):
            raise Undecided("with no horizon, the outcomes of this design cannot be listed")
        low, high = (as_mean(head) + end for end in self._tail_bounds(live))
        return low if low == high else self._enclosed(shortest, low, high)

    def _enclosed(self, shortest: int, low: Real, high: Real) -> Real:
        variables = frozenset(layer.variable for layer in self.cell.layers())
        length: float = _FIRST_LENGTH

        def bounds(effort: int) -> tuple[Real, Real]:
            """The length doubles until the bounds are close enough for the effort, or its limit is reached."""
            nonlocal low, high, length
            longest = (_LENGTHS_AS_POLYNOMIALS if variables else _LENGTHS)[effort]
            # The cell can no longer be cut. If it would have to be, the looser bounds are still true.
            with suppress(LpsymError, NotKept, Split):
                while length <= longest and (variables or not _are_close(low, high, effort)):
                    head, live = self._head(shortest, shortest + int(length))
                    below, above = self._tail_bounds(live) if live.weights else (0, 0)
                    has_room = live.weights and length_of(live) == shortest + length
                    low, high, length = (
                        as_mean(head) + below,
                        as_mean(head) + above,
                        2 * length if has_room else math.inf,
                    )
            return low, high

        return Enclosed(bounds, variables).value

    def _head(self, fewest: int, most: int = 0) -> tuple[Expectation, Finite[Sample]]:
        """The expectation over the samples that have ended, and the states of the others."""

        def attempt(features: Features) -> tuple[Expectation, Finite[Sample]]:
            self.features = features
            recursion: ForwardRecursion = self.law.run_recursion(
                self.cell, features, ForwardRecursion.run, max(fewest, most), _WORK
            )
            if recursion.rows and recursion.length < fewest:
                raise Undecided("with no horizon, the samples that have to be listed first are too many")
            return recursion.ended().expect(self.cell, self.integrand), recursion.live()

        return reading(self.law, self.features, attempt)

    def _when_unending(self, live: Finite[Sample]) -> Expectation:
        try:
            return self.integrand(self.cell, Unending())
        except Undefined:
            if self.ending.direction == -1 and self.ending.may_escape(live):
                raise
            raise Undecided(
                "no proof was found that sampling stops, and the draws are used where it may not: "
                "ask stops(X) first, as in P(stops(X) and ...), or give a horizon"
            ) from None

    def _constant(self) -> Expectation | None:
        """The integrand's value, if it has only one on the rest."""
        if any(varies(counts, value) for _, counts, value in self.exits):
            return None
        values = [branch.value for branch in self.exits]
        if not self.ending.is_certain:
            values.append(self.unending)
        contents = [(x.observations, x.weights) if type(x) is Listing else x for x in values]
        return values[0] if values and all(own == contents[0] for own in contents) else None

    def _tail_bounds(self, live: Finite[Sample]) -> tuple[Real, Real]:
        """Bounds on the expectation over the paths that are still going."""
        if found := self._by_change_of_measure(live) or self._by_walds_identity(live) or self._by_side(live):
            return found
        low, high, degree = self._growth
        fewest, most = self.ending.reach(live)
        if degree:
            fewest, most = fewest * length_of(live) ** degree, self.ending.moment(live, degree)
        below = most if self.cell.weak_sign(low) < 0 else fewest
        above = most if self.cell.weak_sign(high) > 0 else fewest
        unending = self.never * mass_of(live)
        return unending + low * below, unending + high * above

    @cached_property
    def _growth(self) -> Growth:
        return growth(self.paths, [branch._replace(value=branch.value - self.never) for branch in self.branches])

    def _by_change_of_measure(self, live: Finite[Sample]) -> tuple[Real, Real] | None:
        """A likelihood ratio keeps its expectation if sampling stops under the other distribution."""
        found = set(map(_as_power, self.branches))
        if len(found) != 1 or (power := found.pop()) is None or self.never != 0:
            return None
        scale, factors = power
        chances = [chance * factor for chance, factor in zip(self.law.chances, factors, strict=True)]
        if total(chances) != 1 or not self.ending.is_certain_under(chances):
            return None
        exact = scale * mass_of(live, factors)
        return exact, exact

    def _by_walds_identity(self, live: Finite[Sample]) -> tuple[Real, Real] | None:
        """A linear form gains its mean step for each further draw that is expected."""
        ending, cell, found = self.ending, self.cell, {counts.linear(value) for _, counts, value in self.branches}
        if len(found) != 1 or (form := found.pop()) is None or not ending.is_certain:
            return None
        if ending.direction == 0 and ending.may_escape(live) and set(map(cell.sign, form.steps)) in ({1}, {-1}):
            raise Undefined("the expectation diverges: with no drift, the mean time to reach a barrier is infinite")
        gain = dot(self.law.chances, form.steps)
        draws = [0, 0] if ending.patience and gain == 0 else ending.further_draws(live)
        if draws is None:
            return None
        now = live.mean(cell, lambda _, sample: form.at(counts_of(sample)))
        low, high = draws[:: cell.weak_sign(gain)]
        return now + gain * low, now + gain * high

    def _by_side(self, live: Finite[Sample]) -> tuple[Real, Real] | None:
        """Wald's bounds on the errors of his test, which need no truncation, and so hold for unknown barriers."""
        cell, values = self.cell, {branch.value for branch in self.branches}
        if not (cell.depth and self.barriers.is_strip and len(values) == 2):
            return None
        if any(counts.occur_in(value) for _, counts, value in self.branches):
            return None
        for (rare, usual), side in product(permutations(dict.fromkeys(own.value for own in self.branches)), (1, -1)):
            heights = [own.heights for own in self.branches if own.value == rare]
            ends = [own.low if side > 0 else -own.high for own in heights]
            level = least(cell, ends)
            if cell.order(level, 0) > 0 and (most := self.ending.passing(live, side, cast(Real, level))) is not None:
                plain = usual * mass_of(live)
                low, high = (plain, plain + (rare - usual) * most)[:: cell.weak_sign(rare - usual)]
                return low, high
        return None


def _are_close(low: Real, high: Real, effort: int) -> bool:
    return bool(enclosure(high - low, 64 << effort) < arb(2) ** (-24 * (effort + 1) ** 2))


def _as_power(branch: Branch[Real]) -> tuple[Real, tuple[Real, ...]] | None:
    """A constant and a factor for each outcome, if the value is their product over the draws."""
    _, counts, value = branch
    atom = next(iter(counts.symbols_in(value)), None)
    if not isinstance(atom, irrationals.Exponential):
        return None
    form, scale = counts.linear(atom.argument), over(value, atom.value)
    if form is None or counts.occur_in(scale):
        return None
    return scale * irrationals.exp(form.offset), tuple(map(irrationals.exp, form.steps))
