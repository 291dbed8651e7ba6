"""Where to cut a range of whole numbers: in two, or by remainders."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lpsym.engine.arguments.estimates import last_before_change
from lpsym.engine.arguments.polynomials import youngest, zeros
from lpsym.kernel.bernstein import Signs
from lpsym.kernel.errors import Beyond, Rejected
from lpsym.kernel.formulas import (
    Formula,
    Number,
    Raised,
    Variable,
    Whole,
    is_polynomial_in,
    monomials,
    polynomial,
    slope,
    symbols_of,
    total,
    variables_of,
    with_older,
)
from lpsym.kernel.functions import floor, is_whole
from lpsym.kernel.signs import NEGATIVE, NONNEGATIVE, POSITIVE, Unsettled, has_sign, signs
from lpsym.kernel.sums.series import Summed
from lpsym.kernel.values import Range

_LARGEST_MODULUS = 400
_LONGEST_LISTED = 300
_FIRST_FEW = 8
"""The numbers below this are taken singly where nothing else helps. With several variables, fewer are."""


class Cut(NamedTuple):
    variable: Variable
    point: Number
    """For a whole variable, the last number of the first part."""
    modulus: int = 0


class Periodic(Unsettled):
    """A number depends on the remainder of a whole variable."""

    def __init__(self, x: Formula, modulus: int) -> None:
        super().__init__(x)
        self.cut = Cut(youngest(x), 0, modulus)


def whole_part(x: Formula) -> Number:
    """The terms that are plainly whole. Raises Periodic if one is a fraction of such a term."""
    terms = [(c, term) for c, term in monomials(polynomial(x.symbols, x.top // x.bottom)) if is_whole(term)]
    fractions = [(int(c.denominator), term) for c, term in terms if c.denominator > 1 and isinstance(term, Formula)]
    if fractions and all(isinstance(symbol, Whole) for _, term in fractions for symbol in term.symbols):
        variable = youngest(total(term for _, term in fractions))
        modulus = math.lcm(*(denominator for denominator, term in fractions if variable in term.symbols))
        if modulus <= _LARGEST_MODULUS:
            raise Periodic(variable.value, modulus)
    return total(c * term for c, term in terms if c.denominator == 1 and isinstance(term, Formula))


def settle_bases(x: Number) -> None:
    """Raises Unsettled unless the sign of each power's base is known, and with it that of the power."""
    for symbol in symbols_of(x):
        if isinstance(symbol, Raised):
            if symbol.base == -1 and isinstance(symbol.exponent, Formula):
                raise Periodic(symbol.exponent, 2)
            has_sign(symbol.base, POSITIVE)


def at_zeros(x: Number, variable: Whole, wanted: Signs) -> Iterator[Cut]:
    """A zero that is whole goes with the side on which the question has the same answer, if there is one."""
    rises = signs(slope(x, variable)) if is_polynomial_in(x, variable) else frozenset()
    goes_right = len(rises) == 1 and (0 in wanted) == (rises <= wanted)
    if not is_polynomial_in(x, variable) and (last := last_before_change(x, variable)) is not None:
        yield Cut(variable, last)
    for zero in zeros(x, variable):
        if not _is_outside(variable, zero) and (below := _floor(zero)) is not None:
            places = [below] if below != zero else [below - 1, below] if goes_right else [below, below - 1]
            yield from (Cut(variable, place) for place in places if _divides(variable, place))


def _is_outside(variable: Whole, x: Number) -> bool:
    low, high = variable.interval.low, variable.interval.high
    is_below = not isinstance(low, float) and signs(x - low) == NEGATIVE
    return is_below or (not isinstance(high, float) and signs(x - high) == POSITIVE)


def _floor(x: Number) -> Number | None:
    try:
        return floor(x)
    except Unsettled:
        raise
    except (Beyond, Rejected):
        return None


def _divides(variable: Whole, place: Number) -> bool:
    return not (Range(variable.interval.low, place).is_empty or Range(place + 1, variable.interval.high).is_empty)


def has_open_sum(x: Number) -> bool:
    """Whether it has a sum with no closed form, whose terms depend on a variable."""
    return any(isinstance(each, Summed) and variables_of(each.summand) - {each.index} for each in symbols_of(x))


def other_cuts(x: Number) -> Iterator[Cut]:
    """What may help where no zero can be found: to know which powers grow, and to take some numbers singly."""
    has_real = not all(isinstance(variable, Whole) for variable in variables_of(x))
    if has_open_sum(x) or (has_real and isinstance(youngest(x), Whole) and is_polynomial_in(x, youngest(x))):
        # What is left after the first few would be no easier.
        return
    for symbol in symbols_of(x):
        if isinstance(symbol, Raised):
            has_sign(symbol.exponent, NONNEGATIVE)
            if signs(symbol.base - 1) >= NEGATIVE | POSITIVE:
                has_sign(symbol.base - 1, POSITIVE)
    variables = [each for each in with_older(variables_of(x)) if isinstance(each, Whole)]
    for variable in variables:
        low, high = variable.interval.low, variable.interval.high
        if isinstance(low, int) and isinstance(high, int) and high - low <= _LONGEST_LISTED:
            yield Cut(variable, (low + high) // 2)
    for variable in variables:
        with suppress(Unsettled):
            low = variable.interval.low
            if isinstance(low, int) and abs(low) < _FIRST_FEW // len(variables) ** 2 and _divides(variable, low):
                yield Cut(variable, low)
