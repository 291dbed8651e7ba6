"""Comparing two rules by their risks, and the averages that improve on a rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, cast

from lpsym.engine.decisions.problem import once_a_case
from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Lookup, as_real, as_sequence, equal, written
from lpsym.engine.laws.experiment import Experiment, Outcome, View, observe, require_statistic
from lpsym.engine.laws.totals import with_totals
from lpsym.engine.numbers.symbolic import NEGATIVE, Real
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases, Likelihood, scaled
from lpsym.engine.statistics.findings import Statistic, Tabulated, fails, from_statistic, holds, require_defined, shown
from lpsym.engine.statistics.power_series import given_total
from lpsym.engine.statistics.sufficiency import keeps_apart, require_none_hidden
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, apply, numeral, subterms


def somewhere_negative(space: Space, function: Callable[[Scope], Real]) -> Scope | None:
    return space.find(lambda case: case.cell.holds(function(case), NEGATIVE))


def place_of(space: Space, point: Scope) -> dict[str, Value]:
    return {name.text: point[name] for name in space.unknowns}


class Gain(NamedTuple):
    """One risk less another, case by case."""

    cases: Cases
    values: Likelihood
    loses_at: Scope | None

    @staticmethod
    def of(space: Space, difference: Callable[[Scope], Real]) -> Gain:
        known = once_a_case(space, difference)
        scopes, values = zip(*space.cases(lambda case: (case, known(case))), strict=True)
        return Gain(Cases(space, scopes), values, somewhere_negative(space, known))

    @property
    def dominates(self) -> bool:
        return self.loses_at is None and not self.cases.vanishes(self.values)


def _crossings(space: Space, difference: Callable[[Scope], Real]) -> tuple[Value, ...]:
    """The values of the one parameter at which a gain gives way to a loss, or a loss to a gain."""
    (name,) = space.unknowns
    try:
        signs = space.cases(lambda case: (case, case.cell.sign(difference(case))))
    except Undecided:
        return ()
    changes = (case for (case, old), (_, new) in pairwise(pair for pair in signs if pair[1]) if old != new)
    return tuple(case.cell.interval.high if case.cell.depth else case[name] for case in changes)


def _gains(scope: Scope, space: Space, gap: Term, **facts: object) -> bool:
    def difference(case: Scope) -> Real:
        return as_real(evaluate(case, gap))

    gain = Gain.of(space, difference)
    facts["gain"] = shown(gain.cases, gain.values)
    if gain.dominates:
        return holds(
            scope, "dominates", "the risk is lower by {gain}, which is never negative and not always 0", **facts
        )
    if gain.loses_at is None:
        return fails(scope, "equal_risks", "the two risks are equal", {}, **facts)
    sentence = "the gain in risk is {gain}, which can be negative"
    if len(space.unknowns) == 1 and not scope.cell.depth and not gain.cases.are_points:
        if crossings := _crossings(space, difference):
            sentence += "; it changes sign at {crossings}"
        facts["crossings"] = crossings
    return fails(scope, "not_dominates", sentence, place_of(space, gain.loses_at), **facts)


def _less(left: Term, right: Term) -> Term:
    return apply("+", left, apply("negative", right))


@from_terms
def dominates_meaning(scope: Scope, better: Term, worse: Term, loss: Term) -> bool:
    for rule in (better, worse):
        require_statistic(rule)
    if any(term.op == "open" for term in subterms(better, worse)):
        # Only the difference can be known: it cancels at the outcomes that are not listed.
        gap = apply("E", _less(apply("call", loss, worse), apply("call", loss, better)))
    else:
        gap = _less(apply("risk", worse, loss), apply("risk", better, loss))
    return _gains(scope, Space.of_parameters(scope, gap), gap)


def average(cases: Cases, likelihoods: Sequence[Likelihood], values: Sequence[Value]) -> Real | None:
    """The expectation given that one of some outcomes occurs, if it is free of parameters."""
    terms = [scaled(as_real(value), likelihood) for value, likelihood in zip(values, likelihoods, strict=True)]
    return cases.ratio(cases.total(terms), cases.total(likelihoods))


def class_averages(cases: Cases, likelihoods: Sequence[Likelihood], values: Sequence[Value]) -> list[Value]:
    """At each outcome, the expectation given the minimal sufficient statistic."""
    classes, groups = cases.classes(likelihoods), dict[int, list[int]]()
    for position, number in enumerate(classes):
        groups.setdefault(number, []).append(position)
    means = {k: average(cases, [likelihoods[n] for n in own], [values[n] for n in own]) for k, own in groups.items()}
    # Within a class the likelihoods are proportional, so each average is free of the parameters.
    return [cast(Real, means[number]) for number in classes]


def _by_first_entry(outcome: Outcome) -> Outcome:
    entries = tuple(as_sequence(outcome.value))
    return Outcome(entries[0], outcome.likelihood, entries)


@from_statistic
def rao_blackwell_meaning(scope: Scope, rule: Term, statistic: Term) -> Statistic:
    for term in (rule, statistic):
        require_statistic(term)
    if found := given_total(Space.of_parameters(scope, rule, statistic), *with_totals(scope, rule, statistic)):
        # A total is averaged over only when a claim asks for it, so the rule is checked here at all of them.
        require_defined(scope, apply("*", numeral(0), rule))
        holds(scope, "given_total", "given their total, the counts are multinomial at every parameter value")
        return found
    joint = observe(scope, View(apply("entries", statistic, rule)))[0]
    pairs = Experiment(joint.cases, [_by_first_entry(x) for x in joint.outcomes])
    pairs = _apart_elsewhere(scope, rule, statistic) if joint.remainders else pairs
    levels = [[pairs.outcomes[n] for n in level] for level in pairs.levels]
    values, means = [level[0].statistics[0] for level in levels], list[Value]()
    for value, level in zip(values, levels, strict=True):
        mean = average(pairs.cases, [x.likelihood for x in level], [x.statistics[1] for x in level])
        if mean is None:
            raise Undefined(
                f"the average of {rule} given {statistic} = {written(value)} involves the parameter: "
                "condition on a sufficient statistic"
            )
        means.append(mean)
    sentence = "the averages are {rule}"
    if joint.remainders:
        sentence += ", and the rule stays as it is elsewhere"
    holds(scope, "rao_blackwell", sentence, rule=Lookup(values, means))
    if joint.remainders:
        return _amended(rule, [(values[n], means[n]) for n, level in enumerate(levels) if level[1:]])
    return Tabulated(Experiment(joint.cases, [level[0] for level in levels]), means)


def _apart_elsewhere(scope: Scope, rule: Term, statistic: Term) -> Experiment:
    """All that is drawn. Where that is not listed the statistic must tell it, so that nothing is averaged there."""
    drawn = apply("entries", *sorted(rule.randoms | statistic.randoms, key=lambda variable: variable.text))
    (whole,) = observe(scope, View(drawn, (statistic, rule)))
    if not (
        rule.randoms <= statistic.randoms and all(keeps_apart(whole, remainder, 0) for remainder in whole.remainders)
    ):
        raise Undecided("the statistic may merge outcomes that are not listed")
    return whole


def _amended(rule: Term, changes: Sequence[tuple[Value, Value]]) -> Statistic:
    """The rule, but for its values at some outcomes."""

    def at(drawn: Scope, outcome: Value) -> Value:
        found = next((new for own, new in changes if equal(drawn.cell, outcome, own)), None)
        return evaluate(drawn, rule) if found is None else found

    return at


def _averaged(
    scope: Scope, rule: Term, variable: Term, other_rule: Term, other: Term
) -> list[tuple[Experiment, list[Value]]]:
    left, right = observe(scope, View(variable, (rule,), by_counts=True), View(other, (other_rule,), by_counts=True))
    require_none_hidden(left, right)
    outcomes = [*left.outcomes, *right.outcomes]
    means = class_averages(left.cases, [x.likelihood for x in outcomes], [x.statistics[0] for x in outcomes])
    return [(left, means[: len(left.outcomes)]), (right, means[len(left.outcomes) :])]


@from_statistic
def averaged_rule_meaning(scope: Scope, *terms: Term) -> Statistic:
    experiment, means = _averaged(scope, *terms)[0]
    if not experiment.remainders:
        return Tabulated(experiment, means)
    pairs = zip(experiment.outcomes, means, strict=True)
    return _amended(terms[0], [(x.value, mean) for x, mean in pairs if x.statistics[0] != mean])


@from_terms
def averaging_dominates_meaning(
    scope: Scope, rule: Term, variable: Term, other_rule: Term, other: Term, loss: Term
) -> bool:
    orders = ((rule, variable, other_rule, other), (other_rule, other, rule, variable))
    gaps = [_less(apply("risk", own[0], loss), apply("risk", apply("averaged_rule", *own), loss)) for own in orders]
    gap = apply("/", apply("+", *gaps), numeral(2))
    rows = [
        (component, x.value, x.statistics[0], mean)
        for component, (experiment, means) in enumerate(_averaged(scope, *orders[0]), 1)
        for x, mean in zip(experiment.outcomes, means, strict=True)
        if x.statistics[0] != mean
    ]
    return _gains(scope, Space.of_parameters(scope, gap), gap, changes=rows)
