"""pytest, in a folder of claims files."""

import runpy
import subprocess
import sys

import pytest

from lpsym.sandbox import pytest_plugin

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


def test_a_stray_file_is_skipped_and_the_projects_tests_pass(tmp_path):
    strays = [b"", b'{"sub": "12"}', b"claim 123: water damage\nshow me the money", b"\xff\x00", b"id,sum\n1,2"]
    for number, content in enumerate(strays):
        (tmp_path / f"{number}.claims").write_bytes(content)
    (tmp_path / "test_own.py").write_text("def test_own(): assert 1 + 1 == 2")
    assert pytest_in(tmp_path, "-W", "error").splitlines()[-1].startswith("1 passed, 5 skipped")


def test_a_file_that_was_meant_for_lpsym_fails_without_stopping_the_run(tmp_path):
    (tmp_path / "named.claims").write_text("")
    (tmp_path / "misspelt.claims").write_text("X ~ bernoulli(1/2)\nclam a: E(X) == 1")
    (tmp_path / "cut.claims").write_text("claim a: 1 +")
    (tmp_path / "test_own.py").write_text("def test_own(): assert 1 + 1 == 2")
    assert pytest_in(tmp_path).splitlines()[-1].startswith("2 failed, 1 passed, 1 skipped")
    assert "named.claims:1:1: there is nothing to check" in pytest_in(tmp_path, "named.claims")


def test_under_an_old_pytest_the_plugin_offers_no_hook_that_would_be_refused(monkeypatch):
    assert "pytest_collect_file" in runpy.run_path(pytest_plugin.__file__)
    monkeypatch.delattr(pytest, "version_tuple")
    assert "pytest_collect_file" not in runpy.run_path(pytest_plugin.__file__)
