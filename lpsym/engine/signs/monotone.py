"""Which way a value with distribution functions and quantiles moves, from the stochastic order of each family.

The degrees of freedom have no derivative here, so this is what shows that a sample size is the only root.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import combinations

from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Cell, Split, finite_end
from lpsym.engine.numbers.special import HALF, Cdf, OfStandard, Quantile, Standard, specials_in
from lpsym.engine.numbers.symbolic import (
    NEGATIVE,
    POSITIVE,
    Real,
    as_symbol,
    by_monomial,
    derivative,
    over,
    parts,
    replaced,
    variables_of,
)
from lpsym.engine.signs.inverses import only_zero
from lpsym.statements.errors import Undecided

_SHIFTS = {"chi_squared": (1, 1), "student_t": (0, 1), "fisher_f": (0, 0, 1), "beta": (1, -1)}
"""Whether the variable grows (1) or falls (-1) stochastically with each argument, or neither."""


def _unknown() -> Undecided:
    return Undecided("a function of distribution functions or quantiles is not known to be monotone")


def sign_table(cell: Cell, value: Real) -> tuple[list[Real], list[int]]:
    """As `roots.sign_table`, for a value that rises or falls strictly with the last variable."""
    inside = cell if cell.interval == cell.interval.interior else cell.narrowed(cell.interval.interior)
    if not (trend := _trend(inside, value)):
        raise _unknown()
    for upper, side in ((False, trend), (True, -trend)):
        try:
            order = cell.base.order(limit(inside, value * side, upper), 0)
        except Undecided:
            # The other end may settle it. If not, the zero is found only with a point on each side of it.
            if cell.interval.is_closed_at(upper) or variables_of(value) != {cell.variable}:
                raise
            continue
        if order == 0 and cell.interval.is_closed_at(upper):
            return [finite_end(cell.interval.end(upper))], [-trend, trend]
        if order >= 0:
            return [], [side]
    return [only_zero(inside, value * trend)], [-trend, trend]


def _sign(cell: Cell, value: Real) -> int:
    """If it is one and the same throughout."""
    try:
        if value == 0 or cell.holds(value, POSITIVE):
            return int(value != 0)
        if cell.holds(value, NEGATIVE):
            return -1
    except Split:
        pass
    raise _unknown()


def _agreed(trends: Iterable[int]) -> int:
    found = set(trends) - {0}
    if len(found) > 1:
        raise _unknown()
    return sum(found)


def _trend(cell: Cell, value: Real) -> int:
    """Strictly up, strictly down, or constant. Each term is a product of factors whose sizes all move one way."""
    t = cell.variable
    value = _with_two_sided_tests(cell, value)
    atoms = [atom for atom in specials_in(value) if isinstance(atom, OfStandard) and t in atom.variables]
    if not atoms:
        return _sign(cell, derivative(value, t))
    above, below = parts(value)
    if any(atom in atoms for atom in specials_in(below)):
        top, bottom = _sign(cell, above), _sign(cell, below)
        return top * bottom * _agreed([_trend(cell, above) * top, -_trend(cell, below) * bottom])

    def of_term(powers: tuple[int, ...], coefficient: Real) -> int:
        present = [(atom, power) for atom, power in zip(atoms, powers, strict=True) if power]
        if not present:
            return _trend(cell, coefficient)
        side = _sign(cell, coefficient)
        if t not in variables_of(coefficient) and sum(powers) == 1:
            return side * _of_atom(cell, present[0][0])
        signs = [_sign(cell, atom.value) for atom, _ in present]
        sizes = (sign * _of_atom(cell, atom) for sign, (atom, _) in zip(signs, present, strict=True))
        whole = side * math.prod(sign**power for sign, (_, power) in zip(signs, present, strict=True))
        return int(whole * _agreed([side * _trend(cell, coefficient), *sizes]))

    return _agreed(of_term(*term) for term in by_monomial(value, atoms).items())


def _of_atom(cell: Cell, atom: OfStandard) -> int:
    law, trends = atom.law, [_trend(cell, shape) for shape in atom.law.shapes]
    if isinstance(atom, Cdf) and law.noncentrality != 0 and _is_critical(cell, law, atom.argument):
        return -_of_power(cell, law, trends)
    shifts = list(_SHIFTS[law.family])
    if law.family == "student_t" and law.noncentrality == 0 and trends[0]:
        # |t| falls stochastically with its degrees of freedom (Ghosh, 1973).
        shifts[0] = -_sign(cell, atom.argument if isinstance(atom, Cdf) else atom.argument - HALF)
    if any(trend and not shift for trend, shift in zip(trends, shifts, strict=True)):
        raise _unknown()
    side = -1 if isinstance(atom, Cdf) else 1
    return _agreed([_trend(cell, atom.argument), *(side * a * b for a, b in zip(trends, shifts, strict=True))])


def _is_critical(cell: Cell, law: Standard, x: Real) -> bool:
    """Whether it is a quantile of the central distribution at a fixed level."""
    atom = as_symbol(x) or (as_symbol(-x) if law.family == "student_t" else None)
    is_quantile = isinstance(atom, Quantile) and atom.law == law.with_noncentrality(0)
    return is_quantile and cell.variable not in variables_of(atom.argument)  # type: ignore[union-attr]


def _of_power(cell: Cell, law: Standard, trends: list[int]) -> int:
    """At a fixed level, the power of a test grows with the noncentrality and with the degrees of freedom for error,
    and falls with those of the hypothesis (Das Gupta and Perlman, 1974; Ghosh, 1973).

    A one-sided t test with a negative noncentrality rejects less often as its degrees of freedom grow.
    """
    side = _sign(cell, law.noncentrality) if any(trends[:-1]) else 1
    effects = {"chi_squared": (-1, 1), "student_t": (side, 1), "fisher_f": (-1, 1, 1)}[law.family]
    return _agreed(trend * effect for trend, effect in zip(trends, effects, strict=True))


def _with_two_sided_tests(cell: Cell, value: Real) -> Real:
    """With P(-c < T <= c) as an area of F = T^2. Of the two tails alone, one falls as the other rises."""
    cdfs = [atom for atom in specials_in(value) if isinstance(atom, Cdf) and atom.law.family == "student_t"]
    for first, second in combinations(cdfs, 2):
        if first.law == second.law and first.argument == -second.argument:
            df, shift = first.law.shapes
            side, x = _sign(cell, first.argument), first.argument * first.argument
            critical = as_symbol(side * first.argument)
            if isinstance(critical, Quantile) and critical.law == Standard("student_t", (df, 0)):
                x = Quantile.of(Standard("fisher_f", (1, df, 0)), 2 * critical.argument - 1)
            inside = Cdf.of(Standard("fisher_f", (1, df, shift * shift)), x)
            joined = over(*replaced(value, {first: second.value + side * inside}))
            if second not in specials_in(joined):
                return _with_two_sided_tests(cell, joined)
    return value
