"""Blackwell's order (1953) and Le Cam's deficiency (1964). A garbling bounds the deficiency above, and a decision
problem bounds it below."""

from __future__ import annotations

from typing import NamedTuple

from .argument import Hint, as_list, canonical
from .cases import Space
from .decisions import chances_of_actions, read_rule
from .errors import Rejected, require
from .experiments import Experiment, View, observe
from .formulas import Number, over, total
from .functions import absolute, read_number
from .likelihoods import matrix_product
from .priors import Discrete
from .scopes import Meaning, Scope, once
from .signs import NONNEGATIVE, NONPOSITIVE, POSITIVE, has_sign
from .terms import Term
from .values import Value


class Comparison(NamedTuple):
    space: Space
    source: Experiment
    target: Experiment

    @staticmethod
    def of(scope: Scope, term: Term) -> Comparison:
        space = Space.of_parameters(scope, term)
        source, target = observe(space, None, *map(View.of, term.args))
        return Comparison(space, source.finite(), target.finite())

    def require_garbling(self, data: object, distance: Number) -> None:
        """The garbled source is within this total variation distance of the target, at every parameter value."""
        positions = {name: position for position, name in enumerate(self.target.names)}

        def position(name: object) -> Value:
            if canonical(name) not in positions:
                raise Rejected("a garbling gives something that is not an outcome of the second experiment")
            return positions[canonical(name)]

        garbling = read_rule(self.source, data, position)

        def is_close(case: Scope) -> bool:
            image = chances_of_actions(garbling, self.source.probabilities_at(case))
            gaps = (image.get(n, 0) - chance for n, chance in enumerate(self.target.probabilities_at(case)))
            return has_sign(total(map(absolute, gaps)) - 2 * distance, NONPOSITIVE)

        self.space.require_everywhere("distance", is_close, "the garbling misses the other experiment")

    def advantage(self, hint: Hint) -> Number:
        """By how much the target has the smaller Bayes risk, with losses in [0, 1]. No garbling comes closer than that.

        A garbling followed by the target's Bayes rule is a rule on the source, and loses at most the distance.
        """
        prior, variables = Discrete.read(self.space, hint.get("prior")), self.space.scope.variables()
        rows = as_list(hint.get("losses"), len(prior.states))
        losses = [[read_number(x, variables) for x in as_list(row, len(as_list(rows[0])))] for row in rows]
        is_bounded = all(has_sign(x * (1 - x), NONNEGATIVE) for row in losses for x in row)
        require(is_bounded and losses[0], "a decision problem needs actions, with losses in [0, 1]")
        weighted = [[weight * x for x in row] for weight, row in zip(prior.weights, losses, strict=True)]

        def bayes_risk(experiment: Experiment) -> Number:
            likelihoods = list(zip(*(state.values(experiment.probabilities_at) for state in prior.states), strict=True))
            return total(map(_least, matrix_product(likelihoods, weighted)))

        return over(bayes_risk(self.source) - bayes_risk(self.target), total(prior.weights))


def _least(numbers: list[Number]) -> Number:
    least = numbers[0]
    for x in numbers[1:]:
        least = over(least + x - absolute(least - x), 2)
    return least


def _more_informative(scope: Scope, term: Term) -> bool:
    """True by a garbling that gives the second experiment. False by a decision problem in which that does better."""
    comparison = Comparison.of(scope, term)

    def check(hint: Hint) -> bool:
        if "garbling" in hint:
            comparison.require_garbling(hint["garbling"], 0)
        else:
            is_better = has_sign(comparison.advantage(hint), POSITIVE)
            require(is_better, "the second experiment does no better in the decision problem")
        return "garbling" in hint

    return scope.step("garbling", term, check, comparison)


def _deficiency(scope: Scope, term: Term) -> Number:
    """A lower bound that some garbling attains is the least distance."""
    comparison = Comparison.of(scope, term)

    def check(hint: Hint) -> Number:
        value = comparison.advantage(hint) if "prior" in hint else 0
        comparison.require_garbling(hint.get("garbling"), value)
        return value

    return scope.step("garbling", term, check, comparison)


MEANINGS: dict[str, Meaning] = {"more_informative": once(_more_informative), "deficiency": once(_deficiency)}
