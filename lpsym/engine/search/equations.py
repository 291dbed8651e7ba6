"""Values for a table that make some quantities vanish: a mean, a covariance, the distance of a variance from 1."""

from collections.abc import Callable, Sequence

from flint import fmpq, fmpq_mat

Residuals = Callable[[Sequence[fmpq]], list[fmpq]]
_STEP = fmpq(1, 7)
"""Unlike any difference of two outcomes, so that those stay distinct."""


def solved(residuals: Residuals, start: Sequence[fmpq]) -> list[fmpq]:
    """A guess. As few values are changed as the linear equations need, and then all are scaled for a quadratic one."""
    places = range(len(start))
    base = residuals(start)
    moved = [residuals([x + _STEP * (k == n) for k, x in enumerate(start)]) for n in places]
    slopes = [[(other[n] - residual) / _STEP for other in moved] for n, residual in enumerate(base)]
    further = residuals([x + _STEP * (2 + k) / 11 for k, x in enumerate(start)])
    linear = [
        [*row, -residual]
        for row, residual, there in zip(slopes, base, further, strict=True)
        if there == residual + sum(slope * _STEP * (2 + k) / 11 for k, slope in enumerate(row))
    ]
    point = list(start)
    for row in fmpq_mat(linear).rref()[0].tolist() if linear else ():
        if (pivot := next((n for n in places if row[n]), None)) is not None:
            point[pivot] += row[-1]
    return point if len(linear) == len(base) else _scaled(residuals, point)


def _scaled(residuals: Residuals, point: list[fmpq]) -> list[fmpq]:
    for once, twice in zip(residuals(point), residuals([2 * x for x in point]), strict=True):
        square = 1 - 3 * once / (twice - once) if twice != once else fmpq(0)
        if once and square > 0 and square.p.is_square() and square.q.is_square():
            return [x * fmpq(square.p.isqrt(), square.q.isqrt()) for x in point]
    return point
