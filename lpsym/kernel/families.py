"""The named distributions. Each checks its arguments, and lists its probabilities by their definition."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import combinations, pairwise, permutations

from flint import fmpq

from . import limits
from .argument import announce
from .distribution_functions import SCALED, Standard, standardised
from .errors import Beyond, Undefined, require
from .expressions import in_increasing_order
from .formulas import Extended, Interval, Number, normal, over, total
from .functions import exp, floor, normal_cdf, power, rising, sqrt
from .laws import Law, Plan, checked, listed
from .scopes import Scope
from .signs import NONNEGATIVE, POSITIVE, compare, has_sign, is_zero
from .terms import Term
from .values import (
    FiniteSet,
    Numbering,
    Range,
    Remainder,
    Value,
    as_number,
    as_outcome,
    as_probability,
    as_sequence,
    as_whole,
    contains,
    variables_in,
)


def _bernoulli(_: Plan, p: Value) -> Law:
    chance = as_probability(p)
    return listed((0, 1), (1 - chance, chance))


def counts_in_trials(trials: int, chances: Sequence[Number]) -> Law:
    """The multinomial distribution."""
    limits.within(trials, limits.DRAWS, "draws")
    size = math.comb(trials + len(chances) - 1, trials)
    limits.within(size, limits.OUTCOMES, "outcomes")
    announce(size)
    partial: list[tuple[tuple[int, ...], int, int]] = [((), 1, trials)]
    for chance in chances[:-1]:
        longer = []
        for counts, orders, left in partial:
            for count in range(1 if chance == 0 else left + 1):
                longer.append(((*counts, count), orders, left - count))
                orders = orders * (left - count) // (count + 1)
        partial = longer
    rows = [((*counts, left), orders) for counts, orders, left in partial if left == 0 or chances[-1] != 0]
    outcomes = [counts for counts, _ in rows]
    return Law(outcomes, [orders for _, orders in rows], bases=tuple(chances), exponents=outcomes)


def _binomial(_: Plan, n: Value, p: Value) -> Law:
    chance = as_probability(p)
    return counts_in_trials(as_whole(n, 0), (chance, 1 - chance)).relabelled(lambda counts: as_sequence(counts)[0])


def _multinomial(_: Plan, n: Value, probabilities: Value) -> Law:
    if isinstance(probabilities, FiniteSet):
        raise Undefined("the probabilities of a multinomial distribution must be a tuple")
    chances = [as_number(chance) for chance in as_sequence(probabilities)]
    checked(range(len(chances)), chances)
    return counts_in_trials(as_whole(n, 0), chances)


def _equally_likely(outcomes: Sequence[Value]) -> Law:
    if not outcomes:
        raise Undefined("there is nothing to draw from")
    return Law(outcomes, [1] * len(outcomes), over(1, len(outcomes)))


def _uniform(plan: Plan, values: Value) -> Law:
    if not isinstance(values, Interval):
        return _equally_likely(as_sequence(values))
    low, high = as_number(values.low), as_number(values.high)
    if compare(low, high) >= 0:
        raise Beyond("the kernel has no uniform distribution on a point")
    return _continuous(plan, Interval(low, high), lambda x: over(x - low, high - low))


def _subsets(_: Plan, population: Value, n: Value) -> Law:
    members, size = in_increasing_order(as_sequence(population)), as_whole(n, 0)
    limits.within(math.comb(len(members), size), limits.OUTCOMES, "outcomes")
    announce(math.comb(len(members), size))
    return _equally_likely(list(combinations(members, size)) if size <= len(members) else [])


def _permutations(_: Plan, population: Value) -> Law:
    members = [as_outcome(member) for member in as_sequence(population)]
    limits.within(len(members), limits.DRAWS, "draws")
    limits.within(math.factorial(len(members)), limits.OUTCOMES, "outcomes")
    announce(math.factorial(len(members)))
    return _equally_likely(list(permutations(members)))


def _hypergeometric(_: Plan, *sizes: Value) -> Law:
    population, marked, drawn = (as_whole(size, 0) for size in sizes)
    if max(marked, drawn) > population:
        raise Undefined("a hypergeometric distribution marks or draws more than its population")
    limits.within(drawn, limits.DRAWS, "draws")
    outcomes = range(max(0, drawn + marked - population), min(marked, drawn) + 1)
    ways = [math.comb(marked, outcomes[0]) * math.comb(population - marked, drawn - outcomes[0])]
    for k in outcomes[1:]:
        ways.append(ways[-1] * ((marked - k + 1) * (drawn - k + 1)) // (k * (population - marked - drawn + k)))
    return Law(outcomes, ways, over(1, math.comb(population, drawn)))


def _count(plan: Plan, source: Hashable, at_zero: Number, ratio: Callable[[int], Number]) -> Law:
    """The first outcomes, by the ratio of each probability to the one before, and a tail that has what is left."""
    announce(plan.listed * (1 + plan.listed // 20))
    chances = [at_zero]
    for k in range(1, plan.listed):
        chances.append(normal(chances[-1] * ratio(k)))
    chances = chances[: plan.listed]
    tail = Remainder("a count", Interval(plan.listed, math.inf, low_closed=True), (source, plan.listed))
    return listed([*range(plan.listed), tail.value], [*chances, 1 - total(chances)], [tail])


def _poisson(plan: Plan, m: Value) -> Law:
    mean = as_number(m)
    if not has_sign(mean, NONNEGATIVE):
        raise Undefined("the mean of a Poisson count is negative")
    return _count(plan, ("poisson", mean), exp(-mean), lambda k: over(mean, k))


def _negative_binomial(plan: Plan, r: Value, p: Value) -> Law:
    successes, chance = as_number(r), as_probability(p)
    if not has_sign(successes, POSITIVE) or is_zero(chance):
        raise Undefined("a negative binomial count needs a positive number of successes, and a positive chance")
    source = ("negative_binomial", successes, chance)
    return _count(plan, source, power(chance, successes), lambda k: over((successes + (k - 1)) * (1 - chance), k))


def _continuous(plan: Plan, support: Interval, cdf: Callable[[Number], Number]) -> Law:
    """The open stretches between the plan's breaks. The breaks themselves have probability zero."""
    breaks = [x for x in plan.breaks if contains(support, x)]
    require(all(compare(a, b) < 0 for a, b in pairwise(breaks)), "the breaks of a continuous variable are out of order")
    ends: list[Extended] = [support.low, *breaks, support.high]
    stretches = [Remainder("a draw", Interval(*pair), None, is_discrete=False) for pair in pairwise(ends)]
    levels: list[Number] = [0, *map(cdf, breaks), 1]
    return listed([each.value for each in stretches], [b - a for a, b in pairwise(levels)], stretches)


def _normal(plan: Plan, mean: Value, variance: Value) -> Law:
    centre, spread = as_number(mean), as_number(variance)
    if not has_sign(spread, POSITIVE):
        raise Beyond("the kernel's normal distribution needs a positive variance")
    return _continuous(plan, Interval(-math.inf, math.inf), lambda x: normal_cdf(over(x - centre, sqrt(spread))))


def _exponential(plan: Plan, rate: Value) -> Law:
    speed = as_number(rate)
    if not has_sign(speed, POSITIVE):
        raise Undefined("the rate of an exponential distribution is not positive")
    return _continuous(plan, Interval(0, math.inf), lambda x: 1 - exp(-speed * x))


def _scaled(family: str, plan: Plan, *arguments: Value) -> Law:
    law, factor = standardised(family, [as_number(x) for x in arguments])
    return _continuous(plan, law.support, lambda x: law.cdf(x * factor))


def _beta_binomial(_: Plan, n: Value, a: Value, b: Value) -> Law:
    trials, first, second = as_whole(n, 0), as_number(a), as_number(b)
    limits.within(trials, limits.DRAWS, "draws")
    announce(trials * trials)
    ways = (math.comb(trials, k) * rising(first, k) * rising(second, trials - k) for k in range(trials + 1))
    return listed(range(trials + 1), [over(way, rising(first + second, trials)) for way in ways])


def _by_areas(plan: Plan, most: Extended, at_most: Callable[[int], Number]) -> Law:
    """A count from 0 up, by the runs of whole numbers before, at and after each break. The breaks are fixed numbers."""
    cuts = {as_whole(k) for x in plan.breaks for k in (-floor(-x) - 1, floor(x))}
    lasts: list[int | float] = sorted(k for k in cuts if k >= 0 and compare(k, most) < 0)
    runs = [(as_whole(before) + 1, last) for before, last in pairwise([-1, *lasts, most])]
    wide = [
        Remainder("a count", Interval(a, b, True, b != math.inf), None, is_discrete=False) for a, b in runs if a != b
    ]
    values = iter(wide)
    levels: list[Number] = [0, *(at_most(as_whole(k)) for k in lasts), 1]
    return listed([a if a == b else next(values).value for a, b in runs], [b - a for a, b in pairwise(levels)], wide)


def _far_count(family: str, plan: Plan, arguments: Sequence[Value]) -> Law | None:
    """The tails of a count with too many likely outcomes to list are beta or gamma areas (DLMF 8.17.5, 8.4.10)."""
    match family, arguments:
        case "binomial", [int(n), fmpq() as p] if n > limits.DRAWS and 0 < p < 1:
            return _by_areas(plan, n, lambda k: 1 - Standard("beta", (k + 1, n - k)).cdf(p))
        case "negative_binomial", [int(r), fmpq() as p] if r > limits.DRAWS and 0 < p < 1:
            return _by_areas(plan, math.inf, lambda k: Standard("beta", (r, k + 1)).cdf(p))
        case "poisson", [int() | fmpq() as m] if m > limits.DRAWS:
            return _by_areas(plan, math.inf, lambda k: 1 - Standard("chi_squared", (2 * k + 2, 0)).cdf(2 * m))
    return None


FAMILIES: dict[str, Callable[..., Law]] = {
    "bernoulli": _bernoulli,
    "binomial": _binomial,
    "multinomial": _multinomial,
    "uniform": _uniform,
    "subsets": _subsets,
    "permutations": _permutations,
    "hypergeometric": _hypergeometric,
    "poisson": _poisson,
    "negative_binomial": _negative_binomial,
    "geometric": lambda plan, p: _negative_binomial(plan, 1, p),
    "normal": _normal,
    "exponential": _exponential,
    "beta_binomial": _beta_binomial,
    **{family: partial(_scaled, family) for family in SCALED},
    "lookup": lambda _, *pairs: checked(map(as_outcome, pairs[::2]), [as_number(x) for x in pairs[1::2]]),
}
"""Each takes the plan, and the values of its arguments."""


def named_law(family: str, plan: Plan, arguments: Sequence[Value]) -> Law:
    """A count is not listed if its size is a formula, or is more than the plan allows."""
    match family, arguments:
        case ("binomial" | "multinomial", [size, _]) | ("hypergeometric", [_, _, size]):
            is_long = isinstance(size, int) and plan.longest is not None and size > plan.longest
            is_unlisted = is_long or bool(variables_in(tuple(arguments) if family == "hypergeometric" else size))
        case "uniform", [FiniteSet(range(start=first, stop=stop))]:
            is_unlisted = plan.longest is not None and stop - first > plan.longest
        case "uniform", [values]:
            is_unlisted = isinstance(values, Range)
        case _:
            is_unlisted = family in ("poisson", "geometric", "negative_binomial") and plan.longest is not None
    if not is_unlisted:
        return _far_count(family, plan, arguments) or FAMILIES[family](plan, *arguments)
    from .sums.counts import unlisted_law

    return unlisted_law(family, arguments)


def open_experiment(pairs: Sequence[Value], source: Hashable) -> Law:
    outcomes, chances = tuple(map(as_outcome, pairs[::2])), [as_number(x) for x in pairs[1::2]]
    others = Remainder("an unlisted outcome", Interval(-math.inf, math.inf), source, listed=outcomes)
    return checked([*outcomes, others.value], [*chances, 1 - total(chances)], [others])


def table(scope: Scope, term: Term) -> Law:
    """The row for the parameter's value."""
    parameter, header, *rows = term.args
    domain, values = scope.domain(parameter), Numbering(as_outcome(scope.value(row.args[0])) for row in rows)
    if not isinstance(domain, FiniteSet) or not all(contains(domain, value) for value in values.values):
        raise Undefined("a table has a row for a value that its parameter cannot take")
    position = values.find(scope[parameter])
    if position is None or len(values.values) < len(rows):
        raise Undefined("a table has no row for a value, or two")
    row, outcomes = rows[position], as_sequence(scope.value(header))
    chances = [scope.number(x) for x in row.args[1:]] if row.op == "row" else _numerators(row.text)
    if len(chances) != len(outcomes):
        raise Undefined("a row of a table has the wrong number of entries")
    if row.op == "row":
        return checked(outcomes, chances)
    denominator = as_whole(scope.value(row.args[1]), 1)
    if sum(chances) != denominator:
        raise Undefined("the probabilities do not sum to 1")
    return Law(outcomes, chances, over(1, denominator))


def _numerators(text: str) -> list[Number]:
    """Whole numbers with commas between them."""
    try:
        numerators: list[Number] = json.loads(f"[{text}]")
    except ValueError:
        raise Beyond("a packed row has an empty cell, or a number that starts with 0") from None
    return numerators
