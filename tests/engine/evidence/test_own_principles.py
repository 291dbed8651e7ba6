"""Principles that a file states, Kalbfleisch's conditionality, and the invariants that rule a chain out."""

import json

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_expected, result, verdict

import lpsym as lp
from lpsym.cli import main
from lpsym.document import Fault
from lpsym.language import read_text

MODEL = """
parameter p in (0, 1)
constant c, w in (0, 1)
Any ~ arbitrary
Other ~ arbitrary
outcome u, v of Any
outcome o of Other
function g(a)
function stop(path) in [0, 1]
constant most in {1..oo}
Mix ~ mixture((1/2, Any), (1/2, Other))
Stopped ~ sequential(Any, stop, most)
outcome s of Stopped
Planned ~ iid(Any, len(s))
principle equal: Ev(Any, u) == Ev(Any, v) where always(P(Any == u) == P(Any == v))
principle scaled: Ev(Any, u) == Ev(Other, o) where always(P(Any == u) == c*P(Other == o))
principle next_door: Ev(Any, u) == Ev(Any, v) where v == u + 1
principle mirror: Ev(Any, u) == Ev(-Any, -u)
principle reduce: Ev(Any, u) == Ev(g(Any), g(u)) where sufficient(g(Any), Any)
principle merge: Ev(Any, u) == Ev(Any, v) where sufficient(g(Any), Any) and g(u) == g(v)
principle coin: Ev(Mix, (1, u)) == Ev(Any, u)
principle noise: Ev((Any, Other), (u, o)) == Ev(Any, u) where ancillary(Other)
principle p_values: Ev(Any, u) == Ev(Other, o) where P(Any >= u; p = 1/2) == P(Other >= o; p = 1/2)
Given ~ given(Any, g(Any) == g(u))
principle any_event: Ev(Any, u) == Ev(Given, u) where ancillary(g(Any))
principle any_rule: Ev(Stopped, s) == Ev(Planned, s)

X ~ binomial(3, p)
Copy ~ binomial(3, p)
Y ~ iid(bernoulli(p), 3)
Wait ~ negative_binomial(1, 1 - p)
Run ~ sequential(bernoulli(p), (x) -> count(x, 0) == 1, 4)
Coin ~ bernoulli(p)
Renamed ~ {"h": p, "t": 1 - p}
Third ~ bernoulli(p/3)
Eighth ~ {"a": p/8, "b": p^2/3, "c": 1 - p/8 - p^2/3}
Scaled ~ bernoulli(c*p)
Die ~ uniform({1..6})
Low ~ given(Die, Die < 3)
Fair ~ mixture((1/2, X), (1/2, Y))
Biased ~ mixture((w, X), (1 - w, Coin))
Inline ~ mixture((1/3, binomial(3, p)), (2/3, poisson(p)))
Outer ~ mixture((1/5, Fair), (4/5, Wait))
Partly ~ mixture((1/2, X), (p/2, Y), ((1 - p)/2, Y))
"""


def test_a_step_is_one_instance():
    as_expected(f"""{MODEL}
derive backwards:        Ev(X, 2) = Ev(X, 1) by next_door
derive another_name:     Ev(X, 1) = Ev(Copy, 2) by next_door
derive an_expression:    Ev(X, 2) = Ev(-X, -2) by mirror
derive a_function:       Ev(sum(Y), 2) = Ev(Y, (1, 1, 0)) by reduce
derive an_unnamed_one:   Ev(Y, (1, 1, 0)) = Ev(Y, (0, 1, 1)) by merge
derive a_constant:       Ev(Coin, 1) = Ev(Third, 1) by scaled
derive a_mixture:        Ev(X, 2) = Ev(Fair, (1, 2)) by coin
derive a_pair:           Ev((X, Die), (2, 3)) = Ev(X, 2) by noise
derive a_rule:           Ev(Run, (1, 1, 0)) = Ev(Y, (1, 1, 0)) by any_rule
derive an_event:         Ev(Die, 1) = Ev(Low, 1) by any_event
derive a_setting:        Ev(X, 2) = Ev(Coin, 1) by p_values
refute derive smaller_p:       Ev(X, 3) = Ev(Coin, 1) by p_values
refute derive two_experiments: Ev(X, 1) = Ev(Wait, 2) by next_door
refute derive insufficient:    Ev(Y, (1, 1, 0)) = Ev(Y[1], 1) by reduce
refute derive just_as_likely:  Ev(Y, (1, 1, 1)) = Ev(min(Y), 1) by reduce
refute derive other_weights:   Ev(X, 2) = Ev(Inline, (1, 2)) by coin
""")


def test_a_claim_finds_its_chain_or_an_invariant():
    as_expected(f"""{MODEL}
claim second_proof: Ev(Coin, 1) == Ev(Scaled, 1) by equal, mixture_conditionality
claim not_proportional: Ev(X, 0) == Ev(X, 3) by next_door
refute still_proportional: Ev(X, 2) == Ev(X, 1) by equal, mixture_conditionality
refute own_coins: Ev(Coin, 1) == Ev(Third, 1) by coin, equal
claim three_halvings: Ev(Eighth, "a") == Ev(Coin, 1) by weak_conditionality
refute some_factor: Ev(Coin, 1) == Ev(Scaled, 1) by weak_conditionality
claim through_coins: Ev(Eighth, "a") == Ev(Third, 1) by weak_conditionality, durbin_conditionality
claim both_coins: Ev(Coin, 1) == Ev(Third, 1) by weak_conditionality, mixture_conditionality
claim countable: Ev(X, 2) == Ev(Wait, 2) by durbin_conditionality, sufficiency
refute a_share: Ev(X, 2) == Ev(Y, (1, 1, 0)) by durbin_conditionality
""")


def test_mixture_conditionality_goes_by_the_declarations():
    as_expected(f"""{MODEL}
derive written_in_place: Ev(Inline, (1, 2)) = Ev(X, 2) by mixture_conditionality
derive relabelled:       Ev(Renamed, "h") = Ev(Biased, (2, 1)) by mixture_conditionality
refute derive two_coins: Ev(Outer, (1, (1, 2))) = Ev(X, 2) by mixture_conditionality
refute derive unknown:   Ev(Partly, (1, 2)) = Ev(X, 2) by mixture_conditionality
claim in_two_steps:      Ev(Outer, (1, (1, 2))) == Ev(X, 2) by mixture_conditionality
claim each_outcome:      all(Ev(Fair, (1, k)) == Ev(X, k) for k in {{0..1}}) by mixture_conditionality
claim birnbaum:          Ev(X, 2) == Ev(Wait, 2) by mixture_conditionality, sufficiency
refute other_component:  Ev(Fair, (1, 2)) == Ev(Y, (1, 1, 0)) by mixture_conditionality
""")


@pytest.mark.parametrize(
    ("claim", "sentence"),
    [
        ("derive d: Ev(X, 2) = Ev(X, 0) by next_door", "the condition of next_door fails here: 0 == 2 + 1"),
        (
            "derive d: Ev(X, 2) = Ev(Inline, (1, 2)) by coin",
            "the two sides are no instance of coin, which equates Ev(Mix, (1, u)) and Ev(Any, u)",
        ),
        (
            "claim a: Ev(Coin, 1) == Ev(Third, 1) by weak_conditionality",
            "no chain exists: each step with a fair coin halves or doubles the likelihood, and the ratio 3 is no "
            "power of 2",
        ),
    ],
)
def test_a_refutation_says_why(claim, sentence):
    found = result(MODEL + claim)
    assert (found.verdict, found.checked_by, found.explanations[-1].sentence) == ("refuted", "kernel", sentence)


def test_likelihoods_do_not_refute_under_a_principle_that_may_change_them():
    found = result(MODEL + "claim a: Ev(X, 0) == Ev(Wait, 3) by next_door")
    assert (found.verdict, found.reason) == (
        "undecided",
        "no chain by next_door, of which one may link likelihoods that are not proportional, was found",
    )


def test_what_the_file_assumes_of_an_object_is_a_condition():
    model = MODEL.replace("function g(a)", "function g(a)\nassume c < 1/4")
    assert verdict(model + 'derive d: Ev(Eighth, "a") = Ev(Coin, 1) by scaled') == "proved"
    assert verdict(model + "derive d: Ev(Third, 1) = Ev(Coin, 1) by scaled") == "undecided"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "principle sufficiency: Ev(Any, u) == Ev(Any, v)",
            "sufficiency is built in: give your principle another name",
        ),
        ("principle equal: Ev(Any, u) == Ev(Any, v)", "the principle equal is stated already: use a new name"),
        ("principle a: u == v", "a principle equates two Ev terms: write Ev(X, x) == Ev(Y, y) where ..."),
        (
            "principle a: Ev(Any, u) == Ev(Any, v) where P(Any == u) == P(Any == v)",
            "this leaves the parameter p free: write always(...) around it",
        ),
        (
            "principle a: Ev(Any, u) == Ev(Any, v) where Ev(X, 1) == Ev(X, 2)",
            "the condition of a principle cannot equate evidence",
        ),
    ],
)
def test_a_faulty_principle_names_the_fix(line, message):
    assert [item.message for item in read_text(MODEL + line).items if isinstance(item, Fault)] == [message]


def test_a_file_may_use_the_word_as_a_name():
    assert verdict("principle ~ bernoulli(1/2)\nclaim a: E(principle) == 1/2") == "proved"


def test_every_output_states_the_principle(tmp_path):
    path, stated = tmp_path / "own.claims", "principle next_door: Ev(Any, u) == Ev(Any, v) where v == u + 1"
    lines = "parameter p in (0, 1)\nAny ~ arbitrary\noutcome u, v of Any\nX ~ binomial(3, p)\n"
    path.write_text(f"{lines}{stated}\nclaim a: Ev(X, 0) == Ev(X, 2) by next_door\n", encoding="utf-8")

    def output(*arguments):
        run = CliRunner().invoke(main, list(map(str, arguments)))
        assert run.exit_code == 0, run.output
        return run.output

    assert stated in output("check", path, "--jobs", "1", "--certificates", tmp_path / "saved")
    assert stated in output("verify", tmp_path / "saved" / "own.a.json")
    line = json.loads(output("check", path, "--jobs", "1", "--json"))
    assert (line["principles"], line["explanation"][-1]) == (["next_door"], f"under the {stated}")
    output("report", path, "-o", tmp_path / "own.md")
    report = (tmp_path / "own.md").read_text(encoding="utf-8")
    assert "**Principle** `next_door`" in report and "by the stated principle “next\\_door”" in report


def test_from_python():
    p = lp.parameter("p", lp.interval(0, 1))
    model, count = lp.arbitrary(p), lp.binomial(3, p)
    u, v = lp.outcome("earlier", model), lp.outcome("later", model)
    next_door = lp.principle("next_door", lp.Ev(model, u) == lp.Ev(model, v), where=v == u + 1)
    found = lp.check(lp.Ev(count, 0) == lp.Ev(count, 2), by=[next_door, "sufficiency"])
    assert (found.verdict, found.principles) == ("proved", ("next_door",))
    assert "principle next_door: " in lp.to_claims(found)
    with pytest.raises(lp.InvalidInput, match="by= takes the names of principles"):
        lp.check(lp.Ev(count, 0) == lp.Ev(count, 2), by=p)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(1, 3), st.booleans()), max_size=3), st.sampled_from([1, 3, 5]))
def test_fair_coins_link_what_they_build_and_nothing_with_another_prime(tosses, odd):
    """A table is built by tossing fair coins, one after another, between it and some other experiment."""
    table = [f"p/{odd}", f"1 - p/{odd}"]
    for power, is_blank in tosses:
        table = [f"({chance})/2" for chance in (*table, *(["1"] if is_blank else [f"p^{power}", f"1 - p^{power}"]))]
    listed = ", ".join(f"{number}: {chance}" for number, chance in enumerate(table))
    text = f"parameter p in (0, 1)\nX ~ bernoulli(p)\nY ~ {{{listed}}}\n"
    found = result(text + "claim a: Ev(X, 1) == Ev(Y, 0) by weak_conditionality")
    is_power_of_two = odd == 1
    assert (found.verdict, found.checked_by) == ("proved" if is_power_of_two else "refuted", "kernel")


@settings(max_examples=10)
@given(st.lists(st.integers(1, 3), min_size=1, max_size=3), st.integers(2, 5))
def test_conditioning_as_durbin_allows_never_parts_two_observations(shares, chance):
    """The event has probability 1/chance, and no outcome outside it is proportional to one within."""
    inside = [*(f"{share}/{sum(shares)}*p" for share in shares), "1 - p"]
    whole = [*(f"({x})/{chance}" for x in inside), *(f"(1 - 1/{chance})*{x}" for x in ("p^2", "(1 - p^2)"))]
    first, second = (", ".join(f"{number}: {x}" for number, x in enumerate(own)) for own in (inside, whole))
    text = f"parameter p in (0, 1)\nX ~ {{{first}}}\nY ~ {{{second}}}\n"
    assert verdict(text + "claim a: Ev(X, 0) == Ev(Y, 0) by durbin_conditionality") == "proved"
    if shares[0] != shares[-1]:
        claim = f"claim a: Ev(X, 0) == Ev(Y, {len(shares) - 1}) by durbin_conditionality"
        assert verdict(text + claim) == "refuted"
