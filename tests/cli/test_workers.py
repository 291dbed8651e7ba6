"""The runner, with a judge that misbehaves on request."""

import multiprocessing
import os
import signal

import pytest
from flint import fmpz

from lpsym.judge import workers
from lpsym.judge.workers import Task, run, run_all
from lpsym.model.statement import Statement
from lpsym.model.terms import label
from lpsym.results import Result

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the stand-in judge is passed on by fork")


class UnrulyJudge:
    def __init__(self):
        self.seen = 0

    def decide(self, statement):
        self.seen += 1
        match statement.term.text:
            case "hang":
                ((fmpz(2) ** 521 - 1) * (fmpz(2) ** 607 - 1) + 2).factor()
            case "die":
                os.kill(os.getpid(), signal.SIGKILL)
            case "fill":
                raise MemoryError
            case "crash":
                raise KeyError("oops")
        return Result(statement, "proved", step=self.seen)


@pytest.fixture(autouse=True)
def unruly_judge(monkeypatch):
    monkeypatch.setattr(workers, "Judge", UnrulyJudge)


def tasks(*texts, group=0):
    return [Task("decide", Statement(label(text)), group) for text in texts]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("trouble", "reason"),
    [("hang", "ran out of time"), ("die", "worker died"), ("fill", "out of memory"), ("crash", "KeyError")],
)
def test_a_claim_in_trouble_is_undecided_and_the_others_go_on(trouble, reason, jobs):
    given = tasks("before", trouble, "after")
    results = list(run_all(given, jobs=jobs, timeout=1 if trouble == "hang" else 60))
    assert [result.verdict for result in results] == ["proved", "undecided", "proved"]
    assert reason in results[1].reason
    assert all(result.statement is task.statement for result, task in zip(results, given, strict=True))
    assert not multiprocessing.active_children()


def test_a_group_shares_one_judge():
    results = run_all(tasks("a", "b") + tasks("c", "d", group=1))
    assert [result.step for result in results] == [1, 2, 1, 2]


def test_stopping_early_leaves_no_process():
    results = run_all(tasks("first", "hang", "hang"), jobs=2)
    assert next(results).verdict == "proved"
    results.close()
    assert not multiprocessing.active_children()


def test_progress_is_heard_during_long_work():
    heard = []
    list(run_all(tasks("hang"), timeout=0.6, progress=lambda index, _: heard.append(index)))
    assert set(heard) == {0}


def verdict_of(text):
    return run(*tasks(text)).verdict


def test_it_runs_inside_another_pools_worker():
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    host = context.Process(target=lambda: answers.put(verdict_of("fine")), daemon=True)
    host.start()
    host.join()
    assert host.exitcode == 0
    assert answers.get() == "proved"
