"""Times whole commands from the shell, start-up included.

uv run python -m benchmarks.commands
"""

import compileall
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.workloads import WORKLOADS, text_of

ROOT = Path(__file__).parent.parent
REPEATS = 3
SLOW = 2
"""Seconds past which a command is run once."""
PROOFS = str(ROOT / "proofs")
FIRST_CHECK = "import lpsym as lp; p = lp.parameter('p', '[0, 1]'); X = lp.binomial(12, p); lp.check(lp.Var(X) <= 3)"
SEARCH = """import lpsym as lp
from lpsym.sandbox import search, strategies
tables = strategies.experiments(max_outcomes=8, max_denominator=30)
report = search(lambda X: lp.sufficient(lp.minimal_statistic(X), X), X=tables, examples={})
assert not report.is_complete"""


def lpsym(*arguments):
    return ["-m", "lpsym", *arguments]


COMMANDS = {
    "`check` the example": lpsym("check", "example.claims", "--certificates", "small"),
    "`verify` its certificates": lpsym("verify", "small"),
    "`report` it as LaTeX": lpsym("report", "example.claims", "-o", "small.tex"),
    "Python: import, and a first check": ["-c", FIRST_CHECK],
    "Python: the same, with a SymPy value": ["-c", FIRST_CHECK + "; lp.value(lp.Var(X))"],
    "`check proofs --jobs 1`": lpsym("check", PROOFS, "--jobs", "1", "--certificates", "proofs"),
    "`check proofs --jobs 2`": lpsym("check", PROOFS, "--jobs", "2", "--certificates", "proofs"),
    "`verify` their certificates": lpsym("verify", "proofs"),
    "`report proofs` as HTML": lpsym("report", PROOFS, "-o", "proofs.html"),
    "`report proofs` as PDF": lpsym("report", PROOFS, "-o", "proofs.pdf"),
    "`report` on a table of 10,000 outcomes": lpsym("report", "large.claims", "-o", "large.tex"),
    "Python: `load` and check `proofs`": [
        "-c",
        f"import lpsym as lp, pathlib\nfor file in pathlib.Path({PROOFS!r}).rglob('*.claims'): lp.load(file).check()",
    ],
    **{f"`search` with `examples={count}`": ["-c", SEARCH.format(count)] for count in (10, 1000, 10_000)},
}


def seconds(arguments, folder):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def best(arguments, folder):
    first = seconds(arguments, folder)
    return first if first > SLOW else min(first, *(seconds(arguments, folder) for _ in range(REPEATS - 1)))


def main():
    compileall.compile_dir(ROOT / "lpsym", quiet=1)
    print("| command | seconds |\n|---|--:|")
    with tempfile.TemporaryDirectory() as folder:
        seconds(lpsym("example"), folder)
        (Path(folder) / "large.claims").write_text(text_of(WORKLOADS["minimal_statistic"][1], 10_000))
        for title, arguments in COMMANDS.items():
            print(f"| {title} | {best(arguments, folder):.2f} |", flush=True)


if __name__ == "__main__":
    main()
