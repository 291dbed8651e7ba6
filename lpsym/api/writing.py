"""Claims as the text of a claims file."""

import os
from collections.abc import Sequence
from pathlib import Path

from lpsym import saving
from lpsym.api import session
from lpsym.api.statements import Claim
from lpsym.language import writer
from lpsym.language.tokens import is_name


def write_claims(
    listed: Sequence[Claim], title: str | None, path: str | os.PathLike[str] | None, *, force: bool
) -> str:
    statements = session.statements_of(*(each.draft for each in listed))
    names: list[str] = []
    for number, each in enumerate(listed, 1):
        name = (each.name or "").replace("[", "_").rstrip("]")
        name = name if is_name(name) else "statement"
        while name in names:
            name += f"_{number}"
        names.append(name)
    entries = map(writer.Entry, names, statements, (each.expected for each in listed))
    text = writer.claims_file(list(entries), title)
    if path is not None:
        saving.save(Path(path), saving.stamped(text, ".claims"), force=force)
    return text
