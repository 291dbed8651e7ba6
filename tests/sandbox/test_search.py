"""The search finds the known counterexamples from the conjectures alone, and says honestly what it covered."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from hypothesis import strategies as st

import lpsym as lp
from lpsym.sandbox import search, strategies


def one_maximal_ancillary(X):
    return lp.len(lp.maximal_ancillaries(X)) == 1


def one_step_is_transitive(X, x, A, B):
    if not lp.check(lp.ancillary(A) & lp.ancillary(B)):
        return None
    left, right = (lp.given(X, T == T.values[x]) for T in (A, B))
    return lp.derive(lp.Ev(left, x)).eq(lp.Ev(right, x), by="conditionality")


def p_value(X, x):
    support = lp.function(lambda k: lp.P(X == k, theta=0) / (lp.P(X == k, theta=0) + lp.P(X == k, theta=1)))
    return lp.P(support(X) <= support(x), theta=0)


def p_values_obey_the_principle(pair):
    return p_value(pair.X, pair.x) == p_value(pair.Y, pair.y)


def averaging_never_harms(X, d, loss):
    return lp.risk(lp.rao_blackwell(d, lp.minimal_statistic(X)), loss) <= lp.risk(d, loss)


def tjur_s_bound(X, c, nulls):
    """The last parameter value is the alternative, and the others have equal weights."""
    strong = X.map(lambda x: lp.P(X == x, theta=nulls) >= c * lp.mean(lp.P(X == x, theta=t) for t in range(nulls)))
    return lp.claim(lp.P(strong) <= Fraction(1, c), where=X.parameter < nulls)


TJUR = {"X": lambda nulls: strategies.experiments(parameter_values=nulls + 1), "c": [2, 3]}
DRAWN = {
    "X": strategies.experiments(),
    "x": strategies.outcomes,
    "A": strategies.statistics,
    "B": strategies.statistics,
}


@pytest.mark.parametrize(
    ("conjecture", "sources"),
    [
        (one_step_is_transitive, DRAWN),
        (one_maximal_ancillary, {"X": strategies.experiments()}),
        (p_values_obey_the_principle, {"pair": strategies.proportional_pairs()}),
        (averaging_never_harms, {"X": strategies.experiments(), "d": strategies.estimators, "loss": strategies.losses}),
        (tjur_s_bound, {"nulls": [2], **TJUR}),
    ],
)
def test_a_known_counterexample_is_found_and_reproduced(conjecture, sources, tmp_path):
    report = search(conjecture, **sources)
    assert lp.check(conjecture(**report.counterexample)).verdict == "refuted"
    report.save(tmp_path / "found")
    assert lp.load(tmp_path / "found.claims").check().verdicts == ["refuted"]
    assert "refute" in lp.verify(tmp_path / "found.json")


def test_the_smallest_counterexample_comes_first():
    for exhaustive in (False, True):
        report = search(one_maximal_ancillary, X=strategies.experiments(zeros=False), exhaustive=exhaustive)
        assert [[6 * cell for cell in row] for row in report.counterexample["X"].rows] == [[2, 2, 1, 1], [1, 1, 2, 2]]


def test_random_cases_follow_the_smallest():
    report = search(lambda X: lp.exact(len(X.outcomes)) < 7, X=strategies.experiments(max_outcomes=9), examples=20)
    assert "the 60 smallest, then at random" in repr(report) and len(report.counterexample["X"].outcomes) == 7


def test_any_hypothesis_strategy_is_drawn_and_shrunk():
    def conjecture(n):
        return lp.P(lp.binomial(n, "1/2") == 0) > 0.001

    assert search(conjecture, n=st.integers(1, 500)).counterexample == {"n": 10}
    with pytest.raises(lp.InvalidInput, match="cannot run through n"):
        search(conjecture, n=st.integers(1, 500), exhaustive=True)


def test_none_found_says_what_was_searched():
    report = search(one_maximal_ancillary, X=strategies.experiments(max_outcomes=2, max_denominator=2), exhaustive=True)
    assert (report.found, report.is_complete, report.counts) == (False, True, {"held": 4})
    assert "all 4 cases" in repr(report) and "max_denominator=2" in repr(report) and "proved" not in repr(report)
    cut_short = search(tjur_s_bound, nulls=[1], **TJUR, exhaustive=True, examples=30)
    assert (cut_short.found, cut_short.is_complete, cut_short.counts) == (False, False, {"held": 30})


def test_undecided_meaningless_and_skipped_cases_are_counted_apart():
    unknown = lp.E(lp.random({0: "1/2", ...: ...})) == 0
    claims = [lp.true, unknown, 1 / lp.exact(0) > 0, None]
    report = search(lambda n: claims[n], n=range(4), exhaustive=True)
    assert report.counts == {"held": 1, "undecided": 1, "meaningless": 1, "skipped": 1}
    assert [case.objects for case in report.undecided] == [{"n": 1}]
    with pytest.raises(lp.InvalidInput, match="no meaning in any case"):
        search(lambda n: claims[n], n=[2])


def test_a_fault_in_the_conjecture_is_raised():
    with pytest.raises(lp.InvalidInput, match="the conjecture needs Y"):
        search(lambda Y: Y == Y, X=strategies.experiments())
    with pytest.raises(lp.InvalidInput, match="nothing can be drawn from example=50"):
        search(one_maximal_ancillary, X=strategies.experiments(), example=50)


def test_ctrl_c_keeps_what_was_found_and_progress_is_shown(capsys):
    searcher = os.getpid()

    def interrupting(n):
        if n == 250:
            os.kill(searcher, signal.SIGINT)
            signal.pause()
        return lp.true

    report = search(interrupting, n=range(10**9), exhaustive=True, jobs=1, progress=True)
    assert (report.was_interrupted, report.is_complete) == (True, False) and 100 <= report.counts["held"] <= 200
    assert "100 cases" in capsys.readouterr().err


def test_threads_and_a_dask_cluster_find_what_processes_do():
    from distributed import Client, LocalCluster

    def found(executor):
        return search(lambda X: one_maximal_ancillary(X), X=strategies.experiments(), executor=executor).claims()

    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        on_cluster = found(client.get_executor())
    with ThreadPoolExecutor(2) as threads:
        assert on_cluster == found(threads) == found(None)
