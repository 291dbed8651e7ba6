"""Chains of evidence. A hint names the experiments between the two sides, and the checker builds each.

An experiment in a hint is "left", "right", or one of these, with f its observation's probability:

    ["mixture", j]       left and right half and half, observed in component j
    ["reduced", A]       A with its proportional outcomes merged
    ["coin", A, r]       two outcomes, of which the one with probability r*f is observed
    ["bridge", A, B, s]  A times a and B times b with their observations as one, where a + b = s, and a remainder

Each recipe gives a distribution, whose observation is proportional to those of the sides. That it links the two sides
is not believed: each step is checked.

A chain may also stop at ["named", Ev(X, x)], a term in the sides' names and the hint's own variables. Such stops cut
it into legs, and within a leg "left" and "right" are its ends.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from flint import fmpq

from lpsym.engine.advice import Hint
from lpsym.engine.evaluation.hints import read_list, read_real
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.numbers.symbolic import NONNEGATIVE, POSITIVE, Real, over
from lpsym.engine.space.likelihood import Cases, scaled
from lpsym.engine.statistics.observations import Link, Observation, Pair, Part
from lpsym.statements.certificate import decode
from lpsym.statements.errors import Rejected, require
from lpsym.statements.terms import DECLARATIONS, Term, is_evidence, subterms


def steps_of(chain: Hint) -> list[Hint]:
    entries = read_list(chain.get("steps"))
    steps = [step for step in entries if isinstance(step, dict)]
    require(0 < len(steps) == len(entries), "a chain needs steps")
    return steps


def legs(link: Link, hint: Hint) -> Iterator[tuple[Link, list[Hint]]]:
    """Each leg of a chain, as a link on the claim's parameter space, with its steps."""
    start, end = (side.term for side in link.sides)
    names = {term.text: term for term in subterms(start, end) if term.op in DECLARATIONS}
    variables = hint.get("variables", {})
    if not (isinstance(variables, dict) and names.keys().isdisjoint(variables)):
        raise Rejected("a chain's variables need new names")
    for name, distribution in variables.items():
        names[name] = Term("random", [decode(distribution, names)], name)
    steps: list[Hint] = []
    for step in steps_of(hint):
        match step.get("to"):
            case ["named", data]:
                stop = decode(data, names)
                is_fixed = stop.reads <= link.scope.keys() and not (stop.locals or stop.randoms)
                asks_again = any(term.op in ("same_evidence", "evidence_step") for term in subterms(stop))
                require(is_evidence(stop) and is_fixed and not asks_again, "a stop of a chain is no observation")
                yield Link(link.scope, start, stop, link.space), [*steps, {**step, "to": "right"}]
                start, steps = stop, []
            case _:
                steps.append(step)
    yield link if start is link.sides[0].term else Link(link.scope, start, end, link.space), steps


def built(pair: Pair, recipe: object) -> Observation:
    cases = pair.cases
    match recipe:
        case "left" | "right":
            return pair.left if recipe == "left" else pair.right
        case ["mixture", 1 | 2 as observed]:
            halves = [[part.times(fmpq(1, 2), j) for part in own] for j, own in ((1, pair.left), (2, pair.right))]
            return halves[0] + halves[1] if observed == 1 else halves[1] + halves[0]
        case ["reduced", inner]:
            return reduced(cases, built(pair, inner))
        case ["coin", inner, scale]:
            return _coin(cases, built(pair, inner)[0], read_real(cases.outer, scale))
        case ["bridge", first, second, share]:
            return _bridge(cases, built(pair, first), built(pair, second), read_real(cases.outer, share))
    raise Rejected("a chain names an experiment that the checker cannot build")


def reduced(cases: Cases, parts: Observation) -> Observation:
    outcomes = [part for part in parts if not part.is_block]
    classes: dict[int, list[Part]] = {}
    for part, number in zip(outcomes, cases.classes([part.likelihood for part in outcomes]), strict=True):
        classes.setdefault(number, []).append(part)
    merged = (
        Part(tuple(part.name for part in own), cases.total(part.likelihood for part in own)) if own[1:] else own[0]
        for own in classes.values()
    )
    return [*merged, *(part for part in parts if part.is_block)]


def _coin(cases: Cases, observed: Part, scale: Real) -> Observation:
    most = over(1, cases.constant(observed.likelihood) or 1)
    _require_share(cases, scale, most)
    return _completed(cases, [Part("heads", scaled(scale, observed.likelihood))], "tails")


def _require_share(cases: Cases, share: Real, most: Real) -> None:
    """This keeps the outcome that completes an experiment from a negative probability."""
    fits = cases.outer.holds(share, POSITIVE) and cases.outer.holds(most - share, NONNEGATIVE)
    require(fits, "a share in a chain would make a probability negative")


def _bridge(cases: Cases, first: Observation, second: Observation, share: Real) -> Observation:
    factor = as_real(cast(Real, cases.ratio(first[0].likelihood, second[0].likelihood)))
    _require_share(cases, share, 1)
    a = over(share, 1 + factor)
    others = [part.times(a, 1) for part in first[1:]] + [part.times(a * factor, 2) for part in second[1:]]
    return _completed(cases, [Part("shared", scaled(a, first[0].likelihood)), *others], "remainder")


def _completed(cases: Cases, parts: Observation, name: str) -> Observation:
    rest = cases.total([cases.one, scaled(-1, cases.total(part.likelihood for part in parts))])
    return list(parts) if cases.vanishes(rest) else [*parts, Part(name, rest)]
