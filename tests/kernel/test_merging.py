"""Variable elimination against the listing of all paths."""

import math
import random
from collections import Counter

from flint import fmpq
from kernel.forging import Attempt, as_term, refusals, successes
from support import statement

from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.argument import following
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import Beyond, Contradicted, MayBeUndefined, Undefined
from lpsym.kernel.formulas import Interval, Variable
from lpsym.kernel.scopes import Scope
from lpsym.kernel.values import NotKept
from lpsym.kernel.verdicts import scope_of
from lpsym.statements.certificate import Certificate

MODEL = """
parameter p in (0, 1)
A ~ binomial(2, 1/3)
B ~ uniform({0..A + 1})
C ~ {-1: 1/4, 1/2: 1/4, 2: 1/2}
Coins ~ iid(bernoulli(p), 3)
Dice ~ iid(uniform({0..2}), 3)
Tied ~ iid(bernoulli(A/2), 2)
Some ~ iid(bernoulli(1/4), A)
Lent ~ iid(A + C, 2)
Cells ~ multinomial(3, (1/2, 0, 1/3, 1/6))
Chosen ~ subsets((3, 0, 1, 1, 2), 3)
Order ~ permutations((0, 1, 1, 3))
let enough(x) = sum(v*len(x) for v in x) >= 4 or (len(x) > 1 and x[1] == 2)
Stopped ~ sequential(uniform({0..2}), enough, 3)
let next(x) = if len(x) > 0 and x[len(x)] == 1 then {0: 1/3, 2: 2/3} else bernoulli((1 + sum(x))/(2 + 2*len(x)))
Chain ~ sequential(next, (x) -> count(x, 0)/4, 4)
let move(s, y) = (s[1] + y, if y > 0 then max(s[2], s[1]/y) else s[2])
Walk ~ process((0, 0), (s) -> binomial(2, 1/(2 + s[1])), move, (s) -> s[1] >= 3, 3)
Child ~ sequential(bernoulli(1/2), (x) -> sum(x) > A, 3)
let walk(a, n) = process(a, (s) -> {0: p, 1: 0, 2: 1 - p}, (s, y) -> s + y/(4 - s), (s) -> s == 4, n)
Led ~ walk(A, 2)
Fixed ~ (walk(3/2, 3); p = 1/2)
Empty ~ iid(bernoulli(p), 0)
Truths ~ iid({true: 1/3, false: 2/3}, 3)
Arms ~ process("a", (s) -> {("a", 1): 1/2, ("b", s == "a"): 1/2}, (s, y) -> y[1], (s) -> 1/3, 3)
let OnA = tuple(y[2] for y in Arms if y[1] == "a")
let score(x) = sum(v - p for v in x)
let first(a, b) = a
let centred(x) = tuple(v - mean(x) for v in x)
"""
SAMPLES = [
    "Coins", "Dice", "Tied", "Some", "Lent", "Cells", "Chosen", "Order", "Stopped", "Chain", "Walk", "Child", "Led",
    "Fixed", "Empty", "Truths", "OnA",
]  # fmt: skip

NUMBERS = [
    "{n} + {n}", "{n} - {n}", "{n}*{n}", "{n}/{n}", "{n}^2", "{n}^0", "0*{n}", "-{n}", "abs({n})", "mod({n}, 2)",
    "floor({n}/2)", "if {c} then {n} else {n}", "{c}", "max({n}, {n})", "min({n}, {n}, {n})", "first({n}, {n})",
    "sum({t})", "mean({t})", "product({t})", "max({t})", "min({t})", "len({t})", "count({t}, {n})", "count({t}, 1)",
    "{t}[1]", "{t}[2]", "{t}[3]", "{t}[{n}]", "{s}[len({s})]", "sum({g})", "sum({g})", "product({g})", "max({g})",
    "mean({g})", "state(Walk)[2]", "state({t}, 0, (a, b) -> 2*a + b)", "E({n})", "p*{k}", "{{0: 5, 1: 7, 2: 1}}[{n}]",
    "state(Led)", "(score({t}); p = 1/4)", "E({n} | len({s}) + A)", "sum(P(sum({s}) >= j) for j in {{0..2}})",
]  # fmt: skip
CONDITIONS = [
    "{n} == {n}", "{n} < {n}", "{n} >= {n}", "{n} != {n}", "{c} and {c}", "{c} or {c}", "not {c}", "{n} in {t}",
    "{n} in {{0, 2}}", "{t} == {t}", "{t} != (1, 0, 1)", "all({h})", "any({h})", "stops({s})",
]  # fmt: skip
TUPLES = ["{s}", "{s}", "{s}", "{s}", "sorted({t})", "tuple({g})", "({n}, {n}, {n})", "centred({t})"]


def expression(chance, kind, depth, samples, names=()):
    """A number (n), a condition (c), a tuple (t), or a comprehension of numbers (g) or of conditions (h)."""
    if kind == "s" or (kind == "t" and depth <= 0):
        return chance.choice(samples)
    if kind == "k" or (kind == "n" and depth <= 0):
        return chance.choice(["0", "1", "2", "A", "B", "C", f"sum({chance.choice(samples)})", *names, *names, *names])
    if kind in "gh":
        name, sample, loops = f"v{len(names)}", chance.choice(samples), ""
        for _ in range(chance.choice([1, 1, 1, 2])):
            name = f"v{len(names)}"
            if chance.random() < 0.3:
                loops += f" for {name} in {{1..len({sample}) - 1}}"
                names = (*names, f"{sample}[{name} + {chance.choice('01')}]")
            else:
                loops += f" for {name} in {expression(chance, 't', depth - 2, samples, names)}"
                names = (*names, name)
            loops += f" if {expression(chance, 'c', 0, samples, names)}" * (chance.random() < 0.3)
        return expression(chance, "n" if kind == "g" else "c", depth - 1, samples, names) + loops

    class Parts(dict):
        def __missing__(self, key):
            return expression(chance, key, depth - 1, samples, names)

    forms = {"n": NUMBERS, "c": CONDITIONS if depth > 0 else CONDITIONS[:4], "t": TUPLES}[kind]
    return f"({chance.choice(forms).format_map(Parts())})"


class Planned(Search):
    def __init__(self, hint):
        super().__init__([], math.inf)
        self.hint = hint

    def offers(self, question):
        return iter([self.hint]) if question.rule == "draws" else super().offers(question)


def value(claim, hint, p):
    scope = Scope((name, p) for name in claim.term.reads)
    scope.context = scope_of(claim, claim.term).context
    with following(Planned(hint)):
        return scope.value(claim.term)


def compared(text, p):
    """What became of each way of merging: none gives another value than the listing, or one where that has none."""
    claim = read_claim(Certificate(statement(f"{MODEL}show it: {text}"), "proved").fields())
    try:
        listed = value(claim, {"path": True}, p)
    except Undefined:
        listed = None
    except Beyond:
        return
    for hint in ({}, {"apart": 2, "as_read": True}, {"counts": True}):
        try:
            merged = value(claim, {"merge": True, **hint}, p)
        except (Beyond, Undefined):
            yield "undefined" if listed is None else "declined counts" if "counts" in hint else "declined"
        else:
            assert merged == listed, (text, hint)
            yield "equal"


def random_quantity(seed):
    chance = random.Random(seed)
    samples = chance.sample(SAMPLES, chance.choice([1, 1, 2]))
    parts = {kind: expression(chance, kind, chance.choice([2, 2, 3]), samples) for kind in "nc"}
    return chance.choice(["E({n})", "E({n})", "P({c})", "Var({n})", "E({n} | {c})"]).format_map(parts)


def outcomes_of(seeds):
    symbol = Variable("p", Interval(0, 1)).value
    return Counter(x for seed in seeds for x in compared(random_quantity(seed), fmpq(1, 3) if seed % 4 else symbol))


def test_merging_agrees_with_the_listing_on_random_expressions():
    found = outcomes_of(range(60))
    assert found["equal"] > 75
    assert found["declined"] < found["equal"] / 20


@successes(
    Attempt("P(all(v == 1 for v in X)) == p^3", draws={"merge": True}),
    Attempt("E(max(X) + B) == 1 - (1 - p)^3 + 2*p", draws={"merge": True, "counts": True}),
    Attempt("E(X[3]*X[1] + X[2]) == p^2 + p", draws={"merge": True, "as_read": True, "apart": 1}),
    Attempt("E(if B > 0 then B/B else 1) == 1", draws={"merge": True}),
    Attempt("P(if sum(X) == 3 then sum(1/v for v in X) == 3 else false) == p^3", draws={"merge": True}),
    Attempt("E(if X[3] > 1 then 1/X[1] + 1/X[2] else 0) == 0", draws={"merge": True}),
    Attempt("all(P(B >= k; p = 1/2) == (4, 3, 1, 0)[k + 1]/4 for k in {0..3})", draws={"tails": True}),
)
def test_a_plan_is_accepted(attempt):
    attempt.assert_accepted()


@refusals(
    {
        NotKept("path"): [Attempt("E(X[1]) == p", draws={"merge": True, "counts": True})],
        Beyond("the kernel merges states only where all outcomes are listed"): [
            Attempt("P(N == 0) == exp(-1)", draws={"merge": True, "listed": 2})
        ],
        Beyond("the kernel lists tails only for rational values with rational probabilities"): [
            Attempt("all(P(N >= k) > 0 for k in {0..1})", draws={"tails": True, "listed": 2})
        ],
        Contradicted("the claim is false at an allowed value"): [
            Attempt("P(all(v == 1 for v in X)) == p^2", draws={"merge": True})
        ],
        MayBeUndefined("a divisor is zero"): [
            Attempt("E(1/B - 1/B) == 0", draws={"merge": True}),
            Attempt("E(0*(1/X[2]) + B) == 2*p", draws={"merge": True, "apart": 1}),
            Attempt("E((1/B, 2)[2]) == 2", draws={"merge": True}),
            Attempt("E(len(tuple(1/v for v in X))) == 3", draws={"merge": True}),
            Attempt("E(second(1/B, 2)) == 2", "let second(a, b) = b", draws={"merge": True}),
            Attempt("P(any(1/(1 - v) > 0 for v in X)) >= 0", draws={"merge": True, "counts": True}),
            Attempt(
                "E(len(W)) == 2",
                "W ~ process((0, 0), (s) -> bernoulli(p), (s, v) -> (s[1], 1/v), (s) -> false, 2)",
                draws={"merge": True},
            ),
        ],
    }
)
def test_a_wrong_plan_is_refused(attempt, error):
    attempt.assert_refused(error)


S, FAIR, OLD, NEW = ["name", "S"], ["bernoulli", "1/2"], ["local", "old"], ["local", "new"]


def about_s(quantity, law, **plan):
    return as_term([">", ["E", quantity], "0"], ["random", "Coin", FAIR], ["random", "S", law], draws=plan)


def merged(law, quantity="len(S)"):
    return Attempt(f"E({quantity}) > 0", f"S ~ {law}", draws={"merge": True})


@refusals(
    {
        Undefined("there is nothing to draw from"): [merged("subsets({1, 2}, 3)", "S[1] + 1")],
        Undefined("the probabilities of a multinomial distribution must be a tuple"): [
            merged("multinomial(2, {1/3, 2/3})")
        ],
        MayBeUndefined("a tuple is too short for an index"): [merged("subsets({1..3}, 2)", "S[3]")],
        MayBeUndefined("a divisor is zero"): [
            Attempt("all(P(1/B >= k; p = 1/2) > 0 for k in {0..1})", draws={"tails": True, "merge": True})
        ],
        MayBeUndefined("one branch is a distribution and the other is not"): [
            about_s(S, ["if", ["==", ["name", "Coin"], "1"], "1", FAIR], merge=True)
        ],
        NotKept("path"): [
            about_s(["state", S, "0", ["function", OLD, NEW, NEW]], ["iid", FAIR, "2"], merge=True, counts=True)
        ],
    }
)
def test_a_draw_that_cannot_be_merged(attempt, error):
    attempt.assert_refused(error)
