"""Substitution and definitions: the steps of a derivation that need no computing."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from lpsym.engine.families import density_of
from lpsym.engine.formulas import ONE, TWO, ZERO, Values, folded, is_arithmetic, minus, product, substituted, total
from lpsym.results import Reason
from lpsym.statements.terms import (
    DECLARATIONS,
    Term,
    apply,
    arbitrary_part,
    horizon_of,
    involved,
    is_condition,
    pairs,
    parameters_among,
    plain_local,
    subterms,
    unwrapped,
)
from lpsym.statements.vocabulary import FORMS

_SHORT = 24
_LONGEST_NUMERAL = 24
_MOST_QUANTITIES = 8


def size(term: Term, most: int = 10_000) -> int:
    """How many signs and names are written, counted up to a limit."""
    count, pending = 0, [term]
    while pending and count < most:
        count, part = count + 1, pending.pop()
        pending += () if part.op in DECLARATIONS else part.args
    return count


def has_long_number(term: Term) -> bool:
    """Whether one that is written out in it says less than its decimals would."""
    if term.op == "number":
        return len(term.text) > _LONGEST_NUMERAL
    return term.op not in DECLARATIONS and any(map(has_long_number, term.args))


def fresh(term: Term, letters: str) -> Term:
    """A local whose name the term does not use."""
    taken = {part.text for part in subterms(term)}
    names = (f"{letter}{n or ''}" for n in range(len(taken) + 1) for letter in letters)
    return plain_local(next(name for name in names if name not in taken))


@lru_cache(maxsize=4096)
def is_about_a_model(term: Term) -> bool:
    return bool(term.randoms) or any(map(is_about_a_model, term.args))


def has_no_horizon(term: Term) -> bool:
    return any(part.op in ("sequential", "process") and horizon_of(part) is None for part in subterms(term))


def is_constructed(term: Term) -> bool:
    """Whether it has a statistic that is made from a whole experiment, as a Bayes rule is."""
    return any(FORMS[part.op].statistic_of is not None for part in subterms(term))


def chance_or_mean(body: Term) -> Term:
    return apply("P" if is_condition(body) else "E", body)


def mapped(term: Term, images: Values) -> Term:
    """With other terms for some of its parts, also inside declarations. No binder may capture them."""
    found = dict(images)
    for part in subterms(term):
        if part not in found:
            args = tuple(found[arg] for arg in part.args)
            found[part] = part if args == part.args else part.rebuilt(args)
    return found[term]


def without_settings(term: Term) -> tuple[Term, Values]:
    return (term.args[0], dict(pairs(term.args[1:]))) if term.op == "at" else (term, {})


def quantities_in(term: Term) -> list[Term]:
    """Those about a model, in some arithmetic."""
    found: dict[Term, None] = {}
    rewritten(term, lambda *part: found.setdefault(placed(*part)))
    own = [quantity for quantity in found if is_about_a_model(quantity)]
    return [] if len(own) > _MOST_QUANTITIES or any(quantity.locals for quantity in own) else own


def called(function: Term, *arguments: Term) -> Term:
    *names, body = unwrapped(function).args
    return substituted(body, dict(zip(names, arguments, strict=True)))


def placed(term: Term, settings: Values) -> Term:
    """With values for parameters and constants: put into arithmetic, and attached to everything else."""
    if term.op == "at":
        inner = {name: placed(value, settings) for name, value in pairs(term.args[1:])}
        return placed(term.args[0], {**settings, **inner})
    own = {name: value for name, value in settings.items() if name in term.reads}
    if term in own:
        return own[term]
    if is_arithmetic(term):
        return term.rebuilt(placed(arg, own) for arg in term.args)
    if term.op == "call" and not term.args[0].reads:
        return apply("call", term.args[0], *(placed(arg, own) for arg in term.args[1:]))
    return apply("at", term, *(part for setting in own.items() for part in setting)) if own else term


def rewritten(term: Term, rule: Callable[[Term, Values], Term | None]) -> Term:
    """The rule gets each quantity in some arithmetic, and the values that are set for it."""
    if is_arithmetic(term):
        parts = tuple(rewritten(arg, rule) for arg in term.args)
        return product(*parts) if term.op == "*" and parts != term.args else term.rebuilt(parts)
    if term.op == "diff":
        return apply("diff", rewritten(term.args[0], rule), term.args[1])
    body, settings = without_settings(term)
    if body.op == "diff" and (inner := rewritten(body, rule)) is not body:
        return placed(inner, settings)
    found = rule(body, settings)
    return term if found is None else placed(found, settings)


def unfolded(term: Term, *, names_only: bool = False) -> tuple[Term, Reason] | None:
    """With each quantity replaced by its definition."""
    reasons: dict[Reason, None] = {}

    def rule(quantity: Term, _: Values) -> Term | None:
        if (names_only and quantity.op not in ("let", "call", "risk")) or (found := _definition(quantity)) is None:
            return None
        reasons[found[1]] = None
        return found[0]

    result = rewritten(term, rule)
    names = tuple(name for reason in reasons for name in reason.terms)
    named = ["definition" + ("s" if len(names) > 1 else "") + " of " + ", ".join(["{}"] * len(names))] if names else []
    template = "; ".join(named + [reason.template for reason in reasons if not reason.terms])
    return (result, Reason(template, names)) if reasons else None


def _definition(term: Term) -> tuple[Term, Reason] | None:
    match term.op, term.args:
        case "let", [body] if body.op not in ("lookup", "entries", "set", "range", "interval", "arbitrary_value"):
            return body, Reason("", (term,))
        case "call", [function, *arguments] if function.op != "let" or not arbitrary_part(function):
            return called(function, *arguments), Reason("", (function,))
        case "risk", [rule, loss]:
            return chance_or_mean(called(loss, rule)), Reason("risk is expected loss")
        case "Var", [variable, *given]:
            square, mean = apply("E", apply("^", variable, TWO), *given), apply("E", variable, *given)
            return minus(square, apply("^", mean, TWO)), Reason("variance from moments")
        case "Cov", [first, second]:
            means = product(apply("E", first), apply("E", second))
            return minus(apply("E", product(first, second)), means), Reason("covariance from moments")
        case "P", [event, given]:
            return apply("/", apply("P", apply("and", event, given)), apply("P", given)), Reason(
                "conditional probability"
            )
        case "E", [variable, given]:
            return apply("/", apply("E", product(variable, given)), apply("P", given)), Reason(
                "conditional expectation"
            )
        case "E", [variable] if len(variable.randoms) > 1 and (linear := _by_linearity(variable)):
            return linear, Reason("expectation is linear")
        case "E", [average] if average.op == "mean" and _is_plain_sample(sample := average.args[0]):
            return apply("E", apply("index", sample, ONE)), Reason("the draws have one expectation")
        case "P" | "E", [argument] if argument.op in ("let", "call") and argument.randoms:
            body, reason = _definition(argument) or (argument, Reason(""))
            is_plain = size(body) <= _SHORT and body.op != "if" and FORMS[body.op].statistic_of is None
            return (term.rebuilt([body]), reason) if is_plain and body is not argument else None
        case "marginal", [data, prior] if mass := _averaged(ONE, data, prior, normalised=True):
            return mass, Reason("average over the prior")
        case "posterior", [quantity, data, prior] if weighted := _averaged(quantity, data, prior):
            return apply("/", weighted, _averaged(ONE, data, prior, quantity) or ONE), Reason("Bayes's formula")
    return None


def by_bias_and_variance(term: Term) -> Term | None:
    """A mean squared error about a function of the parameters."""
    quantity, settings = without_settings(term)
    match quantity.op, quantity.args:
        case "E", [square] if square.op == "^" and square.args[1] is TWO and square.args[0].op == "+":
            rule, *rest = square.args[0].args
            target = rest[0].args[0] if len(rest) == 1 and rest[0].op == "negative" else ZERO
            if parameters_among(target.reads) and not is_about_a_model(target) and not parameters_among(rule.reads):
                bias = minus(apply("E", rule), target)
                return placed(total([apply("Var", rule), apply("^", bias, TWO)]), settings)
    return None


def _is_plain_sample(term: Term) -> bool:
    """Bernoulli draws are better summed over their total."""
    return term.op == "random" and term.args[0].op == "iid" and term.args[0].args[0].op != "bernoulli"


def _by_linearity(term: Term) -> Term | None:
    """The expectation of a linear combination, each part of which has one random variable."""
    if not term.randoms:
        return term
    random = [arg for arg in term.args if arg.randoms]
    is_scaled = len(random) == 1 and (term.op in ("*", "negative") or (term.op == "/" and random[0] is term.args[0]))
    if not (term.op == "+" or is_scaled):
        return apply("E", term) if len(term.randoms) == 1 else None
    parts = [_by_linearity(arg) for arg in term.args]
    return term.rebuilt(filter(None, parts)) if all(parts) else None


def integrated(quantity: Term) -> Term | None:
    """The expectation of a function of one continuous variable, as an integral against its density."""
    if quantity.op != "E" or len(quantity.args) > 1 or len(quantity.args[0].randoms) != 1:
        return None
    (variable,), x = quantity.args[0].randoms, fresh(quantity, "xtu")
    law = unwrapped(variable.args[0])
    if law.randoms or not (found := density_of(law, x)):
        return None
    density, ends = found
    integrand = product(substituted(quantity.args[0], {variable: x}), density)
    return apply("integral", integrand, x, *ends)


def _averaged(quantity: Term, data: Term, prior: Term, *others: Term, normalised: bool = False) -> Term | None:
    """The sum or integral of the quantity times the likelihood times the prior."""
    parameters, prior, likelihood = (
        parameters_among(involved(quantity, data, *others)),
        unwrapped(prior),
        apply("P", data),
    )
    if len(parameters) != 1:
        return None
    (theta,) = parameters
    if prior.op == "lookup":
        terms = []
        for value, weight in pairs(prior.args):
            factor = placed(quantity, {theta: value})
            if factor.op == "==" and set(factor.args) <= set(prior.args[::2]):
                factor = ONE if factor.args[0] is factor.args[1] else ZERO
            if factor is not ZERO:
                terms.append(product(factor, weight, placed(likelihood, {theta: value})))
        return total(terms)
    if prior.op == "beta" and not normalised and not prior.reads:
        bases = theta, minus(ONE, theta)
        density = [
            folded(apply("^", base, minus(x, ONE))) for base, x in zip(bases, prior.args, strict=True) if x is not ONE
        ]
        return apply("integral", product(quantity, likelihood, *density), theta, ZERO, ONE)
    if prior.op == "jeffreys" and not normalised and (domain := unwrapped(theta.args[0])).op == "interval":
        root = apply("sqrt", apply("fisher_information", *prior.args))
        return apply("integral", product(quantity, likelihood, root), theta, *domain.args)
    return None
