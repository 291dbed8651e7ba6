"""Chains of evidence that may link two observations with proportional likelihoods, short ones first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lpsym.algebra.advice import Hint
from lpsym.algebra.errors import PastLimit, Undecided
from lpsym.algebra.symbolic import over
from lpsym.checker.chains import reduced
from lpsym.checker.hints import write_value
from lpsym.checker.observations import Link
from lpsym.model.terms import unwrapped

_DURBIN = "durbin_conditionality"
_SHARES = ("1", "1/2", "2/3", "3/7", "5/11")
"""Almost every share keeps a bridge's outcomes from being proportional, so one of a few will do."""


def _hint(*steps: tuple[str, Any], outcomes: str = "observed") -> Hint:
    return {"outcomes": outcomes, "steps": [{"by": principle, "to": recipe} for principle, recipe in steps]}


def chain(link: Link) -> Iterator[Hint]:
    allowed = set(link.scope.context.principles)
    left, right = link.sides
    is_one_experiment = unwrapped(left.variable) is unwrapped(right.variable) and left.view == right.view
    direct = ["likelihood", "stopping_rule", "censoring", *["sufficiency"] * is_one_experiment]
    yield from (_hint((principle, "right")) for principle in direct if principle in allowed)
    coin = next((name for name in ("weak_conditionality", "conditionality") if name in allowed), None)
    if coin and "sufficiency" in allowed:
        yield _hint((coin, ["mixture", 1]), ("sufficiency", ["mixture", 2]), (coin, "right"))
    if "conditionality" in allowed:
        yield _hint(("conditionality", ["bridge", "left", "right", "1"]), ("conditionality", "right"))
    try:
        yield from _from_all_outcomes(link, allowed)
    except PastLimit as limit:
        raise Undecided(f"a chain by these principles needs every outcome listed, and that is {limit}") from None


def _from_all_outcomes(link: Link, allowed: set[str]) -> Iterator[Hint]:
    for principle in ("sufficiency", "weak_conditionality", _DURBIN):
        if principle in allowed:
            yield _hint((principle, "right"))
    if "weak_conditionality" in allowed:
        # A mixture of an experiment with a relabelled copy of itself has the observation in both.
        yield _hint(("weak_conditionality", ["mixture", 1]), ("weak_conditionality", "right"), outcomes="all")
    if "sufficiency" in allowed:
        yield _hint(("sufficiency", ["reduced", "left"]), ("sufficiency", "right"), outcomes="all")
    if _DURBIN in allowed:
        yield from _under_durbin(link, "sufficiency" in allowed)


def _under_durbin(link: Link, may_reduce: bool) -> Iterator[Hint]:
    """Reduce each side, then bridge the two directly, or bridge each to one coin."""
    cases, *observations = link.fine
    first, last = (
        ["reduced", name] if may_reduce and len(reduced(cases, own)) < len(own) else name
        for name, own in zip(("left", "right"), observations, strict=True)
    )

    def through(*recipes: Any) -> Hint:
        opening, closing = [("sufficiency", first)] * (first != "left"), [("sufficiency", "right")] * (last != "right")
        return _hint(*opening, *((_DURBIN, recipe) for recipe in (*recipes, last)), *closing, outcomes="all")

    if cases.constant(observations[0][0].likelihood) is not None:
        # The observation is itself an ancillary event, and given it nothing is left to observe.
        merged = reduced(cases, observations[0]) if first != "left" else observations[0]
        yield through(["coin", first, write_value(over(1, cases.constant(merged[0].likelihood) or 1))])
    yield from (through(["bridge", first, last, share]) for share in _SHARES[:2])
    for scale in _SHARES[1:]:
        coin = ["coin", first, scale]
        for share in _SHARES[1:]:
            yield through(["bridge", first, coin, share], coin, ["bridge", coin, last, share])
