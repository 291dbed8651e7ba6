"""A search keeps its report when a worker dies, and raises what the conjecture raises."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import pytest

import lpsym as lp
from lpsym.sandbox import search


def test_a_batch_whose_worker_dies_once_is_tried_again(tmp_path):
    def conjecture(n):
        if n == 150 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(9)
        return lp.exact(n) < 250

    report = search(conjecture, n=range(300), exhaustive=True, jobs=2)
    assert (report.counterexample, report.counts["held"], report.failure) == ({"n": 250}, 250, None)


def test_a_worker_that_dies_twice_ends_the_search_with_the_report_so_far():
    report = search(lambda n: os._exit(9) if n == 150 else lp.true, n=range(200), exhaustive=True, jobs=1)
    assert (report.counts, report.is_complete, report.was_interrupted) == ({"held": 100}, False, True)
    assert repr(report).startswith("Interrupted: a batch of cases was lost (its worker died: it exited with status 9).")


def test_so_does_an_executor_that_breaks():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        report = search(
            lambda n: os._exit(9) if n == 150 else lp.true, n=range(200), exhaustive=True, executor=executor
        )
    assert (report.counts, report.is_complete) == ({"held": 100}, False)
    assert "terminated abruptly" in report.failure


def test_the_conjectures_own_exception_comes_back_with_its_traceback():
    class Particular(Exception):
        def __init__(self, first, second):
            super().__init__(f"{first} and {second}")

    def particular(n):
        raise Particular(n, n)

    with pytest.raises(ZeroDivisionError, match="in <lambda>"):
        search(lambda n: 1 // n, n=[0], jobs=1)
    with pytest.raises(RuntimeError, match="Particular: 0 and 0"):
        search(particular, n=[0], jobs=1)
