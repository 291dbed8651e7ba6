"""A report before it has a format: what LaTeX, HTML and Markdown each write out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

from lpsym.render.formulas import NARROW, width
from lpsym.statements.statement import Statement

Point: TypeAlias = tuple[float, float]
_LINE = 72
"""The width of a line without its reason, in digits."""
COLOURS = ((0, 84, 147), (200, 80, 0), (0, 130, 95), (150, 70, 140), (90, 90, 90), (170, 130, 0))


class Math(NamedTuple):
    formula: str


class Styled(NamedTuple):
    style: Literal["strong", "emphasis", "code"]
    text: str


Inline: TypeAlias = str | Math | Styled
Text: TypeAlias = tuple[Inline, ...]


def text_width(text: Text) -> float:
    """In digits."""
    plain = (part if isinstance(part, str) else part.text for part in text if not isinstance(part, Math))
    formulas = (part.formula for part in text if isinstance(part, Math))
    return sum(map(width, formulas)) + sum(1.05 if sign < "\u0400" else 9 for part in plain for sign in part)


@dataclass(frozen=True)
class Heading:
    text: Text
    is_chapter: bool = True
    """Whether it starts a file's part of the report, and not a section in that."""


@dataclass(frozen=True)
class Paragraph:
    text: Text
    role: Literal["prose", "lead", "claim", "opening", "remark", "footnote"] = "prose"
    """A lead stays on the page with what follows it, and an opening has space above it. A claim does both."""


@dataclass(frozen=True)
class Display:
    formula: str


class Line(NamedTuple):
    formula: str
    """It starts with its relation."""
    reason: Text


@dataclass(frozen=True)
class Chain:
    first: str
    lines: tuple[Line, ...]
    statement: Statement
    """The derivation that these lines show."""
    is_quoted: bool = False
    """Whether some line is a definition, or is read from a certificate."""
    labels: tuple[str, ...] = ()
    """One for each line, by which a paper can refer to it."""

    @property
    def hangs(self) -> bool:
        """Whether the first expression is short enough to stand beside the lines, and not above them."""
        room = _LINE - max(width(line.formula) for line in self.lines)
        return width(self.first) <= min(max(room, 10), NARROW)


@dataclass(frozen=True)
class Table:
    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]


@dataclass(frozen=True)
class Series:
    legend: Text
    pieces: tuple[tuple[Point, ...], ...]
    """Each is drawn as one line, or as a dot if it is one point."""

    @property
    def is_dotted(self) -> bool:
        return all(len(piece) == 1 for piece in self.pieces)


class Axis(NamedTuple):
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    label: Text

    def placed(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Figure:
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    marks: tuple[Point, ...]
    caption: Text
    name: str = ""
    """That of its plot or claim, by which a paper can refer to it."""
    number: int = 1

    def placed(self, point: Point) -> Point:
        """Within the unit square."""
        return self.x.placed(point[0]), self.y.placed(point[1])


Block: TypeAlias = Heading | Paragraph | Display | Chain | Table | Figure


@dataclass(frozen=True)
class Report:
    title: Text
    blocks: tuple[Block, ...]


def with_labels(blocks: Iterable[Block], name: str) -> Iterator[Block]:
    """The lines of the chains are lpsym:NAME:1, lpsym:NAME:2 and so on, if LaTeX can take the name."""
    numbers, is_safe = count(1), re.fullmatch(r"[\w.:-]+", name, re.ASCII)
    for block in blocks:
        labels = (f"lpsym:{name}:{next(numbers)}" for _ in (block.lines if isinstance(block, Chain) else ()))
        yield replace(block, labels=tuple(labels)) if isinstance(block, Chain) and is_safe else block
