"""The walk over merged states, against a plain enumeration of paths."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, result, statement, verdict

from lpsym.engine.checker import Checker
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.laws.joint import law_of
from lpsym.engine.search.advisor import advise
from lpsym.statements.errors import Undefined

NUMBERS = [
    ("bernoulli(p)", 8),
    ("bernoulli(2/5)", 8),
    ("binomial(1, p)", 7),
    ("{1: p, -1: 1 - p}", 8),
    ("{1: 1}", 5),
    ("{0: p/2, 1: 1/2, 3: (1 - p)/2}", 5),
    ("{-1: 1/6, 0: 1/3, 1: 1/2}", 5),
    ("{0: 1/2, 7: 0, 1: 1/4, 1: 1/4}", 7),
    ("{1/2: 1/4, 1: 1/4, 100: 1/2}", 4),
    ("{sqrt(2): 1/3, 1: 1/3, 0: 1/3}", 4),
    ("{p: 1/2, 1: 1/2}", 4),
    ("uniform({0..3})", 4),
]
RULES = [
    "false",
    "sum(x) >= 3",
    "len(x) >= 3 and (2*sum(x) - len(x))^2 >= 1.2^2*len(x)",
    "abs(2*sum(x) - len(x)) > 1.5*sqrt(len(x))",
    "(3/2)^count(x, 1) * (1/2)^(len(x) - count(x, 1)) >= 27/16",
    "count(x, 1)*log(2) - count(x, 0)*log(3) >= log(4)",
    "len(x) > 2 and mean(x) in [1/3, 1/2]",
    "mod(len(x), 2) == 0 and Phi(sum(x) - 2) > 1/2",
    "count(x, 1) > 0 and 3/count(x, 1) < 1",
    "max(x) - min(x) >= 1 and len(x) > 3",
    "len(x) >= 2 and x[2] == 1 and x[1] != 1",
    "len(x) >= 3 and all(x[i] == 1 for i in {len(x) - 2..len(x)})",
    "any(x[i] == x[i + 1] for i in {1..len(x) - 1})",
    "x == (1, 0) or x == (0, 0, 1)",
    "count(x, 1)/(len(x) + 1)",
    "if x[len(x)] == 1 then p/2 else 1/3",
    "if sum(x) >= 2 then 1/2 else 0",
    "abs(count(x, 1) - 2*count(x, 0)) >= 2",
    "sum((y - 1)^2 for y in x if y != 3) >= 2",
    "sum(i*x[i] for i in {1..len(x)}) >= 5",
]
VALUES = [
    "len(X)",
    "mean(X)",
    "sum(X)^2",
    "count(X, 1)*sum(X)",
    "count(X, 0) + count(X, 5)",
    "max(X) + 2*min(X)",
    "X[1]*sum(X)",
    "X[len(X)] - X[1]",
    "if len(X) > 2 then X[3]*X[len(X) - 1] else 7",
    "if X == (1, 0, 1) then 1 else 0",
    "sum(i*X[i] for i in {1..len(X)})",
    "sum(v^2 for v in X)",
    "sorted(X)[1]",
    "mean((v - mean(X))^2 for v in X)",
    "3*count(X, 1) - (count(X, 0) + 1) + len(X)",
]


def by_enumeration(case, expectation):
    (variable,) = expectation.args[0].randoms
    law = law_of(case, variable.args[0])
    stopping = law.stopping(case.cell)

    def after(path):
        stop = 1 if len(path) == law.most else stopping(path) if path else 0
        ended = stop * evaluate(case.bind(variable, path), expectation.args[0]) if stop != 0 else 0
        if stop == 1:
            return ended
        return ended + (1 - stop) * law.draw.expect(case.cell, lambda _, draw: after((*path, draw)))

    return after(())


def agree(model, value):
    claim = statement(f"parameter p in [0, 1]\n{model}\nshow v: E({value})")
    space = Checker(advise).space(claim, claim.term)
    return all(
        space.cases(lambda case: case.cell.is_zero(evaluate(case, claim.term) - by_enumeration(case, claim.term)))
    )


@settings(max_examples=70)
@given(st.sampled_from(NUMBERS), st.sampled_from(RULES), st.sampled_from(VALUES))
def test_a_stopped_walk_equals_enumeration(draw, rule, value):
    if draw[0].startswith("{p:") and "Phi" in rule:
        rule = "false"
    assert agree(f"let rule(x) = {rule}\nX ~ sequential({draw[0]}, rule, {draw[1]})", value)


@settings(max_examples=80)
@given(st.sampled_from(NUMBERS), st.sampled_from(VALUES), st.integers(1, 4))
def test_a_fixed_sample_equals_enumeration(draw, value, size):
    assert agree(f"X ~ iid({draw[0]}, {size})", value)


@pytest.mark.parametrize(
    ("draw", "rule", "value"),
    [
        ('{"a": p/2, "b": 1/2, "c": (1 - p)/2}', 'count(x, "a") - count(x, "c") >= 2', 'count(X, "b")*len(X)'),
        ('{"a": p/2, "b": 1/2, "c": (1 - p)/2}', 'x[len(x)] == "c"', 'count(X, "a") + (X[1] == "b")'),
        ("iid(bernoulli(p), 2)", "abs(count(x, (1, 0)) - count(x, (0, 1))) == 2", "sum(v[1] for v in X)"),
        ("multinomial(1, (p, 0, 1 - p))", "sum(v[1] for v in x) >= 2", "X[len(X)][3] + len(X)"),
    ],
)
def test_labels_and_pairs(draw, rule, value):
    assert agree(f"let rule(x) = {rule}\nX ~ sequential({draw}, rule, 4)", value)


@pytest.mark.parametrize("rule", RULES[1:9])
def test_spans_of_a_wide_row_agree_with_its_states(rule):
    """Adding up the entries one by one is something that a span cannot do."""
    as_expected(f"""
        let rule(x) = len(x) > 20 and ({rule})
        let plain(x) = len(x) > 20 and rule(sorted(x))
        X ~ sequential(bernoulli(2/5), rule, 40)
        Y ~ sequential(bernoulli(2/5), plain, 40)
        claim same: E(len(X)*sum(X)) == E(len(Y)*sum(Y))
    """)


FREE_OF_PARAMETERS = [rule for rule in RULES if "p/2" not in rule]


@settings(max_examples=12)
@given(st.sampled_from(FREE_OF_PARAMETERS))
def test_laws_of_stopped_experiments(rule):
    as_expected(f"""
        parameter p in (0, 1)
        let rule(x) = {rule}
        X ~ sequential(bernoulli(p), rule, 6)
        let ratio = (3/2)^sum(X) * (1/2)^(len(X) - sum(X))
        claim wald: E(sum(X)) == p*E(len(X))
        claim martingale: E(ratio; p = 1/2) == 1
        claim misleading: P(ratio >= 2; p = 1/2) <= 1/2
        claim counts_suffice: sufficient((len(X), sum(X)), X)
        let tail = (0, 0, 0, 0, 0, 0)
        claim likelihood: P(X == tail) == 0 or proportional(P(X == tail), (1 - p)^6)
    """)


def test_an_informative_rule_makes_the_order_evidence():
    as_expected("""
        parameter p in (0, 1)
        let nosy(x) = if x[len(x)] == 1 then p/2 else 0
        X ~ sequential(bernoulli(p), nosy, 2)
        refute counts_suffice: sufficient((len(X), sum(X)), X)
    """)


def test_nested_lent_and_redrawn_samples():
    as_expected("""
        parameter p in (0, 1)
        let first(x) = x[len(x)] == 1
        X ~ sequential(bernoulli(p), first, 3)
        Twice ~ iid(X, 2)
        let short(x) = len(x[len(x)]) == 1
        Outer ~ sequential(X, short, 2)
        Long ~ given(X, len(X) > 1)
        N ~ uniform({1, 2})
        let enough(x) = sum(x) == N
        Shared ~ sequential(bernoulli(p), enough, 2)
        let beaten(n) = P(len(X) > n)
        let matched(x) = P(X[1] == x[1] and len(X) == len(x))
        claim nested: E(len(Twice[1]) + len(Twice[2])) == 2*E(len(X))
        claim lent: E(len(Outer)) == 2 - p
        claim conditioned: P(len(Long) == 2) == p
        claim shared: E(len(Shared)) == 2 - p/2
        claim inner: E(beaten(len(X))) == p*(1 - p) + p*(1 - p)^3
        claim inner_features: E(matched(X)) == p^2 + p^2*(1 - p)^2 + (1 - p)^4
    """)


def test_two_samples_are_compared_path_by_path():
    as_expected("X ~ iid(bernoulli(1/2), 6)\nY ~ iid(bernoulli(1/2), 6)\nclaim same: P(X == Y) == 1/64")


def test_real_sizes():
    as_expected("""
        parameter p in (0, 1)
        Dice ~ iid(uniform({1..6}), 1000)
        X ~ iid(bernoulli(p), 1000)
        let peek(x) = len(x) >= 10 and (2*sum(x) - len(x))^2 >= 4*len(x)
        Y ~ sequential(bernoulli(p), peek, 500)
        claim dice: Var(sum(Dice)) == 1000*35/12
        claim first: E(X[1] | sum(X) == 400) == 2/5
        claim wald: E(sum(Y)) == p*E(len(Y))
    """)


def test_a_rule_need_not_be_defined_where_no_path_goes():
    model = (
        "let rule(x) = if sum(x) >= {} then true else 1/(3 - sum(x)) > 1\nX ~ sequential(bernoulli(1/2), rule, 30)\n"
    )
    assert verdict(model.format(2) + "claim c: P(sum(X) <= 2) == 1") == "proved"
    found = result(model.format(4) + "claim c: P(sum(X) <= 4) == 1")
    assert (found.verdict, "division by zero" in found.reason) == ("error", True)


def test_a_stopping_probability_above_one_is_an_error():
    with pytest.raises(Undefined, match="is above 1"):
        agree("let rule(x) = sum(x)*3/4 + 1/2\nX ~ sequential(bernoulli(1/2), rule, 20)", "len(X)")


def test_the_order_of_the_draws_can_tell_of_an_unknown_horizon():
    as_expected("""
        parameter n in {2, 3}
        let stop(x) = x == (1, 0)
        X ~ sequential(bernoulli(1/2), stop, n)
        M ~ mixture((1/2, X), (1/2, bernoulli(1/2)))
        refute counts: sufficient(sorted(X), X)
        refute lent:   sufficient(if M[1] == 1 then sorted(M[2]) else M[2], M)
    """)
