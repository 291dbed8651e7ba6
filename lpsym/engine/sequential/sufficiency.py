"""Sufficiency with no horizon, where the paths cannot be listed.

Under a rule that is free of parameters, paths with the same counts have proportional likelihoods. So a statistic
from which the counts can be recovered is sufficient.
"""

from __future__ import annotations

from contextlib import suppress
from typing import cast

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.listings import as_mean
from lpsym.engine.evaluation.samples import Sample
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_real, equal
from lpsym.engine.laws.experiment import require_statistic
from lpsym.engine.laws.joint import law_as
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.linear_algebra import echelon
from lpsym.engine.numbers.symbolic import Real, Symbolic
from lpsym.engine.sequential.boundaries import LongPaths
from lpsym.engine.sequential.linear_conditions import Steps
from lpsym.engine.sequential.sampling import Draws
from lpsym.engine.space.allowed_values import Space
from lpsym.statements.errors import Undecided, Undefined
from lpsym.statements.terms import Term, is_dependent, unwrapped


def recovers_counts(scope: Scope, statistic: Term, variable: Term) -> bool:
    """True only if the variable is such draws, and the statistic is such a statistic."""
    whole = unwrapped(variable)
    design = unwrapped(whole.args[0]) if whole.op == "random" and statistic.randoms == {whole} else whole
    if design.op != "sequential" or len(design.args) > 2 or is_dependent(design) or design.randoms:
        return False
    require_statistic(statistic)

    def on_case(case: Scope) -> tuple[set[Value], bool]:
        law = law_as(Draws, case, design)
        layout = law.layout(())
        if layout.informative or not layout.numbers:
            raise Undecided("the likelihood may depend on more than the counts")
        # This is an error if sampling may never stop.
        law.expect(case.cell, lambda _, sample: 0 * as_real(cast(Sample, sample).length))
        forms, numbers = _linear_parts(case, law, statistic, whole), range(len(law.outcomes))
        if len(echelon(case.cell, forms)) < len(numbers):
            forms += [tuple(int(j == k) for j in numbers) for k in numbers if _is_fixed(case.cell, law, k)]
        return set(law.outcomes), len(echelon(case.cell, forms)) == len(numbers)

    with suppress(Undecided):
        cases = Space.of_parameters(scope, variable).cases(on_case)
        # Every path that is possible at all is so on a case that has all the outcomes.
        possible = set().union(*(outcomes for outcomes, _ in cases))
        return any(recovers and outcomes == possible for outcomes, recovers in cases)
    return False


def _linear_parts(case: Scope, law: Draws, statistic: Term, variable: Term) -> list[Steps]:
    """The entries that are linear in the counts. With the length among them, a mean is as good as a sum."""
    paths = LongPaths(case.cell, law, None)
    (_, counts, value), *others = paths.branches(lambda cell, x: evaluate(case.on(cell).bind(variable, x), statistic))
    if others or paths.start > 1:
        return []
    length, entries = (
        counts.values[0],
        [x for x in (value if type(value) is tuple else (value,)) if type(x) is Symbolic],
    )
    parts = entries + [entry * length for entry in entries if length in entries]
    return [form.steps for form in map(counts.linear, parts) if form]


def _is_fixed(cell: Cell, law: Draws, number: int) -> bool:
    """Whether an outcome's count has one value when sampling stops, as that of the successes in inverse sampling."""

    def count(inner: Cell, sample: Value) -> Real:
        return as_real(cast(Sample, sample).counts()[number])

    with suppress(Undecided, Undefined):
        mean = as_mean(law.expect(cell, count))
        if type(mean) is not Symbolic:
            return law.expect(cell, lambda inner, sample: int(equal(inner, count(inner, sample), mean))) == 1
    return False
