"""The stopping rule principle: the same draws from one distribution, under rules that are uninformative there."""

from __future__ import annotations

from collections import Counter
from typing import cast

from lpsym.engine.advice import RuleNote
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Numbering, as_sequence, as_term, equal, is_symbolic
from lpsym.engine.evidence.allocation import process_of, require_same_experiments, table_of_draw
from lpsym.engine.evidence.principles import StepFails, reason
from lpsym.engine.laws.joint import law_as
from lpsym.engine.numbers.symbolic import Real
from lpsym.engine.sequential.process import Process
from lpsym.engine.sequential.sampling import Draws
from lpsym.engine.space.likelihood import Cases, Likelihood
from lpsym.engine.statistics.findings import contrast, shown
from lpsym.engine.statistics.observations import Link, Side
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import (
    DECLARATIONS,
    Term,
    apply,
    involved,
    is_dependent,
    numeral,
    parameters_among,
    unwrapped,
)


def design_of(variable: Term) -> Term | None:
    """The `iid` or `sequential` term that a variable is drawn from, if there is one."""
    variable = unwrapped(variable)
    design = unwrapped(variable.args[0]) if variable.op == "random" else variable
    parts = {unwrapped(part) for part in variable.args}
    if variable.op == "entries" and parts == variable.randoms and len(parts) == len(variable.args):
        # Variables that are declared alike are a sample too, but each open one has its own unlisted outcomes.
        sources = {part if _has_own_list(part.args[0]) else part.args[0] for part in parts}
        design = apply("iid", *sources, numeral(len(parts))) if len(sources) == 1 else design
    return design if design.op in ("iid", "sequential") and not (design.randoms or is_dependent(design)) else None


def _has_own_list(distribution: Term) -> bool:
    """Whether an open list is written in it, and not named. Two that are written alike may differ elsewhere."""
    if distribution.op in DECLARATIONS:
        return False
    return distribution.op == "open" or any(map(_has_own_list, distribution.args))


def _source(side: Side) -> tuple[Term, ...]:
    """What two sides share only if their draws have one distribution, in the outcomes that are not listed too."""
    draw, owner = _design(side).args[0], unwrapped(side.variable)
    while owner.op in DECLARATIONS and owner.args[0].op == "let":
        owner = owner.args[0]
    return (draw, owner) if _has_own_list(draw) else (draw,)


def _design(side: Side) -> Term:
    if (design := design_of(side.variable)) is None:
        raise Undecided(f"the stopping rule principle needs {side.variable} to be draws from one distribution")
    return design


def outcomes_of_draw(link: Link, side: Side, design: Term) -> list[Value]:
    """All that one draw can be, or nothing if that cannot be listed."""
    laws = link.space.cases(lambda case: law_as(Draws, side.view.on(case), design))
    outcomes = tuple(dict.fromkeys(outcome for law in laws for outcome in law.outcomes))
    return [] if any(law.single is None for law in laws) or is_symbolic(outcomes) else list(outcomes)


def counts_of(link: Link, side: Side) -> Side | None:
    """For draws under a rule that is free of parameters, how often each outcome came up, which is sufficient."""
    design = design_of(side.variable)
    if design is None or parameters_among(involved(*design.args[1:])):
        return None
    outcomes = outcomes_of_draw(link, side, design)
    statistic = apply("entries", *(apply("count", side.variable, as_term(outcome)) for outcome in outcomes))
    observed = tuple(
        sum(equal(link.scope.cell, draw, outcome) for draw in as_sequence(side.outcome)) for outcome in outcomes
    )
    return side.beside(statistic, observed) if outcomes else None


def _along_path(side: Side, case: Scope) -> tuple[Draws | Process, list[Real]]:
    """The design, and its probability of stopping after each of the observed draws."""
    law = process_of(side, case) or law_as(Draws, side.view.on(case), _design(side))
    path = tuple(as_sequence(side.outcome))
    try:
        if isinstance(law, Process):
            return law, [law.stopping(case.cell, x, n) for n, x in enumerate(law.states(case.cell, path)) if n]
        stopping = law.stopping(case.cell)
        return law, [1 if length == law.most else stopping(path[:length]) for length in range(1, len(path) + 1)]
    except Undefined:
        # That is no error where the path cannot occur.
        raise Undecided(f"the rule of {side.variable} is not defined along the path at every parameter value") from None


def stopping_factor(link: Link, side: Side) -> tuple[Cases, Likelihood]:
    """What the rule contributes to the likelihood."""

    def factor(case: Scope) -> tuple[Scope, Real]:
        *before, found = _along_path(side, case)[1] or [1]
        for stop in before:
            found = found * (1 - stop)
        return case, found

    scopes, factors = zip(*link.space.cases(factor), strict=True)
    return Cases(link.space, scopes), factors


def stopping_rule_step(link: Link) -> RuleNote:
    found = link.space.cases(lambda case: (case, [_along_path(side, case) for side in link.sides]))
    cases = Cases(link.space, [case for case, _ in found])
    for number, side in enumerate(link.sides):
        for length, stop in enumerate(zip(*(row[number][1] for _, row in found), strict=True), 1):
            if cases.constant(stop) is None:
                raise StepFails(
                    "the rule of {design} is informative: after {draws} it stops with probability {chance}",
                    {"draws": as_sequence(side.outcome)[:length], **contrast(cases, stop, cases.one)},
                    design=side.variable,
                    chance=shown(cases, stop),
                )
    left, right = link.sides
    designs = [[row[number][0] for _, row in found] for number in (0, 1)]
    if any(isinstance(law, Process) for own in designs for law in own):
        require_same_experiments(cases, link, designs)
        sentence = (
            "along the draws {draws}, both rules choose each experiment, and stop, with probabilities that are free of "
            "parameters, and their factors have the ratio {factor}"
        )
        return reason(sentence, draws=left.outcome, factor=link.factor)
    same_source = _source(left) == _source(right) and left.view.settings == right.view.settings
    if not (same_source and equal(cases.outer, left.outcome, right.outcome)):
        _require_same_draws(cases, link, cast("list[list[Draws]]", designs))
    return reason(
        "both rules are free of parameters along the draws {draws}, and their factors have the ratio {factor}",
        draws=left.outcome,
        factor=link.factor,
    )


def _require_same_draws(cases: Cases, link: Link, laws: list[list[Draws]]) -> None:
    """Up to a relabelling of the outcomes of one draw."""
    known: list[Likelihood] = []

    def number_of(likelihood: Likelihood) -> int:
        found = next((n for n, other in enumerate(known) if cases.equal(likelihood, other)), len(known))
        known[found : found + 1] = [likelihood]
        return found

    sources, paths = [], []
    for side, own in zip(link.sides, laws, strict=True):
        outcomes = Numbering()
        table = table_of_draw(cases, [law.single for law in own], outcomes)
        sources.append(Counter(map(number_of, table.values())))
        drawn = [outcomes.find(cases.outer, draw) for draw in as_sequence(side.outcome)]
        paths.append([(drawn.index(draw), number_of(table[draw])) for draw in drawn])
    if sources[0] != sources[1]:
        one, other = (source.total() ** len(path) for source, path in zip(sources, paths, strict=True))
        if one == other and len(paths[0]) != len(paths[1]):
            raise Undecided("each draw on one side may be several on the other: write both with the same draws")
        raise StepFails("the draws come from different distributions")
    if paths[0] != paths[1]:
        if Counter(chance for _, chance in paths[0]) == Counter(chance for _, chance in paths[1]):
            # Relabelling whole paths could make them the same draws, so this is not refuted.
            raise Undecided("the draws differ only in order: change that in a step of its own, by sufficiency")
        witness = {"draws": link.sides[0].outcome, "other draws": link.sides[1].outcome}
        raise StepFails("the draws differ, and no relabelling of one draw's outcomes makes them the same", witness)
