"""Points at which a claim may be false."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from flint import fmpq

from lpsym.algebra.cells import between
from lpsym.algebra.errors import Undecided
from lpsym.checker.rules import Survey
from lpsym.model.quotation import quote
from lpsym.model.scope import Scope, Value
from lpsym.model.space import Space, domain_of
from lpsym.model.terms import Term
from lpsym.model.values import Interval, as_sequence

_SHARES = [fmpq(*pair) for pair in ((1, 2), (1, 4), (3, 4), (1, 10), (9, 10), (1, 100), (99, 100), (2, 5), (3, 5))]
_MOST_GUESSES = 100


def witnesses(survey: Survey) -> Iterator[tuple[tuple[Term, Term], ...]]:
    for point in _points(survey):
        try:
            yield tuple((name, quote(point[name])) for name in survey.space.unknowns)
        except Undecided:
            continue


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
    ends = [low] * low_closed + [high] * high_closed
    if isinstance(low, float) or isinstance(high, float) or low != high:
        return [*ends, *(between(low, high, share) for share in _SHARES)]
    return ends
