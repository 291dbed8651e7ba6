"""Known results for a binomial proportion."""

import json

import pytest
from support import as_expected, engine_result, rejection, result, shown

MODEL = """
parameter p in [0, 1]
parameter q in (0, 1)
constant a, b in (0, oo)
constant c in [0, 1]
X ~ binomial(5, p)
Z ~ binomial(5, q)
T ~ binomial(12, p)
B ~ iid(bernoulli(p), 100)
One ~ bernoulli(p)
let loss(d) = (d - p)^2
let weighted(d) = (d - q)^2/(q*(1 - q))
let absolute(d) = abs(d - p)
let of_variance(d) = (d - p*(1 - p))^2
let wrong(d) = d != (p > 1/2)
"""


@pytest.mark.parametrize(
    "claim",
    [
        "admissible(X/5, X, loss, reals)",
        "admissible(X/5, X, loss, reals) where p > 0 and p < 1",
        "admissible(mean(B), B, loss, reals)",
        "admissible((X + a)/(5 + a + b), X, loss, reals)",
        "admissible(c, X, loss, reals)",
        "admissible(X*(5 - X)/25, X, of_variance, reals)",
        "admissible(One, One, absolute, reals)",
        "admissible(X >= 4, X, wrong, {0, 1})",
        "not admissible(X*(5 - X)/20, X, of_variance, reals)",
        "not admissible(B[1], B, loss, reals)",
        "not admissible(X/4, X, loss, reals)",
        "not admissible(1 - X/5, X, loss, reals)",
        "not admissible(min(max(X/5, 1/4), 3/4), X, loss, reals) where p >= 1/4 and p <= 3/4",
        "not admissible(X == 4, X, wrong, {0, 1})",
        "minimax((X + sqrt(5)/2)/(5 + sqrt(5)), X, loss, reals)",
        "minimax((sum(B) + 5)/110, B, loss, reals)",
        "minimax(Z/5, Z, weighted, reals)",
        "minimax(X >= 3, X, wrong, {0, 1})",
        "not minimax(X >= 4, X, wrong, {0, 1})",
        "not minimax((X + 1)/7, X, loss, reals)",
        "not minimax(X/5, X, absolute, reals)",
        "minimax_risk(X, loss, [0, 1]) == 1/(4*(1 + sqrt(5))^2)",
        "minimax_risk(One, loss, reals) == (3 - 2*sqrt(2))/4 where p <= 1/2",
        "P(bayes_rule(X, loss, beta(a, b), reals) == (X + a)/(5 + a + b)) == 1",
        "P(bayes_rule(One, absolute, beta(1, 1), reals) == (if One == 1 then sqrt(1/2) else 1 - sqrt(1/2))) == 1",
        "most_powerful(T >= 9, T, p < 1/2, p > 1/2)",
        "most_powerful(X >= 4, X, p <= c, p > c) where c > 0 and c < 1",
        "most_powerful(if X == 5 then 1 else if X == 4 then c else 0, X, p <= 1/2, p > 1/2)",
        "most_powerful(T >= 5 and T <= 7, T, p <= 1/4 or p >= 3/4, p > 1/4 and p < 3/4)",
        "not most_powerful(T >= 10 or T <= 2, T, p == 1/2, p != 1/2)",
        "not most_powerful(T == 9, T, p <= 1/2, p > 1/2)",
        "more_informative(T, X) and not more_informative(X, T)",
        "not estimable(sqrt(p), X) and not estimable(1/q, Z)",
        "estimable((p - 1/2)^2, X) and not estimable((p - 1/2)^2, X, [0, 1])",
        "conservatively_estimable(sqrt(p), X, [0, 1])",
        "not conservatively_estimable(sqrt(p), X, if X == 0 then {0} else [0, 1])",
    ],
)
def test_a_known_result(claim):
    as_expected(f"{MODEL}claim known: {claim}")


def facts(claim):
    return {name: str(fact) for name, fact in result(f"{MODEL}claim c: {claim}").explanations[-1].facts.items()}


def test_the_findings_hold_what_settles_a_claim():
    assert facts("dominates(1/2, One, loss)")["crossings"] == "((2 - sqrt(2))/4, (2 + sqrt(2))/4)"
    assert facts("minimax((One + 1/2)/2, One, loss, reals)") == {"value": "1/16", "prior": "beta(1/2, 1/2)"}
    assert facts("admissible(2*One, One, loss, reals)") == {"better rule": "{0: 0, 1: 1}", "gain": "p*(3 - 2*p)"}


def test_what_is_out_of_reach_is_undecided():
    found = result(f"{MODEL}show s: minimax_risk(X, of_variance, reals)")
    assert found.verdict == "undecided"
    assert found.reason.startswith("no minimax rule")


def test_girshick_mosteller_and_savage_count_paths():
    plan = "let stop(x) = count(x, 0) == 2 or sum(x) == 3\nS ~ sequential(bernoulli(p), stop, 10)\n"
    paths = "if sum(S) == 3 then (if len(S) == 3 then 1 else 2/3) else sum(S)/(len(S) - 1)"
    as_expected(f"{MODEL}{plan}claim c: P(unbiased_estimator(p, S) == ({paths})) == 1")


def test_averaging_over_two_stopping_rules_gives_the_exact_gain():
    start = f"""{MODEL}let early(x) = x[1] == 1
Early ~ sequential(bernoulli(p), early, 2)
Two ~ iid(bernoulli(p), 2)
"""
    assert (
        shown(start + "show s: averaged_rule(Early[1], Early, mean(Two), Two)") == "{(1,): 1, (0, 0): 0, (0, 1): 1/3}"
    )
    found = result(start + "claim c: averaging_dominates(Early[1], Early, mean(Two), Two, loss)")
    assert (found.verdict, str(found.explanations[-1].facts["gain"])) == ("proved", "p*(1 - p)/12")
    as_expected(start + "refute c: averaging_dominates(mean(Early), Early, mean(Two), Two, loss)")


@pytest.mark.parametrize(
    ("rows", "estimator"),
    [
        (("0 .005 .005 .99", "1 .0051 .9849 .01"), "{1: 1/2, 2: 14601/1950002, 3: 14699/1950002}"),
        (("0 .05 .15 .8", "1 .051 .849 .1"), "{1: 1/2, 2: 421/6642, 3: 229/1107}"),
    ],
)
def test_bergers_reports_of_risk(rows, estimator):
    as_expected(f"""
        parameter t in {{0, 1}}
        X ~ table
            t 1 2 3
            {rows[0]}
            {rows[1]}
        let wrong(a) = a != t
        let report = unbiased_estimator(risk(X <= 2, wrong), X, if X == 1 then {{1/2}} else [0, 1])
        claim exact: P(report == {estimator}[X]) == 1
    """)


def test_a_change_at_listed_outcomes_shows_a_rule_inadmissible_whatever_the_others_are():
    as_expected("""
        parameter q in (0, 1)
        parameter f in (0, 1]
        constant u, v in (-oo, oo)
        X ~ {"shared": f, ...}
        M ~ mixture((1/2, X), (1/2, X))
        N ~ mixture((1/2, binomial(12, q)), (1/2, negative_binomial(3, q)))
        let loss(a) = (a - q)^2
        let rule = if M[2] == "shared" then (if M[1] == 1 then u else v) else M[2]
        let unbiased = if N[1] == 1 then N[2]/12 else 2/(N[2] + 2)
        claim open: not admissible(rule, M, loss, reals) where u != v
        refute countable: admissible(unbiased, N, loss, reals)
        claim head: estimable(q^3, N)
    """)
    start = "parameter q in (0, 1)\nG ~ geometric(q)\nlet loss(a) = (a - q)^2\n"
    assert result(start + "claim c: estimable(1/(1 - q), G)").verdict == "refuted"
    assert result(start + "claim c: admissible(1/2, G, loss, reals)").verdict == "undecided"


URN = """
    parameter K in {0..20}
    X ~ hypergeometric(20, K, 5)
    let loss(a) = (a - K)^2
    let value = minimax_risk(X, loss, reals)
    let hodges_lehmann = 100/(1 + sqrt(19/3))^2
"""


def test_an_irrational_minimax_risk_is_enclosed():
    as_expected(URN + "    claim near: abs(value - hodges_lehmann) < 1e-8\n    refute rounded: value == 8.08633")
    assert result(URN + "    claim exact: value == hodges_lehmann").verdict == "undecided"


@pytest.mark.parametrize(("gap", "complaint"), [("1", "the gap is too wide"), ("-1/100", "by more than the gap")])
def test_a_wrong_gap_is_rejected(gap, complaint):
    data = json.loads(engine_result(URN + "    claim c: value ~= 8.086").certificate.to_json())
    data["hints"][0]["gap"] = gap
    assert complaint in rejection(data)


def test_a_gap_is_rejected_where_a_constant_is_free():
    text = "constant c in (0, 1)\nparameter t in {0, 1}\nX ~ bernoulli(t)\nlet loss(a) = c*(a - t)^2\n"
    data = json.loads(engine_result(text + "claim c: minimax_risk(X, loss, {0, 1}) < 1").certificate.to_json())
    data["hints"][0]["gap"] = "0"
    assert "an enclosure cannot depend on a constant" in rejection(data)


def test_averaging_never_raises_an_absolute_loss_whatever_is_unlisted():
    model = """
        parameter theta in (-oo, oo)
        X ~ {0: 1/4, 2: 1/4, ...}
        let gain = E(abs(X - theta) - abs((if X in {0, 2} then 1 else X) - theta))
    """
    as_expected(model + "    claim weak: gain >= 0\n        refute strict: gain > 0")
    for claim in ("E(abs(X - theta)) < 9", "E(abs(X) - abs(X + 1)) <= 0", "P(abs(X) > 0) == 3/4 + 1/100"):
        assert result(f"{model}    claim c: {claim}").verdict == "undecided"


def test_many_trials_are_compared_without_a_linear_program():
    as_expected("""
        parameter p in [0, 1]
        X ~ binomial(24, p)
        Fewer ~ binomial(10, p)
        Noisy ~ binomial(24, 1/10 + 4*p/5)
        claim subsample: more_informative(X, Fewer)
        claim noise: more_informative(X, Noisy)
        refute denoise: more_informative(Noisy, X)
        refute denoise_some: more_informative(Noisy, Fewer)
    """)
