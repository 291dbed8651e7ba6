"""`use`, of files and of libraries."""

import json

import pytest
from click.testing import CliRunner
from support import verdict

import lpsym as lp
from lpsym.cli import main

MODEL = 'title "A coin"\nparameter p in [0, 1]\nX ~ binomial(2, p)\nclaim own: E(X) == 7\n'
PAPER = 'title "The paper"\nuse "model.claims"\nclaim mean: E(X) == 2*p\n'


@pytest.fixture
def run(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def with_files(*command, **files):
        for name, text in files.items():
            (tmp_path / "work" / f"{name}.claims").write_text(text)
        return CliRunner().invoke(main, command or ["check", "paper.claims", "--jobs", "1"])

    return with_files


def test_only_declarations_are_taken_and_the_certificate_needs_no_file(run, tmp_path):
    checked = run("check", "paper.claims", "--json", "--certificates", "saved", model=MODEL, paper=PAPER)
    assert checked.exit_code == 0 and [json.loads(x)["name"] for x in checked.stdout.splitlines()] == ["mean"]
    assert lp.load("paper.claims").check()[0].verdict == "proved"
    (tmp_path / "work/model.claims").unlink()
    verified = run("verify", "saved")
    assert verified.exit_code == 0 and "X ~ binomial(2, p)" in verified.output


def test_assumptions_come_along_and_a_file_is_taken_once(run):
    paper = 'parameter q in [0, 1]\nuse "left.claims"\nuse "right.claims"\nclaim a: P(A == B) == 1 and E(X) <= 1\n'
    left, right = ('use "model.claims"\nlet ' + f"{name} = X\n" for name in "AB")
    assert run(model=MODEL + "assume p <= 1/2", left=left, right=right, paper=paper).exit_code == 0


def test_a_used_file_sees_none_of_the_users_names(run):
    assert "model.claims:1:9: there is no a" in run(model="let b = a", paper="let a = 1\n" + PAPER).stderr
    assert verdict("let beta = 2\nlet x = 3\nuse intervals\nclaim c: jeffreys_lower(x, 9, .05) < beta") == "proved"


def test_a_librarys_parameters_stay_out_of_the_file():
    assert verdict("use exact_tests\nX ~ arbitrary\nclaim free: E(X^2) >= E(X)^2") == "proved"
    assert verdict("use ~ bernoulli(1/2)\nclaim own_name: E(use) == 1/2") == "proved"


@pytest.mark.parametrize(
    ("files", "start"),
    [
        ({"model": "parameter p in [0, 1]\nX ~ binomal(2, p)"}, "model.claims:2:5: there is no binomal"),
        ({"model": "parameter p in [0, 1]\nX ~ binomial(2, 2*p)"}, "model.claims:2:5: "),
        ({"model": MODEL + "assume p <"}, "model.claims:5:"),
        ({}, "paper.claims:2:5: there is no file model.claims"),
        ({"model": 'use "paper.claims"'}, "model.claims:1:1: paper.claims would use itself"),
        ({"paper": 'use "paper.claims"\nclaim a: true'}, "paper.claims:1:1: paper.claims would use itself"),
        ({"paper": 'use "../model.claims"\nclaim a: true'}, "paper.claims:1:5: ../model.claims is outside the folder"),
        ({"paper": 'use "data.csv"\nclaim a: true'}, "paper.claims:1:5: data.csv is not a claims file"),
        ({"paper": "use interval\nclaim a: f(1)"}, "paper.claims:1:5: there is no library interval: did you mean"),
        ({"paper": "use model.claims\nclaim a: true"}, "paper.claims:1:5: write use NAME for one library, or"),
        ({"model": MODEL, "paper": PAPER + "let X = 1"}, "paper.claims:4:5: X is declared on line 3 of model.claims"),
        (
            {"model": MODEL, "paper": "let X = 1\n" + PAPER},
            "paper.claims:3:1: X is declared on line 1 and on line 3 of",
        ),
        (
            {"paper": "use two_stage\nlet response_rate = 1\nclaim a: true"},
            "paper.claims:2:5: response_rate is declared on line 7 of the library two_stage",
        ),
    ],
)
def test_a_fault_is_reported_once_where_it_stands(run, files, start):
    result = run(**{"paper": PAPER} | files)
    assert result.exit_code == 2 and result.stderr.startswith(start), result.stderr
    assert all("until line" in line for line in result.stderr.splitlines()[1:] if not line.startswith(" "))


def test_a_link_cannot_lead_out_of_the_folder(run, tmp_path):
    (tmp_path / "other.claims").write_text(MODEL)
    (tmp_path / "work/model.claims").symlink_to(tmp_path / "other.claims")
    assert "is outside the folder" in run(paper=PAPER).stderr


def test_a_folder_may_hold_a_file_that_is_only_used(run):
    assert run("check", ".", model="parameter p in [0, 1]\nX ~ binomial(2, p)", paper=PAPER).exit_code == 0


def test_a_report_shows_the_definitions_that_are_needed(run, tmp_path):
    paper = "use intervals\nclaim a: wald_lower(3, 9, .05) > 0"
    assert run("report", "paper.claims", "-o", "paper.md", paper=paper).exit_code == 0
    text = (tmp_path / "work/paper.md").read_text()
    assert "sided" in text and "wilson" not in text
