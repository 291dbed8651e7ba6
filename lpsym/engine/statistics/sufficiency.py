"""Proportional likelihoods, and the notions that rest on them."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_integer, as_real, equal
from lpsym.engine.laws.experiment import Experiment, Outcome, View, observe, observe_on
from lpsym.engine.laws.totals import by_total, with_totals
from lpsym.engine.laws.unlisted_outcomes import (
    OutcomesMove,
    has_placeholder,
    has_unknown_function,
    may_coincide,
    placeholders,
)
from lpsym.engine.numbers.factored import expanded
from lpsym.engine.numbers.symbolic import POSITIVE, Real, over
from lpsym.engine.sequential.sufficiency import recovers_counts
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases, Likelihood
from lpsym.engine.statistics.findings import Tabulated, contrast, fails, from_statistic, holds, quietly, shown
from lpsym.engine.statistics.moving_support import holds_among_possible, holds_on
from lpsym.engine.statistics.observations import identity
from lpsym.engine.statistics.proportional_tails import depth_to_meet, is_plain_count, tails_agree
from lpsym.statements.errors import Endless, Undecided
from lpsym.statements.terms import Term, apply, unwrapped

_MOST_MATCHED = 200
_MOST_COUNTS_LISTED = 3


@from_terms
def proportional_meaning(scope: Scope, left: Term, right: Term) -> bool:
    space = Space.of_parameters(scope, left, right)
    found = space.cases(lambda case: (case, as_real(evaluate(case, left)), as_real(evaluate(case, right))))
    scopes, first, second = zip(*found, strict=True)
    cases = Cases(space, scopes)
    facts = {"left": shown(cases, first), "right": shown(cases, second)}
    factor: Real | None = int(cases.vanishes(first)) if cases.vanishes(second) else cases.ratio(first, second)
    if factor is None:
        sentence = "the ratio of {left} to {right} depends on the parameter"
        return fails(scope, "not_proportional", sentence, contrast(cases, first, second), **facts)
    if not scope.cell.holds(factor, POSITIVE):
        return fails(scope, "not_proportional", "{left} is no positive multiple of {right}", {}, **facts)
    return holds(scope, "proportional", "the factor is {factor}", factor=factor, **facts)


def share(cases: Cases, one: Likelihood, other: Likelihood) -> Likelihood:
    """The probability of one outcome, given that it is one of two."""
    both = map(expanded, cases.total([one, other]))
    return tuple(over(expanded(own), whole) if whole != 0 else 0 for own, whole in zip(one, both, strict=True))


def _two_outcomes(experiment: Experiment, first: int, second: int) -> dict[str, object]:
    return {"outcome": experiment.outcomes[first].value, "other outcome": experiment.outcomes[second].value}


def merges_only_proportional(scope: Scope, experiment: Experiment) -> bool:
    cases, classes = experiment.cases, experiment.classes
    for first, *others in experiment.levels:
        for other in others:
            if classes[other] != classes[first]:
                one, two = (experiment.outcomes[n].likelihood for n in (first, other))
                return fails(
                    scope,
                    "not_sufficient",
                    "the statistic is {value} at both {outcome} and {other outcome}, and given one of the two the "
                    "first has probability {share}, which depends on the parameter",
                    _two_outcomes(experiment, first, other) | contrast(cases, one, two),
                    value=experiment.outcomes[first].statistics[0],
                    share=lambda: cases.term(share(cases, one, two)),  # noqa: B023
                )
    for remainder in experiment.remainders:
        rivals = [
            rival for rival in experiment.remainders if rival is remainder or not _is_copy(cases, remainder, rival)
        ]
        if not keeps_apart(Experiment(cases, experiment.outcomes, rivals), remainder, 0):
            raise Undecided("the statistic may merge outcomes that are not listed")
    return True


def _is_copy(cases: Cases, remainder: Outcome, other: Outcome) -> bool:
    """Whether the statistic pairs the outcomes of two remainders, as in a mixture of one experiment with itself."""
    is_alike = remainder.statistics == other.statistics and identity(remainder) == identity(other)
    # One placeholder can stand for two different functions of the unlisted outcomes.
    return (
        is_alike
        and not has_unknown_function(remainder.statistics)
        and cases.ratio(remainder.likelihood, other.likelihood) is not None
    )


def keeps_apart(experiment: Experiment, remainder: Outcome, statistic: int) -> bool:
    """True only if a statistic gives each outcome in a remainder a value that no other outcome has."""
    own = remainder.statistics[statistic]
    rivals = (
        other.statistics[statistic]
        for other in (*experiment.outcomes, *experiment.remainders)
        if other is not remainder
    )
    return (
        has_placeholder(remainder.value)
        and not (remainder.overlaps or has_unknown_function(remainder.value))
        and set(placeholders(remainder.value)) <= set(placeholders(own))
        and not any(may_coincide(experiment.cases.outer, own, rival) for rival in rivals)
    )


def _note_classes(scope: Scope, kind: str, sentence: str, experiment: Experiment) -> bool:
    cases = experiment.cases

    def table() -> list[tuple[object, ...]]:
        return [(x.value, x.statistics[0], cases.term(x.likelihood)) for x in experiment.outcomes[:40]]

    return holds(scope, kind, sentence, outcomes=table, count=len(experiment.outcomes), lumped=experiment.by_counts)


def _fails_beside_total(scope: Scope, statistic: Term, variable: Term) -> bool:
    """For many counts. What is sufficient for a sample is so for its pair with the total, which is quick to list."""
    sample = unwrapped(variable)
    if sample.op != "random" or statistic.randoms != {sample} or unwrapped(sample.args[0]).op != "iid":
        return False
    pair = apply("entries", statistic, apply("sum", variable))
    size = unwrapped(sample.args[0]).args[1]
    if with_totals(scope, pair) == (pair,) or as_integer(scope.cell, evaluate(scope, size)) <= _MOST_COUNTS_LISTED:
        return False
    with suppress(Undecided):
        if not merges_only_proportional(scope, observe(scope, View(pair, (statistic,)))[0]):
            return not fails(scope, "pooled", "these are outcomes of {pair}", {}, pair=pair)
    return False


def sufficient(scope: Scope, statistic: Term, variable: Term) -> bool:
    statistic, variable = by_total(scope, statistic, variable)
    if recovers_counts(scope, statistic, variable):
        return holds(scope, "stopped_counts", "the statistic gives the counts, and the rule is free of parameters")

    if _fails_beside_total(scope, statistic, variable):
        return False

    def test(experiment: Experiment) -> bool:
        sentence = "outcomes with the same value of the statistic have proportional likelihoods"
        return merges_only_proportional(scope, experiment) and _note_classes(scope, "sufficient", sentence, experiment)

    return holds_on(scope, [View(variable, (statistic,), by_counts=True)], test, at_a_time=2)


sufficient_meaning = from_terms(sufficient)


def require_none_hidden(*experiments: Experiment) -> None:
    """No outcome that these experiments leave out is proportional to any other."""
    remainders = [(experiment, remainder) for experiment in experiments for remainder in experiment.remainders]
    for experiment, remainder in remainders:
        listed = (likelihood for own in experiments for likelihood in own.likelihoods)
        if (
            remainders[1:]
            or not experiment.tail_is_minimal(remainder)
            or any(experiment.may_hide(remainder, own) for own in listed)
        ):
            raise Undecided("outcomes that are not listed may have proportional likelihoods")


def parts_none_proportional(scope: Scope, experiment: Experiment) -> bool:
    homes: dict[int, tuple[list[int], int]] = {}
    for level in experiment.levels:
        for position in level:
            home, first = homes.setdefault(experiment.classes[position], (level, position))
            if home is not level:
                sentence = "{outcome} and {other outcome} have proportional likelihoods, but the statistic parts them"
                return fails(scope, "not_minimal", sentence, _two_outcomes(experiment, first, position))
    return True


@from_terms
def minimal_sufficient_meaning(scope: Scope, statistic: Term, variable: Term) -> bool:
    statistic, variable = by_total(scope, statistic, variable)
    if _fails_beside_total(scope, statistic, variable):
        return False
    view = View(variable, (statistic,), by_counts=True)
    sentence = "the statistic merges two outcomes exactly when their likelihoods are proportional"
    try:
        (experiment,) = observe(scope, view)
    except Endless:
        if sufficient(scope, statistic, variable):
            raise
        return False
    except OutcomesMove:
        # Two outcomes with proportional likelihoods are possible at the same parameter values.
        return (
            holds_among_possible(scope, view, partial(parts_none_proportional, scope))
            and quietly(scope, lambda: sufficient(scope, statistic, variable))
            and holds(scope, "pointwise", sentence)
        )
    if len(experiment.remainders) == 1 and (size := len(experiment.outcomes)) < _MOST_MATCHED:
        # Far enough out to pass what the finite parts of a mixture can match.
        (experiment,), _ = observe_on(experiment.cases.space, [view], depth=size)
    if not (parts_none_proportional(scope, experiment) and merges_only_proportional(scope, experiment)):
        return False
    require_none_hidden(experiment)
    return _note_classes(scope, "minimal_sufficient", sentence, experiment)


@from_statistic
def minimal_statistic_meaning(scope: Scope, variable: Term) -> Tabulated:
    experiment = observe(scope, View(variable, by_counts=True))[0].require_finite()
    return Tabulated(experiment, [number + 1 for number in experiment.classes])


@from_terms
def likelihood_consistent_meaning(scope: Scope, rule: Term, variable: Term, other_rule: Term, other: Term) -> bool:
    views = View(variable, (rule,), by_counts=True), View(other, (other_rule,), by_counts=True)
    are_counts = all(is_plain_count(view.variable) for view in views)
    space = Space.of_parameters(scope, rule, variable, other_rule, other)
    (left, right), _ = observe_on(space, views, depth=depth_to_meet(views) if are_counts else 0)
    classes = left.cases.classes(left.likelihoods + right.likelihoods)
    reports: dict[int, dict[Value, Outcome]] = {}
    for number, outcome in zip(classes, left.outcomes, strict=False):
        reports.setdefault(number, {}).setdefault(outcome.statistics[0], outcome)
    for number, outcome in zip(classes[len(left.outcomes) :], right.outcomes, strict=True):
        for report, rival in reports.get(number, {}).items():
            if not equal(scope.cell, report, outcome.statistics[0]):
                return fails(
                    scope,
                    "not_likelihood_consistent",
                    "{outcome} and {other outcome} have proportional likelihoods, yet lead to {one} and {two}",
                    {"outcome": rival.value, "other outcome": outcome.value},
                    one=report,
                    two=outcome.statistics[0],
                )
    both_ways = (left, right), (right, left)
    if any(
        one.may_hide(remainder, own)
        for one, two in both_ways
        for remainder in one.remainders
        for own in two.likelihoods
    ) or (left.remainders and right.remainders and not (are_counts and tails_agree(views, (left, right)))):
        raise Undecided("outcomes that are not listed may have proportional likelihoods")
    return holds(scope, "likelihood_consistent", "the two agree on each pair of proportional outcomes")
