"""Terms and users' text as mathematics."""

import pytest
from support import statement

from lpsym.render import markdown
from lpsym.render.layout import Math, Paragraph, Report
from lpsym.render.mathematics import WORKED, latex_of
from lpsym.render.mathml import mathml
from lpsym.render.notes import prose
from lpsym.render.typography import escaped
from lpsym.statements.terms import apply, apply_word, numeral
from lpsym.statements.vocabulary import WORDS

MODEL = "parameter θ, p1 in (0, 1)\nX ~ binomial(12, θ)\nY ~ iid(bernoulli(θ), 3)\nlet my_rule = X/12\n"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("220*θ^9*(1 - θ)^3", r"220\theta^{9}(1-\theta)^{3}"),
        ("P(X >= 9)", r"P_{\theta}(X\ge9)"),
        ("E(my_rule | X > 0; θ = .50)", r"E_{\theta=.50}[\mathrm{my}\_\mathrm{rule}\midX>0]"),
        ("E(mean(Y) + (Y[1] == 1))", r"E_{\theta}[\bar{Y}+\mathbf{1}\{Y_{1}=1\}]"),
        ("2*3*(1/2)", r"2\cdot3\cdot\frac{1}{2}"),
        ("(-θ)^2 - (θ - p1) + -2", r"(-\theta)^{2}-(\theta-p_{1})-2"),
        ("(θ^2)^3*(θ/2)^2", r"(\theta^{2})^{3}\left(\frac{\theta}{2}\right)^{2}"),
        ("2^(θ/(2*p1))", r"2^{\theta/(2p_{1})}"),
        ("2.5e-4^2 + 5%", r"(2.5\times10^{-4})^{2}+5\%"),
        ("sum(k for k in {1..3})^2", r"\left(\sum_{k=1}^{3}k\right)^{2}"),
        (".5^2 + (1/2)^2", r"(.5)^{2}+\left(\frac{1}{2}\right)^{2}"),
        ("P(X == 1 and Y[2] == 0)", r"P_{\theta}(X=1,Y_{2}=0)"),
        ("(θ < p1) == (X > 0)", r"\theta<p_{1}\iffX>0"),
        ("sorted(Y)[2]/2/p1", r"\frac{Y_{(2)}/2}{p_{1}}"),
        ("(-θ)/2 + 1", r"-\frac{\theta}{2}+1"),
        ("(1 - θ)*((-θ - 1)/2)", r"(1-\theta)\cdot\frac{-\theta-1}{2}"),
        ("((-θ)/2)^2", r"\left(-\frac{\theta}{2}\right)^{2}"),
        ("0 < θ <= 1", r"0<\theta\le1"),
        ("sufficient(Y[1], Y)", r"Y_{1}\allowbreak\\text{issufficientfor}\\allowbreakY"),
    ],
)
def test_notation(typed, expected):
    assert latex_of(statement(f"{MODEL}show a: {typed}").term).replace(" ", "") == expected


def test_long_sums_and_numbers_are_abridged():
    assert WORKED.of(apply("+", *map(numeral, range(50)))) == r"0 + 1 + 2 + 3 + 4 + \cdots  + 49"
    assert latex_of(numeral("123456" + "0" * 91 + "789")) == r"123456{\ldots}789_{\text{(100 digits)}}"


def test_every_word_of_plain_values_has_a_notation():
    words = [word for word in WORDS.values() if not any(x.role in ("&", "$") for x in word.arguments)]
    for word in (word for word in words if word.name not in ("mixture", "arbitrary")):
        formula = latex_of(apply_word(word, *(numeral(n + 71) for n in range(len(word.arguments)))))
        assert all(str(n + 71) in formula for n in range(len(word.arguments))), word.name
        assert "\\" not in mathml(formula), word.name


def test_mathematics_in_a_note_passes():
    assert prose(r"so $\hat\theta_n \le θ^2$.") == ("so ", Math(r"\hat{\theta }_{n}\le \theta ^{2}"), ".")


@pytest.mark.parametrize(
    "text",
    [r"$\input{x}$", r"$\text{\input{x}}$", r"$\csname x\endcsname$", "$^^5cinput$", "$x^2^3$", "${$", "$5 or $6"],
)
def test_anything_else_between_dollars_stays_text(text):
    parts = prose(text)
    assert all(isinstance(part, str) for part in parts) and "".join(parts) == text


def test_text_is_escaped_in_each_format():
    assert escaped("5% of Gödel's θ̂ & 統") == (
        r"5\% of G\"{o}del's \ensuremath{\hat{\ensuremath{\theta}}} \& {\scriptsize[U+7D71]}\allowbreak{}"
    )
    page = markdown.document(Report(("<b>",), (Paragraph(("1. [a](b) *c* $d$",)),)))
    assert page == "# \\<b\\>\n\n1\\. \\[a\\](b) \\*c\\* \\$d\\$\n"
