"""Chains of evidence from the engine, and the statistics of their steps by sufficiency."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.argument import Hint, Question, announce
from lpsym.kernel.evidence import Chain, Merging
from lpsym.kernel.formulas import Number
from lpsym.kernel.likelihoods import Cases, classes
from lpsym.kernel.principles import Observation, Part, factor_between
from lpsym.kernel.signs import NEGATIVE, has_sign, is_zero

_LISTINGS = ("observed", "counts", "all")
"""From the shortest list of outcomes to the longest."""


def chain(question: Question, search: Search) -> Iterator[Hint]:
    for hint in search.from_engine("chain"):
        own = {key: hint[key] for key in ("variables", "steps") if hint.get(key)}
        yield from ({"outcomes": listing, **own} for listing in _LISTINGS)
    principles = cast(Chain, question.problem).principles
    if "likelihood" in principles:
        # The likelihoods are proportional by now, so this step holds whatever the engine has found.
        yield {"steps": [{"by": "likelihood", "to": "right"}]}
    if set(principles) == {"sufficiency"}:
        yield {}


def application(*_: object) -> Iterator[Hint]:
    return ({"outcomes": listing} for listing in _LISTINGS)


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
