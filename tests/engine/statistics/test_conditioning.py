"""Conditional expectations as random variables, covariances, hypotheses and outcomes, on concrete models."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, result, shown

COINS = "parameter p in (0, 1)\nconstant c, b in [0, 1]\nX ~ iid(bernoulli(p), 3)\nlet T = sum(X)\nlet d = X[1]\n"
ROWS = st.lists(st.tuples(st.integers(0, 3), *[st.integers(-2, 2)] * 2, st.integers(0, 2)), min_size=1, max_size=5)


@settings(max_examples=20)
@given(ROWS.filter(lambda rows: any(row[0] for row in rows)))
def test_moments_given_a_statistic_against_sums_over_its_levels(rows):
    total = sum(row[0] for row in rows)
    model = "X ~ {" + ", ".join(f"{n}: {row[0]}/{total}" for n, row in enumerate(rows)) + "}\n"
    for column, name in enumerate("YZT", 1):
        model += f"let {name} = {{" + ", ".join(f"{n}: {row[column]}" for n, row in enumerate(rows)) + "}[X]\n"
    expected = dict.fromkeys(["E(Y | T)", "Var(Y | T)", "Cov(Y, Z | T)", "P(Y > Z | T)"], 0)
    for level in {row[3] for row in rows if row[0]}:
        own = [row for row in rows if row[3] == level]
        mass = sum(row[0] for row in own)
        y, z, yy, yz, above = (
            Fraction(sum(w * f(y, z) for w, y, z, _ in own), mass)
            for f in (lambda y, z: y, lambda y, z: z, lambda y, z: y * y, lambda y, z: y * z, lambda y, z: y > z)
        )
        for term, value in zip(expected, (y, yy - y * y, yz - y * z, above), strict=True):
            expected[term] += Fraction(mass, total) * value**3
    found = result(model + "claim it: " + " and ".join(f"E({term}^3) == {x}" for term, x in expected.items()))
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


def test_identities_on_a_sample():
    as_expected(
        COINS
        + "claim average: P(E(d | T) == T/3) == 1\n"
        + "claim total_covariance: Cov(d, T) == E(Cov(d, T | X[2])) + Cov(E(d | X[2]), E(T | X[2]))\n"
        + "claim given_an_event: Cov(d, X[2] | T == 1) == -1/9\n"
        + "claim given_two: P(E(d | T, X[2]) == (T - X[2])/2) == 1\n"
        + "claim given_the_sample: E(E(d | X)^2) == p\n"
        + "claim at_another_value: E(E(T | d; p = 1/2)) == p + 1\n"
        + "refute free_of_p: E(E(T | d; p = 1/2)) == E(T)\n"
        + "claim surely: always(T >= d)\n"
        + "refute not_surely: always(T > d)\n"
    )


def test_a_conditional_expectation_is_shown_by_level():
    assert shown(COINS + "show it: E(T | d)") == "{0: 2*p, 1: 1 + 2*p}"


def test_it_is_no_statistic_while_it_involves_a_parameter():
    found = result(COINS + "claim it: ancillary(E(T | d))")
    assert found.verdict == "error" and "involves the parameter p" in found.reason


def test_a_continuous_statistic_has_only_the_tower_rule():
    chain = "U ~ uniform([0, 1])\nW ~ bernoulli(U)\n"
    as_expected(chain + "claim half: E(P(W == 1 | U)) == 1/2\nrefute third: E(E(W | U)) == 1/3")
    found = result("Z ~ normal(0, 1)\nclaim it: Var(E(Z^2 | abs(Z))) == 2")
    assert found.verdict == "undecided"


def test_always_names_a_value_at_which_it_fails():
    found = result(COINS + "claim it: always(E(d) <= 1/2)")
    assert (found.verdict, found.checked_by) == ("refuted", "kernel") and Fraction(str(found.witness["p"])) > 0.5


def test_a_hypothesis_narrows_the_constants_and_has_an_example():
    found = result(COINS + "claim it: c == 1 where always(E(c*d) == p)")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")
    assert [each.sentence for each in found.explanations if each.kind == "example"] == [
        "its hypotheses are met by c = 1"
    ]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("c <= 1/4 where always(p*c <= 1/4)", "proved"),
        ("c <= 1/4 where always(p*c <= 1/4) and p <= 1/2", "refuted"),
        ("c <= 1/2 where p <= 1/2 and always(p*c <= 1/4)", "proved"),
        ("c <= 1/2 where always(p*c <= 1/4) and p <= b and b in {1/2, 1}", "proved"),
        ("c <= 1/2 where always(p*c <= 1/4) and p <= b and b > 0", "refuted"),
        ("c == 0 where sufficient(T + c*d/2, X) and not minimal_sufficient(T + c*d/2, X) and c in {0, 1}", "refuted"),
        ("c == 7 where ancillary(T)", "error"),
    ],
)
def test_a_hypothesis_ranges_over_what_the_other_parts_allow(claim, verdict):
    assert result(f"{COINS}claim it: {claim}").verdict == verdict


def test_a_condition_on_a_constructed_statistic_picks_values_and_leaves_the_statistic_alone():
    model = COINS.replace("(0, 1)", "[0, 1]") + "let averaged = rao_blackwell(d, T)\n"
    assert result(model + "claim it: Var(averaged) < Var(d)").verdict == "refuted"
    assert result(model + "claim it: Var(averaged) < Var(d) where P(d != averaged) > 0").verdict == "proved"
    assert result(model + "claim it: p < 1/2 where p < sup(Var(d))").verdict == "error"


def test_an_outcome_is_any_that_is_possible_somewhere():
    as_expected("""
        parameter t in {0, 1, 2}
        parameter m in (0, oo)
        X ~ binomial(2, t/2)
        N ~ poisson(m)
        outcome x of X
        outcome j of N
        claim possible: sup(P(X == x)) > 0
        refute everywhere: P(X == x) > 0
        claim narrowed: x != 1 where t != 1
        refute not_narrowed: x != 1
        claim count: P(N == j) > 0
        refute small: j <= 2
    """)
