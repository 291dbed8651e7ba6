"""The theorems for every n: what they prove, the hints that they reject, and their agreement with listing."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel.forging import Attempt, refusals
from support import result, statement

from lpsym.judge.certifying import with_argument
from lpsym.judge.decide import Judge
from lpsym.kernel.errors import Beyond, Contradicted, Rejected
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import numeral

MODEL = """
parameter rate in (0, oo)
constant m in {1..oo}
constant k in {0..m}
Y ~ binomial(m, p)
Closed ~ binomial(m, q)
Two ~ binomial(2, q)
Sure ~ binomial(m, 1)
Squared ~ binomial(m, p^2)
Wait ~ negative_binomial(m, p)
Hits ~ poisson(m*rate)
Coins ~ iid(bernoulli(p), m)
Counts ~ iid(poisson(rate), m)
Genes ~ multinomial(m, (p^2, 2*p*(1 - p), (1 - p)^2))
Kinked ~ binomial(m, if q == 0 then 1 else q)
"""
TOTAL, SIZE = ["local", "total+1"], ["local", "m"]
THEOREM = {"applies": True}


def attempt(claim, **hints):
    return Attempt(claim, MODEL, **hints)


@pytest.mark.parametrize(
    "claim",
    [
        "minimal_sufficient(Closed, Closed) and complete(Closed)",
        "minimal_sufficient((Y, Squared), (Y, Squared))",
        "sufficient((Coins[1], sum(x for x in Coins)), Coins)",
        "sufficient(Y, (Y, Sure))",
        "complete(2*Genes[1] + Genes[2])",
        "umvue(sum((x - mean(Coins))^2 for x in Coins), Coins) and umvue(2^Hits, Hits)",
        "P(unbiased_estimator(1/p, Wait) == (Wait + m)/m) == 1",
        "P(unbiased_estimator(exp(-3*rate), Hits) == (1 - 3/m)^Hits) == 1",
        "P(rao_blackwell(Counts[1], sum(Counts)) == mean(Counts)) == 1",
        "estimable(p^k, Y) and not estimable(p^(m + 1), Y) and not estimable(sqrt(p), Y)",
        "not estimable(1/rate, Hits) and not estimable(1/(1 - p), Wait)",
        "fisher_information((Squared, Wait)) == 4*m/(1 - p^2) + m/(p^2*(1 - p))",
        "posterior(1/p, Y == k, beta(2, 2)) == (m + 3)/(k + 1)",
        "posterior(p, Y == k, jeffreys(Y)) == (k + 1/2)/(m + 1)",
        "P(bayes_rule(Wait, loss, beta(2, 1), reals) == (m + 2)/(m + Wait + 3)) == 1",
        "admissible(Y/m, Y, loss, [0, 1]) and minimax(Y/m, Y, (a) -> loss(a)/(p*(1 - p)), reals)",
        "most_powerful(Y <= k, Y, p == 1/2, p == 1/4) and most_powerful(Wait > k, Wait, p >= c, p < c)",
    ],
)
def test_a_theorem_applies(claim):
    attempt(claim).run()


@refusals(
    {
        Beyond("a statistic is not shown to determine the minimal sufficient one"): [
            attempt("sufficient(Coins[1], Coins)", exponential_family=THEOREM),
            attempt("sufficient(Y + Squared, (Y, Squared))", exponential_family=THEOREM),
            attempt("umvue(Y, Y + Squared)"),
        ],
        Beyond("a statistic is not shown to be a function of the minimal sufficient one"): [
            attempt("minimal_sufficient((Coins[1], sum(Coins)), Coins)", exponential_family=THEOREM),
            attempt("sufficient((Coins[1], sum(Coins)), sum(Coins))"),
            attempt("umvue(sum(x^2 for x in Counts), Counts)", exponential_family=THEOREM),
            attempt("complete(Genes[1])"),
        ],
        Beyond("the exponential family is not shown to have full rank"): [
            attempt("complete((Y, Wait))"),
            attempt("umvue(Y, (Y, Squared))"),
        ],
        Beyond("the kernel's theorems for any size need the parameters to fill one region"): [
            attempt("complete(Y) where p == 1/2"),
        ],
        Beyond("the kernel's theorems for any size need a model that is continuous on one region"): [
            attempt("complete(Kinked)"),
        ],
        Rejected("the estimator is biased"): [attempt("estimable(p^2, Y)", unbiased={"estimator": ["/", TOTAL, SIZE]})],
        Rejected("an estimator may read only the totals"): [
            attempt("estimable(1/p, Y)", unbiased={"estimator": ["/", "1", ["name", "p"]]})
        ],
        Rejected("the target is not shown to lack an unbiased estimator"): [
            attempt("not estimable(p^m, Y)", unbiased={"derivative": 0}),
            attempt("not estimable(p, Y)", unbiased={"derivative": 2}),
            attempt("not estimable(1/p, Wait)", unbiased={}),
            attempt("not estimable(1/p, Wait)", unbiased={"derivative": 0}),
        ],
        Rejected("the test does not reject on one side of the threshold"): [
            attempt("most_powerful(Wait == 1, Wait, p >= c, p < c)", threshold={"at": "1", "rejects": "above"})
        ],
        Rejected("the alternative does not lie beyond the null, on the side where the test rejects"): [
            attempt("most_powerful(Wait > 1, Wait, p == c, p != c)", threshold={"at": "1", "rejects": "above"})
        ],
        Beyond("this theorem for any size needs a value of q inside its interval"): [
            attempt(
                "most_powerful(Two > 1, Two, q == 0, q > 0)",
                threshold={"at": "1", "rejects": "above"},
                exponential_family=THEOREM,
            ),
        ],
        Rejected("the rule is not Bayes for the prior"): [
            attempt("admissible(Y/m + 1, Y, loss, reals)", conjugate={"prior": {"beta": ["1", "1"]}})
        ],
        Rejected("the rule's risk exceeds the Bayes risk of the prior"): [
            attempt("minimax((B + 1)/4, B, loss, reals)", exponential_family=THEOREM)
        ],
        Contradicted("the claim is true at the witness"): [
            Attempt(
                "P(Y == 0; p = 1/1000000) > 1/2",
                MODEL,
                {"verdict": "refuted", "witness": {"m": "693146"}},
                witness={"variables": ["m"]},
            )
        ],
    }
)
def test_a_hypothesis_is_missing(attempt, error):
    attempt.assert_refused(error)


CHANCES = st.sampled_from(["p", "1 - p", "p^2", "p/2", "q", "4*p*(1 - p)", "1/2"])
STATISTICS = st.builds(
    str.format,
    st.sampled_from(["{}", "({})/n", "({})^2", "({} >= 2)", "(n - 1)*({})", "({} + 1)/(n + 2)"]),
    st.sampled_from(["A", "A + B", "A - B", "2*A + B"]),
)
NOTIONS = st.sampled_from(
    [
        "sufficient({}, (A, B))",
        "minimal_sufficient({}, (A, B))",
        "complete({})",
        "umvue({}, (A, B))",
        "most_powerful({} >= 1, (A, B), p <= 1/2, p > 1/2)",
        "admissible({}, (A, B), (d) -> (d - p)^2, reals)",
    ]
)


@settings(max_examples=60)
@given(st.sampled_from(["(0, 1)", "[0, 1]"]), CHANCES, CHANCES, NOTIONS, STATISTICS, st.integers(0, 3))
def test_what_a_theorem_proves_holds_by_listing(domain, first, second, notion, statistic, size):
    general = statement(f"""
        parameter p, q in {domain}
        constant n in {{0..oo}}
        A ~ binomial(n, {first})
        B ~ binomial(2, {second})
        claim it: {notion.format(statistic)} where n >= {min(size, 1)}
    """)
    try:
        with_argument(Certificate(general, "proved"), math.inf)
    except Undecided:
        return
    n = next(name for name in general.declarations() if name.text == "n")
    assert Judge().propose(replace(general, settings=((n, numeral(size)),))).verdict == "proved"


def test_a_count_needs_no_endless_domain():
    found = result(
        "parameter m in (0, oo)\nA ~ poisson(m)\nclaim it: P(unbiased_estimator(exp(-3*m), A) == (-2)^A) == 1"
    )
    assert (found.verdict, found.checked_by) == ("proved", "kernel")
