"""A seeded sample of what `run`, `tails` and `peers` do at length."""

import shutil

import pytest
from differential import peers, tails
from differential.run import Comparison


@pytest.mark.parametrize("first", range(0, 40, 20))
def test_verdicts_are_those_of_plain_enumeration(first):
    comparison = Comparison()
    for seed in range(first, first + 20):
        comparison.file(seed)
    assert not comparison.faults, "\n\n".join(comparison.faults)
    assert comparison.undecided.total() < 10
    assert all(comparison.verdicts[domain, x] for domain in ("finite", "interval") for x in ("proved", "refuted"))


def test_infinite_sums_agree_with_their_likely_terms():
    verdicts, clashes = tails.compared(range(60))
    assert not clashes, "\n\n".join(clashes)
    assert verdicts["proved"] > 30 and verdicts["error"]


@pytest.mark.skipif(not shutil.which("soplex"), reason="SoPlex is not installed")
def test_linear_programs_agree_with_soplex():
    pairs, _ = peers.compared(peers.linear_program, range(30))
    assert set(pairs) == {("proved", "proved"), ("refuted", "refuted")}


def test_signs_agree_with_z3():
    pairs, clashes = peers.compared(peers.sign, range(15))
    assert not clashes
    assert pairs["proved", "proved"] and pairs["refuted", "refuted"]
