"""Points at which a claim may be false."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from flint import fmpq

from lpsym.engine.checker import Survey
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import RealInterval, as_sequence, as_term
from lpsym.engine.numbers.balls import enclosure, ends
from lpsym.engine.numbers.cells import SAMPLES, Cell, Interval, between
from lpsym.engine.numbers.symbolic import Real, Symbolic, Variable, variables_of
from lpsym.engine.space.allowed_values import Space, domain_of
from lpsym.statements.errors import LpsymError, Undecided
from lpsym.statements.rationals import simplest_between
from lpsym.statements.terms import Term

Witness = tuple[tuple[Term, Term], ...]

_SHARES = [fmpq(*pair) for pair in ((1, 2), (1, 4), (3, 4), (1, 10), (9, 10), (1, 100), (99, 100), (2, 5), (3, 5))]
_MOST_GUESSES = 100
_PLACES = (2, 6)


def witnesses(survey: Survey) -> Iterator[Witness]:
    return _written(survey.space, _points(survey))


def guesses(space: Space) -> Iterator[Witness]:
    """Ever finer grids, whose points may not be allowed."""
    return _written(space, (point for size in (100, 1000, 10_000) for point in _grid(space, space.scope, 0, size)))


def _written(space: Space, points: Iterable[Scope]) -> Iterator[Witness]:
    names, tried = space.unknowns, set()
    for point in points:
        for places in (*_PLACES, None):
            try:
                witness = tuple((name, as_term(_rounded(point[name], places))) for name in names)
            except Undecided:
                continue
            if witness not in tried:
                tried.add(witness)
                yield witness


def _rounded(value: Value, places: int | None) -> Value:
    """A simple fraction near a number that is hard to read."""
    if places is None or not (type(value) is Symbolic or (type(value) is fmpq and value.q > 1000)):
        return value
    low, high = ends(enclosure(value, 128))
    margin = fmpq(1, 10**places) * min(fmpq(1), max(abs(low), abs(high)))
    return simplest_between(low - margin, high + margin) if margin else value


def _points(survey: Survey) -> Iterator[Scope]:
    space = survey.space
    # An interior point reads better than an end, and is less likely to be an accident of the boundary.
    for case in sorted(survey.false, key=lambda case: -case.cell.depth)[:3]:
        yield from space.points(case)
    # With no variable left to choose, the checker has already had its one try.
    doubts = [(case, doubt) for case, doubt in survey.doubts if case is None or case.cell.depth]
    for doubtful, doubt in doubts[:10]:
        yield from space.points(doubtful, doubt.candidates) if doubtful else ()
    if doubts:
        yield from islice(_grid(space, space.scope, 0, _MOST_GUESSES), _MOST_GUESSES)
    for doubtful, doubt in doubts[:3]:
        if doubtful and doubt.question and len(variables_of(doubt.question[1])) > 1:
            yield from space.points(doubtful, list(_on_slices(*doubt.question, doubt.candidates)))


def _on_slices(cell: Cell, value: Real, candidates: list[dict[Variable, Real]]) -> Iterator[dict[Variable, Real]]:
    """Along one variable the signs are exact, so a slice shows the zeros and the narrow dips that a grid misses."""
    earlier = {layer.variable for layer in cell.base.layers()}
    guesses = [{x: guess[x] for x in earlier & guess.keys()} for guess in candidates[:2]]
    for turn, known in [*((0, guess) for guess in guesses), *((turn, {}) for turn in range(SAMPLES))]:
        with suppress(LpsymError):
            point = cell.base.sample(turn, known)
            yield from ({**point, cell.variable: x} for x in _one_of_each_sign(cell, value, point))


def _one_of_each_sign(cell: Cell, value: Real, point: dict[Variable, Real]) -> Iterable[Real]:
    low, high = (end if isinstance(end, float) else cell.root.substitute(end, point) for end in cell.interval[:2])

    def on_piece(piece: Cell, x: Real) -> tuple[int, Real]:
        sign = piece.sign(piece.substitute(value, {**point, cell.variable: x}))
        return sign, between(piece.interval.low, piece.interval.high) if piece.depth else x

    is_interval = cell.root.order(low, high) < 0
    return dict(cell.root.extend("slice", Interval(low, high)).pieces(on_piece)).values() if is_interval else ()


def _grid(space: Space, scope: Scope, done: int, size: int) -> Iterator[Scope]:
    if done == len(space.unknowns):
        yield scope
        return
    name = space.unknowns[done]
    breadth = max(2, round(size ** (1 / len(space.unknowns))))
    for value in islice(_values(domain_of(scope, name)), breadth):
        yield from _grid(space, scope.bind(name, value), done + 1, size)


def _values(domain: Value) -> Iterable[Value]:
    if type(domain) is not RealInterval:
        return as_sequence(domain)
    low, high, low_closed, high_closed = domain.interval
    closed = [low] * low_closed + [high] * high_closed
    if not (isinstance(low, float) or isinstance(high, float) or low != high):
        return closed
    finer = (fmpq(k, 2**n) for n in range(3, 9) for k in range(1, 2**n, 2))
    inner = (between(low, high, share) for share in chain(_SHARES, finer))
    return chain(islice(inner, 1), closed, inner)
