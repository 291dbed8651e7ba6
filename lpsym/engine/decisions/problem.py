"""A decision problem: outcomes, actions and a loss. The risk of a rule, and the best actions under a prior."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar, cast

from lpsym.engine.decisions.priors import DiscretePrior, Prior
from lpsym.engine.evaluation.compiler import compiled, evaluate, numeric
from lpsym.engine.evaluation.listings import Listing, as_listing
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import (
    FiniteSet,
    Lookup,
    Numbering,
    RealInterval,
    as_real,
    as_sequence,
    contains,
    equal,
    written,
)
from lpsym.engine.families import is_countable
from lpsym.engine.laws.experiment import NOT_LISTED, View, observe_on
from lpsym.engine.laws.joint import Finite, expect, is_impossible
from lpsym.engine.laws.unlisted_outcomes import OutcomeReader, has_placeholder, may_coincide
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.factored import Weight, expanded, weighted_sum
from lpsym.engine.numbers.symbolic import Real, Symbolic, derivative, over, total
from lpsym.engine.space.allowed_values import Space
from lpsym.statements.errors import InvalidInput, Undecided, Undefined
from lpsym.statements.terms import Term, apply, local, parameters_among, unwrapped, with_parents

T = TypeVar("T")
Choice: TypeAlias = Sequence[tuple[Value, Real]]
"""Actions with their probabilities."""
Rule: TypeAlias = Sequence[Choice]
"""A choice for each outcome."""
Piece: TypeAlias = tuple[Cell, Real, Sequence[Extended]]
"""Some real actions: their cell, the action as a value on it, and the formulas of some functions there."""

_ACTION = local("the action")
_IN_A_REMAINDER = "in a remainder"
_UNKNOWN = "an outcome that the experiment does not have"
_DEPTH = 24
"""How many outcomes of a countable variable are listed, where some will do."""


def pure(actions: Sequence[Value]) -> Rule:
    return [[(action, 1)] for action in actions]


def once_a_case(space: Space, function: Callable[[Scope], T]) -> Callable[[Scope], T]:
    """A function of the parameters that remembers its values."""
    return lambda case: case.cell.remember((function, *[case[name] for name in space.unknowns]), lambda: function(case))


def _is_sample_of_counts(variable: Term) -> bool:
    """Its outcomes are without end, and listing the first of them would take long."""
    law = unwrapped(own.args[0]) if (own := unwrapped(variable)).op == "random" else own
    return own.op == "random" and law.op == "iid" and is_countable(unwrapped(law.args[0]))


class Outcomes:
    """The outcomes of a finite experiment. `chances` gives their probabilities on any case or at any point.

    With `partly`, the experiment may be open or countable, and these are only the outcomes that are listed.
    """

    def __init__(self, space: Space, view: View, *, partly: bool = False) -> None:
        self.space, self.view, self.cell = space, view, space.scope.cell
        if not partly and _is_sample_of_counts(view.variable):
            raise Undecided(NOT_LISTED)
        self.experiment = observe_on(space, [view], depth=_DEPTH * partly)[0][0]
        if not partly:
            self.experiment.require_finite()
        self.values = [outcome.value for outcome in self.experiment.outcomes]
        self.chances = once_a_case(space, self._chances)
        self._places = {(x.value, *x.statistics): n for n, x in enumerate(self.experiment.outcomes)}
        self._cases = {self._key(case): n for n, case in enumerate(self.experiment.cases.scopes)}

    def _key(self, case: Scope) -> tuple[Cell | Value, ...]:
        return case.cell, *[case[name] for name in self.space.unknowns]

    def _chances(self, case: Scope) -> list[Weight]:
        if (number := self._cases.get(self._key(case))) is not None:
            return [likelihood[number] for likelihood in self.experiment.likelihoods]
        variable, statistics = compiled(self.view.variable), [compiled(each) for each in self.view.statistics]
        listed, remainders = Numbering(self._places, self.cell), self.experiment.remainders

        def see(drawn: Scope) -> Listing:
            reader = OutcomeReader(drawn.cell, self.cell)
            seen = reader.of(variable(drawn), by_counts=self.experiment.by_counts)
            whole = (seen, *[reader.of(each(drawn)) for each in statistics])
            if not has_placeholder(whole):
                if (position := listed.find(self.cell, whole)) is not None:
                    return Listing([position], [1], _DEPTH)
                is_known = any(may_coincide(self.cell, remainder.value, seen) for remainder in remainders)
                return Listing([_IN_A_REMAINDER if is_known else _UNKNOWN], [1], _DEPTH)
            if any(may_coincide(self.cell, seen, value) for value in self.values):
                raise Undecided("the answer depends on outcomes that are far out in a tail")
            return Listing([_IN_A_REMAINDER], [1], _DEPTH)

        randoms = self.view.variable.randoms.union(*(each.randoms for each in self.view.statistics))
        weights = as_listing(expect(case, randoms, see)).merged()
        if _UNKNOWN in weights and not is_impossible(case.cell, weights[_UNKNOWN]):
            raise Undecided(f"at some parameter value, {self.view.variable} has an outcome that was not listed")
        return [weights.get(position, 0) for position in range(len(self.values))]

    def statistic(self) -> list[Value]:
        return [outcome.statistics[0] for outcome in self.experiment.outcomes]

    def expectation(self, case: Scope, values: Sequence[Real]) -> Real:
        return weighted_sum(self.chances(case), values)

    def table(self, entries: Sequence[Value]) -> Lookup:
        return Lookup(self.values, entries)

    def rule_table(self, rule: Rule) -> Lookup:
        """A random choice is a table in the table."""
        return self.table([own[0][0] if len(own) == 1 else Lookup(*zip(*own, strict=True)) for own in rule])


class Least(NamedTuple):
    """A greatest lower bound, and the actions and intervals of actions that reach it."""

    value: Extended
    places: list[Value]

    @property
    def is_unique(self) -> bool:
        return len(self.places) == 1 and type(self.places[0]) is not RealInterval

    def is_at(self, cell: Cell, action: Value) -> bool:
        return any((contains if type(place) is RealInterval else equal)(cell, place, action) for place in self.places)


class Problem:
    """`own` has the action that the given statistic takes at each outcome, if there is such a statistic."""

    def __init__(
        self, space: Space, variable: Term, loss: Term, actions: Term, rule: Term | None = None, *, partly: bool = False
    ) -> None:
        if names := parameters_among(actions.reads):
            raise InvalidInput(f"the actions involve the parameter {names[0]}", actions)
        if not set(with_parents(loss.randoms)).isdisjoint(with_parents(variable.randoms)):
            raise Undecided(f"the loss is random, and not independent of {variable}")
        self.space, self.cell = space, space.scope.cell
        incurred = apply("call", loss, _ACTION)
        self._loss = numeric(apply("E", incurred) if loss.randoms else incurred)
        self.domain = evaluate(space.scope, actions)
        if type(self.domain) not in (FiniteSet, RealInterval) or not self._has_actions():
            raise InvalidInput(f"the actions must be a set such as {{0, 1}}, an interval or reals, not {actions}")
        self.actions = as_sequence(self.domain) if type(self.domain) is FiniteSet else ()
        self._listed = Numbering(self.actions, self.cell)
        self.outcomes = Outcomes(space, View(variable, (rule,) if rule else (), by_counts=True), partly=partly)
        self.own = self.outcomes.statistic() if rule else []
        for outcome, action in zip(self.outcomes.values, self.own, strict=False):
            if not self.allows(action):
                raise Undefined(f"{rule} is {written(action)} at {written(outcome)}, which is not in {actions}", rule)
        self.own = [self.actions[self._listed.add(self.cell, a)] if self.actions else as_real(a) for a in self.own]
        self.losses = once_a_case(space, lambda case: [self.loss(case, action) for action in self.actions])
        self.own_risk = once_a_case(space, lambda case: self.risk(case, pure(self.own)))
        space.cases(self.own_risk if rule and not self.actions else self.losses)

    @property
    def _interval(self) -> Interval:
        """Of actions that are not finitely many."""
        return cast(RealInterval, self.domain).interval

    def _has_actions(self) -> bool:
        if type(self.domain) is FiniteSet:
            return bool(self.domain.members)
        return self.cell.order(*self._interval[:2]) < 0

    def allows(self, action: Value) -> bool:
        if self.actions:
            return self._listed.find(self.cell, action) is not None
        return type(action) not in (str, tuple) and contains(self.cell, self.domain, action)

    def loss(self, case: Scope, action: Value) -> Real:
        return as_real(self._loss(case.bind(_ACTION, action)))

    def risk(self, case: Scope, rule: Rule) -> Real:
        known = dict(zip(self.actions, self.losses(case), strict=True))

        def loss(action: Value) -> Real:
            return known[action] if action in known else known.setdefault(action, self.loss(case, action))

        def expected(_: Cell, outcome: int) -> Real:
            choice = rule[outcome]
            return loss(choice[0][0]) if len(choice) == 1 else total(share * loss(a) for a, share in choice)

        return Finite(range(len(rule)), self.outcomes.chances(case)).mean(case.cell, expected)

    def pieces(self, formulas: Callable[[Space, Real], Sequence[Extended]]) -> list[Piece]:
        """The real actions, cut so that some functions have one formula each. They get the space above an action."""

        def on_piece(cell: Cell, action: Real) -> Piece:
            above = Space(self.space.scope.on(cell), self.space.unknowns, self.space.conditions)
            return cell, action, formulas(above, action)

        return list(self.cell.extend(_ACTION.text, self._interval).pieces(on_piece))

    def best(self, prior: Prior, positions: Sequence[int] | None = None) -> list[Least]:
        """At each outcome: the least integral of its likelihood times the loss.

        With some outcomes only, a discrete prior is applied to the experiment given that one of them occurs.
        """
        chosen = range(len(self.outcomes.values)) if positions is None else positions

        def chances(case: Scope) -> list[Weight]:
            found = self.outcomes.chances(case)
            own = [found[position] for position in chosen]
            if len(own) == len(found) or not isinstance(prior, DiscretePrior):
                return own
            mass = weighted_sum(own, [1] * len(own))
            return own if case.cell.is_zero(mass) else [over(expanded(chance), mass) for chance in own]

        def posterior_losses(space: Space, action: Real) -> list[Extended]:
            return [row[0] for row in prior.integrals(space, chances, lambda case: [self.loss(case, action)])]

        if self.actions:
            return [least_of(self.cell, row, self.actions) for row in prior.integrals(self.space, chances, self.losses)]
        pieces = self.pieces(posterior_losses)
        return [least_on(self.cell, pieces, number) for number in range(len(chosen))]

    def bayes_risk(self, prior: Prior) -> Real:
        """No rule has a smaller greatest risk."""
        mass = prior.mass(self.space)
        if isinstance(mass, float):
            raise Undecided("an improper prior has no Bayes risk")
        return self.cell.divide(total(as_real(least.value) for least in self.best(prior)), mass)


def least_of(cell: Cell, values: Sequence[Extended], places: Sequence[Value | None]) -> Least:
    """A place of None stands for a value that is only approached."""
    bound: Extended
    fractions = [value for value in values if not isinstance(value, Symbolic | float)]
    if len(fractions) == len(values):
        bound = min(fractions)
        reached = [value == bound for value in values]
    else:
        bound = math.inf
        for value in values:
            bound = value if cell.order(value, bound) < 0 else bound
        if isinstance(bound, float) or any(isinstance(value, float) and math.isnan(value) for value in values):
            raise Undecided("the posterior loss has no finite lower bound that is reached or approached")
        reached = [cell.order(value, bound) == 0 for value in values]
    return Least(bound, [place for place, found in zip(places, reached, strict=True) if found and place is not None])


def least_on(outer: Cell, pieces: Sequence[Piece], number: int) -> Least:
    """Of one of the functions. Between the zeros of its slope, it comes lowest at an end."""
    found: list[tuple[Extended, Value | None]] = []
    for cell, action, formulas in pieces:
        formula = formulas[number]
        if cell is outer or isinstance(formula, float):
            found.append((formula, action if cell is outer else None))
        else:
            found += _lowest_points(cell, formula)
    return least_of(outer, *zip(*found, strict=True))


def _lowest_points(cell: Cell, formula: Real) -> list[tuple[Extended, Value | None]]:
    slope = derivative(formula, cell.variable)

    def lowest(piece: Cell, action: Real) -> tuple[Extended, Value | None]:
        if piece is cell.base:
            return piece.substitute(formula, {cell.variable: action}), action
        piece.open_up()
        sign = piece.sign(slope)
        return limit(piece, formula, sign < 0), None if sign else RealInterval(piece.interval)

    return list(cell.pieces(lowest))
