"""The benchmarks still run, and leave no word out. Nothing here is timed."""

import re

import pytest
from support import as_expected

from benchmarks.workloads import WORKLOADS, text_of
from lpsym.statements.vocabulary import FORMS, WORDS


def test_every_word_is_timed():
    used = set(re.findall(r"\w+", " ".join(template for _, template in WORKLOADS.values())))
    assert WORDS.keys() & FORMS.keys() <= used


@pytest.mark.parametrize("title", WORKLOADS)
def test_a_small_workload_goes_as_expected(title):
    size, template = WORKLOADS[title]
    as_expected(text_of(template, min(size, 6)))
