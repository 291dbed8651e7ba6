"""A claim for each row of a printed table."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Integral
from typing import Any, Literal, TypeAlias

from lpsym.api import naming, session
from lpsym.api.expressions import Expr, Operand, term_of
from lpsym.api.printed_numbers import as_argument
from lpsym.api.statements import Claim, Clauses, claim
from lpsym.api.tables import cell_of
from lpsym.document import LostZeros
from lpsym.judge.lost_zeros import with_zeros
from lpsym.language import shadowing
from lpsym.language.pasted_cells import plain
from lpsym.language.spreadsheet_numerals import Printed, lost_zeros
from lpsym.language.tokens import canonical
from lpsym.statements.errors import InvalidInput
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, subterms, unwrapped

Rows: TypeAlias = Iterable[Mapping[str, object]] | Any
"""Dicts from column names to cells, or a data frame."""
Places: TypeAlias = int | Literal["as typed"] | None


def records_of(rows: Any) -> list[Mapping[str, object]]:
    """A frame's index is a column too, if it has a name."""
    if hasattr(rows, "columns"):
        if not rows.columns.is_unique:
            raise InvalidInput("two columns have the same name: rename one")
        levels = [name for name in rows.index.names if name is not None and name not in rows.columns]
        rows = (rows.reset_index(levels) if levels else rows).to_dict("records")
    records = list(rows)
    if not all(hasattr(row, "items") for row in records):
        raise InvalidInput("each row must be a dict from column names to cells: give a list of them, or a data frame")
    return [dict(row.items()) for row in records]


def claims_of_rows(
    proposition: Callable[..., Operand] | Operand,
    rows: Sequence[Mapping[str, object]],
    places: Places,
    clauses: Clauses,
) -> Iterator[Claim]:
    """A function gets the columns that it names. A column named after a parameter or constant sets it."""
    if places not in (None, "as typed") and not (isinstance(places, int) and places >= 0):
        raise InvalidInput(f'places={places!r} is not a number of decimal places: give one, or "as typed"')
    columns = list(dict.fromkeys(column for row in rows for column in row))
    wanted = _wanted(proposition, columns) if callable(proposition) else []
    lacking = {name: _zeros_lacking([_digits(row.get(name)) for row in rows], places) for name in wanted}
    for row in rows:
        if missing := [name for name in wanted if name not in row]:
            raise InvalidInput(f"there is no column {missing[0]}: the columns are {', '.join(map(str, row))}")
        built = _called(proposition, {name: row[name] for name in wanted}) if callable(proposition) else proposition
        draft = claim(built, **clauses).draft
        unknowns = naming.unknowns_by_name(subterms(*draft.terms))
        for column in (column for column in columns if column not in row and canonical(str(column)) in unknowns):
            raise InvalidInput(f"it has no value for {column}, which other rows set: fill it in")
        draft = replace(draft, settings=_settings(draft, row, set(map(canonical, wanted))))
        for name in shadowing.idle_settings(session.statement_of(draft)) if draft.term.bound else ():
            if name.text not in map(canonical, wanted):
                raise InvalidInput(shadowing.for_idle_setting(name))
        lost = _longer_reading(draft, row, lacking)
        yield Claim(with_zeros(draft, lost)) if lost and places is not None else Claim(draft, lost_zeros=lost)


def _wanted(function: Callable[..., Operand], columns: Sequence[str]) -> list[str]:
    """A default gives way to a column, unless it is an expression: `n=n` only keeps hold of the constant n."""
    arguments = inspect.signature(function).parameters.values()
    if isinstance(function, Expr):
        raise InvalidInput("give a Python function whose arguments name the columns, as in lambda k: f(k) > 0")
    named = [each for each in arguments if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    wanted = [
        each.name
        for each in named
        if each.default is each.empty or (each.name in columns and not isinstance(each.default, Expr))
    ]
    takes_the_rest = any(each.kind is each.VAR_KEYWORD for each in arguments)
    return wanted + [column for column in columns if takes_the_rest and column not in (each.name for each in named)]


def _called(function: Callable[..., Operand], cells: Mapping[str, object]) -> Operand:
    by_name = {name: as_argument(cell) for name, cell in cells.items()}
    arguments = inspect.signature(function).parameters.values()
    by_position = [by_name.pop(each.name, each.default) for each in arguments if each.kind is each.POSITIONAL_ONLY]
    return function(*by_position, **by_name)


def _settings(draft: Statement, row: Mapping[str, object], wanted: set[str]) -> tuple[tuple[Term, Term], ...]:
    terms = list(subterms(*draft.terms))
    unknowns = naming.unknowns_by_name(terms)
    cells = {canonical(str(column)): cell for column, cell in row.items()}
    unset = {name.lower(): name for name in unknowns.keys() - cells.keys()}
    for column in cells.keys() - unknowns.keys() - wanted:
        if meant := unset.get(column.strip().lower()):
            raise InvalidInput(f"the column {column!r} is not used: did you mean {meant}?")
    for named in (term for term in terms if term.op == "let" and term.text in cells and not term.randoms):
        is_a_number = unwrapped(named).op == "number"
        if named.text not in wanted or (is_a_number and unwrapped(named) is not term_of(cells[named.text])):
            raise InvalidInput(
                f"the column {named.text} does not change the expression named {named.text}: "
                f'declare lp.constant("{named.text}", ...) in its place, or rename the column'
            )
    return tuple((unknowns[column], cell_of(cell)) for column, cell in cells.items() if column in unknowns)


def _digits(cell: object) -> str:
    """As they stand to the right of `~=`, without a sign."""
    return "".join(plain(str(cell)).split()).lstrip("-+−") if isinstance(cell, str | Decimal | Integral) else ""


def _zeros_lacking(column: list[str], places: Places) -> dict[str, int]:
    if places is None:
        return lost_zeros(column)
    if isinstance(places, str):
        return {}
    return {cell: places - printed.places for cell in column if (printed := Printed.of(cell))}


def _longer_reading(
    draft: Statement, row: Mapping[str, object], lacking: dict[str, dict[str, int]]
) -> LostZeros | None:
    rounded = {term.args[1].text.removeprefix("-") for term in subterms(*draft.terms) if term.op == "~="}
    found: LostZeros | None = None
    for name, counts in lacking.items():
        cell = _digits(row[name])
        # The function may have added the sign that a heading has.
        typed = cell if cell in rounded else cell + "%"
        if typed in rounded and counts.get(cell, 0) > 0 and (printed := Printed.of(typed)):
            places = printed.places + counts[cell]
            found = found or LostZeros({}, name, places, f'give places={places}, or places="as typed"')
            found.longer[typed] = printed.with_zeros(counts[cell])
    return found
