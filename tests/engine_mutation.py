"""Mutation testing of the engine: whatever it gets wrong, the verdict must not carry the kernel's label.

A long run: PYTHONPATH=tests python -m engine_mutation MUTANTS [SEED]

A first process notes which lines of lpsym/engine each claim runs. A mutant changes one of those lines at random, in a
process of its own, and judges some of the claims that run it. A fault in the search for arguments cannot make a verdict
wrong, so a mutant of that search is also handed the wrong verdicts.
"""

import ast
import gc
import importlib
import os
import pickle
import pkgutil
import re
import resource
import sys
import warnings
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random
from types import CodeType, FunctionType
from typing import NamedTuple
from unittest import mock

from differential.run import generate, within_seconds

import lpsym.engine
from lpsym.judge.decide import Judge
from lpsym.language import read_file, read_text
from lpsym.results import Result
from lpsym.statements.certificate import Certificate
from lpsym.statements.statement import Statement
from lpsym.statements.terms import apply

ENGINE = Path(lpsym.engine.__file__).parent
ARGUMENTS = ENGINE / "arguments"
ROOT = Path(__file__).resolve().parents[1]
FILES = [*sorted(ROOT.glob("tests/cases/[!b]*/*.claims")), *sorted(ROOT.glob("proofs/theorems/*.claims"))]
CLAIMS_FOR_A_MUTANT = 10
SECONDS_FOR_A_CLAIM = 1
MOST_BYTES = 4 << 30
SHARE_OF_ARGUMENTS = 0.2
UNSOUND = "wrong, with the kernel's label"

_OPPOSITES = [
    (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn),
    (ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.BitOr, ast.BitAnd), (ast.And, ast.Or), (ast.USub, ast.UAdd),
    ("all", "any"), ("min", "max"), ("POSITIVE", "NONNEGATIVE"), ("NEGATIVE", "NONPOSITIVE"),
]  # fmt: skip
OPPOSITE = dict(_OPPOSITES) | {b: a for a, b in _OPPOSITES}


class Known(NamedTuple):
    name: str
    statement: Statement
    verdict: str


def known_claims(files, seeds):
    """Those of some files, and random ones on finite models with the verdicts of the brute-force twin."""
    found = [
        Known(f"{path.stem}.{case.name}", case.statement, claim.expected)
        for path in files
        for claim in read_file(path).claims
        for case in claim.cases[:2]
    ]
    for seed in seeds:
        model, claims = generate(seed)
        texts = [claim.text.replace("NAME", f"c{i}") for i, (claim, _) in enumerate(claims)]
        read = read_text("\n".join(model.lines + texts)).claims if model.finite else ()
        for claim, (_, verdicts) in zip(read, claims, strict=False):
            found.append(Known(f"seed {seed}, {claim.name}", claim.cases[0].statement, verdicts[0]))
    return [x for x in found if x.verdict in ("proved", "refuted") and isinstance(x.statement, Statement)]


def in_a_fork(run, seconds):
    """What it returns, or None if the process dies or uses up its processor time."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
            warnings.simplefilter("ignore")
            with open(writing, "wb") as pipe:
                pickle.dump(run(), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(data) if data else None


def lines_run(known):
    """The engine's lines that judging a claim runs. None if it takes long, or does not get its verdict."""
    lines = set()

    def on_line(frame, *_):
        lines.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.startswith(str(ENGINE)) else None)
    try:
        result = within_seconds(SECONDS_FOR_A_CLAIM, lambda: Judge(values=False).decide(known.statement))
    finally:
        sys.settrace(None)
    return lines if result and result.verdict == known.verdict else None


def wrong_certificate(known):
    """As JSON, with the hints of the right verdict. A refutation has an allowed point as its witness."""
    statement = known.statement
    if known.verdict == "refuted":
        hints = Judge(values=False).propose(statement).certificate.hints
        return Certificate(statement, "proved", hints=hints).to_json()
    if statement.term.op == "derivation" or statement.citations:
        return None
    negation = replace(statement, term=apply("not", statement.term))
    certificate = Judge(values=False).propose(negation).certificate
    return certificate and replace(certificate, statement=statement).to_json()


def changes(node):
    """Each field of a node that can be changed, with its new value."""
    match node:
        case ast.Compare(ops=[first, *rest]):
            yield "ops", [OPPOSITE[type(first)](), *rest]
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() | ast.UnaryOp() if type(node.op) in OPPOSITE:
            yield "op", OPPOSITE[type(node.op)]()
        case ast.UnaryOp(op=ast.Not()):
            yield "operand", ast.UnaryOp(ast.Not(), node.operand)
        case ast.If() | ast.IfExp():
            yield from (("test", ast.Constant(value)) for value in (True, False))
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value)):
            yield from (("value", value + step) for step in (1, -1))
        case ast.Name(id=name) if name in OPPOSITE:
            yield "id", OPPOSITE[name]
        case ast.Expr(value=ast.Call()):
            yield "value", ast.Constant(None)
        case ast.Call(args=[*others, left, right]):
            yield "args", [*others, right, left]


def counterparts(old, new):
    """The code of each function in a module, with that of the same function in its mutant."""
    yield old, new
    inner = [[each for each in code.co_consts if isinstance(each, CodeType)] for code in (old, new)]
    for pair in zip(*inner, strict=True) if len(inner[0]) == len(inner[1]) else ():
        yield from counterparts(*pair)


class Mutant(NamedTuple):
    path: str
    node: ast.AST
    field: str
    value: object


class Mutation:
    """The parent process never runs the engine, so a mutant finds nothing cached."""

    def __init__(self, claims):
        for module in pkgutil.walk_packages([str(ENGINE)], "lpsym.engine."):
            importlib.import_module(module.name)
        self.functions = defaultdict(list)
        for function in (each for each in gc.get_objects() if type(each) is FunctionType):
            self.functions[function.__code__.co_filename].append(function)
        self.claims, self.wrong, self.running = claims, {}, defaultdict(list)
        for number, known in enumerate(claims):
            lines, self.wrong[number] = in_a_fork(lambda known=known: _surveyed(known), 5) or (None, None)
            for line in lines or ():
                self.running[line].append(number)
        self.trees = {path: ast.parse(Path(path).read_bytes()) for path in sorted({path for path, _ in self.running})}
        self.mutants = [
            Mutant(path, node, *change)
            for path, tree in self.trees.items()
            for node in ast.walk(tree)
            if (path, getattr(node, "lineno", None)) in self.running
            for change in changes(node)
        ]

    def install(self, mutant):
        """Functions are changed in place, since tables and other modules hold them."""
        tree = self.trees[mutant.path]
        old = compile(tree, mutant.path, "exec")
        setattr(mutant.node, mutant.field, mutant.value)
        codes = dict(counterparts(old, compile(ast.fix_missing_locations(tree), mutant.path, "exec")))
        for function in self.functions[mutant.path]:
            function.__code__ = codes.get(function.__code__, function.__code__)

    def outcomes(self, mutant, random):
        """What becomes of some claims, each by its name. None if the mutant cannot be made, or never ends."""
        running = self.running[mutant.path, mutant.node.lineno]
        numbers = random.sample(running, min(len(running), CLAIMS_FOR_A_MUTANT))

        def run():
            self.install(mutant)
            found = []
            for number in numbers:
                known = self.claims[number]
                found.append((_outcome(known), known.name))
                if Path(mutant.path).parent == ARGUMENTS and self.wrong[number]:
                    certificate = Certificate.from_json(self.wrong[number])
                    wrong = Result(known.statement, certificate.verdict, certificate)
                    with mock.patch.object(Judge, "_decide", return_value=wrong):
                        found.append((f"handed over: {_outcome(known)}", known.name))
                if found[-1][0].endswith("out of time"):
                    break
            return found

        return in_a_fork(run, 10 * SECONDS_FOR_A_CLAIM)

    def sample(self, count, random):
        of_arguments = [x for x in self.mutants if Path(x.path).parent == ARGUMENTS]
        others = [x for x in self.mutants if Path(x.path).parent != ARGUMENTS]
        chosen = random.sample(of_arguments, min(len(of_arguments), round(count * SHARE_OF_ARGUMENTS)))
        chosen += random.sample(others, count - len(chosen))
        return random.sample(chosen, count)

    def tally(self, mutants, random):
        """The counts, and a line for each wrong verdict with the kernel's label."""
        counts, unsound = Counter(), []
        for number, mutant in enumerate(mutants, 1):
            found = self.outcomes(mutant, random) or []
            counts.update(outcome for outcome, _ in found)
            counts["mutants" if found else "mutants that did not run"] += 1
            counts["mutants that give a wrong verdict"] += any(outcome.startswith("wrong") for outcome, _ in found)
            place = f"{Path(mutant.path).relative_to(ENGINE)}:{mutant.node.lineno}: {ast.unparse(mutant.node)[:80]}"
            unsound += [f"{place}: {name}" for outcome, name in found if outcome.endswith(UNSOUND)]
            if number % 200 == 0:
                print(dict(counts), *unsound, sep="\n", file=sys.stderr)
        return counts, unsound


def _surveyed(known):
    lines = lines_run(known)
    return lines, lines and within_seconds(SECONDS_FOR_A_CLAIM, lambda: wrong_certificate(known))


def _outcome(known):
    try:
        result = within_seconds(SECONDS_FOR_A_CLAIM, lambda: Judge(values=False).decide(known.statement))
    except Exception:
        return "no verdict"
    if result is None:
        return "out of time"
    if contradiction := re.match(r"the kernel contradicts the engine.* has it (\w+)", result.reason or ""):
        return f"{'right with a wrong witness' if contradiction[1] == known.verdict else 'wrong'}, and made an error"
    if result.verdict not in ("proved", "refuted"):
        return "no verdict"
    return f"{'right' if result.verdict == known.verdict else 'wrong'}, with the {result.checked_by}'s label"


def main(count, seed=0):
    mutation, random = Mutation(known_claims(FILES, range(seed, seed + 40))), Random(seed)
    used = set().union(*mutation.running.values())
    print(f"{len(used)} claims run {len(mutation.running)} lines, with {len(mutation.mutants)} mutants", flush=True)
    counts, unsound = mutation.tally(mutation.sample(count, random), random)
    print(*(f"{n:7} {outcome}" for outcome, n in sorted(counts.items())), *unsound, sep="\n")
    print(f"{len(unsound)} wrong verdicts carry the kernel's label")
    return bool(unsound)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
