from fractions import Fraction
from itertools import combinations, product
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import as_expected, forged, rejection, result, shown, statement, verdict
from tables import GRID, lookup, statistics, tables

from lpsym.engine.evaluation.compiler import meaning_of
from lpsym.engine.meanings import MEANINGS
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import apply, numeral
from lpsym.statements.vocabulary import FORMS, WORDS


@given(tables(), st.data())
def test_expectations_are_sums_over_outcomes(table, data):
    values, row = data.draw(statistics(table, 5)), data.draw(st.integers(0, 2))
    chances = [column[row] for column in table.columns]
    mean = sum(chance * value for chance, value in zip(chances, values, strict=True))
    variance = sum(chance * (value - mean) ** 2 for chance, value in zip(chances, values, strict=True))
    tail = sum(chance for chance, value in zip(chances, values, strict=True) if value > 2)
    model, t = f"{table!r}\nlet T = {lookup(values)}[X]\n", GRID[row] if table.polynomial else row
    # `where` pins the variable after the formulas are made, and `;` before.
    as_expected(
        f"{model}claim a: (E(T) == {mean} and Var(T) == {variance} and P(T > 2) == {tail}; t = {t})\n"
        f"claim b: t != {t} or E(T) == {mean}\n"
        f"claim c: ({shown(model + 'show s: Var(T)')}) == {variance} where t == {t}\n"
        f"refute d: E(T) == {mean} + 1e-40\n"
    )


@given(st.lists(st.fractions(-3, 3, max_denominator=5), min_size=1, max_size=40), st.fractions(0, 1, max_denominator=9))
def test_the_product_tree_is_the_plain_sum(estimates, p):
    n = len(estimates) - 1
    risk = sum(comb(n, k) * p**k * (1 - p) ** (n - k) * (d - p) ** 2 for k, d in enumerate(estimates))
    model = f"parameter p in [0, 1]\nX ~ binomial({n}, p)\nlet d = {lookup(estimates)}\n"
    formula = shown(model + "show r: E((d[X + 1] - p)^2)")
    as_expected(f"{model}claim c: ({formula}; p = {p}) == {risk} and E((d[X + 1] - p)^2; p = {p}) == {risk}")


@given(st.integers(1, 7), st.data())
def test_sampling_distributions_count_their_samples(size, data):
    marked, drawn = data.draw(st.integers(0, size)), data.draw(st.integers(0, size))
    hits = [sum(x <= marked for x in sample) for sample in combinations(range(1, size + 1), drawn)]
    square = Fraction(sum(k * k for k in hits), len(hits))
    as_expected(f"""
        H ~ hypergeometric({size}, {marked}, {drawn})
        S ~ subsets({{1..{size}}}, {drawn})
        claim c: E(H^2) == {square} and E(sum(i <= {marked} for i in S)^2) == {square}
    """)


def test_a_multinomial_counts_its_draws():
    chances = [Fraction(1, 6), Fraction(1, 3), Fraction(1, 2)]
    paths = product(range(3), repeat=4)
    value = sum(
        chances[a] * chances[b] * chances[c] * chances[d] * (a, b, c, d).count(0) * (a + b + c + d)
        for a, b, c, d in paths
    )
    as_expected(f"M ~ multinomial(4, (1/6, 1/3, 1/2))\nclaim c: E(M[1]*(M[2] + 2*M[3])) == {value}")


def test_what_is_shared_and_what_is_copied():
    as_expected("""
        N ~ uniform({1, 2})
        K ~ binomial(N, 1/2)
        Shared ~ iid(binomial(N, 1), 2)
        Copied ~ iid(N, 2)
        Twice ~ iid(K, 2)
        Large ~ given(N, K == 2)
        claim shared: P(Shared[1] == Shared[2] and Shared[1] == N) == 1
        claim copied: P(Copied[1] == Copied[2]) == 1/2 and independent(Copied, N)
        claim with_parents: independent(Twice[1], Twice[2])
        claim conditioned: P(Large == 2) == 1 and independent(Large, K)
        claim inner_draw: E(N - E(N)) == 0 and Var(E(N)) == 0
    """)


def test_settings_go_through_names_and_the_innermost_wins():
    as_expected("""
        parameter p in [0, 1]
        constant n in {1..5}
        X ~ binomial(n, p)
        let mean_of = E(X)
        let at_half(k) = P(X == k; p = 1/2)
        let same(x) = (x; p = 0)
        claim through: (mean_of; n = 3, p = 1/3) == 1
        claim innermost: ((mean_of; p = 1); p = 0) == n
        claim functions_get_values: same(p) == p
        claim reflected: E(X; p = 1 - p) == n - E(X)
        claim statistic: E(at_half(X); n = 1) == 1/2
        claim binds: (sup(mean_of) - mean_of; p = 0) == n
        claim narrows: sup(mean_of) == n/4 where p <= 1/4
    """)


def test_domains_can_depend_on_earlier_names():
    as_expected("""
        constant n in {1..6}
        parameter k in {0..n}
        constant c in (0, 1)
        parameter p in [0, c]
        claim within: k <= n and p < 1
        claim greatest: sup(k) == n and sup(p*(2*c - p)) == c^2
        refute reaches: p < c
    """)


def test_what_is_not_taken_need_not_be_defined():
    as_expected("""
        parameter p in [0, 1]
        X ~ bernoulli(p)
        claim branch: (if p == 0 then 1 else p/p) == 1
        claim guard: p == 0 or 1/p >= 1
        claim impossible_outcome: E(if X == 1 then 1/p else 0) == (p > 0)
        claim guarded_condition: p > 1/3 where p > 0 and 1/p < 3
    """)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("1/p > 5", "division by zero is undefined at p = 0"),
        ("p > 2 and 1/0 > 0 or 0/(2*p - 1) == 1", "division by zero is undefined at p = 1/2"),
        ("1/(2*p^2 - 1) != 0", "at p = sqrt(2)/2"),
        ("E(X | X == 3) == 3", "the condition has probability zero"),
        ("P(X) <= 1", "a condition is needed"),
        ("P(X == 1; p = 2) == 1", "p = 2 is outside its domain"),
        ("sqrt(p - 1/2) >= 0", "the square root of a negative number"),
        ("(1, 2)[0] == 1", "no entry 0"),
        ('"a" < "b"', "a finite number is needed"),
        ("E((X; p = 1/2) + 1) == 1", "would not draw again"),
        ("sup(p | p > 1) == 0", "no value of p is left"),
    ],
)
def test_an_undefined_value_anywhere_leaves_no_verdict(claim, reason):
    found = result(f"parameter p in [0, 1]\nX ~ binomial(2, p)\nclaim c: {claim}")
    assert found.verdict == "error" and reason in found.reason


def test_an_unrelated_assumption_must_leave_a_value():
    assert verdict("parameter p, q in [0, 1]\nassume q > 2\nclaim c: p >= 0") == "error"


def test_a_distribution_is_checked_under_assume_but_not_under_where():
    model = "parameter p in [0, 1]\nX ~ {0: 1 - 2*p, 1: 2*p}\n"
    assert verdict(model + "claim c: E(X) == 2*p where p < 1/2") == "error"
    assert verdict(model + "assume p <= 1/2\nclaim c: E(X) == 2*p") == "proved"
    assert verdict(model + "assume p <= 1/2\nclaim c: E(X; p = 1) == 2") == "error"


def test_a_refutation_names_the_member_that_fails():
    found = result("let small(k) = k^2 < 9\nclaim c: all(small(k) for k in {1..4})")
    assert (str(found.witness["k"]), *map(str, found.sides)) == ("3", "9", "9")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("P(X == 9)", "220*p^9*(1 - p)^3"),
        ("abs(p - 1/2)", "if p in [0, 1/2] then (1 - 2*p)/2 else (-1 + 2*p)/2"),
        ("sup(p - p^3)", "2*sqrt(3)/9"),
        ("minimal_statistic(X >= 3)", "{false: 1, true: 2}"),
    ],
)
def test_values_are_written_in_the_language(expression, value):
    assert shown(f"parameter p in [0, 1]\nX ~ binomial(12, p)\nshow s: {expression}") == value


@pytest.mark.parametrize(
    "text",
    [
        "let a0 = 7\n" + "".join(f"let a{k + 1} = a{k}*a{k}\n" for k in range(60)) + "claim c: a60 > 0",
        "let f0(x) = x + 1/x\n"
        + "".join(f"let f{k + 1}(x) = f{k}(f{k}(x))\n" for k in range(6))
        + "claim c: f6(2) > 0",
        "".join(f"{name} ~ uniform({{1..2000}})\n" for name in "XYZ") + "claim c: P(mod(X*Y*Z, 7) == 1) > 0",
    ],
    ids=["names", "calls", "joint outcomes"],
)
def test_a_short_file_cannot_get_past_the_limits(text):
    assert result(text).reason.startswith("too large")


def test_every_word_but_evidence_has_a_value():
    assert WORDS.keys() - MEANINGS.keys() == {"Ev", "sometimes"}
    assert MEANINGS.keys() <= FORMS.keys()
    assert all(callable(meaning_of(word)) for word in MEANINGS)


def test_a_pair_is_never_mistaken_for_an_open_interval():
    opened = ["interval", "()", "0", "1"]
    data = forged("claim c: true", claim=["in", "1/2", ["if", ["true"], opened, opened]])
    assert "(0, 1) is an open interval only after `in`" in rejection(data)
    with pytest.raises(InvalidInput, match=r"write \{0, 1\} or \[0, 1\]"):
        apply("uniform", apply("entries", numeral(0), numeral(1)))


def test_a_comprehension_on_its_own_is_written_as_a_tuple():
    each = statement("show s: sum(k for k in {1, 2})").term.args[0]
    assert str(apply("count", each, numeral(1))) == "count(tuple(k for k in {1, 2}), 1)"
