"""Each condition under which a rule declines to give a verdict, met by a claim that would otherwise get one."""

import pytest
from support import result

MODEL = """
parameter p in (0, 1)
parameter t in {0, 1}
constant c in (0, 1)
B ~ binomial(2, p)
Coin ~ bernoulli(1/2)
Half ~ bernoulli(p/2)
G ~ geometric(p)
H ~ geometric(p)
Open ~ {0: p/2, 1: p/2, ...}
Even ~ {0: 1/4, 1: 1/4, ...}
Z ~ normal(p, 1)
Pair ~ iid(bernoulli(p), 2)
let loss(a) = (a - p)^2
let second(x) = len(x) == 2
let one(x) = x[len(x)] == 1
"""
UNEVEN = """
M ~ mixture((1/2, Open), (1/2, {0: p/4, 1: p/4, 2: p/4, 3: 3*p/20, 4: 1 - 9*p/10}))
N ~ mixture((1/2, Open), (1/2, {0: p/4, 1: p/3, 2: 19*p/60, 4: 1 - 9*p/10}))
"""
LATE = "let late(x) = len(x) > 5000 and 2*sum(x) > len(x) + sqrt(2)\nY ~ sequential(uniform({0, 1, 3}), late)\n"
UNLISTED = "the answer depends on outcomes that are not listed: the experiment is open or infinite"
MAY_BE_PROPORTIONAL = "outcomes that are not listed may have proportional likelihoods"


def step(left, right, principle):
    return f"derive d:\n  Ev({left})\n  = Ev({right}) by {principle}"


@pytest.mark.parametrize(
    "claim",
    [
        "claim c: ancillary(Even)",
        "claim c: independent(Even, Even == 0 or true)",
        "Lone ~ {0: p, ...}\nclaim c: complete(Lone)",
        "claim c: maximal_ancillary(1, G)",
        "claim c: len(maximal_ancillaries(G)) == 1",
        "claim c: P(minimal_statistic(G) == 1) > 0",
        "claim c: len(estimators_of_zero(G)) == 0",
        "claim c: umvue(Open == 0 or Open == 1, Open)",
        "claim c: P(unbiased_estimator(p, Open) == 1) > 0",
        "claim c: estimable(p^2, Open)",
    ],
)
def test_the_listed_outcomes_are_not_taken_for_all(claim):
    found = result(MODEL + claim)
    assert (found.verdict, found.reason) == ("undecided", UNLISTED)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Lone ~ {0: p, ...}\nclaim c: minimal_sufficient(Lone, Lone)", MAY_BE_PROPORTIONAL),
        ("claim c: likelihood_consistent(G + 1, G + 1, H + 1, H + 1)", MAY_BE_PROPORTIONAL),
        ("claim c: P(averaged_rule(G, G, H, H) == 1) > 0", MAY_BE_PROPORTIONAL),
        ("claim c: P(averaged_rule(B, B, Open == 0, Open) == 1) > 0", MAY_BE_PROPORTIONAL),
        (
            "claim c: P(rao_blackwell(Open + Coin, Open) == 1) > 0",
            "the statistic may merge outcomes that are not listed",
        ),
        ("Y ~ {p: 1}\nclaim c: complete(Y)", "the outcomes are continuous, or move with a continuous parameter"),
        ("Y ~ {p: 1}\nclaim c: minimal_sufficient((Y, Open), (Y, Open))", UNLISTED),
        (step("(B, Coin), (0, 0)", "B, 0", "stopping_rule"), "the stopping rule principle needs (B, Coin) to be draws"),
        (
            "Y ~ {0: c*p, 1: 1 - p, 2: (1 - c)*p}\nclaim d: maximal_ancillary(1, Y)",
            "the ancillary events are found only where",
        ),
        (
            "U ~ uniform({1..50})\nclaim c: maximal_ancillary(1, (U, Half))",
            "there are too many outcomes for all ancillary events",
        ),
        (
            "claim c: equivalent_censoring(G^2, (G - 9)^2, G, G > 20)",
            "the preimages depend on outcomes that are not listed",
        ),
        (
            "claim c: noninformative_censoring(G^2 > 4, true, G^2, Coin)",
            "the preimage depends on outcomes that are not listed",
        ),
        (
            "claim c: censoring_counterexample(Open in {0, 1} or Coin == 1, true, Open, Coin)[1] == 5",
            "the counterexample needs outcomes",
        ),
        (
            "Y ~ bernoulli(p*Coin)\n" + step("(Y, Coin), (1, 1)", "Y, 1", "censoring"),
            "in (Y, Coin), the censoring may depend on what it censors",
        ),
        (
            "Y ~ bernoulli(p)\n" + step("Half, 1", "Y, 1", "censoring"),
            "the two sides censor variables with different distributions",
        ),
        (
            "Y ~ {0: p/2, 1: p/2, 2: 1 - p}\nW ~ {0: p/2, 1: p/2, 2: 1 - p}\n" + step("Y, 0", "W, 1", "censoring"),
            "the two sides leave different values of two variables",
        ),
        (step("G, 1", "min(H, 3), 1", "censoring"), UNLISTED),
        ("Y ~ bernoulli(p)\n" + step("G, 0", "Y, 1", "censoring"), UNLISTED),
        ("Y ~ bernoulli(p)\n" + step("Y, 1", "G, 0", "censoring"), UNLISTED),
        (UNEVEN + step("M, (2, 0)", "N, (2, 0)", "sufficiency"), "the step depends on outcomes that are not listed"),
        (LATE + "claim c: P(stops(Y)) == 1", "with no horizon, the samples that have to be listed first are too many"),
        (
            "let ahead(x) = 2*sum(x) >= len(x) + 2\nY ~ sequential(bernoulli(p), ahead)\nclaim c: ancillary(stops(Y))",
            "with no horizon, the outcomes of this design cannot be listed",
        ),
        ("claim c: Ev(Z, 0) == Ev(Z, 0)", "the evidence in Z is out of reach, since it is continuous"),
        (step("(G - 3)^2, 9", "(H - 3)^2, 9", "sufficiency"), "the outcome of"),
        (
            "Y ~ sequential(G, one)\nclaim c: E(len(Y)) > 1",
            "with no horizon, the draws must come from a distribution with finitely many",
        ),
        (
            "let z = sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)\nY ~ sequential({0: z, 1: 1 - z}, one)\nclaim c: E(len(Y)) == 1",
            "with no horizon, an outcome of probability zero",
        ),
    ],
)
def test_what_is_out_of_reach_is_undecided(claim, reason):
    found = result(MODEL + claim)
    assert found.verdict == "undecided"
    assert found.reason.startswith(reason)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("claim c: dominates(p, B, loss)", "p involves the parameter p, so it is not a statistic"),
        ("claim c: E(rao_blackwell(G*p, G)) > 0", "G*p involves the parameter p, so it is not a statistic"),
        (
            "A ~ poisson(p)\nclaim c: E(rao_blackwell(A*p, A)) > 0",
            "A*p involves the parameter p, so it is not a statistic",
        ),
        ("claim c: independent(B - p, Coin)", "B - p involves the parameter p, so it is not a statistic"),
        ("claim c: independent(1/B, Coin)", "division by zero is undefined"),
        ("claim c: more_informative(B, 1/B)", "division by zero is undefined"),
        ("A ~ poisson(p)\nclaim c: umvue(A*p, A)", "A*p involves the parameter p, so it is not a statistic"),
        ("claim c: estimable(p, B, [0, p])", "[0, p] involves the parameter p, so it is not a statistic"),
        ("claim c: Ev(B, t) == Ev(B, 1)", "t involves the parameter t, so it is not a statistic"),
        ("claim c: Ev(B + t, 1) == Ev(B, 1)", "B + t involves the parameter t, so it is not a statistic"),
        (
            "Y ~ sequential(bernoulli(p), one)\nclaim c: sufficient((len(Y), p), Y)",
            "(len(Y), p) involves the parameter p",
        ),
        ("claim c: Ev(B, 3) == Ev(B, 1)", "B cannot be 3"),
        ("claim c: E(unbiased_estimator(B, B)) == 1", "B is random, where unbiased_estimator needs something fixed"),
        (
            "let up(a) = -a*p\nclaim c: E(bayes_rule(B, up, beta(1, 1), [0, 1))) == 1",
            "there is no Bayes rule, since no action is best at 0",
        ),
        (
            "Y ~ bernoulli(t)\nclaim c: E(minimal_statistic(Y); t = 1) == 1 where t == 0",
            "the statistic has no value at 1, which is impossible",
        ),
        ("claim c: len(censoring_counterexample(B + B, 2, B, B)) == 4", "B must be independent of B"),
        ("claim c: len(censoring_counterexample(B, 1, B, Coin)) == 4", "the preimage is a product set"),
    ],
)
def test_what_has_no_meaning_is_an_error(claim, reason):
    found = result(MODEL + claim)
    assert found.verdict == "error"
    assert found.reason.startswith(reason)


@pytest.mark.parametrize(
    ("claim", "sentence"),
    [
        (
            step("Half + Coin, 1", "1, 1", "censoring"),
            "the pairs (0, 1) and (1, 0) give this report, but (0, 0) does not",
        ),
        (
            "Y ~ iid({0: p/3, 1: 2*p/3, 2: 1 - p}, 1)\n" + step("Y, (0,)", "Y, (1,)", "stopping_rule"),
            "the draws differ",
        ),
    ],
)
def test_a_step_between_proportional_likelihoods_can_fail(claim, sentence):
    found = result(MODEL + claim)
    assert found.verdict == "refuted"
    assert found.explanations[-1].sentence.startswith(sentence)


def test_a_long_search_for_a_grouping_is_given_up(monkeypatch):
    monkeypatch.setattr("lpsym.engine.evidence.principles._MOST_GROUPINGS", 2)
    found = result(MODEL + step("Pair, (0, 1)", "B, 1", "sufficiency"))
    assert (found.verdict, found.reason) == ("undecided", "there are too many ways to group the outcomes")


def test_two_endless_laws_of_a_draw_are_compared_by_the_kernel():
    found = result(MODEL + "Y ~ iid(G, 1)\nW ~ iid(H, 1)\n" + step("Y, (1,)", "W, (1,)", "stopping_rule"))
    assert (found.verdict, found.checked_by) == ("proved", "kernel")
