"""Evidence from draws that depend on the past."""

import pytest
from support import result

MODEL = """
parameter pa, pb in (0, 1)
let never(x) = false
let arms(w) = {(1, 1): w*pa, (1, 0): w*(1 - pa), (0, 1): (1 - w)*pb, (0, 0): (1 - w)*(1 - pb)}
let patient(x) = arms((1 + sum(v[1] == v[2] for v in x))/(2 + len(x)))
let urn(s) = arms(s[1]/(s[1] + s[2]))
let add(s, y) = if y[1] == y[2] then (s[1] + 1, s[2]) else (s[1], s[2] + 1)
let trial(n) = process((1, 1), urn, add, never, n)
let six(x) = sum(v[1] == v[2] for v in x) == 6
let oracle(x) = arms(pa/(pa + pb))
let peek(x) = pa/2
Long   ~ sequential(patient, never, 60)
Winner ~ sequential(patient, never, 6)
Early  ~ sequential(patient, six, 40)
Urn    ~ trial(6)
Even   ~ iid(arms(1/2), 6)
Oracle ~ sequential(oracle, never, 6)
Peek   ~ sequential(patient, peek, 6)
A  ~ binomial(5, pa)
B  ~ binomial(1, pb)
A2 ~ binomial(40, pa)
B2 ~ binomial(20, pb)
Either ~ mixture((1/2, Early), (1/2, A))
let seen = ((1, 1), (0, 0), (1, 1), (1, 1), (1, 1), (1, 1))
let long = tuple(if mod(i, 3) == 0 then (0, mod(i, 2)) else (1, i <= 45) for i in {1..60})

let young(s) = poisson(s*pa)
let last(s, y) = y
let extinct(s) = s == 0
let settled(s) = s == 0 or s >= 3
Three ~ process(1, young, last, extinct, 3)
Until ~ process(1, young, last, settled, 9)

let flip(s) = {true: pa, false: 1 - pa}
let tally(s, y) = if y then s + 1 else s
Flips ~ process(0, flip, tally, never, 30)
Count ~ binomial(30, pa)
"""


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Ev(Long, long) == Ev((A2, B2), (30, 10))", "proved"),
        ("Ev(Long, long) == Ev((A2, B2), (30, 11))", "refuted"),
        ("proportional(P(Long == long), pa^30*(1 - pa)^10*pb^10*(1 - pb)^10)", "proved"),
        ("Ev(Early, seen) == Ev((A, B), (5, 0)) by conditionality", "proved"),
        ("Ev(Either, (1, seen)) == Ev((A, B), (5, 0))", "proved"),
        ("Ev((Early, B), (seen, 1)) == Ev((Urn, B), (seen, 1))", "proved"),
        ("Ev(Flips, tuple(i <= 7 for i in {1..30})) == Ev(Count, 7)", "proved"),
        ("Ev(Winner, seen) == Ev(Early, seen) by stopping_rule", "proved"),
        ("Ev(Urn, seen) == Ev(Even, seen) by stopping_rule", "proved"),
        ("Ev(Early, seen) == Ev((A, B), (5, 0)) by stopping_rule, sufficiency", "proved"),
        ("Ev(Three, (2, 1, 3)) == Ev(Until, (2, 1, 3)) by stopping_rule", "proved"),
        ("Ev(Oracle, seen) == Ev(Even, seen) by stopping_rule", "refuted"),
        ("Ev(Peek, seen) == Ev(Winner, seen) by stopping_rule", "refuted"),
    ],
)
def test_a_rule_that_is_free_of_parameters_drops_out_and_no_other(claim, verdict):
    found = result(f"{MODEL}claim c: {claim}")
    assert (found.verdict, found.checked_by) == (verdict, "kernel"), found.reason


def test_an_informative_rule_fails_the_step_although_both_sides_share_it():
    found = result(f"{MODEL}derive d: Ev(Peek, seen)\n    = Ev(Peek, seen) by stopping_rule")
    assert (found.verdict, found.checked_by) == ("refuted", "kernel")


def test_proportional_draws_are_not_yet_one_experiment():
    found = result("""
        parameter p in (0, 1)
        let never(x) = false
        let one(x) = {1: p/2, 2: p^2/2, 0: 1 - p/2 - p^2/2}
        let other(x) = {1: p/3, 0: 1 - p/3}
        X ~ sequential(one, never, 1)
        Y ~ sequential(other, never, 1)
        derive d: Ev(X, (1,))
            = Ev(Y, (1,)) by stopping_rule
    """)
    assert found.verdict == "undecided"
    assert found.reason.startswith("draw 1, which is 1, was not shown to come from one experiment that both designs")


def test_a_path_that_the_rule_would_have_stopped_is_impossible():
    found = result(f"{MODEL}claim c: Ev(Early, tuple((1, 1) for i in {{1..7}})) == Ev(A, 5)")
    assert found.verdict == "error"
    assert found.reason.startswith("Early cannot be ((1, 1), (1, 1),")
