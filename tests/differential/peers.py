"""Linear programs against SoPlex, and the signs of polynomials against Z3.

A long run, with soplex on the PATH: PYTHONPATH=tests:. python -m differential.peers 300
"""

import itertools
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction

from support import verdict

from benchmarks.linear_programs import garbling_by_soplex, minimax_by_soplex, soplex

_PATIENCE_MS = 1000
"""Z3 has no verdict on what takes it longer. Its limit on resources does not stop its nonlinear solver."""


def _stochastic(generator, rows, columns):
    """With zeros and ties, and sometimes with differences that floating point cannot see."""
    scale = generator.choice([1, 1, 10**15])
    counts = [
        [generator.randint(0, 4) * scale + generator.randint(0, 1) + (x == 0) for x in range(columns)]
        for _ in range(rows)
    ]
    return [[Fraction(count, sum(row)) for count in row] for row in counts]


def _table(name, rows):
    lines = [["theta", *range(len(rows[0]))], *([i, *row] for i, row in enumerate(rows, 1))]
    return f"{name} ~ table\n" + "".join("    " + " ".join(map(str, line)) + "\n" for line in lines)


def _deficiency(source, target):
    xs, ys, rows = range(len(source[0])), range(len(target[0])), range(len(source))
    excesses = (
        " + ".join(f"{source[i][x]} k{x}_{y}" for x in xs) + f" - e{i}_{y} <= {target[i][y]}" for i in rows for y in ys
    )
    distances = (" + ".join(f"e{i}_{y}" for y in ys) + " - v <= 0" for i in rows)
    sums = (" + ".join(f"k{x}_{y}" for y in ys) + " = 1" for x in xs)
    return soplex("v", [*excesses, *distances, *sums]).get("v", 0)


def linear_program(seed):
    """A claim, and its verdict according to SoPlex."""
    generator = random.Random(seed)
    size, width, choices = generator.randint(2, 6), generator.randint(2, 10), generator.randint(2, 5)
    source, target = _stochastic(generator, size, width), _stochastic(generator, size, choices)
    if generator.random() < 0.5:
        columns = list(zip(*_stochastic(generator, width, choices), strict=True))
        target = [[sum(p * k for p, k in zip(row, column, strict=True)) for column in columns] for row in source]
    text = f"parameter theta in {{1..{size}}}\n" + _table("X", source) + _table("Y", target)
    if seed % 3 == 0:
        holds = garbling_by_soplex(source, target)
        return text + "claim c: more_informative(X, Y)", "proved" if holds else "refuted"
    if seed % 3 == 1:
        return text + f"claim c: deficiency(X, Y) == {_deficiency(source, target)}", "proved"
    losses = tuple(tuple(generator.randint(1, 6) for _ in range(choices)) for _ in range(size))
    text += f"let loss(a) = {losses}[theta][a]\n"
    return text + f"claim c: minimax_risk(X, loss, {{1..{choices}}}) == {minimax_by_soplex(source, losses)}", "proved"


def _polynomial(generator, names, degree):
    monomials = [x for n in range(degree + 1) for x in itertools.combinations_with_replacement(names, n)]
    chosen = generator.sample(monomials, min(len(monomials), generator.randint(2, 4)))
    return "(" + " + ".join("*".join([str(generator.choice([-3, -2, -1, 1, 1, 2, 3])), *x]) for x in chosen) + ")"


def sign(seed):
    """A claim, and its verdict according to Z3, or None. Squares put many of them on the edge of being true."""
    import z3

    generator = random.Random(seed)
    names = "xyz"[: generator.choice([1, 1, 2, 2, 2, 3])]
    a, b, c = (_polynomial(generator, names, generator.randint(1, 4 - len(names) // 2 * 2)) for _ in range(3))
    shape = generator.choice(
        ["{a} + 3", "{a}*{a} + {b}*{b}", "{a}*{a}*{c}", "{a}*{a} + x*(1 - x)*{b}*{b}", "{a}*{a} + {c}"]
    )
    left, relation = shape.format(a=a, b=b, c=c), generator.choice([">=", ">=", ">", "!="])
    bound = generator.choice(["0", "0", "0", "1/1000000", "-1/1000000"])
    symbols, solver, text = {name: z3.Real(name) for name in names}, z3.SolverFor("QF_NRA"), ""
    for name, symbol in symbols.items():
        low, high = generator.choice([(0, 1), (0, 1), (-1, 1), (-2, 3), (0, None), (None, None)])
        opening = "(" if low is None else generator.choice("([")
        closing = ")" if high is None else generator.choice(")]")
        text += f"parameter {name} in {opening}{'-oo' if low is None else low}, {high or 'oo'}{closing}\n"
        solver.add([] if low is None else symbol > low if opening == "(" else symbol >= low)
        solver.add([] if high is None else symbol < high if closing == ")" else symbol <= high)
    where = f" where {c} >= 0" if generator.random() < 0.3 else ""
    symbols["bound"] = z3.RealVal(bound)
    solver.set(timeout=_PATIENCE_MS)
    solver.add(eval(f"{c} >= 0", {}, symbols) if where else True)
    text += f"claim c: {left} {relation} {bound}{where}"
    if solver.check() == z3.unsat:
        return text, "error"
    solver.add(z3.Not(eval(f"{left} {relation} bound", {}, symbols)))
    return text, {"sat": "refuted", "unsat": "proved"}.get(str(solver.check()))


def compared(problem, seeds):
    """How often each pair of the peer's verdict and lpsym's occurs, and the claims on which they clash."""
    pairs, clashes = Counter(), []
    for seed in seeds:
        try:
            text, wanted = problem(seed)
        except subprocess.SubprocessError:
            pairs["the peer failed"] += 1
            continue
        found = verdict(text)
        pairs[wanted, found] += 1
        clashes += [f"{text}\n# {found}, not {wanted}"] * (wanted is not None and found not in (wanted, "undecided"))
    return pairs, clashes


if __name__ == "__main__":
    for problem in (linear_program, sign):
        pairs, clashes = compared(problem, range(int(sys.argv[1])))
        print(*clashes, f"{problem.__name__}: {dict(pairs)}", sep="\n\n", flush=True)
