"""Most powerful tests, by Neyman and Pearson's multipliers at each value of the alternative."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, cast

from lpsym.engine.advice import Hint
from lpsym.engine.decisions.dominance import place_of, somewhere_negative
from lpsym.engine.decisions.hints import read_statistic, read_weighted
from lpsym.engine.decisions.problem import Outcomes
from lpsym.engine.evaluation.compiler import from_terms
from lpsym.engine.evaluation.scope import Scope, conjuncts
from lpsym.engine.evaluation.values import Lookup, as_real
from lpsym.engine.laws.discrete import as_probability
from lpsym.engine.laws.experiment import View, observe_on
from lpsym.engine.laws.totals import by_total, with_totals
from lpsym.engine.laws.unlisted_outcomes import has_placeholder
from lpsym.engine.numbers.factored import expanded
from lpsym.engine.numbers.symbolic import NONNEGATIVE, POSITIVE, Real, total
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.sup_and_diff import supremum
from lpsym.engine.statistics.findings import fails, forget_findings, holds
from lpsym.engine.statistics.power_series import is_count, is_monotone_test
from lpsym.statements.errors import Undecided, require
from lpsym.statements.terms import Term, apply, numeral, unwrapped


class Testing(NamedTuple):
    """A test, as its chance of rejecting at each outcome, against one case of the alternative."""

    outcomes: Outcomes
    test: Sequence[Real]
    null: Space
    size: Real
    case: Scope


def _require_best(testing: Testing, hint: Hint) -> None:
    """Any test of this size has a power of at most size*(sum of multipliers) + (sum of positive excesses)."""
    outcomes, test, null, size, case = testing
    states, multipliers = read_weighted(null, hint["multipliers"], case)
    require(all(case.cell.holds(x, NONNEGATIVE) for x in multipliers), "a multiplier is negative")
    rows = [state.read(null, outcomes.chances) for state in states]
    bound = size * total(multipliers)
    for position, chance in enumerate(outcomes.chances(case)):
        excess = expanded(chance) - total(x * row[position] for x, row in zip(multipliers, rows, strict=True))
        bound = bound + excess if case.cell.weak_sign(excess) > 0 else bound
    is_reached = case.cell.holds(outcomes.expectation(case, test) - bound, NONNEGATIVE)
    require(is_reached, "the test falls short of the power that the multipliers allow")
    sentence = "by Neyman and Pearson: it rejects where the alternative is more likely than the null"
    sentence = sentence + ", weighted by {multipliers}" if states else "where its power is 1, no test has more"
    holds(case, "multipliers", sentence, multipliers=Lookup([state.key for state in states], multipliers))


def _better_test(testing: Testing, hint: Hint) -> list[Real]:
    outcomes, test, null, size, case = testing
    better = read_statistic(outcomes, hint.get("better"))
    require(
        all(outcomes.cell.holds(x * (1 - x), NONNEGATIVE) for x in better), "a chance of rejecting is not in [0, 1]"
    )
    above = somewhere_negative(null, lambda point: size - outcomes.expectation(point, better))
    require(above is None, "the other test has a greater size")
    gain = outcomes.expectation(case, better) - outcomes.expectation(case, test)
    require(case.cell.holds(gain, POSITIVE), "the other test has no more power")
    return better


def _on_one_count(space: Space, view: View) -> tuple[Term, list[Real]]:
    """The count, and the chances of rejecting at 0, 1, ..., of which the last holds from there on."""
    variable = unwrapped(view.variable)
    count = unwrapped(variable.args[0]) if variable.op == "entries" and len(variable.randoms) == 1 else variable
    (experiment,), _ = observe_on(space, [view])
    remainders = experiment.remainders
    if len(remainders) != 1 or has_placeholder(remainders[0].statistics) or not is_count(space, count):
        raise Undecided("with infinitely many outcomes, a test must be on one count, and constant from some value on")
    listed = sorted(experiment.outcomes, key=lambda outcome: cast("int | tuple[int, ...]", outcome.value))
    test = [as_probability(space.scope.cell, outcome.statistics[0]) for outcome in (*listed, *remainders)]
    while len(test) > 3 and len(set(test[-4:])) == 1:
        test.pop()
    return count, test


@from_terms
def most_powerful_meaning(scope: Scope, rule: Term, variable: Term, *hypotheses: Term) -> bool:
    space = Space.of_parameters(scope, rule, variable, *hypotheses)
    null, alternative = (Space(scope, space.unknowns, (*space.conditions, *conjuncts([h]))) for h in hypotheses)
    rule, variable = with_totals(scope, *by_total(scope, rule, variable))
    view = View(variable, (rule,), by_counts=True)
    try:
        outcomes = Outcomes(space, view)
    except Undecided:
        count, test = _on_one_count(space, view)
    else:
        return _is_unbeaten(outcomes, null, alternative)
    if is_monotone_test(count, test, null, alternative):
        sentence = "by Karlin and Rubin: it has one threshold, and the likelihood ratio is monotone in the count"
        return holds(scope, "monotone_ratio", sentence)
    # A better test may be found among those that do not tell the large counts apart.
    capped = View(apply("min", count, numeral(len(test) - 1)), (rule,))
    if _is_unbeaten(Outcomes(space, capped), null, alternative):
        raise Undecided("the test has no single threshold, yet no better one was found")
    return fails(scope, "capped", "the last outcome of that test stands for all larger counts", {})


def _is_unbeaten(outcomes: Outcomes, null: Space, alternative: Space) -> bool:
    space, scope = outcomes.space, outcomes.space.scope
    test = [as_probability(scope.cell, value) for value in outcomes.statistic()]
    size = as_real(supremum(null, lambda case: outcomes.expectation(case, test)).height)
    rivals: list[list[Real]] = []

    def is_beaten(case: Scope) -> bool:
        testing = Testing(outcomes, test, null, size, case)

        def check(hint: Hint) -> bool:
            if "multipliers" in hint:
                _require_best(testing, hint)
                return False
            rivals.append(_better_test(testing, hint))
            return True

        missing = "neither Neyman-Pearson multipliers nor a more powerful test was found"
        return scope.cell.advice.consult("power", testing, check, missing)

    mark = len(scope.cell.advice.record)
    point = alternative.find(is_beaten)
    if point is None:
        return holds(scope, "most_powerful", "no test of size {size} has more power", size=size)
    # Why it is best against other values of the alternative is no part of the refutation.
    forget_findings(scope, mark)
    return fails(
        scope,
        "not_most_powerful",
        "the test {better test} has at most its size {size}, and the power {other power} against its {power}",
        {**place_of(space, point), "better test": outcomes.table(rivals[-1])},
        size=size,
        power=outcomes.expectation(point, test),
        **{"other power": outcomes.expectation(point, rivals[-1])},
    )
