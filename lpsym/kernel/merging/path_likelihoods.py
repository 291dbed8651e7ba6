"""Sufficiency for a long sample, without a list of its paths.

A path's probability is the product of its draws' probabilities and of its chances of going on and of stopping. Each is
a product of powers of irreducible polynomials. So two paths in which each factor with a parameter has the same total
power have proportional likelihoods. The converse holds, by unique factorisation, if those factors involve nothing else.
The powers are running sums, so variable elimination finds which of them go with each value of a statistic.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ..errors import Beyond, MayBeUndefined
from ..formulas import Formula, Number, Variable, symbols_of, variables_of
from ..functions import factors
from ..laws import Law
from ..scopes import Scope
from ..sequential import plain_masses
from ..signs import is_zero
from ..terms import Term
from ..values import Value, as_outcome, as_sequence
from .elimination import Elimination
from .network import Fault, Network, Node, Time, add
from .unrolling import Frame
from .variables import Laws, sampling

_BASE = 2**32
"""More than twice any total power, by the limits on draws and degrees."""


class PathClasses(NamedTuple):
    """A pair for each value of a statistic and each likelihood, up to a constant, that some path has with it."""

    statistics: Sequence[Value]
    likelihoods: Sequence[Value]
    """The powers of the factors, as the digits of one whole number."""
    is_faithful: bool
    """Whether different numbers stand for likelihoods that are not proportional."""


class _WithPowers(Network):
    """It counts paths, and adds up the powers along each."""

    def __init__(self, parameters: frozenset[Variable]) -> None:
        super().__init__(regroups=False)
        self.parameters, self.running = parameters, [self.constant(0)]
        self.places: dict[Number, int] = {}
        self._powers = cache(self._of_outcomes)

    def draw(self, time: Time, *law: Node) -> Node:
        if time[1]:
            return super().draw(time, self.apply(self._decisions, *law))
        drawn = super().draw(time, self.apply(self._outcomes, *law))
        self.running = [self.apply(add, *self.running, self.apply(self._of_draw, *law, drawn))]
        return drawn

    def _of_outcomes(self, law: Law) -> dict[Value, int]:
        if (masses := plain_masses(law)) is None:
            raise Beyond("the kernel factorises the likelihood only of draws with plain outcomes")
        found = {outcome: self._of_mass(mass) for outcome, mass in masses.items() if mass != 0}
        return {outcome: powers for outcome, powers in found.items() if powers is not None}

    def _of_mass(self, mass: Number) -> int | None:
        """None if a factor that is free of parameters is zero."""
        powers = 0
        for factor, power in factors(mass) if isinstance(mass, Formula) else ():
            if variables_of(factor) & self.parameters:
                powers += power * _BASE ** self.places.setdefault(factor, len(self.places))
            elif is_zero(factor):
                return None
        return powers

    def _outcomes(self, law: Law) -> Law:
        return Law(list(self._powers(law)), [1] * len(self._powers(law)))

    def _decisions(self, law: Law) -> Law:
        if any(self._powers(law).values()):
            raise Beyond("the kernel factorises a likelihood only under a rule that is free of parameters")
        return self._outcomes(law)

    def _of_draw(self, law: Law, outcome: Value) -> int:
        return self._powers(law)[outcome]


def path_classes(
    case: Scope, parameters: frozenset[Variable], statistic: Term, sample: Term, laws: Laws
) -> PathClasses:
    """On one case of the parameter space, whose own variables are the `parameters`. The statistic reads none."""
    network = _WithPowers(parameters)
    law = Elimination().law(*sampling(case, sample, [(Frame(case, {}), statistic)], laws, network=network))
    values, likelihoods = zip(*map(as_sequence, law.outcomes), strict=True)
    for fault in (value for value in (*values, *likelihoods) if isinstance(value, Fault)):
        raise MayBeUndefined(fault.message)
    symbols = [symbol for factor in network.places for symbol in symbols_of(factor)]
    is_faithful = all(type(symbol) is Variable and symbol in parameters for symbol in symbols)
    return PathClasses(list(map(as_outcome, values)), likelihoods, is_faithful)
