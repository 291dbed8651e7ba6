"""Minimax rules. A prior's Bayes risk is a floor under every rule's greatest risk."""

from __future__ import annotations

from flint import fmpq

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.dominance import place_of, somewhere_negative
from lpsym.engine.decisions.hints import number, read_prior, read_rule
from lpsym.engine.decisions.problem import Problem, Rule, once_a_case, pure
from lpsym.engine.evaluation.compiler import from_terms
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.numbers.enclosed import Enclosed
from lpsym.engine.numbers.symbolic import Real
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.statistics.findings import fails, holds
from lpsym.statements.errors import require
from lpsym.statements.terms import Term

WIDEST_GAP = fmpq(1, 10**8)
"""So that a loose hint, meant for another problem, is passed over."""


def _require_at_most(problem: Problem, rule: Rule, bound: Real, what: str) -> None:
    room = once_a_case(problem.space, lambda case: bound - problem.risk(case, rule))
    require(somewhere_negative(problem.space, room) is None, f"the rule's risk exceeds {what}")


@from_terms
def minimax_meaning(scope: Scope, rule: Term, variable: Term, loss: Term, actions: Term) -> bool:
    problem = Problem(Space.of_parameters(scope, rule, variable, loss), variable, loss, actions, rule)

    def check(hint: Hint) -> bool:
        if "prior" in hint:
            prior = read_prior(problem.space, hint["prior"])
            value = problem.bayes_risk(prior)
            _require_at_most(problem, pure(problem.own), value, "the Bayes risk of the prior")
            sentence = "its risk never exceeds {value}, the Bayes risk of the least favourable prior {prior}"
            return holds(scope, "minimax", sentence, value=value, prior=prior.term)
        better, bound = read_rule(problem, hint.get("better")), number(scope, hint.get("bound"))
        worst = somewhere_negative(problem.space, lambda case: bound - problem.own_risk(case))
        require(worst is not None, "the given rule keeps within the bound too")
        _require_at_most(problem, better, bound, "the bound")
        return fails(
            scope,
            "not_minimax",
            "its risk reaches {risk}, while that of {better rule} never exceeds {bound}",
            {**place_of(problem.space, worst), "better rule": problem.outcomes.rule_table(better)},  # type: ignore[arg-type]
            risk=problem.own_risk(worst),  # type: ignore[arg-type]
            bound=bound,
        )

    missing = "neither a least favourable prior nor a rule with a smaller greatest risk was found"
    return scope.cell.advice.consult("minimax", problem, check, missing)


@from_terms
def minimax_risk_meaning(scope: Scope, variable: Term, loss: Term, actions: Term) -> Real:
    problem = Problem(Space.of_parameters(scope, variable, loss), variable, loss, actions)

    def check(hint: Hint) -> Real:
        prior, rule = read_prior(problem.space, hint.get("prior")), read_rule(problem, hint.get("minimax"))
        value = problem.bayes_risk(prior)
        facts = {"value": value, "prior": prior.term, "rule": problem.outcomes.rule_table(rule)}
        if "gap" not in hint:
            _require_at_most(problem, rule, value, "the Bayes risk of the prior")
            sentence = "the risk of {rule} never exceeds {value}, the Bayes risk of the least favourable prior {prior}"
            holds(scope, "minimax_risk", sentence, **facts)
            return value
        gap = number(scope, hint["gap"])
        require(not scope.cell.depth, "an enclosure cannot depend on a constant")
        require(scope.cell.order(gap, WIDEST_GAP * (1 + scope.cell.absolute(value))) <= 0, "the gap is too wide")
        _require_at_most(problem, rule, value + gap, "the Bayes risk of the prior by more than the gap")
        sentence = "the risk of {rule} stays within {gap} of {value}, the Bayes risk of the prior {prior}"
        holds(scope, "minimax_risk", sentence, gap=gap, **facts)
        return Enclosed(lambda _: (value, value + gap)).value

    return scope.cell.advice.consult(
        "saddle", problem, check, "no minimax rule with a least favourable prior was found"
    )
