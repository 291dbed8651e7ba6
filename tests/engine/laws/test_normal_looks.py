"""Group-sequential normal designs, against a recursion in floats on Gauss-Legendre nodes."""

import math
from itertools import accumulate, pairwise

import numpy as np
import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, result, statement, verdicts

from lpsym.engine.checker import Checker
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.numbers.symbolic import NEGATIVE, POSITIVE, ball, derivative
from lpsym.engine.numbers.walk_densities import moment_below
from lpsym.engine.search.advisor import advise

NODES, WEIGHTS = np.polynomial.legendre.leggauss(24)


def by_quadrature(sizes, drift, going_on, payoff, breaks):
    """E payoff(look, total) at the look that stops. going_on(look, total) changes only at that look's breaks."""
    places, masses, found = np.zeros(1), np.ones(1), 0.0
    for look, (before, size) in enumerate(pairwise([0, *sizes])):
        low, high = drift * size - 9 * size**0.5, drift * size + 9 * size**0.5
        cuts = np.union1d(
            np.linspace(low, high, 4 * round((size / min(np.diff([0, *sizes]))) ** 0.5) + 4), breaks[look]
        )
        halves = np.diff(cuts)[:, None] / 2
        totals, step = (cuts[:-1, None] + halves * (1 + NODES)).ravel(), size - before
        kernel = np.exp(-((totals[:, None] - places - drift * step) ** 2) / (2 * step)) / (2 * np.pi * step) ** 0.5
        masses = kernel @ masses * (halves * WEIGHTS).ravel()
        stays = going_on(look, totals) & (size < sizes[-1])
        found += np.sum((masses * payoff(look, totals))[~stays])
        places, masses = totals[stays], masses[stays]
    return found


def enclosure(text):
    found = result(text)
    assert found.verdict == "shown", found.reason
    low, high = map(float, found.value.bounds)
    assert high - low <= 1e-10 * max(abs(low), 1e-20)
    return (low + high) / 2


def tenths(low, high, **sizes):
    return st.lists(st.integers(low, high).map(lambda n: n / 10), **sizes)


@st.composite
def designs(draw):
    sizes = list(accumulate(draw(st.lists(st.integers(1, 9), min_size=2, max_size=5))))
    count = {"min_size": len(sizes), "max_size": len(sizes)}
    lower, upper = draw(tenths(-15, 12, **count)), draw(tenths(13, 35, **count))
    return sizes, lower, upper, draw(st.integers(-5, 8)) / 10, draw(st.booleans())


def declared(sizes, lower, upper, is_two_sided):
    """With two sides, the lower boundary is an inner wedge."""
    return f"""
parameter drift in reals
constant c in (0, oo)
let n = {tuple(sizes)}
let added = {tuple(b - a for a, b in pairwise([0, *sizes]))}
let next(x) = normal(drift*added[len(x) + 1], added[len(x) + 1])
let z(x) = {"abs" * is_two_sided}(sum(x)/sqrt(n[len(x)]))
let wins(x) = z(x) >= c*{tuple(upper)}[len(x)]
let over(x) = wins(x) or z(x) <= {tuple(lower)}[len(x)]
X ~ sequential(next, over, {len(sizes)})
"""


@given(designs())
@settings(max_examples=12, derandomize=True, deadline=None)
def test_random_designs_agree_with_quadrature(design):
    sizes, lower, upper, drift, is_two_sided = design

    def z(look, total):
        return (abs(total) if is_two_sided else total) / sizes[look] ** 0.5

    breaks = [[s * b * n**0.5 for b in ends for s in (1, -1)] for n, *ends in zip(sizes, lower, upper, strict=True)]
    payoffs = {
        "P(wins(X)": lambda look, total: z(look, total) >= upper[look],
        "E(n[len(X)]": lambda look, total: sizes[look],
        "E(1 + sum(X)^2*wins(X)/len(X)": lambda look, total: (
            1 + total**2 * (z(look, total) >= upper[look]) / (look + 1)
        ),
    }
    for text, payoff in payoffs.items():
        expected = by_quadrature(sizes, drift, lambda k, s: (lower[k] < z(k, s)) & (z(k, s) < upper[k]), payoff, breaks)
        found = enclosure(declared(sizes, lower, upper, is_two_sided) + f"show x: {text}; drift = {drift}, c = 1)")
        assert found == pytest.approx(expected, rel=1e-10, abs=1e-13)


def test_twenty_five_one_sided_looks():
    sizes = list(range(1, 26))
    breaks = [[2.5 * n**0.5] for n in sizes]
    expected = by_quadrature(sizes, 0.25, lambda k, s: s < breaks[k][0], lambda k, s: k + 1, breaks)
    text = "let f(x) = sum(x) >= 2.5*sqrt(len(x))\nX ~ sequential(normal(1/4, 1), f, 25)\nshow size: E(len(X))"
    assert enclosure(text) == pytest.approx(expected, rel=1e-10)


def test_twenty_five_unequal_looks_have_ten_digits_of_power_size_and_constant():
    sizes = list(accumulate([3, 5, 4, 7, 6] * 5))
    model = declared(sizes, [-1] * 25, [1] * 25, is_two_sided=True)

    def mean(c, drift, payoff):
        breaks = [[-c * n**0.5, c * n**0.5] for n in sizes]
        return by_quadrature(sizes, drift, lambda k, s: abs(s) < breaks[k][1], payoff, breaks)

    def power(c, drift):
        return mean(c, drift, lambda k, s: abs(s) >= c * sizes[k] ** 0.5)

    assert enclosure(model + "show x: P(wins(X); c = 2.7, drift = .3)") == pytest.approx(power(2.7, 0.3), rel=1e-10)
    size = enclosure(model + "show x: E(n[len(X)]; c = 2.7, drift = .3)")
    assert size == pytest.approx(mean(2.7, 0.3, lambda k, s: sizes[k]), rel=1e-10)
    constant = enclosure(model + "show x: root(P(wins(X); c = t, drift = 0) - .05, t, 2, 3)")
    assert power(constant, 0) == pytest.approx(0.05, rel=1e-10)


@pytest.mark.parametrize("bits", [8, 24, 52, 128])
def test_enclosures_hold_sparre_andersens_probability(bits):
    """A symmetric walk stays negative for n steps with probability choose(2n, n)/4^n."""
    with ctx.workprec(200):
        found = moment_below([arb(n) for n in range(1, 8)], [[arb("-inf"), arb(0)]] * 6, arb(0), 0, bits)
        assert found.contains(arb(fmpq(math.comb(14, 7), 4**7))) and found.rad() < 2 ** (6 - bits)


def test_a_coarse_enclosure_holds_every_design_within_its_balls():
    def design(spread, shift):
        times = [arb(n + shift, spread) for n in (1, 2, 30)]
        return times, [[arb(-1 - shift, spread), arb(2 + shift, spread)]] * 2, arb(1 + shift, spread)

    for power in (0, 3):
        for spread, bits in ((0, 8), (2**-6, 52)):
            assert moment_below(*design(spread, 0), power, bits).contains(moment_below(*design(0, spread), power, 52))


@pytest.mark.parametrize("is_two_sided", [False, True])
@pytest.mark.parametrize("quantity", ["P(wins(X); drift = .2)", "P(wins(X); c = 1)", "E(len(X); c = 1)"])
def test_slopes_and_wide_balls_hold_the_values_within(quantity, is_two_sided):
    model = declared([2, 3, 7], [0.3, 0.8, 1.0], [2.6, 2.2, 2.0], is_two_sided)
    shown = statement(model + f"show x: {quantity} where .9 < c < 1.3 and 0 < drift < 1.3")
    space = Checker(advise).space(shown, shown.term)
    (value,) = space.cases(lambda case: evaluate(case, shown.term))
    (variable,) = value.symbols[0].variables
    slope, step = derivative(value, variable), 2**-12
    with ctx.workprec(128):
        wide = {variable: arb(1.125, 0.125)}
        for x in (1 + step, 1.0625, 1.125, 1.25 - step):
            before, here, after = (ball(value, {variable: arb(x + shift)}) for shift in (-step, 0, step))
            secant = (after - before) / (2 * step)
            assert ball(value, wide).contains(here) and ball(slope, wide).contains(secant)
            assert abs(ball(slope, {variable: arb(x)}) - secant) < 1e-4
            assert slope.symbols[0].signs & (POSITIVE if secant > 0 else NEGATIVE)


SPELLINGS = {
    "squares": "let f(x) = sum(x)^2 >= 4*len(x)\nX ~ sequential(normal(0, 1), f, 3)\nshow x: P(f(X))",
    "p-values": "let f(x) = 2*(1 - Phi(abs(mean(x))*sqrt(len(x))/3)) <= 2*Phi(-2)\n"
    "X ~ sequential(normal(0, 9), f, 3)\nshow x: P(f(X))",
    "process": "let d(s) = normal(5, 1)\nlet u(s, y) = (s[1] + 1, s[2] + y - 5)\n"
    "let f(s) = not (-2 < s[2]/sqrt(s[1]) < 2)\nX ~ process((0, 0), d, u, f, 3)\nshow x: P(f(state(X)))",
    "every fourth draw": "let f(x) = mod(len(x), 4) == 0 and abs(sum(x)) > 2*sqrt(len(x))\n"
    "X ~ sequential(normal(0, 1), f, 12)\nshow x: P(f(X))",
    "maximum": "X ~ iid(normal(0, 1), 3)\nshow x: P(2 < max(abs(sum(X[i] for i in {1..k}))/sqrt(k) for k in {1..3}))",
    "two arms": "A ~ iid(normal(7, 1), 3)\nB ~ iid(normal(7, 3), 3)\n"
    "show x: 1 - P(all(abs(sum(A[i] - B[i] for i in {1..k})) < 4*sqrt(k) for k in {1..3}))",
    "increments": "A ~ normal(0, 1)\nB ~ normal(0, 4)\nC ~ normal(0, 1)\n"
    "show x: P(abs(A) > 2 or abs(B/2 - A) > sqrt(8) or abs(2*A - B + 2*C) > 4*sqrt(3))",
    "z-scores": "A ~ normal(0, 1)\nB ~ normal(A*sqrt(1/2), 1/2)\nC ~ normal(B*sqrt(2/3), 1/3)\n"
    "show x: P(max(abs(A), abs(B), abs(C)) > 2)",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_of_one_design(text):
    breaks = [[-2 * n**0.5, 2 * n**0.5] for n in (1, 2, 3)]
    expected = by_quadrature(
        [1, 2, 3], 0, lambda k, s: abs(s) < breaks[k][1], lambda k, s: abs(s) > breaks[k][1], breaks
    )
    assert enclosure(text) == pytest.approx(expected, rel=1e-10)


POCOCK = """
parameter drift in reals
constant c in (0, oo)
let crosses(x) = abs(sum(x)) >= c*sqrt(len(x))
X ~ sequential(normal(drift, 1), crosses, 3)
"""


def test_identities_are_exact():
    as_expected(
        POCOCK
        + """
claim total:    sum(P(len(X) == k) for k in {1..3}) == 1
claim wald:     E(sum(X)) == drift*E(len(X))
claim mirror:   P(crosses(X); drift = 1, c = 2) == P(crosses(X); drift = -1, c = 2)
claim level:    P(crosses(X); drift = 0, c = root(P(crosses(X); drift = 0, c = t) - .05, t, 2, 3)) == .05
"""
    )


def test_faults_and_false_claims():
    found = verdicts(
        POCOCK
        + """
claim too_low:   P(crosses(X); drift = 0) < .05 where c >= 2.289
claim enough:    P(crosses(X); drift = 0) < .05 where c >= 2.290
claim dips:      P(crosses(X); c = 2.29) >= .05 where -1 <= drift <= 2
claim two_roots: root(P(crosses(X); c = 2, drift = t) - .8, t, -3, 4) > 0
claim no_root:   root(P(crosses(X); c = t, drift = 0) - .05, t, 3, 4) > 0
claim no_entry:  P(X[3] > 0; c = 2, drift = 0) > 0
claim no_log:    E(log(sum(X)); c = 2, drift = 0) > 0
"""
    )
    assert list(found.values())[:5] == ["refuted", "proved", "refuted", "error", "error"]
    assert found["no_entry"] == "error" and found["no_log"] in ("error", "undecided")


def test_statistics_that_are_no_markov_chain_are_not_taken_for_one():
    """These have correlations 1/2, and so probability 1/4. A chain would have 1/4 between the first and the last."""
    text = "Z ~ iid(normal(0, 1), 4)\nclaim x: P(Z[1] > Z[2] and Z[1] > Z[3] and Z[1] > Z[4]) ~= .250"
    assert result(text).verdict in ("proved", "undecided")
