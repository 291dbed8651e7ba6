"""Ancillarity, completeness and independence."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

from lpsym.engine.evaluation.compiler import from_terms
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Lookup
from lpsym.engine.laws.experiment import Experiment, Outcome, View, observe
from lpsym.engine.laws.unlisted_outcomes import OutcomesMove, may_coincide
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import Factored, Weight, expanded, weight_product
from lpsym.engine.numbers.linear_algebra import echelon, null_space, transposed
from lpsym.engine.numbers.symbolic import Real, Symbolic, fraction_in, over, symbols_of
from lpsym.engine.space.likelihood import Cases, Likelihood
from lpsym.engine.statistics.findings import contrast, fails, holds, quietly, require_defined, shown
from lpsym.engine.statistics.moving_support import holds_among_possible, holds_on
from lpsym.engine.statistics.power_series import is_complete
from lpsym.kernel.rationals import Rational
from lpsym.statements import limits
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import Term, apply, involved, parameters_among, subterms, with_parents

T = TypeVar("T")
_MOST_SUBSETS = 1 << 22


def ancillary(scope: Scope, statistic: Term) -> bool:
    return holds_on(scope, [View(statistic)], partial(_is_ancillary, scope, statistic), at_a_time=2)


ancillary_meaning = from_terms(ancillary)


def _is_ancillary(scope: Scope, statistic: Term, experiment: Experiment) -> bool:
    cases = experiment.cases
    chances = [cases.constant(likelihood) for likelihood in experiment.likelihoods]
    for outcome, chance in zip(experiment.outcomes, chances, strict=True):
        if chance is None:
            witness = {"value": outcome.value, **contrast(cases, outcome.likelihood, cases.one)}
            sentence = "the value {value} has probability {chance}, which depends on the parameter"
            return fails(scope, "not_ancillary", sentence, witness, chance=shown(cases, outcome.likelihood))
    if parameters_among(involved(statistic)) or any(term.op == "open" for term in subterms(statistic)):
        experiment.require_finite()
    table = Lookup([outcome.value for outcome in experiment.outcomes], [x for x in chances if x is not None])
    return holds(scope, "ancillary", "its distribution is {chances} at every parameter value", chances=table)


def independent(scope: Scope, first: Term, second: Term) -> bool:
    if set(with_parents(first.randoms)).isdisjoint(with_parents(second.randoms)):
        require_defined(scope, first, second)
        return holds(scope, "independent", "they are functions of separate draws")
    views = [View(apply("entries", first, second)), View(first), View(second)]
    return holds_on(scope, views, partial(_factorises, scope), at_a_time=1)


independent_meaning = from_terms(independent)


def _factorises(scope: Scope, joint: Experiment, left: Experiment, right: Experiment) -> bool:
    cases, cell = joint.cases, joint.cases.outer
    together = {outcome.value: outcome.likelihood for outcome in joint.outcomes}
    limits.within(len(left.outcomes) * len(right.outcomes), limits.OUTCOMES, "outcomes")
    for a in left.outcomes:
        for b in right.outcomes:
            pair = (a.value, b.value)
            if any(may_coincide(cell, remainder.value, pair) for remainder in joint.remainders):
                continue
            matches = (x.likelihood for x in joint.outcomes if may_coincide(cell, x.value, pair))
            both = together[pair] if pair in together else cases.total(matches)
            product = tuple(map(weight_product, a.likelihood, b.likelihood))
            if not cases.equal(both, product):
                return fails(
                    scope,
                    "not_independent",
                    "the pair {values} has probability {joint}, and the product of its margins is {product}",
                    {"values": pair, **_where_they_differ(cases, both, product)},
                    joint=shown(cases, both),
                    product=shown(cases, product),
                )
    joint.require_finite()
    return holds(scope, "independent", "each joint probability is the product of its margins")


def _where_they_differ(cases: Cases, left: Likelihood, right: Likelihood) -> dict[str, Value]:
    points = (p for p in cases.points if cases.at(left[p[0]], p) != cases.at(right[p[0]], p))
    return next(map(cases.place, points), {})


@from_terms
def complete_meaning(scope: Scope, statistic: Term) -> bool:
    try:
        (experiment,) = observe(scope, View(statistic))
    except OutcomesMove:
        if holds_among_possible(scope, View(statistic), partial(_has_no_zero, scope, is_part=True)):
            raise
        return False
    if experiment.remainders and is_complete(experiment.cases.space, statistic):
        return holds(scope, "complete", "an expectation is a power series, which is zero only if each term is")
    if not _has_no_zero(scope, experiment, is_part=bool(experiment.remainders)):
        return False
    experiment.require_finite()
    return holds(scope, "complete", "the likelihoods of its values are linearly independent")


def _has_no_zero(scope: Scope, experiment: Experiment, *, is_part: bool) -> bool:
    if not (zeros := estimators_of_zero(experiment)):
        return True
    table = Lookup([outcome.value for outcome in experiment.outcomes], zeros[0])
    sentence = "the function {estimator of zero}" + (", and 0 elsewhere," if is_part else "")
    return fails(scope, "not_complete", f"{sentence} has expectation 0", {"estimator of zero": table})


def estimators_of_zero(experiment: Experiment) -> list[list[Real]]:
    """A basis of the functions of the listed outcomes whose expectation is zero."""
    cases = experiment.cases
    if is_plainly_complete(experiment):
        return []
    return null_space(cases.outer, coordinates(cases, experiment.likelihoods), len(experiment.outcomes))


def is_plainly_complete(experiment: Experiment) -> bool:
    columns = zip(*experiment.likelihoods, strict=True)
    return any(_have_distinct_orders(experiment.cases, weights) for weights in columns)


def blocks(cell: Cell, rows: dict[int, list[Real]], size: int) -> list[int]:
    """For each column of a reduced echelon form, a number that it shares with those to which rows tie it."""
    block = list(range(size))
    for pivot, row in rows.items():
        tied = {block[n] for n, entry in enumerate(row) if not cell.is_zero(entry)}
        block = [block[pivot] if own in tied else own for own in block]
    return block


def coordinates(cases: Cases, functions: Sequence[Likelihood]) -> list[list[Real]]:
    """As `Cases.coordinates`, but an irrational factor that they all share, such as exp(-m), does no harm."""
    with suppress(Undecided):
        return cases.coordinates(functions)
    columns = [list(map(expanded, column)) for column in zip(*functions, strict=True)]
    leads = [next((x for x in column if not cases.vanishes_on(n, x)), 1) for n, column in enumerate(columns)]
    return cases.coordinates(transposed([[over(x, lead) for x in xs] for xs, lead in zip(columns, leads, strict=True)]))


def _have_distinct_orders(cases: Cases, chances: Sequence[Weight]) -> bool:
    """Whether each has a different power of a factor that nothing else in them shares, as p^k*(1 - p)^(n - k) do."""
    weights = [x for x in chances if type(x) is Factored]
    if len(weights) < len(chances):
        return False
    first = weights[0]
    if not all(x.bases == first.bases and type(x.coefficient) is not Symbolic for x in weights):
        return False
    if not all(x.coefficient for x in weights) or not all(map(cases.is_rational_in_parameters, first.bases)):
        return False
    for place, base in enumerate(first.bases):
        if isinstance(base, Symbolic) and len({x.powers[place] for x in weights}) == len(weights):
            others = first.bases[:place] + first.bases[place + 1 :]
            if all(other != 0 and _are_coprime(base, other) for other in others):
                return True
    return False


def _are_coprime(left: Real, right: Real) -> bool:
    """False too unless both are polynomials."""
    symbols = symbols_of((left, right))
    (a, b), (c, d) = fraction_in(symbols, left), fraction_in(symbols, right)
    return b is None and d is None and a.gcd(c).is_constant()


def ancillary_events(cases: Cases, outcomes: Sequence[Outcome]) -> list[int]:
    """Sets of these outcomes, as bit masks, whose probability is free of parameters. Small ones first.

    They are the vectors of zeros and ones in a linear space. Unions across its blocks are left out.
    """
    matrix = cases.coordinates([cases.one, *(outcome.likelihood for outcome in outcomes)])
    reduced = {n - 1: row[1:] for n, row in echelon(cases.outer, matrix).items() if n}
    if symbols_of(entry for row in reduced.values() for entry in row):
        raise Undecided("the ancillary events are found only where the likelihoods have rational coefficients")
    rows = cast("dict[int, list[Rational]]", reduced)
    block, found = blocks(cases.outer, reduced, len(outcomes)), list[int]()
    for number in dict.fromkeys(block):
        places = [n for n, own in enumerate(block) if own == number]
        tying, free = {n: rows[n] for n in places if n in rows}, [n for n in places if n not in rows]
        found += _by_free_outcomes(tying, free) if len(free) <= len(tying) else _by_halves(tying, places)
    return sorted(filter(None, found), key=int.bit_count)


def _subset_sums(vectors: dict[int, T], zero: T, add: Callable[[T, T], T]) -> list[tuple[int, T]]:
    if 1 << len(vectors) > _MOST_SUBSETS:
        raise Undecided("there are too many outcomes for all ancillary events to be found")
    sums = [(0, zero)]
    for place, vector in vectors.items():
        sums += [(event | 1 << place, add(found, vector)) for event, found in sums]
    return sums


def _by_free_outcomes(rows: dict[int, list[Rational]], free: list[int]) -> Iterator[int]:
    columns = {n: [-row[n] for row in rows.values()] for n in free}
    zero: list[Rational] = [0] * len(rows)
    for event, forced in _subset_sums(columns, zero, lambda a, b: [x + y for x, y in zip(a, b, strict=True)]):
        if all(entry in (0, 1) for entry in forced):
            yield event | sum(1 << place for place, entry in zip(rows, forced, strict=True) if entry)


def _by_halves(rows: dict[int, list[Rational]], places: list[int]) -> Iterator[int]:
    # Each column is packed into one integer, with digits too wide for a sum to carry.
    packed = [0] * (places[-1] + 1)
    for row in rows.values():
        common = math.lcm(*(int(entry.denominator) for entry in row))
        whole = [int(entry * common) for entry in row]
        packed = [x * (2 * sum(map(abs, whole)) + 1) + entry for x, entry in zip(packed, whole, strict=False)]
    halves = [{n: packed[n] for n in places[parity::2]} for parity in (0, 1)]
    partners: dict[int, list[int]] = {}
    for event, found in _subset_sums(halves[0], 0, int.__add__):
        partners.setdefault(-found, []).append(event)
    count = 0
    for event, found in _subset_sums(halves[1], 0, int.__add__):
        count += len(partners.get(found, ()))
        limits.within(count, limits.OUTCOMES, "ancillary events")
        yield from (event | partner for partner in partners.get(found, ()))


def _members(event: int, outcomes: Sequence[Outcome]) -> tuple[Value, ...]:
    return tuple(outcome.value for n, outcome in enumerate(outcomes) if event >> n & 1)


@from_terms
def maximal_ancillary_meaning(scope: Scope, statistic: Term, variable: Term) -> bool:
    (experiment,) = observe(scope, View(variable, (statistic,)))
    if not quietly(scope, lambda: ancillary(scope, statistic)):
        return False
    for level in experiment.require_finite().levels:
        outcomes = [experiment.outcomes[n] for n in level]
        least = _members(ancillary_events(experiment.cases, outcomes)[0], outcomes)
        if len(least) < len(level):
            sentence = "the event {event} is ancillary too, and parts the outcomes at which the statistic is {value}"
            return fails(scope, "not_maximal", sentence, {"event": least}, value=outcomes[0].statistics[0])
    return holds(scope, "maximal_ancillary", "it is ancillary, and no part of one of its levels is")


@from_terms
def maximal_ancillaries_meaning(scope: Scope, variable: Term) -> tuple[Value, ...]:
    experiment = observe(scope, View(variable))[0].require_finite()
    outcomes = experiment.outcomes
    # Taking one ancillary event from another leaves a third, so it is enough to look at those with its first outcome.
    minimal: dict[int, list[int]] = {}
    for event in ancillary_events(experiment.cases, outcomes):
        starting = minimal.setdefault(event & -event, [])
        if not any(smaller & event == smaller for smaller in starting):
            starting.append(event)
    blocks = {event: _members(event, outcomes) for events in minimal.values() for event in events}
    found: list[Value] = []
    pending: list[tuple[int, tuple[Value, ...]]] = [((1 << len(outcomes)) - 1, ())]
    while pending:
        left, partition = pending.pop()
        if not left:
            found.append(partition)
        limits.within(len(found), limits.OUTCOMES, "maximal ancillaries")
        fitting = (event for event in reversed(minimal.get(left & -left, [])) if event & left == event)
        pending += [(left ^ event, (*partition, blocks[event])) for event in fitting]
    return tuple(found)
