"""A hint, once followed, leads to no second error. What lpsym lacks is called unsupported."""

import re

import pytest
from support import result, verdict

import lpsym as lp
from lpsym.language import foreign_syntax, read_text
from lpsym.language.other_words import ADVICE
from lpsym.statements.terms import is_condition, is_distribution
from lpsym.statements.vocabulary import WORDS

MODEL = """
parameter p in (0, 1)
let x = 3/2
let m = 2
let n = 4
X ~ binomial(n, p)
Y ~ bernoulli(X/n)
Z ~ normal(0, 1)
W ~ exponential(1)
S ~ iid(bernoulli(p), 3)
"""
FORMULAS = sorted({formula for text in ADVICE.values() for formula in re.findall("`(.*?)`", text)})


def complaint(text):
    return read_text(f"{MODEL}show a: {text}").claims[0].cases[0].statement.message


@pytest.mark.parametrize("formula", FORMULAS)
def test_every_formula_in_a_hint_has_a_value(formula):
    declared = f"D ~ {formula}\n" if formula[0] == "{" else ""
    term = read_text(f"{MODEL}let a = {formula}").items[-1].term
    if declared or is_distribution(term):
        declared, formula = f"D ~ {formula}\n", "P(D <= 1)"
    elif term.randoms:
        formula = f"P({formula} <= 1)"
    where = " where p == 1/3" * ("quantile" in formula or "D" in formula)
    keyword, wanted = ("claim", "proved") if is_condition(term) else ("show", "shown")
    assert verdict(f"{MODEL}{declared}{keyword} a: {formula}{where}") == wanted


def test_no_word_of_the_language_is_said_to_be_missing():
    assert {*ADVICE, *foreign_syntax.NAMES} & set(WORDS) == set()


@pytest.mark.parametrize("name", ["weibull", "LogNormal", "cauchy", "limit", "median", "mode", "digamma", "frobnicate"])
def test_what_is_lacking_is_unsupported_and_not_misspelt(name):
    assert "unsupported" in complaint(f"{name}(X)") and "did you mean" not in complaint(f"{name}(X)")


def test_a_misspelling_is_still_one():
    assert complaint("poison(1)").endswith("did you mean poisson?")
    assert complaint("pgamma(1)").endswith("`cdf(X, x)`")
    with pytest.raises(AttributeError, match="unsupported"):
        lp.lognormal  # noqa: B018


def test_a_librarys_function_is_pointed_to():
    assert complaint("wilson_interval(X, n, .05)").endswith("write `use intervals` above this line")
    assert "`use exact_tests` above this line, and one of fisher_greater" in complaint("fisher_test(X)")


def test_a_root_on_an_open_domain():
    assert result(f"{MODEL}show a: root((P(X >= 3); p = t) - 1/2, t, 0, 1)").reason.endswith("move that end inward")
