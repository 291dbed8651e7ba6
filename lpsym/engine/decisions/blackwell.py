"""Blackwell's order and Le Cam's deficiency: a garbling bounds it above, and a decision problem below."""

from __future__ import annotations

from typing import NamedTuple

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.dominance import somewhere_negative
from lpsym.engine.decisions.hints import names_of, number, read_choices, read_discrete
from lpsym.engine.decisions.problem import Outcomes, least_of
from lpsym.engine.evaluation.compiler import from_terms
from lpsym.engine.evaluation.hints import read_list
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import Lookup, Numbering, as_real
from lpsym.engine.laws.experiment import View, is_made_from
from lpsym.engine.numbers.factored import Weight, expanded, weighted_sum
from lpsym.engine.numbers.linear_algebra import product, transposed
from lpsym.engine.numbers.symbolic import NONNEGATIVE, POSITIVE, Real, over, total
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.statistics.findings import fails, holds, require_defined
from lpsym.statements.errors import require
from lpsym.statements.terms import Term


class Comparison(NamedTuple):
    source: Outcomes
    target: Outcomes
    measures: bool
    """Whether the deficiency is asked for, and not only if it is 0."""

    @staticmethod
    def of(scope: Scope, source: Term, target: Term, *, measures: bool) -> Comparison:
        space = Space.of_parameters(scope, source, target)
        return Comparison(
            Outcomes(space, View(source, by_counts=True)), Outcomes(space, View(target, by_counts=True)), measures
        )

    def garbling(self, hint: Hint, bound: Real) -> Lookup:
        """One that comes within this total variation distance of the target everywhere."""
        source, target, cell = self.source, self.target, self.source.cell
        names = Numbering(names_of(target), cell)
        named = read_choices(source, hint.get("garbling"), lambda name: names.find(cell, name) is not None)
        kernel = [[(names.add(cell, name), share) for name, share in choice] for choice in named]

        def room(case: Scope) -> Real:
            arrivals: list[tuple[list[Weight], list[Real]]] = [([], []) for _ in target.values]
            for chance, choice in zip(source.chances(case), kernel, strict=True):
                for position, share in choice:
                    arrivals[position][0].append(chance)
                    arrivals[position][1].append(share)
            pairs = zip(arrivals, target.chances(case), strict=True)
            return 2 * bound - total(case.cell.absolute(weighted_sum(*own) - expanded(goal)) for own, goal in pairs)

        require(somewhere_negative(source.space, room) is None, "the garbling misses the other experiment")
        return source.rule_table([[(target.values[n], share) for n, share in choice] for choice in kernel])

    def advantage(self, hint: Hint) -> tuple[Real, dict[str, object]]:
        """By how much the target has the smaller Bayes risk, in a problem with losses in [0, 1]."""
        space, cell = self.source.space, self.source.cell
        prior = read_discrete(space, hint.get("prior"))
        rows = read_list(hint.get("losses"), len(prior.states))
        losses = [[number(space.scope, x) for x in read_list(row, len(read_list(rows[0])))] for row in rows]
        is_bounded = all(cell.holds(x, NONNEGATIVE) and cell.holds(1 - x, NONNEGATIVE) for row in losses for x in row)
        require(is_bounded and bool(losses[0]), "a decision problem needs actions, with losses in [0, 1]")
        weighted = [[weight * x for x in row] for weight, row in zip(prior.weights, losses, strict=True)]

        def bayes_risk(outcomes: Outcomes) -> Real:
            table = product(transposed([x.read(space, outcomes.chances) for x in prior.states]), weighted)
            return over(total(as_real(least_of(cell, row, row).value) for row in table), total(prior.weights))

        first, second = bayes_risk(self.source), bayes_risk(self.target)
        table = Lookup([state.key for state in prior.states], [tuple(row) for row in losses])
        return first - second, {"prior": prior.term, "losses": table, "risk": first, "other risk": second}


_ADVANTAGE = "under the prior {prior} and the losses {losses}, the Bayes risks are {risk} and {other risk}"


@from_terms
def more_informative_meaning(scope: Scope, source: Term, target: Term) -> bool:
    if is_made_from(target, source):
        require_defined(scope, source, target)
        return holds(scope, "statistic", "{target} is a function of {source}", source=source, target=target)
    comparison = Comparison.of(scope, source, target, measures=False)

    def check(hint: Hint) -> bool:
        if "garbling" in hint:
            kernel = comparison.garbling(hint, 0)
            return holds(scope, "garbling", "the garbling {garbling} turns one into the other", garbling=kernel)
        advantage, facts = comparison.advantage(hint)
        require(scope.cell.holds(advantage, POSITIVE), "the second experiment does no better in the decision problem")
        return fails(scope, "no_garbling", _ADVANTAGE, {name: facts.pop(name) for name in ("prior", "losses")}, **facts)

    missing = "neither a garbling nor a decision problem that favours the second experiment was found"
    return scope.cell.advice.consult("garbling", comparison, check, missing)


@from_terms
def deficiency_meaning(scope: Scope, source: Term, target: Term) -> Real:
    comparison = Comparison.of(scope, source, target, measures=True)

    def check(hint: Hint) -> Real:
        value, facts = comparison.advantage(hint) if "prior" in hint else (0, {})
        sentence = "the garbling {garbling} comes within {value}" + (f", and {_ADVANTAGE}" if facts else "")
        holds(scope, "deficiency", sentence, garbling=comparison.garbling(hint, value), value=value, **facts)
        return value

    return scope.cell.advice.consult(
        "garbling", comparison, check, "no garbling was found that is provably the closest"
    )
