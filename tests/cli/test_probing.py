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
