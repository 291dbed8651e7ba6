"""integral: closed forms, enclosures and divergence."""

import math
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from lpsym.engine.calculus.integration import integrate
from lpsym.engine.calculus.tail_bounds import Envelope
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.asymptotics import limit
from lpsym.engine.numbers.cells import Interval
from lpsym.engine.numbers.symbolic import Variable, ball, derivative, over, variables_of
from lpsym.engine.signs.methods import root_cell
from lpsym.statements.errors import Undecided, Undefined
from tests.support import forged, rejection, result, shown, verdict

MODEL = """
parameter p in [0, 1]
parameter theta in reals
constant a in (0, oo)
X ~ binomial(4, p)
"""


@pytest.mark.parametrize(
    "proposition",
    [
        "integral(t^2, t, 0, theta) == theta^3/3",
        "integral(t, t, 2, 0) == -2 and integral(1/t, t, a, a) == 0",
        "integral(P(X == 2), p, 0, 1) == 1/5",
        "integral(P(abs(X/4 - p) <= 1/4), p, 0, 1) > 1/2",
        "integral(abs(t - p), t, 0, 1) == (p^2 + (1 - p)^2)/2",
        "integral((t^2 - 1)/(t - 1), t, 0, 2) == 4",
        "integral(1/(t*(t + a)), t, 1, oo) == log(1 + a)/a",
        "integral(t^3*exp(-a*t), t, 0, oo) == 6/a^4",
        "integral(t^2*exp(-(t - theta)^2/(2*a)), t, -oo, oo) == sqrt(2*pi*a)*(a + theta^2)",
        "integral(Phi(t + theta)*exp(-t^2/2), t, -oo, oo) == sqrt(2*pi)*Phi(theta/sqrt(2))",
        "integral(1 - Phi(t), t, 0, oo) == 1/sqrt(2*pi)",
        "integral(t^(a - 1), t, 0, 1) == 1/a",
        "integral(log(t)^2, t, 0, 1) == 2",
        "integral(exp(-t)/sqrt(t), t, 0, oo) == sqrt(pi)",
        "integral(sqrt(t/(1 - t)), t, 0, 1) == pi/2",
        "integral(integral(s*t, s, 0, t), t, 0, 1) == 1/8",
        "integral(2/(a + s^2) + s, s, 0, 1) == 2*integral(1/(a + t^2), t, 0, 1) + 1/2",
        "diff(integral(1/(1 + t^2), t, 0, theta), theta) == 1/(1 + theta^2)",
        "integral(exp(p*t)/(1 + t^2), t, 0, 1) < 1.3",
        "integral(1/(1 + t^2), t, -oo, oo) ~= 3.14159265358979323846264338328",
        "integral(exp(-t^4), t, -oo, oo) ~= 1.8128049541",
        "integral(sqrt(t)*exp(-t^2), t, 0, oo) ~= .6127083512",
        "integral(t^(1/3)*exp(-t), t, 0, oo) ~= .8929795116",
    ],
)
def test_integrals(proposition):
    assert verdict(f"{MODEL}claim c: {proposition}") == "proved"


@pytest.mark.parametrize(
    "integral",
    [
        "integral(1/t, t, -1, 1)",
        "integral(1/t^2, t, -1, 1)",
        "integral(t, t, -oo, oo)",
        "integral(t/(1 + t^2), t, -oo, oo)",
        "integral(1/sqrt(1 + t^2), t, 0, oo)",
        "integral(1/(t*log(t)), t, 2, oo)",
        "integral(Phi(t), t, 0, oo)",
        "integral(exp(t)/t, t, 0, 1)",
        "integral(exp(-p*t), t, 0, oo)",
        "integral(exp(theta*t)/(1 + t^2), t, 0, oo)",
        "integral(t^(-p), t, 0, 1)",
    ],
)
def test_a_divergent_integral_does_not_even_equal_itself(integral):
    found = result(f"{MODEL}claim c: {integral} == {integral}")
    assert found.verdict == "error" and "diverges" in found.reason


def test_an_integrand_must_be_defined_on_all_but_single_points():
    assert "square root" in result("claim c: integral(sqrt(t), t, -1, 1) > 0").reason
    assert "outside its domain" in result(f"{MODEL}claim c: integral(p, p, 0, 2) == 2").reason


def test_a_tie_is_undecided_and_a_near_miss_is_refuted():
    assert "agree to" in result("claim c: integral(4/(1 + t^2), t, 0, 1) == pi").reason
    assert verdict("claim c: integral(4/(1 + t^2), t, 0, 1) == pi + 1e-40") == "refuted"


def test_mass_that_escapes_is_not_lost_in_a_limit():
    cell = root_cell().extend("a", Interval(0, 1))
    a = cell.variable

    def weighted(weight):
        return integrate(cell, "t", 0, math.inf, lambda _, t: weight(t) * irrationals.exp(-a.value * t) / (1 + t * t))

    assert not variables_of(cell.base.substitute(weighted(lambda t: irrationals.exp(-t)), {a: 0}))
    # This one tends to 1 as a does to 0, though its integrand is 0 there.
    with pytest.raises((Undecided, Undefined)):
        cell.base.substitute(weighted(lambda t: a.value * t * t), {a: 0})


def test_a_far_and_narrow_peak_is_found():
    assert verdict("claim c: integral(exp(-100*(t - 300)^2)*sqrt(t), t, 0, oo) ~= 3.06998") == "proved"


def test_an_integral_with_a_parameter_is_shown_as_a_term_that_reads_back():
    integral = "integral(exp(p*t)/(1 + t^2), t, 0, 1)"
    assert verdict(f"{MODEL}claim c: {integral} == {shown(f'{MODEL}show s: {integral}')}") == "proved"


def test_a_wrong_integral_is_rejected():
    assert rejection(forged("claim c: integral(1/t^2, t, 1, oo) == 2")) == "the claim is false at an allowed value"


FACTORS = {
    "t^2 - t": lambda t: t * t - t,
    "abs(t - 1)": lambda t: abs(t - 1),
    "exp(t/2)": lambda t: mpmath.exp(t / 2),
    "Phi(t)": mpmath.ncdf,
    "Phi(1 - 2*t)": lambda t: mpmath.ncdf(1 - 2 * t),
    "1/(2 + t^2)": lambda t: 1 / (2 + t * t),
    "sqrt(1 + t^2)": lambda t: mpmath.sqrt(1 + t * t),
    "log(3 + t^2)": lambda t: mpmath.log(3 + t * t),
    "1/(1 + exp(t))": lambda t: 1 / (1 + mpmath.exp(t)),
}
WEIGHTS = {
    "exp(-t^2/2)": lambda t: mpmath.exp(-t * t / 2),
    "exp(t - t^2)": lambda t: mpmath.exp(t - t * t),
    "exp(-2*abs(t))": lambda t: mpmath.exp(-2 * abs(t)),
}
ENDS = {"-oo": -60, "-2": -2, "0": 0, "3/2": 1.5, "oo": 60}


@given(
    st.sampled_from(sorted(WEIGHTS)),
    st.lists(st.sampled_from(sorted(FACTORS)), max_size=2),
    st.lists(st.sampled_from(sorted(ENDS)), min_size=2, max_size=2, unique=True),
)
def test_an_integral_agrees_with_numerical_quadrature(weight, factors, ends):
    low, high = sorted(ENDS[end] for end in ends)
    stops = [low, *(stop for stop in (-12, -4, 0, 1, 4, 12) if low < stop < high), high]
    direct = mpmath.fp.quad(lambda t: float(WEIGHTS[weight](t) * mpmath.fprod(FACTORS[f](t) for f in factors)), stops)
    found = result(f"show s: integral({'*'.join(f'({f})' for f in (weight, *factors))}, t, {ends[0]}, {ends[1]})")
    assert found.verdict == "shown", found.reason
    sign = 1 if ENDS[ends[0]] == low else -1
    assert [float(Fraction(bound)) for bound in found.value.bounds] == pytest.approx([sign * direct] * 2, abs=1e-8)


T = Variable("t", 1)
POSITIVE = [
    1 + T.value**2,
    irrationals.exp(T.value * fmpq(1, 3)),
    irrationals.exp(5 * T.value - T.value**2),
    irrationals.exp(over(1, T.value)),
    irrationals.exp(9 * T.value**2 - T.value**4),
    irrationals.Radical.of(2 + T.value**4),
    irrationals.Logarithm.of(3 + T.value**2),
    irrationals.normal_cdf(T.value),
]
positive = st.sampled_from(POSITIVE)


@settings(max_examples=150)
@given(positive, positive, positive, positive, st.sampled_from([-1, 1]), st.sampled_from([1, 4, 30]))
def test_an_envelope_holds_the_function(a, b, c, d, direction, start):
    value = over(a * b - c * T.value, 1 + d)
    with ctx.workprec(200):
        envelope = Envelope.of(value, T, direction, start, {})
        for u in (start, start + 1, 3 * start, 50 * start):
            assert envelope._replace(start=u).at_start().overlaps(ball(value, {T: arb(direction * u)}))


@pytest.mark.parametrize(
    "claim",
    [
        "integral((1 - exp(-s))/s, s, 0, 1) == integral((1 - exp(-t))/t, t, 0, 1)",
        "integral(exp(sqrt(t) - t), t, 0, oo) ~= 2.7302",
        "integral(Phi_inverse(u), u, .95, 1) == exp(-Phi_inverse(.95)^2/2)/sqrt(2*pi)",
        "integral(Phi_inverse(1 - u/2)^2, u, 0, 1) == 1",
    ],
)
def test_cancelling_terms_slow_growth_and_quantiles(claim):
    assert verdict(f"claim it: {claim}") == "proved"


@pytest.mark.parametrize("body", ["1/(exp(t) - 1)", "1/log(t)", "Phi(-t)/t", "1/(t*log(t/2))"])
def test_a_hidden_pole_diverges(body):
    assert "diverges" in result(f"claim it: integral({body}, t, 0, 1) > 0").reason


def test_a_hump_that_runs_off_is_not_lost_in_the_limit():
    """The integral tends to infinity as u tends to 0, though at u = 0 it is 1."""
    cell = root_cell().extend("u", Interval(0, 1))
    u = cell.variable.value
    hump = integrate(cell, "t", 0, math.inf, lambda _, t: irrationals.exp(-t + u * t**2 - u**3 * t**3))
    with pytest.raises(Undecided):
        limit(cell, hump, upper=False)


def _hump_under_a_cancelled_lead(cell, u):
    def body(_, t):
        return over(irrationals.exp(t**4 - t + u * t**2 - u**3 * t**3), 1 + irrationals.exp(t**4))

    return integrate(cell, "t", 0, math.inf, body)


def _hump_of_a_density(cell, u):
    """What is left of the slope has t^2*phi(u*t^2 - t), which peaks at t = 1/u."""

    def weighted(power):
        return integrate(
            cell,
            "t",
            0,
            math.inf,
            lambda _, t: t**power * irrationals.normal_cdf(u * t**2 - t) * irrationals.exp(-u * t),
        )

    return derivative(weighted(0), cell.variable) + weighted(1)


def _mass_at_a_moving_end(cell, u):
    """The integrand is near u/t^2."""

    def body(inner, t):
        return over(integrate(inner, "s", 0, u * t, lambda _, s: irrationals.exp(s**4)), t**3)

    return integrate(cell, "t", u, 1, body)


@pytest.mark.parametrize(
    ("make", "truth"),
    [(_hump_under_a_cancelled_lead, math.inf), (_hump_of_a_density, math.inf), (_mass_at_a_moving_end, 1)],
)
def test_a_limit_is_not_taken_under_an_integral_that_is_not_dominated(make, truth):
    cell = root_cell().extend("u", Interval(0, 1))
    try:
        found = limit(cell, make(cell, cell.variable.value), upper=False)
    except Undecided:
        found = None
    assert found in (None, truth)


@pytest.mark.parametrize("shift", [0, 1])
def test_a_range_that_closes_on_a_pole_keeps_its_mass(shift):
    """Each integral tends to log(2) as u tends to 0."""
    cell = root_cell().extend("u", Interval(0, 1))
    u = cell.variable.value
    mass = integrate(
        cell, "t", u - shift * u, 2 * u - shift * u, lambda _, t: over(irrationals.exp(t * t), t + shift * u)
    )
    with pytest.raises(Undecided):
        limit(cell, mass, upper=False)


def test_a_range_that_closes_on_a_regular_point_has_no_mass():
    assert verdict("parameter u in (0, 1)\nclaim it: inf(integral(exp(t^2), t, u, 2*u)) == 0") == "proved"


def test_an_integral_that_jumps_has_no_slope():
    """It is near 1 at a = 0, and tends to infinity as a tends to 0."""
    text = """
    parameter a in [0, 1]
    let jumps = integral(exp(t^4 - t + a*t^2 - a^3*t^3)/(1 + exp(t^4)), t, 0, oo)
    claim it: diff(jumps, a) == integral(t^2*exp(t^4 - t)/(1 + exp(t^4)), t, 0, oo) where a == 0
    """
    assert verdict(text) == "undecided"
