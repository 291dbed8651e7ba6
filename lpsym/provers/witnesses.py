"""Points at which a claim may be false."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from flint import fmpq

from lpsym.algebra.cells import between
from lpsym.algebra.constants import enclosure, ends
from lpsym.algebra.errors import Undecided
from lpsym.algebra.rationals import simplest_between
from lpsym.algebra.symbolic import Symbolic
from lpsym.checker.rules import Survey
from lpsym.model.quotation import quote
from lpsym.model.scope import Scope, Value
from lpsym.model.space import Space, domain_of
from lpsym.model.terms import Term
from lpsym.model.values import Interval, as_sequence

_SHARES = [fmpq(*pair) for pair in ((1, 2), (1, 4), (3, 4), (1, 10), (9, 10), (1, 100), (99, 100), (2, 5), (3, 5))]
_MOST_GUESSES = 100
_PLACES = (2, 6)


def witnesses(survey: Survey) -> Iterator[tuple[tuple[Term, Term], ...]]:
    names, tried = survey.space.unknowns, set()
    for point in _points(survey):
        for places in (*_PLACES, None):
            try:
                witness = tuple((name, quote(_rounded(point[name], places))) for name in names)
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
        yield from islice(_grid(space, space.scope, 0), _MOST_GUESSES)


def _grid(space: Space, scope: Scope, done: int) -> Iterator[Scope]:
    if done == len(space.unknowns):
        yield scope
        return
    name = space.unknowns[done]
    breadth = max(2, round(_MOST_GUESSES ** (1 / len(space.unknowns))))
    for value in _values(domain_of(scope, name))[:breadth]:
        yield from _grid(space, scope.bind(name, value), done + 1)


def _values(domain: Value) -> list[Value]:
    if type(domain) is not Interval:
        return list(as_sequence(domain)[:_MOST_GUESSES])
    low, high, low_closed, high_closed = domain.fibre
    closed = [low] * low_closed + [high] * high_closed
    if isinstance(low, float) or isinstance(high, float) or low != high:
        return [*closed, *(between(low, high, share) for share in _SHARES)]
    return closed
