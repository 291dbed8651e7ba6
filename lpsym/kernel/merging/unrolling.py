"""An expression as nodes of a network. Calls and comprehensions are unrolled, and what is known is evaluated.

The invariant: wherever the nodes of an expression and its checks have no fault, the expression has their value. A word
that has no rule here is one node, which evaluates it from the values of its free names.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import repeat
from typing import NamedTuple, TypeAlias, TypeGuard

from ..errors import Undefined
from ..formulas import Number, whole_power
from ..functions import divide
from ..laws import Law
from ..scopes import Scope, regression, with_truths
from ..terms import Term, unwrapped
from ..values import NotKept, Value, as_condition, as_number, as_outcome, as_whole
from .network import Content, Fault, Function, Network, Node, Polynomial, by_order, choose, first

OF_VALUES = frozenset({
    "abs", "floor", "ceil", "factorial", "sqrt", "exp", "log", "Phi", "mod", "choose", "not", "set", "range",
    "interval",
})  # fmt: skip
"""Words that evaluate each argument, and use its value alone."""


class Entry(NamedTuple):
    value: Partial
    times: Node | None = None
    """How often it stands in the tuple, if that is not once. At 0 its value may be a fault."""


@dataclass(frozen=True, eq=False)
class Entries:
    """A tuple. Its entries have been checked for faults."""

    listed: Sequence[Entry]
    length: int | None
    is_ordered: bool = True
    previous: Entries | None = None
    """For the draws so far: those before the last."""

    @staticmethod
    def of(values: Iterable[Partial]) -> Entries:
        listed = [Entry(value) for value in values]
        return Entries(listed, len(listed))

    @cached_property
    def is_plain(self) -> bool:
        return self.is_ordered and all(entry.times is None for entry in self.listed)


class Stopped:
    """A sample whose length is random. It has a network of its own, which gives all that is read of it at once."""

    def read(self, frame: Frame, term: Term) -> Node:
        raise NotImplementedError

    def whole(self) -> Node:
        raise NotImplementedError


Pending: TypeAlias = Node | Polynomial | Entries | Stopped
Partial: TypeAlias = "Value | Pending"
Rule: TypeAlias = "Callable[[Unroller, Frame, Term], Partial]"


def is_known(value: Partial) -> TypeGuard[Value]:
    return not isinstance(value, Pending)


def identity(value: Partial) -> Hashable:
    return with_truths(value) if is_known(value) else value


class Frame(NamedTuple):
    """The values of the names: those that are known, and the locals that depend on the draws."""

    scope: Scope
    pending: Mapping[Term, Pending]

    def with_values(self, values: Iterable[tuple[Term, Partial]]) -> Frame:
        scope, pending = self.scope.with_values(), dict(self.pending)
        for name, value in values:
            if isinstance(value, Pending):
                pending[name] = value
                scope.pop(name, None)
            else:
                scope[name] = value
                pending.pop(name, None)
        return Frame(scope, pending)


class Unroller:
    def __init__(
        self, network: Network, rules: Mapping[str, Rule], drawn: Collection[Term], variable: Callable[[Term], Pending]
    ) -> None:
        self.network, self.rules, self.drawn, self.variable = network, rules, drawn, variable
        self.length = 0
        """In the network of a stopped sample, the number of draws that its name now stands for."""
        self.checks: dict[Node, None] = {}
        """Nodes that the expression evaluates, though its value may not depend on them."""
        self.expands = False
        """Whether products are multiplied out. Within a sum, that parts each summand from a statistic of all draws."""
        self.memory: dict[Hashable, tuple[Partial, Sequence[Node]]] = {}
        self._functions: dict[Hashable, Function] = {}

    def waiting(self, frame: Frame, term: Term) -> list[Term]:
        """The free names that depend on the draws."""
        return [name for name in term.free if name in self.drawn or name in frame.pending]

    def situation(self, frame: Frame, term: Term, bound: Collection[Term] = ()) -> Hashable:
        """Equal for two frames only if the term is the same in both."""
        names = [name for name in frame.scope.needed_by(term) if name not in self.drawn and name not in bound]
        values = (frame.pending.get(name) or with_truths(frame.scope[name]) for name in names)
        return term, *values, None if term.randoms.isdisjoint(self.drawn) else self.length

    def named(self, frame: Frame, name: Term) -> Pending:
        return self.variable(name) if name.op == "random" else frame.pending[name]

    def unroll(self, frame: Frame, term: Term) -> Partial:
        outer, self.network.reader = self.network.reader, term
        try:
            return _plainly(self._unrolled(frame, term))
        except Undefined as error:
            return self.network.constant(Fault(str(error)))
        finally:
            self.network.reader = outer

    def _unrolled(self, frame: Frame, term: Term) -> Partial:
        if not (waiting := self.waiting(frame, term)):
            return frame.scope.value(term)
        if term.op in ("random", "local"):
            return self.named(frame, term)
        if term.op == "let":
            return self.remembered(self.situation(frame, term), partial(self.unroll, frame, term.args[0]))
        if len(term.randoms) <= 1:
            sample, *others = {self.named(frame, name) for name in waiting}
            if isinstance(sample, Stopped) and not others:
                return sample.read(frame, term)
        if term.op in self.rules:
            return self.rules[term.op](self, frame, term)
        if term.op in OF_VALUES:
            return self.word(frame, term, *(self.unroll(frame, arg) for arg in term.args))
        return self.opaque(frame, term, Scope.value)

    def function(self, key: Hashable, function: Function) -> Function:
        """One object for each key, so that each value is computed once."""
        return self._functions.setdefault(key, function)

    def opaque(self, frame: Frame, term: Term, meaning: Callable[[Scope, Term], Content]) -> Node:
        names = sorted(self.waiting(frame, term), key=lambda name: (name.rank, name.text))
        known = [name for name in frame.scope.needed_by(term) if name not in names]
        key = meaning, term, tuple(names), *(with_truths(frame.scope[name]) for name in known)

        def function(*values: Value) -> Content:
            return meaning(frame.scope.with_values(zip(names, values, strict=True)), term)

        inputs = [self.node(self.named(frame, name)) for name in names]
        return self.network.apply(self.function(key, function), *inputs)

    def word(self, frame: Frame, term: Term, *arguments: Partial) -> Partial:
        """The meaning of a term's word at these arguments."""
        key = term.op, term.text, len(arguments)
        function = self._functions.get(key) or self.function(key, _meaning_at(frame.scope, *key))
        if all(map(is_known, arguments)):
            return function(*arguments)  # type: ignore[return-value]
        return self.network.apply(function, *map(self.node, arguments))

    def node(self, value: Partial) -> Node:
        match value:
            case Node():
                return value
            case Polynomial():
                return self.network.evaluated(value)
            case Stopped():
                return value.whole()
            case Entries(is_ordered=False):
                raise NotKept("path")
            case Entries() if value.is_plain:
                return self.network.apply(_as_tuple, *(self.node(entry.value) for entry in value.listed))
            case Entries():
                parts = ((self.times(entry), self.where_present(entry, entry.value, 0)) for entry in value.listed)
                return self.network.apply(_repeated, *(node for pair in parts for node in pair))
        return self.network.constant(value)

    def times(self, entry: Entry) -> Node:
        return entry.times or self.network.constant(1)

    def where_present(self, entry: Entry, value: Partial, otherwise: Partial) -> Node:
        if entry.times is None:
            return self.node(value)
        return self.choice(self.network.apply(bool, entry.times), value, otherwise)

    def choice(self, condition: Node, if_true: Partial, if_false: Partial) -> Node:
        return self.network.apply(choose, condition, self.node(if_true), self.node(if_false))

    def condition(self, value: Partial) -> Node:
        if type(value) is bool:
            return self.network.constant(value)
        return self.network.apply(as_condition, self.node(value))

    def polynomial(self, value: Partial) -> Polynomial:
        if isinstance(value, Polynomial):
            return value
        if is_known(value := _plainly(value)):
            return Polynomial([((), as_number(value))])
        return Polynomial([((self.network.number(self.node(value)),), 1)])

    def outcome(self, value: Partial) -> Partial:
        """The same, provided that it is a number, a label or a tuple of such. A number becomes one node."""
        if isinstance(value, Entries) and value.is_plain:
            return Entries.of([self.outcome(entry.value) for entry in value.listed])
        if is_known(value):
            return as_outcome(value)
        node = self.node(value)
        return self.checked(node if node.is_number else self.network.apply(as_outcome, node))

    def checked(self, value: Partial) -> Partial:
        """For a value that the expression may go on to drop."""
        pending = [value] if isinstance(value, Node) else []
        pending += [node for monomial in value.terms for node in monomial] if isinstance(value, Polynomial) else []
        # Arithmetic on numbers has a fault only where one of them does.
        while pending:
            if not (node := pending.pop()).is_sure:
                if node.is_arithmetic:
                    pending += node.inputs
                else:
                    self.checks[node] = None
        return value

    def with_checks(self, unroll: Callable[[], Partial]) -> tuple[Partial, list[Node]]:
        outer, self.checks = self.checks, {}
        try:
            return unroll(), sorted(self.checks, key=by_order)
        finally:
            self.checks = outer

    def remembered(self, key: Hashable, unroll: Callable[[], Partial]) -> Partial:
        if key not in self.memory:
            self.memory[key] = self.with_checks(unroll)
        return self.recalled(key)

    def recalled(self, key: Hashable) -> Partial:
        value, checks = self.memory[key]
        self.checks |= {check: None for check in checks if not check.is_sure}
        return value

    def sealed(self, frame: Frame, term: Term) -> Partial:
        return self.seal(partial(self.unroll, frame, term))

    def seal(self, unroll: Callable[[], Partial]) -> Partial:
        """For an expression that may not be evaluated at all: its value has the faults of its checks."""
        value, checks = self.with_checks(unroll)
        if not checks:
            return value
        passed = reduce(partial(self.network.apply, first), checks, self.network.constant(True))
        return self.network.apply(first, self.node(value), passed)

    def call(self, frame: Frame, function: Term, *arguments: Partial) -> tuple[Frame, Term]:
        """The frame of a function's body, and the body."""
        *names, body = unwrapped(function).args
        return frame.with_values(zip(names, map(self.checked, arguments), strict=True)), body


def _plainly(value: Partial) -> Partial:
    """What does not depend on the draws after all is known."""
    if isinstance(value, Polynomial) and value.terms.keys() <= {()}:
        return value.terms.get((), 0)
    if isinstance(value, Node) and value.content is not None and not isinstance(value.content, Fault | Law):
        return value.content
    return value


def _meaning_at(scope: Scope, op: str, text: str, count: int) -> Function:
    names = [Term("local", (), f"argument {n}", ["local", f"argument {n}"]) for n in range(count)]
    term = Term(op, names, text, [op, *(name.data for name in names)])
    empty = scope.restricted(Term("true", (), "", ["true"]))
    return lambda *values: empty.with_values(zip(names, values, strict=True)).value(term)


def _as_tuple(*entries: Value) -> Value:
    return entries


def _repeated(*pairs: Value) -> Value:
    return tuple(entry for times, entry in zip(pairs[::2], pairs[1::2], strict=True) for _ in range(as_whole(times)))


def _scaled(polynomial: Polynomial, factor: Number) -> Polynomial:
    return polynomial.times(Polynomial([((), factor)]))


def _sum(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    parts = [unroller.polynomial(unroller.unroll(frame, arg)) for arg in term.args]
    return Polynomial(each for part in parts for each in part.terms.items())


def _negative(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    return _scaled(unroller.polynomial(unroller.unroll(frame, term.args[0])), -1)


def _product(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    factors = [unroller.unroll(frame, arg) for arg in term.args]
    if not unroller.expands and sum(not is_known(factor) for factor in factors) > 1:
        factors = [factor if is_known(factor) else unroller.node(factor) for factor in factors]
    return reduce(Polynomial.times, map(unroller.polynomial, factors))


def quotient(unroller: Unroller, dividend: Partial, divisor: Partial) -> Partial:
    if is_known(divisor):
        return _scaled(unroller.polynomial(dividend), divide(1, as_number(divisor)))
    return unroller.network.apply(divide, *(unroller.network.number(unroller.node(x)) for x in (dividend, divisor)))


def _quotient(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    return quotient(unroller, *(unroller.unroll(frame, arg) for arg in term.args))


def _power(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    base, exponent = (unroller.unroll(frame, arg) for arg in term.args)
    if type(exponent) is not int or exponent < 1 or is_known(base):
        return unroller.word(frame, term, base, exponent)
    if unroller.expands:
        return reduce(Polynomial.times, repeat(unroller.polynomial(base), exponent))
    network = unroller.network
    return network.apply(whole_power, network.number(unroller.node(base)), network.constant(exponent))


def _comparison(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    """Two sums are compared by their difference, and two tuples entry by entry."""
    left, right = (unroller.unroll(frame, arg) for arg in term.args)
    if isinstance(left, Polynomial) and isinstance(right, Polynomial):
        return unroller.word(frame, term, Polynomial([*left.terms.items(), *_scaled(right, -1).terms.items()]), 0)
    one, other = _plain_entries(left), _plain_entries(right)
    if term.op not in ("==", "!=") or one is None or other is None:
        return unroller.word(frame, term, left, right)
    is_different = term.op == "!="
    if len(one) != len(other):
        return is_different
    found = unroller.network.constant(not is_different)
    for pair in zip(one, other, strict=True):
        found = connected(unroller, found, unroller.word(frame, term, *pair), is_different)
    return found


def _plain_entries(value: Partial) -> Sequence[Partial] | None:
    if isinstance(value, Entries) and value.is_plain:
        return [entry.value for entry in value.listed]
    return value if type(value) is tuple else None


def connected(unroller: Unroller, earlier: Node, later: Partial, is_or: bool) -> Node:
    """`earlier or later`, or else `earlier and later`. The earlier one is a condition."""
    condition = unroller.condition(later)
    return unroller.choice(earlier, True, condition) if is_or else unroller.choice(earlier, condition, False)


def _connective(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    is_or = term.op == "or"
    found = unroller.network.constant(not is_or)
    for arg in term.args:
        found = connected(unroller, found, unroller.sealed(frame, arg), is_or)
        if found.content is is_or:
            break
    return found


def _if(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    condition = unroller.unroll(frame, term.args[0])
    if is_known(condition):
        return unroller.unroll(frame, term.args[1 if as_condition(condition) else 2])
    return unroller.choice(unroller.condition(condition), *(unroller.sealed(frame, arg) for arg in term.args[1:]))


def _call(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    function, *arguments = term.args
    return unroller.unroll(*unroller.call(frame, function, *(unroller.unroll(frame, arg) for arg in arguments)))


def _conditional(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    level = unroller.outcome(unroller.unroll(frame, term.args[-1]))
    return unroller.unroll(*unroller.call(frame, regression(term), level))


def _with_settings(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    """The variables are drawn outside, so the settings reach the expression alone."""
    if any(unroller.waiting(frame, value) for value in term.args[2::2]):
        return unroller.opaque(frame, term, Scope.value)
    return unroller.unroll(frame._replace(scope=frame.scope.inside(term)), term.args[0])


RULES: dict[str, Rule] = {
    "+": _sum,
    "negative": _negative,
    "*": _product,
    "/": _quotient,
    "^": _power,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _comparison),
    **dict.fromkeys(("and", "or"), _connective),
    "if": _if,
    "call": _call,
    "conditional": _conditional,
    "at": _with_settings,
    "entries": lambda unroller, frame, term: Entries.of(
        [unroller.checked(unroller.unroll(frame, x)) for x in term.args]
    ),
}
