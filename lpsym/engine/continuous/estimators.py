"""Unbiased estimators from continuous samples: by Stein's identity, or from powers of a complete statistic."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations_with_replacement, product

from lpsym.engine.continuous.factorisation import Factorisation, combination, factorisation
from lpsym.engine.continuous.formulas import (
    Applied,
    Normal,
    OutOfReach,
    Random,
    among,
    mapped,
    slope,
    whole_part,
    within,
)
from lpsym.engine.continuous.means import by_words, require_integrable, require_no_fault
from lpsym.engine.continuous.notions import cases_of, compared, means_of, observed
from lpsym.engine.continuous.reading import Reader
from lpsym.engine.continuous.samples import Total, one_draw
from lpsym.engine.continuous.symmetry import separated
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_real, as_term
from lpsym.engine.numbers.irrationals import leads_negative
from lpsym.engine.numbers.linear_algebra import echelon
from lpsym.engine.numbers.symbolic import (
    Real,
    Variable,
    as_symbol,
    coefficients,
    is_polynomial_in,
    over,
    parts,
    replaced,
)
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases, Likelihood
from lpsym.engine.statistics.findings import holds
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, apply, local, numeral, unwrapped, with_parents

_POWERS = ("0", "1", "2", "-1", "1/2", "3", "-2", "-1/2", "4", "3/2")


def unbiased_estimator(scope: Scope, target: Term, data: Term, *within_range: Term) -> Term:
    """Being a function of a complete sufficient statistic, it is the UMVUE."""
    space, variables = Space.of_parameters(scope, target, data), observed(data)
    factors = factorisation(space, variables)
    if within_range or not factors.is_complete:
        raise OutOfReach("for continuous draws, an estimator is found only from a complete statistic, with no range")
    if all(unwrapped(x.args[0]).op == "normal" for x in variables) and len(factors.statistics) == len(variables):
        found, *others = space.cases(lambda case: _by_stein(Cases(space, [case]), target, variables))
        if found and not others:
            holds(scope, "stein", "by Stein's identity, {estimator} is unbiased, and no other is", estimator=found)
            return found
    found = _by_powers(cases_of(space), target, _candidates(factors, variables))
    holds(scope, "lehmann_scheffe", "{estimator} is unbiased, and a function of a complete statistic", estimator=found)
    return found


def estimable(scope: Scope, *terms: Term) -> bool:
    unbiased_estimator(scope, *terms)
    return True


def rao_blackwell(scope: Scope, rule: Term, statistic: Term) -> Term:
    """Given a complete sufficient statistic, a rule's average is the one function of it that has the rule's mean."""
    variables = with_parents(statistic.randoms)
    observed(data := apply("entries", *variables), rule)
    pair, _ = compared(Space.of_parameters(scope, data), statistic, variables)
    if rule.reads - statistic.reads or not (pair.left_determines_right() and pair.reversed().left_determines_right()):
        raise OutOfReach(f"{statistic} is not known to be minimal sufficient")
    return unbiased_estimator(scope, apply("E", rule), data)


def _candidates(factors: Factorisation, variables: Sequence[Term]) -> list[Term]:
    """The simplest first. For one normal sample they are powers of its mean and of its sum of squares about that."""
    *others, last = bases = factors.statistics or [numeral(1)]
    law, (sample, *more), x = one_draw(variables[0]), variables, local("x")
    if len(bases) == 2 and not more and law and law.op == "normal" and unwrapped(sample.args[0]).op == "iid":
        square = apply("^", apply("+", x, apply("negative", apply("mean", sample))), numeral(2))
        others, last = [apply("mean", sample)], apply("sum", apply("each", x, sample, apply("true"), square))
    elif others:
        return [numeral(1), *bases, *(apply("*", *pair) for pair in combinations_with_replacement(bases, 2))]

    def term(*powers: str) -> Term:
        pairs = zip((*others, last), powers, strict=True)
        found = [x if power == "1" else apply("^", x, numeral(power)) for x, power in pairs if power != "0"]
        return apply("*", *found) if found[1:] else found[0] if found else numeral(1)

    choices = product(*["01234"] * len(others), _POWERS)
    return [term(*powers) for powers in sorted(choices, key=lambda powers: sum(map(_POWERS.index, powers)))]


def _by_powers(cases: Cases, target: Term, candidates: Sequence[Term]) -> Term:
    values = cases.space.cases(lambda case: as_real(evaluate(case, target)))
    known: dict[Term, Likelihood] = {}
    for term, function in means_of(cases, candidates) if len(values) == len(cases.scopes) else ():
        with suppress(Undecided):
            rows = echelon(cases.outer, cases.coordinates([*known.values(), function, values]))
            known[term] = function
            if len(known) not in rows:
                return combination([row[-1] for row in rows.values()], [list(known)[pivot] for pivot in rows])
    raise OutOfReach(f"no unbiased estimator of {target} was found")


def _integrand(quantity: Term) -> Term:
    """A random term of which the quantity is the mean."""
    whole = unwrapped(quantity)
    if whole.op in ("E", "P", "risk") and len(whole.args) == 1 + (whole.op == "risk"):
        return apply("call", *whole.args[::-1]) if whole.op == "risk" else whole.args[0]
    if whole.op in ("+", "negative", "*", "/"):
        inner = list(map(_integrand, whole.args))
        random = [n for n, x in enumerate(inner) if x.randoms]
        if whole.op in ("+", "negative") or random == [0] or (whole.op == "*" and len(random) == 1):
            return whole.rebuilt(inner)
    return quantity


def _by_stein(cases: Cases, target: Term, variables: Sequence[Term]) -> Term | None:
    """Stein (1981): if X is normal(m, v), h is weakly differentiable, and h and h' have finite means, then the mean of
    m*h(X) is that of X*h(X) - v*h'(X). So each mean is removed from the loss in turn."""
    case, cell, integrand = cases.scopes[0], cases.scopes[0].cell, _integrand(target)
    reader, standard = Reader(case, as_data=True), Reader(case)
    laws = [[as_real(evaluate(case, arg)) for arg in unwrapped(x.args[0]).args] for x in variables]
    observations = [among(Total, reader.number(x))[0] for x in variables]
    draws = {x: Normal(variance, centre).value for x, (centre, variance) in zip(observations, laws, strict=True)}
    observed(apply("entries", *variables), integrand)
    standard.number(integrand)
    require_no_fault(standard)

    def checked(formula: Real, *, is_continuous: bool = False) -> Real:
        for group in by_words(mapped(cell, formula, draws)):
            require_integrable(cell, separated(cell, group), is_continuous=is_continuous)
        return formula

    def times_mean(h: Real, x: Total, variance: Real) -> Real:
        try:
            return x.value * checked(h, is_continuous=True) - variance * checked(slope(cell, h, x))
        except Undefined:
            raise OutOfReach("a function or its derivative has no mean, so Stein's identity does not apply") from None

    formula = checked(reader.number(integrand))
    for x, (centre, variance) in zip(observations, laws, strict=True):
        if (
            not isinstance(m := as_symbol(centre), Variable)
            or cases.varying(variance)
            or not is_polynomial_in(formula, m)
        ):
            return None
        *lower, formula = coefficients(formula, m) or [0]
        for entry in reversed(lower):
            formula = entry + times_mean(formula, x, variance)
    if cases.varying(formula) or not set(within(Total, formula)) <= set(observations):
        return None
    return _as_term(formula, dict(zip(observations, variables, strict=True)))


def _as_term(formula: Real, names: dict[Total, Term]) -> Term:
    def named(symbol: Random) -> Term:
        if not isinstance(symbol, Applied):
            return names[symbol]  # type: ignore[index]
        arguments = [_as_term(x, names) for x in symbol.arguments]
        return apply(symbol.word, *arguments, *[numeral(0)] * (symbol.word in ("<", "==")))

    images = {symbol: Variable(named(symbol), 0).value for symbol in reversed(among(Random, formula))}
    above, below = replaced(formula, images)
    if not among(Random, parts(formula)[1]) or (whole := whole_part(above, below)) == 0:
        return as_term(over(above, below))
    rest = over(above, below) - whole
    return apply("+", as_term(whole), apply("negative", as_term(-rest)) if leads_negative(rest) else as_term(rest))
