"""Which claims file each certificate in a folder came from. Its name does not say, if two files have one name."""

import json
import os
from pathlib import Path

from lpsym.saving import save
from lpsym.statements.errors import InvalidInput


class Sources:
    """A hidden file in the folder lists them, except for the claims files that stand right beside the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(os.path.realpath(folder))
        self._path = folder / ".lpsym-sources"
        self._listed: dict[str, str] = {}
        self._saved: dict[str, Path] = {}

    def read(self) -> None:
        try:
            listed = json.loads(self._path.read_bytes()) if self._path.exists() else {}
        except (OSError, ValueError, RecursionError):
            listed = None
        if not (isinstance(listed, dict) and all(isinstance(file, str) for file in listed.values())):
            raise InvalidInput(f"{self._path} cannot be read: restore it or delete it, or choose another folder")
        self._listed = listed

    def of(self, name: str, namesake: Path) -> Path:
        """The source of a certificate that is named as one of `namesake`'s would be."""
        return self.listed(name) or self._folder.parent / namesake.name

    def listed(self, name: str) -> Path | None:
        return Path(os.path.normpath(self._folder / self._listed[name])) if name in self._listed else None

    def note(self, name: str, file: Path) -> None:
        self._saved[name] = Path(os.path.realpath(file.parent)) / file.name

    def write(self) -> None:
        # Another run may have used the folder meanwhile.
        self.read()
        listed = {
            name: file
            for name, file in self._listed.items()
            if name not in self._saved and os.path.isfile(self._folder / name)
        }
        for name, file in self._saved.items():
            if file.parent != self._folder.parent:
                is_on_one_drive = file.drive == self._folder.drive
                listed[name] = (Path(os.path.relpath(file, self._folder)) if is_on_one_drive else file).as_posix()
        if listed != self._listed:
            save(self._path, json.dumps(listed, indent=1, sort_keys=True) + "\n", force=True)
