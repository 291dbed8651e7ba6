"""Each test that the checker makes of a hint, failed by a hint that is wrong in that way."""

import pytest
from support import forged, rejection

MODEL = """
parameter t in {0, 1}
parameter p in [0, 1]
X ~ bernoulli(1/4 + t/2)
Blind ~ bernoulli(1/2)
parameter side in {"left", "right"}
B ~ bernoulli(p)
Open ~ {0: p/2, ...}
let misses(a) = a != side
let wrong(a) = a != t
let loss(a) = (a - p)^2
"""


def prior(*weights):
    return [[[[str(t)]], weight] for t, weight in enumerate(weights) if weight is not None]


def rule(*actions):
    return [[str(x), own if isinstance(own, list) else [[own, "1"]]] for x, own in enumerate(actions)]


def values(*entries):
    return [[str(x), entry] for x, entry in enumerate(entries)]


BAD = "not admissible(X, X, wrong, {0, 1})"
REAL = "not admissible(B, B, loss, reals)"
TEST = "most_powerful(1 - X, X, t == 0, t == 1)"
NO_TEST = "not most_powerful(X, X, t == 0, t == 1)"
HALVES = [["0", "1/2"], ["1", "1/2"]]
SIDES = [[["label", "left"]], [["label", "right"]]]


@pytest.mark.parametrize(
    ("claim", "name", "hint", "complaint"),
    [
        ("admissible(1 - X, X, wrong, {0, 1})", "admissibility", {"priors": [prior("1", "1")]}, "is not Bayes"),
        ("admissible(X, X, wrong, {0, 1})", "admissibility", {"priors": []}, "leave ties, and miss some"),
        ("admissible(B/2, B, loss, reals)", "admissibility", {"priors": [prior("1")]}, "leave ties, and miss some"),
        ("admissible(0, X, wrong, {0, 1})", "admissibility", {"priors": [prior("1", "-1")]}, "needs positive weights"),
        (
            "admissible(2, B, loss, reals)",
            "admissibility",
            {"priors": [prior(None, None, "1")]},
            "not an allowed value",
        ),
        ("admissible(0, X, wrong, {0, 1})", "admissibility", {"priors": [{"beta": ["1", "1"]}]}, "gives no mass"),
        ("admissible(1, B, loss, reals)", "admissibility", {"priors": [[[[["1"], ["2"]], "1"]]]}, "are not allowed"),
        ("admissible(1, B, loss, reals)", "admissibility", {"priors": [[[[], "1"]]]}, "a state is one point"),
        ("admissible(1, B, loss, reals)", "admissibility", {"priors": 3}, "where a list belongs"),
        (
            "admissible(1, B, loss, reals)",
            "admissibility",
            {"priors": [prior(["label", "a"])]},
            "where a number belongs",
        ),
        ("admissible(1, B, loss, reals)", "admissibility", {"priors": [prior(["local", "k"])]}, "that is not fixed"),
        ("admissible(1, B, loss, reals)", "admissibility", {"priors": [prior(["sup", "1"])]}, "that is not fixed"),
        ("admissible(X, X, loss, reals)", "admissibility", {"priors": [{"beta": ["1", "1"]}]}, "is for one parameter"),
        ("admissible(1/2, Open, loss, reals)", "admissibility", {"priors": [[[[["1/2"]], "1"]]]}, "are not listed"),
        ('admissible("left", 1, misses, {"left"})', "admissibility", {"priors": [[[SIDES, "1"]]]}, "only a number"),
        (BAD, "admissibility", {"better": rule("0", "1")}, "the other rule does not dominate"),
        (BAD, "admissibility", {"better": rule("0", "0")}, "the other rule does not dominate"),
        (BAD, "admissibility", {"better": rule("0")}, "leaves out an outcome"),
        (BAD, "admissibility", {"better": rule("0", "2")}, "a choice that is not open to it"),
        (BAD, "admissibility", {"better": rule([["0", "1/2"]], "1")}, "are not a distribution"),
        (BAD, "admissibility", {"better": rule([["0", "2"], ["1", "-1"]], "1")}, "are not a distribution"),
        (REAL, "admissibility", {"better": rule(HALVES, "1")}, "cannot randomise"),
        ("minimax(0, X, wrong, {0, 1})", "minimax", {"prior": prior("9", "9")}, "exceeds the Bayes risk"),
        ("minimax(B, B, loss, reals)", "minimax", {"prior": {"beta": ["0", "0"]}}, "improper prior"),
        ("not minimax(X, X, wrong, {0, 1})", "minimax", {"better": rule("0", "1"), "bound": "1/4"}, "keeps within"),
        ("not minimax(X, X, wrong, {0, 1})", "minimax", {"better": rule("0", "1"), "bound": "0"}, "exceeds the bound"),
        ("minimax_risk(X, wrong, {0, 1}) == 0", "saddle", {"prior": prior("1"), "minimax": rule("0", "1")}, "exceeds"),
        (TEST, "power", {"multipliers": prior("1")}, "falls short of the power"),
        (TEST, "power", {"multipliers": prior("-1")}, "a multiplier is negative"),
        (TEST, "power", {"multipliers": prior(None, "1")}, "not an allowed value"),
        (NO_TEST, "power", {"better": values("1", "1")}, "has a greater size"),
        (NO_TEST, "power", {"better": values("0", "1")}, "has no more power"),
        (NO_TEST, "power", {"better": values("-1", "4")}, "is not in [0, 1]"),
        ("more_informative(Blind, X)", "garbling", {"garbling": rule("0", "1")}, "misses the other experiment"),
        ("deficiency(Blind, X) == 0", "garbling", {"garbling": rule(HALVES, HALVES)}, "misses the other experiment"),
        ("not more_informative(X, Blind)", "garbling", {"prior": prior("1"), "losses": [["0", "1"]]}, "no better"),
        ("not more_informative(X, Blind)", "garbling", {"prior": prior("1"), "losses": [["0", "2"]]}, "in [0, 1]"),
        ("estimable(p^2, B)", "estimator", {"estimator": values("0", "1")}, "the estimator is biased"),
        ("estimable(2*p, B, [0, 1])", "estimator", {"estimator": values("0", "2")}, "leaves its range"),
        ("conservatively_estimable(2*p, B, [0, 1])", "estimator", {"estimator": values("1", "1")}, "not conservative"),
        ("not conservatively_estimable(-p, B, [0, 1])", "estimator", {"contrast": prior(None, "-1")}, "is negative"),
        ("not estimable(p, B)", "estimator", {"contrast": []}, "a contrast needs parameter values"),
        ("not estimable(1 - p/2, Open)", "estimator", {"contrast": prior("1")}, "are not listed"),
        ("not estimable(p, B)", "estimator", {"contrast": prior("-1", "1")}, "contrast has no bound"),
        ("not estimable(p, B, [0, 1])", "estimator", {"contrast": prior("-1", "1")}, "can have the target's contrast"),
    ],
)
def test_a_wrong_hint_is_rejected(claim, name, hint, complaint):
    assert complaint in rejection(forged(f"{MODEL}claim c: {claim}", hints=[{"rule": name, **hint}]))
