from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import as_expected, forged, rejection, result, verdict
from tables import pairs_of_observations, partitions, proportional, table_of, tables

COMPLETE = [
    "sufficiency, weak_conditionality",
    "conditionality",
    "sufficiency, durbin_conditionality",
    "likelihood",
]


def model(left, right):
    return f"{left!r}\n{right.variable('Y')}\n"


def step(left, x, right, y, principle):
    return verdict(f"{model(left, right)}derive d:\n    Ev(X, {x})\n    = Ev(Y, {y}) by {principle}")


@pytest.mark.parametrize("principles", COMPLETE)
@given(pairs_of_observations())
def test_a_chain_is_found_exactly_for_proportional_likelihoods(principles, pair):
    left, x, right, y = pair
    found = result(f"{model(left, right)}claim c: Ev(X, {x}) == Ev(Y, {y}) by {principles}")
    assert found.verdict == ("proved" if proportional(left.column(x), right.column(y)) else "refuted")
    assert set(found.principles) <= set(principles.split(", "))


def marked(table, x, blocks):
    """Up to relabelling: the observation's likelihood, and the sorted list of all."""
    merged = [table.chance(block) for block in blocks]
    return next(own for own, block in zip(merged, blocks, strict=True) if x in block), sorted(merged)


def singletons(table):
    return [[x] for x in table.possible]


def reductions(table, x):
    sufficient = (
        blocks
        for blocks in partitions(table.possible)
        if all(proportional(table.column(block[0]), table.column(other)) for block in blocks for other in block)
    )
    return [marked(table, x, blocks) for blocks in sufficient]


def conditionals(table, x, principle):
    others = [other for other in table.possible if other != x]
    for kept in product([False, True], repeat=len(others)):
        event = [x, *(other for other, keep in zip(others, kept, strict=True) if keep)]
        chance, *rest = set(table.chance(event))
        cuts = any(proportional(table.column(a), table.column(b)) for a in event for b in others if b not in event)
        forbidden = {"weak_conditionality": chance != Fraction(1, 2), "durbin_conditionality": cuts}.get(principle)
        if not rest and not forbidden:
            columns = [[entry / chance for entry in table.column(own)] for own in event]
            yield columns[0], sorted(columns)


@st.composite
def neighbours(draw):
    """Pairs that are often one step apart: a mixture, or a merger, of a table."""
    left = draw(tables(most=3))
    x = draw(st.sampled_from(left.possible))
    if draw(st.booleans()):
        other, weight = draw(tables(left.polynomial, most=2)), draw(st.sampled_from([Fraction(1, 2), Fraction(1, 3)]))
        columns = [
            [w * entry for entry in column] for w, own in ((weight, left), (1 - weight, other)) for column in own.rows
        ]
    else:
        blocks = draw(st.sampled_from(list(partitions(list(left.outcomes)))))
        columns = [[sum(left.rows[x - 1][row] for x in block) for row in range(3)] for block in blocks]
    right = table_of(columns, left.polynomial)
    alike = [y for y in right.possible if proportional(left.column(x), right.column(y))]
    return left, x, right, draw(st.sampled_from(alike or right.possible))


@pytest.mark.parametrize("principle", ["weak_conditionality", "conditionality", "durbin_conditionality"])
@given(neighbours())
def test_a_conditionality_step_is_one_among_all_events(principle, pair):
    left, x, right, y = pair
    sides = [(left, x), (right, y)]
    is_step = any(
        marked(*small, singletons(small[0])) in conditionals(*large, principle) for small, large in (sides, sides[::-1])
    )
    assert step(*pair, principle) == ("proved" if is_step else "refuted")
    # The converse half of Birnbaum's theorem.
    assert not is_step or step(*pair, "likelihood") == "proved"


@given(neighbours().filter(lambda pair: len(pair[2].possible) < 8))
def test_sufficiency_is_decided_against_all_partitions(pair):
    left, x, right, y = pair
    ours, theirs = marked(left, x, singletons(left)), marked(right, y, singletons(right))
    is_relabelling = ours[1] == theirs[1] and proportional(ours[0], theirs[0])
    is_step = is_relabelling or ours in reductions(right, y) or theirs in reductions(left, x)
    assert step(*pair, "sufficiency") == ("proved" if is_step else "refuted")
    is_linked = any(own in reductions(right, y) for own in reductions(left, x))
    found = verdict(f"{model(left, right)}claim c: Ev(X, {x}) == Ev(Y, {y}) by sufficiency")
    assert found == ("proved" if is_linked else "refuted")


OPEN = """
parameter f in [0, 1]
constant c in (0, 1]
X ~ {"x": c*f, ...}
Y ~ {"y": f, ...}
Z ~ {"y": f, ...}
M ~ mixture((1/2, X), (1/2, Y))
"""


def test_birnbaums_own_chain_holds_for_every_pair_of_experiments():
    found = result(
        OPEN + 'derive d:\n  Ev(X, "x")\n  = Ev(M, (1, "x")) by weak_conditionality\n'
        '  = Ev(M, (2, "y")) by sufficiency\n  = Ev(Y, "y") by weak_conditionality'
    )
    assert (found.verdict, found.scope) == ("proved", "every experiment of this form, and all c in (0, 1]")


@pytest.mark.parametrize(
    "claim",
    [
        'claim c: Ev(Y, "y") == Ev(Z, "y") by sufficiency',
        'claim c: Ev(X, "x") == Ev(Y, "y") by sufficiency',
        'derive d:\n  Ev(Z, "y")\n  = Ev(M, (2, "y")) by weak_conditionality',
        'claim c: Ev(X, "other") == Ev(Y, "other")',
    ],
)
def test_what_depends_on_the_unlisted_outcomes_is_undecided(claim):
    assert verdict(OPEN + claim) == "undecided"


def test_countable_experiments_are_compared_as_distributions():
    as_expected("""
        parameter m in (0, oo)
        A ~ poisson(m)
        B ~ poisson(m)
        C ~ poisson(2*m)
        M ~ mixture((1/2, B), (1/2, C))
        Uneven ~ mixture((1/3, B), (2/3, C))
        derive another_copy:
            Ev(A, 2)
            = Ev(M, (1, 2)) by weak_conditionality
        refute derive not_half:
            Ev(A, 2)
            = Ev(Uneven, (1, 2)) by weak_conditionality
        derive shifted:
            Ev(A, 2)
            = Ev(B, 2) by sufficiency
        claim total: Ev((A, B), (1, 2)) == Ev(C, 3)
        refute exposure: Ev(A, 2) == Ev(C, 2)
    """)


def test_a_constant_can_be_set_on_each_side():
    as_expected("""
        parameter p in (0, 1)
        constant r in {1..4}
        constant n in {1..20}
        X ~ binomial(n, p)
        Y ~ negative_binomial(r, p)
        claim always: Ev(X, r; n = r + 5) == Ev(Y, 5)
        refute sizes: Ev((X; n = 3), 1) == Ev((X; n = 4), 1)
    """)


def test_an_incomplete_set_of_principles_is_undecided():
    coins = "parameter t in (0, 1)\nX ~ bernoulli(t)\nY ~ bernoulli(t/3)\n"
    assert verdict(coins + "claim c: Ev(X, 1) == Ev(Y, 1) by stopping_rule") == "undecided"


COINS = "parameter t in (0, 1)\nX ~ bernoulli(t)\nY ~ bernoulli(t/2)\nclaim c: Ev(X, 1) == Ev(Y, 1) by "
BRIDGE = ["bridge", "left", "right", "1"]


@pytest.mark.parametrize(
    ("principles", "steps", "complaint"),
    [
        ("conditionality", [], "a chain needs steps"),
        ("conditionality", [("likelihood", "right")], "a step uses a principle that the claim does not allow"),
        ("conditionality", [("conditionality", BRIDGE)], "the chain does not end at the right side"),
        ("conditionality", [("conditionality", "right")], "a step of the chain fails its side condition"),
        (
            "weak_conditionality",
            [("weak_conditionality", BRIDGE), ("weak_conditionality", "right")],
            "a step of the chain fails its side condition",
        ),
        (
            "sufficiency, durbin_conditionality",
            [
                ("durbin_conditionality", ["mixture", 1]),
                ("sufficiency", ["mixture", 2]),
                ("durbin_conditionality", "right"),
            ],
            "a step of the chain fails its side condition",
        ),
        (
            "conditionality",
            [("conditionality", ["bridge", "left", "right", "3"]), ("conditionality", "right")],
            "a share in a chain would make a probability negative",
        ),
        (
            "likelihood",
            [("likelihood", ["coin", "left", "2"]), ("likelihood", "right")],
            "a share in a chain would make a probability negative",
        ),
        (
            "censoring",
            [("censoring", ["mixture", 1]), ("censoring", "right")],
            "this principle links only the sides themselves",
        ),
        (
            "likelihood",
            [("likelihood", ["anything"]), ("likelihood", "right")],
            "a chain names an experiment that the checker cannot build",
        ),
    ],
)
def test_a_wrong_chain_is_rejected(principles, steps, complaint):
    hint = {"rule": "chain", "outcomes": "all", "steps": [{"by": by, "to": to} for by, to in steps]}
    assert f"a hint was rejected: {complaint}" in rejection(forged(COINS + principles, hints=[hint]))


def test_a_chain_is_needed():
    assert rejection(forged(COINS + "conditionality")) == (
        "the likelihoods are proportional, but no chain by conditionality was found"
    )
