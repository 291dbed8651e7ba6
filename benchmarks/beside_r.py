"""Times lpsym beside R on designs and exact tests. lpsym must prove the answer that R prints.

uv run python -m benchmarks.beside_r [--only WORD] [--rscript PACKAGE PATH]...

It needs the R packages clinfun, Exact and gsDesign. On conda-forge they are r-clinfun, r-exact and r-gsdesign, and the
first needs an older R than the last: give each environment's Rscript with --rscript.
"""

import multiprocessing
import subprocess
import time
from importlib import import_module
from typing import NamedTuple

import click

from benchmarks.jobs import LPSYM
from lpsym.judge.decide import Judge
from lpsym.language import read_text

REPEATS = 3


class Job(NamedTuple):
    title: str
    package: str
    call: str
    answer: str
    """In R, from the call's value `x` to text in the claims language."""
    claims: str
    """With ANSWER in place of that text."""


SIMON = """
parameter p in [0, 1]
constant n1, n2 in {1..oo}
constant r1 in {0..n1 - 1}
constant r in {r1..n1 + n2 - 1}
A ~ binomial(n1, p)
B ~ binomial(n2, p)
let reject = A > r1 and A + B > r
"""
TWO_ARMS = """
use exact_tests
parameter p, q in (0, 1)
constant n in {1..1000}
A ~ binomial(n, p)
B ~ binomial(n, q)
"""


def simon(title, null, alternative, beta, most):
    return Job(
        f"Simon, {title}",
        "clinfun",
        f"ph2simon({null}, {alternative}, .05, {beta}, nmax = {most})",
        'with(as.list(x$out[which.min(x$out[, 5]), ]), sprintf("(%d, %d, %d, %d)", n1, r1, n - n1, r))',
        f"{SIMON}let feasible = P(reject; p = {null}) <= .05 and P(reject; p = {alternative}) >= 1 - {beta}\n"
        f"claim c: argmin(n1 + n2*P(A > r1; p = {null}), n1, r1, n2, r | feasible) == ANSWER",
    )


def power(title, test, method, side, level, p, n):
    return Job(
        f"{title} power, {n} an arm",
        "Exact",
        f'power.exact.test({p}, .3, {n}, {n}, "{side}", {level}, method = "{method}")',
        'sprintf("%.6f", x$power)',
        f"{TWO_ARMS}claim c: P({test}(A, n, B, n) <= {level}; n = {n}, p = {p}, q = .3) ~= ANSWER",
    )


def pocock(looks):
    return Job(
        f"Pocock's constant, {looks} looks",
        "gsDesign",
        f'gsDesign(k = {looks}, test.type = 2, sfu = "Pocock")',
        'sprintf("%.4f", x$upper$bound[1])',
        "constant c in (0, oo)\nlet crosses(x) = abs(sum(x)) >= c*sqrt(len(x))\n"
        f"X ~ sequential(normal(0, 1), crosses, {looks})\n"
        "claim c: root(P(crosses(X); c = t) - .05, t, 2, 3) ~= ANSWER",
    )


JOBS = [
    simon(".2 against .4", ".2", ".4", ".2", 100),
    simon(".3 against .4, power .9", ".3", ".4", ".1", 300),
    power("two-sided Fisher", "fisher_two_sided", "fisher", "two.sided", ".05", ".45", 150),
    power("Boschloo", "boschloo_greater", "boschloo", "greater", ".025", ".6", 30),
    power("Boschloo", "boschloo_greater", "boschloo", "greater", ".025", ".45", 150),
    pocock(5),
    pocock(20),
    Job(
        "Boschloo p-value, 135/300 against 108/300",
        "Exact",
        'exact.test(rbind(c(135, 165), c(108, 192)), "greater", method = "boschloo", to.plot = FALSE)',
        'sprintf("%.5f", x$p.value)',
        "use exact_tests\nclaim c: boschloo_greater(135, 300, 108, 300) ~= ANSWER",
    ),
]


def in_r(job, rscript):
    """The answer, and the least processor seconds. Loading the package is not timed, and nor is a first call."""
    program = (
        f"suppressMessages(library({job.package})); x <- {job.call}; "
        f"seconds <- replicate({REPEATS}, sum(system.time({job.call})[1:2])); "
        f'cat({job.answer}, min(seconds), sep = "\\n")'
    )
    printed = subprocess.run([rscript, "-e", program], check=True, capture_output=True, text=True).stdout
    answer, seconds = printed.splitlines()
    return answer, float(seconds)


def in_lpsym(text):
    """Processor seconds to read and judge a claim, and who proved it. Imports are not timed."""
    for module in LPSYM:
        import_module(module)
    start = time.process_time()
    (claim,) = read_text(text).claims
    result = Judge().decide(claim.cases[0].statement)
    return time.process_time() - start, result.checked_by if result.verdict == "proved" else f"none: {result.verdict}"


def afresh(text, patience):
    """In a process of its own, so that nothing is cached."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(in_lpsym, [text]).get(patience)
        except multiprocessing.TimeoutError:
            return patience, "none: out of time"


@click.command()
@click.option("--only", default="", help="Run the jobs whose title has this in it.")
@click.option("--rscript", type=(str, str), multiple=True, help="A package, and the Rscript that has it.")
@click.option("--patience", default=60, help="Seconds after which lpsym is stopped.")
def main(only, rscript, patience):
    print("| job | lpsym, s | proved by | R, in floats | s | lpsym over R |\n|---|--:|---|---|--:|--:|")
    for job in (job for job in JOBS if only in job.title):
        answer, theirs = in_r(job, dict(rscript).get(job.package, "Rscript"))
        runs = [afresh(job.claims.replace("ANSWER", answer), patience)]
        while runs[0][0] < 2 and len(runs) < REPEATS:
            runs.append(afresh(job.claims.replace("ANSWER", answer), patience))
        seconds, checker = min(runs)
        ratio = seconds / max(theirs, 0.001)
        print(f"| {job.title} | {seconds:.3f} | {checker} | {job.package} | {theirs:.3f} | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main()
