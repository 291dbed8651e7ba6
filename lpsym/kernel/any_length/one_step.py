"""The mean of a quantity at the end of a sequence of draws, from one step of it.

The certificate gives a function V of the draws so far, and where their features stay. The kernel checks three things.

1. The features are there after the first draw, and after any other if they were before it.
2. Wherever sampling may go on, one more draw raises the mean of V by the same number d.
3. Wherever sampling may stop, V is the quantity.

Then, by induction on the horizon, the quantity's mean is E[V after one draw] + d*(E[number of draws] - 1). This is
Dynkin's formula (Meyn and Tweedie 2009, Markov Chains and Stochastic Stability, theorem 11.3.1). If the rise is at most
d and V is at least the quantity, that is an upper bound, and the other way round a lower one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from .. import limits, quantities
from ..argument import Hint, as_count, as_list, canonical
from ..bernstein import Signs
from ..cases import on_pieces
from ..errors import Beyond, Interruption, Rejected, Undefined, require
from ..formulas import Formula, Interval, Number, Variable, over, total, variables_of, whole_power
from ..functions import is_whole
from ..scopes import Scope, selected, with_truths
from ..sequential import is_endless
from ..signs import NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Unsettled, compare
from ..terms import Term, applied, is_dependent, unwrapped
from ..values import (
    FiniteSet,
    NotKept,
    Range,
    Value,
    as_extended,
    as_number,
    as_outcome,
    as_sequence,
    is_number,
    whole_number,
)
from .draws import (
    NOUGHT,
    Calculus,
    Clock,
    Draws,
    Summand,
    has_draws,
    local,
    reading_draws,
    value_of,
    with_meanings,
)
from .sample_moments import by_powers, has_no_bound

T = TypeVar("T")
LEFT, _PATH, _AROUND, _SUPPOSING = local("left+"), local("path+"), local("around+"), local("supposing+")


class Feature(NamedTuple):
    """Something of the draws so far that the next draw updates."""

    start: Value
    after: Callable[[Scope, Value, Value], Value]


class Unread(Interruption):
    def __init__(self, process: Process, key: Hashable, feature: Feature) -> None:
        super().__init__("it reads a feature that is not kept")
        self.process, self.key, self.feature = process, key, feature


class History(Draws):
    """Any draws, one at least, that have these features."""

    def __init__(self, process: Process, length: Number, features: Sequence[Value]) -> None:
        super().__init__(length)
        self.process, self.features = process, features

    def _feature(self, key: Hashable, feature: Feature, involved: Sequence[Value] = ()) -> Value:
        if self.process.clock.later(tuple(involved)) or has_draws(tuple(involved)):
            raise NotKept("path")
        if key not in self.process.features:
            raise Unread(self.process, key, feature)
        return self.features[list(self.process.features).index(key)]

    def entry(self, position: Number) -> Value:
        if position == self.length and (position != 1 or "first" not in self.process.features):
            return self._feature("last", Feature("", lambda _, __, x: x))
        if position == 1:
            return self._feature("first", Feature(math.inf, lambda _, first, x: x if first == math.inf else first))
        raise NotKept("path")

    def combined(self, summand: Summand, is_product: bool) -> Number:
        def after(drawn: Scope, before: Value, x: Value) -> Value:
            return as_number(before) * summand.at(drawn, x) if is_product else as_number(before) + summand.at(drawn, x)

        return as_number(self._feature((summand.key, is_product), Feature(int(is_product), after), summand.values))

    def never(self, indicator: Summand) -> Value:
        name, body = indicator.function.args
        opposite = indicator._replace(function=applied("function", name, applied("==", body, NOUGHT)))
        return value_of(indicator.scope, "==", self.combined(opposite, is_product=True), 1)

    def state(self, scope: Scope, term: Term) -> Value:
        start, update = as_outcome(scope.value(term.args[1])), Summand(scope.restricted(term.args[2]), term.args[2])
        feature = Feature(start, lambda drawn, before, x: as_outcome(update.applied_to(drawn, before, x)))
        return self._feature((update.key, with_truths(start), "state"), feature, [start, *update.values])


def coordinates(shape: Value, value: Value) -> Iterator[Value]:
    """The entries of a value, as far as the shape is a tuple too."""
    if type(shape) is not tuple:
        yield value
    elif type(value) is tuple and len(value) == len(shape):
        for inner, entry in zip(shape, value, strict=True):
            yield from coordinates(inner, entry)
    else:
        raise Beyond("a state changes its number of entries")


def _in_shape(shape: Value, entries: Iterator[Value]) -> Value:
    return tuple(_in_shape(inner, entries) for inner in shape) if type(shape) is tuple else next(entries)


class Stage(NamedTuple):
    """Where a process is. The names are those that the certificate's formulas may use."""

    scope: Scope
    calculus: Calculus
    left: Number
    """How many draws the horizon still allows."""
    names: Mapping[str, Number]
    values: tuple[Value, ...] = ()

    @property
    def next_name(self) -> str:
        return f"x{len(self.values) + 1}+"

    def read(self, data: object) -> Value:
        match data:
            case "oo" | "-oo":
                return math.inf if data == "oo" else -math.inf
            case ["label", str(text)]:
                return text
            case ["entries", *entries]:
                return tuple(map(self.read, entries))
        return self.calculus.read(self.scope, data, self.names)

    def domain(self, ranges: Sequence[object]) -> FiniteSet | Range | Interval:
        """Of the next coordinate."""
        if len(self.values) >= len(ranges):
            raise Beyond("the certificate does not say where a feature of the draws stays")
        match ranges[len(self.values)]:
            case ["set", *members]:
                return FiniteSet(tuple(as_outcome(self.read(member)) for member in members))
            case ["range", low, high]:
                ends = as_extended(self.read(low)), as_extended(self.read(high))
                require(all(isinstance(x, float) or is_whole(x) for x in ends), "a range needs whole ends")
                require(low != "oo" and high != "-oo", "a range is the wrong way round")
                return Range(*ends)
            case ["interval", "[]" | "[)" | "(]" | "()" as brackets, low, high] if low != "oo" and high != "-oo":
                ends = as_extended(self.read(low)), as_extended(self.read(high))
                return Interval(*ends, brackets[0] == "[" and low != "-oo", brackets[1] == "]" and high != "oo")
        raise Rejected("a step has something else where a set, a range or an interval belongs")

    def with_next(self, value: Value, choices: int = 0, chosen: int = 0) -> Stage:
        """`x2+` names the second coordinate. `x2+0` is 1 if that is the first member of its set, and otherwise 0."""
        names: dict[str, Number] = {f"{self.next_name}{member}": int(member == chosen) for member in range(choices)}
        names |= {self.next_name: as_number(value)} if is_number(value) else {}
        scope = self.scope.with_values([(local(self.next_name), value)])
        return self._replace(scope=scope, names={**self.names, **names}, values=(*self.values, value))


def _unknown(name: str, about: Term, scope: Scope, most: int | float, *others: Number) -> Number:
    """A number from 0 up to some end, of which nothing else is known but that these values determine it."""
    values = [scope[each] for each in sorted(scope, key=lambda each: (each.op, each.text))]
    domain = Interval(0, most, True, most != math.inf)
    return quantities.applied(f"{name} in {canonical(about.data)}", tuple(map(as_outcome, [*values, *others])), domain)


class AnyValue(Variable):
    """The value of an arbitrary function in a stopping rule."""


class Branch(NamedTuple):
    """A value, where the greater of each pair of numbers is the first, or they are equal."""

    value: Number
    supposed: Sequence[tuple[Number, Number]]


class Endless(Beyond):
    def __init__(self) -> None:
        super().__init__("the certificate does not show that the means are finite")


class Process:
    """The problem of the rule "one_step"."""

    def __init__(
        self, scope: Scope, variable: Term, calculus: Calculus, read: Callable[[Scope], Number], question: Term
    ) -> None:
        self.question, self.supposes = question, False
        self.outer, self.variable, self.calculus, self.read = reading_draws(scope), variable, calculus, read
        self.scope, self.term = selected(self.outer, variable.args[0])
        if is_endless(self.scope, self.term):
            raise Beyond("the kernel has no rule for sampling without a horizon")
        self.horizon = whole_number(self.scope.value(self.term.args[-1]), 1)
        self.features: dict[Hashable, Feature] = {}
        self.clock = Clock()

    @property
    def shape(self) -> tuple[Value, ...]:
        return tuple(feature.start for feature in self.features.values())

    def history(self, stage: Stage) -> History:
        return History(self, self.horizon - stage.left, as_sequence(_in_shape(self.shape, iter(stage.values))))

    def _state(self, path: Value) -> Value:
        if self.term.op != "process":
            return path
        return self.scope.with_values([(_PATH, path)]).value(applied("state", _PATH, *self.term.args[0:3:2]))

    def quantity(self, stage: Stage) -> Number:
        scope = self.outer.with_values([(self.variable, self.history(stage)), (_AROUND, stage.values), *_marks(stage)])
        scope.context = stage.scope.context
        return self.read(scope)

    def stopping(self, stage: Stage) -> Number:
        if stage.left == 0 or self.term.op == "iid":
            return int(stage.left == 0)
        scope = with_meanings(stage.scope, {"arbitrary_value": partial(_any_value, stage.scope, Clock())})
        chance = as_number(scope.call(self.term.args[-2], self._state(self.history(stage))))
        if not all(self.calculus.holds(scope, x, NONNEGATIVE) for x in (chance, 1 - chance)):
            raise Undefined("a stopping rule gives something else than a probability")
        return chance

    def branches(self, stage: Stage, evaluate: Callable[[Stage], Number]) -> list[Branch]:
        """The values that cover a stage, when each inequality that it leaves open is supposed true, and then false."""
        if not self.supposes:
            return [Branch(evaluate(stage), [])]
        found, pending, clock = [], [list[bool]()], Clock()

        def compared(scope: Scope, term: Term) -> Value:
            try:
                return stage.scope.context.meanings[term.op](scope, term)
            except Unsettled:
                # What is remembered, or is summed over, has no mark.
                sides = [scope.number(side) for side in term.args[:: 1 if ">" in term.op else -1]]
                if _SUPPOSING not in scope or not all(isinstance(x, AnyValue) for x in clock.later(tuple(sides))):
                    raise
            if len(supposed) == len(truths):
                pending.append([*truths, False])
                truths.append(True)
            supposed.append((sides[0], sides[1]) if (truth := truths[len(supposed)]) else (sides[1], sides[0]))
            return truth

        scope = with_meanings(
            stage.scope.with_values([(_SUPPOSING, 1)]), dict.fromkeys(("<", "<=", ">", ">="), compared)
        )
        while pending:
            truths, supposed = pending.pop(), list[tuple[Number, Number]]()
            found.append(Branch(evaluate(stage._replace(scope=scope)), supposed))
        return found

    def options(self, stage: Stage) -> tuple[bool, bool]:
        """Whether sampling may stop, and whether it may go on."""
        chances = [branch.value for branch in self.branches(stage, self.stopping)]
        return any(x != 0 for x in chances), any(x != 1 for x in chances)

    def _holds_on(self, branch: Branch, scope: Scope, x: Number, wanted: Signs) -> bool:
        """A multiple of a number that is supposed not to be negative has the sign of the other factor, or is 0."""
        for difference in (greater - less for greater, less in branch.supposed):
            if isinstance(x, Formula) and isinstance(difference, Formula):
                factor = over(x.numerator, difference.numerator)
                if factor.denominator == 1 or not isinstance(factor, Formula):
                    return self.calculus.holds(scope, over(factor * difference.denominator, x.denominator), wanted)
        return self.calculus.holds(scope, x, wanted)

    def next_draw(self, scope: Scope, path: Value, part: Value) -> tuple[Scope, Term]:
        draw, scope = self.term.args[self.term.op == "process"], scope.with_values([(_AROUND, part)])
        if is_dependent(self.term):
            name, draw = unwrapped(draw).args
            scope[name] = self._state(path)
        return scope, draw

    def _stage(self, scope: Scope, left: Number) -> Stage:
        names = {name: variable.value for name, variable in self.outer.variables().items()}
        return Stage(self.calculus.apart(scope), self.calculus, left, {**names, LEFT.text: left})

    def mean_after(
        self,
        stage: Stage | None,
        ranges: Sequence[object],
        function: Callable[[Stage], Number],
        part: str,
        bounded: bool = False,
    ) -> Number:
        """Of a function of the next stage, which must be within the ranges. None is the stage before the first draw."""
        before = self.history(stage).features if stage else self.shape
        scope, left, clock = stage.scope if stage else self.scope, stage.left if stage else self.horizon, Clock()

        def onward(drawn: Scope, x: Value) -> Number:
            if bounded and has_no_bound(x, clock):
                raise Endless
            features = tuple(
                each.after(drawn, old, as_outcome(x)) for each, old in zip(self.features.values(), before, strict=True)
            )
            after = self._stage(drawn, left - 1)
            for value in coordinates(self.shape, features):
                if is_number(value):
                    self.calculus.note(value)
                after = self._placed(after, value, after.domain(ranges))
            return function(after)

        return self.calculus.mean(*self.next_draw(scope, self.history(stage) if stage else (), part), onward)

    def _is_same(self, scope: Scope, x: Value, y: Value) -> bool:
        if is_number(x) and is_number(y):
            return self.calculus.holds(scope, x - y, ZERO)
        if type(x) is tuple and type(y) is tuple:
            return len(x) == len(y) and all(map(partial(self._is_same, scope), x, y))
        return x == y

    def _placed(self, stage: Stage, value: Value, domain: FiniteSet | Range | Interval) -> Stage:
        """A draw that leads outside is treated as an undefined one: it must have probability zero."""
        if isinstance(domain, FiniteSet):
            for chosen, member in enumerate(domain.members):
                if self._is_same(stage.scope, member, value):
                    return stage.with_next(member, len(domain.members), chosen)
        elif isinstance(domain, Interval) or is_whole(as_number(value)):
            x, within = as_number(value), domain.interval if isinstance(domain, Range) else domain
            ends = (within.low, within.low_closed, 1), (within.high, within.high_closed, -1)
            gaps = [((x - end) * side, is_closed) for end, is_closed, side in ends if not isinstance(end, float)]
            if all(self.calculus.holds(stage.scope, gap, NONNEGATIVE if closed else POSITIVE) for gap, closed in gaps):
                return stage.with_next(x)
        raise Undefined("a feature of the draws leaves its range")

    def cases(self, ranges: Sequence[object], part: str, visit: Callable[[Stage], T]) -> list[T]:
        """What `visit` gives on stages that cover all within the ranges: at the horizon, and then before it."""

        def onward(stage: Stage) -> list[T]:
            if len(stage.values) == len(list(coordinates(self.shape, self.shape))):
                return [visit(stage)]
            domain, name = stage.domain(ranges), local(stage.next_name)
            if isinstance(domain, FiniteSet):
                members = enumerate(domain.members)
                return [x for n, member in members for x in onward(stage.with_next(member, len(domain.members), n))]
            pieces = on_pieces(
                stage.scope, self.variable, part, name, domain, lambda at: onward(stage.with_next(at[name]))
            )
            return [x for piece in pieces for x in piece]

        def at_left(scope: Scope) -> list[T]:
            return onward(self._stage(scope, scope.number(LEFT)))

        before = on_pieces(self.scope, self.variable, part, LEFT, Range(1, self.horizon - 1), at_left)
        return [*at_left(self.scope.with_values([(LEFT, 0)])), *(x for piece in before for x in piece)]

    def find_features(self, ranges: Sequence[object]) -> None:
        def read_all(stage: Stage) -> None:
            may_stop, may_go_on = self.options(stage)
            if may_stop:
                self.branches(stage, self.quantity)
            if may_go_on:
                self.calculus.mean(*self.next_draw(stage.scope, self.history(stage), "features"), lambda _, __: 0)

        self.features = {}
        while True:
            try:
                self.cases(ranges, "features", read_all)
                return
            except Unread as unread:
                if unread.process is not self:
                    raise
                self.features[unread.key] = unread.feature

    def check(self, hint: Hint) -> Number:
        ranges, degree = as_list(hint.get("ranges", [])), as_count(hint.get("degree", 0), limits.DEGREE)
        bound, self.supposes = hint.get("bound"), hint.get("supposes") is True
        wanted = NONNEGATIVE if bound == "upper" else NONPOSITIVE if bound == "lower" else ZERO

        def potential(stage: Stage) -> Number:
            return as_number(stage.read(hint["V"])) if "V" in hint else self.quantity(stage)

        def size(stage: Stage) -> Number:
            return whole_power(1 + total(as_number(x) * as_number(x) for x in stage.values if is_number(x)), degree)

        def require_moderate(x: Number, stage: Stage) -> None:
            """If the next size has a mean of at most a multiple of the size, all that the size bounds has a mean."""
            free = list(self.clock.later(stage.values) - variables_of(stage.left))
            for powers, _ in by_powers(x, free, "a mean may be infinite") if degree else ():
                require(
                    all(n > 0 for _, n in powers) and sum(n for _, n in powers) <= 2 * degree, "a mean may be infinite"
                )

        def check_stage(stage: Stage) -> tuple[bool, Number | None]:
            """Whether sampling may stop here before the horizon, and the rise if it may go on."""
            (may_stop, may_go_on), here = self.options(stage), potential(stage)
            require_moderate(here, stage)
            for branch in self.branches(stage, self.quantity) if may_stop else ():
                require_moderate(branch.value, stage)
                is_matched = self._holds_on(branch, stage.scope, here - branch.value, wanted)
                require(is_matched, "V does not match the quantity where sampling stops")
            if not may_go_on:
                return stage.left != 0, None
            require_moderate(self.mean_after(stage, ranges, size, "size") if degree else 0, stage)
            rise = self.mean_after(stage, ranges, potential, "step", bounded=not degree) - here
            if hint.get("drifts") is True:
                require(not self.clock.later(rise), "the rise of V depends on the draws so far")
                return may_stop, rise
            require(self.calculus.holds(stage.scope, -rise, wanted), "one more draw changes the mean of V")
            return may_stop, 0

        try:
            self.find_features(ranges)
            found = self.cases(ranges, "step", check_stage)
            self.mean_after(None, ranges, size, "size")
            first = self.mean_after(None, ranges, potential, "step", bounded=not degree)
            share = _unknown("the share of the horizon", self.term, self.scope.restricted(self.term), 1)
            own = Variable("the gap to a bound", Interval(0, 1)).value
            gap = 0 if wanted == ZERO else _unknown("a gap", self.question, self.outer, math.inf, own)
        except (Undefined, Unread) as error:
            if isinstance(error, Unread) and error.process is not self:
                raise
            raise Beyond(f"one step of the process is not shown to be defined: {error}") from None
        drift, *others = [rise for _, rise in found if rise is not None] or [0]
        is_constant = all(self.calculus.holds(self.scope, rise - drift, ZERO) for rise in others)
        require(is_constant, "the rise of V is not constant")
        further = (self.horizon - 1) * (share if any(may_stop for may_stop, _ in found) else 1)
        return total([first, drift * further, gap if bound == "lower" else -gap])


def _marks(stage: Stage) -> list[tuple[Term, Value]]:
    return [(_SUPPOSING, 1)] if _SUPPOSING in stage.scope else []


def _any_value(outer: Scope, clock: Clock, scope: Scope, term: Term) -> Value:
    """An arbitrary function may have any value in its domain, at arguments that no sum or mean runs over."""
    domain, arguments = scope.value(term.args[0]), scope.value(term.args[1])
    if clock.later(arguments) or quantities.draws_of(*quantities.numbers_in([arguments])):
        return outer.context.meanings[term.op](scope, term)
    if isinstance(domain, FiniteSet):
        low, high = (as_number(value_of(scope, end, domain)) for end in ("min", "max"))
        domain = Interval(low, high, True, True)
    if not isinstance(domain, Interval) or compare(domain.low, domain.high) >= 0:
        raise Beyond("a stopping rule needs values in an interval")
    return AnyValue(term.text, domain).value
