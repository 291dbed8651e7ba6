"""Proportional likelihoods, and the notions that rest on them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from .argument import Hint
from .cases import Space
from .errors import Beyond, Undefined
from .expectation import law_of
from .experiments import (
    Experiment,
    Rest,
    View,
    as_concrete,
    blocks_in,
    numbered,
    observe,
    partition,
    statistic,
    together,
)
from .formulas import Number
from .laws import Plan
from .likelihoods import Cases, Function, added, classes, combination
from .scopes import Meaning, Scope, once, selected, tabulated
from .signs import POSITIVE, has_sign
from .terms import Term, unwrapped
from .values import Lookup, Value, as_number, as_sequence, equal


def _proportional(scope: Scope, term: Term) -> bool:
    """Q1 = c*Q2 on the parameter space, for some c > 0 that is free of parameters."""
    space = Space.of_parameters(scope, term)
    scopes, left, right = zip(*space.cases(None, lambda case: (case, *map(case.number, term.args))), strict=True)
    cases = Cases(space, scopes)
    if cases.vanishes(right):
        return cases.vanishes(left)
    factor = cases.ratio(left, right)
    return factor is not None and has_sign(factor, POSITIVE)


def _experiment(scope: Scope, term: Term) -> Experiment:
    return observe(Space.of_parameters(scope, term), None, View.of(term.args[1], term.args[0]))[0]


class FactorsMayAgree(Beyond):
    """The statistic has a value on each path, but likelihoods with different factors may yet be proportional."""


@once
def by_factors(scope: Scope, term: Term) -> bool:
    """`sufficient` or `minimal_sufficient` for a sample, from the factors of its paths' likelihoods."""
    from .merging.path_likelihoods import path_classes
    from .merging.variables import Laws

    given, sample, plan = term.args[0], unwrapped(term.args[1]), Plan(merge=True)
    statistic(given)
    if sample.op != "random" or sample.args[0].randoms or not given.randoms <= {sample}:
        raise Beyond("the kernel merges paths only for a statistic of one sample")
    space, laws = Space.of_parameters(scope, term), Laws(plan, partial(law_of, plan=plan))
    case, *others = space.cases("factors", lambda case: case)
    if others or selected(case, sample.args[0])[1].op not in ("iid", "sequential", "process"):
        raise Beyond("the kernel merges paths only for a sample, on a parameter space that is one case")
    found = path_classes(case, Cases(space, [case]).varying(case), given, sample, laws)
    pairs = set(zip(numbered(found.statistics), found.likelihoods, strict=True))
    is_sufficient = len(pairs) == len({level for level, _ in pairs})
    if is_sufficient and term.op == "sufficient":
        return True
    # A factor with a constant may vanish at every parameter value, and then its paths are impossible.
    if not found.is_faithful:
        raise FactorsMayAgree(
            "the kernel tells likelihoods apart by their factors only if those are in the parameters alone"
        )
    return is_sufficient and len(pairs) == len(set(found.likelihoods))


def _if_merged(scope: Scope, term: Term) -> bool | None:
    def check(hint: Hint) -> bool | None:
        return by_factors(scope, term) if hint.get("merge") is True else None

    return scope.step("factors", term, check, (scope, term))


def _sufficient(scope: Scope, term: Term) -> bool:
    """The factorisation criterion (Fisher, 1922; Neyman, 1935): T is sufficient for a discrete X exactly if outcomes
    with the same value of T have proportional likelihoods. An unlisted outcome must have a value of T to itself."""
    if (merged := _if_merged(scope, term)) is not None:
        return merged
    experiment = _experiment(scope, term)
    (values,), cases = experiment.statistics, experiment.cases
    levels = partition(values)
    for level in levels:
        listed = [experiment.likelihoods[position] for position in level if experiment.is_listed(position)]
        if any(cases.ratio(likelihood, listed[0]) is None for likelihood in listed[1:]):
            return False
    for level in levels:
        for position in level:
            rests = blocks_in(experiment.outcomes[position], Rest)
            if rests and (len(level) > 1 or len(blocks_in(values[position], Rest)) < len(rests)):
                raise Beyond("the statistic may merge outcomes that are not listed")
    return True


def _minimal_sufficient(scope: Scope, term: Term) -> bool:
    """Lehmann and Scheffe (1950): T is minimal sufficient for a finite X exactly if it merges the outcomes with
    proportional likelihoods, and no others."""
    if (merged := _if_merged(scope, term)) is not None:
        return merged
    experiment = _experiment(scope, term).finite()
    numbers, levels = classes(experiment.coordinates), numbered(experiment.statistics[0])
    pairs = set(zip(numbers, levels, strict=True))
    if len(pairs) == len(set(levels)) > len(set(numbers)):
        # It is sufficient, but parts two outcomes that are shown to be proportional.
        return False
    experiment.coordinates.require_faithful()
    return len(pairs) == len(set(levels))


def _joint_classes(left: Experiment, right: Experiment) -> list[list[int]]:
    """The classes of proportional outcomes of two experiments. Those of the second are numbered after the first's."""
    coordinates = left.cases.coordinates([*left.finite().likelihoods, *right.finite().likelihoods])
    coordinates.require_faithful()
    return partition(classes(coordinates))


def _two_rules(scope: Scope, term: Term) -> list[Experiment]:
    rule, variable, other_rule, other = term.args[:4]
    return observe(Space.of_parameters(scope, term), None, View.of(variable, rule), View.of(other, other_rule))


def _likelihood_consistent(scope: Scope, term: Term) -> bool:
    """The two rules agree at each pair of outcomes, one of each experiment, with proportional likelihoods."""
    left, right = _two_rules(scope, term)
    reports, size = [*left.statistics[0], *right.statistics[0]], len(left.outcomes)
    groups = _joint_classes(left, right)
    return all(equal(reports[x], reports[y]) for group in groups for x in group for y in group if x < size <= y)


def _average(cases: Cases, likelihoods: Sequence[Function], values: Sequence[Value]) -> Number:
    """The expectation given that one of some outcomes occurs, which must be free of parameters."""
    mean = cases.ratio(combination([as_number(value) for value in values], likelihoods), added(likelihoods))
    if mean is None:
        raise Undefined("a conditional expectation involves the parameter")
    return mean


def averaged_rules(left: Experiment, right: Experiment) -> list[Number]:
    """At each outcome of either, the average of the two rules over its class in their half-and-half mixture."""
    groups = _joint_classes(left, right)
    likelihoods, values = [*left.likelihoods, *right.likelihoods], [*left.statistics[0], *right.statistics[0]]
    means = [_average(left.cases, [likelihoods[x] for x in group], [values[x] for x in group]) for group in groups]
    by_position = {x: mean for group, mean in zip(groups, means, strict=True) for x in group}
    return [by_position[x] for x in range(len(values))]


def _averaged_rule(scope: Scope, term: Term) -> Lookup:
    rule, variable, other_rule, other = term.args
    view = View.of(variable, rule)._replace(outcome=as_concrete(statistic(variable)))
    left, right = observe(Space.of_parameters(scope, term), None, view, View.of(other, other_rule))
    return Lookup(left.outcomes, averaged_rules(left, right)[: len(left.outcomes)])


def _rao_blackwell(scope: Scope, term: Term) -> Lookup:
    """E(d | T = t), at each possible t."""
    rule, given = term.args
    view = together(given, rule)
    (pairs,) = observe(Space.of_parameters(scope, term), None, view._replace(outcome=as_concrete(view.outcome)))
    conditions, values = zip(*map(as_sequence, pairs.finite().outcomes), strict=True)
    levels = partition(conditions)
    means = [_average(pairs.cases, [pairs.likelihoods[x] for x in own], [values[x] for x in own]) for own in levels]
    return Lookup([conditions[level[0]] for level in levels], means)


MEANINGS: dict[str, Meaning] = {
    "proportional": once(_proportional),
    "sufficient": once(_sufficient),
    "minimal_sufficient": once(_minimal_sufficient),
    "likelihood_consistent": once(_likelihood_consistent),
    "rao_blackwell": tabulated(_rao_blackwell, 1),
    "averaged_rule": tabulated(_averaged_rule, 1),
}
