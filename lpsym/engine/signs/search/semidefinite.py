"""A positive semidefinite solution of linear equations, of the greatest rank, in floating point."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_STEPS = 60


Floats: TypeAlias = NDArray[np.floating]


def feasible(equations: Floats, targets: Floats) -> Floats | None:
    """X with <equations[k], X> = targets[k], by a primal-dual interior-point method with no objective."""
    size = equations.shape[1]
    flat = equations.reshape(len(equations), -1)
    primal, dual = np.eye(size) * 10, np.eye(size)
    slack = dual.copy()
    best, least = None, 1e-6
    try:
        for _ in range(_STEPS):
            residual = np.abs(targets - flat @ primal.ravel()).max()
            if residual < least:
                best, least = primal, residual
            if residual < 1e-13:
                break
            inverse, gap = np.linalg.inv(dual), 0.3 * np.vdot(primal, dual) / size
            normal = flat @ (primal @ equations @ inverse).reshape(flat.shape).T
            drift = gap * inverse + primal @ slack @ inverse
            multipliers = np.linalg.lstsq(normal, targets - flat @ drift.ravel(), rcond=1e-15)[0]
            dual_step = -slack - (multipliers @ flat).reshape(size, size)
            primal_step = gap * inverse - primal - primal @ dual_step @ inverse
            primal_step = (primal_step + primal_step.T) / 2
            primal = primal + _stride(primal, primal_step) * primal_step
            stride = _stride(dual, dual_step)
            dual, slack = dual + stride * dual_step, slack * (1 - stride)
    except np.linalg.LinAlgError:
        pass
    return best


def _stride(matrix: Floats, step: Floats) -> float:
    """A share of the step that leaves the matrix well inside the cone."""
    root = np.linalg.inv(np.linalg.cholesky(matrix))
    return float(0.8 / max(0.8, -np.linalg.eigvalsh(root @ step @ root.T).min()))
