"""A least favourable prior on finitely many states under quadratic losses, in floats."""

from collections.abc import Sequence

import numpy as np


def least_favourable(chances: Sequence[Sequence[float]], losses: Sequence[Sequence[float]]) -> list[float]:
    """The Bayes risk is concave in the prior, so Newton's method climbs it, under a barrier that fades.

    `chances` has a row for each outcome, and `losses` the coefficients for each state, from the constant up.
    Nothing is found if a loss is not convex.
    """
    likelihoods, (constant, linear, square) = np.array(chances), np.array(losses).T
    size = len(constant)
    if not (square > 0).all():
        return []
    prior, scale = np.full(size, 1 / size), np.abs(losses).max()
    with np.errstate(all="ignore"):
        for barrier in scale * np.logspace(0, -15, 150):
            curvature = likelihoods @ (prior * square)
            actions = (-likelihoods @ (prior * linear) / (2 * curvature))[:, None]
            risks = (likelihoods * (constant + linear * actions + square * actions**2)).sum(0)
            slopes = likelihoods * (linear + 2 * square * actions) * prior
            # In steps relative to the weights, which keeps the system well scaled as some of them vanish.
            system = slopes.T @ (slopes / (2 * curvature[:, None])) + barrier * np.eye(size)
            if not np.isfinite(system).all():
                return []
            ascent, normal = np.linalg.solve(system, np.stack([prior * (risks - risks @ prior) + barrier, prior], 1)).T
            step = ascent - normal * (prior @ ascent) / (prior @ normal)
            prior *= 1 + step / max(1, -2 * step.min())
    return [float(weight) for weight in prior] if np.isfinite(prior).all() else []
