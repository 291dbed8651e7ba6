"""Bounds that a linear condition on many unknowns, such as p1 + ... + p9 <= 1, puts on the first of them.

Starting from them, a simplex is a few cells. Cut out of a box, it and the rest of the box would be very many.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import RealInterval, as_real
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
            end: Any = interval[side]
            # The bound replaces an open end only where it is strictly the tighter one.
            signs = NONNEGATIVE if interval[2 + side] else POSITIVE
            if isinstance(end, float) or _is_tighter(scope.cell, (end - bound) * (2 * side - 1), signs):
                interval = (
                    interval._replace(high=bound, high_closed=True)
                    if side
                    else interval._replace(low=bound, low_closed=True)
                )
    return interval


def _is_tighter(cell: Cell, gain: Real, signs: int) -> bool:
    return not is_known(cell, gain, NONPOSITIVE) and cell.holds(gain, signs)


def _bounds(scope: Scope, condition: Term, names: list[Term]) -> Iterator[tuple[int, Real]]:
    """Lower (0) or upper (1) bounds on the first name, with each other one at the end that suits the condition."""
    cell, layers = scope.cell, []
    try:
        for name in names:
            domain = evaluate(scope, name.args[0]) if len(name.reads) == 1 else None
            if type(domain) is not RealInterval or cell.order(*domain.interval[:2]) >= 0:
                return
            layers.append(cell := cell.extend(name, domain.interval))
        inner = scope.on(cell)
        inner.update((name, layer.variable.value) for name, layer in zip(names, layers, strict=True))
        left, right = (as_real(evaluate(inner, side)) for side in condition.args)
    except (Split, Undecided, InvalidInput):
        return
    difference = left - right
    slopes: list[Any] = [derivative(difference, layer.variable) for layer in layers]
    if not is_rational_polynomial(difference) or any(isinstance(slope, Symbolic) for slope in slopes) or not slopes[0]:
        return
    for direction in _DIRECTIONS[condition.op]:
        ends: list[Any] = [
            layer.interval[slope * direction > 0] if slope else 0 for layer, slope in zip(layers, slopes, strict=True)
        ]
        if not any(isinstance(end, float) for end in ends[1:]):
            best = difference
            for layer, slope, end in zip(layers, slopes, [0, *ends[1:]], strict=True):
                best += slope * (end - layer.variable.value)
            yield int(slopes[0] * direction < 0), over(-best, slopes[0])
