import math
from itertools import product

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.balls import enclosure
from lpsym.engine.numbers.cells import Interval
from lpsym.engine.numbers.irrationals import exp, log, normal_cdf, normal_density, normal_quantile, sqrt
from lpsym.engine.numbers.symbolic import total
from lpsym.engine.signs.bernstein_form import BernsteinForm
from lpsym.engine.signs.boxes import Surface
from lpsym.engine.signs.methods import root_cell
from lpsym.engine.signs.transcendental import sign_table

quick = settings(derandomize=True, max_examples=40, deadline=None)
shares = st.integers(1, 19).map(lambda n: fmpq(n, 20))
root = root_cell()
half_line = root.extend("x", Interval(0, math.inf))
x = half_line.variable.value
square = root.extend("p", Interval(0, 1, True, True)).extend("q", Interval(0, 1, True, True))
p, q = (layer.variable for layer in square.layers())


@quick
@given(st.lists(st.integers(-9, 9), min_size=12, max_size=12), st.lists(st.integers(0, 1), max_size=4), shares, shares)
def test_bernstein_coefficients_average_to_the_polynomial(entries, path, s, t):
    powers = product(range(3), range(4))
    polynomial = p.value**3 * q.value**4 + total(
        entry * p.value**i * q.value**j for entry, (i, j) in zip(entries, powers, strict=True)
    )
    [patch] = BernsteinForm.alike([polynomial], [p, q], (square.interval, square.interval))
    for half in path:
        patch = patch.halves()[half]
    weights = [[math.comb(n, k) * u**k * (1 - u) ** (n - k) for k in range(n + 1)] for n, u in ((3, s), (4, t))]
    mean = sum(entry * a * b for entry, (a, b) in zip(patch.entries, product(*weights), strict=True))
    point = {v: side.low + u * (side.high - side.low) for v, side, u in zip((p, q), patch.box, (s, t), strict=True)}
    assert mean * patch.scale == root.substitute(polynomial, point)


@quick
@given(shares, shares, shares, shares)
def test_a_ball_on_a_box_holds_the_values_in_it(a, b, s, t):
    triangle = square.base.extend("r", Interval(0, p.value + 1))
    r = triangle.variable.value
    surface = Surface(triangle, normal_cdf(p.value - 2 * r) * exp(p.value * r) - log(triangle, 1 + r) ** 2)
    step = fmpq(1, 20)
    found, _ = surface.on((Interval(a, a + step), Interval(b, b + step)))
    assert found.rad() < 1
    assert found.contains(surface.at((a + s * step, b + t * step)))


@quick
@given(st.integers(1, 5), st.integers(-5, 5), st.integers(1, 30))
def test_a_table_of_signs_matches_the_values(a, b, c):
    function = (x * x + b * x) * exp(-x) * a + log(half_line, x) - c * normal_cdf(x - 3)
    roots, signs = sign_table(half_line, function)
    places = [enclosure(each, 64) for each in roots]
    for point in (fmpq(3, 2) ** n for n in range(-8, 80, 3)):
        height = enclosure(root.substitute(function, {half_line.variable: point}), 256)
        assert height * signs[sum(place < point for place in places)] > 0
    for each in roots:
        assert enclosure(each, 64).contains(enclosure(each, 512).mid())


@pytest.mark.parametrize(
    ("function", "at_zero", "at_infinity"),
    [
        (x * log(half_line, x), 0, math.inf),
        (x**50 * exp(-x), 0, 0),
        (exp(-1 / x) / x**9, 0, 0),
        ((exp(x) - 1 - x) / x**2, fmpq(1, 2), math.inf),
        (1 / x - 1 / (exp(x) - 1), fmpq(1, 2), 0),
        (sqrt(half_line, x * x + x) - x, 0, fmpq(1, 2)),
        (exp(x * log(half_line, 1 + 1 / x)), 1, exp(1)),
        (log(half_line, exp(x) + x) - x, 0, 0),
        (x**3 * normal_cdf(-x) / normal_density(x) - x * x, 0, -1),
        ((normal_cdf(x) - fmpq(1, 2)) / x, normal_density(0), 0),
        (normal_quantile(half_line, 1 / (2 + x)) ** 2 / log(half_line, 1 + x), 0, 2),
    ],
)
def test_limits(function, at_zero, at_infinity):
    assert limit(half_line, function, False) == at_zero
    assert limit(half_line, function, True) == at_infinity
