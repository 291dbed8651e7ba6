"""What to say of a word of statistics that the language lacks: how to spell it here, or that it is unsupported.

Formulas stand between backquotes. The tests run each of them, so that no hint leads to a second error.
"""

import re
from pathlib import Path

_SPELLED = {
    "logit qlogis": "log(p/(1 - p))",
    "expit plogis sigmoid inv_logit": "1/(1 + exp(-x))",
    "probit norm_ppf": "Phi_inverse(p)",
    "normal_cdf norm_cdf": "Phi(x)",
    "erf": "2*Phi(x*sqrt(2)) - 1",
    "erfc": "2*Phi(-x*sqrt(2))",
    "lgamma loggamma": "log(Gamma(x))",
    "sinh": "(exp(x) - exp(-x))/2",
    "cosh": "(exp(x) + exp(-x))/2",
    "tanh": "(exp(2*x) - 1)/(exp(2*x) + 1)",
    "atanh arctanh": "log((1 + p)/(1 - p))/2",
    "sign sgn": "(x > 0) - (x < 0)",
    "cov covariance": "Cov(X, Y)",
    "cor corr Cor Corr correlation": "Cov(X, Y)/sqrt(Var(X)*Var(Y))",
    "skewness": "E((X - E(X))^3)/Var(X)^(3/2)",
    "kurtosis": "E((X - E(X))^4)/Var(X)^2",
    "mgf": "E(exp(x*X))",
    "bias": "E(X/n) - p",
    "mse MSE": "E((X/n - p)^2)",
    "unbiased": "E(X/n) == p",
    "survival sf": "P(X > x)",
    "pdf dnorm dexp dgamma dbeta dchisq dt df": "density(Z, x)",
    "pt": "cdf(student_t(n), x)",
    "qt": "quantile(student_t(n), p)",
    "pchisq": "cdf(chi_squared(n), x)",
    "qchisq": "quantile(chi_squared(n), p)",
    "pf": "cdf(fisher_f(m, n), x)",
    "qf": "quantile(fisher_f(m, n), p)",
    "pgamma pbeta pexp punif pbinom ppois pgeom pnbinom phyper": "cdf(X, x)",
    "qgamma qbeta qexp qunif qbinom qpois qgeom qnbinom qhyper ppf": "quantile(X, p)",
    "uniroot solve nsolve fsolve": "root(t^2 - x, t, 0, 2)",
    "optimize optimise optim maximize minimize": "sup(P(X == 3))",
    "N Normal gaussian Gaussian norm rnorm": "normal(0, 1)",
    "Exp Exponential expon rexp": "exponential(x)",
    "U Unif unif runif": "uniform([0, 1])",
    "Pois pois rpois": "poisson(x)",
    "Geom geom Geo": "geometric(p)",
    "negbin": "negative_binomial(n, p)",
    "chisq chi2 chisquare chi_square ChiSquared": "chi_squared(n)",
    "t student StudentT": "student_t(n)",
    "F": "fisher_f(m, n)",
    "erlang": "gamma(n, x)",
    "categorical Categorical": "{1: p, 2: 1 - p}",
}
_UNSUPPORTED = {
    "lognormal log_normal lnorm": "this distribution is unsupported by name. For a normal Z, it is that of `exp(Z)`",
    "half_normal folded_normal": "this distribution is unsupported by name. For a normal Z, it is that of `abs(Z)`",
    "truncated_normal truncnorm": "this distribution is unsupported by name. Condition, as in `P(Z < x | Z > 0)`",
    "cauchy": "this distribution is unsupported by name. The standard one is `student_t(1)`",
    "weibull rayleigh": "this distribution is unsupported by name. For an exponential W, it is that of `x*W^(1/n)`",
    "pareto": "this distribution is unsupported by name. For an exponential W, it is that of `x*exp(W/n)`",
    "laplace logistic gumbel gev frechet gompertz loglogistic triangular inverse_gamma invgamma inverse_gaussian "
    "von_mises zipf skellam": "this distribution is unsupported. The reference lists those that lpsym has",
    "dirichlet wishart multivariate_normal mvnorm mvrnorm bivariate_normal": "this joint distribution is unsupported",
    "limit lim asymptotic consistent efficient converges plim": "limits and asymptotics are unsupported. A claim can "
    "be about every n, or give a bound that depends on n",
    "median": "it is unsupported by name. A distribution's is `quantile(X, 1/2)`, and a sample's is an entry such as "
    "`sorted(S)[2]`",
    "mode mle MLE": "it is unsupported by name. Write the estimate as a formula, or find a greatest value with "
    "`sup(P(X == 3))`",
    "likelihood loglik score": "it is unsupported by name. The likelihood of an outcome is `P(X == 3)`, and its score "
    "is `diff(log(P(X == 3)), p)`",
    "entropy KL kl": "it is unsupported by name. Write the sum, as in `-sum(P(X == k)*log(P(X == k)) for k in {0..n})`",
    "sin cos tan asin acos atan arcsin arccos arctan": "trigonometric functions are unsupported",
    "digamma trigamma polygamma zeta besselI besselJ lambertw gcd lcm": "this function is unsupported",
    "matrix det trace transpose eigen": "matrices are unsupported: write out the entries",
    "t_test chisq_test binom_test wilcoxon wilcox_test logrank anova lm glm coxph": "it is unsupported as a ready-made "
    "test or model. State the event, as in `P(X >= 3; p = 1/2)`",
    "simulate sample bootstrap replicate": "simulation is unsupported, since every value is exact. Ask for it, as in "
    "`P(X >= 3)`",
}
ADVICE = {
    **{word: f"write it as in `{formula}`" for words, formula in _SPELLED.items() for word in words.split()},
    **{word: text for words, text in _UNSUPPORTED.items() for word in words.split()},
}


def advice(name: str) -> str | None:
    """Weibull is as unsupported as weibull, but T is not t."""
    return ADVICE.get(name) or (len(name) > 3 and (ADVICE.get(name.lower()) or _in_a_library(name))) or None


def _in_a_library(name: str) -> str | None:
    """The function itself, or a family of them such as wilson_lower and wilson_upper."""
    stem = name.lower().removesuffix("_test") + "_"
    for path in sorted((Path(__file__).parent / "libraries").glob("*.claims")):
        functions = re.findall(r"^let (\w+)\(", path.read_text(encoding="utf-8"), re.MULTILINE)
        if name in functions:
            return f"write `use {path.stem}` above this line"
        if len(family := [each for each in functions if each.startswith(stem)]) > 1:
            return f"write `use {path.stem}` above this line, and one of {', '.join(family)} here"
    return None
