"""Tables and sweeps, against one outcome and one piece at a time, and against sums in plain fractions."""

import math
import random
from fractions import Fraction
from functools import cache
from statistics import NormalDist

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import result, statement
from two_counts import PROBABILITIES, TWO_COUNTS, on_two_counts

from lpsym.engine.arguments import tabulating
from lpsym.engine.tabulation import pruning
from lpsym.engine.tabulation.binomials import ChanceRange
from lpsym.engine.tabulation.bounds import Bounds
from lpsym.judge.decide import Judge
from lpsym.statements import terms


@pytest.fixture
def both_ways(monkeypatch):
    """What a function gives with tables and sweeps at every size, and with none."""

    def run(function):
        found = []
        for least in (0, math.inf):
            # A closed term keeps its value, which the second way would only read back.
            for term in list(terms._interned.values()):
                term.compiled = None
            monkeypatch.setattr(tabulating, "_FEW_OUTCOMES", least)
            monkeypatch.setattr(tabulating, "_FEW_IF_NESTED", least)
            monkeypatch.setattr(pruning, "_LEAST_TRIALS", least)
            found.append(function())
        return found

    return run


def shown(text):
    found = Judge().show(statement(text))
    return found.verdict, str(found.value)


def verdict(text):
    return Judge().propose(statement(text)).verdict


def test_random_events_have_the_same_probabilities(both_ways):
    for seed in range(40):
        event = on_two_counts(random.Random(seed), "c", 3)
        text = f"{TWO_COUNTS}{PROBABILITIES}show it: P({event}; p = 1/3)"
        tabulated, listed = both_ways(lambda text=text: shown(text))
        assert tabulated == listed, event


ONE_COUNT = """
parameter p in (0, 1)
X ~ binomial(5, p)
let nearer(k) = min(P(X >= k), cdf(X, k))
let blaker(k) = P(nearer(X) <= nearer(k))
let mass(k) = choose(5, k)*p^k*(1 - p)^(5 - k)
let sterne(k) = sum(mass(j) for j in {0..5} if mass(j) <= mass(k))
let around(k) = [k/5 - 1/4, k/5 + 1/4)
"""


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("P(blaker(X) > .1) >= .9", "proved"),
        ("P(sterne(X) > .1) >= .9", "proved"),
        ("P(p in around(X)) > 0 and P(p in around(X)) != P(X == 1) + P(X == 2) + P(X == 3)", "refuted"),
        ("P(abs(X/5 - p) <= .1) < .6 where .1 <= p <= .9", "refuted"),
        ("inf(P(abs(X/5 - p) <= .2) | .3 <= p <= .7) == 3456/15625 + 1/1000", "refuted"),
        ("P(1/(X/5 - p) > 0) > 2", "error"),
    ],
)
def test_a_sweep_gives_the_same_verdict(both_ways, claim, expected):
    assert both_ways(lambda: verdict(f"{ONE_COUNT}claim it: {claim}")) == [expected, expected]


@pytest.mark.parametrize("extreme", ["inf(P(p in around(X)))", "sup(P(abs(X/5 - p) <= .1) | .2 < p < .8)"])
def test_a_sweep_gives_the_same_extreme(both_ways, extreme):
    swept, cut = both_ways(lambda: shown(f"{ONE_COUNT}show it: {extreme}"))
    assert swept == cut and cut[0] == "shown"


@pytest.mark.parametrize(
    ("event", "region"),
    [
        ("X/30 in I", "[p - 1/4, p + 1/4]"),
        ("X/30 in I[1]", "([p - 1/4, p + 1/4], 0)"),
        ("any(X/30 <= t + 1/4 for t in I)", "{p, 0}"),
    ],
)
def test_an_argument_that_holds_the_parameter_is_read_again_on_each_piece(event, region):
    model = f"""
        parameter p in (.02, .1)
        X ~ binomial(30, p)
        let cover(I) = P(2*({event}) > choose(X, X))
        """
    assert verdict(f"{model}claim it: cover({region}) == P(X <= 8)") == "refuted"
    assert verdict(f"{model}claim it: cover({region}) == P(X/30 <= p + 1/4)") == "proved"


def test_what_is_found_from_a_column_of_zeros_is_not_reused_in_a_longer_table():
    model = """
        A ~ binomial(30, 1/2)
        B ~ binomial(60, 1/2)
        let never(k) = P(A > 30 and A > k)
        let is_outside(z) = (z > 0 and z < 3) + 1 == 1
        """
    assert verdict(f"{model}claim it: P(is_outside(never(A))) + P(is_outside(never(B))) == 2") == "proved"


def mass(k, n, p):
    return math.comb(n, k) * p**k * (1 - p) ** (n - k)


def fisher(n1, n2):
    def ways(k, m):
        return math.comb(n1, k) * math.comb(n2, m - k) if k <= m else 0

    return cache(lambda a, b: Fraction(sum(ways(k, a + b) for k in range(a, n1 + 1)), math.comb(n1 + n2, a + b)))


def barnard(n1, n2):
    def minus_z_squared(a, b):
        gap = a * n2 - b * n1
        return gap and Fraction(-gap * abs(gap), (a + b) * (n1 + n2 - a - b))

    return cache(minus_z_squared)


@settings(max_examples=4)
@given(st.integers(4, 8), st.integers(5, 7), st.sampled_from([("boschloo", fisher), ("barnard", barnard)]))
def test_unconditional_power_is_that_of_a_search_on_a_grid(n1, n2, test):
    order, tables = test[1](n1, n2), [(a, b) for a in range(n1 + 1) for b in range(n2 + 1)]
    sizes, region = [0.0] * 101, []
    for level in sorted({order(*table) for table in tables}):
        tied = [table for table in tables if order(*table) == level]
        sizes = [x + sum(mass(a, n1, n / 100) * mass(b, n2, n / 100) for a, b in tied) for n, x in enumerate(sizes)]
        region += tied if max(sizes) <= 0.07 else []
    power = sum(mass(a, n1, Fraction(3, 4)) * mass(b, n2, Fraction(1, 5)) for a, b in region)
    model = f"use exact_tests\nA ~ binomial({n1}, 3/4)\nB ~ binomial({n2}, 1/5)\n"
    assert verdict(f"{model}claim it: P({test[0]}_greater(A, {n1}, B, {n2}) <= .07) == {power}") == "proved"


def test_a_p_value_that_ties_with_the_level_is_settled_exactly():
    model = "use exact_tests\nA ~ binomial(5, 1/2)\nB ~ binomial(5, 1/2)\nlet own = boschloo_greater(A, 5, B, 5)\n"
    assert verdict(f"{model}claim it: P(own <= 1/1024) == 1/1024 and P(own < 1/1024) == 0") == "proved"


def test_the_kernel_checks_the_power_of_fishers_test():
    p_value = fisher(20, 17)
    rejected = [(a, b) for a in range(21) for b in range(18) if p_value(a, b) <= Fraction(1, 20)]
    power = sum(mass(a, 20, Fraction(3, 4)) * mass(b, 17, Fraction(1, 5)) for a, b in rejected)
    model = "use exact_tests\nA ~ binomial(20, 3/4)\nB ~ binomial(17, 1/5)\n"
    found = result(f"{model}claim it: P(fisher_greater(A, 20, B, 17) <= .05) == {power}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


@given(st.integers(1, 40), st.floats(0, 1), st.floats(0, 0.05), st.floats(0, 1), st.randoms(use_true_random=False))
def test_bounds_hold_all_along_an_interval(trials, low, width, share, chance):
    high = min(1.0, low + width)
    within, event = ChanceRange(trials, Bounds([low], [high]), trials), chance.sample(range(trials + 1), trials // 2)
    at_ends = [[sum(masses[k] for k in event) / whole] for masses, whole in within.ends]
    bounds, p = within.between(at_ends, at_ends), Fraction(min(high, low + share * (high - low)))
    assert bounds.low[0] <= sum(mass(k, trials, p) for k in event) <= bounds.high[0]


def test_the_worst_coverage_is_that_just_outside_an_end():
    n, z = 70, NormalDist().inv_cdf(0.975)
    centres = [(x + z * z / 2) / (n + z * z) for x in range(n + 1)]
    intervals = [(c - (half := z * math.sqrt(c * (1 - c) / (n + z * z))), c + half) for c in centres]
    points = [p for low, high in intervals for p in (low - 1e-13, high + 1e-13) if 0 < p < 1]
    worst = min(sum(mass(x, n, p) for x, (low, high) in enumerate(intervals) if low <= p <= high) for p in points)
    model = f"use intervals\nparameter p in (0, 1)\nX ~ binomial({n}, p)\n"
    assert verdict(f"{model}claim it: inf(P(p in agresti_coull_interval(X, {n}, .05))) ~= {worst:.9f}") == "proved"


def test_a_supremum_at_a_root_of_high_degree_is_given_by_its_digits():
    found = Judge().show(statement("use exact_tests\nshow it: boschloo_greater(45, 80, 30, 75)")).value
    assert found.exact is None and found.bounds[0][:25] == found.bounds[1][:25]


def test_a_long_coverage_is_not_written_out_as_a_value():
    found = Judge().propose(statement("parameter p in (0, 1)\nX ~ binomial(30, p)\nclaim it: P(X/30 <= p) > 0"))
    assert (found.verdict, found.value) == ("proved", None)
