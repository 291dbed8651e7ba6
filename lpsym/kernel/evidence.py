"""Equalities of evidence: chains of steps, each of which is one application of one principle.

Every principle keeps the observed likelihood the same up to a constant factor. So likelihoods that are not proportional
are linked by no chain: that is the converse half of Birnbaum's theorem (1962).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from .argument import Hint, as_fields, as_list
from .designs import is_censoring_step, is_stopping_rule_step
from .errors import Beyond, Rejected, Undefined, Unreadable, require
from .formulas import Number, over
from .functions import read_number
from .likelihoods import Cases, added, combination
from .observations import Link, Pair, Side
from .principles import (
    Observation,
    Part,
    factor_between,
    is_conditioning,
    is_relabelling,
    reduced,
    reductions_differ,
    require_merger,
)
from .scopes import Meaning, Scope, once
from .signs import NONNEGATIVE, POSITIVE, has_sign
from .terms import Model, Term

CONDITIONALITY = ("weak_conditionality", "conditionality", "durbin_conditionality")


class Merging(NamedTuple):
    """The problem of the rule "merger"."""

    cases: Cases
    left: Observation
    right: Observation


def _is_step(link: Link, pair: Pair, principle: object, part: object) -> bool:
    """Whether one application of a principle on likelihoods links two observations."""
    cases, left, right = pair
    if principle in CONDITIONALITY:
        return is_conditioning(cases, left, right, str(principle))
    require(principle in ("sufficiency", "likelihood"), "this principle links only experiments that are named")
    if principle == "likelihood" or is_relabelling(cases, left, right):
        return True

    def check(hint: Hint) -> bool:
        if not hint:
            require(reductions_differ(cases, left, right), "a step by sufficiency needs its statistic")
            return False
        fine, coarse = (left, right) if hint.get("of") == "left" else (right, left)
        require_merger(cases, fine, coarse, hint.get("statistic"))
        return True

    return link.space.scope.step("merger", link.space.term, check, Merging(cases, left, right), part)


def _holds_along(link: Link, steps: Sequence[Hint], listing: object) -> bool:
    """Whether each step holds, from the left side of a link, through experiments that are built, to its right side."""
    if len(steps) == 1 and steps[0].get("by") in ("stopping_rule", "censoring"):
        return is_stopping_rule_step(link) if steps[0]["by"] == "stopping_rule" else is_censoring_step(link)
    pair = link.listed(listing)
    stops = [pair.left, *(built(pair, step.get("to")) for step in steps[:-1]), pair.right]
    return all(
        _is_step(link, Pair(pair.cases, *ends), step.get("by"), [link.leg, number])
        for number, (step, ends) in enumerate(zip(steps, pairwise(stops), strict=True))
    )


def built(pair: Pair, recipe: object) -> Observation:
    """An experiment between two whose observed likelihoods are proportional. Each recipe gives probabilities that are
    not negative and sum to 1, and an observation whose likelihood is proportional to theirs."""
    cases = pair.cases
    match recipe:
        case "left" | "right":
            return pair.left if recipe == "left" else pair.right
        case ["mixture", 1 | 2 as observed]:
            first, second = (
                [part.times(fmpq(1, 2), j) for part in own] for j, own in ((1, pair.left), (2, pair.right))
            )
            return [*first, *second] if observed == 1 else [*second, *first]
        case ["reduced", inner]:
            return reduced(cases, built(pair, inner))
        case ["coin", inner, scale]:
            # Heads has a multiple of the observation's probability. That is at most 1, or is a known number.
            observation = built(pair, inner)[0]
            share = _share(cases, scale, cases.constant(observation.likelihood) or 1)
            return _completed(cases, [observation.times(share, 1)])
        case ["bridge", one, other, scale]:
            # Evans, Fraser and Monette (1986): a multiple of each, with their observations as one outcome.
            first, second = list(built(pair, one)), list(built(pair, other))
            factor = factor_between(cases, first[0], second[0])
            a = over(_share(cases, scale, 1), 1 + factor)
            own, others = [x.times(a, 1) for x in first], [x.times(a * factor, 2) for x in second[1:]]
            return _completed(cases, [*own, *others])
    raise Rejected("a chain names an experiment that the kernel cannot build")


def _share(cases: Cases, data: object, unit: Number) -> Number:
    share = read_number(data, cases.space.scope.variables())
    is_fit = has_sign(share, POSITIVE) and has_sign(1 - share * unit, NONNEGATIVE)
    require(is_fit, "a share in a chain would make a probability negative")
    return share


def _completed(cases: Cases, parts: list[Part]) -> Observation:
    rest = combination([1, -1], [cases.one, added(part.likelihood for part in parts)])
    return parts if cases.vanishes(rest) else [*parts, Part("remainder", rest)]


def _by_one_step(scope: Scope, term: Term) -> bool:
    link = Link.of(scope, term)

    def check(hint: Hint) -> bool:
        return _holds_along(link, [{"by": term.text}], hint.get("outcomes"))

    return link.are_proportional() and scope.step("application", term, check, link)


@dataclass(frozen=True)
class Chain:
    link: Link
    principles: Sequence[str]

    def check(self, hint: Hint) -> bool:
        """True by steps that each apply an allowed principle. Under sufficiency alone, False by the reductions."""
        if "steps" not in hint:
            require(set(self.principles) == {"sufficiency"}, "a chain needs steps")
            require(reductions_differ(*self.link.listed("counts")), "the minimal sufficient reductions are the same")
            return False
        steps = [as_fields(step) for step in as_list(hint["steps"])]
        require(steps and steps[-1].get("to") == "right", "the chain does not end at the right side")
        require(all(step.get("by") in self.principles for step in steps), "a step uses a principle that is not allowed")
        try:
            self._follow(steps, self._model(hint.get("variables", {})), hint.get("outcomes"))
        except (Undefined, Unreadable) as error:
            raise Rejected(f"an experiment of the chain is faulty: {error}") from None
        return True

    def _model(self, variables: object) -> Model:
        model = Model(self.link.space.scope.context.model.names)
        for name, distribution in as_fields(variables).items():
            model.declare("random", name, distribution)
        return model

    def _follow(self, steps: list[Hint], model: Model, listing: object) -> None:
        """Named experiments cut a chain into legs."""
        start, leg = self.link.left, []
        for number, step in enumerate(steps, 1):
            leg.append(step)
            match step.get("to"):
                case ["named", data]:
                    end = Side.of(self.link.around, model.read(data))
                case _ if number == len(steps):
                    end = self.link.right
                case _:
                    continue
            if model.unknown_words:
                raise Beyond("a chain passes through an experiment that the kernel does not know")
            link = self.link.between(start, end, number)
            require(link.are_proportional(), "a chain stops at a likelihood that is not proportional to the others")
            require(_holds_along(link, leg, listing), "a step of the chain fails its side condition")
            start, leg = end, []


def _by_chain(scope: Scope, term: Term) -> bool:
    chain = Chain(Link.of(scope, term), scope.context.principles)
    return chain.link.are_proportional() and scope.step("chain", term, chain.check, chain)


MEANINGS: dict[str, Meaning] = {"same_evidence": once(_by_chain), "evidence_step": once(_by_one_step)}
