"""A normal form depends on the value alone, and not on what was computed before it."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import sys
from support import result

kept = [result(f"show s: {atom}") for atom in sys.argv[1:]]
for value in (
    "sqrt(2) + sqrt(3) + log(5) + log(7) + exp(1) + Phi(1)",
    "Phi(sqrt(2) - sqrt(3))",
    "1/(log(5) - log(7))",
    "exp(p*sqrt(2)) + sqrt(3)*p + log(5)",
):
    print(result(f"parameter p in (0, 1)\\nshow s: {value}").value)
"""


def test_the_order_in_which_atoms_were_made_does_not_show():
    atoms = ["sqrt(2)", "sqrt(3)", "log(5)", "log(7)", "exp(1)", "Phi(1)"]
    first, second = (
        subprocess.check_output([sys.executable, "-c", SCRIPT, *made], cwd=Path(__file__).parents[2], text=True)
        for made in (atoms, atoms[::-1])
    )
    assert first == second and len(first.splitlines()) == 4
