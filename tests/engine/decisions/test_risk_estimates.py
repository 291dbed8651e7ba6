"""Unbiased estimates of risk for counts, against the risk as a plain sum."""

import math
from itertools import product

import pytest
import sympy

import lpsym as lp

LONGEST = 45


def poisson(k, mean):
    return math.exp(-mean) * mean**k / math.factorial(k)


def waiting(k, failure):
    return math.comb(k + 2, k) * (1 - failure) ** 3 * failure**k


def shrunk(a, b, first, second):
    return (a * (a + b) / (a + b + 1) - first) ** 2 + (b * (a + b) / (a + b + 1) - second) ** 2


def weighted(a, b, first, second):
    return (a * (a + b) / (a + b + 1) - first) ** 2 / first + (b * (a + b) / (a + b + 1) - second) ** 2 / second


def apart(a, b, first, second):
    return (a**2 / (a + 1) - first) ** 2 + (b / (b + 2) - second) ** 2


@pytest.mark.parametrize(("loss", "mass"), [(shrunk, poisson), (weighted, poisson), (apart, waiting)])
def test_the_estimate_has_the_risk_as_its_mean(loss, mass):
    first = lp.parameter("first", "(0, oo)")
    second = lp.parameter("second", "(0, oo)" if mass is poisson else "(0, 1)")
    A = lp.poisson(first, name="A")
    B = lp.poisson(second, name="B") if mass is poisson else lp.negative_binomial(3, 1 - second, name="B")
    formula = lp.value(lp.unbiased_estimator(lp.E(loss(A, B, first, second)), (A, B)))
    estimate = sympy.lambdify(sorted(formula.free_symbols, key=str), formula, "math")
    bias = sum(
        poisson(a, 1.5) * mass(b, 0.3) * (estimate(a, b) - loss(a, b, 1.5, 0.3))
        for a, b in product(range(LONGEST), repeat=2)
    )
    assert bias == pytest.approx(0, abs=1e-9)
