"""The one rule for the sign of an arbitrary quantity: its other signs lead to a contradiction.

A fact is a quantity with the signs that it may have. The hint builds facts from the assumptions by sums, products and
expectations, and from the defining properties of functions, until a number has a sign that it cannot have.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple, cast

from .. import limits
from ..argument import Hint, as_count, as_list, canonical, step
from ..bernstein import ANY_SIGN, Signs
from ..errors import Beyond, Rejected, require
from ..formulas import (
    Formula,
    Interval,
    Number,
    Variable,
    over,
    product,
    read_polynomial,
    slope,
    symbols_within,
    total,
    variables_of,
    whole_power,
    write,
    write_intervals,
)
from ..functions import read_number, read_rational
from ..quantities import (
    REALS,
    Draw,
    Law,
    Mean,
    Opaque,
    applied,
    as_law,
    chance,
    concrete,
    draws_in,
    draws_of,
    factors_of,
    indicator,
    inverse,
    is_plain_number,
    replaced,
    symbol_of,
    tidy,
)
from ..scopes import Context, Scope
from ..signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Unsettled,
    compare,
    has_sign,
    of_product,
    of_sum,
    signs,
)
from ..terms import Term, arbitrary_part
from ..values import FiniteSet, Value, as_number
from .means import Calculus, Notion

RELATIONS = {"<": NEGATIVE, "<=": NONPOSITIVE, "==": ZERO, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE}
SHAPES = {
    "exp": ("strictly convex", "strictly increasing"),
    "log": ("strictly concave", "strictly increasing"),
    "sqrt": ("strictly concave", "strictly increasing"),
    "inverse": ("strictly convex", "strictly decreasing"),
    "abs": ("convex",),
    "Phi": ("strictly increasing",),
}
"""For log, sqrt and the inverse, these hold on the positive numbers."""


class Fact(NamedTuple):
    quantity: Number
    signs: Signs


class Absurd(Exception):
    """A quantity has no sign left, so the assumptions contradict one another."""


@dataclass(frozen=True)
class Theory:
    """What is assumed on one case. Its lists grow as hypotheses are used at more parameter values."""

    plain: Context
    """For the terms that have nothing arbitrary in them."""
    rules: frozenset[str]
    """The reasons that may be used."""
    use_hypotheses: Callable[[Scope], bool]
    """Adds what they say of a scope's parameter values. False if these are not known to be allowed."""
    use_notion: Callable[[Deduction, Notion, Number], Fact]
    hypotheses: tuple[Callable[[Scope], None], ...] = ()
    somewhere: tuple[Callable[[Scope], Iterable[Fact]], ...] = ()
    """Each gives facts that are true at some allowed parameter value."""
    facts: list[Fact] = field(default_factory=list)
    notions: list[Notion] = field(default_factory=list)
    points: list[Mapping[Term, Value]] = field(default_factory=list)
    """Allowed parameter values, at which the hypotheses have been used."""
    guards: tuple[Fact, ...] = ()
    """What holds only where the term at hand is evaluated: within a branch, or at a possible outcome."""
    drawn: list[Draw] = field(default_factory=list)
    """The draws of the expectations that are being evaluated."""
    depth: int = 0
    """How many functions a definition has introduced."""
    met: list[tuple[str, Number, object]] = field(default_factory=list)
    """The comparisons, powers and exponentials that were evaluated, for a program that looks for hints."""

    @property
    def calculus(self) -> Calculus:
        return Calculus(self.rules, tuple(self.notions))


def theory_of(scope: Scope) -> Theory:
    return cast(Theory, scope.context.theory)


def experiments_in(scope: Scope) -> dict[str, Term]:
    bodies = (name.args[0] for name in scope.context.model.names.values())
    return {body.text: body for body in bodies if body.op == "arbitrary"}


def with_theory(scope: Scope, theory: Theory) -> Scope:
    inner = scope.with_values()
    inner.context = scope.context._replace(theory=theory)
    return inner


def guarded(scope: Scope, facts: Iterable[Fact]) -> Scope:
    theory = theory_of(scope)
    return with_theory(scope, replace(theory, guards=(*theory.guards, *facts)))


def unguarded(scope: Scope) -> Scope:
    return with_theory(scope, replace(theory_of(scope), guards=()))


def note_fact(scope: Scope, x: Number, possible: Signs) -> None:
    """The caller has checked that it holds throughout the case, whatever the guards say."""
    if Fact(x, possible) not in (facts := theory_of(scope).facts):
        facts.append(Fact(x, possible))


class Inequality(NamedTuple):
    """The problem of the rule "inequality"."""

    deduction: Deduction
    goal: Fact


def require_sign(scope: Scope, x: Number, wanted: Signs, complaint: str, reasons: frozenset[str] | None = None) -> None:
    """With a set of reasons, the deduction must use one of them and no other. With the empty set it is algebra."""
    theory, x = theory_of(scope), tidy(x)
    deduction = Deduction(scope, (*theory.facts, *theory.guards), reasons, set())
    if not reasons and (deduction.known(x) <= wanted or (is_plain_number(x) and has_sign(x, wanted))):
        return

    def about() -> object:
        facts = [Fact(x, wanted), *deduction.assumed]
        goal, *given = ([write(fact.quantity), sorted(fact.signs)] for fact in facts)
        notions = [[notion.kind, *(each.written for each in notion.law)] for notion in theory.notions]
        where = write_intervals(frozenset().union(*(variables_of(fact.quantity) for fact in facts)))
        by = None if reasons is None else sorted(reasons)
        return {"of": goal, "given": given + notions, "where": where, "rules": [sorted(theory.rules), by]}

    def check(hint: Hint) -> None:
        if not hint:
            raise Beyond(complaint)
        deduction.used.clear()
        reading = deduction.assuming(Fact(x, ANY_SIGN))
        for data in as_list(hint.get("symbols", [])):
            reading = reading._replace(symbols=(*reading.symbols, reading.number(data)))
        reading.rule_out(Fact(x, ANY_SIGN - wanted), hint.get("contradiction"))
        require(not reasons or reasons & deduction.used, "the deduction does not use the step's reason")

    step("inequality", about, check, Inequality(deduction, Fact(x, wanted)))


def holds(scope: Scope, x: Number, wanted: Signs) -> bool:
    """False says only that it is not shown."""
    try:
        require_sign(scope, x, wanted, "")
    except Beyond as error:
        if isinstance(error, Unsettled):
            raise
        return False
    return True


def is_divisor(scope: Scope, x: Number) -> bool:
    """Whether it may stand in a denominator: it is not random, and is zero nowhere on the case."""
    return x != 0 and not draws_of(x) and all(holds(unguarded(scope), factor, NONZERO) for factor, _ in factors_of(x))


def _denominators(x: Number) -> list[Number]:
    """Also those in the arguments of functions."""
    parts = x, *(argument for symbol in symbols_within(x) for argument in symbol.arguments)
    return [part.denominator for part in parts if isinstance(part, Formula)]


def _averaged(possible: Signs) -> Signs:
    """The signs of an average of numbers with these signs."""
    return ANY_SIGN if possible >= NONZERO else possible


class Deduction(NamedTuple):
    scope: Scope
    assumed: tuple[Fact, ...]
    reasons: frozenset[str] | None
    used: set[str]
    symbols: tuple[Number, ...] = ()
    """Those that the hint lists, to refer to by number."""
    is_averaged: bool = False
    """Whether an expectation is taken of the fact at hand."""

    def assuming(self, *facts: Fact) -> Deduction:
        return self._replace(assumed=(*self.assumed, *facts))

    def known(self, x: Number) -> Signs:
        """What the assumptions say of x or of a multiple of it."""
        possible = signs(x) if is_plain_number(x) else ANY_SIGN
        for quantity, own in self.assumed:
            if isinstance(x, Formula) and isinstance(quantity, Formula) and x.symbols == quantity.symbols:
                ratio = over(x, quantity)
                possible &= ANY_SIGN if isinstance(ratio, Formula) else of_product(own, signs(ratio))
        return possible

    def _use(self, *reasons: str) -> None:
        """A rule that one of these reasons allows."""
        allowed = set(reasons) & (set(reasons) if self.reasons is None else self.reasons)
        require(allowed, "the deduction goes beyond the step's reason")
        self.used.update(allowed & {reasons[0]})

    def _at_any(self, draws: frozenset[Draw], law: Law, proof: object) -> Fact:
        """A fact that holds at each outcome of some draws that is possible under a law."""
        kept = (fact for fact in self.assumed if draws.isdisjoint(draws_of(fact.quantity)))
        found = self._replace(assumed=(*kept, *(Fact(x.value, POSITIVE) for x in law)), is_averaged=True).fact(proof)
        if found.signs != ZERO:
            # That equal quantities have equal expectations needs no reason.
            self._use("monotonicity", "jensen", "markov", "cauchy_schwarz", "completeness")
        return found

    def require_possible(self, law: Law) -> None:
        require(all(self.known(x.value) <= POSITIVE for x in law), "an outcome may be impossible")

    def fact(self, proof: object) -> Fact:
        quantity, possible = self._algebra(proof)
        quantity = tidy(quantity)
        if not (possible := possible & (ANY_SIGN if isinstance(quantity, Formula) else signs(quantity))):
            raise Absurd
        return Fact(quantity, possible)

    def rule_out(self, supposed: Fact, proof: object) -> None:
        with suppress(Absurd):
            self.assuming(supposed).fact(proof)
            raise Rejected("a deduction does not end in a contradiction")

    def _algebra(self, proof: object) -> Fact:
        match proof:
            case ["known", data]:
                return Fact(x := self.number(data), self.known(x))
            case ["sum", *parts]:
                facts = [self.fact(part) for part in parts]
                return Fact(total(x for x, _ in facts), reduce(of_sum, (own for _, own in facts), ZERO))
            case ["product", *parts]:
                facts = [self.fact(part) for part in parts]
                return Fact(product(x for x, _ in facts), reduce(of_product, (own for _, own in facts), POSITIVE))
            case ["square", part]:
                self.used.update(["cauchy_schwarz"] if self.is_averaged else [])
                x, possible = self.fact(part)
                return Fact(x * x, frozenset(sign * sign for sign in possible))
            case ["never", data, str(relation), part] if relation in RELATIONS:
                self.rule_out(supposed := Fact(self.number(data), RELATIONS[relation]), part)
                return Fact(supposed.quantity, self.known(supposed.quantity) - supposed.signs)
            case ["where", data, str(relation), part] if relation in RELATIONS:
                self.used.update(["markov"] if self.is_averaged else [])
                supposed = Fact(self.number(data), RELATIONS[relation])
                with suppress(Absurd):
                    x, possible = self.assuming(supposed).fact(part)
                    return Fact(indicator(*supposed) * x, possible | ZERO)
                return Fact(indicator(*supposed), ZERO)
            case ["equal", data, name, part] if symbol := symbol_of(self.number(name)):
                (difference, possible), x = self.fact(part), self.number(data)
                rate = slope(difference, symbol)
                require(possible <= ZERO and 0 not in signs(rate), "a fact is not an equation for the symbol")
                other = replaced(x, {symbol: symbol.value - over(difference, rate)})
                # The equation may be only supposed, and a denominator must not be zero where it fails either.
                for divisor in (y for y in _denominators(other) if y not in _denominators(x)):
                    require(is_divisor(self.scope, divisor), "a divisor in a step may be zero")
                return Fact(x - other, ZERO)
        return self._expectation(proof)

    def _expectation(self, proof: object) -> Fact:
        """An expectation is an average of the values at possible outcomes, and a sum in which each is one term."""
        theory = theory_of(self.scope)
        match proof:
            case ["average", chances, given, part]:
                law, condition = as_law(self._numbers(chances)), self._numbers(given)
                self.require_possible(law if condition else ())
                x, possible = self._at_any(draws_in(law), law, part)
                return Fact(theory.calculus.mean(x, law, condition), _averaged(possible))
            case ["others", chances, part]:
                law = as_law(self._numbers(chances))
                x, possible = self._at_any(draws_in(law), law, part)
                own = x * product(each.value for each in law)
                return Fact(theory.calculus.mean(x, law) - own, _averaged(possible) | ZERO)
            case ["total", chances, part]:
                draws = draws_in(as_law(self._numbers(chances)))
                x, possible = self._at_any(draws, (), part)
                return Fact(theory.calculus.summed(x, draws), _averaged(possible))
            case ["ancillary", chances, others, data]:
                laws, x = [as_law(self._numbers(each)) for each in (chances, others)], self.number(data)
                require(draws_in(laws[0]) == draws_in(laws[1]), "two laws are of different draws")
                require(all(theory.calculus.is_free([x], law, ()) for law in laws), "a quantity may not be ancillary")
                return Fact(theory.calculus.mean(x, laws[0]) - theory.calculus.mean(x, laws[1]), ZERO)
            case ["notion", index, data] if theory.notions:
                self._use("completeness")
                notion = theory.notions[as_count(index, len(theory.notions) - 1)]
                return theory.use_notion(self, notion, self.number(data))
        return self._property(proof)

    def _property(self, proof: object) -> Fact:
        match proof:
            case ["bound", data, str(end)] if isinstance(symbol := symbol_of(self.number(data)), Opaque):
                return _bound(symbol, end)
            case ["abs", part]:
                x, possible = self.fact(part)
                return Fact(concrete("abs", x) - x, frozenset(int(sign < 0) for sign in possible))
            case ["sqrt", part]:
                x, possible = self.fact(part)
                return Fact(whole_power(concrete("sqrt", x), 2) - x, frozenset(int(sign < 0) for sign in possible))
            case ["monotone" | "support" as rule, function, first, second, difference]:
                return self.by_shape(rule, function, self.fact(first), self.fact(second), self.fact(difference))
        raise Rejected("a deduction is malformed")

    def by_shape(self, rule: str, data: object, first: Fact, second: Fact, difference: Fact) -> Fact:
        """f(a) - f(b) has the sign of a - b if f increases. A convex f lies above its supporting line at b, and
        strictly so away from b if it is strictly convex (Rockafellar, 1970, section 23)."""
        a, b = first.quantity, second.quantity
        require(tidy(a - b) == difference.quantity, "a fact is not about the difference of the two points")
        function, rate, shapes = self._function(data, first.signs, second.signs)
        shape = next((x for x in shapes if x.endswith("creasing") == (rule == "monotone")), None)
        if shape is None:
            raise Rejected("the function is not known to have this shape")
        direction = POSITIVE if shape.endswith(("increasing", "convex")) else NEGATIVE
        tie = frozenset() if shape.startswith("strictly") else ZERO
        if rule == "monotone":
            return Fact(function(a) - function(b), of_product(direction, difference.signs) | tie)
        self._use("jensen")
        apart = frozenset(sign * sign for sign in difference.signs)
        return Fact(function(a) - function(b) - rate(b) * (a - b), of_product(direction, apart) | tie)

    def _function(
        self, data: object, first: Signs, second: Signs
    ) -> tuple[Callable[[Number], Number], Callable[[Number], Number], Sequence[str]]:
        """A function, the slope of a supporting line, and its shapes between two points that have these signs."""
        match data:
            case int(n) if 2 <= n <= limits.DEGREE:
                is_convex = n % 2 == 0 or first | second <= NONNEGATIVE
                is_increasing = n % 2 == 1 or first | second <= NONNEGATIVE
                shapes = ["strictly convex"] * is_convex + ["strictly increasing"] * is_increasing
                return lambda x: whole_power(x, n), lambda x: n * whole_power(x, n - 1), shapes
            case str(kind) if kind in SHAPES:
                is_inside = second <= POSITIVE and first <= (NONNEGATIVE if kind == "sqrt" else POSITIVE)
                require(is_inside or kind in ("exp", "abs", "Phi"), "a point may be outside the function's domain")
                return lambda x: concrete(kind, x), lambda x: slope_of(kind, x), SHAPES[kind]
            case [str(name), int(place), list(others)] if name in self.scope.context.model.names:
                declared = self.scope.context.model.names[name]
                part, values = arbitrary_part(declared), [self._value(x) for x in others]
                if part and part.op == "arbitrary_value" and len(part.args[1].args) == len(values) + 1 > place >= 0:
                    shapes = [x.text for x in part.args[2:] if x.args[0].number == place + 1]

                    def at(x: Number) -> tuple[Value, ...]:
                        return *values[:place], x, *values[place:]

                    def function(x: Number) -> Number:
                        return as_number(self.scope.call(declared, *at(x)))

                    return function, lambda x: Opaque("slope", f"{name} {place}", ()).at(at(x)), shapes
        raise Rejected("a deduction has something else where a function belongs")

    def _numbers(self, data: object) -> list[Number]:
        return [self.number(each) for each in as_list(data)]

    def _value(self, data: object) -> Value:
        match data:
            case ["label", str(text)]:
                return text
            case ["entries", *entries]:
                return tuple(map(self._value, entries))
        return self.number(data)

    def number(self, data: object) -> Number:
        return tidy(read_polynomial(data, self._symbol))

    def _symbol(self, data: object) -> Number:
        match data:
            case ["symbol", number] if self.symbols:
                return self.symbols[as_count(number, len(self.symbols) - 1)]
            case ["draw", str(experiment), copy]:
                return Draw(experiment, as_count(copy, limits.DRAWS)).value
            case ["apply", "value", name, *values]:
                name, domain = (name, None) if isinstance(name, str) else as_list(name, 2)
                return applied(str(name), tuple(map(self._value, values)), self._domain(domain))
            case ["apply", "slope", str(name), *values]:
                return Opaque("slope", name, ()).at(tuple(map(self._value, values)))
            case ["apply", "chance", str(name), outcome, *values]:
                declared = experiments_in(self.scope).get(name)
                require(not declared or len(declared.args) == len(values), "a chance has the wrong parameters")
                return chance(name, self.number(outcome), tuple(map(self._value, values))).value
            case ["apply", str(kind), "", argument]:
                return concrete(kind, self.number(argument))
            case ["mean", law, body, given, at] if len(as_list(given)) == len(as_list(at)):
                return Mean.of(as_law(self._numbers(law)), self.number(body), self._numbers(given), self._numbers(at))
            case ["/", top, bottom]:
                require(is_divisor(self.scope, divisor := self.number(bottom)), "a divisor in a step may be zero")
                return over(self.number(top), divisor)
        return read_number(data, self._variables())

    def _variables(self) -> dict[str, Variable]:
        assumed = {x.name: x for fact in self.assumed for x in sorted(variables_of(fact.quantity), key=lambda x: x.age)}
        return assumed | self.scope.variables()

    def _domain(self, data: object) -> Interval | FiniteSet:
        """It must not be empty, or there would be no such function."""
        match data:
            case None:
                return REALS
            case ["set", first, *others]:
                return FiniteSet(tuple(map(read_rational, (first, *others))))
            case ["interval", "[]" | "[)" | "(]" | "()" as brackets, *ends] if len(ends) == 2:
                infinite = {'"-oo"': REALS.low, '"oo"': REALS.high}
                low, high = (infinite.get(canonical(x)) or read_number(x, self._variables()) for x in ends)
                if compare(low, high) < (brackets == "[]" and not isinstance(low, float)):
                    return Interval(low, high, brackets[0] == "[", brackets[1] == "]")
        raise Rejected("a function in a step has no values")


def slope_of(kind: str, x: Number) -> Number:
    if kind == "exp":
        return concrete(kind, x)
    if kind == "abs":
        return Opaque("slope", kind, ()).at((x,))
    if kind == "sqrt":
        return over(inverse(concrete(kind, x)), 2)
    return inverse(x) if kind == "log" else -whole_power(inverse(x), 2)


def _bound(symbol: Opaque, end: str) -> Fact:
    """A function's value lies in its domain."""
    image = symbol.image
    if end == "members" and isinstance(symbol.domain, FiniteSet):
        return Fact(product(symbol.value - as_number(x) for x in symbol.domain.members), ZERO)
    if end == "low" and not isinstance(image.low, float):
        return Fact(symbol.value - image.low, NONNEGATIVE if image.low_closed else POSITIVE)
    if end == "high" and not isinstance(image.high, float):
        return Fact(image.high - symbol.value, NONNEGATIVE if image.high_closed else POSITIVE)
    raise Rejected("a function has no such bound")
