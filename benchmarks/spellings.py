"""Times each quantity of spellings.claims in its three spellings, as the kernel computes it.

uv run python -m benchmarks.spellings
"""

import time
from importlib import import_module
from pathlib import Path

from benchmarks.jobs import LPSYM
from lpsym.judge.decide import Judge
from lpsym.language import read_file

FILE = Path(__file__).with_suffix(".claims")
REPEATS = 3


def quantities():
    """The statements of each, by its name."""
    found = {}
    for claim in read_file(FILE).claims:
        found.setdefault(claim.name.rpartition("_")[0], []).append(claim.cases[0].statement)
    return found


def measured(statement):
    start = time.process_time()
    result = Judge().show_by_kernel(statement)
    return time.process_time() - start, str(result.value or result.reason)


def main():
    for module in LPSYM:
        import_module(module)
    print("| quantity | fastest, ms | slowest, ms | ratio |\n|---|--:|--:|--:|")
    for name, statements in quantities().items():
        times, values = zip(*(min(measured(each) for _ in range(REPEATS)) for each in statements), strict=True)
        if len(set(values)) > 1:
            raise RuntimeError(f"the spellings of {name} disagree")
        print(f"| {name} | {1000 * min(times):.0f} | {1000 * max(times):.0f} | {max(times) / min(times):.1f} |")


if __name__ == "__main__":
    main()
