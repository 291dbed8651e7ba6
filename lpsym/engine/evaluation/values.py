"""The kinds of value, their terms, the checks that one is of the kind needed, and equality on a cell."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias, final

from flint import arb, fmpq

from lpsym.engine.calculus.quadrature import Accumulated
from lpsym.engine.evaluation.listings import Expectation
from lpsym.engine.evaluation.numbers_as_terms import number_as_term
from lpsym.engine.evaluation.samples import CountClass, OtherPath, Sample
from lpsym.engine.evaluation.scope import Structure, Value
from lpsym.engine.numbers.cells import Cell, Extended, Interval
from lpsym.engine.numbers.enclosed import Enclosed
from lpsym.engine.numbers.factored import Factored
from lpsym.engine.numbers.intervals import Ambiguous, Number, NumberRange
from lpsym.engine.numbers.irrationals import Atom
from lpsym.engine.numbers.special import Special
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Real,
    Symbol,
    Symbolic,
    Variable,
    as_symbol,
    variables_of,
)
from lpsym.statements import limits
from lpsym.statements.errors import Endless, LpsymError, Undecided, Undefined, WrongKind
from lpsym.statements.terms import Term, apply, label

Integrand: TypeAlias = Callable[[Cell, Value], Expectation]
"""From an outcome, and the cell that it belongs to, to a number or a `Listing`."""


class Measure(Structure):
    """A distribution or a prior. One measure can be written in many ways, so measures are never compared."""


class Law(Measure):
    """A distribution, known by its expectations."""

    size = 1
    """At most the number of outcomes that an expectation evaluates."""
    is_iterated = False
    """Whether an expectation may be taken one draw at a time, with a sum or an integral inside another."""

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        raise NotImplementedError

    def writes_out_draws(self, cell: Cell) -> bool:
        """Whether some outcome holds draws as a plain tuple, and not as a `Sample`."""
        return False


@dataclass(eq=False)
class Improper(Measure):
    """A gamma or beta density with an argument that is not positive. It serves only as a prior."""

    family: str
    arguments: tuple[Real, ...]
    fault: str


class Unlisted(Symbol):
    """Any outcome of an open experiment but the listed ones. `origin` tells which experiment, if it is known."""

    why_unwritten = "an unlisted outcome has no expression"

    def __init__(self, listed: Sequence[Value], origin: object) -> None:
        super().__init__()
        self.listed, self.origin = listed, origin

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        raise depends_on_unlisted()

    def may_enter(self, value: Value) -> bool:
        """Nothing is known of what an enclosed number was made from, but that it is older."""
        return any(s is self or (isinstance(s, Enclosed) and s.age > self.age) for s in _symbols_within(value))


class UnlistedSize(Symbol):
    """The absolute value of a number that involves an unlisted outcome. All that it can do is cancel."""

    signs = NONNEGATIVE

    def __init__(self, argument: Real) -> None:
        super().__init__(variables_of(argument))
        self.argument = argument

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        raise depends_on_unlisted()


def _symbols_within(value: Value) -> Iterator[Symbol]:
    for symbol in value.symbols if type(value) is Symbolic else ():
        yield symbol
        if isinstance(symbol, Atom | UnlistedSize):
            yield from _symbols_within(symbol.argument)
        elif isinstance(symbol, Special):
            for part in symbol.arguments:
                yield from _symbols_within(part)
        elif isinstance(symbol, Accumulated):
            for part in (symbol.body, *symbol.others):
                yield from _symbols_within(part)


def depends_on_unlisted() -> Undecided:
    return Undecided("the answer depends on the outcomes that an open experiment does not list")


def has_unlisted(value: Value) -> bool:
    return type(value) is Symbolic and any(isinstance(symbol, Unlisted) for symbol in _symbols_within(value))


@final
@dataclass(frozen=True)
class RealInterval(Structure):
    interval: Interval


@final
@dataclass(frozen=True, eq=False)
class FiniteSet(Structure):
    members: Sequence[Value]


@final
@dataclass(frozen=True)
class WholeNumbers(Structure):
    """Those from `first` to `last`, one of which at least is infinite."""

    first: int | float
    last: int | float

    def spans(self, cell: Cell, value: Value) -> bool:
        return signed(cell, value, self.first, NONNEGATIVE) and signed(cell, self.last, value, NONNEGATIVE)


class Numbering:
    """Distinct values, numbered in the order met. Values with symbols are compared on the cell."""

    def __init__(self, values: Iterable[Value] = (), cell: Cell | None = None) -> None:
        self.values: list[Value] = []
        self._numbers: dict[Value, int] = {}
        self._symbolic: list[int] = []
        if cell:
            for value in values:
                self.add(cell, value)

    def find(self, cell: Cell, value: Value) -> int | None:
        number = self._numbers.get(value)
        if number is not None:
            return number
        rivals = range(len(self.values)) if is_symbolic(value) else self._symbolic
        return next((number for number in rivals if equal(cell, value, self.values[number])), None)

    def add(self, cell: Cell, value: Value) -> int:
        if type(value) is int and not self._symbolic:
            known = self._numbers.setdefault(value, len(self.values))
            if known == len(self.values):
                self.values.append(value)
            return known
        number = self.find(cell, value)
        if number is None:
            number = self._numbers[value] = len(self.values)
            self.values.append(value)
            if is_symbolic(value):
                self._symbolic.append(number)
        return number


@final
class Lookup(Structure):
    def __init__(self, keys: Sequence[Value], entries: Sequence[Value]) -> None:
        self.keys, self.entries = keys, entries
        self._places = {key: place for place, key in enumerate(keys)}
        self._is_plain = len(self._places) == len(keys) and not any(map(is_symbolic, keys))

    def at(self, cell: Cell, key: Value) -> Value:
        if self._is_plain and key in self._places:
            return self.entries[self._places[key]]
        found = [entry for own, entry in zip(self.keys, self.entries, strict=True) if equal(cell, key, own)]
        if not found:
            raise Undefined(f"the lookup table has no entry for {written(key)}")
        if not all(equal(cell, entry, found[0]) for entry in found[1:]):
            raise Undefined(f"the lookup table has two different entries for {written(key)}")
        return found[0]


def is_symbolic(value: Value) -> bool:
    return type(value) is Symbolic or (type(value) is tuple and any(map(is_symbolic, value)))


def as_term(value: object) -> Term:
    """For a result, a witness or a hint. Raises Undecided for a value that is known only by enclosures."""
    match value:
        case Term():
            return value
        case bool():
            return apply("true" if value else "false")
        case int() | fmpq() | float() | Symbolic() | Factored():
            return number_as_term(value)
        case str():
            return label(value)
        case CountClass():
            return as_term(value.example)
        case RealInterval():
            brackets = ("[" if value.interval.low_closed else "(") + ("]" if value.interval.high_closed else ")")
            return Term("interval", map(as_term, value.interval[:2]), brackets)
        case tuple() | list():
            return apply("entries", *map(as_term, value))
        case FiniteSet():
            return apply("set", *map(as_term, as_sequence(value)))
        case WholeNumbers():
            return apply("range", as_term(value.first), as_term(value.last))
        case Lookup():
            return apply("lookup", *(as_term(x) for pair in zip(value.keys, value.entries, strict=True) for x in pair))
    raise Undecided("this value cannot be written as a formula: ask for a number, such as a probability or a mean")


def written(value: object) -> str:
    """For a message: short, and a fraction in decimals if it ends soon."""
    if isinstance(value, fmpq) and value.q > 1 and 10**12 % value.q == 0 and value.q % 10 == 0 and abs(value) < 1000:
        whole, rest = divmod(int(abs(value) * 10**12), 10**12)
        sign = "-" if value < 0 else ""
        return f"{sign}{whole or ''}.{rest:012d}".rstrip("0")
    for kind, words in ((Law, "a distribution"), (Measure, "a prior"), (Sample, "a tuple of draws")):
        if isinstance(value, kind):
            return words
    try:
        text = str(as_term(value))
    except LpsymError:
        return "a value with no expression"
    return text if len(text) <= 80 else f"{text[:50]} … {text[-20:]}"


def _wrong(value: Value, wanted: str) -> Exception:
    if type(value) is NumberRange:
        return Ambiguous()
    if has_unlisted(value):
        return depends_on_unlisted()
    return WrongKind(f"{written(value)} stands where {wanted}")


def as_number(value: Value) -> Number:
    """A real number, or a range of them."""
    if type(value) is int or type(value) is Symbolic or type(value) is fmpq or type(value) is NumberRange:
        return value
    if type(value) is bool:
        return int(value)
    raise _wrong(value, "a finite number is needed")


def as_real(value: Value) -> Real:
    number = as_number(value)
    return number.only() if type(number) is NumberRange else number


def as_extended(value: Value) -> Extended:
    return value if type(value) is float else as_real(value)


def as_condition(value: Value) -> bool:
    if type(value) is not bool:
        raise _wrong(value, "a condition is needed: compare it with something, as in x == 1")
    return value


def as_integer(cell: Cell, value: Value, least: int | None = None) -> int:
    if type(value) is not int:
        number = as_real(value)
        if any(isinstance(variable.name, Law) for variable in variables_of(number)):
            raise Undecided("a random number with infinitely many values is used as a count")
        if variables_of(number) or not cell.is_zero(number - cell.floor(number)):
            raise _wrong(value, "a whole number is needed")
        value = cell.floor(number)
    if least is not None and value < least:
        raise _wrong(value, f"a whole number of at least {least} is needed")
    return value


def as_sequence(value: Value) -> Sequence[Value]:
    """The entries of a tuple, or the members of a finite set."""
    if type(value) is tuple:
        return value
    if type(value) is FiniteSet:
        members = value.members
        limits.within(members.stop - members.start if type(members) is range else 0, limits.OUTCOMES, "members")
        return members
    if isinstance(value, Sample):
        return value.path()
    if type(value) is WholeNumbers:
        raise Endless(f"the members of {written(value)} cannot be listed")
    raise _wrong(value, "a tuple or a finite set is needed")


def concrete(value: Value) -> Value:
    """An outcome that can be a key: every sample in it is written out."""
    if type(value) is int or type(value) is str or type(value) is bool or type(value) is Symbolic:
        return value
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else value
    if type(value) is tuple:
        return tuple(map(concrete, value))
    if isinstance(value, Sample):
        return value.path()
    if type(value) is NumberRange:
        return concrete(value.only())
    raise _wrong(value, "a number, a label or a tuple is needed")


_NUMBERS = (int, bool, fmpq, Symbolic, NumberRange, float)
_OUTCOMES = (*_NUMBERS, str, tuple)


def equal(cell: Cell, left: Value, right: Value) -> bool:
    kind, other = type(left), type(right)
    if kind is other and (kind is int or kind is str):
        return left == right
    if has_unlisted(left) or has_unlisted(right):
        return _equal_unlisted(cell, left, right)
    if kind in _NUMBERS and other in _NUMBERS:
        return signed(cell, left, right, ZERO)
    if isinstance(left, Sample):
        return _equal_sample(cell, left, concrete(right))
    if isinstance(right, Sample):
        return _equal_sample(cell, right, concrete(left))
    if type(left) is tuple and type(right) is tuple:
        return len(left) == len(right) and all(equal(cell, a, b) for a, b in zip(left, right, strict=True))
    if kind is FiniteSet and other is FiniteSet:
        return all(contains(cell, a, x) for a, b in ((left, right), (right, left)) for x in as_sequence(b))
    for value in (left, right):
        if isinstance(value, FiniteSet | RealInterval | Lookup | Measure):
            raise _wrong(value, "a number, a label or a tuple is needed")
    if kind is CountClass and other is CountClass:
        return left == right
    if kind in _OUTCOMES and other in _OUTCOMES:
        return False
    raise Undecided("comparing whole outcomes is unsupported here: compare statistics of them")


def _equal_sample(cell: Cell, sample: Sample, path: Value) -> bool:
    if type(sample) is OtherPath and not is_symbolic(path):
        return type(path) is tuple and sample.follows(path)
    if not equal(cell, sample.length, len(path) if type(path) is tuple else -1):
        return False
    if is_symbolic(path) or is_symbolic(sample.outcomes):
        return equal(cell, sample.path(), path)
    return sample.follows(path)


def _equal_unlisted(cell: Cell, left: Value, right: Value) -> bool:
    if type(left) is type(right) and left == right:
        return True
    for one, other in ((left, right), (right, left)):
        symbol = as_symbol(one)
        if isinstance(symbol, Unlisted) and not has_unlisted(other):
            if any(equal(cell, other, listed) for listed in symbol.listed):
                return False
            break
    else:
        if type(left) in _NUMBERS and type(right) in _NUMBERS:
            difference = as_real(left) - as_real(right)
            if not has_unlisted(difference):
                return cell.is_zero(difference)
    raise depends_on_unlisted()


def signed(cell: Cell, left: Value, right: Value, signs: int) -> bool:
    """Whether left - right has one of these signs."""
    if type(left) is float or type(right) is float:
        return bool(signs & 1 << cell.order(as_extended(left), as_extended(right)) + 1)
    difference = as_number(left) - as_number(right)
    if type(difference) is Symbolic:
        return cell.holds(difference, signs)
    if type(difference) is NumberRange:
        return difference.holds(signs)
    return bool(signs & (POSITIVE if difference > 0 else NEGATIVE if difference else ZERO))


def contains(cell: Cell, domain: Value, value: Value) -> bool:
    if type(domain) is RealInterval:
        low, high, low_closed, high_closed = domain.interval
        return signed(cell, value, low, NONNEGATIVE if low_closed else POSITIVE) and signed(
            cell, high, value, NONNEGATIVE if high_closed else POSITIVE
        )
    if type(domain) is FiniteSet and type(domain.members) is range and type(value) is int:
        return value in domain.members
    if type(domain) is WholeNumbers:
        if type(value) in (str, tuple, float) or isinstance(value, Sample):
            return False
        return domain.spans(cell, value) and cell.is_zero(as_real(value) - cell.floor(as_real(value)))
    return any(equal(cell, value, member) for member in as_sequence(domain))
