"""Enclosures of the quantiles of the chi-squared, t, F and beta distributions."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flint import arb, ctx

from lpsym.kernel.areas import MOST_ACCURACY, at_corner

_MOST_STEPS = 200


def quantile_ball(family: str, shapes: Sequence[arb], u: arb) -> arb:
    """For all values in these balls. A guess is widened until the areas at its ends lie on each side of u."""
    if not (0 < u < 1 and all(shape.is_finite() for shape in shapes)):
        return arb.nan()
    upper = u > 0.5
    level, accuracy = 1 - u if upper else u, min(ctx.prec, MOST_ACCURACY - 32)
    accuracy = max(min(accuracy, *(x.rel_accuracy_bits() for x in (level, *shapes) if not x.contains(0))), 2)

    def point(z: arb) -> arb:
        """The search runs over the whole line, on a scale on which the tails are mild."""
        if family == "beta":
            return 1 - 1 / (1 + z.exp()) if z > 0 else 1 / (1 + (-z).exp())
        return z.sinh() if family == "student_t" else z.exp()

    def tail(z: arb, at: Sequence[arb], corner: int) -> arb:
        if family == "beta":
            # As odds, a point near 1 keeps its digits.
            return at_corner("fisher_f", [2 * at[0], 2 * at[1], arb(0)], z.exp() * at[1] / at[0], upper, corner)
        return at_corner(family, at, point(z), upper, corner)

    with ctx.workprec(accuracy + 32):
        middles, side = [shape.mid() for shape in shapes], -1 if upper else 1
        start = _start(family, middles)
        guess = _zero(
            lambda z: side * (tail(z, middles, 1).abs_upper() / level.mid()).log().mid(), *start, accuracy + 4
        )
        margin, found = arb(2) ** -accuracy, None
        while found is None and margin < 64:
            low, high = (guess - margin).lower(), (guess + margin).upper()
            if side * (tail(low, shapes, 1) - level) < 0 < side * (tail(high, shapes, -1) - level):
                found = low, high
            margin *= 2 ** (2 + accuracy // 16)
    return arb.nan() if found is None else point(found[0]).union(point(found[1]))


def _start(family: str, shapes: Sequence[arb]) -> tuple[arb, arb]:
    """Roughly, the centre and the spread on the scale of the search."""
    if family == "student_t":
        return shapes[1].asinh(), arb(1)
    if family == "beta":
        return (shapes[0] / shapes[1]).log(), (1 / shapes[0] + 1 / shapes[1]).sqrt()
    mean = shapes[0] + shapes[-1]
    if family == "chi_squared":
        return mean.log(), (2 / mean).sqrt()
    return (mean / shapes[0]).log(), (2 / mean + 2 / shapes[1]).sqrt()


def _zero(function: Callable[[arb], arb], start: arb, step: arb, accuracy: int) -> arb:
    """Of an increasing function, by the method of Anderson and Bjorck (1973). It is only a guess."""
    a = b = start.mid()
    at_a = at_b = function(a)
    step = -step if at_a > 0 else step
    for _ in range(_MOST_STEPS):
        if at_a * at_b > 0:
            a, at_a, b, step = b, at_b, (b + step).mid(), 2 * step
            at_b = function(b)
            continue
        c = (b - at_b * (b - a) / (at_b - at_a)).mid()
        if not c.is_finite() or abs(c - b) < arb(2) ** -accuracy:
            return c if c.is_finite() else b
        at_c = function(c)
        if at_c * at_b < 0:
            a, at_a = b, at_b
        else:
            shrink = 1 - at_c / at_b
            at_a = (at_a * (shrink if shrink > 0.01 else 0.5)).mid()
        b, at_b = c, at_c
    return b
