"""A report as Markdown, with mathematics between dollar signs."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable

from lpsym.render import svg
from lpsym.render.formulas import BREAK, tidied, words
from lpsym.render.layout import Block, Chain, Display, Figure, Heading, Inline, Math, Paragraph, Report, Table, Text
from lpsym.render.typography import printable

_MARKS = {"strong": "**", "emphasis": "*"}
_LINES = ("solid", "dashed", "dash-dotted", "dotted")
_DOTS = ("Dots", "Crosses", "Squares")
_SAFE_FOR_MARKDOWN = {r"\{": r"\lbrace ", r"\}": r"\rbrace ", r"\,": r"\thinspace ", BREAK: ""}
"""Some readers take a backslash before punctuation as their own."""


def document(report: Report) -> str:
    return "\n\n".join([f"# {_text(report.title)}", *map(_block, report.blocks)]) + "\n"


def _formula(formula: str) -> str:
    written = re.sub(r"\\allowbreak |\\.", lambda found: _SAFE_FOR_MARKDOWN.get(found[0], found[0]), formula)
    # A space next to a dollar sign would make it plain text.
    return tidied(written).lstrip() + ("{}" if tidied(written).endswith(" ") else "")


def _text(text: Iterable[Inline]) -> str:
    def written(part: Inline) -> str:
        if isinstance(part, Math):
            return f"${_formula(part.formula)}$"
        if isinstance(part, str):
            return re.sub(r"[\\`*_\[\]<>|$#&~]", r"\\\g<0>", printable(part))
        if part.style == "code":
            return "`" + printable(part.text).replace("`", "'") + "`"
        # A mark with a space on its inner side is no mark.
        return re.sub(r"\S(.*\S)?", rf"{_MARKS[part.style]}\g<0>{_MARKS[part.style]}", written(part.text), count=1)

    # Text must not open a list, a rule or a block of code.
    return re.sub(r"^([0-9]+(?=[.)] )|(?=[-+=]))", r"\1\\", "".join(map(written, text)).strip())


def _in_formula(text: Text) -> str:
    return "".join(x.formula if isinstance(x, Math) else words(x if isinstance(x, str) else x.text) for x in text)


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"{'##' if block.is_chapter else '###'} {_text(block.text)}"
        case Paragraph():
            return _text(block.text)
        case Display():
            return f"$$\n{_formula(block.formula)}\n$$"
        case Chain():
            lines = " \\\\\n".join(_formula(f"&{line.formula} && {_in_formula(line.reason)}") for line in block.lines)
            first = _formula(block.first) + " " if block.hangs else f"&{_formula(block.first)} \\\\\n"
            return f"$$\n\\begin{{aligned}}\n{first}{lines}\n\\end{{aligned}}\n$$"
        case Table():
            header, *rows = (f"| {' | '.join(map(_text, cells))} |" for cells in (block.header, *block.rows))
            return "\n".join([header, "|---" * len(block.header) + "|", *rows])
        case Figure():
            data = b64encode(svg.picture(block).encode()).decode()
            keys = (
                f"{_DOTS[n % len(_DOTS)] if series.is_dotted else _LINES[n % len(_LINES)].capitalize()}: "
                f"{_text(series.legend)}."
                for n, series in enumerate(block.series)
            )
            caption = f"**Figure {block.number}.** {_text(block.caption)} {' '.join(keys)}"
            return f"![Figure {block.number}](data:image/svg+xml;base64,{data})\n\n{caption}"
