"""Reasoning by cases: the allowed values of some unknowns, cut into pieces on which each comparison has one answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from . import limits
from .argument import Hint, announce, as_count, as_fields
from .errors import Rejected, Undefined, Unproved, require
from .formulas import Interval, Number, Variable, Whole, over
from .functions import floor, is_whole, read_number
from .scopes import Scope
from .signs import compare
from .terms import Term, conjuncts, in_order, involved, linked, parameters_among, unwrapped
from .values import FiniteSet, Range, Value, as_number, as_sequence, member_of, read_value

T = TypeVar("T")


class Cutting(NamedTuple):
    """The problem of the rule "cut"."""

    variable: Variable


def on_pieces(
    scope: Scope, term: Term, part: object, name: Term, interval: Interval | Range, visit: Callable[[Scope], T]
) -> list[T]:
    """What `visit` gives on each piece of an interval, from left to right, with the name ranging over the piece.

    The certificate may cut any piece at a point. The parts of a piece tile it, so the pieces tile the interval.
    """
    if isinstance(interval, Range):
        return on_whole_pieces(scope, term, part, name, interval, lambda inner, _: visit(inner))
    order = compare(interval.low, interval.high)
    if order > 0 or (order == 0 and not (interval.low_closed and interval.high_closed)):
        return []
    pending: list[Interval | Number] = [interval if order < 0 else as_number(interval.low)]
    found: list[T] = []

    def check(variable: Variable, inner: Scope, hint: Hint) -> None:
        if hint:
            pending.extend(reversed(_parts(variable.interval, read_number(hint.get("at"), scope.variables()))))
        else:
            found.append(visit(inner))

    while pending:
        piece = pending.pop()
        if isinstance(piece, Interval):
            variable = Variable(scope.new_name(name.text), piece)
            inner = scope.with_values([(name, variable.value)])
            inner.step("cut", term, partial(check, variable, inner), Cutting(variable), part)
        else:
            found.append(visit(scope.with_values([(name, piece)])))
    return found


def _parts(piece: Interval, point: Number) -> list[Interval | Number]:
    """What is below a point of an interval, the point, and what is above it."""
    below, above = compare(piece.low, point), compare(point, piece.high)
    require(below < 0 or (below == 0 and piece.low_closed), "a cut is below its interval")
    require(above < 0 or (above == 0 and piece.high_closed), "a cut is above its interval")
    if below == 0:
        return [point, Interval(point, piece.high, False, piece.high_closed)]
    before = Interval(piece.low, point, piece.low_closed, False)
    return [before, point] if above == 0 else [before, point, Interval(point, piece.high, False, piece.high_closed)]


class _Progression(NamedTuple):
    """The numbers stride*q + offset, for q in a range."""

    indices: Range
    stride: int = 1
    offset: int = 0

    def parts(self, hint: Hint, variables: Mapping[str, Variable]) -> list[_Progression]:
        """One for each remainder of q, or else those with q up to a whole number and those with q beyond it."""
        low, high = self.indices.low, self.indices.high
        if "modulus" in hint:
            modulus = as_count(hint["modulus"], limits.DEGREE)
            require(modulus > 1, "a modulus must be at least 2")
            return [self._with_remainder(modulus, remainder) for remainder in range(modulus)]
        last = read_number(hint.get("after"), variables)
        require(is_whole(last), "whole numbers are cut at a number that is not plainly whole")
        halves = Range(low, last), Range(last + 1, high)
        require(not any(half.is_empty for half in halves), "a cut leaves no whole number on one side")
        return [self._replace(indices=half) for half in halves]

    def _with_remainder(self, modulus: int, remainder: int) -> _Progression:
        low, high = self.indices.low, self.indices.high
        first = low if isinstance(low, float) else -floor(over(remainder - low, modulus))
        last = high if isinstance(high, float) else floor(over(high - remainder, modulus))
        return _Progression(Range(first, last), self.stride * modulus, self.stride * remainder + self.offset)


def on_whole_pieces(
    scope: Scope, term: Term, part: object, name: Term, numbers: Range, visit: Callable[[Scope, Whole | None], T]
) -> list[T]:
    """What `visit` gives on each piece of a range. The name is one number, or runs through the piece with a variable.

    A cut is made only in a piece that will not do as it is. So several visits can share their steps.
    """
    pending, found = [_Progression(numbers)], []

    def settle(piece: _Progression) -> None:
        variable = Whole(scope.new_name(name.text), piece.indices.interval)
        inner = scope.with_values([(name, piece.stride * variable.value + piece.offset)])
        failure: Unproved | None = None

        def check(hint: Hint) -> None:
            nonlocal failure
            if failure is None:
                try:
                    return found.append(visit(inner, variable))
                except Unproved as error:
                    failure = error
            if not hint:
                raise failure
            return pending.extend(reversed(piece.parts(hint, scope.variables())))

        inner.step("cut", term, check, Cutting(variable), part)

    while pending:
        piece = pending.pop()
        if piece.indices.low == piece.indices.high:
            only = piece.stride * as_number(piece.indices.low) + piece.offset
            found.append(visit(scope.with_values([(name, only)]), None))
        elif not piece.indices.is_empty:
            settle(piece)
    return found


class Found(Rejected):
    """A case has turned up on which a condition holds that was to hold nowhere."""

    def __init__(self, case: Scope) -> None:
        super().__init__("a condition holds on some case, but the certificate gives no point of it")
        self.case = case


class Seeking(NamedTuple):
    """The problem of the rule "point"."""

    space: Space
    condition: Callable[[Scope], bool]


@dataclass(frozen=True)
class Space:
    """Some unknowns and the conditions on them, above a scope with values for all else that they involve."""

    scope: Scope
    term: Term
    """Whose question this is."""
    unknowns: Sequence[Term]
    conditions: Sequence[Term]

    @staticmethod
    def of(scope: Scope, term: Term, unknowns: Iterable[Term], conditions: Sequence[Term]) -> Space:
        """Unknowns with finitely many values come first. Each still comes after those that its domain involves."""

        def is_continuous(name: Term) -> bool:
            return any(unwrapped(each.args[0]).op not in ("set", "range") for each in name.reads)

        return Space(scope, term, sorted(in_order(unknowns), key=is_continuous), conditions)

    @staticmethod
    def of_parameters(scope: Scope, term: Term) -> Space:
        """What a word that binds ranges over: the parameters that its arguments involve, and those tied to them."""
        unknowns, conditions = linked(parameters_among(involved(*term.args)), scope.context.conditions, ["parameter"])
        return Space.of(scope, term, parameters_among(unknowns), conditions)

    def given(self, conditions: Iterable[Term]) -> Space:
        return Space(self.scope, self.term, self.unknowns, [*self.conditions, *conjuncts(conditions)])

    def cases(self, part: object, visit: Callable[[Scope], T]) -> list[T]:
        """What `visit` gives on each case. The cases cover the allowed values, and none of them is empty."""
        found = self._cases(part, visit, self.scope, self.unknowns, self.conditions)
        if not found:
            raise Undefined("the conditions leave no value")
        return found

    def _cases(
        self, part: object, visit: Callable[[Scope], T], scope: Scope, later: Sequence[Term], pending: Sequence[Term]
    ) -> list[T]:
        waiting = _waiting(scope, pending, later)
        if waiting is None:
            return []
        if not later:
            return [visit(scope)]
        name, domain = later[0], scope.domain(later[0])

        def onward(inner: Scope) -> list[T]:
            return self._cases(part, visit, inner, later[1:], waiting)

        if name.op == "constant" and isinstance(domain, FiniteSet) and isinstance(members := domain.members, range):
            # What holds for a variable that runs through the range holds for each member.
            is_at_once = scope.step("members", self.term, lambda hint: hint.get("at_once") is True, members, part)
            domain = Range(members.start, members.stop - 1) if is_at_once else domain
        if isinstance(domain, Interval | Range):
            return [each for piece in on_pieces(scope, self.term, part, name, domain, onward) for each in piece]
        announce(len(as_sequence(domain)))
        return [each for value in domain.members for each in onward(scope.with_values([(name, value)]))]

    def require_everywhere(self, part: object, condition: Callable[[Scope], bool], complaint: str) -> None:
        self.cases(part, lambda case: require(condition(case), complaint))

    def somewhere(self, part: object, condition: Callable[[Scope], bool]) -> bool:
        """True by an allowed point at which the condition holds, or False by cases."""

        def refuse(case: Scope) -> None:
            if condition(case):
                raise Found(case)

        def check(hint: Hint) -> bool:
            if not hint:
                self.cases(part, refuse)
                return False
            require(condition(self.point(hint.get("at"))), "the condition does not hold at the point")
            return True

        return self.scope.step("point", self.term, check, Seeking(self, condition), part)

    def point(self, data: object, *variables: Variable) -> Scope:
        """An allowed value for each unknown, from a step. It may use these variables, besides those of the scope."""
        known = self.scope.variables() | {variable.name: variable for variable in variables}
        values = as_fields(data)
        require(values.keys() == {name.text for name in self.unknowns}, "a point must set exactly the unknowns")
        return self.allowed({name: read_value(values[name.text], known) for name in self.unknowns})

    def allowed(self, values: dict[Term, Value]) -> Scope:
        point = self.scope.with_values()
        for name in self.unknowns:
            point[name] = member_of(point.domain(name), values[name], f"a point has {name.text} outside its domain")
        require(all(map(point.truth, self.conditions)), "a point does not meet the conditions")
        return point


def _waiting(scope: Scope, conditions: Sequence[Term], later: Sequence[Term]) -> list[Term] | None:
    """The conditions that must wait for later unknowns, or None if one is false already."""
    waiting: list[Term] = []
    for condition in conditions:
        try:
            if not condition.reads.isdisjoint(later):
                waiting.append(condition)
            elif not scope.truth(condition):
                return None
        except Undefined:
            # An earlier condition that is still waiting may be its guard.
            if not waiting:
                raise
            waiting.append(condition)
    return waiting
