"""The words cdf and quantile, for any distribution that the kernel has."""

from __future__ import annotations

from functools import partial

from .argument import Hint
from .distribution_functions import SCALED, Standard, standardised
from .errors import Beyond, require
from .expectation import law_of, with_plan
from .formulas import Interval, Number, over, write
from .functions import log, read_number, sqrt
from .laws import Plan
from .scopes import Meaning, Scope, once, selected
from .signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, compare, has_sign
from .terms import Term, is_distribution, unwrapped
from .values import as_number


def _source(scope: Scope, term: Term) -> tuple[Scope, Term]:
    """A variable that depends on no other lends the distribution that it is declared with."""
    variable = unwrapped(term.args[0])
    source = variable.args[0] if variable.op == "random" and not variable.args[0].randoms else variable
    return selected(scope, source) if is_distribution(source) else (scope, source)


def _mass_below(scope: Scope, term: Term, x: Number, *, is_strict: bool) -> Number:
    def compute(plan: Plan) -> Number:
        signs = NEGATIVE if is_strict else NONPOSITIVE
        return law_of(scope, term.args[0], plan).expectation(lambda y: int(has_sign(as_number(y) - x, signs)))

    return with_plan(scope, term, compute, [write(x), is_strict])


def _cdf(scope: Scope, term: Term) -> Number:
    (inner, source), x = _source(scope, term), scope.number(term.args[1])
    if source.op not in SCALED:
        return _mass_below(scope, term, x, is_strict=False)
    law, factor = standardised(source.op, list(map(inner.number, source.args)))
    return law.cdf(x * factor)


def _normal_quantile(u: Number, mean: Number, variance: Number) -> Number:
    """The square of a standard normal variable is chi-squared."""
    if not has_sign(variance, POSITIVE):
        raise Beyond("the kernel's normal distribution needs a positive variance")
    side = compare(2 * u, 1)
    return mean + (side and side * sqrt(variance) * sqrt(Standard("chi_squared", (1, 0)).quantile(side * (2 * u - 1))))


def _quantile(scope: Scope, term: Term) -> Number:
    """Where the distribution function jumps past u, the certificate gives the place x: P(X < x) < u <= P(X <= x)."""
    (inner, source), u = _source(scope, term), scope.number(term.args[1])
    if source.op in SCALED:
        law, factor = standardised(source.op, list(map(inner.number, source.args)))
        return over(law.quantile(u), factor)
    if source.op == "normal":
        return _normal_quantile(u, *map(inner.number, source.args))
    if source.op in ("uniform", "exponential") and has_sign(u, POSITIVE) and has_sign(1 - u, POSITIVE):
        match source.op, inner.value(source.args[0]):
            case "uniform", Interval(low, high) if compare(low, high) < 0:
                return (1 - u) * as_number(low) + u * as_number(high)
            case "exponential", rate if has_sign(as_number(rate), POSITIVE):
                return over(-log(1 - u), as_number(rate))
    at_most = partial(_mass_below, scope, term, is_strict=False)

    def check(hint: Hint) -> Number:
        x = read_number(hint.get("is"), {})
        is_least = has_sign(u - _mass_below(scope, term, x, is_strict=True), POSITIVE)
        require(is_least and has_sign(at_most(x) - u, NONNEGATIVE), "this is not the quantile")
        return x

    return scope.step("jump", term, check, (at_most, u, partial(law_of, scope, term.args[0], Plan())))


MEANINGS: dict[str, Meaning] = {"cdf": once(_cdf), "quantile": once(_quantile)}
