"""What a reader would take for something else gets that meaning, or an error with the fix."""

import pytest
from support import as_expected

import lpsym as lp
from lpsym.document import Fault
from lpsym.language import read_text

COIN = "parameter p in (0, 1)\nlet n = 10\nX ~ binomial(n, p)\n"
CI = COIN + "let ci(x) = (x/10 - 1, x/10 + 1)\n"


def complaint(text):
    document = read_text(text)
    found = [*document.items, *(case.statement for claim in document.claims for case in claim.cases)]
    return next(each.message for each in found if isinstance(each, Fault))


@pytest.mark.parametrize(
    "typed",
    ["0·05", "0⋅05", "0∙05", "0•05", "0‧05", "0\u038705", "0 · 05", "0 ·05", "0· 05", r"0\cdot05", r"0{\cdot}05"],
)
def test_a_raised_point_is_no_product(typed):
    expected = f"{typed} has a raised point: write 0.05 for a decimal, or 0*05 for a product"
    assert complaint(f"claim c: 1/100 <= {typed}") == expected
    assert expected in complaint(f"claim c: 1/100 <= a for each\n  | a | b |\n  | {typed} | 1 |")


@pytest.mark.parametrize(("typed", "meant"), [("·05", ".05"), ("1 - ·5", ".5"), ("-12·5%", "12.5"), ("1·96*2", "1.96")])
def test_a_raised_point_in_other_places(typed, meant):
    assert f"has a raised point: write {meant} for a decimal" in complaint(f"claim c: 0 < {typed}")


def test_a_dot_is_a_product_where_it_can_be_no_point():
    as_expected(COIN + "claim a: 2 · 3 == 6\nclaim b: 2·0.5 == 1\nclaim c: 0.5·4 == 2\nclaim d: 2·p·3 == 6·p·1")


@pytest.mark.parametrize(
    "text",
    [
        "claim c: P(p in ci(X)) == 1",
        "claim c: P(p not in ci(X)) == 0",
        "let own = ci(X)\nclaim c: P(p in own) == 1",
        "claim c: P(p in (if X > 0 then ci(X) else [0, 1])) == 1",
        "claim c: P(p in {true: (0, 1), false: (0, 2)}[X > 0]) == 1",
        "claim c: P(p in ((0, 1), (0, 2), (0, 3))[1]) == 1",
        "claim c: p in (ci(X); p = 1/2)",
        "claim c: p in sorted(ci(3))",
        "let covers(c) = p in c\nclaim c: P(covers(ci(X))) == 1",
        "claim c: all(p in c for c in tuple(ci(k) for k in {0..10}))",
        "claim c: risk(ci(X), (c) -> p not in c) == 0",
        "C ~ {(0, 1): 1/2, (0, 2): 1/2}\nclaim c: P(p in C) == 1",
        "C ~ iid(ci(X), 3)\nclaim c: P(p in C[1]) == 1",
        "constant c in {(0, 1), (0, 2)}\nclaim c: p in c",
        "U ~ uniform(ci(1))\nclaim c: E(U^2) > 0",
        "let flat(ends) = uniform(ends)\nU ~ flat((0, 1))\nclaim c: E(U^2) == 1/3",
        "assume p in ci(1)\nclaim c: p > 0",
        "claim c: p > 0 where p in ci(1)",
        "plot c: P(p in ci(X))",
    ],
)
def test_a_pair_is_not_taken_for_two_points(text):
    assert "is a pair, which could be an interval or two points: write it with a square bracket" in complaint(CI + text)


def test_intervals_and_draws_are_not_pairs():
    as_expected(
        CI + "let closed(x) = [x/10 - 1, x/10 + 1]\nlet has_one(x) = 1 in x\n"
        "Y ~ iid(bernoulli(p), 2)\nS ~ sequential(bernoulli(p), has_one, 3)\nT ~ subsets({1..4}, 2)\n"
        "U ~ uniform(closed(10))\n"
        "claim interval: P(p in closed(X)) == 1 and E(U^2) == 4/3\n"
        "claim points: 2 in tuple(ci(10)) and 1 not in tuple(ci(10))\n"
        "claim draws: P(1 in Y) == P(has_one(Y)) == P(len(S) <= 2) == 1 - (1 - p)^2\n"
        "claim sample: P(1 in T) == 1/2\n"
        "claim among_pairs: P(Y in {(0, 0), (1, 1)}) == p^2 + (1 - p)^2"
    )


def test_a_pair_is_refused_in_python():
    p = lp.parameter("p", "(0, 1)")
    ci = lp.function(lambda x: (x - 11, x + 1))
    for domain in (ci(lp.binomial(10, p)), lp.parse("(0, 1)")):
        with pytest.raises(lp.InvalidInput, match="is a pair, which could be an interval or two points"):
            lp.check(lp.P(p.isin(domain)) == 1)


@pytest.mark.parametrize(
    ("text", "name", "user"),
    [
        ("let power(p) = P(X >= 9)", "p", "X"),
        ("let size = P(X >= 9)\nlet odds(p) = size/p", "p", "size"),
        ("let tail(n) = P(X >= n)", "n", "X"),
        ("let T = X/n\nlet d(X) = T + X", "X", "T"),
        ("let T = X/n\nlet d(X) = E(T)", "X", "T"),
        ("let loss(a) = (a - p)^2\nclaim c: all(loss(p) == 0 for p in {1/2})", "p", "loss"),
        ("claim c: sum(k for p in {1/2} for k in {1} if P(X > 0) > 0) == 1", "p", "X"),
        ("claim c: max(E(X) for n in {1..3}) == 3*p", "n", "X"),
        ("claim c: integral(E(X), n, 0, 1) == p/2", "n", "X"),
        ("claim c: risk(X/10, (p) -> E(X)) > 0", "p", "X"),
    ],
)
def test_a_new_name_does_not_silently_leave_the_model_alone(text, name, user):
    assert complaint(COIN + text).startswith(
        f"this new {name} does not change the {name} that {user} uses: give it another name, such as {name}0"
    )


@pytest.mark.parametrize(
    ("text", "user"),
    [
        ("claim c: E(X; p = 1/2) == m for each\n  n  m\n  4  2", "X"),
        ("claim c: E(X; p = 1/2) == n/2 for each\n  n\n  4", "X"),
        ("claim c: p < 1/n for each\n  n\n  20\nassume p < 1/n", "an assumption"),
    ],
)
def test_a_column_does_not_silently_leave_a_let_alone(text, user):
    assert complaint(COIN + text) == (
        f"the column n does not change the n that {user} uses: "
        "declare `constant n in ...` in place of the `let`, or rename the column"
    )


def test_harmless_hiding_keeps_its_meaning():
    as_expected(
        COIN + "let odds(p) = p/(1 - p)\nlet mean_x = E(X)\nlet centred(X) = X - mean_x\n"
        "let size = P(X == 10; p = 1/2)\nlet scaled(p) = p*size\nlet power(p0) = P(X >= 9; p = p0)\n"
        "claim a: odds(1/2) == 1 and sum(n for n in {1..3}) == 6 and E(centred(X)) == 0\n"
        "claim b: scaled(1024) == 1 and power(1/2) == 11/1024 and integral(E(X), p, 0, 1) == 5\n"
        "claim c: n^2 == m for each\n  n  m\n  4  16\n"
        "claim d: n == m for each\n  n  m\n  n  10"
    )


@pytest.mark.parametrize("word", ["all", "any", "min", "max"])
def test_a_comprehension_does_not_take_an_interval_for_its_ends(word):
    assert "(0, 1) could be an interval or two points" in complaint(f"show s: {word}(t > 0 for t in (0, 1))")


def test_a_pair_that_is_no_interval_is_run_through():
    as_expected(
        'claim c: sum(k for k in (1, 1)) == 2 and any(k == "a" for k in ("a", "b"))'
        " and max(k for k in tuple((1, 2))) == 2"
    )
    as_expected(
        COIN + "claim c: P(any(v > 9 for v in (X, 0))) == p^10 and max(k for k in (a, b)) == 2 for each\n a b\n 1 2"
    )
    written = lp.to_claims(lp.all(lp.each(lambda t: t * (1 - t) == 0, (0, 1))))
    assert "for t in tuple((0, 1))" in written
    as_expected(written)


COMPUTED = COIN + "let power = P(X >= 9; p = .9)\nlet size(k) = P(X >= k; p = .5)\n"
PRINTED = " for each\n  power  size  X\n  .736   .011  9"


@pytest.mark.parametrize(
    ("claim", "name", "line"),
    [("power >= .7", "power", 4), ("power ~= power", "power", 4), ("size(9) ~= size", "size", 5), ("E(X) > 0", "X", 3)],
)
def test_a_column_is_not_taken_for_the_computed_thing_of_its_name(claim, name, line):
    expected = f"the column {name} hides the {name} of line {line}: rename one of them"
    assert complaint(f"{COMPUTED}claim c: {claim}{PRINTED}") == expected


def test_such_a_column_may_stand_where_it_is_plainly_the_printed_number():
    as_expected(f"{COMPUTED}claim c: 19*.9^9/10 ~= power and size < .05 and X/10 == .9{PRINTED}")


@pytest.mark.parametrize("rest", ["× 0", "· 0", "≠ true", "!= true", "in {0}", "– 5"])
def test_half_a_claim_gets_no_verdict(rest):
    assert complaint(f"claim c: 1 < 2\n{rest}") == "indent this line, so that it continues the statement above"


def test_no_claim_is_judged_without_an_assumption_that_was_indented():
    _, second = read_text(COIN + "claim a: p > 0\n  assume p > 1/2\nclaim b: p > 1/3").claims
    assert second.cases[0].statement.cause.line == 5


@pytest.mark.parametrize(
    ("claim", "kind"),
    [
        ('E(X) == "1-p"', "number"),
        ('"a" != 2*E(X; p = 1/2)', "number"),
        ("(p < 2) == s for each\n  s\n  yes", "condition"),
    ],
)
def test_a_label_is_not_compared_with_what_is_never_one(claim, kind):
    assert f"is a label, which no {kind} equals" in complaint(f"{COIN}claim c: {claim}")


def test_a_row_does_not_seem_to_fix_a_parameter_of_a_supremum():
    model = "parameter p, q in [0, 1]\nclaim c: "
    assert "the column q does not set it" in complaint(model + "sup(p*q) == top for each\n  q  top\n  .5  .5")
    as_expected(model + "sup((p*q; q = q0)) == top for each\n  q0  top\n  .5  .5")
    as_expected(model + "sup(p*q) == top where q == q0 for each\n  q0  top\n  .5  .5")
    as_expected(model + "sup(p*q) ~= q for each\n  q\n  1.0")
    as_expected(model + "sup(p*q) >= q for each\n  q\n  .5")
