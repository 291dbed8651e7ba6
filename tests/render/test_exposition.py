"""Derivations that are read from the kernel's argument: what they say, and that it is true."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from support import statement

from lpsym.judge.decide import Judge
from lpsym.judge.derivations import derivations
from lpsym.judge.exposition.replay import hints
from lpsym.judge.reports import chapters_of
from lpsym.judge.workers import DEFAULT_LIMITS, Task, run_all
from lpsym.language import read_text
from lpsym.render import markdown
from lpsym.render.layout import Chain, Heading, Paragraph, Styled
from lpsym.render.report import report
from lpsym.statements.terms import apply, in_order, numeral, subterms

COINS = "parameter p in (0, 1)\nconstant n in {2..oo}\nX ~ binomial(n, p)\nY ~ iid(bernoulli(p), n)\n"
LOSS = "let loss(a) = (a - p)^2\n"
ANY = "parameter t in reals\nX ~ arbitrary\nstatistic d, T of X\nfunction L(a) convex in a\n"
TWO = "parameter t in {0, 1}\nconstant c in (0, oo)\nX ~ arbitrary\nlet f(x, u) = P(X == x; t = u)\n"


def worked(text):
    judge = Judge()
    found = judge.decide(statement(text))
    assert (found.verdict, found.checked_by) == ("proved", "kernel")
    return derivations(judge, found)


def in_words(text):
    def filled(reason):
        return reason.template.format(*reason.terms)

    lines = []
    for each in worked(text):
        lines += [filled(each.lead)] if each.lead else []
        lines += [f"{x.op} {x.args[1]} [{filled(why)}]" for x, why in zip(each.steps, each.reasons, strict=True)]
    return "\n".join(lines)


def page(text):
    return markdown.document(report(chapters_of([read_text(text)])))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (COINS + "claim a: sufficient(sum(Y), Y)", ["p^sum(x)*(1 - p)^(n - sum(x))", "factorisation criterion"]),
        (COINS + "claim a: umvue(X/n, X)", ["== p [", "complete and sufficient", "Lehmann–Scheffé"]),
        (COINS + LOSS + "claim a: risk(X/n, loss) == p*(1 - p)/n", ["Var(X/n) + (E(X/n) - p)^2 [variance plus"]),
        (
            COINS + LOSS + "claim a: minimax((X + sqrt(n)/2)/(n + sqrt(n)), X, loss, reals)",
            ["prior beta(sqrt(n)/2, sqrt(n)/2)", "This is constant", "is minimax"],
        ),
        (
            COINS + "constant k in {1..n}\nclaim a: most_powerful(X >= k, X, p <= 1/2, p > 1/2)",
            ["(p_1/p_0)^x*((1 - p_1)/(1 - p_0))^(n - x)", "rises with X", "rejects for large", "Neyman–Pearson"],
        ),
        (COINS + "claim a: E(2^X) == (1 + p)^n", ["sum(2^k*choose(n, k)*p^k*(1 - p)^(n - k)", "binomial theorem"]),
        (
            "constant n in {1..oo}\nU ~ iid(uniform([0, 1]), n)\nclaim a: E(max(U)) == n/(n + 1)",
            ["integral(x*n*x^(n - 1), x, 0, 1) [the density of max(U)]"],
        ),
        (
            "constant n, c in {1..oo}\nW ~ sequential(uniform({-1, 1}), (x) -> abs(sum(x)) >= c, n)\n"
            "claim a: P(abs(sum(W)) >= c) <= n/c^2",
            ["V[i] == S[i]^2/c^2", "V[i] - i/c^2 is a supermartingale", "optional stopping"],
        ),
        (ANY + "claim a: E(L(d)) >= L(E(d))", ["supporting line at E(d)", "mean zero"]),
        (ANY + "claim a: E((d - T)^2) >= E((d - E(d | T))^2)", ["E((E(d | T) - T)^2)", ">= 0 [a square]"]),
        (TWO + "claim a: P(f(X, 1) >= c*f(X, 0); t = 0) <= 1/c", ["Write p(v, t) for P(X == v)", ">= 0 ["]),
        (
            ANY + "constant c in (0, oo)\nclaim a: P(d >= E(d) + c) <= Var(d)/(Var(d) + c^2)",
            ["At every outcome", "(c^2 + Var(d)))^2", "[taking expectations]", "== Var(d)/(Var(d) + c^2)"],
        ),
        (
            ANY + "claim a: Var(d) >= E(d*(T - E(T)))^2/Var(T) where Var(T) > 0",
            ["== E((d - E(d))*(T - E(T)))^2", "<= Var(d)*Var(T) [the Cauchy–Schwarz"],
        ),
        (ANY + "claim a: E(E(d | T)) == E(d)", ["for u in outcomes(T) if P(T == u) > 0"]),
        (
            ANY + "Y ~ arbitrary\noutcome x of X\noutcome y of Y\nclaim a: Ev(X, x) == Ev(Y, y)"
            " where proportional(P(X == x), P(Y == y)) by sufficiency, durbin_conditionality",
            ["minimal sufficient", "be a coin", "[sufficiency]", "Ev(C, c) [Durbin's", "Ev(Y, y) [sufficiency]"],
        ),
        (
            "parameter p in [0, 1]\nX ~ binomial(12, p)\nclaim a: argmax(P(X == 9), p) == 3/4",
            ["Take p == 3/4", "every other allowed point, P(X == 9) is less"],
        ),
        (
            "parameter p in [0, 1]\nX ~ binomial(2, p)\nclaim a: sometimes(P(X == 1) >= 1/2)",
            ["It holds at p == 1/2"],
        ),
        ("claim a: quantile(student_t(10), .025) ~= -2.228", ["below .025 at -2.22814, and above it at -2.22813"]),
        ("claim a: quantile(binomial(10, 1/2), .975) == 8", ["first reaches .975 at 8"]),
        ("S ~ subsets({1..20}, 8)\nclaim a: P(sum(S) <= 40) < .001", ["12/choose(20, 8) [counting"]),
        (
            "X ~ binomial(20, 1/2)\nclaim a: min(k for k in {0..20} if P(X >= k) <= .05) == 15",
            ["holds at k == 15", "{15..20}", "<= .05", "{14..20}", "> .05"],
        ),
        ("claim a: sum(j/2^j for j in {1..oo}) == 2", ["the terms are the differences of"]),
    ],
)
def test_the_argument_is_the_textbooks(text, parts):
    rest = in_words(text)
    for part in parts:
        assert part in rest
        rest = rest.partition(part)[2]


def test_the_martingale_that_is_printed_is_one():
    model = "constant n in {1..oo}\nW ~ process(0, (s) -> uniform({-1, 1}), (s, y) -> s + y, (s) -> false, n)\n"
    (found,) = worked(model + "claim a: E(state(W)^4) == 3*n^2 - 2*n")
    formula = next(str(x.args[1]) for x in found.lead.terms if x.op == "==" and str(x.args[0]) == "V[i]")

    def value(n, i, s):
        text = f"let n = {n}\nlet i = {i}\nlet s = {s}\nshow a: " + formula.replace("S[i]", "s")
        return Fraction(str(Judge().show(statement(text)).value))

    for i, s in product((1, 3), (-1, 3)):
        assert value(5, 5, s) == s**4
        assert value(5, i + 1, s - 1) + value(5, i + 1, s + 1) == 2 * value(5, i, s)


def at_an_instance(judge, claim):
    """With an allowed value for each name that it leaves free, if one of a few is allowed."""
    names = claim.term.reads.union(*(x.reads for x in claim.conditions)) - dict(claim.settings).keys()
    for name in in_order(names):
        tries = (replace(claim, settings=(*claim.settings, (name, numeral(x)))) for x in ("1/3", "4", "3", "2", "1"))
        allowed = (x for x in tries if judge.decide(replace(x, term=apply("==", name, name))).verdict == "proved")
        claim = next(allowed, claim)
    return claim


def decided_at_an_instance(judge, claim):
    return judge.decide(claim if claim.is_general else at_an_instance(judge, claim))


@pytest.mark.parametrize("which", ["cases", "proofs"])
def test_lines_that_are_quoted_hold_at_an_instance(which, request):
    """A line with a function or a letter that its proof has introduced is no statement of its own."""
    steps = [
        replace(chain.statement, term=apply("always", step) if step.randoms else step)
        for chain in request.getfixturevalue(which).blocks
        if isinstance(chain, Chain) and chain.is_quoted
        for step in chain.statement.term.args
        if not step.locals and step.op != "same_evidence" and _introduced(step) == set()
    ]
    if not request.config.getoption("--all-reports"):
        steps = [x for x in steps if x.is_general][:6] + [x for x in steps if not x.is_general][:10]
    results = run_all(
        [Task(decided_at_an_instance, x, 0) for x in steps], jobs=1, limits=DEFAULT_LIMITS._replace(seconds=5)
    )
    verdicts = [(str(step.term), found.verdict) for step, found in zip(steps, results, strict=True)]
    assert [each for each in verdicts if each[1] not in ("proved", "undecided")] == []
    # A line that is quoted may be a sum that takes far too long to work out as it is written.
    undecided = [step for step, verdict in verdicts if verdict == "undecided"]
    assert verdicts and len(undecided) <= len(verdicts) // 10, undecided


def _introduced(step):
    parts = list(subterms(step))
    declared = {x.text for x in parts if x.op in ("let", "constant")}
    return {x for x in parts if x.op == "arbitrary_value" and x.text not in declared}


def sections(blocks):
    found = [[]]
    for block in blocks:
        found += [[]] * (isinstance(block, Heading) or getattr(block, "role", "") == "claim")
        found[-1].append(block)
    return found[1:]


@pytest.mark.parametrize("which", ["cases", "proofs"])
def test_no_claim_that_the_kernel_checked_gets_a_bare_method(which, request):
    checked = [
        own
        for own in sections(request.getfixturevalue(which).blocks)
        if isinstance(own[0], Paragraph) and " Checked by the kernel." in own[0].text
    ]
    assert len(checked) > 20
    for own in checked:
        assert all(Styled("emphasis", "Method:") not in getattr(block, "text", ()) for block in own), own[0].text


@pytest.mark.parametrize("which", ["cases", "proofs"])
def test_no_line_has_a_long_fraction(which, request):
    chains = [block for block in request.getfixturevalue(which).blocks if isinstance(block, Chain)]
    computed = [x.args[1] for chain in chains for x in chain.statement.term.args[:-1]]
    assert computed and [str(x) for x in computed if x.op == "number" and len(x.text) > 30] == []


def test_a_claim_about_all_designs_counts_the_boxes_of_its_certificate():
    text = (Path(__file__).parents[1] / "cases/designs/simon.claims").read_text().partition("claim")[0]
    claim = text + "claim a: n1 + n2 >= 20 where feasible"
    (hint,) = hints(Judge().decide(statement(claim)).certificate, "boxes")
    cuts = sum(isinstance(node, list) for node in hint["boxes"])
    whole, *kinds = map(int, re.findall("[0-9]+", in_words(claim)))
    assert whole == sum(kinds) == cuts + 1


def test_a_finding_says_which_instance_it_is_about():
    model = "parameter p in (0, 1)\nconstant n in {2..4}\nX ~ binomial(n, p)\nG ~ geometric(p)\n"
    assert "*The case* $n = " in page(model + "claim a: not sufficient(X > 0, X)")
    assert "*The case* $n = " in page(model + "claim a: Ev(X, 1) == Ev(G, n - 1)")
    assert "The case" not in page(model + "claim a: not sufficient(X > 0, X) for each\n  n\n  3")
    assert "This is the case $k = 1$" in page(model + "claim a: all(P(G == k) < 1 for k in {1..3})")
