"""Notions on arbitrary objects, by their definitions: what follows from each as a hypothesis, and what proves each.

A definition that speaks of every function, such as that of completeness, is proved for a new arbitrary one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from typing import TypeVar

from ..argument import Hint, as_count, canonical
from ..bernstein import Signs
from ..cases import Space
from ..errors import Beyond, Undefined, require
from ..formulas import Interval, Number, over, product, symbols_within, write
from ..quantities import (
    REALS,
    UNIT,
    Draw,
    Law,
    Mean,
    applied,
    chance,
    drawn_by,
    draws_in,
    draws_of,
    numbers_in,
    replaced,
)
from ..scopes import Scope
from ..signs import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, Unsettled
from ..terms import Term, in_order, involved, linked, parameters_among, unwrapped
from ..terms import applied as spelled
from ..values import Value, as_number, as_outcome, variables_in
from .deductions import Deduction, Fact, experiments_in, note_fact, require_sign, theory_of, unguarded, with_theory
from .meanings import chance_of, drawing, facts_of, greater, is_general, risk
from .means import Notion, are_known, as_conditional

T = TypeVar("T")
Hypothesis = Callable[[Scope], None]
"""Adds what it says of the parameter values in a scope, which are allowed."""
_MOST_POINTS = 16


def point_of(scope: Scope) -> dict[Term, Value]:
    return {name: value for name, value in scope.items() if name.op == "parameter"}


def extended(scope: Scope, *hypotheses: Hypothesis, new_functions: int = 0) -> Scope:
    """A scope that may be told more without the old one hearing of it."""
    old = theory_of(scope)
    new = replace(old, facts=list(old.facts), notions=list(old.notions), points=list(old.points), guards=())
    inner = with_theory(scope, replace(new, hypotheses=old.hypotheses + hypotheses, depth=old.depth + new_functions))
    for point in old.points:
        _use(hypotheses, _at(inner, point))
    return inner


def _at(scope: Scope, point: Mapping[Term, Value]) -> Scope:
    inner = scope.with_values(point.items())
    for name in point_of(scope).keys() - point.keys():
        del inner[name]
    return inner


@contextmanager
def if_possible() -> Iterator[None]:
    """A proof may do without an assumption that it cannot read."""
    try:
        yield
    except (Beyond, Undefined) as error:
        if isinstance(error, Unsettled):
            raise


def _use(hypotheses: Iterable[Hypothesis], scope: Scope) -> None:
    for hypothesis in hypotheses:
        with if_possible():
            hypothesis(scope)


def use_hypotheses(scope: Scope, is_allowed: bool = False) -> bool:
    theory, point = theory_of(scope), point_of(scope)
    if point in theory.points:
        return True
    if not is_allowed and len(theory.points) < _MOST_POINTS and not draws_of(*numbers_in(point.values())):
        conditions = [x for x in scope.context.conditions if not x.reads.isdisjoint(point)]
        with if_possible():
            there = scope.with_members(point)
            is_allowed = all(not is_general(x) and there.truth(x) for x in conditions)
    if is_allowed:
        theory.points.append(point)
        _use(theory.hypotheses, unguarded(scope))
    return is_allowed


def on_cases(space: Space, part: object, visit: Callable[[Scope], T], prepare: Callable[[Scope], Scope]) -> list[T]:
    """The conditions on arbitrary objects do not cut the cases. They are assumed on each, with the hypotheses."""
    if any(is_general(name) for name in space.unknowns):
        raise Beyond("the kernel needs a domain that does not depend on arbitrary objects")

    def with_conditions(case: Scope) -> T:
        use_hypotheses(case := prepare(case), is_allowed=True)
        conditions = [partial(note_facts, term=x) for x in space.conditions if is_general(x)]
        # One may be needed to show that another is defined.
        _use([*conditions, *(theory_of(case).hypotheses if conditions else ()), *conditions], case)
        return visit(case)

    return replace(space, conditions=[x for x in space.conditions if not is_general(x)]).cases(part, with_conditions)


def note_facts(scope: Scope, term: Term, truth: bool = True) -> None:
    for fact in facts_of(scope, term, truth):
        note_fact(scope, *fact)


def parameter_space(scope: Scope, term: Term, *experiments: Term) -> Space:
    """That of the parameters which a word's arguments and some experiments involve. One that nothing is tied to changes
    no notion, and may let a hypothesis be used. The others lose their values, which may not go with the new ones."""
    conditions, declared = scope.context.conditions, parameters_among(scope.context.model.names.values())
    loose = [x for x in declared if x.reads == {x} and not any(x in each.reads for each in conditions)]
    unknowns, used = linked([*involved(*term.args, *experiments), *loose], conditions, ["parameter"])
    kept = {name: value for name, value in point_of(scope).items() if name in unknowns}
    return Space.of(_at(unguarded(scope), kept), term, parameters_among(unknowns), used)


def everywhere(scope: Scope, term: Term, part: object, visit: Callable[[Scope], T]) -> list[T]:
    """On each case of the parameter values over which a word ranges."""
    return on_cases(parameter_space(scope, term), part, visit, extended)


def somewhere(scope: Scope, term: Term, visit: Callable[[Scope], None]) -> None:
    """What holds wherever some facts do, holds at the allowed value at which they are known to. The hint may instead
    choose one of the allowed values that the statement has named."""
    theory = theory_of(scope)
    points = [point for point in theory.points if term.bound <= point.keys()]

    def given_facts(number: int, case: Scope) -> None:
        for fact in theory.somewhere[number - 1](case) if number else ():
            note_fact(case, *fact)
        visit(case)

    def check(hint: Hint) -> None:
        if "named" in hint and points:
            return visit(_at(extended(scope), points[as_count(hint["named"], len(points) - 1)]))
        number = as_count(hint.get("like", 0), len(theory.somewhere))
        if number and any(parameters_among(x.reads) != {x} for x in term.bound):
            raise Beyond("one parameter's domain may be empty at the value of another that is known to exist")
        everywhere(scope, term, ["somewhere", number], partial(given_facts, number))
        return None

    scope.step("somewhere", term, check, (len(theory.somewhere), len(points)))


def at_parameters(home: Scope, term: Term, use: Callable[[Scope, Term], T]) -> Callable[[Scope], T]:
    """For a word that ranges over the parameters: its own scope, with another's parameter values and theory."""

    def moved(scope: Scope) -> T:
        if not term.bound <= scope.keys():
            raise Beyond("a hypothesis ranges over a parameter that has no value")
        return use(_at(with_theory(home, theory_of(scope)), point_of(scope)), term)

    return moved


@contextmanager
def observing(scope: Scope, *terms: Term, rules: int = 0) -> Iterator[tuple[Scope, Law, list[tuple[Number, ...]]]]:
    """A possible draw, its law, and the numbers in some statistics. The first `rules` of them may be constructed."""
    if any(parameters_among(x.reads) for x in terms) or any(x.bound for x in terms[rules:]):
        raise Beyond("a statistic involves a parameter, or is constructed")
    with drawing(scope, frozenset().union(*(x.randoms for x in terms))) as (inner, law, others):
        if others:
            raise Beyond("the kernel needs this notion to be about arbitrary draws alone")
        statistics = [tuple(numbers_in([as_outcome(inner.value(x))])) for x in terms]
        if draws_of(*(x for each in statistics for x in each)) - draws_in(law):
            raise Beyond("a statistic reads the outcome of another draw")
        yield inner, law, statistics


def _note_notion(scope: Scope, term: Term) -> None:
    with observing(scope, *term.args, rules=term.op == "umvue") as (_, law, statistics):
        first, second = ((), *statistics) if term.op == "ancillary" else (*statistics, ())[:2]
    if term.op in ("sufficient", "umvue"):
        _require_function(first, second, law)
    notion = Notion("sufficient" if term.op == "ancillary" else term.op, law, first, second)
    if notion not in (notions := theory_of(scope).notions):
        notions.append(notion)


def _note_always(scope: Scope, term: Term) -> None:
    note_facts(scope, as_certain(term.args[0]))


def as_certain(condition: Term) -> Term:
    return spelled("==", spelled("P", condition), Term("number", (), "1", "1")) if condition.randoms else condition


def _note_proportional(scope: Scope, term: Term) -> None:
    values = tuple(as_outcome(scope[name]) for name in sorted(term.free, key=lambda name: name.text))
    factor = applied(canonical(term.data), values, Interval(0, REALS.high))
    note_fact(scope, scope.number(term.args[0]) - factor * scope.number(term.args[1]), ZERO)


def _null_points(scope: Scope, term: Term) -> list[Scope]:
    """The scopes at the values of a test's null hypothesis, which must be finitely many."""
    space = parameter_space(scope, term).given([term.args[2]])
    if any(map(is_general, (*space.conditions, term.args[3]))):
        raise Beyond("the kernel needs a null hypothesis and an alternative that do not depend on arbitrary objects")
    points = [_at(scope, point) for point in space.cases("size", point_of)]
    if variables_in(tuple(x[name] for x in points for name in space.unknowns)) - {*scope.variables().values()}:
        raise Beyond("the kernel needs a null hypothesis of finitely many points")
    return points


def _note_most_powerful(scope: Scope, term: Term) -> None:
    if not scope.truth(term.args[3]):
        return
    laws = []
    for point in (*_null_points(scope, term), scope):
        with observing(point, *term.args[:2]) as (drawn, law, (_, data)):
            laws.append(law)
            test = drawn.number(term.args[0])
    theory_of(scope).notions.append(Notion(term.op, laws[-1], (test,), data, tuple(laws[:-1])))


def _gain(scope: Scope, term: Term) -> Number:
    better, worse, loss = term.args
    if parameters_among(better.reads | worse.reads):
        raise Undefined("a statistic involves a parameter")
    return risk(scope, term, worse, loss) - risk(scope, term, better, loss)


HYPOTHESES: dict[str, Callable[[Scope, Term], None]] = {
    **dict.fromkeys(
        ("sufficient", "minimal_sufficient"), lambda scope, term: _note_notion(scope, spelled("sufficient", *term.args))
    ),
    **dict.fromkeys(("ancillary", "complete", "independent", "umvue"), _note_notion),
    "always": _note_always,
    "most_powerful": _note_most_powerful,
    "proportional": _note_proportional,
    "dominates": lambda scope, term: note_fact(scope, _gain(scope, term), NONNEGATIVE),
}
WITNESSES: dict[tuple[str, bool], Callable[[Scope, Term], list[Fact]]] = {
    ("always", False): lambda scope, term: facts_of(scope, as_certain(term.args[0]), False),
    ("dominates", True): lambda scope, term: [Fact(_gain(scope, term), POSITIVE)],
}
"""By a word and its truth value: facts that then hold at some allowed parameter value."""


def use_notion(deduction: Deduction, notion: Notion, x: Number) -> Fact:
    """What a hypothesis that speaks of every function says of this one."""
    require(notion.kind in ("complete", "umvue", "most_powerful"), "a notion says nothing of every function")
    statistic = notion.first if notion.kind == "complete" else notion.second
    # No other draw may be in it: the proofs below could use what is assumed of one outcome of that draw.
    draws = draws_in(notion.law) | draws_of(x)
    require(are_known([x], statistic, draws), "a quantity is not a function of the statistic")
    if notion.kind != "most_powerful":
        return _of_estimator_of_zero(deduction, notion, x)
    scope, lead = extended(deduction.scope), product(notion.first) - x
    if draws_in(notion.law) & draws_of(*(fact.quantity for fact in theory_of(scope).facts)):
        raise Beyond("a test is needed at every outcome, and not at one")
    mean = theory_of(scope).calculus.mean
    for bound in (x, 1 - x, *(mean(lead, law) for law in notion.null)):
        require_sign(scope, bound, NONNEGATIVE, "a quantity is not shown to be a test of at most that size")
    return Fact(mean(lead, notion.law), NONNEGATIVE)


def _of_estimator_of_zero(deduction: Deduction, notion: Notion, x: Number) -> Fact:
    """Let x be a function of the statistic whose expectation is 0 at every parameter value. If the statistic is
    complete, x is 0 at each possible outcome. A UMVUE is uncorrelated with x, or adding a multiple of x would lower its
    variance. A part of x that is the same at all parameter values is read afresh at each."""
    scope, law = deduction.scope, notion.law
    theory, experiments = theory_of(scope), experiments_in(scope)
    free: dict[Mean, tuple[Sequence[Number], Number, Law]] = {}
    for symbol in (each for each in symbols_within(x) if isinstance(each, Mean)):
        found = as_conditional(symbol, law) if symbol.given or symbol.draws else ((), symbol.body, symbol.law)
        if found and all(each.name in experiments for each in found[2]):
            free |= {symbol: found} if theory.calculus.is_free([found[1]], found[2], found[0]) else {}

    def is_unbiased(case: Scope) -> None:
        def mean(given: Sequence[Number], body: Number, own: Law) -> Number:
            there = tuple(chance_of(case, experiments[each.name], drawn_by(each).value) for each in own)
            return theory_of(case).calculus.mean(body, there, given)

        bias = mean((), replaced(x, {symbol: mean(*parts) for symbol, parts in free.items()}), law)
        require_sign(case, bias, ZERO, "an expectation may not be 0 at every parameter value")

    inner = with_theory(scope, replace(theory, rules=theory.rules - {"completeness"}))
    space = parameter_space(inner, spelled("true"), *(experiments[each.name] for each in law))
    on_cases(space, ["unbiased", write(x)], is_unbiased, extended)
    if notion.kind == "umvue":
        return Fact(theory.calculus.mean(x * product(notion.first), law), ZERO)
    deduction.require_possible(law)
    return Fact(x, ZERO)


def _any_function(scope: Scope, values: Sequence[Number], offset: int = 0, domain: Interval = REALS) -> Number:
    """One of which nothing is assumed at this scope."""
    return applied(f"function {theory_of(scope).depth + offset}", tuple(values), domain)


def _has_sign(scope: Scope, term: Term, x: Number, wanted: Signs) -> None:
    require_sign(scope, x, wanted, f"the definition of {term.op} is not shown to hold")


def _require_function(first: Sequence[Number], second: Sequence[Number], law: Law) -> None:
    if not are_known(first, second, draws_in(law)):
        raise Beyond("a statistic is not plainly a function of the data")


def _prove_sufficient(scope: Scope, term: Term) -> None:
    def on_case(case: Scope) -> None:
        with observing(case, *term.args) as (_, law, (*given, data)):
            _require_function(given[0] if given else (), data, law)
            if not theory_of(case).calculus.is_free(data, law, given[0] if given else ()):
                raise Beyond(f"the statistic is not shown to be {term.op}")

    everywhere(scope, term, None, on_case)


def _prove_independent(scope: Scope, term: Term) -> None:
    """Any function of the one is uncorrelated with any function of the other."""

    def on_case(case: Scope) -> None:
        with observing(case, *term.args) as (_, law, statistics):
            u, v = (_any_function(scope, each, n) for n, each in enumerate(statistics))
        mean = partial(theory_of(case).calculus.mean, law=law)
        _has_sign(case, term, mean(u * v) - mean(u) * mean(v), ZERO)

    everywhere(scope, term, None, on_case)


def _prove_by_estimators_of_zero(scope: Scope, term: Term) -> None:
    """T is complete if each estimator of zero from T has no variance. A rule is a UMVUE if adding one from the data
    never lowers its variance."""

    def estimator(case: Scope) -> tuple[Law, Number, Number]:
        with observing(case, *term.args, rules=term.op == "umvue") as (inner, law, statistics):
            _require_function(statistics[0], statistics[-1], law)
            return law, _any_function(scope, statistics[-1]), inner.number(term.args[0]) if term.args[1:] else 0

    def is_unbiased(case: Scope, _term: Term) -> None:
        law, zero, _ = estimator(case)
        note_fact(case, theory_of(case).calculus.mean(zero, law), ZERO)

    def on_case(case: Scope) -> None:
        law, zero, rule = estimator(case)
        excess = theory_of(case).calculus.mean(zero * zero + 2 * zero * rule, law)
        _has_sign(case, term, excess, NONNEGATIVE if term.op == "umvue" else ZERO)

    everywhere(extended(scope, at_parameters(scope, term, is_unbiased), new_functions=1), term, None, on_case)


def _prove_gain(scope: Scope, term: Term, gain: Callable[[Scope], Number]) -> None:
    everywhere(scope, term, "worse", lambda case: _has_sign(case, term, gain(case), NONNEGATIVE))
    somewhere(scope, term, lambda case: _has_sign(case, term, gain(case), POSITIVE))


def _prove_proportional(scope: Scope, term: Term, sides: Callable[[Scope], Sequence[Number]]) -> None:
    """The two have one sign at each parameter value, and equal cross products at any two."""

    def on_case(case: Scope) -> None:
        a, b = sides(case)
        for sign in (NEGATIVE, ZERO, POSITIVE):
            note_fact(inner := extended(case), b, sign)
            _has_sign(inner, term, a, sign)

        def with_other(other: Scope) -> None:
            c, d = sides(other)
            _has_sign(other, term, a * d - b * c, ZERO)

        everywhere(case, term, "second", with_other)

    everywhere(scope, term, "first", on_case)


def _prove_averaging(scope: Scope, term: Term) -> None:
    """The half-and-half mixture is an experiment, the two rules are one rule in it, and the averaged rule is its
    expectation given the class of the outcome. Beyond that, only some named outcomes' places in it are used."""
    rules, variables, loss = term.args[0:4:2], [unwrapped(x) for x in term.args[1:4:2]], term.args[4]
    if loss.randoms or any(x.op != "random" or x.args[0].op != "arbitrary" for x in variables):
        raise Beyond("the kernel needs two arbitrary experiments, and a loss that is not random")
    names = in_order(scope.context.model.names.values())
    outcomes = [
        (side, as_number(scope[name]))
        for side, variable in enumerate(variables)
        for name in names
        if name in scope and name.args[0].op == "outcomes" and unwrapped(name.args[0].args[0]) is variable
    ]
    place, rule, group = (partial(_any_function, scope, offset=n) for n in range(3))

    def likelihoods(pairs: Sequence[tuple[int, Number]], case: Scope) -> list[Number]:
        return [chance_of(case, variables[side].args[0], x).value for side, x in pairs]

    inner = extended(scope, new_functions=3)
    for pair in ((x, y) for x in outcomes for y in outcomes if x[0] < y[0]):
        with if_possible():
            _prove_proportional(scope, term, partial(likelihoods, pair))
            note_fact(inner, group([place(pair[0])]) - group([place(pair[1])]), ZERO)

    def gain(case: Scope) -> Number:
        mixed = partial(chance, f"mixture {theory_of(scope).depth}", parameters=[case[x] for x in in_order(term.bound)])
        for side, variable in enumerate(variables):
            with observing(case, rules[side], variable) as (drawn, law, (_, data)):
                _require_function([own := drawn.number(rules[side])], data, law)
            for pair in (pair for pair in outcomes if pair[0] == side):
                note_fact(case, rule([place(pair)]) - replaced(own, {drawn_by(law[0]): pair[1]}), ZERO)
                note_fact(case, mixed(place(pair)).value - over(likelihoods([pair], case)[0], 2), ZERO)
        draw = Draw(mixed(0).name, 0).value
        mean = partial(theory_of(case).calculus.mean, law=(mixed(draw),))
        before, after = (
            as_number(case.call(loss, x)) for x in (rule([draw]), mean(rule([draw]), given=[group([draw])]))
        )
        return mean(before - after)

    _prove_gain(inner, term, gain)


def _prove_most_powerful(scope: Scope, term: Term) -> None:
    """No test of at most its size has more power, where the null hypothesis has finitely many points."""
    test, data, _, alternative = term.args
    inner = extended(scope, new_functions=1)

    def powers(case: Scope) -> list[Number]:
        with observing(case, test, data) as (drawn, law, (_, values)):
            _require_function([own := drawn.number(test)], values, law)
            for bound in (own, 1 - own):
                require_sign(drawn, bound, NONNEGATIVE, "a chance of rejecting may be outside [0, 1]")
        return [theory_of(case).calculus.mean(x, law) for x in (own, _any_function(scope, values, domain=UNIT))]

    everywhere(scope, term, "defined", powers)
    sizes = [powers(point) for point in _null_points(inner, term) if use_hypotheses(point, is_allowed=True)]
    for _own, other in sizes:
        note_fact(inner, reduce(partial(greater, inner), (own for own, _ in sizes)) - other, NONNEGATIVE)

    def on_case(case: Scope) -> None:
        own, other = powers(case)
        _has_sign(case, term, own - other, NONNEGATIVE)

    on_cases(parameter_space(inner, term).given([alternative]), "alternative", on_case, extended)


CONCLUSIONS: dict[str, Callable[[Scope, Term], None]] = {
    **dict.fromkeys(("sufficient", "ancillary"), _prove_sufficient),
    **dict.fromkeys(("complete", "umvue"), _prove_by_estimators_of_zero),
    "independent": _prove_independent,
    "dominates": lambda scope, term: _prove_gain(scope, term, partial(_gain, term=term)),
    "averaging_dominates": _prove_averaging,
    "proportional": lambda scope, term: _prove_proportional(scope, term, lambda at: [at.number(x) for x in term.args]),
    "most_powerful": _prove_most_powerful,
}
