"""Priors, posterior expectations and marginal probabilities."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from .argument import announce, as_list, as_pairs
from .calculus import State
from .cases import Space
from .errors import Beyond, Undefined, require
from .expectation import law_of, probability_of, selected
from .formulas import (
    Extended,
    Formula,
    Interval,
    Number,
    Variable,
    coefficients,
    is_polynomial_in,
    over,
    product,
    simplified,
    slope,
    substituted,
    symbols_of,
    total,
    variables_of,
    whole_power,
)
from .functions import derivative, divide, exp, factorial, power, read_number
from .laws import Plan
from .likelihoods import matrix_product
from .scopes import Meaning, Scope, once
from .signs import NONNEGATIVE, POSITIVE, compare, has_sign, is_zero
from .terms import Term, applied, in_order, involved, is_distribution, parameters_among
from .values import Lookup, Value, as_number, as_outcome, as_sequence, contains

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

    def posterior(self, score: Number, parameter: Variable, quantities: Quantities) -> Sequence[Extended]:
        """But for a positive factor, the integrals of some quantities times a likelihood that has this score."""
        return self._updated(*beta_exponents(score, parameter)).integrals(lambda _: [1], quantities)[0]

    def _updated(self, i: Number, j: Number) -> Beta:
        if not (has_sign(self.a + i, NONNEGATIVE) and has_sign(self.b + j, NONNEGATIVE)):
            raise Beyond("an integral against a beta prior may diverge")
        return self._replace(a=self.a + i, b=self.b + j)

    def _integral(self, integrand: Number) -> Extended:
        """By conjugacy: a factor p^i*(1 - p)^j adds i and j to the shapes, and changes the normalising constant."""
        if not isinstance(integrand, Formula) or is_polynomial_in(integrand, self.variable):
            return self._of_polynomial(integrand)
        p, parts = self.variable.value, []
        for factor, polynomial in _by_functions(integrand, self.variable):
            i, j = beta_exponents(over(derivative(factor, self.variable), factor), self.variable)
            updated = self._updated(i, j)
            part = updated._of_polynomial(polynomial * over(factor, power(p, i) * power(1 - p, j)))
            parts.append(part if isinstance(part, float) else part * over(updated._constant(), self._constant()))
        return parts[0] if len(parts) == 1 else total(map(finite, parts))

    def _constant(self) -> Number:
        """The beta function, by which the density is divided. A shape of 0 counts as 1."""
        a, b = (1 if is_zero(shape) else shape for shape in (self.a, self.b))
        return over(factorial(a - 1) * factorial(b - 1), factorial(a + b - 1))

    def _of_polynomial(self, integrand: Number) -> Extended:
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


class Gamma(NamedTuple):
    """The density proportional to m^(shape - 1)*exp(-rate*m) on (0, oo). It is improper unless both are positive."""

    point: Scope
    variable: Variable
    shape: Number
    rate: Number

    @staticmethod
    def on(space: Space, shape: Number, rate: Number) -> Gamma:
        if len(space.unknowns) != 1:
            raise Beyond("the kernel's gamma prior is for one parameter")
        variable = Variable(space.scope.new_name("gamma+"), Interval(0, math.inf))
        return Gamma(space.allowed({space.unknowns[0]: variable.value}), variable, shape, rate)

    @property
    def mass(self) -> Extended:
        return 1 if has_sign(self.shape, POSITIVE) and has_sign(self.rate, POSITIVE) else math.inf

    def integrals(self, first: Quantities, second: Quantities) -> Sequence[Sequence[Extended]]:
        others, constant = second(self.point), self._moment(0, 0, 0) if self.mass == 1 else 1
        return [[over(self._integral(x * y), constant) for y in others] for x in first(self.point)]

    def posterior(self, score: Number, parameter: Variable, quantities: Quantities) -> Sequence[Extended]:
        """But for a positive factor, the integrals of some quantities times a likelihood that has this score."""
        i, j = _line(score * parameter.value, parameter, "gamma")
        likelihood = power(self.variable.value, i) * exp(j * self.variable.value)
        return self.integrals(lambda _: [likelihood], quantities)[0]

    def _integral(self, integrand: Number) -> Number:
        m, parts = self.variable, []
        for factor, polynomial in _by_functions(integrand, m):
            i, j = _line(over(derivative(factor, m), factor) * m.value, m, "gamma")
            rest = simplified(polynomial * over(factor, power(m.value, i) * exp(j * m.value)))
            if not is_polynomial_in(rest, m):
                raise Beyond("a function is not conjugate to a gamma prior")
            parts += [x * self._moment(i, k, j) for (k,), x in coefficients(rest, [m]).items()]
        return total(parts)

    def _moment(self, i: Number, k: int, j: Number) -> Number:
        """Euler's integral, with the factor m^(i + k)*exp(j*m). The whole power is apart, so the rest cancels."""
        shape, rate = self.shape + i, self.rate - j
        if not (has_sign(shape + k, POSITIVE) and has_sign(rate, POSITIVE)):
            raise Beyond("an integral against a gamma prior may diverge")
        return over(factorial(shape + k - 1), power(rate, shape) * whole_power(rate, k))


def _by_functions(x: Number, variable: Variable) -> Iterator[tuple[Number, Number]]:
    """As a sum of products: of functions of the variable, over the denominator, and of a polynomial in it."""
    top, bottom = (x.numerator, x.denominator) if isinstance(x, Formula) else (x, 1)
    functions = [each for each in symbols_of(top) if each is not variable and variable in each.variables]
    for exponents, polynomial in coefficients(top, functions).items():
        powers = (whole_power(each.value, n) for each, n in zip(functions, exponents, strict=True))
        yield over(product(powers), bottom), polynomial


def _line(x: Number, variable: Variable, family: str) -> tuple[Number, Number]:
    """Its intercept and its slope."""
    line = simplified(x)
    if not is_polynomial_in(line, variable) or variable in variables_of(slope(line, variable)):
        raise Beyond(f"a function is not conjugate to a {family} prior")
    return substituted(line, variable, 0), slope(line, variable)


def beta_exponents(log_slope: Number, variable: Variable) -> tuple[Number, Number]:
    """The i and j for which the logarithm of p^i*(1 - p)^j has this derivative."""
    i, rise = _line(log_slope * variable.value * (1 - variable.value), variable, "beta")
    return i, -i - rise


Prior: TypeAlias = Discrete | Beta | Gamma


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
    if term.op in ("beta", "gamma"):
        prior = (Beta if term.op == "beta" else Gamma).on(space, *map(scope.number, term.args))
        return prior, prior.mass
    if term.op == "jeffreys":
        if parameters_among(involved(*term.args)) != own:
            raise Beyond("Jeffreys's prior is for other parameters than those of the data")
        is_rate = any(space.scope.domain(name) == Interval(0, math.inf) for name in space.unknowns)
        flat = (Gamma if is_rate else Beta).on(space, 1, 1)
        point = scope.with_values((name, flat.point[name]) for name in space.unknowns)
        information = point.number(applied("fisher_information", *term.args))
        log_slope = divide(derivative(information, flat.variable), information)
        if is_rate:
            i, j = _line(log_slope * flat.variable.value, flat.variable, "gamma")
            return (rate := Gamma.on(space, over(i, 2) + 1, over(j, -2))), rate.mass
        i, j = beta_exponents(log_slope, flat.variable)
        if not all(space.cases("support", lambda at: contains(Interval(0, 1, True, True), at[space.unknowns[0]]))):
            raise Beyond("the kernel knows Jeffreys's prior only as a beta prior")
        prior = Beta.on(space, over(i, 2) + 1, over(j, 2) + 1)
        return prior, prior.mass
    if term.op == "entries":
        raise Beyond("the kernel has no rule for a tuple of priors")
    if is_distribution(term) and term.op != "lookup":
        law = law_of(scope, term, Plan())
        if law.remainders:
            raise Beyond("the kernel's priors are finite, beta or gamma")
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
    return lambda at: [probability_of(at, term, data, None)]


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
