"""What lets a paper take a derivation as it is: the author's symbols, labels for lines, and decimals."""

import re
import shutil

import pytest

import lpsym as lp
from lpsym.document import Fault
from lpsym.judge.reports import chapters_of
from lpsym.language import read_file, read_text
from lpsym.render import latex
from lpsym.render.pdf import typeset
from lpsym.render.report import report

MODEL = "parameter p in (0, 1)\nHeads ~ binomial(12, p)\nlet at_midpoint = Heads/12\n"
CLAIM = "claim mean: E(at_midpoint) == p\n"


def fragment(text):
    return latex.fragment(report(chapters_of([read_text(text)])))


def test_a_name_is_typeset_as_the_user_says():
    found = fragment(MODEL + 'typeset at_midpoint "$\\hat\\delta$", Heads "$S_n$"\n' + CLAIM)
    assert r"E_{p}[\hat{\delta}]" in found and "S_{n}" in found
    assert "midpoint" not in found and "Heads" not in found


def test_a_symbol_that_is_a_sum_gets_brackets_and_a_clash_gets_a_prime():
    found = fragment(MODEL + 'typeset at_midpoint "$a + b$", Heads "$k$"\n' + CLAIM)
    assert "[(a+b)]" in found and r"(k = {k}^{\prime})" in found


def test_a_symbol_cannot_run_a_command():
    assert r"\input" not in fragment(MODEL + 'typeset Heads "$\\input{other}$"\n' + CLAIM)


def test_symbols_come_with_a_file_that_is_used(tmp_path):
    (tmp_path / "model.claims").write_text(MODEL + 'typeset Heads "$S$", p "$\\pi$"\n')
    (tmp_path / "a.claims").write_text('use "model.claims"\ntypeset Heads "$T$"\n' + CLAIM)
    assert read_file(tmp_path / "a.claims").symbols == {"Heads": "$T$", "p": "$\\pi$"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("typeset Heads $S$", 'write typeset NAME "SYMBOL"'),
        ('typeset Heads "$ $"', "this symbol is empty"),
        ('typeset Head "$S$"', "did you mean Heads?"),
        ('typeset Heads "$S$", p "$S$"', "Heads has this symbol already"),
        ('typeset Heads "$S$"\ntypeset Heads "$T$"', "Heads is typeset on line 4 already"),
    ],
)
def test_a_faulty_choice_of_symbol_names_its_fix(line, message):
    (fault,) = (item for item in read_text(f"{MODEL}{line}\n{CLAIM}").items if isinstance(item, Fault))
    assert message in fault.message


def test_typeset_can_still_be_a_name():
    assert not any(isinstance(x, Fault) for x in read_text("typeset ~ bernoulli(1/2)\nshow a: E(typeset)").items)


def test_python_takes_symbols_and_a_label():
    p = lp.parameter("p", "(0, 1)")
    found = lp.check(lp.E(lp.binomial(12, p)) == 12 * p).latex(label="mean", typeset={"p": r"$\pi$"})
    assert r"12 \pi" in found and r"\label{lpsym:mean:1}" in found


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_a_paper_can_refer_to_a_line(columns):
    found = fragment(MODEL + 'typeset Heads "$S_n$"\n' + CLAIM)
    assert r"\begin{align}" in found
    opening = rf"\documentclass[{columns}]{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}"
    # The second run, which a table of contents asks for, knows the labels.
    ask = r"\tableofcontents\typeout{LINE \expandafter\meaning\csname r@lpsym:mean:2\endcsname}"
    log = typeset(rf"{opening}\begin{{equation}}1\end{{equation}}{found}{ask}\end{{document}}").log
    assert re.search(r"LINE macro:->\{+3\}", log)


def test_decimals_come_before_a_long_fraction_in_a_tuple_too():
    tail = lp.P(lp.binomial(200, "1/3") >= 80)
    assert re.search(r"^[^/]*~= 0\.02\d+", repr(lp.show(tail)))
    assert re.search(r"~= \(0\.02\d+, 0\.5\)", repr(lp.show((tail, "1/2"))))
