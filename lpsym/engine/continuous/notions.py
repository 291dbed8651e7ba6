"""Sufficiency, completeness, ancillarity, independence and least variance, for continuous samples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations_with_replacement, product

from lpsym.engine.continuous.factorisation import Data, Factorisation, combination, factorisation
from lpsym.engine.continuous.formulas import Draw, Normal, OutOfReach, Random, mapped, within
from lpsym.engine.continuous.means import mean, require_no_fault
from lpsym.engine.continuous.reading import Reader, Vector
from lpsym.engine.continuous.reduction import reduced
from lpsym.engine.continuous.samples import Feature, Total, one_draw
from lpsym.engine.continuous.symmetry import degree, radii, rotation
from lpsym.engine.evaluation.compiler import conditional, evaluate
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.laws.experiment import require_statistic
from lpsym.engine.numbers.linear_algebra import null_space
from lpsym.engine.numbers.symbolic import Real
from lpsym.engine.space.allowed_values import Space
from lpsym.engine.space.likelihood import Cases, Likelihood
from lpsym.engine.statistics.findings import contrast, fails, holds, shown
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.terms import Term, apply, numeral, parameters_among, unwrapped, with_parents

_MOST_ENTRIES = 4


def observed(data: Term, *statistics: Term) -> list[Term]:
    """The variables of which the data consist. The statistics must be functions of those."""
    whole = unwrapped(data)
    found = [x for part in whole.args for x in observed(part)] if whole.op == "entries" else [whole]
    if any(x.op != "random" for x in found) or not all(x.randoms <= set(found) for x in statistics):
        raise OutOfReach("for continuous draws, the data must be declared variables, and a statistic must use no other")
    return list(dict.fromkeys(found))


def _formulas(reader: Reader, *terms: Term) -> list[Real]:
    def flat(value: Value) -> list[Real]:
        is_many = type(value) in (tuple, Vector)
        return [x for entry in reader.written_out(value) for x in flat(entry)] if is_many else [reader.real(value)]

    return [x for term in terms for x in flat(reader.value(term))]


def _defined(case: Scope, statistic: Term) -> list[Real]:
    require_statistic(statistic)
    found = _formulas(reader := Reader(case), statistic)
    require_no_fault(reader)
    return found


def compared(space: Space, statistic: Term, variables: Sequence[Term]) -> tuple[Data, Factorisation]:
    """A statistic on the left, and the sufficient one on the right."""
    factors = factorisation(space, variables)
    case, *_ = space.cases(lambda case: (_defined(case, statistic), case)[1])
    reader = Reader(case, as_data=True)
    return Data(case.cell, _formulas(reader, statistic), _formulas(reader, *factors.statistics)), factors


def _written(factors: Factorisation) -> Term:
    return factors.statistics[0] if len(factors.statistics) == 1 else apply("entries", *factors.statistics)


def sufficient(scope: Scope, statistic: Term, data: Term) -> bool:
    variables, whole = observed(data, statistic), unwrapped(statistic)
    kept = unwrapped(whole.args[0]) if whole.op == "sorted" and _is_sample(whole.args[0]) else whole
    if variables == [kept] and one_draw(kept):
        return holds(scope, "factorisation", "the likelihood does not depend on the order of the draws")
    pair, factors = compared(Space.of_parameters(scope, data), statistic, variables)
    if pair.left_determines_right():
        sentence = "the likelihood depends on the data only through {totals}, which the statistic determines"
        return holds(scope, "factorisation", sentence, totals=_written(factors))
    if factors.is_minimal and pair.right_varies_given_left():
        sentence = "the statistic does not determine {totals}, which is minimal sufficient"
        return fails(scope, "not_sufficient", sentence, {}, totals=_written(factors))
    raise OutOfReach(f"it is not known whether {statistic} determines {_written(factors)}, which is sufficient")


def minimal_sufficient(scope: Scope, statistic: Term, data: Term) -> bool:
    if not sufficient(scope, statistic, data):
        return False
    pair, factors = compared(Space.of_parameters(scope, data), statistic, observed(data))
    if factors.is_minimal and pair.reversed().left_determines_right():
        return holds(scope, "factorisation", "it is a function of {totals}, which is minimal", totals=_written(factors))
    if pair.reversed().right_varies_given_left():
        return fails(
            scope, "not_minimal", "it is no function of {totals}, which is sufficient", {}, totals=_written(factors)
        )
    raise OutOfReach(f"it is not known whether {statistic} is a function of every sufficient statistic")


def umvue(scope: Scope, statistic: Term, data: Term) -> bool:
    """Lehmann and Scheffé: the one unbiased function of a complete sufficient statistic has the least variance."""
    space = Space.of_parameters(scope, data)
    pair, factors = compared(space, statistic, observed(data, statistic))
    space.cases(lambda case: evaluate(case, apply("Var", statistic)))
    sentence = "function of {totals}, which is complete and sufficient"
    if factors.is_complete and pair.reversed().left_determines_right():
        return holds(scope, "lehmann_scheffe", f"it is a {sentence}", totals=_written(factors))
    if factors.is_complete and pair.reversed().right_varies_given_left():
        return fails(scope, "not_lehmann_scheffe", f"it is no {sentence}", {}, totals=_written(factors))
    raise OutOfReach(f"{statistic} is not known to be a function of a complete sufficient statistic")


def _is_sample(term: Term) -> bool:
    whole = unwrapped(term)
    return whole.op in ("sorted", "tuple") or (whole.op == "random" and unwrapped(whole.args[0]).op == "iid")


def _components(statistic: Term) -> list[Term]:
    whole = unwrapped(statistic)
    return [x for part in whole.args for x in _components(part)] if whole.op == "entries" else [statistic]


def _products(space: Space, statistic: Term) -> list[Term]:
    """A few numbers that it determines. They leave parts of it out, so each part is first shown to be defined."""
    entries: list[Term] = []
    for part in _components(statistic):
        number = apply("len", part) if _is_sample(part) else part
        space.cases(partial(evaluate, term=apply("P", apply("==", number, number))))
        entries += [part] if number is part else [apply("index", part, numeral(n)) for n in (1, 2)]
    del entries[_MOST_ENTRIES:]
    return [*entries, *(apply("*", *pair) for pair in combinations_with_replacement(entries, 2))]


def means_of(cases: Cases, terms: Sequence[Term]) -> Iterator[tuple[Term, Likelihood]]:
    """For those whose mean is found on the whole parameter space."""
    for term in terms:
        with suppress(Undecided, InvalidInput):
            found = cases.space.cases(lambda case: (case, as_real(evaluate(case, apply("E", term)))))  # noqa: B023
            if [(own.cell, own) for own, _ in found] == [(own.cell, own) for own in cases.scopes]:
                yield term, [value for _, value in found]


def cases_of(space: Space) -> Cases:
    return Cases(space, space.cases(lambda case: case))


def complete(scope: Scope, statistic: Term) -> bool:
    require_statistic(statistic)
    space = Space.of_parameters(scope, statistic)
    with suppress(Undecided):
        pair, factors = compared(space, statistic, with_parents(statistic.randoms))
        if factors.is_complete and pair.reversed().left_determines_right():
            return holds(
                scope, "full_rank", "it is a function of {totals}, which is complete", totals=_written(factors)
            )
    cases = cases_of(space)
    terms, means = zip(*means_of(cases, [numeral(1), *_products(space, statistic)]), strict=True)
    for coefficients in null_space(scope.cell, cases.coordinates(means), len(means)):
        zero = combination(coefficients, terms)
        if space.find(conditional(apply(">", apply("E", apply("*", zero, zero)), numeral(0)))) is not None:
            return fails(
                scope, "has_estimator_of_zero", "{estimator of zero} has expectation 0", {"estimator of zero": zero}
            )
    raise OutOfReach(f"{statistic} is no function of a statistic that is known to be complete")


def ancillary(scope: Scope, statistic: Term) -> bool:
    require_statistic(statistic)
    cases = cases_of(space := Space.of_parameters(scope, statistic))
    with suppress(Undecided):
        formulas, *others = space.cases(lambda case: _defined(case, statistic))
        features = within(Feature, *formulas)
        shapes = {name for x in features for source in x.sources for name in source.shape_reads}
        if not (others or parameters_among(shapes) or cases.varying(*formulas, *(x.summand for x in features))):
            return holds(scope, "pivot", "in standardised draws it is written with no parameter")
    for term, function in means_of(cases, _products(space, statistic)):
        if cases.constant(function) is None:
            sentence, place = (
                "{term} has mean {mean}, which depends on the parameter",
                contrast(cases, function, cases.one),
            )
            return fails(scope, "mean_varies", sentence, place, term=term, mean=shown(cases, function))
    raise OutOfReach(f"it is not known whether the distribution of {statistic} is free of parameters")


def independent(scope: Scope, first: Term, second: Term) -> bool:
    require_statistic(first)
    require_statistic(second)
    space = Space.of_parameters(scope, first, second)
    with suppress(Undecided):
        if all(space.cases(lambda case: _are_independent(case, first, second))):
            return holds(
                scope, "orthogonal", "in suitable coordinates they are functions of separate independent draws"
            )
    for a, b in product(_products(space, first), _products(space, second)):
        with suppress(Undecided, InvalidInput):
            if (point := space.find(conditional(apply("!=", apply("Cov", a, b), numeral(0))))) is not None:
                place = {name.text: point[name] for name in space.unknowns}
                return fails(scope, "correlated", "{one} and {other} are correlated", place, one=a, other=b)
    raise OutOfReach(f"it is not known whether {first} and {second} are independent")


def _are_independent(case: Scope, first: Term, second: Term) -> bool:
    """Craig's theorem: forms with orthogonal coefficients are independent. So are a centred vector's length and its
    direction."""
    cell, reader = case.cell, Reader(case)
    left, right = _formulas(reader, first), _formulas(reader, second)
    require_no_fault(reader)
    if _is_mean_beside_residuals(case, left, second) or _is_mean_beside_residuals(case, right, first):
        return True
    both = reduced(cell, left + right, mean)
    images = rotation(cell, both)
    both = [mapped(cell, x, images) for x in both]
    left, right = both[: len(left)], both[len(left) :]
    shared = set(within(Draw, *left)) & set(within(Draw, *right))
    for one, other in ((left, right), (right, left)):
        rest = set(shared)
        for length, members in radii(one) if shared else ():
            if length.noncentrality == 0 and all(x == 0 or degree(x, members) == 0 for x in other):
                rest -= set(members)
        if not rest:
            return True
    return False


def _is_mean_beside_residuals(case: Scope, formulas: list[Real], other: Term) -> bool:
    """The mean of a normal sample is independent of whatever a shift of the sample leaves unchanged."""
    features = within(Feature, *formulas)
    if len(features) != 1 or not isinstance(feature := features[0], Total) or feature.weights is not None:
        return False
    source, reader, shift = feature.sources[0], Reader(case), Random()
    reader.source(source.variable).location += shift.value
    is_mean = isinstance(source.draw, Normal) and feature.summand == source.draw.value
    return is_mean and other.randoms == {source.variable} and shift not in within(Random, *_formulas(reader, other))
