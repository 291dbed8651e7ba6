"""The engine and the kernel may keep a sample in different ways. The engine's hints must serve all the same."""

import pytest
from support import result

MODEL = """
parameter p in {1/4, 1/3, 3/4, 1}
parameter n in {1, 2}
constant c in {1/4, 1/3}
Coin ~ bernoulli(1/2)
Pair ~ iid(bernoulli(p), 2)
Sized ~ iid(bernoulli(p), n)
Either ~ if Coin == 1 then iid(bernoulli(p), 2) else iid(bernoulli(p), 2)
Noise ~ {1: c, 2: 1 - c}
Three ~ {1: p/3, 2: 2*p/3, 3: 1 - p}
"""


@pytest.mark.parametrize(
    "claim",
    [
        "more_informative(Pair, Pair)",
        "more_informative((Coin, Pair), Pair)",
        "more_informative(Either, Pair)",
        "more_informative(Pair, Either)",
        "estimable(p^2, Either)",
        "minimax_risk(Either, (a) -> abs(a - p), {0, 1/2, 1}) < 1/2",
        "minimax_risk(Sized, (a) -> abs(a - p), {0, 1/2, 1}) == 3/10",
        "Var(unbiased_estimator(1, Noise)) == 0",
        "Var(unbiased_estimator(p, Three)) == p*(1 - p)",
    ],
)
def test_the_kernel_checks_it(claim):
    found = result(f"{MODEL}claim a: {claim}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")
