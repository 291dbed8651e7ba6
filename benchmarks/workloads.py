"""Claims that between them use every word. SIZE stands for a size, and each has a realistic one."""

import random
from fractions import Fraction

COIN = "parameter p in (0, 1)\nX ~ binomial(SIZE, p)\nlet loss(a) = (a - p)^2\n"
PAIR = COIN + "Y ~ negative_binomial(3, 1 - p)\n"
TWO = "parameter p, q in [0, 1]\nX ~ binomial(SIZE, p)\nY ~ binomial(SIZE, q)\n"
SAMPLE = "parameter p in (0, 1)\nX ~ iid(bernoulli(p), SIZE)\nlet loss(a) = (a - p)^2\n"
TRIAL = """parameter p in (0, 1)
let stop(x) = len(x) >= 4 and abs(sum(x) - len(x)/2) > sqrt(len(x))
X ~ sequential(bernoulli(p), stop, SIZE)
"""
TABLE = "parameter t in {1..5}\nX ~ TABLE\nY ~ TABLE\nlet loss(a) = abs(a - t)\n"
LIFE = """parameter p in (0, 1)
X ~ binomial(SIZE, p)
L ~ uniform({1..SIZE})
let Y1 = min(X, 3)
let Y2 = (min(X, L), X <= L)
"""
NORMAL = "parameter m in (-oo, oo)\nX ~ normal(m, 1/SIZE)\n"

THREE = '{"w": p/2, "l": (1 - p)/2, "d": 1/2}'
RUN = "len(x) >= 3 and x[len(x)] + x[len(x) - 1] + x[len(x) - 2] == 3"


def stopped(rule, draw="bernoulli(p)", setting="; p = 3/5"):
    return f"parameter p in (0, 1)\nlet s(x) = {rule}\nX ~ sequential({draw}, s, SIZE)\nshow c: E(len(X){setting})"


WORKLOADS = {
    "binomial, E, Var": (200, COIN + "claim c: Var(X/SIZE) == E(X)/SIZE*(1 - p)/SIZE"),
    "P, diff": (100, COIN + "claim c: diff(P(X > SIZE/2), p) > 0"),
    "sup, inf": (100, COIN + "claim c: sup(P(X == floor(SIZE/3))) > inf(P(X == 1) | 1/4 <= p <= 1/2)"),
    "argmin, argmax": (
        100,
        "constant n in {1..oo}\nconstant c in {0..n}\nX ~ binomial(n, 1/SIZE)\nY ~ binomial(n, 5/SIZE)\n"
        "let works = P(X <= c) >= .95 and P(Y <= c) <= .1\n"
        "claim c: argmin(n + c/100, n, c | works) == argmax(-2*n - c, n, c | works)",
    ),
    "coverage": (20, COIN + "show c: inf(P(abs(X/SIZE - p) <= 1.96*sqrt(p*(1 - p)/SIZE)) | .1 <= p <= .9)"),
    "two samples": (10, TWO + "claim c: P(X - Y > 1.2*sqrt(SIZE)) <= 1/10 where p <= q"),
    "uniform, mod": (100, "X ~ uniform({1..SIZE})\nY ~ uniform({1..SIZE})\nclaim c: P(mod(X*Y, 3) == 0) > 1/3"),
    "hypergeometric": (
        50,
        "parameter K in {0..4*SIZE}\nX ~ hypergeometric(4*SIZE, K, SIZE)\nclaim c: E(4*X) == K",
    ),
    "multinomial": (
        20,
        "parameter p in (0, 1)\nX ~ multinomial(SIZE, (p^2, 2*p*(1 - p), (1 - p)^2))\n"
        "claim c: sufficient(2*X[1] + X[2], X)",
    ),
    "subsets, min, max": (10, "X ~ subsets({1..SIZE}, 3)\nclaim c: E(min(X) + max(X)) == SIZE + 1"),
    "permutations": (5, "X ~ permutations({1..SIZE})\nclaim c: E(sum(X[i] == i for i in {1..SIZE})) == 1"),
    "process, state, no horizon": (
        10,
        "parameter p in (0, 1)\nX ~ process(0, (s) -> bernoulli(p), (s, y) -> y*(s + 1), (s) -> s == SIZE)\n"
        "claim c: E(len(X)) == (1 - p^SIZE)/((1 - p)*p^SIZE) and P(state(X) == SIZE) == 1",
    ),
    "negative_binomial": (
        20,
        "parameter p in (0, 1)\nX ~ negative_binomial(SIZE, p)\nclaim c: E((SIZE - 1)/(X + SIZE - 1)) == p",
    ),
    "geometric": (50, "parameter p in (0, 1)\nX ~ geometric(p)\nclaim c: P(X >= SIZE + 2 | X >= SIZE) == (1 - p)^2"),
    "poisson": (20, "parameter m in (0, oo)\nX ~ poisson(m)\nclaim c: P(X <= SIZE) > 1/2 where m <= SIZE"),
    "iid, mean, count": (200, SAMPLE + "claim c: E(mean(X)*count(X, 0)) == (SIZE - 1)*p*(1 - p)"),
    "iid of dice": (20, "X ~ iid(uniform({1..6}), SIZE)\nclaim c: P(sum(X) > 3.5*SIZE) < 1/2"),
    "sorted": (5, "X ~ iid(uniform({1..3}), SIZE)\nclaim c: E(sorted(X)[ceil(SIZE/2)]) < 2.1"),
    "sequential, len": (100, TRIAL + "claim c: E(sum(X)) == p*E(len(X))"),
    "sequential, a likelihood ratio": (200, stopped("(6/5)^sum(x)*(4/5)^count(x, 0) >= 10")),
    "sequential, a run": (200, stopped(RUN)),
    "sequential, a run, for all p": (200, stopped(RUN, setting="")),
    "sequential, two counts": (30, stopped('count(x, "w")^2 >= 9 + 4*count(x, "l")^2', THREE)),
    "stops": (
        10,
        "parameter p in (0, 1)\nlet stop(x) = abs(2*sum(x) - len(x)) >= SIZE\nX ~ sequential(bernoulli(p), stop)\n"
        "claim c: P(stops(X)) == 1 and E(len(X); p = 1/2) == SIZE^2",
    ),
    "mixture, given, ancillary": (
        100,
        COIN + "G ~ given(X, X > 0)\nM ~ mixture((1/3, X), (2/3, G))\nclaim c: ancillary(M[1])",
    ),
    "normal, Phi, Phi_inverse": (100, NORMAL + "claim c: P(X > Phi_inverse(.95)/sqrt(SIZE)) <= .05 where m <= 0"),
    "density, exponential": (
        10,
        "parameter r in (0, oo)\nX ~ exponential(r)\n"
        "claim c: E(X^SIZE) == factorial(SIZE)/r^SIZE and density(X, 1) == r*exp(-r)",
    ),
    "integral, pi": (20, "claim c: 0 < integral(Phi(u)^SIZE*exp(-u^2/2)/sqrt(2*pi), u, -1, 3) < 1/SIZE"),
    "log, root": (20, "claim c: log(root(u^SIZE - u - 1, u, 1, 2)) > log(2)/SIZE"),
    "comprehensions": (
        100,
        "claim c: all(choose(SIZE, k) == product((SIZE - j + 1)/j for j in {1..k}) for k in {0..SIZE})"
        " and any(tuple(k > 1 for k in {1..SIZE})) and (true or false)",
    ),
    "constants": (30, "parameter p in [0, 1]\nconstant n in {1..SIZE}\nX ~ binomial(n, p)\nclaim c: Var(X) <= n/4"),
    "for each": (100, COIN + "claim c: P(X >= k; p = 1/2) <= 1 for each\n  k\nROWS"),
    "fisher_information": (100, COIN + "claim c: fisher_information(X) == SIZE/(p*(1 - p))"),
    "posterior, beta, jeffreys": (
        100,
        COIN
        + "claim c: posterior(p > 1/2, X == SIZE - 1, beta(2, 3)) < posterior(p > 1/2, X == SIZE - 1, jeffreys(X))",
    ),
    "marginal": (100, COIN + "claim c: marginal(X >= 1, beta(1, 1)) == SIZE/(SIZE + 1)"),
    "proportional": (100, PAIR + "claim c: proportional(P(X == SIZE - 3), P(Y == SIZE - 3))"),
    "Ev, Birnbaum": (100, PAIR + "claim c: Ev(X, SIZE - 3) == Ev(Y, SIZE - 3)"),
    "Ev, conditionality": (100, PAIR + "claim c: Ev(X, SIZE - 3) == Ev(Y, SIZE - 3) by conditionality"),
    "Ev, Durbin": (
        20,
        COIN + "Y ~ {0: P(X == 1)/2, 1: 1 - P(X == 1)/2}\n"
        "claim c: Ev(X, 1) == Ev(Y, 0) by sufficiency, durbin_conditionality",
    ),
    "Ev, stopping_rule": (
        50,
        TRIAL + "Y ~ iid(bernoulli(p), 5)\nclaim c: Ev(X, (1, 1, 1, 1, 1)) == Ev(Y, (1, 1, 1, 1, 1)) by stopping_rule",
    ),
    "Ev, censoring": (20, LIFE + "claim c: Ev(Y1, 3) == Ev(Y2, (2, false)) by censoring"),
    "equivalent_censoring": (100, LIFE + "claim c: equivalent_censoring(Y1, min(X, 4), X, X < 3)"),
    "noninformative_censoring": (20, LIFE + "claim c: noninformative_censoring(Y2, (2, true), X, L)"),
    "censoring_counterexample": (20, LIFE + "show c: censoring_counterexample(min(X, L), 2, X, L)"),
    "sufficient, minimal_sufficient": (
        100,
        SAMPLE + "claim c: sufficient((X[1], sum(X)), X) and minimal_sufficient(sum(X), X)",
    ),
    "minimal_statistic": (1000, TABLE + "claim c: sufficient(minimal_statistic(X), X)"),
    "complete": (100, COIN + "claim c: complete(X)"),
    "independent": (20, TWO + "claim c: independent(X, Y)"),
    "maximal_ancillary": (
        10,
        "parameter p in (0, 1)\nN ~ uniform({1..SIZE})\nB ~ bernoulli(p/N)\n"
        "claim c: ancillary(N)\nrefute d: maximal_ancillary(N > 1, (N, B))",
    ),
    "maximal_ancillaries": (
        2,
        "parameter p in (0, 1)\nN ~ uniform({1..SIZE})\nB ~ bernoulli(p^N)\n"
        "claim c: len(maximal_ancillaries((N, B))) == 1",
    ),
    "likelihood_consistent": (
        50,
        COIN + "Y ~ iid(bernoulli(p), SIZE)\nclaim c: likelihood_consistent(X/SIZE, X, mean(Y), Y)",
    ),
    "risk, dominates": (
        100,
        COIN + "refute c: dominates((X + 1)/(SIZE + 2), X/SIZE, loss)\nshow r: risk(X/SIZE, loss)",
    ),
    "rao_blackwell": (50, SAMPLE + "claim c: dominates(rao_blackwell(X[1]*X[2], sum(X)), X[1]*X[2], loss)"),
    "averaged_rule, averaging_dominates": (
        20,
        COIN + "Y ~ iid(bernoulli(p), SIZE)\nclaim c: averaging_dominates(X/SIZE, X, Y[1], Y, loss)\n"
        "show a: E(averaged_rule(X/SIZE, X, Y[1], Y))",
    ),
    "admissible, reals": (30, COIN + "claim c: admissible((X + 1)/(SIZE + 2), X, loss, reals)"),
    "admissible, finite": (100, TABLE + "refute c: admissible(1 + mod(X, 5), X, loss, {1..5})"),
    "minimax": (30, COIN + "claim c: minimax((X + sqrt(SIZE)/2)/(SIZE + sqrt(SIZE)), X, loss, reals)"),
    "minimax_risk": (200, TABLE + "show c: minimax_risk(X, loss, {1..5})"),
    "bayes_rule": (100, COIN + "claim c: P(bayes_rule(X, loss, beta(1, 1), reals) == (X + 1)/(SIZE + 2)) == 1"),
    "estimable, unbiased_estimator": (
        100,
        COIN + "refute c: estimable(1/p, X)\nclaim d: E(unbiased_estimator(p*(1 - p), X)) == p*(1 - p)",
    ),
    "unbiased_estimator, stopped": (20, TRIAL + "claim c: E(unbiased_estimator(p, X)) == p"),
    "conservatively_estimable": (100, TABLE + "claim c: conservatively_estimable(t/10, X, [0, 1])"),
    "umvue": (100, SAMPLE + "claim c: umvue(mean(X), X)"),
    "estimators_of_zero": (50, TABLE + "claim c: len(estimators_of_zero(X)) >= SIZE - 5"),
    "most_powerful": (50, COIN + "claim c: most_powerful(X > 2*SIZE/3, X, p <= 1/2, p > 1/2)"),
    "more_informative": (20, TABLE + "refute c: more_informative(X, Y)"),
    "more_informative, on an interval": (10, COIN + "Y ~ binomial(SIZE - 1, p)\nclaim c: more_informative(X, Y)"),
    "Cov, always": (100, SAMPLE + "claim c: always(Cov(X[1], E(X[1] | sum(X))) == p*(1 - p)/SIZE)"),
    "arbitrary": (20, "X ~ arbitrary\nS ~ iid(X, SIZE)\nrefute c: Var(mean(S)) == Var(X)"),
    "student_t, quantile": (
        100,
        "T ~ student_t(SIZE, 3)\nclaim c: P(abs(T) > quantile(student_t(SIZE), .975)) > 1/4",
    ),
    "chi_squared, fisher_f, cdf": (100, "claim c: cdf(chi_squared(SIZE), SIZE) > cdf(fisher_f(3, SIZE), 1/2)"),
    "gamma, Gamma": (20, "X ~ gamma(SIZE, 2)\nclaim c: E(X^3) == Gamma(SIZE + 3)/Gamma(SIZE)/8"),
    "beta_binomial": (30, "X ~ beta_binomial(SIZE, 2, 3)\nclaim c: E(X) == 2*SIZE/5"),
    "deficiency": (10, TABLE + "show c: deficiency(X, Y)"),
}


def text_of(template, size):
    """TABLE stands for a random table of that many outcomes, and ROWS for the numbers up to it."""
    generator = random.Random(size)
    while "TABLE" in template:
        counts = [[generator.randint(1, 50) for _ in range(size)] for _ in range(5)]
        rows = [["t", *range(size)], *([t, *(Fraction(x, sum(row)) for x in row)] for t, row in enumerate(counts, 1))]
        template = template.replace("TABLE", "\n  ".join(["table", *(" ".join(map(str, row)) for row in rows)]), 1)
    return template.replace("ROWS", "".join(f"  {k}\n" for k in range(size))).replace("SIZE", str(size))
