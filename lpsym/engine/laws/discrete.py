"""The discrete families, open experiments and mixtures. Each checks its arguments on the cell when it is made."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations

from flint import fmpq

from lpsym.engine.evaluation.compiler import (
    evaluate,
    from_terms,
    from_values_remembered,
)
from lpsym.engine.evaluation.listings import Expectation
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.tuples import in_increasing_order
from lpsym.engine.evaluation.values import (
    FiniteSet,
    Integrand,
    Law,
    RealInterval,
    WholeNumbers,
    as_integer,
    as_real,
    as_sequence,
    concrete,
    written,
)
from lpsym.engine.evaluation.whole_numbers import is_unbounded_count
from lpsym.engine.laws.continuous import Uniform, positive
from lpsym.engine.laws.countable import NegativeBinomial, Poisson, Thinned
from lpsym.engine.laws.joint import Copy, Finite, Mixture, Open, finite, law_of, listed
from lpsym.engine.laws.large_counts import LongBinomial, LongHypergeometric
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import Factored
from lpsym.engine.numbers.symbolic import NONNEGATIVE, POSITIVE, Real, over
from lpsym.statements import limits
from lpsym.statements.errors import Undefined
from lpsym.statements.terms import Term, unwrapped


def as_probability(cell: Cell, value: Value) -> Real:
    p = as_real(value)
    if not cell.holds(p, NONNEGATIVE):
        raise Undefined(f"the probability {written(p)} is negative")
    if not cell.holds(1 - p, NONNEGATIVE):
        raise Undefined(f"the probability {written(p)} is above 1")
    return p


@from_values_remembered
def bernoulli_meaning(cell: Cell, p: Value) -> Law:
    chance = as_probability(cell, p)
    return finite(cell, (0, 1), (1 - chance, chance))


def counted(trials: int, chances: Sequence[Real]) -> Iterator[tuple[tuple[int, ...], int]]:
    """The tuples of counts in independent trials that are not plainly impossible, and their numbers of orders."""
    limits.within(trials, limits.DRAWS, "draws")
    limits.within(math.comb(trials + len(chances) - 1, trials), limits.OUTCOMES, "outcomes")
    partial: list[tuple[tuple[int, ...], int, int]] = [((), 1, trials)]
    for chance in chances[:-1]:
        longer = []
        for counts, orders, left in partial:
            for count in range(1 if chance == 0 else left + 1):
                longer.append(((*counts, count), orders, left - count))
                orders = orders * (left - count) // (count + 1)
        partial = longer
    return (((*counts, left), orders) for counts, orders, left in partial if not left or chances[-1] != 0)


class Multinomial(Law):
    """The multinomial distribution, or its first count. The outcomes are listed when they are first needed."""

    def __init__(self, trials: int, chances: tuple[Real, ...], *, first_only: bool) -> None:
        limits.within(trials, limits.DRAWS, "draws")
        self.trials, self.chances, self.first_only = trials, chances, first_only
        self._listed: Finite[Value] | None = None
        self.size = trials + 1 if 0 not in chances else 1

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        if self._listed is None:
            found = list(counted(self.trials, self.chances))
            outcomes = [counts[0] if self.first_only else counts for counts, _ in found]
            self._listed = Finite(outcomes, [Factored(orders, self.chances, counts) for counts, orders in found])
        return self._listed.expect(cell, integrand)


@from_values_remembered
def binomial_meaning(cell: Cell, n: Value, p: Value) -> Law:
    chance = as_probability(cell, p)
    if is_unbounded_count(n) and cell.holds(n, NONNEGATIVE):
        return Thinned(n, chance)
    if (trials := as_integer(cell, n, 0)) > limits.DRAWS:
        return LongBinomial(cell, trials, chance)
    return Multinomial(trials, (chance, 1 - chance), first_only=True)


@from_values_remembered
def beta_binomial_meaning(cell: Cell, n: Value, a: Value, b: Value) -> Law:
    trials = as_integer(cell, n, 0)
    first, second = (positive(cell, shape, "each shape of a beta-binomial distribution") for shape in (a, b))
    limits.within(trials, limits.DRAWS, "draws")
    weights: list[Real] = [math.prod(over(second + k, first + second + k) for k in range(trials))]
    for k in range(trials):
        weights.append(weights[-1] * over((trials - k) * (first + k), (k + 1) * (second + trials - k - 1)))
    return Finite(range(trials + 1), weights)


@from_values_remembered
def multinomial_meaning(cell: Cell, n: Value, probabilities: Value) -> Law:
    if type(probabilities) is FiniteSet:
        raise Undefined("the probabilities must be a tuple: write (p1, p2, p3)")
    chances = tuple(map(as_real, as_sequence(probabilities)))
    finite(cell, [f"cell {number + 1}" for number in range(len(chances))], chances)
    return Multinomial(as_integer(cell, n, 0), chances, first_only=False)


def _equally_likely(outcomes: Sequence[Value]) -> Law:
    if not outcomes:
        raise Undefined("there is nothing to draw from")
    return Finite(outcomes, [Factored(1, (fmpq(1, len(outcomes)),), (1,))] * len(outcomes))


@from_values_remembered
def uniform_meaning(cell: Cell, values: Value) -> Law:
    if type(values) is WholeNumbers:
        raise Undefined("infinitely many outcomes cannot be equally likely: give the range an end, as in {1..n}")
    return Uniform(cell, values.interval) if type(values) is RealInterval else _equally_likely(as_sequence(values))


class Arrangements(Law):
    """Equally likely tuples. They are listed when they are first needed, so declaring too many is no fault."""

    def __init__(self, size: int, listing: Callable[[], Iterable[Value]]) -> None:
        if not size:
            raise Undefined("there is nothing to draw from")
        self.size, self._listing = size, listing

    @cached_property
    def _listed(self) -> Law:
        limits.within(self.size, limits.OUTCOMES, "outcomes")
        return _equally_likely(list(self._listing()))

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        return self._listed.expect(cell, integrand)


@from_values_remembered
def subsets_meaning(cell: Cell, population: Value, n: Value) -> Law:
    members, size = in_increasing_order(cell, as_sequence(population)), as_integer(cell, n, 0)
    return Arrangements(math.comb(len(members), size), lambda: combinations(members, size))


@from_values_remembered
def permutations_meaning(cell: Cell, population: Value) -> Law:
    members = [concrete(member) for member in as_sequence(population)]
    limits.within(len(members), limits.DRAWS, "draws")
    return Arrangements(math.factorial(len(members)), lambda: permutations(members))


@from_values_remembered
def hypergeometric_meaning(cell: Cell, *sizes: Value) -> Law:
    population, marked, drawn = (as_integer(cell, size, 0) for size in sizes)
    if max(marked, drawn) > population:
        raise Undefined(f"hypergeometric(N, K, n) needs K and n of at most N, which is {population}")
    if drawn > limits.DRAWS:
        return LongHypergeometric(population, marked, drawn)
    outcomes = range(max(0, drawn + marked - population), min(marked, drawn) + 1)
    share = (fmpq(1, math.comb(population, drawn)),)
    ways = math.comb(marked, outcomes[0]) * math.comb(population - marked, drawn - outcomes[0])
    weights = []
    for k in outcomes:
        weights.append(Factored(ways, share, (1,)))
        ways = ways * (marked - k) * (drawn - k) // ((k + 1) * (population - marked - drawn + k + 1))
    return Finite(outcomes, weights)


def _negative_binomial(cell: Cell, r: Value, p: Value) -> Law:
    successes, chance = as_real(r), as_probability(cell, p)
    if not cell.holds(successes, POSITIVE):
        raise Undefined(f"the number of successes to wait for must be positive, not {written(successes)}")
    if cell.is_zero(chance):
        raise Undefined("the wait for a success of probability 0 never ends: leave 0 out of the domain")
    return NegativeBinomial(cell, successes, chance)


negative_binomial_meaning = from_values_remembered(_negative_binomial)


@from_values_remembered
def geometric_meaning(cell: Cell, p: Value) -> Law:
    return _negative_binomial(cell, 1, p)


@from_values_remembered
def poisson_meaning(cell: Cell, m: Value) -> Law:
    if not cell.holds(as_real(m), NONNEGATIVE):
        raise Undefined(f"the mean {written(m)} of a Poisson count is negative")
    return Poisson(as_real(m))


@from_values_remembered
def open_meaning(cell: Cell, *pairs: Value) -> Law:
    outcomes = [concrete(outcome) for outcome in pairs[::2]]
    known, mass = listed(cell, outcomes, pairs[1::2])
    if not cell.holds(1 - mass, NONNEGATIVE):
        raise Undefined(f"the listed probabilities sum to {written(mass)}, which is above 1")
    return Open(outcomes, known, 1 - mass)


@from_terms
def mixture_meaning(scope: Scope, *components: Term) -> Law:
    weights, parts = zip(*(unwrapped(component).args for component in components), strict=True)
    numbers = range(1, len(parts) + 1)
    coin = finite(scope.cell, numbers, [evaluate(scope, weight) for weight in weights], "the weights sum")
    law = Mixture(coin, lambda cell, number: law_of(scope.on(cell), parts[number - 1]))
    # Each component is checked here, unless its weight is zero.
    coin.values(scope.cell, law.components)
    return law


@from_terms
def given_meaning(scope: Scope, variable: Term, event: Term) -> Law:
    return Copy(scope, variable, event)
