"""Mutation testing of the checker: `python tests/mutation.py [PYTEST ARGUMENTS]` lists the checks that no test needs.

A check is a `raise` under an `if`, or a call of `require` or of a function named like it. Each gets a switch as its
module is imported. One run of the tests records which of them set off which check. Then each check is switched off
in a fork of that process, where one of those tests has to fail.
"""

import ast
import os
import signal
import sys
from collections import defaultdict
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

PACKAGE = Path(__file__).resolve().parents[1] / "lpsym"
RULES = [PACKAGE / "engine" / subject for subject in ("", "statistics", "evidence", "decisions", "sequential")]
NEARBY = ["engine", "certificates"]
CPU_SECONDS = 10
MOST_TESTS = 12
"""Of those that set a check off, the quickest are tried."""


class Switches(ast.NodeTransformer):
    def __init__(self, path, places):
        self.path, self.places = path, places

    def place(self, node):
        self.places.append(f"{self.path.relative_to(PACKAGE)}:{node.lineno}: {ast.unparse(node)[:110]}")
        return len(self.places) - 1

    def visit_If(self, node):
        self.generic_visit(node)
        if isinstance(last := node.body[-1], ast.Raise):
            switched = ast.parse(f"if MUTATION.fires({self.place(last)}): pass").body[0]
            switched.body, node.body[-1] = [last], switched
        return node

    def visit_Call(self, node):
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        if not name.lstrip("_").startswith("require"):
            return self.generic_visit(node)
        number = self.place(node)
        self.generic_visit(node)
        # A method that checks returns its object.
        instead = ast.unparse(node.func.value) if isinstance(node.func, ast.Attribute) else None
        return ast.parse(f"MUTATION.call({number}, lambda: {ast.unparse(node)}, lambda: {instead})").body[0].value


class Mutation:
    def __init__(self):
        self.places, self.off, self.test, self.fired = [], None, None, defaultdict(dict)

    def fires(self, number):
        self.fired[number][self.test] = None
        return number != self.off

    def call(self, number, check, instead):
        try:
            return instead() if number == self.off else check()
        except Exception:
            self.fires(number)
            raise

    def install(self):
        plain = SourceFileLoader.get_code

        def get_code(loader, name):
            path = Path(loader.path).resolve()
            if path.parent not in RULES and path != PACKAGE / "statements" / "certificate.py":
                return plain(loader, name)
            sys.modules[name].MUTATION = self
            return compile(ast.unparse(Switches(path, self.places).visit(ast.parse(path.read_text()))), path, "exec")

        SourceFileLoader.get_code = get_code

    def seconds(self, test):
        """None if it fails."""
        self.test = test
        reports = runtestprotocol(test, log=False)
        return None if any(report.failed for report in reports) else sum(report.duration for report in reports)

    def is_killed(self, number, tests):
        if not (child := os.fork()):
            self.off = number
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
            os._exit(any(self.seconds(test) is None for test in tests))
        return os.waitpid(child, 0)[1] != 0

    def pytest_runtestloop(self, session):
        times = {test: self.seconds(test) for test in session.items}
        for test in (test for test, seconds in times.items() if seconds is None):
            print(f"fails as it is: {test.nodeid}")
        for number, place in enumerate(self.places):
            tests = sorted((test for test in self.fired[number] if times.get(test)), key=times.get)[:MOST_TESTS]
            is_killed = tests and self.is_killed(number, tests)
            session.testsfailed += not is_killed
            print(f"{'killed' if is_killed else 'SURVIVES'}: {place}", flush=True)
        print(f"{len(self.places)} checks, {session.testsfailed} survive")
        return True


if __name__ == "__main__":
    mutation = Mutation()
    mutation.install()
    nearby = [str(Path(__file__).parent / name) for name in NEARBY]
    # Property tests take long to shrink a failure, and pin no message.
    options = ["-q", "--assert=plain", "-m", "not hypothesis"]
    sys.exit(pytest.main([*options, *(sys.argv[1:] or nearby)], plugins=[mutation]))
