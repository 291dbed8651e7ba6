"""The theorems of decision theory, on random finite problems, beside brute force in plain fractions."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import as_expected, shown, verdict

quick = settings(max_examples=12, deadline=None, derandomize=True)


def laws(count, size, least=0):
    weights = st.lists(st.integers(least, 4), min_size=size, max_size=size).filter(sum)
    return st.lists(weights.map(lambda row: [Fraction(x, sum(row)) for x in row]), min_size=count, max_size=count)


def numbers(size, high=3):
    return st.lists(st.integers(0, high), min_size=size, max_size=size).map(tuple)


def table(name, rows):
    header = " ".join(str(n + 1) for n in range(len(rows[0])))
    return f"{name} ~ table\n    t {header}\n" + "".join(
        f"    {n + 1} {' '.join(map(str, row))}\n" for n, row in enumerate(rows)
    )


def model(rows):
    return f"parameter t in {{1..{len(rows)}}}\n" + table("X", rows)


def problem(rows, losses):
    return model(rows) + f"let L = {tuple(losses)}\nlet loss(a) = L[t][a]\n"


def risks(rows, losses, rule):
    return [sum(p * loss[a] for p, a in zip(row, rule, strict=True)) for row, loss in zip(rows, losses, strict=True)]


def bayes_risk(rows, losses, prior):
    return sum(
        min(
            sum(w * p * loss[a] for w, p, loss in zip(prior, column, losses, strict=True))
            for a in range(len(losses[0]))
        )
        for column in zip(*rows, strict=True)
    )


def garbled(rows, kernel):
    return [
        [sum(p * k for p, k in zip(row, column, strict=True)) for column in zip(*kernel, strict=True)] for row in rows
    ]


@quick
@given(laws(2, 3, least=1), laws(3, 2), st.lists(numbers(2), min_size=3, max_size=3))
def test_rao_blackwell_never_raises_a_convex_risk_and_lowers_a_strictly_convex_one_unless_it_changes_nothing(
    rows, noise, rule
):
    chances = ", ".join(f"{x + 1}: {row[0]}" for x, row in enumerate(noise))
    moves = any(0 < row[0] < 1 and own[0] != own[1] for row, own in zip(noise, rule, strict=True))
    as_expected(f"""{model(rows)}U ~ bernoulli({{{chances}}}[X])
let d = {tuple(rule)}[X][U + 1]
let square(a) = (a - t)^2
let absolute(a) = abs(a - t)
claim convex: risk(rao_blackwell(d, X), absolute) <= risk(d, absolute)
{"claim" if moves else "refute"} strict: dominates(rao_blackwell(d, X), d, square)
""")


@quick
@given(numbers(8))
def test_lehmann_scheffe(values):
    as_expected(f"""
        parameter p in (0, 1)
        Y ~ iid(bernoulli(p), 3)
        let d = {values}[1 + Y[1] + 2*Y[2] + 4*Y[3]]
        claim best: umvue(rao_blackwell(d, sum(Y)), Y)
        claim same: P(unbiased_estimator(E(d), Y) == rao_blackwell(d, sum(Y))) == 1
        claim only: umvue(d, Y) == (sup(Var(d) - Var(rao_blackwell(d, sum(Y)))) == 0)
    """)


@quick
@given(laws(2, 4), numbers(4, high=1))
def test_a_umvue_is_uncorrelated_with_each_estimator_of_zero(rows, values):
    as_expected(f"""{model(rows)}let d = {values}[X]
let zeros = estimators_of_zero(X)
claim same: umvue(d, X) == all(sup(abs(E(d*u[X]))) == 0 for u in zeros)
""")


@quick
@given(laws(3, 3), st.lists(numbers(3), min_size=3, max_size=3), laws(1, 3, least=1))
def test_a_bayes_rule_for_a_prior_of_full_support_is_admissible(rows, losses, priors):
    def average(rule):
        return sum(w * r for w, r in zip(priors[0], risks(rows, losses, rule), strict=True))

    best = tuple(a + 1 for a in min(product(range(3), repeat=3), key=average))
    prior = ", ".join(f"{n + 1}: {w}" for n, w in enumerate(priors[0]))
    assert verdict(problem(rows, losses) + f"claim c: admissible({best}[X], X, loss, {{1..3}})") == "proved"
    found = shown(problem(rows, losses) + f"show s: risk(bayes_rule(X, loss, {{{prior}}}, {{1..3}}), loss)")
    own = [shown(f"parameter t in {{1..3}}\nshow s: ({found}) where t == {n}") for n in (1, 2, 3)]
    assert sum(w * Fraction(r) for w, r in zip(priors[0], own, strict=True)) == bayes_risk(rows, losses, priors[0])


@quick
@given(laws(2, 3), st.lists(numbers(2), min_size=2, max_size=2), numbers(3, high=1))
def test_minimax_equals_maximin_and_admissibility_matches_the_risk_set(rows, losses, rule):
    points = [risks(rows, losses, own) for own in product(range(2), repeat=3)]
    # With two states the Bayes risk is a broken line, whose corners lie where two rules tie.
    slopes = ((b[1] - a[1], a[0] - a[1] - b[0] + b[1]) for a, b in product(points, repeat=2))
    corners = sorted({0, 1, *(top / bottom for top, bottom in slopes if bottom and 0 < top / bottom < 1)})
    maximin = max(bayes_risk(rows, losses, (w, 1 - w)) for w in corners)
    own = risks(rows, losses, rule)
    inner = [*corners[1:-1], Fraction(corners[1]) / 2]
    is_bayes = any(w * own[0] + (1 - w) * own[1] == bayes_risk(rows, losses, (w, 1 - w)) for w in inner)
    as_expected(f"""{problem(rows, losses)}let d = {rule}[X] + 1
claim value: minimax_risk(X, loss, {{1, 2}}) == {maximin}
{"claim" if max(own) == maximin else "refute"} least: minimax(d, X, loss, {{1, 2}})
{"claim" if is_bayes else "refute"} good: admissible(d, X, loss, {{1, 2}})
""")


@quick
@given(laws(3, 3), numbers(3, high=8))
def test_estimators_under_squared_error_on_a_finite_space_always_get_a_verdict(rows, halves):
    start = model(rows) + f"let loss(a) = (a - t)^2\nlet d = {halves}[X]/2\n"
    for notion in ("admissible", "minimax"):
        assert verdict(start + f"claim c: {notion}(d, X, loss, reals)") in ("proved", "refuted")


@quick
@given(laws(2, 4), numbers(4, high=2))
def test_neyman_pearson(rows, halves):
    null, alternative = rows
    room, best = sum(p * Fraction(x, 2) for p, x in zip(null, halves, strict=True)), 0
    for p, q in sorted(zip(null, alternative, strict=True), key=lambda pair: -pair[1] / pair[0] if pair[0] else -1000):
        share = min(1, room / p) if p else 1
        room, best = room - share * p, best + share * q
    is_best = best == sum(q * Fraction(x, 2) for q, x in zip(alternative, halves, strict=True))
    found = verdict(model(rows) + f"claim c: most_powerful({halves}[X]/2, X, t == 1, t == 2)")
    assert found == ("proved" if is_best else "refuted")


@quick
@given(laws(3, 3), laws(3, 3), st.lists(numbers(2), min_size=3, max_size=3))
def test_a_garbling_never_lowers_a_risk(rows, kernel, losses):
    as_expected(f"""{problem(rows, losses)}{table("Y", garbled(rows, kernel))}
claim garbles: more_informative(X, Y) and deficiency(X, Y) == 0
claim worse: minimax_risk(X, loss, {{1, 2}}) <= minimax_risk(Y, loss, {{1, 2}})
claim bound: minimax_risk(Y, loss, {{1, 2}}) - minimax_risk(X, loss, {{1, 2}}) <= 3*deficiency(Y, X)
claim zero: more_informative(Y, X) == (deficiency(Y, X) == 0)
""")


@quick
@given(laws(2, 3), laws(2, 3))
def test_on_two_states_blackwells_order_is_that_of_the_bayes_risks_of_testing(first, second):
    corners = {q / (p + q) for rows in (first, second) for p, q in zip(*rows, strict=True) if p + q}
    wrong = ((0, 1), (1, 0))
    gap = max(bayes_risk(first, wrong, (w, 1 - w)) - bayes_risk(second, wrong, (w, 1 - w)) for w in {0, *corners})
    start = model(first) + table("Y", second)
    assert verdict(start + "claim c: more_informative(X, Y)") == ("refuted" if gap else "proved")
    assert Fraction(shown(start + "show s: deficiency(X, Y)")) == gap


@quick
@given(laws(3, 3), laws(1, 3, least=1))
def test_proportional_likelihoods_give_the_same_posterior(rows, priors):
    joint = [w * row[0] for w, row in zip(priors[0], rows, strict=True)]
    assume(sum(joint))
    prior = "{" + ", ".join(f"{n + 1}: {w}" for n, w in enumerate(priors[0])) + "}"
    as_expected(f"""{model(rows)}{table("Y", [[row[0] / 3, 1 - row[0] / 3] for row in rows])}
claim same: posterior(t, X == 1, {prior}) == posterior(t, Y == 1, {prior})
claim value: posterior(t == 2, X == 1, {prior}) == {joint[1] / sum(joint)}
claim mass: marginal(X == 1, {prior}) == {sum(joint)}
""")


def test_large_comparisons_are_settled_by_projections_as_by_the_linear_program():
    def spread(count, size):
        weights = [[1 + (7 * i * i + 3 * j * j * i + 5 * j) % 11 for j in range(size)] for i in range(1, count + 1)]
        return [[Fraction(x, sum(row)) for x in row] for row in weights]

    rows = spread(6, 20)
    as_expected(f"""{model(rows)}{table("Y", garbled(rows, spread(20, 20)))}
claim garbles: more_informative(X, Y)
refute back: more_informative(Y, X)
claim measured: deficiency(Y, X) > 0
""")


@pytest.mark.parametrize("domain", ["(0, 1)", "[0, 1]", "[1/4, 1/2]"])
@pytest.mark.parametrize("size", [5, 40])
def test_estimators_from_many_trials_are_the_falling_factorials(domain, size):
    as_expected(f"""
        parameter p in {domain}
        X ~ binomial({size}, p)
        let cube = X*(X - 1)*(X - 2)/({size}*{size - 1}*{size - 2})
        claim found: P(unbiased_estimator(2 - 3*p^3, X) == 2 - 3*cube) == 1
        refute beyond: estimable(p^{size + 1}, X)
    """)


@pytest.mark.parametrize("size", [5, 40])
def test_a_target_with_a_kink_is_not_estimable(size):
    as_expected(f"parameter p in [0, 1]\nX ~ binomial({size}, p)\nrefute kink: estimable(abs(p - 1/2), X)")
