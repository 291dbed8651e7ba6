"""Posteriors, marginals and information, and the inputs that have none."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, result

MODEL = """
parameter p in [0, 1]
parameter q in (0, 1)
parameter m in (0, oo)
parameter t in {0, 1}
constant a, b in (0, oo)
X ~ binomial(5, p)
Z ~ binomial(5, q)
G ~ negative_binomial(3, q)
N ~ poisson(m)
Many ~ iid(geometric(q), 4)
Kinked ~ bernoulli(1/4 + abs(q - 1/2))
W ~ {1: 1/4 + t/4, 2: 1/4, 3: 1/2 - t/4}
let loss(d) = (d - p)^2
let wrong(d) = d != t
"""


@pytest.mark.parametrize(
    "claim",
    [
        "posterior(p, X == 2, beta(a, b)) == (a + 2)/(a + b + 5)",
        "posterior(p, X == 2, beta(0, 0)) == 2/5",
        "posterior(p > 1/2, X == 2, beta(1, 1)) == 11/32",
        "posterior(p, X == 2, beta(1, 1)) == 16/49 where p < 1/2",
        "posterior(p/(1 - p), X == 2, beta(1, 1)) == 1",
        "posterior(log(p), X == 2, beta(1, 1)) == -(1/3 + 1/4 + 1/5 + 1/6)",
        "posterior(p > 1/2, X == 2 or X == 3, jeffreys(X)) == 1/2",
        "posterior(p > 1/2, X == 2, jeffreys(X)) + posterior(p <= 1/2, X == 2, jeffreys(X)) == 1",
        "posterior(p > 1/2, X == 2, jeffreys(X)) ~= .3302347273686449752",
        "posterior(m, N == 3, jeffreys(N)) == 7/2",
        "posterior(t, X == 0, {(0, 0): 1, (1/2, 1): 32}) == 1/2",
        "posterior(p, X == 5, {1/2: 1/2, 1: 1/2}) == 1/2 where p < 1",
        "marginal(X == 2, beta(1, 1)) == 1/6",
        "marginal(X == 2, jeffreys(X)) == 15/128",
        "sum(marginal(X == k, beta(a, b)) for k in {0..5}) == 1",
        "fisher_information(Z) == 5/(q*(1 - q))",
        "fisher_information(G) == 3/(q^2*(1 - q))",
        "fisher_information((Z, Many)) == 5/(q*(1 - q)) + 4/(q^2*(1 - q))",
        "fisher_information(N) == 1/m",
        "fisher_information(N == 0) == 1/(exp(m) - 1)",
        "(fisher_information(Kinked); q = 3/4) == 4",
    ],
)
def test_a_known_value(claim):
    as_expected(f"{MODEL}claim known: {claim}")


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 5), st.integers(1, 9))
def test_beta_integrals_agree_with_plain_integration(twice_a, b, x, tenths):
    density = f"P(X == {x}; p = u)*u^({twice_a}/2 - 1)*(1 - u)^({b} - 1)"
    ratio = f"integral(u*{density}, u, 0, {tenths}/10)/integral({density}, u, 0, 1)"
    as_expected(f"{MODEL}claim same: posterior(p*(p < {tenths}/10), X == {x}, beta({twice_a}/2, {b})) == {ratio}")


@pytest.mark.parametrize(
    ("quantity", "cause"),
    [
        ("posterior(p, X == 0, beta(0, 0))", "the posterior is improper"),
        ("posterior(1/p, X == 0, beta(1, 1))", "the posterior expectation diverges"),
        ("posterior(p, X == 1, {0: 1})", "the data have probability zero"),
        ("posterior(p, X == 1, {2: 1})", "the prior has p = 2, outside its domain [0, 1]"),
        ("posterior(p, X == 1, {1/2: 2, 1: -1})", "the prior weight of 1 is negative"),
        ("posterior(p, X == 1, {1/2: p})", "the prior involves the parameter p"),
        ("posterior(p, X == 1, 1/2)", "1/2 is not a prior"),
        ("posterior(t, X == 1, {1/2: 1})", "each key of the prior must be a tuple (p, t)"),
        ("posterior(q, X == 1, beta(1, 1))", "beta(1, 1) needs exactly one parameter"),
        ("posterior(t, W == 1, beta(1, 1))", "the prior gives no mass"),
        ("marginal(X == 2, beta(0, 1))", "the prior is improper"),
        ("marginal(G == 2, jeffreys(G))", "the prior is improper"),
        ("marginal(W == 2, {0: 1, 1: 1})", "the prior weights sum to 2, not 1"),
        ("fisher_information(X)", "the possible outcomes change with the parameter at p = 0"),
        ("fisher_information(Kinked)", "the likelihood has no derivative at q = 1/2"),
        ("fisher_information((X, Z))", "needs exactly one parameter"),
        ("admissible(W, W, wrong, {0, 1})", "W is 2 at 2, which is not in {0, 1}"),
        ("admissible(X - p, X, loss, reals)", "involves the parameter p"),
        ("admissible(Z, X, loss, reals)", "Z is not a function of X"),
        ("minimax_risk(X, loss, {0, p})", "the actions involve the parameter p"),
        ("minimax_risk(X, loss, 3)", "the actions must be a set"),
        ("most_powerful(X, X, p < 1/2, p > 1/2)", "the probability 2 is above 1"),
        ("most_powerful(X > 3, X, p < 1/2, p > 1)", "no value of p is left"),
        ("E(rao_blackwell(X, X > 2))", "involves the parameter"),
        ("E(unbiased_estimator(p^6, X))", "p^6 has no unbiased estimator"),
        ("E(unbiased_estimator(t, W))", "t has no UMVUE"),
        ("estimable(p, X, (0, 1))", "a range is a closed interval"),
        ("E(bayes_rule(W, wrong, {0: 1/2, 1: 1/2}, {0, 1}))", "more than one best action at 2"),
        ("E(bayes_rule(X, loss, beta(0, 0), reals))", "the posterior is improper"),
    ],
)
def test_an_error_names_its_cause(quantity, cause):
    found = result(f"{MODEL}claim c: {quantity} >= 0")
    assert found.verdict == "error"
    assert cause in found.reason


@pytest.mark.parametrize("rule", ["unbiased_estimator(t, W)", "bayes_rule(W, wrong, {0: 1/2, 1: 1/2}, {0, 1})"])
def test_show_prints_one_of_several_and_says_so(rule):
    found = result(f"{MODEL}show s: {rule}")
    assert found.verdict == "shown"
    assert "not_unique" in [explanation.kind for explanation in found.explanations]


def test_a_marginal_is_not_renormalised_on_a_narrowed_space():
    found = result(f"{MODEL}show s: marginal(X == 2, beta(1, 1)) where p < 1/2")
    assert "the prior has mass outside the allowed values" in found.reason
