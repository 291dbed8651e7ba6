"""The report that a referee sends: every misprint with its right value, in the paper's own terms."""

import json
from fractions import Fraction
from importlib.metadata import version
from math import comb

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import lpsym as lp
from lpsym.cli import main
from lpsym.document import Finding
from lpsym.judge.files import check_documents
from lpsym.judge.reports import chapters_of
from lpsym.language import read_text
from lpsym.render import html, latex, markdown
from lpsym.render.report import report

DESIGN = """
parameter p in [0, 1]
constant r1, r in {0..100}
constant n1, n in {1..100}
let futile(x) = len(x) == n1 and sum(x) <= r1
X ~ sequential(bernoulli(p), futile, n)
let reject = len(X) == n and sum(X) > r
"""
TRIAL = rf"""{DESIGN}
section "Operating characteristics"
caption "Table 2: two designs"
claim table: E(len(X); p = .2) ~= EN and P(len(X) == n1; p = .2) ~= PET and P(reject; p = .1) ~= tail for each
    $r_1$ & $n_1$ & $r$ & $n$ & EN & PET & tail \\
    3 & 13 & 12 & 43 & 20.58 & .7473 & $<.001$ \\
    4 & 18 & 10 & 33 & 22.52 & .7146 & $<.001$ \\
caption "Page 4: the estimate is unbiased"
refute unbiased: (E(mean(X)); r1 = 0, n1 = 1, n = 2) == p
caption "A small design"
plot boundary: (X; r1 = 0, n1 = 2, r = 2, n = 4)
"""
COIN = "parameter p in [0, 1]\nX ~ binomial(12, p)\n"


def misprints(text):
    findings = (each for each in check_documents([read_text(text)]) if isinstance(each, Finding))
    return [[(each.column_of(x), x.printed, x.right) for x in each.misprints] for each in findings]


@pytest.fixture(scope="module")
def trial():
    return report(chapters_of([read_text(TRIAL)]))


def test_the_report_opens_with_what_was_printed_and_what_is_right(trial):
    page = markdown.document(trial)
    _, byline, table, *_ = page.split("\n\n")
    assert byline.endswith(
        f"lpsym {version('lpsym')}. Printed numbers: 4 correct, 2 wrong. Other statements: 1 refuted."
    )
    assert table.splitlines()[2:] == [
        r"| Table 2, row 2, $\mathrm{EN}$ | $22.52$ | $22.25$ | **wrong** |",
        r"| Table 2, row 2, $\mathrm{PET}$ | $.7146$ | $.7164$ | **wrong** |",
        "| Table 2 | 4 other numbers | as printed | correct |",
        "| Page 4 | the estimate is unbiased | fails at $p = 1/2$ | **refuted** |",
    ]
    assert r"\mathbf{22.52} \rightarrow 22.25" in page and r"\mathbf{.7146} \rightarrow .7164" in page


def test_a_loose_enclosure_is_not_rounded_to_the_number_that_it_refutes():
    text = """
let convinced(x) = 1.01^sum(x) * .99^count(x, 0) >= 99
X ~ sequential(bernoulli(1/2), convinced)
refute rare: P(stops(X)) <= .01
"""
    assert r"| left side $\in [0.0100010, 0.0101011]$ |" in markdown.document(report(chapters_of([read_text(text)])))


@pytest.mark.parametrize(("writer", "figure"), [(markdown, "Figure 1."), (html, "Figure 1."), (latex, r"\thefigure")])
def test_every_format_has_the_sections_and_captions_and_no_talk_of_expectation(trial, writer, figure):
    page = writer.document(trial)
    assert all(x in page for x in ("Operating characteristics", "Table 2: two designs", "A small design", figure))
    assert "expected" not in page and "expectation." not in page


def test_the_terminal_and_json_name_every_wrong_cell(tmp_path):
    (tmp_path / "a.claims").write_text(TRIAL)
    text, lines = (CliRunner().invoke(main, ["check", str(tmp_path), *flag]).stdout for flag in ([], ["--json"]))
    assert "wrong in EN: 22.52 should be 22.25" in text and "wrong in PET: .7146 should be .7164" in text
    assert json.loads(lines.splitlines()[1])["misprints"] == [
        {"column": "EN", "printed": "22.52", "right": "22.25"},
        {"column": "PET", "printed": ".7146", "right": ".7164"},
    ]


@pytest.mark.parametrize(
    ("claim", "found"),
    [
        ("(P(X >= 9) ~= a and E(X) == b; p = 1/2) for each\n a b\n <.05 7", [("a", "<.05", ".0730"), ("b", "7", "6")]),
        ("(E(X; p = 1/2), Var(X; p = 1/2), 1) == (a, b, c) for each\n a b c\n 6.0 4 1", [("b", "4", "3")]),
        ("E(X) ~= a and 1/3 ~= b for each\n a b\n 6.0 33%", [("a", "6.0", None)]),
        ("1 > 2 and 1/3 ~= .33", []),
        ("1/3 ~= .34 or 1/3 ~= .35", []),
    ],
)
def test_which_numbers_are_to_blame(claim, found):
    assert misprints(f"{COIN}claim c: {claim}") == [found]


@settings(max_examples=5)
@given(st.lists(st.tuples(st.integers(1, 12), st.integers(-1, 1)), min_size=2, max_size=4, unique_by=lambda x: x[0]))
def test_the_cells_that_are_marked_are_those_that_were_spoiled(cells):
    right = [round(Fraction(sum(comb(12, j) for j in range(k, 13)), 4096) * 10**5) for k, _ in cells]
    typed = [f"0.{digits + error:05}" for digits, (_, error) in zip(right, cells, strict=True)]
    claim = " and ".join(f"P(X >= {k}; p = 1/2) ~= c{k}" for k, _ in cells)
    [found] = misprints(f"{COIN}claim c: {claim} for each\n {' '.join(f'c{k}' for k, _ in cells)}\n {' '.join(typed)}")
    rows = zip(cells, typed, right, strict=True)
    assert found == [(f"c{k}", cell, f"0.{digits:05}") for (k, error), cell, digits in rows if error]


def test_python_names_every_wrong_number():
    heads = lp.binomial(12, "1/2")
    claim = lp.P(heads >= 9).rounds_to(".037") & lp.E(heads).rounds_to("6.0") & lp.P(heads >= 10).rounds_to("<.01")
    assert lp.check(claim).misprints == [(".037", ".073"), ("<.01", ".0193")]


@pytest.mark.parametrize(
    ("plot", "kinds"),
    [
        ("", {"reject": [(4, 3), (4, 4)], "not reject": [(2, 0), (4, 1), (4, 2)]}),
        (", X[1] == 1", {"X[1] == 1": [(4, 4)], "not X[1] == 1": [(2, 0)], "true": [(4, 1), (4, 2), (4, 3)]}),
    ],
)
def test_a_boundary_tells_rejection_from_acceptance(plot, kinds):
    [chapter] = chapters_of([read_text(f"{DESIGN}plot b: (X; r1 = 0, n1 = 2, r = 2, n = 4){plot}\nclaim a: true")])
    [curves] = chapter.curves.values()
    assert {str(curve.decision): [point for (point,) in curve.pieces] for curve in curves} == kinds


def test_a_decision_that_is_left_free_or_needs_an_endless_run():
    walk = "let far(x) = abs(2*sum(x) - len(x)) >= 2\nW ~ sequential(bernoulli(p), far)\nlet up = 2*sum(W) > len(W)"
    [chapter] = chapters_of(
        [read_text(f"{DESIGN}{walk}\nplot a: (X; r1 = 0, n1 = 2, n = 4)\nplot b: W\nclaim c: true")]
    )
    [plain], [up, down] = chapter.curves.values()
    assert (plain.decision, up.pieces[:2], down.pieces[:2]) == (None, (((2, 2),), ((4, 3),)), (((2, 0),), ((4, 1),)))


def test_a_caption_needs_something_below_it():
    assert "stands just above its claim or plot" in read_text('caption "A"\nlet a = 1').items[0].message


def test_the_opening_table_states_theorems_and_says_how_they_fail():
    text = """
parameter t in reals
X ~ arbitrary
statistic d, e of X
claim long: E((d - e)^2) == Var(d) + Var(e) - 2*Cov(d, e) + (E(d) - E(e))^2 where E(d) > 0
derive steps:
    E(d^2)
    = Var(d) + E(d)^2
    >= E(d)^2
refute wrong: E(d^2) <= E(d)^2
"""
    _, _, table, *_ = markdown.document(report(chapters_of([read_text(text)]))).split("\n\n")
    long, steps, wrong = table.split("\n")[2:]
    assert "Cov" in long and ", where $" in long
    assert r"\ge" in steps and "Var" not in steps and "in 2 steps" in steps
    assert "counterexample: left side" in wrong and "see below" not in table


def test_a_plot_of_an_event_is_told_to_plot_its_probability():
    (chapter,) = chapters_of([read_text(DESIGN + "plot power: (reject; r1 = 0, n1 = 2, r = 2, n = 4)")])
    fix = "reject is an event, and a curve needs a number: plot P(reject; r1 = 0, n1 = 2, r = 2, n = 4)"
    assert fix in str(chapter.faults[-1])
