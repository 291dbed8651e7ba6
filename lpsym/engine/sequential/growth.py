"""How fast an integrand can grow with the length of a path."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import POSITIVE, Real, Symbol, by_monomial, over, parts
from lpsym.engine.sequential.boundaries import Branch, LongPaths
from lpsym.engine.sequential.linear_conditions import dot, multiple
from lpsym.statements.errors import Undecided


class Growth(NamedTuple):
    """A value lies between low * n^degree and high * n^degree, where n is the length."""

    low: Real
    high: Real
    degree: int


def _out_of_reach() -> Undecided:
    return Undecided("with no horizon, no bound was found for this value on long samples")


def _hull(cell: Cell, numbers: Sequence[Real], degree: int) -> Growth:
    low = high = numbers[0]
    for number in numbers[1:]:
        low = low if cell.weak_sign(number - low) > 0 else number
        high = high if cell.weak_sign(high - number) > 0 else number
    return Growth(low, high, degree)


def growth(paths: LongPaths, branches: Sequence[Branch[Real]]) -> Growth:
    """Of the values on all these branches. The degree is not negative."""
    found = [_of_quotient(paths, branch) for branch in branches] or [Growth(0, 0, 0)]
    degree = max(0, *(own.degree for own in found))
    ends = [end * fmpq(1, paths.start ** (degree - own.degree)) for own in found for end in own[:2]]
    return _hull(paths.cell, ends + [0] * any(own.degree < degree for own in found), degree)


def _of_quotient(paths: LongPaths, branch: Branch[Real]) -> Growth:
    if not branch.counts.occur_in(branch.value):
        return Growth(branch.value, branch.value, 0)
    above, below = (_of_polynomial(paths, branch, part) for part in parts(branch.value))
    if not paths.cell.holds(below.low * below.high, POSITIVE):
        raise _out_of_reach()
    return _hull(paths.cell, [over(a, b) for a in above[:2] for b in below[:2]], above.degree - below.degree)


def _of_polynomial(paths: LongPaths, branch: Branch[Real], polynomial: Real) -> Growth:
    """Term by term: no count is above the length."""
    counts = branch.counts
    others = [symbol for symbol in counts.symbols_in(polynomial) if symbol not in counts.variables]
    ceilings, size = [_ceiling(paths, branch, symbol) for symbol in others], len(counts.variables)
    terms = by_monomial(counts.in_coordinates(polynomial), [*counts.variables, *others])
    degree = max(sum(powers[:size]) for powers in terms)
    ends: list[Real] = [0, 0]
    for powers, coefficient in terms.items():
        if powers[0] == degree and not any(powers[1:]):
            ends = [end + coefficient for end in ends]
            continue
        most = irrationals.exp(dot(powers[size:], ceilings)) * fmpq(1, paths.start ** (degree - sum(powers[:size])))
        ends[paths.cell.weak_sign(coefficient) > 0] += coefficient * most
    return Growth(ends[0], ends[1], degree)


def _ceiling(paths: LongPaths, branch: Branch[Real], symbol: Symbol) -> Real:
    """For the exponent of a power of the height, such as a likelihood ratio."""
    form = branch.counts.linear(symbol.argument) if isinstance(symbol, irrationals.Exponential) else None
    if form is None:
        raise _out_of_reach()
    if paths.steps and (ratio := multiple(form.steps, paths.steps)) is not None:
        end = branch.heights.high if paths.cell.weak_sign(ratio) > 0 else branch.heights.low
        if not isinstance(end, float):
            return form.offset + ratio * end
    if all(paths.cell.weak_sign(-step) > 0 for step in form.steps):
        return form.offset
    raise _out_of_reach()
