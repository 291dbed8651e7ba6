# Written by `python -m lpsym.api.reference`.
# fmt: off
# ruff: noqa: E501
from collections.abc import Callable

from lpsym.api.expressions import Expr, Operand

true: Expr
"""The condition that always holds. It equals 1."""

false: Expr
"""The condition that never holds. It equals 0."""

pi: Expr
"""The number π."""

oo: Expr
"""Infinity, as the end of an interval or of an integral."""

reals: Expr
"""All real numbers, as a domain or a set of actions."""

def abs(x: Operand) -> Expr:
    """The absolute value."""

def min(*values: Operand) -> Expr:
    """The least of several numbers, of a tuple or of a comprehension."""

def max(*values: Operand) -> Expr:
    """The greatest of several numbers, of a tuple or of a comprehension."""

def floor(x: Operand) -> Expr:
    """The greatest integer that is at most x."""

def ceil(x: Operand) -> Expr:
    """The least integer that is at least x."""

def mod(x: Operand, m: Operand) -> Expr:
    """The remainder x - m*floor(x/m)."""

def factorial(n: Operand) -> Expr:
    """The product of 1, ..., n."""

def choose(n: Operand, k: Operand) -> Expr:
    """The binomial coefficient, which is 0 for k outside 0..n."""

def sqrt(x: Operand) -> Expr:
    """The square root that is not negative."""

def exp(x: Operand) -> Expr:
    """The exponential function."""

def log(x: Operand) -> Expr:
    """The natural logarithm."""

def Phi(x: Operand) -> Expr:
    """The standard normal distribution function."""

def Phi_inverse(u: Operand) -> Expr:
    """The standard normal quantile."""

def Gamma(x: Operand) -> Expr:
    """The gamma function of a positive number."""

def root(polynomial: Operand, t: Operand, low: Operand, high: Operand = None) -> Expr:
    """The one zero of a polynomial in t between low and high.

    For a new name, give a function and leave t out: root(lambda t: ..., low, high)."""

def len(x: Operand) -> Expr:
    """The number of entries."""

def sum(x: Operand) -> Expr:
    """The sum of a tuple or a comprehension."""

def product(x: Operand) -> Expr:
    """The product of a tuple or a comprehension."""

def mean(x: Operand) -> Expr:
    """The average of the entries."""

def sorted(x: Operand) -> Expr:
    """The entries in increasing order."""

def count(x: Operand, value: Operand) -> Expr:
    """How many entries equal the value."""

def all(conditions: Operand) -> Expr:
    """Whether every condition in a tuple or a comprehension holds."""

def any(conditions: Operand) -> Expr:
    """Whether some condition in a tuple or a comprehension holds."""

def tuple(x: Operand) -> Expr:
    """The tuple of a comprehension's values."""

def stops(X: Operand) -> Expr:
    """The event that sequential sampling ends."""

def state(X: Operand, start: Operand = None, update: Callable[..., Operand] | Expr | None = None) -> Expr:
    """The final state of a process. With `start` and `update`, the state to which any tuple of draws leads."""

def bernoulli(p: Operand, *, name: str | None = None) -> Expr:
    """1 with probability p, else 0.

    Each call gives a new random variable."""

def binomial(n: Operand, p: Operand, *, name: str | None = None) -> Expr:
    """The successes in n trials.

    Each call gives a new random variable."""

def beta_binomial(n: Operand, a: Operand, b: Operand, *, name: str | None = None) -> Expr:
    """The successes in n trials whose common chance is drawn from beta(a, b).

    Each call gives a new random variable."""

def uniform(values: Operand, *, name: str | None = None) -> Expr:
    """Each member of a finite set with the same probability, or flat on an interval.

    Each call gives a new random variable."""

def hypergeometric(N: Operand, K: Operand, n: Operand, *, name: str | None = None) -> Expr:
    """The marked items among n drawn from N, K of them marked.

    Each call gives a new random variable."""

def multinomial(n: Operand, probabilities: Operand, *, name: str | None = None) -> Expr:
    """The tuple of counts in n trials.

    Each call gives a new random variable."""

def subsets(population: Operand, n: Operand, *, name: str | None = None) -> Expr:
    """A simple random sample of size n, as a sorted tuple.

    Each call gives a new random variable."""

def permutations(population: Operand, *, name: str | None = None) -> Expr:
    """A tuple of all the members, in a uniformly random order.

    Each call gives a new random variable."""

def negative_binomial(r: Operand, p: Operand, *, name: str | None = None) -> Expr:
    """The failures before the r-th success.

    Each call gives a new random variable."""

def geometric(p: Operand, *, name: str | None = None) -> Expr:
    """The failures before the first success.

    Each call gives a new random variable."""

def poisson(m: Operand, *, name: str | None = None) -> Expr:
    """A Poisson count with mean m.

    Each call gives a new random variable."""

def normal(mean: Operand, variance: Operand, *, name: str | None = None) -> Expr:
    """The normal distribution. Its second argument is the variance.

    Each call gives a new random variable."""

def exponential(rate: Operand, *, name: str | None = None) -> Expr:
    """The exponential distribution, whose mean is 1/rate.

    Each call gives a new random variable."""

def gamma(shape: Operand, rate: Operand, *, name: str | None = None) -> Expr:
    """The gamma distribution, whose mean is shape/rate. As a prior it may be improper.

    Each call gives a new random variable."""

def beta(a: Operand, b: Operand, *, name: str | None = None) -> Expr:
    """The density proportional to p^(a - 1)*(1 - p)^(b - 1). As a prior it may be improper.

    Each call gives a new random variable."""

def chi_squared(df: Operand, noncentrality: Operand = None, *, name: str | None = None) -> Expr:
    """The chi-squared distribution, whose mean is df + noncentrality.

    Each call gives a new random variable."""

def student_t(df: Operand, noncentrality: Operand = None, *, name: str | None = None) -> Expr:
    """Student's t: a normal variable with mean `noncentrality` and variance 1, over sqrt(chi_squared(df)/df).

    Each call gives a new random variable."""

def fisher_f(df1: Operand, df2: Operand, noncentrality: Operand = None, *, name: str | None = None) -> Expr:
    """The F distribution: chi_squared(df1, noncentrality)/df1 over chi_squared(df2)/df2.

    Each call gives a new random variable."""

def iid(D: Operand, n: Operand, *, name: str | None = None) -> Expr:
    """A tuple of n independent draws from D.

    Each call gives a new random variable."""

def sequential(D: Callable[..., Operand] | Operand, stop: Callable[..., Operand] | Expr, most: Operand = None, *, name: str | None = None) -> Expr:
    """The tuple of draws from D. After each, stop(draws so far) gives a condition or a probability of stopping. Without `most` there is no horizon. D may be a function from the draws so far to a distribution.

    Each call gives a new random variable."""

def process(start: Operand, draw: Callable[..., Operand] | Expr, update: Callable[..., Operand] | Expr, stop: Callable[..., Operand] | Expr, most: Operand = None, *, name: str | None = None) -> Expr:
    """The tuple of draws. draw(state) is the next distribution, and update(state, y) the next state. After each draw, stop(state) gives a condition or a probability of stopping. Without `most` there is no horizon.

    Each call gives a new random variable."""

def mixture(*components: Operand, name: str | None = None) -> Expr:
    """(j, x): a component's number, from 1, and its outcome. Each component is a pair (weight, D).

    Each call gives a new random variable."""

def arbitrary(*parameters: Operand, name: str | None = None) -> Expr:
    """Any finite set of real outcomes, with any probabilities at each value of the parameters. Without a list, these are all that are declared above it.

    Each call gives a new random variable."""

def given(X: Operand, event: Operand, *, name: str | None = None) -> Expr:
    """X conditioned on the event.

    Each call gives a new random variable."""

def P(event: Operand, given: Operand = None, **settings: Operand) -> Expr:
    """The probability of an event.

    Keywords set parameters and constants."""

def E(Y: Operand, /, given: Operand = None, **settings: Operand) -> Expr:
    """The expectation.

    Keywords set parameters and constants."""

def Var(Y: Operand, /, given: Operand = None, **settings: Operand) -> Expr:
    """The variance.

    Keywords set parameters and constants."""

def Cov(Y: Operand, Z: Operand, /, given: Operand = None, **settings: Operand) -> Expr:
    """The covariance.

    Keywords set parameters and constants."""

def sup(Q: Operand, /, given: Operand = None, **settings: Operand) -> Expr:
    """The least upper bound over the allowed parameter values.

    Keywords set constants."""

def inf(Q: Operand, /, given: Operand = None, **settings: Operand) -> Expr:
    """The greatest lower bound over the allowed parameter values.

    Keywords set constants."""

def argmin(Q: Operand, /, *names: Operand, given: Operand = None, **settings: Operand) -> Expr:
    """The values of these constants or parameters at which Q is least, among those that meet the condition: a tuple, or one value for one name. `show` lists ties, which are an error in a claim.

    Keywords set parameters and constants."""

def argmax(Q: Operand, /, *names: Operand, given: Operand = None, **settings: Operand) -> Expr:
    """The values of these constants or parameters at which Q is greatest, among those that meet the condition: a tuple, or one value for one name. `show` lists ties, which are an error in a claim.

    Keywords set parameters and constants."""

def diff(Q: Operand, theta: Operand, /, **settings: Operand) -> Expr:
    """The derivative in a parameter or constant.

    Keywords set parameters and constants."""

def integral(Q: Operand, t: Operand, /, low: Operand, high: Operand = None, **settings: Operand) -> Expr:
    """The integral over t, which is a parameter or a new name.

    For a new name, give a function and leave t out: integral(lambda t: ..., low, high).

    Keywords set parameters and constants."""

def density(X: Operand, x: Operand, /, **settings: Operand) -> Expr:
    """The density of X at x: the derivative of P(X <= x).

    Keywords set parameters and constants."""

def cdf(D: Operand, x: Operand, /, **settings: Operand) -> Expr:
    """The probability that a draw from D is at most x.

    Keywords set parameters and constants."""

def quantile(D: Operand, u: Operand, /, **settings: Operand) -> Expr:
    """The least x at which cdf(D, x) reaches u, for u above 0.

    Keywords set parameters and constants."""

def fisher_information(X: Operand, /, **settings: Operand) -> Expr:
    """The Fisher information in the one parameter that X involves.

    Keywords set parameters and constants."""

def risk(d: Operand, /, loss: Callable[..., Operand] | Expr, **settings: Operand) -> Expr:
    """The risk function: the expectation of loss(d).

    Keywords set parameters and constants."""

def posterior(Q: Operand, /, data: Operand, prior: Operand, **settings: Operand) -> Expr:
    """The posterior expectation of Q, or its probability if it is a condition, given the event `data`.

    Keywords set constants."""

def marginal(data: Operand, prior: Operand, **settings: Operand) -> Expr:
    """The prior predictive probability of an event.

    Keywords set constants."""

def Ev(X: Operand, x: Operand, /, **settings: Operand) -> Expr:
    """The evidence of outcome x in the experiment X. It is only equated.

    Keywords set constants."""

def jeffreys(X: Operand) -> Expr:
    """The prior proportional to sqrt(fisher_information(X))."""

def always(condition: Operand, **settings: Operand) -> Expr:
    """The condition holds at every parameter value: with probability 1, if it is random.

    Keywords set constants."""

def sometimes(condition: Operand, **settings: Operand) -> Expr:
    """The condition holds at some parameter value: with positive probability, if it is random. It is short for not always(not condition).

    Keywords set constants."""

def proportional(Q1: Operand, Q2: Operand, /, **settings: Operand) -> Expr:
    """Q1 = c*Q2 on the parameter space, for some c > 0 free of parameters.

    Keywords set constants."""

def sufficient(T: Operand, X: Operand, /, **settings: Operand) -> Expr:
    """The distribution of X given T is free of parameters.

    Keywords set constants."""

def minimal_sufficient(T: Operand, X: Operand, /, **settings: Operand) -> Expr:
    """T merges two outcomes exactly if their likelihoods are proportional.

    Keywords set constants."""

def ancillary(A: Operand, /, **settings: Operand) -> Expr:
    """The distribution of A is free of parameters.

    Keywords set constants."""

def maximal_ancillary(A: Operand, X: Operand, /, **settings: Operand) -> Expr:
    """A is ancillary, and no finer statistic of X is.

    Keywords set constants."""

def complete(T: Operand, /, **settings: Operand) -> Expr:
    """No function of T but zero has expectation zero at every parameter value.

    Keywords set constants."""

def independent(A: Operand, B: Operand, /, **settings: Operand) -> Expr:
    """A and B are independent at every parameter value.

    Keywords set constants."""

def equivalent_censoring(Y1: Operand, Y2: Operand, X: Operand, /, event: Operand, **settings: Operand) -> Expr:
    """At each outcome of X in the event, Y1 and Y2 have the same preimage in X.

    Keywords set constants."""

def noninformative_censoring(Y: Operand, y: Operand, X: Operand, L: Operand, /, **settings: Operand) -> Expr:
    """The pairs (X, L) that give Y = y form a product set, and L is ancillary and independent of X.

    Keywords set constants."""

def likelihood_consistent(d1: Operand, X: Operand, d2: Operand, Y: Operand, /, **settings: Operand) -> Expr:
    """d1 and d2 agree wherever the two likelihoods are proportional.

    Keywords set constants."""

def dominates(d1: Operand, d2: Operand, /, loss: Callable[..., Operand] | Expr, **settings: Operand) -> Expr:
    """The risk of d1 is nowhere above that of d2, and somewhere below.

    Keywords set constants."""

def admissible(d: Operand, X: Operand, /, loss: Callable[..., Operand] | Expr, actions: Operand, **settings: Operand) -> Expr:
    """No rule on X dominates d.

    Keywords set constants."""

def minimax(d: Operand, X: Operand, /, loss: Callable[..., Operand] | Expr, actions: Operand, **settings: Operand) -> Expr:
    """No rule on X has a smaller greatest risk than d.

    Keywords set constants."""

def averaging_dominates(d1: Operand, X: Operand, d2: Operand, Y: Operand, /, loss: Callable[..., Operand] | Expr, **settings: Operand) -> Expr:
    """When a fair coin picks X or Y, the averaged rule dominates the use of d1 on X and d2 on Y.

    Keywords set constants."""

def estimable(Q: Operand, X: Operand, /, range: Operand = None, **settings: Operand) -> Expr:
    """Some statistic of X has expectation Q. Its values lie in the range, which may depend on X.

    Keywords set constants."""

def conservatively_estimable(Q: Operand, X: Operand, /, range: Operand, **settings: Operand) -> Expr:
    """Some statistic of X within the range has expectation at least Q.

    Keywords set constants."""

def umvue(d: Operand, X: Operand, /, **settings: Operand) -> Expr:
    """d has the least variance among the statistics of X with its expectation.

    Keywords set constants."""

def most_powerful(R: Operand, X: Operand, /, null: Operand, alternative: Operand, **settings: Operand) -> Expr:
    """No randomised test of at most R's size on the null has more power anywhere on the alternative.

    Keywords set constants."""

def more_informative(X: Operand, Y: Operand, /, **settings: Operand) -> Expr:
    """Y is a garbling of X, in Blackwell's sense.

    Keywords set constants."""

def minimal_statistic(X: Operand, /, **settings: Operand) -> Expr:
    """A minimal sufficient statistic: the number of X's class.

    Keywords set constants."""

def maximal_ancillaries(X: Operand, /, **settings: Operand) -> Expr:
    """The tuple of all maximal ancillaries, as partitions.

    Keywords set constants."""

def censoring_counterexample(Y: Operand, y: Operand, X: Operand, L: Operand, /, **settings: Operand) -> Expr:
    """(a, b, l, m) such that (a, l) and (b, m) give Y = y but (a, m) does not. With X on a and b alone, the likelihood of y is then not the same under L = l as under L = m.

    Keywords set constants."""

def rao_blackwell(d: Operand, T: Operand, /, **settings: Operand) -> Expr:
    """The statistic E(d given T).

    Keywords set constants."""

def averaged_rule(d1: Operand, X: Operand, d2: Operand, Y: Operand, /, **settings: Operand) -> Expr:
    """A statistic of X: d1 on X and d2 on Y, averaged over proportional likelihoods in their half-and-half mixture.

    Keywords set constants."""

def unbiased_estimator(Q: Operand, X: Operand, /, range: Operand = None, **settings: Operand) -> Expr:
    """A statistic with expectation Q, within the range: the UMVUE where there is one.

    Keywords set constants."""

def estimators_of_zero(X: Operand, /, **settings: Operand) -> Expr:
    """A basis of the statistics with expectation 0, as a tuple of lookup tables.

    Keywords set constants."""

def bayes_rule(X: Operand, /, loss: Callable[..., Operand] | Expr, prior: Operand, actions: Operand, **settings: Operand) -> Expr:
    """A rule of least average risk under the prior.

    Keywords set constants."""

def minimax_risk(X: Operand, /, loss: Callable[..., Operand] | Expr, actions: Operand, **settings: Operand) -> Expr:
    """The least, over all rules, of the greatest risk.

    Keywords set constants."""

def deficiency(X: Operand, Y: Operand, /, **settings: Operand) -> Expr:
    """Le Cam's: the least, over garblings K, of the greatest total variation distance from KX to Y.

    Keywords set constants."""
