"""Risks of shrinkage rules, and Stein's unbiased estimate of them."""

import mpmath as mp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import engine_result, shown


def model(dimension, factor):
    """`loss` is that of factor*X, where the factor is a formula in Q, the squared length of X."""
    places = range(1, dimension + 1)
    return "\n".join(
        [
            "constant c in (0, oo)",
            *(f"parameter t{n} in reals\nX{n} ~ normal(t{n}, 1)" for n in places),
            f"let X = ({', '.join(f'X{n}' for n in places)})",
            "let Q = sum(x^2 for x in X)",
            "let loss = " + " + ".join(f"(({factor})*X{n} - t{n})^2" for n in places),
        ]
    )


def verdict(dimension, factor, proposition):
    return engine_result(f"{model(dimension, factor)}\nclaim it: {proposition}").verdict


@pytest.mark.parametrize(
    ("dimension", "factor", "proposition", "expected"),
    [
        (4, "1 - c/Q", "E(loss) == E(4 - c*(4 - c)/Q)", "proved"),
        (3, "1 - c/Q", "E(loss) < 3 where c < 2", "proved"),
        (3, "1 - c/Q", "E(loss) < 3 where c <= 2", "refuted"),
        (4, "1 - 2/Q", "E(loss) == E(4 - 2/Q)", "refuted"),
        (3, "1 - 1/Q", "E(loss) >= 2", "proved"),
        (3, "1 - 1/Q", "E(loss) > 2", "refuted"),
        (3, "1 - 1/Q", "E(loss) <= 2.999", "refuted"),
        (3, "max(0, 1 - 1/Q)", "E(loss) < 3", "proved"),
        (3, "max(0, 1 - 1/Q)", "E(loss) == E(if Q < 1 then Q - 3 else 3 - 1/Q)", "proved"),
        (3, "1 - 1/(1 + Q)", "E(loss) < 3", "proved"),
        (2, "1 - 1/(1 + Q)", "E(loss) < 2", "refuted"),
        (3, "1 - 1/Q", "P(unbiased_estimator(E(loss), X) == 3 - 1/Q) == 1", "proved"),
    ],
)
def test_the_risk_of_a_shrinkage_rule(dimension, factor, proposition, expected):
    assert verdict(dimension, factor, proposition) == expected


@pytest.mark.parametrize(("dimension", "proposition"), [(2, "E(loss) == E(2 + 1/Q)"), (4, "E(1/Q^2) > 0")])
def test_an_infinite_mean_is_an_error(dimension, proposition):
    assert verdict(dimension, "1 - 1/Q", proposition) == "error"


def test_the_identity_is_not_used_across_a_jump():
    hard = "if Q > 1 then 1 else 0"
    assert verdict(3, hard, "E(loss) == E(if Q > 1 then 3 else Q - 3)") == "refuted"
    assert verdict(3, hard, "estimable(E(loss), X)") == "undecided"


def test_the_identity_is_not_used_where_a_derivative_has_no_mean():
    """The divergence of X/Q is zero in the plane, apart from a point mass at the origin."""
    assert verdict(2, "1", "E(((X1 - t1)*X1 + (X2 - t2)*X2)/Q) == 0") == "refuted"
    assert verdict(2, "1", "estimable(E(t1*X1/Q), X)") == "undecided"


def test_the_estimate_is_shown_as_a_formula():
    assert shown(model(3, "1 - 1/Q") + "\nshow it: unbiased_estimator(E(loss), X)") == "3 - 1/(X1^2 + X2^2 + X3^2)"


RULES = {
    "1 - 2/Q": lambda q: 1 - 2 / q,
    "max(0, 1 - 4/Q)": lambda q: max(0, 1 - 4 / q),
    "Q/(3 + Q)": lambda q: q / (3 + q),
    "if Q > 4 then 1 else 0": lambda q: int(q > 4),
}


def noncentral_mean(function, df, shift):
    def density(q):
        return mp.exp(-(q + shift) / 2) * (q / shift) ** (df / 4 - 0.5) * mp.besseli(df / 2 - 1, mp.sqrt(shift * q)) / 2

    return mp.quad(lambda r: 2 * r * function(r * r) * density(r * r), [0, 2, 8, 20], method="gauss-legendre")


@pytest.mark.parametrize("factor", RULES)
@settings(max_examples=2)
@given(st.integers(3, 5), st.integers(1, 3), st.integers(-2, 2))
def test_a_risk_agrees_with_mpmath(factor, dimension, first, second):
    g, shift = RULES[factor], mp.mpf(first**2 + second**2)
    square = noncentral_mean(lambda q: g(q) ** 2 * q, dimension, shift)
    risk = square - 2 * shift * noncentral_mean(g, dimension + 2, shift) + shift
    point = ", ".join(f"t{n} = {x}" for n, x in enumerate([first, second, 0, 0, 0][:dimension], 1))
    assert verdict(dimension, factor, f"abs(E(loss; {point}) - {float(risk):.12f}) < 1/10^9") == "proved"
