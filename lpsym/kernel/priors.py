"""Priors, posterior expectations and marginal probabilities."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from .argument import announce, as_list, as_pairs
from .calculus import State
from .cases import Space
from .errors import Beyond, Undefined, require
from .expectation import law_of, mean_of, selected
from .formulas import (
    Extended,
    Interval,
    Number,
    Variable,
    coefficients,
    is_polynomial_in,
    over,
    simplified,
    substituted,
    total,
)
from .functions import read_number
from .laws import Plan
from .likelihoods import matrix_product
from .scopes import Meaning, Scope, once
from .signs import NONNEGATIVE, POSITIVE, compare, has_sign, is_zero
from .terms import Term, in_order, involved, is_distribution, parameters_among
from .values import Lookup, Value, as_number, as_outcome, as_sequence

Quantities: TypeAlias = Callable[[Scope], Sequence[Number]]


class Discrete(NamedTuple):
    """Positive weights on some states. They need not sum to 1."""

    states: Sequence[State]
    weights: Sequence[Number]

    @staticmethod
    def read(space: Space, data: object) -> Discrete:
        pairs, variables = as_pairs(data), space.scope.variables()
        weights = [read_number(weight, variables) for _, weight in pairs]
        require(weights and all(has_sign(weight, POSITIVE) for weight in weights), "a prior needs positive weights")
        return Discrete([State.read(space, state) for state, _ in pairs], weights)

    @property
    def mass(self) -> Extended:
        return total(self.weights)

    def integrals(self, first: Quantities, second: Quantities) -> Sequence[Sequence[Extended]]:
        """Of each of the first quantities times each of the second."""
        weighted = [[w * x for x in state.values(second)] for state, w in zip(self.states, self.weights, strict=True)]
        return matrix_product(list(zip(*(state.values(first) for state in self.states), strict=True)), weighted)


class Beta(NamedTuple):
    """The density proportional to p^(a - 1)*(1 - p)^(b - 1) on (0, 1). It is improper if a or b is 0."""

    point: Scope
    variable: Variable
    a: Number
    b: Number

    @staticmethod
    def on(space: Space, a: Number, b: Number) -> Beta:
        if len(space.unknowns) != 1 or not (has_sign(a, NONNEGATIVE) and has_sign(b, NONNEGATIVE)):
            raise Beyond("the kernel's beta prior is for one parameter, and has no negative shape")
        variable = Variable(space.scope.new_name("beta+"), Interval(0, 1))
        return Beta(space.allowed({space.unknowns[0]: variable.value}), variable, a, b)

    @property
    def mass(self) -> Extended:
        return math.inf if is_zero(self.a * self.b) else 1

    def integrals(self, first: Quantities, second: Quantities) -> Sequence[Sequence[Extended]]:
        others = second(self.point)
        return [[self._integral(x * y) for y in others] for x in first(self.point)]

    def _integral(self, integrand: Number) -> Extended:
        """The k-th moment is the product of (a + i)/(a + b + i) over i < k. A shape of 0 is raised to 1 by dividing the
        integrand by p or by 1 - p. If that leaves a remainder, the integral diverges at that end."""
        if not is_polynomial_in(integrand, self.variable):
            raise Beyond("the kernel integrates only polynomials against a beta prior")
        p, shapes, divergent = self.variable.value, [self.a, self.b], set[int]()
        for end, factor in enumerate((p, 1 - p)):
            if is_zero(shapes[end]):
                shapes[end], at_end = 1, substituted(integrand, self.variable, end)
                if sign := compare(at_end, 0):
                    divergent.add(sign)
                if not divergent:
                    integrand = over(integrand - at_end, factor)
        if len(divergent) > 1:
            raise Beyond("an integral diverges in both directions")
        if divergent:
            return divergent.pop() * math.inf
        by_degree, (a, b) = coefficients(integrand, [self.variable]), shapes
        (degree,) = max(by_degree, default=(0,))
        announce(10 * degree)
        top: Number = 0
        bottom: Number = 1
        for k in range(degree, -1, -1):
            bottom = simplified(bottom * (a + b + k))
            top = simplified(by_degree.get((k,), 0) * bottom + top * (a + k))
        return over(top, bottom)


Prior: TypeAlias = Discrete | Beta


def read_prior(space: Space, data: object) -> Prior:
    if not isinstance(data, dict):
        return Discrete.read(space, data)
    a, b = (read_number(shape, space.scope.variables()) for shape in as_list(data.get("beta"), 2))
    return Beta.on(space, a, b)


def finite(x: Extended) -> Number:
    if isinstance(x, float):
        raise Beyond("an integral against an improper prior diverges")
    return x


def stated_prior(space: Space, term: Term) -> tuple[Prior, Extended]:
    """A statement's prior, kept to the allowed values, and the mass that it had before."""
    own = parameters_among(involved(*space.term.args))
    if parameters_among(term.reads) or term.randoms or set(space.unknowns) != own:
        raise Beyond("a prior involves a parameter, or a condition ties its parameter to another")
    scope, term = selected(space.scope, term)
    if term.op == "beta":
        prior = Beta.on(space, *map(scope.number, term.args))
        return prior, prior.mass
    if is_distribution(term) and term.op != "lookup":
        law = law_of(scope, term, Plan())
        if law.remainders:
            raise Beyond("the kernel's priors are finite, or beta")
        table: Value = Lookup([as_outcome(x) for x in law.outcomes], law.probabilities)
    else:
        table = scope.value(term)
    if not isinstance(table, Lookup):
        raise Undefined("something else stands where a prior is needed")
    return _discrete(space, table), total(map(as_number, table.entries))


def _discrete(space: Space, table: Lookup) -> Discrete:
    names, states, weights = in_order(space.unknowns), [], []
    for key, weight in zip(table.keys, map(as_number, table.entries), strict=True):
        values = as_sequence(key) if len(names) > 1 else [key]
        if len(values) != len(names):
            raise Undefined("a key of a prior does not have one value for each parameter")
        point = space.scope.with_members(dict(zip(names, values, strict=True)))
        if not has_sign(weight, NONNEGATIVE):
            raise Undefined("a prior has a negative weight")
        if not is_zero(weight) and all(map(point.truth, space.conditions)):
            states.append(State(point, Variable("", Interval(0, 1))))
            weights.append(weight)
    if not states:
        raise Undefined("a prior gives no mass to the allowed values")
    return Discrete(states, weights)


def _likelihood(term: Term, data: Term) -> Quantities:
    return lambda at: [mean_of(at, term, data.randoms, lambda drawn: int(drawn.truth(data)), None)]


def _posterior(scope: Scope, term: Term) -> Number:
    """Bayes's theorem: the integral of quantity times likelihood, over that of the likelihood. Both must be finite."""
    quantity, data, prior = term.args
    measure, _ = stated_prior(Space.of_parameters(scope, term), prior)
    ((mass, weighted),) = measure.integrals(_likelihood(term, data), lambda at: [1, _wherever_defined(at, quantity)])
    if is_zero(finite(mass)):
        raise Undefined("the data have probability zero under the prior")
    return over(finite(weighted), finite(mass))


def _wherever_defined(scope: Scope, quantity: Term) -> Number:
    try:
        return scope.number(quantity)
    except Undefined:
        raise Beyond("a quantity is undefined at a value that the data may rule out") from None


def _marginal(scope: Scope, term: Term) -> Number:
    """Nothing is renormalised: the prior must have mass 1, all of it on allowed values."""
    data, prior = term.args
    measure, whole = stated_prior(Space.of_parameters(scope, term), prior)
    if compare(whole, 1) or compare(measure.mass, 1):
        raise Undefined("a marginal probability needs a prior with mass 1 on the allowed values")
    return finite(measure.integrals(_likelihood(term, data), lambda _: [1])[0][0])


MEANINGS: dict[str, Meaning] = {"posterior": once(_posterior), "marginal": once(_marginal)}
