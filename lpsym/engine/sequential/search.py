"""Finds the tilts of the exponential martingales that bound a random walk."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq

from lpsym.engine.advice import Hint
from lpsym.engine.evaluation.hints import write_value
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.balls import enclosure
from lpsym.engine.numbers.cells import SAMPLES, Split
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable, coefficients, degree_in, factors, over, parts, total
from lpsym.engine.sequential.linear_conditions import is_whole
from lpsym.engine.sequential.supermartingales import RandomWalk
from lpsym.statements.errors import LpsymError
from lpsym.statements.rationals import simplest_between

_MARGIN = 1e-7
_LONGEST_STEP = 40


def supermartingale(walk: RandomWalk) -> Iterator[Hint]:
    exact = [tilt for tilt in _exact_tilts(walk) if walk.growth(tilt) == 1]
    estimates = list(_estimates(walk))
    roots, troughs = sorted(root for root, _ in estimates if root > 0), sorted((t for _, t in estimates), key=abs)
    candidates = {
        "upper": [*exact, *(_near(root * share) for root in roots[:1] for share in (1 - _MARGIN, 0.5, 0.1)), 1],
        "lower": [*exact, *(_near(root * share) for root in roots[-1:] for share in (1 + _MARGIN, 2, 10))],
        "decay": [_near(trough * share) for trough in troughs[:1] for share in (1, 0.25)],
    }
    candidates["upper"][len(exact) : len(exact)] = [1] if len(estimates) > 1 else []
    with suppress(LpsymError):
        hint: Hint = {"steps": list(map(write_value, walk.steps)), "chances": list(map(write_value, walk.chances))}
        for role, tilts in candidates.items():
            if (tilt := next(filter(partial(walk.admits, role), tilts), None)) is not None:
                hint[role] = write_value(tilt)
        yield hint


def _exact_tilts(walk: RandomWalk) -> Iterator[Real]:
    """A likelihood ratio is a martingale as it stands. For whole steps, exp(tilt) is a root of a polynomial."""
    yield 1
    if not is_whole(walk.steps) or max(map(abs, walk.steps)) > _LONGEST_STEP:
        return
    z, least = Variable("z", 0), min(0, *walk.steps)
    powers = (chance * z.value ** (step - least) for chance, step in zip(walk.chances, walk.steps, strict=True))
    polynomial = parts(total(powers) - z.value**-least)[0]
    for factor, _ in factors(polynomial)[1] if isinstance(polynomial, Symbolic) else ():
        if degree_in(factor, z) == 1:
            constant, slope = coefficients(factor, z)
            with suppress(LpsymError, Split):
                if tilt := irrationals.log(walk.cell, walk.cell.divide(-constant, slope)):
                    yield tilt


def _estimates(walk: RandomWalk) -> Iterator[tuple[float, float]]:
    """At some points of the cell: where the growth is 1 again, and where it is least."""
    cell = walk.cell
    points = [cell.sample(turn) for turn in range(SAMPLES if cell.depth else 1)]
    if cell.depth == 1:
        points += [{cell.variable: end} for end in cell.interval[:2] if not isinstance(end, float)]
    for point in points:
        with suppress(LpsymError):
            steps, chances = ([float(enclosure(cell.substitute(x, point), 64)) for x in own] for own in walk[1:])
            yield _root_and_trough(steps, chances)


def _root_and_trough(steps: list[float], chances: list[float]) -> tuple[float, float]:
    def excess(tilt: float) -> float:
        return sum(p * math.expm1(tilt * a) for p, a in zip(chances, steps, strict=True))

    def slope(tilt: float) -> float:
        return sum(p * a * math.exp(tilt * a) for p, a in zip(chances, steps, strict=True))

    reach = 30 / (max(map(abs, steps)) or 1)
    trough = _crossing(slope, -reach, reach)
    return _crossing(excess, trough, reach), trough


def _crossing(increasing: Callable[[float], float], low: float, high: float) -> float:
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if increasing(middle) < 0 else (low, middle)
    return low


def _near(x: float) -> Real:
    middle = fmpq(*x.as_integer_ratio())
    room = over(abs(middle), 10**9)
    return simplest_between(middle - room, middle + room) if x else 0  # type: ignore[arg-type]
