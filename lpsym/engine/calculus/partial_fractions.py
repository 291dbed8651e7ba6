"""A function of one variable taken apart, so that it can be summed or integrated term by term."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import fmpq_poly

from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.irrationals import Exponential, exp
from lpsym.engine.numbers.symbolic import (
    Real,
    Symbol,
    Symbolic,
    Variable,
    by_monomial,
    coefficients,
    degree_in,
    dense,
    derivative,
    factors,
    from_dense,
    integer_power,
    is_polynomial_in,
    over,
    parts,
    replaced,
    symbols_of,
    total,
    variables_of,
)
from lpsym.statements.errors import Undecided


class NoClosedForm(Undecided):
    """A sum or an integral is of no kind that has a formula. It may still be enclosed."""

    def __init__(self, message: str = "this sum or integral has no closed form that is within reach") -> None:
        super().__init__(message)


class Pole(NamedTuple):
    """coefficient / (t - place)^order."""

    place: Real
    order: int
    coefficient: Real


def atoms_with(value: Real, t: Variable) -> list[Symbol]:
    return [symbol for symbol in symbols_of([value]) if symbol is not t and t in symbol.variables]


def by_atoms(value: Real, t: Variable) -> list[tuple[dict[Symbol, int], Real]]:
    """The terms: each is a product of powers of atoms that have t, times a rational function of t."""
    above, below = parts(value)
    if atoms_with(below, t):
        raise NoClosedForm
    atoms = atoms_with(above, t)
    return [
        ({atom: power for atom, power in zip(atoms, powers, strict=True) if power}, over(rest, below))
        for powers, rest in by_monomial(above, atoms).items()
    ]


def polynomial_of(value: Real, t: Variable, most: float = math.inf) -> list[Real]:
    """The coefficients of a polynomial in t of at most this degree, from the constant term up."""
    if not is_polynomial_in(value, t) or degree_in(value, t) > most:
        raise NoClosedForm
    return coefficients(value, t)


def horner(entries: list[Real], x: Real) -> Real:
    result: Real = 0
    for entry in reversed(entries):
        result = result * x + entry
    return result


def partial_fractions(cell: Cell, value: Real, t: Variable) -> tuple[list[Real], list[Pole]]:
    """The polynomial part and the poles of a rational function of t, whose coefficients belong to the cell."""
    below, poles = parts(value)[1], []
    for factor, order in factors(below)[1] if isinstance(below, Symbolic) else ():
        constant, *slope = polynomial_of(factor, t, 1)
        if not slope:
            continue
        place = _ratio(cell, -constant, slope[0])
        regular = value * (t.value - place) ** order
        for lower in range(order):
            poles.append(Pole(place, order - lower, _ratio(cell, *replaced(regular, {t: place}))))
            regular = over(derivative(regular, t), lower + 1)
    principal = total(over(pole.coefficient, (t.value - pole.place) ** pole.order) for pole in poles)
    return polynomial_of(value - principal, t), [pole for pole in poles if pole.coefficient != 0]


def _ratio(cell: Cell, dividend: Real, divisor: Real) -> Real:
    if cell.is_zero(divisor):
        raise NoClosedForm
    return over(dividend, divisor)


def separated(value: Real, t: Variable) -> list[tuple[Real, Real]]:
    """Terms, each a factor free of t and a core. Cores are standard, so that equal integrals of them cancel."""
    above, below = parts(value)
    divisor: Real = 1
    for factor, power in factors(below)[1] if isinstance(below, Symbolic) else ():
        divisor = divisor * integer_power(factor, power if t in variables_of(factor) else 0)
    scale, atoms = over(divisor, below), atoms_with(above, t)
    found: dict[Real, Real] = {}
    for (degree, *powers), coefficient in by_monomial(above, [t, *atoms]).items():
        product: Real = 1
        for atom, power in zip(atoms, powers, strict=True):
            shift = _free_part(atom.argument, t) * power if isinstance(atom, Exponential) else 0
            product, coefficient = product * atom.value**power * exp(-shift), coefficient * exp(shift)
        for share, fraction in _standard_fractions(degree, divisor, t):
            found[product * fraction] = found.get(product * fraction, 0) + scale * coefficient * share
    return [(factor, core) for core, factor in found.items() if factor != 0]


def termwise(value: Real, t: Variable, converges: Callable[[Real], bool]) -> list[tuple[Real, Real]]:
    """The separated terms of a value if each converges, and else the value whole."""
    terms = separated(value, t)
    try:
        return terms if all(converges(core) for _, core in terms) else [(1, value)]
    except Undecided:
        return [(1, value)]


def _free_part(value: Real, t: Variable) -> Real:
    if t in variables_of(parts(value)[1]):
        return 0
    symbols = [t, *atoms_with(value, t)]
    return by_monomial(value, symbols).get((0,) * len(symbols), 0)


def _standard_fractions(degree: int, divisor: Real, t: Variable) -> Iterator[tuple[Real, Real]]:
    """t^degree/divisor by multiples of t^i/f^n, where f is 1, or is irreducible and of a degree above i."""
    if symbols_of([divisor]) != (t,):
        # With other symbols in the divisor, only the polynomial part is taken out.
        entries, left = coefficients(divisor, t) if is_polynomial_in(divisor, t) else [], t.value**degree
        while entries and not isinstance(entries[-1], Symbolic) and left != 0:
            if (excess := degree_in(left, t) - len(entries) + 1) < 0:
                break
            share = over(coefficients(left, t)[-1], entries[-1])
            left -= share * t.value**excess * divisor
            yield share, t.value**excess
        yield from ((share, over(t.value**i, divisor)) for (i,), share in by_monomial(left, [t]).items())
        return
    whole, monomial = dense(divisor), fmpq_poly([0] * degree + [1])
    numerators: list[tuple[fmpq_poly, Real]] = [(monomial // whole, 1)]
    for factor, power in whole.factor()[1]:
        modulus = factor**power
        rest = monomial * (whole // modulus).xgcd(modulus)[1] % modulus
        for n in range(power, 0, -1):
            numerators.append((rest % factor, from_dense(factor**n, t)))
            rest //= factor
    for numerator, below in numerators:
        yield from ((entry, over(t.value**i, below)) for i, entry in enumerate(numerator.coeffs()) if entry)
