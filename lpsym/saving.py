"""Output files, which appear whole or not at all, and never in place of an input."""

import os
from collections.abc import Iterable
from pathlib import Path

from lpsym.algebra.errors import InvalidInput


def save(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    draft = path.parent / f".lpsym-{os.urandom(8).hex()}.tmp"
    try:
        if path.exists() and any(each.exists() and each.samefile(path) for each in inputs):
            raise InvalidInput(f"{path} is one of the inputs: choose another name for the output")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}") from None
