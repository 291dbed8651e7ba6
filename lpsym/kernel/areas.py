"""Enclosures of the tail areas of the chi-squared, t, F and beta distributions.

Each area is monotone in each argument as it is written here. So over balls it lies between its values at two corners.
The formulas are those of the NIST Digital Library, 8.5.1 and 8.17.8, and of Lenth (1989) for the noncentral t.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import arb, ctx

MOST_ACCURACY = 256
_MOST_WORKING_BITS = 5000
_MOST_TERMS = 2_000_000
_UNIT = arb(0.5, 0.5)
_NEGLIGIBLE = arb(2) ** -_MOST_WORKING_BITS
"""A noncentral area below this is only bounded."""


def area(family: str, shapes: Sequence[arb], x: arb, *, upper: bool = False) -> arb:
    """P(X <= x), or P(X > x). The shapes are the family's arguments, with any noncentrality last."""
    return at_corner(family, shapes, x, upper, -1).union(at_corner(family, shapes, x, upper, 1))


def _end(x: arb, side: int) -> arb:
    return x.upper() if side > 0 else x.lower()


def at_corner(family: str, shapes: Sequence[arb], x: arb, upper: bool, side: int) -> arb:
    """Where the distribution function is least, for the side -1, or greatest."""
    degrees = shapes if family == "beta" else shapes[:-1]
    if not all(each.is_finite() for each in (x, *shapes)) or not all(df > 0 for df in degrees):
        return _UNIT
    if family == "student_t":
        ratio = _end(x / shapes[0].sqrt(), side)
        half_df = _end(shapes[0] / 2, side if ratio > 0 else -side)
        return _accurately(_student, upper, ratio, half_df, _end(shapes[1], -side))
    x = _end(x, side)
    if x <= 0 or (family == "beta" and x >= 1):
        return arb((x <= 0) == upper)
    if family == "beta":
        return _accurately(_beta, upper, _end(x / (1 - x), side), _end(shapes[0], -side), _end(shapes[1], side))
    a, mean = _end(shapes[0] / 2, -side), _end(shapes[-1] / 2, -side).max(arb(0))
    if family == "chi_squared":
        return _accurately(_noncentral_gamma, upper, x / 2, a, mean)
    odds = _end(x * shapes[0] / shapes[1], side)
    return _accurately(_noncentral_beta, upper, odds, a, _end(shapes[1] / 2, side), mean)


def _accurately(function: Callable[..., arb], upper: bool, *point: arb) -> arb:
    """An area near 1 is found from the other one, so that 1 minus it keeps its digits."""

    def of_side(is_upper: bool) -> arb:
        wanted = min(ctx.prec, MOST_ACCURACY)
        bits = wanted + 48
        while True:
            with ctx.workprec(bits):
                found = function(is_upper, *point)
            if (
                found.rel_accuracy_bits() >= wanted
                or found.rad() < _NEGLIGIBLE
                or (bits := 2 * bits) > _MOST_WORKING_BITS
            ):
                return found if found.is_finite() and found.rad() < 1 else _UNIT

    found = of_side(upper)
    return 1 - of_side(not upper) if found > 1 - 2**-20 else found


def _gamma_step(x: arb, a: arb) -> arb:
    """P(a, x) - P(a + 1, x), which is also the Poisson probability of a at the mean x."""
    return (a * x.log() - x - (a + 1).lgamma()).exp()


def _gamma(upper: bool, x: arb, a: arb) -> arb:
    if x > a - 4 * a.sqrt() and x > 0.5:
        above = x.gamma_upper(a, regularized=1)
        return above if upper else 1 - above
    # Arb's own lower function loses every digit at large shapes. A geometric series bounds the rest of this one.
    found, term, small = arb(0), arb(1), arb(2) ** -ctx.prec
    for k in range(1, _MOST_TERMS):
        found, term = found + term, term * x / (a + k)
        if term < small:
            break
    below = _gamma_step(x, a) * (found + _UNIT * term / (1 - x / (a + 1)))
    return 1 - below if upper else below


def _beta_step(odds: arb, a: arb, b: arb) -> arb:
    """I(a, b) - I(a + 1, b), at the point that has these odds."""
    return ((a + b).lgamma() - (a + 1).lgamma() - b.lgamma() - a * (1 / odds).log1p() - b * odds.log1p()).exp()


def _beta(upper: bool, odds: arb, a: arb, b: arb) -> arb:
    if odds * (b + 1) > a + 1:
        upper, odds, a, b = not upper, 1 / odds, b, a
    below = _beta_step(odds, a, b) * (odds / (1 + odds)).hypgeom_2f1(a + b, 1, a + 1)
    return 1 - below if upper else below


def _mixture(
    upper: bool, mean: arb, offset: float, central: Callable[[int], tuple[arb, arb]], ratio: Callable[[int], arb]
) -> arb:
    """The sum of areas j = 0, 1, ..., each times the Poisson weight of j + offset.

    `central` gives an area and its step to the next, and `ratio` the next step over this one. The sum runs the way in
    which the areas grow. The weights that it leaves out fall faster than a geometric series.
    """
    if mean.is_zero():
        return arb(0) if offset else central(0)[0]
    if not mean < _MOST_TERMS**2:
        return _UNIT
    reach, found = int(float((2 * ctx.prec * mean).sqrt())) + ctx.prec // 3, _UNIT
    while reach < _MOST_TERMS:
        first, last = max(int(float(mean)) - reach, 0), int(float(mean)) + reach
        start = first if upper else last
        (value, step), weight, found = central(start), _gamma_step(mean, arb(start + offset)), arb(0)
        for j in range(first, last + 1) if upper else range(last, first - 1, -1):
            found += weight * value
            if upper:
                value, step, weight = value + step, step * ratio(j), weight * mean / (j + offset + 1)
            elif j:
                step, weight = step / ratio(j - 1), weight * (j + offset) / mean
                value += step
        rest = _gamma_step(mean, arb(last + offset)) / (1 - mean / (last + 1))
        rest += _gamma_step(mean, arb(first + offset)) / (1 - (first + offset) / mean) if first else 0
        if not rest > (found.abs_upper() / 2**ctx.prec).max(_NEGLIGIBLE / 4):
            return found + rest * _UNIT
        reach, found = 2 * reach, found + rest * _UNIT
    return found


def _noncentral_gamma(upper: bool, x: arb, a: arb, mean: arb) -> arb:
    return _mixture(
        upper, mean, 0, lambda j: (_gamma(upper, x, a + j), _gamma_step(x, a + j)), lambda j: x / (a + j + 1)
    )


def _noncentral_beta(upper: bool, odds: arb, a: arb, b: arb, mean: arb, offset: float = 0) -> arb:
    x = odds / (1 + odds)

    def central(j: int) -> tuple[arb, arb]:
        return _beta(upper, odds, a + j, b), _beta_step(odds, a + j, b)

    return _mixture(upper, mean, offset, central, lambda j: x * (a + b + j) / (a + j + 1))


def _student(upper: bool, ratio: arb, half_df: arb, shift: arb) -> arb:
    """Of (Z + shift)/sqrt(V) at the ratio, for a standard normal Z and a chi-squared V."""
    if ratio < 0:
        upper, ratio, shift = not upper, -ratio, -shift
    negative = (shift / arb(2).sqrt()).erfc() / 2
    if ratio.is_zero():
        return (-shift / arb(2).sqrt()).erfc() / 2 if upper else negative
    even, odd = (_noncentral_beta(upper, ratio**2, arb(0.5 + k), half_df, shift * shift / 2, k) for k in (0, 0.5))
    return (even + odd * shift.sgn()) / 2 + (0 if upper else negative)
