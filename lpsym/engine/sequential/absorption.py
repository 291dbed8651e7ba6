"""Expectations on the finite chain of sampling with no horizon."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product
from operator import sub
from typing import TypeAlias

from lpsym.engine.evaluation.listings import Expectation, Listing, as_mean, mix
from lpsym.engine.evaluation.samples import Features, Unending, reading
from lpsym.engine.evaluation.values import Integrand
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import Real, by_monomial, parts, total
from lpsym.engine.sequential.fundamental_matrix import Diverges, ExpectedVisits
from lpsym.engine.sequential.linear_conditions import Steps, SymbolicCounts, coordinates, dot, varies
from lpsym.engine.sequential.markov_chain import MarkovChain, Memory, NoFiniteChain
from lpsym.statements.errors import Undecided, Undefined

Powers: TypeAlias = tuple[int, ...]
_MOST_REFINEMENTS = 200


class Absorbing:
    """A chain with its probabilities. Stopping in state s is a move to the state ~s, which has no way on."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self.law, self.chain = memory, memory.law, memory.chain()
        self.edges = [
            (source, end, number, chance * share)
            for source, moves in self.chain.moves.items()
            for number, chance, target in moves
            for end, share in _choices(self.chain, target)
        ]
        self.exits = sorted({end for _, end, _, _ in self.edges if end < 0}, reverse=True)
        self.always_stops = self.chain.moves.keys() <= set(self._leading_to(self.exits))

    def _leading_to(self, exits: Iterable[int]) -> list[int]:
        """The states from which these can be reached, in the order in which they were found, and then these."""
        sources: dict[int, list[int]] = {}
        for source, target, _, _ in self.edges:
            sources.setdefault(target, []).append(source)
        pending = list(exits)
        found = set(pending)
        while pending:
            more = set(sources.get(pending.pop(), ())) - found
            found |= more
            pending += more
        return sorted(found, key=lambda state: (state < 0, state))

    def longest_path(self) -> int | None:
        """The most draws that there can be, if there is a limit."""
        running = {0}
        for length in range(len(self.chain.moves) + 1):
            if not running:
                return length
            running = {end for source, end, _, _ in self.edges if source in running and end >= 0}
        return None

    def patience(self) -> Real:
        """At least the expected number of further draws, from any state. Sampling must always stop."""
        visits = ExpectedVisits(self._leading_to(self.exits), [(s, t, weight) for s, t, _, weight in self.edges], None)
        found = visits.starting(dict.fromkeys(self.chain.moves, 1))
        return total(found[state] for state in self.chain.moves)

    def moments(self, cell: Cell, tilt: Steps, wanted: dict[int, dict[Powers, Real]]) -> dict[Powers, dict[int, Real]]:
        """The expectation of exp(tilt) times a monomial in the coordinates, over the paths to each wanted exit."""
        states, gains = self._leading_to(wanted), list(zip(*coordinates(len(tilt)), strict=True))
        inside, factors = set(states), [irrationals.exp(step) for step in tilt]
        edges = [(s, t, number, weight * factors[number]) for s, t, number, weight in self.edges if t in inside]
        visits = ExpectedVisits(states, [(s, t, weight) for s, t, _, weight in edges], cell if any(tilt) else None)
        found: dict[Powers, dict[int, Real]] = {}
        for powers in sorted({lower for terms in wanted.values() for own in terms for lower in _below(own)}):
            # A draw adds 0 or 1 to each coordinate, so the binomial theorem brings in the lower moments.
            masses: dict[int, Real] = {} if any(powers) else {0: 1}
            for lower in _below(powers)[:-1]:
                ways = [
                    math.prod(map(math.comb, powers, lower)) * math.prod(map(pow, gain, map(sub, powers, lower)))
                    for gain in gains
                ]
                for source, target, number, weight in edges:
                    masses[target] = masses.get(target, 0) + found[lower][source] * (weight * ways[number])
            found[powers] = visits.starting(masses)
        return found


def _choices(chain: MarkovChain, state: int) -> list[tuple[int, Real]]:
    stop = chain.stops[state]
    if stop is None:
        raise NoFiniteChain
    return [(end, share) for end, share in ((~state, stop), (state, 1 - stop)) if share != 0]


def _below(powers: Powers) -> list[Powers]:
    return list(product(*(range(power + 1) for power in powers)))


def absorbed(cell: Cell, rule: Absorbing, integrand: Integrand) -> Expectation:
    """The expectation, on the rule's chain refined by what the integrand asks."""
    law = rule.law

    def attempt(features: Features) -> Expectation:
        memory = Memory(law.own_cell(cell), law, features, rule.memory)
        for _ in range(_MOST_REFINEMENTS):
            chain = Absorbing(memory)
            refinements = memory.refinements
            values = {end: memory.value(cell, chain.chain.states[~end], integrand) for end in chain.exits}
            for depth in {value.depth for _, value in values.values() if type(value) is Listing}:
                memory.track(memory.coordinates[0], depth)
            if memory.refinements == refinements:
                memory.offer_to_kernel()
                # A value is missing only where the memory has just been refined.
                known = {end: (counts, value) for end, (counts, value) in values.items() if value is not None}
                return _expectation(cell, chain, known, 0 if chain.always_stops else integrand(cell, Unending()))
        raise NoFiniteChain

    return reading(law, frozenset(rule.memory.features), attempt)


def _expectation(
    cell: Cell, chain: Absorbing, values: dict[int, tuple[SymbolicCounts, Expectation]], never: Expectation
) -> Expectation:
    zero = (0,) * len(chain.law.outcomes)
    lists = any(type(value) is Listing for value in (never, *(value for _, value in values.values())))
    if lists:
        if any(varies(*found) for found in values.values()):
            raise NoFiniteChain
        reached = chain.moments(cell, zero, {end: {zero: 1} for end in values})[zero] if values else {}
        chances = [reached[end] for end in values]
        return mix([*chances, 1 - total(chances)], [*(value for _, value in values.values()), never])
    if chain.always_stops and len({value for _, value in values.values()}) == 1:
        counts, only = values[chain.exits[0]]
        if not counts.occur_in(only):
            return only
    wanted: dict[Steps, dict[int, dict[Powers, Real]]] = {}
    for end, (counts, value) in values.items():
        for tilt, powers, coefficient in _terms(counts, as_mean(value) - as_mean(never)):
            wanted.setdefault(tilt, {}).setdefault(end, {})[powers] = coefficient
    result = as_mean(never)
    for tilt, exits in wanted.items():
        try:
            found = chain.moments(cell, tilt, exits)
        except Diverges:
            is_alone = all(end not in others for other, others in wanted.items() if other != tilt for end in exits)
            if is_alone and all(list(terms) == [zero] and not cell.is_zero(terms[zero]) for terms in exits.values()):
                raise Undefined("the expectation diverges: long samples are too likely for values so large") from None
            raise Undecided("the expectation may diverge") from None
        result += total(found[powers][end] * entry for end, terms in exits.items() for powers, entry in terms.items())
    return result


def _terms(counts: SymbolicCounts, value: Real) -> Iterable[tuple[Steps, Powers, Real]]:
    """A sum of terms exp(linear form) * monomial in the coordinates * coefficient."""
    atoms = [symbol for symbol in counts.symbols_in(value) if symbol not in counts.variables]
    others = [atom for atom in atoms if isinstance(atom, irrationals.Exponential)]
    if counts.occur_in(parts(value)[1]) or len(others) < len(atoms):
        raise NoFiniteChain
    polynomials: dict[Steps, Real] = {}
    for powers, polynomial in by_monomial(value, others).items():
        form = counts.linear(dot(powers, [atom.argument for atom in others]))
        if form is None:
            raise NoFiniteChain
        polynomials[form.steps] = polynomials.get(form.steps, 0) + polynomial * irrationals.exp(form.offset)
    for tilt, polynomial in polynomials.items():
        for powers, coefficient in by_monomial(counts.in_coordinates(polynomial), counts.variables).items():
            yield tilt, powers, coefficient
