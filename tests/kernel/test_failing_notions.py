"""Notions that fail at every size, and notions about uniform draws with an unknown end."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel.forging import Attempt, refusals
from support import result, shown, statement, verdict

from lpsym.judge.certifying import with_argument
from lpsym.judge.decide import Judge
from lpsym.kernel.errors import Beyond, Rejected
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import numeral

MODEL = """
parameter rate in (0, oo)
parameter top in {1..oo}
parameter late in {2..oo}
constant m in {2..oo}
Coins ~ iid(bernoulli(p), m)
Counts ~ iid(poisson(rate), m)
Letters ~ iid({"a": p/2, "b": p/2, "c": 1 - p}, m)
Serials ~ iid(uniform({1..top}), m)
Late ~ iid(uniform({1..late}), m)
Even ~ uniform({1..2*top})
Moving ~ uniform({top..top + 1})
One ~ uniform({1..top})
"""
ONE_END = "the kernel's theorems for any size need uniform draws from a range whose upper end alone moves, by 1"


def by_pair(claim, first, second):
    return Attempt(claim, MODEL, exponential_family={"applies": True, "pair": [[first], [second]]})


def by_theorem(claim):
    return Attempt(claim, MODEL, exponential_family={"applies": True})


@pytest.mark.parametrize(
    "claim",
    [
        "not sufficient(Coins[1], Coins) and not sufficient(max(Counts), Counts)",
        "not minimal_sufficient(Coins, Coins) and not complete((Counts[1], sum(Counts)))",
        'not minimal_sufficient((count(Letters, "a"), count(Letters, "b")), Letters)',
        "not umvue(Counts[1], Counts)",
        "minimal_sufficient(max(Serials), Serials) and complete(max(Serials))",
        "sufficient(max(Late), Late) and umvue(2*One - 1, One)",
        "not sufficient(sum(Serials), Serials) and not umvue(2*mean(Serials) - 1, Serials)",
    ],
)
def test_it_is_proved_for_every_size(claim):
    Attempt(claim, MODEL).run()


@refusals(
    {
        Rejected("the two outcomes do not show that the notion fails"): [
            by_pair("not sufficient(sum(Coins), Coins)", [0, 0], [0, 1]),
            by_pair("not sufficient(Coins, Coins)", [0, 0], [0, 0]),
            by_pair("not minimal_sufficient(sum(Coins), Coins)", [0, 1], [0, 1]),
            by_pair("not umvue(max(Coins), Coins)", [0, 1], [1, 1]),
            by_pair("not sufficient(max(max(Late), 2), Late)", [1], [2]),
        ],
        Rejected("an outcome is impossible"): [
            by_pair("not sufficient(min(sum(Coins), m), Coins)", [1], [2]),
            by_pair("not sufficient(max(max(Serials), 1), Serials)", [0], [1]),
        ],
        Rejected("two outcomes do not settle this notion"): [
            by_pair("not minimax(Coins[1], Coins, loss, reals)", [0, 1], [1, 0])
        ],
        Beyond("the exponential family is not shown to have full rank"): [by_theorem("complete(max(Late))")],
        Beyond(ONE_END): [by_theorem("complete(Even)"), by_theorem("complete(Moving)")],
    }
)
def test_a_wrong_argument_is_refused(attempt, error):
    attempt.assert_refused(error)


@settings(max_examples=30)
@given(
    st.sampled_from(
        ["bernoulli(p)", "binomial(2, p)", "{0: p^2, 1: p - p^2, 3: 1 - p}", "uniform({1..N})", "uniform({0..N})"]
    ),
    st.sampled_from(["sufficient({}, S)", "minimal_sufficient({}, S)", "complete({})", "umvue({}, S)"]),
    st.sampled_from(
        ["S[1]", "sum(S)", "max(S)", "min(S)", "S[1] + sum(S)", "max(S)^2", "count(S, 1)", "(S[n], max(S))"]
    ),
    st.sampled_from(["", "not "]),
    st.integers(1, 2),
)
def test_what_is_proved_holds_by_listing(law, notion, statistic, negation, least):
    general = statement(f"""
        parameter p in (0, 1)
        parameter N in {{1..3}}
        constant n in {{{least}..oo}}
        S ~ iid({law}, n)
        claim it: {negation}{notion.format(statistic)}
    """)
    try:
        with_argument(Certificate(general, "proved"), math.inf)
    except Undecided:
        return
    n = next(name for name in general.declarations() if name.text == "n")
    for size in (least, 3):
        assert Judge().propose(replace(general, settings=((n, numeral(size)),))).verdict == "proved"


def test_the_certificate_replays():
    found = result("parameter p in (0, 1)\nconstant n in {2..oo}\nS ~ iid(bernoulli(p), n)\nclaim it: not complete(S)")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


def test_the_moments_of_the_extremes_agree_with_listing():
    model = "parameter N in {1..oo}\nS ~ iid(uniform({2..N + 1}), 3)\n"
    for quantity in ("E(max(S))", "Var(min(S))", "E(if max(S) > 3 then max(S) else 0)"):
        formula = shown(f"{model}show it: {quantity}")
        assert verdict(f"{model}claim it: {quantity} == ({formula})".replace("oo", "5")) == "proved"
