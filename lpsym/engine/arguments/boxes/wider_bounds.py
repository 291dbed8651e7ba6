"""Bounds for the spellings that the kernel has no rule for. A verdict that needs one of them is the engine's."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import compress
from typing import cast

from flint import fmpq

from lpsym.kernel import formulas
from lpsym.kernel.boxes.bounds import LINE, Bounds
from lpsym.kernel.boxes.events import Count, Exceeds, Masses
from lpsym.kernel.boxes.intervals import (
    HIGH,
    LOW,
    Bound,
    Box,
    End,
    Infinite,
    combination,
    multiplied,
    narrowed,
    whole_part,
)
from lpsym.kernel.cases import Space
from lpsym.kernel.errors import Beyond, KernelError
from lpsym.kernel.formulas import Extended, Formula, Interval, Number, Variable, Whole
from lpsym.kernel.functions import divide, floor, is_whole
from lpsym.kernel.rationals import is_rational
from lpsym.kernel.scopes import Scope
from lpsym.kernel.terms import Term, applied, unwrapped
from lpsym.kernel.values import FiniteSet, Range, Value, as_number, as_sequence, variables_in

_OUTCOME = Term("local", (), "outcome+", ["local", "outcome+"])
_MOST_TERMS = 20_000


@dataclass(frozen=True, eq=False)
class _Negative(Count):
    """Of a count, so that a difference is a sum."""

    def corner(self, box: Box, side: int) -> Masses | None:
        return law if (law := super().corner(box, 1 - side)) is None else _mirrored(law)


@lru_cache(4096)
def _mirrored(x: Masses) -> Masses:
    return Masses(1 - x.first - len(x.masses), x.masses[::-1])


class _Trials(tuple[Number, Number]):
    """A sample of Bernoulli trials, of which only the total and the length can be read."""


@lru_cache(64)
def _total_of(trials: Term) -> Term:
    draw, length = unwrapped(trials.args[0]).args
    return Term("random", [applied("binomial", length, unwrapped(draw).args[0])], trials.text, None, trials.rank)


class WiderBounds(Bounds):
    is_costly = False
    """Whether some part is evaluated point by point, or term by term, and so is slow on large designs."""

    def by_rule(self, scope: Scope, term: Term) -> Value:
        try:
            return self._by_wider_rule(scope, term)
        except KernelError:
            self.is_costly = True
            raise

    def _by_wider_rule(self, scope: Scope, term: Term) -> Value:
        op, args = term.op, term.args
        match op:
            case "floor" | "ceil":
                sign = 1 if op == "floor" else -1
                return sign * self._floor(sign * scope.number(args[0]))
            case "abs":
                return -self._least([x := scope.number(args[0]), -x])
            case "^" if type(exponent := scope.value(args[1])) is int and exponent >= 0:
                return formulas.whole_power(self._as_one(scope.number(args[0])), exponent)
            case "min" | "max" if args[1:]:
                sign = 1 if op == "min" else -1
                return sign * self._least([sign * scope.number(arg) for arg in args])
            case "min" | "max" | "sum" | "all" | "any" if args[0].op == "each" and args[0].args[3].op != "each":
                return self._comprehension(scope, op, *args[0].args)
            case "sum" | "mean" if isinstance(trials := scope.value(args[0]), _Trials):
                return trials[0] if op == "sum" else divide(*trials)
            case "==" | "!=":
                equal = self._equal(*map(scope.value, args))
                return equal if op == "==" else 1 - equal
            case "in":
                return self._contains(scope.value(args[1]), scope.value(args[0]))
            case "sup" | "inf":
                return self._extreme(scope, term)
        return super().by_rule(scope, term)

    def by_parts(self, x: Number) -> Bound:
        if not isinstance(x, Formula) or x.denominator == 1:
            return super().by_parts(x)
        divisor = self.bound(x.denominator)

        def reciprocal(box: Box, side: int) -> End:
            if divisor(box, LOW) <= 0 <= divisor(box, HIGH):
                raise Beyond("a divisor is not bounded away from zero")
            return 0 if isinstance(end := divisor(box, 1 - side), Infinite) else 1 / fmpq(end)

        rest = formulas.remainder(x.numerator, cast(Formula, x.denominator))
        whole = formulas.over(x.numerator - rest, x.denominator)
        return combination(0, [(1, self.bound(whole)), (1, multiplied(self.bound(rest), reciprocal))])

    def exceeds(self, x: Number, or_equal: bool) -> Number:
        x = x.numerator if isinstance(x, Formula) and self.is_nonnegative(x.denominator) else x
        counts = sorted(self.among(x, Count), key=lambda symbol: cast(Count, self.roles[symbol]).rank)
        for count in counts[1:]:
            if formulas.slope(x, count) == -formulas.slope(x, counts[0]) and cast(Formula, x).denominator == 1:
                own = cast(Count, self.roles[count])
                negative = self.symbol(("negative", count), _Negative(own.family, own.arguments, own.rank), Whole)
                x = formulas.substituted(x, count, -negative)
        return super().exceeds(x, or_equal)

    def symbol(self, key: Hashable, role: object, kind: type[Variable], interval: Interval = LINE) -> Formula:
        """Comparisons that share no count are independent, so that they all hold has a product as its probability."""
        groups: list[tuple[set[object], frozenset[Exceeds]]] = []
        for comparison in role if isinstance(role, frozenset) else ():
            ranks: set[object] = {count.rank for count in comparison.total}
            linked = [group for group in groups if group[0] & ranks]
            merged = ranks.union(*(x for x, _ in linked)), frozenset({comparison}).union(*(x for _, x in linked))
            groups = [*(group for group in groups if group not in linked), merged]
        if len(groups) < 2:
            return super().symbol(key, role, kind, interval)
        return cast(Formula, formulas.product(self.symbol(event, event, kind, interval) for _, event in groups))

    def count(self, scope: Scope, variable: Term) -> Number:
        if (law := unwrapped(variable.args[0])).op != "iid" or unwrapped(law.args[0]).op != "bernoulli":
            return super().count(scope, variable)
        return cast(Formula, _Trials((super().count(scope, _total_of(variable)), scope.number(law.args[1]))))

    def mean(self, scope: Scope, term: Term, variables: Sequence[Term]) -> Number:
        """A count on which the distribution of another depends is given each of its values in turn, if need be."""
        parent = next((x for x in variables if any(x in other.args[0].randoms for other in variables)), None)
        if parent is None:
            return super().mean(scope, term, variables)
        with suppress(Beyond):
            return super().mean(scope, term, variables)
        if (law := unwrapped(parent.args[0])).op not in ("binomial", "hypergeometric") or law.randoms & {*variables}:
            raise Beyond("only a count with finitely many values can be given each of them")
        last = self._least(list(map(scope.number, law.args[:1] if law.op == "binomial" else law.args[1:])))
        has_outcome, others = applied("P", applied("==", parent, _OUTCOME)), [x for x in variables if x is not parent]

        def read(outcome: Number) -> Number:
            chance = Bounds.mean(self, scope.with_values([(_OUTCOME, outcome)]), has_outcome, [parent])
            return chance * self.mean(scope.with_values([(parent, outcome)]), term, others)

        return self._sum(0, last, read)

    def _as_one(self, x: Number) -> Number:
        """A symbol for it. The terms of a power that is multiplied out have no bound together on a box without end."""
        if not isinstance(x, Formula) or formulas.as_symbol(x) or self.among(x, Count) or self.among(x, Exceeds):
            return x
        return self.symbol(("base", x), self.bound(x), Whole if is_whole(x) else Variable, self._image([x]))

    def _floor(self, x: Number) -> Number:
        if is_whole(x) or is_rational(x):
            return floor(x)
        own = self.bound(x)
        return self.symbol(("floor", x), lambda box, side: whole_part(own(box, side)), Whole, self._image([x]))

    def _least(self, numbers: Sequence[Number]) -> Number:
        if len(numbers) == 1:
            return numbers[0]
        parts, kind = list(map(self.bound, numbers)), Whole if all(map(is_whole, numbers)) else Variable
        return self.symbol(
            ("min", *numbers), lambda box, side: min(part(box, side) for part in parts), kind, self._image(numbers)
        )

    def _image(self, numbers: Sequence[Number]) -> Interval:
        return Interval(0, LINE.high, True) if all(map(self.is_nonnegative, numbers)) else LINE

    def _equal(self, left: Value, right: Value) -> Number:
        if type(left) is tuple and type(right) is tuple and len(left) == len(right):
            return self.all(list(map(self._equal, left, right)))
        return self.all([self.exceeds(sign * (as_number(left) - as_number(right)), True) for sign in (1, -1)])

    def _contains(self, domain: Value, value: Value) -> Number:
        if isinstance(domain, FiniteSet) and not isinstance(domain.members, range):
            return 1 - self.all([1 - self._equal(value, member) for member in domain.members])
        if not isinstance(domain, Interval):
            if not is_whole(as_number(value)):
                raise Beyond("a number is not plainly whole")
            domain = Range(*_ends(domain)).interval
        sides = (1, domain.low, domain.low_closed), (-1, domain.high, domain.high_closed)
        if any(isinstance(end, float) and end * sign > 0 for sign, end, _ in sides):
            return 0
        x = as_number(value)
        return self.all([self.exceeds((x - end) * n, closed) for n, end, closed in sides if not isinstance(end, float)])

    def _new_axis(self, first: Number) -> Whole:
        self.is_costly = True
        axis = Whole("member+", Interval(first, LINE.high, True) if type(first) is int else LINE)
        self.roles[axis] = lambda box, side: box[side][axis]
        return axis

    def _sum(self, first: Number, last: Number, read: Callable[[Number], Number]) -> Number:
        axis, low, high = self._new_axis(first), self.bound(first), self.bound(last)
        summand = self.defined(lambda: read(axis.value))

        def bound(box: Box, side: int) -> End:
            total: End = 0
            latest_start, earliest_end = low(box, HIGH), high(box, LOW)
            for k in _between(low(box, LOW), high(box, HIGH)):
                own = summand(narrowed(box, axis, k, k), side)
                total += own if latest_start <= k <= earliest_end else (min, max)[side](own, 0)
            return total

        # The terms are seen to be defined all at once, which is quicker than to add them twice.
        self.needed.append(lambda box, _: 0 * summand(narrowed(box, axis, low(box, LOW), high(box, HIGH)), LOW))
        return self.symbol(object(), bound, Variable)

    def _comprehension(
        self, scope: Scope, word: str, name: Term, collection: Term, condition: Term, body: Term
    ) -> Number:
        def at(member: Value) -> Scope:
            return scope.with_values([(name, member)])

        if word in ("all", "any"):
            sign, inner = word == "any", list(map(at, as_sequence(scope.value(collection))))
            found = self.all(
                [
                    1 - self.all([self.truth(x, condition), self.truth(x, body) if sign else 1 - self.truth(x, body)])
                    for x in inner
                ]
            )
            return 1 - found if sign else found
        first, last = map(as_number, _ends(scope.value(collection)))
        if word == "sum":
            return self._sum(first, last, lambda k: self.truth(at(k), condition) * at(k).number(body))
        if body is not name:
            raise Beyond("only the least or greatest member of a range is bounded")
        axis, low, high = self._new_axis(first), self.bound(first), self.bound(last)
        is_taken, outward = self.defined(lambda: self.truth(at(axis.value), condition)), int(word == "max")

        def bound(box: Box, side: int) -> End:
            """On the outer side the first member that may be taken, and on the inner the first that must be."""
            is_sure = int(side != outward)
            members = _between(low(box, is_sure), high(box, 1 - is_sure))
            for k in _possible(axis, is_taken, box, members[::-1] if outward else members):
                if not is_sure or is_taken(narrowed(box, axis, k, k), LOW) > 0:
                    return k
            raise Beyond("a comprehension may be empty")

        self.needed.append(
            lambda box, _: (
                0 * bound(box, 1 - outward) + 0 * is_taken(narrowed(box, axis, low(box, LOW), high(box, HIGH)), LOW)
            )
        )
        return self.symbol(object(), bound, Whole, self._image([first]))

    def _extreme(self, scope: Scope, term: Term) -> Number:
        """A supremum is at least the value at any allowed point, and at most the bound over a whole interval."""
        exact, sign = scope.with_values(), 1 if term.op == "sup" else -1
        exact.context = self.exact
        space = Space.of_parameters(exact, term).given(term.args[1:])
        named = {name for part in (*space.conditions, *space.unknowns) for name in part.free} - {*space.unknowns}
        if len(space.unknowns) != 1 or variables_in(tuple(scope[name] for name in named)):
            raise Beyond("a supremum is bounded only over one parameter, whose range is fixed")

        def height(value: Number) -> Bound:
            return self.bound(sign * scope.with_values([(space.unknowns[0], value)]).number(term.args[0]))

        points, stretches = [], []
        for place in space.cases("bound", lambda case: case.number(space.unknowns[0])):
            if is_rational(place):
                points.append(height(place))
                continue
            # A progression such as 2*q + 1 does not have the ends of its variable.
            own = variable.interval if isinstance(variable := formulas.as_symbol(place), Variable) else LINE
            if not (is_rational(own.low) and is_rational(own.high)):
                raise Beyond("a supremum is bounded only over an interval with rational ends")
            points += map(height, compress((own.low, own.high), (own.low_closed, own.high_closed)))
            stretches.append(height(self.symbol(object(), partial(_end_of, (own.low, own.high)), Variable, own)))
        parts = points or stretches, points + stretches
        return sign * self.symbol(object(), lambda box, side: max(part(box, side) for part in parts[side]), Variable)


def _end_of(ends: Sequence[End], _: Box, side: int) -> End:
    return ends[side]


def _ends(numbers: Value) -> tuple[Extended, Extended]:
    match numbers:
        case FiniteSet(range(start=first, stop=stop)):
            return first, stop - 1
        case Range(low, high):
            return low, high
    raise Beyond("only a range of whole numbers is bounded")


def _between(low: End, high: End) -> range:
    if not (isinstance(low, int) and isinstance(high, int) and high - low < _MOST_TERMS):
        raise Beyond("a range is too long on this box")
    return range(low, high + 1)


def _possible(axis: Whole, is_taken: Bound, box: Box, members: range) -> Iterator[int]:
    """In order, those at which a condition may hold. Whole stretches of the others are passed over."""
    if members and is_taken(narrowed(box, axis, *sorted((members[0], members[-1]))), HIGH) >= 1:
        if len(members) == 1:
            yield members[0]
        else:
            yield from _possible(axis, is_taken, box, members[: len(members) // 2])
            yield from _possible(axis, is_taken, box, members[len(members) // 2 :])
