"""The files that the paths on a command line stand for."""

import re
from collections.abc import Sequence
from pathlib import Path

from lpsym.document import Fault, Place


def files_in(paths: Sequence[str], suffix: str) -> list[Path | Fault]:
    """Each file once, in order. A folder gives those with the suffix, outside its hidden folders."""
    found: dict[object, Path | Fault] = {}
    for name in paths:
        path, place = Path(name), Place(name, 1, 1, "")
        try:
            files = _inside(path, suffix) if path.is_dir() else [path]
            for file in files:
                found.setdefault(file.resolve(), file)
            if not files:
                found[name] = Fault(place, f"there is nothing to check in this folder: it has no {suffix} file")
        except (OSError, RuntimeError) as error:
            found[name] = Fault(place, f"this path cannot be read: {error}")
    return list(found.values())


def _inside(folder: Path, suffix: str) -> list[Path]:
    found = (
        path
        for path in folder.rglob("*")
        if path.suffix.lower() == suffix
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    return sorted(found, key=_as_numbered)


def _as_numbered(path: Path) -> list[str]:
    """Example 2 comes before 2a, and both before 10."""
    return [re.sub("[0-9]+", lambda digits: digits[0].zfill(9), part) for part in (*path.parts[:-1], path.stem)]
