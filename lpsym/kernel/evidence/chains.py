"""Equalities of evidence: chains of steps, each of which is one application of one principle.

Every principle that is built in keeps the observed likelihood the same up to a constant factor. So likelihoods that are
not proportional are linked by no chain of them: that is the converse half of Birnbaum's theorem (1962).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from ..argument import Hint, as_fields, as_list
from ..cases import Space
from ..errors import Beyond, Rejected, Undefined, Unreadable, require
from ..formulas import Number, over
from ..functions import read_number
from ..likelihoods import Cases, added, combination
from ..rewriting import subterms
from ..scopes import Meaning, Scope, once
from ..signs import NONNEGATIVE, POSITIVE, has_sign
from ..terms import DECLARATIONS, PRINCIPLES, Model, Term
from .designs import is_censoring_step, is_mixture_step, is_one_observation, is_stopping_rule_step
from .invariants import require_apart, require_new_prime
from .observations import Link, Pair, Side
from .principles import (
    CONDITIONALITY,
    Observation,
    Part,
    factor_between,
    is_conditioning,
    is_relabelling,
    reduced,
    reductions_differ,
    require_merger,
)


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
    if len(steps) == 1 and steps[0].get("by") == "mixture_conditionality":
        return is_mixture_step(link, listing)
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


def _by_own_principle(link: Link, leg: Leg, hint: Hint) -> bool:
    from .axioms import Judgement, is_instance

    def is_same(left: Term, right: Term) -> bool:
        sides = Side.of(link.around, left), Side.of(link.around, right)
        return is_one_observation(link.between(*sides, [link.leg, left.data, right.data]))

    axiom = link.around.context.model.axioms[str(leg.steps[0]["by"])]
    return is_instance(axiom, leg.ends, leg.model, hint.get("objects", {}), Judgement(link.around.truth, is_same))


def _factors(scope: Scope, principles: Iterable[str]) -> list[Number | None] | None:
    """The numbers by which these principles multiply the likelihood of an observation, with None for one that is not
    fixed. None alone, if one of the principles may link likelihoods that are not proportional."""
    found: list[Number | None] = []
    for principle in principles:
        if principle in PRINCIPLES:
            found.append(fmpq(1, 2) if principle == "weak_conditionality" else None)
            continue
        from .factorisation import factors_of

        if (own := factors_of(scope, scope.context.model.axioms[principle])) is None:
            return None
        found += own
    return found


class Leg(NamedTuple):
    """The steps of a chain between two experiments that are named."""

    ends: tuple[Term, Term]
    steps: list[Hint]
    number: int
    model: Model


def taken_names(model: Model) -> set[str]:
    """Terms are compared by their names, so a step may reuse none of these, even if only an axiom has it."""
    return {*model.names, *(term.text for term in subterms(*model.axioms.values()) if term.op in DECLARATIONS)}


def extended(model: Model, kind: str, declarations: Hint) -> Model:
    wider = Model(model.names)
    wider.axioms = model.axioms
    for name, body in declarations.items():
        wider.declare(kind, name, body)
        require(name not in taken_names(model), "a step declares a name that a principle uses")
    return wider


def _with_variables(scope: Scope, hint: Hint) -> Model:
    return extended(scope.context.model, "random", as_fields(hint.get("variables", {})))


def legs(scope: Scope, term: Term, hint: Hint) -> Iterator[Leg]:
    steps = [as_fields(step) for step in as_list(hint["steps"])]
    require(steps and steps[-1].get("to") == "right", "the chain does not end at the right side")
    require(all(x.get("by") in scope.context.principles for x in steps), "a step uses a principle that is not allowed")
    model, start, leg = _with_variables(scope, hint), term.args[0], []
    for number, step in enumerate(steps, 1):
        leg.append(step)
        match step.get("to"):
            case ["named", data]:
                end = model.read(data)
            case _ if number == len(steps):
                end = term.args[1]
            case _:
                continue
        if model.unknown_words:
            raise Beyond("a chain passes through an experiment that the kernel does not know")
        yield Leg((start, end), leg, number, model)
        start, leg = end, []


def require_any_pair(space: Space, steps: Sequence[Hint], hint: Hint, ratio: Number | None = None) -> None:
    """For two proportional likelihoods. With `if_constant`, each side first goes by sufficiency to its minimal
    sufficient statistic, and there is one chain for a likelihood that is constant, and one for any other."""
    from .any_pair import require_chain

    allowed, is_minimal = space.scope.context.principles, "if_constant" in hint
    require_chain(space, steps, built, (0, 1), None if is_minimal else ratio, is_minimal=is_minimal)
    if is_minimal:
        others = [as_fields(step) for step in as_list(hint["if_constant"])]
        used = ["sufficiency", *(step.get("by") for step in others)]
        require(all(principle in allowed for principle in used), "a step uses a principle that is not allowed")
        require_chain(space, others, built, (1,), None, is_minimal=True)


@dataclass(frozen=True)
class Chain:
    """The problem of the rules "chain" and "application"."""

    link: Link
    term: Term
    is_proportional: bool

    @property
    def scope(self) -> Scope:
        return self.link.around

    def check(self, hint: Hint) -> bool:
        """True by steps that each apply an allowed principle, and False by an invariant of all those principles."""
        principles = self.scope.context.principles
        if "steps" not in hint:
            require(principles, "an equality of evidence names no principle")
            factors = _factors(self.scope, principles)
            if factors is None:
                raise Beyond("no chain was found, and a principle may link likelihoods that are not proportional")
            if hint.get("invariant") == "primes":
                require_new_prime(self.link, factors)
            else:
                require_apart(self.link, principles, hint.get("invariant", "reduction"))
            return False
        try:
            for leg in legs(self.scope, self.term, hint):
                require(self.holds(leg, hint), "a step of the chain fails its side condition")
        except (Undefined, Unreadable) as error:
            raise Rejected(f"an experiment of the chain is faulty: {error}") from None
        return True

    def holds(self, leg: Leg, hint: Hint) -> bool:
        link = self.link
        if leg.number:
            link = link.between(Side.of(link.around, leg.ends[0]), Side.of(link.around, leg.ends[1]), leg.number)
        is_proportional = link.are_proportional() if leg.number else self.is_proportional
        if len(leg.steps) == 1 and leg.steps[0].get("by") not in PRINCIPLES:
            return _by_own_principle(link, leg, leg.steps[0])
        require(is_proportional, "a chain stops at a likelihood that is not proportional to the others")
        listing = leg.steps[0].get("outcomes", hint.get("outcomes"))
        if listing != "any" or len(leg.steps) == 1:
            return _holds_along(link, leg.steps, listing)
        require_any_pair(link.space, leg.steps, hint)
        return True


def one_step(scope: Scope, term: Term, hint: Hint) -> Leg:
    return Leg((term.args[0], term.args[1]), [{**hint, "by": term.text}], 0, _with_variables(scope, hint))


def _is_same_evidence(scope: Scope, term: Term) -> bool:
    link = Link.of(scope, term)
    chain = Chain(link, term, link.are_proportional())
    if (
        not chain.is_proportional
        and _factors(scope, [term.text] if term.text else scope.context.principles) is not None
    ):
        return False
    if term.op == "same_evidence":
        return scope.step("chain", term, chain.check, chain)
    return scope.step("application", term, lambda hint: chain.holds(one_step(scope, term, hint), hint), chain)


MEANINGS: dict[str, Meaning] = dict.fromkeys(("same_evidence", "evidence_step"), once(_is_same_evidence))
