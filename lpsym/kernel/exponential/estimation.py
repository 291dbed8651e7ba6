"""Sufficiency, completeness and unbiased estimation in an exponential family of any size.

What is false at some size is refuted there, by its definition. `pairs` shows that a notion fails at every size.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ..argument import Hint, as_count
from ..cases import Space
from ..errors import Beyond, Rejected, Undefined, Unreadable, require
from ..expectation import mean_of
from ..experiments import statistic
from ..formulas import (
    Extended,
    Formula,
    Number,
    Variable,
    coefficients,
    is_polynomial_in,
    over,
    simplified,
    total,
    variables_of,
)
from ..functions import at_value, derivative
from ..scopes import Scope
from ..signs import NEGATIVE, POSITIVE, compare, has_sign, is_zero
from ..terms import Model, Term, unwrapped
from ..values import as_number
from .family import Family, is_rational_in
from .truncated import family_for

_MOST_DERIVATIVES = 100


def family_of(scope: Scope, term: Term, experiment: Term, *statistics: Term) -> Family:
    """Of all the variables in these terms. The experiment must report the totals, so it loses nothing."""
    family = family_for(Space.of_parameters(scope, term), experiment.randoms.union(*(x.randoms for x in statistics)))
    family.require_sufficient(experiment, "experiment")
    return family


def _reported_whole(term: Term) -> set[Term]:
    entries = term.args if (term := unwrapped(term)).op == "entries" else ()
    return {term} if term.op == "random" else set().union(*map(_reported_whole, entries))


def require_observed(family: Family, term: Term, experiment: Term) -> None:
    """A statistic must be a function of the experiment's outcome."""
    if not term.randoms <= _reported_whole(experiment):
        family.require_reduced(term, "reduced")


def sufficient(scope: Scope, term: Term) -> bool:
    """The factorisation criterion: the likelihood depends on the parameters only through the totals, so a statistic
    that determines them is sufficient."""
    reduction, experiment = term.args
    family = family_of(scope, term, experiment, reduction)
    family.require_sufficient(reduction, "sufficient")
    require_observed(family, reduction, experiment)
    return True


def minimal_sufficient(scope: Scope, term: Term) -> bool:
    """Lehmann and Scheffe (1950): two outcomes have proportional likelihoods exactly if their scores are the same. That
    is when their totals are, if the derivatives of the natural parameters are linearly independent."""
    reduction, experiment = term.args
    family = family_of(scope, term, experiment, reduction)
    family.require_sufficient(reduction, "sufficient")
    family.require_reduced(reduction, "reduced")
    if not (family.is_faithful or family.is_complete()):
        raise Beyond("the totals of the exponential family are not shown to be minimal")
    return True


def _require_complete(family: Family) -> None:
    if not family.is_complete():
        raise Beyond("the exponential family is not shown to have full rank")


def complete(scope: Scope, term: Term) -> bool:
    """A function of a complete statistic is complete."""
    family = family_for(Space.of_parameters(scope, term), term.args[0].randoms)
    family.require_reduced(term.args[0], "reduced")
    _require_complete(family)
    return True


def _require_finite_variance(family: Family, read: Callable[[Scope], Number]) -> None:
    """These families have all their moments, and a rational function of one count grows no faster than a power."""
    outer = set(family.space.scope.variables().values())

    def grows_slowly(drawn: Scope) -> bool:
        value = read(drawn)
        below = variables_of(value.denominator) - outer if isinstance(value, Formula) else ()
        return is_rational_in(value, variables_of(value) - outer) and len(below) < 2

    if not (family.is_finite or all(family.cases("growth", grows_slowly))):
        require_square(family, read)


def require_square(family: Family, read: Callable[[Scope], Number]) -> None:
    space = family.space
    space.cases("square", lambda at: mean_of(at, space.term, family.variables, lambda x: read(x) * read(x), "square"))


def umvue(scope: Scope, term: Term) -> bool:
    """Lehmann and Scheffe (1950): a function of a complete sufficient statistic that has a finite variance has the
    least variance among the statistics with its expectation."""
    estimator, experiment = term.args
    family = family_of(scope, term, experiment, estimator)
    _require_complete(family)
    family.cases("reduced", lambda drawn: as_number(family.reduced(drawn, estimator)))
    _require_finite_variance(family, lambda drawn: drawn.number(estimator))
    return True


class Estimating(NamedTuple):
    """The problem of the rule "unbiased"."""

    family: Family
    target: Callable[[Scope], Number]

    def estimator(self, hint: Hint) -> Callable[[Scope], Number]:
        """From a step: a term in the totals and the variables of the case, whose expectation must be the target."""
        family, space = self.family, self.family.space
        known = {Term("local", (), name, None): x.value for name, x in space.scope.variables().items()}
        model = Model(space.scope.context.model.names)
        try:
            formula = model.read(hint.get("estimator"), {name.text: name for name in (*known, *family.names)})
        except Unreadable as error:
            raise Rejected(f"an estimator cannot be read: {error}") from None
        require(
            not (formula.randoms or formula.reads or formula.bound or model.unknown_words),
            "an estimator may read only the totals",
        )

        def read(drawn: Scope) -> Number:
            totals = zip(family.names, family.totals(drawn), strict=True)
            return space.scope.with_values([*known.items(), *totals]).number(formula)

        def is_unbiased(case: Scope) -> bool:
            wanted = self.target(case)
            try:
                return is_zero(mean_of(case, space.term, family.variables, read, "estimator") - wanted)
            except Undefined as error:
                raise Rejected(f"an estimator has no expectation: {error}") from None

        space.require_everywhere("bias", is_unbiased, "the estimator is biased")
        return read

    def found(self) -> Callable[[Scope], Number]:
        space = self.family.space
        return space.scope.step("unbiased", space.term, self.estimator, self)


def rao_blackwell(scope: Scope, term: Term) -> Callable[[Scope], Number]:
    """Given a complete sufficient statistic, E(d | T) is the only function of T that has the expectation of d."""
    rule, given = term.args
    family = family_of(scope, term, given, rule)
    family.require_reduced(given, "reduced")
    _require_complete(family)
    read = statistic(rule)
    return Estimating(family, lambda at: mean_of(at, term, rule.randoms, lambda x: as_number(read(x)), "rule")).found()


def _estimating(scope: Scope, term: Term) -> Estimating:
    target, experiment, *within = term.args
    if within or target.randoms:
        raise Beyond("the kernel's theorems for any size take no range, and no random target")
    return Estimating(family_of(scope, term, experiment), lambda case: case.number(target))


def unbiased_estimator(scope: Scope, term: Term) -> Callable[[Scope], Number]:
    """The UMVUE, as in `umvue`."""
    problem = _estimating(scope, term)
    _require_complete(problem.family)
    read = problem.found()
    _require_finite_variance(problem.family, read)
    return read


def estimable(scope: Scope, term: Term) -> bool:
    """True by an estimator. False if the target lacks a property that every expectation has."""
    problem = _estimating(scope, term)
    family = problem.family
    family.space.cases("target", problem.target)

    def check(hint: Hint) -> bool:
        if "estimator" in hint:
            problem.estimator(hint)
            return True
        target = problem.target(family.interior)
        if "derivative" in hint:
            order = as_count(hint["derivative"], _MOST_DERIVATIVES)
            is_excluded = any(_is_no_polynomial(family, target, theta, order) for theta in family.parameters)
        else:
            is_excluded = _is_unbounded_at_the_least_rate(family, target)
        require(is_excluded, "the target is not shown to lack an unbiased estimator")
        return False

    return scope.step("unbiased", term, check, problem)


def _is_no_polynomial(family: Family, target: Number, theta: Variable, order: int) -> bool:
    """In a fixed number of trials whose chances are polynomials, each expectation is a polynomial of bounded degree.
    So is its derivative f of any order, and unless that vanishes, theta*f'/f tends to its degree as theta grows."""
    degrees = []
    for source in family.sources:
        trials, *chances = source.arguments
        if source.family not in ("binomial", "multinomial", "lookup") or not all(
            is_polynomial_in(x, theta) for x in chances
        ):
            return False
        draws = source.size if source.family == "binomial" and source.size is not None else 1
        degrees.append(draws * trials * max((k for x in chances for (k,) in coefficients(x, [theta])), default=0))
    try:
        for _ in range(order):
            target = derivative(target, theta)
        if is_zero(family.at_centre(target)):
            return False
        growth = simplified(over(theta.value * derivative(target, theta), target))
    except Undefined:
        return False
    if not is_rational_in(growth, family.parameters) or variables_of(growth).intersection(family.parameters) - {theta}:
        return False
    degree = _limit_at_infinity(growth, theta)
    return compare(degree, 0) < 0 or compare(degree, total(degrees) - order) > 0


def _limit_at_infinity(x: Number, theta: Variable) -> Extended:
    """Of a rational function. An infinite limit is given without its sign."""
    if not isinstance(x, Formula):
        return x
    (above, top), (below, bottom) = (
        next(
            ((k, c) for (k,), c in sorted(coefficients(part, [theta]).items(), reverse=True) if not is_zero(c)), (-1, 0)
        )
        for part in (x.numerator, x.denominator)
    )
    return math.inf if above > below else over(top, bottom) if above == below else 0


def _is_unbounded_at_the_least_rate(family: Family, target: Number) -> bool:
    """Let the one total have a least value. A smaller natural parameter raises no outcome's probability by a greater
    factor than that value's, which is bounded. So an expectation stays bounded as the natural parameter falls."""
    if len(family.parameters) != 1 or len(family.rows) != 1 or isinstance(family.ranges[0].low, float):
        return False
    (theta,), ((rate,),) = family.parameters, family.slopes
    end = (
        theta.interval.low
        if has_sign(rate, POSITIVE)
        else theta.interval.high
        if has_sign(rate, NEGATIVE)
        else math.inf
    )
    if isinstance(end, float) or not isinstance(target, Formula) or not is_rational_in(target, [theta]):
        return False
    return is_zero(at_value(target.denominator, theta, end)) and not is_zero(at_value(target.numerator, theta, end))


THEOREMS: dict[str, Callable[[Scope, Term], object]] = {
    "sufficient": sufficient,
    "minimal_sufficient": minimal_sufficient,
    "complete": complete,
    "umvue": umvue,
    "estimable": estimable,
    "rao_blackwell": rao_blackwell,
    "unbiased_estimator": unbiased_estimator,
}
