"""Integrals in closed form: of rational functions, and of polynomials times exp and Phi of quadratics and lines.

Once an integral is known to converge, whatever grows at an infinite end must cancel. So it is left out there.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from flint import fmpq

from lpsym.engine.calculus.partial_fractions import NoClosedForm, by_atoms, horner, partial_fractions, polynomial_of
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.asymptotics import Far
from lpsym.engine.numbers.cells import Cell, Extended
from lpsym.engine.numbers.irrationals import PI, Exponential, NormalCdf, Radical
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    Real,
    Symbol,
    by_monomial,
    derivative,
    integer_power,
    over,
    parts,
    symbols_of,
    total,
)
from lpsym.statements.errors import Undefined

_HALF = fmpq(1, 2)


def divergent_integral() -> Undefined:
    return Undefined("the integral or expectation diverges: its absolute value has no finite integral")


def infinite_ends(piece: Cell) -> list[Far]:
    return [
        Far(piece.base, piece.variable, 1 if end > 0 else -1) for end in piece.interval[:2] if isinstance(end, float)
    ]


class _Term(NamedTuple):
    """factor * exp(c + a*t + b*t^2) * a product of powers of Phi."""

    factor: Real
    exponent: list[Real]
    phis: dict[irrationals.NormalCdf, int]
    whole: Real


def closed_form(piece: Cell, value: Real) -> Real:
    """Over the last variable of a cell. Raises NoClosedForm, or Undefined if the integral diverges."""
    if (found := _arcsine(piece, value)) is not None:
        return found
    terms = _terms(piece, value)
    slow = total(term.whole for term in terms if not piece.base.holds(term.exponent[2], NEGATIVE))
    if not all(end.converges(slow) for end in infinite_ends(piece)):
        raise divergent_integral()
    return _with_radicals_joined(piece.base, total(_of_term(piece, term) for term in terms))


def _terms(piece: Cell, value: Real) -> list[_Term]:
    t, found = piece.variable, []
    for product, factor in by_atoms(value, t):
        phis = {atom: power for atom, power in product.items() if isinstance(atom, NormalCdf)}
        exponents = [atom.argument * n for atom, n in product.items() if isinstance(atom, Exponential)]
        if len(phis) + len(exponents) < len(product):
            raise NoClosedForm
        for atom in phis:
            polynomial_of(atom.argument, t, 1)
        if product:
            polynomial_of(factor, t)
        whole = math.prod((atom.value**power for atom, power in product.items()), start=factor)
        found.append(_Term(factor, [*polynomial_of(total(exponents), t, 2), 0, 0][:3], phis, whole))
    return found


def _between(piece: Cell, antiderivative: Real) -> Real:
    """The difference between the ends, with nothing for an infinite one."""
    low, high = (
        0 if isinstance(end, float) else piece.base.substitute(antiderivative, {piece.variable: end})
        for end in piece.interval[:2]
    )
    return high - low


def _of_term(piece: Cell, term: _Term) -> Real:
    """By parts. The polynomial is Q' + Q*exponent' + left, and Phi's derivative has one factor Phi less."""
    cell, t, (c, a, b) = piece.base, piece.variable, term.exponent
    if not term.phis and a == 0 and b == 0:
        return _rational(piece, term.factor) * irrationals.exp(c)
    if (curvature := cell.sign(b)) > 0:
        raise NoClosedForm
    entries = polynomial_of(term.factor, t)
    q: list[Real] = [0] * (len(entries) + 2)
    if curvature:
        for n in range(len(entries) - 1, 0, -1):
            q[n - 1] = over(entries[n] - (n + 1) * q[n + 1] - a * q[n], 2 * b)
    elif cell.is_zero(a):
        q = [0, *(over(entry, n + 1) for n, entry in enumerate(entries))]
    else:
        for n in reversed(range(len(entries))):
            q[n] = over(entries[n] - (n + 1) * q[n + 1], a)
    smooth = horner(q, t.value) * irrationals.exp(horner(term.exponent, t.value))
    phis: Real = math.prod(atom.value**power for atom, power in term.phis.items())
    found = _between(piece, smooth * phis)
    found -= total(_of_term(piece, later) for later in _terms(piece, smooth * derivative(phis, t)))
    if not curvature or (left := entries[0] - q[1] - a * q[0]) == 0:
        return found
    mean, variance = over(a, -2 * b), over(1, -2 * b)
    mass = irrationals.exp(c + a * mean * _HALF) * irrationals.sqrt(cell, variance) * irrationals.sqrt(cell, 2 * PI)
    return found + left * mass * _normal_average(piece, term.phis, mean, variance)


def _normal_average(piece: Cell, phis: dict[irrationals.NormalCdf, int], mean: Real, variance: Real) -> Real:
    """The integral of a product of powers of Phi against a normal density."""
    cell, t, deviation = piece.base, piece.variable, irrationals.sqrt(piece.base, variance)

    def cdf(end: Extended) -> Real:
        return int(end > 0) if isinstance(end, float) else irrationals.normal_cdf(over(end - mean, deviation))

    low, high = map(cdf, piece.interval[:2])
    if not phis:
        return high - low
    (atom, power), *others = phis.items()
    constant, slope = polynomial_of(atom.argument, t)
    if others or not (direction := cell.sign(slope)):
        raise NoClosedForm
    offset, spread = mean + over(constant, slope), over(1, slope * slope)
    if power == 1 and len(infinite_ends(piece)) == 2:
        # The chance that one normal variable is below another.
        return irrationals.normal_cdf(over(direction * offset, irrationals.sqrt(cell, variance + spread)))
    if offset != 0 or spread != variance:
        raise NoClosedForm
    low, high = (low, high) if direction > 0 else (1 - high, 1 - low)
    return over(integer_power(high, power + 1) - integer_power(low, power + 1), power + 1)


def _rational(piece: Cell, value: Real) -> Real:
    cell, t = piece.base, piece.variable
    entries, poles = partial_fractions(cell, value, t)
    found = _between(piece, horner([0, *(over(entry, n + 1) for n, entry in enumerate(entries))], t.value))
    for place, order, coefficient in poles:
        for end, sign in zip(piece.interval[:2], (-1, 1), strict=True):
            if isinstance(end, float):
                continue
            if cell.is_zero(end - place):
                raise NoClosedForm if cell.is_zero(coefficient) else divergent_integral()
            if order == 1:
                found += sign * coefficient * irrationals.log(cell, cell.absolute(end - place))
            else:
                found += sign * over(coefficient, (1 - order) * integer_power(end - place, order - 1))
    return found


def _arcsine(piece: Cell, value: Real) -> Real | None:
    """A polynomial over the square root of a quadratic, between its zeros: the beta integrals of half-integers."""
    cell, t, (low, high, *_) = piece.base, piece.variable, piece.interval
    radical = next((s for s in symbols_of([value]) if isinstance(s, Radical) and t in s.variables), None)
    if radical is None or isinstance(low, float) or isinstance(high, float):
        return None
    try:
        (scale,) = polynomial_of(over(radical.argument, (t.value - low) * (high - t.value)), t, 0)
        entries = polynomial_of(value * radical.value, t)
    except NoClosedForm:
        return None
    shifted = polynomial_of(horner(entries, low + (high - low) * t.value), t)
    moments = (entry * fmpq(math.comb(2 * n, n), 4**n) for n, entry in enumerate(shifted))
    return over(PI * total(moments), irrationals.sqrt(cell, scale))


def _with_radicals_joined(cell: Cell, value: Real) -> Real:
    """sqrt(u)*sqrt(v) as sqrt(u*v), so that the normalising constants of symbolic variances cancel."""
    above, below = parts(value)
    radicals = [s for s in symbols_of([above]) if isinstance(s, irrationals.Radical) and _is_varying_radical(s)]
    if len(radicals) < 2:
        return value
    terms = (
        rest
        * irrationals.sqrt(cell, math.prod(integer_power(r.argument, n) for r, n in zip(radicals, powers, strict=True)))
        for powers, rest in by_monomial(above, radicals).items()
    )
    return over(total(terms), below)


def _is_varying_radical(symbol: Symbol) -> bool:
    return isinstance(symbol, Radical) and bool(symbol.variables)
