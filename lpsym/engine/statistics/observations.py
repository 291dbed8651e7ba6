"""The two sides of an equality of evidence: each an experiment with one outcome marked as observed."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from lpsym.engine.evaluation.compiler import compiled, evaluate
from lpsym.engine.evaluation.scope import Scope, Value, linked
from lpsym.engine.evaluation.values import as_real, as_term, concrete, equal, written
from lpsym.engine.families import is_continuous
from lpsym.engine.laws.experiment import Experiment, Outcome, View, observe_on, require_statistic
from lpsym.engine.laws.joint import expect
from lpsym.engine.laws.unlisted_outcomes import OtherOutcome, placeholders
from lpsym.engine.numbers.symbolic import Real
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases, Likelihood, scaled
from lpsym.engine.statistics.censored_counts import censored_event
from lpsym.statements.errors import Undecided, Undefined, require
from lpsym.statements.terms import (
    Term,
    apply,
    in_order,
    involved,
    local,
    names_given,
    pairs,
    parameters_among,
    subterms,
    unwrapped,
)

ANY_OTHER = "any other"
_OBSERVED = local("the observation")


@dataclass(frozen=True)
class Part:
    """One outcome, or a block of outcomes. Blocks of one `identity` are copies, scaled as their totals are."""

    name: Value
    likelihood: Likelihood
    identity: Hashable = None
    tail: tuple[Experiment, Outcome] | None = None
    """Set if the block is known to have infinitely many outcomes."""

    @property
    def is_block(self) -> bool:
        return self.identity is not None

    def times(self, factor: Real, tag: Value) -> Part:
        return replace(self, name=(tag, self.name), likelihood=scaled(factor, self.likelihood))

    def may_hide(self, outcome: Part) -> bool:
        """For a block: False only if none of its outcomes is proportional to this one."""
        return outcome.is_block or self.tail is None or self.tail[0].may_hide(self.tail[1], outcome.likelihood)


Observation = list[Part]
"""The observed outcome, then all the others. Names aside, this is all that any principle looks at."""


class Pair(NamedTuple):
    cases: Cases
    left: Observation
    right: Observation


class Side:
    """Ev(X, x), with the constants that are set around it and the settings around X."""

    def __init__(self, scope: Scope, term: Term) -> None:
        self.scope, self.term = scope, term
        settings = []
        while (term := unwrapped(term)).op == "at":
            settings.append(tuple(pair for pair in pairs(term.args[1:]) if pair[0].op == "constant"))
            term = term.args[0]
        variable, outcome = term.args
        for part in (outcome, *(value for own in settings for _, value in own)):
            require_statistic(part)
        self.around = View(variable, settings=tuple(settings)).on(scope)
        self.outcome = concrete(evaluate(self.around, outcome))
        self.set_within: set[Term] = set()
        while unwrapped(variable).op == "at" and not unwrapped(variable).args[0].reads:
            self.set_within.update(names_given(unwrapped(variable)))
            settings.append(tuple(pairs(unwrapped(variable).args[1:])))
            variable = unwrapped(variable).args[0]
        require_statistic(variable)
        # The view reads its settings from these constants, even on a space that has other values for them.
        values = (*((name, scope[name]) for name in scope if name.op == "constant"), (_OBSERVED, self.outcome))
        self.variable, self.view = variable, View(variable, settings=tuple(filter(None, settings)), values=values)

    @property
    def equality(self) -> Term:
        """That the observation occurs. It has a value within the view."""
        return apply("==", self.variable, _OBSERVED)

    @property
    def event(self) -> Term:
        """The same, in the form whose probability is easiest to find."""
        return self.event_of(_OBSERVED)

    def event_of(self, name: Term) -> Term:
        """The event, given a term whose value is the observation."""
        return censored_event(self.variable, self.outcome, name) or apply("==", self.variable, name)

    def beside(self, variable: Term, outcome: Value) -> Side:
        """Another observation under the same settings. An outcome that involves constants is read under them."""

        def replaced(term: Term) -> Term:
            term = unwrapped(term)
            if term.op == "Ev":
                return apply("Ev", replaced(term.args[0]), as_term(outcome))
            is_setting = term.op == "at" and term is not unwrapped(self.variable)
            return apply("at", replaced(term.args[0]), *term.args[1:]) if is_setting else variable

        return Side(self.scope, replaced(self.term))


def chance(case: Scope, variable: Term, outcome: Value) -> Real:
    if event := censored_event(variable, outcome, _OBSERVED):
        return as_real(evaluate(case.bind(_OBSERVED, outcome), apply("P", event)))
    value = compiled(variable)
    found: Real = expect(case, variable.randoms, lambda drawn: int(equal(drawn.cell, value(drawn), outcome)))
    return found


class Link:
    """Two observations that are said to be the same evidence. A link within a chain is given the chain's `space`."""

    def __init__(self, scope: Scope, left: Term, right: Term, space: Space | None = None) -> None:
        self.scope, self.sides = scope, (Side(scope, left), Side(scope, right))
        variables = [side.variable for side in self.sides]
        self.space = space or _common_space(scope, *self.sides)
        is_within = set(parameters_among(involved(*variables))) <= set(self.space.unknowns)
        require(is_within, "a chain passes through an experiment with other parameters")
        found = self.space.cases(
            lambda case: (case, *(chance(x.view.on(case), x.variable, x.outcome) for x in self.sides))
        )
        scopes, *likelihoods = zip(*found, strict=True)
        self.cases = Cases(self.space, scopes)
        self.left, self.right = likelihoods
        for side, likelihood in zip(self.sides, likelihoods, strict=True):
            if self.cases.vanishes(likelihood):
                if any(map(is_continuous, subterms(side.variable))):
                    raise Undecided(f"the evidence in {side.variable} is out of reach, since it is continuous")
                raise Undefined(f"{side.variable} cannot be {written(side.outcome)}", side.term)
        self.factor = self.cases.ratio(self.left, self.right)

    @cached_property
    def coarse(self) -> Pair:
        """With all unobserved outcomes in one block, which is enough for most chains and lists nothing."""

        def observation(side: Side, likelihood: Likelihood) -> Observation:
            remainder = self.cases.total([self.cases.one, scaled(-1, likelihood)])
            return [
                Part(side.outcome, likelihood),
                *[Part(ANY_OTHER, remainder, side)] * (not self.cases.vanishes(remainder)),
            ]

        return Pair(self.cases, *map(observation, self.sides, (self.left, self.right)))

    @cached_property
    def fine(self) -> Pair:
        """With every outcome that can be listed."""
        # Asking whether the outcome is the observed one keeps it out of a countable tail.
        views = [side.view._replace(statistics=(side.equality,)) for side in self.sides]
        experiments, _ = observe_on(self.space, views)
        return Pair(experiments[0].cases, *map(_in_full, self.sides, experiments))


def _common_space(scope: Scope, left: Side, right: Side) -> Space:
    """The parameter values that the sides' settings allow. These must agree on the constants that matter."""
    own = frozenset(parameters_among(involved(left.variable, right.variable)))
    unknowns, _ = linked(own, scope.context.conditions, ("parameter",))
    given = {name for side in (left, right) for settings in side.view.settings for name, _ in settings}
    for name in in_order(name for name in given & involved(*unknowns) if name.op == "constant"):
        is_around = all(name in side.around and name not in side.set_within for side in (left, right))
        if not (is_around and equal(scope.cell, left.around[name], right.around[name])):
            raise Undecided(f"the parameter space depends on {name}: give it one value around both sides")
        scope = scope.bind(name, left.around[name])
    return Space.of_parameters(scope, left.variable, right.variable)


def _in_full(side: Side, experiment: Experiment) -> Observation:
    is_observed = partial(equal, experiment.cases.outer, side.outcome)
    outcomes = sorted(experiment.outcomes, key=lambda outcome: not is_observed(outcome.value))
    if not outcomes or not is_observed(outcomes[0].value):
        raise Undecided(f"the outcome of {side.variable} cannot be told from those that are not listed")
    blocks = (
        Part(
            ANY_OTHER,
            remainder.likelihood,
            identity(remainder, side.view.settings),
            (experiment, remainder) if remainder.laws else None,
        )
        for remainder in experiment.remainders
    )
    return [*(Part(outcome.value, outcome.likelihood) for outcome in outcomes), *blocks]


def identity(remainder: Outcome, settings: Hashable = ()) -> Hashable:
    """A key that two remainders share only if, given each, the outcome has the same conditional distribution."""
    parts = list(placeholders(remainder.value))
    if remainder.laws:
        laws: tuple[object, ...] = tuple((type(law), law.shape, law.rate) for law in remainder.laws)
        return getattr(parts[0], "start", None), laws
    if len(parts) == 1 and isinstance(parts[0], OtherOutcome) and parts[0].origin and not remainder.overlaps:
        return parts[0].origin, settings
    return object()
