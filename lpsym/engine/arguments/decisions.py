"""Priors, rules, estimators, tests and garblings for the kernel, most of them from the engine's hints."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

from flint import fmpq, fmpq_mat

from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.points import places_of_extremes, points_where
from lpsym.engine.arguments.samples import sample_value
from lpsym.engine.arguments.translation import Translation, Unfit, by_outcome, is_named, names_of, unordered
from lpsym.kernel.argument import Hint, Question, announce
from lpsym.kernel.calculus import APPROACH
from lpsym.kernel.cases import Space
from lpsym.kernel.comparison import Comparison
from lpsym.kernel.decisions import Problem
from lpsym.kernel.errors import Undefined
from lpsym.kernel.estimation import Estimation
from lpsym.kernel.experiments import Experiment, View, observe
from lpsym.kernel.formulas import Formula, Interval, Number, Variable, over, total, write
from lpsym.kernel.functions import at_value, read_number
from lpsym.kernel.likelihoods import matrix_product
from lpsym.kernel.priors import Prior, finite
from lpsym.kernel.scopes import Scope
from lpsym.kernel.signs import POSITIVE, compare, has_sign
from lpsym.kernel.testing import Testing
from lpsym.kernel.values import Value, as_sequence, write_value


def _translated(search: Search, rule: str, translate: Callable[[Any], Hint]) -> Iterator[Hint]:
    for hint in search.from_engine(rule):
        with suppress(Unfit, KeyError):
            yield translate(hint)


def admissibility(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast(Problem, question.problem)
    words = Translation(problem.space.scope)

    def translate(hint: Any) -> Hint:
        if "better" in hint:
            return {"better": words.rule(problem.experiment, hint["better"])}
        return {"priors": [words.prior(problem.space, prior) for prior in hint["priors"]]}

    return _translated(search, "admissibility", translate)


def minimax(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast(Problem, question.problem)
    words = Translation(problem.space.scope)

    def translate(hint: Any) -> Hint:
        if "prior" in hint:
            return {"prior": words.prior(problem.space, hint["prior"])}
        return {"better": words.rule(problem.experiment, hint["better"]), "bound": words.written(hint["bound"])}

    return _translated(search, "minimax", translate)


def saddle(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast(Problem, question.problem)
    words = Translation(problem.space.scope)

    def translate(hint: Any) -> Hint:
        return {
            "prior": words.prior(problem.space, hint["prior"]),
            "minimax": words.rule(problem.experiment, hint["minimax"]),
        }

    return _translated(search, "saddle", translate)


def bayes_rule(question: Question, _: object) -> Iterator[Hint]:
    """At each outcome, the best of all actions, or of an interval's ends and stationary points."""
    problem, prior = cast(tuple[Problem, Prior], question.problem)
    scope, actions, experiment = problem.space.scope, problem.actions, problem.experiment
    if isinstance(actions, Interval):
        action, approach = Variable(scope.new_name("action+"), actions), Variable(APPROACH, Interval(0, 1))
        losses = prior.integrals(experiment.probabilities_at, lambda point: problem.losses(point, [action.value]))
        options = [_stationary_losses(finite(loss), action, approach) for (loss,) in losses]
    else:
        members = as_sequence(actions)
        losses = prior.integrals(experiment.probabilities_at, lambda point: problem.losses(point, members))
        options = [list(zip(members, map(finite, row), strict=True)) for row in losses]
    if all(options):
        best = [[[write_value(_least(own)), "1"]] for own in options]
        yield {"rule": [list(row) for row in zip(map(write_value, experiment.outcomes), best, strict=True)]}


def _stationary_losses(loss: Number, action: Variable, approach: Variable) -> list[tuple[Value, Number]]:
    places = (place[action] for place in places_of_extremes(loss, [action], approach))
    return [(x, at_value(loss, action, x)) for x in places if approach not in getattr(x, "symbols", ())]


def _least(options: Sequence[tuple[Value, Number]]) -> Value:
    best = options[0]
    for option in options[1:]:
        best = option if compare(option[1], best[1]) < 0 else best
    return best[0]


def estimator(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast(Estimation, question.problem)
    words, experiment = Translation(problem.space.scope), problem.experiment

    def translate(hint: Any) -> Hint:
        if "contrast" in hint:
            return {"contrast": words.weights(problem.space, hint["contrast"])}
        return {"estimator": by_outcome(experiment, map(write, words.statistic(experiment, hint["estimator"])))}

    def improve(hint: Any) -> Hint:
        best = _least_variance(experiment, words.statistic(experiment, hint["estimator"]))
        return {"estimator": by_outcome(experiment, map(write, best))}

    yield from _translated(search, "estimator", translate)
    if problem.space.term.op == "unbiased_estimator":
        yield from _translated(search, "estimator", improve)


def _least_variance(experiment: Experiment, values: Sequence[Number]) -> list[Number]:
    """Of the estimators with the expectation of this one, that with the least sum of variances at a point of each case.

    It is the UMVUE if there is one. By Lagrange's method, it is a combination of the rows of coordinates, divided by
    each outcome's total probability at those points.
    """
    rows = experiment.coordinates.rows
    weights = [total(map(sample_value, likelihood)) for likelihood in experiment.likelihoods]
    if any(isinstance(x, Formula) for row in (*rows, weights, values) for x in row) or not all(weights):
        raise Unfit
    basis = [list(map(over, row, weights)) for row in rows]
    announce(len(rows) ** 2 * len(weights) // 50)
    system = matrix_product(rows, list(zip(*basis, values, strict=True)))
    reduced, rank = fmpq_mat(cast(Any, system)).rref()
    multipliers: list[Number] = [0] * len(rows)
    for row in reduced.tolist()[:rank]:
        multipliers[row.index(fmpq(1))] = row[-1]
    return matrix_product([multipliers], basis)[0]


def multipliers(question: Question, search: Search) -> Iterator[Hint]:
    problem, case = cast(tuple[Testing, Scope], question.problem)
    words = Translation(case)
    yield from _translated(
        search, "power", lambda hint: {"multipliers": words.weights(problem.null, hint["multipliers"])}
    )
    yield {}


def power(question: Question, search: Search) -> Iterator[Hint]:
    problem, alternative = cast(tuple[Testing, Space], question.problem)
    words, variables = Translation(alternative.scope), alternative.scope.variables()

    def translate(hint: Any) -> Hint:
        return {
            "better": by_outcome(problem.experiment, map(write, words.statistic(problem.experiment, hint["better"])))
        }

    for hint in _translated(search, "power", translate):
        gains = [
            read_number(x, variables) - own for (_, x), own in zip(cast(Any, hint["better"]), problem.test, strict=True)
        ]
        found = points_where(alternative, lambda case: has_sign(problem.power(case, gains), POSITIVE))  # noqa: B023
        yield from ({**hint, "at": point} for point in found)
    yield {}


def garbling(question: Question, search: Search) -> Iterator[Hint]:
    space, source, target = cast(Comparison, question.problem)
    words = Translation(space.scope)
    named = {unordered(names_of(x)[0]): [write_value(x)] for x in target.outcomes}

    def outcomes(data: object) -> list[object]:
        name = words.value(data)
        if (key := unordered(name)) not in named:
            announce(len(target.outcomes))
            named[key] = [write_value(x) for x in target.outcomes if is_named(x, name)]
        if not named[key]:
            raise Unfit
        return named[key]

    def translate(hint: Any) -> Hint:
        found: dict[str, object] = {}
        if "garbling" in hint:
            found["garbling"] = words.rule(source, hint["garbling"], outcomes)
        if "prior" in hint:
            found["prior"] = words.weights(space, hint["prior"])
            found["losses"] = [list(map(words.written, row)) for row in hint["losses"]]
        return found

    yield from _translated(search, "garbling", translate)
    with suppress(Undefined, Unfit):
        # The engine needs no hint where the second experiment is a statistic of the first.
        (both,) = observe(space, "statistic", View.of(*space.term.args))
        pairs = zip(both.outcomes, both.statistics[0], strict=True)
        garbling = [[write_value(x), [[write_value(y), write(1)]]] for x, y in pairs]
        yield {"garbling": garbling}
        yield translate({"garbling": garbling})
