"""The kernel does not begin a check that could not end in its time."""

import pytest
from support import statement

from lpsym.engine.arguments.dispatch import OutOfTime, Search
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.verdicts import verify
from lpsym.statements.certificate import Certificate

MODEL = """
use exact_tests
parameter p in (0, 1)
X ~ binomial(300, p)
A ~ binomial(30, .6)
B ~ binomial(30, .3)
"""


class Counted(Search):
    questions = 0

    def offers(self, question):
        self.questions += 1
        assert self.questions < 40
        return super().offers(question)


@pytest.mark.parametrize(
    "claim",
    ["P(abs(X/300 - p) <= .1) > 0", "P(boschloo_greater(A, 30, B, 30) <= .05) > 0", "barnard_less(9, 90, 20, 99) < 1"],
)
def test_it_gives_up_after_a_few_questions(claim):
    read = read_claim(Certificate(statement(f"{MODEL}claim it: {claim}"), "proved").fields())
    with pytest.raises(OutOfTime):
        verify(read, Counted([], 10))
