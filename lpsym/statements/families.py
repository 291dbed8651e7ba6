"""The families that are a multiple of a chi-squared, t, F or beta variable. A record here is all that one needs.

It gives the word, its documentation and its Python function. The engine derives from it the checks of the arguments,
the density, the moments, `cdf`, `quantile` and its use as a prior.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple


class Multiple(NamedTuple):
    """A variable of a standard family, over a positive divisor."""

    standard: Literal["chi_squared", "student_t", "fisher_f", "beta"]
    shapes: tuple[Any, ...]
    """All the arguments of the standard family."""
    divisor: Any = 1


class ScaledFamily(NamedTuple):
    arguments: dict[str, Literal["positive", "at least 0", "real"]]
    """A name that ends in ? is optional, and is 0 if it is left out."""
    multiple: Callable[..., Multiple]
    documentation: str


SCALED_FAMILIES = {
    "gamma": ScaledFamily(
        {"shape": "positive", "rate": "positive"},
        lambda shape, rate: Multiple("chi_squared", (2 * shape, 0), 2 * rate),
        "The gamma distribution, whose mean is shape/rate. As a prior it may be improper.",
    ),
    "beta": ScaledFamily(
        {"a": "positive", "b": "positive"},
        lambda a, b: Multiple("beta", (a, b)),
        "The density proportional to p^(a - 1)*(1 - p)^(b - 1). As a prior it may be improper.",
    ),
    "chi_squared": ScaledFamily(
        {"df": "positive", "noncentrality?": "at least 0"},
        lambda *shapes: Multiple("chi_squared", shapes),
        "The chi-squared distribution, whose mean is df + noncentrality.",
    ),
    "student_t": ScaledFamily(
        {"df": "positive", "noncentrality?": "real"},
        lambda *shapes: Multiple("student_t", shapes),
        "Student's t: a normal variable with mean `noncentrality` and variance 1, over sqrt(chi_squared(df)/df).",
    ),
    "fisher_f": ScaledFamily(
        {"df1": "positive", "df2": "positive", "noncentrality?": "at least 0"},
        lambda *shapes: Multiple("fisher_f", shapes),
        "The F distribution: chi_squared(df1, noncentrality)/df1 over chi_squared(df2)/df2.",
    ),
}
