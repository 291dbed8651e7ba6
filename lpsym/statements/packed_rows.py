"""A long row of a table as one term: whole numbers over one denominator, where a term for each cell is too slow."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from typing import Protocol, SupportsInt

from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term, apply, numeral

WORTH_PACKING = 100
"""Cells in a row. Shorter rows keep their numerals as they were typed."""


class Ratio(Protocol):
    @property
    def numerator(self) -> SupportsInt: ...
    @property
    def denominator(self) -> SupportsInt: ...


def in_shares(numbers: Sequence[Ratio]) -> tuple[list[int], int] | None:
    """Fractions as numerators over one denominator, unless that would be very long."""
    common = 1
    for denominator in {int(number.denominator) for number in numbers}:
        if (common := math.lcm(common, denominator)).bit_length() > 1000:
            return None
    return [int(number.numerator) * (common // int(number.denominator)) for number in numbers], common


def packed_row(value: Term, numerators: Sequence[int], denominator: int) -> Term:
    return Term("packed_row", (value, numeral(denominator)), json.dumps(numerators, separators=(",", ":"))[1:-1])


def packed_header(outcomes: Sequence[int]) -> Term | None:
    """A range, if the outcomes are consecutive integers."""
    first, last = outcomes[0], outcomes[-1]
    is_range = last - first + 1 == len(outcomes) and list(outcomes) == list(range(first, last + 1))
    return apply("range", numeral(first), numeral(last)) if is_range else None


def numerators_of(row: Term) -> list[int]:
    try:
        found: list[int] = json.loads(f"[{row.text}]")
    except ValueError:
        raise InvalidInput("a packed row must be whole numbers with commas between them", row) from None
    return found


def header_cells(table: Term) -> Sequence[Term]:
    header = table.args[1]
    if header.op != "range":
        return header.args
    return [numeral(outcome) for outcome in range(int(header.args[0].text), int(header.args[1].text) + 1)]


def row_cells(row: Term) -> Sequence[Term]:
    """The parameter's value, then the probabilities."""
    if row.op == "row":
        return row.args
    return [row.args[0], *(numeral(f"{numerator}/{row.args[1].text}") for numerator in numerators_of(row))]
