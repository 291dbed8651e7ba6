"""Chains of evidence from the engine, and the statistics of their steps by sufficiency."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from flint import fmpq

from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.argument import Hint, Question, announce, following
from lpsym.kernel.errors import Beyond
from lpsym.kernel.evidence.chains import Chain, Merging
from lpsym.kernel.evidence.principles import Observation, Part, factor_between
from lpsym.kernel.formulas import Number, write
from lpsym.kernel.likelihoods import Cases, classes
from lpsym.kernel.signs import NEGATIVE, has_sign, is_zero
from lpsym.kernel.terms import PRINCIPLES

if TYPE_CHECKING:
    from lpsym.engine.arguments.named_chains import Problem

_LISTINGS = ("observed", "counts", "all")
"""From the shortest list of outcomes to the longest."""
_DURBIN, _WEAK = "durbin_conditionality", "weak_conditionality"
_MOST_HALVINGS = 64


def chain(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast("Problem", question.problem)
    principles = set(problem.scope.context.principles)
    is_proportional = not isinstance(problem, Chain) or problem.is_proportional
    if isinstance(problem, Chain):
        for hint in search.from_engine("chain"):
            own = {key: hint[key] for key in ("variables", "steps") if hint.get(key)}
            yield from ({"outcomes": listing, **own} for listing in _LISTINGS)
    if is_proportional:
        yield from _for_any_pair(principles)
    if isinstance(problem, Chain) and is_proportional:
        yield from _by_invariants(principles)
    if is_proportional and _WEAK in principles:
        yield from _by_fair_coins(problem, principles)
    if principles == {"sufficiency"} and isinstance(problem, Chain):
        yield {}
        return
    from lpsym.engine.arguments.named_chains import named_chain

    # Where a chain serves for any pair, what it lacks is the reason. Otherwise the reason is that none was found.
    failure = question.failure if is_proportional and any(_for_any_pair(principles)) else None
    yield from () if failure and principles <= set(PRINCIPLES) else named_chain(problem, search)
    unlike = "" if is_proportional else ", of which one may link likelihoods that are not proportional,"
    question.failure = failure or Beyond(f"no chain by {', '.join(problem.scope.context.principles)}{unlike} was found")


def _steps(*steps: tuple[str, object]) -> list[Hint]:
    return [{"by": principle, "to": recipe} for principle, recipe in steps]


def _for_any_pair(principles: set[str]) -> Iterator[Hint]:
    """The chains of Birnbaum (1962), and of Evans, Fraser and Monette (1986), and one for Durbin's restriction."""
    if "likelihood" in principles:
        yield {"steps": _steps(("likelihood", "right"))}
    elif {"sufficiency", _WEAK} <= principles:
        yield {
            "outcomes": "any",
            "steps": _steps((_WEAK, ["mixture", 1]), ("sufficiency", ["mixture", 2]), (_WEAK, "right")),
        }
    elif "conditionality" in principles:
        stops = ["bridge", "left", "right", "1"], "right"
        yield {"outcomes": "any", "steps": _steps(*(("conditionality", stop) for stop in stops))}
    elif {"sufficiency", _DURBIN} <= principles:
        coin, share = ["coin", "left", ["name", "coin+"]], ["name", "share+"]
        route = ["bridge", "left", coin, share], coin, ["bridge", coin, "right", share], "right"
        certain = ["coin", "left", ["/", "1", ["name", "left+"]]]
        steps, if_constant = (_steps(*((_DURBIN, stop) for stop in own)) for own in (route, (certain, "right")))
        yield {"outcomes": "any", "steps": steps, "if_constant": if_constant}


def _by_invariants(principles: set[str]) -> Iterator[Hint]:
    if principles.isdisjoint(set(PRINCIPLES) - {_WEAK}):
        yield {"invariant": "primes"}
    for invariant, principle in (("class", _DURBIN), ("component", "mixture_conditionality")):
        if principles == {principle}:
            yield {"invariant": invariant}


def _by_fair_coins(problem: Problem, principles: set[str]) -> Iterator[Hint]:
    """A bridge between equal likelihoods is a fair mixture in two ways. So fair coins link likelihoods whose ratio is a
    power of 2, and link each side to a coin, from which Durbin's principle may go on."""
    from lpsym.engine.arguments.named_chains import ratio

    factor = ratio(problem, *problem.term.args)
    for halvings in range(_MOST_HALVINGS):
        for larger, smaller, power in (("left", "right", 2**halvings), ("right", "left", fmpq(1, 2**halvings))):
            if factor == power:
                stops: list[object] = [larger]
                for done in range(halvings):
                    stops.append(["bridge", stops[-1], larger, write((1 + fmpq(1, 2**done)) / 2)])
                stops = [*stops, ["bridge", stops[-1], smaller, "1"], smaller][:: 1 if larger == "left" else -1]
                yield {"steps": _steps(*((_WEAK, stop) for stop in stops[1:])), "fixed": True}
    if _DURBIN in principles:
        first, last = ["coin", "left", "1"], ["coin", "right", "1"]
        out, back = (["bridge", "left", first, "1"], first), (["bridge", last, "right", "1"], "right")
        across = (_DURBIN, ["bridge", first, last, "1/2"]), (_DURBIN, last)
        yield {"steps": _steps(*((_WEAK, x) for x in out), *across, *((_WEAK, x) for x in back))}


def application(question: Question, search: Search) -> Iterator[Hint]:
    problem = cast("Problem", question.problem)
    if problem.term.text in PRINCIPLES:
        yield from ({"outcomes": listing} for listing in _LISTINGS) if isinstance(problem, Chain) else [{}]
        return
    from lpsym.engine.arguments.named_chains import Names, instances

    names, (left, right) = Names(problem), problem.term.args
    with following(search.aside()):
        hints = list(instances(problem, names, problem.term.text, (left, right)))
    for hint in hints:
        yield {**hint, "variables": variables} if (variables := names.used_by(hint)) else hint


def merger(question: Question, _: object) -> Iterator[Hint]:
    cases, left, right = cast(Merging, question.problem)
    for name, fine, coarse in (("left", left, right), ("right", right, left)):
        if len(fine) >= len(coarse) and (images := _images(cases, fine, coarse)):
            yield {"of": name, "statistic": [[part.name, image.name] for part, image in images]}
    yield {}


def _images(cases: Cases, fine: Observation, coarse: Observation) -> list[tuple[Part, Part]] | None:
    """Within each class of proportional parts, the fine ones must fill the coarse ones exactly."""
    parts = [*fine, *coarse]
    blocks = {part.source for part in coarse}
    kinds = [
        (number, part.source if part.source in blocks or not part.is_proportional else None)
        for part, number in zip(parts, classes(cases.coordinates(part.likelihood for part in parts)), strict=True)
    ]
    groups: dict[object, tuple[list[Part], list[Part]]] = {}
    for position, (kind, part) in enumerate(zip(kinds, parts, strict=True)):
        groups.setdefault(kind, ([], []))[position >= len(fine)].append(part)
    images = []
    for items, bins in groups.values():
        if not (items and bins):
            return None
        sizes, rooms = ([factor_between(cases, part, bins[0]) for part in own] for own in (items, bins))
        choices = _packing(sizes, rooms, is_first_fixed=items[0] is fine[0]) if bins[1:] else [0] * len(items)
        if choices is None:
            return None
        images += [(item, bins[choice]) for item, choice in zip(items, choices, strict=True)]
    return images


def _packing(sizes: Sequence[Number], rooms: list[Number], *, is_first_fixed: bool = False) -> list[int] | None:
    """A bin for each item, such that all bins are filled."""
    announce(len(rooms))
    if not sizes:
        return [] if all(map(is_zero, rooms)) else None
    for choice in [0] if is_first_fixed else [rooms.index(room) for room in dict.fromkeys(rooms)]:
        if not has_sign(left := rooms[choice] - sizes[0], NEGATIVE):
            rest = _packing(sizes[1:], [*rooms[:choice], left, *rooms[choice + 1 :]])
            if rest is not None:
                return [choice, *rest]
    return None
