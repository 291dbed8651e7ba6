"""A chain of evidence as a textbook's proof: the experiments, the side conditions, and then the chain."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from lpsym.model.statement import Statement
from lpsym.model.terms import DECLARATIONS, Term, apply, numeral, subterms, unwrapped
from lpsym.render import tables
from lpsym.render.explanations import sentence
from lpsym.render.layout import Block, Math, Paragraph, Text
from lpsym.render.mathematics import INLINE, is_piecewise
from lpsym.results import Derivation, Explanation, Reason

_KINDS = {
    "mixture": ("M", "the mixture that runs each of the two experiments with probability one half"),
    "bridge": ("B", "an experiment that shares one outcome between its neighbours in the chain, and scales the others"),
    "coin": ("C", "a coin whose probability of heads is a multiple of the likelihood"),
    "reduced": ("S", "its neighbour in the chain with the proportional outcomes merged"),
}


def principle_name(principle: str) -> str:
    return principle.replace("durbin", "Durbin's").replace("_", " ") + " principle" * (
        principle in ("likelihood", "stopping_rule", "censoring")
    )


def side_conditions(explanations: Sequence[Explanation], first: int = 1) -> Iterator[Block]:
    steps = [each for each in explanations if each.kind == "step"]
    for number, step in enumerate(steps, first):
        yield Paragraph((f"Step {number}. " * (len(steps) > 1), *sentence(step)))


def found_chain(statement: Statement, explanations: Sequence[Explanation]) -> tuple[list[Block], Derivation] | None:
    """For a proved equality of two Ev terms: what is to be said before the chain, and the chain."""
    claim = unwrapped(statement.term)
    place = next((n for n, each in enumerate(explanations) if each.kind == "chain"), None)
    if claim.op != "same_evidence" or place is None or "experiments" not in (facts := explanations[place].facts).keys():
        return None
    principles = [step.text for step in facts["steps"].args]
    taken = {term.text for term in subterms(*statement.terms) if term.op in DECLARATIONS}
    blocks: list[Block] = list(_likelihoods(facts))
    made: dict[frozenset[Term], Term] = {}
    stops = [claim.args[0]]
    for experiment in facts["experiments"].args[1:-1]:
        kind, listing = experiment.args[0].text, experiment.args[1].args
        if frozenset(listing) not in made:
            letter, description = _KINDS.get(kind, ("E", "the following experiment"))
            name = next(name for n in range(1, len(taken) + 2) if (name := letter + str(n) * (n > 1)) not in taken)
            taken.add(name)
            made[frozenset(listing)] = variable = Term("random", [_distribution(kind, claim, listing)], name)
            blocks += [Paragraph(("Let ", Math(INLINE.of(variable)), f" be {description}:"), "lead"), *_table(listing)]
        stops.append(apply("Ev", made[frozenset(listing)], listing[0].args[0]))
    stops.append(claim.args[1])
    conditions = [each for each in explanations[:place] if each.kind == "step"][-len(principles) :]
    for number, (condition, principle) in enumerate(zip(conditions, principles, strict=False), 1):
        merged = _statistic(stops[number - 1], stops[number]) if principle == "sufficiency" else ()
        blocks.append(Paragraph((f"Step {number}. " * (len(principles) > 1), *merged, *sentence(condition))))
    steps = [Term("evidence_step", ends, by) for ends, by in zip(pairwise(stops), principles, strict=True)]
    reasons = tuple(Reason(principle_name(by)) for by in principles)
    return blocks, Derivation(replace(statement, term=Term("derivation", steps)), reasons)


def _likelihoods(facts: dict[str, Term]) -> Iterator[Block]:
    if not {"left", "right", "factor"} <= facts.keys():
        return
    left, right, factor = (Math(INLINE.of(facts[name])) for name in ("left", "right", "factor"))
    if is_piecewise(facts["left"]) or is_piecewise(facts["right"]):
        yield Paragraph(("The first likelihood is ", factor, " times the second:"), "lead")
        yield from tables.of_terms(
            [("observation",), ("likelihood",)], [(numeral(1), facts["left"]), (numeral(2), facts["right"])]
        )
    else:
        yield Paragraph(("The likelihoods are ", left, " and ", right, ", so their ratio is ", factor, "."))


def _distribution(kind: str, claim: Term, listing: Sequence[Term]) -> Term:
    if kind == "mixture" and all(side.op == "Ev" for side in claim.args):
        return apply("mixture", *(apply("entries", numeral("1/2"), side.args[0]) for side in claim.args))
    return apply("lookup", *(part for entry in listing for part in entry.args))


def _table(listing: Sequence[Term]) -> Iterator[Block]:
    return tables.of_terms([("outcome",), ("probability",)], [entry.args for entry in listing])


def _statistic(one: Term, other: Term) -> Text:
    if not (one.op == other.op == "Ev" and one.args[0] is other.args[0]):
        return ()
    first, second = (Math(INLINE.of(side.args[1])) for side in (one, other))
    return ("Take the statistic that gives ", first, " and ", second, " one value and keeps all other outcomes apart. ")
