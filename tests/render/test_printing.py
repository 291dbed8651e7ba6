"""Whatever was computed or typed can be printed, and says what it covers."""

import json
import re
import shutil
from fractions import Fraction

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import lpsym as lp
from lpsym.cli import main
from lpsym.judge.reports import chapters_of
from lpsym.language import read_text
from lpsym.render import details, html, latex, markdown, result_sections
from lpsym.render.layout import Heading, Math, Paragraph, Report
from lpsym.render.notes import prose
from lpsym.render.pdf import typeset
from lpsym.render.report import report
from lpsym.results import Quantity


def checked(tmp_path, source, *options):
    (tmp_path / "a.claims").write_text(source)
    result = CliRunner().invoke(main, ["check", str(tmp_path / "a.claims"), "--jobs", "1", *options])
    assert result.exit_code == 0, result.output
    return result.output


def reported(source):
    return markdown.document(report(chapters_of([read_text(source)])))


@pytest.mark.parametrize(
    ("value", "digits"),
    [
        ("Phi(-2200)", "4.09526e-1050997"),
        ("1/Phi(-2200)", "2.44185e+1050996"),
        ("-exp(10^7)", "-6.59223e+4342944"),
        ("exp(-10^7)", "1.51694e-4342945"),
        ("7^100000/3^150000", "4.12851e+12941"),
    ],
)
def test_an_extreme_value_is_printed_with_its_digits(tmp_path, value, digits):
    source = f"show a: {value}\nrefute b: {value} ~= .5\nrefute c: {value} == 1\nclaim after: 1 + 1 == 2"
    assert checked(tmp_path, source).count(f"~= {digits}") == 3
    lines = map(json.loads, checked(tmp_path, source, "--json").splitlines())
    assert [line["verdict"] for line in lines] == ["shown", "refuted", "refuted", "proved"]
    mantissa, exponent = digits.split("e")
    assert rf"{mantissa} \times 10^{{{int(exponent)}}}" in reported(source)
    assert digits in repr(lp.show(lp.parse(value)))


@pytest.mark.parametrize("value", ["exp(exp(100))", "exp(-exp(100))"])
def test_a_value_beyond_any_decimal_is_printed_as_a_formula(tmp_path, value):
    assert f"= {value}\n" in checked(tmp_path, f"show a: {value}")


def test_a_value_that_cannot_be_printed_costs_nothing_else(tmp_path, monkeypatch):
    def failing(*_):
        raise OverflowError("too long")

    for owner, name in ((details, "decimal_text"), (result_sections, "decimal_text"), (Quantity, "__str__")):
        monkeypatch.setattr(owner, name, failing)
    source = "show a: 1/3\nclaim after: 1 + 1 == 2"
    for output in (checked(tmp_path, source), checked(tmp_path, source, "--json"), reported(source)):
        assert re.search(r"(?s)the details cannot be printed \(too long\).*(after.*[pP]roved|proved.*after)", output)


@given(st.fractions().filter(lambda x: x.denominator > 1))
def test_six_digits_of_a_fraction_are_the_nearest(number):
    relation, digits = repr(lp.show(number)).partition(", exactly")[0].split()[-2:]
    assert abs(Fraction(digits) - number) <= abs(number) * Fraction(5, 10**6)
    assert relation == ("=" if Fraction(digits) == number else "~=")


MODEL = """
parameter p in (0, 1)
constant n in {1..3}
constant k in {0..n}
constant c, d, unused in (0, 2]
assume c < d and unused < 1
X ~ binomial(n, p)
"""


@pytest.mark.parametrize(
    ("claim", "scope"),
    [
        ("E(X) <= 3", "all n in {1..3}"),
        ("E(X) < 3*p + 1 where n >= 2", "all n in {1..3}, where n >= 2"),
        ("P(X == k) > 0", "all n in {1..3} and k in {0..n}"),
        ("c < 2", "all c, d in (0, 2], where c < d"),
        ("sufficient(X, X) where p < 1/2 or p > 3/4", "all n in {1..3}, where (p < 1/2 or p > 3/4)"),
        ("E(X; n = 1) < 1/2 where p < 1/3", "this experiment, where p < 1/3"),
        ("p < 1/2 where p < 1/3", "all p in (0, 1), where p < 1/3"),
    ],
)
def test_a_proof_states_its_range(tmp_path, claim, scope):
    source = f"{MODEL}claim a: {claim}"
    assert json.loads(checked(tmp_path, source, "--json"))["scope"] == scope
    assert f"for {scope}\n" in checked(tmp_path, source, "--full")


def test_a_report_and_a_result_in_python_state_the_range():
    assert r"**Proved** for all $c, d \in(0, 2]$, where $c < d$." in reported(f"{MODEL}claim a: c < 2")
    n = lp.constant("n", range(1, 4))
    assert repr(lp.check(n < 3, assume=n != 3)).endswith("for all n in {1..3}, where n != 3")


LEAVES = [*"x1A'θ統&#", "{}", r"\text{}", r"\mbox{ }", r"\text{<a}", r"\arg ", r"\sum ", r"\,", r"\left.", r"\bmod "]
COMMANDS = ["hat", "bar", "vec", "sqrt", "mathbb", "mathcal", "operatorname", "underline", "frac", "binom"]
FORMULAS = st.recursive(
    st.sampled_from(LEAVES),
    lambda parts: (
        st.builds("{}{}{}".format, parts, st.sampled_from(["", "^", "_"]), parts)
        | st.builds("\\{} {}".format, st.sampled_from(COMMANDS), parts)
        | parts.map("{{{}}}".format)
    ),
    max_leaves=6,
)
AWKWARD = [r"\text{}", r"\hat\text{}", r"x^2\text{}^2", r"\frac\text{}\mbox{}", r"\hat{\bar{x^a}}^b", r"\arg\max"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@settings(max_examples=2)
@given(st.lists(FORMULAS, min_size=100, max_size=100))
def test_any_formula_in_a_note_or_a_title_can_be_typeset(formulas):
    texts = [prose(f"a ${formula}$ b") for formula in (*AWKWARD, *formulas)]
    page = Report(texts[0], tuple(block for text in texts for block in (Heading(text), Paragraph(text))))
    assert not re.search("Overfull|Missing character", typeset(latex.document(page)).log)
    assert not re.search(r"<m[ion][^>]*>\\[a-z]", html.document(page))


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        (r"$\text{}$", Math("{}")),
        (r"$\sqrt\text{<a}$", Math(r"\sqrt{{ < }\text{a}}")),
        (r"$\mathbb{1}$", Math(r"\mathbf{1}")),
        (r"$\mathcal{l}$", r"$\mathcal{l}$"),
    ],
)
def test_a_formula_is_printed_as_meant_or_as_typed(typed, printed):
    assert prose(typed) == (printed,)
