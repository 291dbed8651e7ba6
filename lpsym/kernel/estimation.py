"""Completeness and unbiased estimation in a finite experiment, which are linear algebra on its likelihoods."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .argument import Hint, as_pairs
from .calculus import State
from .cases import Space
from .errors import Beyond, require
from .experiments import Experiment, Reader, View, as_concrete, observe, statistic
from .formulas import Extended, Interval, Number, total
from .functions import read_number
from .likelihoods import Coordinates, matrix_product, rank, weighted_sum
from .scopes import Meaning, Scope, once, tabulated
from .signs import NONNEGATIVE, POSITIVE, ZERO, compare, has_sign
from .terms import Term
from .values import FiniteSet, Lookup, Value, as_extended, as_number, as_sequence, contains


def _has_rank(coordinates: Coordinates, wanted: int) -> bool:
    coordinates.require_faithful()
    return rank(coordinates.rows) == wanted


def _complete(scope: Scope, term: Term) -> bool:
    """A T with finitely many values is complete exactly if their likelihoods are linearly independent."""
    view = View(term.args[0].randoms, as_concrete(statistic(term.args[0])))
    experiment = observe(Space.of_parameters(scope, term), None, view)[0].finite()
    return _has_rank(experiment.coordinates, len(experiment.outcomes))


def _has_least_variance(experiment: Experiment, values: Sequence[Number]) -> bool:
    """Lehmann and Scheffe (1950): in a finite experiment, d is a UMVUE exactly if its product with each estimator of
    zero is one too. That is when each coordinate's row, multiplied by d, is a combination of the rows."""
    coordinates = experiment.coordinates
    products = [[x * value for x, value in zip(row, values, strict=True)] for row in coordinates.rows]
    coordinates.require_faithful()
    own = rank(coordinates.rows)
    return own == len(values) or rank([*coordinates.rows, *products]) == own


def _umvue(scope: Scope, term: Term) -> bool:
    experiment = observe(Space.of_parameters(scope, term), None, View.of(term.args[1], term.args[0]))[0].finite()
    return _has_least_variance(experiment, [as_number(value) for value in experiment.statistics[0]])


@dataclass(frozen=True)
class Estimation:
    """A target, and at each outcome the closed interval in which an estimate of it must lie."""

    space: Space
    target: Term
    experiment: Experiment
    is_conservative: bool

    @staticmethod
    def of(scope: Scope, term: Term, outcome: Reader) -> Estimation:
        target, variable, *within = term.args
        if target.randoms:
            raise Beyond("the target of an estimator is random")
        variables = variable.randoms.union(*(each.randoms for each in within))
        space, ranges = Space.of_parameters(scope, term), [statistic(each) for each in within]
        view = View(variables, outcome, [lambda at: _ends(ranges[0](at)) if ranges else (-math.inf, math.inf)])
        return Estimation(space, target, observe(space, None, view)[0].finite(), term.op == "conservatively_estimable")

    @property
    def ranges(self) -> list[tuple[Extended, Extended]]:
        return [(as_extended(low), as_extended(high)) for low, high in map(as_sequence, self.experiment.statistics[0])]

    def estimator(self, data: object) -> list[Number]:
        """From a step. It must keep to the ranges, and have the target as its expectation, or at least the target."""
        values = [read_number(x, self.space.scope.variables()) for x in self.experiment.entries_of(as_pairs(data))]
        within = (contains(Interval(*ends, True, True), x) for x, ends in zip(values, self.ranges, strict=True))
        require(all(within), "the estimator leaves its range")

        def is_unbiased(case: Scope) -> bool:
            bias = weighted_sum(self.experiment.probabilities_at(case), values) - case.number(self.target)
            return has_sign(bias, NONNEGATIVE if self.is_conservative else ZERO)

        self.space.require_everywhere("bias", is_unbiased, "the estimator is biased")
        return values

    def rule_out(self, data: object) -> None:
        """Farkas's lemma: there is no estimator if, under some weights on states, the target sums to more than the
        expectation of any statistic within the ranges can. For a conservative one, no weight may be negative."""
        self.space.cases("target", lambda case: case.number(self.target))
        states = [State.read(self.space, state) for state, _ in as_pairs(data)]
        weights = [read_number(weight, self.space.scope.variables()) for _, weight in as_pairs(data)]
        require(states, "a contrast needs weights")
        require(not self.is_conservative or all(has_sign(x, NONNEGATIVE) for x in weights), "a weight is negative")
        (loads,) = matrix_product([weights], [state.values(self.experiment.probabilities_at) for state in states])
        most = []
        for load, (low, high) in zip(loads, self.ranges, strict=True):
            end = {-1: low, 0: 0, 1: high}[compare(load, 0)]
            require(not isinstance(end, float), "the contrast does not bound the expectation of a statistic")
            most.append(load * as_number(end))
        wanted = weighted_sum(weights, (state.values(lambda at: [at.number(self.target)])[0] for state in states))
        require(has_sign(wanted - total(most), POSITIVE), "the contrast does not rule out an estimator")


def _ends(values: Value) -> Value:
    if isinstance(values, FiniteSet) and len(as_sequence(values)) == 1:
        return as_number(values.members[0]), as_number(values.members[0])
    if isinstance(values, Interval):
        ends = (values.low, values.low_closed), (values.high, values.high_closed)
        if all(is_closed or isinstance(end, float) for end, is_closed in ends):
            return values.low, values.high
    raise Beyond("the kernel needs a range to be a closed interval or a single value")


def _estimable(scope: Scope, term: Term) -> bool:
    """True by an estimator. False by a contrast that rules one out."""
    problem = Estimation.of(scope, term, statistic(term.args[1]))

    def check(hint: Hint) -> bool:
        if "contrast" in hint:
            problem.rule_out(hint["contrast"])
            return False
        problem.estimator(hint.get("estimator"))
        return True

    return scope.step("estimator", term, check, problem)


def _unbiased_estimator(scope: Scope, term: Term) -> Lookup:
    """The UMVUE, or the only unbiased estimator within the ranges. There is no second one if the outcomes whose range
    is not a single value have linearly independent likelihoods."""
    problem = Estimation.of(scope, term, as_concrete(statistic(term.args[1])))
    experiment = problem.experiment

    def check(hint: Hint) -> Lookup:
        values = problem.estimator(hint.get("estimator"))
        free = [position for position, ends in enumerate(problem.ranges) if compare(*ends)]
        rows = [[row[position] for position in free] for row in experiment.coordinates.rows]
        is_only = not free or _has_rank(experiment.coordinates._replace(rows=rows), len(free))
        require(is_only or _has_least_variance(experiment, values), "the estimator is one of several, and not the best")
        return Lookup(experiment.outcomes, values)

    return scope.step("estimator", term, check, problem)


MEANINGS: dict[str, Meaning] = {
    "complete": once(_complete),
    "umvue": once(_umvue),
    "estimable": once(_estimable),
    "conservatively_estimable": once(_estimable),
    "unbiased_estimator": tabulated(_unbiased_estimator, 1),
}
