"""Ancillarity and independence."""

from __future__ import annotations

from itertools import combinations

from .argument import announce
from .cases import Space
from .experiments import Experiment, View, as_concrete, observe, partition, together
from .likelihoods import added
from .scopes import Meaning, Scope, once
from .terms import Term, with_parents
from .values import as_sequence


def _concrete(space: Space, part: object, view: View) -> Experiment:
    return observe(space, part, view._replace(outcome=as_concrete(view.outcome)))[0].finite()


def is_ancillary(space: Space, variable: Term) -> bool:
    """Each outcome has a probability that is free of parameters."""
    experiment = _concrete(space, "ancillary", View.of(variable))
    return all(experiment.cases.constant(likelihood) is not None for likelihood in experiment.likelihoods)


def are_independent(space: Space, first: Term, second: Term) -> bool:
    """P(A = a and B = b) = P(A = a)*P(B = b), for each a and b and at every parameter value.

    That is so for functions of variables that share no ancestor, since each variable is drawn given its parents alone.
    """
    if set(with_parents(first.randoms)).isdisjoint(with_parents(second.randoms)):
        observe(space, "apart", View.of(first), View.of(second))
        return True
    pairs = _concrete(space, "independent", together(first, second))
    rows, columns = map(partition, zip(*map(as_sequence, pairs.outcomes), strict=True))
    margins = [[added(pairs.likelihoods[x] for x in level) for level in levels] for levels in (rows, columns)]
    announce(len(rows) * len(columns) * 10)
    for row, row_total in zip(map(set, rows), margins[0], strict=True):
        for column, column_total in zip(columns, margins[1], strict=True):
            expected = [-a * b for a, b in zip(row_total, column_total, strict=True)]
            if not pairs.cases.vanishes(added([expected, *(pairs.likelihoods[x] for x in row.intersection(column))])):
                return False
    return True


def _maximal_ancillary(scope: Scope, term: Term) -> bool:
    """Basu (1959): an ancillary A is maximal exactly if no proper part of one of its levels has a probability that is
    free of parameters. The rest of the level would have one too, so the parts of up to half its size are enough."""
    space = Space.of_parameters(scope, term)
    experiment = _concrete(space, None, View.of(term.args[1], term.args[0]))
    levels = partition(experiment.statistics[0])

    def is_ancillary_event(event: tuple[int, ...] | list[int]) -> bool:
        return experiment.cases.constant(added(experiment.likelihoods[x] for x in event)) is not None

    if not all(map(is_ancillary_event, levels)):
        return False
    announce(sum(50 << len(level) for level in levels))
    parts = (part for level in levels for size in range(1, len(level) // 2 + 1) for part in combinations(level, size))
    return not any(map(is_ancillary_event, parts))


MEANINGS: dict[str, Meaning] = {
    "ancillary": once(lambda scope, term: is_ancillary(Space.of_parameters(scope, term), *term.args)),
    "independent": once(lambda scope, term: are_independent(Space.of_parameters(scope, term), *term.args)),
    "maximal_ancillary": once(_maximal_ancillary),
}
