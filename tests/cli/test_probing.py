import math

import pytest
from support import result

from lpsym.judge import decide, probing

TWO = """parameter p, q in [0, 1]
A ~ binomial(8, p)
B ~ binomial(6, q)
let error = sqrt(A*(8 - A)/8^3 + B*(6 - B)/6^3)
let coverage = P(abs(A/8 - B/6 - (p - q)) <= 1.96*error)
"""
ONE = "parameter p in [0, 1]\n"


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(probing, "PATIENCE", 0)


def test_a_point_refutes_a_claim_whose_cells_are_too_many():
    found = result(TWO + "claim c: coverage >= .9 where .3 <= p <= .7 and .3 <= q <= .7")
    assert found.verdict == "refuted"
    assert float(found.sides[0].bounds[1]) < 0.9


def test_the_steps_before_a_probed_one_stay_in_its_certificate():
    found = result(TWO + "derive d:\n  9/10\n  = .9\n  <= coverage")
    assert (found.verdict, found.step) == ("refuted", 2)


def test_probing_leaves_a_true_claim_proved_and_an_undefined_one_an_error():
    assert result(ONE + "claim c: abs(p - 1/3) <= 2/3").verdict == "proved"
    assert result(ONE + "claim c: abs(p - 1/3)/(1 - p) > 1").verdict == "error"


def test_a_slow_value_does_not_cost_the_verdict(monkeypatch):
    monkeypatch.setattr(decide, "_SECONDS_FOR_A_VALUE", -1)
    found = result(ONE + "claim c: abs(p - 1/3) <= 2/3")
    assert (found.verdict, found.value) == ("proved", None)


@pytest.mark.parametrize("horizon", ["", ", 5", ", 20"])
def test_a_stopping_rule_is_checked_where_it_is_declared(horizon):
    model = f"{ONE}let s(x) = 2*p\nY ~ sequential(bernoulli(1/2), s{horizon})\n"
    assert result(model + "claim c: P(len(Y) == 1) == 2*p where p < 1/2").verdict == "error"


SLOW = ONE + "X ~ binomial(12, p)\nlet coverage = P(abs(X/12 - p) <= 1/5)\n"


@pytest.mark.parametrize("patience", [0, math.inf])
@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("coverage > 2", "refuted"),
        ("coverage/(p - 997/1009) > 2", "error"),
        ("coverage > 2 + sqrt(abs(p - 997/1009) - 1e-9)", "error"),
        ('coverage > (if p == 997/1009 then "far" else 2)', "error"),
        ("P(abs(X/12 - p) <= 1/5 | X > 0 or p < 1/2) > 2", "refuted"),
        ("P(abs(X/12 - p) <= 1/5 | p != 997/1009) > 2", "error"),
        ("(if p == 997/1009 then 0 else coverage/abs(p - 997/1009)) < 0", "refuted"),
    ],
)
def test_the_verdict_does_not_depend_on_when_points_are_tried(monkeypatch, patience, claim, expected):
    monkeypatch.setattr(probing, "PATIENCE", patience)
    assert result(f"{SLOW}claim c: {claim}").verdict == expected


def test_a_false_point_is_named_if_time_runs_out_before_the_claim_is_known_to_be_defined(monkeypatch):
    monkeypatch.setattr(probing, "GRACE", 0)
    found = result(SLOW + "claim c: coverage > 2 + 1/(p - 997/1009)^2 or coverage > 2 where p > 0")
    assert found.verdict == "undecided"
    assert found.reason.startswith("it is false at p = 1/2, but time ran out")
