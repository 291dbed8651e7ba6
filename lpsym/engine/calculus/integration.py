"""Definite integrals, piece by piece: in closed form where there is one, and else as symbols that can be enclosed.

An integral is Lebesgue's. So single points do not matter, and it is undefined unless it converges absolutely.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import TypeVar

from flint import fmpq

from lpsym.engine.calculus.antiderivatives import closed_form, divergent_integral, infinite_ends
from lpsym.engine.calculus.euler_integrals import euler_integral
from lpsym.engine.calculus.partial_fractions import NoClosedForm, atoms_with, termwise
from lpsym.engine.calculus.quadrature import Quadrature, is_entire
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Composite, Extended, Interval, finite_end
from lpsym.engine.numbers.irrationals import Exponential, Logarithm, NormalCdf, NormalQuantile, Radical
from lpsym.engine.numbers.special import Cdf, unfolded
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    Variable,
    coefficients,
    degree_in,
    is_polynomial_in,
    over,
    parts,
    replaced,
    total,
    variables_of,
)
from lpsym.statements.errors import Undefined

_MOST_CHANGES = 3
"""Of the variable, one after another."""


class Integral(Quadrature):
    """At other values of its variables it is integrated afresh, since it may have a closed form there."""

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        def body(inner: Cell, t: Real) -> Real:
            found = inner.substitute(self.body, {**values, self.dummy: t})
            # A value is taken for a limit, and only domination makes it one.
            return found if self.steady and is_dominated(inner, found) else Composite.substitute(self, cell, values)

        low, high = (end if isinstance(end, float) else cell.substitute(end, values) for end in (self.low, self.high))
        if not isinstance(low, float) and not cell.order(low, high):
            # A range that closes on a pole may keep its mass, as that of 1/t from u to 2*u does.
            try:
                cell.substitute(self.body, {**values, self.dummy: low})
            except Undefined:
                return super().substitute(cell, values)
        return integrate(cell, self.dummy.name, low, high, body)


T = TypeVar("T")


def on_pieces(
    cell: Cell, name: Hashable, low: Extended, high: Extended, on_piece: Callable[[Cell, Real], T]
) -> list[tuple[Cell, T]]:
    """What `on_piece` gives on each interval that the range from low up to high has to be cut into."""
    whole = cell.extend(name, Interval(low, high))
    return list(filter(None, whole.pieces(lambda piece, t: None if piece is cell else (piece, on_piece(piece, t)))))


def integrate(
    cell: Cell, name: Hashable, low: Extended, high: Extended, integrand: Callable[[Cell, Real], Real], changes: int = 0
) -> Real:
    order = cell.order(high, low)
    start, end = (low, high) if order > 0 else (high, low)
    pieces = on_pieces(cell, name, start, end, integrand) if order else []
    return order * total(over_interval(piece, value, changes) for piece, value in pieces)


def over_interval(piece: Cell, value: Real, changes: int = 0) -> Real:
    """The integral over the last variable of one formula, which is defined inside the interval."""
    if value == 0:
        return 0
    try:
        return closed_form(piece, value)
    except NoClosedForm:
        if changes > _MOST_CHANGES:
            raise
    with suppress(NoClosedForm):
        return euler_integral(piece, value)
    found = atoms_with(value, piece.variable)
    # The area of t would need a cut at 0, and has no finite sum.
    areas = [atom for atom in found if isinstance(atom, Cdf) and atom.law.family != "student_t"]
    if areas and (basic := over(*replaced(value, {atom: unfolded(piece, atom.value) for atom in areas}))) != value:
        return over_interval(piece, basic, changes)
    is_gaussian = any(isinstance(atom, Exponential) and _degree(atom.argument, piece) == 2 for atom in found)
    low, high = (_is_singular(piece, value, end) for end in piece.interval[:2])
    # A fractional power at a singular end would be lost from sight in the new variable.
    has_power = (low or high) and any(isinstance(atom, Exponential) and _has_logarithm(atom, piece) for atom in found)
    lines = [atom.argument for atom in found if isinstance(atom, Radical) and _degree(atom.argument, piece) == 1]
    if lines and not (is_gaussian or has_power):
        return _by_root(piece, value, max(lines, key=lambda line: _vanishes_at_an_end(piece, line)), changes)
    for atom in found:
        if isinstance(atom, NormalQuantile) and _degree(atom.argument, piece) == 1:
            return _by_quantile(piece, value, atom, changes)
    return _off_to_infinity(piece, value, low, changes) if low or high else _enclosed(piece, value)


def _degree(value: Real, piece: Cell) -> float:
    return degree_in(value, piece.variable) if is_polynomial_in(value, piece.variable) else math.inf


def _vanishes_at_an_end(piece: Cell, line: Real) -> bool:
    """Plainly. Its root is then the better variable, since no other makes it smooth there."""
    constant, slope = coefficients(line, piece.variable)
    return any(not isinstance(end, float) and constant + slope * end == 0 for end in piece.interval[:2])


def _has_logarithm(atom: Exponential, piece: Cell) -> bool:
    return any(isinstance(part, Logarithm) for part in atoms_with(atom.argument, piece.variable))


def _is_singular(piece: Cell, value: Real, end: Extended) -> bool:
    try:
        if not isinstance(end, float) and not is_entire(value, piece.variable):
            piece.base.substitute(value, {piece.variable: end})
    except Undefined:
        return True
    return False


def _changed(
    piece: Cell, value: Real, low: Extended, high: Extended, change: Callable[[Real], tuple[Real, Real]], changes: int
) -> Real:
    """With a new variable u. `change` gives the old one and its derivative."""

    def integrand(inner: Cell, u: Real) -> Real:
        t, slope = change(u)
        return inner.substitute(value, {piece.variable: t}) * slope

    return integrate(piece.base, (piece.variable.name, changes), low, high, integrand, changes + 1)


def _by_root(piece: Cell, value: Real, radicand: Real, changes: int) -> Real:
    """With the square root of a linear function as the variable."""
    cell, (constant, slope) = piece.base, coefficients(radicand, piece.variable)
    if cell.is_zero(slope):
        raise NoClosedForm
    low, high = (
        math.inf if isinstance(x, float) else irrationals.sqrt(cell, constant + slope * x) for x in piece.interval[:2]
    )
    return _changed(piece, value, low, high, lambda u: (over(u * u - constant, slope), over(2 * u, slope)), changes)


def _by_quantile(piece: Cell, value: Real, quantile: NormalQuantile, changes: int) -> Real:
    """With the normal quantile of a linear function as the variable."""
    constant, slope = coefficients(quantile.argument, piece.variable)
    if piece.base.is_zero(slope):
        raise NoClosedForm

    def change(z: Real) -> tuple[Real, Real]:
        return over(irrationals.normal_cdf(z) - constant, slope), over(irrationals.normal_density(z), slope)

    low, high = (limit(piece, quantile.value, upper) for upper in (False, True))
    return _changed(piece, value, low, high, change, changes)


def _off_to_infinity(piece: Cell, value: Real, at_low: bool, changes: int) -> Real:
    """A singular end is moved to infinity, where growth is understood, by t = end + width*exp(-u)."""
    end, other = finite_end(piece.interval.end(upper=not at_low)), piece.interval.end(upper=at_low)
    inward = 1 if at_low else -1
    if isinstance(other, float):
        width: Real = inward
    else:
        width = (other - end) * (fmpq(1, 2) if _is_singular(piece, value, other) else 1)
    near = _changed(
        piece, value, 0, math.inf, lambda u: (end + width * irrationals.exp(-u), width * irrationals.exp(-u)), changes
    )
    return inward * (near + _changed(piece, value, end + width, other, lambda u: (u, 1), changes))


def _enclosed(piece: Cell, value: Real) -> Real:
    t, ends = piece.variable, infinite_ends(piece)

    def converges(body: Real) -> bool:
        return all(end.converges(body) for end in ends)

    def of_core(core: Real) -> Real:
        try:
            return closed_form(piece, core)
        except NoClosedForm:
            others = variables_of(core) - {t}
            steady = all(_is_smooth(piece, core, other) for other in others) and is_dominated(piece, core)
            return Integral.of(core, t, piece.interval.low, piece.interval.high, steady)

    if not converges(value):
        raise divergent_integral()
    return total(factor * of_core(core) for factor, core in termwise(value, t, converges))


def _is_smooth(piece: Cell, core: Real, other: Variable) -> bool:
    """Whether another variable enters one term, and only through exp, Phi or a finite integral of polynomials in t."""
    (above, below), t = parts(core), piece.variable
    shared = [atom for atom in atoms_with(above, t) if other in atom.variables]

    def is_tame(atom: Symbol) -> bool:
        if not isinstance(atom, Exponential | NormalCdf):
            # It may vanish in the limit, and so hide a pole that an end moves to.
            is_bounded = is_entire(core, t) or not any(map(variables_of, piece.interval[:2]))
            return is_bounded and is_entire(atom.value, t) and is_entire(atom.value, other)
        # The slope of Phi doubles the degree, which matters unless the rest dominates it at every value.
        most = 1 if isinstance(atom, NormalCdf) and len(shared) > 1 else 2
        degree = _degree(atom.argument, piece)
        return degree < math.inf and (degree <= most or not infinite_ends(piece) or _has_fixed_lead(piece, core, atom))

    is_one_term = not isinstance(above, Symbolic) or len(above.numerator) == 1
    return other not in variables_of(below) and is_one_term and all(map(is_tame, shared))


def _has_fixed_lead(piece: Cell, core: Real, atom: Exponential | NormalCdf) -> bool:
    """If the lead could vanish or be cancelled, exp(-t + a*t^2 - a^3*t^3) would keep a hump that runs off."""
    t = piece.variable
    lead = coefficients(atom.argument, t)[-1]
    if variables_of(lead) or piece.base.is_zero(lead):
        return False
    rest = over(core, atom.value) * irrationals.exp(-t.value * t.value)
    return isinstance(atom, NormalCdf) or (is_dominated(piece, atom.value) and is_dominated(piece, rest))


def is_dominated(piece: Cell, value: Real) -> bool:
    return all(end.falls_fast(value) for end in infinite_ends(piece))
