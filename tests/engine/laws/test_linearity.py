"""E, Var and tails that are taken in parts, against the joint outcomes."""

import pytest
from support import as_expected, result

MODEL = """
parameter p in [0, 1]
X ~ bernoulli(p)
Y ~ uniform({1..3})
Z ~ binomial(Y, p)
V ~ binomial(Y, 1/3)
W ~ {-1: 1/4, 2: 3/4}
let S = X + Z
"""


@pytest.mark.parametrize("word", ["E", "Var"])
@pytest.mark.parametrize(
    "value",
    [
        "X + Y + W",
        "X - Z + W + V + 3",
        "X*Y + Y*W + (W > 0) - X^2 + X",
        "X + W + X*W + Y",
        "-(S + W + S)*p/3",
        "(X + W)*(Y + 1)",
        "1/(X + Y)",
        "(X + W)/Y",
        "S + 1",
    ],
)
def test_parts_agree_with_the_joint_outcomes(word, value):
    as_expected(f"{MODEL}claim same: {word}({value}) == {word}({value} | Y > 0)")


def test_many_variables():
    numbers = range(1, 41)
    model = "".join(f"X{k} ~ bernoulli(1/{k})\n" for k in numbers) + f"let S = {' + '.join(f'X{k}' for k in numbers)}\n"
    as_expected(f"""{model}claim mean: E(S/40) == mean(1/k for k in {{1..40}})
claim variance: Var(2*S + 1) == 4*sum((k - 1)/k^2 for k in {{1..40}})""")


def test_an_undefined_part_is_an_error():
    found = result(f"{MODEL}claim c: E(W + 1/X + Y; p = 1/2) > 0")
    assert (found.verdict, "division by zero" in found.reason) == ("error", True)


@pytest.mark.parametrize("event", ["S + W >= t", "t > S*W", "S/Y <= t - 1", "(Z > V) > t", "S >= t*sqrt(2)"])
def test_a_tail_as_a_function_of_its_threshold(event):
    """With `and`, the event is read outcome by outcome."""
    as_expected(f"""{MODEL}let tail(t) = P({event})
let plain(t) = P({event} and Y > 0)
claim numbers: all(tail(k/2) == plain(k/2) for k in {{-2..6}}) where p == 1/3 or p == 1
claim symbols: tail(1) == plain(1)""")
