"""What the states of a chain must hold, for sampling without a horizon."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, cast

from flint import fmpq_mat

from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.polynomials import factors_of
from lpsym.kernel.formulas import Formula, Whole, coefficients, over, symbols_of
from lpsym.kernel.functions import floor
from lpsym.kernel.laws import Form, Plan
from lpsym.kernel.signs import Unsettled
from lpsym.kernel.values import as_whole, read_value

_GREATEST_LIMIT = 2000


def chain_plans(search: Search) -> Iterator[Plan]:
    """From the chains on which the engine has found its values."""
    for hint in cast("Iterator[dict[str, Any]]", search.from_engine("finite_chain")):
        drawn, compared = (tuple(read_value(x, {}) for x in hint[key]) for key in ("drawn", "compared"))
        forms = _basis([(tuple(steps), most) for steps, most in hint["forms"]], len(drawn))
        paths = tuple(path for path in compared if type(path) is tuple)
        yield Plan(first=hint["first"], last=hint["last"], compared=paths, drawn=drawn, forms=forms)


def _basis(asked: list[Form], size: int) -> tuple[Form, ...]:
    """Forms that are held at all values come first. The length and some counts fill up the list."""
    counts = [tuple(int(j == k) for j in range(size)) for k in range(1, size)]
    unasked: list[Form] = [(steps, -1) for steps in ((1,) * size, *counts)]
    basis: list[Form] = []
    for form in [*sorted(asked, key=lambda form: form[1] is not None), *unasked]:
        if fmpq_mat([list(steps) for steps, _ in (*basis, form)]).rank() > len(basis):
            basis.append(form)
    return tuple(basis)


def with_higher_limits(plan: Plan, failure: object) -> Plan:
    """So that a linear function of the forms, which rises with each, has one sign above the limits."""
    names = {f"form{number}+": number - 1 for number in range(1, len(plan.forms) + 1)}
    forms = list(plan.forms)
    for factor, _ in factors_of(failure.polynomial, irreducible=True) if isinstance(failure, Unsettled) else ():
        variables = [x for x in symbols_of(factor) if isinstance(x, Whole) and x.name.rstrip("'") in names]
        terms = coefficients(factor, variables)
        if any(sum(powers) > 1 or isinstance(x, Formula) for powers, x in terms.items()):
            continue
        offset = terms.pop((0,) * len(variables), 0)
        if len({x > 0 for x in terms.values() if not isinstance(x, Formula)}) != 1:
            continue
        for powers, slope in terms.items():
            place = names[variables[powers.index(1)].name.rstrip("'")]
            steps, most = forms[place]
            zero = as_whole(floor(over(-offset, slope)))
            if most is not None and most < zero <= _GREATEST_LIMIT:
                forms[place] = steps, zero
    return plan._replace(forms=tuple(forms))
