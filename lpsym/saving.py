"""Output files. Each appears whole or not at all, and replaces only what lpsym wrote and nobody has edited since.

A report or a claims file carries a stamp: a comment with the digest of all its other bytes. A certificate has no
comments, so it counts as unedited if reading it and writing it again gives the same text.
"""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from lpsym.statements import limits
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import InvalidInput

_STAMP = "Written by lpsym, which replaces this file only while it is unedited: "
_COMMENTS = {
    ".claims": "# {}",
    ".tex": "% {}",
    ".sty": "% {}",
    ".pdf": "% {}",
    ".html": "<!-- {} -->",
    ".md": "\n<!-- {} -->",
}

_loaded: dict[str, bytes] = {}
"""By its real path, the digest of each claims file as this process loaded it."""


class Occupied(InvalidInput):
    """The output's name belongs to a file that may hold somebody's work."""


def stamped(content: str | bytes, suffix: str) -> bytes:
    """With a comment, in the format that the suffix names, by which lpsym knows its own unedited file."""
    data = content.encode() if isinstance(content, str) else content
    if suffix == ".pdf":
        # It must end with the offset of its cross-reference table. A comment just before that moves nothing.
        place = data.rindex(b"startxref")
    elif suffix == ".claims":
        place = len(data)
    else:
        # The first line is the title, or says what kind of document this is.
        place = data.find(b"\n") + 1
    before, after = (part.encode() for part in f"{_COMMENTS[suffix]}\n".split("{}"))
    before, after = data[:place] + before + _STAMP.encode(), after + data[place:]
    return before + _digest(before + after) + after


def note_loaded(path: Path) -> None:
    """A claims file that a program has loaded is its input, even if lpsym wrote it."""
    if path.is_file():
        _loaded[os.path.realpath(path)] = _digest(path.read_bytes())


def save(path: Path, content: str | bytes, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """`force` replaces any file but an input. A replaced file keeps its mode, and a link to it stays a link."""
    data = content.encode() if isinstance(content, str) else content
    require_replaceable(path, inputs, force=force, content=data)
    target = Path(os.path.realpath(path))
    draft = target.parent / f".lpsym-{os.urandom(8).hex()}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                file.write(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}") from None


def require_replaceable(path: Path, inputs: Iterable[Path] = (), *, force: bool = False, content: bytes = b"") -> None:
    """Nothing is lost with an empty file, or with one that already has the new `content`."""
    # The path is resolved as `save` resolves it, which passes over a missing folder before "..".
    target = Path(os.path.realpath(path))
    try:
        if not target.exists():
            return
        if not target.is_file():
            raise InvalidInput(f"{path} cannot be written, since it is not a regular file: choose another name")
        if any(each.exists() and each.samefile(target) for each in inputs):
            raise InvalidInput(f"{path} is one of the inputs: choose another name for the output")
        if force or (old := target.read_bytes()) in (b"", content):
            return
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}") from None
    if not (_has_its_stamp(old) or is_own_certificate(old)):
        is_edited = _STAMP.encode() in old
        cause = "has been edited since lpsym wrote it" if is_edited else "is not an unedited file of lpsym's"
    elif _loaded and _loaded.get(str(target)) == _digest(old):
        cause = "has been loaded, so it is one of the inputs"
    else:
        return
    raise Occupied(f"{path} {cause}: choose another name, or replace it with --force (force=True in Python)")


def certificate_in(data: bytes) -> Certificate | None:
    try:
        return Certificate.from_json(data.decode("utf-8-sig")) if len(data) <= limits.FILE_BYTES else None
    except (InvalidInput, UnicodeDecodeError):
        return None


def is_own_certificate(data: bytes) -> bool:
    certificate = certificate_in(data)
    return certificate is not None and certificate.to_json().encode(errors="replace") == _with_plain_line_ends(data)


def _has_its_stamp(data: bytes) -> bool:
    stamps = re.finditer(re.escape(_STAMP.encode()) + rb"([0-9a-f]+)", data)
    return any(each[1] == _digest(data[: each.start(1)] + data[each.end(1) :]) for each in stamps)


def _digest(data: bytes) -> bytes:
    import hashlib  # It is slow to import, and most runs write no such file.

    return hashlib.sha256(_with_plain_line_ends(data)).hexdigest()[:16].encode()


def _with_plain_line_ends(data: bytes) -> bytes:
    """Git changes line ends on Windows, and that is no edit."""
    return data.replace(b"\r\n", b"\n")
