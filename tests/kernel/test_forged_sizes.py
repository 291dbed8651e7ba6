"""Each way of drawing refuses a size that is past its limit."""

import pytest
from kernel.forging import Attempt

from lpsym.kernel import limits
from lpsym.kernel.errors import TooLarge


def drawn(law, quantity="len(S)", **plan):
    return Attempt(f"E({quantity}) > 0", f"S ~ {law}", draws=plan)


@pytest.mark.parametrize(
    ("limit", "what", "attempt"),
    [
        ("DRAWS", "draws", drawn("permutations({1..6})")),
        ("DRAWS", "draws", drawn("beta_binomial(6, 1, 1)", "S")),
        ("DRAWS", "draws", drawn("iid(Coin, 6)", merge=True)),
        ("DRAWS", "draws", drawn("multinomial(6, (1/2, 1/2))", merge=True)),
        ("DRAWS", "terms", Attempt("sum(j for j in {r..r + 5}) > 0", "constant r in {1..oo}", sum={})),
        ("OUTCOMES", "outcomes", drawn("permutations({1..3})")),
        ("OUTCOMES", "states", drawn("iid(uniform({1..3}), 2)", "S[1]^S[2]", merge=True)),
        ("OUTCOMES", "states", drawn("iid(Coin, 4)", "abs(sum(2^i*S[i] for i in {1..4}))", merge=True)),
        (
            "STATES",
            "states of a chain",
            drawn("sequential(bernoulli(1), (s) -> len(s) > 9)", drawn=["1"], forms=[[[1], None]]),
        ),
    ],
    ids=lambda given: getattr(given, "model", given),
)
def test_a_size_past_a_lowered_limit(limit, what, attempt, monkeypatch):
    monkeypatch.setattr(limits, limit, 5)
    attempt.assert_refused(TooLarge(f"too large: this needs more than 5 {what}, which is the limit"))
