from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from support import as_expected, result, shown, verdict
from tables import (
    as_statistic,
    is_ancillary,
    is_sufficient,
    levels,
    lookup,
    partitions,
    refines,
    statistics,
    tables,
)


def holds(table, claim, *values):
    lets = "".join(f"let {name} = {lookup(own)}[X]\n" for name, own in zip("TA", values, strict=False))
    found = verdict(f"{table!r}\n{lets}claim c: {claim}")
    assert found in ("proved", "refuted")
    return found == "proved"


@given(tables(), st.data())
def test_sufficiency_is_the_definition(table, data):
    values = data.draw(statistics(table))
    assert holds(table, "sufficient(T, X)", values) == is_sufficient(table, values)


@given(tables(most=3), st.data())
def test_minimal_sufficiency_is_being_coarsest(table, data):
    good = [own for own in partitions(table.possible) if is_sufficient(table, as_statistic(table, own))]
    chosen = data.draw(st.sampled_from(good))
    assert holds(table, "minimal_sufficient(T, X)", as_statistic(table, chosen)) == all(
        refines(x, chosen) for x in good
    )
    assert holds(table, "minimal_sufficient(minimal_statistic(X), X)")


@given(tables(), st.data())
def test_ancillarity_and_independence_are_the_definitions(table, data):
    first, second = data.draw(statistics(table, 1)), data.draw(statistics(table, 1))
    assert holds(table, "ancillary(T)", first) == is_ancillary(table, first)
    factorises = all(
        table.chance(set(a) & set(b)) == [x * y for x, y in zip(table.chance(a), table.chance(b), strict=True)]
        for a in levels(table, first)
        for b in levels(table, second)
    )
    assert holds(table, "independent(T, A)", first, second) == factorises


@given(tables(), st.data())
def test_completeness_is_full_rank(table, data):
    values = data.draw(statistics(table))
    margins = [table.chance(level) for level in levels(table, values)]
    assert holds(table, "complete(T)", values) == (sympy.Matrix(margins).rank() == len(margins))


@given(tables(most=3), st.data())
def test_maximal_ancillaries_are_those_among_all_partitions(table, data):
    ancillary = [own for own in partitions(table.possible) if is_ancillary(table, as_statistic(table, own))]
    maximal = [own for own in ancillary if not any(len(x) > len(own) and refines(x, own) for x in ancillary)]
    assert shown(f"{table!r}\nshow s: len(maximal_ancillaries(X))") == str(len(maximal))
    chosen = data.draw(st.sampled_from(ancillary))
    assert holds(table, "maximal_ancillary(T, X)", as_statistic(table, chosen)) == (chosen in maximal)


@given(tables(most=3), st.data())
def test_basu(table, data):
    ancillary = [own for own in partitions(table.possible) if is_ancillary(table, as_statistic(table, own))]
    chosen = as_statistic(table, data.draw(st.sampled_from(ancillary)))
    assert holds(table, "not complete(minimal_statistic(X)) or independent(minimal_statistic(X), T)", chosen)


@given(st.lists(st.integers(0, 2), min_size=5, max_size=5), st.integers(1, 4))
def test_lumped_paths_agree_with_listed_ones(weights, position):
    model = f"""
        parameter p in [0, 1]
        Y ~ iid(bernoulli(p), 4)
        let w = {tuple(weights)}
        let T = sum(w[i]*Y[i] for i in {{1..4}}) + w[5]*Y[{position}]
    """
    for notion in ("sufficient", "minimal_sufficient"):
        assert verdict(f"{model}    claim c: {notion}(T, Y)") == verdict(f"{model}    claim c: {notion}(T, tuple(Y))")


def test_a_special_value_of_a_constant_is_found():
    model = """
        parameter p in (0, 1)
        constant c in [0, 1]
        X ~ {1: p/2, 2: (c*p + (1 - c)*p^2)/2, 3: 1 - p/2 - (c*p + (1 - c)*p^2)/2}
    """
    assert result(model + "    claim c: minimal_sufficient(X, X)").witness["c"].text == "1"
    as_expected(
        model
        + """
        claim apart: minimal_sufficient(X, X) where c < 1
        claim merged: sufficient(X == 3, X) where c == 1
        claim not_merged: not sufficient(X == 3, X) where c < 1
        claim full_rank: complete(X) where c < 1
        refute loses_rank: complete(X)
        """
    )


def test_where_narrows_the_parameter_space_of_a_notion():
    as_expected("""
        parameter p in [0, 1]
        X ~ binomial(3, p)
        refute wide: ancillary(X)
        claim point: ancillary(X) where p == 1/2
        claim mirror: ancillary(abs(X - 3/2)) where p in {1/3, 2/3}
        claim ends: sufficient(X >= 2, X) where p in {0, 1}
        claim whole: complete(X)
        refute two_points: complete(X) where p in {1/3, 2/3}
    """)


def test_a_location_family():
    as_expected("""
        parameter t in (-oo, oo)
        X ~ iid({t - 1: 1/2, t + 1: 1/2}, 2)
        claim ends: sufficient((min(X), max(X)), X)
        refute centre: sufficient(mean(X), X)
        claim far_apart: sufficient(mean(X), X) where 0 <= t < 1
        refute one_draw: ancillary(X[1])
        claim draws: independent(X[1], X[2])
        refute gap: independent(mean(X), abs(X[1] - X[2]))
    """)


def test_countable_experiments():
    as_expected("""
        parameter p in (0, 1)
        G ~ geometric(p)
        X ~ binomial(12, p)
        Y ~ negative_binomial(3, 1 - p)
        M ~ mixture((1/2, X), (1/2, Y))
        claim birnbaums: sufficient(if M == (2, 9) then (1, 9) else M, M)
        refute other_pair: sufficient(if M == (2, 8) then (1, 9) else M, M)
        claim coin: ancillary(M[1])
        refute capped: sufficient(min(G, 5), G)
        claim least: minimal_sufficient(G, G)
        claim series: complete(G)
        claim estimate: likelihood_consistent(X/12, X, Y/(Y + 3), Y)
        refute unbiased: likelihood_consistent(X/12, X, Y/(Y + 2), Y)
    """)


def test_what_rests_on_unlisted_outcomes_is_undecided():
    model = 'parameter f in (0, 1)\nX ~ {"x": f/2, "y": f/4, ...}\n'
    for claim in ('sufficient(X == "x" or X == "y", X)', "ancillary(X == 3)", 'P(X == "z") == 0', "E(X == 1) > 0"):
        assert verdict(f"{model}claim c: {claim}") == "undecided"
    assert verdict(f'{model}claim c: sufficient(if X == "y" then "x" else X, X)') == "proved"


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("ancillary(X - p)", "involves the parameter p"),
        ("ancillary(X - E(X))", "involves the parameter p"),
        ("sufficient(X + Y, X)", "X + Y is not a function of X"),
        ("sufficient(X, min(X, 1))", "X is not a function of min(X, 1)"),
    ],
)
def test_only_statistics_are_taken(claim, cause):
    found = result(f"parameter p in (0, 1)\nX ~ binomial(2, p)\nY ~ bernoulli(p)\nclaim c: {claim}")
    assert found.verdict == "error" and cause in found.reason


def test_a_packed_table_agrees_with_a_plain_one():
    size = 2100
    rows = [[(x * x + t * (x % 3)) % 7 for x in range(size)] for t in range(2)]
    body = "".join(f"    {t} " + " ".join(f"{n}/{sum(row)}" for n in row) + "\n" for t, row in enumerate(rows))
    classes = {Fraction(a, a + b) for a, b in zip(*rows, strict=True) if a + b}
    for header in (range(size), [2 * x for x in range(size)]):
        model = f"parameter t in {{0, 1}}\nX ~ table\n    t {' '.join(map(str, header))}\n{body}"
        as_expected(
            f"{model}claim classes: P(minimal_statistic(X) <= {len(classes)}) == 1\n"
            f"refute fewer: P(minimal_statistic(X) < {len(classes)}) == 1\n"
            f"claim period: sufficient(mod(X/{header[1]}, 21), X)\n"
            f"refute short: sufficient(mod(X/{header[1]}, 7), X)\n"
        )
