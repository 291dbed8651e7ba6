"""The engine's priors, rules, estimators, tests and garblings, put in the kernel's terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from flint import fmpq

from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.points import places_of_extremes, points_where
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.calculus import APPROACH
from lpsym.kernel.cases import Space
from lpsym.kernel.comparison import Comparison
from lpsym.kernel.decisions import Problem
from lpsym.kernel.errors import Beyond, Undefined, Unreadable
from lpsym.kernel.estimation import Estimation
from lpsym.kernel.experiments import Experiment, Paths, View, observe
from lpsym.kernel.formulas import Interval, Number, Variable, write
from lpsym.kernel.functions import at_value, read_number
from lpsym.kernel.priors import Prior, finite
from lpsym.kernel.scopes import Scope
from lpsym.kernel.signs import POSITIVE, Unsettled, compare, has_sign
from lpsym.kernel.terms import in_order
from lpsym.kernel.testing import Testing
from lpsym.kernel.values import Value, as_number, as_sequence, equal, is_plain, write_value

_NEAR = fmpq(1, 1000)
"""How far along its line a limit is approached from, so that no case changes on the way."""


class _Unfit(Exception):
    """The hint was found for another problem."""


@dataclass(frozen=True)
class _Translation:
    """The engine writes a value as a term in the constants, and a sample that it keeps in part by its counts."""

    scope: Scope

    def value(self, data: object) -> Value:
        try:
            return self.scope.value(self.scope.context.model.read(data))
        except Unsettled:
            raise
        except (Beyond, Undefined, Unreadable):
            raise _Unfit from None

    def written(self, data: object) -> object:
        return data if isinstance(data, str) else write_value(self.value(data))

    def weights(self, space: Space, pairs: Any) -> object:
        return [[self._state(space, *points), self.written(weight)] for points, weight in pairs]

    def _state(self, space: Space, point: Sequence[object], side: Sequence[object] | None = None) -> object:
        if len(point) != len(space.unknowns):
            raise _Unfit
        t = Variable(space.scope.new_name(APPROACH), Interval(0, 1)).value
        values = [
            a if a == b else as_number(a) + t * _NEAR * (as_number(b) - as_number(a))
            for a, b in zip(map(self.value, point), map(self.value, side or point), strict=True)
        ]
        return {name.text: write_value(x) for name, x in zip(in_order(space.unknowns), values, strict=True)}

    def prior(self, space: Space, data: Any) -> object:
        return {"beta": list(map(self.written, data["beta"]))} if isinstance(data, dict) else self.weights(space, data)

    def table(self, experiment: Experiment, pairs: Any, entry: Callable[[Any], object]) -> object:
        given = {_unordered(self.value(name)): data for name, data in pairs}
        # The name of a set of paths may come with the value of a statistic on it.
        given |= {
            name[0]: data for name, data in given.items() if type(name) is tuple and name and name[0] not in given
        }
        rows = []
        for position, outcome in enumerate(experiment.outcomes):
            statistics = [own[position] for own in experiment.statistics]
            names = [_unordered(name) for own in _names(outcome) for name in ((own, *statistics), own)]
            found = next((name for name in names if name in given), None)
            if found is None and not is_plain(outcome):
                found = next((name for name in given if type(name) is not frozenset and equal(name, outcome)), None)
            if found is None:
                raise _Unfit
            rows.append([write_value(outcome), entry(given[found])])
        return rows

    def rule(self, experiment: Experiment, pairs: Any, action: Callable[[object], object] | None = None) -> object:
        def choice(entry: Any) -> object:
            return [[(action or self.written)(taken), self.written(share)] for taken, share in entry]

        return self.table(experiment, pairs, choice)


def _names(outcome: Value) -> list[Value]:
    """What the engine may call an outcome: itself, or its counts."""
    if isinstance(outcome, Paths) and outcome.sample and outcome.sample.counts is not None:
        return [tuple(outcome.sample.counts)]
    if type(outcome) is not tuple:
        return [outcome]
    return [tuple(_names(entry)[0] for entry in outcome), tuple(Counter(outcome).items())]


def _unordered(name: Value) -> Any:
    """Pairs of a draw and its count, which may come in any order, as a set."""
    if type(name) is not tuple:
        return name
    is_counts = name and all(type(pair) is tuple and len(pair) == 2 and type(pair[1]) is int for pair in name)
    are_distinct = is_counts and len({cast(tuple[Value], pair)[0] for pair in name}) == len(name)
    return frozenset(name) if are_distinct else tuple(map(_unordered, name))


def _translated(search: Search, rule: str, translate: Callable[[Any], Hint]) -> Iterator[Hint]:
    for hint in search.from_engine(rule):
        with suppress(_Unfit, KeyError):
            yield translate(hint)


def admissibility(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast(Problem, question.problem)
    words = _Translation(problem.space.scope)

    def translate(hint: Any) -> Hint:
        if "better" in hint:
            return {"better": words.rule(problem.experiment, hint["better"])}
        return {"priors": [words.prior(problem.space, prior) for prior in hint["priors"]]}

    return _translated(search, "admissibility", translate)


def minimax(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast(Problem, question.problem)
    words = _Translation(problem.space.scope)

    def translate(hint: Any) -> Hint:
        if "prior" in hint:
            return {"prior": words.prior(problem.space, hint["prior"])}
        return {"better": words.rule(problem.experiment, hint["better"]), "bound": words.written(hint["bound"])}

    return _translated(search, "minimax", translate)


def saddle(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast(Problem, question.problem)
    words = _Translation(problem.space.scope)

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
    words = _Translation(problem.space.scope)

    def translate(hint: Any) -> Hint:
        if "contrast" in hint:
            return {"contrast": words.weights(problem.space, hint["contrast"])}
        return {"estimator": words.table(problem.experiment, hint["estimator"], words.written)}

    return _translated(search, "estimator", translate)


def multipliers(question: Question, search: Search) -> Iterator[Hint]:
    problem, case = cast(tuple[Testing, Scope], question.problem)
    words = _Translation(case)
    yield from _translated(
        search, "power", lambda hint: {"multipliers": words.weights(problem.null, hint["multipliers"])}
    )
    yield {}


def power(question: Question, search: Search) -> Iterator[Hint]:
    problem, alternative = cast(tuple[Testing, Space], question.problem)
    words, variables = _Translation(alternative.scope), alternative.scope.variables()
    for hint in _translated(
        search, "power", lambda hint: {"better": words.table(problem.experiment, hint["better"], words.written)}
    ):
        gains = [
            read_number(x, variables) - own for (_, x), own in zip(cast(Any, hint["better"]), problem.test, strict=True)
        ]
        found = points_where(alternative, lambda case: has_sign(problem.power(case, gains), POSITIVE))  # noqa: B023
        yield from ({**hint, "at": point} for point in found)
    yield {}


def garbling(question: Question, search: Search) -> Iterator[Hint]:
    space, source, target = cast(Comparison, question.problem)
    words = _Translation(space.scope)
    outcomes = {_unordered(name): write_value(x) for x in target.outcomes for name in reversed(_names(x))}

    def translate(hint: Any) -> Hint:
        found: dict[str, object] = {}
        if "garbling" in hint:
            found["garbling"] = words.rule(
                source, hint["garbling"], lambda name: outcomes[_unordered(words.value(name))]
            )
        if "prior" in hint:
            found["prior"] = words.weights(space, hint["prior"])
            found["losses"] = [list(map(words.written, row)) for row in hint["losses"]]
        return found

    yield from _translated(search, "garbling", translate)
    with suppress(Undefined):
        # The engine needs no hint where the second experiment is a statistic of the first.
        (both,) = observe(space, "statistic", View.of(*space.term.args))
        pairs = zip(both.outcomes, both.statistics[0], strict=True)
        yield {"garbling": [[write_value(x), [[write_value(y), write(1)]]] for x, y in pairs]}
