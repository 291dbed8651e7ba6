"""Chains that pass through named experiments, and sufficiency by way of a sample's counts."""

from itertools import product

import pytest
from support import as_expected, forged, rejection, result, verdict

TRIALS = """
parameter p in (0, 1)
let two(x) = sum(x) == 2
let nosy(x) = if sum(x) == 2 then 1 else p/2
Inverse ~ sequential(bernoulli(p), two)
Capped ~ sequential(bernoulli(p), two, 9)
Nosy ~ sequential(bernoulli(p), nosy, 3)
Five ~ iid(bernoulli(p), 5)
X ~ binomial(5, p)
Y ~ negative_binomial(2, p)
"""


def step(left, right, principle):
    return result(f"{TRIALS}derive d:\n  Ev({left})\n  = Ev({right}) by {principle}")


def test_draws_in_another_order_are_left_to_sufficiency():
    found = step("Capped, (1, 0, 0, 0, 1)", "Five, (0, 1, 0, 0, 1)", "stopping_rule")
    assert found.verdict == "undecided" and "differ only in order" in found.reason


def test_another_order_may_be_a_relabelling_of_one_draw():
    as_expected("""
        parameter p in (0, 1)
        A ~ iid({1: p/2, 2: p/2, 3: 1 - p}, 3)
        derive swapped:
            Ev(A, (1, 2, 3))
            = Ev(A, (2, 1, 3)) by stopping_rule
    """)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("Capped, (1, 0, 0, 0, 1)", "X, 2"),
        ("Capped, (1, 0, 0, 0, 1)", "Five, (0, 1, 0, 0, 1)"),
        ("X, 2", "Y, 3"),
        ("sum(Five), 2", "len(Inverse), 5"),
    ],
)
def test_the_stopping_rule_with_sufficiency(left, right):
    claim = f"{TRIALS}claim c: Ev({left}) == Ev({right}) by "
    found = result(claim + "stopping_rule, sufficiency")
    assert (found.verdict, set(found.principles)) == ("proved", {"stopping_rule", "sufficiency"})
    assert verdict(claim + "stopping_rule") == "undecided"
    assert verdict(claim + "sufficiency") == "refuted"


def test_a_route_keeps_the_settings_of_its_side():
    as_expected("""
        parameter p in (0, 1)
        constant n in {3, 4}
        X ~ binomial(n, p)
        G ~ geometric(p)
        claim each: Ev(X, 1) == Ev(G, n - 1) by stopping_rule, sufficiency
        claim outer: Ev(X, 1; n = 4) == Ev(G, 3) by stopping_rule, sufficiency
        claim inner: Ev((X; n = 4), 1) == Ev(G, 3) by stopping_rule, sufficiency
    """)


def test_inverse_sampling_reduces_to_its_count():
    assert step("Inverse, (1, 0, 0, 0, 1)", "Y, 3", "sufficiency").verdict == "proved"
    assert step("Y, 3", "Inverse, (0, 1, 0, 0, 1)", "sufficiency").verdict == "proved"
    assert step("Inverse, (1, 0, 0, 0, 1)", "X, 2", "sufficiency").verdict == "refuted"
    assert verdict(TRIALS + "claim c: Ev(len(Inverse), 5) == Ev(Y, 3) by sufficiency") == "proved"


def test_the_counts_are_not_sufficient_under_an_informative_rule():
    counts = "(count(Nosy, 0), count(Nosy, 1)), (0, 2)"
    assert step("Nosy, (1, 1)", counts, "sufficiency").verdict == "proved"
    rule = "let first(x) = if x[1] == 1 then p else 0\nA ~ sequential(bernoulli(p), first, 2)\n"
    claim = "claim c: Ev(A, (0, 0)) == Ev((count(A, 0), count(A, 1)), (2, 0)) by sufficiency"
    assert verdict(TRIALS + rule + claim) == "refuted"


def test_the_counts_give_the_verdicts_that_listed_paths_give():
    model = "parameter p in (0, 1)\nA ~ iid({0: 1 - p, 1: p/3, 2: 2*p/3}, 2)\nB ~ iid(bernoulli(p), 2)\n"
    model += "X ~ binomial(2, p)\nW ~ {0: (1 - p)^2, 1: p*(1 - p)/2, 2: 3*p*(1 - p)/2, 3: p^2}\n"
    samples = ["A, (0, 1)", "A, (2, 0)", "B, (0, 1)"]
    found = set()
    for sample, other in product(samples, ["X, 1", "W, 1", "W, 2", "B, (1, 0)"]):
        # A copy that is written as a tuple of entries is no design, so its paths are listed.
        copy = f"({sample[0]}[1], {sample[0]}[2]){sample[1:]}"
        own = [verdict(f"{model}derive d:\n  Ev({x})\n  = Ev({other}) by sufficiency") for x in (sample, copy)]
        assert own[0] == own[1], (sample, other)
        found.add(own[0])
    assert found == {"proved", "refuted"}


def test_weak_conditionality_through_nested_mixtures():
    as_expected("""
        parameter p in (0, 1)
        X ~ binomial(5, p)
        G ~ geometric(p)
        M ~ mixture((1/2, mixture((1/2, binomial(5, p)), (1/2, G))), (1/2, G))
        N ~ mixture((1/2, G), (1/2, mixture((1/2, bernoulli(p)), (1/2, X))))
        claim down: Ev(M, (1, (1, 2))) == Ev(X, 2) by weak_conditionality
        claim across: Ev(M, (1, (1, 2))) == Ev(N, (2, (2, 2))) by weak_conditionality
    """)
    uneven = "H ~ mixture((1/3, X), (2/3, Y))\nM ~ mixture((1/2, H), (1/2, Y))\n"
    assert verdict(TRIALS + uneven + "claim c: Ev(M, (1, (1, 2))) == Ev(X, 2) by weak_conditionality") == "refuted"


def test_censoring_with_sufficiency():
    as_expected(f"""{TRIALS}
L ~ uniform({{2, 4}})
Z ~ bernoulli(P(X > 2))
claim report: Ev((min(X, L), X <= L), (2, false)) == Ev(Z, 1) by censoring, sufficiency
claim designs: Ev(X, 2) == Ev(Y, 3) by censoring, sufficiency
claim back: Ev(Y, 3) == Ev(X, 2) by censoring, sufficiency
""")


CLAIM = """
parameter p, q in (0, 1)
X ~ bernoulli(p)
Y ~ bernoulli((p*q; q = 1/2))
claim c: Ev(X, 1) == Ev(Y, 1) by likelihood
"""
P, Q, X, W = (["name", name] for name in "pqXW")
SEEN = ["Ev", X, "1"]


@pytest.mark.parametrize(
    ("variables", "stop", "complaint"),
    [
        ({}, ["Ev", X, "0"], "a stop of a chain has a likelihood that is not proportional to the others"),
        ({}, X, "a stop of a chain is no observation"),
        ({}, ["Ev", X, X], "a stop of a chain is no observation"),
        ({}, ["Ev", X, ["local", "x"]], "a stop of a chain is no observation"),
        ({}, ["Ev", X, ["same_evidence", SEEN, SEEN]], "a stop of a chain is no observation"),
        ({"X": ["bernoulli", P]}, SEEN, "a chain's variables need new names"),
        ([], SEEN, "a chain's variables need new names"),
        ({"W": ["bernoulli", Q]}, ["Ev", W, "1"], "a chain passes through an experiment with other parameters"),
        ({"W": ["bernoulli", ["*", "2", P]]}, ["Ev", W, "1"], "an experiment of the chain is out of reach or faulty"),
        ({}, ["Ev", X, "2"], "an experiment of the chain is out of reach or faulty: X cannot be 2"),
    ],
)
def test_a_wrong_stop_is_rejected(variables, stop, complaint):
    steps = [{"by": "likelihood", "to": ["named", stop]}, {"by": "likelihood", "to": "right"}]
    hint = {"rule": "chain", "outcomes": "all", "variables": variables, "steps": steps}
    assert f"a hint was rejected: {complaint}" in rejection(forged(CLAIM, hints=[hint]))


def test_each_leg_is_checked():
    named = ["named", ["Ev", W, "1"]]
    for first, second in (("1/2", "1/3"), ("1/3", "1/2")):
        claim = f"parameter p in (0, 1)\nX ~ bernoulli({first}*p)\nY ~ bernoulli({second}*p)\n"
        steps = [{"by": "sufficiency", "to": named}, {"by": "sufficiency", "to": "right"}]
        hint = {"rule": "chain", "variables": {"W": ["bernoulli", ["/", P, "2"]]}, "steps": steps}
        data = forged(claim + "claim c: Ev(X, 1) == Ev(Y, 1) by sufficiency, censoring", hints=[hint])
        assert "a step of the chain fails its side condition" in rejection(data)
