"""Arbitrary objects from Python."""

import pytest

import lpsym as lp
from lpsym.sandbox import search, strategies

theta = lp.parameter("theta", "reals")


def test_each_call_declares_a_new_object():
    X, Y = lp.arbitrary(theta), lp.arbitrary(theta)
    first, second = (lp.statistic("d", X) for _ in range(2))
    f, g = (lp.arbitrary_function("f(a)") for _ in range(2))
    for claim in (lp.E(X) == lp.E(Y), lp.E(first) == lp.E(second), f(0) == g(0)):
        result = lp.check(claim)
        assert (result.verdict, result.checked_by) == ("refuted", "kernel")
        assert "refute statement" in lp.verify(result.certificate)


def test_two_files_have_two_experiments(tmp_path):
    (tmp_path / "model.claims").write_text("X ~ arbitrary\nfunction g(a)\n", encoding="utf-8")
    first, second = (lp.load(tmp_path / "model.claims") for _ in range(2))
    assert lp.check(lp.E(first.X) == lp.E(second.X)).verdict == "refuted"
    assert lp.check(first.g(0) == second.g(0)).verdict == "refuted"


def test_a_copy_has_the_same_distribution():
    X = lp.arbitrary((), name="X")
    assert "X, Y ~ arbitrary()" in lp.to_claims(lp.E(X) == lp.E(lp.random(X.distribution, name="Y")))


def test_a_witness_holds_objects_that_can_be_used_again():
    X = lp.arbitrary(theta, name="X")
    L, x = lp.arbitrary_function("L(a, t) in [0, oo) strictly convex in a"), lp.outcome("x", X)
    result = lp.check(lp.E(L(X, theta)) <= L(x, theta))
    at, found = result.witness["theta"], result.witness
    assert lp.check(lp.E(found["L"](found["X"], at)) > found["L"](found["x"], at), where=theta == at)
    assert "Counterexample" in result.latex() and "strictly convex in" in result._repr_mimebundle_()["text/markdown"]


def test_a_reason_is_checked_when_it_is_written():
    with pytest.raises(lp.InvalidInput, match="there is no reason 'jenson': did you mean jensen"):
        lp.derive(theta).ge(theta, by="jenson")


@pytest.mark.parametrize("form", [lp.implies, lambda premise, claim: lp.claim(claim, where=premise)])
def test_the_sandbox_counts_apart_the_cases_that_meet_no_hypothesis(form):
    def conjecture(X, T):
        return form(lp.sufficient(T, X), lp.more_informative(T, X))

    tables = strategies.experiments(max_outcomes=2, max_denominator=2)
    report = search(conjecture, X=tables, T=strategies.statistics, exhaustive=True, jobs=1)
    assert report.counts.keys() == {"held", "vacuous"} and report.counts["held"] == report.counts["vacuous"] + 2
    assert "A vacuous case does not meet the hypotheses" in repr(report)
