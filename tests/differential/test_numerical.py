"""A small part of the comparisons with mpmath. `areas.py` and `calculus.py` say how to make a long run."""

import pytest
from differential.areas import Areas
from differential.calculus import KINDS, Calculus, integral, series
from mpmath import mp
from support import verdict


def counted(comparison, seeds):
    for seed in seeds:
        comparison.file(seed)
    assert comparison.faults == []
    return {kind for kind, verdict, _ in comparison.verdicts if verdict == "proved"}


def is_near(quantity, reference):
    with mp.workdps(30):
        return verdict(f"claim near: {quantity} ~= {float(reference()):.10f}") == "proved"


def test_areas_and_quantiles_agree_with_mpmath():
    assert counted(Areas(), range(12)) == {"chi_squared", "student_t", "fisher_f", "beta", "gamma", "quantile"}


@pytest.mark.parametrize("kind", KINDS)
def test_calculus_agrees_with_mpmath(kind):
    assert counted(Calculus(), range(10 + KINDS.index(kind), 25, len(KINDS))) == {kind}


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [("t^(-1/3)*sqrt(t + 1)*(1 - t)", "0", "1"), ("t^(3/2)*sqrt(1 - t)*log(1 - t)", "2/3", "1")],
)
def test_a_root_does_not_hide_a_singular_end(text, low, high):
    assert is_near(f"integral({text}, t, {low}, {high})", lambda: integral(text, low, high))


@pytest.mark.parametrize("text", ["3^t/factorial(t)*sqrt(t)", "-mod(t, 3)/(2^t*factorial(t)*(t + 1))"])
def test_a_series_over_a_factorial(text):
    assert is_near(f"sum({text} for t in {{2..oo}})", lambda: series(text, 2))
