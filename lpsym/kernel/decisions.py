"""Dominance, admissibility, minimax rules and Bayes rules (Wald, 1950; Berger, 1985, chapters 4, 5 and 8)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from .argument import Hint, as_list, as_pairs
from .cases import Space, on_pieces
from .errors import Beyond, Undefined, require
from .expectation import risk
from .experiments import Experiment, View, as_concrete, observe, statistic
from .formulas import Extended, Interval, Number, over, total
from .functions import read_number
from .likelihoods import weighted_sum
from .priors import Discrete, Prior, finite, read_prior, stated_prior
from .scopes import Meaning, Scope, once, tabulated
from .signs import NEGATIVE, NONNEGATIVE, POSITIVE, compare, has_sign, is_zero
from .sufficiency import averaged_rules
from .terms import Term, unwrapped
from .values import (
    FiniteSet,
    Lookup,
    Numbering,
    Value,
    as_member,
    as_number,
    as_sequence,
    equal,
    member_of,
    read_value,
    write_value,
)

Rule: TypeAlias = Sequence[Sequence[tuple[Value, Number]]]
"""For each outcome, the actions that may be taken, with their probabilities."""


def read_rule(experiment: Experiment, data: object, action: Callable[[object], Value]) -> Rule:
    variables = experiment.cases.space.scope.variables()
    entries = experiment.entries_of(as_pairs(data))
    rule = [[(action(a), read_number(share, variables)) for a, share in as_pairs(entry)] for entry in entries]
    for shares in ([share for _, share in choice] for choice in rule):
        is_law = all(has_sign(share, NONNEGATIVE) for share in shares) and is_zero(total(shares) - 1)
        require(is_law, "the chances of a rule's choices are not a distribution")
    return rule


def chances_of_actions(rule: Rule, probabilities: Sequence[Number]) -> dict[Value, Number]:
    parts: dict[Value, list[Number]] = {}
    for choice, probability in zip(rule, probabilities, strict=True):
        for action, share in choice:
            parts.setdefault(action, []).append(probability * share)
    return {action: total(own) for action, own in parts.items()}


@dataclass(frozen=True)
class Problem:
    """A rule may randomise over finitely many actions, and may not over an interval of them."""

    space: Space
    experiment: Experiment
    loss: Term
    actions: FiniteSet | Interval

    @staticmethod
    def of(space: Space, view: View, loss: Term, actions: Term) -> Problem:
        domain = statistic(actions)(space.scope)
        if loss.randoms or actions.randoms or not isinstance(domain, FiniteSet | Interval):
            raise Beyond("the kernel needs a loss that is not random, and a set or an interval of actions")
        return Problem(space, observe(space, None, view)[0].finite(), loss, domain)

    @property
    def own(self) -> Rule:
        """The rule that the statement is about."""
        rule = []
        for value in self.experiment.statistics[0]:
            if (action := as_member(self.actions, value)) is None:
                raise Undefined("a rule takes a value outside the actions")
            rule.append([(action, 1)])
        return rule

    def read_rule(self, data: object) -> Rule:
        variables, complaint = self.space.scope.variables(), "a rule makes a choice that is not open to it"
        rule = read_rule(self.experiment, data, lambda a: member_of(self.actions, read_value(a, variables), complaint))
        is_pure = all(len(choice) == 1 for choice in rule)
        require(is_pure or isinstance(self.actions, FiniteSet), "a rule with real actions cannot randomise")
        return rule

    def losses(self, point: Scope, actions: Iterable[Value]) -> list[Number]:
        try:
            return [as_number(point.call(self.loss, action)) for action in actions]
        except Undefined:
            raise Beyond("the loss is undefined at an action that may never be taken") from None

    def risk(self, point: Scope, rule: Rule) -> Number:
        chances = chances_of_actions(rule, self.experiment.probabilities_at(point))
        return weighted_sum(chances.values(), self.losses(point, chances))

    def ties(self, prior: Prior, rule: Rule, positions: Sequence[int], part: object) -> list[int]:
        """Check that at these outcomes the rule takes only actions of least posterior loss. Returns those of them at
        which another action does as well."""
        if isinstance(self.actions, Interval):
            return [x for x in positions if self._ties_on(self.actions, prior, x, rule[x][0][0], part)]
        actions = Numbering(as_sequence(self.actions))
        table = prior.integrals(self._likelihoods(positions), lambda point: self.losses(point, actions.values))
        tied = []
        for position, row in zip(positions, table, strict=True):
            losses = [finite(x) for x in row]
            taken = [losses[actions.add(action)] for action, share in rule[position] if share != 0]
            is_best = all(has_sign(x - own, NONNEGATIVE) for own in taken for x in losses)
            require(is_best, "the rule is not Bayes for the prior")
            if sum(is_zero(x - taken[-1]) for x in losses) > 1:
                tied.append(position)
        return tied

    def _likelihoods(self, positions: Sequence[int]) -> Callable[[Scope], list[Number]]:
        def at(point: Scope) -> list[Number]:
            probabilities = self.experiment.probabilities_at(point)
            return [probabilities[position] for position in positions]

        return at

    def _ties_on(self, actions: Interval, prior: Prior, position: int, taken: Value, part: object) -> bool:
        """The same at one outcome, by cases over an interval of actions."""
        name = unwrapped(self.loss).args[0]

        def is_tie(piece: Scope) -> bool:
            if equal(piece[name], taken):
                return False

            def regret(point: Scope) -> list[Number]:
                other, own = self.losses(point, (piece[name], taken))
                return [other - own]

            excess = compare(prior.integrals(self._likelihoods([position]), regret)[0][0], 0)
            require(excess >= 0, "the rule is not Bayes for the prior")
            return excess == 0

        about = [part, write_value(self.experiment.outcomes[position])]
        return any(on_pieces(self.space.scope, self.space.term, about, name, actions, is_tie))

    def saddle_value(self, prior: Prior, rule: Rule) -> Number:
        """If a rule is Bayes for a prior, and its risk never exceeds its average under that prior, then it is minimax
        and that average is the minimax risk (Hodges and Lehmann, 1950): every other rule has at least that average."""
        self.ties(prior, rule, range(len(rule)), "saddle")
        ((average,),) = prior.integrals(lambda point: [self.risk(point, rule)], lambda _: [1])
        value = over(finite(average), finite(prior.mass))
        self.require_at_most(rule, value, "the rule's risk exceeds the Bayes risk of the prior")
        return value

    def require_at_most(self, rule: Rule, bound: Number, complaint: str) -> None:
        self.space.require_everywhere("bound", lambda at: has_sign(bound - self.risk(at, rule), NONNEGATIVE), complaint)


def gains(space: Space, gain: Callable[[Scope], Number]) -> bool:
    """Whether a difference of risks is nowhere negative and somewhere positive."""
    space.cases("defined", gain)
    if space.somewhere("worse", lambda case: has_sign(gain(case), NEGATIVE)):
        return False
    return space.somewhere("better", lambda case: has_sign(gain(case), POSITIVE))


def _dominates(scope: Scope, term: Term) -> bool:
    better, worse, loss = term.args
    for rule in (better, worse):
        # This refuses a rule that reads a parameter.
        statistic(rule)
    space = Space.of_parameters(scope, term)
    return gains(space, lambda case: risk(case, term, worse, loss, "worse") - risk(case, term, better, loss, "better"))


def _averaging_dominates(scope: Scope, term: Term) -> bool:
    """Berger and Wolpert (1988, section 4.2.5): in the half-and-half mixture of two finite experiments, the gain from
    averaging their rules is half the sum of the gains in each."""
    rule, variable, other_rule, other, loss = term.args
    if loss.randoms:
        raise Beyond("the kernel needs a loss that is not random")
    space = Space.of_parameters(scope, term)
    left, right = observe(space, None, View.of(variable, rule), View.of(other, other_rule))
    averaged, own = averaged_rules(left, right), [*left.statistics[0], *right.statistics[0]]
    problem = Problem(space, left, loss, FiniteSet(()))

    def gain(case: Scope) -> Number:
        probabilities = [*left.probabilities_at(case), *right.probabilities_at(case)]
        before, after = (weighted_sum(probabilities, problem.losses(case, actions)) for actions in (own, averaged))
        return before - after

    return gains(space, gain)


def _problem_of_rule(scope: Scope, term: Term) -> Problem:
    rule, variable, loss, actions = term.args
    return Problem.of(Space.of_parameters(scope, term), View.of(variable, rule), loss, actions)


def _admissible(scope: Scope, term: Term) -> bool:
    """False by a rule that dominates. True by a sequence of priors (Wald and Wolfowitz, 1951).

    In a finite experiment, let d be Bayes for a prior. A rule that is nowhere worse agrees with d wherever one action
    is best, and has d's risk wherever the prior has mass. For the next prior, d need then be Bayes only at the other
    outcomes. So d is admissible if no tie is left, or if every parameter value has had mass.
    """
    problem = _problem_of_rule(scope, term)
    space, own = problem.space, problem.own
    space.cases("defined", lambda case: problem.risk(case, own))

    def check(hint: Hint) -> bool:
        if "better" in hint:
            better = problem.read_rule(hint["better"])
            is_better = gains(space, lambda case: problem.risk(case, own) - problem.risk(case, better))
            require(is_better, "the other rule does not dominate")
            return False
        priors = [read_prior(space, data) for data in as_list(hint.get("priors"))]
        left = list(range(len(own)))
        for number, prior in enumerate(priors):
            left = problem.ties(prior, own, left, number) if left else left
        require(not left or _cover(problem, priors), "the priors leave ties, and miss some parameter values")
        return True

    return scope.step("admissibility", term, check, problem)


def _cover(problem: Problem, priors: Sequence[Prior]) -> bool:
    """Whether the parameter values are finitely many, and each has mass under one of the priors."""

    def values(point: Scope) -> Value:
        return tuple(point[name] for name in problem.space.unknowns)

    cases = problem.experiment.cases
    states = [state for prior in priors if isinstance(prior, Discrete) for state in prior.states if state.is_point]
    support = Numbering(values(state.scope) for state in states)
    return all(not cases.varying(case) and support.find(values(case)) is not None for case in cases.scopes)


def _minimax(scope: Scope, term: Term) -> bool:
    """True by a least favourable prior. False by a rule whose risk keeps within a bound that the given one exceeds."""
    problem = _problem_of_rule(scope, term)
    own = problem.own

    def check(hint: Hint) -> bool:
        if "prior" in hint:
            problem.saddle_value(read_prior(problem.space, hint["prior"]), own)
            return True
        better, bound = problem.read_rule(hint.get("better")), read_number(hint.get("bound"), scope.variables())
        exceeds = problem.space.somewhere("worse", lambda case: has_sign(problem.risk(case, own) - bound, POSITIVE))
        require(exceeds, "the given rule keeps within the bound too")
        problem.require_at_most(better, bound, "the rule's risk exceeds the bound")
        return False

    return scope.step("minimax", term, check, problem)


def _minimax_risk(scope: Scope, term: Term) -> Extended:
    """By a least favourable prior and a minimax rule."""
    variable, loss, actions = term.args
    problem = Problem.of(Space.of_parameters(scope, term), View.of(variable), loss, actions)

    def check(hint: Hint) -> Number:
        return problem.saddle_value(
            read_prior(problem.space, hint.get("prior")), problem.read_rule(hint.get("minimax"))
        )

    return scope.step("saddle", term, check, problem)


def _bayes_rule(scope: Scope, term: Term) -> Lookup:
    """At each outcome, the one action of least posterior loss. The posterior must be proper."""
    variable, loss, stated, actions = term.args
    space = Space.of_parameters(scope, term)
    problem = Problem.of(space, View(variable.randoms, as_concrete(statistic(variable))), loss, actions)
    prior, _ = stated_prior(space, stated)
    for (mass,) in prior.integrals(problem.experiment.probabilities_at, lambda _: [1]):
        finite(mass)

    def check(hint: Hint) -> Lookup:
        rule = problem.read_rule(hint.get("rule"))
        require(all(len(choice) == 1 for choice in rule), "a Bayes rule that is unique does not randomise")
        require(not problem.ties(prior, rule, range(len(rule)), None), "the Bayes rule is not unique")
        return Lookup(problem.experiment.outcomes, [choice[0][0] for choice in rule])

    return scope.step("bayes_rule", term, check, (problem, prior))


MEANINGS: dict[str, Meaning] = {
    "dominates": once(_dominates),
    "averaging_dominates": once(_averaging_dominates),
    "admissible": once(_admissible),
    "minimax": once(_minimax),
    "minimax_risk": once(_minimax_risk),
    "bayes_rule": tabulated(_bayes_rule, 0),
}
