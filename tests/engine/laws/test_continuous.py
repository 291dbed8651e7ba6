"""Normal, exponential and uniform variables, and the papers' normal examples stated from their models."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import as_expected, result, verdict

MODEL = """
parameter theta in reals
parameter v in (0, oo)
constant k in (0, oo)
X ~ normal(theta, 1)
Y ~ normal(theta, v)
W ~ normal(theta, v)
Z1 ~ normal(0, 1)
Z2 ~ normal(0, 1)
Z3 ~ normal(0, 1)
T ~ exponential(v)
U ~ uniform([0, 1])
let loss(a) = (a - theta)^2
"""


@pytest.mark.parametrize(
    "proposition",
    [
        "E(Y^4) == theta^4 + 6*theta^2*v + 3*v^2",
        "P(Y > 0) == Phi(theta/sqrt(v)) and P(Y == 0) == 0",
        "E(exp(k*Y)) == exp(k*theta + k^2*v/2)",
        "E(Z1 | Z1 > 0) == sqrt(2/pi)",
        "E(max(Z1, Z2)) == 1/sqrt(pi)",
        "P(Z1 < Z2 and Z2 < Z3) == 1/6",
        "P(Z1/Z2 > 0) == 1/2",
        "diff(P(X > 0), theta) == density(X, 0)",
        "Var(T) == 1/v^2 and P(T > k + 1 | T > 1) == P(T > k)",
        "density(T, 0) == v and density(T, -1) == 0 and density(U, 1) == 1",
        "E(-log(U)) == 1 and E(1/sqrt(U)) == 2",
        "independent(Z1 > 0, abs(Z1) > 1) and not ancillary(X > 0)",
        "dominates(X, X + 1, loss)",
    ],
)
def test_identities(proposition):
    assert verdict(f"{MODEL}claim c: {proposition}") == "proved"


def test_dependent_and_repeated_draws():
    as_expected(f"""{MODEL}
B ~ binomial(5, U)
N ~ poisson(T)
S ~ iid(uniform([0, v]), 3)
R ~ iid(normal(theta, 4), 16)
claim bayes:    P(B == 2) == 1/6
claim mixed:    P(N == 2) == v/(1 + v)^3
claim largest:  E(max(S)) == 3*v/4
claim interval: P(abs(mean(R) - theta) <= 1.96/2) ~= .9500042
""")


def test_repeated_significance_tests():
    """Berger and Wolpert (1988), Example 19.1."""
    as_expected(f"""{MODEL}
let two(c) = abs(Z1) > c or abs(Z1 + Z2) > c*sqrt(2)
let three(c) = two(c) or abs(Z1 + Z2 + Z3) > c*sqrt(3)
claim pocock: P(two(2.18)) ~= .0497904
claim cutoff: P(three(2.289)) > .05 and P(three(2.290)) < .05
""")


def test_likelihood_ratios_and_lindleys_paradox():
    """Berger and Wolpert (1988), Table 1 and section 4.2.4, and Tjur (1978), Examples 5 and 11."""
    as_expected(f"""{MODEL}
constant w in (0, oo)
Mean ~ normal(0, w)
Null ~ normal(0, 1/100)
Alternative ~ normal(Mean, 1/100)
Single ~ normal(Mean, 1)
claim least:   inf(density(Z1, 1.96)/density(X, 1.96)) ~= .146
claim uniform: density(Z1, 1.96) >= .409*integral(density(X, 1.96), theta, -k, k)/(2*k)
claim lindley: density(Alternative, k/10)/density(Null, k/10) == exp(100*w*k^2/(2 + 200*w))/sqrt(1 + 100*w)
claim pairs:   P(Y - W <= k) == Phi(k/sqrt(2*v))
claim flat:    density(Single, 3; w = 8)/density(Z1, 3) ~= 18.199383
""")


def test_conditional_reports_and_capped_readings():
    """Berger (1984), Examples 3a and 3b, and Berger and Wolpert (1988), Example 24."""
    as_expected(f"""{MODEL}
Readings ~ iid(normal(theta, 1), 25)
let report = 1/(1 + exp(4*abs(X)))
claim size:         P(X <= 0) <= .0228 where theta >= 2
claim given_size:   density(X, -k)/(density(X, k) + density(X, -k)) == 1/(1 + exp(2*k*theta))
claim average:      E(report; theta = 3) ~= .00273091
claim score:        E((report - (X <= 0))^2; theta = 2) ~= .0171494
claim conservative: E(exp(-X^2/2)) >= P(X <= 0) where theta >= 0
claim capped:       1 - P(all(x > 100 for x in Readings); theta = 103) ~= .0332064
""")


@pytest.mark.parametrize(
    "proposition",
    [
        "more_informative(X, X + Z1)",
        "admissible(X, X, loss, reals)",
        "equivalent_censoring(min(X, 1), min(X, 2), X, X < 0)",
        "Ev(X, 1) == Ev(X, 2)",
    ],
)
def test_a_notion_that_needs_a_listing_is_undecided(proposition):
    found = result(f"{MODEL}claim c: {proposition}")
    assert found.verdict == "undecided" and "continuous" in found.reason


def test_the_notions_of_sufficiency_need_no_listing():
    as_expected(f"""{MODEL}
claim a: sufficient(X, X) and complete(X) and ancillary(Z1)
refute b: minimal_sufficient(X > 0, X)""")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("claim c: E(1/Z1) == 0", "diverges"),
        ("claim c: E(Z1/Z2) == 0", "diverges"),
        ("claim c: E(exp(T)) > 0", "diverges at v = "),
        ("claim c: E(X | X == 1) == 1", "probability zero"),
        ("claim c: E(log(X)) < oo", "logarithm"),
        ("claim c: E(choose(Z1, 2)) == 1/2", "whole number"),
        ("claim c: density(max(X, 0), 0) > 0", "positive probability"),
        ("D ~ normal(0, theta)\nclaim c: E(D) == 0", "must be positive"),
        ("D ~ uniform([0, oo))\nclaim c: E(D) > 0", "positive and finite"),
    ],
)
def test_errors(text, reason):
    found = result(MODEL + text)
    assert found.verdict == "error" and reason in found.reason


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.sampled_from([-2, -1, 1, 3]), st.integers(-3, 3), st.integers(1, 6)), min_size=1, max_size=3)
)
def test_a_linear_combination_of_normals_is_normal(parts):
    model = "".join(f"X{n} ~ normal({mean}, {variance})\n" for n, (_, mean, variance) in enumerate(parts))
    total = " + ".join(f"({weight})*X{n}" for n, (weight, _, _) in enumerate(parts))
    mean, variance = sum(w * m for w, m, _ in parts), sum(w * w * v for w, _, v in parts)
    claim = f"Var({total}) == {variance} and P({total} <= x) == Phi((x - ({mean}))/sqrt({variance}))"
    assert verdict(f"constant x in reals\n{model}claim c: {claim}") == "proved"
