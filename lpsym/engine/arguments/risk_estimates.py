"""An unbiased estimate of an expectation that has no closed form, such as the risk of a shrinkage rule.

For a Poisson count, E(m*h(X)) = E(X*h(X - 1)), and for a negative binomial one, E((1 - p)*h(X)) is
E(X*h(X - 1)/(X + r - 1)) (Hudson, 1978). So each power of m or of 1 - p in the integrand can be traded for a shift of
its count. The kernel checks the result.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from lpsym.engine.arguments.unbiased_estimators import (
    NoFormula,
    Total,
    Written,
    as_formula,
    estimator_of,
    falling,
    in_chances,
)
from lpsym.kernel.expectation import mean_of
from lpsym.kernel.exponential.family import Family
from lpsym.kernel.formulas import Formula, Number, coefficients, is_polynomial_in, over, substituted, variables_of
from lpsym.kernel.rewriting import has_word, rebuilt, unfolded
from lpsym.kernel.terms import Term, applied, parameters_among
from lpsym.kernel.values import as_number, is_number

_ZERO, _ONE = (Term("number", (), text, text) for text in "01")
_HIGHEST_POWER = 6


class Part(NamedTuple):
    """A function of the parameters, times a statistic."""

    weight: Number
    statistic: Term


def estimate_of(family: Family, target: Term) -> Written | None:
    """Each count must be one of the family's totals."""
    size = len(family.sources)
    if family.rows != [[int(i == j) for j in range(size)] for i in range(size)] or any(x.size for x in family.sources):
        return None
    try:
        return ["+", "0", *(_of_part(family, part) for part in _parts(family, unfolded(_integrand(unfolded(target)))))]
    except NoFormula:
        return None


def _integrand(term: Term) -> Term:
    """Of a linear combination of expectations, as one."""
    if term.op == "E" and len(term.args) == 1:
        return term.args[0]
    if term.op == "risk":
        return applied("call", term.args[1], term.args[0])
    means = [place for place, arg in enumerate(term.args) if has_word(arg, "E", "risk")]
    is_linear = term.op in ("+", "negative") or (term.op == "*" and len(means) == 1) or (term.op, means) == ("/", [0])
    return rebuilt(term, map(_integrand, term.args)) if is_linear else term


def _parts(family: Family, term: Term) -> list[Part]:
    def times(first: list[Part], second: list[Part]) -> list[Part]:
        return [Part(x.weight * y.weight, applied("*", x.statistic, y.statistic)) for x in first for y in second]

    if not term.randoms:
        return [Part(family.interior.number(term), _ONE)]
    if not parameters_among(term.reads):
        return [Part(1, term)]
    match term.op, term.args:
        case "+", args:
            return [part for arg in args for part in _parts(family, arg)]
        case "negative", [arg]:
            return times([Part(-1, _ONE)], _parts(family, arg))
        case "*", args:
            return reduce(times, (_parts(family, arg) for arg in args))
        case "^", [base, Term(op="number", text=text)] if text.isdigit() and 0 < int(text) <= _HIGHEST_POWER:
            return reduce(times, [_parts(family, base)] * int(text))
        case "/", [top, bottom] if len(below := _parts(family, bottom)) == 1:
            inverse = Part(over(1, below[0].weight), applied("/", _ONE, below[0].statistic))
            return times(_parts(family, top), [inverse])
        case "if", [condition, yes, no] if not parameters_among(condition.reads):
            return [
                *(Part(x.weight, applied("if", condition, x.statistic, _ZERO)) for x in _parts(family, yes)),
                *(Part(x.weight, applied("if", condition, _ZERO, x.statistic)) for x in _parts(family, no)),
            ]
    raise NoFormula


def _of_part(family: Family, part: Part) -> Written:
    """By shifts, or else from the closed form of its mean."""
    statistic, interior = part.statistic, family.interior
    try:
        totals, weight = in_chances(family, part.weight)
        return ["+", "0", *(_shifted(family, totals, statistic, *each) for each in _powers(weight, totals))]
    except NoFormula:
        mean = mean_of(interior, statistic, statistic.randoms, lambda drawn: drawn.number(statistic), None)
        if (found := estimator_of(family, part.weight * mean)) is None:
            raise
        return found


def _powers(weight: Number, totals: Sequence[Total]) -> Iterator[tuple[Number, list[int]]]:
    """As a sum of multiples of powers of each mean, or each chance of failure. A power may be negative."""
    chances = [total.chance for total in totals]
    sides = [weight.numerator, weight.denominator] if isinstance(weight, Formula) else [weight, 1]
    for total in totals:
        is_present = total.chance in variables_of(weight)
        if not all(is_polynomial_in(side, total.chance) for side in sides) or (total.is_bounded and is_present):
            raise NoFormula
        if total.size is not None:
            sides = [substituted(side, total.chance, 1 - total.chance.value) for side in sides]
    above, below = (coefficients(side, chances) for side in sides)
    if len(below) != 1:
        raise NoFormula
    ((lower, divisor),) = below.items()
    for upper, coefficient in above.items():
        yield over(coefficient, divisor), [a - b for a, b in zip(upper, lower, strict=True)]


def _shifted(family: Family, totals: Sequence[Total], statistic: Term, factor: Number, shifts: list[int]) -> Written:
    constants = {x.text: value for x, value in family.space.scope.items() if x.op == "constant" and is_number(value)}
    names = {name: as_formula(as_number(value)) for name, value in constants.items()}
    factors, conditions = [as_formula(factor)], []
    for variable, total, shift in zip(family.variables, totals, shifts, strict=True):
        names[variable.text] = earlier = ["+", total.name, str(-shift)]
        larger = total.name if shift >= 0 else earlier
        waited = "1" if total.size is None else falling(["+", larger, as_formula(total.size - 1)], abs(shift))
        factors.append(["/", *[falling(larger, abs(shift)), waited][:: 1 if shift >= 0 else -1]])
        conditions += [[">=", earlier, "0"]] * (shift > 0)
    found: Written = ["*", *factors, _with_names(statistic.data, names)]
    return reduce(lambda inner, condition: ["if", condition, inner, "0"], conditions, found)


def _with_names(data: object, names: Mapping[str, Written]) -> Written:
    match data:
        case ["name", str(name)]:
            return names.get(name, data)
        case [*parts]:
            return [_with_names(part, names) for part in parts]
    return data
