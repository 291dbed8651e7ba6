"""LaTeX through the user's pdflatex, in a folder of its own and with no shell escape."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from lpsym.statements.errors import InvalidInput

_SECONDS = 600


class Typeset(NamedTuple):
    pdf: bytes
    log: str


def typeset(latex: str) -> Typeset:
    program = shutil.which("pdflatex")
    if program is None:
        raise InvalidInput("pdflatex is not installed: install TeX Live or MiKTeX, or ask for .html")
    with tempfile.TemporaryDirectory(prefix="lpsym-") as folder:
        Path(folder, "report.tex").write_text(latex, encoding="utf-8")
        if "\n\\tableofcontents" in latex:
            _run(program, folder, "-draftmode")
        log, pdf = _run(program, folder), Path(folder, "report.pdf")
        if not pdf.exists():
            raise InvalidInput("pdflatex failed: it wrote no pages")
        return Typeset(pdf.read_bytes(), log)


def _run(program: str, folder: str, *options: str) -> str:
    command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", *options, "report.tex"]
    environment = os.environ | {"openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
    try:
        run = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InvalidInput(f"pdflatex did not finish: {error}") from None
    log = run.stdout.decode(errors="replace")
    if run.returncode:
        complaint = next((line[2:] for line in log.splitlines() if line.startswith("! ")), "it gave no reason")
        raise InvalidInput(f"pdflatex failed: {complaint.rstrip('.')}")
    return log
