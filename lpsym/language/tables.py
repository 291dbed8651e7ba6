"""The two uses of a table: a distribution with a row for each parameter value, and the rows of a claim."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from lpsym.document import Place
from lpsym.language import spreadsheet_numerals
from lpsym.language.names import Names
from lpsym.language.pasted_cells import column_name
from lpsym.language.source import Misread, shortened
from lpsym.language.table_cells import CellReader, is_numeral, is_word
from lpsym.language.table_rows import Row
from lpsym.language.tokens import canonical, is_name
from lpsym.statements.packed_rows import WORTH_PACKING, in_shares, packed_header, packed_row
from lpsym.statements.rationals import read_numeral
from lpsym.statements.terms import UNKNOWNS, Term, apply, label, subterms, unwrapped
from lpsym.statements.vocabulary import WORDS

_PLAIN = r"(?:[0-9]{1,99}+(?:/[1-9][0-9]{0,99}+|\.[0-9]{1,99}+)?+|\.[0-9]{1,99}+)"
_PLAIN_ROW = re.compile(rf"{_PLAIN}(?:;{_PLAIN})*+")
_LAYOUT = "the header has the parameter's name and then the outcomes, and each parameter value has a row"


def distribution(grid: list[Row], scope: Names, places: dict[Term, Place]) -> Term:
    header, *body = grid
    cells = CellReader(scope)
    parameter = scope.find(canonical(column_name(header.cells[0])), header.place())
    if parameter is None or parameter.op not in UNKNOWNS:
        raise Misread(_corner_complaint(header, scope), header.place())
    if len(header.cells) < 2:
        raise Misread(f"this table has no outcomes: {_LAYOUT}", header.place())
    # No probability is a thousand, so only the outcomes and the parameter's values are in doubt.
    for line in ([(header, n) for n in range(1, len(header.cells))], [(row, 0) for row in body]):
        doubtful = _perhaps_thousands(grid, [row.cells[n] for row, n in line])
        for row, position in line if doubtful else ():
            if row.cells[position] in doubtful:
                raise _thousands_complaint(row, position)
    values = [cells.value_or_label(row, 0) for row in body]
    packed = _packed(body, values) if len(header.cells) > WORTH_PACKING else []
    span = _consecutive(header.cells[1:]) if packed else None
    outcomes = [] if span else [cells.value_or_label(header, position) for position in range(1, len(header.cells))]
    weights = [] if packed else [[cells.value(row, position) for position in range(1, len(row.cells))] for row in body]
    members = _members(parameter)
    sideways = members and members == set(map(_key, outcomes)) and not members & set(map(_key, values))
    by_columns = weights and all(map(_sums_to_one, zip(*weights, strict=True))) and not any(map(_sums_to_one, weights))
    if sideways or by_columns:
        raise Misread(f"this table is transposed: {_LAYOUT}", header.place())
    if (again := _first_repeat(outcomes)) is not None:
        raise Misread(
            f"the outcome {outcomes[again]} is repeated: merge its columns, or rename one",
            header.place(again + 1),
        )
    if (again := _first_repeat(values)) is not None:
        raise Misread(f"the row for {parameter} = {values[again]} is repeated: keep one", body[again].place())
    rows = packed or [apply("row", value, *cells) for value, cells in zip(values, weights, strict=True)]
    places.update((term, row.place()) for term, row in zip(rows, body, strict=True))
    return apply("table", parameter, span or Term("entries", outcomes), *rows)


def _perhaps_thousands(grid: list[Row], column: list[str]) -> set[str]:
    """Where commas do not part the cells, they may be the decimal sign, and then a point groups thousands."""
    origin = grid[0].origin
    if origin in ("typed", ",") or not (
        doubtful := spreadsheet_numerals.perhaps_thousands(column, point_is_decimal=False)
    ):
        return set()
    if origin in ("pasted", "one column"):
        return doubtful if spreadsheet_numerals.has_whole_number(column) else set()
    is_shown = spreadsheet_numerals.shows_decimal_point(cell for row in grid for cell in row.cells)
    return spreadsheet_numerals.perhaps_thousands(column, point_is_decimal=is_shown)


def _thousands_complaint(row: Row, position: int) -> Misread:
    cell = row.cells[position]
    where = {";": "in a file with semicolons", "\t": "in a file with tabs"}.get(row.origin, "in this column")
    fix = "part the cells by commas" if row.origin in (";", "\t") else "decimals all to the same places"
    return Misread(
        f"{where}, {cell} may mean {cell.replace('.', '')}: write whole numbers without points, and {fix}",
        row.place(position),
    )


def _packed(body: list[Row], values: list[Term]) -> list[Term]:
    """Long rows of plain probabilities. If one is otherwise, there are none, and all are read cell by cell."""
    rows = []
    for value, row in zip(values, body, strict=True):
        shares = _over_one_denominator(row.cells[1:])
        if shares is None or sum(shares[0]) != shares[1]:
            return []
        rows.append(packed_row(value, *shares))
    return rows


def _consecutive(cells: list[str]) -> Term | None:
    is_whole = all(map(re.compile("-?[0-9]{1,18}").fullmatch, cells))
    return packed_header(list(map(int, cells))) if is_whole else None


def _over_one_denominator(cells: Sequence[str]) -> tuple[list[int], int] | None:
    distinct = set(cells)
    joined = ";".join(distinct)
    if joined.count(";") >= len(distinct) or not _PLAIN_ROW.fullmatch(joined):
        return None
    if (shares := in_shares(list(map(_as_typed, distinct)))) is None:
        return None
    return list(map(dict(zip(distinct, shares[0], strict=True)).__getitem__, cells)), shares[1]


class _Unreduced(NamedTuple):
    numerator: int
    denominator: int


def _as_typed(cell: str) -> _Unreduced:
    above, slash, below = cell.partition("/")
    if slash:
        return _Unreduced(int(above), int(below))
    whole, _, decimals = cell.partition(".")
    return _Unreduced(int(whole + decimals), 10 ** len(decimals))


def _corner_complaint(header: Row, scope: Names) -> str:
    corner = shortened(header.cells[0])
    across = {read_numeral(cell) if cell.isdecimal() and cell.isascii() else cell for cell in header.cells[1:99]}
    for term in scope.declared.values():
        if term.op == "parameter" and across and _members(term) == across:
            return f"this table is transposed, since the values of {term} run along its header: {_LAYOUT}"
    found = f"{corner} is not a declared parameter" if corner else "the first cell is empty"
    return f"{found}: {_LAYOUT}"


def _key(term: Term) -> Hashable:
    """Equal for numerals of equal value, as 1 and 1.0 are."""
    return read_numeral(term.text) if term.op == "number" else term.text if term.op == "label" else term


def _members(unknown: Term) -> set[Hashable]:
    domain = unwrapped(unknown.args[0])
    return set(map(_key, domain.args)) if domain.op == "set" else set()


def _sums_to_one(terms: list[Term] | tuple[Term, ...]) -> bool:
    return all(term.op == "number" for term in terms) and sum(read_numeral(term.text) for term in terms) == 1


def _first_repeat(terms: list[Term]) -> int | None:
    firsts: dict[Hashable, int] = {}
    return next((n for n, term in enumerate(terms) if firsts.setdefault(_key(term), n) != n), None)


class Bindings(NamedTuple):
    """What one row of a claim's table gives to each column."""

    settings: dict[Term, Term | Misread]
    columns: dict[str, Term | Misread]


def claim_rows(grid: list[Row], scope: Names, mentioned: set[str]) -> Iterator[Bindings]:
    """`mentioned` are the names that stand in the claim."""
    header, *body = grid
    names = column_names(header)
    _refuse_other_spelling(header, names, scope, mentioned)
    numeric = [any(is_numeral(row.cells[position]) for row in body) for position in range(len(names))]
    known = [scope.find(name, header.place(position)) for position, name in enumerate(names)]
    unknowns = [term if term and term.op in UNKNOWNS else None for term in known]
    labels = [set(subterms(unknown)) if unknown else set() for unknown in unknowns]
    doubtful = [_perhaps_thousands(grid, [row.cells[position] for row in body]) for position in range(len(names))]
    cells = CellReader(scope)

    def read(row: Row, position: int) -> Term | Misread:
        text, name = row.cells[position], canonical(row.cells[position])
        if text in doubtful[position]:
            return _thousands_complaint(row, position)
        try:
            if is_word(text) and label(text) not in labels[position]:
                is_value = name in WORDS and not WORDS[name].arguments
                if is_value or scope.find(name, row.start):
                    return cells.value(row, position)
                if numeric[position]:
                    complaint = f"`{shortened(text)}` stands among numbers: write one, or a label in quotes"
                    return Misread(complaint, row.place(position))
            return cells.value_or_label(row, position)
        except Misread as error:
            return error

    for row in body:
        yield Bindings(
            {unknown: read(row, n) for n, unknown in enumerate(unknowns) if unknown},
            {name: read(row, n) for n, name in enumerate(names) if not unknowns[n]},
        )


def column_names(header: Row) -> list[str]:
    names: list[str] = []
    if len(header.cells) == 1 and re.fullmatch(r"\w+([,;]\w+)+", header.cells[0]):
        fix = 'part the cells by spaces, or save these lines as a file and write for each "rows.csv"'
        raise Misread(f"commas and semicolons part cells only in a CSV file: {fix}", header.place())
    for position, cell in enumerate(map(column_name, header.cells)):
        if not is_name(cell):
            found = f"`{shortened(cell)}` cannot name a column" if cell else "this column has no name"
            raise Misread(
                f"{found}: the first row is the header, with a name such as n or p_value for each column",
                header.place(position),
            )
        if canonical(cell) in names:
            raise Misread(f"the column {cell} is repeated: rename one", header.place(position))
        names.append(canonical(cell))
    return names


def _refuse_other_spelling(header: Row, names: list[str], scope: Names, mentioned: set[str]) -> None:
    """A column N, or p_a, would otherwise be passed over, and leave n or pa free."""

    def letters(name: str) -> str:
        return name.lower().replace("_", "")

    unset = {letters(name): name for name, term in scope.declared.items() if term.op in UNKNOWNS and name not in names}
    for position, name in enumerate(names):
        if letters(name) in unset and name not in mentioned and name not in scope.declared:
            meant = unset[letters(name)]
            raise Misread(f"the column {name} is not used: did you mean {meant}?", header.place(position))
