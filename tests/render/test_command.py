"""`lpsym report`, and its pictures."""

import math
import shutil
from textwrap import dedent

import pytest
from click.testing import CliRunner
from support import statement

from lpsym.cli import main
from lpsym.judge.decide import Judge
from lpsym.render.curves import curves_of
from lpsym.render.layout import Figure

COIN = "parameter p in [0, 1]\nX ~ binomial(4, p)\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def report(text, *options):
        (tmp_path / "a.claims").write_text(dedent(text), encoding="utf-8")
        return CliRunner().invoke(main, ["report", "a.claims", "--jobs", "1", *options])

    return report


@pytest.fixture
def written(run, tmp_path):
    def markdown(text, status=0):
        result = run(text, "-o", "a.md")
        assert result.exit_code == status, result.output
        return (tmp_path / "a.md").read_text(encoding="utf-8")

    return markdown


@pytest.mark.parametrize(
    ("name", "start"), [("a.tex", b"\\documentclass"), ("a.HTML", b"<!DOCTYPE"), ("a.md", b"# a"), ("a.pdf", b"%PDF")]
)
def test_the_suffix_chooses_the_format(run, tmp_path, name, start):
    if name == "a.pdf" and not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    assert run(COIN + "claim a: E(X) == 4*p", "-o", name).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(start)
    assert {path.name for path in tmp_path.iterdir()} == {"a.claims", name}


@pytest.mark.parametrize(
    ("options", "message"), [(["-o", "a.docx"], ".tex, .pdf"), (["-o", "a.pdf", "--fragment"], "a fragment is LaTeX")]
)
def test_a_wrong_suffix_is_refused(run, options, message):
    result = run(COIN + "claim a: true", *options)
    assert result.exit_code == 2 and message in result.stderr


def test_without_pdflatex_the_latex_is_kept_beside_the_authors_own(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "paper.tex").write_text("mine")
    result = run(COIN + "claim a: true", "-o", "paper.pdf")
    assert result.exit_code == 2 and "pdflatex is not installed" in result.stderr and "paper-2.tex" in result.stderr
    assert (tmp_path / "paper.tex").read_text() == "mine"
    assert r"\end{document}" in (tmp_path / "paper-2.tex").read_text()


def test_a_file_with_nothing_in_it_does_not_replace_a_report(run, tmp_path):
    (tmp_path / "a.tex").write_text("earlier")
    assert run("", "-o", "a.tex").exit_code == 2
    assert (tmp_path / "a.tex").read_text() == "earlier"


def test_a_refutation_shows_the_witness_and_the_right_digits(written):
    page = written(COIN + "claim a: P(X == 4) < 1\nrefute b: P(X == 4; p = 1/2) ~= .064", status=1)
    assert "**Refuted**." in page and "expect" not in page and "It fails at $p = 1$" in page
    assert "The right digits are $.063$, not $.064$" in page


def test_an_error_is_reported_in_its_place_and_stops_nothing(written):
    page = written(COIN + "claim a: p/p == 1\nclaim b: E(X) == 4*p", status=2)
    assert page.index("**Error** in a.claims, line 3") < page.index(
        r"**Proved** for this experiment and all $p \in [0, 1]$"
    )


def test_a_citation_is_named_with_the_verdict(written):
    page = written(COIN + 'cite bound "A book": p <= 1\nclaim a: 2*p <= 2 using bound')
    assert "from A book, and not checked here" in page and "assuming `bound`" in page


def test_a_printed_table_is_stated_in_its_columns_with_a_verdict_for_each_row(written):
    page = written(COIN + "claim a: P(X == k; p = .5) ~= v for each\n  k v\n  0 .063\n  1 .26", status=1)
    assert r"P_{p = .5}(X = k) \approx v" in page
    assert "| 1 | $0$ | $.063$ | $0.0625$ | proved |\n| 2 | $1$ | $\\mathbf{.26}" in page


def test_work_that_was_shown_is_referred_to(written):
    page = written(COIN + "claim a: P(X >= 3) == p^3*(4 - 3*p)\nclaim b: P(X >= 3) <= 1")
    assert page.count("over the") == 1 and "as in" in page


def test_an_unwieldy_root_is_given_in_decimals(written):
    page = written("parameter t in [0, 3]\nrefute a: sup(t*(1 - Phi(t))) <= .1")
    assert r"reached at $t \approx 0.751792$" in page and "root" not in page


def test_a_large_table_is_abridged_and_keeps_its_decimals(written, tmp_path):
    rows = [["t", *range(4000)], [0, *["0.00025"] * 4000], [1, *["0.0001", "0.0004"] * 2000]]
    (tmp_path / "x.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    page = written('parameter t in {0, 1}\nX ~ table("x.csv")\nclaim a: sufficient(mod(X, 2), X)')
    assert r"$\cdots$ | $3999$ |" in page and "| $t = 1$ | $0.0001$ | $0.0004$ |" in page
    assert page.rstrip().endswith(r"$\vdots$ |") and len(page) < 2000


@pytest.mark.parametrize(
    ("claim", "details"),
    [
        ("refute a: P(X == 4)/2 < 1/2", ["fails at p = 1", "P(X == 4)/2 = 1/2 = 0.5"]),
        ("refute a: p < 1 or E(X) < 4", ["fails at p = 1", "false there: E(X) < 4", "E(X) = 4"]),
        ("refute a: proportional(p, p^2)", ["fails between p = 1/2 and p = 1/3"]),
        ("constant c, n in {1, 2}\nclaim a: E(c*n*X) >= 0 where n == 2", ["for all c in {1, 2}, where n == 2"]),
    ],
)
def test_the_terminal_tells_what_the_claim_does_not(tmp_path, claim, details):
    (tmp_path / "a.claims").write_text(COIN + claim)
    output = CliRunner().invoke(main, ["check", str(tmp_path)]).output
    found = [line.strip() for line in output.splitlines() if line.startswith(" " * 9) and "the ratio" not in line]
    assert found == details


def test_a_minimax_risk_comes_with_the_rule_and_a_least_favourable_prior(written):
    model = "parameter t in {0, 1}\nX ~ table\n  t 1 2\n  0 1 0\n  1 .5 .5\nlet wrong(a) = a != t\n"
    page = written(model + "show v: minimax_risk(X, wrong, {0, 1})")
    assert r"least favourable prior $\lbrace 0 \mapsto 1/3, 1 \mapsto 2/3\rbrace$" in page
    assert "| $1$ | $2/3$ | $1/3$ |\n| $2$ | $0$ | $1$ |" in page


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        ("p*q", "one horizontal axis"),
        ("p, q", "different horizontal axes"),
        ("1/2", "nothing varies"),
        ("X", "X is random"),
        ("1/p", "undefined at p = 0"),
    ],
)
def test_a_plot_that_cannot_be_drawn_is_an_error_on_its_line(run, plot, message):
    result = run(COIN + f"parameter q in [0, 1]\nclaim a: true\nplot b: {plot}", "-o", "a.md")
    assert result.exit_code == 2 and result.stderr.startswith("a.claims:5:") and message in result.stderr


def pieces(text):
    (curve,) = curves_of(Judge().checker, statement(text))
    return curve.pieces


def test_a_coverage_curve_agrees_with_brute_force_and_has_a_gap_at_each_jump():
    found = pieces(COIN + "show a: P(abs(X/4 - p) <= .3)")
    assert [round(piece[0][0], 4) for piece in found] == [0, 0.2, 0.3, 0.45, 0.55, 0.7, 0.8]
    for p, height in (point for piece in found for point in piece):
        covering = [k for k in range(5) if abs(k / 4 - p) <= 0.3]
        assert height == pytest.approx(sum(math.comb(4, k) * p**k * (1 - p) ** (4 - k) for k in covering))


def test_a_corner_is_no_gap():
    assert len(pieces(COIN + "show a: abs(p - 1/3)")) == 1


def test_a_stopping_boundary_is_where_sampling_ends():
    model = (
        "parameter p in (0, 1)\nconstant n in {1..9}\nlet two(x) = sum(x) == 2\nS ~ sequential(bernoulli(p), two, n)\n"
    )
    assert pieces(model + "show a: (S; n = 3)") == (((2, 2),), ((3, 0),), ((3, 1),), ((3, 2),))


def test_a_plot_marks_the_witness_of_a_refutation(cases):
    named = "Coverage"
    figure = next(block for block in cases.blocks if isinstance(block, Figure) and named in block.caption)
    ((p, height),) = figure.marks
    covering = [k for k in range(11) if (k / 10 - p) ** 2 <= 1.96**2 * k * (10 - k) / 1000]
    assert height == pytest.approx(sum(math.comb(10, k) * p**k * (1 - p) ** (10 - k) for k in covering))
    assert height < 0.95
