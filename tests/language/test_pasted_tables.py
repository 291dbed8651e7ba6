"""Printed tables as they come out of LaTeX, Markdown, Word and spreadsheets."""

from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import verdicts

import lpsym as lp
from lpsym.document import Fault
from lpsym.language import read_file, read_text
from lpsym.language.pasted_cells import plain

MODEL = "parameter p in [0, 1]\nconstant n in {1..50}\nX ~ binomial(n, p)\n"
CLAIM = "claim c: P(X >= k; p = 1/2) ~= v for each"
CLEAN = ["n = 12: P(X >= 9; p = 1/2) ~= .073", "n = 20: P(X >= 19; p = 1/2) ~= 2.0e-5"]


def readings(document):
    return [
        case.statement.message
        if isinstance(case.statement, Fault)
        else "".join(f"{name} = {value}: " for name, value in case.statement.settings) + str(case.statement.term)
        for case in document.claims[-1].cases
    ]


def pasted(table, claim=CLAIM):
    return readings(read_text(f"{MODEL}{claim}\n{indent(table, '    ')}"))


def saved(folder, table):
    (folder / "t.csv").write_text(table, encoding="utf-8")
    (folder / "t.claims").write_text(f'{MODEL}{CLAIM} "t.csv"', encoding="utf-8")
    return readings(read_file(folder / "t.claims"))


BOOKTABS = r"""\begin{table}[!ht] % from the journal's source
\centering
\caption{Tail probabilities for $n$ tosses \& $k$ heads,
  at 5\% and below}\label{tab:tails}
\begin{tabular}{@{}r r S[table-format=1.3]@{}}
\toprule
\multirow{2}{*}{$n$} & \multicolumn{2}{c}{Upper tail} \\ \cmidrule(lr){2-3}
 & \textbf{k} & \multicolumn{1}{c|}{$v$\tnote{a}} \\
\midrule
% 11 & 9 & .033 \\
12 & \phantom{1}9 & $\mathbf{.073}^{*}$ \\ % checked by 2 of us
\addlinespace
20 & 19 &
   $2.0 \times 10^{-5}$\textsuperscript{b} \\[2pt]
\bottomrule
\multicolumn{3}{l}{$^{*}$ Not significant at 5\%.}
\end{tabular}
Computed in double precision.
\end{table}"""


@pytest.mark.parametrize(
    "table",
    [
        BOOKTABS,
        "\\begin{tabular}{r r r}\nn & k & v \\\\ 12 & 9 & .073 \\\\ 20 & 19 & 2.0e-5 % exact\n\\end{tabular}",
        "**Table 2.** Tails\n\n| *n* | `k` | **v** |\n|--:|--:|:-:|\n"
        "| 12 | 9 | **.073** |\n| 20 | 19 | 2.0×10<sup>-5</sup>\\* |",
        "Table 2\n+----+----+---+\n| n | k | v | Who ran it |\n"
        "| 12 | 9 | .073† | A. N. Other |\n| 20 | 19 | 2.0 x 10^-5 | |",
        "Table 2: tails\nn\tk\tv\tArm name\n12\t9\t.073ᵃ\tArm A\n"
        "20\t19\t2.0 × 10⁻⁵ **\tB\n* p < 0.05\nNote: one-sided.",
        'n\tremark\tk\tv\n12\t"two\nlines"\t9\t.073a\n20\t\t19\t2.0e-5',
        "Tails for n\nn k v\n12 9 .073*\n20 19 2.0 × 10^−5 ***",
        "n\t\tk\tv\n12\t9\t\t.073\n20\t19\t2.0e-5",
        "# n k v\n12 9 .073\n20 19 2.0e-5",
        "# of tosses, heads and tail\n#  n  k  v\n1 12 9 .073\n2 20 19 2.0e-5",
        "n | k v\n12 | 9 .073\n20 | 19 2.0e-5",
    ],
)
def test_a_pasted_table_reads_as_the_clean_one(table):
    assert pasted(table) == CLEAN


@pytest.mark.parametrize(
    "table",
    [
        "Table 2, tails\n\nn;k;v\n12;9;.073\n20;19;2.0e-5\n;;\nSource: the authors;;",
        "Table 2,,\nn,k,v\n12,9,.073*\n20,19,2.0×10⁻⁵\n* one-sided,,",
        "# made by numpy\n# n,k,v\n12,9,.073\n20,19,2.0e-5",
        "#,n,k,v\n1,12,9,.073\n2,20,19,2.0e-5",
        '"Who\nran it",n,k,v\n"two, or\nthree",12,9,.073\nB,20,19,2.0e-5',
    ],
)
def test_a_saved_table_reads_as_the_clean_one(tmp_path, table):
    assert saved(tmp_path, table) == CLEAN


def test_stray_quotes_hide_no_row(tmp_path):
    assert "close its quote" in saved(tmp_path, 'n,k,v,remark\n12,9,.073,"a\n20,19,.5,b"\n')[0]


@pytest.mark.parametrize(
    ("cell", "reading"),
    [
        ("<0.001", "< 0.001"),
        ("$< .001^{***}$", "< .001"),
        (r"\textless{}0.1\%", "< 0.1%"),
        (r"$\leq 10^{-4}$", "<= 1e-4"),
        ("≧ 0.99", ">= 0.99"),
        ("&gt;.5", "> .5"),
        ("7.30 %", "~= 7.30%"),
        ("--0.50", "~= -0.50"),
        ("$-$0.5", "~= -0.5"),
        ("‐0.5", "~= -0.5"),
        ("+0.5", "~= 0.5"),
        (r"1\,200", "~= 1200"),
        (r"{\bf .07}$^{a,b}$", "~= .07"),
        (r"\num{1.0e-3}", "~= 1.0e-3"),
    ],
)
def test_a_cell_keeps_its_last_digit(cell, reading):
    assert pasted(f"k & v\n1 & {cell}") == [f"P(X >= 1; p = 1/2) {reading}"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("k & v\n1 & 2.0 × 10−5", "may have lost a raised exponent"),
        ("k & v\n1 & 2.0×105", "may have lost a raised exponent"),
        ("k & v\n1 & $.05^{2}$", "may be a power or have a footnote"),
        ("k & v & a\n1 & $.05^{a}$ & 2", "may be a power or have a footnote"),
        ("k & v\n1--5 & .5", "may be a range"),
        ("k & v\n1 & 0.52 (0.03)", "more than one number"),
        ("k & v\n1 & $0.52 \\pm 0.03$", "more than one number"),
        ("k & v\n1 & 1{,}200", "write 1.200 or 1200"),
        ("k & v\n<3 & .5", "<3 is a bound, not a value"),
        ("\\begin{tabular}{rr}\nk & v \\\\\n1 & .5 %\n\\end{tabular}", "may start a comment or end a percentage"),
        ("n & k & v\n\\multicolumn{3}{l}{$p = .3$} \\\\\n12 & 9 & .5", "this heading stands over some of the rows"),
        ("12 9 .5\nn k v\n20 19 .5", "stands above the header"),
        ("n\tk\tv\n1 000\t\t.5", "side by side"),
        ("Sample size & k & v\n12 & 9 & .073", "the column Sample_size is not used, and n is left free"),
        ("k & v\n1 & 7.3 % about", "may start a comment or end a percentage"),
        ("n k v\n12 9 .5\nk n v\n9 12 .5", "repeats the header"),
        ("\\begin{tabular}{r}\nk & v\n\\end{tabular}\n\\begin{tabular}{r}\n1 & 2", "a second tabular"),
        ("Tails (%)\nn k v\n12 9 7.3", "gives a scale"),
        ("n & k & v \\\\\n & & ($\\times 10^{-3}$) \\\\\n12 & 9 & 73", "gives a scale"),
        ("n\tk\tv\n12\t3²\t.5", "may be a power or have a footnote"),
        ("n,k,v\n12,9,.5", "only in a CSV file"),
        ("$N$ & k & v\n12 & 9 & .073", "did you mean n?"),
    ],
)
def test_a_doubtful_table_names_the_cause(table, cause):
    assert cause in pasted(table)[0]


def test_a_scale_in_a_title_must_be_in_the_claim_or_the_cells():
    assert pasted("Tails (%)\nk v\n9 7.3", "claim c: 100*k ~= v for each") == ["100*9 ~= 7.3"]
    assert pasted("Tails (%)\nk & v\n9 & \\textbf{7.3}% \\\\", "claim c: k ~= v for each") == ["9 ~= 7.3%"]


def test_headings_become_names():
    table = "$n$ & \\# of heads & $p$-value & Power (\\%) & $\\hat{\\theta}_{1}$\n12 & 9 & .1 & 80 & 3"
    claim = "claim c: heads + p_value + Power_percent + theta_hat_1 > 0 for each"
    assert pasted(table, claim) == ["n = 12: 9 + .1 + 80 + 3 > 0"]


def test_a_multirow_stands_in_each_of_its_rows():
    found = pasted("n & k & v \\\\\n\\multirow{2}{*}{12} & 9 & .073 \\\\\n & 10 & .019 \\\\\n & 11 & .003")
    assert found[1:] == ["n = 12: P(X >= 10; p = 1/2) ~= .019", "this cell has no value: fill it in, with 0 for a zero"]


def test_a_bound_is_a_claim_that_the_value_is_on_that_side():
    rows = "\n  n k v\n  20 19 <.001\n  12 9 <.001\n  2 2 <.25\n  2 2 ≦.25\n  12 9 .073"
    wanted = ["proved", "refuted", "refuted", "proved", "proved"]
    assert list(verdicts(MODEL + CLAIM.replace("~= v", "~= v to 3 places") + rows).values()) == wanted
    n = lp.constant("tosses", range(1, 51))
    heads = lp.binomial(n, "1/2")
    records = [dict(zip(("tosses", "k", "v"), row.split(), strict=True)) for row in rows.split("\n")[2:]]
    assert lp.check_rows(lambda k, v: lp.P(heads >= k).rounds_to(v), records).verdicts == wanted


@given(
    st.from_regex(r"-?[0-9]{0,3}\.[0-9]{1,4}", fullmatch=True),
    st.sampled_from(["{}", "${}$", r"\textbf{{{}}}", "**{}**", r"\({}\)"]),
    st.sampled_from(["", "*", "†", "$^{**}$", r"\tnote{1}", r"$^\dagger$"]),
)
def test_no_dress_changes_a_numeral(numeral, dress, mark):
    assert plain(dress.format(numeral.replace("-", "−")) + mark) == numeral


def test_a_title_may_stand_above_a_header_that_starts_with_a_number_sign():
    assert pasted("Table 3. Upper tails\n# n k v\n1 12 9 .073\n2 20 19 2.0e-5") == CLEAN
