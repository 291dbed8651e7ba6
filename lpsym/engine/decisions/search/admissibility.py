"""Searches for a rule that dominates a given one, or for priors that single it out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from operator import sub

from flint import fmpq

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.admissibility import some_place, unsettled
from lpsym.engine.decisions.dominance import class_averages
from lpsym.engine.decisions.hints import write_prior, write_rule
from lpsym.engine.decisions.priors import DiscretePrior, Prior, StateOfNature
from lpsym.engine.decisions.problem import Problem, Rule, least_of, least_on, pure
from lpsym.engine.decisions.search.candidate_actions import FiniteProblem, tables
from lpsym.engine.decisions.search.conjugacy import conjugate
from lpsym.engine.decisions.search.games import Costs, Play, best_mixture, minimax_play, prior_on
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.numbers.symbolic import NEGATIVE, NONNEGATIVE, over, total
from lpsym.statements.errors import Undecided

_MARGINS = (fmpq(1, 100), fmpq(1, 10**6), fmpq(1, 10**20))
"""By which a prior may prefer the rule's action, so that it leaves no tie."""

Found = Iterator[Rule | tuple[Prior, ...]]


def admissibility(problem: Problem) -> Iterator[Hint]:
    for found in _candidates(problem):
        if isinstance(found, tuple):
            yield {"priors": list(map(write_prior, found))}
        else:
            yield {"better": write_rule(problem.outcomes, found)}


def _candidates(problem: Problem) -> Found:
    experiment = problem.outcomes.experiment
    if not problem.actions:
        if (averages := class_averages(experiment.cases, experiment.likelihoods, problem.own)) != problem.own:
            yield pure(averages)
        if (family := conjugate(problem)) and (prior := family.fitted(list(map(as_real, problem.own)))):
            yield (prior,)
        yield from _certain(problem)
        yield from _clipped(next(tables(problem, sizes=[2])))
    for number, table in enumerate(tables(problem)):
        if not problem.actions:
            yield from _by_moves(table)
        if problem.actions or (not number and table.actions):
            yield from _by_switches(table)
        experiment.require_finite()


def _certain(problem: Problem) -> Found:
    """For a constant estimate of one parameter: priors that are sure of that value, or tend to it."""
    if len(set(problem.own)) > 1 or len(problem.space.unknowns) != 1:
        return
    value, priors = problem.own[0], list[Prior]()
    states = [StateOfNature((value,), (as_real(value) + way,)) for way in (1, -1)]
    exact = StateOfNature((value,))
    left: Sequence[int] = range(len(problem.own))
    if problem.space.allows(exact.scope(problem.space)):
        states.insert(0, exact)
    for state in states:
        prior = DiscretePrior([state], [1])
        with suppress(Undecided):
            while left and (rest := unsettled(problem, prior, left)) is not None and len(rest) < len(left):
                priors.append(prior)
                left = rest
    if not left:
        yield tuple(priors)


def _clipped(table: FiniteProblem) -> Found:
    """The rule, kept within the actions that are best in some state."""
    cell, own = table.cell, table.problem.own
    try:
        leasts = [least_on(cell, table.pieces, n) for n in range(len(table.states))]
    except Undecided:
        return
    if targets := [as_real(some_place(least)) for least in leasts if least.places]:
        low, high = (sign * as_real(least_of(cell, [sign * x for x in targets], targets).value) for sign in (1, -1))
        clipped = [low if cell.order(a, low) < 0 else high if cell.order(a, high) > 0 else a for a in map(as_real, own)]
        if clipped != own:
            yield pure(clipped)


def _by_switches(table: FiniteProblem) -> Found:
    """Option 0 is to keep the rule's action, and the others are to switch."""
    own = table.problem.own
    options = [[kept, *(action for action in table.actions if action != kept)] for kept in own]
    changes = {
        (a, kept): list(map(sub, table.losses(a), table.losses(kept)))
        for kept in set(own)
        for a in (kept, *table.actions)
    }
    costs = [
        [[chance * x for chance, x in zip(row, changes[action, actions[0]], strict=True)] for action in actions]
        for row, actions in zip(table.chances, options, strict=True)
    ]

    def rules(play: Play) -> Iterator[Rule]:
        return table.rules(
            [[(options[n][k], share) for k, share in mixture] for n, mixture in enumerate(play.mixtures)]
        )

    return _search(table, costs, rules)


def _by_moves(table: FiniteProblem) -> Found:
    """For a convex loss, what cannot be improved by a small move cannot be improved."""
    directions, costs = table.moves()
    risks = table.risks(table.problem.own)

    def rules(play: Play) -> Iterator[Rule]:
        steps = table.steps(play.mean(lambda n, k: directions[n][k]))
        gains = ((moved, map(sub, risks, table.risks(moved))) for moved in steps)
        return islice((pure(moved) for moved, own in gains if all(table.cell.holds(x, NONNEGATIVE) for x in own)), 4)

    return _search(table, costs, rules)


def _search(table: FiniteProblem, costs: Costs, rules: Callable[[Play], Iterator[Rule]]) -> Found:
    """Costs are changes of risk, so that option 0 has none."""
    cell, zeros = table.cell, [0] * len(table.states)
    play = best_mixture(cell, costs, zeros, [list(map(total, options)) for options in costs])
    if cell.holds(play.value, NEGATIVE):
        yield from rules(play)
    else:
        yield (DiscretePrior(table.states, [1 + price for price in play.prices]),)
    yield from _stepwise(table, costs, rules)


def _stepwise(table: FiniteProblem, costs: Costs, rules: Callable[[Play], Iterator[Rule]]) -> Found:
    """A change at the outcomes left lowers the risk in every state that sees them, or else a prior settles some."""
    cell, priors = table.cell, list[Prior]()
    left: Sequence[int] = range(len(costs))
    while left:
        masses = [total(table.chances[n][state] for n in left) for state in range(len(table.states))]
        active = [state for state, mass in enumerate(masses) if not cell.is_zero(mass)]
        if not active:
            break
        for margin in (0, *_MARGINS):
            game = [
                [
                    [over(option[s] - bool(k) * margin * table.chances[n][s], masses[s]) for s in active]
                    for k, option in enumerate(costs[n])
                ]
                for n in left
            ]
            play = minimax_play(cell, game)
            if not cell.holds(play.value, NEGATIVE):
                prior = prior_on(cell, [table.states[s] for s in active], play.prices)
                if (rest := unsettled(table.problem, prior, left)) is not None and len(rest) < len(left):
                    break
            elif not margin:
                changed = dict(zip(left, play.mixtures, strict=True))
                yield from rules(play._replace(mixtures=[changed.get(n, [(0, 1)]) for n in range(len(costs))]))
                return
        else:
            return
        priors.append(prior)
        left = rest
    yield tuple(priors)
