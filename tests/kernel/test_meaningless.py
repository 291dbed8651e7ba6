"""Statements that have no meaning, or none that the kernel knows. No certificate proves them."""

from kernel.forging import Attempt, as_term, refusals, successes

from lpsym.kernel import limits
from lpsym.kernel.errors import Beyond, TooLarge, Undefined

TRANSCENDENTAL = """
let chance = if t == 0 then 1/2 else exp(-p)
S ~ bernoulli(chance)
R ~ bernoulli(chance/2)
"""
COIN, PARAMETER = ["random", "Coin", ["bernoulli", "1/2"]], ["parameter", "t", ["set", "0", "1"]]


def at_each_toss(condition):
    return as_term(["==", ["P", condition], "1"], PARAMETER, COIN)


def drawn(distribution, model=""):
    return Attempt("P(S == 1) >= 0", f"{model}\nS ~ {distribution}")


def table(*rows, parameter="t"):
    return drawn(f"table\n    {parameter}  0  1\n" + "".join(f"    {row}\n" for row in rows))


def stated_table(*rows):
    distribution = ["table", ["name", "t"], ["entries", "0", "1"], *rows]
    chance = ["P", ["==", ["name", "S"], "1"]]
    return as_term([">=", chance, "0"], ["parameter", "t", ["set", "0"]], ["random", "S", distribution])


@refusals(
    {
        Undefined("a divisor is zero"): ["1/0 == 1", "1/u > 0", "mod(1, 0) == 0", "0^-1 == 0", "c > 0 where c/u > 0"],
        Undefined("a negative number has no square root"): ["sqrt(-1) > 0", "sqrt(c - 1/2) >= 0"],
        Undefined("only a positive number has a logarithm"): ["log(u) <= 0"],
        Undefined("a number is not whole, or is too small"): [
            "factorial(1/2) > 0",
            "factorial(-1) > 0",
            "(1, 2)[0] == 2",
        ],
        Undefined("a set has no order"): ["{1, 2}[1] == 1"],
        Undefined("a tuple of length 2 has no entry 3"): ["(1, 2)[3] == 1"],
        Undefined("there is no least or greatest of no numbers"): ["max(k for k in {1} if k > 1) == 0"],
        Undefined("stops needs the draws of a sequential experiment"): ["P(stops(B)) == 1"],
        Undefined("a lookup table has no entry for a key, or two different ones"): [
            "{1: 2}[3] == 2",
            "{n: 2, 1: 3}[1] >= 2",
        ],
        Undefined("something else stands where a finite number is needed"): ['"a" + 1 == 1', "oo - oo == 0"],
        Undefined("something else stands where a condition is needed"): [as_term(["not", "0"])],
        Undefined("something else stands where a tuple or a finite set is needed"): ["len(1) == 1"],
        Undefined("something else stands where a number, a label or a tuple is needed"): ["len({{1}}) == 1"],
        Undefined("a set is compared with something else"): ["{1} != 1", "1 != {1}"],
        Undefined("the conditions leave no value"): ["c < 0 where c > 1", "1 < 0 where c > 1", "sup(p | p > 1) == 0"],
        Undefined("the domain of s is neither an interval nor a set"): [
            as_term(["<", ["name", "s"], "0"], ["constant", "s", "1"])
        ],
        Undefined("c is set to a value outside its domain"): ["(c; c = 2) == 2", '(c; c = "a") == "a"'],
        Undefined("a derivative needs n to range over an interval"): ["diff(n, n) == 1"],
        Undefined("the derivative is undefined"): [
            "(diff(abs(x), x); x = 0) == 1",
            Attempt("diff(s, s) == 1", "constant s in [1, 1]"),
        ],
        Undefined("a root needs an interval whose low end is below its high end"): ["root(s - 1, s, 1, 1) == 1"],
        Undefined("there is no root in the interval, or more than one"): [
            "root(s^2 - 1, s, -2, 2) == -1",
            "root(s - 3, s, 0, 2) == 3",
            "root(0*s, s, 0, 2) >= 0",
        ],
        Beyond("the quantity jumps, or has no value next to the point"): [
            "(diff(if u > 0 then 1 else 0, u); u = 0) == 0"
        ],
        Beyond("the quantity is not plainly smooth"): ["(diff(sqrt(u), u); u = 0) > 0"],
        Beyond("the kernel bounds only finite quantities"): ["sup(if p > 0 then oo else 0) == oo"],
        Beyond("the kernel takes a negative number only to a power that is plainly whole"): ["(-8)^(1/3) == -2"],
        Beyond("a whole number is needed where a formula stands"): ["factorial(c) > 0"],
        Beyond("the kernel compares neither intervals nor lookup tables"): ["[0, 1] == [0, 1]", "{1: 2} != 1"],
        Beyond("the kernel has no rule for integral"): ["integral(s, s, 0, 1) == 1/2"],
        Beyond("the kernel gives bernoulli no value of its own"): [as_term(["==", ["bernoulli", "1"], "1"])],
    }
)
def test_an_expression_without_a_value(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Undefined("a probability is outside [0, 1]"): [drawn("bernoulli(-c)"), drawn("binomial(2, 1 + c)")],
        Undefined("a probability is negative"): [
            drawn("{0: 1 + c, 1: -c}"),
            drawn("{1: 1 + c, ...}"),
            drawn("mixture((1 + c, B), (-c, B))"),
        ],
        Undefined("the probabilities do not sum to 1"): [
            drawn("{0: c, 1: c}"),
            drawn("multinomial(2, (1/2, 1/3))"),
            stated_table(["packed_row", "1,2", "0", "4"]),
            stated_table(["row", "0", "1", "1"]),
        ],
        Undefined("the probabilities of a multinomial distribution must be a tuple"): [
            drawn("multinomial(2, {1/3, 2/3})")
        ],
        Undefined("there is nothing to draw from"): [drawn("uniform({1..0})"), drawn("subsets({1, 2}, 3)")],
        Undefined("a hypergeometric distribution marks or draws more than its population"): [
            drawn("hypergeometric(2, 3, 1)"),
            drawn("hypergeometric(2, 1, 3)"),
        ],
        Undefined("the mean of a Poisson count is negative"): [drawn("poisson(-1)")],
        Undefined("a negative binomial count needs a positive number of successes, and a positive chance"): [
            drawn("negative_binomial(0, 1/2)"),
            drawn("geometric(u)"),
        ],
        Undefined("the rate of an exponential distribution is not positive"): [drawn("exponential(0)")],
        Undefined("a table has a row for a value that its parameter cannot take"): [
            stated_table(["row", "0", "1", "0"], ["row", "1", "1", "0"]),
            as_term(
                [">=", ["E", ["name", "S"]], "0"],
                ["parameter", "t", ["interval", "[]", "0", "0"]],
                ["random", "S", ["table", ["name", "t"], ["entries", "0"], ["row", "0", "1"]]],
            ),
        ],
        Undefined("a table has no row for a value, or two"): [
            table("0  1/2  1/2"),
            stated_table(["row", "0", "1", "0"], ["row", "0", "0", "1"]),
        ],
        Undefined("a row of a table has the wrong number of entries"): [stated_table(["row", "0", "1"])],
        Undefined("a condition has probability zero"): ["P(B == 1 | B > 2) == 0", drawn("given(B, B > 2)")],
        Undefined("a divisor is zero"): ["E(1/B) > 0"],
        Beyond("a packed row has an empty cell, or a number that starts with 0"): [
            stated_table(["packed_row", "1,,1", "0", "2"])
        ],
        Beyond("the kernel has no uniform distribution on a point"): [drawn("uniform([1, 1])")],
        Beyond("the kernel's normal distribution needs a positive variance"): [drawn("normal(1, 0)")],
        Beyond("the kernel needs a finite chain for sampling without a horizon"): [
            drawn("sequential(bernoulli(p), (s) -> sum(s) == 1)")
        ],
        Beyond("the answer depends on the outcomes that an open experiment does not list"): ['P(Open == "y") == 0'],
        Beyond("setting p here would not draw again"): ["E((B; p = 1/2)) == 1"],
        Beyond("setting c here would not draw again"): [
            Attempt("E((S; c = 1/2)) > 0", "S ~ bernoulli(c)"),
            Attempt("E((S; c = 1/2)) > 0 where p < c", "S ~ bernoulli(sup(p))"),
        ],
    }
)
def test_a_distribution_that_is_none(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Undefined("a statistic involves a parameter"): ["ancillary(B - 2*p)", "dominates(p, B/2, loss)"],
        Undefined("a statistic is not a function of the experiment's outcome"): ["sufficient(B, B > 0)"],
        Undefined("a conditional expectation involves the parameter"): ["E(rao_blackwell(B, Coin)) > 0"],
        Undefined("a report cannot have the value that is given for it"): [
            "noninformative_censoring(B + Coin, 4, B, Coin)"
        ],
        Undefined("a rule takes a value outside the actions"): [
            "admissible(2*T, T, wrong, {0, 1})",
            'admissible("a", T, wrong, [0, 1])',
        ],
        Beyond("the kernel needs all outcomes listed for this"): [
            Attempt("minimal_sufficient(G, G)", exponential_family={})
        ],
        Beyond("the statistic may merge outcomes that are not listed"): [
            Attempt("sufficient(G > 0, G)", exponential_family={}),
            Attempt("sufficient(G, (G, Coin))", exponential_family={}),
        ],
        Beyond("a statistic reads an unlisted outcome that the experiment does not report"): ["sufficient(G, G > 0)"],
        Beyond("an outcome is a function of outcomes that are not listed"): [
            Attempt("sufficient(2*G, G)", exponential_family={}),
            "ancillary(Z)",
        ],
        Beyond("the outcomes, or the rule that stops the draws, move with a parameter"): [
            Attempt("sufficient(1, S)", "S ~ {p: 1}"),
            Attempt("sufficient(sum(S), S)", "S ~ sequential(bernoulli(1/2), (s) -> p, 2)", draws={}),
        ],
        Beyond("the kernel rules out a linear relation only among rational functions of the parameters"): [
            "not proportional(log(p^2), log(p))",
            "not proportional(0, log(p^2) - 2*log(p))",
            Attempt("complete(S)", TRANSCENDENTAL),
            Attempt("umvue(S, S)", TRANSCENDENTAL),
            Attempt(
                "Ev(S, 1) == Ev(R, 1) by conditionality",
                TRANSCENDENTAL,
                chain={"outcomes": "all", "steps": [{"by": "conditionality", "to": "right"}]},
            ),
            Attempt("likelihood_consistent(0, S, 1, R)", TRANSCENDENTAL),
            Attempt("not minimal_sufficient(1, S)", TRANSCENDENTAL),
            Attempt("Ev(S, 1) == Ev(R, 1) by sufficiency", TRANSCENDENTAL, {"verdict": "refuted"}, chain={}),
        ],
        Beyond("the kernel needs a loss that is not random, and a set or an interval of actions"): [
            "admissible(T, T, (a) -> a != Coin, {0, 1})",
            "E(bayes_rule(T, wrong, {0: 1}, {T})) >= 0",
            "admissible(T, T, wrong, (0, 1, 2))",
        ],
        Beyond("the kernel needs a loss that is not random"): ["averaging_dominates(T, T, T, T, (a) -> a != Coin)"],
        Beyond("the loss is undefined at an action that may never be taken"): ["admissible(T, T, (a) -> 1/a, {0, 1})"],
        Beyond("the target of an estimator is random"): [
            at_each_toss(["estimable", ["name", "Coin"], ["name", "Coin"]])
        ],
        Beyond("the kernel needs a range to be a closed interval or a single value"): [
            "estimable(t, T, [0, 1))",
            "estimable(t, T, {0, 1})",
        ],
    }
)
def test_a_notion_that_does_not_apply(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        Undefined("something else stands where a prior is needed"): ["posterior(p, B == 1, 1) > 0"],
        Undefined("a key of a prior does not have one value for each parameter"): [
            "posterior(p*t, B == 1, {(1/2, 1, 1): 1}) > 0"
        ],
        Undefined("a prior has a negative weight"): ["posterior(t, T == 1, {0: -1, 1: 2}) > 0"],
        Undefined("p is set to a value outside its domain"): ["posterior(p, B == 1, {1: 1/2, 1/2: 1/2}) > 0"],
        Undefined("a prior gives no mass to the allowed values"): ["posterior(t, T == 1, {0: 1}) == 0 where t > 0"],
        Undefined("the data have probability zero under the prior"): ["posterior(p, B == 3, beta(1, 1)) > 0"],
        Undefined("a marginal probability needs a prior with mass 1 on the allowed values"): [
            "marginal(T == 1, {0: 1, 1: 1}) > 0 where t > 0",
            "marginal(T == 1, {0: 1/2, 1: 1/2}) > 0 where t > 0",
            "marginal(B == 1, beta(0, 0)) > 0",
        ],
        Beyond("a prior involves a parameter, or a condition ties its parameter to another"): [
            "posterior(t, T == 1, {0: t, 1: 1}) > 0",
            at_each_toss([">=", ["posterior", ["name", "t"], ["true"], ["lookup", ["name", "Coin"], "1"]], "0"]),
            "posterior(t, T == 1, {0: 1/2, 1: 1/2}) > 0 where t < p",
        ],
        Beyond("Jeffreys's prior is for other parameters than those of the data"): [
            Attempt("posterior(p, B == 2, (jeffreys(Other); q = 1/2)) == 3/4", "Other ~ binomial(3, q)")
        ],
        Beyond("the kernel's priors are finite, beta or gamma"): ["posterior(p, B == 1, uniform([0, 1])) == 1/2"],
        Beyond("a function is not conjugate to a beta prior"): ["posterior(exp(p), B == 1, beta(1, 1)) > 0"],
        Beyond("an integral diverges in both directions"): ["posterior(2*p - 1, B >= 0, beta(0, 0)) == 0"],
        Beyond("an integral against an improper prior diverges"): [
            "posterior(p, B == 0, beta(0, 0)) == 0",
            "E(bayes_rule(B, loss, beta(0, 0), reals)) == p",
        ],
        Beyond("a quantity is undefined at a value that the data may rule out"): [
            "posterior(1/t, T == 1, {0: 1/2, 1: 1/2}) > 0"
        ],
    }
)
def test_a_prior_that_is_none(attempt, error):
    attempt.assert_refused(error)


def past(limit):
    return TooLarge(f"too large: this needs more than {limit}, which is the limit")


@refusals(
    {
        past("1,000,000 digits"): [
            "2^(10^7) > 0",
            "factorial(10^6) > 0",
            "choose(2^2000000, 2) > 0",
            "exp(10^7 + 1/2)*c > c^2 + 1/2",
            as_term([">", "1e1000001", "0"]),
            as_term([">", "1" * 1_000_001, "0"]),
        ],
        past("20,000 as a degree"): [
            "c^20001 > 0",
            "c^20000*c > 0",
            Attempt("P(Y == 2) > 0", "Y ~ binomial(2, c^10001)"),
        ],
        past("20,000 draws"): [
            drawn("binomial(20001, 1)"),
            drawn("sequential(Coin, (s) -> true, 20001)"),
            drawn("hypergeometric(20001, 0, 20001)"),
        ],
        past("2,000,000 members"): ["len({0..2000000}) > 0"],
    }
)
def test_a_size_past_a_limit(attempt, error):
    attempt.assert_refused(error)


@refusals(
    {
        past("5 outcomes"): [
            drawn("binomial(5, 1/2)"),
            drawn("subsets({1..4}, 2)"),
            Attempt("P(N == 1) > 0", draws={"listed": 5}),
            drawn("sequential(Coin, (s) -> false, 5)"),
            # The refusal comes before the work, so the faults at the end are not reached.
            drawn("mixture((1/3, B), (1/3, B), (1/3, bernoulli(2)))"),
            Attempt("E(len(S)) > 0", "S ~ sequential(Coin, (s) -> 2*(len(s) == 3), 4)", draws={"path": True}),
        ],
        past("5 coefficients"): ["c^5 < 1"],
    }
)
def test_a_size_past_a_lowered_limit(attempt, error, monkeypatch):
    monkeypatch.setattr(limits, "OUTCOMES", 5)
    attempt.assert_refused(error)


@successes(
    "sufficient(B, (B, Coin))",
    Attempt(
        "E(unbiased_estimator(chance, S, {S})) == chance",
        TRANSCENDENTAL,
        estimator={"estimator": [["0", "0"], ["1", "1"]]},
    ),
    Attempt("s < p", "parameter s in (0, p)"),
    Attempt("s < c", "constant s in (0, c)", {"row": {"s": "1/2"}}),
    Attempt("E(1/S) == 1", "S ~ binomial(1, 1)"),
    Attempt("E(1/S) == 1", "S ~ {0: log(4) - log(4), 1: 1}"),
    "u*c > 0 where u*c > 0 and 1/u > 0",
    "u*x > 0 where u*x > 0 and 1/u > 0",
    "{n: 2, 1: 2}[1] == 2",
    "P(stops(X)) == 1 and stops((1, 2))",
    "choose(-1, 0) == 0",
    "(c > 0; c = 1/4)",
)
def test_what_only_looks_undefined(attempt):
    attempt.assert_accepted()
