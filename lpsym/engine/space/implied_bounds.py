"""Bounds that a linear condition on many unknowns, such as p1 + ... + p9 <= 1, puts on the first of them.

Starting from them, a simplex is a few cells. Cut out of a box, it and the rest of the box would be very many.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import (
    FiniteSet,
    RealInterval,
    WholeNumbers,
    as_integer,
    as_real,
    as_sequence,
    contains,
)
from lpsym.engine.numbers.cells import Cell, Interval, Split
from lpsym.engine.numbers.symbolic import (
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Real,
    Symbolic,
    derivative,
    is_rational_polynomial,
    over,
    variables_of,
)
from lpsym.engine.signs.methods import is_known
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.terms import Term, unwrapped

_DIRECTIONS = {"<": (-1,), "<=": (-1,), ">": (1,), ">=": (1,), "==": (1, -1)}
_FEWEST_NAMES = 4


def tightened(scope: Scope, interval: Interval, conditions: Sequence[Term], later: Sequence[Term]) -> Interval:
    """Of the first of the later unknowns. Only values that fail a condition are left out."""
    for condition in map(unwrapped, conditions):
        if condition.op not in _DIRECTIONS or len(condition.reads) < _FEWEST_NAMES or later[0] not in condition.reads:
            continue
        for side, bound in _bounds(scope, condition, [name for name in later if name in condition.reads]):
            end, is_closed = (interval.high, interval.high_closed) if side else (interval.low, interval.low_closed)
            # The bound replaces an open end only where it is strictly the tighter one.
            signs = NONNEGATIVE if is_closed else POSITIVE
            if isinstance(end, float) or _is_tighter(scope.cell, end - bound if side else bound - end, signs):
                interval = (
                    interval._replace(high=bound, high_closed=True)
                    if side
                    else interval._replace(low=bound, low_closed=True)
                )
    return interval


def whole_numbers_left(
    scope: Scope, domain: WholeNumbers, conditions: Sequence[Term], later: Sequence[Term]
) -> WholeNumbers | FiniteSet:
    """The same for an endless domain, which conditions such as n <= 20 or n in {5, 10} make finite."""
    name, first, last = later[0], domain.first, domain.last
    for condition in map(unwrapped, conditions):
        if condition.op == "in" and condition.args[0] is name and condition.args[1].reads.isdisjoint(later):
            with suppress(InvalidInput, Undecided):
                allowed = evaluate(scope, condition.args[1])
                if type(allowed) is FiniteSet:
                    inside = (x for x in as_sequence(allowed) if contains(scope.cell, domain, x))
                    return FiniteSet([as_integer(scope.cell, x) for x in inside])
        if condition.op not in _DIRECTIONS or name not in condition.reads:
            continue
        for is_upper, bound in _bounds(scope, condition, [each for each in later if each in condition.reads]):
            if not variables_of(bound):
                if is_upper:
                    last = min(last, scope.cell.floor(bound))
                else:
                    first = max(first, -scope.cell.floor(-bound))
    if isinstance(first, int) and isinstance(last, int):
        return FiniteSet(range(first, last + 1))
    return WholeNumbers(first, last)


def _is_tighter(cell: Cell, gain: Real, signs: int) -> bool:
    return not is_known(cell, gain, NONPOSITIVE) and cell.holds(gain, signs)


def _bounds(scope: Scope, condition: Term, names: list[Term]) -> Iterator[tuple[int, Real]]:
    """Lower (0) or upper (1) bounds on the first name, with each other one at the end that suits the condition."""
    cell, layers = scope.cell, []
    try:
        for name in names:
            domain = evaluate(scope, name.args[0]) if len(name.reads) == 1 else None
            if type(domain) is WholeNumbers:
                ends = domain.first, domain.last
                domain = RealInterval(Interval(*ends, *(isinstance(end, int) for end in ends)))
            if type(domain) is not RealInterval or cell.order(*domain.interval[:2]) >= 0:
                return
            layers.append(cell := cell.extend(name, domain.interval))
        inner = scope.on(cell)
        inner.update((name, layer.variable.value) for name, layer in zip(names, layers, strict=True))
        left, right = (as_real(evaluate(inner, side)) for side in condition.args)
    except (Split, Undecided, InvalidInput):
        return
    difference = left - right
    derivatives = [derivative(difference, layer.variable) for layer in layers]
    slopes = [slope for slope in derivatives if not isinstance(slope, Symbolic)]
    if not is_rational_polynomial(difference) or len(slopes) < len(derivatives) or not slopes[0]:
        return
    for direction in _DIRECTIONS[condition.op]:
        best = difference - slopes[0] * layers[0].variable.value
        for layer, slope in zip(layers[1:], slopes[1:], strict=True):
            if not slope:
                continue
            end = layer.interval.high if slope * direction > 0 else layer.interval.low
            if isinstance(end, float):
                break
            best += slope * (end - layer.variable.value)
        else:
            yield int(slopes[0] * direction < 0), over(-best, slopes[0])
