"""The mean of a function of a continuous draw that is a polynomial on each of some pieces."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ..cases import on_pieces
from ..errors import Beyond, Undefined
from ..formulas import Extended, Interval, Number, Variable, over, total, variables_of, whole_power
from ..functions import at_value, exp, power
from ..scopes import Scope
from ..signs import POSITIVE, compare, has_sign
from ..terms import Term
from ..values import as_number
from .sample_moments import by_powers

_NOT_POLYNOMIAL = "the kernel integrates only polynomials"


class Continuous(NamedTuple):
    """The distribution of origin + scale*U, where the scale is not zero."""

    support: Interval
    origin: Number
    scale: Number
    primitive: Callable[[int, Extended], Number]
    """E[U^j, over U <= u] for the given j and u, but for a constant that depends on j."""

    def mean(self, scope: Scope, term: Term, name: Term, read: Callable[[Scope], Number]) -> Number:
        older = set(scope.variables().values())

        def standard(x: Extended) -> Extended:
            return x if isinstance(x, float) else over(x - self.origin, self.scale)

        def share(piece: Scope) -> Number:
            if not (new := variables_of(piece.number(name)) - older):
                return 0
            (x,) = new
            ends = [standard(x.interval.low), standard(x.interval.high)][:: compare(self.scale, 0)]
            u = Variable(x.name, Interval(ends[0], ends[1]))
            return total(
                coefficient * (self.primitive(j := dict(powers).get(u, 0), ends[1]) - self.primitive(j, ends[0]))
                for powers, coefficient in by_powers(
                    at_value(read(piece), x, self.origin + self.scale * u.value), [u], _NOT_POLYNOMIAL
                )
            )

        try:
            return total(on_pieces(scope, term, "integral", name, self.support, share))
        except Undefined as error:
            raise Beyond(f"an integrand may be undefined: {error}") from None


def farthest_uniform(support: Interval, size: Number = 1, direction: int = 1) -> Continuous:
    """The greatest of some uniform draws, or the least. On [0, 1] the greatest has density size*u^(size - 1)."""
    low, high = as_number(support.low), as_number(support.high)
    if compare(low, high) >= 0:
        raise Beyond("the kernel has no uniform distribution on a point")

    def primitive(j: int, u: Extended) -> Number:
        if not has_sign(size + j, POSITIVE):
            raise Beyond("an integral may be infinite")
        return over(size, size + j) * power(as_number(u), size + j)

    return Continuous(Interval(low, high), low if direction > 0 else high, (high - low) * direction, primitive)


def _exponential(rate: Number) -> Continuous:
    def primitive(j: int, u: Extended) -> Number:
        """By parts."""
        if j < 0:
            raise Beyond(_NOT_POLYNOMIAL)
        return 0 if isinstance(u, float) else (j and j * primitive(j - 1, u)) - whole_power(u, j) * exp(-u)

    if not has_sign(rate, POSITIVE):
        raise Undefined("the rate of an exponential distribution is not positive")
    return Continuous(Interval(0, math.inf), 0, over(1, rate), primitive)


def continuous_law(scope: Scope, distribution: Term) -> Continuous | None:
    if distribution.op == "uniform" and isinstance(support := scope.value(distribution.args[0]), Interval):
        return farthest_uniform(support)
    return _exponential(scope.number(distribution.args[0])) if distribution.op == "exponential" else None
