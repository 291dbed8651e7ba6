"""The expected numbers of visits in a finite chain, by eliminating its states one by one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import POSITIVE, Real, over


class Diverges(Exception):
    """The weights of the paths have no finite sum."""


class ExpectedVisits:
    """Sums over all paths along some edges (from, to, weight), whose weights are positive.

    With no cell, the weights are probabilities and every state has a way out, so the sums converge.
    """

    def __init__(self, states: Sequence[int], edges: Iterable[tuple[int, int, Real]], cell: Cell | None) -> None:
        onward: dict[int, dict[int, Real]] = {state: {} for state in states}
        sources: dict[int, set[int]] = {state: set() for state in states}

        def link(source: int, target: int, weight: Real) -> None:
            onward[source][target] = onward[source].get(target, 0) + weight
            sources[target].add(source)

        for edge in edges:
            link(*edge)
        self.eliminated: list[tuple[int, Real, dict[int, Real], dict[int, Real]]] = []
        for state in states:
            leaving = 1 - onward[state].pop(state, 0)
            if cell is not None and not cell.holds(leaving, POSITIVE):
                raise Diverges
            stay = over(1, leaving)
            inflow = {source: onward[source].pop(state) for source in sources[state] - {state}}
            for target, weight in onward[state].items():
                sources[target].discard(state)
                for source, share in inflow.items():
                    link(source, target, share * stay * weight)
            self.eliminated.append((state, stay, inflow, onward[state]))

    def starting(self, masses: Mapping[int, Real]) -> dict[int, Real]:
        """The weight of the paths that end in each state, if they start with these."""
        found: dict[int, Real] = defaultdict(int, masses)
        for state, stay, _, onward in self.eliminated:
            found[state] = found[state] * stay
            for target, weight in onward.items() if found[state] != 0 else ():
                found[target] = found[target] + found[state] * weight
        for state, stay, inflow, _ in reversed(self.eliminated):
            for source, weight in inflow.items():
                found[state] = found[state] + found[source] * weight * stay
        return found
