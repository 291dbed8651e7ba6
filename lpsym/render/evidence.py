"""A chain of evidence as a textbook's proof: the experiments, the side conditions, and then the chain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from lpsym.checker.observations import ANY_OTHER
from lpsym.model.statement import Statement
from lpsym.model.terms import DECLARATIONS, Term, apply, in_order, label, numeral, subterms, unwrapped
from lpsym.render import tables
from lpsym.render.explanations import sentence
from lpsym.render.formulas import listed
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
    name = principle.replace("durbin", "Durbin's").replace("_", " ")
    return name if name.endswith(("sufficiency", "conditionality")) else f"the {name} principle"


def side_conditions(derivation: Term, explanations: Sequence[Explanation]) -> Iterator[Block]:
    """For the user's own steps, if there is one finding for each."""
    steps = [(number, step) for number, step in enumerate(derivation.args, 1) if step.op == "evidence_step"]
    conditions = [each for each in explanations if each.kind == "step"]
    if len(conditions) == len(steps):
        for (number, step), condition in zip(steps, conditions, strict=True):
            yield Paragraph((*_step(number, step.args), *sentence(condition)))


def found_chain(statement: Statement, explanations: Sequence[Explanation]) -> tuple[list[Block], Derivation] | None:
    """For a proved equality of two Ev terms: what is to be said before the chain, and the chain."""
    claim = unwrapped(statement.term)
    chains = [n for n, each in enumerate(explanations) if each.kind == "chain" and "experiments" in each.facts]
    if claim.op != "same_evidence" or not chains:
        return None
    # There is a chain for each case of the constants, and the most general one is shown.
    place = max(chains, key=lambda n: len(explanations[n].facts["experiments"].reads))
    facts = explanations[place].facts
    principles = [step.text for step in facts["steps"].args]
    taken = {term.text for term in subterms(*statement.terms) if term.op in DECLARATIONS}
    blocks: list[Block] = list(_likelihoods(facts))
    if fixed := in_order(claim.reads - facts["experiments"].reads - dict(statement.settings).keys()):
        names = Math(listed([INLINE.of(name) for name in fixed]))
        cases = ("The checker takes the values of ", names, " one by one. This is one case.")
        blocks[:0] = [Paragraph(cases)] * (len({explanations[n].facts["experiments"] for n in chains}) > 1)
    conditions = [each for each in explanations[:place] if each.kind == "step"][-len(principles) :]
    made: dict[frozenset[Term], Term] = {}
    stops = [claim.args[0]]
    for experiment in facts["experiments"].args[1:-1]:
        kind, listing = experiment.args[0].text, experiment.args[1].args
        if frozenset(listing) not in made:
            letter, description = _KINDS.get(kind, ("E", "the following experiment"))
            name = next(name for n in range(1, len(taken) + 2) if (name := letter + str(n) * (n > 1)) not in taken)
            taken.add(name)
            made[frozenset(listing)] = variable = Term("random", [_distribution(kind, claim, listing)], name)
            blocks += [
                Paragraph(("Let ", Math(INLINE.of(variable)), f" be {description}:"), "lead"),
                *_table(listing, _about(listing, facts["experiments"], conditions)),
            ]
        stops.append(apply("Ev", made[frozenset(listing)], listing[0].args[0]))
    stops.append(claim.args[1])
    for number, (condition, principle) in enumerate(zip(conditions, principles, strict=False), 1):
        merged = _statistic(stops[number - 1], stops[number]) if principle == "sufficiency" else ()
        blocks.append(Paragraph((*_step(number, stops[number - 1 : number + 1]), *merged, *sentence(condition))))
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


def _about(listing: Sequence[Term], experiments: Term, conditions: Sequence[Explanation]) -> Iterator[dict[str, Term]]:
    """The facts of the steps whose ancillary event can only be one of this experiment."""
    others = [each.args[1].args for each in experiments.args if set(each.args[1].args) != set(listing)]
    for facts in (each.facts for each in conditions if {"event", "chance"} <= each.facts.keys()):
        if not any({entry.args[0] for entry in other} >= set(facts["event"].args) for other in others):
            yield facts


def _table(listing: Sequence[Term], steps: Iterable[dict[str, Term]]) -> Iterator[Block]:
    """Where an ancillary event has two outcomes, the second is written as what the first leaves of it."""
    chances = {entry.args[0]: entry.args[1] for entry in listing}
    for facts in steps:
        event = facts["event"].args
        if len(event) == 2 and chances.keys() >= set(event) and not is_piecewise(chances[event[0]]):
            remainder = apply("+", facts["chance"], apply("negative", chances[event[0]]))
            if 1.5 * len(str(remainder)) < len(str(chances[event[1]])):
                chances[event[1]] = remainder
    yield from tables.of_terms([("outcome",), ("probability",)], list(chances.items()))
    if label(ANY_OTHER) in subterms(*chances):
        yield Paragraph(
            (f"“{ANY_OTHER.capitalize()}” stands for the remaining outcomes, which stay distinct.",), "remark"
        )


def _step(number: int, ends: Sequence[Term]) -> Text:
    if any(end.op != "Ev" for end in ends):
        return (f"Step {number}. ",)
    first, second = (Math(INLINE.of(end.args[0])) for end in ends)
    return (f"Step {number}, ", *(("within ", first) if first == second else ("from ", first, " to ", second)), ". ")


def _statistic(one: Term, other: Term) -> Text:
    if not (one.op == other.op == "Ev" and one.args[0] is other.args[0]):
        return ()
    first, second = (Math(INLINE.of(side.args[1])) for side in (one, other))
    return ("Take the statistic that gives ", first, " and ", second, " one value and keeps all other outcomes apart. ")
