"""A claims file once it is read: what it says, in order, and where it says it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from lpsym.results import Result, Verdict
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term

Keyword: TypeAlias = Literal["claim", "refute", "show", "derive"]
Expected: TypeAlias = Literal["proved", "refuted", "shown"]


class Place(NamedTuple):
    """A position in a claims file or a CSV file, counted from 1, with the text of its line."""

    file: str
    line: int
    column: int
    source: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def seen_from(self, other: Place) -> str:
        return f"line {self.line}" + (f" of {self.file}" if self.file != other.file else "")


@dataclass(frozen=True)
class Fault:
    """Bad input. The message names the cause and the fix."""

    place: Place
    message: str
    cause: Place | None = None
    """The earlier fault that this one only follows from."""

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"

    @staticmethod
    def following(name: str, place: Place, cause: Place) -> Fault:
        return Fault(place, f"{name} cannot be used until {cause.seen_from(place)} is mended", cause)


@dataclass(frozen=True)
class Note:
    place: Place
    text: str
    is_heading: bool = False
    """Whether it starts a `section`."""


@dataclass(frozen=True)
class Declaration:
    """A `parameter`, `constant`, `random`, `let` or `citation` term."""

    place: Place
    term: Term
    places: dict[Term, Place] = field(default_factory=dict)
    """Where each term first stands in this statement."""


@dataclass(frozen=True)
class Assumption:
    place: Place
    term: Term
    places: dict[Term, Place] = field(default_factory=dict)


class LostZeros(NamedTuple):
    """A second reading of a row, which its columns suggest: with zeros that a spreadsheet may have dropped."""

    longer: dict[str, str]
    """For a numeral to the right of `~=`, without its sign."""
    column: str
    places: int
    """That of the first such numeral, and the places that it would have."""
    fix: str = ""
    """How to state the places, for a table that is not in a claims file."""


@dataclass(frozen=True)
class Case:
    """What gets one verdict: a plain claim, or one row of a claim's table."""

    name: str
    place: Place
    statement: Statement | Fault
    """A fault is the claim's own, or points back to the faulty declaration that it uses."""
    cells: tuple[str, ...] = ()
    """The row as typed, under the claim's `header`."""
    lost_zeros: LostZeros | None = None
    compared: tuple[tuple[Term, tuple[int, ...]], ...] = ()
    """The comparisons whose right sides are cells, with the positions of those cells."""


@dataclass(frozen=True)
class Claim:
    place: Place
    name: str
    keyword: Keyword
    expected: Expected
    cases: tuple[Case, ...]
    header: tuple[str, ...] = ()
    """The columns of `for each`, as typed. Of a CSV file, only those that the claim uses: the rest may be private."""
    source: str = ""
    """The proposition as typed, on one line, without its table."""
    places: dict[Term, Place] = field(default_factory=dict)


@dataclass(frozen=True)
class Plot:
    place: Place
    name: str
    curves: tuple[Statement, ...]
    """One statement for each expression, with the plot's `where` and the file's assumptions."""


Item: TypeAlias = Note | Declaration | Assumption | Claim | Plot | Fault


@dataclass
class Document:
    file: str
    """The path as the user gave it."""
    title: str | None = None
    items: list[Item] = field(default_factory=list)
    """In file order. A fault inside a claim is in that claim's case instead."""
    inputs: list[Path] = field(default_factory=list)
    """The files that were read, which no output may replace."""
    symbols: dict[str, str] = field(default_factory=dict)
    """What `typeset` has chosen for each name."""
    captions: dict[Place, str] = field(default_factory=dict)
    """By the place of a claim or a plot."""
    faulty_assumption: Place | None = None
    """An `assume` that cannot be read, without which nothing in the file can be judged."""

    @property
    def claims(self) -> list[Claim]:
        return [item for item in self.items if isinstance(item, Claim)]

    @property
    def declarations(self) -> list[Declaration]:
        return [item for item in self.items if isinstance(item, Declaration)]

    @property
    def assumptions(self) -> tuple[Term, ...]:
        return tuple(item.term for item in self.items if isinstance(item, Assumption))

    def place_of(self, culprit: Term | None, item: Claim | Declaration) -> Place | None:
        """Where a term that the engine blames stands: in this item if it can, else in the model."""
        model = [each for each in self.items if isinstance(each, Declaration | Assumption)]
        if culprit is None:
            return None
        return next((each.places[culprit] for each in (item, *model) if culprit in each.places), None)


@dataclass(frozen=True)
class Entry:
    """A number that a claim quotes from print, with a verdict of its own."""

    printed: str
    verdict: Verdict
    position: int | None = None
    """Among its row's cells."""
    right: str | None = None
    """For one that is refuted: what should stand there, if that is one numeral."""
    quantity: Term | None = None
    """What it is the value of."""
    result: Result | None = None


@dataclass(frozen=True)
class Finding:
    """What checking one case gave."""

    claim: Claim
    case: Case
    result: Result | Fault
    entries: tuple[Entry, ...] = ()
    has_only_entries: bool = False
    """Whether the claim says no more than that its printed numbers are right."""

    @property
    def misprints(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.verdict == "refuted"]

    def column_of(self, entry: Entry) -> str | None:
        return None if entry.position is None else self.claim.header[entry.position]

    @property
    def verdict(self) -> Verdict:
        return "error" if isinstance(self.result, Fault) else self.result.verdict

    @property
    def checked_by(self) -> Literal["kernel", "engine"] | None:
        return None if isinstance(self.result, Fault) else self.result.checked_by

    @property
    def ok(self) -> bool:
        return self.verdict == self.claim.expected
