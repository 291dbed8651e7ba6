"""Tests, Bayes rules and information in an exponential family of any size, with one parameter."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..argument import Hint
from ..calculus import supremum
from ..cases import Space
from ..errors import Beyond, require
from ..expectation import mean_of, risk
from ..experiments import statistic
from ..formulas import Extended, Interval, Number, Variable, coefficients, is_polynomial_in, over, whole_power
from ..functions import at_value, read_number
from ..priors import Discrete, Prior, finite, read_prior, stated_prior
from ..scopes import Scope
from ..signs import NONNEGATIVE, compare, has_sign, is_zero
from ..terms import Term, involved, parameters_among
from ..values import as_number, as_probability, contains
from .estimation import family_of
from .family import Family


def _only_parameter(family: Family) -> Variable:
    if len(family.parameters) != 1:
        raise Beyond("this theorem for any size needs one parameter")
    return family.parameters[0]


def _require_inside(parameter: Variable, value: Extended) -> None:
    if not compare(parameter.interval.low, value) < 0 < compare(parameter.interval.high, value):
        raise Beyond(f"this theorem for any size needs a value of {parameter.name} inside its interval")


def fisher_information(scope: Scope, term: Term) -> Number:
    """The expected square of the score, inside the parameter's domain. A sufficient statistic has all of it."""
    (experiment,), names = term.args, list(parameters_among(involved(*term.args)))
    family = Family(Space.of(scope, term, names, []), experiment.randoms)
    family.require_sufficient(experiment, "experiment")
    theta, value = _only_parameter(family), scope.number(names[0])
    _require_inside(theta, value)

    def square(drawn: Scope) -> Number:
        return whole_power(family.scores(family.totals(drawn))[0], 2)

    return at_value(mean_of(family.interior, term, family.variables, square, None), theta, value)


def most_powerful(scope: Scope, term: Term) -> bool:
    """Karlin and Rubin (1956). Let the natural parameter be monotone, and let a test reject on one side of a threshold
    for the total and accept on the other. Its power is then monotone, so its size is its power at the end of the null,
    which by continuity bounds that of each rival there. By Neyman and Pearson (1933) it is most powerful beyond it."""
    rule, experiment, null, alternative = term.args
    family = family_of(scope, term, experiment, rule)
    theta, space = _only_parameter(family), family.space
    if len(family.rows) != 1:
        raise Beyond("the likelihood ratio is not monotone in one total")
    direction = 1 if compare(family.slopes[0][0], 0) > 0 else -1

    def check(hint: Hint) -> bool:
        threshold, side = read_number(hint.get("at"), scope.variables()), 1 if hint.get("rejects") == "above" else -1

        def is_one_sided(drawn: Scope) -> bool:
            chance = as_probability(family.reduced(drawn, rule))
            beyond = compare(drawn.number(family.names[0]), threshold) * side
            return beyond == 0 or is_zero(chance - int(beyond > 0))

        def outward(case: Scope) -> Number:
            return side * direction * case.number(space.unknowns[0])

        require(all(family.cases("test", is_one_sided)), "the test does not reject on one side of the threshold")
        end = supremum(space.given([null]), outward, side)
        _require_inside(theta, end * side * direction)
        space.given([alternative]).require_everywhere(
            "alternative",
            lambda case: has_sign(outward(case) - as_number(end), NONNEGATIVE),
            "the alternative does not lie beyond the null, on the side where the test rejects",
        )
        return True

    return scope.step("threshold", term, check, (family, rule))


class Quadratic(NamedTuple):
    """A decision problem whose loss is a polynomial of degree 2 in a real action."""

    family: Family
    loss: Term
    actions: Interval

    @staticmethod
    def of(family: Family, loss: Term, actions: Term) -> Quadratic:
        domain = statistic(actions)(family.space.scope)
        _only_parameter(family)
        if loss.randoms or actions.randoms or not isinstance(domain, Interval) or compare(domain.low, domain.high) >= 0:
            raise Beyond("this theorem for any size needs an interval of actions, and a loss that is not random")
        return Quadratic(family, loss, domain)

    def coefficients(self, point: Scope) -> tuple[Number, Number, Number]:
        """Of the action's square, of the action, and of 1."""
        action = Variable(point.new_name("action+"), self.actions)
        loss = as_number(point.call(self.loss, action.value))
        terms = coefficients(loss, [action]) if is_polynomial_in(loss, action) else {}
        if max(terms, default=None) != (2,):
            raise Beyond("this theorem for any size needs a loss that is quadratic in the action")
        return terms[(2,)], terms.get((1,), 0), terms.get((0,), 0)

    def posterior(self, prior: Prior, drawn: Scope, quantities: Callable[..., Sequence[Number]]) -> Sequence[Extended]:
        """But for a positive factor, the integrals of some functions of the loss's coefficients.

        The prior is on allowed values, so it lies in the one region that they fill.
        """
        if isinstance(prior, Discrete):
            raise Beyond("this theorem for any size needs a beta or gamma prior")
        (theta,) = self.family.parameters
        score = self.family.scores(self.family.totals(drawn))[0]
        return prior.posterior(score, theta, lambda point: quantities(*self.coefficients(point)))

    def require_only_bayes_rule(self, prior: Prior, rule: Term) -> None:
        """At each outcome, every other action must have a greater posterior loss, which may be infinite."""

        def is_best(drawn: Scope) -> bool:
            action = as_number(self.family.reduced(drawn, rule))
            if not contains(self.actions, action):
                raise Beyond("a rule may take a value outside the actions")
            square, linear = self.posterior(prior, drawn, lambda a, b, _: [a, b + 2 * a * action])
            return not isinstance(linear, float) and (
                square == math.inf or (compare(square, 0) > 0 and is_zero(linear))
            )

        if not self.family.is_finite:
            raise Beyond("this theorem for any size needs finitely many outcomes")
        require(all(self.family.cases("bayes", is_best)), "the rule is not Bayes for the prior")


def bayes_rule(scope: Scope, term: Term) -> Callable[[Scope], Number]:
    """The posterior must be proper, and its loss finite. That is then a parabola, which is least at its vertex."""
    experiment, loss, stated, actions = term.args
    problem = Quadratic.of(family_of(scope, term, experiment), loss, actions)
    prior, _ = stated_prior(problem.family.space, stated)

    def vertex(drawn: Scope) -> Number:
        _, square, linear, _ = map(finite, problem.posterior(prior, drawn, lambda *own: [1, *own]))
        if compare(square, 0) <= 0 or not contains(problem.actions, over(-linear, 2 * square)):
            raise Beyond("the posterior loss is not least at a stationary point")
        return over(-linear, 2 * square)

    problem.family.cases("bayes", vertex)
    return vertex


def admissible_or_minimax(scope: Scope, term: Term) -> bool:
    """With finitely many outcomes, the only Bayes rule for a prior is admissible: any other has a greater average risk
    (Wald, 1950). If the prior is proper and the risk never exceeds its average, the rule is minimax too (Hodges and
    Lehmann, 1950)."""
    rule, experiment, loss, actions = term.args
    problem = Quadratic.of(family_of(scope, term, experiment, rule), loss, actions)
    space = problem.family.space
    space.cases("defined", lambda case: risk(case, term, rule, loss))

    def check(hint: Hint) -> bool:
        prior = read_prior(space, hint.get("prior"))
        problem.require_only_bayes_rule(prior, rule)
        if term.op == "minimax":
            ((average,),) = prior.integrals(lambda point: [risk(point, term, rule, loss)], lambda _: [1])
            bound = over(finite(average), finite(prior.mass))
            complaint = "the rule's risk exceeds the Bayes risk of the prior"
            space.require_everywhere(
                "bound", lambda at: has_sign(bound - risk(at, term, rule, loss), NONNEGATIVE), complaint
            )
        return True

    return scope.step("conjugate", term, check, (problem, rule))


THEOREMS: dict[str, Callable[[Scope, Term], object]] = {
    "fisher_information": fisher_information,
    "most_powerful": most_powerful,
    "bayes_rule": bayes_rule,
    **dict.fromkeys(("admissible", "minimax"), admissible_or_minimax),
}
