"""The stopping rule principle for adaptive designs, in which a rule also chooses the experiment for each draw."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Law, Numbering, as_sequence, as_term, equal, written
from lpsym.engine.laws.joint import Finite, as_finite, law_of
from lpsym.engine.numbers.factored import Weight, weight_total
from lpsym.engine.numbers.symbolic import Symbolic, over
from lpsym.engine.sequential.process import Process
from lpsym.engine.sequential.sampling import Draws
from lpsym.engine.space.likelihood import Cases, Likelihood, scaled
from lpsym.engine.statistics.observations import Link, Side
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, apply, is_dependent, local, numeral, subterms, unwrapped

_MOST_OUTCOMES = 12


def has_process(variable: Term) -> bool:
    return any(map(is_dependent, subterms(variable)))


def process_of(side: Side, case: Scope) -> Process | None:
    """If the variable is declared as draws that depend on the past."""
    variable = unwrapped(side.variable)
    if variable.op != "random" or variable.args[0].randoms or not has_process(variable):
        return None
    law = law_of(side.view.on(case), variable.args[0])
    return law if isinstance(law, Process) else None


def _draws_along(cases: Cases, designs: Sequence[Draws | Process], path: Sequence[Value]) -> list[tuple[Law, ...]]:
    """For each draw, its distribution on each case."""

    def on_case(case: Scope, law: Draws | Process) -> list[Law]:
        if isinstance(law, Draws):
            return [law.draw] * len(path)
        return [law.next_draw(case.cell, state) for state in law.states(case.cell, path)[:-1]]

    try:
        return list(zip(*map(on_case, cases.scopes, designs), strict=True))
    except Undefined:
        raise Undecided("the draws are not defined along the path at every parameter value") from None


def _listed(cases: Cases, laws: Sequence[Law], outcomes: Numbering) -> dict[int | None, Likelihood]:
    return table_of_draw(cases, [as_finite(x.cell, law) for x, law in zip(cases.scopes, laws, strict=True)], outcomes)


def require_same_experiments(cases: Cases, link: Link, designs: Sequence[Sequence[Draws | Process]]) -> None:
    """Each side must choose the same experiment for each draw, with a probability that is free of parameters.

    That experiment has the outcomes whose two probabilities are in the same ratio as those of the observed one.
    """
    left, right = link.sides
    if not equal(cases.outer, left.outcome, right.outcome):
        raise Undecided("where draws depend on the past, the stopping rule principle needs the same draws on each side")
    path = as_sequence(left.outcome)
    steps = zip(path, *(_draws_along(cases, own, path) for own in designs), strict=True)
    for position, (outcome, one, other) in enumerate(steps, 1):
        if one == other:
            continue
        outcomes = Numbering()
        first, second = _listed(cases, one, outcomes), _listed(cases, other, outcomes)
        observed = outcomes.find(cases.outer, outcome)
        ratio = cases.ratio(first[observed], second[observed])
        shared = [
            x for key, x in second.items() if ratio and key in first and cases.equal(first[key], scaled(ratio, x))
        ]
        if ratio is None or cases.constant(cases.total(shared)) is None:
            raise Undecided(
                f"draw {position}, which is {written(outcome)}, was not shown to come from one experiment that both "
                "designs choose with a probability that is free of parameters"
            )


def fixed_allocation(link: Link, side: Side) -> Term | None:
    """The design that always does the experiments which a process chose on the observed path."""
    found = link.space.cases(lambda case: (case, process_of(side, case)))
    cases, designs = Cases(link.space, [case for case, _ in found]), [law for _, law in found if law]
    if len(designs) < len(found):
        return None
    path, experiments = as_sequence(side.outcome), []
    for outcome, laws in zip(path, _draws_along(cases, designs, path), strict=True):
        outcomes = Numbering([outcome], cases.outer)
        table = _listed(cases, laws, outcomes)
        others = [number for number in table if number] if len(table) <= _MOST_OUTCOMES else []
        # The least ancillary event that holds the outcome.
        for event in ([0, *more] for size in range(len(others) + 1) for more in combinations(others, size)):
            if (chance := cases.constant(cases.total(table[number] for number in event))) is not None:
                rows = [(as_term(outcomes.values[n]), cases.term(scaled(over(1, chance), table[n]))) for n in event]
                experiments.append(apply("lookup", *(part for row in rows for part in row)))
                break
        else:
            return None
    draws = local("x")
    turn = apply("index", apply("entries", *experiments), apply("+", apply("len", draws), numeral(1)))
    never = apply("function", draws, apply("false"))
    return apply("sequential", apply("function", draws, turn), never, numeral(len(path)))


def table_of_draw(
    cases: Cases, laws: Sequence[Finite[Value] | None], outcomes: Numbering
) -> dict[int | None, Likelihood]:
    """The likelihood of each possible outcome of one draw, by its number."""
    rows: dict[int, list[list[Weight]]] = {}
    for case, law in enumerate(laws):
        if law is None or any(cases.varying(x) for x in _formulas_in(tuple(law.outcomes))):
            raise Undecided("the two distributions of the draws cannot be compared: give both rules the same one")
        for outcome, weight in zip(law.outcomes, law.weights, strict=True):
            rows.setdefault(outcomes.add(cases.outer, outcome), [[] for _ in laws])[case].append(weight)
    table = {number: tuple(map(weight_total, row)) for number, row in rows.items()}
    return {number: likelihood for number, likelihood in table.items() if not cases.vanishes(likelihood)}


def _formulas_in(value: Value) -> list[Symbolic]:
    if type(value) is tuple:
        return [x for entry in value for x in _formulas_in(entry)]
    return [value] if type(value) is Symbolic else []
