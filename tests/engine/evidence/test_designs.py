"""The stopping rule and censoring principles."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from support import as_expected, forged, rejection, result, verdict
from tables import lookup, statistics, tables

DRAWS = """
parameter p in (0, 1)
let early(x) = x[1] == 1
let nosy(x) = p/2
let nosy_elsewhere(x) = if x[1] == 1 then p else 0
Fixed ~ iid(bernoulli(p), 2)
Early ~ sequential(bernoulli(p), early, 2)
Nosy ~ sequential(bernoulli(p), nosy, 2)
Elsewhere ~ sequential(bernoulli(p), nosy_elsewhere, 2)
Coins ~ iid({"H": p, "T": 1 - p}, 2)
Halved ~ iid({0: 1 - p, 1: p/2, 2: p/2}, 2)
"""


def step(left, right):
    return result(f"{DRAWS}derive d:\n  {left}\n  = {right} by stopping_rule")


def test_a_rule_need_be_uninformative_only_along_the_path():
    assert step("Ev(Elsewhere, (0, 1))", "Ev(Fixed, (0, 1))").verdict == "proved"


def test_the_draws_may_be_relabelled():
    assert step("Ev(Early, (0, 1))", 'Ev(Coins, ("T", "H"))').verdict == "proved"


def test_proportional_likelihoods_are_not_enough():
    other_source = step("Ev(Early, (0, 1))", "Ev(Halved, (0, 1))")
    assert other_source.explanations[-1].sentence == "the draws come from different distributions"
    informative = step("Ev(Nosy, (0, 1))", "Ev(Nosy, (0, 1))")
    assert informative.verdict == "refuted" and "it stops with probability p/2" in informative.explanations[-1].sentence


def test_an_informative_rule_shows_its_factor():
    assert str(step("Ev(Nosy, (0, 1))", "Ev(Fixed, (0, 1))").explanations[0].facts["factor"]) == "(2 - p)/2"


def test_the_stopping_rule_principle_for_any_rule_and_any_draws():
    as_expected("""
        parameter f, g in (0, 1)
        assume f + g <= 1
        constant a, b in [0, 1)
        constant s in (0, 1]
        D ~ {"u": f, "v": g, ...}
        let one(x) = if len(x) == 1 then a else s
        let other(x) = if len(x) == 1 then b else 1
        X ~ sequential(D, one, 3)
        Y ~ sequential(D, other, 3)
        claim axiom: Ev(X, ("u", "v")) == Ev(Y, ("u", "v")) by stopping_rule
        claim derived: Ev(X, ("u", "v")) == Ev(Y, ("u", "v")) by sufficiency, weak_conditionality
    """)


def test_a_forged_stopping_rule_step_is_rejected():
    text = f"{DRAWS}derive d:\n  Ev(Early, (0, 1))\n  = Ev(Halved, (0, 1)) by stopping_rule"
    assert rejection(forged(text)) == "the claim is false at an allowed value"


@given(tables(), st.data())
def test_equivalent_censoring_is_equal_preimages_and_gives_equal_likelihoods(table, data):
    first, second = data.draw(statistics(table, 2)), data.draw(statistics(table, 2))
    x = data.draw(st.sampled_from(table.possible))
    preimages = [{z for z in table.possible if own[z - 1] == own[x - 1]} for own in (first, second)]
    model = f"{table!r}\nlet A = {lookup(first)}[X]\nlet B = {lookup(second)}[X]\n"
    expected = "proved" if preimages[0] == preimages[1] else "refuted"
    assert verdict(f"{model}claim c: equivalent_censoring(A, B, X, X == {x})") == expected
    assert verdict(f"{model}derive d:\n  Ev(A, {first[x - 1]})\n  = Ev(B, {second[x - 1]}) by censoring") == expected
    if expected == "proved":
        assert verdict(f"{model}claim c: P(A == {first[x - 1]}) == P(B == {second[x - 1]})") == "proved"


@given(st.sets(st.sampled_from(list(product([1, 2, 3], repeat=2))), min_size=1))
def test_a_mechanism_factorises_or_has_a_theorem_6_witness(preimage):
    values, times = {x for x, _ in preimage}, {time for _, time in preimage}
    model = (
        "parameter t in (0, 1)\nX ~ {1: t/2, 2: t^2/2, 3: 1 - t/2 - t^2/2}\nL ~ {1: 1/6, 2: 1/3, 3: 1/2}\n"
        f"let seen(x, l) = (x, l) in {preimage}\n"
    )
    if preimage == set(product(values, times)):
        as_expected(
            f"{model}claim product_set: noninformative_censoring(seen(X, L), true, X, L)\n"
            f"claim factorises: P(seen(X, L)) == P(X in {values})*P(L in {times})\n"
            f"claim principle: Ev(seen(X, L), true) == Ev(X in {values}, true) by censoring"
        )
    else:
        as_expected(
            f"{model}refute product_set: noninformative_censoring(seen(X, L), true, X, L)\n"
            "let c = censoring_counterexample(seen(X, L), true, X, L)\nW ~ {c[1]: t, c[2]: 1 - t}\n"
            "refute matters: Ev(seen(W, c[3]), true) == Ev(seen(W, c[4]), true) by likelihood"
        )


def test_type_one_and_type_two_censoring():
    as_expected("""
        parameter t in (0, 1)
        X ~ iid({1: t, 2: t*(1 - t), 3: (1 - t)^2}, 3)
        let stopped_at(limit, x) = tuple((min(z, limit), z <= limit) for z in x)
        let one = stopped_at(2, X)
        let two = stopped_at(sorted(X)[2], X)
        claim when_they_meet: equivalent_censoring(one, two, X, sorted(X)[2] == 2)
        refute always: equivalent_censoring(one, two, X, true)
        let report = ((1, true), (2, true), (2, false))
        claim evidence: Ev(one, report) == Ev(two, report) by censoring
    """)


def test_censoring_of_a_countable_variable():
    as_expected("""
        parameter p in (0, 1)
        G ~ geometric(p)
        L ~ uniform({2..5})
        let seen(x, l) = (min(x, l), x <= l)
        claim below: equivalent_censoring(min(G, 10), G, G, G < 10)
        refute at: equivalent_censoring(min(G, 10), G, G, G <= 10)
        claim lost: noninformative_censoring(seen(G, L), (3, false), G, L)
        claim principle: Ev(seen(G, L), (3, false)) == Ev(min(G, 4), 4) by censoring
    """)


def test_a_censoring_step_needs_the_same_set_of_values():
    text = (
        "parameter t in (0, 1)\nX ~ {1: t/2, 2: t/2, 3: 1 - t}\n"
        "derive d:\n  Ev(X, 1)\n  = Ev(X <= 2, true) by censoring"
    )
    assert result(text).explanations[-1].sentence == "one report leaves the value 2 possible, and the other does not"
    assert rejection(forged(text)) == "the claim is false at an allowed value"


def test_a_report_that_involves_the_parameter_is_an_error():
    model = "parameter p in (0, 1)\nX ~ binomial(3, p)\nL ~ uniform({1..3})\n"
    found = result(model + "claim c: noninformative_censoring(min(X, L), p, X, L)")
    assert found.reason == "p involves the parameter p, so it is not a statistic: fix its value with ;"
