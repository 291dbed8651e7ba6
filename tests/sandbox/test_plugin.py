"""pytest, in a folder of claims files."""

import subprocess
import sys

PAPER = """\
parameter p in (0, 1)
X ~ binomial(4, p)
claim mean: E(X) == 4*p
refute small: Var(X) < 1
claim slip: Var(X) < 1
claim tails: P(X >= k; p = 1/2) ~= tail for each
    k  tail
    4  .06
    3  .32
claim misspelt: E(Y) == 0
"""


def pytest_in(folder, *options):
    command = [sys.executable, "-m", "pytest", "-rA", "-q", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120).stdout


def test_each_verdict_is_a_test(tmp_path):
    (tmp_path / "paper.claims").write_text(PAPER)
    (tmp_path / "unused.claims").write_text("X ~ bernoulli(2)\nclaim sum: 1 + 1 == 2\n")
    output = pytest_in(tmp_path, "-k", "not small")
    outcomes = {tuple(line.split()[:2]) for line in output.splitlines() if line.startswith(("PASSED", "FAILED"))}
    assert outcomes == {
        ("PASSED", "paper.claims::mean"),
        ("FAILED", "paper.claims::slip"),
        ("PASSED", "paper.claims::tails[1]"),
        ("FAILED", "paper.claims::tails[2]"),
        ("FAILED", "paper.claims::misspelt"),
        ("FAILED", "unused.claims::sum"),
    }
    for message in ("paper.claims:5:1: refuted", "fails at p = 1/2", "digits are .31", "there is no Y", "above 1"):
        assert message in output


def test_a_file_with_no_claims_is_an_error(tmp_path):
    (tmp_path / "empty.claims").write_text("")
    assert "nothing to check" in pytest_in(tmp_path)
