"""The runner, with work that misbehaves on request, in forked workers and in new interpreters."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
from flint import fmpz
from support import statement

from lpsym import processes
from lpsym.judge import workers
from lpsym.judge.workers import Task, run, run_all
from lpsym.processes import Limits
from lpsym.results import Result
from lpsym.statements.statement import Statement
from lpsym.statements.terms import label

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the tests fork, and send signals")


@pytest.fixture(params=["fork", "interpreter"])
def either_start(request, monkeypatch):
    monkeypatch.setattr(processes, "_can_fork", lambda: request.param == "fork")
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


def tasks(*texts, group=0):
    def unruly(judge, statement):
        judge.seen = getattr(judge, "seen", 0) + 1
        match statement.term.text:
            case "hang":
                ((fmpz(2) ** 521 - 1) * (fmpz(2) ** 607 - 1) + 2).factor()
            case "SIGKILL" | "SIGTERM" | "SIGBUS" as name:
                if name == "SIGBUS":
                    signal.signal(signal.SIGBUS, signal.SIG_DFL)
                os.kill(os.getpid(), getattr(signal, name))
            case "exit":
                os._exit(7)
            case "grow":
                judge.kept = b"x" * 400_000_000
                signal.pause()
            case "keep":
                judge.kept = [*getattr(judge, "kept", []), b"x" * 120_000_000]
                time.sleep(0.4)
            case "fill":
                raise MemoryError
            case "crash":
                raise KeyError("oops")
        return Result(statement, "proved", step=judge.seen)

    return [Task(unruly, Statement(label(text)), group) for text in texts]


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        ("hang", "it ran out of time after 1 s: allow more with --timeout"),
        ("grow", "it ran out of memory at 200 MB: allow more with --memory"),
        ("SIGKILL", "its worker died: it was killed from outside (SIGKILL)"),
        ("SIGTERM", "its worker died: it was killed from outside (SIGTERM)"),
        ("SIGBUS", "its worker died: it crashed (SIGBUS)"),
        ("exit", "its worker died: it exited with status 7"),
        ("fill", "it ran out of memory"),
        ("crash", "lpsym failed on it, which is a bug to report (KeyError: 'oops')"),
    ],
)
def test_a_claim_in_trouble_is_undecided_and_the_others_go_on(either_start, trouble, reason):
    given = tasks("before", trouble, "after")
    results = list(run_all(given, jobs=1 + len(trouble) % 2, limits=Limits(1 if trouble == "hang" else 60, 200)))
    assert [result.verdict for result in results] == ["proved", "undecided", "proved"]
    assert results[1].reason == reason
    assert all(result.statement is task.statement for result, task in zip(results, given, strict=True))


def test_what_earlier_claims_left_in_memory_is_not_held_against_a_claim():
    assert [result.verdict for result in run_all(tasks("keep", "keep"), limits=Limits(60, 200))] == ["proved"] * 2


def test_a_group_shares_one_judge(either_start):
    results = run_all(tasks("a", "b") + tasks("c", "d", group=1))
    assert [result.step for result in results] == [1, 2, 1, 2]


def test_stopping_early_leaves_no_process(either_start):
    results = run_all(tasks("first", "hang", "hang"), jobs=2)
    assert next(results).verdict == "proved"
    results.close()


def test_the_deepest_statement_reaches_a_worker(either_start):
    lets = "let a0 = 1\n" + "".join(f"let a{n + 1} = a{n} + 1\n" for n in range(70))
    assert run(Task("decide", statement(lets + "claim c: a70 == 71"))).verdict == "proved"


def test_progress_is_heard_during_long_work():
    heard = []
    list(run_all(tasks("hang"), limits=Limits(0.6), progress=lambda index, _: heard.append(index)))
    assert set(heard) == {0}


@pytest.mark.parametrize("jobs", [1, 3])
def test_declarations_share_one_allowance(monkeypatch, jobs):
    monkeypatch.setattr(processes, "_can_fork", lambda: True)
    monkeypatch.setattr(workers.Judge, "validate", lambda *_: signal.pause())
    granted, ask = [], processes.Worker.ask
    monkeypatch.setattr(processes.Worker, "ask", lambda *given: granted.append(given[2].seconds) or ask(*given))
    results = run_all([Task("validate", Statement(label(f"X{n}"))) for n in range(50)], jobs=jobs, limits=Limits(0.5))
    assert [result.verdict for result in results] == ["undecided"] * 50
    assert granted[0] == 0.25 and sum(granted) <= 0.51 * jobs


def test_it_runs_inside_another_pools_worker():
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    host = context.Process(target=lambda: answers.put(run(*tasks("fine")).verdict), daemon=True)
    host.start()
    host.join()
    assert host.exitcode == 0
    assert answers.get() == "proved"


@pytest.mark.parametrize(
    ("platform", "threads", "forks"), [("linux", 1, True), ("linux", 2, False), ("darwin", 1, False)]
)
def test_only_a_lone_thread_on_linux_forks(monkeypatch, platform, threads, forks):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(threading, "active_count", lambda: threads)
    assert processes._can_fork() == forks


THREADED = """
import os, sympy, threading
import lpsym as lp
from lpsym.sandbox import search

print("started")
os.register_at_fork(before=lambda: print("forked"))
threading.Thread(target=threading.Event().wait, daemon=True).start()
model = lp.load("a.claims")
print(lp.check(model.p > 0, timeout=60).verdict)
p = model.p
print(dict(search(lambda n: n * p > 0, n=[1, 2], exhaustive=True, jobs=1).counts))
print(dict(search(lambda n: lp.exact(n) * sympy.Symbol("p") > 0, n=[1, 2], exhaustive=True, jobs=1).counts))
"""


def test_a_threaded_script_is_not_forked_or_run_again_and_keeps_its_assumptions(tmp_path):
    (tmp_path / "a.claims").write_text("parameter p in [0, 1]\nassume p > 0\nclaim a: true")
    (tmp_path / "script.py").write_text(THREADED)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout.splitlines(), done.stderr) == (["started", "proved", "{'held': 2}", "{'held': 2}"], "")
