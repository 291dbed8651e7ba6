"""Steps of evidence that are no instance of their principle, and chains that leave something out."""

import pytest
from kernel.forging import Attempt, fields_of, refusals, successes

from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond, Contradicted, Rejected, Unreadable
from lpsym.kernel.rewriting import components, key, unfolded

MODEL = """
parameter above in (p, 1/2)
parameter under in (0, p)
parameter below in (0, c)
constant m in {0..2}
constant k in {1..m}
A, A2 ~ arbitrary(p)
C ~ arbitrary(p)
outcome a, b of A
outcome d of C
function g(v)
function bent(v) convex in v
function positive(v) in (0, oo)
function chance(v) in [0, 1]
function capped(v) in [0, c]
function stop(path) in [0, 1]
function mild(path) in (0, 1)
parameter odd in [0, g(0)]
Odd ~ arbitrary(odd)
outcome o of Odd
Under ~ arbitrary(under)
outcome w of Under
One ~ bernoulli(p)
Half ~ bernoulli(p/2)
Some ~ bernoulli(c*p)
Q ~ bernoulli(q)
Low ~ bernoulli(below)
Stopped ~ sequential(A, stop, 2)
Mild ~ sequential(A, mild, 2)
Pairs ~ sequential(bernoulli(1/2), (s) -> 1/2, 2)
Either ~ mixture((1/2, One), (1/2, B))
Counted ~ mixture((1/2, G), (1/2, B))
outcome s, s2 of Stopped
outcome r of Mild
let alike = proportional(P(A == a), P(C == d))
"""
FALSE = Contradicted("the claim is false at an allowed value")
ANY, REDUCE = "Ev(A, a) == Ev(A, b)", "Ev(A, a) == Ev(g(A), g(a))"
V, NEW = ["local", "v"], ["name", "New"]
ONE, HALF = (["function", V, value] for value in ("1", "1/2"))


def claim(text, more="", **hints):
    return Attempt(text, MODEL + more, **hints)


def step(left, right, by, more="", **hints):
    return claim(f"derive it:\n    Ev({left})\n    = Ev({right}) by {by}", more, **hints)


def instance(principle, left="B, 0", right="B, 1", variables=None, **objects):
    hint = {"objects": objects, "variables": variables or {"New": ["bernoulli", "1/2"]}}
    return step(left, right, "own", f"principle own: {principle}", application=hint)


def unlinked(text, invariant, more=""):
    return Attempt(text, MODEL + more, {"verdict": "refuted"}, chain={"invariant": invariant})


def with_axiom(name="own", condition=("true",)):
    text, model = "Ev(B, 0) == Ev(B, 1) by own", f"{MODEL}principle own: {ANY}"
    *declarations, axiom = fields_of(text, model)["axioms"]
    return Attempt(text, model, {"axioms": [*declarations, ["principle", name, *axiom[2:4], list(condition)]]})


def for_any_pair(by, *stops, **others):
    hint = {"outcomes": "any", "steps": [{"by": by, "to": to} for to in (*stops, "right")], **others}
    return claim(f"Ev(A, a) == Ev(C, d) where alike by {by}, sufficiency", chain=hint)


def allocated(left, right, outcome='(("a", 1),)'):
    more = "".join(f"{name} ~ sequential((h) -> {law}, (h) -> true, 1)\n" for name, law in (("L", left), ("R", right)))
    return step(f"L, {outcome}", f"R, {outcome}", "stopping_rule", more)


def arms(share):
    return f'{{("a", 1): {share}*p, ("a", 0): {share}*(1 - p), ("b", 1): 1 - {share}}}'


EV_B, RANDOM = ["Ev", ["name", "B"], "1"], ["named", ["Ev", ["name", "A"], ["name", "A"]]]


@successes(
    claim("Ev(A, a) == Ev(C, 1) where proportional(P(A == a), P(C == 1))"),
    claim("Ev(Under, w) == Ev(Under, w)"),
    step("Either, (1, 1)", "1 - One, 0", "mixture_conditionality"),
    allocated(arms("1/2"), arms("1/4")),
    instance(ANY, "Q, 0", "Q, 1"),
    instance(f"{ANY} where g(0) > 0", g=ONE),
    instance("Ev(Stopped, s) == Ev(Stopped, s2)", "Pairs, (0,)", "Pairs, (1,)", stop=HALF, A=NEW),
    instance("Ev(Low, 1) == Ev(Low, 0)", "Low, 1", "Low, 0"),
    step("A, a", "bent(A), bent(a)", "own", "principle own: Ev(A, a) == Ev(bent(A), bent(a))"),
)
def test_an_instance_is_accepted(attempt):
    attempt.assert_accepted()


def unchecked(name):
    return Beyond(f"the kernel cannot check the domain and the properties of what is put for {name}")


@refusals(
    {
        Unreadable("a principle is malformed, or repeats a name"): [
            with_axiom(name="two words"),
            with_axiom(condition=["==", ["name", "B"], "1"]),
        ],
        Unreadable("a principle equates two Ev terms, under a condition that equates none"): [
            with_axiom(condition=["same_evidence", EV_B, EV_B])
        ],
        Beyond("a principle of one's own links only Ev terms with no settings and no arguments of a function"): [
            claim("derive it:\n    (Ev(Some, 0); c = 1/2)\n    = Ev(Some, 1) by own", f"principle own: {ANY}")
        ],
        Beyond("a chain passes through an experiment that the kernel does not know"): [
            instance(ANY, g=["novel"]),
            instance(ANY, variables={"New": ["novel"]}, g=ONE),
        ],
        Beyond("the condition of own depends on a parameter here: write always(...) around it"): [
            instance(f"{ANY} where (P(A == a); p = 1/2) > 0", "Q, 0", "Q, 1")
        ],
        Beyond("no function for g was found that gives the step's statistic as it is written"): [
            instance(REDUCE, "B, 1", "B + 1, 2", g=ONE)
        ],
        Beyond("nothing that is free of parameters was found for x"): [
            instance(f"{ANY} where x > 0", x=["bernoulli", "1"]),
            instance(f"{ANY} where x > 0", x=NEW),
        ],
        Rejected("a function is misused"): [
            instance(f"{ANY} where g(0) > 0", g=["+", "1", "1"]),
            instance(f"{ANY} where g(0) > 0", g=["function", V, ["local", "w"], "1"]),
            instance(f"{ANY} where g(0) > 0", g=["function", V, NEW]),
            instance(f"{ANY} where x > 0", x=ONE),
        ],
        Beyond("the kernel makes no instance of a principle that sets or varies a constant"): [
            instance(f"{ANY} where (x; x = 1) > 0", x="1")
        ],
        Beyond("what is put for A has another parameter, or is not drawn like its twin"): [
            instance("Ev(A, a) == Ev(A2, b)", "One, 1", "Half, 1"),
            instance(f"{ANY} where always(q >= 0)", "Q, 0", "Q, 1"),
        ],
        unchecked("bent"): [instance(f"{ANY} where bent(0) > 0", bent=ONE)],
        unchecked("positive"): [instance(f"{ANY} where positive(0) < 2", positive=ONE)],
        unchecked("chance"): [instance(f"{ANY} where chance(0) > 0", chance=ONE)],
        unchecked("mild"): [instance("Ev(Mild, r) == Ev(Mild, r)", "Pairs, (0,)", "Pairs, (0,)", mild=HALF, A=NEW)],
        unchecked("capped"): [instance("Ev(A, a) == Ev(capped(A), capped(a))", "A, a", "capped(A), capped(a)")],
        Beyond("an experiment of the step is that of the principle only with its outcomes relabelled"): [
            instance(ANY, "B, 1", "2 - B, 1")
        ],
    }
)
def test_what_is_no_instance_is_refused(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        FALSE: [step("Either, (1, 1)", "Half, 1", "mixture_conditionality")],
        Beyond("the step depends on outcomes that are not listed singly"): [
            step("Counted, (1, 0)", "One, 1", "mixture_conditionality"),
            unlinked("Ev(G, 0) == Ev(One, 1) by durbin_conditionality", "class"),
        ],
        Beyond("the draws on the two sides are not the same as they stand"): [
            allocated("bernoulli(p)", "bernoulli(p/2)", "(1,)"),
            step(
                "L, (1,)",
                "R, (1,)",
                "stopping_rule",
                "L ~ iid({(): 1/2, 1: p/2, 0: (1 - p)/2}, 1)\nR ~ iid({(): 1/4, 1: p/2, 0: 3/4 - p/2}, 1)",
            ),
        ],
        Rejected("a chain needs steps"): [
            unlinked("Ev(One, 1) == Ev(Half, 1) by sufficiency", ["reduction"]),
            unlinked("Ev(One, 1) == Ev(Half, 1) by sufficiency", "length"),
            for_any_pair("likelihood", "left", if_constant=[]),
        ],
        Beyond("a step, or the whole chain, changes the likelihood by a factor that is not a given fraction"): [
            unlinked("Ev(One, 1) == Ev(Half, 1) by own", "primes", "principle own: Ev(One, 1) == Ev(Some, 1)"),
            unlinked("Ev(One, 1) == Ev(Half, 1) by own", "primes", "principle own: Ev(One, 2) == Ev(One, 1)"),
        ],
        Rejected("one experiment of a step is no part of the other"): [for_any_pair("sufficiency", "left")],
        Rejected("this principle links only experiments that are named"): [for_any_pair("censoring", "left")],
        Beyond("no chain by sufficiency was found"): [claim("Ev(A, a) == Ev(A, a) by sufficiency", chain={})],
        Beyond("the likelihoods are not shown to be proportional"): [
            claim(
                "Ev(A, a) == Ev(C, d) by likelihood",
                chain={"ratio": "ratio", "steps": [{"by": "likelihood", "to": "right"}]},
            )
        ],
        Beyond("in arbitrary experiments, each side must be Ev of a statistic and a value, with no settings"): [
            claim("(Ev(A, a); c = 1/2) == Ev(A, a)"),
            claim("Ev(A, p) == Ev(A, p) where always(P(A == p) > 0)"),
            claim(
                "Ev(A, a) == Ev(A, a)", chain={"steps": [{"by": "sufficiency", "to": to} for to in (RANDOM, "right")]}
            ),
        ],
        Beyond("something else may stand where a condition is needed"): [
            claim("Ev(Given, a) == Ev(Given, a)", "Given ~ given(A, g(A))")
        ],
        Beyond("negative may get an argument that it cannot take"): [claim("Ev(-Stopped, -s) == Ev(-Stopped, -s)")],
        Beyond("it does not follow from the factors of the likelihoods"): [
            claim("(k; m = 2, k = 1) == 1 and m >= 1 and Ev(A, a) == Ev(A, a)")
        ],
        Beyond("the domain of above may be empty"): [
            claim(
                "Ev((A, Half), (a, 1)) == Ev((A, Cut), (a, 1)) where always(above > 0)", "Cut ~ bernoulli(min(p, 1/2))"
            )
        ],
        Beyond("the kernel gives arbitrary_value no value of its own"): [claim("Ev(Odd, o) == Ev(Odd, o)")],
    }
)
def test_a_step_or_a_chain_that_falls_short(attempt, error):
    attempt.assert_refused(error)


def terms_of(*expressions, more=""):
    return (
        read_claim(fields_of(f"P(({', '.join(expressions)}, 0) == 0) == 0", MODEL + more))
        .term.args[0]
        .args[0]
        .args[0]
        .args
    )


def test_a_draw_is_not_put_where_it_would_be_drawn_afresh():
    outer, inner, _ = terms_of("scaled(B)", "E(B*B)", more="let scaled(v) = E(v*B)")
    assert key(outer) != key(inner)
    regression, variable, zero = terms_of("E(One | B)", "B")
    with pytest.raises(Beyond, match=r"^the kernel cannot put a value into this expression$"):
        unfolded(regression, {variable: zero})


def test_a_branch_may_hide_a_mixture():
    more = """
Hidden ~ if c < 1/2 then mixture((1/2, One), (1/2, B)) else bernoulli(p)
Plain ~ if c < 1/2 then bernoulli(p/2) else bernoulli(p)
Repeated ~ iid(Either, 2)
"""
    hidden, plain, repeated, _ = terms_of("Hidden", "Plain", "Repeated", more=more)
    assert components(plain) is None and components(repeated) is None
    with pytest.raises(Beyond, match=r"^the kernel cannot tell whether an experiment is performed as a mixture$"):
        components(hidden)
