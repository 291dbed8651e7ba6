"""Text with its place in a file, and the pass that cuts a claims file into statements."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from lpsym.document import Fault, Place
from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput, PastLimit

_CLOSER_OR_INDENT = re.compile(r"[\s#)\]}]|$")
_CONTINUATION = re.compile(
    r"(?!//)[-−–+*×·⋅÷/^=<>≤≥⩽⩾≦≧≠≈∈∉|&.,;0-9]|[~!]=|(?:and|or|then|else|where|by|using|for|in|not in)\b"
)


class Misread(InvalidInput):
    """Bad input, at a known place. Its `cause` is the earlier fault that it only follows from."""

    def __init__(self, message: str, place: Place, cause: Place | None = None) -> None:
        super().__init__(message)
        self.place = place
        self.cause = cause

    @property
    def fault(self) -> Fault:
        return Fault(self.place, self.message, self.cause)


class Passage:
    """A statement, or a table's cell."""

    def __init__(self, text: str, start: Place) -> None:
        self.text = text
        self.start = start
        self.lines = text.split("\n")
        self._offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def place(self, offset: int) -> Place:
        file, line, column, source = self.start
        below = bisect_right(self._offsets, offset) - 1
        if not below:
            return Place(file, line, column + offset, source)
        return Place(file, line + below, offset - self._offsets[below] + 1, self.lines[below])

    def lines_below(self, offset: int) -> list[Place]:
        return [self.place(start) for start in self._offsets[:-1] if start > offset]

    def starts_line(self, offset: int) -> bool:
        place = self.place(offset)
        return not place.source[: place.column - 1].strip()

    def check_indentation(self) -> None:
        if self.text[0].isspace():
            raise Misread("a statement starts in column 1: remove the spaces before it", self.start)
        for place in self.lines_below(0):
            if _CONTINUATION.match(place.source):
                raise Misread("indent this line, so that it continues the statement above", place)


def passages(text: str, file: str) -> Iterator[Passage]:
    """Each statement. A line that lacks its indent stays with it, so that no half claim gets a verdict."""
    lines = re.split(r"\r\n?|\n", text)
    starts: list[int] = []
    for number, line in enumerate(lines):
        continues = _CLOSER_OR_INDENT.match(line) or _CONTINUATION.match(line)
        if not continues or (not starts and line.strip()[:1] not in ("", "#")):
            starts.append(number)
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield Passage("\n".join(lines[start:end]).rstrip(), Place(file, start + 1, 1, lines[start]))


def contents(path: Path, file: str) -> str:
    """The text of a file, which messages call `file`."""
    start = Place(file, 1, 1, "")
    try:
        limits.within(path.stat().st_size, limits.FILE_BYTES, "bytes in a file")
        with path.open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
        limits.within(len(data), limits.FILE_BYTES, "bytes in a file")
        return data.decode("utf-8-sig")
    except PastLimit as error:
        raise Misread(error.message, start) from None
    except OSError as error:
        raise Misread(f"this file cannot be read: {error.strerror}", start) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Misread(
            'this file is not UTF-8 text: save it as UTF-8 (in Excel, "CSV UTF-8")', start._replace(line=line)
        ) from None


def shortened(text: str, width: int = 40) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
