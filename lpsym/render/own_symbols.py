"""The symbols that a user chooses for names. They are read as a note is, so nothing of them reaches LaTeX unparsed."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from lpsym.render.formulas import OWN_SYMBOLS, fenced, words
from lpsym.render.layout import Math
from lpsym.render.notes import prose


def _symbol(text: str) -> str:
    """One with an operation in it gets brackets, since it stands where a name did."""
    formula = "".join(x.formula if isinstance(x, Math) else words(str(x), "mathrm") for x in prose(text))
    outside = formula
    while (less := re.sub(r"\{[^{}]*\}|\([^()]*\)", "", outside)) != outside:
        outside = less
    return fenced(formula) if re.search(r"[-+=<>/,]|\\(?:cdot|times|pm)\b", outside) else formula


@contextmanager
def typesetting(symbols: Mapping[str, str]) -> Iterator[None]:
    """By name, each as the text of a note."""
    token = OWN_SYMBOLS.set({name: _symbol(text) for name, text in symbols.items()})
    try:
        yield
    finally:
        OWN_SYMBOLS.reset(token)
