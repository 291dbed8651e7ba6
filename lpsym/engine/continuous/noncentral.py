"""Means of functions of a noncentral chi variable, kept as symbols, and the two identities that relate them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, reduce
from itertools import starmap
from operator import or_

from flint import acb, arb

from lpsym.engine.calculus.quadrature import Dummy, Quadrature
from lpsym.engine.continuous.formulas import Applied, Chi, Random, among, mapped, root, slope, whole_part
from lpsym.engine.continuous.integrals import by_pieces, integrated, require_regular
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell, Composite, Extended
from lpsym.engine.numbers.related import Related
from lpsym.engine.numbers.special import HALF, Special, gamma, whole
from lpsym.engine.numbers.symbolic import (
    ANY_SIGN,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Real,
    Variable,
    ball,
    by_monomial,
    degree_in,
    over,
    parts,
    total,
    variables_of,
)
from lpsym.engine.signs.cutting import mask
from lpsym.engine.signs.methods import is_known, known_signs, root_cell
from lpsym.statements.errors import Undecided

_R = Chi(1)
"""The argument of each function, whatever its distribution."""


def noncentral_mean(cell: Cell, formula: Real, draw: Chi) -> Real:
    """Of a function of this draw, which must be known to have a finite mean."""
    return NoncentralMean.of(
        mapped(cell, formula, {draw: root(cell, draw.variance) * _R.value}), draw.df, draw.noncentrality
    )


def _central_mean(cell: Cell, function: Real, df: Real) -> Real:
    return integrated(cell, mapped(cell, function, {_R: Chi(df).value}))


class _WithBesselFactor(Quadrature):
    """Of the body times 0F1(df/2, shift*r^2/4)*exp(-rate*r).

    For df >= 1, 0F1 is at most cosh(r*sqrt(shift)). So if rate^2 >= shift, the body's own tail bounds the tail.
    """

    def __init__(self, body: Real, dummy: Dummy, low: Extended, high: Extended, *arguments: Real) -> None:
        super().__init__(body, dummy, low, high, steady=False)
        self.arguments = arguments

    def _integrand(self, point: Mapping[Variable, arb], accuracy: int) -> Callable[[acb, bool], acb]:
        body, (df, shift, rate) = super()._integrand(point, accuracy), (acb(ball(x, point)) for x in self.arguments)
        return lambda r, analytic: body(r, analytic) * (shift * r * r / 4).hypgeom_0f1(df / 2) * (-rate * r).exp()

    def _outward(self, point: Mapping[Variable, arb], accuracy: int, direction: int, end: arb) -> tuple[list[arb], arb]:
        stops, rest = super()._outward(point, accuracy, direction, end)
        return stops, rest.union(-rest)


class NoncentralMean(Special, Related):
    """M(df, f), the mean of f(r), where r^2 is chi_squared(df, noncentrality)."""

    why_unwritten = "this expectation over a noncentral chi-squared variable has no closed form"
    why_unsigned = "the sign of an expectation over a noncentral chi-squared variable was not found"

    def substitute(self, cell: Cell, values: Mapping[Variable, Real]) -> Real:
        function, df, shift = self.arguments
        # The mean is continuous in the noncentrality and in the coefficients, but perhaps not in other things.
        if any(not variables_of(x).isdisjoint(values) for x in (df, *(w.value for w in among(Applied, function)))):
            return Composite.substitute(self, cell, values)
        above, below = parts(function)
        if len(by_monomial(below, among(Random, below))) > 1 and not variables_of(below).isdisjoint(values):
            return Composite.substitute(self, cell, values)
        function, shift = (
            over(cell.substitute(above, values), cell.substitute(below, values)),
            cell.substitute(shift, values),
        )
        return _central_mean(cell, function, df) if shift == 0 else NoncentralMean.of(function, df, shift)

    def ball(self, point: Mapping[Variable, arb]) -> arb:
        """A power of r has Kummer's function as its mean."""
        function, df, shift = self.arguments
        above, below = parts(function)
        power = degree_in(above, _R) - degree_in(below, _R)
        if among(Random, factor := over(function, _R.value**power)):
            return ball(self._by_quadrature, point)
        half, order = ball(df, point) / 2, arb(power) / 2
        central = 2**order * ((half + order).lgamma() - half.lgamma()).exp()
        return ball(factor, point) * central * (-ball(shift, point) / 2).hypgeom_1f1(-order, half)

    @cached_property
    def _by_quadrature(self) -> Real:
        """The density is the central one times exp(-shift/2)*0F1(df/2, shift*r^2/4)."""
        (function, df, shift), cell = self.arguments, root_cell()
        if self.variables or cell.sign(df - 1) < 0:
            raise Undecided(self.why_unsigned)
        rate = math.isqrt(cell.floor(shift)) + 1

        def over_piece(piece: Cell, value: Real) -> Real:
            r = piece.variable.value
            body = value * irrationals.power(piece, r, df - 1) * irrationals.exp(rate * r - r * r * HALF)
            return body and _WithBesselFactor.of(body, piece.variable, *piece.interval[:2], df, shift, rate)

        scale = irrationals.power(cell, 2, 1 - df * HALF) * irrationals.exp(-shift * HALF)
        return over(scale, gamma(cell, df * HALF)) * total(starmap(over_piece, by_pieces(cell, function, _R)))

    def signs_of(self, cell: Cell, value: Real) -> int:
        """A sum of such means has the sign that all their functions have. Stein's identity may first make them one.

        For continuous f, shift*M(df + 2, f) = M(df, (r^2 - df)*f - r*f') and M(df, f) = M(df + 2, f - f'/r).
        """
        means, (_, df, shift) = among(NoncentralMean, value), self.arguments
        functions: dict[int, Real] = {}
        terms = by_monomial(value, means)
        constant = terms.pop((0,) * len(means), 0)
        for powers, coefficient in terms.items():
            function, own, other = means[powers.index(max(powers))].arguments
            if sum(powers) > 1 or other != shift or (step := whole((own - df) * HALF)) is None:
                return ANY_SIGN
            functions[step] = functions.get(step, 0) + coefficient * function
        r, top, bottom = _R.value, max(functions), min(functions)
        functions[bottom] += constant
        with suppress(Undecided):
            if top > bottom and (signs := _common_signs(cell, list(functions.values()))) != ANY_SIGN:
                return signs
        # The mean of r^2 - df is the shift, which in that form can cancel against the other functions.
        if variables_of(parts(shift)[0]) and not among(Random, multiple := whole_part(functions[bottom], shift)):
            functions[bottom] += multiple * (r * r - df - 2 * bottom - shift)

        def checked(function: Real, step: int, *, is_continuous: bool = False) -> Real:
            draw = Chi(df + 2 * step)
            require_regular(cell, mapped(cell, function, {_R: draw.value}), is_continuous=is_continuous)
            return function

        with suppress(Undecided):
            while top > bottom and _is_multiple(functions[top], shift):
                f = checked(over(functions[top], shift), top - 1, is_continuous=True)
                lowered = checked((r * r - df - 2 * (top - 1)) * f - r * slope(cell, f, _R), top - 1)
                del functions[top]
                top -= 1
                functions[top] = functions.get(top, 0) + lowered
        with suppress(Undecided):
            while (signs := _common_signs(cell, list(functions.values()))) == ANY_SIGN and top > bottom:
                f = checked(functions.pop(bottom), bottom, is_continuous=True)
                bottom += 1
                functions[bottom] = functions.get(bottom, 0) + checked(f - over(slope(cell, f, _R), r), bottom)
            if signs != ANY_SIGN:
                return signs
            return _signs_if_monotone(cell, checked(functions[top], top, is_continuous=True), df + 2 * top, shift)
        return ANY_SIGN


def _signs_if_monotone(cell: Cell, function: Real, df: Real, shift: Real) -> int:
    """The likelihood ratio is monotone, so the mean of a continuous monotone function moves with the shift."""
    if (trend := _common_signs(cell, [slope(cell, function, _R)])) not in (POSITIVE, NEGATIVE):
        return ANY_SIGN
    start = known_signs(cell, _central_mean(cell, function, df))
    if start & ~(trend | ZERO):
        return ANY_SIGN
    return trend if start == trend or is_known(cell, shift, POSITIVE) else trend | ZERO


def _is_multiple(function: Real, shift: Real) -> bool:
    """With a quotient that is defined even where the shift is zero."""
    return not variables_of(over(parts(over(function, parts(shift)[0]))[1], parts(function)[1]))


def _common_signs(cell: Cell, functions: list[Real]) -> int:
    """Of a sum of means. The cell is cut only for the sake of a single function."""
    pieces = [found for function in functions for found in by_pieces(cell, function, _R)]
    if functions[1:]:
        each = [known_signs(piece, value) for piece, value in pieces]
    else:
        each = [x for piece, value in pieces for x in piece.pieces(lambda own, _: _sign_inside(own, piece, value))]  # noqa: B023
    seen = reduce(or_, each)
    return ANY_SIGN if seen & NONZERO == NONZERO else seen if all(x & ZERO for x in each) else seen & NONZERO


def _sign_inside(part: Cell, piece: Cell, value: Real) -> int:
    return ZERO if part is piece.base else mask(part.sign(value))
