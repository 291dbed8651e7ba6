"""Times every word of the language at a small size, a realistic one, and ten times that.

uv run python -m benchmarks.words [--only WORD] [--patience SECONDS]
"""

import time
from functools import partial

import click

import lpsym.engine.search.advisor  # noqa: F401  Imports are not timed.
from benchmarks.workloads import WORKLOADS, text_of
from lpsym.judge.certifying import verified
from lpsym.judge.workers import Task, run
from lpsym.language import read_text
from lpsym.results import Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.statement import Statement
from lpsym.statements.terms import apply

SMALL = 6
NOTHING = Statement(apply("true"))


def checked(text, judge, _):
    """Processor seconds to read and check the text, and its certificates. A surprising result is given instead."""
    start, results = time.process_time(), []
    for claim in read_text(text).claims:
        for case in claim.cases:
            results.append((judge.show if claim.keyword == "show" else judge.decide)(case.statement))
            if results[-1].verdict != claim.expected:
                return Result(NOTHING, results[-1].verdict, reason=results[-1].reason)
    return time.process_time() - start, [each.certificate.to_json() for each in results if each.certificate]


def replayed(certificates, *_):
    start = time.process_time()
    for each in certificates:
        verified(Certificate.from_json(each), 0)
    return time.process_time() - start, certificates


def cell(found):
    if isinstance(found, Result):
        return "out of time" if "out of time" in (found.reason or "") else found.verdict
    return f"{found[0]:.3f}"


@click.command()
@click.option("--only", default="", help="Run the rows whose title has this in it.")
@click.option("--patience", default=30, help="Seconds after which a run is stopped.")
def main(only, patience):
    def afresh(action, given):
        return run(Task(partial(action, given), NOTHING), patience)

    print("| words | size | small | realistic | ten times | its verify | its kB |\n|---|--:|--:|--:|--:|--:|--:|")
    for title, (size, template) in WORKLOADS.items():
        if only not in title:
            continue
        runs = [afresh(checked, text_of(template, n)) for n in (min(SMALL, size), size, 10 * size)]
        saved = [] if isinstance(runs[-1], Result) else runs[-1][1]
        replay = [cell(afresh(replayed, saved)), f"{sum(map(len, saved)) / 1000:.1f}"] if saved else ["", ""]
        print("|", " | ".join([title, str(size), *map(cell, runs), *replay]), "|", flush=True)


if __name__ == "__main__":
    main()
