"""A ball that holds a number with no variables, and the fractions at its ends."""

from flint import arb, ctx, fmpq

from lpsym.engine.numbers.enclosed import enclosed_in
from lpsym.engine.numbers.roots import exactly
from lpsym.engine.numbers.symbolic import Real, ball
from lpsym.statements.errors import Undecided

MOST_BITS = 1 << 13
"""Beyond the size of a number's own coefficients, before a tie of transcendental numbers is given up."""


def enclosure(value: Real, precision: int) -> arb:
    """At this precision, or at a higher one if that is needed to make it finite, as for Phi_inverse(1e-30)."""
    with ctx.workprec(precision):
        found = ball(value, {})
    is_final = found.is_finite() or precision >= MOST_BITS or enclosed_in(value)
    return found if is_final else enclosure(value, 4 * precision)


def ends(found: arb) -> tuple[fmpq, fmpq]:
    """Fractions below and above a ball."""
    if not found.is_finite() or not found.abs_upper() < arb(2) ** (1 << 22):
        raise Undecided("a number is too large, or known to too few digits, for bounds on it to be found")
    floor = arb(2) ** -(1 << 22)
    middle, radius = found.mid(), found.rad()
    if abs(middle) < floor or 0 < radius < floor:
        radius = (radius + 2 * floor).upper()
        middle = middle if abs(middle) > floor else arb(0)
    return exactly(middle) - exactly(radius), exactly(middle) + exactly(radius)
