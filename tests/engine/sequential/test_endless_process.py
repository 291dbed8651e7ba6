"""Draws that depend on the past, with no horizon, and with endless outcomes."""

import pytest
from support import result

MODEL = """
parameter a, b in (0, 1)
parameter p in [0, 1]
let next(x) = bernoulli(if len(x) == 0 then 1/2 else if x[len(x)] == 1 then a else b)
let two(x) = len(x) >= 2 and x[len(x)] == 1 and x[len(x) - 1] == 1
let keen(x) = if len(x) > 0 and x[len(x)] == 1 then {1: a, -1: 1 - a} else {1: 1/2, -1: 1/2}
let ruined(x) = sum(x) == 3 or sum(x) == -2
let red(x) = x[len(x)] == 1
let bet(s) = {1: p, -1: 1 - p}
let add(s, y) = s + y
let run(s, y) = if y == 1 then s + 1 else 0
let last(s, y) = y
let toxicity = (.1, .3)
let cohort(s) = binomial(3, toxicity[s[1]])
let decided(s, y) = if y == 0 then (s[1] + 1, false, false) else (s[1], true, y > 1 or s[2])
let extinct(s) = s == 0

Chain  ~ sequential(next, two)
Streak ~ sequential(keen, ruined)
Urn    ~ sequential((x) -> bernoulli(5/(50 - len(x))), red)
Polya  ~ sequential((x) -> bernoulli((1 + sum(x))/(2 + len(x))), (x) -> len(x) == 9)
Coupon ~ sequential((x) -> bernoulli(1 - sum(x)/6), (x) -> sum(x) == 6)
Fleas  ~ sequential((x) -> {1: (4 - sum(x))/8, -1: (4 + sum(x))/8}, (x) -> sum(x) == 0)
Ruin   ~ process(2, bet, add, (s) -> s in {0, 5})
Run    ~ process(0, bet, run, (s) -> s == 3, oo)
Doses  ~ process((1, false, false), cohort, decided, (s) -> s[3] or s[1] == 3)
Family ~ process(1, (s) -> poisson(s*a), last, extinct, 3)
Series ~ process(0, (s) -> normal(a*s, 1), last, (s) -> false, 3)
"""


@pytest.mark.parametrize(
    ("left", "true", "false", "checked_by"),
    [
        ("E(len(Chain))", "(2 - a + 2*b + 2*a*b)/(2*a*b)", "(1 + a)/a^2", "kernel"),
        ("Var(len(Chain); a = 1/2, b = 1/2)", "22", "24", "kernel"),
        ("E(sum(Chain))", "(1 + a)/a", "2", "kernel"),
        ("E(sum(2*v - 1 for v in Chain))", "2*E(sum(Chain)) - E(len(Chain))", "0", "kernel"),
        ("P(len(Chain) <= 2)", "a/2", "a^2", "kernel"),
        ("P(Chain == (0, 1, 1))", "a*b/2", "a/4", "kernel"),
        ("E((1/2)^len(Chain); a = 1/2, b = 1/2)", "1/11", "1/64", "engine"),
        ("P(sum(Streak) == 3; a = 1/2)", "2/5", "1/2", "kernel"),
        ("E(len(Urn))", "51/6", "10", "kernel"),
        ("P(sum(Polya) == 7)", "1/10", "1/9", "kernel"),
        ("Var(len(Coupon))", "38.99", "14.7", "kernel"),
        ("P(all(v == 1 for v in Chain))", "a/2", "a^2", "engine"),
        ("P(any(v == -1 for v in Streak if v < 0))", "1 - a^2/2", "1", "engine"),
        ("E(len(Fleas))", "256/70", "4", "kernel"),
        ("E(sum(Ruin))", "(2*p - 1)*E(len(Ruin))", "0", "kernel"),
        ("P(stops(Run))", "(p > 0)", "1", "kernel"),
        ("P(state(Doses)[1] == 3)", "(.9^3 + .243*.9^3)*(.7^3 + .441*.7^3)", ".9^3*.7^3", "kernel"),
        ("Var(state(Family))", "a^3*(1 + a + a^2)", "a^3", "kernel"),
        ("P(state(Family) == 0)", "exp(a*(exp(a*(exp(-a) - 1)) - 1))", "exp(-a)", "kernel"),
        ("Var(state(Series))", "1 + a^2 + a^4", "3", "engine"),
    ],
)
def test_exact_values(left, true, false, checked_by):
    proved, refuted = (result(f"{MODEL}claim c: {left} == {right}") for right in (true, false))
    assert (proved.verdict, proved.checked_by, refuted.verdict) == ("proved", checked_by, "refuted"), proved.reason


def test_paths_that_all_end_may_be_read_in_any_way():
    claim = "P(mean(Doses) == 0) == .9^3*.7^3 and E(max(sorted(Doses))) > 0"
    assert result(f"{MODEL}claim c: {claim}").verdict == "proved"


def test_a_value_at_which_sampling_never_stops_is_named():
    found = result(f"{MODEL}claim c: E(len(Run)) >= 3")
    assert found.verdict == "error"
    assert found.reason.startswith("sampling may never stop, and then there is no tuple of draws at p = 0")


@pytest.mark.parametrize(
    ("process", "reason"),
    [
        ("process(1, (s) -> poisson(s), last, extinct)", "with no horizon, each draw must have finitely many outcomes"),
        (
            "sequential((x) -> bernoulli(1/(2 + len(x))), red)",
            "with no horizon, a process must go through finitely many summaries of the draws so far",
        ),
    ],
)
def test_endless_states_leave_it_undecided(process, reason):
    found = result(f"{MODEL}X ~ {process}\nclaim c: P(stops(X)) == 1")
    assert found.verdict == "undecided"
    assert found.reason.startswith(reason)
