"""The expectation of a formula. It is found only if it exists, and each step checks that for its own terms."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product
from operator import sub

from lpsym.engine.calculus.antiderivatives import divergent_integral
from lpsym.engine.continuous.formulas import (
    Applied,
    Chi,
    Draw,
    Normal,
    OutOfReach,
    Random,
    among,
    is_condition,
    mapped,
    monomial,
    root,
    within,
)
from lpsym.engine.continuous.integrals import integrated, of_order_statistics, require_regular
from lpsym.engine.continuous.noncentral import noncentral_mean
from lpsym.engine.continuous.reading import Reader
from lpsym.engine.continuous.reduction import by_spacings, reduced
from lpsym.engine.continuous.samples import Feature, OrderStatistic, Total, connected, strata
from lpsym.engine.continuous.symmetry import Separated, in_fewest_draws, monomial_factor, not_polynomial, separated
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.special import HALF, gamma
from lpsym.engine.numbers.symbolic import POSITIVE, Real, by_monomial, integer_power, over, parts, total
from lpsym.statements.errors import Undecided, Undefined


def require_no_fault(reader: Reader) -> None:
    for fault in dict.fromkeys(reader.faults):
        if mean(reader.cell, fault) != 0:
            raise OutOfReach("a divisor may be zero, or a root or logarithm undefined, with positive probability")


def mean(cell: Cell, formula: Real) -> Real:
    if not within(Feature, formula):
        return _of_draws(cell, formula)
    (above, below), features = parts(formula), among(Feature, formula)
    is_polynomial = not among(Random, below) and not among(Applied, above)
    if is_polynomial and all(isinstance(x, Total) or isinstance(x.sources[0].draw, Chi) for x in features):
        try:
            return _by_cumulants(cell, formula)
        except OutOfReach:
            if not among(OrderStatistic, formula):
                raise
    try:
        return _of_draws(cell, reduced(cell, [formula], mean)[0])
    except Undecided:
        groups = _groups(formula, lambda symbols: within(Feature, *(x.value for x in symbols)), Random)
        if groups[1:]:
            return _added(cell, groups, mean)
        if not within(OrderStatistic, formula):
            raise
    return of_order_statistics(cell, formula, mean)


def _groups(formula: Real, key: Callable[[list[Random]], Sequence[Random]], kind: type[Random]) -> list[Real]:
    """Its terms, added up by what their symbols of one kind involve."""
    (above, below), groups = parts(formula), dict[frozenset[Random], Real]()
    symbols = among(kind, above)
    for powers, rest in by_monomial(above, symbols).items():
        own = frozenset(key([x for x, power in zip(symbols, powers, strict=True) if power]))
        groups[own] = groups.get(own, 0) + rest * monomial(symbols, powers)
    return [over(group, below) for group in groups.values()]


def _added(cell: Cell, terms: Sequence[Real], of_term: Callable[[Cell, Real], Real]) -> Real:
    try:
        return total(of_term(cell, term) for term in terms)
    except Undefined:
        if terms[1:]:
            raise OutOfReach(
                "the expectation of one term diverges, and it is not known whether others cancel it"
            ) from None
        raise


def _by_cumulants(cell: Cell, polynomial: Real) -> Real:
    """A joint cumulant of totals is that of their summands, times the sum of the products of their weights."""
    features = among(Feature, polynomial)
    groups = connected((x, x.sources) for x in features)
    moments = [(list(map(features.index, group)), _moments(cell, by_spacings(cell, group))) for group in groups]

    def of_term(powers: tuple[int, ...]) -> Real:
        return math.prod(
            moment(tuple(n for n, k in enumerate(places) for _ in range(powers[k]))) for places, moment in moments
        )

    return total(rest * of_term(powers) for powers, rest in by_monomial(polynomial, features).items())


def _moments(cell: Cell, totals: Sequence[Total]) -> Callable[[tuple[int, ...]], Real]:
    """The mean of a product of totals, from their numbers in order."""
    layers = strata(totals, totals[0].size)
    supports = [{n for n, layer in enumerate(layers) if layer.weights[k] != 0} for k in range(len(totals))]

    def with_first(factors: tuple[int, ...]) -> list[tuple[int, tuple[int, ...], tuple[int, ...]]]:
        """Each choice of some factors that has the first one: in how many ways, the choice, and the others."""
        kinds = sorted(set(factors[1:]))
        counts = [factors[1:].count(kind) for kind in kinds]

        def listed(taken: Sequence[int]) -> tuple[int, ...]:
            return tuple(kind for kind, count in zip(kinds, taken, strict=True) for _ in range(count))

        return [
            (math.prod(map(math.comb, counts, taken)), (factors[0], *listed(taken)), listed([*map(sub, counts, taken)]))
            for taken in product(*(range(count + 1) for count in counts))
        ]

    @cache
    def of_summand(summand: Real) -> Real:
        try:
            return _of_draws(cell, summand)
        except Undefined:
            raise OutOfReach("a moment of one draw diverges") from None

    def of_one(factors: tuple[int, ...]) -> Real:
        return of_summand(math.prod(totals[k].summand for k in factors))

    @cache
    def cumulant_of_one(factors: tuple[int, ...]) -> Real:
        others = (ways * cumulant_of_one(own) * of_one(rest) for ways, own, rest in with_first(factors) if rest)
        return of_one(factors) - total(others)

    @cache
    def cumulant(factors: tuple[int, ...]) -> Real:
        shared = [layers[n] for n in set.intersection(*(supports[k] for k in factors))]
        weight = total(math.prod((layer.weights[k] for k in factors), start=layer.size) for layer in shared)
        return weight * cumulant_of_one(factors) if shared else 0

    @cache
    def moment(factors: tuple[int, ...]) -> Real:
        cell.advice.pulse()
        return total(ways * cumulant(own) * moment(rest) for ways, own, rest in with_first(factors)) if factors else 1

    return moment


def by_words(formula: Real) -> list[Real]:
    """Its terms, added up by the draws that stand inside their words."""
    return _groups(formula, lambda words: within(Draw, *(x.value for x in words)), Applied)


def _of_draws(cell: Cell, formula: Real) -> Real:
    if not among(Random, formula):
        return formula
    if is_condition(formula):
        return integrated(cell, in_fewest_draws(cell, formula))
    return _added(cell, by_words(formula), _of_group)


def _of_group(cell: Cell, formula: Real) -> Real:
    """Bock's identity (1975): powers of the members of a radius only add to its degrees of freedom.

    Against exp(-s*r^2), with u = 1/(1 + 2s), a member has u times its mean and variance, and each factor u stands for
    two more degrees of freedom.
    """
    found = separated(cell, formula)
    if found.radii:
        require_integrable(cell, found)
    shifted: dict[tuple[int, ...], Real] = {}
    for powers, rest in found.terms.items():
        own = dict(zip(found.members, powers, strict=True))
        for choice in product(*(_shifts(cell, radius.members, own).items() for radius in found.radii)):
            steps = tuple(step for step, _ in choice)
            shifted[steps] = shifted.get(steps, 0) + math.prod((weight for _, weight in choice), start=rest)

    def raised(steps: tuple[int, ...]) -> dict[Chi, Real]:
        lengths = zip((radius.length for radius in found.radii), steps, strict=True)
        return {r: Chi(r.df + step, r.variance, r.noncentrality).value for r, step in lengths if step}

    return total(_by_powers(cell, mapped(cell, rest, raised(steps)), _of_rest) for steps, rest in shifted.items())


def require_integrable(cell: Cell, found: Separated, *, is_continuous: bool = False) -> None:
    def regular(inner: Cell, rest: Real) -> Real:
        require_regular(inner, rest, is_continuous=is_continuous)
        return 0

    try:
        for term in dict.fromkeys(map(found.of_its_order, found.terms)):
            _by_powers(cell, term, regular)
    except Undefined:
        if any(power < 0 for powers in found.terms for power in powers):
            raise OutOfReach("it is not known whether an expectation converges absolutely") from None
        raise


def _shifts(cell: Cell, members: Sequence[Normal | Chi], powers: dict[Normal | Chi, int]) -> dict[int, Real]:
    found: dict[int, Real] = {0: 1}
    for member in (x for x in members if powers[x]):
        earlier, found = found, {}
        for (a, left), (b, right) in product(earlier.items(), _tilted(cell, member, powers[member]).items()):
            found[a + b] = found.get(a + b, 0) + left * right
    return {step: weight for step, weight in found.items() if weight != 0}


def _tilted(cell: Cell, draw: Normal | Chi, power: int) -> dict[int, Real]:
    """The terms of a moment, by the degrees of freedom that each adds."""
    if isinstance(draw, Normal):
        ways = {i: math.comb(power, 2 * i) * math.prod(range(1, 2 * i, 2)) for i in range(power // 2 + 1)}
        return {2 * (power - i): ways[i] * _power(draw.variance, i) * _power(draw.mean, power - 2 * i) for i in ways}
    if not cell.holds(draw.df + power, POSITIVE):
        raise divergent_integral()
    if power > 0 and power % 2 == 0:
        k, scale = power // 2, _power(draw.variance, power // 2)
        return {
            power + 2 * j: math.prod((draw.df + 2 * i for i in range(j, k)), start=scale * math.comb(k, j))
            * _power(draw.noncentrality, j)
            for j in range(k + 1 if draw.noncentrality != 0 else 1)
        }
    if draw.noncentrality != 0:
        raise OutOfReach("this moment of a noncentral variable is out of reach")
    start, steps = draw.df + power % 2, power // 2
    rising = math.prod(start + 2 * i for i in range(min(steps, 0), max(steps, 0)))
    odd = over(gamma(cell, start * HALF), gamma(cell, draw.df * HALF)) * root(cell, 2) if power % 2 else 1
    return {power: odd * (rising if steps > 0 else over(1, rising)) * integer_power(root(cell, draw.variance), power)}


def _power(base: Real, exponent: int) -> Real:
    return integer_power(base, exponent) if exponent else 1


def _by_powers(cell: Cell, formula: Real, of_rest: Callable[[Cell, Real], Real]) -> Real:
    """Draws that enter only through their powers are independent of the rest, and are replaced by their moments."""
    (above, below), tied = parts(formula), within(Draw, *not_polynomial(formula))
    free = [x for x in among(Draw, formula) if x not in tied]
    divisors: dict[Draw, int] = {x: power for x, power in monomial_factor(below).items() if x in free}
    below = over(below, monomial(list(divisors), divisors.values()))

    def of_term(powers: tuple[int, ...], rest: Real) -> Real:
        own = [(x, power - divisors.get(x, 0)) for x, power in zip(free, powers, strict=True)]
        try:
            return math.prod(moment(x, power) for x, power in own if power) * of_rest(cell, over(rest, below))
        except Undefined:
            if not among(Random, rest) and cell.is_zero(rest):
                return 0
            raise

    moment = cache(partial(_moment, cell))
    return total(of_term(*term) for term in by_monomial(above, free).items())


def _moment(cell: Cell, draw: Draw, power: int) -> Real:
    if isinstance(draw, Chi) and draw.noncentrality != 0 and (power < 0 or power % 2):
        if not cell.holds(draw.df + power, POSITIVE):
            raise divergent_integral()
        return noncentral_mean(cell, draw.value**power, draw)
    if isinstance(draw, Normal | Chi):
        return total(_tilted(cell, draw, power).values())
    return integrated(cell, draw.value**power)


def _of_rest(cell: Cell, formula: Real) -> Real:
    match within(Draw, formula):
        case [Chi() as draw] if draw.noncentrality != 0:
            require_regular(cell, formula)
            return noncentral_mean(cell, formula, draw)
    return integrated(cell, formula)
