"""The sign of a value on a cell: settled, or else the pieces of a fibre on which it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from operator import or_
from typing import TypeAlias

from flint import fmpq

from lpsym.algebra import bernstein, boxes, transcendental
from lpsym.algebra.atoms import Radical, factors_with_exponentials, sqrt
from lpsym.algebra.cells import Cell, Extended, Fibre, Split, between, group_with
from lpsym.algebra.constants import constant_sign, enclosure, ends, is_algebraic, norm
from lpsym.algebra.enclosed import EFFORTS, Enclosed, enclosed_in
from lpsym.algebra.errors import Undecided
from lpsym.algebra.inverses import inverted
from lpsym.algebra.rationals import Rational, simplest_between
from lpsym.algebra.roots import root_bound, sign_table
from lpsym.algebra.symbolic import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Real,
    Symbol,
    Symbolic,
    coefficients,
    degree_in,
    dense,
    is_polynomial_in,
    over,
    parts,
    variables_of,
)

Pieces: TypeAlias = list[tuple[Fibre, int]]
"""A fibre cut from left to right, with the signs that a value may have on each piece."""
Method: TypeAlias = Callable[[Cell, Symbolic, tuple[int, ...]], int]


def settle(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """`Cell.settle` for a value that has the cell's last variable, or an enclosed number."""
    if value.denominator is not None:
        above, below = parts(value)
        return cell.settle(above * cell.weak_sign(below), groups)
    if (enclosed := enclosed_in(value)) and degree_in(value, enclosed[0]) == 1 and len(enclosed) == 1:
        return _between_bounds(cell, value, enclosed[0], groups)
    if not cell.depth:
        return group_with(constant_sign(value), groups)
    if value.symbols == (cell.variable,):
        return _choose(cell, _pieces(cell, value), groups)
    if (found := group_of(_by_terms(cell, value), groups)) is not None:
        return found
    varying = [symbol for symbol in value.symbols if cell.variable in symbol.variables]
    # Squaring is no help against other atoms, unless they are under the root.
    others = transcendental.transcendental_in(value, cell.variable)
    if isinstance(varying[0], Radical) and others[:1] in ([], varying[:1]):
        return cell.settle(_without(cell, value, varying[0]), groups)
    content, found_factors = factors_with_exponentials(value)
    if len(found_factors) == 1 and found_factors[0][1] == 1:
        return _settle_irreducible(cell, value, groups)
    return _settle_product(cell, content, found_factors, groups)


def _between_bounds(cell: Cell, value: Symbolic, unknown: Enclosed, groups: tuple[int, ...]) -> int:
    """A value that is linear in an enclosed one lies between what it is at the two bounds."""
    constant, slope = coefficients(value, unknown)
    known = ANY_SIGN
    if not isinstance(slope, Symbolic) or known_signs(cell, slope) in (NEGATIVE, POSITIVE):
        known = times(mask(cell.sign(slope)), unknown.signs_beyond(over(-constant, slope)))
    if (position := group_of(known, groups)) is not None:
        return position
    for effort in range(EFFORTS):
        signs = 0
        for bound in unknown.bounds(effort):
            signs |= known_signs(cell, constant + slope * bound)
        if (position := group_of(known & (ANY_SIGN if signs & NONZERO == NONZERO else signs), groups)) is not None:
            return position
    if not cell.depth:
        return group_with(constant_sign(value), groups)
    raise Undecided("a value is known only by bounds, and they are too far apart to settle this")


def group_of(signs: int, groups: tuple[int, ...]) -> int | None:
    return next((position for position, group in enumerate(groups) if signs & group == signs), None)


def mask(sign: int) -> int:
    return 1 << (sign + 1)


@cache
def times(left: int, right: int) -> int:
    """The signs that a product may have."""
    products = (mask(a * b) for a in (-1, 0, 1) for b in (-1, 0, 1) if left & mask(a) and right & mask(b))
    return reduce(or_, products)


def _raised(signs: int, power: int) -> int:
    return signs if power % 2 else (signs & ZERO) | (POSITIVE if signs & ~ZERO else 0)


def known_signs(cell: Cell, value: Real) -> int:
    """The signs that a value may have, as far as that is found with no cut of the cell."""
    for signs in (POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE) if value != 0 else (ZERO,):
        try:
            if cell.holds(value, signs):
                return signs
        except (Split, Undecided):
            continue
    return ANY_SIGN


def _by_terms(cell: Cell, polynomial: Symbolic) -> int:
    """The signs of a sum whose terms agree."""
    signs = [_symbol_signs(cell, symbol) for symbol in polynomial.symbols]
    seen, strict = 0, False
    for powers, coefficient in polynomial.numerator.terms():
        term = POSITIVE if coefficient > 0 else NEGATIVE
        for own, power in zip(signs, powers, strict=True):
            term = times(term, _raised(own, power)) if power else term
        seen, strict = seen | term, strict or not term & ZERO
        if seen & POSITIVE and seen & NEGATIVE:
            return ANY_SIGN
    return seen & ~ZERO if strict else seen


def _symbol_signs(cell: Cell, symbol: Symbol) -> int:
    return known_signs(cell, symbol.value) if symbol in symbol.variables else symbol.signs


def _without(cell: Cell, value: Symbolic, radical: Radical) -> Real:
    """a + b*sqrt(u) has the sign of a*|a| + b*|b|*u."""
    a, b = coefficients(value, radical)
    return a * cell.absolute(a) + b * cell.absolute(b) * radical.argument


def _settle_product(cell: Cell, content: fmpq, found: list[tuple[Real, int]], groups: tuple[int, ...]) -> int:
    # Zeros of single factors often do not matter, and cutting them all out would multiply the cells.
    signs = [known_signs(cell, factor) for factor, _ in found]
    while True:
        product = reduce(times, map(_raised, signs, (power for _, power in found)), mask(cell.sign(content)))
        if (position := group_of(product, groups)) is not None:
            return position
        loose = [n for n, own in enumerate(signs) if own not in (NEGATIVE, ZERO, POSITIVE)]
        n = max(loose, key=lambda n: (found[n][1] % 2 == 1 and signs[n] == ANY_SIGN, -n))
        if signs[n] == ANY_SIGN and found[n][1] % 2:
            signs[n] = NONNEGATIVE if cell.weak_sign(found[n][0]) > 0 else NONPOSITIVE
        else:
            signs[n] = mask(cell.sign(found[n][0]))


def _settle_irreducible(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """By the first method that can tell. The points that the others found go with a failure."""
    failures: list[Undecided] = []
    for method in _methods(cell, value):
        try:
            return method(cell, value, groups)
        except Undecided as failure:
            failures.append(failure)
    failures[-1].candidates = [point for failure in failures for point in failure.candidates]
    raise failures[-1]


def _methods(cell: Cell, value: Symbolic) -> list[Method]:
    degree, alone = degree_in(value, cell.variable), len(variables_of(value)) == 1
    if not is_polynomial_in(value, cell.variable):
        if (simpler := inverted(cell, value)) is not None:
            return [lambda cell, _, groups: cell.settle(simpler, groups)]
        return [_by_derivatives] if alone else [_by_balls, _by_derivatives]
    if degree == 1 or (alone and (degree == 2 or is_algebraic(value))):
        return [_by_roots]
    if alone:
        return [_by_derivatives]
    if degree == 2:
        return [partial(bernstein.settle, thorough=False), _by_roots]
    atoms = [symbol for symbol in value.symbols if symbol not in symbol.variables]
    if not atoms:
        return [partial(bernstein.settle, thorough=True)]
    if isinstance(radical := atoms[0], Radical):
        return [_by_balls, lambda cell, _, groups: cell.settle(_without(cell, value, radical), groups)]
    return [_by_balls, _by_derivatives]


def _by_roots(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    return _choose(cell, _pieces(cell, value), groups)


def _by_balls(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    return group_with(boxes.strict_sign(cell, value), groups)


def _by_derivatives(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    table = cell.remember(("roots", value), lambda: transcendental.sign_table(cell, value))
    return _choose(cell, _clipped(cell, *table), groups)


def _choose(cell: Cell, pieces: Pieces, groups: tuple[int, ...]) -> int:
    """The group that fits the whole fibre. If none does, cut it into as few pieces as will do."""
    merged: Pieces = []
    for fibre, signs in pieces:
        if merged and group_of(merged[-1][1] | signs, groups) is not None:
            last, seen = merged.pop()
            fibre, signs = Fibre(last.low, fibre.high, last.low_closed, fibre.high_closed), seen | signs
        merged.append((fibre, signs))
    position = group_of(merged[0][1], groups)
    if len(merged) > 1 or position is None:
        raise Split(cell.variable, [fibre for fibre, _ in merged])
    return position


def _pieces(cell: Cell, polynomial: Symbolic) -> Pieces:
    """For a polynomial in the last variable."""
    if polynomial.symbols == (cell.variable,):
        return _clipped(cell, *cell.remember(("roots", polynomial), lambda: _rational_table(cell, polynomial)))
    entries = coefficients(polynomial, cell.variable)
    if len(entries) <= 3:
        return _clipped(cell, *_low_degree_table(cell.base, entries))
    candidates = norm(polynomial)
    if not isinstance(candidates, Symbolic):
        raise Undecided("a polynomial's algebraic coefficients hide its roots")
    roots, _ = _rational_table(cell, candidates)
    return sampled(cell, roots, lambda x: cell.base.sign(cell.base.substitute(polynomial, {cell.variable: x})))


def sampled(cell: Cell, roots: Sequence[Real], sign_at: Callable[[Real], int]) -> Pieces:
    """For a continuous function with no zeros on the fibre but among these increasing numbers."""
    return [
        (fibre, mask(sign_at(fibre.low if fibre.is_point else between(fibre.low, fibre.high))))  # type: ignore[arg-type]
        for fibre, _ in _clipped(cell, roots, [1] * (len(roots) + 1))
    ]


def _rational_table(cell: Cell, polynomial: Symbolic) -> tuple[list[Real], list[int]]:
    integral = dense(polynomial).numer()
    if integral.degree() == 1:
        return _low_degree_table(cell.base, [int(entry) for entry in integral.coeffs()])
    reach = root_bound(integral)
    low, high = _outer(cell.fibre.low, -1), _outer(cell.fibre.high, 1)
    low = min(-reach, high - 1 if high is not None else 0) if low is None else low
    return sign_table(integral, low, max(reach, low + 1) if high is None else high)


def _outer(end: Extended, direction: int) -> Rational | None:
    """A simple fraction at or a little beyond an end of a fibre, if the end is a number."""
    if isinstance(end, float) or variables_of(end):
        return None
    if not isinstance(end, Symbolic):
        return end
    edge = ends(enclosure(end, 64))[direction > 0]
    return simplest_between(*sorted((edge, edge + fmpq(direction, 1 << 16))))


def _low_degree_table(base: Cell, entries: Sequence[Real]) -> tuple[list[Real], list[int]]:
    """The roots and signs of a polynomial of degree at most 2, whose coefficients belong to the base."""
    sign = base.sign(entries[-1])
    if len(entries) == 1:
        return [], [sign]
    if sign == 0:
        return _low_degree_table(base, entries[:-1])
    if len(entries) == 2:
        return [over(-entries[0], entries[1])], [-sign, sign]
    c, b, a = entries
    centre, discriminant = over(-b, 2 * a), b * b - 4 * a * c
    spread = base.sign(discriminant)
    if spread <= 0:
        return ([centre], [sign, sign]) if spread == 0 else ([], [sign])
    radius = over(sqrt(base, discriminant), 2 * sign * a)
    return [centre - radius, centre + radius], [sign, -sign, sign]


def _clipped(cell: Cell, roots: Sequence[Real], signs: Sequence[int]) -> Pieces:
    """A table of roots and signs, cut down to the cell's fibre."""
    low, high, low_closed, high_closed = cell.fibre
    pieces: Pieces = []
    passed = 0
    for root in roots:
        after_low = cell.base.order(root, low)
        before_high = 1 if after_low <= 0 else cell.base.order(high, root)
        if before_high <= 0:
            at_high = before_high == 0 and high_closed
            pieces.append((Fibre(low, high, low_closed, high_closed and not at_high), mask(signs[passed])))
            return pieces + [(Fibre.at(high), ZERO)] * at_high  # type: ignore[arg-type]
        if after_low > 0:
            pieces += [(Fibre(low, root, low_closed), mask(signs[passed])), (Fibre.at(root), ZERO)]
            low, low_closed = root, False
        elif after_low == 0 and low_closed:
            pieces.append((Fibre.at(low), ZERO))  # type: ignore[arg-type]
            low_closed = False
        passed += 1
    return [*pieces, (Fibre(low, high, low_closed, high_closed), mask(signs[passed]))]
