"""Unbiased estimation. An estimator shows that there is one, and a contrast of parameter values that there is none."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.admissibility import one_of_several
from lpsym.engine.decisions.dominance import somewhere_negative
from lpsym.engine.decisions.hints import number, read_statistic, read_weighted
from lpsym.engine.decisions.problem import Outcomes, once_a_case
from lpsym.engine.evaluation.compiler import evaluate, from_terms, from_values
from lpsym.engine.evaluation.hints import read_list
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import (
    FiniteSet,
    Lookup,
    RealInterval,
    as_real,
    as_sequence,
    as_term,
    equal,
    written,
)
from lpsym.engine.laws.experiment import Experiment, View, is_made_from, observe, require_statistic
from lpsym.engine.laws.totals import by_total
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.linear_algebra import echelon, product
from lpsym.engine.numbers.symbolic import NONNEGATIVE, POSITIVE, Real, Variable, integer_power, over, total
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases
from lpsym.engine.statistics.ancillarity import blocks, coordinates, estimators_of_zero, is_plainly_complete
from lpsym.engine.statistics.findings import Statistic, Tabulated, fails, from_statistic, holds, require_defined
from lpsym.engine.statistics.power_series import is_complete
from lpsym.statements.errors import Rejected, Undefined, require
from lpsym.statements.terms import Term, apply, numeral, unwrapped

MOST_FACTORS = 100


@from_values
def ends_meaning(cell: Cell, domain: Value) -> tuple[Value, Value]:
    if type(domain) is FiniteSet and len(domain.members) == 1:
        domain = RealInterval(Interval.at(as_real(domain.members[0])))
    if type(domain) is RealInterval and cell.order(*domain.interval[:2]) <= 0:
        low, high, low_closed, high_closed = domain.interval
        if (low_closed or type(low) is float) and (high_closed or type(high) is float):
            return ("-oo" if type(low) is float else low, "oo" if type(high) is float else high)
    raise Undefined(f"a range is a closed interval, reals, or one value such as {{1/2}}, not {written(domain)}")


def _sufficient_total(scope: Scope, variable: Term) -> Term:
    """The total, for a tuple of counts that it is sufficient for. Otherwise the variable itself."""
    whole = unwrapped(variable)
    summed = apply("+", *whole.args) if whole.op == "entries" and whole.args else apply("sum", variable)
    reduced, stand_in = by_total(scope, summed, variable)
    return variable if stand_in is variable else reduced


class Estimator(NamedTuple):
    """Its values at the listed outcomes, and 0 at any others."""

    values: list[Real]
    factors: int | None = None
    """If it is given, `values` are the coefficients of a polynomial in x, over (x + 1)*...*(x + factors)."""


class Estimation(NamedTuple):
    outcomes: Outcomes
    target: Callable[[Scope], Real]
    bounds: Sequence[tuple[Extended, Extended]]
    conservative: bool
    """Whether the expectation may exceed the target."""

    @staticmethod
    def of(scope: Scope, quantity: Term, variable: Term, *within: Term, conservative: bool = False) -> Estimation:
        space, domain = Space.of_parameters(scope, quantity, variable), within[0] if within else apply("reals")
        require_statistic(domain)
        variable = variable if within else _sufficient_total(scope, variable)
        ends = apply("ends", domain)
        outcomes = Outcomes(
            space, View(variable, (ends,)) if ends.randoms else View(variable, by_counts=True), partly=not within
        )
        pairs = outcomes.statistic() if ends.randoms else [evaluate(scope, ends)] * len(outcomes.values)
        bounds = [
            (-math.inf if low == "-oo" else as_real(low), math.inf if high == "oo" else as_real(high))
            for low, high in map(as_sequence, pairs)
        ]
        target = once_a_case(space, lambda case: as_real(evaluate(case, quantity)))
        space.cases(target)
        return Estimation(outcomes, target, bounds, conservative)

    def is_within(self, values: Sequence[Real]) -> bool:
        order = self.outcomes.cell.order
        return all(order(low, x) <= 0 <= order(high, x) for x, (low, high) in zip(values, self.bounds, strict=True))

    def moment(self, case: Scope, degree: int, factors: int) -> Real:
        x = self.outcomes.view.variable
        divisor = apply("*", numeral(1), *(apply("+", x, numeral(n + 1)) for n in range(factors)))
        return as_real(evaluate(case, apply("E", apply("/", apply("^", x, numeral(degree)), divisor))))

    def estimator(self) -> Estimator | None:
        def check(hint: Hint) -> Estimator | None:
            if "polynomial" in hint:
                return self._checked_polynomial(hint)
            return Estimator(self._checked(hint)) if "estimator" in hint else self._ruled_out(hint)

        missing = "neither an estimator nor a reason why there is none was found"
        return self.outcomes.cell.advice.consult("estimator", self, check, missing)

    def _checked(self, hint: Hint) -> list[Real]:
        values, space = read_statistic(self.outcomes, hint["estimator"]), self.outcomes.space
        require(self.is_within(values), "the estimator leaves its range")

        def bias(case: Scope) -> Real:
            return self.outcomes.expectation(case, values) - self.target(case)

        if self.conservative:
            require(somewhere_negative(space, bias) is None, "the estimator is not conservative")
        else:
            self._require_no(bias)
        return values

    def _checked_polynomial(self, hint: Hint) -> Estimator:
        # An experiment that is not finite comes with no range.
        require(bool(self.outcomes.experiment.remainders), "on a finite experiment, an estimator is given as a table")
        entries = [number(self.outcomes.space.scope, entry) for entry in read_list(hint["polynomial"])]
        factors = hint.get("factors", 0)
        if not (type(factors) is int and 0 <= factors <= MOST_FACTORS):
            raise Rejected("a divisor has a faulty number of factors")

        def bias(case: Scope) -> Real:
            return total(x * self.moment(case, n, factors) for n, x in enumerate(entries)) - self.target(case)

        self._require_no(bias)
        return Estimator(entries, factors)

    def _require_no(self, bias: Callable[[Scope], Real]) -> None:
        scopes, biases = zip(*self.outcomes.space.cases(lambda case: (case, bias(case))), strict=True)
        require(Cases(self.outcomes.space, scopes).vanishes(biases), "the estimator is biased")

    def described(self, estimator: Estimator) -> tuple[str, Lookup | Term]:
        """Words for an estimator, and the fact that they name."""
        if estimator.factors is None:
            words = "{estimator}, and 0 elsewhere," if self.outcomes.experiment.remainders else "{estimator}"
            return words, self.outcomes.table(estimator.values)
        return "{estimator}", as_term(
            _value_of(estimator, (), self.outcomes.space.scope, Variable(self.outcomes.view.variable, 0).value)
        )

    def _ruled_out(self, hint: Hint) -> None:
        """The target's contrast is above the greatest that any estimator's expectation can have."""
        space, cell = self.outcomes.space, self.outcomes.cell
        self.outcomes.experiment.require_finite()
        states, weights = read_weighted(space, hint.get("contrast"))
        require(bool(states), "a contrast needs parameter values")
        require(not self.conservative or all(cell.holds(x, NONNEGATIVE) for x in weights), "a weight is negative")
        rows = [state.read(space, lambda case: [self.target(case), *self.outcomes.chances(case)]) for state in states]
        needed, *contrasts = product([weights], rows)[0]
        pairs = zip(contrasts, self.bounds, strict=True)
        reach = [(x, high if sign > 0 else low) for x, (low, high) in pairs if (sign := cell.sign(x))]
        require(not any(type(end) is float for _, end in reach), "an estimator's contrast has no bound")
        most = total(x * as_real(end) for x, end in reach)
        require(cell.holds(needed - most, POSITIVE), "an estimator can have the target's contrast")
        sentence = "weighted by {contrast}, the target sums to {target}, but an estimator's expectation to "
        witness = {"contrast": Lookup([state.key for state in states], weights)}
        fails(
            space.scope,
            "not_estimable",
            sentence + ("at most {most}" if reach else "{most}"),
            witness,
            target=needed,
            most=most,
        )


def _exists(scope: Scope, estimation: Estimation) -> bool:
    if (found := estimation.estimator()) is None:
        return False
    words, fact = estimation.described(found)
    sentence = f"the estimator {words} is {'conservative' if estimation.conservative else 'unbiased'}"
    return holds(scope, "estimable", sentence, estimator=fact)


@from_terms
def estimable_meaning(scope: Scope, *terms: Term) -> bool:
    return _exists(scope, Estimation.of(scope, *terms))


@from_terms
def conservatively_estimable_meaning(scope: Scope, *terms: Term) -> bool:
    return _exists(scope, Estimation.of(scope, *terms, conservative=True))


@from_terms
def estimators_of_zero_meaning(scope: Scope, variable: Term) -> tuple[Lookup, ...]:
    experiment = observe(scope, View(variable))[0].require_finite()
    return tuple(Lookup([x.value for x in experiment.outcomes], zero) for zero in estimators_of_zero(experiment))


def _links(cell: Cell, rows: dict[int, list[Real]]) -> list[tuple[int, int]]:
    """The pairs of outcomes that one of the basic estimators of zero joins.

    A statistic is a UMVUE exactly if its product with each estimator of zero is one too. A basic one is the only
    one on its support, up to a factor, so that is when the statistic is constant on each such support.
    """
    return [(n, k) for n, row in rows.items() for k, entry in enumerate(row) if k != n and not cell.is_zero(entry)]


def _relations(experiment: Experiment) -> dict[int, list[Real]]:
    return echelon(experiment.cases.outer, coordinates(experiment.cases, experiment.likelihoods))


@from_terms
def umvue_meaning(scope: Scope, statistic: Term, variable: Term) -> bool:
    statistic, variable = by_total(scope, statistic, variable)
    space = Space.of_parameters(scope, statistic, variable)
    if is_made_from(statistic, variable) and is_complete(space, variable):
        require_defined(scope, statistic, variable)
        space.cases(lambda case: evaluate(case, apply("Var", statistic)))
        return holds(scope, "umvue", "it is a function of a complete sufficient statistic")
    (experiment,) = observe(scope, View(variable, (statistic,), by_counts=True))
    if experiment.remainders:
        space.cases(lambda case: evaluate(case, apply("Var", statistic)))
    rows, outcomes = {} if is_plainly_complete(experiment) else _relations(experiment), experiment.outcomes
    values = [as_real(outcome.statistics[0]) for outcome in outcomes]
    for pivot, free in _links(scope.cell, rows):
        if not scope.cell.is_zero(values[pivot] - values[free]):
            zero = [-rows[n][free] if n in rows else int(n == free) for n in range(len(outcomes))]
            witness = {"estimator of zero": Lookup([outcome.value for outcome in outcomes], zero)}
            sentence = "it is correlated with {estimator of zero}, which has expectation 0"
            sentence += " when each path stands for those with its counts and estimate" * experiment.by_counts
            return fails(scope, "not_umvue", sentence, witness)
    experiment.require_finite()
    return holds(scope, "umvue", "it is uncorrelated with every estimator of zero")


def _least_variance(cell: Cell, rows: dict[int, list[Real]], values: list[Real]) -> list[Real] | None:
    """The statistic that has the expectation of this one and is constant on linked outcomes, if there is one."""
    block = blocks(cell, rows, len(values))
    # A row lies within one block, so it alone gives that block's value.
    found: dict[int, Real] = {}
    sums = [(block[n], total(row), total(a * x for a, x in zip(row, values, strict=True))) for n, row in rows.items()]
    for own, mass, mean in sums:
        if own not in found and not cell.is_zero(mass):
            found[own] = cell.divide(mean, mass)
    fits = all(cell.is_zero(mass * found[own] - mean) for own, mass, mean in sums)
    return [found[own] for own in block] if fits else None


def _value_of(estimator: Estimator, listed: Sequence[Value], scope: Scope, outcome: Value) -> Real:
    if estimator.factors is not None:
        dividend = total(x * integer_power(as_real(outcome), n) for n, x in enumerate(estimator.values))
        return over(dividend, math.prod(as_real(outcome) + n + 1 for n in range(estimator.factors)))
    pairs = zip(listed, estimator.values, strict=True)
    return total(x for own, x in pairs if x != 0 and equal(scope.cell, outcome, own))


@from_statistic
def unbiased_estimator_meaning(scope: Scope, quantity: Term, variable: Term, *within: Term) -> Statistic:
    estimation, cell = Estimation.of(scope, quantity, variable, *within), scope.cell
    outcomes, found = estimation.outcomes, estimation.estimator()
    in_range = " in this range" if within else ""
    if found is None:
        raise Undefined(f"{quantity} has no unbiased estimator{in_range}: estimable says why")
    if outcomes.experiment.remainders and is_complete(outcomes.space, outcomes.view.variable):
        words, fact = estimation.described(found)
        holds(scope, "unbiased_estimator", f"{words} is the UMVUE", estimator=fact)
        if outcomes.view.variable is variable:
            return lambda drawn, outcome: _value_of(found, outcomes.values, drawn, outcome)
        return lambda drawn, counts: _value_of(found, outcomes.values, drawn, total(map(as_real, as_sequence(counts))))
    is_only, values = is_plainly_complete(outcomes.experiment.require_finite()), found.values
    rows = {} if is_only else _relations(outcomes.experiment)
    best = values if is_only else _least_variance(cell, rows, values)
    if best is not None and estimation.is_within(best):
        holds(scope, "unbiased_estimator", "the UMVUE is {estimator}", estimator=outcomes.table(best))
        return Tabulated(outcomes.experiment, list(best))
    free = [n for n, (low, high) in enumerate(estimation.bounds) if cell.order(low, high)]
    if len(echelon(cell, [[row[n] for n in free] for row in rows.values()])) < len(free):
        cause = f"{quantity} has no UMVUE{in_range}, and unbiasedness leaves a choice"
        one_of_several(scope, cause, "use show to see one estimator, or fix some of its values with a range")
    holds(scope, "unbiased_estimator", "{estimator} is unbiased", estimator=outcomes.table(values))
    return Tabulated(outcomes.experiment, list(values))
