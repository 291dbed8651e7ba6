"""Censoring, consistency and sufficiency where more than one variable is countable."""

import pytest
from support import as_expected, result, verdict

COUNTS = """
parameter p in (0, 1)
parameter m in (0, oo)
N ~ poisson(m)
Again ~ poisson(m)
Double ~ poisson(2*m)
L ~ poisson(2)
G ~ geometric(p)
Successes ~ negative_binomial(3, p)
Failures ~ negative_binomial(3, 1 - p)
let seen(x, l) = (if x <= l then 1 else 0, min(x, l))
"""


def test_a_count_that_is_censored_by_a_count():
    as_expected(f"""{COUNTS}
claim lost: noninformative_censoring((min(N, L), N <= L), (2, false), N, L)
claim from_below: noninformative_censoring((max(G, L), G >= L), (2, false), G, L)
refute no_indicator: noninformative_censoring(min(N, L), 2, N, L)
claim ignorable: Ev(seen(N, L), (0, 2)) == Ev(N > 2, true) by censoring
refute off_by_one: Ev(seen(N, L), (0, 2)) == Ev(N >= 2, true) by censoring
claim observed: Ev(seen(N, L), (1, 2)) == Ev(N, 2)
claim greater: Ev((max(N, L), N >= L), (2, false)) == Ev(N < 2, true) by censoring
""")


def test_a_report_that_is_undefined_somewhere_is_not_proved():
    assert verdict(COUNTS + "claim c: Ev((min(N, L), 1/(N - 5)), (2, -1/3)) == Ev(N, 2)") == "undecided"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("(N + 1)/2, N, (2*Again + 2)/4, Again", "proved"),
        ("N, N, Double/2, Double", "proved"),
        ("1/(G + 1), G, 3/(Successes + 3), Successes", "proved"),
        ("3/(Successes + 3), Successes, Failures/(Failures + 3), Failures", "proved"),
        ("Successes, Successes, Failures + 1, Failures", "refuted"),
        ("min(N, 20), N, Again, Again", "refuted"),
    ],
)
def test_consistency_between_two_counts(arguments, expected):
    assert verdict(f"{COUNTS}claim c: likelihood_consistent({arguments})") == expected


@pytest.mark.parametrize(
    "text",
    [
        # The two agree on every outcome that is listed.
        "claim c: likelihood_consistent(N*(N - 1)*(N - 2)*(N - 3)*(N - 4)*(N - 5), N, 0*Again, Again)",
        # They meet only at 70 and 70.
        "A ~ negative_binomial(70, p)\nB ~ negative_binomial(70, 1 - p)\nclaim c: likelihood_consistent(A, A, -B, B)",
    ],
)
def test_consistency_is_not_proved_from_the_listed_outcomes(text):
    assert verdict(COUNTS + text) == "undecided"


def test_one_of_many_counts_is_not_sufficient():
    model = COUNTS + "T ~ iid(poisson(m), 10)\n"
    found = result(model + "claim c: sufficient(T[1], T)")
    assert (found.verdict, found.explanations[-1].sentence) == ("refuted", "these are outcomes of (T[1], sum(T))")
    assert verdict(model + "claim c: minimal_sufficient(T[1] + T[2], T)") == "refuted"
