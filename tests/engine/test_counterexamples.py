"""The search for counterexamples to general claims, and what is made of its findings."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
from click.testing import CliRunner
from support import result, statement

from lpsym.cli import main
from lpsym.engine.search.advisor import advise
from lpsym.engine.search.choices import Seeded
from lpsym.engine.search.instances import draw_instance
from lpsym.engine.search.requirements import Requirements
from lpsym.engine.signs.methods import root_cell
from lpsym.judge import certifying, every_experiment
from lpsym.judge.decide import Judge
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Rejected
from lpsym.statements.statement import declaration_text
from lpsym.statements.terms import apply, local, numeral

LINES = {
    "theta": "parameter theta in reals",
    "c": "constant c in (0, oo)",
    "n": "constant n in {1..oo}",
    "X": "X ~ arbitrary",
    "Y": "Y ~ arbitrary",
    **{name: f"statistic {name} of X" for name in ("d", "e", "T", "A")},
    "phi": "statistic phi of X in [0, 1]",
    "h": "function h(t)",
    "L": "function L(a, t) convex in a",
    "M": "function M(a, t)",
    "up": "function up(a) in (0, 1) strictly increasing",
    "stop": "function stop(path) in [0, 1]",
    "S": "S ~ iid(X, n)",
    "Stopped": "Stopped ~ sequential(X, stop, n)",
    "x": "outcome x of X",
    "y": "outcome y of Y",
    "s": "outcome s of Stopped",
}
MODEL = "\n".join(LINES.values()) + "\n"
MUTANTS = [
    "E(e*d) == E(e*E(d | T))",
    "Var(d) == E(Var(d | T)) - Var(E(d | T))",
    "E(abs(d - h(T))) >= E(abs(d - E(d | T)))",
    "P(abs(d - E(d)) >= c) <= Var(d)/(2*c^2)",
    "P(d >= c) <= E(d)/c",
    "Cov(d, T)^2 < Var(d)*Var(T) where Var(d) > 0 and Var(T) > 0",
    "E(L(d, theta)) > L(E(d), theta) where Var(d) > 0",
    "risk(rao_blackwell(d, T), (a) -> M(a, theta)) <= risk(d, (a) -> M(a, theta)) where sufficient(T, X)",
    "umvue(h(T), X) where sufficient(T, X)",
    "umvue(h(T), X) where complete(T)",
    "independent(T, A) where complete(T) and ancillary(A)",
    "complete(T) where minimal_sufficient(T, X)",
    "ancillary((A, T)) where ancillary(A) and ancillary(T)",
    "independent((d, e), A) where independent(d, A) and independent(e, A)",
    "independent(d, T) where always(Cov(d, T) == 0)",
    "P(d == e) == 1 where always(E(d) == E(e))",
    "E(X^4) >= 2 where always(E(X) == 0) and always(Var(X) == 1)",
    "E(up(X)) >= up(E(X))",
    "Var(phi) <= 1/5",
    "sufficient(sum(S), S)",
    "E(mean(Stopped)) == E(X)",
    "len(s) == n",
    "Ev(X, x) == Ev(Y, y) where proportional(P(X == x), P(Y == y)) by sufficiency",
    "E(phi; theta = 1) <= E(d; theta = 1) where E(phi; theta = 0) == E(d; theta = 0)",
]


@pytest.mark.parametrize("claim", MUTANTS)
def test_a_mutant_is_refuted_by_declarations_that_paste_into_the_file(claim):
    found = result(f"{MODEL}claim it: {claim}")
    assert (found.verdict, found.checked_by) == ("refuted", "kernel"), found.reason
    lines = LINES | {term.text: declaration_text(term) for term in found.particular}
    lines["n"] = f"let n = {found.witness.get('n', 1)}"
    used = [lines[term.text] for term in statement(f"{MODEL}claim it: {claim}").declarations() if term.text != "theta"]
    pasted = "\n".join([LINES["theta"], *used, f"claim it: {claim}"])
    assert not statement(pasted).is_general
    assert result(pasted).verdict == "refuted", pasted


def test_a_counterexample_is_small_and_the_same_each_time():
    text = MODEL + "claim it: independent(T, A) where sufficient(T, X) and ancillary(A)"
    first, second = (list(map(declaration_text, result(text).particular)) for _ in range(2))
    assert first == second and re.fullmatch(r"X ~ \{-?\d+: 1/2, -?\d+: 1/2\}", first[0])


@pytest.mark.parametrize(
    "declaration",
    [
        f"function g({arguments}) {domain} {shapes}"
        for arguments, domain, shapes in [
            ("a, t", "", "strictly convex in a"),
            ("a", "in (0, oo)", "convex, decreasing"),
            ("a", "in (-oo, 1]", "strictly concave"),
            ("a", "in (-1, c)", "strictly decreasing"),
            ("a, t", "in [0, 1]", "increasing in a, decreasing in t"),
            ("a", "in {3, 1, 2}", "increasing"),
            ("a", "in {1..oo}", ""),
        ]
    ],
)
def test_the_functions_that_are_drawn_are_of_their_kind(declaration):
    arguments = "0, 1" if "a, t" in declaration else "0"
    stated = statement(f"constant c in (0, oo)\n{declaration}\nclaim it: g({arguments}) == 0")
    requirements = Requirements(stated, root_cell(advise))
    for witness in {tuple(draw_instance(requirements, Seeded(seed, 0.5)).objects.items()) for seed in range(8)}:
        assert certifying.has_proper_objects(Certificate(stated, "refuted", witness), 10), str(witness[0][1])


@pytest.mark.parametrize("assumption", ["assume a < b", ""])
def test_a_domain_with_constants_is_not_empty_at_the_witness(assumption):
    model = f"constant a, b in reals\n{assumption}\nX ~ arbitrary\nstatistic d of X in [a, b]\n"
    for claim in ("Var(d) <= (b - a)^2/5", "E(d) <= 0"):
        found = result(f"{model}claim it: {claim}")
        assert (found.verdict, found.checked_by) == ("refuted", "kernel")
        assert Fraction(str(found.witness["a"])) <= Fraction(str(found.witness["b"]))


def test_a_refuted_derivation_names_its_first_false_step():
    steps = "E(d*A)\n  = E(E(d*A | T)) by tower\n  = E(E(d | T)*E(A | T))\n  < 0"
    found = result(f"{MODEL}derive it:\n  {steps}")
    assert (found.verdict, found.step, found.checked_by) == ("refuted", 2, "kernel")


def test_a_false_step_on_a_concrete_model_is_refuted_whatever_its_reason():
    found = result("parameter p in (0, 1)\nX ~ bernoulli(p)\nderive it:\n  E(X^2)\n  = E(X)^2 by linearity")
    assert (found.verdict, found.step, found.checked_by) == ("refuted", 1, "kernel")


def test_a_counterexample_beyond_the_kernel_is_the_engines_and_its_objects_are_still_checked():
    text = (
        "parameter p in (0, 1)\nX ~ arbitrary\nstatistic d of X in [0, 1]\nclaim it: Var(d)*fisher_information(X) <= 0"
    )
    found = result(text)
    assert (found.verdict, found.checked_by) == ("refuted", "engine")
    above_one = apply("function", local("v"), numeral(2))
    witness = {name: above_one if name.text == "d" else value for name, value in found.certificate.witness}
    with pytest.raises(Rejected, match=r"^an object of the witness is not shown to be of its kind$"):
        certifying.verified(replace(found.certificate, witness=tuple(witness.items())), 10)
    with pytest.raises(Rejected, match=r"^only the kernel's argument can prove a general statement$"):
        certifying.verified(Certificate(found.statement, "proved"), 10)


@pytest.fixture
def credulous_kernel(monkeypatch):
    monkeypatch.setattr(every_experiment, "_certificate", lambda stated, _: Certificate(stated, "proved", argument=()))


def test_a_proof_that_an_instance_contradicts_is_an_error(credulous_kernel):
    found = Judge().decide(statement(MODEL + "claim it: E(d)/Var(d) == E(d)/Var(d)"))
    assert found.verdict == "error"
    assert found.reason.startswith(
        "the kernel proves it in general, which is a bug to report: the engine finds it undefined"
    )


def test_a_condition_with_no_value_is_a_fault_of_the_statement_and_no_bug():
    found = Judge().decide(statement(MODEL + "claim it: E(d) == E(d) where 1/Var(d) > 0"))
    assert found.verdict == "error"
    assert found.reason.startswith("division by zero is undefined. That is so with X ~ ")


def test_a_proof_shows_an_example_or_says_that_there_is_none(credulous_kernel):
    basu = "independent(T, A) where sufficient(T, X) and complete(T) and ancillary(A)"
    found = Judge().decide(statement(f"{MODEL}claim it: {basu}"))
    assert found.explanations[0].sentence.startswith("its hypotheses are met by X ~ ")
    example = "\n".join([LINES["theta"], *map(declaration_text, found.particular)])
    assert result(f"{example}\nclaim it: {basu.partition('where')[2]}").verdict == "proved"
    found = Judge().decide(statement(MODEL + "claim it: E(d) == 7 where always(E(d) == theta)"))
    assert found.explanations[0].sentence.startswith("no example that meets its hypotheses was found")


def test_a_claim_with_no_verdict_says_what_was_tried(monkeypatch):
    monkeypatch.setattr(every_experiment, "_MOST", 30)
    found = result(MODEL + "claim it: Var(X) <= 10^12")
    assert found.verdict == "undecided" and re.match(r"it holds on \d+ small instances, and no general", found.reason)
    found = result(MODEL + "claim it: Cov(d, T)^2/Var(T) <= Var(d)")
    assert found.verdict == "error" and found.reason.startswith("division by zero is undefined. That is so with X ~ ")


def test_a_claim_that_has_no_meaning_on_any_instance_is_an_error(monkeypatch):
    monkeypatch.setattr(every_experiment, "_MOST", 30)
    found = result(MODEL + "claim it: sufficient(X - theta, X)")
    assert found.verdict == "error" and "involves the parameter theta" in found.reason


def test_the_command_gives_the_declarations_and_needs_no_hypothesis_library(tmp_path):
    path = tmp_path / "general.claims"
    path.write_text(MODEL + "refute it: P(X == x) >= c*E(d)\n", encoding="utf-8")
    witness = json.loads(CliRunner().invoke(main, ["check", str(path), "--json"]).stdout)["witness"]
    assert [witness[name].split()[:2] for name in ("X", "d", "x")] == [["X", "~"], ["let", "d"], ["let", "x"]]
    program = (
        "import sys; from lpsym.language import read_file; from lpsym.judge.decide import Judge; "
        "found = Judge().decide(read_file(sys.argv[1]).claims[0].cases[0].statement); "
        "print(found.verdict, 'hypothesis' in sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True).stdout
        == "refuted False\n"
    )
