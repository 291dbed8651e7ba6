"""Textbook results on Poisson and geometric counts, whose outcomes cannot all be listed."""

import pytest
from support import as_expected, forged, rejection, result

MODEL = """
parameter m in (0, oo)
parameter z in [0, oo)
parameter p in (0, 1)
constant c in (0, oo)
A ~ poisson(m)
B ~ poisson(m)
Scaled ~ poisson(c*m)
Squared ~ poisson(m^2)
Z ~ poisson(z)
X ~ iid(poisson(m), 10)
G ~ geometric(p)
Waits ~ iid(G, 4)
Third ~ negative_binomial(3, p)
R ~ negative_binomial(m, 1/2)
"""


@pytest.mark.parametrize(
    "claim",
    [
        "sufficient(A + Scaled, (A, Scaled))",
        "not sufficient(A + Squared, (A, Squared))",
        "minimal_sufficient(mean(Waits), Waits)",
        "complete(sum(X)) and complete(Z)",
        "not complete((A, B))",
        "not complete(Z) where z == 1 or z == 2",
        "umvue(mean(X), X) and umvue((-1)^A, A)",
        "not umvue(A, (A, B))",
        "P(rao_blackwell(A == 0, A + B) == (1/2)^(A + B)) == 1",
        "P(rao_blackwell(X[1], mean(X)) == mean(X)) == 1",
        "E(rao_blackwell(A, (A + B)*(if c > 1 then 1 else 2))) == m",
        "E(rao_blackwell(A, A + Scaled) | A + Scaled == 3) == 3/(1 + c)",
        "P(unbiased_estimator(m^2, X) == sum(X)*(sum(X) - 1)/100) == 1",
        "P(unbiased_estimator(c*m, (A, B)) == c*(A + B)/2) == 1",
        "P(unbiased_estimator(1/p, G) == G + 1) == 1",
        "P(unbiased_estimator(p, G) == (G == 0)) == 1",
        "P(unbiased_estimator(p, Third) == 2/(Third + 2)) == 1",
        "estimable(exp(-m), A)",
        "most_powerful(G >= 4, G, p >= 1/2, p < 1/2)",
        "most_powerful(sum(X) >= 15, X, m <= c, m > c)",
        "most_powerful(if A == 3 then 1/2 else A < 3, A, m == 2, m == 1)",
        "not most_powerful(A >= 3, A, m == 2, m == 1)",
        "not most_powerful(A >= 3, A, m == 1, m != 1)",
        "not most_powerful(Z >= 3, Z, z == 0, z > 0)",
        "not most_powerful(A == 3, A, m == 1, m == 2)",
        "not most_powerful(if A >= 3 then 1/2 else 0, A, m == 1, m == 2)",
        "more_informative(G, min(G, 3))",
    ],
)
def test_a_known_result(claim):
    as_expected(f"{MODEL}claim known: {claim}")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("P(rao_blackwell(A, A + Squared) > 0 | A + Squared == 1) > 0", "the statistic may merge outcomes"),
        ("P(rao_blackwell(A, A + 2*B) > 0 | A + 2*B == 1) > 0", "the statistic may merge outcomes"),
        ("most_powerful(R >= 1, R, m == 1, m == 2)", "with infinitely many outcomes, a test must be on one count"),
        ("most_powerful(1/2, A, m == 1, m == 1)", "the test has no single threshold, yet no better one was found"),
    ],
)
def test_a_theorem_is_not_used_without_its_hypotheses(claim, reason):
    found = result(f"{MODEL}claim c: {claim}")
    assert found.verdict == "undecided"
    assert found.reason.startswith(reason)


def test_the_estimator_is_shown_as_a_formula():
    assert str(result(f"{MODEL}claim c: estimable(m + m^2, A)").explanations[-1].facts["estimator"]) == "A^2"


@pytest.mark.parametrize(
    ("claim", "factors", "complaint"),
    [
        ("estimable(m^2, A)", 0, "the estimator is biased"),
        ("estimable(m, A)", 1, "the estimator is biased"),
        ("estimable(m, A)", -1, "a divisor has a faulty number of factors"),
        ("estimable(P(A > 0), A > 0, {1})", 0, "on a finite experiment, an estimator is given as a table"),
    ],
)
def test_a_wrong_polynomial_is_rejected(claim, factors, complaint):
    hints = [{"rule": "estimator", "polynomial": ["0", "1"], "factors": factors}]
    assert complaint in rejection(forged(f"{MODEL}claim c: {claim}", hints=hints))


def test_binomial_and_negative_binomial_sampling_are_averaged_where_they_meet():
    as_expected("""
        parameter p in (0, 1)
        X ~ binomial(12, p)
        Y ~ negative_binomial(3, 1 - p)
        M ~ mixture((1/2, X), (1/2, Y))
        let T = if M == (2, 9) then (1, 9) else M
        let d = if M[1] == 1 then M[2]/12 else M[2]/(M[2] + 2)
        let loss(a) = (a - p)^2
        refute finer: minimal_sufficient(M, M)
        claim shared: E(rao_blackwell(d, T) | M == (2, 9)) == 4/5*9/12 + 1/5*9/11
        claim elsewhere: P(rao_blackwell(d, T) == d | T != (1, 9)) == 1
        claim the_same: E(averaged_rule(Y/(Y + 2), Y, X/12, X) | Y == 9) == 4/5*9/12 + 1/5*9/11
        claim better: averaging_dominates(X/12, X, Y/(Y + 2), Y, loss)
    """)
