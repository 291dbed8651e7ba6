"""Distributions as ways of taking expectations, and the joint draw of random variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar, overload

from lpsym.engine.evaluation.compiler import blamed, compiled, conditional, evaluate
from lpsym.engine.evaluation.listings import Expectation, Listing, as_listing, as_mean, mix
from lpsym.engine.evaluation.scope import Scope, Value, least_cell
from lpsym.engine.evaluation.values import (
    Improper,
    Integrand,
    Law,
    Lookup,
    Unlisted,
    as_real,
    concrete,
    depends_on_unlisted,
    has_unlisted,
    written,
)
from lpsym.engine.numbers.cells import Cell, Split
from lpsym.engine.numbers.factored import Weight, expanded, factors_of
from lpsym.engine.numbers.symbolic import NONNEGATIVE, Real, Symbolic, over, total
from lpsym.statements import limits
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, apply, is_distribution, with_parents

T = TypeVar("T")
KindOfLaw = TypeVar("KindOfLaw", bound=Law)
Outcome_co = TypeVar("Outcome_co", bound=Value, covariant=True)
_MOST_JOINT_OUTCOMES = 50 * limits.OUTCOMES
"""They are summed without being kept, so the limit is one of time."""


def is_impossible(cell: Cell, weight: Weight) -> bool:
    return any(cell.is_zero(factor) for factor in factors_of(weight))


class Finite(Law, Generic[Outcome_co]):
    def __init__(self, outcomes: Sequence[Outcome_co], weights: Sequence[Weight]) -> None:
        self.outcomes, self.weights, self.size = outcomes, weights, len(outcomes)

    def expect(self, cell: Cell, integrand: Callable[[Cell, Outcome_co], Expectation]) -> Expectation:
        return mix(self.weights, self.values(cell, integrand))

    def mean(self, cell: Cell, function: Callable[[Cell, Outcome_co], Real]) -> Real:
        return as_mean(self.expect(cell, function))

    def values(self, cell: Cell, integrand: Callable[[Cell, Outcome_co], T]) -> list[T | int]:
        """At each outcome, with 0 at an impossible one where there is none."""
        values: list[T | int] = []
        splits: list[Split] = []
        for outcome, weight in zip(self.outcomes, self.weights, strict=True):
            try:
                values.append(integrand(cell, outcome))
            except Undefined:
                if not is_impossible(cell, weight):
                    raise
                values.append(0)
            except Split as split:
                splits.append(split)
        if splits:
            # The middle one of many cuts halves the work that is left.
            raise splits[len(splits) // 2]
        return values


def listed(cell: Cell, outcomes: Sequence[Outcome_co], chances: Iterable[Value]) -> tuple[Finite[Outcome_co], Real]:
    """The outcomes that are not plainly impossible, and their total probability."""
    kept: list[Outcome_co] = []
    weights: list[Real] = []
    for outcome, chance in zip(outcomes, map(as_real, chances), strict=True):
        if not cell.holds(chance, NONNEGATIVE):
            raise Undefined(f"the probability of {written(outcome)} is {written(chance)}, which is negative")
        if isinstance(chance, Symbolic) or chance:
            kept.append(outcome)
            weights.append(chance)
    return Finite(kept, weights), total(weights)


def finite(
    cell: Cell, outcomes: Sequence[Outcome_co], chances: Iterable[Value], subject: str = ""
) -> Finite[Outcome_co]:
    law, mass = listed(cell, outcomes, chances)
    if not cell.is_zero(mass - 1):
        close = not isinstance(mass, Symbolic) and 49 < 50 * mass < 51
        advice = ": if they are rounded, give exact fractions, or one as 1 minus the others" if close else ""
        raise Undefined(f"{subject or 'the probabilities sum'} to {written(mass)}, not 1{advice}")
    return law


class Open(Law):
    """Listed outcomes, and others that are arbitrary."""

    def __init__(self, keys: Sequence[Value], known: Finite[Value], remainder: Real, origin: object = None) -> None:
        self.keys, self.known, self.remainder, self.origin = keys, known, remainder, origin

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        other = Unlisted(self.keys, self.origin)
        values = self.known.values(cell, integrand)
        try:
            value = integrand(cell, other.value)
            numbers = map(expanded, value.weights) if type(value) is Listing else [value]
            if any(map(other.may_enter, numbers)):
                raise depends_on_unlisted()
        except (Undecided, Undefined) as failure:
            if not cell.is_zero(self.remainder):
                # Even an error is not certain, since it may need an outcome that is not there.
                raise failure if isinstance(failure, Undecided) else depends_on_unlisted() from None
            value = 0
        return mix([*self.known.weights, self.remainder], [*values, value])


class Mixture(Law):
    is_iterated = True

    def __init__(self, coin: Finite[int], components: Callable[[Cell, int], Law]) -> None:
        self.coin, self.components = coin, components

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        def within(outer: Cell, number: int) -> Expectation:
            return self.components(outer, number).expect(outer, lambda inner, x: integrand(inner, (number, x)))

        return self.coin.expect(cell, within)

    def writes_out_draws(self, cell: Cell) -> bool:
        return any(self.coin.values(cell, lambda _, number: self.components(cell, number).writes_out_draws(cell)))


class Copy(Law):
    """A random expression, drawn afresh with all that it depends on, given an event."""

    is_iterated = True

    def __init__(self, scope: Scope, term: Term, event: Term | None = None) -> None:
        self.scope, self.value = scope.on(scope.cell), compiled(term)
        self.variables = term.randoms | event.randoms if event else term.randoms
        self.event = conditional(event) if event else None
        self.mass = possible(scope.cell, as_real(evaluate(scope, apply("P", event)))) if event else 1

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        def at_draw(drawn: Scope) -> Expectation:
            return integrand(drawn.cell, self.value(drawn)) if not self.event or self.event(drawn) else 0

        found = expect(self.scope.on(cell), self.variables, at_draw)
        return mix([over(1, self.mass)], [found]) if self.event else found

    def writes_out_draws(self, cell: Cell) -> bool:
        return writes_out_draws(self.scope.on(cell), self.variables)


def possible(cell: Cell, mass: Real) -> Real:
    """The probability of something that is to be conditioned on."""
    if cell.is_zero(mass):
        raise Undefined("the condition has probability zero: rule that value out with where or assume")
    return mass


def law_of(scope: Scope, term: Term) -> Law:
    """Of a distribution, or of a random expression that is lent."""
    if not is_distribution(term):
        return Copy(scope, term)
    value = evaluate(scope, term)
    if type(value) is Lookup:
        cell = least_cell(scope.cell, [*value.keys, *value.entries])
        checked = blamed(term, lambda _: finite(cell, value.keys, value.entries))
        return cell.remember((value, "law"), lambda: checked(scope))
    if isinstance(value, Improper):
        raise Undefined(value.fault, term)
    if not isinstance(value, Law):
        raise Undefined(f"{written(value)} stands where a distribution is needed", term)
    return value


def law_as(kind: type[KindOfLaw], scope: Scope, term: Term) -> KindOfLaw:
    """Where the form of the term shows the kind of its law."""
    law = law_of(scope, term)
    if not isinstance(law, kind):
        raise TypeError(f"the law of {term} is no {kind.__name__}")
    return law


def law_of_variable(scope: Scope, variable: Term) -> Law:
    distribution = variable.args[0]
    law = law_of(scope, distribution)
    if type(law) is Open and distribution.op == "open" and not distribution.randoms:
        return Open(law.keys, law.known, law.remainder, variable)
    return law


def writes_out_draws(scope: Scope, variables: Iterable[Term]) -> bool:
    """False only if all draws within these variables come as a `Sample`."""
    return any(
        variable.args[0].randoms or law_of_variable(scope, variable).writes_out_draws(scope.cell)
        for variable in variables
    )


@overload
def expect(
    scope: Scope, variables: Iterable[Term], value: Callable[[Scope], Real], cut: Callable[[Law], Law] = ...
) -> Real: ...
@overload
def expect(
    scope: Scope, variables: Iterable[Term], value: Callable[[Scope], Expectation], cut: Callable[[Law], Law] = ...
) -> Expectation: ...
def expect(
    scope: Scope,
    variables: Iterable[Term],
    value: Callable[[Scope], Expectation],
    cut: Callable[[Law], Law] = lambda law: law,
) -> Expectation:
    """The expectation over a fresh draw of these variables. `value` must not keep the scope that it gets."""
    order = with_parents(variables)

    def draw(position: int, earlier: Scope, size: int) -> Expectation:
        # A copy, since a distribution that tightens its bounds calls the integrand after the earlier draws move on.
        variable, is_last, drawn = order[position], position + 1 == len(order), earlier.on(earlier.cell)
        law = cut(law_of_variable(drawn, variable))
        size *= law.size
        limits.within(size, _MOST_JOINT_OUTCOMES, "joint outcomes")

        def onward(cell: Cell, outcome: Value) -> Expectation:
            drawn.cell, drawn[variable] = cell, outcome
            return value(drawn) if is_last else draw(position + 1, drawn, size)

        return law.expect(drawn.cell, onward)

    return draw(0, scope, 1) if order else value(scope.on(scope.cell))


def as_finite(cell: Cell, law: Law) -> Finite[Value] | None:
    """With each outcome once. None if there may be infinitely many."""
    endless = False

    def observe(inner: Cell, outcome: Value) -> Listing:
        nonlocal endless
        outcome = concrete(outcome)
        endless = endless or inner is not cell or _has_unlisted_part(outcome)
        return Listing([outcome], [1])

    found = as_listing(law.expect(cell, observe)).merged()
    return None if endless else Finite(list(found), list(found.values()))


def _has_unlisted_part(value: Value) -> bool:
    return any(map(_has_unlisted_part, value)) if type(value) is tuple else has_unlisted(value)
