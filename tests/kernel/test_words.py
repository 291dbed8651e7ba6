"""A true and a false claim for each word that the kernel knows. The false one cannot be passed off as proved."""

import pytest
from kernel.forging import text_of
from support import result

from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.errors import Contradicted
from lpsym.kernel.terms import WORDS
from lpsym.kernel.verdicts import verify
from lpsym.statements.packed_rows import WORTH_PACKING


def long_table(size):
    header = "  ".join(map(str, range(size)))
    return f"table\n    t  {header}\n    0  .50  .50{'  .00' * (size - 2)}\n    1  .75  .25{'  .00' * (size - 2)}"


VALUES = {
    "true": ("true + 1", "2", "1"),
    "false": ("false + 1", "1", "2"),
    "Cov": ("Cov(X[1], sum(X))", "p*(1 - p)", "0"),
    "conditional": ("E(E(X[1] | sum(X))^2)", "p*(1 + 2*p)/3", "p"),
    "outcomes": ("len(seen)", "2", "1"),
    "always": ("always(p < 1) + always(p < 1/2)", "1", "2"),
    "pi": ("floor(100*pi)", "314", "315"),
    "oo": ("min(oo, 3)", "3", "4"),
    "label": ('count(("a", "b", "a"), "a")', "2", "3"),
    "negative": ("-c + 1", "1 - c", "1 + c"),
    "abs": ("abs(c - 1)", "1 - c", "c - 1"),
    "floor": ("floor(-1/2)", "-1", "0"),
    "ceil": ("ceil(sqrt(2))", "2", "1"),
    "factorial": ("factorial(4)", "24", "12"),
    "Gamma": ("Gamma(4)", "6", "24"),
    "cdf": ("cdf(Coin, 0)", "1/2", "0"),
    "quantile": ("quantile(Coin, 1/2)", "0", "1"),
    "gamma": ("floor(100*cdf(gamma(1, 2), 1))", "86", "39"),
    "chi_squared": ("floor(100*cdf(chi_squared(2), 2))", "63", "86"),
    "student_t": ("floor(100*cdf(student_t(1), 2))", "85", "97"),
    "fisher_f": ("floor(100*cdf(fisher_f(2, 4), 1))", "55", "44"),
    "beta_binomial": ("cdf(beta_binomial(2, 1, 2), 0)", "1/2", "1/6"),
    "sqrt": ("sqrt(x^2)", "abs(x)", "x"),
    "exp": ("exp(c)*exp(1 - c)", "exp(1)", "1"),
    "log": ("floor(100*log(2))", "69", "70"),
    "Phi": ("Phi(1) + Phi(-1)", "1", "0"),
    "len": ("len({1, 2, 1})", "2", "3"),
    "sum": ("sum(k for k in {1..4})", "10", "6"),
    "product": ("product((2, 3, 4))", "24", "9"),
    "mean": ("mean((1, 2, 6))", "3", "2"),
    "sorted": ("sorted((3, 1, 2))", "(1, 2, 3)", "(3, 2, 1)"),
    "tuple": ("tuple(k^2 for k in (2, 1))", "(4, 1)", "(1, 4)"),
    "each": ("sum(j*k for j in {1, 2} for k in {1..j} if k < 2)", "3", "7"),
    "+": ("c + c + 1", "2*c + 1", "2*c"),
    "*": ("(1 + c)*(1 - c)", "1 - c^2", "1 + c^2"),
    "/": ("c/(2*c)", "1/2", "2"),
    "^": ("0^0 + 4^(-1/2)", "3/2", "1/2"),
    "index": ("(4, 5, 6)[2]", "5", "6"),
    "range": ("len({2..4})", "3", "2"),
    "state": ("state((1, 2, 3), 4, (s, y) -> 2*s + y)", "43", "49"),
    "mod": ("mod(-1/2, 3)", "5/2", "-1/2"),
    "choose": ("choose(5, 2) + choose(2, 5)", "10", "20"),
    "count": ("E(count(X, 0))", "3 - 3*p", "3*p"),
    "if": ("(if c < 1/2 then 1 - c else c)", "1/2 + abs(c - 1/2)", "c"),
    "min": ("min(c, 2*c)", "c", "2*c"),
    "max": ("E(max(X))", "1 - (1 - p)^3", "p^3"),
    "lookup": ("{1: 5, 2: 6}[2]", "6", "5"),
    "entries": ("(1, (2, 3))", "(1, (2, 3))", "(1, 2, 3)"),
    "set": ("{1, 2}", "{2, 1}", "{1, 3}"),
    "at": ("(E(B); p = 1/4)", "1/2", "2*p"),
    "function": ("risk(B, (a) -> a^2)", "2*p + 2*p^2", "4*p^2"),
    "call": ("loss(1)", "(1 - p)^2", "p^2"),
    "root": ("root(s^2 - 2, s, -2, -1)", "-sqrt(2)", "sqrt(2)"),
    "diff": ("diff(c^3, c)", "3*c^2", "c^2"),
    "stops": ("P(stops(Early))", "1", "p"),
    "P": ("P(B == 2 | B > 0)", "p/(2 - p)", "p^2"),
    "E": ("E(B^2)", "2*p + 2*p^2", "4*p^2"),
    "Var": ("Var(B)", "2*p*(1 - p)", "p*(1 - p)"),
    "risk": ("risk(B/2, loss)", "p*(1 - p)/2", "p*(1 - p)"),
    "sup": ("sup(p*(1 - p) | p < 1/3)", "2/9", "1/4"),
    "argmax": ("argmax(P(B == 1), p)", "1/2", "1/3"),
    "argmin": ("argmin((p - 1/3)^2, p | p >= 1/2)", "1/2", "1/3"),
    "inf": ("inf(1/p)", "1", "0"),
    "beta": ("posterior(p, B == 2, beta(1, 1))", "3/4", "1"),
    "posterior": ("posterior(t, T == 1, {0: 1/2, 1: 1/2})", "3/4", "1/2"),
    "fisher_information": ("fisher_information(B; p = 1/2)", "8", "4"),
    "jeffreys": ("posterior(p, B == 2, jeffreys(B))", "5/6", "3/4"),
    "marginal": ("marginal(B == 1, beta(1, 1))", "1/3", "1/2"),
    "deficiency": ("deficiency(Coin, T)", "1/4", "1/2"),
    "minimax_risk": ("minimax_risk(T, wrong, {0, 1})", "1/4", "1/2"),
    "rao_blackwell": ("Var(rao_blackwell(X[1], sum(X)))", "p*(1 - p)/3", "p*(1 - p)"),
    "averaged_rule": ("E(averaged_rule(B, B, 0, B))", "p", "2*p"),
    "unbiased_estimator": ("E(unbiased_estimator(p^2, B) | B == 1)", "0", "1/4"),
    "bayes_rule": ("E(bayes_rule(B, loss, beta(1, 1), reals))", "(1 + 2*p)/4", "p"),
}
"""An expression, its value, and another value."""

DISTRIBUTIONS = {
    "bernoulli": ("bernoulli(p)", "1", "p", "1 - p"),
    "binomial": ("binomial(3, p)", "1", "3*p*(1 - p)^2", "p*(1 - p)^2"),
    "uniform": ("uniform({1..4})", "4", "1/4", "1/3"),
    "geometric": ("geometric(p)", "1", "p*(1 - p)", "p"),
    "poisson": ("poisson(2)", "3", "4/3*exp(-2)", "8/3*exp(-2)"),
    "negative_binomial": ("negative_binomial(2, p)", "1", "2*p^2*(1 - p)", "2*p*(1 - p)^2"),
    "hypergeometric": ("hypergeometric(5, 2, 3)", "1", "3/5", "3/10"),
    "multinomial": ("multinomial(2, (1/2, 1/3, 1/6))", "(1, 1, 0)", "1/3", "1/6"),
    "subsets": ("subsets({3, 2, 1}, 2)", "(1, 3)", "1/3", "1/6"),
    "iid": ("iid(Coin, 2)", "(1, 1)", "1/4", "1/2"),
    "permutations": ("permutations({1, 2, 3})", "(2, 1, 3)", "1/6", "1/3"),
    "process": ("process(1, (s) -> bernoulli(p/s), (s, y) -> s + y, (s) -> s == 3, 3)", "(1, 1)", "p^2/2", "p^2"),
    "sequential": ("sequential(bernoulli(p), (s) -> sum(s) == 1, 3)", "(0, 1)", "p*(1 - p)", "p"),
    "mixture": ("mixture((1/3, B), (2/3, Coin))", "(2, 1)", "1/3", "p/3"),
    "given": ("given(B, B < 2)", "0", "(1 - p)/(1 + p)", "(1 - p)^2"),
    "open": ('{"x": p/2, ...}', '"x"', "p/2", "1"),
    "table": ("table\n    t  0  1\n    0  1/2  1/2\n    1  1/4  3/4", "1", "1/2 + t/4", "1/2"),
    "row": ("table\n    t  0  1\n    0  c  (1-c)\n    1  0  1", "0", "c*(1 - t)", "c"),
    "packed_row": (long_table(WORTH_PACKING), "1", "1/(2 + 2*t)", "1/2"),
}
"""A distribution, an outcome, its probability, and another number."""

CONDITIONS = {
    "reals": ("x in reals", "not x in reals"),
    "not": ("not c == 0", "not u == 0"),
    "all": ("all(k > 0 for k in {1..n})", "all(k < 3 for k in {1..n})"),
    "any": ("any(k == 1 for k in {1..n})", "any(k == 2 for k in {1..n})"),
    "and": ("c > 0 and c < 1", "u >= 0 and u < 1"),
    "or": ("c <= 1/2 or c > 1/2", "c < 1/2 or c > 1/2"),
    "==": ("(x + 1)^2 == x^2 + 2*x + 1", "x^2 == x"),
    "!=": ("x^2 != -1", "x^2 != 2"),
    "<": ("c^2 < c", "u^2 < u"),
    "<=": ("c*(1 - c) <= 1/4", "c*(1 - c) <= 1/5"),
    ">": ("x^2 + 1 > x", "x^2 > 0"),
    ">=": ("x^2 + y^2 >= 2*x*y", "x^2 + y^2 >= 3*x*y"),
    "~=": ("1/8 ~= .13", "1/8 ~= .126"),
    "in": ("n in {1, 2, 3}", "n in {1, 3}"),
    "interval": ("u in [0, 1]", "u in [0, 1)"),
    "normal": ("P(Wide <= 3) == Phi(1)", "P(Wide <= 3) == Phi(1/2)"),
    "exponential": ("P(Wait > 1) == exp(-2)", "P(Wait > 1) == exp(-1/2)"),
    "Ev": ("Ev(B, 1) == Ev(X, (0, 1, 0)) where p == 1/2", "Ev(B, 1) == Ev(B, 2)"),
    "same_evidence": ("Ev(B, 1) == Ev(G, 1)", "Ev(B, 1) == Ev(G, 1) by sufficiency"),
    "derivation": ("derive it:\n    c^2\n    < c\n    < 1", "derive it:\n    c^2\n    < c\n    < 1/2"),
    "evidence_step": tuple(
        f"derive it:\n    Ev((B, Coin), (1, 0))\n    = Ev(B, 1) by {principle}"
        for principle in ("weak_conditionality", "durbin_conditionality")
    ),
    "citation": ("c^2 < 1 using square", "c^2 < 1/2 using square"),
    "proportional": ("proportional(P(B == 1), P(G == 1))", "proportional(P(B == 1), -P(G == 1))"),
    "ancillary": ("ancillary(mod(B + Coin, 2))", "ancillary(B + Coin)"),
    "maximal_ancillary": ("maximal_ancillary(Coin, (Coin, T))", "maximal_ancillary(0, (Coin, T))"),
    "complete": ("complete(B)", "complete(X)"),
    "sufficient": ("sufficient(sum(X), X)", "sufficient(X[1], X)"),
    "minimal_sufficient": ("minimal_sufficient(sum(X), X)", "minimal_sufficient((X[1], sum(X)), X)"),
    "independent": ("independent(X[1], X[2])", "independent(X[1], sum(X))"),
    "umvue": ("umvue(mean(X), X)", "umvue(X[1], X)"),
    "more_informative": ("more_informative(B, B > 0)", "more_informative(B > 0, B)"),
    "equivalent_censoring": ("equivalent_censoring(B, B > 0, B, B == 0)", "equivalent_censoring(B, B > 0, B, B == 1)"),
    "noninformative_censoring": (
        "noninformative_censoring(B*Coin, 2, B, Coin)",
        "noninformative_censoring(B*Coin, 0, B, Coin)",
    ),
    "likelihood_consistent": ("likelihood_consistent(B, B, sum(Two), Two)", "likelihood_consistent(B, B, Two[1], Two)"),
    "dominates": ("dominates(mean(X), X[1], loss)", "dominates(X[2], X[1], loss)"),
    "averaging_dominates": (
        "averaging_dominates(B/2, B, Two[1], Two, loss)",
        "averaging_dominates(B/2, B, mean(Two), Two, loss)",
    ),
    "admissible": ("admissible(T, T, wrong, {0, 1})", "admissible(1 - T, T, wrong, {0, 1})"),
    "minimax": ("minimax(T, T, wrong, {0, 1})", "minimax(0, T, wrong, {0, 1})"),
    "estimable": ("estimable(p^2, B)", "estimable(p^3, B)"),
    "conservatively_estimable": (
        "conservatively_estimable(p^3, B, [0, 1])",
        "conservatively_estimable(p, B, [0, 1/2])",
    ),
    "most_powerful": ("most_powerful(B == 2, B, p <= 1/2, p > 1/2)", "most_powerful(B == 0, B, p <= 1/2, p > 1/2)"),
}
"""A true claim and a false one."""

MODEL = """
Two ~ iid(bernoulli(p), 2)
Early ~ sequential(bernoulli(p), (s) -> s[1] == 1, 2)
Wide ~ normal(1, 4)
Wait ~ exponential(2)
outcome seen of Two
cite square "a textbook": c^2 < c
"""
CLAIMS = {
    **{word: (MODEL, *(f"{term} == {value}" for value in values)) for word, (term, *values) in VALUES.items()},
    **{
        word: (f"S ~ {law}", *(f"P(S == {outcome}) == {chance}" for chance in chances))
        for word, (law, outcome, *chances) in DISTRIBUTIONS.items()
    },
    **{word: (MODEL, *claims) for word, claims in CONDITIONS.items()},
}


def test_no_word_is_left_out():
    # The words of general statements have a counterexample for a witness, and are tested in test_forged_instances.py.
    # A principle has no value, and is tested in test_forged_principles.py.
    assert CLAIMS.keys() == WORDS.keys() - {"arbitrary", "arbitrary_value", "shape", "by", "principle"}


def checked_fields(word, claim, verdict):
    found = result(text_of(claim, CLAIMS[word][0]))
    assert (found.verdict, found.checked_by) == (verdict, "kernel"), found.reason
    fields = found.certificate.fields()
    assert word in read_claim(fields).model.words
    return fields


@pytest.mark.parametrize("word", CLAIMS)
def test_a_true_claim(word):
    checked_fields(word, CLAIMS[word][1], "proved")


@pytest.mark.parametrize("word", CLAIMS)
def test_a_false_claim(word):
    fields = checked_fields(word, CLAIMS[word][2], "refuted")
    # With the witness as its row, the claim has no other case that the argument would have to cover.
    reversed_ = fields | {"verdict": "proved", "step": None, "witness": {}, "row": fields["witness"]}
    with pytest.raises(Contradicted, match=r"^the claim is false at an allowed value$"):
        verify(read_claim(reversed_), read_argument(reversed_))
