"""Inverse sampling, and any other rule whose chain returns to a state only by staying in it.

The draws that leave the state as it is are idle. Their number, over r waits, is negative binomial.
"""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

from lpsym.engine.evaluation.listings import Expectation
from lpsym.engine.evaluation.samples import COUNTS, LINEAR, TOTAL, Feature, Features, Sample, reading
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.values import Integrand, as_real
from lpsym.engine.laws.countable import NegativeBinomial
from lpsym.engine.laws.joint import Finite
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real, over, total
from lpsym.engine.sequential.absorption import Absorbing
from lpsym.engine.sequential.linear_conditions import dot
from lpsym.engine.sequential.markov_chain import MOST_STATES, NoFiniteChain
from lpsym.engine.sequential.sampling import Draws

Route: TypeAlias = tuple[tuple[int, ...], int]
"""The counts of the draws that are not idle, and the number of waits."""


class InverseSampling:
    def __init__(self, law: Draws, chain: Absorbing) -> None:
        self.law = law
        loops: dict[int, set[int]] = {}
        onward: dict[int, list[tuple[int, int, Real]]] = {state: [] for state in (*chain.chain.moves, *chain.exits)}
        for source, target, number, weight in chain.edges:
            if source == target:
                loops.setdefault(source, set()).add(number)
            else:
                onward[source].append((target, number, weight))
        self.idle = sorted(set().union(*loops.values()))
        is_plain = all(sorted(own) == self.idle and chain.chain.stops[state] == 0 for state, own in loops.items())
        try:
            order = list(TopologicalSorter({s: [t for t, _, _ in own] for s, own in onward.items()}).static_order())
        except CycleError:
            raise NoFiniteChain from None
        if not (is_plain and chain.always_stops):
            raise NoFiniteChain
        self.success = 1 - total(self.law.chances[number] for number in self.idle)
        routes: dict[int, dict[Route, Real]] = {state: {} for state in order}
        routes[0][(0,) * len(self.law.outcomes), 0] = 1
        ends: dict[Route, Real] = {}
        room = MOST_STATES
        for state in reversed(order):
            if (room := room - len(routes[state])) < 0:
                raise NoFiniteChain
            for target, number, weight in onward[state]:
                share, reached = (
                    over(weight, self.success if state in loops else 1),
                    routes[target] if target >= 0 else ends,
                )
                for (counts, waits), mass in routes[state].items():
                    route: Route = (
                        COUNTS.advance(counts, 0, number, self.law.outcomes[number]),
                        waits + (state in loops),
                    )
                    reached[route] = reached.get(route, 0) + mass * share
        self.routes = Finite(list(ends), list(ends.values()))

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        def attempt(features: Features) -> Expectation:
            kept = [COUNTS] if len(self.idle) == 1 and features <= {TOTAL} else sorted(features, key=repr)
            layout, forms = self.law.layout(kept), [self._steps(feature) for feature in kept]

            def along(outer: Cell, route: Route) -> Expectation:
                def after(inner: Cell, waited: Value) -> Expectation:
                    idle = as_real(waited)
                    counts = tuple(n + idle if j == self.idle[0] else n for j, n in enumerate(route[0]))
                    state = tuple(counts if steps is None else dot(steps, counts) for steps in forms)
                    return integrand(inner, Sample(layout, sum(route[0]) + idle, state))

                if not route[1]:
                    return after(outer, 0)
                return NegativeBinomial(cell, route[1], self.success).expect(outer, after)

            return self.routes.expect(cell, along)

        return reading(self.law, frozenset(), attempt)

    def _steps(self, feature: Feature) -> list[Real] | None:
        """Of a feature that does not tell the idle outcomes apart. None for the counts themselves."""
        if feature == COUNTS and len(self.idle) == 1:
            return None
        if feature.kind not in LINEAR:
            raise NoFiniteChain
        steps = list(feature.steps(self.law.outcomes))
        if any(steps[number] != steps[self.idle[0]] for number in self.idle):
            raise NoFiniteChain
        return steps
