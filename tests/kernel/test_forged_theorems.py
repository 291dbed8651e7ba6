"""Statements about arbitrary objects that are false, have no value, or come with a wrong deduction."""

import pytest
from kernel.forging import Attempt, Forger, fields_of, refusals, successes

from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond, Rejected
from lpsym.kernel.formulas import over
from lpsym.kernel.quantities import Draw, split
from lpsym.kernel.verdicts import verify

MODEL = """
parameter above in (p, 1/2)
parameter maybe in {1..t}
constant big in {1..oo}
A ~ arbitrary(t)
C ~ arbitrary(t)
U ~ arbitrary()
Wide ~ arbitrary(p)
outcome a of A
statistic d, D of A
statistic e of C
statistic R of A in [0, 1]
statistic wide of Wide in [0, 1]
function g(v)
function stop(v) in [0, 1]
function flag(v) in {0, 1}
function capped(v) in [0, c]
function named(v) in {1, pi}
parameter odd in [0, g(0)]
Many ~ iid(U, big)
Normals ~ iid(Z, big)
Counts ~ sequential(N, stop, big)
Trials ~ sequential(bernoulli(p), stop, big)
Stopped ~ sequential(U, stop, big)
let error(v) = (v - t)^2
"""
DRAW, OTHER = (["draw", name, 0] for name in "AU")
LAW = [["apply", "chance", "A", DRAW, "0"]]
G0, G1 = (["apply", "value", "g", n] for n in "01")
NOT_FOUND = Beyond("no deduction of it was found")


def claim(text, more="", **hints):
    return Attempt(text, MODEL + more, **hints)


def step(left, right):
    return claim(f"derive it:\n    {left}\n    {right}")


def deduced(text, contradiction, **hints):
    return claim(text, inequality={"contradiction": contradiction}, **hints)


def known(x):
    return ["known", x]


def with_law(*law):
    return deduced("g(0) > 0", ["average", list(law), [], known("1")])


def in_a_mixture(component):
    return claim("E(M[2]*g(0)) == E(M[2])*g(0)", f"M ~ mixture((1/2, U), (1/2, {component}))")


def with_outcome_of(expression, relation=">="):
    """The language would refuse some of these declarations."""
    fields = fields_of(f"E({expression}) == E({expression})", MODEL)
    declaration = ["constant", "z", ["outcomes", fields["claim"][1][1]]]
    changes = {"model": [*fields["model"], declaration], "claim": [relation, ["name", "z"], ["name", "z"]]}
    return Attempt("true", MODEL, fields | changes)


@successes(
    claim("always(p + 0*E(U) < 1 and always(above + 0*E(U) > 0))"),
    claim("E(U) >= 0 where E(U) >= abs(x)"),
    claim("E(len(Counts) + g(0)) >= g(0)"),
    in_a_mixture("binomial(2, p)"),
    in_a_mixture("uniform({1, 2})"),
    with_outcome_of("g(A)"),
    claim("g(0)/g(1) == g(0)/2 where g(1) == 2"),
)
def test_the_true_neighbours_are_accepted(attempt):
    attempt.assert_accepted()


@refusals(
    {
        NOT_FOUND: [
            claim("always(p + 0*E(U) < 1/2 and always(above + 0*E(U) > 0))"),
            claim("always(p + 0*E(U) < 1/2 and sup(above) > 0)"),
            claim("t == 1 or E(U) > 0 where always((if t == 0 then E(U) else maybe) > 0)"),
        ],
        Beyond("it does not follow"): [step("E(E(d | D))", "= E(d) by linearity")],
        Beyond("it needs optional_stopping or induction"): [
            step("E(sum(Trials))", "= p*E(len(Trials)) by linearity"),
            step("E(sum(Stopped))", "= E(U)*E(len(Stopped)) by linearity"),
        ],
        Beyond("it needs the independence of the draws"): [step("Var(sum(Many))", "= big*Var(U) by linearity")],
        Beyond("the kernel takes arbitrary objects only with samples whose draws are bounded"): [
            claim("E(g(0)*sum(Normals)) == 0")
        ],
        Beyond("no function of the draws so far was found whose mean one more draw keeps"): [
            claim("E(g(0)*sum(Walk)) == 0", "Walk ~ sequential(normal(0, 1), stop, big)")
        ],
        Beyond("the kernel has no rule for floor of arbitrary objects here"): [claim("floor(g(0)) <= g(0)")],
        Beyond("it may have no value: there is no least or greatest of no numbers"): [
            claim("max(g(j) for j in {1..0}) >= 0")
        ],
        Beyond("the values of named must be an interval, or a list of rational numbers"): [claim("named(0) > 0")],
        Beyond("setting c here would change what is assumed"): [claim("(capped(0); c = 1/2) <= 1/2")],
        Beyond("a denominator has an indicator"): [claim("g(1/(1 + flag(0))) == 0")],
        Beyond("some probabilities may not be a distribution"): [
            claim("E(M[2]) == E(U)", "M ~ mixture((g(0), U), (1 - g(0), U))")
        ],
        Beyond("the kernel has no rule for binomial with arbitrary arguments"): [in_a_mixture("binomial(2, stop(0))")],
        Beyond("the kernel has no rule for random with arbitrary arguments"): [
            in_a_mixture("if c > 0 then Coin else bernoulli(p)")
        ],
        Beyond("the kernel cannot draw from geometric here, beside arbitrary objects"): [in_a_mixture("geometric(p)")],
        Beyond("the kernel cannot draw from uniform here, beside arbitrary objects"): [in_a_mixture("uniform([0, 1])")],
        Beyond("the kernel needs a domain that does not depend on arbitrary objects"): [claim("odd <= g(0)")],
        Beyond("the kernel needs z to be an outcome of arbitrary draws alone"): [
            *map(with_outcome_of, ("g(t)", "A + sup(p)", "g(B)")),
            with_outcome_of("A + t", "=="),
        ],
    }
)
def test_a_statement_that_is_not_shown_to_be_true(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Beyond("a statistic involves a parameter, or is constructed"): [
            claim("sufficient(U + t, U + t)"),
            claim("ancillary(rao_blackwell(A, A))"),
        ],
        Beyond("it may have no value: a statistic involves a parameter"): [claim("dominates(t + 0*A, d, error)")],
        Beyond("a statistic is not plainly a function of the data"): [
            claim("sufficient(d, D) or true"),
            claim("sufficient(A, d)"),
            claim("umvue(A, 0*A)"),
            claim("most_powerful(R, D, t == 0, t == 1)"),
            claim("averaging_dominates(e, A, e, C, error)"),
        ],
        Beyond("a chance of rejecting may be outside [0, 1]"): [claim("most_powerful(2, A, t == 0, t == 1)")],
        Beyond("the kernel needs a null hypothesis and an alternative that do not depend on arbitrary objects"): [
            claim("most_powerful(1, A, E(d) > 0, t == 1)"),
            claim("most_powerful(1, A, t == 0, 1/E(d) > 0)"),
        ],
        Beyond("the kernel needs a null hypothesis of finitely many points"): [
            claim("most_powerful(wide, Wide, p < 1/2, p > 1/2)")
        ],
        Beyond("the kernel cannot suppose most_powerful"): [claim("most_powerful(d, A, t == 0, t == 1) or true")],
        Beyond("the kernel needs two arbitrary experiments, and a loss that is not random"): [
            claim("averaging_dominates(d, A, e, C, (v) -> (v - U)^2)"),
            claim("averaging_dominates(d, A, B, B, error)"),
        ],
    }
)
def test_a_notion_that_is_not_shown_to_have_a_value(attempt, error):
    attempt.assert_refused(error)


BEST = "most_powerful(R, A, t == 0, t == 1)"


def through_a_vanishing_denominator(of):
    """Where g(0) is not 0, g(1) is 0. There 1/(g(0) + g(1)) is 1/g(0), and elsewhere that has no value."""
    vanishes = ["sum", ["product", known(G1), known(G0)], known(["*", "-1", G0, G1])]
    equal = ["where", G0, "!=", ["equal", of(["/", "1", ["+", G0, G1]]), G1, ["never", G1, "!=", vanishes]]]
    cancelled = ["sum", ["product", known(["+", G0, "1"]), equal], ["product", known("-1"), equal]]
    absurd = ["sum", ["product", known(["*", ["+", G0, G1], G1, G1]), cancelled], known(["^", G1, 3])]
    return deduced("g(1)^3 == 0 where g(0)*g(1) == 0 and g(0) + g(1) > 0", absurd)


def solved(equation, symbol, x="1", where="true"):
    return deduced(f"g(2) > 0 where {where}", ["where", equation, "==", ["equal", x, symbol, known(equation)]])


@refusals(
    {
        Beyond("something else stands where the chance of a draw belongs"): [
            with_law(DRAW),
            with_law(["apply", "value", "A", DRAW]),
        ],
        Beyond("a law must have the chances of draws of their own experiments"): [
            with_law(["apply", "chance", "U", "1"]),
            with_law(["apply", "chance", "U", DRAW]),
        ],
        Beyond("the draws of a law must be independent"): [with_law(["apply", "chance", "A", DRAW, DRAW])],
        Beyond("there is no function 'tan'"): [deduced("g(0) > 0", known(["apply", "tan", "", G0]))],
        Rejected("a divisor in a step may be zero"): [
            through_a_vanishing_denominator(lambda x: x),
            through_a_vanishing_denominator(lambda x: ["apply", "value", "g", x]),
        ],
        Beyond("the sign of a function of x is not established"): [
            deduced("g(x) > 0", known(["/", "1", ["name", "x"]]), cut={})
        ],
        Beyond("a denominator has become zero"): [solved(G0, G0, ["/", "1", G0], "g(0) > 1")],
        Rejected("a fact is not an equation for the symbol"): [
            solved(G0, G1),
            solved(["*", G0, ["+", "1", ["^", G1, 2]]], G0),
        ],
        Rejected("a point may be outside the function's domain"): [
            deduced("g(0) > 0", ["support", "log", known("1"), known(G1), known(["+", "1", ["*", "-1", G1]])])
        ],
        Rejected("two laws are of different draws"): [
            deduced("g(0) > 0", ["ancillary", [["apply", "chance", "U", OTHER]], [], OTHER])
        ],
        Rejected("a notion says nothing of every function"): [
            deduced("E(d) > 0 where sufficient(D, A)", ["notion", 0, "0"])
        ],
        Rejected("an outcome may be impossible"): [deduced("E(d) > 0 where complete(D)", ["notion", 0, "0"])],
        Beyond("a test is needed at every outcome, and not at one"): [
            deduced(f"t == 0 or always(A > 0) where {BEST}", ["notion", 0, "0"]),
        ],
        Beyond("a quantity is not shown to be a test of at most that size"): [
            deduced(f"(E(R); t = 1) >= 1 where {BEST}", ["notion", 0, "1"])
        ],
    }
)
def test_a_forged_deduction(attempt, error):
    attempt.assert_refused(error)


class WhereReasonsCount(Forger):
    """A step is first tried by algebra alone. This forges only the second try."""

    def offers(self, question):
        is_algebra = question.rule == "inequality" and not question.problem.deduction.reasons
        return iter([{}]) if is_algebra else super().offers(question)


@pytest.mark.parametrize(
    ("reason", "message"),
    [
        ("jensen", "the deduction does not use the step's reason"),
        ("markov", "the deduction goes beyond the step's reason"),
    ],
)
def test_a_deduction_keeps_to_the_reason_of_its_step(reason, message):
    law, square = [["apply", "chance", "U", OTHER]], ["^", OTHER, 2]
    above = ["square", known(OTHER)] if reason == "jensen" else ["support", 2, known(OTHER), known("0"), known(OTHER)]
    hint = {"contradiction": ["sum", known(["*", "-1", ["mean", law, square, [], []]]), ["average", law, [], above]]}
    fields = fields_of(f"derive it:\n    E(U^2)\n    >= 0 by {reason}", MODEL)
    with pytest.raises(Rejected) as caught:
        verify(read_claim(fields), WhereReasonsCount({"inequality": hint}))
    assert str(caught.value) == message


def test_a_random_denominator_is_no_coefficient():
    draw = Draw("A", 0)
    with pytest.raises(Beyond, match=r"^a denominator is random$"):
        split(over(1, 1 + draw.value), frozenset({draw}))
