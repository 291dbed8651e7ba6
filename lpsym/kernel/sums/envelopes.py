"""Bounds on an expectation that has no closed form: the inequalities of Markov and Chebyshev, and their kind."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ..argument import Hint
from ..cases import on_pieces
from ..errors import Rejected, Undefined, require
from ..formulas import Formula, Interval, Number, Whole, is_polynomial_in
from ..functions import at_value, read_number
from ..laws import Unknown
from ..scopes import Scope
from ..signs import NONNEGATIVE, has_sign
from ..terms import Term
from ..values import Range


class Enveloping(NamedTuple):
    """The problem of the rule "envelope"."""

    scope: Scope
    term: Term
    name: Term
    support: Range
    read: Callable[[Scope], Number]


def exact_or_bounded(
    problem: Enveloping,
    part: object,
    exact: Callable[[Callable[[Scope], Number]], Number],
    mean: Callable[[Number, Whole], Number],
) -> Number:
    """If a step function f is at most a polynomial g on the real line, or from the first outcome on, then E f(X) is
    E g(X) less some number that is not negative. Likewise with g below f."""
    scope, term, name, support, read = problem

    def check(hint: Hint) -> Number:
        if not hint:
            return exact(read)
        if hint.get("complement") is True:
            return 1 - exact(lambda drawn: 1 - read(drawn))
        k = Whole(scope.new_name(name.text), support.interval)
        side = 1 if "above" in hint else -1
        envelope = read_number(hint.get("above") or hint.get("below"), scope.variables() | {k.name: k})
        require(is_polynomial_in(envelope, k), "an envelope must be a polynomial")

        def require_beside(piece: Scope) -> None:
            value = read(piece)
            require(not isinstance(value, Formula), "an envelope bounds only a step function with rational values")
            gap = side * (at_value(envelope, k, piece.number(name)) - value)
            require(has_sign(gap, NONNEGATIVE), "the envelope is on the wrong side")

        line = Interval(support.low, math.inf, True) if hint.get("onward") is True else Interval(-math.inf, math.inf)
        try:
            on_pieces(scope, term, [part, "envelope"], name, line, require_beside)
        except Undefined:
            raise Rejected("the quantity is not defined on the whole line") from None
        return mean(envelope, k) - side * Unknown.within(scope, "the gap to a bound", math.inf)

    return scope.step("envelope", term, check, problem, part)
