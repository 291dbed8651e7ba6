"""Arguments about whole variables and sums that must not establish a false or undefined statement."""

import math

import pytest
from kernel.forging import Attempt, fields_of

from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond
from lpsym.kernel.formulas import write
from lpsym.kernel.verdicts import verify


class LeavingSums(Search):
    """Leaves every sum as it is, with no shift of its index."""

    def offers(self, question):
        if question.rule == "sum":
            return iter([{"left": [[write(question.problem.summand), "0"]]}])
        return super().offers(question)


def compare_double_sums(first, second):
    claim = " == ".join(f"sum({term} for i in {{0..m - 1}} for j in {{0..r - 1}})" for term in (first, second))
    verify(read_claim(fields_of(claim, "constant m, r in {5..oo}")), LeavingSums([], math.inf))


@pytest.mark.parametrize(
    ("first", "second"),
    [("1/(i*j + i + 1)", "1/(i*j + j + 1)"), ("1/(i^3 + i^2 + j + 1)", "1/(i^3 + j^2 + j + 1)")],
)
def test_a_double_sum_tells_its_two_indices_apart(first, second):
    compare_double_sums(first, f"2*{first}/2")
    with pytest.raises(Beyond, match=r"^the sign of a function of m, r is not established$"):
        compare_double_sums(first, second)


TWO_DRAWS = """
constant r in {1..oo}
Y ~ binomial(r, 1/2)
let Selected = given(Z, Y >= 1)
First ~ Selected
Second ~ Selected
"""


def test_two_draws_from_an_unlisted_distribution_are_independent():
    Attempt("P(First > 0 and Second > 0) == 1/4", TWO_DRAWS, draws={"breaks": ["0"]}).assert_accepted()
    with pytest.raises(Beyond, match=r"^the sign of a function of a draw, a draw is not established$"):
        Attempt("P(First == Second) == 1", TWO_DRAWS, draws={}).run()
