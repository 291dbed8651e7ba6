"""The two sides of an equality of evidence, and their experiments as lists of parts on one parameter space."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..argument import canonical
from ..cases import Space
from ..errors import Beyond, Undefined
from ..expectation import mean_of
from ..experiments import Experiment, View, observe, statistic
from ..formulas import Number
from ..likelihoods import Cases, Function, combination
from ..scopes import Scope
from ..terms import Term, involved, linked, parameters_among
from ..values import Value, as_outcome, equal, write_value
from .principles import Observation, Part


class Side(NamedTuple):
    """Ev(variable, outcome), with the constants that `;` has set around it."""

    variable: Term
    outcome: Value
    settings: Sequence[tuple[Term, Value]]

    @staticmethod
    def of(around: Scope, term: Term) -> Side:
        scope = around
        while term.op in ("let", "at"):
            if parameters_among(term.args[1::2]):
                raise Beyond("a parameter is set around evidence, which ranges over it")
            scope, term = scope.inside(term) if term.op == "at" else scope, term.args[0]
        if term.op != "Ev" or term.randoms:
            raise Beyond("evidence is only equated with evidence")
        variable, outcome = term.args
        statistic(variable)
        return Side(variable, as_outcome(statistic(outcome)(scope)), list(scope.items()))

    def within(self, case: Scope) -> Scope:
        return case.with_values(self.settings)

    def occurs(self, drawn: Scope) -> bool:
        return equal(drawn.value(self.variable), self.outcome)

    def has_settings_of(self, other: Side) -> bool:
        return dict(self.settings) == dict(other.settings)


class Pair(NamedTuple):
    cases: Cases
    left: Observation
    right: Observation


@dataclass(frozen=True)
class Link:
    around: Scope
    space: Space
    left: Side
    right: Side
    leg: object = 0
    """What its questions are filed under: for a leg of a chain, the number of its last step."""

    @staticmethod
    def of(scope: Scope, term: Term) -> Link:
        """The space is that of all parameters on either side. A constant that narrows it has one value on both."""
        if parameters_among(term.reads):
            raise Undefined("a constant is set to a value that involves a parameter")
        left, right = (Side.of(scope, side) for side in term.args)
        own = parameters_among(involved(left.variable, right.variable))
        unknowns, conditions = linked(own, scope.context.conditions, ["parameter"])
        constants = [name for name in involved(*unknowns) if name.op == "constant"]
        first, second = left.within(scope), right.within(scope)
        if not all(equal(first[name], second[name]) for name in constants):
            raise Beyond("the parameter space depends on a constant that the two sides set differently")
        inner = scope.with_values((name, first[name]) for name in constants)
        return Link(scope, Space.of(inner, term, parameters_among(unknowns), conditions), left, right)

    def between(self, left: Side, right: Side, leg: object) -> Link:
        if not parameters_among(involved(left.variable, right.variable)) <= set(self.space.unknowns):
            raise Beyond("a chain passes through an experiment with other parameters")
        return replace(self, left=left, right=right, leg=leg)

    def likelihoods(self) -> tuple[Cases, Function, Function]:
        def chance(case: Scope, side: Side, which: str) -> Number:
            scope, part = side.within(case), [self.leg, which]
            return mean_of(scope, self.space.term, side.variable.randoms, lambda drawn: int(side.occurs(drawn)), part)

        def both(case: Scope) -> tuple[Scope, Number, Number]:
            return case, chance(case, self.left, "left"), chance(case, self.right, "right")

        scopes, left, right = zip(*self.space.cases([self.leg, "observed"], both), strict=True)
        return Cases(self.space, scopes), left, right

    def are_proportional(self) -> bool:
        cases, left, right = self.likelihoods()
        if cases.vanishes(left) or cases.vanishes(right):
            raise Undefined("an observation is impossible")
        return cases.ratio(left, right) is not None

    def listed(self, listing: object) -> Pair:
        """With "all" outcomes; with a sample's paths grouped by their "counts"; or else with only those observed."""
        if listing not in ("all", "counts"):
            return self._observed()
        sides = self.left, self.right
        views = [View(side.variable.randoms, statistic(side.variable), [side.occurs], side.settings) for side in sides]
        left, right = observe(self.space, [self.leg, listing], *views, whole=listing == "all")
        return Pair(left.cases, _parts(left), _parts(right))

    def _observed(self) -> Pair:
        """Any discrete experiment is its observation and a block of other outcomes. If both sides are the same
        experiment, each lists both observations."""
        cases, first, second = self.likelihoods()
        left, right = Part("left", first), Part("right", second)
        is_same = canonical(self.left.variable.data) == canonical(self.right.variable.data)
        if not (is_same and self.left.has_settings_of(self.right) and not self.left.variable.locals):
            return Pair(cases, _with_others(cases, [left], "left"), _with_others(cases, [right], "right"))
        if equal(self.left.outcome, self.right.outcome):
            return Pair(cases, _with_others(cases, [left], "both"), _with_others(cases, [right], "both"))
        return Pair(cases, _with_others(cases, [left, right], "both"), _with_others(cases, [right, left], "both"))


def _with_others(cases: Cases, parts: list[Part], source: str) -> Observation:
    rest = combination([1, *[-1] * len(parts)], [cases.one, *(part.likelihood for part in parts)])
    return [*parts, Part("others", rest, source, False)] if any(x != 0 for x in rest) else parts


def _parts(experiment: Experiment) -> Observation:
    """The observed outcome is first. It is a single outcome, even if it is a sample that is kept in part."""
    observed, others = [], []
    for position, (outcome, likelihood) in enumerate(zip(experiment.outcomes, experiment.likelihoods, strict=True)):
        if experiment.statistics[0][position]:
            observed.append(Part(write_value(outcome), likelihood))
        else:
            others.append(
                Part(write_value(outcome), likelihood, experiment.source(position), experiment.is_listed(position))
            )
    if len(observed) != 1:
        raise Beyond("the observation is not one entry of the list of outcomes")
    return [*observed, *others]
