"""No output costs anybody their work, and no certificate outlives its claim."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

import lpsym as lp
from lpsym.cli import main
from lpsym.sandbox import search
from lpsym.saving import is_own_certificate

MODEL = "parameter p in [0, 1]\nX ~ binomial(2, p)\n"
MEAN, BOUND = "claim mean: E(X) == 2*p\n", "claim bound: E(X) <= 2\n"
needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lpsym(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def run(command, claims, *options, file="paper.claims"):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(MODEL + claims)
    return lpsym(command, file, *options)


def certify(claims, *options, file="paper.claims"):
    return run("check", claims, "--certificates", "out", *options, file=file)


def saved():
    return sorted(os.listdir("out"))


@pytest.mark.parametrize(
    "options", ["paper.tex", "paper.tex --fragment", "a.HTML", "a.md", pytest.param("a.pdf", marks=needs_pdflatex)]
)
def test_a_report_replaces_only_an_unedited_report(options):
    output = Path(options.split()[0])

    def report(claims, *more):
        return run("report", claims, "-o", *options.split(), *more)

    output.write_text("my paper")
    output.chmod(0o640)
    refused = report(MEAN)
    assert (refused.exit_code, output.read_text()) == (2, "my paper")
    assert f"{output} is not an unedited file of lpsym's: choose another name, or replace it with" in refused.stderr
    assert report(MEAN, "--force").exit_code == 0
    first = output.read_bytes()
    assert report(BOUND).exit_code == 0
    assert output.read_bytes() != first and output.stat().st_mode & 0o777 == 0o640
    for edited in (b"%" + first, first + b"a remark\n", first[:2] + first[3:]):
        output.write_bytes(edited)
        assert "has been edited since lpsym wrote it" in report(MEAN).stderr
        assert output.read_bytes() == edited


@needs_pdflatex
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
def test_a_stamped_pdf_is_sound():
    run("report", MEAN, "-o", "a.pdf")
    read = subprocess.run(["pdftotext", "a.pdf", "-"], capture_output=True, text=True, check=True)
    assert ("Proved" in read.stdout, read.stderr) == (True, "")
    assert Path("a.pdf").read_bytes().endswith(b"%%EOF\n")


def test_new_line_ends_are_no_edit_and_a_link_stays_a_link():
    run("report", MEAN, "-o", "real.md")
    Path("real.md").write_bytes(Path("real.md").read_bytes().replace(b"\n", b"\r\n"))
    Path("link.md").symlink_to("real.md")
    assert run("report", BOUND, "-o", "link.md").exit_code == 0
    assert Path("link.md").is_symlink() and "bound" in Path("real.md").read_text()


def test_another_spelling_of_the_path_replaces_nothing():
    Path("paper.tex").write_text("my paper")
    assert run("report", MEAN, "-o", "absent/../paper.tex").exit_code == 2
    assert Path("paper.tex").read_text() == "my paper"


def test_force_does_not_replace_an_input():
    refused = run("report", MEAN, "-o", "a.md", "--force", file="a.md")
    assert "is one of the inputs" in refused.stderr and Path("a.md").read_text() == MODEL + MEAN


def test_the_example_replaces_itself_and_an_edited_one_only_by_force():
    assert [lpsym("example").exit_code, lpsym("example").exit_code] == [0, 0]
    Path("example.claims").write_text(MODEL)
    assert (lpsym("example").exit_code, Path("example.claims").read_text()) == (2, MODEL)
    assert lpsym("example", "--force").exit_code == 0
    assert "Nine heads" in Path("example.claims").read_text()


@pytest.mark.parametrize("name", ["paper.claims", "paper.json"])
def test_a_result_replaces_only_an_unedited_result(name):
    Path("paper.claims").write_text(MODEL + MEAN + BOUND)
    mean, bound = lp.load("paper.claims").check()
    path = Path(name)
    path.write_text(MODEL + MEAN + BOUND)
    with pytest.raises(lp.InvalidInput, match="force=True"):
        mean.save(path)
    assert path.read_text() == MODEL + MEAN + BOUND
    mean.save(path, force=True)
    bound.save(path)
    assert "E(X) <= 2" in (lp.verify(path) if path.suffix == ".json" else lp.to_claims(*lp.load(path).check()))
    path.write_text(" " + path.read_text())
    with pytest.raises(lp.InvalidInput, match="force=True"):
        mean.save(path)


def test_a_file_that_lpsym_wrote_is_kept_once_it_is_loaded():
    text = lp.to_claims(lp.exact(1) < 2, lp.exact(2) < 3, path="paper.claims")
    Path("link.claims").symlink_to("paper.claims")
    first, _ = lp.load("paper.claims").check()
    for name in ("paper.claims", "link.claims"):
        with pytest.raises(lp.InvalidInput, match="has been loaded, so it is one of the inputs"):
            first.save(name)
    assert Path("paper.claims").read_text().startswith(text)
    first.save("paper.claims", force=True)
    assert len(lp.load("paper.claims").claims) == 1


def test_a_search_saves_both_files_or_neither():
    report = search(lambda n: lp.exact(n) > 1, n=[1], jobs=1)
    Path("found.json").write_text("[1, 2]")
    with pytest.raises(lp.InvalidInput, match=r"found\.json is not an unedited file"):
        report.save("found")
    assert os.listdir() == ["found.json"]
    report.save("found", force=True)
    assert lpsym("verify", "found.json").exit_code == 0


def test_every_released_certificate_is_known_as_lpsyms_own():
    fixtures = sorted((Path(__file__).parent.parent / "certificates" / "v1").glob("*.json"))
    assert fixtures and [path.name for path in fixtures if not is_own_certificate(path.read_bytes())] == []


@pytest.mark.parametrize(
    ("edit", "new"),
    [
        ("claim mean: E(Y) == 2*p", []),
        ("claim mean: E(X)/p == 2", []),
        ("claim mean: E({0: 1/2, ...}) == 0", []),
        ("show mean: E(X)", []),
        ("", []),
        ("claim average: E(X) == 2*p", ["paper.average.json"]),
        ("claim mean: E(X) >= k for each\n  k\n  0", ["paper.mean.1.json"]),
    ],
)
def test_a_certificate_goes_when_its_claim_no_longer_gives_it(edit, new):
    certify(BOUND + MEAN)
    assert f"Deleted {Path('out/paper.mean.json')}, which no claim gives now." in certify(BOUND + edit).stderr
    assert saved() == sorted(["paper.bound.json", *new])


def test_a_file_that_cannot_be_read_any_more_loses_its_certificates_and_a_missing_one_does_not():
    certify(MEAN)
    os.remove("paper.claims")
    assert (lpsym("check", "paper.claims", "--certificates", "out").exit_code, saved()) == (2, ["paper.mean.json"])
    Path("paper.claims").write_bytes(b"\xff")
    assert (lpsym("check", "paper.claims", "--certificates", "out").exit_code, saved()) == (2, [])


def test_the_certificates_of_other_files_and_the_users_own_files_stay():
    for file in ("paper.v2.claims", "paper2.claims", "paper.claims"):
        certify(MEAN, file=file)
    Path("out/paper.notes.json").write_text("{}")
    assert certify(BOUND).exit_code == 0
    assert saved() == ["paper.bound.json", "paper.notes.json", "paper.v2.mean.json", "paper2.mean.json"]


def test_checking_one_file_of_a_folder_removes_what_the_whole_run_saved_for_its_lost_claims():
    for file in ("x/a.claims", "y/a.claims"):
        run("check", MEAN + BOUND, file=file)
    lpsym("check", ".", "--certificates", "out")
    certify(BOUND, file="x/a.claims")
    assert saved() == ["a.bound.json", "x.a.bound.json", "y.a.bound.json", "y.a.mean.json"]


def test_a_file_that_has_moved_takes_over_its_certificates():
    certify(MEAN + BOUND, file="x/paper.claims")
    os.rename("x", "y")
    certify(MEAN, file="y/paper.claims")
    assert saved() == ["paper.mean.json"]


@pytest.mark.parametrize(("claims", "message"), [("", "out of date, but it has been edited"), (MEAN, "--force")])
def test_an_edited_certificate_is_reported_and_kept(claims, message):
    certify(MEAN)
    path = Path("out/paper.mean.json")
    path.write_text(edited := json.dumps(json.loads(path.read_text()), indent=4))
    refused = certify(claims + BOUND)
    assert (refused.exit_code, message in refused.stderr, path.read_text()) == (2, True, edited)
    assert "paper.bound.json" in saved()
    assert certify(BOUND, "--force").exit_code == 0
    assert saved() == ["paper.bound.json"]
