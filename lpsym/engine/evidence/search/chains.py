"""Chains of evidence that may link two observations with proportional likelihoods, short ones first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product

from lpsym.engine.advice import Hint
from lpsym.engine.evaluation.hints import write_value
from lpsym.engine.evidence.allocation import has_process
from lpsym.engine.evidence.chains import reduced, steps_of
from lpsym.engine.evidence.equality import along
from lpsym.engine.evidence.principles import StepFails
from lpsym.engine.evidence.search.named_experiments import Route, Routes
from lpsym.engine.evidence.stopping_rule import counts_of, design_of
from lpsym.engine.numbers.symbolic import over
from lpsym.engine.statistics.observations import Link, Side
from lpsym.statements.certificate import encode
from lpsym.statements.errors import InvalidInput, PastLimit, Undecided
from lpsym.statements.terms import unwrapped

_DURBIN = "durbin_conditionality"
_SHARES = ("1", "1/2", "2/3", "3/7", "5/11")
"""Almost every share keeps a bridge's outcomes from being proportional, so one of a few will do."""


def _hint(*steps: tuple[str, object], outcomes: str = "observed") -> Hint:
    return {"outcomes": outcomes, "steps": [{"by": principle, "to": recipe} for principle, recipe in steps]}


def kernel(_: None) -> Iterator[Hint]:
    """Where the engine has no rule or no chain, the kernel may always be asked."""
    yield {}


def chain(link: Link) -> Iterator[Hint]:
    allowed = set(link.scope.context.principles)
    left, right = link.sides
    is_one_experiment = unwrapped(left.variable) is unwrapped(right.variable) and left.view == right.view
    direct = ["likelihood", "stopping_rule", "censoring"]
    if is_one_experiment:
        direct.append("sufficiency")
    yield from (_hint((principle, "right")) for principle in direct if principle in allowed)
    coin = next((name for name in ("weak_conditionality", "conditionality") if name in allowed), None)
    if coin and "sufficiency" in allowed:
        yield _hint((coin, ["mixture", 1]), ("sufficiency", ["mixture", 2]), (coin, "right"))
    if "conditionality" in allowed:
        yield _hint(("conditionality", ["bridge", "left", "right", "1"]), ("conditionality", "right"))
    routes = Routes(link)
    samples = sum(design_of(side.variable) is not None or has_process(side.variable) for side in link.sides)
    if samples:
        # Paths are many, so whatever needs no list of them is tried first.
        if samples == 1 and "sufficiency" in allowed and any(counts_of(link, side) for side in link.sides):
            yield _hint(("sufficiency", "right"))
        yield from _by_routes(routes, allowed)
    try:
        yield from _from_all_outcomes(link, allowed)
    except PastLimit as limit:
        raise Undecided(f"a chain by these principles needs every outcome listed, and that is {limit}") from None
    if not samples:
        yield from _by_routes(routes, allowed)
    if {"censoring", "sufficiency"} <= allowed:
        yield _joined(routes, *routes.to_coins(), [{"by": "sufficiency", "to": "right"}])


def _by_routes(routes: Routes, allowed: set[str]) -> Iterator[Hint]:
    """Leave each side by named experiments, and link the two that are reached."""
    link = routes.link
    options = sorted(product(*map(routes.leaving, link.sides)), key=lambda both: sum(map(len, both)))
    for out, back in options[1:]:
        ends = out[-1].side, back[-1].side
        if ends[0].term is ends[1].term:
            yield _joined(routes, out, back, [])
            continue
        for steps in map(steps_of, _middles(ends, allowed)):
            with suppress(StepFails, Undecided, InvalidInput):
                along(Link(link.scope, ends[0].term, ends[1].term, link.space), steps, lists_all=True)
                yield _joined(routes, out, back, steps)


def _middles(ends: tuple[Side, Side], allowed: set[str]) -> Iterator[Hint]:
    samples = [design_of(side.variable) is not None for side in ends]
    if all(samples) and "stopping_rule" in allowed:
        yield _hint(("stopping_rule", "right"))
    if sum(samples) == 1 and "sufficiency" in allowed:
        yield _hint(("sufficiency", "right"))
    if not any(samples):
        if "censoring" in allowed:
            yield _hint(("censoring", "right"))
        yield from _without_bridges(allowed)


def _joined(routes: Routes, out: Route, back: Route, middle: list[Hint]) -> Hint:
    def to(side: Side) -> object:
        return ["named", encode(side.term)]

    steps = [{"by": move.by, "to": to(move.side)} for move in out[1:]]
    steps += [*middle[:-1], *({**step, "to": to(back[-1].side)} for step in middle[-1:])]
    steps += [{"by": move.by, "to": to(before.side)} for before, move in reversed(list(pairwise(back)))]
    variables = routes.made_for(*(move.side.term for move in (*out, *back)))
    return {
        "outcomes": "all",
        "variables": {variable.text: encode(variable.args[0]) for variable in variables},
        "steps": [*steps[:-1], {**steps[-1], "to": "right"}],
    }


def _from_all_outcomes(link: Link, allowed: set[str]) -> Iterator[Hint]:
    yield from _without_bridges(allowed)
    if _DURBIN in allowed:
        yield from _under_durbin(link, "sufficiency" in allowed)


def _without_bridges(allowed: set[str]) -> Iterator[Hint]:
    for principle in ("sufficiency", "weak_conditionality", _DURBIN):
        if principle in allowed:
            yield _hint((principle, "right"))
    if "weak_conditionality" in allowed:
        # A mixture of an experiment with a relabelled copy of itself has the observation in both.
        yield _hint(("weak_conditionality", ["mixture", 1]), ("weak_conditionality", "right"), outcomes="all")
    if "sufficiency" in allowed:
        yield _hint(("sufficiency", ["reduced", "left"]), ("sufficiency", "right"), outcomes="all")


def _under_durbin(link: Link, may_reduce: bool) -> Iterator[Hint]:
    """Reduce each side, then bridge the two directly, or bridge each to one coin."""
    cases, *observations = link.fine
    first, last = (
        ["reduced", name] if may_reduce and len(reduced(cases, own)) < len(own) else name
        for name, own in zip(("left", "right"), observations, strict=True)
    )

    def through(*recipes: object) -> Hint:
        opening = [] if first == "left" else [("sufficiency", first)]
        closing = [] if last == "right" else [("sufficiency", "right")]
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
