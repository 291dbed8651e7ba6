"""The order in which a network is computed, and how long each node is kept."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..formulas import whole_power
from ..terms import Term
from ..values import as_number
from .network import Node, Time, add, ancestors, by_order, choose, first, multiply


class Exit(NamedTuple):
    """Where sampling may end, and what is then read."""

    stop: Node | None
    """A draw of 1 to stop and 0 to go on. None at the horizon."""
    outputs: Sequence[Node]
    since: Time | None = None
    """The time of the last observation. By default, that of the last draw that is needed."""


class Schedule:
    """`steps` are computed for all states, in order. The nodes of `closing[exit]` only for states that end there.
    The `weights` are factors of the output. Each goes into the states' weights as soon as it is known.

    One running sum that only the closing nodes read is the *tally*. It need not tell states apart: each state has a
    weight for each value of the tally.
    """

    def __init__(
        self, exits: Sequence[Exit], required: Sequence[Node], weights: Sequence[Node], *, has_tally: bool
    ) -> None:
        self.required, self.weights = set(required), Counter(weights)
        roots = [*required, *weights, *(exit.stop for exit in exits if exit.stop)]
        needed = _with_laws([*roots, *(node for exit in exits for node in exit.outputs)])
        draws = [node for node in needed if node.is_draw]
        last = max((node.time for node in draws), default=())
        late = [_late(exit.outputs, exit.since or last) for exit in exits]
        read = [
            {*exit.outputs, *(each for node in own for each in node.inputs)}
            for exit, own in zip(exits, late, strict=True)
        ]
        early = (node for own, nodes in zip(late, read, strict=True) for node in nodes - own)
        forward = set(ancestors([*roots, *draws, *early]))
        self.steps = sorted(forward, key=by_order)
        self.exits = {exit.stop: exit for exit in exits}
        self.closing = {exit.stop: sorted(own - forward, key=by_order) for exit, own in zip(exits, late, strict=True)}
        place = {node: position for position, node in enumerate(self.steps)}
        self.readers: dict[Node, list[Node]] = {node: [] for node in self.steps}
        for node in self.steps:
            for each in node.inputs:
                self.readers[each].append(node)
        self.last_read: dict[Node, float] = {
            node: place[own[-1] if own else node] for node, own in self.readers.items()
        }
        self._last_exit: dict[Node, float] = {}
        for exit, nodes in zip(exits, read, strict=True):
            # An exit comes just after its decision to stop.
            position = place[exit.stop] + 0.5 if exit.stop else len(self.steps)
            for node in nodes & forward:
                self._last_exit[node] = position
                self.last_read[node] = max(self.last_read[node], position)
        self.tally = self._longest_running_sum(place) if has_tally else set()

    def last_reader(self, node: Node) -> Term | None:
        """The term for whose sake a node is kept."""
        closing = [each for nodes in self.closing.values() for each in nodes if node in each.inputs]
        return next((each.reader for each in reversed([*self.readers[node], *closing]) if each.reader), None)

    def _longest_running_sum(self, place: dict[Node, int]) -> set[Node]:
        """Each node of it is read by the next alone, and by exits that come before the next."""
        longest: list[Node] = []
        for last in (node for node in self.steps if node.function is add and not self.readers[node]):
            if last in self.weights:
                continue
            chain = [last]
            while (earlier := chain[-1].inputs[0]).function is add and self.readers[earlier] == chain[-1:]:
                if earlier in self.weights or self._last_exit.get(earlier, 0) > place[chain[-1]]:
                    break
                chain.append(earlier)
            longest = max(longest, chain, key=len)
        return set(longest)

    def degree_in_tally(self) -> float:
        """A bound on the degree of the outputs as polynomials in the tally. Infinite if they may be no polynomials."""
        degrees: dict[Node, float] = dict.fromkeys(self.tally, 1)
        for node in (node for nodes in self.closing.values() for node in nodes):
            degrees[node] = _degree(node, [degrees.get(each, 0) for each in node.inputs])
        return max(degrees.get(node, 0) for exit in self.exits.values() for node in exit.outputs)


def _degree(node: Node, degrees: Sequence[float]) -> float:
    if not any(degrees):
        return 0
    if node.function is multiply:
        return sum(degrees)
    if node.function is whole_power and isinstance(exponent := node.inputs[1].content, int):
        return degrees[0] * exponent
    is_branch = node.function is choose and degrees[0] == 0
    is_guarded = node.function is first and math.inf not in degrees
    return max(degrees) if node.function in (add, as_number) or is_branch or is_guarded else math.inf


def _with_laws(roots: Sequence[Node]) -> list[Node]:
    """The nodes that are needed, once the exchangeable draws among them have been given their laws."""
    needed = sorted(_before_sources(roots), key=by_order)
    sources: dict[Callable[[Sequence[Node]], None], list[Node]] = {}
    for node in needed:
        if node.source:
            sources.setdefault(node.source, []).append(node)
    for source, draws in sources.items():
        source(draws)
    return needed


def _before_sources(roots: Sequence[Node]) -> set[Node]:
    found: set[Node] = set()
    pending = list(roots)
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += () if node.source else node.inputs
    return found


def _late(outputs: Sequence[Node], since: Time) -> set[Node]:
    """The computed nodes that the outputs need, of those that cannot be computed before a time."""
    found: set[Node] = set()
    pending = list(outputs)
    while pending:
        if (node := pending.pop()) not in found and node.function and node.time >= since:
            found.add(node)
            pending += node.inputs
    return found
