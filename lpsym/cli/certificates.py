"""The folder that `check --certificates` keeps in step with the claims files."""

import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path

from lpsym.cli.sources import Sources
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
        self._real_files = set(map(os.path.realpath, self._files))
        self._depth = _shared_depth([file.parent for file in files])
        self._taken: dict[str, str] = {}
        self._sources = Sources(folder)
        self._saved: set[int] = set()
        """The hash of each certificate that this run has saved."""
        self._is_writable = True
        self.removed: list[Path] = []

    def kept_in_step(
        self, events: Iterable[Document | Finding | Fault]
    ) -> Generator[Document | Finding | Fault, None, None]:
        """A run's events, with a fault for each certificate that cannot be saved or deleted."""
        yield from self._attempt(self._sources.read)
        try:
            for event in events:
                yield event
                if isinstance(event, Finding):
                    yield from self._save(event)
            yield from self._remove_stale()
        finally:
            # A run that is cut short has saved some certificates too.
            faults = self._attempt(self._sources.write) if self._is_writable else []
        yield from faults

    def _attempt(self, action: Callable[[], None]) -> list[Fault]:
        try:
            action()
        except InvalidInput as error:
            self._is_writable = isinstance(error, Occupied)
            return [self._fault(error.message)]
        return []

    def _save(self, finding: Finding) -> Iterator[Fault]:
        if not (self._is_writable and isinstance(finding.result, Result) and finding.result.certificate):
            return
        name, data = self._name(finding), finding.result.certificate.to_json().encode()
        faults = self._attempt(lambda: save(self._folder / name, data, self._inputs, force=self._force))
        if not faults:
            self._sources.note(name, Path(finding.claim.place.file))
            self._saved.add(hash(data))
        yield from faults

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
        if (source := self._sources.listed(path.name)) and os.path.isfile(source):
            is_copy = hash(path.read_bytes()) in self._saved and not self._is_named_as_in_this_run(path.name)
            return self._is_checked(source) and not is_copy
        # A run on more files puts more folders into each name.
        for file, depth in ((file, depth) for depth in range(self._depth, 0, -1) for file in self._files):
            if path.name.startswith(prefix := _prefix(file, depth)):
                if self._is_a_namesakes(path.name, file):
                    return False
                fresh = self._folder / (_prefix(file, self._depth) + path.name.removeprefix(prefix))
                is_copy = fresh != path and fresh.is_file() and fresh.read_bytes() == path.read_bytes()
                return not (is_copy or self._belongs_elsewhere(path.name, Path(*file.parts[:depth]), depth))
        return False

    def _is_named_as_in_this_run(self, name: str) -> bool:
        return any(name.startswith(_prefix(file, self._depth)) for file in self._files)

    def _is_checked(self, source: Path) -> bool:
        return os.path.realpath(source) in self._real_files

    def _is_a_namesakes(self, name: str, file: Path) -> bool:
        """Whether the certificate of this name came from another claims file, which this run did not check."""
        source = self._sources.of(name, file)
        return os.path.isfile(self._folder / name) and os.path.isfile(source) and not self._is_checked(source)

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
        file = Path(finding.claim.place.file).absolute()
        stem = _prefix(file, self._depth) + _dotted([finding.case.name])
        names = (f"{stem}{f'~{number}' * (number > 1)}.json" for number in count(1))
        # Some file systems take `mean` and `Mean` for one name.
        name = next(
            name for name in names if name.casefold() not in self._taken and not self._is_a_namesakes(name, file)
        )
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
