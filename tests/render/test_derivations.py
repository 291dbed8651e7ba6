"""The chains that a report displays."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import as_expected, statement

from lpsym.engine.derivations.drafts import Draft, Line
from lpsym.engine.derivations.tidying import tidied
from lpsym.engine.statistics.observations import ANY_OTHER
from lpsym.judge import derivations as judging
from lpsym.judge.decide import Judge
from lpsym.language.writer import Entry, claims_file
from lpsym.render.latex import result_latex
from lpsym.render.layout import Chain, Heading
from lpsym.results import Reason
from lpsym.statements.terms import apply, label, numeral, subterms

COIN = "parameter p in [0, 1]\nX ~ binomial(12, p)\n"


def worked(text):
    judge = Judge()
    found = judge.decide(statement(text))
    return found, judging.derivations(judge, found)


def lines(text):
    return [
        (f"{step.op} {step.args[1]}", reason.template)
        for derivation in worked(text)[1]
        for step, reason in zip(derivation.steps, derivation.reasons, strict=True)
    ]


def chains_by_file(report):
    files = [[]]
    for block in report.blocks:
        if isinstance(block, Heading):
            files.append([])
        # A bridge that lists a group of outcomes as one is the checker's own, and has no form in the language.
        elif isinstance(block, Chain) and label(ANY_OTHER) not in subterms(block.statement.term):
            # Quoted lines are tested in test_exposition.py, and a step about random variables needs `always`.
            files[-1] += [block.statement] * (not block.is_quoted and not block.statement.term.randoms)
    return [own for own in files if own]


@pytest.mark.parametrize("which", ["cases", "proofs"])
def test_displayed_chains_are_derive_blocks_that_lpsym_proves(which, request):
    files = chains_by_file(request.getfixturevalue(which))
    assert sum(map(len, files)) > (100 if request.config.getoption("--all-reports") else 25)
    for chains in files:
        as_expected(claims_file([Entry(f"chain{n}", chain) for n, chain in enumerate(chains)]))


def test_a_probability_is_summed_over_its_outcomes_in_factored_form():
    assert lines(COIN + "claim a: P(X >= 11) == p^11*(12 - 11*p)") == [
        ("== P(X == 11) + P(X == 12)", "sum over the outcomes"),
        ("== 12*p^11*(1 - p) + p^12", "from the model"),
        ("== p^11*(12 - 11*p)", "collecting terms"),
    ]


def test_a_long_sum_has_a_summation_sign():
    assert lines(COIN + "claim a: E(X) == 12*p")[1] == (
        "== sum(k*choose(12, k)*p^k*(1 - p)^(12 - k) for k in {0..12})",
        "from the model",
    )


def test_the_mean_of_bernoulli_draws_is_summed_over_their_total():
    text = "parameter p in [0, 1]\nY ~ iid(bernoulli(p), 9)\nclaim a: E(mean(Y)) == p"
    assert lines(text)[0] == ("== sum(k/9*P(sum(Y) == k) for k in {0..9})", "sum over the outcomes")


def test_an_infinite_tail_is_summed_through_its_complement():
    text = "parameter p in (0, 1)\nG ~ geometric(p)\nclaim a: P(G >= 2) == (1 - p)^2"
    assert lines(text)[0] == ("== 1 - (P(G == 0) + P(G == 1))", "sum over the outcomes")


def test_an_inequality_ends_with_the_factored_difference():
    assert lines("parameter p in [0, 1]\nX ~ binomial(3, p)\nclaim a: P(X == 1) <= 4/9")[-2:] == [
        ("== -(4 - 3*p)*(1 - 3*p)^2/9", "factoring"),
        ("<= 0", "no factor changes sign"),
    ]


def test_a_table_keeps_its_decimals():
    text = "parameter t in {0, 1}\nX ~ table\n  t 1 2 3\n  0 .90 .05 .05\n  1 .1 .2 .7\nclaim a: P(X < 3; t = 0) > .9"
    assert [line for line, _ in lines(text)][1:] == ["== .90 + .05", "== .95", "> .9"]


def test_a_wrong_line_from_the_prover_is_not_shown(monkeypatch):
    claim = statement(COIN + "claim a: E(X) <= 12")
    mean, p = claim.term.args[0], next(iter(claim.term.reads))
    wrong, right = (Line("==", apply("*", numeral(n), p), Reason(f"line {n}")) for n in (11, 12))
    monkeypatch.setattr(judging, "passages", lambda *_, **__: [Draft(claim, mean, [wrong, right])])
    assert lines(COIN + "claim a: E(X) <= 12") == [("== 12*p", "sum over the outcomes")]


def test_a_failed_derivation_shows_only_the_steps_before_the_failure():
    text = COIN + "refute derive a:\n  E(X)\n  = 12*p\n  = 11*p\n  = p*11"
    assert lines(text) == [("== 12*p", "sum over the outcomes")]
    assert "Step 2 fails" in result_latex(*worked(text))


def test_birnbaums_proof_has_the_mixture_the_statistic_the_probability_and_the_chain():
    model = 'parameter f in [0, 1]\nconstant c in (0, 1]\nX ~ {"x": c*f, ...}\nY ~ {"y": f, ...}\n'
    text = result_latex(*worked(model + 'claim a: Ev(X, "x") == Ev(Y, "y")'))
    parts = ["Let $M$ be the mixture", r"\toprule", "the statistic", "$c/(1 + c)$", r"\text{weak conditionality}"]
    for part in [*parts, r"\text{sufficiency}", r"\text{weak conditionality}"]:
        assert part in text
        text = text.partition(part)[2]


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 9), st.integers(-3, 3)), min_size=2, max_size=5))
def test_on_random_experiments_the_sum_is_shown_and_ends_at_the_brute_force_value(rows):
    first, second = (sum(row[n] for row in rows) for n in (0, 1))
    law = ", ".join(f"{x}: {a}/{first}*p + {b}/{second}*(1 - p)" for x, (a, b, _) in enumerate(rows))
    values = ", ".join(f"{x}: {row[2] + 4}" for x, row in enumerate(rows))
    mean = sum((Fraction(a, 3 * first) + Fraction(2 * b, 3 * second)) * (y + 4) for a, b, y in rows)
    found = lines(f"parameter p in [0, 1]\nX ~ {{{law}}}\nlet g = {{{values}}}\nclaim a: E(g[X]; p = 1/3) > 0")
    assert found[0][0].count("P(X == ") == len(rows)
    assert [line for line, _ in found][-2:] == [f"== {mean}", "> 0"]


def test_a_written_chain_of_evidence_gets_its_side_conditions_in_the_general_case():
    model = 'parameter f in [0, 1]\nconstant c in (0, 1]\nX ~ {"x": c*f, ...}\nY ~ {"y": f, ...}\n'
    steps = ['Ev(M, (1, "x")) by weak_conditionality', 'Ev(M, (2, "y")) by sufficiency']
    derive = 'M ~ mixture((1/2, X), (1/2, Y))\nderive a:\n  Ev(X, "x")' + "".join(f"\n  = {x}" for x in steps)
    text = result_latex(*worked(model + derive))
    assert "The mixture $M$ runs $X$ with probability $1/2$" in text and "probability $c/(1 + c)$" in text


def test_a_written_step_of_conditionality_conditions_the_right_experiment():
    model = "parameter p in (0, 1)\nA ~ {1: p, 2: 1 - p}\nB ~ {1: p/4, 2: (1 - p)/4, 3: 3/4}\n"
    for one, other in ("AB", "BA"):
        text = result_latex(*worked(model + f"derive a:\n  Ev({one}, 1)\n  = Ev({other}, 1) by conditionality"))
        assert r"In $B$ the event $\{1, 2\}$ has probability $1/4$" in text and "$B$ is $A$" in text


def test_a_chain_of_evidence_at_set_constants_is_a_proof_too():
    model = "parameter p in (0, 1)\nconstant n in {2, 3}\nX ~ binomial(n, p)\nG ~ geometric(p)\n"
    assert "Let $M$ be the mixture" in result_latex(*worked(model + "claim a: (Ev(X, 1) == Ev(G, 2); n = 3)"))


def test_two_risks_are_worked_one_at_a_time():
    model = "parameter p in [0, 1]\nY ~ iid(bernoulli(p), 2)\nlet loss(a) = (a - p)^2\n"
    _, found = worked(model + "claim a: risk(Y[1], loss) - risk(mean(Y), loss) == p*(1 - p)/2")
    assert [str(each.statement.term.args[0].args[0]) for each in found] == [
        "risk(Y[1], loss)",
        "risk(mean(Y), loss)",
        "risk(Y[1], loss) - risk(mean(Y), loss)",
    ]


def test_a_huge_fraction_gives_way_to_its_decimals():
    found = lines("X ~ binomial(200, 1/2)\nclaim a: P(X >= 120) < .01")
    tail = sum(Fraction(math.comb(200, k), 2**200) for k in range(120, 201))
    assert [line for line, _ in found][1:] == [f"~= {float(tail):.6g}".replace("0.", "."), "< .01"]


def test_a_bound_that_is_attained_is_not_rounded():
    found = lines("parameter t in [2, oo)\nX ~ normal(t, 1)\nclaim a: P(X < 0) <= P(X < 0; t = 2)")
    assert [line for line, _ in found][-2:] == ["<= 1 - Phi(2)", "== P(X < 0; t = 2)"]


def test_a_continuous_expectation_is_an_integral_against_the_density():
    assert lines("parameter m in (0, oo)\nT ~ exponential(m)\nclaim a: E(T) == 1/m") == [
        ("== integral(x*m*exp(-(m*x)), x, 0, oo)", "the density, from the model"),
        ("== 1/m", "integrating"),
    ]


def test_the_expectation_of_a_sum_goes_by_linearity():
    found = lines(COIN + "G ~ geometric(1/2)\nclaim a: E(X + 2*G) == 12*p + 2")
    assert found[0] == ("== E(X) + 2*E(G)", "expectation is linear")


def test_the_ends_of_a_domain_do_not_hide_the_general_formula():
    found = lines('parameter f in [0, 1]\nconstant c in (0, 1]\nX ~ {"x": c*f, ...}\nclaim a: P(X == "x") <= f')
    assert found[0] == ("== f*c", "from the model")


@pytest.mark.parametrize(
    ("drafted", "expected"),
    [
        ("2*sqrt(2)*sqrt(3)*sqrt(pi)", "2*sqrt(6*pi)"),
        ("p*p^2*1^3", "p^3"),
        ("(1 - p)^2*(1 - p)", "(1 - p)^2*(1 - p)"),
        ("(1/2 == .5)*p + (if 2 < 1 then 3 else p)", "p + p"),
        ("(p, 5)[2]*choose(20 + 30 - 8, 2)", "5*choose(42, 2)"),
        ("-1 + p", "p - 1"),
    ],
)
def test_tidying(drafted, expected):
    assert str(tidied(statement(f"{COIN}show a: {drafted}").term)) == expected
