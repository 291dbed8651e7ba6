"""Equalities of evidence: a claim by a chain of steps, and a derivation's step by one application.

A proof notes a finding of kind "chain", with these facts:

    principles   those that the steps use
    left, right  the two likelihoods, and `factor`, the first over the second
    experiments  for each experiment along the chain, from the left side to the right: its name, and its
                 (outcome, probability) pairs with the observed one first
    stop 1, ...  the Ev term of each experiment between the sides, unless the checker built it
    steps        for each step, its principle

A finding of kind "step" with the side condition comes before it for each step.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from lpsym.engine.advice import Hint, RuleNote
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_integer, as_real, as_sequence, equal
from lpsym.engine.evidence import principles
from lpsym.engine.evidence.censoring import censoring_step
from lpsym.engine.evidence.chains import built, legs, steps_of
from lpsym.engine.evidence.principles import StepFails, not_proportional, reason
from lpsym.engine.evidence.stopping_rule import counts_of, stopping_factor, stopping_rule_step
from lpsym.engine.laws.experiment import is_made_from
from lpsym.engine.numbers.symbolic import over
from lpsym.engine.space.likelihood import Cases
from lpsym.engine.statistics.findings import fails, forget_findings, holds, shown
from lpsym.engine.statistics.observations import Link, Observation, Pair, Side
from lpsym.engine.statistics.sufficiency import sufficient
from lpsym.statements.errors import InvalidInput, Rejected, Undecided, require
from lpsym.statements.terms import Term, apply, local, parameters_among, unwrapped

_STATISTIC = local("the observed statistic")


class _Stop(NamedTuple):
    name: str
    term: Term | None
    cases: Cases
    parts: Observation


class _Leg(NamedTuple):
    stops: list[_Stop]
    reasons: list[tuple[str, RuleNote]]
    """For each step, its principle and its side condition."""


def _likelihood_step(pair: Pair) -> RuleNote:
    left, right = principles.measured(Pair(pair.cases, pair.left[:1], pair.right[:1]))
    return reason("the likelihoods are proportional, with factor {factor}", factor=over(left[0].size, right[0].size))


_ON_LIKELIHOODS: dict[str, Callable[[Pair], RuleNote]] = {
    "sufficiency": principles.sufficiency,
    "likelihood": _likelihood_step,
    **{
        name: partial(principles.conditioning, principle=name)
        for name in ("weak_conditionality", "conditionality", "durbin_conditionality")
    },
}
_ON_DESIGNS = {"stopping_rule": stopping_rule_step, "censoring": censoring_step}
PRINCIPLES = (*_ON_LIKELIHOODS, *_ON_DESIGNS)
"""Those that the engine has rules for."""


def are_linked(link: Link, term: Term) -> bool:
    try:
        if link.factor is None:
            _note_informative_rules(link)
            raise not_proportional(link.cases, link.left, link.right)
        return _by_chain(link) if term.op == "same_evidence" else _linked(link, _one_step(link, term.text))
    except StepFails as failure:
        return fails(link.scope, "no_chain", failure.sentence, failure.witness, **failure.facts)


def _note_informative_rules(link: Link) -> None:
    for side in link.sides:
        with suppress(Undecided):
            cases, factor = stopping_factor(link, side)
            if cases.constant(factor) is None:
                sentence = "the rule of {design} is informative: it puts the factor {factor} into the likelihood"
                link.scope.cell.advice.note("informative", sentence, design=side.variable, factor=shown(cases, factor))


def _one_step(link: Link, principle: str) -> _Leg:
    if principle in _ON_DESIGNS:
        found = _ON_DESIGNS[principle](link)
    else:
        found = (
            _as_written(link, principle)
            or (principle == "sufficiency" and _through_counts(link))
            or _ON_LIKELIHOODS[principle](link.coarse if principle == "likelihood" else link.fine)
        )
    return _Leg([_stop(link, link.coarse, end) for end in ("left", "right")], [(principle, found)])


def _stop(link: Link, pair: Pair, recipe: object) -> _Stop:
    parts = built(pair, recipe)
    if isinstance(recipe, list):
        return _Stop(recipe[0], None, pair.cases, parts)
    side = link.sides[1 if recipe == "right" else 0]
    return _Stop(str(side.variable), side.term, pair.cases, parts)


def _by_chain(link: Link) -> bool:
    allowed = link.scope.context.principles

    def check(hint: Hint) -> bool:
        steps = steps_of(hint)
        require(
            all(step.get("by") in allowed for step in steps), "a step uses a principle that the claim does not allow"
        )
        require(steps[-1].get("to") == "right", "the chain does not end at the right side")
        try:
            return _linked(link, *(along(*leg, hint.get("outcomes") == "all") for leg in legs(link, hint)))
        except StepFails:
            raise Rejected("a step of the chain fails its side condition") from None
        except InvalidInput as error:
            # Each side's own likelihood has been found by now, so the claim is not what is at fault.
            raise Rejected(f"an experiment of the chain is out of reach or faulty: {error}") from None

    try:
        return link.scope.cell.advice.consult(
            "chain", link, check, f"the likelihoods are proportional, but no chain by {', '.join(allowed)} was found"
        )
    except Undecided:
        if set(allowed) == {"sufficiency"}:
            _through_counts(link)
            principles.require_same_reduction(link.fine)
        raise


def along(link: Link, steps: list[Hint], lists_all: bool) -> _Leg:
    """One leg of a chain."""
    require(link.factor is not None, "a stop of a chain has a likelihood that is not proportional to the others")
    if len(steps) == 1:
        return _one_step(link, str(steps[0]["by"]))
    used = [str(step["by"]) for step in steps]
    require(all(principle in _ON_LIKELIHOODS for principle in used), "this principle links only the sides themselves")
    pair = link.fine if lists_all else link.coarse
    stops = [_stop(link, pair, recipe) for recipe in ("left", *(step.get("to") for step in steps))]
    reasons = [
        (principle, _ON_LIKELIHOODS[principle](Pair(pair.cases, one.parts, other.parts)))
        for principle, (one, other) in zip(used, pairwise(stops), strict=True)
    ]
    return _Leg(stops, reasons)


def _linked(link: Link, *route: _Leg) -> bool:
    stops = [*(stop for leg in route for stop in leg.stops[:-1]), route[-1].stops[-1]]
    used, conditions = zip(*(each for leg in route for each in leg.reasons), strict=True)
    link.scope.cell.advice.record += conditions
    return holds(
        link.scope,
        "chain",
        f"the likelihood {{left}} is {{factor}} times {{right}}, and the chain is by {', then '.join(used)}",
        principles=tuple(dict.fromkeys(used)),
        left=shown(link.cases, link.left),
        right=shown(link.cases, link.right),
        factor=link.factor,
        experiments=lambda: [
            (name, [(part.name, cases.term(part.likelihood)) for part in parts[:40]]) for name, _, cases, parts in stops
        ],
        steps=used,
        **{f"stop {n}": stop.term for n, stop in enumerate(stops[1:-1], 1) if stop.term},
    )


def _as_written(link: Link, principle: str) -> RuleNote | None:
    """The steps that the terms themselves show, which need no list of outcomes however many there are."""
    left, right = link.sides
    if left.view.settings or right.view.settings or link.space.scope is not link.scope or link.factor is None:
        return None
    if principle == "sufficiency" and unwrapped(left.variable) is unwrapped(right.variable):
        return principles.merging(link.factor)
    for whole, part, ratio in ((left, right, link.factor), (right, left, over(1, link.factor))):
        if principle == "sufficiency" and _is_sufficient_for(link, part, whole):
            return reason("{statistic} is sufficient for {variable}", statistic=part.variable, variable=whole.variable)
        halves = principle == "weak_conditionality" and link.scope.cell.is_zero(2 * ratio - 1)
        if (halves or principle == "conditionality") and _is_component(link, part, whole):
            sentence = "the mixture chooses {component} with probability {chance}"
            return reason(sentence, component=part.variable, chance=ratio, whole=int(whole is right))
    return None


def _through_counts(link: Link) -> RuleNote | None:
    """Sufficiency without a list of paths: a sufficient statistic of a sample's counts is one of the sample."""
    with suppress(Undecided, InvalidInput):
        counts = [counts_of(link, side) for side in link.sides]
        if not any(counts):
            return None
        left, right = ((own or side).term for own, side in zip(counts, link.sides, strict=True))
        pair = Link(link.scope, left, right, link.space).fine
        try:
            principles.require_same_reduction(pair)
        except StepFails as failure:
            failure.sentence += ", where a sample is written as the counts of its draws' outcomes"
            raise
        order = 1 if counts[0] else -1
        if not all(counts) and principles.is_merger(pair.cases.outer, *principles.measured(pair)[::order]):
            sample, other = (side.variable for side in link.sides[::order])
            sentence = "the counts are sufficient for {variable}, and merging proportional ones gives {statistic}"
            return reason(sentence, variable=sample, statistic=other)
    return None


def _is_component(link: Link, part: Side, whole: Side) -> bool:
    variable = unwrapped(whole.variable)
    if variable.op != "random" or variable.args[0].op != "mixture" or variable.args[0].randoms:
        return False
    number, outcome = as_sequence(whole.outcome)
    weight, component = unwrapped(variable.args[0].args[as_integer(link.scope.cell, number) - 1]).args
    is_fixed = not parameters_among(weight.reads)
    return (
        is_fixed and unwrapped(component) is unwrapped(part.variable) and equal(link.scope.cell, outcome, part.outcome)
    )


def _is_sufficient_for(link: Link, statistic: Side, whole: Side) -> bool:
    if not statistic.variable.randoms or not is_made_from(statistic.variable, whole.variable):
        return False
    mark = len(link.scope.cell.advice.record)
    together = apply("P", apply("and", whole.event, statistic.event_of(_STATISTIC)))

    def is_possible(case: Scope) -> bool:
        return not case.cell.is_zero(
            as_real(evaluate(whole.view.on(case).bind(_STATISTIC, statistic.outcome), together))
        )

    try:
        is_its_value = link.space.find(is_possible) is not None
        return is_its_value and sufficient(link.scope, statistic.variable, whole.variable)
    except Undecided:
        return False
    finally:
        forget_findings(link.scope, mark)
