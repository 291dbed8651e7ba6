"""Certificates that would slip past a careless kernel, right verdicts that it would contradict, and bad input."""

import json
import math

import pytest
from support import forged, result

from lpsym.judge.certifying import find_argument
from lpsym.kernel.__main__ import main
from lpsym.kernel.argument import Argument
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond, Undefined, Unreadable
from lpsym.kernel.verdicts import verify

P = ["name", "p"]
UNIT = ["interval", "[]", "0", "1"]
TRUE = ["true"]


def by_hand(claim, *model, **fields):
    """For a statement that the language would refuse."""
    return forged("claim a: true", model=list(model), claim=claim, **fields)


def argued(fields, *engine_hints):
    """With the best argument that the engine can find for it."""
    return find_argument(fields, engine_hints, math.inf)


@pytest.mark.parametrize(
    "claim",
    [
        "diff(1/p, p) == -1/p^2 where p > 0",
        "diff(log(p), p) == 1/p where p > 0",
        "(diff(1/p, p); p = 1/2) == -4",
    ],
)
def test_a_derivative_needs_no_value_away_from_its_point(claim):
    found = result(f"parameter p in [-1, 1]\nclaim a: {claim}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


def test_a_derivative_needs_a_value_on_each_side_of_its_point():
    with pytest.raises(Beyond, match="has no value next to the point"):
        argued(forged("parameter p in [-1, 1]\nclaim a: (diff(sqrt(p)^4, p); p = 0) == 0"))


@pytest.mark.parametrize(
    "claim",
    [
        "P(X == 1; ill = 1) == 1/3",
        "posterior(ill, X == 1, {0: 1, 1: 1}) == 2/5",
        "P(X == 1) == 1/3 for each\n    ill\n    1",
    ],
)
def test_one_stands_for_true_in_a_domain_of_truth_values(claim):
    assert not argued(
        forged(f"parameter ill in {{false, true}}\nX ~ bernoulli(if ill then 1/3 else 1/2)\nclaim a: {claim}")
    )


@pytest.mark.parametrize(
    "claim",
    [
        "posterior(p, X == 1, weights(1/4)) == 11/28",
        "posterior(p, X == 1, ({c: 1, 1/2: 1}; c = 1/4)) == 11/28",
        "posterior(p, X == 1, if c > 0 then weights(1/4) else beta(1, 1)) == 11/28 where c > 0",
        "posterior(p, X == 2, symmetric(2)) == 2/3",
    ],
)
def test_the_weights_of_a_prior_need_not_sum_to_one_however_it_is_reached(claim):
    found = result(f"""
        parameter p in [0, 1]
        constant c in [0, 1]
        X ~ binomial(2, p)
        let weights(a) = {{a: 1, 1/2: 1}}
        let symmetric(a) = beta(a, a)
        claim it: {claim}""")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


COINS = "parameter p in [0, 1]\nA ~ bernoulli(p)\nB ~ bernoulli(p)\nX ~ iid(A == 1, 2)\n"


@pytest.mark.parametrize("claim", ["independent({A, 1}, (B, {B}))", "more_informative(B, {B, 2})"])
def test_a_statistic_that_is_a_set_is_left_to_the_engine(claim):
    found = result(COINS + f"claim it: {claim}")
    assert (found.verdict, found.checked_by) == ("proved", "engine")


def test_the_least_of_some_draws_is_a_number_for_the_engine_too():
    found = result(COINS + "claim it: P(min(X)) == p^2")
    assert found.verdict == "error" and "stands where a condition is needed" in found.reason


def test_true_as_a_witness_does_not_make_a_number_a_condition():
    fields = by_hand(["not", P], ["parameter", "p", UNIT], verdict="refuted", witness={"p": TRUE})
    with pytest.raises(Undefined, match="where a condition is needed"):
        argued(fields)


def test_a_value_that_is_remembered_for_true_is_not_recalled_for_one():
    with pytest.raises(Undefined, match="where a condition is needed"):
        argued(forged("let f(x) = P(x[1])\nclaim a: f((true,)) == 1 and f((1,)) == 1"))
    assert not argued(forged("let f(x) = {0: x}[0]\nclaim a: f((1,))[1] == 1 and f((true,))[1]"))


@pytest.mark.parametrize(
    "claim",
    ["g((1,))[1] == 1 and g((true,))[1]", "g(1) == 1 and g(true)", "g(((1,),))[1][1] == 1 and g(((true,),))[1][1]"],
)
def test_the_engine_does_not_recall_one_for_true_either(claim):
    found = result(f"let g(y) = {{0: y}}[0]\nclaim a: {claim}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


@pytest.mark.parametrize("function", ["exp(1/(1 + N*M + {}))", "Phi(1/(1 + N*M + {}))"])
def test_two_numbers_that_are_written_alike_are_not_swapped(function):
    """Both tails have the name `a count`, so a and b have one text."""
    model = f"N ~ poisson(1)\nM ~ poisson(1)\nlet a = {function.format('N')}\nlet b = {function.format('M')}\n"
    with pytest.raises(Beyond, match="the sign of a function of a count, a count is not established"):
        verify(read_claim(forged(model + "claim it: P(a + 2*b == b + 2*a) == 1")), Argument())
    assert not argued(forged(model + "claim it: P(a + 2*b == 2*b + a) == 1"))


def test_a_setting_is_checked_against_a_domain_that_the_body_does_not_read():
    with pytest.raises(Undefined, match="p is set to a value outside its domain"):
        argued(forged("constant c in [1, 2]\nparameter p in [0, c]\nclaim a: (1; p = 5) == 1"))


@pytest.mark.parametrize("event", ['X == "b"', "X == (1, 2)", "X == 2"])
def test_an_unlisted_outcome_may_be_of_any_kind(event):
    with pytest.raises(Beyond, match="the outcomes that an open experiment does not list"):
        argued(forged(f"X ~ {{1: 1/2, ...}}\nclaim a: P({event}) == 0"))


def test_an_unlisted_outcome_equals_itself_and_no_listed_one():
    assert not argued(forged('X ~ {"a": 1/2, ...}\nclaim a: P(X == X) == 1 and P(X == "a") == 1/2'))


def test_counts_that_were_drawn_earlier_are_not_a_tail_of_the_experiment():
    """Where j and k differ, the left side reports B, which is informative. The right side never does."""

    def observed(otherwise):
        return ["Ev", ["if", ["==", ["name", "C"], "1"], "-1", otherwise], "-1"]

    j, k = ["local", "j"], ["local", "k"]
    link = ["same_evidence", observed(["if", ["==", ["name", "B"], "1"], j, k]), observed(["name", "L"])]
    fields = by_hand(
        ["==", ["P", ["call", ["function", j, k, link], ["name", "J"], ["name", "K"]]], "1"],
        ["parameter", "p", ["set", "1/3", "2/3"]],
        *(["random", name, ["bernoulli", P]] for name in "BC"),
        *(["random", name, ["poisson", "1"]] for name in "JKL"),
        principles=["sufficiency"],
    )
    with pytest.raises(Beyond, match="an earlier draw that is not listed"):
        argued(fields, {"rule": "chain", "steps": [{"by": "sufficiency", "to": "right"}]})


def test_earlier_counts_are_seen_when_only_the_settings_of_a_side_still_have_them():
    """Both sides set c and d, which narrow the parameter. The left one first hands their values on to j and k."""
    c, d, j, k = (["name", name] for name in "cdjk")

    def observed(otherwise, *settings):
        report = ["if", ["==", ["name", "C"], "1"], "-1", otherwise]
        return ["at", ["Ev", report, "-1"], c, "1", d, "1", *settings]

    left = observed(["if", ["==", ["name", "B"], "1"], j, k], j, c, k, d)
    link = ["at", ["same_evidence", left, observed(["name", "L"])], c, ["name", "J"], d, ["name", "K"]]
    fields = by_hand(
        ["==", ["P", link], "1"],
        *(["constant", name, ["reals"]] for name in "cdjk"),
        ["parameter", "p", ["set", "1/3", ["/", ["+", c, d], "3"]]],
        *(["random", name, ["bernoulli", P]] for name in "BC"),
        *(["random", name, ["poisson", "1"]] for name in "JKL"),
        principles=["sufficiency"],
    )
    with pytest.raises(Beyond, match="an earlier draw that is not listed"):
        argued(fields, {"rule": "chain", "steps": [{"by": "sufficiency", "to": "right"}]})


def test_a_count_that_was_drawn_earlier_is_not_the_tail_of_each_draw():
    """One sample draws -1 or the one number c. The other draws -1 or a new count."""
    c, observed = ["name", "c"], ["entries", "-1"]
    draws = {"X": c, "Y": ["name", "K"]}
    link = ["same_evidence", ["at", ["Ev", ["name", "X"], observed], c, ["name", "J"]], ["Ev", ["name", "Y"], observed]]
    fields = by_hand(
        ["==", ["P", link], "1"],
        ["parameter", "p", ["set", "1/3", "2/3"]],
        ["constant", "c", ["reals"]],
        ["random", "B", ["bernoulli", P]],
        *(["random", name, ["poisson", "1"]] for name in "JK"),
        *(["random", name, ["iid", ["if", ["==", ["name", "B"], "1"], "-1", x], "1"]] for name, x in draws.items()),
        principles=["stopping_rule"],
    )
    with pytest.raises(Beyond, match="no chain by stopping_rule was found"):
        argued(fields, {"rule": "chain", "steps": [{"by": "stopping_rule", "to": "right"}]})


EARLIER_SAMPLES = """
    parameter p in (0, 1)
    B ~ bernoulli(p)
    let tosses = iid(bernoulli(1/2), 2)
    X ~ tosses
    Y ~ tosses
    let either(s, t) = if B == 1 then s else t
    let or_fresh(s) = sufficient(sum(either(s[1], X)), either(s[1], X))
    let or_other(s, t) = sufficient(sum(either(s, t)), either(s, t))
"""


@pytest.mark.parametrize(
    ("event", "chance"), [("or_fresh((X,))", "1/2"), ("or_fresh({1: X})", "1/2"), ("or_other(X, Y)", "7/8")]
)
def test_a_sample_that_was_drawn_earlier_is_one_path(event, chance):
    """If it is (0, 1), then that outcome tells more of B than (1, 0) does, so the total is not sufficient."""
    with pytest.raises(Beyond, match="reads more of the draws than the certificate keeps"):
        verify(read_claim(forged(EARLIER_SAMPLES + f"    claim it: P({event}) == 1")), Argument())
    found = result(EARLIER_SAMPLES + f"    claim it: P({event}) == {chance}")
    assert (found.verdict, found.checked_by) == ("proved", "kernel")


def test_a_parent_is_not_drawn_again_as_one_branch_of_a_distribution():
    x, y, coin = ["name", "X"], ["name", "Y"], ["bernoulli", "1/2"]
    fields = by_hand(["==", ["P", ["==", x, y]], "1/2"], ["random", "X", coin], ["random", "Y", ["if", TRUE, x, coin]])
    with pytest.raises(Undefined, match="one branch is a distribution and the other is not"):
        argued(fields)


def test_a_step_of_evidence_is_not_a_condition():
    """The printout would lose its principle."""
    side = ["Ev", "1", "1"]
    with pytest.raises(Unreadable, match="stands outside a derivation"):
        argued(by_hand(TRUE, where=[["evidence_step", "likelihood", side, side]]))


HUGE = "1e5000"
DRAW = ["==", ["P", ["==", ["name", "X"], "1"]], "1"]


def with_header(header):
    return by_hand(DRAW, ["parameter", "p", ["set", "0"]], ["random", "X", ["table", P, header, ["row", "0", "1"]]])


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        (by_hand(["index", ["entries", TRUE], HUGE]), 1, "a tuple of length 1 has no entry 1000"),
        (by_hand(DRAW, ["random", "X", ["subsets", ["set", "1"], HUGE]]), 1, "there is nothing to draw from"),
        (by_hand(DRAW, ["random", "X", ["function", ["bernoulli", "1"]]]), 2, "X is declared with a function"),
        (with_header(["range", "1", HUGE]), 2, "more than 2,000,000 outcomes"),
        (with_header(["range", HUGE, HUGE]), 1, "the claim is false"),
        (
            by_hand(
                ["==", ["P", [">", ["max", ["name", "X"]], "0"]], "0"],
                ["random", "X", ["iid", ["lookup", HUGE, "1"], "1"]],
            ),
            1,
            "the claim is false",
        ),
        (by_hand(TRUE, version=2, argument=False), 2, "the argument is not a list of steps"),
    ],
)
def test_bad_input_gets_a_message(fields, status, message, tmp_path, capsys):
    (path := tmp_path / "certificate.json").write_text(json.dumps(fields))
    assert main([str(path)]) == status
    assert message in capsys.readouterr().out


def test_the_printout_is_ascii_so_that_labels_which_look_alike_are_told_apart(tmp_path, capsys):
    (path := tmp_path / "é.json").write_text(json.dumps(by_hand(["!=", ["label", "a"], ["label", "\u0430"]])))
    assert main([str(path)]) == 0
    printed = capsys.readouterr().out
    assert printed.isascii() and r'("a" != "\u{430}")' in printed


def test_durbins_objection_is_checked_where_the_other_component_is_a_count():
    found = result("""
        parameter p in (0, 1)
        X ~ binomial(12, p)
        Y ~ negative_binomial(3, 1 - p)
        M ~ mixture((1/2, X), (1/2, Y))
        refute derive c:
            Ev(X, 9)
            = Ev(M, (1, 9))  by durbin_conditionality
    """)
    assert (found.verdict, found.checked_by) == ("refuted", "kernel")
