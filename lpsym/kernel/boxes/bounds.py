"""Bounds on a term over a box. The term is evaluated once, to a polynomial in symbols that each have a bound."""

import math
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, reduce
from operator import ge, gt
from typing import cast

from flint import fmpq

from .. import formulas
from ..balls import rational_bounds
from ..errors import Beyond, Undefined, Unproved
from ..formulas import Formula, Interval, Number, Symbol, Variable, Whole, coefficients, over, slope, symbols_of
from ..functions import is_whole
from ..rationals import Rational, is_rational
from ..scopes import Context, Meaning, Scope, selected, settings_of
from ..signs import NONNEGATIVE, evident_signs
from ..terms import COMPARISONS, Term, is_distribution, unwrapped, with_parents
from ..values import Value, as_extended, as_number, as_outcome, variables_in
from .events import BITS, Comparisons, Count, Exceeds, mean_above_least
from .intervals import HIGH, LOW, Bound, Box, End, combination, multiplied

LINE, UNIT = Interval(-math.inf, math.inf), Interval(0, 1, True, True)
_AS_EVER = ("call", "+", "*", "/", "negative", "entries", "index", "range", "interval")


def is_condition(term: Term) -> bool:
    if term.op in ("let", "at", "call", "function", "if"):
        return all(map(is_condition, {"function": term.args[-1:], "if": term.args[1:]}.get(term.op, term.args[:1])))
    return term.op in (*COMPARISONS, "in", "and", "or", "not", "true", "false")


class Bounds(dict[str, Meaning]):
    """The meanings of words on boxes. A condition is a number that is 0 or 1."""

    def __init__(self, exact: Context) -> None:
        self.exact, self.bound = exact, cache(self._bound)
        self.facts: list[Number] = [0]
        """Polynomials that are not negative at any allowed point."""
        self.needed: list[Bound] = []
        """What has been read is defined on a box if none of these is negative."""
        self.symbols: dict[Hashable, Symbol] = {}
        self.roles: dict[Symbol, object] = {}
        """Each symbol's bound, or the count or comparison that it is, or the comparisons whose probability it is."""

    def __missing__(self, op: str) -> Meaning:
        return self._value

    def symbol(self, key: Hashable, role: object, kind: type[Variable], interval: Interval = LINE) -> Formula:
        self.roles.setdefault(own := self.symbols.setdefault(key, kind("part+", interval)), role)
        return own.value

    def among(self, x: Number, role: type) -> list[Symbol]:
        return [symbol for symbol in symbols_of(x) if isinstance(self.roles.get(symbol), role)]

    def defined(self, read: Callable[[], Number]) -> Bound:
        """The bound of what is read. It raises Beyond on a box where that may have no value."""
        mark = len(self.needed)
        found, needed = self.bound(read()), set(self.needed[mark:])
        del self.needed[mark:]

        def bound(box: Box, side: int) -> End:
            if any(each(box, LOW) < 0 for each in needed):
                raise Beyond("a quantity may be undefined on a box")
            return found(box, side)

        return bound if needed else found

    def is_nonnegative(self, x: Number) -> bool:
        rests = (x - fact for fact in self.facts if not isinstance(x, Formula) or x.denominator == 1)
        return any(evident_signs(y) <= NONNEGATIVE if isinstance(y, Formula) else y >= 0 for y in rests)

    def need_nonnegative(self, *numbers: Number) -> None:
        self.needed += [self.bound(x) for x in numbers if not self.is_nonnegative(x)]

    def ends_of(self, scope: Scope, numbers: Term) -> dict[int, Number]:
        """Those that a range has, by their sides."""
        ends = dict(enumerate(as_extended(scope.value(end)) for end in numbers.args))
        ends = {side: x for side, x in ends.items() if not (isinstance(x, float) and (x > 0) == side)}
        if any(isinstance(x, float) or not is_whole(x) for x in ends.values()):
            raise Beyond("the ends of a range are not plainly whole")
        return cast("dict[int, Number]", ends)

    def _bound(self, x: Number) -> Bound:
        found = self.by_parts(x)
        return (lambda box, side: max(found(box, side), 0)) if symbols_of(x)[1:] and self.is_nonnegative(x) else found

    def by_parts(self, x: Number) -> Bound:
        """Probabilities about one experiment that have the same factor are bounded together, as one mean.
        `coefficients` refuses a quotient."""
        events = {symbol: cast("Comparisons", self.roles[symbol]) for symbol in self.among(x, frozenset)}
        ranks = {symbol: min(each.total[0].rank for each in event) for symbol, event in events.items()}
        factors: dict[Number, dict[Comparisons, Rational]] = {}
        for symbol in (symbol for symbol in ranks if ranks[symbol] == min(ranks.values())):
            factor, x = over(x - (rest := formulas.substituted(x, symbol, 0)), symbol.value), rest
            scale = abs(factor.top.leading_coefficient() if isinstance(factor, Formula) else fmpq(factor or 1))
            scale *= -1 if self.is_nonnegative(-factor) else 1
            factors.setdefault(over(factor, scale), {})[events[symbol]] = scale
        terms: list[tuple[Rational, Bound]] = []
        for factor, weights in factors.items():
            least, mean = mean_above_least(weights)
            x += least * factor
            terms.append((1, mean if factor == 1 else multiplied(self.bound(factor), mean)))
        if events and symbols_of(x):
            return combination(0, [*terms, (1, self.bound(x))])
        if not all(map(callable, own := [cast("Bound", self.roles.get(symbol)) for symbol in symbols_of(x)])):
            raise Beyond("a random quantity has no bound")
        parts = cast("dict[tuple[int, ...], Rational]", coefficients(x, symbols_of(x)))
        for powers in filter(any, parts):
            repeated = [part for part, n in zip(own, powers, strict=True) for _ in range(n)]
            terms.append((parts[powers], reduce(multiplied, repeated)))
        return combination(parts.get((0,) * len(own), 0), terms)

    def _value(self, scope: Scope, term: Term) -> Value:
        """What has no rule is a symbol, which is evaluated exactly on a box where its names have one value each."""
        exact, mark = scope.restricted(term), len(self.needed)
        exact.context = self.exact
        with suppress(Unproved, Undefined):
            if variables_in(tuple(exact.values())):
                return self.by_rule(scope, term)
            if not isinstance(value := exact.value(term), Formula):
                return value
        parts = {name: self.bound(as_number(value)) for name, value in exact.items() if variables_in(value)}

        @cache
        def ends_at(*values: Rational) -> tuple[Rational, Rational] | None:
            with suppress(Unproved, Undefined):
                found = exact.with_values(zip(parts, map(formulas.normal, values), strict=True)).number(term)
                return (found, found) if is_rational(found) else rational_bounds(found, 2 * BITS)
            return None

        def bound(box: Box, side: int) -> End:
            lows, highs = ([part(box, end) for part in parts.values()] for end in (LOW, HIGH))
            if not (ends := lows == highs and ends_at(*lows)):
                raise Beyond("a quantity may be undefined on a box")
            return ends[side]

        self.needed[mark:] = [lambda box, side: 0 * bound(box, side)]
        return self.symbol(object(), bound, Variable)

    def truth(self, scope: Scope, term: Term) -> Number:
        if type(value := scope.value(term)) is not bool and not is_condition(term):
            raise Beyond("a term is not plainly a condition")
        return as_number(value)

    def excess(self, scope: Scope, inequality: Term) -> Number:
        left, right = map(scope.number, inequality.args)
        return right - left if "<" in inequality.op else left - right

    def by_rule(self, scope: Scope, term: Term) -> Value:
        op, args = term.op, term.args
        match op:
            case _ if term in scope:
                return scope[term]
            case "let":
                return scope.value(args[0])
            case "at":
                return self._inside(scope, term).value(args[0])
            case "if":
                condition = self.truth(scope, args[0])
                return condition * scope.number(args[1]) + (1 - condition) * scope.number(args[2])
            case ">" | ">=" | "<" | "<=":
                return self.exceeds(self.excess(scope, term), "=" in op)
            case "==" | "!=":
                equal = self.all([self.exceeds(scope.number(x) - scope.number(y), True) for x, y in (args, args[::-1])])
                return equal if op == "==" else 1 - equal
            case "and":
                return self.all([self.truth(scope, arg) for arg in args])
            case "or" | "not":
                neither = self.all([1 - self.truth(scope, arg) for arg in args])
                return neither if op == "not" else 1 - neither
            case "P" | "E" | "cdf" if op == "cdf" or not args[1:]:
                # This refuses a mean that reads the draws of another one.
                self.bound(formulas.total(x.value for x in variables_in(tuple(scope[name] for name in term.free))))
                if op != "cdf":
                    return self.mean(scope, term, with_parents(args[0].randoms))
                if not is_distribution(own := unwrapped(args[0])) and with_parents(own.randoms) != [own]:
                    raise Beyond("the kernel bounds the cdf only of a count that depends on no other")
                draw = own if own.op == "random" else Term("random", [own], "draw+", None)
                return self.averaged(1 - self.exceeds(self.count(scope, draw) - scope.number(args[1]), False))
            case _ if op in _AS_EVER:
                return self.exact.meanings[op](scope, term)
        raise Beyond(f"the kernel has no bounds for {op}")

    def _inside(self, scope: Scope, at: Term) -> Scope:
        """A whole number need not plainly be in its range: that may be left to the bounds."""
        values = {name: as_outcome(scope.value(value)) for name, value in settings_of(at)}
        inner = scope.with_values(values.items())
        for name, value in values.items():
            domain = unwrapped(name.args[0])
            if domain.op == "range" and name.reads <= inner.keys() and is_whole(x := as_number(value)):
                self.need_nonnegative(*((x - end) * (-1) ** side for side, end in self.ends_of(inner, domain).items()))
            else:
                inner = inner.with_members({name: value})
        return inner

    def all(self, conditions: Sequence[Number]) -> Number:
        if len(conditions) < 2 or any(self.among(condition, Exceeds) for condition in conditions):
            return formulas.product(conditions)
        parts = list(map(self.bound, conditions))
        return self.symbol(tuple(parts), lambda box, side: int(all(part(box, side) > 0 for part in parts)), Whole, UNIT)

    def exceeds(self, x: Number, or_equal: bool) -> Number:
        """Whether x is above 0."""
        for switch in self.among(x, Exceeds)[:1]:
            off, on = (self.exceeds(formulas.substituted(x, switch, value), or_equal) for value in (0, 1))
            return off + switch.value * (on - off)
        if not (counts := sorted(self.among(x, Count), key=lambda symbol: cast("Count", self.roles[symbol]).rank)):
            own = self.by_parts(x)
            holds = ge if or_equal else gt
            return self.symbol((x, or_equal), lambda box, side: int(holds(own(box, side), 0)), Whole, UNIT)
        if not is_rational(scale := slope(x, counts[0])):
            raise Beyond("the kernel bounds only sums of counts")
        # A count with another slope stays in the level, which then has no bound.
        level = formulas.total(count.value for count in counts) - over(x, scale)
        total = tuple(cast("Count", self.roles[count]) for count in counts)
        # A whole total reaches a whole level if it is above the one before.
        reaches = or_equal == (scale > 0)
        role = Exceeds(total, self.bound(level - (reaches and is_whole(level))), reaches and not is_whole(level))
        above = self.symbol(role, role, Whole, UNIT)
        return above if scale > 0 else 1 - above

    def count(self, scope: Scope, variable: Term) -> Number:
        """A stage that earlier counts may call off is an independent count, times whether it takes place."""
        scope, law = selected(scope, variable.args[0])
        if law.op not in ("binomial", "poisson", "hypergeometric"):
            raise Beyond("the kernel bounds only binomial, Poisson and hypergeometric counts")
        values = list(map(scope.number, law.args))
        sizes, takes_place = {values[0]}, cast("Number", 1)
        for switch in self.among(values[0], Exceeds):
            sizes = {formulas.substituted(size, switch, value) for size in sizes for value in (0, 1)}
        if law.op == "binomial" and len(sizes) == 2 and 0 in sizes:
            takes_place, values[0] = over(values[0], size := formulas.total(sizes)), size
        if not all(map(is_whole, {"binomial": values[:1], "hypergeometric": values}.get(law.op, []))):
            raise Beyond("a size is not plainly whole")
        self.need_nonnegative(*values, *((1 if law.op == "binomial" else values[0]) - x for x in values[1:]))
        role = Count(law.op, list(map(self.bound, values)), (variable.rank, len(self.symbols)))
        return takes_place * self.symbol((variable, law.op, *values), role, Whole)

    def mean(self, scope: Scope, term: Term, variables: Sequence[Term]) -> Number:
        drawn = scope.with_values()
        for variable in variables:
            drawn[variable] = self.count(drawn, variable)
        return self.averaged(self.truth(drawn, term.args[0]) if term.op == "P" else drawn.number(term.args[0]))

    def averaged(self, x: Number) -> Number:
        """The quantity is a polynomial in comparisons, and the mean of a product of these is that they all hold."""
        if self.among(x, Count):
            raise Beyond("the kernel bounds only the means of polynomials in comparisons")
        found: Number = 0
        for powers, factor in coefficients(x, symbols := self.among(x, Exceeds)).items():
            event = frozenset(self.roles[symbol] for symbol, n in zip(symbols, powers, strict=True) if n)
            found += factor * self.symbol(event, event, Variable, UNIT) if event else factor
        return found
