"""Principles that go by how an experiment is declared (Berger and Wolpert, 1988, 4.2 and 4.3; Kalbfleisch, 1975)."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import TypeAlias

from ..argument import canonical
from ..errors import Beyond, Undefined
from ..expectation import law_of, selected, with_plan
from ..experiments import Reader, View, as_concrete, observe, together
from ..formulas import Number, total
from ..laws import Law, Plan
from ..likelihoods import Cases, added, combination
from ..rewriting import components, law_key
from ..scopes import Scope
from ..sequential import Design
from ..signs import is_zero
from ..terms import in_order, involved, parameters_among, unwrapped, with_parents
from ..values import Numbering, Value, as_outcome, as_remainder, as_sequence, as_whole, equal, is_plain
from .censoring import product_side
from .observations import Link, Side
from .principles import is_relabelling, require_all_known, scaled_kinds

Masses: TypeAlias = "dict[tuple[Value | None, Hashable], Number]"


def _design(side: Side, case: Scope) -> Design:
    variable = unwrapped(side.variable)
    if variable.op == "random" and not variable.args[0].randoms:
        scope, design = selected(side.within(case), variable.args[0])
        if design.op in ("iid", "sequential", "process"):
            return Design.of(scope, design)
    raise Beyond("the kernel's stopping rule principle needs both sides declared by iid, sequential or process")


def _along(design: Design, path: Value, plan: Plan) -> tuple[list[Masses], list[Number]]:
    """The distribution of each draw, once if all have the same, and the chance of stopping after each."""
    try:
        states = list(accumulate(as_sequence(path), design.after, initial=design.start))
        draws = [law_of(*design.next_draw(state), plan) for state in states[: -1 if design.is_dependent else 1]]
        return list(map(_masses, draws)), [design.stopping(states[n], n) for n in range(1, len(states))]
    except Undefined:
        raise Beyond("a stopping rule is not defined along the path at every parameter value") from None


def _masses(law: Law) -> Masses:
    """By outcome, and for a remainder of this draw by its source."""
    parts: dict[tuple[Value | None, Hashable], list[Number]] = {}
    for outcome, chance in zip(map(as_outcome, law.outcomes), law.probabilities, strict=True):
        remainder = as_remainder(outcome)
        source = remainder.source if remainder and remainder in law.remainders else None
        if source is None and not is_plain(outcome):
            raise Beyond("the kernel cannot compare the distributions of the draws")
        parts.setdefault((None, source) if remainder else (outcome, None), []).append(chance)
    return {key: total(own) for key, own in parts.items()}


def _are_allocations(cases: Cases, left: Sequence[Masses], right: Sequence[Masses], outcome: Value) -> bool:
    """Whether two distributions each choose one and the same experiment, with probabilities that are free of
    parameters, and the outcome is from it. Its outcomes are those whose two probabilities have this one's ratio."""
    keys = {key for masses in (*left, *right) for key in masses}
    first, second = ({key: [masses.get(key, 0) for masses in own] for key in keys} for own in (left, right))
    if (outcome, None) not in keys or any(source is not None for _, source in keys):
        return False
    if (ratio := cases.ratio(first[outcome, None], second[outcome, None])) is None:
        return False
    chosen = [second[key] for key in keys if cases.vanishes(combination([1, -ratio], [first[key], second[key]]))]
    return cases.constant(added(chosen)) is not None


def is_stopping_rule_step(link: Link) -> bool:
    """The same draws from one distribution are the same evidence under two rules, if each rule's chance of stopping is
    free of parameters all along those draws. Where draws depend on the past, the two rules may also differ in how they
    allocate each draw to an experiment (Berger and Wolpert, 1988, section 4.2)."""
    sides, space = (link.left, link.right), link.space

    def along_path(case: Scope) -> tuple[Scope, bool, list[list[Masses]], list[Number]]:
        designs = [_design(side, case) for side in sides]

        def read(plan: Plan) -> list[tuple[list[Masses], list[Number]]]:
            return [_along(design, side.outcome, plan) for design, side in zip(designs, sides, strict=True)]

        (first, stops), (second, others) = with_plan(case, space.term, read, [link.leg, "draws"])
        return case, any(design.is_dependent for design in designs), [first, second], stops + others

    scopes, is_dependent, draws, stops = zip(*space.cases([link.leg, "stopping"], along_path), strict=True)
    cases = Cases(space, scopes)
    if any(cases.constant(chance) is None for chance in zip(*stops, strict=True)):
        return False
    is_same = equal(link.left.outcome, link.right.outcome)
    for position, outcome in enumerate(as_sequence(link.left.outcome) if any(is_dependent) and is_same else [()]):
        left, right = ([own[n][min(position, len(own[n]) - 1)] for own in draws] for n in (0, 1))
        pairs = zip(left, right, strict=True)
        is_alike = all(is_zero(a.get(key, 0) - b.get(key, 0)) for a, b in pairs for key in a.keys() | b.keys())
        is_same = is_same and (is_alike or (any(is_dependent) and _are_allocations(cases, left, right, outcome)))
    if not is_same:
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


def chosen(link: Link, side: Side) -> Side | None:
    """The observation in the component that was chosen, if `mixture` declares the experiment with known weights."""
    if (parts := components(side.variable)) is None:
        return None

    def weights(case: Scope) -> tuple[Scope, list[Number]]:
        return case, [side.within(case).number(weight) for weight, _ in parts]

    scopes, rows = zip(*link.space.cases([link.leg, "weights", side.variable.data], weights), strict=True)
    if any(Cases(link.space, scopes).constant(weight) is None for weight in zip(*rows, strict=True)):
        return None
    number, outcome = as_sequence(side.outcome)
    return Side(parts[as_whole(number) - 1][1], outcome, side.settings)


def _is_written_alike(link: Link) -> bool:
    left, right = link.left, link.right
    is_one_law = law_key(left.variable) == law_key(right.variable) and left.has_settings_of(right)
    return is_one_law and equal(left.outcome, right.outcome)


def _are_equally_likely(link: Link) -> bool:
    cases, left, right = link.likelihoods()
    return cases.vanishes(combination([1, -1], [left, right]))


def is_renaming(link: Link, listing: object) -> bool:
    """Whether the two are one observation, up to a relabelling of the experiment's outcomes."""
    if _is_written_alike(link):
        return True
    if not _are_equally_likely(link):
        return False
    if is_relabelling(*(pair := link.listed(listing))):
        return True
    require_all_known(*pair)
    return False


def is_one_observation(link: Link) -> bool:
    """Whether the two are the same outcome of experiments with the same distribution."""
    if _is_written_alike(link):
        return True
    if not (equal(link.left.outcome, link.right.outcome) and is_renaming(link, "all")):
        return False
    cases, *observations = link.listed("all")
    kinds = scaled_kinds(cases, *((1, parts) for parts in observations))
    names = ([canonical(part.name) for part in parts] for parts in observations)
    first, second = (dict(zip(*own, strict=True)) for own in zip(names, kinds, strict=True))
    if first != second:
        raise Beyond("an experiment of the step is that of the principle only with its outcomes relabelled")
    return True


def is_mixture_step(link: Link, listing: object) -> bool:
    """Kalbfleisch's conditionality: from a mixture with known weights to the component that was chosen. That may be
    relabelled, but it must be performed in the same way: on the way to the observation it tosses as many coins."""
    for direction, (whole, part) in enumerate([(link.left, link.right), (link.right, link.left)]):
        component = chosen(link, whole)
        if component and is_renaming(link.between(component, part, [link.leg, "component", direction]), listing):
            first, second = innermost(link, component), innermost(link, part)
            if first[0] == second[0] and is_renaming(link.between(first[1], second[1], [link.leg, "inner"]), listing):
                return True
            raise Beyond("the other side has the distribution of the component, but is performed in another way")
    return False


def innermost(link: Link, side: Side) -> tuple[int, Side]:
    """The number of known coins that are tossed on the way to an observation, and what is observed after them."""
    coins = 0
    while inner := chosen(link, side):
        coins, side = coins + 1, inner
    return coins, side
