"""The two principles that go by how an experiment is declared (Berger and Wolpert, 1988, sections 4.2 and 4.3)."""

from __future__ import annotations

from collections.abc import Hashable

from .censoring import product_side
from .errors import Beyond, Undefined
from .expectation import law_of, with_plan
from .experiments import Reader, View, as_concrete, observe, together
from .formulas import Number, total
from .laws import Law, Plan
from .likelihoods import Cases
from .observations import Link, Side
from .scopes import Scope
from .sequential import Design
from .signs import is_zero
from .terms import Term, in_order, involved, is_dependent, parameters_among, unwrapped, with_parents
from .values import Numbering, as_outcome, as_remainder, as_sequence, equal, is_plain


def _design(side: Side) -> Term:
    variable = unwrapped(side.variable)
    design = unwrapped(variable.args[0]) if variable.op == "random" else variable
    if design.op not in ("iid", "sequential") or is_dependent(design) or design.randoms:
        raise Beyond("the kernel's stopping rule principle needs both sides declared by iid or sequential")
    return design


def _chances_of_stopping(side: Side, case: Scope) -> list[Number]:
    design, path = Design.of(side.within(case), _design(side)), tuple(as_sequence(side.outcome))
    if design.horizon is None:
        raise Beyond("the kernel has no rule for sampling without a horizon")
    try:
        return [design.stopping(path[:length], length) for length in range(1, len(path) + 1)]
    except Undefined:
        raise Beyond("a stopping rule is not defined along the path at every parameter value") from None


def _masses(law: Law) -> dict[Hashable, Number]:
    """By outcome, and for a remainder of this draw by its source."""
    parts: dict[Hashable, list[Number]] = {}
    for outcome, chance in zip(map(as_outcome, law.outcomes), law.probabilities, strict=True):
        remainder = as_remainder(outcome)
        source = remainder.source if remainder and remainder in law.remainders else None
        if source is None and not is_plain(outcome):
            raise Beyond("the kernel cannot compare the distributions of the draws")
        parts.setdefault((None, source) if remainder else (outcome, None), []).append(chance)
    return {key: total(own) for key, own in parts.items()}


def is_stopping_rule_step(link: Link) -> bool:
    """The same draws from one distribution are the same evidence under two rules, if each rule's chance of stopping is
    free of parameters all along those draws."""
    sides, space = (link.left, link.right), link.space

    def draw_alike(case: Scope, plan: Plan) -> bool:
        first, second = (_masses(law_of(side.within(case), _design(side).args[0], plan)) for side in sides)
        return all(is_zero(first.get(key, 0) - second.get(key, 0)) for key in first.keys() | second.keys())

    def along_path(case: Scope) -> tuple[Scope, bool, list[Number]]:
        is_alike = with_plan(case, space.term, lambda plan: draw_alike(case, plan), [link.leg, "draws"])
        return case, is_alike, [chance for side in sides for chance in _chances_of_stopping(side, case)]

    scopes, alike, stops = zip(*space.cases([link.leg, "stopping"], along_path), strict=True)
    if any(Cases(space, scopes).constant(chance) is None for chance in zip(*stops, strict=True)):
        return False
    if not (all(alike) and equal(link.left.outcome, link.right.outcome)):
        raise Beyond("the draws on the two sides are not the same as they stand")
    return True


def _both(first: Reader, second: Reader) -> Reader:
    return lambda drawn: (first(drawn), second(drawn))


def is_censoring_step(link: Link) -> bool:
    """Two reports on one variable are the same evidence if each is a noninformative censoring of it, and they leave the
    same set of its values. That variable is made of those that involve a parameter, and the others are the times."""
    named = [side.variable.randoms for side in (link.left, link.right)]
    first, second = ({variable for variable in own if parameters_among(involved(variable))} for own in named)
    if first.isdisjoint(second) or not link.left.has_settings_of(link.right):
        raise Beyond("the two sides do not censor one variable")
    censored, views = together(*in_order(first | second)), []
    for side, own in zip((link.left, link.right), named, strict=True):
        times = together(*in_order(own - censored.variables))
        if not set(with_parents(censored.variables)).isdisjoint(with_parents(times.variables)):
            raise Beyond("the censoring may depend on what it censors")
        pair = as_concrete(_both(censored.outcome, times.outcome))
        views.append(View(censored.variables | times.variables, pair, [side.occurs], side.settings))
    left, right = map(product_side, observe(link.space, [link.leg, "censoring"], *views))
    if left is None or right is None:
        return False
    if not len(left) == len(right) == len(Numbering([*left, *right]).values):
        raise Beyond("the two reports leave different values")
    return True
