"""Large finite sums, which the engine leaves to the kernel."""

from fractions import Fraction

import pytest
from support import as_expected, result, shown, statement

import lpsym as lp
from lpsym.engine.sequential.forward_recursion import ForwardRecursion
from lpsym.judge.decide import Judge
from lpsym.kernel.merging.elimination import Elimination
from lpsym.statements.errors import Undecided

CHAIN = """
parameter p in (0, 1)
let never(x) = false
Coins ~ iid(bernoulli(p), 40)
Chain ~ sequential((x) -> bernoulli(if len(x) > 0 and x[len(x)] == 1 then p else 1/2), never, 30)
"""


def test_the_rest_of_the_language_works_on_a_large_process():
    as_expected(f"""{CHAIN}
claim ones:     P(all(v == 1 for v in Chain)) == p^29/2
claim highest:  sup(P(all(v == 1 for v in Chain))) == 1/2
claim level:    root(E(sum(Chain); p = t) - 15, t, .1, .9) == 1/2
claim surd:     P(product(Chain) == 1; p = sqrt(1/2)) == sqrt(1/2)^29/2
claim learnt:   posterior(p, product(Chain) == 1, beta(1, 1)) == 30/31
claim cut:      P(min(Chain) >= p) == p^29/2
claim mirrored: P(all(Coins[i] == Coins[41 - i] for i in {{1..20}})) == (p^2 + (1 - p)^2)^20
refute fair:    E(sum(Chain)) >= 15
""")


@pytest.mark.parametrize("relation", ["==", "!="])
def test_the_check_does_not_repeat_a_sum(monkeypatch, relation):
    calls, mean = [], Elimination.mean
    monkeypatch.setattr(Elimination, "mean", lambda *given: calls.append(1) or mean(*given))
    found = Judge().decide(statement(f"{CHAIN}claim it: E(sum(Chain); p = 1/2) {relation} 15"))
    assert (found.checked_by, len(calls)) == ("kernel", 1)


def test_a_claim_that_needs_every_path_says_why():
    assert result(f"{CHAIN}claim it: P(sorted(Coins) == Coins; p = 1/2) > 0").reason == (
        "too large, in P(sorted(Coins) == Coins): this needs about 10^11 states, since paths that "
        "sorted(Coins) == Coins can tell apart cannot be merged. Use fewer draws, or read less of them at once"
    )


def test_an_undefined_value_on_a_large_process_is_an_error():
    found = result(f"{CHAIN}claim it: E(1/sum(Chain)) > 0")
    assert (found.verdict, found.reason) == ("error", "a divisor is zero at p = 1/2, in E(1/sum(Chain))")


def test_one_value_is_set_from_a_large_domain():
    as_expected("""
parameter K in {0..1000000}
X ~ hypergeometric(1000000, K, 2)
claim it: E(X; K = 250000) == 1/2
""")


def test_the_kernel_computes_a_value_on_request():
    p = lp.parameter("p", "[0, 1]")
    X = lp.binomial(3, p)
    mean, tail = lp.value((lp.E(X), lp.P(X >= 3)), require_kernel=True)
    assert (str(mean), str(tail)) == ("3*p", "p**3")
    assert lp.value(lp.P(X >= 3 * p), require_kernel=True).subs("p", Fraction(1, 2)) == Fraction(1, 2)
    with pytest.raises(Undecided, match="its value is beyond the kernel: the kernel has no rule for integral"):
        lp.value(lp.integral(p, p, 0, 1), require_kernel=True)


def test_a_rule_on_two_counts_has_one_value_whoever_sums(monkeypatch):
    text = """
        parameter p in (0, 1)
        let ahead(x) = count(x, "w")^2 >= 9 + 4*count(x, "l")^2
        X ~ sequential({"w": p/2, "l": (1 - p)/2, "d": 1/2}, ahead, 12)
        show it: E(len(X); p = 3/5)"""
    merged = shown(text)
    monkeypatch.setattr("lpsym.engine.arguments.calculator._FEW_TO_MERGE", 5)
    calls, run = [], ForwardRecursion.run
    monkeypatch.setattr(ForwardRecursion, "run", lambda *given: calls.append(1) or run(*given))
    # A closed term keeps its value, so this one has another name.
    assert shown(text.replace("X", "Y")) == merged and calls


def test_a_long_table_is_read_by_the_engine_only_for_a_witness(monkeypatch):
    monkeypatch.setattr("lpsym.engine.arguments.long_samples._LONG_ROW", 100)
    rows = [[1 + t * (x % 3) for x in range(120)] for t in range(2)]
    X = lp.table(lp.parameter("row", range(2)), rows, denominator=[sum(row) for row in rows])
    true, false = (lp.check(lp.minimal_sufficient(lp.mod(X, modulus), X)).found for modulus in (3, 2))
    assert (true.verdict, true.checked_by, true.explanations[0].kind) == ("proved", "kernel", "factorisation")
    assert (false.verdict, false.checked_by, str(false.witness["other outcome"])) == ("refuted", "kernel", "2")
