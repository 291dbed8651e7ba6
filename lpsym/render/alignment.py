"""The rows of amsmath's `align` for a chain. TeX breaks none of them, so that is done here."""

from __future__ import annotations

import re
from typing import NamedTuple

from lpsym.render import formulas, layout
from lpsym.render.formulas import BREAK
from lpsym.render.layout import Chain, Text

_TOKEN = re.compile(r"\\allowbreak | [-+] |\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_DEEPER = {"{": 1, "}": -1, r"\left": 1, r"\right": -1, r"\begin{cases}": 1, r"\end{cases}": -1}
_LIMITS = re.compile(r"(\\(?:sum|prod))_\{[^{}]{1,8}\}\^\{[^{}]{1,8}\}")
_GAP, _INDENT = 4, 4
"""In digits: before a reason, and before the rest of a formula."""


class Row(NamedTuple):
    left: str
    right: str
    reason: Text = ()
    line: int | None = None
    """The line of the chain that ends here, from 0."""


class Alignment(NamedTuple):
    rows: list[Row]
    has_column: bool
    """Whether the reasons stand one above another. If not, each follows its formula."""
    width: float


def _pieces(formula: str, marks: tuple[str, ...]) -> list[str]:
    """Each starts at one of these marks, outside all braces."""
    pieces, depth = [""], 0
    for token in _TOKEN.findall(formula):
        depth += _DEEPER.get(token, 0)
        pieces += [""] * (not depth and token in marks)
        pieces[-1] += token
    return pieces


def _broken(formula: str, room: float) -> list[str]:
    """Before a plus or a minus, and inside a term only if that is too long for a row."""
    rows = [""]
    for term in _pieces(formula, (" + ", " - ")):
        for piece in _pieces(term, (BREAK,)) if width(term) + _INDENT > room else [term]:
            if width(rows[-1]) > _INDENT and width(rows[-1] + piece) > room:
                rows.append(r"\qquad " + ("{}" if piece.startswith((" + ", " - ")) else ""))
            rows[-1] += piece
    return rows


def width(formula: str) -> float:
    """The limits of a displayed sum stand above and below it, and take no room."""
    return formulas.width(_LIMITS.sub(r"\1\1", formula)) + _INDENT * formula.startswith(r"\qquad")


def text_width(text: Text) -> float:
    """A lower-case letter is narrower than a digit."""
    return layout.text_width(text) - sum(0.13 * len(re.findall("[a-z ]", x)) for x in text if isinstance(x, str))


def aligned(chain: Chain, room: float) -> Alignment | None:
    """Within so many digits, if that can be done."""
    lines, reasons = [width(x.formula) for x in chain.lines], [text_width(x.reason) for x in chain.lines]
    beside = max(x + _GAP + y for x, y in zip(lines, reasons, strict=True))
    hangs = width(chain.first) + beside <= room or (
        width(chain.first) <= room / 4 and width(chain.first) + max(lines) <= room
    )
    left = width(chain.first) * hangs
    rows = [] if hangs else [Row("", part) for part in _broken(chain.first, room - _INDENT)]
    for number, line in enumerate(chain.lines):
        *parts, last = _broken(line.formula, room - left - _INDENT * (lines[number] + left > room))
        rows += [Row("", part) for part in parts]
        if left + width(last) + _GAP + reasons[number] <= room:
            rows.append(Row("", last, line.reason, number))
        else:
            rows += [Row("", last, (), number), Row("", "", line.reason)]
    rows[0] = rows[0]._replace(left=chain.first * hangs)
    in_columns = left + max(width(row.right) for row in rows) + _GAP + max(reasons)
    needed = left + max(width(row.right) + bool(row.reason) * (_GAP + text_width(row.reason)) for row in rows)
    return Alignment(rows, in_columns <= room, in_columns if in_columns <= room else needed) if needed <= room else None
