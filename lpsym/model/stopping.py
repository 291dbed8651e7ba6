"""Independent draws until a rule stops them. `iid` is the rule that stops at n."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from operator import add
from typing import Any, TypeAlias

from flint import fmpq

from lpsym.algebra import limits
from lpsym.algebra.cells import Cell, Split
from lpsym.algebra.errors import LpsymError, Undecided
from lpsym.algebra.spans import Ambiguous, Span
from lpsym.algebra.symbolic import Real, Symbolic, Variable, by_monomial, integer_power, total
from lpsym.algebra.weights import Factored, Weight, expanded
from lpsym.model.distributions import as_probability, counted
from lpsym.model.evaluation import defines, evaluate, function_of
from lpsym.model.laws import Finite, as_finite, law_of
from lpsym.model.samples import COUNTS, EXAMPLE, PATH, TOTAL, Feature, Layout, NotKept, Sample
from lpsym.model.scope import Scope, Value, least_cell
from lpsym.model.terms import Term, parameters_among
from lpsym.model.values import Integrand, Law, as_integer

States: TypeAlias = dict[tuple[Any, ...], Any]
"""The weight of the paths that have reached each state."""


class Draws(Law):
    def __init__(self, scope: Scope, draw: Term, rule: Term | None, most: int | None) -> None:
        limits.within(most or 0, limits.DRAWS, "draws")
        self.scope, self.rule, self.most = scope, rule, most
        self.draw = law_of(scope, draw)
        self.single = as_finite(scope.cell, self.draw)
        self.needed: frozenset[Feature] = frozenset()
        """What the rule has been seen to read."""

    def stopping(self, cell: Cell) -> Callable[[Value], Real]:
        """The probability of stopping after some draws, before the horizon."""
        if self.rule is None:
            return lambda _: 0
        rule = function_of(self.scope.on(cell), self.rule)
        return lambda draws: int(x) if type(x := rule(draws)) is bool else as_probability(cell, x)

    def expect(self, cell: Cell, integrand: Integrand) -> Any:
        if self.most is None:
            raise Undecided("sampling without a horizon is out of reach")
        if self.single is None:
            return self._draw_by_draw(cell, (), integrand)
        features = self.needed
        while True:
            try:
                return self.stopped(cell, features).expect(cell, integrand)
            except NotKept as lacking:
                # If these samples have the feature, an outer draw of the same distribution lacks it.
                if lacking.source is not self or lacking.feature in features:
                    raise
                features |= {lacking.feature}

    def _draw_by_draw(self, cell: Cell, path: tuple[Value, ...], integrand: Integrand) -> Any:
        """For draws with infinitely many outcomes, which have no summary."""
        limits.within(len(path), 60, "draws from a distribution that is not finite")
        stop = 1 if len(path) == self.most else self.stopping(cell)(path) if path else 0

        def onward(outer: Cell, stops: bool) -> Any:
            if stops:
                return integrand(outer, path)
            return self.draw.expect(outer, lambda inner, x: self._draw_by_draw(inner, (*path, x), integrand))

        choices = [(choice, chance) for choice, chance in ((True, stop), (False, 1 - stop)) if chance != 0]
        return Finite(*zip(*choices, strict=True)).expect(cell, onward)

    def stopped(self, cell: Cell, features: frozenset[Feature]) -> Finite:
        """The distribution of these features, and of those that the rule reads, when sampling ends."""
        own = least_cell(cell, self.scope.values())
        while True:
            walk = Walk(self, features | self.needed)
            try:
                return own.remember((self, frozenset(walk.layout.places)), lambda: walk.run(own))  # noqa: B023
            except NotKept as lacking:
                if lacking.source is not self or lacking.feature in walk.layout.places:
                    raise
                self.needed |= {lacking.feature}


class Walk:
    """The paths of some draws from a finite distribution, merged into states as they go."""

    def __init__(self, law: Draws, features: frozenset[Feature]) -> None:
        single: Any = law.single
        self.law, self.outcomes = law, tuple(single.outcomes)
        self.chances = tuple(map(expanded, single.weights))
        if PATH in features or (law.rule is not None and len(self.outcomes) <= 2):
            features |= {COUNTS}
        self.features = sorted(features - {EXAMPLE}, key=lambda feature: (feature != COUNTS, repr(feature)))
        self.examples: dict[tuple[Any, ...], tuple[Value, ...]] | None = {} if EXAMPLE in features else None
        places = {feature: place for place, feature in enumerate([*self.features, *features & {EXAMPLE}])}
        numeric = all(isinstance(outcome, int | fmpq | Symbolic) for outcome in self.outcomes)
        reads_unknown = law.rule is not None and bool(law.rule.randoms or parameters_among(law.rule.reads))
        self.layout = Layout(law, self.outcomes, places, numeric, reads_unknown)
        self.has_counts = COUNTS in places
        # Weights stay whole numbers where they can: the probabilities enter last.
        plain = not any(isinstance(chance, Symbolic) for chance in self.chances)
        self.unit = fmpq(1, math.lcm(*(int(x.denominator) for x in self.chances)) if plain else 1)  # type: ignore[union-attr]
        whole = [int(x / self.unit) if plain else x for x in self.chances]  # type: ignore[arg-type]
        self.steps = [1] * len(whole) if self.has_counts else whole

    def start(self) -> States:
        return {tuple(feature.start(len(self.outcomes)) for feature in self.features): 1}

    def weight(self, length: int, state: tuple[Any, ...], paths: Real) -> Weight:
        return Factored(paths, self.chances, state[0]) if self.has_counts else Factored(paths, (self.unit,), (length,))

    def run(self, cell: Cell) -> Finite:
        most: Any = self.law.most
        if self.law.rule is None:
            ends = self._fixed(most)
        elif len(self.outcomes) == 2 and len(self.layout.places) == 1:
            ends = self._on_lattice(cell, most)
        else:
            ends = self._by_states(cell, most)
        samples, weights = [], []
        for length, state, paths in ends:
            example = () if self.examples is None else (self.examples.get(state, ()),)
            samples.append(Sample(self.layout, length, (*state, *example)))
            weights.append(self.weight(length, state, paths))
        return Finite(samples, weights)

    def advance(self, live: States, position: int) -> States:
        limits.within(len(live) * len(self.outcomes), 2 * limits.OUTCOMES, "states of a sample")
        reached: States = {}
        for state, paths in live.items():
            for number, (outcome, step) in enumerate(zip(self.outcomes, self.steps, strict=True)):
                after = tuple(
                    [f.advance(x, position, number, outcome) for f, x in zip(self.features, state, strict=True)]
                )
                if after in reached:
                    reached[after] = reached[after] + paths * step
                    continue
                reached[after] = paths * step
                if self.examples is not None:
                    before = self.examples.get(state, ())
                    self.examples[after] = (*before[: position - 1], outcome, *before[position - 1 :])
        return reached

    def _by_states(self, cell: Cell, most: int) -> Iterator[tuple[int, tuple[Any, ...], Real]]:
        live, stopping = self.start(), self.law.stopping(cell)
        for length in range(1, most + 1):
            live = self.advance(live, length)
            for state, paths in list(live.items()) if length < most else ():
                stop = stopping(Sample(self.layout, length, state))
                if stop != 0:
                    yield length, state, paths * stop
                    live[state] = paths * (1 - stop)
                    if stop == 1:
                        del live[state]
        yield from ((most, state, paths) for state, paths in live.items())

    def _fixed(self, size: int) -> Iterator[tuple[int, tuple[Any, ...], Real]]:
        """The draws are exchangeable, so those that no feature names are taken at once."""
        named = sorted(feature.detail for feature in self.features if feature.kind == "entry")
        summaries = [feature for feature in self.features if feature.kind != "entry"]
        (blank,) = self.start()
        rest = size - len(named)
        if not summaries:
            live = {blank: integer_power(1 / self.unit, rest)}
        elif summaries == [COUNTS]:
            live = {(counts, *blank[1:]): orders for counts, orders in counted(rest, self.chances)}
            for state in live if self.examples is not None else ():
                self.examples[state] = tuple(x for x, n in zip(self.outcomes, state[0], strict=True) for _ in range(n))  # type: ignore[index]
        elif summaries == [TOTAL] and all(type(x) is int and abs(x) * rest < 10**6 for x in self.outcomes):
            live = {(*blank[:-1], sum_): paths for sum_, paths in self._sums(rest)}
        else:
            live, named = self.start(), list(range(1, size + 1))
        for position in named:
            live = self.advance(live, position)
        return ((size, state, paths) for state, paths in live.items())

    def _sums(self, size: int) -> Iterator[tuple[int, Real]]:
        """The coefficients of a power of the generating function."""
        z, least = Variable("z", 0), min(self.outcomes)
        generating = total(step * z.value ** (x - least) for x, step in zip(self.outcomes, self.steps, strict=True))
        power = generating if not isinstance(generating, Symbolic) else _unlimited_power(generating, size)
        return ((degree + size * least, paths) for (degree,), paths in by_monomial(power, [z]).items())

    def _on_lattice(self, cell: Cell, most: int) -> Iterator[tuple[int, tuple[Any, ...], Real]]:
        """Pascal's triangle, for two outcomes and a rule that reads only their counts."""
        stopping = self.law.stopping(cell)
        row: list[Any] = [1]
        low = 0
        for length in range(1, most + 1):
            row = list(map(add, [*row, 0], [0, *row]))
            stops = self._stops(stopping, length, low, row) if length < most else [(n, 1) for n in range(len(row))]
            for place, stop in stops:
                if row[place] != 0:
                    yield length, ((length - low - place, low + place),), row[place] * stop
                    row[place] = row[place] * (1 - stop)
            while row and row[-1] == 0:
                row.pop()
            if not row:
                return
            lead = next(place for place, paths in enumerate(row) if paths != 0)
            row, low = row[lead:] if lead else row, low + lead

    def _stops(
        self, stopping: Callable[[Value], Real], length: int, low: int, row: list[Any]
    ) -> list[tuple[int, Real]]:
        """Where in a row sampling may stop. A boundary moves slowly, so the inside is tried as one span."""
        last = len(row) - 1
        runs = [(0, 0), (1, last - 1), (last, last)] if last > 4 else [(0, last)]
        found: list[tuple[int, Real]] = []
        while runs:
            first, last = runs.pop()
            if last - first > 3:
                count = Span(low + first, low + last)
                try:
                    stop = stopping(Sample(self.layout, length, ((length - count, count),)))
                except (Ambiguous, LpsymError, NotKept, Split):
                    middle = (first + last) // 2
                    runs += [(first, middle), (middle + 1, last)]
                else:
                    found += [(place, stop) for place in range(first, last + 1)] if stop != 0 else []
                continue
            for place in range(first, last + 1):
                if row[place] != 0:
                    stop = stopping(Sample(self.layout, length, ((length - low - place, low + place),)))
                    found += [(place, stop)] if stop != 0 else []
        return found


def _unlimited_power(polynomial: Symbolic, exponent: int) -> Real:
    half = _unlimited_power(polynomial, exponent // 2) if exponent > 1 else 1
    return half * half * (polynomial if exponent % 2 else 1)


@defines("iid")
def _iid(scope: Scope, draw: Term, n: Term) -> Law:
    return Draws(scope, draw, None, as_integer(scope.cell, evaluate(scope, n), 0))


@defines("sequential")
def _sequential(scope: Scope, draw: Term, rule: Term, most: Term | None = None) -> Law:
    horizon = math.inf if most is None else evaluate(scope, most)
    return Draws(scope, draw, rule, None if horizon == math.inf else as_integer(scope.cell, horizon, 1))
