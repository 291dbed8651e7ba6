"""A paper that quotes its results by name, through pdflatex."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from lpsym.cli import main

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
MANUAL = (Path(__file__).parents[2] / "docs/reports.md").read_text(encoding="utf-8").partition("## Results by name")[2]
CLAIMS, PAPER = re.findall(r"```\w+\n(.*?)```", MANUAL, re.DOTALL)[:2]
OTHERS = r"""
parameter p in (0, 1)
X ~ binomial(4, p)
cite book "A book": p <= 1
show root_two: sqrt(2)
show half_way: -1/8
show tiny: -1/10^9
show formula: E(X)
show θ_hat: (1, "50% & #1")
claim rows: P(X >= k; p = 1/2) ~= v for each
    k v
    3 .31
    4 <.1
refute misprint: P(X == 0; p = 1/3) ~= .5
claim cited: 2*p <= 2 using book
claim enough: sufficient(X, X)
derive steps: P(X == 4) = p^4 < 1
claim wrong: E(X) == p
claim broken: 1/0 == 1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_package(claims, *options):
    Path("paper.claims").write_text(claims, encoding="utf-8")
    return CliRunner().invoke(main, ["report", "paper.claims", "-o", "results.sty", "--jobs", "1", *options])


def compiled(paper):
    """LaTeX's errors, and the characters on the pages as its log lists them."""
    Path("paper.tex").write_text(r"\tracingoutput=1\showboxdepth=99\showboxbreadth=9999" + paper, encoding="utf-8")
    run = subprocess.run(
        ["pdflatex", "-no-shell-escape", "-interaction=batchmode", "paper.tex"], capture_output=True, timeout=120
    )
    log = Path("paper.log").read_text(encoding="latin-1")
    errors = [line.removeprefix("! Package lpsym Error: ") for line in log.splitlines() if line.startswith("! ")]
    assert bool(errors) == bool(run.returncode)
    signs = re.findall(r"^\.+\\(OT1|OML|OMS)/\S+ (\S+)$", log, re.MULTILINE)
    in_mathematics = {("OML", ":"): ".", ("OML", "="): "/", ("OMS", "^^@"): "-"}
    return errors, "".join(in_mathematics.get(sign, sign[1]) for sign in signs)


def test_a_changed_model_changes_the_manuals_paper_or_fails_its_build():
    assert write_package(CLAIMS).exit_code == 0
    errors, text = compiled(PAPER)
    assert errors == [] and all(part in text for part in ("5425/262144,or0.021", "1.96.", "Proof."))

    stricter = CLAIMS.replace(">= 15", ">= 16")
    Path("paper.claims").write_text(stricter)
    assert compiled(PAPER)[0] == ["paper.claims has changed: run lpsym report again."]
    write_package(stricter)
    errors, text = compiled(PAPER)
    assert errors == [] and "1549/262144,or0.006" in text

    assert write_package(CLAIMS.replace(">= 15", ">= 14")).exit_code == 1
    assert compiled(PAPER)[0] == ["valid is refuted, but was to be proved."]


def test_every_kind_of_result_is_quoted_or_stops_latex():
    write_package(OTHERS)
    Path("paper.claims").unlink()
    values = [
        "[20]{root_two}",
        "[0]{root_two}",
        "[2]{half_way}",
        "[3]{tiny}",
        "{formula}",
        "[3]{rows[2]}",
        "[3]{misprint}",
    ]
    names = ["θ_hat", "rows", "rows[2]", "misprint", "cited", "enough", "steps"]
    faulty = ["{nothing}", "{wrong}", "{broken}", "{enough}", "[2]{formula}", "[21]{root_two}"]
    body = "".join(rf"(\lpsymvalue{each})" for each in (*values, *faulty))
    body += "".join(rf"\section{{\lpsymclaim{{{x}}}}}\[\lpsymclaim{{{x}}}\]\lpsymproof{{{x}}}" for x in names)
    errors, text = compiled(rf"\documentclass{{article}}\usepackage{{results}}\begin{{document}}{body}\end{{document}}")
    assert "(1.41421356237309504880)(1)(-0.13)(0.000)(4p)(0.063)(0.198)" in text and "assumingbook" in text
    assert errors == [
        "There is no result named nothing.",
        "wrong is refuted, but was to be proved.",
        "broken is an error, but was to be proved.",
        "enough has no value.",
        "formula has no value that is known to 2 places.",
        "root_two has no value that is known to 21 places.",
    ]


def test_an_edited_package_is_replaced_only_by_force():
    write_package("show a: 1")
    assert write_package("show a: 2").exit_code == 0
    Path("results.sty").write_text(edited := Path("results.sty").read_text() + "% mine\n")
    assert "has been edited" in write_package("show a: 3").stderr and Path("results.sty").read_text() == edited
    assert write_package("show a: 3", "--force").exit_code == 0 and "mine" not in Path("results.sty").read_text()
