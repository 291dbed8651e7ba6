"""Sufficiency for long samples, by the factors of their likelihoods."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel.forging import Attempt, refusals
from support import result, verdict

from lpsym.kernel.errors import Beyond, Contradicted, MayBeUndefined, Undefined

MODEL = """
parameter a, b in (0, 1)
parameter w in (0, oo)
constant bias in [0, 1]
let never(x) = false
let next(x) = bernoulli(if len(x) == 0 then 1/2 else if x[len(x)] == 1 then a else b)
let moves(x, from, to) = sum(x[i] == from and x[i + 1] == to for i in {1..len(x) - 1})
let transitions(x) = (moves(x, 1, 1), moves(x, 1, 0), moves(x, 0, 1))
let arms(share) = {(1, 1): share*a, (1, 0): share*(1 - a), (0, 1): (1 - share)*b, (0, 0): (1 - share)*(1 - b)}
let cells(x) = (count(x, (1, 1)), count(x, (1, 0)), count(x, (0, 1)))
Chain ~ sequential(next, never, 20)
Urn   ~ sequential((x) -> bernoulli((w + sum(x))/(1 + w + len(x))), never, 20)
Efron ~ process(0, (s) -> arms(if s > 0 then bias else 1/2), (s, y) -> s + 2*y[1] - 1, (s) -> abs(s) == 3, 9)
Coins ~ iid(bernoulli(a), 25)
"""


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("minimal_sufficient(transitions(Chain), Chain)", "proved"),
        ("sufficient((Chain[1], transitions(Chain)), Chain)", "proved"),
        ("minimal_sufficient((Chain[1], transitions(Chain)), Chain)", "refuted"),
        ("sufficient((moves(Chain, 1, 1), moves(Chain, 1, 0)), Chain)", "refuted"),
        ("minimal_sufficient(sum(Urn), Urn)", "proved"),
        ("sufficient((cells(Efron), len(Efron)), Efron)", "proved"),
        ("sufficient(cells(Efron), Efron)", "refuted"),
        ("sufficient(sum(i*Coins[i] for i in {1..25}), Coins)", "refuted"),
    ],
)
def test_long_samples(claim, expected):
    found = result(f"{MODEL}claim c: {claim}")
    assert (found.verdict, found.checked_by) == (expected, "kernel"), found.reason


def test_a_refutation_names_two_paths():
    (explanation,) = result(f"{MODEL}claim c: sufficient(sum(Chain), Chain)").explanations
    one, other = ([draw.text for draw in explanation.facts[name].args] for name in ("outcome", "other outcome"))
    assert one != other and len(one) == 20 and sorted(one) == sorted(other)


def test_a_statistic_that_is_undefined_on_one_path_is_an_error():
    found = result(f"{MODEL}claim c: sufficient(1/sum(Chain), Chain)")
    assert (found.verdict, found.reason.split(",")[0]) == ("error", "a divisor is zero")


def merging(claim, sample):
    return Attempt(claim, f"S ~ {sample}", factors={"merge": True})


ONE_CASE = "the kernel merges paths only for a sample, on a parameter space that is one case"


@refusals(
    {
        Contradicted("the claim is false at an allowed value"): [
            merging("sufficient(S[1], S)", "iid(bernoulli(p), 2)"),
            merging("minimal_sufficient(S, S)", "iid(bernoulli(p), 2)"),
            merging("sufficient(1, S)", "iid({0: p/2, 1: p^2/2, 2: 1 - p/2 - p^2/2}, 1)"),
        ],
        Beyond("the sign of a function of p is not established"): [
            merging("sufficient(1, S)", "iid(bernoulli(if p < 1/2 then 1/4 else 1/2), 2)"),
        ],
        Beyond(ONE_CASE): [
            merging("sufficient(1, S)", "iid(bernoulli(1/4 + t/2), 2)"),
            merging("sufficient(1, S)", "bernoulli(p)"),
        ],
        Beyond("the kernel merges paths only for a statistic of one sample"): [
            merging("sufficient((sum(S), Coin), S)", "iid(bernoulli(p), 2)"),
            merging("sufficient(1, S)", "iid(bernoulli(B/2), 2)"),
        ],
        Beyond("the kernel factorises a likelihood only under a rule that is free of parameters"): [
            merging("sufficient(1, S)", "sequential(bernoulli(1/2), (s) -> p, 2)")
        ],
        Beyond("the kernel factorises the likelihood only of draws with plain outcomes"): [
            merging("sufficient(1, S)", "iid(uniform({0, p}), 2)")
        ],
        Beyond("the kernel tells likelihoods apart by their factors only if those are in the parameters alone"): [
            merging("not sufficient(1, S)", "iid(bernoulli(1/2 + u*p/2), 2)"),
            # At u = 0 one path alone is possible, so every statistic is minimal sufficient.
            merging("not minimal_sufficient(S, S)", "iid(bernoulli(1 - exp(-u*p)), 2)"),
        ],
        Undefined("a statistic involves a parameter"): [merging("sufficient(p + sum(S), S)", "iid(bernoulli(p), 2)")],
        MayBeUndefined("a divisor is zero"): [merging("sufficient(1/sum(S), S)", "iid(bernoulli(p), 2)")],
    }
)
def test_a_forged_factorisation(attempt, error):
    attempt.assert_refused(error)


CHANCES = st.sampled_from(["p", "1 - p", "p/2", "p^2", "1/2", "0", "p/(1 + p)"])
PARTS = st.sampled_from(["sum(X)", "len(X)", "state(X)", "X[1]", "sum(X[i]*X[i + 1] for i in {1..len(X) - 1})"])


@settings(max_examples=15)
@given(
    st.tuples(CHANCES, CHANCES),
    st.tuples(*[st.integers(1, 2)] * 4),
    st.sampled_from(["false", "s == 2", "(s - 1)/2"]),
    st.lists(PARTS, min_size=1, unique=True),
    st.sampled_from(["sufficient", "minimal_sufficient"]),
)
def test_it_agrees_with_a_list_of_the_paths(chances, moves, stop, parts, notion):
    model = f"""
        parameter p in (0, 1)
        X ~ process(1, (s) -> bernoulli(({", ".join(chances)})[s]), (s, y) -> {moves}[2*s - 1 + y], (s) -> {stop}, 6)
    """
    # The paths of a tuple of variables are always listed.
    merged, listed = (verdict(f"{model}    claim c: {notion}(({', '.join(parts)},), {x})") for x in ("X", "(X,)"))
    assert merged == listed and merged in ("proved", "refuted")
