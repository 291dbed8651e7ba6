"""A chain of evidence as a textbook's proof: the experiments, the side conditions, and then the chain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from lpsym.engine.statistics.observations import ANY_OTHER
from lpsym.kernel.terms import PRINCIPLES
from lpsym.render import tables
from lpsym.render.explanations import in_prose, sentence, which_case
from lpsym.render.layout import Block, Math, Paragraph, Styled, Text
from lpsym.render.mathematics import INLINE, is_piecewise
from lpsym.results import Derivation, Explanation, Reason
from lpsym.statements.statement import Statement
from lpsym.statements.terms import (
    DECLARATIONS,
    Term,
    apply,
    label,
    numeral,
    pairs,
    subterms,
    unwrapped,
)

_KINDS = {
    "mixture": ("M", "the mixture that runs each of the two experiments with probability one half"),
    "bridge": ("B", "an experiment that shares one outcome between its neighbours in the chain, and scales the others"),
    "coin": ("C", "a coin whose probability of heads is a multiple of the likelihood"),
    "reduced": ("S", "its neighbour in the chain with the proportional outcomes merged"),
}


def principle_name(principle: str) -> str:
    if principle not in PRINCIPLES:
        return f"the stated principle “{principle}”"
    name = principle.replace("durbin", "Durbin's").replace("_", " ")
    return name if name.endswith(("sufficiency", "conditionality")) else f"the {name} principle"


class _Chain(NamedTuple):
    """What the engine noted of one chain, in one case."""

    note: Explanation
    conditions: Sequence[Explanation]

    @property
    def facts(self) -> dict[str, Term]:
        return self.note.facts

    @property
    def experiments(self) -> list[tuple[str, tuple[Term, ...]]]:
        """Each with its name or kind, and its pairs of outcome and probability. The first pair is the observed one."""
        return [(each.args[0].text, each.args[1].args) for each in self.facts["experiments"].args]

    @property
    def generality(self) -> int:
        return len(self.facts["experiments"].reads)


def proof(statement: Statement, explanations: Sequence[Explanation]) -> tuple[list[Block], Derivation] | None:
    """For proved equalities of evidence: what is to be said before the chain, and the chain."""
    chains = [
        _Chain(each, explanations[max(0, n - len(each.facts["steps"].args)) : n])
        for n, each in enumerate(explanations)
        if each.kind == "chain" and "experiments" in each.facts
    ]
    claim = unwrapped(statement.term)
    if claim.op == "at" and all(value.is_closed for value in claim.args[2::2]):
        settings = dict(statement.settings) | dict(pairs(claim.args[1:]))
        statement = replace(statement, term=(claim := unwrapped(claim.args[0])), settings=tuple(settings.items()))
    if claim.op == "same_evidence" and chains:
        blocks, steps = _found(statement, claim, chains)
    elif claim.op == "derivation" and _is_one_chain(claim.args):
        blocks, steps = list(_written(statement, claim.args, chains)), list(claim.args)
    else:
        return None
    reasons = tuple(Reason(principle_name(step.text)) for step in steps)
    return blocks, Derivation(replace(statement, term=Term("derivation", steps)), reasons)


def ends(derivation: Derivation) -> tuple[Term, Term]:
    steps = derivation.statement.term.args
    return steps[0].args[0], steps[-1].args[1]


def _is_one_chain(steps: Sequence[Term]) -> bool:
    return all(x.op == "evidence_step" for x in steps) and all(a.args[1] is b.args[0] for a, b in pairwise(steps))


def _written(statement: Statement, steps: Sequence[Term], chains: Sequence[_Chain]) -> Iterator[Block]:
    """The user's own chain. The engine has noted a chain of one step for each of its steps and each case."""
    noted = [max(_noted_for(step, chains), key=lambda chain: chain.generality, default=None) for step in steps]
    yield from _instance(statement, list(filter(None, noted)), chains)
    between: dict[Term, dict[Term, Term]] = {}
    for step, chain in zip(steps[1:], noted[1:], strict=True):
        if chain:
            outcome, chance = chain.experiments[0][1][0].args
            between.setdefault(step.args[0].args[0], {})[outcome] = chance
    for variable, chances in between.items():
        if len(chances) > 1:
            yield Paragraph(("The chain passes through these outcomes of ", Math(INLINE.of(variable)), ":"), "lead")
            yield from tables.of_terms([("outcome",), ("probability",)], list(chances.items()))
    for number, (step, chain) in enumerate(zip(steps, noted, strict=True), 1):
        if chain:
            yield _step(number * (len(steps) > 1), step, chain, 0)


def _noted_for(step: Term, chains: Sequence[_Chain]) -> list[_Chain]:
    if any(side.op != "Ev" for side in step.args):
        return []
    names, outcomes = ([str(side.args[n]) for side in step.args] for n in (0, 1))
    own = [
        x for x in chains if [name for name, _ in x.experiments] == names and x.facts["steps"].args[0].text == step.text
    ]
    seen = [[str(listing[0].args[0]) for _, listing in chain.experiments] for chain in own]
    return [chain for chain, observed in zip(own, seen, strict=True) if observed == outcomes]


def _found(statement: Statement, claim: Term, chains: Sequence[_Chain]) -> tuple[list[Block], list[Term]]:
    # There is a chain for each case of the constants, and the most general one is shown.
    chain = max(chains, key=lambda each: each.generality)
    facts, blocks = chain.facts, list(_likelihoods(chain.facts))
    blocks[:0] = _instance(statement, [chain], chains)
    taken = {term.text for term in subterms(*statement.terms) if term.op in DECLARATIONS}
    made: dict[frozenset[Term], Term] = {}
    stops = [claim.args[0]]
    for place, (kind, listing) in enumerate(chain.experiments[1:-1], 1):
        if named := facts.get(f"stop {place}"):
            for variable in [term for term in subterms(named) if term.op == "random" and term.text not in taken]:
                taken.add(variable.text)
                blocks.append(
                    Paragraph(("Let ", Math(rf"{INLINE.of(variable)} \sim {INLINE.of(variable.args[0])}"), "."))
                )
            stops.append(named)
            continue
        if frozenset(listing) not in made:
            letter, description = _KINDS.get(kind, ("E", "the following experiment"))
            name = next(name for n in range(1, len(taken) + 2) if (name := letter + str(n) * (n > 1)) not in taken)
            taken.add(name)
            made[frozenset(listing)] = variable = Term("random", [_distribution(kind, claim, listing)], name)
            blocks += [
                Paragraph(("Let ", Math(INLINE.of(variable)), f" be {description}:"), "lead"),
                *_table(listing, _about(listing, facts["experiments"], chain.conditions)),
            ]
        stops.append(apply("Ev", made[frozenset(listing)], listing[0].args[0]))
    stops.append(claim.args[1])
    steps = [
        Term("evidence_step", pair, by.text) for pair, by in zip(pairwise(stops), facts["steps"].args, strict=True)
    ]
    if [step.text for step in steps] == ["likelihood"] and blocks:
        return blocks, steps
    return [*blocks, *(_step((n + 1) * (len(steps) > 1), step, chain, n) for n, step in enumerate(steps))], steps


def _instance(statement: Statement, shown: Sequence[_Chain], chains: Sequence[_Chain]) -> list[Block]:
    """Which case the chains that are shown are for, if there are others."""
    cases = (which_case(chain.note, statement, [each.note for each in chains]) for chain in shown)
    return [Paragraph((*case, "The other cases are checked in the same way.")) for case in dict.fromkeys(cases) if case]


def _likelihoods(facts: dict[str, Term]) -> Iterator[Block]:
    if not {"left", "right", "factor"} <= facts.keys():
        return
    left, right, factor = (Math(INLINE.of(facts[name])) for name in ("left", "right", "factor"))
    if is_piecewise(facts["left"]) or is_piecewise(facts["right"]):
        said = (
            ("The likelihoods are equal:",)
            if left == right
            else ("The first likelihood is ", factor, " times the second:")
        )
        yield Paragraph(said, "lead")
        yield from tables.of_terms(
            [("observation",), ("likelihood",)], [(numeral(1), facts["left"]), (numeral(2), facts["right"])]
        )
    elif left == right:
        yield Paragraph(("Both likelihoods are ", left, "."))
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


def _step(number: int, step: Term, chain: _Chain, place: int) -> Paragraph:
    """The side condition of the step at this place in the engine's chain. A lone step has the number 0."""
    lead: Text = (Styled("emphasis", f"Step {number}."), " ") if number else ()
    condition = chain.conditions[place]
    if any(side.op != "Ev" for side in step.args):
        return Paragraph((*lead, *sentence(condition)))
    own = _sufficiency(step, condition.facts) or _conditioning(step, condition.facts)
    first, second = (Math(INLINE.of(side.args[0])) for side in step.args)
    route: Text = ("From ", first, " to ", second, ". ") if number and first != second else ()
    return Paragraph((*lead, *(own or (*route, *sentence(condition)))))


def _sufficiency(step: Term, facts: dict[str, Term]) -> Text:
    (variable, one), (same, other) = (side.args for side in step.args)
    if step.text != "sufficiency" or "share" not in facts:
        return ()
    if variable is not same:
        renamed = ("The experiment ", *in_prose(same), " is ", *in_prose(variable), " with its outcomes renamed.")
        return renamed if facts["share"] is numeral("1/2") else ()
    return (
        *("Take the statistic of ", *in_prose(variable), " that gives ", *in_prose(one), " and ", *in_prose(other)),
        " one value, and keeps all other outcomes apart. Given that value, the first of the two has probability ",
        *(*in_prose(facts["share"]), ", whatever the parameter. So the statistic is sufficient."),
    )


def _conditioning(step: Term, facts: dict[str, Term]) -> Text:
    if not {"whole", "chance"} <= facts.keys() or facts.keys().isdisjoint(("component", "event")):
        return ()
    end = int(facts["whole"] is numeral(1))
    whole, part = step.args[end].args[0], step.args[1 - end].args[0]
    law = unwrapped(whole.args[0]) if whole.op == "random" else whole
    if "component" in facts or (law.op == "mixture" and step.text == "weak_conditionality"):
        event: Text = ("The mixture ", *in_prose(whole), " runs ", *in_prose(part), " with probability ")
    else:
        event = (
            "In ",
            *in_prose(whole),
            " the event ",
            *in_prose(apply("set", *facts["event"].args)),
            " has probability ",
        )
    unmerged = " No outcome in it is proportional to one outside." if step.text == "durbin_conditionality" else ""
    return (
        *(*event, *in_prose(facts["chance"]), ", whatever the parameter. Given this ancillary event, "),
        *(*in_prose(whole), " is ", *in_prose(part), f" with its outcomes renamed.{unmerged}"),
    )
