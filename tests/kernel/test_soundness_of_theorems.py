"""False or undefined statements about arbitrary objects, each beside a true one that differs only in the flaw."""

import json

import pytest
from kernel.forging import Forger
from support import statement

from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import KernelError
from lpsym.kernel.formulas import Interval, Variable
from lpsym.kernel.quantities import applied
from lpsym.kernel.verdicts import verify
from lpsym.statements.certificate import Certificate

MODEL = """
parameter theta in {0, 1}
parameter phi in {0, 1, 2}
parameter size in {1, 2}
parameter below in {1..size}
parameter maybe in {1..theta}
constant n in {1, 2}
constant m in {0..2}
constant k in {1..m}
constant c in (0, 1]
X ~ arbitrary(theta)
Y ~ arbitrary(phi)
U ~ arbitrary()
V ~ arbitrary()
Varying ~ iid(U, size)
Fixed ~ iid(U, n)
outcome y of Y
statistic R of X in {0, 1}
function g(a) in [0, c]
function h(a, b)
Set ~ mixture((1, (bernoulli(g(0)); c = 1/2)))
Unset ~ mixture((1, bernoulli(g(0))))
let apart(v) = independent(h(U, v), U)
"""


def fields_of(claim):
    return Certificate(statement(f"{MODEL}claim it: {claim}"), "proved").fields()


def complaint(fields, **hints):
    with pytest.raises(KernelError) as caught:
        verify(read_claim(fields), Forger(hints))
    return str(caught.value)


NOT_ALONE = "the kernel needs this notion to be about arbitrary draws alone"
NO_CONDITION = "it may have no value: something else stands where a condition is needed"
NOT_FOUND = "no deduction of it was found"


@pytest.mark.parametrize(
    ("true", "false", "message"),
    [
        ("ancillary(sum(Fixed))", "ancillary(sum(Varying))", NOT_ALONE),
        ("sufficient(0*Fixed[1], Fixed)", "sufficient(0*Varying[1], Varying)", NOT_ALONE),
        (
            "E(rao_blackwell(sum(Fixed), 0*Fixed[1])) == n*E(U)",
            "E(rao_blackwell(sum(Varying), 0*Varying[1])) == size*E(U)",
            "the statistic in rao_blackwell must be a function of arbitrary draws alone",
        ),
        (
            "below == 1 or always(size + E(U) >= 1) where always(E(U) <= size - below) and E(U) == 0",
            "below == 1 or always(size + E(U) == 2) where always(E(U) <= size - below) and E(U) == 0",
            NOT_FOUND,
        ),
        (
            "not always(E(X)*size > 0) where not always(E(X) > 0)",
            "not always(E(X)*maybe > 0) where not always(E(X) > 0)",
            NOT_FOUND,
        ),
        ("E(Unset[2]) <= c", "E(Set[2]) <= 1/2", "setting c here would change what is assumed"),
        ("E(X) in (-oo, oo)", "E(X) in (oo, oo)", NOT_FOUND),
        ("P(R == 1) == E(R)", "P(R) == E(R)", NO_CONDITION),
        ("E(X) > 0 or true", "E(X) or true", NO_CONDITION),
        ("apart(1) or true", "always(apart(V) or V == V)", "a statistic reads the outcome of another draw"),
    ],
)
def test_only_the_true_one_is_proved(true, false, message):
    verify(read_claim(fields_of(true)), Forger({}))
    assert complaint(fields_of(false)) == message


def test_an_outcome_need_not_be_possible_at_the_value_in_hand():
    fields = fields_of("P(Y == y) > 0 or not always(E(X) == E(X)) where phi > 0")
    assert complaint(fields, somewhere={"like": 1}) == "phi is needed where it has no value"


def test_completeness_does_not_spread_what_is_assumed_of_one_outcome():
    draws = [["draw", name, 0] for name in "VU"]
    law = [["apply", "chance", draw[1], draw] for draw in draws]
    mean = ["mean", law[:1], draws[0], [], []]
    vanishing = ["product", ["known", ["*", "-1", mean]], ["average", law, [], ["notion", 0, draws[0]]]]
    hint = {"contradiction": ["sum", ["square", ["known", mean]], vanishing]}
    fields = fields_of("always(V != 0 or E(V) == 0) where complete(U)")
    assert complaint(fields, inequality=hint) == "a quantity is not a function of the statistic"


def test_a_lemma_does_not_narrow_the_values_of_a_step():
    fields = fields_of("m + 0*E(U) >= 1 and k == k")
    _, step, lemma = fields["claim"]
    fields["claim"] = ["derivation", ["by", "lemma", step, lemma]]
    assert complaint(fields) == "a lemma has a name whose domain could leave out values of the step's own"


def test_an_experiment_cannot_take_the_name_of_one_that_a_definition_makes():
    fields = json.loads(json.dumps(fields_of("E(U) == E(U)")).replace('"arbitrary", "U"', '"arbitrary", "mixture 0"'))
    with pytest.raises(KernelError, match=r"has .* where a term belongs"):
        read_claim(fields)


def test_zero_is_no_divisor_even_under_conditions_that_cannot_hold():
    verify(read_claim(fields_of("1/0 + E(U) == 1 where E(U) > 0 and E(U) < 0")), Forger({}))


def test_two_functions_differ_if_their_domains_have_different_variables_of_one_name():
    a, b = (applied("z", (), Interval(0, Variable("t", Interval(1, 2)).value)) for _ in range(2))
    assert (a + 2 * b) - (b + 2 * a) == b - a != 0
