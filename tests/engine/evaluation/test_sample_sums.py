"""Sums of scores, against the same sums taken in Python over every path."""

from fractions import Fraction
from itertools import pairwise

import pytest
from support import as_expected, result

CHANCES = {-1: Fraction(1, 6), 0: Fraction(1, 3), 2: Fraction(1, 4), 5: Fraction(1, 4)}
DRAW = "{-1: p/3, 0: 1/2 - p/3, 2: 1/4, 5: 1/4}"
HORIZON = 6
SUMS = {
    "len(x)": len,
    "sum(y^2 for y in x)": lambda x: sum(y * y for y in x),
    "sum(7 for y in x)": lambda x: 7 * len(x),
    "sum(1/y for y in x if y != 0)": lambda x: sum(Fraction(1, y) for y in x if y),
    "sum(2*p*y for y in x)": sum,
    "sum(y > x[1] for y in x)": lambda x: sum(y > x[0] for y in x),
    "mean(abs(y) for y in x)": lambda x: Fraction(sum(map(abs, x)), len(x)),
    "mean(y for y in x if y >= x[1])": lambda x: Fraction(sum(y for y in x if y >= x[0]), sum(y >= x[0] for y in x)),
    "(if count(x, 0) == 0 then sum(10/y for y in x) else 0)": lambda x: 0 if 0 in x else sum(10 // y for y in x),
    "count(x, 2) - (3*count(x, -1) - 1 + count(x, 9))": lambda x: x.count(2) - 3 * x.count(-1) + 1,
    "2*(count(x, 2) > count(x, 0) - 1)": lambda x: 2 * (x.count(2) >= x.count(0)),
    "sum(y for y in x if y > 0) - 2*sum(z^2 for z in x if z < 3)": lambda x: sum(
        y * (y > 0) - 2 * y * y * (y < 3) for y in x
    ),
    "sum(i*x[i] for i in {1..len(x)})": lambda x: sum(i * y for i, y in enumerate(x, 1)),
    "sum(1 - x[i]/i for i in {2..len(x)} if i != 3)": lambda x: sum(
        1 - Fraction(y, i) for i, y in enumerate(x, 1) if i not in (1, 3)
    ),
    "(if len(x) >= 5 then mean(x[i] for i in {2..5}) else 0)": lambda x: Fraction(sum(x[1:5]), 4) * (len(x) >= 5),
    "sum(x[i] for i in {1..len(x) - 1})": lambda x: sum(x[:-1]),
    "sum(x[i]*x[i - 1] for i in {2..len(x)})": lambda x: sum(a * b for a, b in pairwise(x)),
    "sum(sum(x[i] for i in {1..i}) for i in {1..len(x)})": lambda x: sum(sum(x[: i + 1]) for i in range(len(x))),
}


def over_paths(stops, value, path=()):
    if len(path) == HORIZON or (path and stops(path)):
        return value(path)
    return sum(chance * over_paths(stops, value, (*path, y)) for y, chance in CHANCES.items())


@pytest.mark.parametrize("number", range(len(SUMS)))
def test_in_a_rule_and_in_a_claim(number):
    (text, own), (other_text, other) = list(SUMS.items())[number], list(SUMS.items())[number - 5]
    fixed = over_paths(lambda x: False, lambda x: own(x) ** 2)
    stopped = over_paths(lambda x: own(x) >= 2, lambda x: own(x) * len(x))
    both = over_paths(lambda x: own(x) >= 2, other)
    as_expected(f"""
        parameter p in (0, 1)
        let own(x) = {text}
        let other(x) = {other_text}
        let rule(x) = own(x) >= 2
        I ~ iid({DRAW}, {HORIZON})
        X ~ sequential({DRAW}, rule, {HORIZON})
        claim fixed: E(own(I)^2; p = 1/2) == {fixed}
        claim stopped: E(own(X)*len(X); p = 1/2) == {stopped}
        claim both: E(other(X); p = 1/2) == {both}
    """)


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("sum(1/y for y in X)", "division by zero"),
        ("sum(1/X[i] for i in {1..5})", "division by zero"),
        ("sum(X[i] for i in {1..6})", "has no entry 6"),
        ("sum(X[i] for i in {0..4})", "has no entry 0"),
    ],
)
def test_an_undefined_score_is_an_error(value, reason):
    found = result(f"X ~ iid(uniform({{0..2}}), 5)\nclaim c: E({value}) > 0")
    assert (found.verdict, reason in found.reason) == ("error", True)


def test_a_total_by_position_is_not_lost_in_the_counts():
    as_expected("""
        parameter p in (0, 1)
        I ~ iid(bernoulli(p), 30)
        let early = sum(I[i] for i in {1..15})
        claim halves: sufficient((early, sum(I[i] for i in {16..30})), I)
        refute half: sufficient(early, I)
        refute least: minimal_sufficient((early, sum(I)), I)
        claim share: E(early | sum(I) == 8) == 4
    """)


def test_real_sizes():
    as_expected("""
        parameter p in (0, 1)
        let run(x) = len(x) >= 3 and all(x[len(x) - i] == 1 for i in {0..2})
        Run ~ sequential(bernoulli(p), run, 2000)
        claim run: E(len(Run); p = 1/2) ~= 14.000000

        let lead(x) = abs(count(x, "w") - count(x, "l")) >= 3
        Match ~ sequential({"w": p/2, "l": (1 - p)/2, "d": 1/2}, lead, 2000)
        claim match: P(count(Match, "w") > count(Match, "l"); p = 2/3) ~= .888889

        A ~ bernoulli(p)
        B ~ bernoulli(1/2)
        let apart(x) = abs(sum(y[1] - y[2] for y in x)) >= 3
        Pairs ~ sequential((A, B), apart, 2000)
        Endless ~ sequential((A, B), apart)
        claim pairs: E(len(Pairs); p = 1/2) ~= 18.000000 and E(len(Endless); p = 1/2) == 18

        let futile(x) = len(x) == 20 and sum(x) <= 4
        Trial ~ sequential(bernoulli(p), futile, 60)
        claim stage: E(mean(Trial[i] for i in {1..20})) == p

        Signs ~ iid(bernoulli(1/2), 60)
        claim ranks: Var(sum(i*Signs[i] for i in {1..60})) == 60*61*121/24
    """)


@pytest.mark.parametrize(
    "total",
    [
        "count(x, 2) - 2*count(x, -1)",
        "sum(-y^2/2 for y in x if y < 5) + len(x)",
        "sum((1 - i)*x[i]/4 for i in {1..len(x)}) + 3*len(x)",
    ],
)
@pytest.mark.parametrize("boundary", [">= 6", "> 2*sqrt(len(x))"])
def test_spans_of_a_total_agree_with_its_values(total, boundary):
    """`mod` cannot be taken of a span, so the second rule is read state by state."""
    as_expected(f"""
        let total(x) = {total}
        let wide(x) = len(x) > 8 and abs(total(x)) {boundary}
        let single(x) = mod(total(x), 2) >= 0 and wide(x)
        X ~ sequential({{-1: 1/2, 0: 1/4, 2: 1/8, 5: 1/8}}, wide, 14)
        Y ~ sequential({{-1: 1/2, 0: 1/4, 2: 1/8, 5: 1/8}}, single, 14)
        claim same: E(len(X)*total(X)) == E(len(Y)*total(Y))
    """)


def test_scores_with_no_horizon():
    as_expected("""
        let twice(x) = sum(y^2 for y in x if y < 5) >= 2
        X ~ sequential({-1: 1/4, 1: 1/4, 0: 1/4, 5: 1/4}, twice)
        claim waits: E(len(X)) == 4 and E(1/(len(X) - 1)) == 1/2
        claim busy: E(sum(y^3 for y in X if y < 5)^2) == 2
        claim idle: E(count(X, 5) - 3*count(X, 0)) == -2
        claim relative: E(sum(y - len(X) for y in X)) == 5 - E(len(X)^2)
    """)


def test_probabilities_that_are_not_polynomials():
    as_expected("""
        parameter p in (0, 1)
        let again(x) = len(x) >= 2 and x[len(x)] == x[1]
        X ~ sequential(bernoulli(exp(-p)), again, 200)
        claim second: P(len(X) == 2) == exp(-2*p) + (1 - exp(-p))^2
    """)


def test_waiting_under_a_rule_that_reads_the_last_draw():
    as_expected("""
        parameter p in (0, 1)
        let first(x) = x[len(x)] == 1
        let again(x) = len(x) >= 2 and x[len(x)] == x[1]
        X ~ sequential(bernoulli(p), first)
        Y ~ sequential(bernoulli(p), again)
        claim share: E(mean(X)) == -p*log(p)/(1 - p)
        claim entry: E(X[1]*len(X)) == p and E(len(X)) == 1/p
        claim back: E(len(Y)) == 3
    """)
