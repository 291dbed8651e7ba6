"""A claim is checked at every outcome, also at those too far out to count in a sum."""

import pytest
from support import as_expected, result, verdict

RACE = """
A ~ geometric(1/2)
B ~ geometric(1/2)
L ~ {"near": 1/2, "far": 1/2}
constant name in {"far"}
let far_out(y) = if A > 5000 then y else 1
let twice(y) = 2*far_out(y)
"""


@pytest.mark.parametrize(
    "fault",
    [
        'far_out("far") > 0',
        'twice("far") > 0',
        "far_out(L) > 0",
        "far_out(name) > 0",
        'far_out(("far", 1)[1]) > 0',
        "far_out([0, 1]) == 1",
        "far_out(oo) + 1 > 0",
        "1 in (if A > 5000 then 1 else [0, 2])",
        "min(if A > 5000 then () else (1, 2)) > 0",
        "far_out((1, 2)) in [0, 2]",
    ],
)
def test_a_value_of_the_wrong_kind_far_out_leaves_no_verdict(fault):
    assert verdict(f"{RACE}claim a: P(A^2 > B^3 and {fault}) < 1") == "undecided"


@pytest.mark.parametrize("part", ["twice(B) > 0", 'far_out(L) != "far"', "far_out(oo) > 0", "far_out(B) in {1, 2}"])
def test_a_value_of_the_right_kind_far_out_is_no_obstacle(part):
    as_expected(f"{RACE}claim a: P(A^2 > B^3 and {part}) < 1")


COUNTS = "parameter m in (0, oo)\nA ~ poisson(m)\nB ~ poisson(m)\n"


@pytest.mark.parametrize("rule", ["1/(A - 50)", 'if A == 50 then "far" else A'])
def test_a_rule_that_is_averaged_over_poisson_totals_must_be_defined_at_all_of_them(rule):
    found = result(f"{COUNTS}claim a: P(A + B == 1 and rao_blackwell({rule}, A + B) == 77) == 0")
    assert found.verdict == "error"


def test_a_rule_with_no_formula_is_still_averaged_over_poisson_totals():
    as_expected(f"{COUNTS}claim a: P(A + B == 2 and rao_blackwell(max(A, B), A + B) != 3/2) == 0")
