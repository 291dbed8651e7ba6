"""Arguments that single out a point: an optimum, the rival designs that boxes rule out, an example, a quantile."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from lpsym.engine.checker import Checker
from lpsym.engine.derivations.drafts import Draft, drafts, worked
from lpsym.engine.derivations.rewriting import placed
from lpsym.engine.families import is_continuous
from lpsym.engine.formulas import ZERO, Values
from lpsym.judge.decide import Judge
from lpsym.judge.exposition.means import Textbook
from lpsym.judge.exposition.replay import hints
from lpsym.results import Reason
from lpsym.statements.certificate import Certificate, decode
from lpsym.statements.terms import Term, apply, numeral, subterms, unwrapped

_WORSE = {"argmin": "greater", "argmax": "less"}
_MORE_PLACES = 2


def about_a_point(workings: Textbook, certificate: Certificate, part: Term) -> list[Draft]:
    return list(_example(workings, certificate, part)) or list(_quantile(workings, certificate, part))


def about_a_search(checker: Checker, certificate: Certificate) -> list[Draft]:
    """No line repeats the search, which may be long."""
    workings, claim = Textbook(checker, certificate.statement), unwrapped(certificate.statement.term)
    return list(_optimum(workings, certificate, claim)) or list(_by_boxes(workings, certificate, claim))


def _point(certificate: Certificate, at: Mapping[str, Any]) -> Values:
    names = {each.text: each for each in certificate.statement.declarations()}
    return {names[name]: decode(value, names) for name, value in at.items()}


def _at(point: Values, before: str, after: str, *terms: Term) -> Reason:
    equations = [apply("==", *pair) for pair in point.items()]
    return Reason(before + ", ".join(["{}"] * len(equations)) + after, (*equations, *terms))


def _there(workings: Textbook, point: Values) -> Textbook:
    statement = workings.statement
    return Textbook(workings.checker, replace(statement, settings=tuple({**dict(statement.settings), **point}.items())))


def _boxes(tree: list[Any], goal: str) -> str:
    """`goal` says what holds on a box that no condition rules out."""
    leaves = Counter(node and 1 for node in tree if not isinstance(node, list))
    if leaves == {0: 1}:
        return f"Bounds over the whole range show that {goal} throughout."
    kinds = {
        1: "On {} of them, bounds show that some condition fails throughout.",
        0: f"On {{}} of them, bounds show that {goal} throughout.",
        None: "On {} of them, there is only one point, which is worked out exactly.",
    }
    told = [words.format(leaves[kind]) for kind, words in kinds.items() if leaves[kind]]
    return " ".join([f"The whole range is cut into boxes, {leaves.total()} in all.", *told])


def _by_boxes(workings: Textbook, certificate: Certificate, part: Term) -> Iterator[Draft]:
    trees = [hint["boxes"] for hint in hints(certificate, "boxes") if "boxes" in hint]
    if len(trees) == 1:
        yield Draft(workings.statement, part, [], Reason(_boxes(trees[0], "the claim holds")))


def _optimum(workings: Textbook, certificate: Certificate, part: Term) -> Iterator[Draft]:
    optima, found = [x for x in subterms(part) if x.op in _WORSE], hints(certificate, "optimum")
    if len(optima) != 1 or len(found) != 1 or optima[0] not in map(unwrapped, part.args):
        return
    (quantity, *names, condition), point = optima[0].args, _point(certificate, found[0]["at"])
    point, worse = {name: point[name] for name in names}, _WORSE[optima[0].op]
    if condition.op == "true":
        words = _at(point, "Take ", ".")
    else:
        words = _at(point, "Take ", ", which meets the condition {}.", condition)
    there = _there(workings, point)
    yield Draft(workings.statement, part, [], words)
    yield from worked(there, placed(quantity, point)) if quantity not in names else ()
    rest = f"At every other allowed point{' that meets the condition' * (condition.op != 'true')}, {{}} is {worse}. "
    how = _boxes(found[0]["boxes"], f"it is {worse}") if "boxes" in found[0] else "This is checked case by case."
    yield Draft(workings.statement, part, [], Reason(rest + how, (quantity,)))


def _example(workings: Textbook, certificate: Certificate, part: Term) -> Iterator[Draft]:
    """For `sometimes`."""
    always = part.args[0] if part.op == "not" else part
    if part.op != "not" or always.op != "always" or always.args[0].op != "not":
        return
    (condition,) = always.args[0].args
    condition = apply(">", apply("P", condition), ZERO) if condition.randoms else unwrapped(condition)
    for point in (_point(certificate, hint["at"]) for hint in hints(certificate, "point")[:1] if hint.get("at")):
        there, claim = _there(workings, point), placed(condition, point)
        if there.value(claim) is apply("true"):
            yield Draft(workings.statement, part, [], _at(point, "It holds at ", "."))
            yield from drafts(there, claim, holds=True)


def _quantile(workings: Textbook, certificate: Certificate, part: Term) -> Iterator[Draft]:
    for quantile in (x for x in map(unwrapped, part.args) if x.op == "quantile" and not x.reads and not x.randoms):
        law, level = quantile.args
        if not is_continuous(unwrapped(law)):
            if value := workings.value(quantile):
                words = "Adding up its probabilities, the distribution function of {} first reaches {} at {}."
                yield Draft(workings.statement, part, [], Reason(words, (law, level, value)))
        elif hints(certificate, "quantile") and (ends := _between(workings, quantile, part)):
            words = "The distribution function of {} is below {} at {}, and above it at {}. The quantile lies between."
            yield Draft(workings.statement, part, [], Reason(words, (law, level, *ends)))


def _between(workings: Textbook, quantile: Term, claim: Term) -> list[Term]:
    """Decimals just below and just above it, with more places than the claim has."""
    value = Judge().show(replace(workings.statement, term=quantile)).value
    if not (value and value.bounds):
        return []
    places = _MORE_PLACES + max(len(x.text.partition(".")[2]) for x in subterms(claim) if x.op == "number")
    low, high = (Fraction(end) * 10**places for end in value.bounds)
    return [numeral(f"{Decimal(f'{end}e-{places}'):f}") for end in (math.ceil(low) - 1, math.floor(high) + 1)]
