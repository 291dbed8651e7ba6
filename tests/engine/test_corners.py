"""Claims at the edges of the rules, where a shortcut would give the opposite verdict."""

import pytest
from support import as_expected, result, verdict

WAITING = """
parameter t in (0, 1)
G ~ geometric(t)
Before ~ geometric(1/2)
Later ~ geometric(1/2)
"""


def test_a_power_series_on_part_of_the_space_does_not_make_a_family_complete():
    as_expected("""
        parameter t in (0, 1)
        X ~ if t > 1/2 then geometric(t) else {-1: 1/2, -2: 1/2}
        refute other_outcomes: complete(X)
    """)


@pytest.mark.parametrize("time", ["Before", "Later"])
def test_two_tails_form_a_product_set_whichever_is_drawn_first(time):
    as_expected(f"""{WAITING}
claim product: noninformative_censoring((G >= 2, {time} >= 1), (true, true), G, {time})
refute union: noninformative_censoring(G >= 2 or {time} >= 1, true, G, {time})
derive step:
    Ev((G >= 2, {time} >= 1), (true, true))
    = Ev(min(G, 2), 2) by censoring
""")


def test_a_horizon_that_involves_a_parameter_makes_the_order_of_the_draws_matter():
    as_expected("""
        parameter n in {2, 3}
        let stop(x) = x == (1, 0)
        X ~ sequential(bernoulli(1/2), stop, n)
        refute counts: sufficient((len(X), sum(X)), X)
        refute garbling: more_informative((len(X), sum(X)), X)
    """)


@pytest.mark.parametrize(
    ("elsewhere", "actions", "reason"),
    [
        ("0", "reals", "the answer depends on the outcomes that an open experiment does not list"),
        ("(X, 1)", "reals", "at outcomes that are not listed, the rule may leave the set of actions"),
        ("X", "[1/2, 1]", "at outcomes that are not listed, the rule may leave the set of actions"),
        ("2", "[1/2, 1]", "at outcomes that are not listed, the rule may leave the set of actions"),
    ],
)
def test_a_better_rule_needs_the_given_one_to_make_sense_at_unlisted_outcomes(elsewhere, actions, reason):
    found = result(f"""
        parameter t in (0, 1)
        X ~ {{"a": t/2, "b": t/2, ...}}
        let loss(a) = (1/a - t)^2
        claim c: admissible(if X == "a" then 1 else if X == "b" then 1/2 else {elsewhere}, X, loss, {actions})
    """)
    assert (found.verdict, found.reason) == ("undecided", reason)


def test_minimality_and_completeness_in_a_location_family():
    as_expected("""
        parameter t in reals
        One ~ {t - 1: 1/2, t + 1: 1/2}
        X ~ iid(One, 2)
        claim extremes: minimal_sufficient((min(X), max(X)), X)
        refute order: minimal_sufficient(X, X)
        refute too_little: minimal_sufficient(mean(X), X)
        refute incomplete: complete(X)
        claim one_draw: minimal_sufficient(One, One)
        refute at_an_end: minimal_sufficient(One, One) where 0 <= t <= 1
    """)


def test_variables_that_are_declared_alike_are_draws_from_one_distribution():
    as_expected("""
        parameter p in (0, 1)
        A ~ bernoulli(p)
        B ~ bernoulli(p)
        let success(x) = x[len(x)] == 1
        Wait ~ sequential(bernoulli(p), success)
        claim c: Ev((A, B), (0, 1)) == Ev(Wait, (0, 1)) by stopping_rule
    """)


@pytest.mark.parametrize(
    ("second", "weight", "expected"),
    [
        ("First", "1/3", "proved"),
        ("First", "t", "refuted"),
        ("Alike", "1/2", "proved"),
    ],
)
def test_a_statistic_may_forget_which_copy_of_a_countable_experiment_was_run(second, weight, expected):
    assert expected == verdict(f"""
        parameter t in (0, 1)
        First ~ geometric(t)
        Alike ~ geometric(t)
        M ~ mixture(({weight}, First), (1 - {weight}, {second}))
        claim c: sufficient(M[2], M)
    """)


@pytest.mark.parametrize(("second", "expected"), [("X", "proved"), ("Y", "undecided")])
def test_only_the_same_open_experiment_is_a_copy(second, expected):
    assert expected == verdict(f"""
        parameter t in (0, 1)
        X ~ {{"a": t, ...}}
        Y ~ {{"a": t, ...}}
        M ~ mixture((1/2, X), (1/2, {second}))
        claim c: sufficient(M[2], M)
    """)
