"""Distributions of statistics of continuous samples, and the notions on them. These verdicts are the engine's alone."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import engine_result, result, shown

MODEL = """
parameter mu, nu in reals
parameter v in (0, oo)
X ~ iid(normal(mu, v), 12)
Y ~ iid(normal(nu, v), 7)
W ~ iid(exponential(v), 10)
U ~ iid(uniform([0, v]), 14)
Shifted ~ iid(uniform([mu, mu + 1]), 6)
Centred ~ iid(uniform([-v, v]), 6)
Stretched ~ iid(uniform([v, 2*v]), 6)
Curved ~ iid(normal(v, v^2), 6)
Pair ~ iid(normal(0, 1), 2)
One ~ iid(normal(0, 1), 1)
Heavy ~ iid(student_t(3), 30)
Common ~ normal(0, 1)
Linked ~ iid(normal(Common, 1), 5)
N ~ uniform({1..3})
Stopped ~ iid(normal(0, 1), N)
let ss(sample) = sum((x - mean(sample))^2 for x in sample)
let pooled = (ss(X) + ss(Y))/17
let margin = quantile(student_t(11), .975)*sqrt(ss(X)/132)
"""


def verdict(proposition, model=MODEL):
    return engine_result(f"{model}\nclaim c: {proposition}").verdict


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("P(ss(X) <= 9*v) == cdf(chi_squared(11), 9)", "P(ss(X) <= 9*v) == cdf(chi_squared(12), 9)"),
        ("P(mu in [mean(X) - margin, mean(X) + margin]) == .95", "P(mean(X) - mu <= margin) == .95"),
        ("P(ss(X)/11 < 2*ss(Y)/6) == cdf(fisher_f(11, 6), 2)", "P(ss(X)/11 < 2*ss(Y)/6) == cdf(fisher_f(6, 11), 2)"),
        ("Var(pooled) == 2*v^2/17", "E(sqrt(pooled)) == sqrt(v)"),
        ("Var(9/sum(W)) == v^2/8", "E(1/mean(W)) == v"),
        ("E(max(U) - min(U)) == 13*v/15", "Cov(min(U), max(U)) == 0"),
        ("E(max(W)) == sum(1/k for k in {1..10})/v", "E(min(W)) == 1/v"),
        ("P(sorted(X)[3] <= mu <= sorted(X)[10]) == 1 - 158/4096", "P(max(X) <= mu) == 1/2^11"),
        ("E(sum(u > 0 for u in U)*max(U)) == 196*v/15", "P(all(w > 1 for w in W)) == exp(-v)"),
        ("Var(mean(Linked)) == 6/5 and Var(sum(Stopped)) == 2", "Var(mean(Linked)) == 2/5"),
        ("P(ss(One) == 0) == 1 and Var(mean(Heavy)) == 1/10", "P(max(Pair) == Pair[1]) == 0"),
        ("independent(mean(X) - mean(Y), pooled)", "independent(mean(X), sum(x^2 for x in X))"),
        ("independent(mean(X), max(X) - min(X))", "independent(X[1] - mean(X), ss(X))"),
        ("independent(W[1]/sum(W), sum(W))", "independent(Pair[1], Pair[1]*Pair[2])"),
        ("independent(mean(Linked), Linked[1] - Linked[2])", "independent(Linked[1], Linked[2])"),
        ("independent(min(U)/max(U), max(U))", "independent(sum(Stopped), N)"),
        ("minimal_sufficient((mean(X), mean(Y), pooled), (X, Y))", "sufficient((mean(X) - mean(Y), pooled), (X, Y))"),
        ("sufficient(mean(W), W)", "sufficient((mean(X), max(X)), X)"),
        ("minimal_sufficient(max(U), U)", "minimal_sufficient((min(U), max(U)), U)"),
        ("minimal_sufficient(max(abs(x) for x in Centred), Centred)", "sufficient(max(Stretched), Stretched)"),
        ("umvue(max(max(Centred), -min(Centred)), Centred)", "sufficient(max(X) - min(X), X)"),
        ("sufficient((min(Centred), max(Centred)), Centred)", "not complete(max(abs(2*x) for x in Centred))"),
        ("P(mean(X) > margin) <= .025 where mu <= 0", "P(mean(X) > margin) < .025 where mu <= 0"),
        ("complete((mean(X), ss(X))) and complete(max(U))", "complete((sum(Curved), ss(Curved)))"),
        ("ancillary(max(Shifted) - min(Shifted))", "complete((min(Shifted), max(Shifted)))"),
        ("ancillary((X[1] - mean(X))/sqrt(ss(X)))", "ancillary(ss(X))"),
        ("umvue(15/14*max(U), U)", "umvue(2*mean(U), U)"),
        ("P(unbiased_estimator(v, W) == 9/sum(W)) == 1", "P(rao_blackwell(W[1], sum(W)) == W[1]) == 1"),
    ],
)
def test_a_true_claim_is_proved_and_a_false_one_like_it_is_refuted(true, false):
    assert (verdict(true), verdict(false)) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("proposition", "cause"),
    [
        ("E(1/mean(X)) == 1/mu", "diverges"),
        ("E(mean(Pair)/sqrt(ss(Pair))) == 0", "diverges"),
        ("E(mean(Heavy)^3) == 0", "diverges"),
        ("E(exp(sum(x^2 for x in Pair))) > 0", "diverges"),
        ("E(1/ss(One)) > 0", "division by zero"),
        ("E(sqrt(sum(Pair))) > 0", "negative"),
        ("E(Pair[3]) == 0", "no entry 3"),
        ("independent(mean(X) - mu, ss(X))", "not a statistic"),
    ],
)
def test_what_does_not_exist_gets_no_verdict(proposition, cause):
    found = engine_result(f"{MODEL}\nclaim c: {proposition}")
    assert found.verdict == "error" and cause in found.reason


@pytest.mark.parametrize("statistic", ["(mean(X)^2, ss(X))", "(abs(mean(X)), ss(X))", "(mean(X) > 0, ss(X))"])
def test_a_statistic_that_loses_a_sign_is_not_proved_sufficient(statistic):
    assert verdict(f"sufficient({statistic}, X)") != "proved"


@pytest.mark.parametrize(
    "proposition",
    [
        "sufficient(if W[1] == max(W) then 0 else sum(W), W)",
        "sufficient((W[1], max(W), (max(W) - W[1])*sum(W)), W)",
        "umvue(mean(Few) + (Few[1] == max(Few)), Few)",
    ],
)
def test_a_draw_may_be_the_greatest(proposition):
    assert verdict(proposition, f"{MODEL}Few ~ iid(normal(mu, 1), 2)") in ("refuted", "undecided")


def test_totals_that_differ_by_a_constant_factor_are_not_taken_to_be_unrelated():
    zero = "sqrt(2)*sum(1/(sqrt(2)*w) for w in W) - sum(1/w for w in W)"
    assert verdict(f"minimal_sufficient((sum(W), {zero}), W)") in ("proved", "undecided")


@pytest.mark.parametrize(
    "proposition",
    [
        "complete((Pair[1], Pair[2], sqrt(Common)))",
        "independent((Pair[1], sqrt(Pair[2])), Pair[1])",
        "ancillary((X[1], log(Common)))",
        "E(len(sqrt(x) for x in Pair)) == 2",
        "E(tuple(1/(k - 2)*Pair[k] for k in {1..2})[1]) == 0",
        "sufficient(sorted(Common), Common)",
    ],
)
def test_a_part_that_is_undefined_leaves_no_verdict_even_if_nothing_uses_it(proposition):
    assert verdict(proposition) in ("error", "undecided")


@pytest.mark.parametrize(
    "proposition", ["E((-1)^sum(x > 0 for x in Pair)) == 0", "P(sqrt(max(0, Pair[1])^2*Pair[1]) > 1) == Phi(-1)"]
)
def test_what_is_defined_is_not_rewritten_into_an_error(proposition):
    assert verdict(proposition) == "proved"


def test_the_greatest_draw_is_not_proved_complete_if_the_parameter_is_bounded_away_from_zero():
    assert verdict("complete(max(U))", "parameter v in (1, oo)\nU ~ iid(uniform([0, v]), 5)") != "proved"


def test_a_ratio_with_no_named_distribution_is_undecided():
    found = engine_result(f"{MODEL}\nclaim c: P(abs(X[1] - mu) <= margin) == .95")
    assert found.verdict == "undecided" and "no named distribution" in found.reason


ANY_SIZE = """
constant n, m in {2..oo}
parameter v in (0, oo)
X ~ iid(normal(0, v), n)
Y ~ iid(normal(0, v), m)
U ~ iid(uniform([0, v]), n)
let ss(sample) = sum((x - mean(sample))^2 for x in sample)
"""


@pytest.mark.parametrize(
    ("proposition", "expected"),
    [
        ("P(ss(X)/(n - 1) <= quantile(fisher_f(n - 1, m - 1), .9)*ss(Y)/(m - 1)) == .9", "proved"),
        ("independent(mean(X), ss(X))", "proved"),
        ("E(1/ss(X)) == 1/((n - 3)*v) where n > 3", "proved"),
        ("Var(X[n] - X[1]) == 2*v and E(sorted(U)[n - 1]) == (n - 1)*v/(n + 1)", "proved"),
        ("Cov(X[n], X[9]) == 0 where n >= 9", "undecided"),
        ("P(ss(X) > 0 and sum(x^2 for x in X) > X[1]^2 + X[n]^2) == 1", "undecided"),
        ("E(X[n - 2]) == 0", "undecided"),
        ("E(X[n/2 + 1]) == 0 where n >= 10", "undecided"),
        ("Var(mean(X)) != 2*v/17", "proved"),
        ("Var(mean(X)) != v/17", "undecided"),
        ("Var(mean(X)) >= v/10^6", "undecided"),
        ("E(1/ss(X)) > 0", "undecided"),
        ("not sufficient(sorted(U)[7], U) where n >= 7", "undecided"),
    ],
)
def test_a_claim_for_every_size_is_not_proved_if_one_size_fails(proposition, expected):
    """What the engine leaves undecided here is false or undefined at some size, which the judge then looks for."""
    assert verdict(proposition, ANY_SIZE) == expected


@pytest.mark.parametrize(
    ("quantity", "formula"), [("Var(mean(X))", "v/n"), ("rao_blackwell(2*U[1], max(U))", "(1 + n)/n*max(U)")]
)
def test_a_formula_is_shown_for_every_size(quantity, formula):
    assert shown(f"{ANY_SIZE}\nshow it: {quantity}") == formula


def test_a_formula_for_large_sizes_is_not_shown_if_one_size_differs():
    assert result(f"{ANY_SIZE}\nshow it: Cov(X[2], X[n])").verdict == "undecided"


def is_near(model, quantity, value, tolerance):
    return verdict(f"abs({quantity} - ({float(value):.14f})) < {tolerance:.14f}", model) == "proved"


@settings(max_examples=5)
@given(st.integers(2, 30), st.integers(1, 30), st.integers(-4, 4))
def test_a_normal_order_statistic_agrees_with_mpmath(n, rank, level):
    k = min(rank, n)
    below = mp.betainc(k, n - k + 1, 0, mp.ncdf(level, 1, 2), regularized=True)
    assert is_near(f"X ~ iid(normal(1, 4), {n})", f"P(sorted(X)[{k}] <= {level})", below, 1e-10)


@settings(max_examples=5)
@given(st.integers(2, 12), st.integers(1, 9))
def test_a_sum_of_uniform_draws_agrees_with_the_inversion_of_its_transform(n, tenths):
    x = mp.mpf(n * tenths) / 10
    # The Fourier series of a density that lies within one period.
    terms = (mp.sin(2 * mp.pi * k * (x / n - 0.5)) * mp.sinc(mp.pi * k / n) ** n / (mp.pi * k) for k in range(1, 600))
    assert is_near(f"U ~ iid(uniform([0, 1]), {n})", f"P(mean(U) <= {tenths}/10)", x / n + mp.fsum(terms), 1e-5)


STATISTICS = {
    "mean(X)": lambda x: x.mean(1),
    "X[2]": lambda x: x[:, 1],
    "(X[1] - 2*X[3])": lambda x: x[:, 0] - 2 * x[:, 2],
    "sum(k*X[k] for k in {1..3})": lambda x: x[:, :3] @ [1, 2, 3],
    "sum((x - mean(X))^2 for x in X)": lambda x: x.var(1) * x.shape[1],
    "sum(X[k]^2 for k in {2..3})": lambda x: (x[:, 1:3] ** 2).sum(1),
}
FAMILIES = {
    "normal(1, 4)": lambda source, shape: source.normal(1, 2, shape),
    "exponential(2)": lambda source, shape: source.exponential(1 / 2, shape),
    "uniform([-1, 2])": lambda source, shape: source.uniform(-1, 2, shape),
}


@settings(max_examples=20)
@given(st.sampled_from(list(FAMILIES)), st.integers(3, 8), *[st.sampled_from(list(STATISTICS))] * 2)
def test_a_mixed_moment_agrees_with_simulation(family, n, first, second):
    draws = FAMILIES[family](np.random.default_rng(n), (40_000, n))
    values = STATISTICS[first](draws) * STATISTICS[second](draws)
    assert is_near(f"X ~ iid({family}, {n})", f"E({first}*{second})", values.mean(), 5 * values.std() / 200)
