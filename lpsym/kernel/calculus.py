"""Limits, suprema, derivatives and roots."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from .argument import Hint
from .cases import Space, on_pieces
from .errors import Beyond, Undefined
from .formulas import (
    Applied,
    Extended,
    Formula,
    Interval,
    Number,
    Raised,
    Variable,
    coefficients,
    is_polynomial_in,
    over,
    symbols_within,
    variables_of,
)
from .functions import at_value, derivative
from .scopes import Meaning, Scope, once
from .signs import NONNEGATIVE, compare, has_sign, is_zero
from .terms import Term
from .values import as_extended, as_number

APPROACH = "approach+"
"""The name of the variable along which a state is approached. No declaration can have it."""


class State(NamedTuple):
    """An allowed value of the parameters, or the limit of allowed values as a variable falls from 1 to 0."""

    scope: Scope
    approach: Variable

    @staticmethod
    def read(space: Space, data: object) -> State:
        approach = Variable(space.scope.new_name(APPROACH), Interval(0, 1))
        return State(space.point(data, approach), approach)

    @property
    def is_point(self) -> bool:
        return self.approach not in self.scope.variables().values()

    def limit(self, x: Number) -> Extended:
        """Near 0, a rational function behaves as the quotient of the lowest terms that are not zero."""
        if not isinstance(x, Formula) or self.approach not in variables_of(x):
            return x
        functions = [symbol for symbol in symbols_within(x) if symbol.arguments and self.approach in symbol.variables]
        if functions and all(isinstance(symbol, Applied | Raised) for symbol in functions):
            # Such a formula is continuous wherever it is defined.
            with suppress(Undefined):
                return at_value(x, self.approach, 0)
        top, bottom = self._lowest_term(x.numerator), self._lowest_term(x.denominator)
        if top is None or bottom is None or top[0] > bottom[0]:
            return 0
        quotient = over(top[1], bottom[1])
        return quotient if top[0] == bottom[0] else compare(quotient, 0) * math.inf

    def _lowest_term(self, polynomial: Number) -> tuple[int, Number] | None:
        if not is_polynomial_in(polynomial, self.approach):
            raise Beyond("the kernel takes limits only of rational functions")
        terms = sorted(coefficients(polynomial, [self.approach]).items(), key=lambda term: term[0])
        return next(((exponent, coefficient) for (exponent,), coefficient in terms if not is_zero(coefficient)), None)

    def values(self, quantities: Callable[[Scope], Sequence[Number]]) -> list[Number]:
        """The limits of some quantities, which must be finite."""
        limits = [self.limit(x) for x in quantities(self.scope)]
        finite = [x for x in limits if not isinstance(x, float)]
        if len(finite) < len(limits):
            raise Beyond("a quantity has no finite limit at a state")
        return finite


class Maximising(NamedTuple):
    """The problem of the rule "supremum"."""

    space: Space
    quantity: Callable[[Scope], Number]


def supremum(space: Space, quantity: Callable[[Scope], Number], part: object = None) -> Extended:
    """A value or a limit of values that no value exceeds is the least upper bound."""

    def check(hint: Hint) -> Extended:
        state = State.read(space, hint.get("at"))
        height = state.limit(quantity(state.scope))

        def is_below(case: Scope) -> bool:
            value = quantity(case)
            return height > 0 if isinstance(height, float) else has_sign(height - value, NONNEGATIVE)

        space.require_everywhere("bound", is_below, "the quantity exceeds its value at the place of the supremum")
        return height

    return space.scope.step("supremum", space.term, check, Maximising(space, quantity), part)


def _bound(scope: Scope, term: Term) -> Extended:
    direction = 1 if term.op == "sup" else -1

    def quantity(case: Scope) -> Number:
        value = as_extended(case.value(term.args[0]))
        if isinstance(value, float):
            raise Beyond("the kernel bounds only finite quantities")
        return value * direction

    return supremum(Space.of_parameters(scope, term).given(term.args[1:]), quantity) * direction


def _derivative(scope: Scope, term: Term) -> Number:
    """On each side that the domain has, the quantity is one formula next to the point. If that formula is smooth up to
    the point and takes the quantity's value there, its derivative is the quantity's from that side."""
    quantity, name = term.args
    domain, point, value = scope.domain(name), scope.number(name), scope.number(quantity)
    if not isinstance(domain, Interval):
        raise Undefined(f"a derivative needs {name.text} to range over an interval")

    def formula(piece: Scope) -> tuple[Number, Number | None]:
        try:
            return piece.number(name), piece.number(quantity)
        except Undefined:
            # It needs no value away from the point.
            return piece.number(name), None

    slopes = []
    for side, interval, nearest in (
        ("below", Interval(domain.low, point), -1),
        ("above", Interval(point, domain.high), 0),
    ):
        if pieces := on_pieces(scope, term, side, name, interval, formula):
            place, near = pieces[nearest]
            (variable,) = variables_of(place)
            try:
                if near is None or not is_zero(at_value(near, variable, point) - value):
                    raise Beyond("the quantity jumps, or has no value next to the point")
                slopes.append(at_value(derivative(near, variable), variable, point))
            except Undefined:
                raise Beyond("the quantity is not plainly smooth") from None
    if not slopes or not is_zero(slopes[0] - slopes[-1]):
        raise Undefined("the derivative is undefined")
    return slopes[0]


def _root(scope: Scope, term: Term) -> Number:
    """Of the pieces of the interval, the expression must be zero on just one, which is a point."""
    expression, name, low, high = term.args
    interval = Interval(scope.number(low), scope.number(high), True, True)
    if compare(interval.low, interval.high) >= 0:
        raise Undefined("a root needs an interval whose low end is below its high end")
    pieces = on_pieces(scope, term, None, name, interval, lambda at: (at[name], is_zero(at.number(expression))))
    zeros = [as_number(place) for place, vanishes in pieces if vanishes]
    if len(zeros) != 1 or not variables_of(zeros[0]) <= set(scope.variables().values()):
        raise Undefined("there is no root in the interval, or more than one")
    return zeros[0]


MEANINGS: dict[str, Meaning] = {
    "sup": once(_bound),
    "inf": once(_bound),
    "diff": once(_derivative),
    "root": once(_root),
}
