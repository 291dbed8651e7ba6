"""Equations in the last variable of a cell: solved by inverting an atom, or else by isolating the zero."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from flint import arb, ctx, fmpq

from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.balls import enclosure, ends
from lpsym.engine.numbers.cells import Cell, between
from lpsym.engine.numbers.constants import is_algebraic
from lpsym.engine.numbers.isolated_zeros import KNOWN, Crossing, is_zero_by_law
from lpsym.engine.numbers.slow_zeros import SlowCrossing
from lpsym.engine.numbers.symbolic import (
    NONPOSITIVE,
    Real,
    Symbolic,
    Variable,
    ball,
    by_monomial,
    cheap_bits,
    coefficients,
    integer_power,
    is_polynomial_in,
    over,
    parts,
    variables_of,
)
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.rationals import bits, simplest_between

_MOST_STEPS = 3000
_MOST_DEGREE = 200


def inverted(cell: Cell, value: Symbolic) -> Real | None:
    """A value of the same sign with one layer of atoms undone, if this one is linear in atoms of one kind."""
    symbols = [symbol for symbol in value.symbols if cell.variable in symbol.variables]
    varying = [symbol for symbol in symbols if isinstance(symbol, irrationals.Atom)]
    if len(varying) < len(symbols):
        return None
    kind, base = type(varying[0]), cell.base
    if kind not in _INVERSES or any(type(symbol) is not kind for symbol in varying):
        return None
    terms = by_monomial(value, varying)
    constant = terms.pop((0,) * len(varying), 0)
    if any(sum(powers) > 1 for powers in terms):
        return None
    (weight, u), *others = [(entry, varying[powers.index(1)].argument) for powers, entry in terms.items()]
    sign = base.sign(weight)
    if sign == 0:
        return value - weight * kind.of(u)
    # The value over the weight is atom(u) + (a sum of ratio * atom(v)) - level.
    level, others = over(-constant, weight), [(over(entry, weight), v) for entry, v in others]
    found = _of_several(base, kind, u, others, level) if others else _of_one(base, kind, u, level)
    return None if found is None else sign * found


_INVERSES = {
    irrationals.Exponential: "log",
    irrationals.Logarithm: "exp",
    irrationals.NormalCdf: "Phi_inverse",
    irrationals.NormalQuantile: "Phi",
}


def _of_one(base: Cell, kind: type[irrationals.Atom], u: Real, level: Real) -> Real:
    if kind in (irrationals.Exponential, irrationals.NormalCdf) and base.holds(level, NONPOSITIVE):
        return 1
    if kind is irrationals.NormalCdf and base.holds(1 - level, NONPOSITIVE):
        return -1
    return u - irrationals.FUNCTIONS[_INVERSES[kind]](base, level)


def _of_several(
    base: Cell, kind: type[irrationals.Atom], u: Real, others: list[tuple[Real, Real]], level: Real
) -> Real | None:
    if kind is irrationals.Logarithm:
        return _of_logarithms([(1, u), *others], level)
    (ratio, v), *more = others
    if more:
        return None
    if kind is irrationals.Exponential:
        return _of_one(base, kind, u - v, -ratio) if level == 0 else None
    if (ratio, level) == (-1, 0):
        return u - v
    # Phi(v) = 1 - Phi(-v), and Phi_inverse(v) = -Phi_inverse(1 - v).
    is_cdf = int(kind is irrationals.NormalCdf)
    return u + v + is_cdf - 1 if (ratio, level) == (1, is_cdf) else None


def _of_logarithms(weighted: list[tuple[Real, Real]], level: Real) -> Real | None:
    """As a polynomial, if its roots can be written."""
    terms = [(ratio, v) for ratio, v in weighted if not isinstance(ratio, Symbolic)]
    if len(terms) < len(weighted):
        return None
    scale = math.lcm(*(int(ratio.denominator) for ratio, _ in terms))
    degree = sum(abs(int(ratio * scale)) for ratio, _ in terms)
    if degree > _MOST_DEGREE:
        return None
    bound = irrationals.exp(level * scale)
    if degree > 3 and not (is_algebraic(bound) and not variables_of(bound)):
        return None
    return math.prod(integer_power(v, int(ratio * scale)) for ratio, v in terms) - bound


def only_zero(cell: Cell, function: Real) -> Real:
    """Of a function that is negative before some point inside each interval, and positive after it."""
    variable, base = cell.variable, cell.base
    sample = base.sample()
    low, high = (end if isinstance(end, float) else cell.root.substitute(end, sample) for end in cell.interval[:2])
    section = cell.root.extend(variable.name, cell.interval._replace(low=low, high=high))
    along = section.substitute(function, {**sample, variable: section.variable.value})
    is_slow = cheap_bits(along) < math.inf
    crossing = (SlowCrossing if is_slow else Crossing)(along, section.variable, *_bracket(section, along))
    others = [other.value * side for other in variables_of(function) - {variable} for side in (1, -1)]
    for guess in () if is_slow else (*others, *_formulas(cell.root, crossing)):
        if _is_zero_at(cell, function, guess):
            return guess
    if others or not _is_inside(cell, crossing.value):
        failure = Undecided("an irrational function changes sign along a curve that has no formula")
        failure.candidates = [{**sample, variable: x} for x in crossing.first_interval]
        raise failure
    crossing.laws.append(parts(base.substitute(function, {variable: crossing.value}))[0])
    KNOWN[crossing.age] = crossing
    return crossing.value


def _is_inside(cell: Cell, point: Real) -> bool:
    return cell.base.order(cell.interval.low, point) < 0 and cell.base.order(point, cell.interval.high) < 0


def _is_zero_at(cell: Cell, function: Real, point: Real) -> bool:
    """Formally, and inside the interval. Cheap tests go first, so that a wrong guess seldom cuts a cell."""
    sample = cell.base.sample()
    try:
        if cell.root.substitute(function, {**sample, cell.variable: cell.root.substitute(point, sample)}) != 0:
            if variables_of(point) or variables_of(function) != {cell.variable}:
                return False
            return is_zero_by_law(cell.root.substitute(function, {cell.variable: point}), 256) and _is_inside(
                cell, point
            )
        return _is_inside(cell, point) and cell.base.substitute(function, {cell.variable: point}) == 0
    except Undefined:
        return False


def _bracket(cell: Cell, function: Real) -> tuple[fmpq, fmpq]:
    """Fractions inside the interval at which the function is negative and positive."""
    found: list[Any] = list(cell.interval[:2])
    missing, share = {0, 1}, fmpq(1, 2)
    for step in range(_MOST_STEPS):
        low, high = found
        if isinstance(low, float) != isinstance(high, float):
            low, high = (high - 2 ** (step + 1), high) if isinstance(low, float) else (low, low + 2 ** (step + 1))
        point = fmpq(between(low, high, share))  # type: ignore[arg-type]
        if sign := _visible_sign(function, cell.variable, point):
            found[sign > 0] = point
            missing.discard(sign > 0)
            if not missing:
                return found[0], found[1]
        elif (share := share / 2) < fmpq(1, 16):
            break
    raise Undecided("a function changes sign too near the end of its range for the place to be found")


def _visible_sign(function: Real, variable: Variable, point: fmpq) -> int:
    for precision in (128, 1024, 8192):
        with ctx.workprec(precision + 2 * bits(point)):
            height = ball(function, {variable: arb(point)})
        if height > 0 or height < 0:
            return 1 if height > 0 else -1
    return 0


def _formulas(root: Cell, crossing: Crossing) -> Iterator[Real]:
    """Guesses at a crossing: a fraction, where an atom is a fraction, or an earlier crossing or its mirror image."""
    place, variable = enclosure(crossing.value, 128), crossing.variable
    yield from _simple_fraction(place)
    for atom in getattr(crossing.function, "symbols", ()):
        if type(atom) in _INVERSES and atom.variables and is_polynomial_in(atom.argument, variable):
            start, *slopes = coefficients(atom.argument, variable)
            with ctx.workprec(128):
                levels = _simple_fraction(atom.ball({variable: place})) if len(slopes) == 1 else []
            for level in levels:
                try:
                    yield root.divide(irrationals.FUNCTIONS[_INVERSES[type(atom)]](root, level) - start, slopes[0])
                except Undefined:
                    continue
    for earlier in list(KNOWN.values()):
        for side in (1, -1):
            shift = crossing.low - side * earlier.low
            if abs(shift - (whole := int((shift + fmpq(1, 2)).floor()))) < fmpq(1, 2**100):
                yield whole + side * earlier.value


def _simple_fraction(found: arb) -> list[Real]:
    if not found.abs_upper() < 2**64:
        return []
    low, high = ends(found)
    guess = simplest_between(low - fmpq(1, 2**120), high + fmpq(1, 2**120))
    return [guess] if guess.denominator < 2**48 else []
