"""Equalities of evidence in arbitrary experiments. They are proved from how the experiments are declared, and from the
factors of their likelihoods. Nothing here refutes: that takes particular experiments."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from ..argument import Hint
from ..errors import Beyond, Rejected, Undefined, Unreadable
from ..formulas import Interval, Variable
from ..likelihoods import Cases, combination
from ..rewriting import components, has_word, law_key, law_written, lent, unfolded
from ..scopes import Scope
from ..signs import ZERO, signs
from ..terms import PRINCIPLES, Term, applied, is_dependent, parameters_among, unwrapped
from .axioms import Judgement, is_instance
from .chains import Leg, extended, legs, one_step, require_any_pair
from .factorisation import Likelihoods, Product, is_observed_as, on_cases
from .sorts import CONDITION, is_concrete, sort_of


def prove(scope: Scope, proposition: Term, conditions: Sequence[Term]) -> None:
    def require_shown(cases: Cases) -> None:
        if not Evidence(Likelihoods(cases, proposition, conditions), proposition).is_shown(proposition):
            raise Beyond("it does not follow from the factors of the likelihoods")

    on_cases(scope, proposition, conditions, require_shown)


class Evidence:
    """On one case of the constants. It is the problem of the rules "chain" and "application"."""

    def __init__(self, likelihoods: Likelihoods, term: Term) -> None:
        self.likelihoods, self.cases, self.term = likelihoods, likelihoods.cases, term
        self.scope = self.cases.space.scope

    def is_shown(self, condition: Term) -> bool:
        facts, term = self.likelihoods, unwrapped(condition)
        if is_concrete(condition):
            return all(case.truth(condition) for case in self.cases.scopes)
        if term.op in ("same_evidence", "evidence_step"):
            own = Evidence(facts, term)
            return self.scope.step("application" if term.text else "chain", term, own.check, own)
        if term.op == "and" or (term.op == "always" and not term.args[0].randoms):
            return all(map(self.is_shown, term.args))
        if term.op == "in" and term.args[1].op == "outcomes":
            return facts.is_possible(self.likelihood(applied("Ev", term.args[1].args[0], term.args[0])))
        if term.op not in ("proportional", "==") or not has_word(term, "P"):
            return facts.is_stated(term) or (facts.is_given(term) and sort_of(self.cases, condition) >= CONDITION)
        if facts.is_stated(term):
            return True
        for side in term.args:
            sort_of(self.cases, side)
        left, right = map(facts.quantity, term.args)
        if term.op == "proportional":
            return facts.are_proportional(left, right)
        left, right = facts.resolved(left), facts.resolved(right)
        differences = combination([1, -1], [left.formula, right.formula])
        return left.unknowns == right.unknowns and all(signs(x) == ZERO for x in differences)

    def _require_event(self, event: Term) -> None:
        if not sort_of(self.cases, event) >= CONDITION:
            raise Beyond("something else may stand where a condition is needed")

    def likelihood(self, side: Term) -> Product:
        side = unwrapped(side)
        if side.op != "Ev" or side.randoms or any(parameters_among(x.reads) for x in side.args):
            raise Beyond("in arbitrary experiments, each side must be Ev of a statistic and a value, with no settings")
        event, law = is_observed_as(*side.args), law_written(side.args[0])
        found = self.likelihoods.chance(event)
        # A conditional experiment is possible only where its condition is shown to have a known positive probability.
        for part in [is_observed_as(law.args[0], side.args[1]), law.args[1]] if law.op == "given" else [event]:
            self._require_event(part)
        return found

    def check(self, hint: Hint) -> bool:
        if self.term.op == "same_evidence" and "steps" not in hint:
            raise Beyond(f"no chain by {', '.join(self.scope.context.principles)} was found")
        if "ratio" in hint:
            return self.with_ratio(str(hint["ratio"])).check({x: hint[x] for x in hint if x != "ratio"})
        try:
            for leg in [one_step(self.scope, self.term, hint)] if self.term.text else legs(self.scope, self.term, hint):
                if not self.holds(leg, hint):
                    raise Beyond(f"it is not shown to be one application of {leg.steps[0].get('by')}")
        except (Undefined, Unreadable) as error:
            raise Rejected(f"an experiment of the chain is faulty: {error}") from None
        return True

    def with_ratio(self, name: str) -> Evidence:
        """If the two likelihoods are proportional, a new constant may be the first over the second."""
        if not self.likelihoods.are_proportional(*map(self.likelihood, self.term.args)):
            raise Beyond("the likelihoods are not shown to be proportional")
        model = extended(self.scope.context.model, "constant", {name: ["interval", "()", "0", ["oo"]]})
        constant, value = model.names[name], Variable(self.scope.new_name(name), Interval(0, math.inf)).value
        scope, *scopes = (own.with_values([(constant, value)]) for own in (self.scope, *self.cases.scopes))
        scope.context = scope.context._replace(model=model)
        left, right = (applied("P", is_observed_as(*unwrapped(side).args)) for side in self.term.args)
        conditions = [applied("==", left, applied("*", constant, right)), *self.likelihoods.conditions]
        cases = Cases(replace(self.cases.space, scope=scope), scopes)
        return Evidence(Likelihoods(cases, self.term, conditions), self.term)

    def holds(self, leg: Leg, hint: Hint) -> bool:
        facts, likelihoods, principle = self.likelihoods, [*map(self.likelihood, leg.ends)], leg.steps[0].get("by")
        is_proportional, possible = facts.are_proportional(*likelihoods), [*map(facts.is_possible, likelihoods)]
        if not (is_proportional or all(possible)):
            raise Beyond("an observation may be impossible: declare it with `outcome`")
        if len(leg.steps) == 1 and principle not in PRINCIPLES:
            axiom, objects = self.scope.context.model.axioms[str(principle)], leg.steps[0].get("objects", {})
            return is_instance(axiom, leg.ends, leg.model, objects, Judgement(self.is_shown, self._is_same))
        if not is_proportional:
            raise Beyond("the likelihoods are not shown to be proportional")
        if len(leg.steps) > 1:
            require_any_pair(
                self.cases.space, leg.steps, hint, facts.ratio(*likelihoods) if hint.get("fixed") else None
            )
            return True
        left, right = map(unfolded, leg.ends)
        return self._applies(str(principle), left, right) or self._applies(str(principle), right, left)

    def _is_same(self, left: Term, right: Term) -> bool:
        (first, x), (second, y) = unfolded(left).args, unfolded(right).args
        return self.likelihoods.are_equal(x, y) and self._is_one_law(first, second)

    def _is_one_law(self, first: Term, second: Term) -> bool:
        if law_key(first) == law_key(second):
            return True
        pairs = list(zip(one := components(first) or [], other := components(second) or [], strict=False))
        is_alike = (self.is_shown(applied("==", v, w)) and self._is_one_law(x, y) for (v, x), (w, y) in pairs)
        return len(one) == len(other) > 0 and all(is_alike)

    def _applies(self, principle: str, whole: Term, part: Term) -> bool:
        """One application, by its definition, from the first observation to the second. They are proportional."""
        facts, (variable, outcome), (other, value) = self.likelihoods, whole.args, part.args
        if principle == "sufficiency":
            if self._is_one_law(variable, other):
                return True
            hypotheses = (applied(notion, other, variable) for notion in ("sufficient", "minimal_sufficient"))
            return any(map(facts.is_stated, hypotheses)) and facts.are_equal(
                unfolded(other, {variable: outcome}), value
            )
        if principle == "stopping_rule":
            first, second = law_written(variable), law_written(other)
            if not all(x.op in ("iid", "sequential") and not (is_dependent(x) or x.randoms) for x in (first, second)):
                return False
            is_known = all(facts.is_known(x) for x in (*first.args[1:], *second.args[1:]))
            draws = lent(variable, 0, first.args[0]), lent(other, 0, second.args[0])
            return is_known and facts.are_equal(outcome, value) and self._is_one_law(*draws)
        if principle == "censoring":
            first, second = (facts.section(is_observed_as(*side.args)) for side in (whole, part))
            return first.data == second.data and len(first.randoms) == 1
        return principle == "likelihood" or self._is_conditioning(principle, whole, part)

    def _is_conditioning(self, principle: str, whole: Term, part: Term) -> bool:
        """On the coin of a mixture, or on the event that declares the part."""
        facts, (variable, outcome), law = self.likelihoods, whole.args, law_written(part.args[0])
        parts, outcome = components(variable) or [], facts.normal(outcome)
        chances = [self.cases.constant([case.number(weight) for case in self.cases.scopes]) for weight, _ in parts]
        for number, ((_, component), chance) in enumerate(zip(parts, chances, strict=True), 1):
            if outcome.op == "entries" and [x.data for x in outcome.args[:-1]] == [str(number)] and chance is not None:
                allows = {"weak_conditionality": 2 * chance == 1, "mixture_conditionality": None not in chances}
                is_chosen = self._is_same(applied("Ev", component, outcome.args[1]), part)
                return is_chosen and allows.get(principle, principle == "conditionality")
        if principle == "conditionality" and law.op == "given" and law.args[1].randoms == {law.args[0]}:
            return facts.is_known(law.args[1]) and self._is_same(whole, applied("Ev", law.args[0], part.args[1]))
        return False
