"""lpsym's solves and the user's own, in one process."""

import subprocess
import sys

import pytest

PROGRAM = """
import sys, types, highspy
from lpsym.engine.decisions.search.highs import basis_of

def theirs():
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 3)
    solver.addVar(0, 1)
    return solver.run().name

def ours():
    return basis_of((), [[0]], [[1.0]], [-1.0], [1.0])

print(*(globals()[name]() for name in sys.argv[1:]))
"""


@pytest.mark.parametrize(
    ("order", "printed"), [("ours theirs ours", "[0] kOk [0]"), ("theirs ours theirs", "kOk [0] kOk")]
)
def test_neither_count_of_threads_disturbs_the_other(order, printed):
    run = subprocess.run([sys.executable, "-c", PROGRAM, *order.split()], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == printed
