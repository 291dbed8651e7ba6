"""The zeros and signs of a function with exp, log or Phi in it, along the last variable of a cell.

Balls settle most of an interval. On the rest (tails, singular ends, and where the function touches zero), Rolle's
theorem does: the function is divided so that its derivative has one atom fewer, and between the zeros of that
derivative it is monotone, so its limits at the two ends tell all.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from contextvars import ContextVar
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias, cast

from flint import arb, ctx, fmpq

from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Extended, Interval, between, finite_end
from lpsym.engine.numbers.irrationals import Atom, Exponential, NormalQuantile, Radical, normal_cdf
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    Real,
    Symbol,
    Symbolic,
    Variable,
    ball,
    by_monomial,
    cheap_bits,
    coefficients,
    degree_in,
    derivative,
    is_polynomial_in,
    over,
    parts,
    symbols_of,
    variables_of,
)
from lpsym.engine.numbers.univariate import UnivariateFunction
from lpsym.engine.signs.boxes import PRECISION, narrower, slope_of, visible_sign
from lpsym.engine.signs.inverses import only_zero
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import Undecided

Signs: TypeAlias = list[tuple[Interval, int]]
"""Points and open intervals from left to right, each with the sign that a function has there."""

_MOST_STRETCHES = 160
_FARTHEST_CUT = 16
_MOST_ALONE, _MOST_WITH_OTHERS = (24, 1000), (5, 12)
"""Derivatives in a row, and terms in one, for a function of one variable and of several."""
_MOST_OPAQUE = 3
_derivatives = ContextVar("derivatives", default=0)


def sign_table(cell: Cell, function: Symbolic) -> tuple[list[Real], list[int]]:
    """As `roots.sign_table`, for the cell's interval and a function with no denominator."""
    low, high, low_closed, high_closed = cell.interval
    pieces = _at(cell, function, low) if low_closed else []
    for n, (interval, sign, direction) in enumerate(_scan(cell, function)):
        pieces += _at(cell, function, interval.low) if n else []
        if sign:
            pieces.append((interval, sign))
        elif direction:
            pieces += _monotone(cell.narrowed(interval), function, function, 1, direction)
        else:
            pieces += _by_rolle(cell.narrowed(interval), function)
    pieces += _at(cell, function, high) if high_closed else []
    roots: list[Real] = []
    signs = [1]
    for interval, sign in pieces:
        if interval.is_point and sign == 0:
            roots.append(finite_end(interval.low))
            signs.append(1)
        else:
            signs[-1] = sign
    return roots, signs


def is_within_derivative() -> bool:
    return _derivatives.get() > 0


def _at(cell: Cell, function: Real, end: Extended) -> Signs:
    point = finite_end(end)
    return [(Interval.at(point), cell.base.sign(cell.base.substitute(function, {cell.variable: point})))]


def _by_rolle(cell: Cell, function: Symbolic) -> Signs:
    for atom in transcendental_in(function, cell.variable):
        if isinstance(atom, NormalQuantile) and is_polynomial_in(atom.argument, cell.variable):
            start, slope, *higher = coefficients(atom.argument, cell.variable)
            if not higher and cell.variable.name is not NormalQuantile and cell.base.holds(slope, POSITIVE):
                return _in_quantile(cell, function, atom, start, slope)
    divisor = _divisor(function, cell.variable)
    ratio = over(function, divisor)
    above, below = parts(derivative(ratio, cell.variable))
    most_derivatives, most_terms = _MOST_ALONE if len(variables_of(function)) == 1 else _MOST_WITH_OTHERS
    if _derivatives.get() >= (_MOST_OPAQUE if _is_opaque(function, cell.variable) else most_derivatives) or (
        _size(above) > most_terms and len(transcendental_in(above, cell.variable)) > 1
    ):
        raise Undecided("neither numerical bounds nor derivatives settle the sign of an irrational function")

    def on_piece(piece: Cell, point: Real) -> Signs:
        if piece is cell.base:
            return _at(cell, function, point)
        # A cut for a weak sign leaves a closed end, where the function may be zero.
        piece.open_up()
        side = piece.sign(divisor)
        if not side or piece.is_zero(below):
            raise Undecided("part of a function seems to be zero throughout, but that was not proved")
        return _monotone(piece, function, ratio, side, piece.sign(above) * piece.sign(below))

    token = _derivatives.set(_derivatives.get() + 1)
    try:
        return [piece for found in cell.pieces(on_piece) for piece in found]
    finally:
        _derivatives.reset(token)


def _in_quantile(cell: Cell, function: Real, quantile: Atom, start: Real, slope: Real) -> Signs:
    """Derivatives never rid it of Phi_inverse(start + slope * x), so that becomes the variable."""
    whole = Interval(limit(cell, quantile.value, False), limit(cell, quantile.value, True))
    line = cell.base.extend(NormalQuantile, whole)

    def back(z: Extended) -> Extended:
        if z in whole[:2]:
            return cell.interval.end(upper=z == whole.high)
        return over(normal_cdf(finite_end(z)) - start, slope)

    moved = line.substitute(function, {cell.variable: finite_end(back(line.variable.value))})

    def on_piece(piece: Cell, z: Real) -> tuple[Interval, int]:
        if piece is cell.base:
            return Interval.at(finite_end(back(z))), piece.sign(piece.substitute(moved, {line.variable: z}))
        return Interval(back(piece.interval.low), back(piece.interval.high)), piece.sign(moved)

    return list(line.pieces(on_piece))


def _monotone(cell: Cell, function: Real, ratio: Real, side: int, direction: int) -> Signs:
    """On an open interval. The function has the sign of side * ratio, and the ratio's slope has this direction."""

    def is_nonnegative(end: Extended) -> bool:
        return end > 0 if isinstance(end, float) else cell.base.holds(end, NONNEGATIVE)

    low, high, *_ = interval = cell.interval
    if not direction:
        return [(interval, _at(cell, function, between(low, high))[0][1])]
    rising, after = ratio * direction, side * direction
    if is_nonnegative(limit(cell, rising, False)):
        return [(interval, after)]
    if is_nonnegative(-limit(cell, rising, True)):
        return [(interval, -after)]
    zero = only_zero(cell, function * after)
    return [(Interval(low, zero), -after), (Interval.at(zero), 0), (Interval(zero, high), after)]


def transcendental_in(value: Real, variable: Variable) -> list[Symbol]:
    """The atoms that vary with a variable, other than square roots of algebraic functions."""
    return [
        symbol
        for symbol in symbols_of([value])
        if variable in symbol.variables
        and symbol is not variable
        and (not isinstance(symbol, Radical) or transcendental_in(symbol.argument, variable))
    ]


def _is_opaque(function: Real, variable: Variable) -> bool:
    """With an enclosed sum or integral, of which derivatives seldom rid it."""
    return not all(isinstance(atom, Atom) for atom in transcendental_in(function, variable))


def _divisor(function: Symbolic, variable: Variable) -> Real:
    """What leaves an outermost atom's highest power, or one term among exponentials, with a constant coefficient."""
    varying = transcendental_in(function, variable)
    nested = {inner for atom in varying for inner in _nested(atom)}
    outermost = [atom for atom in varying if atom not in nested]
    exponentials = []
    for symbol in outermost:
        if not isinstance(symbol, Exponential):
            return coefficients(function, symbol)[-1]
        exponentials.append(symbol)
    if not exponentials:
        return 1
    terms = [
        (coefficient, exponentials[powers.index(1)] if 1 in powers else None)
        for powers, coefficient in by_monomial(function, exponentials).items()
    ]
    # A short coefficient keeps the derivative short, and the steepest exponential is the odd one out.
    coefficient, atom = min(terms, key=lambda t: (_size(t[0]), -degree_in(t[1].argument, variable) if t[1] else 0))
    return coefficient if atom is None else coefficient * atom.value


def _nested(atom: Symbol) -> Iterator[Symbol]:
    for symbol in symbols_of([atom.argument]) if isinstance(atom, Atom) else ():
        yield symbol
        yield from _nested(symbol)


def _size(polynomial: Real) -> int:
    return len(polynomial.numerator) if isinstance(polynomial, Symbolic) else 1


class _Stretch(NamedTuple):
    """An open interval, with the strict signs of a function and its slope where balls show them, else 0."""

    interval: Interval
    sign: int = 0
    direction: int = 0


def _scan(cell: Cell, function: Symbolic) -> list[_Stretch]:
    variable, whole = cell.variable, cell.interval.interior
    if variables_of(function) != {variable} or variables_of(whole.low) or variables_of(whole.high):
        return [_Stretch(whole)]
    slope = slope_of(function, variable)
    if cheap_bits(function) < math.inf:
        if slope is not None and (direction := _plain_sign(slope)):
            return [_Stretch(whole, 0, direction)]
        if isinstance(whole.low, float) or isinstance(whole.high, float):
            raise Undecided(f"a function of {variable.name} is not known to be monotone: give it a bounded range")
    if slope is not None and transcendental_in(function, variable) and not transcendental_in(slope, variable):
        return [_Stretch(whole)]
    curves = UnivariateFunction(function, variable), None if slope is None else UnivariateFunction(slope, variable)
    # A stretch's path from the whole interval, 0 for left and 1 for right, gives its place in the order.
    pending: deque[tuple[tuple[int, ...], Interval]] = deque([((), whole)])
    found = {}
    for _ in range(_MOST_STRETCHES * (5 if _is_opaque(function, variable) else 1)):
        if not pending:
            break
        cell.advice.pulse()
        path, interval = pending.popleft()
        middle = _middle(interval)
        stretch = _enclosed(*curves, interval, middle)
        if stretch.sign or stretch.direction or middle is None or len(path) > 12:
            found[path] = stretch
        else:
            pending += [((*path, 0), Interval(interval.low, middle)), ((*path, 1), Interval(middle, interval.high))]
    found.update((path, _Stretch(interval)) for path, interval in pending)
    runs = [list(run) for _, run in groupby((found[path] for path in sorted(found)), lambda stretch: stretch[1:])]
    return [run[0]._replace(interval=Interval(run[0].interval.low, run[-1].interval.high)) for run in runs]


def _plain_sign(value: Real) -> int:
    """Of a sum of multiples of symbols whose signs are known and agree. Otherwise 0."""
    if not isinstance(value, Symbolic) or value.denominator is not None:
        return 0
    signs = [{POSITIVE: 1, NEGATIVE: -1}.get(symbol.signs, 0) for symbol in value.symbols]
    found = {
        math.prod(map(pow, signs, map(int, powers))) * (1 if x > 0 else -1) for powers, x in value.numerator.terms()
    }
    return found.pop() if len(found) == 1 else 0


def _middle(interval: Interval) -> Rational | None:
    low, high = interval[:2]
    if not isinstance(low, float) and not isinstance(high, float):
        return cast(Rational, between(low, high, fmpq(1, 2)))
    middle = cast(Rational, between(low, high))
    return middle if -_FARTHEST_CUT <= middle <= _FARTHEST_CUT else None


def _enclosed(
    function: UnivariateFunction, slope: UnivariateFunction | None, interval: Interval, middle: Any
) -> _Stretch:
    if isinstance(interval.low, float) or isinstance(interval.high, float):
        return _Stretch(interval)
    with ctx.workprec(PRECISION):
        x = ball(interval.low, {}).union(ball(interval.high, {}))
        steepness = arb.nan() if slope is None else slope(x)
        sign = visible_sign(narrower(function(x), function(arb(middle)) + steepness * (x - middle)))
    return _Stretch(interval, sign, 0 if sign else visible_sign(steepness))
