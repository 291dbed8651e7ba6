"""What the other cells of a column tell about a numeral that a spreadsheet may have written."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_DECIMAL = re.compile(r"[-+−–]?(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]{1,4}))?\s?(%?)")
_GROUPED = re.compile(r"[-+−–]?[1-9][0-9]{0,2}\.[0-9]{3}")
_WHOLE = re.compile(r"[-+−–]?[0-9]+(?:\.0{0,2})?")
_POINTED = re.compile(r"[-+−–]?[0-9]*\.[0-9]+\s?%?")
_MOST_ZEROS = 1000


class Printed(NamedTuple):
    """A decimal numeral in its parts, without its sign."""

    whole: str
    decimals: str
    exponent: str
    percent: str

    @staticmethod
    def of(text: str) -> "Printed | None":
        match = _DECIMAL.fullmatch(text)
        return Printed(*match.groups("")) if match else None

    @property
    def places(self) -> int:
        """After the point, as printed: 7.3% has one."""
        return len(self.decimals) - int(self.exponent or 0)

    @property
    def digits(self) -> int:
        """The significant ones."""
        return len((self.whole + self.decimals).lstrip("0"))

    def with_zeros(self, count: int) -> str:
        decimals = self.decimals + "0" * min(count, _MOST_ZEROS)
        return (
            self.whole
            + (f".{decimals}" if decimals else "")
            + (f"e{self.exponent}" if self.exponent else "")
            + self.percent
        )


def lost_zeros(column: Iterable[str]) -> dict[str, int]:
    """How many zeros each cell lacks beside the longest. None are lost if any cell has kept one."""
    numerals = {cell: numeral for cell in set(column) if (numeral := Printed.of(cell))}
    # A program that drops zeros still writes 1.0 and 1.20E-05.
    if any(each.decimals.endswith("0") and each.decimals != "0" and not each.exponent for each in numerals.values()):
        return {}

    def finest(numeral: Printed) -> int:
        return numeral.places + 2 * len(numeral.percent)

    # A tiny value in scientific notation says nothing of the places of the others.
    plain = max((finest(each) for each in numerals.values() if not each.exponent), default=0)
    scientific = max((len(each.decimals) for each in numerals.values() if each.exponent), default=0)
    lacking = {
        cell: max(plain - finest(each), scientific - len(each.decimals) if each.exponent else 0)
        for cell, each in numerals.items()
    }
    return {cell: count for cell, count in lacking.items() if count > 0}


def shows_decimal_point(cells: Iterable[str]) -> bool:
    """Whether some cell has a point that cannot stand between thousands. One in 1.0 may be a program's own."""
    return any(_POINTED.fullmatch(x) and not _GROUPED.fullmatch(x) and not _WHOLE.fullmatch(x) for x in cells)


def has_whole_number(cells: Iterable[str]) -> bool:
    return any(map(_WHOLE.fullmatch, cells))


def perhaps_thousands(column: Sequence[str], *, point_is_decimal: bool) -> set[str]:
    """The cells such as 1.000 that may mean a thousand. `point_is_decimal` is what the rest of the table shows."""
    cells = set(column)
    grouped = set(filter(_GROUPED.fullmatch, cells))
    if not grouped:
        return grouped
    has_whole, has_decimal = has_whole_number(cells), shows_decimal_point(cells)
    if has_whole:
        return {cell for cell in grouped if cell.endswith("0") or not has_decimal}
    if has_decimal:
        return set()
    return {cell for cell in grouped if cell.endswith("000") or not point_is_decimal}
