"""A constant's finite range as one piece, and the theorems for any size at a fixed one."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel.forging import Attempt, refusals, successes
from support import result

from lpsym.judge import kernel_turns
from lpsym.kernel.errors import Contradicted, KernelError, Undefined

MODEL = "constant k in {2..40}\nS ~ binomial(k, p)"


def at_once(claim):
    return Attempt(claim, MODEL, members={"at_once": True})


@successes(at_once("Var(S) == k*p*(1 - p)"), at_once("2 <= k <= 40"), at_once("k^2 != 50"))
def test_one_argument_serves_for_each_member(attempt):
    attempt.assert_accepted()


@refusals(
    {
        Contradicted("the claim is false at an allowed value"): map(at_once, ["k > 2", "k < 40", "k^2 != 49"]),
        Undefined("a divisor is zero"): [at_once("0/(k - 17) == 0")],
    }
)
def test_no_member_is_left_out(attempt, error):
    attempt.assert_refused(error)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(-3, 3), st.integers(-60, 60), st.integers(-200, 200), st.integers(2, 4))
def test_it_proves_only_what_holds_for_each_member(a, b, c, modulus):
    is_proved = False
    with suppress(KernelError):
        is_proved = bool(at_once(f"{a}*k^2 + {b}*k + {c} >= mod(k, {modulus})").run())
    assert is_proved == all(a * k * k + b * k + c >= k % modulus for k in range(2, 41))


@pytest.mark.parametrize(
    ("claim", "verdict", "told"),
    [
        ("umvue(X/30, X)", "proved", None),
        ("admissible((X + 1)/32, X, (a) -> (a - p)^2, reals)", "proved", None),
        ("estimable(1/p, X)", "refuted", "stays bounded"),
        ("estimable(p^31, X)", "refuted", "polynomial of bounded degree"),
        ("estimable(p^30, X)", "proved", None),
        ("sufficient(min(X, 29), X)", "refuted", "at both 29 and 30"),
        ("umvue(X/30, X) and not complete(X)", "refuted", None),
    ],
)
def test_the_kernel_s_turn_gives_the_verdict_of_a_listing(monkeypatch, claim, verdict, told):
    monkeypatch.setattr(kernel_turns, "_TURNS", ((0, 10),))
    found = result(f"parameter p in (0, 1)\nX ~ binomial(30, p)\nclaim it: {claim}")
    assert (found.verdict, found.checked_by) == (verdict, "kernel")
    assert told is None or told in found.explanations[0].sentence
    assert verdict == "refuted" or any(step["rule"] == "exponential_family" for step in found.certificate.argument)


def test_the_kernel_s_turn_comes_while_a_range_is_listed(monkeypatch):
    monkeypatch.setattr(kernel_turns, "_TURNS", ((0, 10),))
    found = result("parameter p in (0, 1)\nconstant n in {1..13}\nX ~ binomial(n, p)\nclaim it: E(X) == n*p")
    assert [step["by"] for step in found.certificate.argument if step["rule"] == "members"] == [{"at_once": True}]
