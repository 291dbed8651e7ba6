"""Fisher information: the expected square of the score, where the model is regular."""

from __future__ import annotations

from lpsym.engine.decisions.priors import only_parameter
from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.listings import as_mean
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_integer, as_real
from lpsym.engine.families import FAMILIES
from lpsym.engine.laws.continuous import ContinuousLaw
from lpsym.engine.laws.experiment import Experiment, Outcome, View, observe_on
from lpsym.engine.laws.joint import law_as, law_of
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import Factored, Weight, expanded, weighted_sum
from lpsym.engine.numbers.symbolic import Real, Variable, derivative, over, total, variables_of
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.sup_and_diff import on_each_side, slope
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import (
    Term,
    apply,
    involved,
    is_dependent,
    is_distribution,
    parameters_among,
    unwrapped,
    with_parents,
)

_IRREGULAR = "the Fisher information is undefined where"


@from_terms
def fisher_information_meaning(scope: Scope, variable: Term) -> Real:
    parameter = only_parameter("fisher_information", variable)
    if parts := _independent_parts(scope, unwrapped(variable)):
        informative = [(count, part) for count, part in parts if count != 0 and parameters_among(involved(part))]
        return total(count * as_real(evaluate(scope, apply("fisher_information", part))) for count, part in informative)

    drawn = unwrapped(variable)
    if drawn.op == "random" and not drawn.args[0].randoms and _has_density_on_fixed_support(unwrapped(drawn.args[0])):
        return _of_density(scope, drawn.args[0], parameter)

    def listed(at: Scope) -> Experiment:
        return observe_on(Space(at, (), ()), [View(variable, by_counts=True)])[0][0]

    here = listed(scope)
    sides = on_each_side(scope, parameter, listed)
    scores = [_scores(here, near, nearby, upward) for near, nearby, upward in sides]
    if not scores or not here.cases.all_zero(a - b for a, b in zip(scores[0], scores[-1], strict=True)):
        raise Undefined(f"{_IRREGULAR} the likelihood has no derivative")
    size, found = len(here.outcomes), scores[0]
    tails = map(_of_tail, [scope.cell] * len(here.remainders), here.remainders, found[size::2], found[size + 1 :: 2])
    return weighted_sum([own[0] for own in here.likelihoods], [x * x for x in found[:size]]) + total(tails)


def _has_density_on_fixed_support(distribution: Term) -> bool:
    family = FAMILIES.get(distribution.op)
    if family is None or family.kind != "continuous" or family.support is None:
        return False
    return all(end.is_closed for end in family.support(*distribution.args))


def _of_density(scope: Scope, distribution: Term, parameter: Term) -> Real:
    """Of a family whose support does not move."""

    def density(at: Scope, x: Real) -> Real:
        return law_as(ContinuousLaw, at, distribution).density(at.cell, x)

    def square(cell: Cell, outcome: Value) -> Real:
        at, x = scope.on(cell), as_real(outcome)
        return over(slope(at, parameter, lambda nearby: density(nearby, x)), density(at, x)) ** 2

    return as_mean(law_of(scope, distribution).expect(scope.cell, square))


def _independent_parts(scope: Scope, variable: Term) -> list[tuple[Real, Term]]:
    """Information adds up over them. Each comes with its expected number of copies."""
    if variable.op == "entries":
        families = [with_parents(part.randoms) for part in variable.args]
        if sum(map(len, families)) == len(with_parents(variable.randoms)):
            return [(1, part) for part in variable.args]
    law = unwrapped(variable.args[0]) if variable.op == "random" else variable
    if law.op not in ("iid", "sequential") or is_dependent(law):
        return []
    if law.randoms or parameters_among(involved(*law.args[1:])):
        return []
    draw = Term("random", law.args[:1], variable.text) if is_distribution(law.args[0]) else law.args[0]
    if law.op == "iid":
        return [(as_integer(scope.cell, evaluate(scope, law.args[1]), 0), draw)]
    # Wald's identity for the square of the score, under a rule that is free of the parameter.
    return [(as_real(evaluate(scope, apply("E", apply("len", variable)))), draw)]


def _scores(here: Experiment, near: Cell, nearby: Experiment, upward: bool) -> list[Real]:
    """From one side: at each listed outcome, and then c and d for each tail, on which the score is c + d*k."""
    t, cell = near.variable, near.base
    others: dict[Value, Outcome] = {outcome.value: outcome for outcome in (*nearby.outcomes, *nearby.remainders)}
    if others.keys() != {outcome.value for outcome in (*here.outcomes, *here.remainders)}:
        if here.remainders and nearby.remainders:
            raise Undecided("the information is unsupported for a count whose large outcomes depend on the parameter")
        raise Undefined(f"{_IRREGULAR} the possible outcomes change with the parameter")

    def at_point(formula: Real) -> Real:
        value = near.remember((formula, "limit", upward), lambda: limit(near, formula, not upward))
        if isinstance(value, float):
            raise Undefined(f"{_IRREGULAR} the likelihood has no derivative")
        return value

    def score(formula: Weight, value: Weight) -> Real:
        whole = formula if isinstance(formula, Factored) else Factored(formula, (), ())
        reached = Factored(at_point(whole.coefficient), tuple(map(at_point, whole.bases)), whole.powers)
        if not cell.is_zero(here.cases.ratio([reached], [value]) - 1):  # type: ignore[operator]
            raise Undefined(f"{_IRREGULAR} the likelihood jumps")
        powers = zip((whole.coefficient, *whole.bases), (1, *whole.powers), strict=True)
        return total(power * at_point(_log_slope(base, t)) for base, power in powers if power)

    found = [score(others[outcome.value].likelihood[0], outcome.likelihood[0]) for outcome in here.outcomes]
    for remainder in here.remainders:
        other = others[remainder.value]
        if not (remainder.laws and other.laws) or t in variables_of(other.laws[0].shape):
            raise Undecided("the information depends on outcomes that are not listed")
        found += [
            score(_tail_factor(other), _tail_factor(remainder)),
            score(other.laws[0].rate, remainder.laws[0].rate),
        ]
    return found


def _log_slope(formula: Real, t: Variable) -> Real:
    return over(derivative(formula, t), formula)


def _tail_share(remainder: Outcome) -> Real:
    """The probability of an outcome in a tail, over its probability in the countable law."""
    return over(
        expanded(remainder.likelihood[0]), 1 - total(map(expanded, remainder.laws[0].head(remainder.start).weights))
    )


def _tail_factor(remainder: Outcome) -> Real:
    """In a tail, k has this probability times rate^k, up to a factor that is free of the parameter."""
    return _tail_share(remainder) * remainder.laws[0].first


def _of_tail(cell: Cell, remainder: Outcome, intercept: Real, gain: Real) -> Real:
    law = remainder.laws[0]
    head = law.head(remainder.start)

    def square(_: Cell, k: Value) -> Real:
        return (intercept + gain * as_real(k)) ** 2

    return _tail_share(remainder) * (as_mean(law.expect(cell, square)) - head.mean(cell, square))
