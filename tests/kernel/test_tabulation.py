"""An expression at all outcomes at once, against one outcome at a time."""

import random
from collections import Counter

from flint import fmpq
from kernel.forging import Attempt, refusals, successes
from kernel.test_merging import value
from support import statement
from two_counts import TWO_COUNTS, on_two_counts

from lpsym.kernel import limits
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond, Contradicted, Rejected, TooLarge, Undefined
from lpsym.statements.certificate import Certificate

TABULATE = {"tabulate": True}


def compared(seed):
    text = on_two_counts(random.Random(seed), "n", 3, has_probabilities=False)
    claim = read_claim(Certificate(statement(f"{TWO_COUNTS}show it: E({text})"), "proved").fields())
    try:
        listed = value(claim, {}, fmpq(1, 3))
    except Undefined:
        listed = None
    try:
        tabulated = value(claim, TABULATE, fmpq(1, 3))
    except (Beyond, Rejected, Undefined):
        return "undefined" if listed is None else "declined"
    assert tabulated == listed, text
    return "equal"


def test_a_table_agrees_with_the_listing_on_random_expressions():
    assert Counter(map(compared, range(80)))["equal"] > 50


@successes(
    Attempt("E(sum(k for k in {0..2} if k <= B)) == 2*p + p^2", draws=TABULATE),
    Attempt("E(sum(k for k in {B..Coin})) == (1 - p^2)/2", draws=TABULATE),
    Attempt("E(if B > 0 then B/B else 1) == 1", draws=TABULATE),
)
def test_a_table_is_accepted(attempt):
    attempt.assert_accepted()


@refusals(
    {
        Rejected("a table needs independent variables"): [Attempt("E(C) == p", "C ~ bernoulli(B/2)", draws=TABULATE)],
        Beyond("only variables whose outcomes are all listed are tabulated"): [
            Attempt("P(N == 0) == exp(-1)", draws=TABULATE)
        ],
        Beyond("only rational numbers are tabulated"): [Attempt("P(B > p) > 0", draws=TABULATE)],
        Beyond("a part of the expression has no value in some row of its table"): [
            Attempt("E(0*(1/B)) == 0", draws=TABULATE)
        ],
        Contradicted("the claim is false at an allowed value"): [
            Attempt("E(sum(k for k in {0..2} if k < B); p = 1/2) == 5/4", draws=TABULATE)
        ],
    }
)
def test_a_wrong_table_is_refused(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        TooLarge("too large: this needs more than 5 outcomes, which is the limit"): [
            Attempt("E(B*Coin) == p", draws=TABULATE)
        ],
        Beyond("a part of the expression has no value in some row of its table"): [
            Attempt("E(sum(1 for k in {1..9*Coin})) == 9/2", draws=TABULATE)
        ],
    }
)
def test_a_table_past_a_lowered_limit_is_refused(attempt, error, monkeypatch):
    monkeypatch.setattr(limits, "OUTCOMES", 5)
    attempt.assert_refused(error)
