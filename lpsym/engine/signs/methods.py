"""The sign of a value on a cell: settled, or else the pieces of an interval on which it is."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial, reduce
from operator import or_
from typing import TypeAlias

from flint import fmpq

from lpsym.engine.advice import Advice, Advisor
from lpsym.engine.numbers.balls import enclosure, ends
from lpsym.engine.numbers.cells import LINE, Cell, Interval, Split, between, group_with
from lpsym.engine.numbers.constants import accurate_ball, constant_sign, is_algebraic
from lpsym.engine.numbers.enclosed import EFFORTS, Enclosed, enclosed_in
from lpsym.engine.numbers.irrationals import Radical, factors_with_exponentials, with_like_radicals_merged
from lpsym.engine.numbers.related import Related
from lpsym.engine.numbers.special import Cdf, specials_in, unfolded
from lpsym.engine.numbers.symbolic import (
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
    is_polynomial_in,
    is_rational_polynomial,
    over,
    parts,
    quotient,
    replaced,
    symbols_of,
    variables_of,
)
from lpsym.engine.signs import bernstein, boxes, monotone, transcendental
from lpsym.engine.signs.cutting import choose, clipped, group_of, mask, polynomial_pieces
from lpsym.engine.signs.inverses import inverted
from lpsym.engine.signs.special_functions import inverted_special, without_special_functions
from lpsym.engine.signs.squares import hinted_signs, quadratic_signs
from lpsym.engine.signs.vertices import signs_by_vertices
from lpsym.statements.errors import Rejected, Undecided, Undefined

Method: TypeAlias = Callable[[Cell, Symbolic, tuple[int, ...]], int]

_MOST_CUT_VARIABLES = 8
"""Cuts through a cell along a polynomial in more variables would make too many pieces."""
_MOST_NORM = 400


def root_cell(advisor: Advisor = lambda *_: ()) -> Cell:
    """The cell with no variable, from which all others are made. By default it gets no hints."""
    return SignedCell(Advice(advisor))


class SignedCell(Cell):
    """A cell that finds signs by the methods of this module."""

    def settle(self, value: Real, groups: tuple[int, ...]) -> int:
        if not isinstance(value, Symbolic) or not ((variables := variables_of(value)) or enclosed_in(value)):
            return group_with(_sign_of_number(self.root, value), groups)
        cell = self.holding(variables)
        if doubt := cell.memory.get((value, groups, Undecided)):
            raise doubt
        try:
            return cell.remember((value, groups), lambda: _settle(cell, value, groups))
        except Undecided as doubt:
            cell.memory[value, groups, Undecided], doubt.question = doubt, (cell, value)
            raise

    def floor(self, value: Real) -> int:
        if not isinstance(value, Symbolic):
            return int(fmpq(value).floor())
        cell = self.holding(variables_of(value))
        return cell.remember(("floor", value), lambda: _floor(cell, value))


def _sign_of_number(root: Cell, value: Real) -> int:
    try:
        return constant_sign(value)
    except Undecided:
        if (related := _related_in(value)) and related.signs_of(root, parts(value)[0]) == ZERO:
            return 0
        if (simpler := without_special_functions(root, value)) is None:
            raise
    return root.sign(simpler)


def _related_in(value: Real) -> Related | None:
    return next((symbol for symbol in symbols_of([value]) if isinstance(symbol, Related)), None)


def _floor(cell: Cell, value: Symbolic) -> int:
    sample = cell.root.substitute(value, cell.sample())
    size = ends(enclosure(sample, 64))[1].height_bits()
    whole = int(ends(accurate_ball(sample, 32 + size))[1].floor())
    if not cell.holds(value - whole, NONNEGATIVE):
        whole -= 1
    if cell.holds(value - whole, NONNEGATIVE) and cell.holds(value - whole - 1, NEGATIVE):
        return whole
    raise Undecided("a number is known to too few digits for its whole part to be found")


def _settle(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """`Cell.settle` for a value that has the cell's last variable, or an enclosed number."""
    if value.denominator is not None:
        above, below = parts(value)
        return cell.settle(above * cell.weak_sign(below), groups)
    if (enclosed := enclosed_in(value)) and degree_in(value, enclosed[0]) == 1 and len(enclosed) == 1:
        return _between_bounds(cell, value, enclosed[0], groups)
    if not cell.depth:
        return group_with(constant_sign(value), groups)
    if related := _related_in(value):
        if (found := group_of(related.signs_of(cell, value), groups)) is None:
            failure, free = Undecided(related.why_unsigned), [x.variable for x in cell.layers() if x.interval == LINE]
            failure.candidates = [dict.fromkeys(free, size) for size in (0, 10, 10**4)]
            raise failure
        return found
    if value.symbols == (cell.variable,):
        return choose(cell, polynomial_pieces(cell, value), groups)
    if (found := group_of(_by_terms(cell, value), groups)) is not None:
        return found
    if (merged := with_like_radicals_merged(value)) != value:
        return cell.settle(merged, groups)
    varying = [symbol for symbol in value.symbols if cell.variable in symbol.variables]
    # Squaring is no help against other atoms, unless they are under the root.
    others = transcendental.transcendental_in(value, cell.variable)
    if isinstance(varying[0], Radical) and others[:1] in ([], varying[:1]) and not _is_crowded(cell, value):
        return cell.settle(_without(cell, value, varying[0]), groups)
    content, found_factors = factors_with_exponentials(value)
    if len(found_factors) == 1 and found_factors[0][1] == 1:
        return _settle_irreducible(cell, value, groups)
    return _settle_product(cell, content, found_factors, groups)


def _is_crowded(cell: Cell, value: Symbolic) -> bool:
    """A function of one variable with many atoms. To remove one by algebra at least doubles the degree."""
    size = len(value.symbols)
    return len(variables_of(value)) == 1 and size > 3 and degree_in(value, cell.variable) << size > _MOST_NORM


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
    failure = Undecided("a value is known only by bounds, and they are too far apart to settle this")
    try:
        cell.settle(constant + slope * unknown.bounds(0)[0], groups)
    except Undecided as doubt:
        failure.candidates = doubt.candidates
    except Split as split:
        failure.candidates = [{split.variable: x} for x in map(_inside, split.pieces) if not variables_of(x)]
    raise failure


def _inside(piece: Interval) -> Real:
    return piece.low if piece.is_point else between(piece.low, piece.high)  # type: ignore[return-value]


@cache
def times(left: int, right: int) -> int:
    """The signs that a product may have."""
    products = (mask(a * b) for a in (-1, 0, 1) for b in (-1, 0, 1) if left & mask(a) and right & mask(b))
    return reduce(or_, products)


def _raised(signs: int, power: int) -> int:
    return signs if power % 2 else (signs & ZERO) | (POSITIVE if signs & ~ZERO else 0)


def known_signs(cell: Cell, value: Real) -> int:
    """The signs that a value may have, as far as that is found with no cut of the cell."""
    options = (POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE) if value != 0 else (ZERO,)
    return next((signs for signs in options if is_known(cell, value, signs)), ANY_SIGN)


def is_known(cell: Cell, value: Real, signs: int) -> bool:
    """Whether a value is shown, with no cut of the cell, to have these signs only."""
    try:
        return cell.holds(value, signs)
    except (Split, Undecided):
        return False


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
    if symbol not in symbol.variables:
        return symbol.signs
    layer = cell.holding(symbol.variables)
    return layer.remember(("signs", layer.interval), lambda: known_signs(layer, symbol.value))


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
        # Bernstein's method fails with two points if it has met both signs.
        has_both_signs = failures and len(failures[-1].candidates) == 2
        if method in (_by_discriminant, _by_squares, _by_projection) and has_both_signs:
            continue
        cell.advice.pulse()
        try:
            return method(cell, value, groups)
        except Undecided as failure:
            failures.append(failure)
    reported = next((failure for failure in failures if isinstance(failure, Rejected)), failures[-1])
    reported.candidates = [point for failure in failures for point in failure.candidates]
    raise reported


def _methods(cell: Cell, value: Symbolic) -> list[Method]:
    degree, alone = degree_in(value, cell.variable), len(variables_of(value)) == 1
    if not is_polynomial_in(value, cell.variable):
        if (simpler := inverted(cell, value)) is not None or (simpler := inverted_special(cell, value)) is not None:
            return [lambda cell, _, groups: cell.settle(simpler, groups)]
        general: list[Method] = [_by_derivatives] if alone else [_by_balls, _by_derivatives, _along_another]
        if not any(specials_in(value)):
            return general
        return [_by_identities, _along_noncentrality, _by_order, *general, _by_unfolding]
    if alone:
        is_exact = is_algebraic(value) and not _is_crowded(cell, value)
        return [_by_roots] if degree <= 2 else [_by_roots, _by_derivatives] if is_exact else [_by_derivatives]
    if is_rational_polynomial(value):
        return _polynomial_methods(cell, value, degree)
    if degree <= 2:
        return [_by_roots]
    constant = next(symbol for symbol in value.symbols if symbol not in symbol.variables)
    methods: list[Method] = [_by_balls, _by_derivatives]
    if isinstance(constant, Radical):
        methods[1] = lambda cell, _, groups: cell.settle(_without(cell, value, constant), groups)
    if not constant.variables and degree_in(value, constant) == 1:
        rounded = Enclosed(lambda effort: ends(enclosure(constant.value, 64 << effort)))
        methods.insert(0, lambda cell, _, groups: cell.settle(replaced(value, {constant: rounded.value})[0], groups))
    return methods


def _polynomial_methods(cell: Cell, value: Symbolic, degree: int) -> list[Method]:
    """For several variables. Methods that make no cut go first."""
    size, total_degree = len(value.symbols), int(value.numerator.total_degree())
    is_bounded = not any(
        isinstance(end, float) for x in variables_of(value) for end in cell.holding(x.variables).interval
    )
    is_cut = size <= (_MOST_CUT_VARIABLES if total_degree > 1 else _MOST_CUT_VARIABLES - 2)
    is_small = total_degree <= 8 or not is_bounded
    quick, thorough = (partial(bernstein.settle, thorough=thorough) for thorough in (False, True))
    wanted: list[tuple[Method, bool]] = [
        (_by_quadratic, total_degree == 2),
        (_by_vertices, size > 2),
        (quick, degree == 2 or (degree > 2 and is_small)),
        (thorough, degree > 2 and not is_small),
        (_by_discriminant, degree == 2 and size == 3 and total_degree <= 8),
        (_by_squares, degree > 2 or (degree == 2 and size > 2 and total_degree > 2)),
        (thorough, degree > 2 and is_small),
        (_by_roots, degree <= 2 and is_cut),
        # A sum of many normal draws needs few cuts, since the draws have no ends to compare a root with.
        (_by_roots, total_degree == 1 and not is_cut and not is_bounded),
        (_by_cutting_off_zeros, degree <= 2 and not is_cut),
        (_by_projection, degree > 2 and size <= 3 and total_degree <= (12 if size == 2 else 4)),
    ]
    return [method for method, is_wanted in wanted if is_wanted]


def _group(signs: int, groups: tuple[int, ...]) -> int:
    if (position := group_of(signs, groups)) is None:
        raise Undecided("a polynomial in several variables keeps its sign, but its zeros were not found")
    return position


def _by_quadratic(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    return _group(quadratic_signs(value), groups)


def _by_discriminant(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """With no two real roots, a quadratic has the sign of its outer coefficients."""
    c, b, a = coefficients(value, cell.variable)
    spread = known_signs(cell.base, b * b - 4 * a * c)
    signs = ANY_SIGN if spread & POSITIVE else known_signs(cell.base, a + c)
    return _group(signs | spread & ZERO, groups)


def _by_vertices(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    return _group(signs_by_vertices(cell, value, partial(_by_terms, cell)), groups)


def _by_cutting_off_zeros(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """Only if it keeps its sign, since its zeros then make few cells."""
    signs_by_vertices(cell, value, partial(_by_terms, cell))
    return _by_roots(cell, value, groups)


def _by_squares(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    return _group(cell.remember(("squares", value), lambda: hinted_signs(cell, value)), groups)


def _by_roots(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    return choose(cell, polynomial_pieces(cell, value), groups)


def _by_projection(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """Where no root is double, infinite or at an end, every interval has as many roots as any one of them."""
    base, variable, polynomial = cell.base, cell.variable, value.numerator
    place = value.symbols.index(variable)
    resultant = quotient(value.symbols, polynomial.resultant(polynomial.derivative(place), place))
    at_ends = [base.substitute(value, {variable: end}) for end in cell.interval[:2] if not isinstance(end, float)]
    if all(map(base.sign, (resultant, *at_ends))):
        point = base.sample()
        low, high = (end if isinstance(end, float) else cell.root.substitute(end, point) for end in cell.interval[:2])
        line = cell.root.extend(_by_projection, Interval(low, high))
        signs = known_signs(line, line.substitute(value, {**point, variable: line.variable.value}))
        if signs in (NEGATIVE, POSITIVE):
            return _group(signs, groups)
    raise Undecided("a polynomial in several variables is zero along a curve of degree above 2")


def _by_balls(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    return group_with(boxes.strict_sign(cell, value), groups)


def _by_identities(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """Two special functions may be one in disguise, and a lone one may be a polynomial."""
    if len(value.symbols) > 1 and len(symbols_of([basic := unfolded(cell, value)])) < len(value.symbols):
        return cell.settle(basic, groups)
    raise Undecided("no identity of special functions applies")


def _by_order(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    table = cell.remember(("roots", value), lambda: monotone.sign_table(cell, value))
    return choose(cell, clipped(cell, *table), groups)


def _along_noncentrality(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """If the last variable enters only through one noncentrality, such as m/sqrt(v), that is made a variable itself."""
    varying = [symbol for symbol in value.symbols if cell.variable in symbol.variables]
    areas = [x for x in varying if isinstance(x, Cdf)]
    shifts = {x.law.noncentrality for x in areas}
    others = {variable for x in areas for part in (x.argument, *x.law.degrees) for variable in variables_of(part)}
    failure = Undecided("the sign does not depend on that of one noncentrality alone")
    if areas != varying or len(shifts) != 1 or cell.variable in others or len(variables_of(shift := shifts.pop())) < 2:
        raise failure

    def on_piece(piece: Cell, x: Real) -> int:
        images = {area: area.law.with_noncentrality(x).cdf(piece, area.argument) for area in areas}
        return groups[piece.settle(over(*replaced(value, images)), groups)]

    if not (side := cell.sign(shift)):
        raise failure
    half_line = Interval(0, math.inf) if side > 0 else Interval(-math.inf, 0)
    if (
        position := group_of(reduce(or_, cell.extend(_along_noncentrality, half_line).pieces(on_piece)), groups)
    ) is None:
        raise failure
    return position


def _by_unfolding(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    if (basic := unfolded(cell, value)) == value:
        raise Undecided("neither enclosures nor the order of a family settle the sign of a distribution function")
    return cell.settle(basic, groups)


def _by_derivatives(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    table = cell.remember(("roots", value), lambda: transcendental.sign_table(cell, value))
    return choose(cell, clipped(cell, *table), groups)


def _along_another(cell: Cell, value: Symbolic, groups: tuple[int, ...]) -> int:
    """With a copy of an earlier variable as the last one. The value then takes all that it took before, if not more."""
    layers = [layer for layer in cell.base.layers() if layer.variable in variables_of(value)]
    failure = Undecided("the sign of an irrational function of several variables is out of reach")
    if len(layers) > 1 or cell.variable.name is _along_another or transcendental.is_within_derivative():
        raise failure

    def on_piece(piece: Cell, x: Real) -> int:
        moved = piece.substitute(value, {layers[0].variable: x})
        return ZERO if moved == 0 else groups[piece.settle(moved, groups)]

    try:
        return _group(reduce(or_, cell.extend(_along_another, layers[0].interval).pieces(on_piece)), groups)
    except (Undefined, Undecided, Split):
        raise failure from None
