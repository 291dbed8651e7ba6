"""The meaning of a term that involves arbitrary objects. A condition's value is its indicator."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from typing import TypeAlias

from flint import fmpq

from .. import functions
from ..any_length.draws import OfDraw, has_draws, local
from ..any_length.means import sequences_among
from ..argument import remembered
from ..bernstein import ANY_SIGN
from ..errors import Beyond, Undefined
from ..expectation import law_of, mean_of, selected, with_plan
from ..formulas import Formula, Interval, Number, over, product, total, whole_power
from ..quantities import (
    REALS,
    Draw,
    Law,
    Opaque,
    applied,
    chance,
    concrete,
    drawn_by,
    draws_of,
    each_number,
    factors_of,
    indicator,
    inverse,
    is_plain_number,
    numbers_in,
    renaming,
    replaced,
    symbol_of,
    tidy,
)
from ..scopes import Meaning, Scope
from ..signs import NONNEGATIVE, NONZERO, POSITIVE, ZERO
from ..terms import (
    ARBITRARY,
    UNKNOWNS,
    Term,
    arbitrary_part,
    involved,
    is_distribution,
    parameters_among,
    unwrapped,
    with_parents,
)
from ..terms import applied as spelled
from ..values import FiniteSet, Range, Value, as_number, as_outcome, as_sequence, is_number
from .deductions import RELATIONS, Fact, guarded, is_divisor, note_fact, require_sign, theory_of
from .means import matchings
from .samples import has_only_rules, over_sequences, require_stepwise

Reader: TypeAlias = Callable[[Scope], Number]
_LONGEST_TUPLE = 6
"""A sample up to this size is a tuple of draws."""
_LONGEST_LIST = 12
_FINITE = ("binomial", "hypergeometric", "multinomial", "subsets", "permutations", "lookup", "table")


def is_general(term: Term) -> bool:
    """Whether an arbitrary object is among its parts, or theirs."""
    return remembered((is_general, term), lambda: term.op in ARBITRARY or any(map(is_general, term.args)))


def is_plain(scope: Scope, term: Term) -> bool:
    return not is_general(term) and _has_plain_values(scope, term)


def _has_plain_values(scope: Scope, term: Term) -> bool:
    values = tuple(scope[x] for x in term.free if x in scope)
    return not has_draws(values) and all(map(is_plain_number, numbers_in(values)))


def _plain_value(scope: Scope, term: Term) -> Value:
    inner = scope.restricted(term)
    inner.context = theory_of(scope).plain
    return inner.value(term)


def indicator_of(scope: Scope, term: Term) -> Number:
    return scope.number(term) if _is_condition(term) else int(scope.truth(term))


def _is_condition(term: Term) -> bool:
    """An indicator does not tell a condition from a number that is 0 or 1, so the word must."""
    if term.op in ("let", "at", "call"):
        return _is_condition(term.args[0])
    if term.op in ("if", "function"):
        return all(map(_is_condition, term.args[1:] if term.op == "if" else term.args[-1:]))
    return term.op in (*RELATIONS, "and", "or", "not", "in", "true", "false")


def facts_of(scope: Scope, term: Term, truth: bool = True) -> list[Fact]:
    """Facts that hold together exactly where a condition has this truth value."""
    while term.op in ("let", "call") or term.op == "not":
        scope, term, truth = (scope, term.args[0], not truth) if term.op == "not" else (*opened(scope, term), truth)
    if term.op == ("and" if truth else "or"):
        found: list[Fact] = []
        for part in term.args:
            found += facts_of(guarded(scope, found), part, truth)
        return found
    if term.op in RELATIONS and all(map(is_number, sides := [scope.value(arg) for arg in term.args])):
        wanted = RELATIONS[term.op] if truth else ANY_SIGN - RELATIONS[term.op]
        return [Fact(tidy(as_number(sides[0]) - as_number(sides[1])), wanted)]
    if term.op == "in" and truth and isinstance(domain := scope.value(term.args[1]), Interval):
        return _within(scope.number(term.args[0]), domain)
    return [Fact(indicator_of(scope, term) - truth, ZERO)]


def opened(scope: Scope, term: Term) -> tuple[Scope, Term]:
    """The body of a name or of a call, and its scope."""
    if term.op == "let":
        return scope, term.args[0]
    *names, body = unwrapped(term.args[0]).args
    return scope.with_values(zip(names, [scope.value(arg) for arg in term.args[1:]], strict=True)), body


def _within(x: Number, domain: Interval) -> list[Fact]:
    if domain.low == REALS.high or domain.high == REALS.low:
        return [Fact(1, ZERO)]
    ends = (domain.low, domain.low_closed, 1), (domain.high, domain.high_closed, -1)
    return [
        Fact((x - end) * direction, NONNEGATIVE if is_closed else POSITIVE)
        for end, is_closed, direction in ends
        if not isinstance(end, float)
    ]


def _where(scope: Scope, facts: Iterable[Fact]) -> Number:
    found: Number = 1
    for x, wanted in facts:
        theory_of(scope).met.append(("condition", x, wanted))
        found = tidy(found * indicator(x, wanted))
    return found


def _equal(scope: Scope, left: Value, right: Value) -> Number:
    left, right = as_outcome(left), as_outcome(right)
    if is_number(left) and is_number(right):
        return _where(scope, [Fact(tidy(as_number(left) - as_number(right)), ZERO)])
    if type(left) is tuple and type(right) is tuple and len(left) == len(right):
        return tidy(product(map(partial(_equal, scope), left, right)))
    return int(left == right)


def _comparison(scope: Scope, term: Term) -> Number:
    if term.op in ("==", "!="):
        equal = _equal(scope, *map(scope.value, term.args))
        return equal if term.op == "==" else 1 - equal
    return _where(scope, [Fact(tidy(scope.number(term.args[0]) - scope.number(term.args[1])), RELATIONS[term.op])])


def _membership(scope: Scope, term: Term) -> Number:
    value, collection = scope.value(term.args[0]), unwrapped(term.args[1])
    domain = tuple(map(scope.value, collection.args)) if collection.op == "set" else scope.value(collection)
    if isinstance(domain, Interval):
        return _where(scope, _within(as_number(value), domain))
    return 1 - tidy(product(1 - _equal(scope, value, member) for member in as_sequence(domain)))


def _connective(scope: Scope, term: Term) -> Number:
    """Each part is read only where the earlier ones leave the answer open."""
    is_open: Number = 1
    for part in term.args:
        x = indicator_of(scope, part)
        if (is_open := tidy(is_open * (x if term.op == "and" else 1 - x))) == 0:
            break
        scope = guarded(scope, facts_of(scope, part, term.op == "and"))
    return is_open if term.op == "and" else 1 - is_open


def _branch(scope: Scope, term: Term) -> Value:
    condition, *branches = term.args
    if not isinstance(x := indicator_of(scope, condition), Formula):
        return scope.value(branches[0 if x else 1])
    yes, no = (guarded(scope, facts_of(scope, condition, not n)).number(branches[n]) for n in (0, 1))
    return tidy(x * yes + (1 - x) * no)


def quotient(scope: Scope, x: Number, y: Number, complaint: str = "a divisor may be zero") -> Number:
    """A divisor that is random, or is nonzero only where it is read, stays inside the function `inverse`."""
    if is_divisor(scope, y):
        for factor, _ in factors_of(y):
            if not is_plain_number(factor):
                note_fact(scope, factor, NONZERO)
        return over(x, y)
    for factor, _ in factors_of(y):
        require_sign(scope, factor, NONZERO, complaint)
    return tidy(x * inverse(y))


def _function(kind: str, scope: Scope, x: Number) -> Number:
    if kind in ("log", "sqrt"):
        wanted = POSITIVE if kind == "log" else NONNEGATIVE
        require_sign(scope, x, wanted, f"the argument of {kind} may be outside its domain")
    theory_of(scope).met.append((kind, x, None))
    return concrete(kind, x)


def _power(scope: Scope, base: Number, exponent: Number) -> Number:
    if is_plain_number(base) and is_plain_number(exponent):
        return functions.power(base, exponent)
    if isinstance(exponent, fmpq) and exponent.denominator == 2:
        return _power(scope, _function("sqrt", scope, base), int(exponent.numerator))
    if not isinstance(exponent, int):
        return _function("exp", scope, tidy(exponent * _function("log", scope, base)))
    base = base if exponent >= 0 else quotient(scope, 1, base)
    theory_of(scope).met.append(("power", base, abs(exponent)))
    return tidy(whole_power(base, abs(exponent)))


def greater(scope: Scope, x: Number, y: Number) -> Number:
    return tidy(x + (y - x) * _where(scope, [Fact(y - x, POSITIVE)]))


def _extreme(scope: Scope, term: Term) -> Number:
    entries = [scope.value(arg) for arg in term.args] if term.args[1:] else as_sequence(scope.value(term.args[0]))
    if not entries:
        raise Undefined("there is no least or greatest of no numbers")
    direction = 1 if term.op == "max" else -1
    return direction * reduce(partial(greater, scope), (direction * as_number(x) for x in entries))


def _arbitrary_value(scope: Scope, term: Term) -> Number:
    """Of a long list of values, only the ends are used."""
    domain = scope.value(term.args[0]) if not is_general(term.args[0]) else None
    if isinstance(domain, FiniteSet) and isinstance(members := domain.members, range) and members[_LONGEST_LIST:]:
        domain = Range(members[0], members[-1])
    if isinstance(domain, Range):
        domain = Interval(domain.low, domain.high, *(not isinstance(x, float) for x in (domain.low, domain.high)))
    if isinstance(domain, FiniteSet) and domain.members and all(isinstance(x, int | fmpq) for x in domain.members):
        domain = FiniteSet(tuple(map(as_number, domain.members)))
    elif not isinstance(domain, Interval):
        raise Beyond(f"the values of {term.text} must be an interval, or a list of rational numbers")
    return applied(term.text, tuple(map(as_outcome, as_sequence(scope.value(term.args[1])))), domain)


def require_settable(scope: Scope, term: Term) -> None:
    """`at` cannot set a constant on which a condition or an arbitrary object rests."""
    context = scope.context
    for name in (name for name in term.args[1::2] if name.op == "constant"):
        domains = [x.args[0] for x in context.model.names.values() if x.op in UNKNOWNS or arbitrary_part(x)]
        if any(name in x.reads for x in (*context.conditions, *context.hypotheses, *domains)):
            raise Beyond(f"setting {name.text} here would change what is assumed")


def inside(scope: Scope, term: Term) -> Scope:
    """The scope of the body of `at`."""
    require_settable(scope, term)
    theory_of(scope).use_hypotheses(inner := scope.inside(term))
    return inner


def experiments_of(scope: Scope, variable: Term) -> list[Term]:
    """The arbitrary distribution of each draw that a variable consists of, if it is made so at all parameter values."""
    distribution = variable.args[0]
    if distribution.op == "iid" and (one := unwrapped(distribution.args[0])).op == "random":
        length = distribution.args[1]
        size = None if length.randoms or parameters_among(length.reads) else scope.value(length)
        is_short = type(size) is int and 0 < size <= _LONGEST_TUPLE
        return [one.args[0]] * int(str(size)) if is_short and one.args[0].op == "arbitrary" else []
    return [distribution] if distribution.op == "arbitrary" else []


def chance_of(scope: Scope, experiment: Term, outcome: Number) -> Opaque:
    return chance(experiment.text, outcome, [scope[name] for name in experiment.args])


@contextmanager
def drawing(scope: Scope, variables: Iterable[Term]) -> Iterator[tuple[Scope, Law, list[Term]]]:
    """A scope with a new possible draw for each arbitrary variable among these and their parents; the law of those
    draws; and the variables that are left."""
    theory, inner = theory_of(scope), scope.with_values()
    taken = draws_of(*numbers_in(scope.values()), *(x for x, _ in (*theory.facts, *theory.guards))).union(theory.drawn)
    law, others = list[Opaque](), list[Term]()
    for variable in with_parents(variables):
        if not (experiments := experiments_of(scope, variable)):
            others.append(variable)
            continue
        for experiment in experiments:
            (draw,) = renaming([Draw(experiment.text, 0)], taken.union(map(drawn_by, law))).values()
            law.append(chance_of(scope, experiment, draw))
        draws = tuple(x.values[0] for x in law[-len(experiments) :])
        inner[variable] = draws if variable.args[0].op == "iid" else draws[0]
    theory.drawn.extend(map(drawn_by, law))
    try:
        yield guarded(inner, (Fact(x.value, POSITIVE) for x in law)), tuple(law), others
    finally:
        del theory.drawn[len(theory.drawn) - len(law) :]


def expectation(scope: Scope, term: Term, variables: Iterable[Term], read: Reader) -> Number:
    with drawing(scope, variables) as (inner, law, others):
        value = _over_others(inner, term, others, read)
    return theory_of(scope).calculus.mean(value, law)


def _has_fixed_length(variable: Term, scope: Scope) -> bool:
    if variable.args[0].randoms:
        return False
    inner, design = selected(scope, variable.args[0])
    return unwrapped(design.args[-1]).op == "function" or not isinstance(inner.value(design.args[-1]), Formula)


def _over_others(scope: Scope, term: Term, variables: Sequence[Term], read: Reader) -> Number:
    """The expectation over variables that are not arbitrary, given the draws of those that are."""
    if not variables:
        return read(scope)
    if last := [x for x in sequences_among(variables) if is_general(x) or not _has_fixed_length(x, scope)]:

        def of_draw(at: Scope, distribution: Term, function: OfDraw) -> Number:
            return expected(at, term, distribution, function)

        others = [x for x in variables if x not in last]
        return _over_others(scope, term, others, lambda at: over_sequences(at, term, last, of_draw, read))
    first, *later = variables

    def given(inner: Scope, value: Value) -> Number:
        return _over_others(inner.with_values([(first, value)]), term, later, read)

    if not any(x.args[0].randoms or x.args[0].op in ("mixture", "given") for x in variables):
        return mean_of(scope, term, variables, read, None)
    return expected(scope, term, first.args[0], given)


def expected(scope: Scope, term: Term, distribution: Term, read: Callable[[Scope, Value], Number]) -> Number:
    """Of a function of one new draw from a distribution, or from an expression that lends its own."""
    own, chosen = selected(scope, distribution) if is_distribution(distribution) else (scope, distribution)

    def within(inner: Scope, value: Value) -> Number:
        return read(guarded(scope, theory_of(inner).guards[len(theory_of(scope).guards) :]), value)

    if not is_distribution(distribution):
        return expectation(scope, term, chosen.randoms, lambda at: within(at, at.value(chosen)))
    if chosen.op == "given":
        variable, event = chosen.args
        return _given_event(own, term, [variable, event], lambda at: within(at, at.value(variable)), event)
    if chosen.op == "mixture":
        weights, components = zip(*(unwrapped(pair).args for pair in chosen.args), strict=True)
        parts = (expected(own, term, x, lambda at, y, n=n: within(at, (n, y))) for n, x in enumerate(components, 1))  # type: ignore[misc]
        return _weighted(own, [own.number(weight) for weight in weights], parts)
    if chosen.op == "bernoulli":
        success = own.number(chosen.args[0])
        return _weighted(own, [1 - success, success], (within(own, outcome) for outcome in (0, 1)))
    if not (is_distribution(chosen) and is_plain(own, chosen)):
        raise Beyond(f"the kernel has no rule for {chosen.op} with arbitrary arguments")
    if chosen.op not in _FINITE and not (chosen.op == "uniform" and unwrapped(chosen.args[0]).op != "interval"):
        # An iterated sum without end may converge where the expectation does not exist.
        raise Beyond(f"the kernel cannot draw from {chosen.op} here, beside arbitrary objects")
    return with_plan(own, chosen, lambda plan: law_of(own, chosen, plan).expectation(partial(within, own)))


def _weighted(scope: Scope, weights: Sequence[Number], values: Iterable[Number]) -> Number:
    for x, wanted in (*((weight, NONNEGATIVE) for weight in weights), (total(weights) - 1, ZERO)):
        require_sign(scope, x, wanted, "some probabilities may not be a distribution")
    return tidy(total(weight * value for weight, value in zip(weights, values, strict=True)))


def _for_part(scope: Scope, part: str) -> Scope:
    """The steps for one of a term's several means are filed apart."""
    return scope.with_values([(local(f"{part}+"), 1)] if part else [])


def _given_event(scope: Scope, term: Term, parts: Sequence[Term], read: Reader, event: Term) -> Number:
    """E(Y | B) = E(Y*[B])/P(B), where Y is read only within B."""

    def inside(drawn: Scope) -> Number:
        x = indicator_of(drawn, event)
        return 0 if x == 0 else x * read(guarded(drawn, facts_of(drawn, event)))

    mass = expectation(_for_part(scope, "condition"), term, event.randoms, lambda drawn: indicator_of(drawn, event))
    part = expectation(scope, term, frozenset().union(*(x.randoms for x in parts)), inside)
    return quotient(scope, part, mass, "a condition may have probability zero")


def _given_value(scope: Scope, term: Term, read: Reader, statistic: Term, level: Value) -> Number | None:
    """E(Y | T == t), if t is the value of T at draws that are possible under the same law."""
    theory = theory_of(scope)
    guards = (symbol_of(x) for x, possible in (*reversed(theory.guards), *theory.facts) if possible == POSITIVE)
    outer = [x for x in guards if isinstance(x, Opaque) and x.kind == "chance"]
    with drawing(scope, frozenset().union(*(arg.randoms for arg in term.args))) as (inner, law, others):
        if not statistic.randoms.isdisjoint(others):
            return None
        value = as_outcome(inner.value(statistic))
        given = list(numbers_in([value]))
        shared = [x for x in law if drawn_by(x) in draws_of(*given)]
        for images in matchings(shared, tuple(x for x in outer if isinstance(symbol_of(x.values[0]), Draw))):
            if each_number(partial(replaced, images=images), (value,)) == (as_outcome(level),):
                x = _over_others(inner, term, others, read)
                if term.op == "rao_blackwell" and not _is_statistic(scope, term, others, [x], law, given):
                    raise Beyond("the conditional expectation in rao_blackwell may depend on the parameters")
                return replaced(theory.calculus.mean(x, law, given), images)
    return None


def _is_statistic(
    scope: Scope, term: Term, others: Sequence[Term], numbers: Sequence[Number], law: Law, given: Sequence[Number]
) -> bool:
    theory = theory_of(scope)
    reads = involved(*others).union(*(arg.reads for arg in term.args))
    return not parameters_among(reads) and theory.use_hypotheses(scope) and theory.calculus.is_free(numbers, law, given)


def _conditioned(scope: Scope, term: Term, condition: Term | None, read: Reader) -> Number:
    """An expectation that P, E, Var or Cov asks for: given nothing, an event, or a statistic."""
    if condition is None:
        return expectation(scope, term, frozenset().union(*(arg.randoms for arg in term.args)), read)
    if term.op in ("conditional", "rao_blackwell"):
        statistic, level = condition, Term("local", (), "level", ["local", "level"])
        scope, condition = scope.with_values([(level, scope.value(statistic))]), spelled("==", statistic, level)
    if condition.op == "==" and not condition.args[1].randoms:
        found = _given_value(scope, term, read, condition.args[0], scope.value(condition.args[1]))
        if found is not None:
            return found
    if term.op == "rao_blackwell":
        raise Beyond("the statistic in rao_blackwell must be a function of arbitrary draws alone")
    return _given_event(scope, term, term.args, read, condition)


def _moment(scope: Scope, term: Term) -> Number:
    word = term.text or ("E" if term.op == "rao_blackwell" else term.op)
    count = 2 if word == "Cov" else 1

    def mean(read: Reader, part: str = "") -> Number:
        return _conditioned(_for_part(scope, part), term, term.args[count] if term.args[count:] else None, read)

    first, second = (
        partial(indicator_of if word == "P" else Scope.number, term=x) for x in (term.args[0], term.args[count - 1])
    )
    if word in ("P", "E"):
        return mean(first)

    def both(drawn: Scope) -> Number:
        factors = first(drawn), second(drawn)
        theory_of(scope).met.extend(("power", x, 2) for x in factors)
        return product(factors)

    return tidy(mean(both, "both") - mean(first) * mean(second, "second"))


def risk(scope: Scope, term: Term, rule: Term, loss: Term) -> Number:
    return expectation(scope, term, rule.randoms | loss.randoms, lambda at: as_number(at.call(loss, at.value(rule))))


_OWN: dict[str, Meaning] = {
    **dict.fromkeys(RELATIONS, _comparison),
    **dict.fromkeys(("and", "or"), _connective),
    **dict.fromkeys(("min", "max"), _extreme),
    **dict.fromkeys(("P", "E", "Var", "Cov", "conditional", "rao_blackwell"), _moment),
    **dict.fromkeys(("abs", "exp", "log", "sqrt", "Phi"), lambda at, x: _function(x.op, at, at.number(x.args[0]))),
    "let": lambda scope, term: scope.value(term.args[0]),
    "not": lambda scope, term: 1 - indicator_of(scope, term.args[0]),
    "in": _membership,
    "if": _branch,
    "/": lambda scope, term: quotient(scope, scope.number(term.args[0]), scope.number(term.args[1])),
    "^": lambda scope, term: _power(scope, *map(scope.number, term.args)),
    "at": lambda scope, term: inside(scope, term).value(term.args[0]),
    "arbitrary_value": _arbitrary_value,
    "risk": lambda scope, term: risk(scope, term, *term.args),
}
_AS_EVER = frozenset(
    [
        "local",
        "parameter",
        "constant",
        "random",
        "call",
        "+",
        "*",
        "negative",
        "entries",
        "index",
        "each",
        "tuple",
        "len",
        "sum",
        "mean",
        "product",
        "interval",
    ]
)
"""These words ask nothing about the numbers that they combine."""


class Meanings(dict[str, Meaning]):
    def __missing__(self, op: str) -> Meaning:
        return _meaning


def _meaning(scope: Scope, term: Term) -> Value:
    if term.op == "number":
        return term.number
    if term.op != "/" and is_plain(scope, term):
        return _plain_value(scope, term)
    if term.op in ("P", "E", "Var", "Cov") and has_only_rules(term) and _has_plain_values(scope, term):
        require_stepwise(scope)
        return _plain_value(scope, term)
    if term.op in _OWN:
        return _OWN[term.op](scope, term)
    if term.op not in _AS_EVER:
        raise Beyond(f"the kernel has no rule for {term.op} of arbitrary objects here")
    value = theory_of(scope).plain.meanings[term.op](scope, term)
    return tidy(value) if isinstance(value, Formula) and term.op in ("*", "product") else value
