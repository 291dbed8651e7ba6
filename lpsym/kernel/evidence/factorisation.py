"""The likelihood of an event in arbitrary experiments, as a product that follows from the model and the hypotheses.

A factor is a formula in the constants and parameters, or an unknown: the mass of one outcome, of a sequence of draws or
of a preimage, or what a stopping rule contributes. An unknown that is free of parameters is called known.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple, TypeVar

from ..argument import canonical, remembered
from ..cases import Space
from ..errors import Beyond, KernelError, Undefined
from ..formulas import Interval, Number, Variable, normal, over, whole_power
from ..likelihoods import Cases, Function
from ..rewriting import components, has_word, is_pointwise, key, law_key, law_written, lent, rebuilt, subterms, unfolded
from ..scopes import Scope
from ..signs import NONNEGATIVE, POSITIVE, signs
from ..terms import (
    COMPARISONS,
    DECLARATIONS,
    Term,
    applied,
    conjuncts,
    in_order,
    involved,
    is_dependent,
    parameters_among,
    with_parents,
)
from ..values import as_sequence, write_value
from .sorts import is_concrete

T = TypeVar("T")


class Product(NamedTuple):
    formula: Function
    unknowns: Counter[str]

    def times(self, *others: Product) -> Product:
        formula = [normal(math.prod(values)) for values in zip(self.formula, *(x.formula for x in others), strict=True)]
        return Product(formula, sum((other.unknowns for other in others), self.unknowns))


def is_observed_as(variable: Term, outcome: Term) -> Term:
    return applied("==", variable, outcome)


def _is_one_outcome(event: Term) -> bool:
    """The same one at all values of the parameters."""
    is_fixed = event.op == "==" and not (event.args[1].randoms or parameters_among(event.args[1].reads))
    return is_fixed and event.args[0].op == "random"


def _with_positive_chance(fact: Term) -> list[Term]:
    """No probability is negative, so one that is said to differ from 0 is positive."""
    sides = [fact.args, fact.args[::-1]] if fact.op in ("<", ">", "!=") else []
    return [x.args[0] for x, zero in sides if x.op == "P" and len(x.args) == 1 and zero.data == "0"]


def are_apart(terms: Sequence[Term]) -> bool:
    """Expressions that have no ancestor in common are independent."""
    ancestors = [parent for term in terms for parent in with_parents(term.randoms)]
    return len(ancestors) == len(set(ancestors))


class Likelihoods:
    """What follows where some conditions hold. With `of_any_model`, an arbitrary experiment may involve parameters that
    it does not name, as it does in a principle."""

    def __init__(self, cases: Cases, claim: Term, conditions: Sequence[Term], *, of_any_model: bool = False) -> None:
        self.cases, self.conditions, self._of_any_model = cases, conditions, of_any_model
        self._one = Product(cases.one, Counter())
        self._outcomes = [x for x in subterms(claim, *conditions) if x.op == "constant" and x.args[0].op == "outcomes"]
        self._equal: dict[str, Term] = {}
        self._sections: dict[str, Term] = {}
        self._known: dict[str, Number | None] = {}
        self._possible: list[set[str]] = []
        """The unknowns of each product that is positive at some parameter value."""
        self._indicators: set[str] = set()
        """The unknowns that are 0 or 1: the factors of rules that are not randomised."""
        self._rules: list[tuple[Counter[str], Product]] = []
        self._given = [unfolded(x) for x in conjuncts(conditions)]
        # A condition that leaves a parameter free holds at all values that are allowed.
        self._given += [y for x in self._given if x.op == "always" and not x.args[0].randoms for y in conjuncts(x.args)]
        self._is_narrowed = any(parameters_among(x.reads) and not is_concrete(x) for x in conditions)
        self._ancillary = [x.args[-1] for x in self._given if x.op in ("ancillary", "noninformative_censoring")]
        self._events = [is_observed_as(unfolded(x.args[0].args[0]), x) for x in self._outcomes]
        """Those that are stated to be possible."""
        self._events += [event for fact in self._given for event in _with_positive_chance(fact)]
        # An equality may bear on the parts of an earlier one, so they are read twice.
        stages = [(self._note_equality, [*self._outcomes, *self._given] * 2), (self._note_preimages, self._given)]
        for note, facts in (*stages, (self._note_possible, self._events), (self._note_relation, self._given)):
            for fact in facts:
                with suppress(Beyond):
                    note(fact)

    def normal(self, term: Term) -> Term:
        """With one spelling for values that are known to be equal."""
        if (term := unfolded(term)).op not in (*DECLARATIONS, "at", "diff"):
            args = [self.normal(arg) for arg in term.args]
            term = rebuilt(term, args[::-1] if term.op == "==" and not args[0].randoms and args[1].randoms else args)
        if term.op == "==" and term.args[0].op == "==" and term.args[1].op == "true":
            return term.args[0]
        while (text := canonical(term.data)) in self._equal:
            term = self._equal[text]
        return term

    def are_equal(self, first: Term, second: Term) -> bool:
        return self.normal(first).data == self.normal(second).data

    def is_given(self, condition: Term) -> bool:
        """Whether it is among the conditions, or equates things that they do."""
        if (condition := unfolded(condition)).op == "and":
            return all(map(self.is_given, condition.args))
        is_evident = condition.op == "true" or (condition.op == "==" and self.are_equal(*condition.args))
        return is_evident or self.is_stated(condition)

    def is_stated(self, condition: Term) -> bool:
        return any(self.are_equal(condition, fact) for fact in self._given)

    def _identify(self, first: Term, second: Term) -> None:
        kept, other = sorted(map(self.normal, (first, second)), key=lambda x: (x.op != "entries", len(key(x))))
        if kept.data != other.data:
            self._equal[canonical(other.data)] = kept

    def _examples(self, *variables: Term) -> Iterator[dict[Term, Term]]:
        """A possible outcome for each of these independent variables: one that is stated to be, or a number."""

        def outcomes(variable: Term) -> list[Term]:
            found = [x.args[1] for x in self._events if _is_one_outcome(x) and x.args[0] is variable]
            with suppress(Beyond):
                listed = self.cases.space.scope.value(applied("outcomes", variable)) if is_concrete(variable) else ()
                found += [_numeral(x) for x in map(write_value, as_sequence(listed)) if isinstance(x, str)]
            return found

        if all(variable.op == "random" for variable in variables) and are_apart(variables):
            yield from (dict(zip(variables, own, strict=True)) for own in product(*map(outcomes, variables)))

    def _note_equality(self, fact: Term) -> None:
        """Also that a sample of a fixed size has that length."""
        if fact.op == "==" and not has_word(fact, "P", "E") and not parameters_among(fact.reads):
            self._identify(*fact.args)
        elif fact in self._outcomes:
            law = law_written(fact.args[0].args[0])
            if law.op == "iid" and not (law.randoms or parameters_among(law.args[1].reads)):
                self._identify(applied("len", fact), law.args[1])

    def _note_preimages(self, fact: Term) -> None:
        """By the definitions of Berger and Wolpert (1988, section 4.3). Equivalent reports of an outcome in the event
        are one event. A noninformative report has a preimage A x B, so for each time l in B the report with L fixed at
        l has the preimage A."""
        if fact.op == "equivalent_censoring" and all(x.randoms <= {fact.args[2]} for x in fact.args):
            for at in self._examples(fact.args[2]):
                if self.is_given(unfolded(fact.args[3], at)):
                    self._identify(*(is_observed_as(report, unfolded(report, at)) for report in fact.args[:2]))
        elif fact.op == "noninformative_censoring" and fact.args[0].randoms == set(fact.args[2:]):
            report, seen, variable, time = fact.args
            for at in self._examples(time) if are_apart([variable, time]) else ():
                fixed = is_observed_as(unfolded(report, at), seen)
                is_stated = any(self.are_equal(fixed, event) for event in self._events)
                if is_stated or any(self.is_given(unfolded(fixed, value)) for value in self._examples(variable)):
                    text = canonical(self.normal(is_observed_as(report, seen)).data)
                    self._identify(self._sections.setdefault(text, fixed), fixed)

    def _note_possible(self, event: Term) -> None:
        self._possible.append(set(self.chance(event).unknowns))

    def _note_relation(self, fact: Term) -> None:
        """Given the value of a sufficient statistic, an outcome has a known probability. A chain by the principles
        that are built in keeps the likelihood the same up to a factor."""
        if fact.op == "same_evidence" and not (self._of_any_model or self.cases.space.scope.context.model.axioms):
            sides = (applied("P", is_observed_as(*x.args)) if x.op == "Ev" else x for x in fact.args)
            fact = applied("proportional", *sides)
        if fact.op == "proportional":
            self._relate(self.quantity(fact.args[0]), self.quantity(fact.args[1]).times(self._positive(key(fact))))
        elif fact.op == "==" and has_word(fact, "P"):
            self._relate(*map(self.quantity, fact.args))
        elif fact.op in ("sufficient", "minimal_sufficient") and fact.args[0].randoms <= {fact.args[1]}:
            statistic, variable = fact.args
            for at in self._examples(variable):
                whole, part = (self.chance(is_observed_as(x, unfolded(x, at))) for x in (variable, statistic))
                self._relate(whole, part.times(self._positive(key(fact) + key(at[variable]))))

    def _relate(self, *sides: Product) -> None:
        """From now on the unknowns of one side are replaced. Nothing is divided by a factor that may be zero."""
        first, second = sorted(map(self.resolved, sides), key=lambda side: side.unknowns.total())
        for old, new in ((first, second), (second, first)):
            if old.unknowns and not old.unknowns & new.unknowns and all(0 not in signs(x) for x in old.formula):
                self._rules.append((old.unknowns, Product(list(map(over, new.formula, old.formula)), new.unknowns)))
                return

    def _unknown(self, name: object, *, is_known: bool) -> Product:
        if is_known:
            self._known.setdefault(canonical(name), None)
        return Product(self.cases.one, Counter([canonical(name)]))

    def _positive(self, name: object) -> Product:
        self._possible.append({canonical(name)})
        return self._unknown(name, is_known=True)

    def is_known(self, term: Term) -> bool:
        """Whether its distribution is free of parameters: it involves none, or is a function of one ancillary."""

        def is_function(part: Term, statistic: Term) -> bool:
            if not part.randoms or part.data == statistic.data:
                return bool(part.randoms) or self.is_known(part)
            return part.op != "random" and is_pointwise(part) and all(is_function(x, statistic) for x in part.args)

        if not parameters_among(involved(term)) and not (self._of_any_model and _draws_arbitrary(term)):
            return True
        return bool(term.randoms) and any(is_function(self.normal(term), self.normal(x)) for x in self._ancillary)

    def quantity(self, term: Term) -> Product:
        if is_concrete(term := self.normal(term)):
            return Product([case.number(term) for case in self.cases.scopes], Counter())
        if term.op == "*":
            return self._one.times(*map(self.quantity, term.args))
        if term.op == "/" and is_concrete(term.args[1]):
            return self.quantity(term.args[0]).times(self.quantity(applied("/", _numeral(1), term.args[1])))
        if term.op == "P" and len(term.args) == 1:
            return self.chance(term.args[0])
        raise Beyond("a quantity is not a product of probabilities and of formulas")

    def section(self, event: Term) -> Term:
        """For a noninformative report, the same report under a fixed time. Any other event stays as it is."""
        return self.normal(self._sections.get(canonical((event := self.normal(event)).data), event))

    def chance(self, event: Term) -> Product:
        """Independent events multiply. An event that holds at a possible outcome is possible."""
        if is_concrete(event := self.normal(event)):
            return self.quantity(applied("P", event))
        if canonical(event.data) in self._sections:
            return self._positive(["times", event.data]).times(self.chance(self.section(event)))
        parts = event.args if event.op == "and" else ()
        if event.op == "==" and {(x.op, len(x.args)) for x in event.args} == {("entries", len(event.args[0].args))}:
            parts = tuple(map(is_observed_as, event.args[0].args, event.args[1].args))
        # Where one part fixes a variable, the others are events given that value.
        for fixing in (part for part in map(self.normal, parts) if _is_one_outcome(part) and not are_apart(parts)):
            at = {fixing.args[0]: fixing.args[1]}
            parts = (fixing, *(unfolded(part, at) for part in parts))
            break
        if parts and are_apart(parts):
            return self._one.times(*(self.chance(part) for part in parts if not self.is_given(part)))
        if _is_one_outcome(event) and not event.args[0].args[0].randoms:
            return self._mass(*event.args)
        found = self._unknown(event.data, is_known=self.is_known(event))
        variables = sorted(event.randoms, key=key)
        are_possible_together = sum(not self.is_known(variable) for variable in variables) <= 1
        if are_possible_together and any(self.is_given(unfolded(event, at)) for at in self._examples(*variables)):
            self._possible.append(set(found.unknowns))
        return found

    def _mass(self, variable: Term, outcome: Term) -> Product:
        """A mixture chooses a component, and then runs it. A stopped path has the probability of its draws, times that
        of going on after each but the last and of stopping there, which reads a parameter only if the rule does."""
        law = unfolded(variable.args[0])
        if (parts := components(variable)) and outcome.op == "entries" and len(outcome.args) == 2:
            for number, (weight, component) in enumerate(parts, 1):
                if outcome.args[0].data == str(number):
                    return self.quantity(weight).times(self.chance(is_observed_as(component, outcome.args[1])))
        is_conditioned = law.op == "given" and law.args[0].op == "random" and self.is_known(law.args[1])
        if is_conditioned and self.is_given(unfolded(law.args[1], {law.args[0]: outcome})):
            return self._positive(["given", law.data]).times(self.chance(is_observed_as(law.args[0], outcome)))
        if law.op in ("iid", "sequential") and not is_dependent(law):
            draw, is_written = lent(variable, 0, law.args[0]), outcome.op == "entries"
            draws = [self.chance(is_observed_as(draw, x)) for x in outcome.args] if is_written else []
            if not is_written:
                draws.append(self._unknown(["draws", law_key(draw), outcome.data], is_known=self.is_known(draw)))
            if law.op == "sequential":
                name, is_known = ["rule", *map(key, law.args[1:]), outcome.data], all(map(self.is_known, law.args[1:]))
                if is_known and is_written and self._may_follow(law, outcome.args):
                    self._positive(name)
                if is_known and unfolded(law.args[1]).args[-1].op in (*COMPARISONS, "and", "or", "not", "in"):
                    self._indicators.add(canonical(name))
                return self._unknown(name, is_known=is_known).times(*draws)
            if self.are_equal(law.args[1], _numeral(len(outcome.args)) if is_written else applied("len", outcome)):
                return self._one.times(*draws)
        is_known = self.is_known(is_observed_as(variable, outcome))
        return self._unknown(["mass", law_key(variable), outcome.data], is_known=is_known)

    def _may_follow(self, design: Term, path: Sequence[Term]) -> bool:
        """Whether a rule is shown to go on along a path with positive probability, and to stop at its end."""

        def is_not(length: int, end: int, relation: str) -> bool:
            stop = unfolded(applied("call", design.args[1], applied("entries", *path[:length])))
            values = stop.args[0] if stop.op == "arbitrary_value" else applied("set", stop)
            conditions = (applied(op, stop, _numeral(end)) for op in (relation, "!="))
            return any(map(self.is_given, conditions)) or holds(applied("not", applied("in", _numeral(end), values)))

        def holds(condition: Term) -> bool:
            return is_concrete(condition) and all(case.truth(condition) for case in self.cases.scopes)

        horizon, size = design.args[2] if design.args[2:] else applied("oo"), _numeral(len(path))
        stops = bool(path) and (is_not(len(path), 0, ">") or holds(applied("<=", horizon, size)))
        return stops and holds(applied(">=", horizon, size)) and all(is_not(n, 1, "<") for n in range(1, len(path)))

    def resolved(self, given: Product) -> Product:
        """With a variable for each known factor, and with the hypotheses used on the others."""
        found = Product(given.formula, Counter({x: n for x, n in given.unknowns.items() if x not in self._known}))
        for name in sorted(given.unknowns.keys() & self._known.keys()):
            if (value := self._known[name]) is None:
                may_vanish = not any(name in own for own in self._possible)
                number = sum(x is not None for x in self._known.values())
                value = Variable(f"factor {number}", Interval(0, math.inf, may_vanish)).value
                value = self._known[name] = 1 if name in self._indicators and not may_vanish else value
            found = found.times(Product([whole_power(value, given.unknowns[name])] * len(found.formula), Counter()))
        for old, new in self._rules:
            while old <= found.unknowns:
                found = Product(found.formula, found.unknowns - old).times(new)
        return found

    def is_possible(self, given: Product) -> bool:
        """Whether it is nowhere negative, and is positive at some parameter value."""
        varying, formula = given.unknowns.keys() - self._known.keys(), frozenset().union(*map(signs, given.formula))
        if not given.unknowns.keys() - varying <= set().union(*self._possible):
            return False
        if not (varying or self._is_narrowed):
            return formula <= NONNEGATIVE and not self.cases.vanishes(given.formula)
        return formula == POSITIVE and (not varying or any(varying <= own for own in self._possible))

    def ratio(self, first: Product, second: Product) -> Number | None:
        """A known number that the first is times the second, if one is found. The second must not vanish."""
        one, other = self.resolved(first), self.resolved(second)
        return self.cases.ratio(one.formula, other.formula) if one.unknowns == other.unknowns else None

    def are_proportional(self, first: Product, second: Product) -> bool:
        """Whether both are shown to be possible, and to be positive multiples of each other."""
        one, other, possible = self.resolved(first), self.resolved(second), [*map(self.is_possible, (first, second))]
        if one.unknowns != other.unknowns or not any(possible):
            return False
        if all(possible) and all(self.cases.constant(side.formula) is not None for side in (one, other)):
            return True
        factor = self.ratio(*((second, first) if possible[0] else (first, second)))
        return factor is not None and signs(factor) == POSITIVE


def _numeral(number: object) -> Term:
    return Term("number", (), str(number), str(number))


def _draws_arbitrary(term: Term) -> bool:
    """An outcome is a fixed value, so the experiment that it is declared with does not count."""
    if term.op == "constant":
        return False
    return term.op == "arbitrary" or any(map(_draws_arbitrary, term.args))


def _require_values(scope: Scope, term: Term, parameter: Term) -> None:
    """Whatever the earlier parameters are. One space serves every word, so it must leave out no values of a few."""
    earlier, part = parameters_among(parameter.reads) - {parameter}, ["values", parameter.text]
    try:
        Space.of(scope, term, earlier, []).cases(part, lambda at: Space.of(at, term, [parameter], []).cases(part, bool))
    except Undefined:
        raise Beyond(f"the domain of {parameter.text} may be empty") from None


def on_cases(scope: Scope, term: Term, conditions: Sequence[Term], visit: Callable[[Cases], T]) -> list[T]:
    """On each case of the constants that are not arbitrary. Leaving out a condition only allows more values."""
    parameters = parameters_among(subterms(term, *conditions))
    usable = [x for x in conjuncts(conditions) if is_concrete(x) and not x.bound]
    on_parameters = [x for x in usable if parameters_among(x.reads)]

    def on_constants(case: Scope) -> T:
        for parameter in in_order(x for x in parameters if x.reads != {x}):
            _require_values(case, term, parameter)
        space = Space.of(case, term, parameters, on_parameters)
        return visit(Cases(space, space.cases("parameters", lambda inner: inner)))

    free = term.reads.union(*(x.reads for x in conditions))
    constants = [x for x in free - parameters - scope.keys() if is_concrete(x)]
    return Space.of(scope, term, constants, [x for x in usable if x not in on_parameters]).cases("claim", on_constants)


def factors_of(scope: Scope, axiom: Term) -> list[Number | None] | None:
    """The ratio of the likelihoods on a principle's two sides, on each case of its constants. None if they are not
    shown to be proportional. The sides of a step are possible, so that need not be shown."""

    def factor(cases: Cases) -> Number:
        likelihoods = Likelihoods(cases, axiom, axiom.args[2:], of_any_model=True)
        left, right = (likelihoods.chance(is_observed_as(*unfolded(side).args)) for side in axiom.args[:2])
        if (ratio := likelihoods.ratio(left, right)) is None:
            raise Beyond("the likelihoods may not be proportional")
        return ratio

    def find() -> list[Number | None]:
        empty = scope.restricted(applied("true"))
        with suppress(KernelError):
            return list(on_cases(empty, axiom, axiom.args[2:], factor))
        return []

    return remembered(("factors", axiom), find) or None
