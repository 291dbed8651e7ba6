"""A network of draws, and of quantities that are computed from them. Each is computed as early as it can be."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count
from operator import attrgetter
from typing import TypeAlias

from flint import fmpq

from ..argument import announce
from ..formulas import Formula, Number, normal, over, whole_power
from ..laws import Law
from ..rationals import common_denominator
from ..scopes import with_truths
from ..terms import Term
from ..values import Value, as_number


@dataclass(frozen=True)
class Fault:
    """Stands for the value of an expression that has none. It does no harm in a branch that is not taken."""

    message: str


Content: TypeAlias = "Value | Law | Fault"
Function: TypeAlias = Callable[..., Content]
Time: TypeAlias = tuple[int, ...]


def key_of(content: Content) -> Hashable:
    """Equal only for contents that no expression can tell apart. FLINT's fractions are slow to hash."""
    if type(content) is fmpq:
        return fmpq, content.p, content.q
    return content if type(content) is int or isinstance(content, Law | Fault) else with_truths(content)


def add(x: Number, y: Number) -> Number:
    return normal(x + y)


def multiply(x: Number, y: Number) -> Number:
    return normal(x * y)


def choose(condition: bool, if_true: Content, if_false: Content) -> Content:
    """The one function that passes on only the fault of the input that it uses."""
    return if_true if condition else if_false


def first(value: Content, *_: Content) -> Content:
    """The first input, provided that the others have values."""
    return value


_ARITHMETIC = (add, multiply, whole_power)


class Node:
    """A constant, a draw from the law that its input gives, or a function of its inputs."""

    __slots__ = ("content", "function", "inputs", "is_number", "is_sure", "order", "reader", "source", "time")

    def __init__(self, function: Function | None, inputs: Sequence[Node], time: Time, serial: int) -> None:
        self.function, self.inputs, self.time = function, inputs, time
        self.order = time, serial
        self.content: Content | None = None
        self.is_number = function in (*_ARITHMETIC, as_number)
        self.is_sure: bool = function is None or (function in _ARITHMETIC and all(node.is_sure for node in inputs))
        """Whether it is known to have no fault."""
        self.reader: Term | None = None
        self.source: Callable[[Sequence[Node]], None] | None = None
        """For exchangeable draws: gives laws to those of them that are needed, in order."""

    @property
    def is_arithmetic(self) -> bool:
        return self.function in _ARITHMETIC

    @property
    def is_draw(self) -> bool:
        return self.function is None and self.content is None


by_order = attrgetter("order")


class Polynomial:
    """In nodes that are numbers. A monomial whose coefficient is zero stays for as long as it may have a fault."""

    def __init__(self, terms: Iterable[tuple[tuple[Node, ...], Number]]) -> None:
        self.terms: dict[tuple[Node, ...], Number] = {}
        for monomial, coefficient in terms:
            self.terms[monomial] = add(self.terms[monomial], coefficient) if monomial in self.terms else coefficient

    def times(self, other: Polynomial) -> Polynomial:
        announce(len(self.terms) * len(other.terms))
        return Polynomial(
            (tuple(sorted(left + right, key=by_order)), multiply(a, b))
            for left, a in self.terms.items()
            for right, b in other.terms.items()
        )


class Network:
    def __init__(self, *, regroups: bool) -> None:
        self._nodes: dict[Hashable, Node] = {}
        self._sums: dict[Hashable, Node] = {}
        self._serials = count()
        self.regroups = regroups
        """Whether a sum of sums becomes one running sum."""
        self.reader: Term | None = None
        """The term that new nodes belong to."""
        self.running: Sequence[Node] = ()
        """What the network of a sample gives wherever it stops, besides what is read of it."""

    def constant(self, content: Content) -> Node:
        if (node := self._nodes.get(key := key_of(content))) is None:
            node = self._nodes[key] = Node(None, (), (), next(self._serials))
            node.content, node.is_sure = content, not isinstance(content, Fault)
            node.is_number = type(content) in (int, fmpq, Formula)
        return node

    def draw(self, time: Time, *law: Node) -> Node:
        """No two draws have one time, and a draw comes after its law. With no time, it gets one at its first use."""
        return Node(None, law, time, next(self._serials))

    def later(self) -> int:
        """A number to start a time with, which then comes after all that there are."""
        return next(self._serials)

    def apply(self, function: Function, *inputs: Node) -> Node:
        if function is choose and type(inputs[0].content) is bool:
            return inputs[1] if inputs[0].content else inputs[2]
        if (node := self._nodes.get(key := (function, *inputs))) is None:
            for draw in (each for each in inputs if not each.time and each.is_draw):
                draw.time = (self.later(),)
                draw.order = draw.time, self.later()
            time = max((each.time for each in inputs), default=())
            node = self._nodes[key] = Node(function, inputs, time, next(self._serials))
            node.reader = self.reader
        return node

    def number(self, node: Node) -> Node:
        return node if node.is_number else self.apply(as_number, node)

    def scaled(self, coefficient: Number, node: Node) -> Node:
        return node if coefficient == 1 else self.apply(multiply, self.constant(coefficient), node)

    def evaluated(self, polynomial: Polynomial) -> Node:
        """A running sum, by Horner's rule: each node in turn, times the polynomial in those before it."""
        if self.regroups and sum(map(bool, polynomial.terms)) > 1:
            polynomial = summands(polynomial)
        terms = polynomial.terms.items()
        varying = {nodes: x for nodes, x in terms if nodes and (x != 0 or not all(node.is_sure for node in nodes))}
        constant = polynomial.terms.get((), 0)
        if not varying:
            return self.constant(constant)
        found = self._continued(varying) or self._by_horner(varying)
        self._sums[frozenset(varying.items())] = found
        return found if constant == 0 else self.apply(add, found, self.constant(constant))

    def _continued(self, terms: Mapping[tuple[Node, ...], Number]) -> Node | None:
        """A combination of running sums goes on from the same combination one summand earlier, if there is that."""
        if len(terms) < 2 or any(len(nodes) > 1 or nodes[0].function is not add for nodes in terms):
            return None
        before, more = ([((node.inputs[side],), x) for (node,), x in terms.items()] for side in (0, 1))
        earlier = self._sums.get(frozenset(Polynomial(before).terms.items()))
        return self.apply(add, earlier, self.evaluated(Polynomial(more))) if earlier else None

    def _by_horner(self, varying: Mapping[tuple[Node, ...], Number]) -> Node:
        unit = _common_unit(varying.values())
        cofactors: dict[Node, list[tuple[tuple[Node, ...], Number]]] = {}
        for monomial, coefficient in varying.items():
            share = coefficient if unit == 1 else over(coefficient, unit)
            cofactors.setdefault(monomial[-1], []).append((monomial[:-1], share))
        increments = [self._times(Polynomial(cofactors[node]), node) for node in sorted(cofactors, key=by_order)]
        if len(increments) > 1 and increments[0].function is not add:
            # So the first summand is part of the running sum before the second is drawn.
            increments.insert(0, self.constant(0))
        return self.scaled(unit, reduce(lambda total, more: self.apply(add, total, more), increments))

    def _times(self, cofactor: Polynomial, node: Node) -> Node:
        if cofactor.terms.keys() == {()}:
            return self.scaled(cofactor.terms[()], node)
        return self.apply(multiply, self.evaluated(cofactor), node)


def _common_unit(coefficients: Iterable[Number]) -> Number:
    """With it taken out, a running sum stays whole."""
    rationals = [x for x in coefficients if not isinstance(x, Formula)]
    return over(math.gcd(*(int(x.numerator) for x in rationals)) or 1, common_denominator(rationals))


def summands(polynomial: Polynomial) -> Polynomial:
    """The same, with each node that is a sum or a constant multiple taken apart, unless it stands in a product."""
    pending: list[tuple[tuple[Node, ...], Number]] = list(polynomial.terms.items())
    found: list[tuple[tuple[Node, ...], Number]] = []
    while pending:
        monomial, coefficient = pending.pop()
        node = monomial[0] if len(monomial) == 1 else None
        if node and node.function is add:
            pending += [((part,), coefficient) for part in node.inputs]
        elif node and node.function is multiply and node.inputs[0].content is not None:
            pending.append(((node.inputs[1],), normal(coefficient * _constant_number(node.inputs[0]))))
        elif node and node.content is not None:
            found.append(((), multiply(coefficient, _constant_number(node))))
        else:
            found.append((monomial, coefficient))
    return Polynomial(found)


def factors(node: Node) -> list[Node]:
    """Those of a product, in the order in which they are known."""
    pending, found = [node], []
    while pending:
        if (node := pending.pop()).function is multiply:
            pending += node.inputs
        else:
            found.append(node)
    return sorted(found, key=by_order)


def _constant_number(node: Node) -> Number:
    assert isinstance(node.content, int | fmpq | Formula)
    return node.content


def ancestors(nodes: Iterable[Node], known: set[Node] | None = None) -> Iterator[Node]:
    """These nodes and all that they are computed from, but for those that are known. It adds them to the known."""
    known, pending = set() if known is None else known, list(nodes)
    while pending:
        if (node := pending.pop()) not in known:
            known.add(node)
            pending += node.inputs
            yield node
