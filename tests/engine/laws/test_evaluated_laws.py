"""Models that are written one way at some parameter values and another way at others, or that only look alike."""

import pytest
from flint import fmpq
from support import as_expected, result, verdict

from lpsym.engine.evaluation.samples import CountClass
from lpsym.engine.evaluation.values import equal
from lpsym.engine.laws import discrete, joint
from lpsym.engine.laws.joint import Finite
from lpsym.engine.sequential import sampling
from lpsym.engine.signs.methods import root_cell
from lpsym.statements.errors import Undecided

COINS = """
parameter theta in {0, 1}
Z ~ normal(0, 1)
N ~ geometric(1/2)
B ~ bernoulli(1/3)
let stop(x) = x[1] == 1
"""
FAIR = ["given(Z > 0, true)", "given(N == 0, true)"]


@pytest.mark.parametrize("coin", FAIR)
@pytest.mark.parametrize("design", ["iid({}, 2)", "sequential({}, stop, 2)", "mixture((1/2, iid({}, 2)), (1/2, B))"])
@pytest.mark.parametrize("variable", ["X", "(X, B)"])
def test_a_path_is_one_outcome_however_its_draws_are_made(coin, design, variable):
    as_expected(f"""{COINS}X ~ {design.format(f"if theta == 0 then bernoulli(1/2) else {coin}")}
claim a: sufficient(0, {variable})
claim b: minimax_risk({variable}, (a) -> a != theta, {{0, 1}}) == 1/2
claim c: P(minimal_statistic({variable}) == 1) == 1
""")


def test_an_outcome_that_the_listing_lacks_is_never_dropped(monkeypatch):
    monkeypatch.setattr(sampling.Draws, "writes_out_draws", joint.Law.writes_out_draws)
    found = result("""
        parameter share in [0, 1]
        Z ~ normal(0, 1)
        X ~ iid(mixture((share, Z > 0), (1 - share, bernoulli(1/2))), 1)
        claim a: estimable(1 + share, X, [1, 2])
    """)
    assert found.verdict == "undecided"


def test_a_listing_whose_mass_is_not_one_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(discrete, "finite", lambda *_: Finite([0], [fmpq(1, 2)]))
    found = result("parameter lost in (0, 1)\nX ~ bernoulli(lost)\nclaim a: sufficient(0, X)")
    assert found.verdict == "undecided"
    assert found.reason == "the outcomes that could be listed have probability 1/2, not 1"


@pytest.mark.parametrize("left", [CountClass(frozenset({(1, 1)}), (1,)), object()])
def test_equality_refuses_a_kind_that_it_does_not_know(left):
    with pytest.raises(Undecided, match="comparing whole outcomes is unsupported"):
        equal(root_cell(), left, (1,))


@pytest.mark.parametrize(
    "claim", ["(beta(a, 1), 1) != (beta(3/2, 1), 1)", "beta(a, 1) in (beta(3/2, 1), 2, 3)", "beta(a, 1) != 1"]
)
def test_priors_are_not_compared(claim):
    found = result(f"constant a in [1, 2]\nclaim c: {claim}")
    assert found.verdict == "error" and "stands where a number" in found.reason


@pytest.mark.parametrize("horizon", ["2", "1 + ceil(c)", "min(2, oo)", "if c > 0 then 2 else oo"])
def test_a_cauchy_ratio_has_no_mean_however_the_horizon_is_written(horizon):
    model = f"constant c in (0, oo)\nassume c <= 1\nX ~ sequential(normal(0, 1), (x) -> false, {horizon})\n"
    found = result(model + "claim a: E(X[2]/X[1]) == 0")
    assert found.verdict == "error" and "diverges" in found.reason


OPEN = 'parameter p in (0, 1)\nlet once(x) = true\nlet Named = {"x": p/2, ...}\n'


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        ('{"x": p/2, ...}', "undecided"),
        ('if p > 0 then {"x": p/2, ...} else {"x": 1}', "undecided"),
        ("Named", "proved"),
    ],
)
def test_only_a_name_makes_two_open_lists_one(draw, expected):
    model = f"{OPEN}A ~ {draw}\nB ~ {draw}\nI ~ iid({draw}, 2)\nS ~ sequential({draw}, (x) -> len(x) == 2, 3)\n"
    for left, right in (("I", "S"), ("(A, B)", "S")):
        step = f'derive d:\n  Ev({left}, ("x", "x"))\n  = Ev({right}, ("x", "x")) by stopping_rule'
        assert verdict(model + step) == expected


REPORTS = """
parameter p in (0, 1)
constant c in (0, 1)
X ~ {1: p/2, 2: p/2, 3: 1 - p}
let R1 = {1: c, 2: 5, 3: c/2}[X]
let R2 = {1: 5, 2: c, 3: c/2}[X]
"""


def test_an_outcome_is_read_once_under_a_setting():
    as_expected(f"""{REPORTS}
claim a: Ev(R1, c; c = c/2) == Ev(R2, c; c = c/2) by sufficiency
claim b: (Ev(R1, c) == Ev(X, 1); c = c/2) by sufficiency
refute derive d:
    Ev(R1, c; c = c/2)
    = Ev(R2, c; c = c/2) by censoring
""")


def test_a_race_is_read_once_under_a_setting():
    as_expected("""
        parameter p in (0, 1)
        constant c in (0, 2)
        A ~ geometric(p)
        L ~ geometric(1/2)
        claim a: (noninformative_censoring((min(A, L), A <= L), (2*c, true), A, L); c = c/2) where c == 1
    """)


NARROWED = """
constant c in (0, 1)
parameter p in (0, 1)
parameter q in (0, c)
X ~ bernoulli(min(p, 1/2))
Y ~ bernoulli(p)
V ~ bernoulli(min(q, 1/2))
W ~ bernoulli(q)
"""


def test_a_setting_around_both_sides_reaches_the_parameter_space():
    as_expected(f"""{NARROWED}
claim a: Ev(X, 1; c = c/2) == Ev(Y, 1; c = c/2) by likelihood where p <= c
refute b: Ev(X, 1; c = 2*c) == Ev(Y, 1; c = 2*c) by likelihood where p <= c and c < 1/2
claim d: Ev(V, 1; c = 1/2) == Ev(W, 1; c = 1/2) by likelihood
refute e: Ev(V, 1; c = 9/10) == Ev(W, 1; c = 9/10) by likelihood where c < 1/2
""")


@pytest.mark.parametrize("right", ["Ev(Y, 1)", "Ev(Y, 1; c = 1/3)"])
def test_sides_with_different_parameter_spaces_are_not_compared(right):
    found = result(f"{NARROWED}claim a: Ev(X, 1; c = 9/10) == {right} by likelihood where p <= c and c < 1/2")
    assert found.verdict == "undecided"
    assert found.reason == "the parameter space depends on c: give it one value around both sides"
