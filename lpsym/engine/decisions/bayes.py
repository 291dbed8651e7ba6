"""posterior and marginal."""

from __future__ import annotations

from lpsym.engine.decisions.priors import Stated, stated
from lpsym.engine.evaluation.compiler import conditional, evaluate, from_terms
from lpsym.engine.evaluation.listings import Listing, as_listing
from lpsym.engine.evaluation.scope import Scope, conjuncts
from lpsym.engine.evaluation.values import as_real, written
from lpsym.engine.laws.joint import expect
from lpsym.engine.numbers.cells import Extended
from lpsym.engine.numbers.factored import Weight, weight_product
from lpsym.engine.numbers.symbolic import Real, over
from lpsym.statements.errors import Undefined
from lpsym.statements.terms import Term, apply, subterms, with_parents


def _likelihood(case: Scope, data: Term) -> Weight:
    """P(data), in factors if one outcome of a binomial variable is meant."""
    events = conjuncts([data])
    if len(events) > 1 and sum(len(with_parents(event.randoms)) for event in events) == len(with_parents(data.randoms)):
        found: Weight = 1
        for event in events:
            found = found and weight_product(found, _likelihood(case, event))
        return found
    if not all(term.args[0].op == "binomial" for term in subterms(data) if term.op == "random"):
        return as_real(evaluate(case, apply("P", data)))
    holds = conditional(data)
    weights = as_listing(expect(case, data.randoms, lambda drawn: Listing([holds(drawn)], [1]))).merged()
    return weights.get(True, 0)


def _mass_of(given: Stated, data: Term) -> Extended:
    return given.prior.integral(given.space, lambda case: _likelihood(case, data), lambda _: 1)


def require_proper(mass: Extended) -> Real:
    if isinstance(mass, float):
        raise Undefined("the posterior is improper: use a prior with less mass near the ends")
    return mass


@from_terms
def posterior_meaning(scope: Scope, quantity: Term, data: Term, prior: Term) -> Real:
    given = stated(scope, prior, quantity, data)
    mass = require_proper(_mass_of(given, data))
    if scope.cell.is_zero(mass):
        raise Undefined("the data have probability zero under the prior")
    found = given.prior.integral(
        given.space, lambda case: _likelihood(case, data), lambda case: as_real(evaluate(case, quantity))
    )
    if isinstance(found, float):
        raise Undefined("the posterior expectation diverges")
    return over(found, mass)


@from_terms
def marginal_meaning(scope: Scope, data: Term, prior: Term) -> Real:
    given = stated(scope, prior, data)
    mass = given.whole if isinstance(given.whole, float) else given.prior.mass(given.space)
    if isinstance(mass, float):
        raise Undefined("the prior is improper, so there is no marginal probability")
    if given.whole is not None:
        if scope.cell.order(given.whole, 1):
            raise Undefined(f"the prior weights sum to {written(given.whole)}, not 1")
        if scope.cell.order(mass, 1):
            raise Undefined("the prior has mass outside the allowed values, and nothing is renormalised")
    return scope.cell.divide(require_proper(_mass_of(given, data)), mass)
