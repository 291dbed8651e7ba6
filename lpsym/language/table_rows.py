"""Rows of cells, from an indented table or a CSV file."""

import csv
import io
import re
from itertools import compress, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from lpsym.document import Place
from lpsym.language import foreign_syntax
from lpsym.language.source import Misread, contents
from lpsym.language.tokens import CLOSERS, GREEK, OPENERS, QUOTED

_LATEX_RULE = r"\\\\(?:\[\w+\])?|\\(?:hline|toprule|midrule|bottomrule)\b|\\(?:cline|cmidrule|begin|end)\b\S*"
_PIECE = re.compile(rf'(?P<gap>\s+|[|&]|{_LATEX_RULE})|{QUOTED}|[^\s|&"“\\$#()\[\]{{}}]+|.')
_DRAWN_RULE = re.compile(r"(?=.*(?:[-=_─]{3}|[-:]\s*\|))[-=_─+:|\s]*")
_COMMA_NUMBER = re.compile(r"[-−+]?(?:[0-9][0-9.]*)?(?:,[0-9]+)+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?\s?%?")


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


def indented(lines: list[Place], start: Place) -> list[Row]:
    """The header and rows of a table that is typed, or pasted from Markdown or LaTeX."""
    split = [(line, _split(line.source)) for line in lines if not _DRAWN_RULE.fullmatch(line.source)]
    split = [(line, boxes) for line, boxes in split if any(boxes)]
    if len(split) < 2:
        raise Misread("this table needs a header and at least one row, on indented lines below it", start)
    first, header = split[0]
    is_ruled = len(header) > 1 and all(len(box) <= 1 for box in header)
    origin: Origin = "pasted" if "\t" in first.source.strip() else "typed"
    rows = [Row(line, _cells(boxes, is_ruled=is_ruled and len(boxes) > 1), origin) for line, boxes in split]
    if len({len(row.cells) for row in rows}) == 1:
        rows = _without_empty_columns(rows, list(map(any, zip(*(row.cells for row in rows), strict=True))))
    return _rectangular(rows, "A cell has no spaces, as in 1-p, and none may be empty")


def _cells(boxes: list[list[str]], *, is_ruled: bool) -> list[str]:
    """An empty box is an empty cell. Where signs part all the columns, a space parts none."""
    return [" ".join(box) for box in boxes] if is_ruled else [cell for box in boxes for cell in box or [""]]


def _split(line: str) -> list[list[str]]:
    """The boxes between the signs | and &, each with the cells that spaces part in it."""
    boxes: list[list[str]] = [[]]
    cell, depth, signs = "", 0, ""
    for match in _PIECE.finditer(line):
        piece = match[0]
        if piece == "#":
            break
        depth += (piece in OPENERS) - (piece in CLOSERS)
        if match["gap"] and depth <= 0:
            if cell:
                boxes[-1].append(_without_backslashes(cell))
            cell, depth = "", 0
            if piece in ("|", "&"):
                boxes.append([])
                signs += piece
        elif piece != "$":
            cell += piece
    if cell:
        boxes[-1].append(_without_backslashes(cell))
    # A bar at either end of the line is the table's frame.
    first, last = signs[:1] == "|" and not boxes[0], signs[-1:] == "|" and not boxes[-1]
    return boxes[first : len(boxes) - last]


def _without_backslashes(cell: str) -> str:
    if "\\" not in cell or '"' in cell:
        return cell
    return re.sub(r"\\([A-Za-z]+|%)", lambda m: m[1] if m[1] in ("%", *GREEK.values()) else m[0], cell)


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


def from_csv(path: Path, file: str) -> list[Row]:
    """The header and rows of a file whose cells are parted by commas, semicolons or tabs."""
    lines = io.StringIO(contents(path, file), newline=None).read().split("\n")
    above = next((n for n, line in enumerate(lines) if not re.match(r"[\s,;]*$|#|sep=.$", line)), len(lines))
    header = re.sub(r'"[^"]*"|\([^()]*\)', "", "".join(lines[above : above + 1]))
    origin: Origin = ";" if ";" in header else "," if "," in header else "\t" if "\t" in header else "one column"
    delimiter = "," if origin == "one column" else origin
    reader = csv.reader((line + "\n" for line in lines[above:]), delimiter=delimiter, skipinitialspace=True)
    rows, number = [], above
    try:
        for cells in reader:
            start = Place(file, number + 1, 1, lines[number])
            number = above + reader.line_num
            rows.append(Row(start, list(map(str.strip, cells)), origin))
            if number > start.line and "\n" in "".join(rows[-1].cells):
                raise Misread("a quoted cell runs past the end of this line: close its quote", start)
    except csv.Error as error:
        raise Misread(f"this is not CSV: {error}", Place(file, number + 1, 1, lines[number])) from None
    rows = _without_margins(rows)
    if len(rows) < 2:
        raise Misread("this table needs a header and at least one row", Place(file, 1, 1, lines[0]))
    advice = "If a number has a decimal comma, write a point" if delimiter == "," else "Fill in every cell"
    return _rectangular(rows, advice)


def _without_margins(rows: list[Row]) -> list[Row]:
    """Drop empty rows and columns, and the unnamed column of row numbers that R and pandas write."""
    rows = [row for row in rows if any(row.cells)]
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
        raise Misread("the first row must be the header: delete a title above it", header.place())
    for row in rows:
        if len(row.cells) != len(header.cells):
            for position, cell in enumerate(row.cells):
                refuse_comma(cell, row, position)
            raise Misread(
                f"this row has {len(row.cells)} cell{'s' * (len(row.cells) != 1)}, but the header on line "
                f"{header.start.line} has {len(header.cells)}. {advice}. Delete any title or footnote",
                row.place(),
            )
        if row is not header and row.cells == header.cells:
            raise Misread("this row repeats the header: delete it", row.place())
    return rows


def refuse_comma(cell: str, row: Row, position: int) -> None:
    if _COMMA_NUMBER.fullmatch(cell):
        raise Misread(foreign_syntax.for_comma(cell), row.place(position))
