"""The hypotheses of the two censoring principles of Berger and Wolpert (1988, section 4.3)."""

from __future__ import annotations

from ..ancillarity import are_independent, is_ancillary
from ..cases import Space
from ..errors import Undefined
from ..experiments import Experiment, View, as_concrete, observe, partition, statistic, together
from ..scopes import Meaning, Scope, once
from ..terms import Term
from ..values import Numbering, Value, as_condition, as_outcome, as_sequence, equal


def _equivalent_censoring(scope: Scope, term: Term) -> bool:
    """At each outcome of X in the event, the two reports have the same preimage."""
    first, second, variable, event = term.args
    (experiment,) = observe(Space.of_parameters(scope, term), None, View.of(variable, first, second, event))
    *reports, in_event = experiment.finite().statistics
    preimages = [{x: level for level in partition(own) for x in level} for own in reports]
    return all(preimages[0][x] == preimages[1][x] for x, inside in enumerate(in_event) if as_condition(inside))


def product_side(pairs: Experiment) -> list[Value] | None:
    """For an experiment of pairs whose first statistic is an event. If that is a product set, its first side."""
    inside = [
        as_sequence(pair) for pair, holds in zip(pairs.finite().outcomes, pairs.statistics[0], strict=True) if holds
    ]
    if not inside:
        raise Undefined("a report cannot have the value that is given for it")
    values, times = (Numbering(side).values for side in zip(*inside, strict=True))
    return values if len(inside) == len(values) * len(times) else None


def _noninformative_censoring(scope: Scope, term: Term) -> bool:
    """The pairs (X, L) that give the report form a product set, and L is ancillary and independent of X."""
    report, observed, variable, time = term.args
    space, pair = Space.of_parameters(scope, term), together(variable, time)
    value, read = as_outcome(statistic(observed)(scope)), as_concrete(statistic(report))
    view = View(pair.variables | report.randoms, as_concrete(pair.outcome), [lambda at: equal(read(at), value), read])
    is_product = product_side(observe(space, None, view)[0]) is not None
    return is_product and is_ancillary(space, time) and are_independent(space, variable, time)


MEANINGS: dict[str, Meaning] = {
    "equivalent_censoring": once(_equivalent_censoring),
    "noninformative_censoring": once(_noninformative_censoring),
}
