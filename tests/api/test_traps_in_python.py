"""What a reader would take in another way is refused in Python, as it is in a file."""

import re

import pandas as pd
import pytest

import lpsym as lp

p = lp.parameter("p", "(0, 1)")
X = lp.binomial(12, p, name="X")
ci = lp.function(lambda x: (x / 12 - 1, x / 12 + 1))
nine = lp.exact(9).named("k")
LOST = pd.DataFrame({"tail": ["0.07", "0.073"], "patient": ["Ann", "007"]})


def tail_is(tail):
    return lp.P(X >= 9, p="1/2").rounds_to(tail)


@pytest.mark.parametrize(
    ("slip", "fix"),
    [
        (lambda: lp.check(lp.P(p.isin(ci(X))) == 1), "lp.interval(a, b)"),
        (lambda: lp.check(lp.P(X.map(lambda x: p in ci(x))) == 1), "lp.interval(a, b)"),
        (lambda: lp.check(lp.P(ci(X).map(lambda ends: p in ends)) == 1), "lp.interval(a, b)"),
        (lambda: lp.check(lp.E(lp.uniform(ci(0))) == 0), "lp.interval(a, b)"),
        (lambda: lp.exact("0·05"), "is not a number"),
        (lambda: lp.parse("0·05"), "has a raised point"),
        (lambda: lp.function(lambda p: lp.P(X >= 9)), "write .at(p=p0)"),
        (lambda: lp.integral(lambda p: p * lp.P(X >= 9), 0, 1), "write .at(p=p0)"),
        (lambda: lp.check_rows(lp.P(X >= nine) > 0, [{"k": 8}]), 'declare lp.constant("k", ...)'),
        (lambda: lp.check_rows(lambda k: lp.P(X >= nine) < k, [{"k": 8}]), 'declare lp.constant("k", ...)'),
        (lambda: lp.check_rows(tail_is, LOST), "row 1: 0.07 may have been 0.070"),
        (lambda: lp.check_rows(tail_is, LOST.to_dict("records")), 'give places=3, or places="as typed"'),
        (lambda: lp.check_rows(tail_is, LOST, places="3"), "is not a number of decimal places"),
        (lambda: lp.check_rows(tail_is, {"tail": ["0.07"]}), "each row must be a dict"),
        (lambda: lp.check_rows(tail_is, LOST.set_axis(["tail", "tail"], axis=1)), "two columns have the same name"),
    ],
)
def test_a_trap_is_an_error_with_its_fix(slip, fix):
    with pytest.raises(lp.InvalidInput, match=re.escape(fix)):
        slip()


def test_the_places_of_a_column_can_be_stated():
    assert lp.check_rows(tail_is, LOST, places=3).verdicts == ["refuted", "proved"]
    assert lp.check_rows(tail_is, LOST, places="as typed").verdicts == ["proved", "proved"]
    assert lp.check_rows(tail_is, [{"tail": "0.08"}, {"tail": "0.073"}]).verdicts == ["refuted", "proved"]


def test_an_unused_column_is_in_no_output():
    [result, _] = lp.check_rows(tail_is, LOST, places=3)
    assert "Ann" not in repr(result) + result.latex() + result.certificate.to_json() + lp.to_claims(result)


def test_a_named_index_sets_its_parameter():
    frame = pd.DataFrame({"p": [".5"], "tail": [".073"]}).set_index("p")
    assert lp.check_rows(lambda tail: lp.P(X >= 9).rounds_to(tail), frame).verdicts == ["proved"]


def test_an_argument_may_set_the_parameter_of_its_name():
    power = lp.function(lambda p: lp.P(X >= 9, p=p))
    assert lp.check(power("1/2") == "299/4096").verdict == "proved"


def test_membership_of_a_sample_or_an_interval_is_traced():
    S = lp.iid(lp.bernoulli(p), 3)
    assert lp.check(lp.P(S.map(lambda x: 1 in lp.sorted(x))) == 1 - (1 - p) ** 3).verdict == "proved"
    assert lp.check(lp.P(X.map(lambda x: p in lp.interval(x / 12 - 1, x / 12 + 1))) == 1).verdict == "proved"


def test_a_value_beyond_any_float_comes_as_a_formula():
    assert str(lp.value(lp.exp(lp.exp(lp.exp(100))))) == "exp(exp(exp(100)))"
