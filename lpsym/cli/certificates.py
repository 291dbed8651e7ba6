"""The folder that `check --certificates` keeps in step with the claims files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path

from lpsym.document import Document, Fault, Finding, Place
from lpsym.language import read_file
from lpsym.results import Result
from lpsym.saving import Occupied, certificate_in, is_own_certificate, save
from lpsym.statements.errors import InvalidInput


class CertificateFolder:
    """The second row of `printed` in core/meaning.claims is saved as core.meaning.printed.2.json."""

    def __init__(self, folder: Path, documents: Sequence[Document], *, force: bool = False) -> None:
        self._folder, self._force = folder, force
        self._inputs = [path for document in documents for path in document.inputs]
        files = [Path(document.file).absolute() for document in documents]
        self._files = [file for file in files if file.is_file()]
        self._depth = _shared_depth([file.parent for file in files])
        self._taken: dict[str, str] = {}
        self._is_writable = True
        self.removed: list[Path] = []

    def kept_in_step(self, events: Iterable[Document | Finding | Fault]) -> Iterator[Document | Finding | Fault]:
        """A run's events, with a fault for each certificate that cannot be saved or deleted."""
        for event in events:
            yield event
            if isinstance(event, Finding):
                yield from self._save(event)
        yield from self._remove_stale()

    def _save(self, finding: Finding) -> Iterator[Fault]:
        if not (self._is_writable and isinstance(finding.result, Result) and finding.result.certificate):
            return
        path = self._folder / self._name(finding)
        try:
            save(path, finding.result.certificate.to_json(), self._inputs, force=self._force)
        except InvalidInput as error:
            self._is_writable = isinstance(error, Occupied)
            yield self._fault(error.message)

    def _remove_stale(self) -> Iterator[Fault]:
        """Delete what earlier runs saved for these files, where this run did not give it again."""
        for path in sorted(self._folder.glob("*.json")) if self._is_writable else ():
            try:
                if not (self._is_stale(path) and certificate_in(data := path.read_bytes())):
                    continue
                if self._force or is_own_certificate(data):
                    path.unlink()
                    self.removed.append(path)
                else:
                    yield self._fault(f"{path} is out of date, but it has been edited: delete it, or give --force")
            except OSError as error:
                yield self._fault(f"{path} is out of date, and cannot be deleted: {error.strerror}")

    def _is_stale(self, path: Path) -> bool:
        # Where the file system tells `mean` from `Mean`, a claim that was renamed so has another file.
        saved = self._taken.get(path.name.casefold())
        if not path.is_file() or (saved and (self._folder / saved).exists() and path.samefile(self._folder / saved)):
            return False
        # A run on more files puts more folders into each name.
        for file, depth in ((file, depth) for depth in range(self._depth, 0, -1) for file in self._files):
            if path.name.startswith(prefix := _prefix(file, depth)):
                fresh = self._folder / (_prefix(file, self._depth) + path.name.removeprefix(prefix))
                is_copy = fresh != path and fresh.is_file() and fresh.read_bytes() == path.read_bytes()
                return not (is_copy or self._belongs_elsewhere(path.name, Path(*file.parts[:depth]), depth))
        return False

    def _belongs_elsewhere(self, name: str, folder: Path, depth: int) -> bool:
        """paper.v2.mean.json may be for a claim in paper.v2.claims or paper/v2.claims, which this run did not check."""
        for entry in folder.iterdir():
            if entry.is_dir():
                if name.startswith(_dotted(entry.parts[depth:]) + ".") and self._belongs_elsewhere(name, entry, depth):
                    return True
            elif entry.suffix.lower() == ".claims" and entry not in self._files:
                stem, prefix = re.sub(r"(~[0-9]+)?\.json$", "", name), _prefix(entry, depth)
                claims = read_file(entry).claims if name.startswith(prefix) else []
                if any(stem == prefix + _dotted([case.name]) for claim in claims for case in claim.cases):
                    return True
        return False

    def _name(self, finding: Finding) -> str:
        stem = _prefix(Path(finding.claim.place.file).absolute(), self._depth) + _dotted([finding.case.name])
        names = (f"{stem}{f'~{number}' * (number > 1)}.json" for number in count(1))
        # Some file systems take `mean` and `Mean` for one name.
        name = next(name for name in names if name.casefold() not in self._taken)
        self._taken[name.casefold()] = name
        return name

    def _fault(self, message: str) -> Fault:
        return Fault(Place(str(self._folder), 1, 1, ""), message)


def _prefix(file: Path, depth: int) -> str:
    """How the names of a file's certificates start, once the first `depth` parts of its path are left out."""
    return (_dotted(file.with_suffix("").parts[depth:]) or "claims") + "."


def _dotted(parts: Sequence[str]) -> str:
    """Safe in a file's name, and short enough for two of them to make one."""
    return re.sub(r"[^\w-]+", ".", ".".join(parts)).encode()[-115:].decode(errors="ignore").strip(".")


def _shared_depth(folders: list[Path]) -> int:
    levels = zip(*(folder.parts for folder in folders), strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
