"""Sampling with no horizon: known answers, and each method against a long horizon."""

import json
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, engine_result, rejection, result, statement

from lpsym.engine.checker import Checker
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.numbers.enclosed import enclosed_in
from lpsym.engine.search.advisor import advise

COIN = "parameter p in (0, 1)\n"
HEADS = """
let two_heads(x) = len(x) >= 2 and x[len(x)] == 1 and x[len(x) - 1] == 1
X ~ sequential(bernoulli(p), two_heads)
"""
LEAD = "let lead(x) = 2*sum(x) - len(x) == 3\nX ~ sequential(bernoulli(p), lead)\n"
BACKE = """
parameter p in (0, 1)
let ratio(x) = (3/2)^sum(x) * (1/2)^(len(x) - sum(x))
let convinced(x) = ratio(x) >= 99
let decided(x) = ratio(x) >= 9 or ratio(x) <= 1/9
X ~ sequential(bernoulli(p), convinced)
W ~ sequential(bernoulli(p), decided)
"""


def test_a_walk_that_dies_out():
    as_expected("""
        parameter p in [0, 1]
        let capped(x) = len(x) >= 30 or (2*sum(x) - len(x))^2 >= 4*len(x)
        let curtailed(x) = sum(x) == 3 or count(x, 0) == 3
        let repeats(x) = any(x[i] == x[j] for i in {1..len(x)} for j in {1..i - 1})
        X ~ sequential(bernoulli(p), capped)
        Y ~ sequential(bernoulli(p), capped, 30)
        Series ~ sequential(bernoulli(p), curtailed)
        Birthday ~ sequential(uniform({1..3}), repeats)
        Five ~ binomial(5, p)
        claim capped: E(mean(X)) == E(mean(Y))
        claim curtailed: P(sum(Series) == 3) == P(Five >= 3)
        claim birthday: E(len(Birthday)) == 26/9
    """)


def test_inverse_sampling():
    as_expected("""
        parameter p in (0, 1)
        let third(x) = count(x, 1) == 3
        X ~ sequential(bernoulli(p), third)
        Y ~ sequential({1: p, 2: (1 - p)/3, 3: 2*(1 - p)/3}, third)
        N ~ binomial(10, p)
        claim haldane: E(2/(len(X) - 1)) == p and E(2/(len(Y) - 1)) == p
        claim spread: Var(len(X)) == 3*(1 - p)/p^2
        claim length: P(len(X) == 100) == choose(99, 2)*p^3*(1 - p)^97
        claim path: P(X == (1, 0, 1, 1)) == p^3*(1 - p) and P(X == (1, 1, 1, 0)) == 0
        claim last: P(X[len(X)] == 1) == 1 and P(X[1] == 1) == p
        claim idle_outcomes: E(count(Y, 2)) == (1 - p)/p
        claim evidence: Ev(len(X), 10) == Ev(N, 3)
    """)


def test_runs():
    as_expected(
        COIN
        + HEADS
        + """let run(x) = len(x) >= 4 and all(x[i] == 1 for i in {len(x) - 3..len(x)})
Y ~ sequential(bernoulli(p), run)
N ~ binomial(3, p)
claim mean: E(len(X)) == (1 + p)/p^2 and E(len(Y)) == (1 + p + p^2 + p^3)/p^4
claim variance: Var(len(X); p = 1/2) == 22
claim fibonacci: P(len(X) == 10; p = 1/2) == 34/2^10
claim parity: P(mod(len(X), 2) == 0; p = 1/2) == 3/5
claim generating: E((1/2)^len(X)) == p^2/(2 + p + p^2)
claim evidence: Ev(len(X), 3) == Ev(N, 2)
claim independent: E(len(X)*len(Y)) == E(len(X))*E(len(Y))"""
    )


def test_ruin_with_ties():
    as_expected("""
        parameter p in [0, 1]
        let over(x) = abs(sum(x)) == 10
        X ~ sequential({1: p/2, 0: 1/2, -1: (1 - p)/2}, over)
        claim wins: P(sum(X) > 0) == p^10/(p^10 + (1 - p)^10)
        claim duration: E(len(X); p = 1/2) == 200
    """)


def test_mass_that_never_stops_is_kept():
    as_expected("""
        parameter p in [0, 1]
        let second_tail(x) = x[1] == 1 and count(x, 0) == 2
        X ~ sequential(bernoulli(p), second_tail)
        M ~ mixture((1/2, X), (1/2, iid(bernoulli(p), 1)))
        claim stops: P(stops(X)) == (if p == 1 then 0 else p)
        claim given: E(len(X) | stops(X)) == 1 + 2/(1 - p) where 0 < p < 1
        claim mixed: P(stops(M); p = 1/2) == 3/4
    """)


def test_one_barrier_that_cannot_be_overshot():
    as_expected(
        "parameter p in [0, 1]\n"
        + LEAD
        + """claim reach: P(stops(X)) == (if p < 1/2 then (p/(1 - p))^3 else 1)
claim time: E(len(X)) == 3/(2*p - 1) where p > 1/2"""
    )


def test_backe():
    """The figures agree with a separate computation for the designs of Backe (1999)."""
    as_expected(
        BACKE
        + """let evidence(x) = sum(x)*log(3/2) + count(x, 0)*log(1/2)
let far(x) = abs(evidence(x)) >= log(9)
InLogs ~ sequential(bernoulli(p), far)
let slowly(x) = 1.01^sum(x) * .99^count(x, 0) >= 99
Slow ~ sequential(bernoulli(1/2), slowly)
claim misled: P(stops(X); p = 1/2) ~= .00827893
claim composite: P(stops(X)) <= 1/99 where p <= 1/2
claim endless: P(not stops(X); p = 1/2) ~= .9917211
claim found: P(stops(X); p = 3/4) == 1
claim never_right: P(not stops(X) or convinced(X); p = 1/2) == 1
refute one_percent: P(stops(Slow)) <= .01
claim wald_stops: P(stops(W)) == 1 and P(stops(InLogs)) == 1
claim errors: P(ratio(W) >= 9; p = 1/2) ~= .0845669 and P(evidence(InLogs) < 0; p = 3/4) ~= .0765384
claim identities: E(ratio(W); p = 1/2) == 1 and E(sum(W) - p*len(W)) == 0
claim short: E(len(W)) <= 40"""
    )


def test_villes_inequality_for_every_design():
    as_expected("""
        constant t in (1/2, 1)
        constant c in (1, oo)
        let convinced(x) = (2*t)^sum(x) * (2 - 2*t)^count(x, 0) >= c
        X ~ sequential(bernoulli(1/2), convinced)
        claim bounds: 1/(2*t*c) <= P(stops(X)) <= 1/c
    """)


def test_bounds_that_tighten_later_keep_the_earlier_draws():
    as_expected(BACKE + "A ~ bernoulli(1/2)\nclaim c: E(A*stops(X); p = 1/2) ~= .004139467")


@pytest.mark.parametrize(
    ("text", "verdict", "reason"),
    [
        (BACKE + "show s: E(len(X); p = 1/2)", "error", "ask stops(X) first"),
        (BACKE + "show s: P(X == (1, 1); p = 1/2)", "error", "sampling may never stop"),
        ("parameter p in [0, 1]" + HEADS + "show s: E(len(X))", "error", "at p = 0"),
        (COIN + HEADS + "show s: E(2^len(X); p = 1/2)", "error", "the expectation diverges"),
        (COIN + HEADS + "show s: E(1/(len(X) - 7))", "error", "division by zero"),
        (COIN + LEAD + "show s: E(len(X); p = 1/2)", "error", "the expectation diverges"),
        (COIN + LEAD + "show s: E(len(X)^2; p = 1/2)", "undecided", "may diverge"),
        (COIN + HEADS + "show s: E(sum(i*X[i] for i in {1..len(X)}))", "undecided", ""),
        (COIN + HEADS + "show s: P(stops(len(X)))", "error", "stops needs the draws"),
        (
            "let peek(x) = (2*sum(x) - len(x))^2 >= 4*len(x)\nX ~ sequential(bernoulli(1/2), peek)\nshow s: E(len(X))",
            "undecided",
            "no proof was found that sampling stops",
        ),
    ],
)
def test_what_has_no_value_gets_none(text, verdict, reason):
    found = result(text)
    assert found.verdict == verdict
    assert reason in found.reason


DRAWS = ["bernoulli(3/5)", "bernoulli(4/5)", "{0: 1/5, 1: 3/5, 2: 1/5}"]
QUICK_RULES = [
    "count(x, 1) == 3",
    "count(x, 1) >= 2 and len(x) >= 5",
    "abs(2*count(x, 1) - len(x)) >= 3",
    "3*count(x, 1) - 2*len(x) >= 4 or 3*count(x, 1) - 2*len(x) < -3",
    "mod(len(x), 3) == 0 and count(x, 1) >= 2",
    "len(x) >= 2 and x[len(x)] == 1 and x[len(x) - 1] == x[1]",
    "if count(x, 1) >= 2 then 1/2 else 0",
    "x == (1, 0) or max(x) - min(x) >= 1 and count(x, 1) >= 3",
    "5*count(x, 1) - len(x) >= 9",
    "2^count(x, 1) * (1/3)^(len(x) - count(x, 1)) in [0, 1/5] or 2^count(x, 1) / 3^(len(x) - count(x, 1)) > 4",
    "count(x, 1) - (len(x) - count(x, 1))/pi > 2",
    "count(x, 1) >= 6 or len(x) > 2 and 4*count(x, 1) > 3*len(x)",
]
VALUES = [
    "len(X)",
    "sum(X)^2 - 3*len(X)",
    "mean(X)",
    "if mod(sum(X), 2) == 0 then 1 else 0",
    "if len(X) > 6 then X[2] + X[len(X) - 1] else 0",
    "if mean(X) > 2/3 then 2 else -1",
    "(2/3)^len(X)",
    "1/(1 + len(X))",
]


def exactly(text):
    claim = statement(text)
    return evaluate(Checker(advise).space(claim, claim.term).scope, claim.term)


def first_bounds(value):
    unknown = enclosed_in(value)
    return [Checker(advise).cell.floor(end * 10**12) for end in (unknown[0].bounds(0) if unknown else [value] * 2)]


@settings(max_examples=16)
@given(st.sampled_from(DRAWS[:2]), st.sampled_from(QUICK_RULES), st.sampled_from(VALUES))
def test_no_horizon_is_the_limit_of_long_ones(draw, rule, value):
    model = f"let rule(x) = {rule}\nX ~ sequential({draw}, rule{{}})\n"
    near = exactly(model.format(", 120") + f"show s: E({value})")
    as_expected(model.format("") + f"claim c: E({value}) - {near} in (-.001, .001)")


@settings(max_examples=16)
@given(st.sampled_from(DRAWS), st.sampled_from(QUICK_RULES), st.sampled_from(VALUES))
def test_short_samples_have_the_same_probabilities_with_a_horizon(draw, rule, value):
    as_expected(f"""
        let rule(x) = {rule}
        X ~ sequential({draw}, rule)
        Y ~ sequential({draw}, rule, 9)
        claim c: E(if stops(X) and len(X) < 9 then ({value}) else 0)
            == E(if len(Y) < 9 then ({value.replace("X", "Y")}) else 0)
    """)


@settings(max_examples=16)
@given(
    st.sampled_from(["1/10", "1/7", "4/5", "9/10"]),
    st.sampled_from(["h(x) >= 2", "h(x) <= -3", "h(x) > 1 or h(x) < -2", "len(x) > 3 and h(x) > 1"]),
    st.sampled_from(["2*sum(x) - count(x, 0)", "sum(x)*log(3) - count(x, 0)*log(2)"]),
    st.sampled_from(["1", "-len(X)", "len(X)^2", "mean(X)", "h(X)", "sum(X) - 5"]),
)
def test_the_bound_on_the_rest_holds_before_the_rest_is_small(chance, rule, height, value):
    model = f"let h(x) = {height}\nlet rule(x) = {rule}\nX ~ sequential(bernoulli({chance}), rule{{}})\n"
    found = exactly(model.format("") + f"show s: E(if stops(X) then {value} else 3)")
    near = exactly(model.format(", 250") + f"show s: E(if len(X) < 250 then {value} else 3)")
    with patch("lpsym.engine.sequential.truncation._LENGTHS", [0]):
        (low, high), (middle, _) = first_bounds(found), first_bounds(near)
    assert low - 10**8 <= middle <= high + 10**8


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"upper": "11/10"}, "the upper tilt does not give a supermartingale"),
        ({"upper": "-1/10"}, "the upper tilt does not give a supermartingale"),
        ({"lower": "9/10"}, "the lower tilt does not give a submartingale"),
        ({"lower": "0"}, "the lower tilt does not give a submartingale"),
        ({"decay": "1"}, "the decay tilt does not give a strict supermartingale"),
        ({"chances": ["3/4", "1/4"]}, "the hint is for a walk with other chances"),
        ({"steps": None}, "a hint has something else where a list belongs"),
    ],
)
def test_a_wrong_supermartingale_is_rejected(changes, complaint):
    data = json.loads(engine_result(BACKE + "claim c: P(stops(X); p = 1/2) <= 1/99").certificate.to_json())
    data["hints"][0] |= changes
    assert complaint in rejection(data)


def test_walds_bounds_on_the_errors_of_every_test():
    as_expected("""
        constant a in (1, oo)
        constant b in (0, 1)
        parameter p in {1/2, 3/4}
        let ratio(x) = (3/2)^sum(x) * (1/2)^count(x, 0)
        let decided(x) = ratio(x) >= a or ratio(x) <= b
        X ~ sequential(bernoulli(p), decided)
        claim size: P(ratio(X) >= a; p = 1/2) <= 1/a
        claim power: P(ratio(X) >= a; p = 3/4) >= 1 - b
    """)


def test_a_statistic_that_gives_the_counts_is_sufficient():
    as_expected(
        BACKE
        + """let third(x) = sum(x) == 3
Inverse ~ sequential(bernoulli(p), third)
claim both: sufficient((len(W), mean(W)), W)
claim length: sufficient(len(Inverse), Inverse)"""
    )


@pytest.mark.parametrize(
    ("rule", "statistic", "verdict"),
    [
        ("sum(x) == 3", "sum(X)", "undecided"),
        ("sum(x) == 3", "min(len(X), 9)", "undecided"),
        ("abs(2*sum(x) - len(x)) == 3", "len(X)", "undecided"),
        ("if x[len(x)] == 1 then p/2 else 1/3", "(len(X), sum(X))", "undecided"),
        ("2*sum(x) - len(x) == 3", "(len(X), sum(X))", "error"),
    ],
)
def test_no_other_statistic_is_called_sufficient(rule, statistic, verdict):
    text = f"let rule(x) = {rule}\nX ~ sequential(bernoulli(p), rule)\nclaim c: sufficient({statistic}, X)"
    assert result(COIN + text).verdict == verdict


def test_the_information_is_that_of_the_expected_number_of_draws():
    as_expected("""
        parameter p in (0, 1)
        let third(x) = sum(x) == 3
        X ~ sequential(bernoulli(p), third)
        N ~ negative_binomial(3, p)
        Y ~ sequential(bernoulli(p), third, 4)
        claim inverse: fisher_information(X) == fisher_information(N)
        claim listed:  fisher_information(Y) == fisher_information(sorted(Y))
    """)
