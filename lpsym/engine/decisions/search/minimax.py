"""Searches for a least favourable prior, and for a rule whose greatest risk is its Bayes risk."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice

from flint import fmpq

from lpsym.engine.advice import Hint
from lpsym.engine.calculus.extrema import contenders, peaks
from lpsym.engine.decisions.admissibility import some_place
from lpsym.engine.decisions.hints import write_prior, write_rule
from lpsym.engine.decisions.priors import Prior
from lpsym.engine.decisions.problem import Problem, Rule, pure
from lpsym.engine.decisions.search.candidate_actions import FiniteProblem, tables
from lpsym.engine.decisions.search.conjugacy import conjugate
from lpsym.engine.decisions.search.games import minimax_play, prior_on
from lpsym.engine.decisions.search.simplex import approximate
from lpsym.engine.evaluation.hints import write_value
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.numbers.cells import Extended, Interval, between
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    NONNEGATIVE,
    Real,
    coefficients,
    degree_in,
    is_polynomial_in,
    over,
    total,
)
from lpsym.engine.space.sup_and_diff import supremum
from lpsym.statements.errors import Undecided

_MOST_PAIRS = 10


def saddle(problem: Problem) -> Iterator[Hint]:
    for prior, rule in _saddles(problem):
        yield {"prior": write_prior(prior), "minimax": write_rule(problem.outcomes, rule)}
    if not problem.actions and problem.outcomes.experiment.cases.are_points and not problem.cell.depth:
        yield from _near_saddles(next(tables(problem)))


def _near_saddles(table: FiniteProblem) -> Iterator[Hint]:
    """The prior that floats find may be one of simple fractions. If not, it encloses the value."""
    from lpsym.engine.decisions.search.least_favourable import least_favourable  # It loads NumPy.

    problem, cell = table.problem, table.cell
    if (terms := _quadratics(table)) is None:
        return
    chances, losses = ([[approximate(cell, x) for x in row] for row in rows] for rows in (table.chances, terms))
    weights = least_favourable(chances, losses)
    simple = ([fmpq(*Fraction(x).limit_denominator(most).as_integer_ratio()) for x in weights] for most in (999, 10**5))
    close = [fmpq(math.ceil(weight * 10**16), 10**16) for weight in weights]
    for shares in (*simple, close) if weights else ():
        prior = prior_on(cell, table.states, shares)
        best = problem.best(prior)
        if not all(least.places for least in best):
            continue
        rule = list(map(some_place, best))
        hint = {"prior": write_prior(prior), "minimax": write_rule(problem.outcomes, pure(rule))}
        value = over(total(as_real(least.value) for least in best), total(prior.weights))
        gap = max(approximate(cell, risk - value) for risk in table.risks(rule))
        if gap <= 0:
            yield hint
        elif shares is close:
            yield hint | {"gap": write_value(fmpq(10) ** math.ceil(math.log10(gap) + 0.01))}


def _quadratics(table: FiniteProblem) -> list[list[Real]] | None:
    """The coefficients of the loss in each state, if each is a quadratic in the action."""
    if len(table.pieces) > 1:
        return None
    actions, _, losses = table.pieces[0]
    formulas, action = list(map(as_real, losses)), actions.variable
    if not all(is_polynomial_in(x, action) and degree_in(x, action) == 2 for x in formulas):
        return None
    return [coefficients(formula, action) for formula in formulas]


def _saddles(problem: Problem) -> Iterator[tuple[Prior, Rule]]:
    yield from _equaliser(problem)
    if not problem.actions:
        yield from _two_point(next(tables(problem, sizes=[1])))
    for table in tables(problem):
        if not table.actions:
            return
        yield from _of_game(table)


def _equaliser(problem: Problem) -> Iterator[tuple[Prior, Rule]]:
    if (family := conjugate(problem)) and (found := family.equaliser()):
        yield found[0], pure(found[1])


def _of_game(table: FiniteProblem) -> Iterator[tuple[Prior, Rule]]:
    play = minimax_play(table.cell, table.costs())
    prior = prior_on(table.cell, table.states, play.prices)
    return ((prior, rule) for rule in table.chosen(play))


def _two_point(table: FiniteProblem) -> Iterator[tuple[Prior, Rule]]:
    """Under a quadratic loss, the Bayes risk of a prior on two states is a rational function of one weight."""
    if (terms := _quadratics(table)) is None:
        return
    outer = table.cell
    weights = outer.extend("weight", Interval(0, 1))
    w, probe = weights.variable.value, next(tables(table.problem, sizes=[32]))
    for one, other in islice(combinations(range(len(table.states)), 2), _MOST_PAIRS):
        rows = (
            [(1 - w) * row[one] * a + w * row[other] * b for a, b in zip(terms[one], terms[other], strict=True)]
            for row in table.chances
        )
        risk = total(c - over(b * b, 4 * a) for c, b, a in rows if a != 0)
        try:
            share = as_real(contenders(outer, peaks(weights, risk, outer))[0].place[weights.variable])
            prior = prior_on(outer, [table.states[one], table.states[other]], [1 - share, share])
            best = table.problem.best(prior)
        except Undecided:
            continue
        if all(least.places for least in best):
            rule = [as_real(some_place(least)) for least in best]
            if outer.depth or _seems_within(probe, rule, [least.value for least in best]):
                yield prior, pure(rule)


def _seems_within(table: FiniteProblem, actions: list[Real], shares: list[Extended]) -> bool:
    """Whether the risk stays under the sum of the shares, in floats. An exact test of irrational actions is slow."""
    risks = table.risks([fmpq(*approximate(table.cell, action).as_integer_ratio()) for action in actions])
    bound = sum(approximate(table.cell, as_real(share)) for share in shares)
    return all(approximate(table.cell, risk) <= bound + 1e-9 * (1 + abs(bound)) for risk in risks)


def minimax(problem: Problem) -> Iterator[Hint]:
    if (family := conjugate(problem)) and (fitted := family.fitted(list(map(as_real, problem.own)))):
        yield {"prior": write_prior(fitted)}
    worst = supremum(problem.space, problem.own_risk).height
    for found in _candidates(problem, worst):
        if isinstance(found, Prior):
            yield {"prior": write_prior(found)}
            continue
        bound = supremum(problem.space, lambda case: problem.risk(case, found)).height  # noqa: B023
        if problem.cell.order(bound, worst) < 0:
            yield {"better": write_rule(problem.outcomes, found), "bound": write_value(_simple(bound, worst))}


def _simple(bound: Real | float, worst: Real | float) -> Real:
    return bound if isinstance(bound, int | fmpq) else between(bound, worst)


def _candidates(problem: Problem, worst: Real | float) -> Iterator[Prior | Rule]:
    for prior, rule in _equaliser(problem):
        yield from (rule, prior)
    if isinstance(worst, float):
        return
    cell, finite = problem.cell, problem.outcomes.experiment.cases.are_points
    # A least favourable prior sits where the risk is greatest. Those points may be irrational, and so slow to use.
    with_peaks = (
        () if finite else tables(problem, lambda case: [case.cell.sign(worst - problem.own_risk(case))], [8, 32])
    )
    for family in (tables(problem, sizes=[16]), with_peaks, () if finite else tables(problem, sizes=[64])):
        for table in family:
            if not problem.actions:
                yield from _by_moves(table, worst)
            if table.actions:
                play = minimax_play(cell, table.costs())
                if cell.holds(play.value - worst, NEGATIVE):
                    yield from table.chosen(play)
                else:
                    yield prior_on(cell, table.states, play.prices)


def _by_moves(table: FiniteProblem, worst: Real) -> Iterator[Prior | Rule]:
    """Either a small move lowers the risk in all the states where it is about greatest, or a prior on them stops it."""
    cell, risks = table.cell, table.risks(table.problem.own)
    directions, costs = table.moves()
    for tolerance in (0, fmpq(1, 50), fmpq(1, 5)):
        floor = worst - tolerance * cell.absolute(worst)
        active = [state for state, risk in enumerate(risks) if cell.holds(risk - floor, NONNEGATIVE)]
        if not active:
            continue
        play = minimax_play(cell, [[[option[state] for state in active] for option in own] for own in costs])
        if not cell.holds(play.value, NEGATIVE):
            yield prior_on(cell, [table.states[state] for state in active], play.prices)
            return
        steps = table.steps(play.mean(lambda n, k: directions[n][k]))
        lower = (own for own in steps if all(cell.holds(risk - worst, NEGATIVE) for risk in table.risks(own)))
        yield from map(pure, islice(lower, 3))
