"""Every output says who checked a verdict, and the kernel can be required."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import engine_result

import lpsym as lp
from lpsym.cli import main
from lpsym.engine.arguments import dispatch
from lpsym.judge import certifying
from lpsym.kernel.errors import Contradicted
from lpsym.sandbox import search

MODEL = "parameter p in [0, 1]\nX ~ binomial(2, p)\nZ ~ normal(0, 1)\n"
PAPER = f"""{MODEL}
claim mean: E(X) == 2*p
refute small: Var(X) < 1/2
claim square: E(Z^2) == 1
refute fourth: E(Z^4) == 1
show centre: E(X)
"""
BEYOND = "the engine has it {}, but that is beyond the kernel: "


@pytest.fixture(autouse=True)
def in_a_folder_with_the_paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.claims").write_text(PAPER)


def lpsym(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def rows(run):
    return [json.loads(line) for line in run.stdout.splitlines()]


def reported(text, options=""):
    Path("a.claims").write_text(text)
    lpsym(f"report a.claims -o a.md {options}")
    return Path("a.md").read_text()


def test_json_has_a_label_only_for_a_proof_or_a_refutation():
    Path("a.claims").write_text(PAPER + "claim faulty: 1/p > 0\nclaim misspelt: q > 0\n")
    labels = [row["checked_by"] for row in rows(lpsym("check a.claims --json"))]
    assert labels == ["kernel", "kernel", "engine", "engine", None, None, None]


def test_the_terminal_and_verify_give_the_same_labels():
    checked, verified = lpsym("check a.claims --certificates out").stdout, lpsym("verify out").stdout
    for name, label in {
        "mean": "proved (kernel)",
        "small": "refuted (kernel)",
        "square": "proved (engine)",
        "fourth": "refuted (engine)",
    }.items():
        assert f"{label:16}  {name}" in checked
        assert f"a.{name}.json: {label}\n" in verified
    assert "shown             centre" in checked


def test_a_required_kernel_leaves_the_rest_undecided_and_without_certificates():
    run = lpsym("check a.claims --json --require-kernel --certificates out")
    assert run.exit_code == 3
    assert [(row["verdict"], row["checked_by"]) for row in rows(run)] == [
        ("proved", "kernel"),
        ("refuted", "kernel"),
        ("undecided", None),
        ("undecided", None),
        ("shown", None),
    ]
    assert rows(run)[3]["reason"].startswith(BEYOND.format("refuted"))
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.mean.json", "a.small.json"]


def test_verify_can_require_the_kernel():
    lpsym("check a.claims --certificates out")
    run = lpsym("verify out --require-kernel")
    assert run.exit_code == 1 and "Certificates that hold: 2 of 4." in run.stdout
    assert run.stderr.count("the certificate does not hold: it is beyond the kernel") == 2
    assert lpsym("verify out/a.mean.json --require-kernel").exit_code == 0


def test_a_certificate_with_no_argument_gets_one_in_the_time_that_verify_has(monkeypatch):
    Path("old.json").write_text(engine_result(f"{MODEL}claim a: E(X) <= 2").certificate.to_json())
    assert "old.json: proved (kernel)" in lpsym("verify old.json --require-kernel").stdout
    monkeypatch.setattr(certifying, "allowance", lambda _, timeout, **__: -1 if timeout == 7 else 5)
    assert "old.json: proved (engine)" in lpsym("verify old.json --timeout 7").stdout
    run = lpsym("verify old.json --timeout 7 --require-kernel")
    assert run.exit_code == 1 and "would take too long: allow more with --timeout" in run.stderr


def test_a_check_that_is_too_long_for_the_kernel_names_the_option(monkeypatch):
    monkeypatch.setattr(dispatch, "OPERATIONS_PER_SECOND", -1)
    Path("a.claims").write_text(f"{MODEL}claim a: E(X) <= 2")
    [row] = rows(lpsym("check a.claims --json --require-kernel"))
    assert row["reason"] == BEYOND.format("proved") + "its check would take too long: allow more with --timeout"
    assert lp.load("a.claims").check(timeout=30, require_kernel=True)[0].reason.endswith("allow more with timeout=")


def test_a_contradiction_is_an_error(monkeypatch):
    def contradict(*_):
        raise Contradicted("the claim is false at an allowed value")

    monkeypatch.setattr(certifying, "find_argument", contradict)
    row = rows(lpsym("check a.claims --json"))[0]
    assert (row["verdict"], row["checked_by"]) == ("error", None)
    assert row["reason"].startswith("the kernel contradicts the engine")


@pytest.mark.parametrize("suffix", ["md", "html", "tex"])
def test_reports(suffix):
    for options, status, by_the_engine in (("", 0, 2), ("--require-kernel", 3, 0)):
        assert lpsym(f"report a.claims -o a.{suffix} {options}").exit_code == status
        page = " ".join(Path(f"a.{suffix}").read_text().split())
        assert (page.count("Checked by the kernel."), page.count("Checked by the engine.")) == (2, by_the_engine)


def test_each_row_of_a_table_has_its_label():
    page = reported(f"{MODEL}claim t: (if k == 1 then E(X) else E(Z^2)) <= 2 for each\n  k\n  1\n  2\n")
    assert "| proved (kernel) |" in page and "| proved (engine) |" in page
    assert "Checked in part by the kernel, and in part by the engine." in page


def test_a_table_gives_the_range_of_the_names_left_free():
    claim = "constant n in {1..3}\nclaim t: n <= k"
    page = reported(f"{claim} for each\n  k\n  3\n  4\n")
    assert r"**Proved in every row** for all $n \in \lbrace 1, \ldots, 3\rbrace$." in page
    page = reported(f"{claim} where n <= k for each\n  k\n  1\n  2\n")
    assert r"| proved | for all $n \in \lbrace 1, \ldots, 3\rbrace$, where $n \le 2$ |" in page


@pytest.mark.parametrize("timeout", [None, 60])
def test_python(timeout):
    model = lp.load("a.claims")
    required = model.check(timeout=timeout, require_kernel=True)
    assert required.verdicts == ["proved", "refuted", "undecided", "undecided", "shown"]
    results = model.check(timeout=timeout)
    assert [result.checked_by for result in results] == ["kernel", "kernel", "engine", "engine", None]
    assert repr(results[2]) == "proved (engine): E(Z^2) == 1"
    assert "Checked by the kernel." in results[0]._repr_mimebundle_()["text/markdown"]
    assert "Checked by the engine." in results[2].latex()
    assert lp.verify(results[2].certificate).startswith("# Checked by the engine.\n")
    with pytest.raises(lp.Rejected, match="it is beyond the kernel"):
        lp.verify(results[2].certificate, require_kernel=True)
    table = lp.check_rows(lambda k: lp.E(model.Z**2) <= k, [{"k": 1}], timeout=timeout, require_kernel=True)
    assert table.verdicts == ["undecided"]


def test_a_search():
    def bounded(k):
        return lp.E(lp.normal(0, 1) ** 2) < k

    assert repr(search(bounded, k=[2, 3], jobs=1)).endswith("Cases checked: 2 by the engine.")
    assert repr(search(bounded, k=[1], jobs=1)).endswith("# Checked by the engine.")
    assert search(bounded, k=[1, 2], jobs=1, require_kernel=True).counts == {"undecided": 2}


def test_the_pytest_plugin():
    def pytest_with(*options):
        command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *options]
        return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout

    output = pytest_with()
    assert "::mean PASSED (kernel)" in output and "::square PASSED (engine)" in output
    output = pytest_with("-o", "claims_require_kernel=true")
    assert "2 failed, 3 passed" in output and BEYOND.format("proved") in output
