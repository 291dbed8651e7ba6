"""The folder that `check --certificates` fills."""

import re
from collections.abc import Sequence
from itertools import count, takewhile
from pathlib import Path

from lpsym.document import Document, Finding
from lpsym.results import Result
from lpsym.saving import save


class CertificateFolder:
    """The second row of `printed` in core/meaning.claims is saved as core.meaning.printed.2.json."""

    def __init__(self, folder: Path, documents: Sequence[Document]) -> None:
        self._folder = folder
        self._inputs = [path for document in documents for path in document.inputs]
        self._depth = _shared_depth([Path(each.file).absolute().parent for each in documents])
        self._taken: set[str] = set()

    def add(self, finding: Finding) -> None:
        if isinstance(finding.result, Result) and finding.result.certificate:
            save(self._folder / self._name(finding), finding.result.certificate.to_json(), self._inputs)

    def _name(self, finding: Finding) -> str:
        parts = Path(finding.claim.place.file).absolute().with_suffix("").parts[self._depth :]
        stem = re.sub(r"[^\w-]+", ".", ".".join([*parts, finding.case.name]))
        stem = stem.encode()[-200:].decode(errors="ignore").strip(".")
        names = (f"{stem}{f'~{number}' * (number > 1)}.json" for number in count(1))
        # Some file systems take `mean` and `Mean` for one name.
        name = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name


def _shared_depth(folders: list[Path]) -> int:
    levels = zip(*(folder.parts for folder in folders), strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
