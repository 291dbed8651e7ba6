"""Rows of cells, from an indented table or a CSV file."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import compress, islice, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from lpsym.document import Place
from lpsym.language import foreign_syntax, pasted_lines
from lpsym.language.pasted_cells import UNDRESSED, column_name, plain
from lpsym.language.source import Misread, contents
from lpsym.language.tokens import canonical

_COMMA_NUMBER = re.compile(r"[-−+]?(?:[0-9][0-9.]*)?(?:,[0-9]+)+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?\s?%?")
_NUMBER = re.compile(r"[-−+<>]?\.?[0-9][-+0-9.,/eE% ]*")
_FOOTNOTE = re.compile(r"[*†‡§#]+\s*[^\W\d]|[*†‡§]+ |(?:Notes?|Sources?|Abbreviations?)[:.]|\^\{?[a-h*]|[ᵃᵇᶜᵈ]")
_SCALE = re.compile(r"\(%\)|\b(?:in %|in per ?cent|percentages)|(?<![0-9])(?<![0-9] )× ?10|\bper 10")
_MOST_ABOVE = 12
"""How far down a header may stand."""

Origin: TypeAlias = Literal["typed", "pasted", "one column", ",", ";", "\t"]
"""How a table came: typed, pasted with tabs as from a spreadsheet, or as a file with this sign between its cells."""


class Row(NamedTuple):
    start: Place
    cells: list[str]
    origin: Origin

    def place(self, position: int = 0) -> Place:
        """Where a cell stands. It is worked out on demand, since a large table has few faults."""
        column = end = 0
        for cell in self.cells[: position + 1]:
            if (found := self.start.source.find(cell, end)) >= 0:
                column, end = found, found + len(cell)
        return self.start._replace(column=column + 1)


class Sought(NamedTuple):
    """The names by which a header is told from a title above it."""

    declared: Collection[str]
    unknowns: Collection[str]
    """The parameters and constants, which a column may set."""
    needed: Collection[str] | None = None
    """What a claim uses and nothing declares. None for a distribution, whose header starts with its parameter."""
    has_scale: bool = False
    """Whether the claim has a power of ten, as one about percentages must."""

    def heading(self, cell: str) -> str:
        """LaTeX's n_1 is the file's n1, if that has no n_1."""
        known, joined = {*self.unknowns, *(self.needed or ())}, re.sub(r"_(?=[0-9]+$)", "", cell)
        return joined if canonical(joined) in known and canonical(cell) not in {*known, *self.declared} else cell

    def fit(self, cells: list[str]) -> tuple[int, int]:
        filled = islice(filter(None, cells), 1 if self.needed is None else 1000)
        names = {canonical(column_name(self.heading(plain(cell.strip('"'))))) for cell in filled}
        return sum(name in (self.needed or ()) for name in names), sum(name in self.unknowns for name in names)


def indented(lines: list[Place], start: Place, sought: Sought) -> list[Row]:
    """The header and rows of a table that is typed or pasted."""
    split = pasted_lines.cut(lines)
    if split and _best_fit([cells for _, cells in split], sought) == (0, 0):
        split = _with_commented_header(lines, split, sought)
    origin: Origin = "pasted" if any("\t" in line.source.strip() for line, _ in split[:_MOST_ABOVE]) else "typed"
    rows = _proper([Row(line, cells, origin) for line, cells in split], sought)
    if len(rows) < 2:
        raise Misread("this table needs a header and at least one row, on indented lines below it", start)
    if len({len(row.cells) for row in rows}) == 1:
        rows = _without_empty_columns(rows, list(map(any, zip(*(row.cells for row in rows), strict=True))))
    return _rectangular(rows, "A cell has no spaces, as in 1-p, and none may be empty")


def _with_commented_header(
    lines: list[Place], split: list[pasted_lines.Line], sought: Sought
) -> list[pasted_lines.Line]:
    """Its # may head a column of row numbers, or only mark the line, as NumPy's does."""
    # Titles may stand above it.
    last = split[:_MOST_ABOVE][-1][0].line
    for line in [each for each in lines if each.line < last and each.source.lstrip().startswith("#")][::-1][
        :_MOST_ABOVE
    ]:
        for source in (line.source.replace("#", "\\#"), re.sub("# *", "", line.source, count=1)):
            again = pasted_lines.cut([each._replace(source=source) if each is line else each for each in lines])
            own = [row for row in again if row[0].line >= line.line]
            if own[1:] and len(own[0][1]) == len(own[1][1]) and any(sought.fit(own[0][1])):
                return [(line if place.line == line.line else place, cells) for place, cells in again]
    return split


def _headers(rows: list[list[str]]) -> Iterator[list[str]]:
    """Each of the first rows as a header. Under a heading that spans columns, a gap takes the name above it."""
    above: list[str] = []
    for cells in rows[:_MOST_ABOVE]:
        spans = sum(map(bool, above)) > 1 and not all(above[1:]) and len(above) == len(cells) and not all(cells)
        yield [cell or over for cell, over in zip(cells, above, strict=True)] if spans else cells
        above = cells


def _best_fit(rows: list[list[str]], sought: Sought) -> tuple[int, int]:
    return max(map(sought.fit, _headers(rows)), default=(0, 0))


def _proper(rows: list[Row], sought: Sought) -> list[Row]:
    """The header and the body in plain text, without titles above and footnotes below."""
    if not (headers := list(_headers([row.cells for row in rows]))):
        return rows
    widths = {len(row.cells) for row in rows[1:]}

    def merit(position: int) -> tuple[bool, tuple[int, int], bool]:
        fit, cells = sought.fit(headers[position]), headers[position]
        is_last = position == len(rows) - 1
        is_wide = len(cells) in widths and not is_last and len(cells) == len(rows[position + 1].cells)
        return any(fit) and is_wide, fit, any(fit) and all(cells)

    first = max(range(len(headers)), key=merit)
    header, body = rows[first]._replace(cells=headers[first]), rows[first + 1 :]
    for row in rows[:first]:
        if len(row.cells) == len(header.cells) < 2 * sum(bool(_NUMBER.fullmatch(plain(x))) for x in row.cells):
            raise Misread(f"this row stands above the header on line {header.start.line}: move it", row.place())
    while body and _is_footnote(body[-1], len(header.cells)):
        body.pop()
    for row in (*rows[:first], *body[:1]) if sought.needed and not sought.has_scale else ():
        if any(_SCALE.search(plain(x)) for x in row.cells) and not any(
            "%" in x for each in body[1:] or body for x in each.cells
        ):
            raise Misread(
                "this line gives a scale to some cells, which are read as they stand: if the claim uses those, "
                "scale it too, as in 100*P(A) ~= column. Otherwise delete the scale",
                row.place(),
            )
    names = {*sought.declared, *map(plain, header.cells[:1000])}
    if sought.needed is not None:
        header = header._replace(cells=[sought.heading(plain(cell)) for cell in header.cells])
    return [
        row if UNDRESSED.fullmatch("\n".join(row.cells)) else row._replace(cells=[plain(x, names) for x in row.cells])
        for row in (header, *body)
    ]


def _is_footnote(row: Row, width: int) -> bool:
    """Not a row that has a mark before its label."""
    if _NUMBER.fullmatch(row.cells[0]):
        return False
    filled = [plain(cell) for cell in row.cells if cell]
    is_row = len(filled) > 1 and len(row.cells) == width and all(map(_NUMBER.fullmatch, filled[1:]))
    is_marked = _FOOTNOTE.match(" ".join(filled)) and not (len(filled) == width and filled[0][0] not in "*†‡§")
    return bool(is_marked) and not is_row


def located(name: str, folder: Path | None, place: Place) -> Path:
    """The file that a claims file names, which must be inside that file's folder."""
    if folder is None:
        raise Misread("a table can be read from a file only by a claims file: put its rows here", place)
    try:
        path = (folder / name.replace("\\", "/")).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise Misread(f"{name} is outside the folder of the claims file: copy it inside", place)
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise Misread(f"{name} is a workbook: save its sheet as CSV", place)
        if path.is_file():
            return path
    except (OSError, ValueError, RuntimeError):
        pass
    raise Misread(f"there is no file {name} in the folder of the claims file", place)


def from_csv(path: Path, file: str, sought: Sought) -> list[Row]:
    """The header and rows of a file whose cells are parted by commas, semicolons or tabs."""
    lines = io.StringIO(contents(path, file), newline=None).read().split("\n")
    above = next((n for n, line in enumerate(lines) if not re.match(r"[\s,;]*$|#|sep=.$", line)), len(lines))
    commented = max((n for n, line in enumerate(lines[:above]) if line.startswith("#")), default=above)

    def merit(reading: tuple[int, Origin]) -> tuple[bool, bool, tuple[int, int], bool]:
        start, delimiter = reading
        try:
            rows = [row.cells for row in islice(_records(lines, start, delimiter, file), _MOST_ABOVE)]
        except Misread:
            rows = []
        fit = _best_fit(rows, sought)
        parts = delimiter in re.sub(r'"[^"]*"|\([^()]*\)', "", "".join(lines[start : start + 1]))
        return any(fit), start == above, fit, parts or (delimiter == "," and not any(fit) and not rows)

    delimiters: tuple[Origin, ...] = (";", ",", "\t")
    start, delimiter = max(((n, each) for n in dict.fromkeys((above, commented)) for each in delimiters), key=merit)
    rows = _proper(list(_records(lines, start, delimiter, file)), sought)
    if rows and len(rows[0].cells) == 1:
        rows = _proper(list(_records(lines, start, delimiter := ",", file)), sought)
        rows = [row._replace(origin="one column") for row in rows]
    rows = _without_margins(rows)
    if len(rows) < 2:
        raise Misread("this table needs a header and at least one row", Place(file, 1, 1, lines[0]))
    advice = "If a number has a decimal comma, write a point" if delimiter == "," else "Fill in every cell"
    return _rectangular(rows, advice)


def _records(lines: list[str], start: int, delimiter: Origin, file: str) -> Iterator[Row]:
    """The rows that are not blank."""
    reader = csv.reader((line + "\n" for line in (*lines[start:], "")), delimiter=delimiter, skipinitialspace=True)
    number, width = start, 0
    try:
        for cells in reader:
            place = Place(file, number + 1, 1, lines[number] if number < len(lines) else "")
            number, width = start + reader.line_num, max(width, len(cells))
            if number > place.line:
                # Two stray quotes would hide the rows between them in one cell.
                hides_row = any(x.count(delimiter) >= max(width - 1, 1) for x in lines[place.line - 1 : number - 1])
                if number > len(lines) or (hides_row and lines[number - 1].count(delimiter) >= width - 1):
                    raise Misread("a quoted cell runs on over whole rows: close its quote", place)
                cells = [" ".join(cell.split()) for cell in cells]
            if any(cells := list(map(str.strip, cells))) and not cells[0].startswith("```"):
                yield Row(place, cells, delimiter)
    except csv.Error as error:
        raise Misread(f"this is not CSV: {error}", Place(file, number + 1, 1, lines[number])) from None


def _without_margins(rows: list[Row]) -> list[Row]:
    """Drop empty columns, and the unnamed column of row numbers that R and pandas write."""
    filled = list(map(any, zip_longest(*(row.cells for row in rows))))
    if rows and not rows[0].cells[0] and all(row.cells[0].isdecimal() for row in rows[1:]):
        filled[0] &= not rows[0].cells[1][:1].isalpha()
    return _without_empty_columns(rows, filled)


def _without_empty_columns(rows: list[Row], filled: list[bool]) -> list[Row]:
    return rows if all(filled) else [row._replace(cells=list(compress(row.cells, filled))) for row in rows]


def _rectangular(rows: list[Row], advice: str) -> list[Row]:
    header = rows[0]
    below = max(sum(map(bool, row.cells)) for row in rows[1:6])
    if sum(map(bool, header.cells)) == 1 < below and not _COMMA_NUMBER.fullmatch(rows[1].start.source):
        raise Misread("no row here is a header that names the columns: add one, or mend its names", header.place())
    for row in rows:
        if len(row.cells) != len(header.cells):
            for position, cell in enumerate(row.cells):
                refuse_comma(cell, row, position)
            raise Misread(
                f"this row has {len(row.cells)} cell{'s' * (len(row.cells) != 1)}, but the header on line "
                f"{header.start.line} has {len(header.cells)}. {advice}. Delete any heading or note among the rows",
                row.place(),
            )
        if len(row.cells) > 2 and not any(row.cells[1:]) and "\\multicolumn" in row.start.source:
            raise Misread("this heading stands over some of the rows: give what it says a column", row.place())
        if row is not header and (row.cells == header.cells or _is_reordered(row, header)):
            raise Misread("this row repeats the header: delete it", row.place())
    return rows


def _is_reordered(row: Row, header: Row) -> bool:
    """The rows below a second header would be read under the first."""
    return (
        len(row.cells) < 100
        and sorted(row.cells) == sorted(header.cells)
        and not any(map(_NUMBER.fullmatch, row.cells))
    )


def refuse_comma(cell: str, row: Row, position: int) -> None:
    if _COMMA_NUMBER.fullmatch(cell):
        raise Misread(foreign_syntax.for_comma(cell), row.place(position))
