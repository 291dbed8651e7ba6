"""Most powerful tests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .argument import Hint, as_pairs
from .calculus import State, supremum
from .cases import Space
from .errors import require
from .experiments import Experiment, View, observe
from .formulas import Number, total
from .functions import absolute, read_number
from .likelihoods import matrix_product, weighted_sum
from .scopes import Meaning, Scope, once
from .signs import NONNEGATIVE, POSITIVE, has_sign
from .terms import Term
from .values import as_number, as_probability


@dataclass(frozen=True)
class Testing:
    """A test is its chance of rejecting at each outcome."""

    experiment: Experiment
    test: Sequence[Number]
    null: Space
    size: Number

    def power(self, point: Scope, test: Sequence[Number]) -> Number:
        return weighted_sum(self.experiment.probabilities_at(point), test)

    def require_best(self, case: Scope, hint: Hint) -> None:
        """Neyman and Pearson (1933), with a multiplier on each of some states of the null. A test of at most this size
        has a power of at most size*(the sum of the multipliers) + (the sum over outcomes of the positive part of the
        alternative's probability less the weighted null's). The given test must reach that."""
        pairs = as_pairs(hint.get("multipliers", []))
        states = [State.read(self.null, state) for state, _ in pairs]
        multipliers = [read_number(multiplier, case.variables()) for _, multiplier in pairs]
        require(all(has_sign(x, NONNEGATIVE) for x in multipliers), "a multiplier is negative")
        rows = [self.experiment.probabilities_at(case), *(x.values(self.experiment.probabilities_at) for x in states)]
        (excesses,) = matrix_product([[1, *(-x for x in multipliers)]], rows)
        doubled_bound = 2 * self.size * total(multipliers) + total(x + absolute(x) for x in excesses)
        is_reached = has_sign(2 * self.power(case, self.test) - doubled_bound, NONNEGATIVE)
        require(is_reached, "the test falls short of the power that the multipliers allow")

    def require_beaten(self, point: Scope, data: object) -> None:
        """Another test has at most this size on the null, and more power at this point."""
        variables = self.null.scope.variables()
        better = [read_number(x, variables) for x in self.experiment.entries_of(as_pairs(data))]
        require(all(has_sign(x * (1 - x), NONNEGATIVE) for x in better), "a chance of rejecting is not in [0, 1]")
        self.null.require_everywhere(
            "size",
            lambda at: has_sign(self.size - self.power(at, better), NONNEGATIVE),
            "the other test has a greater size",
        )
        gain = self.power(point, better) - self.power(point, self.test)
        require(has_sign(gain, POSITIVE), "the other test has no more power")


def _most_powerful(scope: Scope, term: Term) -> bool:
    """True by multipliers on each case of the alternative. False by a better test at one point of it."""
    rule, variable, null_hypothesis, alternative_hypothesis = term.args
    space = Space.of_parameters(scope, term)
    null, alternative = space.given([null_hypothesis]), space.given([alternative_hypothesis])
    experiment = observe(space, None, View.of(variable, rule))[0].finite()
    test = [as_probability(value) for value in experiment.statistics[0]]
    size = as_number(supremum(null, lambda case: weighted_sum(experiment.probabilities_at(case), test)))
    problem = Testing(experiment, test, null, size)

    def on_case(case: Scope) -> None:
        case.step("multipliers", term, lambda hint: problem.require_best(case, hint), (problem, case))

    def check(hint: Hint) -> bool:
        if hint:
            problem.require_beaten(alternative.point(hint.get("at")), hint.get("better"))
        else:
            alternative.cases("alternative", on_case)
        return not hint

    return scope.step("power", term, check, (problem, alternative))


MEANINGS: dict[str, Meaning] = {"most_powerful": once(_most_powerful)}
