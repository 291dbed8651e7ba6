"""Mutation testing of the kernel: `python tests/mutation.py [PYTEST ARGUMENTS]` lists the checks that no test needs.

A check is the condition of a `require` or of a `raise` under an `if`, or a call of a function that only checks. One
mutant lets the whole check pass. The others each take out one operand of an `and`, an `or` or a chain of comparisons.

Each mutant gets a switch as its module is imported. One run of the tests records which of them the switch would
affect. Then each switch is thrown in a fork of that process, where one of those tests has to fail.
"""

import ast
import os
import signal
import sys
from collections import Counter, defaultdict
from importlib.machinery import SourceFileLoader
from itertools import pairwise
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

TESTS = Path(__file__).resolve().parent
KERNEL = TESTS.parent / "lpsym" / "kernel"
CHECKING_FUNCTIONS = ("require_", "_require_", "within", "finite")
CPU_SECONDS = 5


def name_of(call):
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def switch(method, number, *args):
    function = ast.Attribute(ast.Name("MUTATION", ast.Load()), method, ast.Load())
    return ast.Call(function, [ast.Constant(number), *args], [])


class Switches(ast.NodeTransformer):
    def __init__(self, path, places):
        self.path, self.places = path, places
        self.assignments = {}

    def place(self, node, change):
        self.places.append(f"{self.path.relative_to(KERNEL)}:{node.lineno}: {change}: {ast.unparse(node)[:110]}")
        return len(self.places) - 1

    def forced(self, node, value):
        return switch("condition", self.place(node, f"always {value}"), ast.Constant(value), self.by_operand(node))

    def by_operand(self, node):
        match node:
            case ast.BoolOp(op, operands):
                return ast.BoolOp(op, [self.forced(each, isinstance(op, ast.And)) for each in operands])
            case ast.UnaryOp(ast.Not() as op, operand):
                return ast.UnaryOp(op, self.by_operand(operand))
            case ast.Compare(left, [_, _, *_] as ops, others):
                links = zip(ops, pairwise([left, *others]), strict=True)
                operands = [ast.copy_location(ast.Compare(a, [op], [b]), node) for op, (a, b) in links]
                return self.by_operand(ast.BoolOp(ast.And(), operands))
            case ast.Name(name) if name in self.assignments:
                assignment = self.assignments.pop(name)
                assignment.value = self.by_operand(assignment.value)
        return node

    def visit_FunctionDef(self, node):
        outer, self.assignments = self.assignments, {}
        self.generic_visit(node)
        self.assignments = outer
        return node

    def visit_Assign(self, node):
        """A condition may get a name before it is checked."""
        if isinstance(node.targets[0], ast.Name) and node.targets[0].id.startswith(("is_", "has_")):
            self.assignments[node.targets[0].id] = node
        return self.generic_visit(node)

    def visit_If(self, node):
        self.generic_visit(node)
        if isinstance(node.body[-1], ast.Raise):
            node.test = self.forced(node.test, False)
        return node

    def visit_Call(self, node):
        self.generic_visit(node)
        if name_of(node) == "require":
            node.args[0] = self.forced(node.args[0], True)
        return node

    def visit_Expr(self, node):
        if not (isinstance(node.value, ast.Call) and name_of(node.value).startswith(CHECKING_FUNCTIONS)):
            return self.generic_visit(node)
        number, check = self.place(node, "skipped"), self.visit(node.value)
        # The arguments are still evaluated, since one may give a value a name.
        switched = switch("call", number, check.func, *check.args)
        switched.keywords = check.keywords
        return ast.Expr(switched)


class Mutation:
    def __init__(self):
        self.places, self.thrown, self.test, self.affected = [], None, None, defaultdict(set)

    def condition(self, number, forced, value):
        if bool(value) != forced:
            self.affected[number].add(self.test)
        return forced if number == self.thrown else value

    def call(self, number, check, /, *args, **keywords):
        try:
            if number != self.thrown:
                check(*args, **keywords)
        except Exception:
            self.affected[number].add(self.test)
            raise

    def install(self):
        plain = SourceFileLoader.get_code

        def get_code(loader, name):
            path = Path(loader.path).resolve()
            if KERNEL not in path.parents:
                return plain(loader, name)
            sys.modules[name].MUTATION = self
            tree = Switches(path, self.places).visit(ast.parse(path.read_text(encoding="utf-8")))
            return compile(ast.fix_missing_locations(tree), path, "exec")

        SourceFileLoader.get_code = get_code
        for path in sorted(KERNEL.rglob("*.py")):
            __import__(".".join(path.relative_to(TESTS.parent).with_suffix("").parts).removesuffix(".__init__"))

    def seconds(self, test):
        """None if it fails."""
        self.test = test
        reports = runtestprotocol(test, log=False)
        return None if any(report.failed for report in reports) else sum(report.duration for report in reports)

    def fate(self, number, tests):
        if not tests:
            return "SURVIVES"
        if not (child := os.fork()):
            self.thrown = number
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
            os._exit(any(self.seconds(test) is None for test in tests))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return {0: "SURVIVES", -signal.SIGVTALRM: "out of time"}.get(status, "killed")

    def pytest_runtestloop(self, session):
        times = {test: self.seconds(test) for test in session.items}
        for test in (test for test, seconds in times.items() if seconds is None):
            print(f"fails as it is: {test.nodeid}")
            session.testsfailed += 1
        fates = Counter()
        for number, place in enumerate(self.places):
            fate = self.fate(number, sorted(filter(times.get, self.affected[number]), key=times.get))
            fates[fate] += 1
            print(f"{fate}: {place}", flush=True)
        print(f"{len(self.places)} mutants: {fates['killed']} killed, {fates['out of time']} out of time, ", end="")
        print(f"{fates['SURVIVES']} survive")
        session.testsfailed += fates["SURVIVES"]
        return True


if __name__ == "__main__":
    sys.path.insert(0, str(TESTS.parent))
    mutation = Mutation()
    mutation.install()
    # Property tests take long to shrink a failure, and pin no message.
    options = ["-q", "--assert=plain", "--tb=no", "-m", "not hypothesis"]
    sys.exit(pytest.main([*options, *(sys.argv[1:] or [str(TESTS / "kernel")])], plugins=[mutation]))
