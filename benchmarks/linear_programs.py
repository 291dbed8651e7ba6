"""A minimax risk and a garbling. SoPlex is a program from conda-forge, which must be on the PATH."""

import random
import subprocess
import tempfile
from fractions import Fraction
from pathlib import Path

from benchmarks.jobs import LPSYM, Job, certified, decided, needs

SOLVER = (
    *LPSYM,
    "lpsym.engine.decisions.search.minimax",
    "lpsym.engine.decisions.search.blackwell",
    "lpsym.engine.decisions.search.highs",
)
_EXACTLY = ["--readmode=1", "--solvemode=2", "--int:syncmode=1", "--int:checkmode=2", "-f0", "-o0"]


def stochastic(generator, rows, columns):
    counts = [[generator.randint(1, 100) for _ in range(columns)] for _ in range(rows)]
    return [[Fraction(count, sum(row)) for count in row] for row in counts]


def soplex(objective, constraints):
    """The values of the variables that are not zero at the least objective, or None if nothing is feasible."""
    lines = (f" c{n}: {constraint}" for n, constraint in enumerate(constraints))
    with tempfile.TemporaryDirectory() as folder:
        problem, solution = Path(folder) / "problem.lp", Path(folder) / "solution"
        problem.write_text("\n".join(["Minimize", f" cost: {objective}", "Subject To", *lines, "End", ""]))
        log = subprocess.run(
            ["soplex", *_EXACTLY, f"-X={solution}", problem], capture_output=True, text=True, check=True, timeout=30
        )
        if "[optimal]" not in log.stdout:
            return None
        rows = (line.split() for line in solution.read_text().splitlines())
        return {row[0]: row[1] for row in rows if len(row) == 2}


def decision_problem():
    generator = random.Random(30)
    return stochastic(generator, 30, 200), [[generator.randint(0, 20) for _ in range(10)] for _ in range(30)]


@needs(*SOLVER)
def minimax_by_lpsym(chances, losses):
    import lpsym as lp

    theta = lp.parameter("theta", range(1, len(chances) + 1))
    table = lp.exact(tuple(map(tuple, losses)))
    actions = set(range(1, len(losses[0]) + 1))
    risk = lp.minimax_risk(lp.table(theta, chances), lambda a: table.entry(theta).entry(a), actions)
    found = certified(risk)
    return lambda: found.value[0]


@needs()
def minimax_by_soplex(chances, losses):
    outcomes, actions = range(len(chances[0])), range(len(losses[0]))
    risks = (
        " + ".join(f"{row[x] * loss[a]} d{x}_{a}" for x in outcomes for a in actions) + " - v <= 0"
        for row, loss in zip(chances, losses, strict=True)
    )
    sums = (" + ".join(f"d{x}_{a}" for a in actions) + " = 1" for x in outcomes)
    return soplex("v", [*risks, *sums])["v"]


def garbled():
    generator = random.Random(10)
    source = stochastic(generator, 10, 60)
    kernel = [[0] * 60 for _ in range(60)]
    for row in kernel:
        for _ in range(100):
            row[generator.randrange(60)] += Fraction(1, 100)
    return source, [[sum(x * row[y] for x, row in zip(own, kernel, strict=True)) for y in range(60)] for own in source]


@needs(*SOLVER)
def garbling_by_lpsym(source, target):
    import lpsym as lp

    theta = lp.parameter("theta", range(len(source)))
    return decided(lp.more_informative(lp.table(theta, source), lp.table(theta, target)))


@needs()
def garbling_by_soplex(source, target):
    xs, ys = range(len(source[0])), range(len(target[0]))
    images = (
        " + ".join(f"{own[x]} k{x}_{y}" for x in xs) + f" = {other[y]}"
        for own, other in zip(source, target, strict=True)
        for y in ys
    )
    sums = (" + ".join(f"k{x}_{y}" for y in ys) + " = 1" for x in xs)
    return soplex("0 k0_0", [*images, *sums]) is not None


JOBS = [
    Job(
        "minimax rule, 30 × 200 × 10",
        10,
        decision_problem,
        {"lpsym": minimax_by_lpsym, "SoPlex, exact": minimax_by_soplex},
    ),
    Job("garbling, 10 × 60", 2, garbled, {"lpsym": garbling_by_lpsym, "SoPlex, exact": garbling_by_soplex}),
]
