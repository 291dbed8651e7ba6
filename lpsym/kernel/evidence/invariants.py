"""Invariants. If every principle that is allowed keeps some property of an observation, then so does every chain, and
no chain links two observations that differ in it. The two likelihoods are proportional."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence

from ..errors import Beyond, Rejected, require
from ..formulas import Formula, Number
from ..likelihoods import classes
from .designs import innermost, is_renaming
from .observations import Link
from .principles import factor_between, reductions_differ, require_all_known, scaled_kinds


def _reductions_differ(link: Link) -> bool:
    """Sufficiency keeps the minimal sufficient reduction."""
    return reductions_differ(*link.listed("counts"))


def _classes_differ(link: Link) -> bool:
    """Durbin's ancillary events are unions of classes of proportional outcomes. So a step keeps the class of the
    observation whole, and multiplies the probabilities of all its outcomes by one number."""
    cases, left, right = link.listed("all")
    require_all_known(cases, left, right)
    numbers = classes(cases.coordinates(part.likelihood for part in (*left, *right)))
    kinds = scaled_kinds(cases, (1, left), (factor_between(cases, left[0], right[0]), right))
    first, second = (
        Counter(kind for kind, number in zip(own, own_numbers, strict=True) if number == numbers[0])
        for own, own_numbers in zip(kinds, (numbers[: len(left)], numbers[len(left) :]), strict=True)
    )
    return first != second


def _components_differ(link: Link) -> bool:
    """Kalbfleisch's conditionality keeps, up to a relabelling, what is observed after all known coins are tossed."""
    (_, left), (_, right) = innermost(link, link.left), innermost(link, link.right)
    return not is_renaming(link.between(left, right, "innermost"), "all")


_KEPT: dict[object, tuple[str, Callable[[Link], bool], str]] = {
    "reduction": ("sufficiency", _reductions_differ, "the minimal sufficient reductions are the same"),
    "class": ("durbin_conditionality", _classes_differ, "the classes of the two observations are alike"),
    "component": ("mixture_conditionality", _components_differ, "the innermost components are the same"),
}


def require_apart(link: Link, principles: Sequence[str], invariant: object) -> None:
    if not isinstance(invariant, str) or invariant not in _KEPT or set(principles) != {_KEPT[invariant][0]}:
        raise Rejected("a chain needs steps")
    _, differs, complaint = _KEPT[invariant]
    require(differs(link), complaint)


def require_new_prime(link: Link, factors: Sequence[Number | None]) -> None:
    """If each step multiplies or divides the probability of the observation by one of these rational numbers, then the
    ratio of the two likelihoods has no prime factor that they all lack."""
    cases, left, right = link.likelihoods()
    heights = []
    for factor in (cases.ratio(left, right), *factors):
        if factor is None or isinstance(factor, Formula) or factor == 0:
            raise Beyond("a step, or the whole chain, changes the likelihood by a factor that is not a given fraction")
        heights.append(abs(int(factor.numerator * factor.denominator)))
    rest, usable = heights[0], math.prod(heights[1:])
    while (common := math.gcd(rest, usable)) > 1:
        rest //= common
    require(rest > 1, "the steps have every prime factor of the ratio of the likelihoods")
