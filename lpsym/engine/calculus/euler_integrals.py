"""Integrals that are complete or incomplete gamma and beta functions.

The integrand is a polynomial times one of L^a*exp(c*t), L^a*M^b and Q^a, with linear L and M and a quadratic Q.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from lpsym.engine.calculus.antiderivatives import divergent_integral
from lpsym.engine.calculus.partial_fractions import NoClosedForm, by_atoms, horner, polynomial_of
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Extended, between
from lpsym.engine.numbers.irrationals import Exponential, Logarithm, Radical
from lpsym.engine.numbers.special import HALF, Powers, Standard, beta_function, gamma
from lpsym.engine.numbers.symbolic import (
    POSITIVE,
    Real,
    Symbol,
    Symbolic,
    by_monomial,
    factors,
    integer_power,
    is_polynomial_in,
    over,
    parts,
    symbols_of,
    total,
    variables_of,
)

_ONE = Powers(1, {})


class _Diverges(NoClosedForm):
    """One term does. Another may cancel it."""


def euler_integral(piece: Cell, value: Real, weight: Powers = _ONE) -> Real:
    """Of the value times the weight, over the last variable of a cell. Raises NoClosedForm, or Undefined."""
    above, below = parts(value)
    terms = by_atoms(above, piece.variable)
    if weight is _ONE and not all(atoms for atoms, _ in terms):
        raise NoClosedForm  # Rational functions cancel best by their partial fractions.
    try:
        return total(_of_term(piece, _as_powers(piece, atoms, rest, below, weight)) for atoms, rest in terms)
    except _Diverges:
        if len(terms) > 1:
            raise
        raise divergent_integral() from None


def _as_powers(piece: Cell, atoms: dict[Symbol, int], polynomial: Real, below: Real, weight: Powers) -> Powers:
    """With a polynomial as the factor, and irreducible polynomials in the variable as the bases."""
    cell, t = piece.base, piece.variable
    middle = {t: between(*piece.interval[:2])}
    powers: dict[Real, Real] = {}
    factor, exponent = polynomial * weight.factor, weight.exponent

    def include(base: Real, power: Real) -> None:
        """The base has no zero inside the interval."""
        nonlocal factor, exponent
        above, divisor = parts(base)
        if t in variables_of(divisor):
            raise NoClosedForm
        for own, times in factors(above)[1] if isinstance(above, Symbolic) else ():
            if t in variables_of(own):
                if isinstance(atom := symbols_of([own])[0], Exponential | Radical) and own == atom.value:
                    base = over(base, integer_power(own, times))
                    include_atom(atom, times * power)
                    continue
                if not is_polynomial_in(own, t) or not (side := cell.sign(cell.substitute(own, middle))):
                    raise NoClosedForm
                powers[own * side] = powers.get(own * side, 0) + times * power
                base = over(base, integer_power(own * side, times))
        factor = factor * irrationals.power(cell, base, power)

    def include_atom(atom: Symbol, power: Real) -> None:
        nonlocal exponent
        if isinstance(atom, Radical):
            include(atom.argument, power * HALF)
        elif isinstance(atom, Exponential) and t not in variables_of(parts(atom.argument)[1]):
            logs = [s for s in symbols_of([atom.argument]) if isinstance(s, Logarithm) and t in s.variables]
            for degrees, times in by_monomial(atom.argument * power, logs).items():
                if not any(degrees):
                    exponent = exponent + times
                elif sum(degrees) > 1 or t in variables_of(times):
                    raise NoClosedForm
                else:
                    include(logs[degrees.index(1)].argument, times)
        else:
            raise NoClosedForm

    for base, power in (*weight.powers.items(), (below, -1)):
        include(base, power)
    for atom, power in atoms.items():
        include_atom(atom, power)
    for base in powers:
        while factor != 0 and is_polynomial_in(smaller := over(factor, base), t):
            factor, powers[base] = smaller, powers[base] + 1
    return Powers(factor, powers, exponent)


def _of_term(piece: Cell, term: Powers) -> Real:
    cell, t = piece.base, piece.variable
    constant, slope, *_ = *polynomial_of(term.exponent, t, 1), 0
    bases = [(polynomial_of(base, t, 2), power) for base, power in term.powers.items()]
    if term.factor == 0:
        return 0
    if any(cell.is_zero(entries[-1]) for entries, _ in bases):
        raise NoClosedForm
    match bases:
        case [([start, rise], power)] if slope != 0:
            integral = _gamma_kind(cell, over(-slope, rise))
            found = _along_line(piece, term.factor, start, rise, power, integral)
            return found * irrationals.exp(constant - over(slope * start, rise))
        case [([start, rise], power), ([other_start, other_rise], other_power)] if slope == 0:
            ratio = over(other_rise, rise)
            if cell.holds(offset := other_start - ratio * start, POSITIVE):
                integral = _beta_kind(cell, offset, ratio, other_power)
            elif cell.holds(-offset, POSITIVE):
                integral = _beta_kind(cell, over(-offset, ratio), over(1, ratio), power)
                start, rise, power = other_start, other_rise, other_power
            else:
                raise NoClosedForm
            return _along_line(piece, term.factor, start, rise, power, integral) * irrationals.exp(constant)
        case [([c, b, a], power)] if slope == 0 and cell.holds(least := c - over(b * b, 4 * a), POSITIVE):
            integral = _beta_kind(cell, least, a, power)
            return _about_centre(piece, term.factor, over(-b, 2 * a), integral) * irrationals.exp(constant)
    raise NoClosedForm


_Integral = Callable[[Real, Extended, Extended], Real]
"""Of u^(shape - 1) times the rest, from the shape and two ends that are in order and not negative."""


def _along_line(piece: Cell, polynomial: Real, start: Real, rise: Real, power: Real, integral: _Integral) -> Real:
    """In u = start + rise*t."""
    cell, t = piece.base, piece.variable
    side = cell.sign(rise)
    low, high = [math.inf if isinstance(end, float) else start + rise * end for end in piece.interval[:2]][::side]
    entries = polynomial_of(horner(polynomial_of(polynomial, t), over(t.value - start, rise)), t)
    terms = (entry * integral(power + k + 1, low, high) for k, entry in enumerate(entries) if entry != 0)
    return over(total(terms), rise * side)


def _about_centre(piece: Cell, polynomial: Real, centre: Real, integral: _Integral) -> Real:
    """In u = (t - centre)^2, on each side of the centre."""
    cell, t = piece.base, piece.variable
    entries = polynomial_of(horner(polynomial_of(polynomial, t), t.value + centre), t)

    def from_centre(end: Extended) -> Real:
        side, reach = cell.order(end, centre), math.inf if isinstance(end, float) else (end - centre) * (end - centre)
        present = [(k + 1, entry) for k, entry in enumerate(entries) if side and entry != 0]
        return total(entry * side**k * integral(k * HALF, 0, reach) for k, entry in present)

    low, high = piece.interval[:2]
    return (from_centre(high) - from_centre(low)) * HALF


def _require_positive(cell: Cell, shape: Real, is_reached: bool) -> None:
    if not cell.holds(shape, POSITIVE):
        raise _Diverges if is_reached else NoClosedForm


def _gamma_kind(cell: Cell, rate: Real) -> _Integral:
    """The rest is exp(-rate*u)."""
    if not cell.holds(rate, POSITIVE):
        raise NoClosedForm

    def integral(shape: Real, low: Extended, high: Extended) -> Real:
        _require_positive(cell, shape, low == 0)
        law = Standard("chi_squared", (2 * shape, 0))
        below, above = (law.cdf(cell, end if isinstance(end, float) else 2 * rate * end) for end in (low, high))
        return (above - below) * gamma(cell, shape) * irrationals.power(cell, rate, -shape)

    return integral


def _beta_kind(cell: Cell, offset: Real, ratio: Real, power: Real) -> _Integral:
    """The rest is (offset + ratio*u)^power, with a positive offset."""
    side = cell.sign(ratio)
    scale = over(offset, ratio * side)

    def share(end: Extended) -> Real:
        return 1 if isinstance(end, float) else over(end, end + scale if side > 0 else scale)

    def integral(shape: Real, low: Extended, high: Extended) -> Real:
        other = -shape - power if side > 0 else power + 1
        _require_positive(cell, shape, low == 0)
        _require_positive(cell, other, share(high) == 1)
        law = Standard("beta", (shape, other))
        whole = beta_function(shape, other) * irrationals.power(cell, scale, shape)
        return (law.cdf(cell, share(high)) - law.cdf(cell, share(low))) * whole * irrationals.power(cell, offset, power)

    return integral
