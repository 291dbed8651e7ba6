"""Formulas in n, witnesses that are too large to list, and series."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import result, shown, statement

from lpsym.judge import every_n
from lpsym.judge.decide import Judge
from lpsym.statements.terms import apply, numeral

MODEL = """
parameter p in (0, 1)
parameter q in [0, 1]
parameter N in {1..oo}
constant n in {1..oo}
constant m in {0..oo}
constant k in {0..n}
X ~ binomial(n, p)
Y ~ binomial(m, q)
U ~ uniform({1..n})
Coins ~ iid(bernoulli(p), n)
Waits ~ iid(geometric(p), n)
Serials ~ iid(uniform({1..N}), n)
let heads = sum(Coins)
"""


@pytest.mark.parametrize(
    ("term", "formula"),
    [
        ("Var(X)", "n*p*(1 - p)"),
        ("P(X == k)", "choose(n, k)*p^k*(1 - p)^(n - k)"),
        ("P(X == 0; p = 1/1000)", "(999/1000)^n"),
        ("P(mod(U, 2) == 0)", "if mod(n, 2) == 1 then (n - 1)/(2*n) else 1/2"),
        ("rao_blackwell(Coins[1]*Coins[2], heads) where n >= 2", "heads*(heads - 1)/(n*(n - 1))"),
        ("unbiased_estimator(p, Waits) where n >= 2", "(n - 1)/(n + sum(Waits) - 1)"),
    ],
)
def test_show_prints_a_formula(term, formula):
    assert shown(f"{MODEL}show it: {term}") == formula


@given(
    st.sampled_from(["E(Y^3)", "P(Y == 0)", "P(Y >= 2)", "E(2^Y)", "Var(min(Y, 1))", "E(Y*(m - Y))"]),
    st.integers(0, 6),
)
def test_a_formula_is_the_value_at_each_size(term, size):
    general = statement(f"{MODEL}show it: {term}")
    m = next(name for name in general.declarations() if name.text == "m")
    same = apply("==", general.term, JUDGE.show(general).value.exact)
    assert JUDGE.propose(replace(general, term=same, settings=((m, numeral(size)),))).verdict == "proved"


JUDGE = Judge(values=False)


@pytest.mark.parametrize(
    ("claim", "least"),
    [
        ("P(X == 0; p = 1/1000000) > 1/2", "693147"),
        ("posterior(p, X == n, beta(1, 1)) < .999999", "999998"),
        ("(n - 100000)^2 > 0", "100000"),
    ],
)
def test_a_distant_witness_is_the_least(claim, least):
    found = result(f"{MODEL}claim it: {claim}")
    assert (found.verdict, found.checked_by, str(found.witness["n"])) == ("refuted", "kernel", least)
    assert found.sides


def test_a_distant_pole_is_an_error():
    found = result(f"{MODEL}claim it: 1/(n - 5000) != 0")
    assert (found.verdict, found.reason) == ("error", "a divisor is zero at n = 5000")


@pytest.mark.parametrize("claim", ["E(X; n = 25000000) == 25000000*p", "E(X) == n*p where n <= 1000000"])
def test_a_listing_that_is_too_long_gives_way(claim):
    found = result(f"{MODEL}claim it: {claim}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


def test_a_few_values_of_a_whole_parameter_refute_sufficiency():
    found = result(f"{MODEL}claim it: sufficient(sum(Serials), Serials)")
    assert (found.verdict, str(found.witness["n"])) == ("refuted", "2")


def test_a_formula_that_the_engine_contradicts_is_an_error(monkeypatch):
    monkeypatch.setattr(every_n, "formula", lambda *_: numeral(1))
    found = result(f"{MODEL}show it: E(U)")
    assert found.reason == "the kernel finds 1, but the engine differs at n = 2, which is a bug to report"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("sum(p^j/j for j in {1..oo}) == -log(1 - p)", "proved"),
        ("sum(1/2^abs(j) for j in {-oo..oo}) == 3", "proved"),
        ("sum(i/2^j for i in {1..3} for j in {1..oo} if mod(j, 2) == 0) == 2", "proved"),
        ("sum(p^j for j in {1..oo}) == 1/(1 - p)", "refuted"),
        ("sum(1/j for j in {1..oo}) > 3", "error"),
    ],
)
def test_the_engine_sums_a_series(claim, verdict):
    assert Judge().propose(statement(f"{MODEL}claim it: {claim}")).verdict == verdict
