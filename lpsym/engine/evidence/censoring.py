"""Censoring mechanisms, and the two censoring principles of Berger and Wolpert (1988, section 4.3)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from lpsym.engine.advice import RuleNote
from lpsym.engine.evaluation.compiler import evaluate, from_terms
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Numbering, as_condition, as_sequence, concrete, written
from lpsym.engine.evidence.principles import StepFails, reason
from lpsym.engine.laws.experiment import Experiment, View, observe, observe_on, require_statistic
from lpsym.engine.laws.unlisted_outcomes import (
    InTail,
    OtherOutcome,
    has_placeholder,
    has_unknown_function,
    may_coincide,
)
from lpsym.engine.statistics.ancillarity import ancillary, independent
from lpsym.engine.statistics.censored_counts import censored_event
from lpsym.engine.statistics.findings import fails, holds, quietly
from lpsym.engine.statistics.observations import ANY_OTHER, Link
from lpsym.engine.statistics.sufficiency import keeps_apart
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, apply, involved, parameters_among, with_parents


def _named(value: Value) -> Value:
    if type(value) is tuple:
        return tuple(map(_named, value))
    return ANY_OTHER if has_placeholder(value) else value


def _alone(value: Value, draws: list[Value]) -> Value:
    """With its unlisted draws numbered from 0, whatever else was drawn with it."""
    if type(value) is tuple:
        return tuple(_alone(entry, draws) for entry in value)
    if isinstance(value, InTail | OtherOutcome):
        if value not in draws:
            draws.append(value)
        return replace(value, draw=draws.index(value))
    return value


@from_terms
def equivalent_censoring_meaning(scope: Scope, first: Term, second: Term, variable: Term, event: Term) -> bool:
    (experiment,) = observe(scope, View(variable, (first, second, event)))
    cell = scope.cell
    # A remainder on which both reports are constant behaves as one outcome.
    varying = [remainder for remainder in experiment.remainders if has_placeholder(remainder.statistics[:2])]
    points = [
        *experiment.outcomes,
        *(remainder for remainder in experiment.remainders if not has_placeholder(remainder.statistics[:2])),
    ]
    numberings = Numbering(), Numbering()
    reports = [[own.add(cell, y) for own, y in zip(numberings, x.statistics, strict=False)] for x in points]
    partners: list[dict[int, dict[int, Value]]] = [{}, {}]
    for point, report in zip(points, reports, strict=True):
        for side in (0, 1):
            partners[side].setdefault(report[side], {}).setdefault(report[1 - side], point.value)
    inside = [(x, report) for x, report in zip(points, reports, strict=True) if as_condition(x.statistics[2])]
    for point, report in inside:
        for side in (0, 1):
            for other, value in partners[side][report[side]].items():
                if other != report[1 - side]:
                    witness = {"outcome": _named(point.value), "other outcome": _named(value)}
                    sentence = "{merges} reports {outcome} and {other outcome} alike, but {parts} tells them apart"
                    terms = (first, second)
                    return fails(scope, "not_equivalent", sentence, witness, merges=terms[side], parts=terms[1 - side])
    for remainder in varying:
        may_join = (may_coincide(cell, remainder.statistics[n], x.statistics[n]) for x, _ in inside for n in (0, 1))
        is_exact = all(keeps_apart(experiment, remainder, side) for side in (0, 1))
        if not is_exact and (as_condition(remainder.statistics[2]) or any(may_join)):
            raise Undecided("the preimages depend on outcomes that are not listed")
    return holds(scope, "equivalent_censoring", "on the event, the two reports leave the same sets of values")


class Preimage(NamedTuple):
    """The pairs (x, l) that give one report: for each l that has any, its set of x."""

    sections: dict[Value, dict[Value, None]]

    @staticmethod
    def of(experiment: Experiment) -> Preimage:
        """From the outcomes (x, l), with the report's event as their statistic."""
        values, times = Numbering(), Numbering()
        sections: dict[Value, dict[Value, None]] = {}
        cell = experiment.cases.outer
        for point in (*experiment.outcomes, *experiment.remainders):
            if point.overlaps or has_unknown_function(point.value):
                raise Undecided("the preimage depends on outcomes that are not listed")
            if point.statistics[0]:
                sides = zip((values, times), as_sequence(point.value), strict=True)
                x, time = (own.values[own.add(cell, _alone(y, []))] for own, y in sides)
                sections.setdefault(time, {})[x] = None
        return Preimage(sections)

    @property
    def values(self) -> list[Value]:
        return list(dict.fromkeys(x for section in self.sections.values() for x in section))

    def gap(self) -> tuple[Value, Value, Value, Value] | None:
        """(a, b, l, m) with (a, l) and (b, m) in it but not (a, m). None if it is a product set."""
        holder = {x: time for time, section in self.sections.items() for x in section}
        for time, section in self.sections.items():
            if len(section) < len(holder):
                missing = next(x for x in holder if x not in section)
                return missing, next(iter(section)), holder[missing], time
        return None


_NO_PRODUCT = (
    "the pairs {pair} and {other pair} give this report, but {missing pair} does not. So if the censored variable "
    "is {a} or {b}, the report {meaning} under a censoring time that is surely {l}, and means {b} under one that is "
    "surely {m}"
)


def _no_product(preimage: Preimage) -> StepFails | None:
    """With the family and the two censoring distributions of Berger and Wolpert's Theorem 6."""
    if (gap := preimage.gap()) is None:
        return None
    both = gap[1] in preimage.sections[gap[2]]
    a, b, first, second = as_sequence(_named(gap))
    witness = {"pair": (a, first), "other pair": (b, second), "missing pair": (a, second)}
    sentence = _NO_PRODUCT.replace("{meaning}", "is certain" if both else "means {a}")
    return StepFails(sentence, witness, a=a, b=b, l=first, m=second)


def _preimage(scope: Scope, report: Term, value: Term, variable: Term, time: Term) -> Preimage:
    require_statistic(value)
    event = None if value.randoms else censored_event(report, concrete(evaluate(scope, value)), value)
    # The report itself is listed only to have it checked as a function of the pair.
    statistics = (event,) if event else (apply("==", report, value), report)
    preimage = Preimage.of(observe(scope, View(apply("entries", variable, time), statistics))[0])
    if not preimage.sections:
        raise Undefined(f"{report} cannot be {value if value.randoms else written(evaluate(scope, value))}", report)
    return preimage


@from_terms
def noninformative_censoring_meaning(scope: Scope, report: Term, value: Term, variable: Term, time: Term) -> bool:
    preimage = _preimage(scope, report, value, variable, time)
    if not quietly(scope, lambda: ancillary(scope, time) and independent(scope, variable, time)):
        return False
    if failure := _no_product(preimage):
        return fails(scope, "informative_censoring", failure.sentence, failure.witness, **failure.facts)
    sentence = "the report says that {variable} is among {values} and the censoring time among {times}, and no more"
    sets = {"values": _named(tuple(preimage.values)), "times": _named(tuple(preimage.sections))}
    return holds(scope, "noninformative_censoring", sentence, variable=variable, **sets)


@from_terms
def counterexample_meaning(scope: Scope, report: Term, value: Term, variable: Term, time: Term) -> Value:
    preimage = _preimage(scope, report, value, variable, time)
    if not quietly(scope, lambda: independent(scope, variable, time)):
        raise Undefined(f"{time} must be independent of {variable}")
    gap = preimage.gap()
    if gap is None:
        raise Undefined("the preimage is a product set, so the censoring distribution never matters")
    if has_placeholder(gap):
        raise Undecided("the counterexample needs outcomes that are not listed")
    return gap


def _joint(variables: Iterable[Term]) -> Term:
    ordered = sorted(variables, key=lambda variable: variable.text)
    return ordered[0] if len(ordered) == 1 else apply("entries", *ordered)


def censoring_step(link: Link) -> RuleNote:
    named = [side.variable.randoms for side in link.sides]
    censored = [{variable for variable in own if parameters_among(involved(variable))} for own in named]
    # A variable that only one side names may be a copy of one that only the other names.
    may_be_copies = bool(censored[0] - censored[1] and censored[1] - censored[0])
    if len(censored[0]) != len(censored[1]) or not censored[0].isdisjoint(censored[1]):
        censored = [censored[0] | censored[1]] * 2
    views = []
    for side, own, variables in zip(link.sides, named, censored, strict=True):
        if not set(with_parents(variables)).isdisjoint(with_parents(own - variables)):
            raise Undecided(f"in {side.variable}, the censoring may depend on what it censors")
        pair = apply("entries", _joint(variables), _joint(own - variables))
        views += [
            side.view._replace(variable=pair, statistics=(side.event,)),
            side.view._replace(variable=pair.args[0]),
        ]
    experiments, _ = observe_on(link.space, views)
    is_one_variable = censored[0] == censored[1] and link.sides[0].view.settings == link.sides[1].view.settings
    if not (is_one_variable or _are_alike(*experiments[1::2])):
        raise Undecided("the two sides censor variables with different distributions")
    left, right = (Preimage.of(experiment) for experiment in experiments[::2])
    for preimage in (left, right):
        if failure := _no_product(preimage):
            raise failure
    numbering = Numbering()
    sets = [{numbering.add(link.scope.cell, x) for x in preimage.values} for preimage in (left, right)]
    if sets[0] != sets[1]:
        if may_be_copies or not is_one_variable:
            raise Undecided("the two sides leave different values of two variables, which may be a relabelling")
        witness = {"outcome": _named(numbering.values[min(sets[0] ^ sets[1])])}
        raise StepFails("one report leaves the value {outcome} possible, and the other does not", witness)
    return reason(
        "each report says that {variable} is among {values}, and nothing more about the parameter",
        variable=_joint(censored[0]),
        values=_named(tuple(left.values)),
    )


def _are_alike(left: Experiment, right: Experiment) -> bool:
    others = {outcome.value: outcome.likelihood for outcome in right.require_finite().outcomes}
    return len(others) == len(left.require_finite().outcomes) and all(
        outcome.value in others and left.cases.equal(outcome.likelihood, others[outcome.value])
        for outcome in left.outcomes
    )
