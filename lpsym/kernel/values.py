"""The kinds of value that an expression can have, and when two are equal."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn, TypeAlias, TypeGuard, cast

from flint import fmpq

from . import limits
from .argument import canonical
from .errors import Beyond, Rejected, Undefined
from .formulas import Extended, Formula, Interval, Number, Variable, Whole, normal, variables_of, write
from .functions import floor, read_number
from .signs import NONNEGATIVE, POSITIVE, compare, has_sign, is_zero


@dataclass(frozen=True)
class FiniteSet:
    members: tuple[Value, ...] | range
    """No two are equal."""


@dataclass(frozen=True)
class Range:
    """The whole numbers between two ends, each of which is whole or infinite. It may be empty."""

    low: Extended
    high: Extended

    @property
    def interval(self) -> Interval:
        return Interval(self.low, self.high, not isinstance(self.low, float), not isinstance(self.high, float))

    @property
    def is_empty(self) -> bool:
        return not _is_below(self.low, self.high, True)


class Lookup:
    def __init__(self, keys: Sequence[Value], entries: Sequence[Value]) -> None:
        self.keys, self.entries = keys, entries
        self._distinct = Numbering()
        self._entries: dict[int, list[Value]] = {}
        self._is_plain = all(map(is_plain, keys))
        for key, entry in zip(keys, entries, strict=True) if self._is_plain else ():
            self._entries.setdefault(self._distinct.add(key), []).append(entry)

    def at(self, key: Value) -> Value:
        if self._is_plain:
            number = self._distinct.find(key)
            found = [] if number is None else self._entries[number]
        else:
            found = [entry for own, entry in zip(self.keys, self.entries, strict=True) if equal(key, own)]
        if not found or not all(equal(entry, found[0]) for entry in found[1:]):
            raise Undefined("a lookup table has no entry for a key, or two different ones")
        return found[0]


@dataclass(frozen=True, eq=False)
class Remainder(Variable):
    """Any outcome of one draw but those that are listed singly: a count's tail, a stretch of a continuous variable, or
    what an open experiment leaves out. Whatever is computed from it holds for each of those outcomes."""

    source: Hashable
    """Two remainders with equal sources have the same distribution within them. None if that is not known."""
    is_discrete: bool = True
    listed: tuple[Value, ...] | None = None
    """For an open experiment, the outcomes that it is not. It is a number only if the statement uses it as one."""


@dataclass(slots=True, unsafe_hash=True)
class Sample:
    """Any sequence of draws that has these features. Reading another feature raises `NotKept`."""

    design: Hashable
    """All that the stopping rule and the choice of features depend on."""
    length: Number
    counts: frozenset[tuple[Value, Number]] | None
    total: Number | None
    first: tuple[Value, ...] = ()
    last: tuple[Value, ...] = ()
    compared: tuple[tuple[tuple[Value, ...], bool], ...] = ()
    """Some paths, each with whether the draws so far have followed it."""


class OtherPath(Sample):
    """Any path but those that are listed singly. It has no feature but that it differs from them."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, listed: Iterable[tuple[Value, ...]]) -> None:
        self.compared = tuple((path, False) for path in listed)

    def __getattr__(self, name: str) -> NoReturn:
        raise NotKept("path") if name in Sample.__slots__ else AttributeError(name)


class Unending(OtherPath):
    """What sampling that never stops gives. Only `stops` can read it."""

    def __init__(self) -> None:
        pass


class Stopped(Sample):
    """Draws without a horizon, whose length may be a formula."""

    state: Value
    is_own_state: Callable[..., bool]
    """Given a scope and a `state` term, whether that asks for the process's own state."""

    def entry(self, position: Number) -> Value:
        front, back = position - 1, normal(self.length - position)
        if type(front) is int and 0 <= front < len(self.first):
            return self.first[front]
        if type(back) is int and 0 <= back < len(self.last):
            return self.last[-1 - back]
        raise Beyond("an expression reads a draw that the states of a chain do not hold")


class Block:
    """Stands for a set of outcomes, in the listing of an experiment. No expression has it as a value."""

    @property
    def written(self) -> object:
        raise NotImplementedError


Value: TypeAlias = "Extended | str | tuple[Value, ...] | FiniteSet | Range | Interval | Lookup | Sample | Block"
"""A truth value is a bool, and also the number 0 or 1. A label is a str."""


class NotKept(Beyond):
    def __init__(self, feature: str, detail: Value = 0) -> None:
        super().__init__(f"an expression reads more of the draws than the certificate keeps ({feature})")
        self.feature, self.detail = feature, detail


def is_number(value: Value) -> TypeGuard[Number]:
    return isinstance(value, int | fmpq | Formula)


def as_number(value: Value) -> Number:
    if type(value) is int or type(value) is Formula or type(value) is fmpq:
        return value
    if type(value) is bool:
        return int(value)
    raise Undefined("something else stands where a finite number is needed")


def as_extended(value: Value) -> Extended:
    return value if isinstance(value, float) else as_number(value)


def as_condition(value: Value) -> bool:
    if type(value) is not bool:
        raise Undefined("something else stands where a condition is needed")
    return value


def as_probability(value: Value) -> Number:
    chance = as_number(value)
    if not (has_sign(chance, NONNEGATIVE) and has_sign(1 - chance, NONNEGATIVE)):
        raise Undefined("a probability is outside [0, 1]")
    return chance


def whole_number(value: Value, least: int | None = None) -> Number:
    """It may be a formula in whole variables."""
    number = as_number(value)
    if not all(isinstance(variable, Whole) for variable in variables_of(number)):
        raise Beyond("a whole number is needed where a formula stands")
    whole = floor(number)
    if not is_zero(number - whole) or (least is not None and not has_sign(whole - least, NONNEGATIVE)):
        raise Undefined("a number is not whole, or is too small")
    return whole


def as_whole(value: Value, least: int | None = None) -> int:
    if type(value) is int and (least is None or value >= least):
        return value
    if variables_of(as_number(value)):
        raise Beyond("a whole number is needed where a formula stands")
    # A formula that is plainly whole has a variable.
    return cast(int, whole_number(value, least))


def whole_numbers(first: Value, last: Value) -> FiniteSet | Range:
    low, high = (
        -math.inf if first == -math.inf else whole_number(first),
        math.inf if last == math.inf else whole_number(last),
    )
    return FiniteSet(range(low, high + 1)) if isinstance(low, int) and isinstance(high, int) else Range(low, high)


def as_sequence(value: Value) -> Sequence[Value]:
    """The entries of a tuple, or the members of a finite set."""
    if type(value) is tuple:
        return value
    if isinstance(value, FiniteSet):
        members = value.members
        limits.within(members.stop - members.start if isinstance(members, range) else 0, limits.OUTCOMES, "members")
        return members
    if isinstance(value, Sample):
        raise NotKept("path")
    if isinstance(value, Interval):
        raise Beyond("the kernel cannot list an interval")
    if isinstance(value, Range):
        raise Beyond("the kernel cannot list a range whose ends are not fixed and finite")
    raise Undefined("something else stands where a tuple or a finite set is needed")


def as_outcome(value: Value) -> Value:
    """A number, a label, or a tuple of such."""
    if type(value) is str or is_number(value):
        return value
    if type(value) is tuple or isinstance(value, Sample):
        return tuple(map(as_outcome, as_sequence(value)))
    raise Undefined("something else stands where a number, a label or a tuple is needed")


def is_plain(value: Value) -> bool:
    """Whether Python's == says if it is equal to another such value."""
    if type(value) is tuple:
        return all(map(is_plain, value))
    return isinstance(value, int | str | fmpq | float | Block)


def are_simple(values: Sequence[Value | None]) -> bool:
    """Whether all are rational numbers, truth values, labels, or tuples of such. It is quick on a long list."""
    kinds = set(map(type, values))
    entries = [entry for value in values if type(value) is tuple for entry in value] if tuple in kinds else []
    return kinds <= {int, bool, fmpq, str, tuple} and (not entries or are_simple(entries))


def variables_in(value: Value) -> frozenset[Variable]:
    match value:
        case Formula():
            return variables_of(value)
        case tuple(parts) | FiniteSet(tuple(parts)):
            return frozenset().union(*map(variables_in, parts))
        case Interval(low, high) | Range(low, high):
            return variables_in((low, high))
        case Lookup():
            return variables_in((*value.keys, *value.entries))
        case Sample():
            return variables_in((value.length, *(value.counts or ())))
    return frozenset()


def _is_unlisted(value: Value) -> bool:
    """Whether it involves an outcome that an open experiment leaves out."""
    variables = variables_of(value) if isinstance(value, Formula) else ()
    return any(isinstance(variable, Remainder) and variable.listed is not None for variable in variables)


def equal(left: Value, right: Value) -> bool:
    """True if two values are equal at all values of their variables, and False if at none."""
    if type(left) is type(right) and isinstance(left, int | str | fmpq):
        return left == right
    if any(isinstance(value, Interval | Lookup) for value in (left, right)):
        raise Beyond("the kernel compares neither intervals nor lookup tables")
    if isinstance(left, Range) or isinstance(right, Range):
        raise Beyond("the kernel compares no ranges whose ends are not fixed and finite")
    if _is_unlisted(left) or _is_unlisted(right):
        return _equal_unlisted(left, right)
    if is_number(left) and is_number(right):
        return is_zero(as_number(left) - as_number(right))
    if type(left) is tuple and type(right) is tuple:
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, Sample):
        return _is_path(left, right)
    if isinstance(right, Sample):
        return _is_path(right, left)
    if isinstance(left, FiniteSet) and isinstance(right, FiniteSet):
        return len(as_sequence(left)) == len(as_sequence(right)) and all(contains(right, x) for x in left.members)
    if isinstance(left, FiniteSet) or isinstance(right, FiniteSet):
        raise Undefined("a set is compared with something else")
    return type(left) is type(right) and left == right


def _equal_unlisted(left: Value, right: Value) -> bool:
    if is_number(left) and is_number(right) and not _is_unlisted(difference := as_number(left) - as_number(right)):
        return is_zero(difference)
    for one, other in ((left, right), (right, left)):
        remainder = as_remainder(one)
        if remainder and not _is_unlisted(other) and any(equal(other, listed) for listed in remainder.listed or ()):
            return False
    raise Beyond("the answer depends on the outcomes that an open experiment does not list")


def as_remainder(value: Value) -> Remainder | None:
    """The remainder that this value is, if it is one."""
    symbol = value.symbols[0] if isinstance(value, Formula) else None
    return symbol if isinstance(symbol, Remainder) and symbol.value == value else None


def _is_path(sample: Sample, path: Value) -> bool:
    if isinstance(path, Sample):
        raise NotKept("path")
    if type(path) is not tuple or not (isinstance(sample, OtherPath) or equal(sample.length, len(path))):
        return False
    if not is_plain(path):
        raise NotKept("path")
    for compared, is_followed in sample.compared:
        if compared == path:
            return is_followed
    raise NotKept("compared", path)


def contains(domain: Value, value: Value) -> bool:
    if isinstance(domain, Interval):
        x = as_extended(value)
        return _is_below(domain.low, x, domain.low_closed) and _is_below(x, domain.high, domain.high_closed)
    if isinstance(domain, FiniteSet) and isinstance(domain.members, range) and type(value) is int:
        return value in domain.members
    if isinstance(domain, FiniteSet) and isinstance(domain.members, range) and _is_in_whole_variables(value):
        domain = Range(domain.members.start, domain.members.stop - 1)
    if isinstance(domain, Range):
        if _is_unlisted(value):
            raise Beyond("the answer depends on the outcomes that an open experiment does not list")
        return is_number(value) and contains(domain.interval, value) and is_zero(value - floor(as_number(value)))
    return any(equal(value, member) for member in as_sequence(domain))


def _is_in_whole_variables(value: Value) -> bool:
    return isinstance(value, Formula) and any(isinstance(variable, Whole) for variable in variables_of(value))


def _is_below(x: Extended, y: Extended, or_equal: bool) -> bool:
    if isinstance(x, float) or isinstance(y, float):
        return compare(x, y) < 0
    return has_sign(y - x, NONNEGATIVE if or_equal else POSITIVE)


class Numbering:
    """Distinct outcomes, numbered from 0 in the order met."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self.values: list[Value] = []
        self._numbers: dict[Value, int] = {}
        self._symbolic: list[int] = []
        for value in values:
            self.add(value)

    def find(self, value: Value) -> int | None:
        if value in self._numbers:
            return self._numbers[value]
        for number in self._symbolic if is_plain(value) else range(len(self.values)):
            if equal(value, self.values[number]):
                return number
        return None

    def add(self, value: Value) -> int:
        number = self.find(value)
        if number is None:
            number = self._numbers[value] = len(self.values)
            self.values.append(value)
            if not is_plain(value):
                self._symbolic.append(number)
        return number

    def add_all(self, values: Sequence[Value]) -> list[int]:
        if self._symbolic or not are_simple(values):
            return list(map(self.add, values))
        numbers = [self._numbers.setdefault(value, len(self._numbers)) for value in values]
        self.values = list(self._numbers)
        return numbers


def write_value(value: Value) -> object:
    """As JSON data."""
    match value:
        case str():
            return ["label", value]
        case tuple():
            return ["entries", *map(write_value, value)]
        case FiniteSet(range(start=first, stop=stop)):
            return ["range", write(first), write(stop - 1)]
        case Range(low, high):
            return ["range", write(low), write(high)]
        case FiniteSet(members):
            return ["set", *map(write_value, members)]
        case Interval(low, high):
            return ["interval", value.brackets, write(low), write(high)]
        case Lookup():
            return ["lookup", *(write_value(x) for pair in zip(value.keys, value.entries, strict=True) for x in pair)]
        case Sample():
            counts = sorted(([write_value(x), write(n)] for x, n in value.counts or () if n != 0), key=canonical)
            total = None if value.total is None else write(value.total)
            followed = [is_followed for _, is_followed in value.compared]
            ends = write_value(value.first), write_value(value.last)
            return ["draws", write(value.length), counts, total, *ends, followed]
        case Block():
            return value.written
    return write(as_extended(value))


def read_value(data: object, variables: Mapping[str, Variable]) -> Value:
    """A number, a label or a tuple in a step."""
    match data:
        case ["label", str(text)]:
            return text
        case ["entries", *entries]:
            return tuple(read_value(entry, variables) for entry in entries)
    return read_number(data, variables)


def as_member(domain: Interval | FiniteSet | Range, value: Value) -> Value | None:
    """A value as the domain has it, where 1 may be `true`. None if it is outside."""
    if isinstance(domain, FiniteSet) and not isinstance(domain.members, range):
        return next((member for member in domain.members if equal(member, value)), None)
    return as_number(value) if is_number(value) and contains(domain, value) else None


def member_of(domain: Interval | FiniteSet | Range, value: Value, complaint: str) -> Value:
    """For a value that the certificate has chosen."""
    if (member := as_member(domain, value)) is None:
        raise Rejected(complaint)
    return member
