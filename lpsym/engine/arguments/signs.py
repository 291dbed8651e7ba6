"""Hints for the sign of a polynomial, and for a floor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, cast

from flint import fmpq

from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.estimates import changes_sign
from lpsym.engine.arguments.monotonicity import fewer_logarithms, hints, is_transcendental
from lpsym.engine.arguments.polynomials import Factors, conjugate, factors_of, in_powers_of, square_roots, youngest
from lpsym.engine.arguments.samples import sample_value
from lpsym.engine.arguments.whole_cuts import whole_part
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.balls import DEFAULT_BITS, ball, rational_bounds
from lpsym.kernel.bernstein import ANY_SIGN, Box
from lpsym.kernel.errors import Rejected, Unproved
from lpsym.kernel.formulas import (
    Formula,
    Number,
    Whole,
    coefficients,
    is_polynomial_in,
    over,
    product,
    reduced,
    slope,
    symbols_of,
    total,
    variables_of,
    whole_power,
    with_older,
    write,
)
from lpsym.kernel.rationals import read_numeral
from lpsym.kernel.signs import POSITIVE, by_hint, evident_signs, has_sign, on_box, signs
from lpsym.kernel.values import Remainder

_PRECISIONS = (128, 256, 1024, 4096)
_LOW_DEGREE = 3
"""Up to this degree, a zero at an end or a double one is likelier than a need to subdivide."""
_MOST_BOXES = 600
_DEEPEST = 120
_MOST_FLOORS = 100
_MOST_NESTED = 6
_MOST_TRIES = 12


def sign(question: Question, search: Search) -> Iterator[Hint]:
    """The first hint that says more than is evident, or none."""
    polynomial = cast(Formula, question.problem)
    yield from _first_useful(fewer_logarithms(polynomial), polynomial, search)
    has_functions = is_transcendental(polynomial)
    is_subdivided_first = polynomial.top.total_degree() > _LOW_DEGREE and not has_functions
    if variables_of(polynomial):
        if len(factors := factors_of(polynomial, irreducible=False)) > 2 or factors[1][1] > 1:
            yield _identity([factors])
        if is_subdivided_first:
            yield from _by_subdivision(polynomial)
    if has_functions and (factors := factors_of(polynomial, irreducible=True)) != [(1, 1), (polynomial, 1)]:
        # So its multiples share one search.
        yield _identity([factors])
    if has_functions and (not search.depth or (search.depth < _MOST_NESTED and search.tries < _MOST_TRIES)):
        yield from _first_useful(hints(polynomial), polynomial, search)
    for hint in _candidates(polynomial, search) if variables_of(polynomial) else _for_a_number(polynomial):
        with suppress(Rejected):
            if not evident_signs(polynomial) <= by_hint(polynomial, hint):
                yield hint
    if (
        variables_of(polynomial)
        and not is_subdivided_first
        and not (has_functions and (search.depth or changes_sign(polynomial)))
    ):
        yield from _by_subdivision(polynomial)
    yield {}


def _first_useful(offered: Iterable[Hint], polynomial: Formula, search: Search) -> list[Hint]:
    """Each asks for further signs, so the depth and the number of tries are counted."""
    search.depth += 1
    try:
        for hint in offered:
            search.tries = 0 if search.depth == 1 else search.tries + 1
            if search.tries > _MOST_TRIES:
                break
            with suppress(Unproved):
                if not evident_signs(polynomial) <= by_hint(polynomial, hint):
                    return [hint]
    finally:
        search.depth -= 1
    return []


def _by_subdivision(polynomial: Formula) -> Iterator[Hint]:
    if evident_signs(polynomial) == ANY_SIGN and (tree := _subdivision(polynomial, _has_one_sign)):
        yield {"subdivision": tree}


def _for_a_number(polynomial: Formula) -> Iterator[Hint]:
    yield {"bits": _PRECISIONS[0]}
    yield from _without_a_square_root(polynomial)
    yield from ({"bits": bits} for bits in _PRECISIONS[1:])


def _candidates(polynomial: Formula, search: Search) -> Iterator[Hint]:
    if len(factors := factors_of(polynomial, irreducible=True)) > 2:
        yield _identity([factors])
        return
    variable = youngest(polynomial)
    if is_polynomial_in(polynomial, variable):
        derivative = slope(polynomial, variable)
        if len(in_powers_of(polynomial, variable)) <= 3 or len(symbols_of(derivative)) < len(polynomial.symbols):
            yield {"monotone": True}
    has_irrational_end = any(isinstance(end, Formula) for end in (variable.interval.low, variable.interval.high))
    if polynomial.symbols == (variable,) and has_irrational_end:
        yield {"descartes": _subdivision(polynomial, lambda box: box.most_zeros() <= 1, is_signed=False)}
    yield from _without_a_square_root(polynomial)
    yield from _completed_square(polynomial)
    symbols = [symbol.value for symbol in polynomial.symbols]
    terms = coefficients(polynomial, polynomial.symbols).items()
    if len(terms) > 1 and len({has_sign(coefficient, POSITIVE) for _, coefficient in terms}) == 1:
        yield _identity([[(coefficient, 1), *zip(symbols, powers, strict=True)] for powers, coefficient in terms])
    for hint in search.from_engine("squares"):
        # A saved certificate may hold a malformed hint that the engine never needed.
        with suppress(KeyError, TypeError, ValueError):
            yield _sum_of_squares(polynomial, hint)


def _without_a_square_root(polynomial: Formula) -> Iterator[Hint]:
    """a + b*root is a sum of two terms of one sign, or else its conjugate is, and their product is free of the root."""
    root = next(square_roots(polynomial), None)
    if root is not None:
        a, b = in_powers_of(polynomial, root)
        agreement = {x * y for x in signs(a) for y in signs(b)}
        if -1 not in agreement:
            yield _identity([[(a, 1)], [(b, 1), (root.value, 1)]])
        elif 1 not in agreement:
            other = conjugate(polynomial, root)
            yield _identity([[(reduced(polynomial * other), 1)]], multiplier=other)


def _completed_square(polynomial: Formula) -> Iterator[Hint]:
    for symbol in polynomial.symbols:
        if len(powers := in_powers_of(polynomial, symbol)) == 3:
            c, b, a = powers
            yield _identity([[(2 * a * symbol.value + b, 2)], [(4 * a * c - b * b, 1)]], multiplier=4 * a)
            return


def _sum_of_squares(polynomial: Formula, hint: Any) -> Hint:
    """From the engine's search. The multiplier is whatever is left when the polynomial is divided out."""
    variables = {variable.name: variable for variable in with_older(variables_of(polynomial))}

    def distance(bound: str) -> Number:
        name, end = bound.split()
        x, interval = variables[name].value, variables[name].interval
        limit = interval.low if end == "low" else interval.high
        if isinstance(limit, float):
            raise KeyError(bound)
        return x - limit if end == "low" else limit - x

    def base(square: Any) -> Number:
        return total(read_numeral(c) * product(variables[name].value for name in names) for c, names in square)

    products: list[Factors] = [
        [(read_numeral(term["weight"]), 1), *((distance(x), 1) for x in term["bounds"]), (base(term["square"]), 2)]
        for term in hint["terms"]
    ]
    whole = total(product(whole_power(*power) for power in powers) for powers in products)
    return _identity(products, multiplier=over(whole, polynomial))


def _identity(products: Sequence[Factors], multiplier: Number = 1) -> Hint:
    written = [[[write(base), power] for base, power in factors if power] for factors in products]
    return {"sum": written} if multiplier == 1 else {"multiplier": write(multiplier), "sum": written}


def _has_one_sign(box: Box) -> bool:
    return box.signs() != ANY_SIGN


class _Hopeless(Exception):
    pass


def _subdivision(polynomial: Formula, is_done: Callable[[Box], bool], *, is_signed: bool = True) -> object:
    """Halves each box until it will do. The value at a corner is a coefficient, so two of them can end the search."""
    if (boxed := on_box(polynomial, DEFAULT_BITS)) is None:
        return None
    whole = boxed[0]
    axes = [axis for axis, name in enumerate(whole.names) if name and whole.degrees[axis] > 1]
    seen, boxes = set[bool](), count()

    def tree(box: Box, depth: int) -> object:
        seen.update(_corner_signs(box) if is_signed else ())
        if len(seen) > 1 or next(boxes) > _MOST_BOXES or depth > _DEEPEST:
            raise _Hopeless
        if is_done(box):
            return None
        if not axes:
            raise _Hopeless
        axis = axes[depth % len(axes)]
        return [box.names[axis], "1/2", *(tree(half, depth + 1) for half in box.halves(axis, fmpq(1, 2)))]

    try:
        return tree(whole, 0)
    except _Hopeless:
        return None


def _corner_signs(box: Box) -> Iterable[bool]:
    for exponents, coefficient in box.coefficients.items():
        if all(exponent in (0, degree) for exponent, degree in zip(exponents, box.degrees, strict=True)):
            yield coefficient > 0


def floor(question: Question, _: object) -> Iterator[Hint]:
    """The floor at one point. Where it is another elsewhere, the kernel's check asks for a cut."""
    x = question.problem
    if not isinstance(x, Formula) or any(isinstance(variable, Remainder) for variable in variables_of(x)):
        return
    whole = whole_part(x)
    if variables_of(rest := x - whole) and not _is_bounded(rest):
        # It may need cuts without end.
        return
    for bits in (DEFAULT_BITS, _PRECISIONS[-1]):
        for bound in reversed(rational_bounds(sample_value(rest), bits) or ()):
            yield {"is": write(whole + int(bound.floor()))}


def _is_bounded(x: Number) -> bool:
    if ball(x, DEFAULT_BITS).is_finite():
        return True
    is_in_whole = any(isinstance(variable, Whole) for variable in variables_of(x))
    return is_in_whole and signs(_MOST_FLOORS - x) == signs(_MOST_FLOORS + x) == POSITIVE
