"""The claims language: text to terms."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from lpsym.document import Document, Place
from lpsym.language.arbitrary import READERS
from lpsym.language.expressions import Parser
from lpsym.language.names import Names
from lpsym.language.reader import Reader
from lpsym.language.source import Misread, Passage, contents
from lpsym.language.used_files import library
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term

__all__ = ["Misread", "read_domain", "read_expression", "read_file", "read_function", "read_library", "read_text"]

T = TypeVar("T")


def read_file(path: str | os.PathLike[str]) -> Document:
    """Bad input raises nothing: each fault is in the document, where it stands."""
    file = os.fspath(path)
    try:
        document = read_text(contents(Path(file), file), file, Path(file).parent)
    except Misread as error:
        document = Document(file, items=[error.fault])
    document.inputs.append(Path(file))
    return document


def read_text(text: str, file: str = "<text>", folder: Path | None = None) -> Document:
    """Read the text of a claims file. It can name CSV files only inside `folder`."""
    return Reader(file, folder).read(text)


def read_library(name: str) -> Document:
    """Its declarations. A name that is no library's raises `Misread`."""
    path, file = library(name, Place("<text>", 1, 1, f"use {name}"))
    return Reader(file, None, Reader("<text>", None)).read(contents(path, file))


def read_expression(text: str, names: Mapping[str, Term] | None = None) -> Term:
    """One expression in these names and the built-in words. Bad input raises `Misread`."""
    return _read_alone(Parser.expression, text, names)


def read_domain(text: str, names: Mapping[str, Term] | None = None) -> Term:
    """The same, where (0, 1) is an interval."""
    return _read_alone(Parser.domain, text, names)


def read_function(text: str, names: Mapping[str, Term] | None = None) -> tuple[str, Term]:
    """The name and the body of one arbitrary function, from what follows the keyword `function`."""
    (name, body), *others = _read_alone(READERS["function"], text, names)
    if others:
        raise InvalidInput("declare one function at a time")
    return name.text, body


def _read_alone(read: Callable[[Parser], T], text: str, names: Mapping[str, Term] | None) -> T:
    start = Place("<text>", 1, 1, text.partition("\n")[0])
    declared = dict(names or {})
    scope = Names(declared, has_outer_locals=any(term.locals for term in declared.values()))
    parser = Parser(Passage(text, start), scope)
    term = read(parser)
    parser.expect("end", "the end of the expression")
    return term
