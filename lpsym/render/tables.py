"""Tables that fit a page: long ones are abridged, and wide ones continue below."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate

from lpsym.render.formulas import NARROW, width
from lpsym.render.layout import Math, Table, Text, text_width
from lpsym.render.mathematics import INLINE, is_piecewise
from lpsym.statements.terms import Term, pairs

PAGE = 80
"""The width of a table, in digits."""
GUTTER = 3
WIDEST_COLUMN = NARROW + 4
_MOST_ROWS, _MOST_COLUMNS = 16, 24
_MOST_VALUES = 6
_LONGEST_CELL = 20 * WIDEST_COLUMN


def cell(term: Term) -> Text:
    formula = INLINE.of(term)
    return (Math(formula),) if width(formula) <= _LONGEST_CELL else ("too long for a table",)


def abridged(rows: Sequence[Sequence[Text]], *, goes_on: bool = False) -> Iterator[Table]:
    """The first row is the header. `goes_on` says that the rows are only the first of more."""
    if goes_on or len(rows) > _MOST_ROWS + 1:
        rows = [*rows[: _MOST_ROWS // 2 + 1], [(Math(r"\vdots "),)] * len(rows[0]), *[rows[-1]] * (not goes_on)]
    if len(rows[0]) > _MOST_COLUMNS + 1:
        widths = [min(own, WIDEST_COLUMN) + GUTTER for own in column_widths([row[:_MOST_COLUMNS] for row in rows])]
        kept = max(2, sum(used <= PAGE - 2 * max(widths) for used in accumulate(widths)))
        rows = [[*row[:kept], (Math(r"\cdots "),), row[-1]] for row in rows]
    return whole(rows)


def whole(rows: Sequence[Sequence[Text]], room: float = PAGE) -> Iterator[Table]:
    """Each part repeats the first column."""
    widths = [min(own, WIDEST_COLUMN) + GUTTER for own in column_widths(rows)]
    groups: list[list[int]] = [[0]]
    for column in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[n] for n in groups[-1]) + widths[column] > room:
            groups.append([0])
        groups[-1].append(column)
    for group in groups:
        header, *body = (tuple(row[n] for n in group) for row in rows)
        yield Table(header, tuple(body))


def column_widths(rows: Sequence[Sequence[Text]]) -> list[float]:
    return [max(map(text_width, column)) for column in zip(*rows, strict=True)]


def of_terms(header: Sequence[Text], rows: Sequence[Sequence[Term]], *, goes_on: bool = False) -> Iterator[Table]:
    """A last column that goes by the values of a finite parameter becomes one column for each.

    A table whose entries are short lies on its side, as statisticians print distributions.
    """
    kept = [*rows[:_MOST_COLUMNS], *rows[_MOST_COLUMNS:][-2:]]
    grid = [list(header), *([cell(term) for term in row] for row in kept)]
    varying = [row[-1] for row in kept if row[-1].op == "index" and is_piecewise(row[-1])]
    shapes = {(term.args[1], term.args[0].args[::2]) for term in varying}
    if len(shapes) == 1 and len(varying[0].args[0].args) <= 2 * _MOST_VALUES:
        ((parameter, values),) = shapes
        grid[0][-1:] = [(Math(INLINE.settings([(parameter, value)])),) for value in values]
        for line, row in zip(grid[1:], kept, strict=True):
            entries = (
                [entry for _, entry in pairs(row[-1].args[0].args)] if row[-1] in varying else [row[-1]] * len(values)
            )
            line[-1:] = map(cell, entries)
    sideways = list(zip(*grid, strict=True))
    room = PAGE if len(rows) < 10 else 1.6 * PAGE
    fits = not goes_on and len(kept) == len(rows) and sum(own + GUTTER for own in column_widths(sideways)) <= room
    return abridged(sideways if fits else grid, goes_on=goes_on)
