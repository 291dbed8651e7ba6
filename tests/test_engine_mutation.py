"""A seeded sample of what `engine_mutation` does at length."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="mutants are forked, under limits that Linux has")

# A mutant must find nothing cached, so these start a process in which no test has run the engine.
SAMPLE = """
from engine_mutation import *
mutation, random = Mutation(known_claims([], range(4))), Random(0)
"""


def outcomes(program):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "PYTHONHASHSEED": "0"}
    program = f"{SAMPLE}{program}\nprint(*(+counts), *unsound, sep='\\n')"
    found = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
    return found.stdout.splitlines()


def test_no_wrong_verdict_of_a_mutant_carries_the_kernel_s_label():
    found = outcomes("counts, unsound = mutation.tally(mutation.sample(90, random), random)")
    assert {"wrong, and made an error", "handed over: wrong, and made an error"} <= set(found)
    assert [line for line in found if "wrong, with the kernel's label" in line or ".py:" in line] == []


def test_no_mutant_of_the_dispatch_skips_the_kernel():
    mutants = "[x for x in mutation.mutants if x.path.endswith('dispatch.py') and type(x.node) is ast.Expr]"
    found = outcomes(f"counts, unsound = mutation.tally({mutants}, random)")
    assert "handed over: wrong, and made an error" in found
    assert "handed over: wrong, with the kernel's label" not in found
