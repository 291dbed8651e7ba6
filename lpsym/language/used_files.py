"""What `use` can name: a claims file inside the folder of the one that uses it, or a library that ships with lpsym."""

import os
from pathlib import Path
from typing import NamedTuple

from lpsym.document import Assumption, Claim, Declaration, Item, Place
from lpsym.language import table_rows
from lpsym.language.cursor import Cursor
from lpsym.language.names import closest
from lpsym.language.source import Misread, shortened
from lpsym.language.tokens import unescaped
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, subterms

_LIBRARIES = Path(__file__).parent / "libraries"
_LIBRARY = "the library "


class Source(NamedTuple):
    path: Path
    file: str
    """What messages call it."""


def is_library(file: str) -> bool:
    return file.startswith(_LIBRARY) and file.removeprefix(_LIBRARY) in library_names()


def library_names() -> list[str]:
    return sorted(path.stem for path in _LIBRARIES.glob("*.claims"))


def library(name: str, place: Place) -> Source:
    if name in (names := library_names()):
        return Source(_LIBRARIES / f"{name}.claims", _LIBRARY + name)
    fix = f"did you mean {meant}?" if (meant := closest(name, names)) else f"the libraries are {', '.join(names)}."
    raise Misread(f'there is no library {shortened(name)}: {fix} For a file, write use "NAME.claims"', place)


def source_named(parser: Cursor, file: str, folder: Path | None) -> Source:
    """From what follows the keyword."""
    token = parser.token
    place = parser.passage.place(token.start)
    if token.kind not in ("name", "label") or parser.peek().kind != "end":
        raise Misread('write use NAME for one library, or use "NAME.claims" for one file', place)
    if token.kind == "name":
        return library(token.text, place)
    name = unescaped(token.text)
    if folder is None:
        raise Misread("only a claims file can use another file: put its declarations here", place)
    if not name.lower().endswith(".claims"):
        fix = f"write use {name}, with no quotes" if name in library_names() else "its name must end in .claims"
        raise Misread(f"{shortened(name)} is not a claims file: {fix}", place)
    return Source(table_rows.located(name, folder, place), os.path.join(os.path.dirname(file), name))


def without_unused(items: list[Item]) -> list[Item]:
    """A library's declarations are checked and reported only if the file needs them."""
    files = {file for file in {item.place.file for item in items} if is_library(file)}
    if not files:
        return items
    needed = set(subterms(*(term for item in items if item.place.file not in files for term in _terms(item))))
    return [item for item in items if item.place.file not in files or needed.issuperset(_terms(item))]


def _terms(item: Item) -> list[Term]:
    if isinstance(item, Declaration | Assumption):
        return [item.term]
    parts = [case.statement for case in item.cases] if isinstance(item, Claim) else getattr(item, "curves", ())
    return [term for part in parts if isinstance(part, Statement) for term in part.terms]
