"""Python's values and operators, and the slips that they invite."""

import inspect
import operator
import re
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import lpsym as lp
from lpsym.api.reference import COMMAND, generated
from lpsym.language import read_expression
from lpsym.statements.vocabulary import WORDS

p = lp.parameter("p", "(0, 1)")
X, Y = lp.binomial(4, p), lp.iid(lp.bernoulli(p), 3)
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow}


def combined(left, sign, right):
    return f"({left[0]}) {sign} ({right[0]})", OPERATORS[sign](left[1], right[1])


LEAVES = st.just(("p", p)) | st.fractions(-3, 3, max_denominator=5).map(lambda x: (str(x), lp.exact(x)))


@given(st.recursive(LEAVES, lambda parts: st.builds(combined, parts, st.sampled_from(list(OPERATORS)), parts)))
def test_operators_build_the_parser_s_terms(pair):
    text, expression = pair
    assert expression.term is read_expression(text, {"p": p.term})


@pytest.mark.parametrize(
    "number",
    [0.05, "5%", ".05", " 1 / 20 ", Decimal("0.050"), Fraction(1, 20), np.float64(0.05), np.float32(0.05),
     sympy.Rational(1, 20), sympy.Float("0.05")],
)  # fmt: skip
def test_a_twentieth(number):
    assert lp.value(number) == sympy.Rational(1, 20)


def test_other_libraries_leave_their_operators_to_expressions():
    for left in (np.int64(2), np.float64(2), Fraction(2), Decimal(2), sympy.Integer(2)):
        assert lp.check(left * p == p + p).verdict == lp.check(left > p).verdict == "proved"
        assert lp.check(left == p).verdict == "refuted"


@pytest.mark.parametrize(
    ("slip", "fix"),
    [
        (lambda: p == 1 / 3, 'write "1/3" or Fraction(1, 3)'),
        (lambda: p == 0.1 + 0.2, 'write "3/10"'),
        (lambda: p == np.float32(1 / 3), 'write "1/3"'),
        (lambda: p == 2**0.5, "lp.sqrt"),
        (lambda: p == float("nan"), "missing (NaN)"),
        (lambda: X == "0,5", "is not a number"),
        (lambda: X == "1 - p", "lp.parse('1 - p')"),
        (lambda: p.rounds_to(0.050), 'a string such as ".050"'),
        (lambda: bool(lp.E(X) == 4 * p), "call lp.check"),
        (lambda: bool(lp.claim(p < 1)), "call lp.check"),
        (lambda: 0 < p < 1, "(a < x) & (x < b)"),
        (lambda: (X > 1) and (X < 3), "&, |, ~"),
        (lambda: X > 1 & X < 3, "(X > 1) & (X < 5)"),
        (lambda: X in {0, 1}, "x.isin({...})"),
        (lambda: lp.check(p < 1, where=p in {0, 1}), "Python worked this out as False"),
        (lambda: lp.check(0.1 + 0.2 == 0.3), "Python worked this out as False"),
        (lambda: lp.P((X > 1) | (X > 2)), "P(A, given=B), or P(lp.either(A, B))"),
        (lambda: p ^ 2, "write **"),
        (lambda: Y[0], "x.entry(1)"),
        (lambda: Y[1], "x.entry(1)"),
        (lambda: sum(Y), "lp.sum(x)"),
        (lambda: len(Y), "lp.len"),
        (lambda: float(lp.E(X)), "lp.value"),
        (lambda: lp.parameter("q", [0, 1]), "could be an interval or a set"),
        (lambda: lp.parameter("q", 3), "3 is not a domain"),
        (lambda: lp.parameter("a b", {0, 1}), "cannot be a name"),
        (lambda: lp.P(X > 1, q=1), "no parameter or constant q to set: it has p"),
        (lambda: lp.sup(lp.P(X > 1), p=1), "this ranges over p"),
        (lambda: lp.binomial(3), "write binomial(n, p)"),
        (lambda: lp.check(p < 1, p=1), "there is no clause p="),
        (lambda: lp.check(p < 1, by="sufficiency"), "not claimed here"),
        (lambda: lp.check(lp.Ev(X, 1) == lp.Ev(X, 1), by="suficiency"), "did you mean sufficiency?"),
        (lambda: lp.derive(lp.Ev(X, 1)).eq(lp.Ev(X, 1)), "names one principle"),
        (lambda: lp.check(X > 1), "X is random, and stands outside"),
        (lambda: lp.check(lp.E(X) == lp.parameter("p", "(0, 1)")), "two different parameters or constants are named p"),
        (lambda: lp.iid(lp.binomial(X, "1/2"), 2), "pass D.distribution to share them"),
        (lambda: lp.binomal, "did you mean binomial?"),
    ],
)
def test_a_slip_names_its_fix(slip, fix):
    with pytest.raises((lp.InvalidInput, TypeError, AttributeError), match=re.escape(fix)):
        slip()


@pytest.mark.parametrize("name", [None, "A"])
def test_each_call_gives_a_new_variable(name):
    first, second = lp.bernoulli("1/2", name=name), lp.bernoulli("1/2", name=name)
    result = lp.check((lp.P(first == second) == "1/2") & (lp.P(first == first.named("again")) == 1))
    assert result.verdict == "proved"
    assert lp.verify(result.certificate).count("~ bernoulli(1/2)") == 2


def test_an_automatic_name_gives_way_to_a_chosen_one():
    chosen = lp.bernoulli("1/3", name="X")
    assert "X ~ bernoulli(1/3)\nX1 ~ bernoulli(1/2)" in lp.to_claims(lp.P(chosen == lp.bernoulli("1/2")) > 0)


def test_draws_share_a_variable_or_copy_it():
    N = lp.bernoulli("1/2")
    shared, copied = lp.iid(lp.binomial(N, 1).distribution, 2), lp.iid(lp.binomial(N, 1, name="K"), 2)
    assert [lp.value(lp.P(Z.entry(1) == Z[-1])) for Z in (shared, copied)] == [1, Fraction(1, 2)]


def test_a_prior_s_keys_follow_the_order_of_declaration():
    b, a = lp.parameter("b", {0, 1}), lp.parameter("a", {0, 1})
    assert lp.value(lp.posterior(a - b, lp.bernoulli("1/2") == 1, {(0, 1): 1})) == 1


def test_a_list_keeps_its_repeats_in_a_uniform_draw():
    assert lp.value(lp.E(lp.uniform([0, 0, 3]))) == 1


def test_a_word_with_a_new_name_takes_a_function():
    assert lp.value(lp.integral(lambda t: lp.P(X == 4, p=t), "1/2", 1)) == Fraction(31, 160)
    assert lp.value(lp.root(lambda t: t**2 - 2, 1, 2)) == sympy.sqrt(2)


@pytest.mark.parametrize("word", WORDS.values(), ids=list(WORDS))
def test_every_word_is_in_python(word):
    counterpart = getattr(lp, word.name)
    if word.arguments:
        assert word.documentation in counterpart.__doc__
        arguments = list(inspect.signature(counterpart).parameters.values())[: len(word.arguments)]
        assert [each.name for each in arguments] == [each.name for each in word.arguments]
        assert all(each.annotation is not each.empty for each in arguments)
    else:
        assert counterpart.term is read_expression(word.name)


def test_no_word_hides_a_function_of_the_api():
    assert len(set(dir(lp))) == len(lp.api.NAMES)
    assert {"binomial", "check"} <= set(lp.__all__) and not {"sum", "len"} & set(lp.__all__)


def test_the_reference_and_the_types_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, f"run {COMMAND}"


def test_the_checker_and_the_plugin_load_without_the_api():
    code = "import sys, lpsym.sandbox.pytest_plugin, lpsym.cli.verify; from lpsym import saving; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "lpsym.engine.checker" in loaded
    assert not {"lpsym.api", "lpsym.engine.search", "sympy", "hypothesis"} & set(loaded)
