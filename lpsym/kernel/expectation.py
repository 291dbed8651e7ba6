"""The distribution of a term, the joint draw of random variables, and P, E, Var and risk."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from .argument import Hint, announce, remembered
from .errors import Beyond, Undefined, require
from .families import FAMILIES, named_law, open_experiment, table
from .formulas import Formula, Interval, Number, Variable, over, total, variables_of, whole_power, with_older
from .laws import Law, Plan, Unlisted, asking, checked, listed, then
from .observed_paths import compared_paths
from .rationals import is_rational
from .scopes import Meaning, Scope, once
from .scopes import selected as selected
from .sequential import Design, Summary, draw_by_draw, is_endless, paths, summaries
from .signs import NONNEGATIVE, evident_signs, is_zero, signs
from .tails import RELATIONS, Tails
from .terms import Term, applied, involved, is_distribution, unwrapped, with_parents
from .values import Value, are_simple, as_sequence

T = TypeVar("T")
_ZERO, _ONE, _TWO = (Term("number", (), numeral, numeral) for numeral in "012")


class Drawing(NamedTuple):
    """The problem of the rule "draws"."""

    scope: Scope
    part: object
    expression: Term | None = None
    """What is read of the draws, where a term says it all."""


def with_plan(
    scope: Scope, term: Term, compute: Callable[[Plan], T], part: object = None, expression: Term | None = None
) -> T:
    def check(hint: Hint) -> T:
        return compute(Plan.read(hint, scope.variables()) if hint else Plan())

    token = asking.set((scope, term, part))
    try:
        return scope.step("draws", term, check, Drawing(scope, part, expression), part)
    finally:
        asking.reset(token)


def law_of(scope: Scope, term: Term, plan: Plan) -> Law:
    """Of a distribution, or of a random expression that lends its own."""
    if not is_distribution(term):
        return joint(scope, term.randoms, plan, lambda drawn: drawn.value(term))
    scope, term = selected(scope, term)
    if not is_distribution(term):
        raise Undefined("one branch is a distribution and the other is not")
    # Two draws never share a remainder, since they need not be equal within it. An unlisted law may hold some too.
    return remembered(
        ("law", scope.situation(term), plan),
        lambda: _new_law(scope.restricted(term), term, plan),
        keep=lambda law: not (law.remainders or isinstance(law, Unlisted)),
    )


def _new_law(scope: Scope, term: Term, plan: Plan) -> Law:
    if term.op == "arbitrary":
        raise Beyond("the outcomes of an arbitrary distribution cannot be listed")
    if term.op in FAMILIES:
        return named_law(term.op, plan, [scope.value(arg) for arg in term.args])
    if term.op in ("iid", "sequential", "process"):
        design = Design.of(scope, term)
        if plan.path and plan.longest is not None and design.is_dependent:
            return draw_by_draw(design, lambda at, draw: law_of(at, draw, plan))
        if plan.path:
            return paths(design, lambda at, draw: law_of(at, draw, plan))
        if design.is_dependent:
            return compared_paths(design, plan.compared, lambda at, draw: law_of(at, draw, plan))
        return summaries(Summary.of(design, law_of(scope, term.args[0], plan), plan))
    if term.op == "open":
        return open_experiment([scope.value(arg) for arg in term.args], None)
    if term.op == "table":
        return table(scope, term)
    return _mixture(scope, term, plan) if term.op == "mixture" else _conditioned(scope, term, plan)


def _mixture(scope: Scope, term: Term, plan: Plan) -> Law:
    """The number of a component, drawn by the weights, and then an outcome of that component."""
    weights, components = zip(*(unwrapped(pair).args for pair in term.args), strict=True)
    by_number: dict[Value, Term] = dict(enumerate(components, 1))
    coin = checked(by_number, [scope.number(weight) for weight in weights])
    return then(coin, lambda number: law_of(scope, by_number[number], plan).relabelled(lambda x: (number, x)))


def _conditioned(scope: Scope, term: Term, plan: Plan) -> Law:
    """P(X = x | B) = P(X = x and B)/P(B). Each draw is first read as (x,) within B, and as () outside it."""
    variable, event = term.args
    law = joint(
        scope, variable.randoms | event.randoms, plan, lambda at: (at.value(variable),) if at.truth(event) else ()
    )
    if isinstance(law, Unlisted):
        chance = _possible(law.expectation(lambda kept: len(as_sequence(kept))))
        return Unlisted(lambda f: over(law.expectation(lambda kept: total(map(f, as_sequence(kept)))), chance))
    inside = [
        (x, chance) for kept, chance in zip(law.outcomes, law.probabilities, strict=True) for x in as_sequence(kept)
    ]
    mass = _possible(total(chance for _, chance in inside))
    return listed((x for x, _ in inside), (over(chance, mass) for _, chance in inside), law.remainders)


def _possible(mass: Number) -> Number:
    if is_zero(mass):
        raise Undefined("a condition has probability zero")
    return mass


def law_of_variable(scope: Scope, variable: Term, plan: Plan) -> Law:
    """A variable that is declared by an open list has the same unlisted outcomes wherever it is drawn."""
    distribution = variable.args[0]
    if distribution.op != "open" or distribution.randoms:
        return law_of(scope, distribution, plan)
    source: Hashable = scope.situation(distribution)
    return open_experiment([scope.value(arg) for arg in distribution.args], source)


def joint(scope: Scope, variables: Iterable[Term], plan: Plan, read: Callable[[Scope], Value]) -> Law:
    """The law of what is read after a fresh draw of some variables and of their parents."""

    def from_here(earlier: Scope, order: Sequence[Term]) -> Law:
        law, drawn = law_of_variable(earlier, order[0], plan), earlier.with_values()

        def with_outcome(outcome: Value) -> Scope:
            drawn[order[0]] = outcome
            return drawn

        announce(law.size)
        if len(order) == 1:
            return law.relabelled(lambda outcome: read(with_outcome(outcome)))
        return then(law, lambda outcome: from_here(with_outcome(outcome), order[1:]))

    order = with_parents(variables)
    return from_here(scope, order) if order else Law([read(scope)], [1])


def _without_horizon(scope: Scope, distribution: Term) -> Design | None:
    scope, term = selected(scope, distribution)
    return Design.of(scope, term) if is_endless(scope, term) else None


def expectation(scope: Scope, variables: Iterable[Term], plan: Plan, read: Callable[[Scope], Number]) -> Number:
    """By Fubini's theorem, the tower rule holds for a quantity that is bounded, is never negative, or is dominated by
    one whose iterated expectation is finite. That each sum on its own converges absolutely is not enough."""
    if plan.any_length:
        from .any_length.means import mean_at_any_length

        return mean_at_any_length(scope, variables, lambda at, one, given: _iterated(at, [one], plan, given), read)
    order, start, values = with_parents(variables), Variable("", Interval(0, 1)).age, list[Number]()
    if len(order) < 2 and all(unwrapped(each.args[0]).op in FAMILIES for each in order):
        return _iterated(scope, order, plan, read)

    def noted(drawn: Scope) -> Number:
        value = read(drawn)
        if isinstance(value, Formula) or (value < 0 and values[-1:] != [-1]):
            values.append(value if isinstance(value, Formula) else -1)
        return value

    def is_drawn(variable: Variable) -> bool:
        return variable.age > start

    found = _iterated(scope, order, plan, noted)
    drawn = filter(is_drawn, with_older(variable for value in values for variable in variables_of(value)))
    if any(map(_may_lack_a_bound, drawn)) and not all(map(_is_plainly_nonnegative, values)):
        from .sums.counts import magnitude

        _iterated(scope, order, plan, lambda drawn: magnitude(read(drawn), is_drawn))
    return found


def _is_plainly_nonnegative(x: Number) -> bool:
    parts = (x.numerator, x.denominator) if isinstance(x, Formula) else (x,)
    return all((evident_signs(part) if isinstance(part, Formula) else signs(part)) <= NONNEGATIVE for part in parts)


def _may_lack_a_bound(variable: Variable) -> bool:
    """A formula is bounded on a closed interval. At an open end it may have a pole."""
    return not (variable.interval.low_closed and variable.interval.high_closed)


def _iterated(scope: Scope, order: Sequence[Term], plan: Plan, read: Callable[[Scope], Number]) -> Number:
    """By the tower rule, one variable after another."""

    def from_here(earlier: Scope, order: Sequence[Term], size: int) -> Number:
        drawn = earlier.with_values()

        def given(outcome: Value) -> Number:
            drawn[order[0]] = outcome
            return from_here(drawn, order[1:], size) if order[1:] else read(drawn)

        if design := _without_horizon(earlier, order[0].args[0]):
            from .absorption import mean_at_end

            return mean_at_end(design, plan, lambda at, draw: law_of(at, draw, plan), given)
        law = law_of_variable(earlier, order[0], plan)
        announce(size := size * law.size)
        return law.expectation(given)

    if plan.pooled and (counts := [x for x in order if x.args[0].op == "poisson" and not x.args[0].randoms]):
        from .sums.counts import pooled

        def given_counts(outcomes: Value) -> Number:
            drawn = scope.with_values(zip(counts, as_sequence(outcomes), strict=True))
            return _iterated(drawn, [x for x in order if x not in counts], plan, read)

        return pooled([scope.value(x.args[0].args[0]) for x in counts]).expectation(given_counts)
    return from_here(scope, order, 1) if order else read(scope)


def mean_of(
    scope: Scope, term: Term, variables: Iterable[Term], read: Callable[[Scope], Number], part: object
) -> Number:
    """An expectation that a term asks for. `part` tells it from the term's others."""
    return with_plan(scope, term, lambda plan: expectation(scope, variables, plan, read), part)


def _mean_of_term(scope: Scope, term: Term, integrand: Term, part: object) -> Number:
    def compute(plan: Plan) -> Number:
        if plan.tabulate:
            from .tabulation import tabulated_mean

            variables = with_parents(integrand.randoms)
            require(variables and not any(x.args[0].randoms for x in variables), "a table needs independent variables")
            return tabulated_mean(scope, integrand, {x: law_of_variable(scope, x, Plan()) for x in variables})
        if plan.merge and integrand.randoms:
            from .merging.variables import Laws, merged_mean

            return merged_mean(scope, integrand, Laws(plan, partial(law_of, plan=plan)))
        return expectation(scope, integrand.randoms, plan, lambda drawn: drawn.number(integrand))

    return with_plan(scope, term, compute, part, integrand)


def probability_of(scope: Scope, term: Term, event: Term, part: object) -> Number:
    return _mean_of_term(scope, term, _indicator(event), part)


def _indicator(event: Term) -> Term:
    return applied("if", event, _ONE, _ZERO)


def _moment(scope: Scope, term: Term, order: int) -> Number:
    """Of the first argument, given the second if there is one. It is read only where that condition holds."""
    quantity, *given = term.args

    def spelled_out() -> Term:
        power = _indicator(quantity) if term.op == "P" else quantity if order == 1 else applied("^", quantity, _TWO)
        return applied("if", given[0], power, _ZERO) if given else power

    integrand = remembered(("integrand", term, order), spelled_out)
    if not given:
        return _mean_of_term(scope, term, integrand, order)
    mass = _possible(probability_of(scope, term, given[0], 0))
    return over(_mean_of_term(scope, term, integrand, order), mass)


def compared_statistic(scope: Scope, term: Term) -> Term | None:
    """S, in a probability such as P(S >= t) where only t reads a name that may have other values another time."""
    event = term.args[0]
    if term.op != "P" or len(term.args) > 1 or event.op not in RELATIONS or event.bound:
        return None
    statistic, threshold = event.args if event.args[0].randoms else event.args[::-1]
    varies = not (statistic.locals | involved(statistic)).issuperset(threshold.free)
    is_plain = statistic.randoms and not threshold.randoms and are_simple([scope[x] for x in term.free])
    return statistic if varies and is_plain else None


def _tails(scope: Scope, probability: Term) -> tuple[Tails | None]:
    """Of the statistic in P(S == S), which has the free names of its distribution. None if the plan says not to."""
    statistic = probability.args[0].args[0]

    def compute(plan: Plan) -> Tails | None:
        if not plan.tails:
            return None
        if plan.merge:
            from .merging.variables import Laws, merged_law

            return Tails(merged_law(scope, statistic, Laws(plan, partial(law_of, plan=plan))))
        return Tails(joint(scope, statistic.randoms, plan, lambda drawn: drawn.value(statistic)))

    return (with_plan(scope, probability, compute, "tails", statistic),)


_remembered_tails = once(_tails)


def _probability(scope: Scope, term: Term) -> Number:
    if statistic := compared_statistic(scope, term):
        listing = remembered(("listing", statistic), lambda: applied("P", applied("==", statistic, statistic)))
        (tails,), (left, right) = _remembered_tails(scope, listing), term.args[0].args
        if tails and is_rational(threshold := scope.value(right if statistic is left else left)):
            signs = RELATIONS[term.args[0].op]
            return tails.probability(signs if statistic is left else [-sign for sign in signs], threshold)
    return _moment(scope, term, 1)


def _variance(scope: Scope, term: Term) -> Number:
    return total([_moment(scope, term, 2), -whole_power(_moment(scope, term, 1), 2)])


def risk(scope: Scope, term: Term, rule: Term, loss: Term, part: object = None) -> Number:
    return _mean_of_term(scope, term, applied("call", loss, rule), part)


MEANINGS: dict[str, Meaning] = {
    "P": once(_probability),
    "E": once(lambda scope, term: _moment(scope, term, 1)),
    "Var": once(_variance),
    "risk": once(lambda scope, term: risk(scope, term, *term.args)),
}
