"""Sufficiency, best estimators and best tests in a named family, by the theorems that the kernel applies to them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, islice
from typing import Any, NamedTuple, cast

from lpsym.engine.derivations.drafts import Draft, Line, worked
from lpsym.engine.derivations.rewriting import chance_or_mean, fresh, mapped, placed
from lpsym.engine.families import mass_of
from lpsym.engine.formulas import ONE, folded, minus, product, substituted
from lpsym.judge.exposition.means import Textbook
from lpsym.judge.exposition.quantities import Writer
from lpsym.judge.exposition.replay import overheard
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.cases import Space
from lpsym.kernel.exponential.family import Family
from lpsym.kernel.functions import read_number
from lpsym.kernel.signs import compare
from lpsym.results import Reason
from lpsym.statements.certificate import Certificate, decode
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, in_order, numeral, parameters_among, plain_local, subterms, unwrapped

_quoted = partial(Reason, is_quoted=True)
_MADE = ("rao_blackwell", "unbiased_estimator")
BY_THEOREM = ("sufficient", "minimal_sufficient", "complete", "umvue", "most_powerful", "estimable")


class Exponential(NamedTuple):
    totals: Term
    """One, or a tuple."""
    parameters: Term
    score: Term | None
    """If there is one parameter and one total."""
    is_rising: bool


def _exponential(statement: Statement, question: Question, _: Hint) -> Exponential:
    scope, term = cast("Any", question.problem)
    writer = Writer(statement)
    family = Family(Space.of_parameters(scope, term), frozenset().union(*(arg.randoms for arg in term.args)))
    readers = [decode(reader.data, writer.names) for source in family.sources for reader in source.readers()]
    totals = [writer.combination(pair for pair in zip(row, readers, strict=True) if pair[0]) for row in family.rows]
    parameters = [writer.term(x.value) for x in family.parameters]
    if totals[1:] or parameters[1:]:
        return Exponential(_listed(totals), _listed(parameters), None, False)
    score = writer.combination([(family.slopes[0][0], totals[0]), (family.scores([0])[0], ONE)])
    return Exponential(totals[0], parameters[0], score, compare(family.slopes[0][0], 0) > 0)


def _listed(terms: list[Term]) -> Term:
    return apply("entries", *terms) if terms[1:] else terms[0]


def _mass(law: Term, k: Term) -> Term | None:
    if law.op == "bernoulli":
        return product(apply("^", law.args[0], k), apply("^", minus(ONE, law.args[0]), minus(ONE, k)))
    found = mass_of(law, k)
    return found and found[0]


def _gathered(factor: Term, k: Term, added: Term, n: Term) -> Term | None:
    """The product over n draws of one factor of their mass function, if it reads only their total."""
    if factor.op == "exp" and k not in factor.locals:
        (exponent,) = factor.args
        return factor.rebuilt(
            [exponent.rebuilt([product(n, *exponent.args)]) if exponent.op == "negative" else product(n, exponent)]
        )
    base, exponent = factor.args if factor.op == "^" else (factor, ONE)
    if k not in factor.locals or exponent is k:
        return apply("^", base, added if exponent is k else product(n, exponent))
    is_rest = exponent.op == "+" and exponent.args[1:] == (apply("negative", k),)
    return apply("^", base, minus(product(n, exponent.args[0]), added)) if is_rest else None


def factorisation(statement: Statement, variable: Term) -> Draft | None:
    """The probability of an outcome, with the factors that involve a parameter first."""
    law, x = unwrapped(variable.args[0]), fresh(apply("entries", *statement.terms), "xyzv")
    draft = Draft(
        statement, apply("P", apply("==", variable, x)), [], Reason("The likelihood of an outcome {} is", (x,))
    )
    if law.op == "multinomial" and (chances := unwrapped(law.args[1])).op == "entries":
        counts = [apply("index", x, numeral(n + 1)) for n in range(len(chances.args))]
        orders = apply("/", apply("factorial", law.args[0]), product(*(apply("factorial", k) for k in counts)))
        line = product(*map(partial(apply, "^"), chances.args, counts), orders)
        return draft.then(Line("==", line, _quoted("from the model")))
    if law.op != "iid":
        mass = _mass(law, x)
        return draft.then(Line("==", folded(mass), _quoted("from the model"))) if mass else None
    draw, n, k, i = unwrapped(law.args[0]), law.args[1], fresh(variable, "k"), fresh(variable, "ijl")
    draw = unwrapped(draw.args[0]) if draw.op == "random" else draw
    if draw.op == "lookup":
        pairs = zip(draw.args[::2], draw.args[1::2], strict=True)
        line = product(*(apply("^", chance, apply("count", x, key)) for key, chance in pairs))
        return draft.then(Line("==", line, _quoted("independent draws")))
    if (mass := _mass(draw, k)) is None:
        return None

    def over_draws(factor: Term) -> Term:
        body = substituted(factor, {k: apply("index", x, i)})
        return apply("product", apply("each", i, apply("range", ONE, n), apply("true"), body))

    split = [(y.args[0], apply("/", ONE, y.args[1])) if y.op == "/" else (y,) for y in mass.args]
    factors = [y for pair in split for y in pair] if mass.op == "*" else [mass]
    free = [y for y in factors if not parameters_among(y.reads)]
    gathered = [_gathered(y, k, apply("sum", x), n) for y in factors if y not in free]
    draft = draft.then(Line("==", over_draws(mass), _quoted("independent draws")))
    if not all(gathered):
        return draft
    line = product(*filter(None, gathered), *[over_draws(product(*free))] * bool(free))
    return draft.then(Line("==", line, _quoted("collecting powers")))


def by_theorem(workings: Textbook, claim: Term) -> Iterator[Draft]:
    """Nothing, unless the kernel proves the claim by its theorem on exponential families."""
    statement, notion = replace(workings.statement, term=claim), claim.args[0] if claim.op == "not" else claim
    certificate = Certificate(statement, "proved")
    if notion.op == "estimable":
        for reason in overheard(certificate, "unbiased", partial(_estimability, statement, notion), by_theorem=True)[
            -1:
        ]:
            yield Draft(statement, claim, [], reason)
        return
    heard = overheard(certificate, "exponential_family", partial(_exponential, statement), by_theorem=True)
    if not heard or notion is not claim:
        return
    # A case that fixes a constant has its value in place of its name.
    family = max(heard, key=lambda each: len(apply("entries", each.totals, each.score or ONE).reads))
    (totals, parameters, score, _), statistic = family, notion.args[0]

    def said(words: str, *terms: Term) -> Draft:
        return Draft(statement, claim, [], Reason(words, terms))

    variables = in_order(frozenset().union(*(arg.randoms for arg in notion.args)))
    if notion.op == "umvue":
        yield from worked(workings, placed(apply("E", statistic), dict(statement.settings)))
    if notion.op != "most_powerful":
        yield from filter(None, (factorisation(statement, variable) for variable in variables))
    is_total = unwrapped(statistic) is totals
    if notion.op in ("sufficient", "minimal_sufficient"):
        words = "The likelihood depends on {} only through {}" + ", which {} determines" * (not is_total)
        terms = (parameters, totals, *[statistic] * (not is_total), statistic)
        yield said(words + ". So {} is sufficient, by the factorisation criterion.", *terms)
    if notion.op == "minimal_sufficient":
        words = "Two outcomes have proportional likelihoods only if they agree in {}, and then they agree in {}."
        if is_total:
            words = "Two outcomes have proportional likelihoods only if they agree in {}."
        yield said(words + " So it is minimal.", totals, *[statistic] * (not is_total))
    if notion.op in ("complete", "umvue"):
        words = "This is an exponential family in {}, and its natural parameters fill an open set. So {} is complete"
        if notion.op == "umvue":
            words += " and sufficient. The estimator is a function of it, with finite variance, so it is the UMVUE by "
            words += "the Lehmann–Scheffé theorem"
        yield said(words + (", and so is its function {}." if notion.op == "complete" and not is_total else "."),
                   totals, totals, *[statistic] * (notion.op == "complete" and not is_total))  # fmt: skip
    if notion.op == "most_powerful" and score:
        yield from _monotone_ratio(statement, notion, family)


def _monotone_ratio(statement: Statement, notion: Term, family: Exponential) -> Iterator[Draft]:
    """The likelihood ratio of a greater parameter to a smaller, or else the score, and the lemma."""
    sides = set(overheard(Certificate(statement, "proved"), "threshold", _side, by_theorem=True))
    if len(sides) != 1 or not family.score:
        return
    theta, data = family.parameters, notion.args[1]
    taken = {part.text for part in subterms(*statement.terms)}
    names = (name for n in count() if (name := f"{theta.text}_{n}") not in taken and f"{theta.text}{n}" not in taken)
    low, high = (plain_local(name) for name in islice(names, 2))
    likelihood = factorisation(statement, data) if data.op == "random" else None
    if likelihood and likelihood.end.op == "*":
        chances = (apply("at", likelihood.first, theta, x) for x in (high, low))
        ratio = product(*(_ratio(x, theta, high, low) for x in likelihood.end.args if theta in x.reads))
        lead = Reason("For {}, the likelihood ratio is", (apply("<", low, high),))
        yield Draft(statement, apply("/", *chances), [Line("==", ratio, _quoted("from the model"))], lead)
        subject = "It {way} with {{}}."
    else:
        score = apply("diff", apply("log", apply("density", data, data)), theta)
        yield Draft(statement, score, [Line("==", family.score, _quoted("from the model"))])
        subject = "This score {way} with {{}}, and so does the likelihood ratio of a greater parameter to a smaller."
    rejecting, accepting = ("large", "small") if sides == {"above"} else ("small", "large")
    words = subject.format(way="rises" if family.is_rising else "falls") + (
        f" The test rejects for {rejecting} values of this statistic and accepts for {accepting} ones. So it is most "
        "powerful, by the Neyman–Pearson lemma."
    )
    if any(hypothesis.op != "==" for hypothesis in notion.args[2:]):
        words += " Its power is monotone, so its size is taken at the end of the null hypothesis."
    yield Draft(statement, notion, [], Reason(words, (family.totals,)))


def _side(_: Question, hint: Any) -> str:
    return str(hint["rejects"])


def _ratio(factor: Term, theta: Term, high: Term, low: Term) -> Term:
    """Of one factor of a likelihood at two values of the parameter."""
    if factor.op == "/" and theta not in factor.args[1].reads:
        return _ratio(factor.args[0], theta, high, low)
    if factor.op == "^" and theta not in factor.args[1].reads:
        return apply("^", _ratio(factor.args[0], theta, high, low), factor.args[1])
    return apply("/", mapped(factor, {theta: high}), mapped(factor, {theta: low}))


def _estimability(statement: Statement, notion: Term, question: Question, hint: Any) -> Reason | None:
    target, data = notion.args[:2]
    parameters = _listed(list(parameters_among(target.reads)))
    if "estimator" in hint:
        return None
    if "derivative" in hint:
        words = (
            "The probability of each outcome of {} is a polynomial in {}, so the expectation of any statistic is a "
            "polynomial of no greater degree. But {} is no such polynomial."
        )
        return Reason(words, (data, parameters, target))
    words = "Every expectation stays bounded at the end of the domain of {} where the natural parameter is least. "
    return Reason(words + "But {} has a pole there.", (parameters, target))


def by_prior(workings: Textbook, certificate: Certificate, claim: Term) -> Iterator[Draft]:
    """For `minimax` and `admissible`: the prior whose Bayes rule it is, and its risk."""
    rule, _, loss, _ = claim.args
    statement = workings.statement

    def prior(question: Question, hint: Any) -> Term:
        variables = cast("Any", question.problem)[0].family.space.scope.variables()
        return apply("beta", *(Writer(statement).term(read_number(x, variables)) for x in hint["prior"]["beta"]))

    priors = overheard(certificate, "conjugate", prior)
    for own in sorted(priors, key=lambda prior: len(prior.reads))[-1:]:
        words = "Under the prior {}, the posterior loss is a parabola in the action, with its vertex at {}. So that is "
        words += "the only Bayes rule" + (", and hence admissible." if claim.op == "admissible" else ". Its risk is")
        yield Draft(statement, claim, [], Reason(words, (own, rule)))
    if claim.op == "minimax":
        yield from (risks := worked(workings, placed(apply("risk", rule, loss), dict(statement.settings))))
        if priors:
            words = "This never exceeds its average under the prior"
            words = words if parameters_among(risks[-1].end.reads) else "This is constant, so it is the Bayes risk"
            yield Draft(
                statement, claim, [], Reason(words + ". No rule has a smaller average, so {} is minimax.", (rule,))
            )


def by_listing(workings: Textbook, claim: Term) -> Iterator[Draft]:
    """What goes before the engine's findings: an estimator's mean, or a test's likelihood ratio, size and power."""
    if claim.op == "umvue":
        yield from worked(workings, placed(apply("E", claim.args[0]), dict(workings.statement.settings)))
    if claim.op != "most_powerful":
        return
    test, data, *hypotheses = claim.args
    if any(x.op != "==" or x.args[0].op != "parameter" or not x.args[1].is_closed for x in hypotheses):
        return
    null, alternative = ({x.args[0]: x.args[1]} for x in hypotheses)
    if table := workings.ratios(data, null, alternative):
        yield Draft(workings.statement, claim, [], Reason("The likelihood ratio at each outcome is {}.", (table,)))
    rejecting = chance_or_mean(test)
    for words, values in (("The size is", null), ("The power is", alternative)):
        *others, last = worked(workings, placed(rejecting, values))
        yield from (*others, last._replace(lead=last.lead or Reason(words)))


def constructed(workings: Textbook, claim: Term) -> Iterator[Draft]:
    """That an average or an unbiased estimator is surely some formula, in a complete family."""
    event = claim.args[0].args[0] if claim.op == "==" and claim.args[0].op == "P" and claim.args[1] is ONE else ONE
    made, formula = (
        sorted(map(unwrapped, event.args), key=lambda x: x.op not in _MADE) if event.op == "==" else (ONE, ONE)
    )
    if made.op not in _MADE:
        return
    target = apply("E", made.args[0]) if made.op == "rao_blackwell" else made.args[0]
    for term in (apply("E", formula), target):
        yield from worked(workings, placed(term, dict(workings.statement.settings)))
    words = "So {} has the expectation {}. It is a function of a complete sufficient statistic, and therefore the only "
    yield Draft(workings.statement, claim, [], Reason(words + "such function that has.", (formula, target)))
