"""Outcomes that cannot all be listed: an open experiment's others, and the tails of counts."""

import math

import pytest
from support import as_expected, statement, verdict

from lpsym.engine.checker import Checker
from lpsym.engine.evaluation.scope import Context, Scope
from lpsym.engine.laws.totals import by_total
from lpsym.statements.terms import unwrapped

OPEN = """
parameter t in (0, 1)
X ~ {1: 1/2, ...}
Y ~ normal(X, 1)
Sign ~ uniform({-1, 1})
"""
COUNTS = """
parameter m in (0, oo)
parameter p in (0, 1)
constant n in {1..3}
constant c in (0, oo)
A ~ poisson(m)
B ~ poisson(2*m)
C ~ poisson(m^2)
Thinned ~ binomial(A, 1/2)
G ~ geometric(p)
H ~ geometric(p)
X ~ iid(poisson(m), 100)
Y ~ iid(A, n)
Waits ~ iid(G, 5)
Shapes ~ iid(negative_binomial(m, 1/2), 2)
Z ~ iid(normal(m, 4), 100)
"""


@pytest.mark.parametrize(
    "claim",
    [
        'ancillary(if X == 1 then "one" else exp(X))',
        "diff(E(exp(X)), t) == 0",
        "diff(P(Y > 0), t) == 0",
        "diff(E(integral(exp(X*s^4), s, 0, 1)), t) == 0",
        "E(Sign*X) == 0",
    ],
)
def test_an_unlisted_outcome_is_no_constant_wherever_it_hides(claim):
    assert verdict(f"{OPEN}claim c: {claim}") == "undecided"


@pytest.mark.parametrize(
    "claim",
    [
        "P(sum(X) <= 1) == exp(-100*m)*(1 + 100*m)",
        "Var(mean(X)) == m/100",
        "P(X[1] == 0 | sum(X) == 4) == (99/100)^4",
        "E((1 - 1/n)^sum(Y)) == exp(-m)",
        "E(4/(sum(Waits) + 4)) == p",
        "E(1/(G + H + 1)) == p",
        "E(1/(1 + A + B)) == (1 - exp(-3*m))/(3*m)",
        "P(mean(Z) > m + 1.96/5) ~= .025",
        "fisher_information(A + B) == 3/m",
    ],
)
def test_draws_that_are_only_added_are_one_draw(claim):
    as_expected(f"{COUNTS}claim c: {claim}")


def test_a_draw_that_is_read_elsewhere_is_not_pooled():
    as_expected(f"""{COUNTS}
claim twice:  Var(A + B + A) == 6*m and Var(A + B - A) == 2*m
claim parent: Var(A + B + Thinned) == 9*m/2
claim shared: E((A + B)*(A + C)) == 3*m*(m + m^2) + m
claim entry:  E(sum(X)*X[1]) == 100*m^2 + m
claim copied: E(sum(Y)*A) == n*m^2
claim fresh:  E(A + B + E(A)) == 4*m
refute apart: independent(A + B, A)
""")
    assert verdict(f"{COUNTS}claim c: E(X[101]) == m") == "error"
    assert verdict(f"{COUNTS}assume m > 1\nD ~ poisson(m - 1)\nclaim c: E(B + D; m = 1/2) == 1/2") == "error"


@pytest.mark.parametrize(
    ("arguments", "is_reduced"),
    [
        ("mean(X), X", True),
        ("sum(Waits) > 2, Waits", True),
        ("A + B, (B, A)", True),
        ("A + C, (A, C)", False),
        ("A + B, (A, B, C)", False),
        ("sum(Shapes), Shapes", False),
        ("(sum(X), X[1]), X", False),
        ("sum(Z), Z", False),
    ],
)
def test_a_total_stands_for_a_sample_only_if_it_is_sufficient(arguments, is_reduced):
    scope = Scope.of(Checker(lambda *_: ()).cell, Context())
    terms = unwrapped(statement(f"{COUNTS}claim c: sufficient({arguments})").term).args
    assert (by_total(scope, *terms) != terms) == is_reduced


@pytest.mark.parametrize(
    ("value", "function"),
    [
        ("max(A, B)", max),
        ("abs(A - B)^3 - 9*A", lambda a, b: abs(a - b) ** 3 - 9 * a),
        ("sqrt(A + 2*B)", lambda a, b: math.sqrt(a + 2 * b)),
        ("if A + B > 0 then A/(A + B) else 0", lambda a, b: a / (a + b or 1)),
    ],
)
def test_an_expectation_with_no_formula_is_enclosed(value, function):
    chances = [[math.exp(-m) * m**k / math.factorial(k) for k in range(40)] for m in (1, 2)]
    mean = sum(p * q * function(a, b) for a, p in enumerate(chances[0]) for b, q in enumerate(chances[1]))
    as_expected(f"{COUNTS}claim c: E({value}; m = 1) ~= {mean:.6f}")


@pytest.mark.parametrize("value", ["max(A, B)/(A - 900)", "max(A, B)*exp(A^2)", "sqrt(900 - max(A, B))"])
def test_a_fault_far_out_in_the_tail_leaves_no_verdict(value):
    assert verdict(f"{COUNTS}claim c: E({value}; m = 1) != 77") == "undecided"


def test_an_event_may_move_with_an_unbounded_constant():
    as_expected(f"{COUNTS}claim a: 0 < P(A <= c; m = 2)\nrefute b: P(A <= m) > 1/2")


def test_an_increasing_function_of_a_count_keeps_its_outcomes_apart():
    as_expected(f"{COUNTS}claim a: minimal_sufficient(A/3 + 1, A)\nrefute b: sufficient(abs(A - 3), A)")
    assert verdict(f"{COUNTS}claim c: sufficient(A*(A - 50), A)") == "undecided"


def test_a_count_may_be_chosen_from_a_fixed_number():
    as_expected(f"{COUNTS}claim c: E(choose(3, G)) == p*(2 - p)^3")


@pytest.mark.parametrize(
    ("distribution", "information"),
    [("normal(m, 4)", "1/4"), ("normal(m, m)", "1/m + 1/(2*m^2)"), ("exponential(1/m)", "1/m^2")],
)
def test_the_information_in_a_density(distribution, information):
    as_expected(f"{COUNTS}W ~ iid({distribution}, n)\nclaim c: fisher_information(W) == n*({information})")


def test_a_poisson_tail_probability_can_be_a_random_variable():
    as_expected(f"{COUNTS}let above(j) = P(A >= j)\nclaim c: P(above(A) <= .05) <= .05 where m <= 3")
