"""Rules that go by the form of a term, on terms whose form misleads."""

import pytest
from support import as_expected, result, verdict

MODEL = """
parameter m in (0, 1)
constant c in {1, 2}
X ~ binomial(3, m)
S ~ iid(bernoulli(m), 3)
K ~ poisson(m)
Counts ~ iid(poisson(m), c)
let Y = min(X, c)
let Z = min(K, c)
let entry(i) = S[i]
"""


@pytest.mark.parametrize(
    "claim",
    [
        "refute a: more_informative(Y, (Y; c = 2))",
        "refute a: all(more_informative(S[i], sum(S[i] for i in {1..3})) for i in {1..3})",
        "refute a: all(more_informative(S[i], (entry(1), entry(2))) for i in {1..3})",
        "claim a: more_informative((K, Z), (Z; c = 2))",
    ],
)
def test_a_term_is_another_variable_where_its_names_have_other_values(claim):
    as_expected(MODEL + claim)


def test_a_umvue_is_a_function_of_the_experiment_as_it_is_set():
    found = result(MODEL + "claim a: umvue((Z; c = 2), Z)")
    assert found.verdict == "error" and "is not a function of Z" in found.reason


def test_pooling_hides_no_setting_of_a_sample_size():
    found = result(MODEL + "claim a: E((sum(Counts); c = 2)) == 2*m")
    assert found.verdict == "error" and "would not draw again" in found.reason


def test_a_fresh_draw_is_not_pooled_in_part():
    # T - H is a standard normal draw, and its density at T has the mean of a density with variance 3 at 0.
    as_expected("""
        H ~ normal(0, 1)
        K ~ normal(0, 1)
        let T = H + K
        claim a: E(density(T - H, T)) == 1/sqrt(6*pi)
    """)


@pytest.mark.parametrize("shift", range(4, 9))
def test_two_functions_that_agree_where_a_tail_starts_are_not_one(shift):
    # The statistic merges (1, shift + 101) with (2, shift + 100), whose likelihoods are not proportional.
    statistic = f"if M[2] < 2 then -1 - M[2] else if M[1] == 1 then 100*M[2] else 101*M[2] - {shift}"
    assert verdict(MODEL + f"M ~ mixture((1/2, K), (1/2, K))\nclaim a: sufficient({statistic}, M)") == "undecided"


@pytest.mark.parametrize("fault", ["A < 5000 or A", '(if A > 5000 then "far" else 1) > 0'])
def test_a_value_of_the_wrong_kind_far_out_leaves_no_verdict(fault):
    counts = "A ~ geometric(1/2)\nB ~ geometric(1/2)\n"
    assert verdict(counts + f"claim a: P(A^2 > B^3 and ({fault})) < 1") == "undecided"


NARROWED = """
parameter m in (0, 1)
constant c in {1/2, 1}
assume m <= c
K ~ poisson(m)
X ~ binomial(2, sup(m)/2)
let Z = min(K, 2*sup(m))
"""


def test_a_setting_reaches_a_term_through_the_parameters_that_it_binds():
    # At c = 1/2, Z is min(K, 1), which does not tell min(K, 2).
    found = result(NARROWED + "claim a: umvue((Z; c = 1), Z)")
    assert found.verdict == "error" and "is not a function of Z" in found.reason


def test_a_citation_tells_quantities_apart_by_the_constants_that_narrow_them():
    # If the other outcome is 3/2, then P(A > 1) > 0 = P(A > 2).
    model = NARROWED + 'A ~ {1: 1/2, ...}\nlet Q = P(A > 2*sup(m))\ncite known "a table": (Q; c = 1/2) > 0\n'
    assert verdict(model + "claim a: (Q; c = 1/2) >= 0 using known") == "proved"
    assert verdict(model + "claim a: (Q; c = 1) > 0 using known") == "undecided"


@pytest.mark.parametrize(
    "text", [MODEL + "claim a: E((sum(Counts)/c; c = 2)) == m", NARROWED + "claim a: E((X; c = 1)) == 1"]
)
def test_a_constant_is_not_set_in_a_statistic_and_left_free_in_its_draws(text):
    found = result(text)
    assert found.verdict == "error" and "would not draw again" in found.reason


def test_a_function_with_a_setting_gets_values():
    as_expected(MODEL + "let share(x) = x/c\nclaim a: E(share(sum(Counts); c = 2)) == c*m/2")


@pytest.mark.parametrize(
    ("other", "expected"), [("Ev(C*D, 1)", "proved"), ("Ev(min(Pair), 1)", "undecided"), ("Ev(A*D, 1)", "undecided")]
)
def test_censoring_a_copy_of_a_variable_is_not_refuted(other, expected):
    # Each report says that two independent trials were both successes.
    trials = "".join(f"{name} ~ bernoulli(m)\n" for name in "ABCD") + "Pair ~ iid(bernoulli(m), 2)\n"
    assert verdict(MODEL + trials + f"derive a:\n    Ev(A + B, 2) = {other} by censoring") == expected


def test_open_variables_that_are_declared_alike_are_no_sample():
    opens = "".join(f'{name} ~ {{"x": m/2, ...}}\n' for name in "ABC")
    step = 'derive a:\n    Ev((A, B), ("x", "x")) = Ev((A, C), ("x", "x")) by stopping_rule'
    assert verdict(MODEL + opens + step) == "undecided"


@pytest.mark.parametrize("report", ["min(X, L), 7", "(min(K, J), K <= J), (-1, true)"])
def test_an_impossible_report_is_an_error(report):
    times = "L ~ uniform({1, 2})\nJ ~ geometric(1/2)\n"
    pair = "X, L" if "X" in report else "K, J"
    found = result(MODEL + times + f"claim a: noninformative_censoring({report}, {pair})")
    assert found.verdict == "error" and "cannot be" in found.reason


def test_draws_that_are_only_grouped_otherwise_are_not_refuted():
    step = "Once ~ iid({}, 1)\nderive a:\n    Ev(S, (1, 1, 1)) = Ev(Once, ({},)) by stopping_rule"
    assert verdict(MODEL + step.format("S", "(1, 1, 1)")) == "undecided"
    assert verdict(MODEL + step.format("X", "3")) == "refuted"
