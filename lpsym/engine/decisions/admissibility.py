"""Bayes rules and admissibility. A rule is admissible by a sequence of priors, or not by a better rule."""

from __future__ import annotations

from collections.abc import Sequence

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.bayes import require_proper
from lpsym.engine.decisions.dominance import Gain
from lpsym.engine.decisions.hints import read_prior, read_rule
from lpsym.engine.decisions.priors import DiscretePrior, Prior, StateOfNature, stated
from lpsym.engine.decisions.problem import Least, Problem
from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.hints import read_list
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Numbering, RealInterval, written
from lpsym.engine.laws.unlisted_outcomes import OtherOutcome, Placeholder, has_placeholder, placeholders
from lpsym.engine.numbers.cells import LINE, between
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.statistics.findings import Tabulated, fails, from_statistic, holds, shown
from lpsym.statements.errors import Undecided, Undefined, require
from lpsym.statements.terms import Term, apply


def one_of_several(scope: Scope, cause: str, fix: str) -> None:
    """A construction that is not unique can be shown, but nothing can be claimed of it."""
    if not scope.context.showing:
        raise Undefined(f"{cause}: {fix}")
    holds(scope, "not_unique", "this is one choice, and there are others")


def some_place(least: Least) -> Value:
    place = least.places[0]
    return between(*place.interval[:2]) if type(place) is RealInterval else place


@from_statistic
def bayes_rule_meaning(scope: Scope, variable: Term, loss: Term, prior: Term, actions: Term) -> Tabulated:
    space, measure, _ = stated(scope, prior, variable, loss)
    problem = Problem(space, variable, loss, actions)
    outcomes = problem.outcomes
    for (mass,) in measure.integrals(space, outcomes.chances, lambda _: [1]):
        require_proper(mass)
    best = list(zip(outcomes.values, problem.best(measure), strict=True))
    for outcome, least in best:
        if not least.places:
            raise Undefined(f"there is no Bayes rule, since no action is best at {written(outcome)}")
    for outcome in [outcome for outcome, least in best if not least.is_unique][:1]:
        cause = f"the Bayes rule is not unique, with more than one best action at {written(outcome)}"
        one_of_several(scope, cause, "use show to see one, and write it out")
    rule = [some_place(least) for _, least in best]
    sentence = "{rule} has the least posterior loss at each outcome"
    holds(scope, "bayes_rule", sentence, rule=outcomes.table(rule), prior=measure.term)
    return Tabulated(outcomes.experiment, rule)


def unsettled(problem: Problem, prior: Prior, left: Sequence[int]) -> list[int] | None:
    """Those of these outcomes at which the rule's action ties with another. None if it is not always a best one."""
    best = list(zip(left, problem.best(prior, left), strict=True))
    if not all(least.is_at(problem.cell, problem.own[position]) for position, least in best):
        return None
    return [position for position, least in best if not least.is_unique]


def _covers(problem: Problem, priors: Sequence[Prior]) -> bool:
    """Whether each allowed value has mass of its own under some prior."""
    states = (state for prior in priors if isinstance(prior, DiscretePrior) for state in prior.states)
    support, cases = (
        Numbering((x.values for x in states if x.side is None), problem.cell),
        problem.outcomes.experiment.cases,
    )
    points = (StateOfNature.of(problem.space, case).values for case in cases.scopes)
    return cases.are_points and all(support.find(problem.cell, point) is not None for point in points)


def _require_sound_elsewhere(problem: Problem, risk: Term) -> None:
    """A better rule may leave the unlisted outcomes as they are, if the rule has actions there and a finite risk."""
    takes_any = type(problem.domain) is RealInterval and problem.domain.interval == LINE
    remainders = problem.outcomes.experiment.remainders
    for remainder in remainders:
        action = remainder.statistics[0]
        if not (takes_any if isinstance(action, Placeholder) else problem.allows(action)):
            raise Undecided("at outcomes that are not listed, the rule may leave the set of actions")
    # A rule that reports an arbitrary outcome has a risk that cannot be known, and is taken to have one.
    if not any(
        has_placeholder(remainder.statistics) and OtherOutcome in map(type, placeholders(remainder.value))
        for remainder in remainders
    ):
        problem.space.cases(lambda case: evaluate(case, risk))


@from_terms
def admissible_meaning(scope: Scope, rule: Term, variable: Term, loss: Term, actions: Term) -> bool:
    problem = Problem(Space.of_parameters(scope, rule, variable, loss), variable, loss, actions, rule, partly=True)
    experiment = problem.outcomes.experiment
    if experiment.remainders:
        _require_sound_elsewhere(problem, apply("risk", rule, loss))

    def by_better_rule(hint: Hint) -> bool:
        better = read_rule(problem, hint.get("better"))
        gain = Gain.of(problem.space, lambda case: problem.own_risk(case) - problem.risk(case, better))
        require(gain.dominates, "the other rule does not dominate")
        witness = {"better rule": problem.outcomes.rule_table(better)}
        sentence = "the rule {better rule} has a risk that is lower by {gain}"
        if experiment.remainders:
            sentence += ", if it follows this one elsewhere"
        return fails(scope, "inadmissible", sentence, witness, gain=shown(gain.cases, gain.values))

    def by_priors(hint: Hint) -> bool:
        # A rule that is nowhere worse must agree with this one wherever a prior leaves one best action. The next
        # prior then need only look at the other outcomes. On the support of each, the two risks are equal.
        experiment.require_finite()
        priors = [read_prior(problem.space, data) for data in read_list(hint["priors"])]
        left: Sequence[int] | None = range(len(problem.own))
        for prior in priors:
            left = unsettled(problem, prior, left) if left else left
            require(left is not None, "the rule is not Bayes for the prior")
        require(not left or _covers(problem, priors), "the priors leave ties, and miss some parameter values")
        sentence = "it is a Bayes rule" if left else "it is the only Bayes rule"
        sentence += " for the prior {prior}" if len(priors) == 1 else " for the priors {priors}, taken in turn"
        if left:
            sentence += ", and no parameter value is without mass"
        return holds(scope, "admissible", sentence, prior=priors[0].term, priors=lambda: [p.term() for p in priors])

    return scope.cell.advice.consult(
        "admissibility",
        problem,
        lambda hint: by_priors(hint) if "priors" in hint else by_better_rule(hint),
        "neither a prior that singles out the rule nor a better rule was found",
    )
