"""Named experiments that a chain of evidence may pass through, found from how its sides are written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations_with_replacement, count, islice
from typing import NamedTuple, TypeAlias, cast

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Value
from lpsym.engine.evaluation.values import as_integer, as_real, as_sequence, as_term
from lpsym.engine.evidence.allocation import fixed_allocation, has_process
from lpsym.engine.evidence.stopping_rule import counts_of, design_of, outcomes_of_draw
from lpsym.engine.numbers.symbolic import Real, over, total
from lpsym.engine.statistics.observations import Link, Side, chance
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.terms import DECLARATIONS, Term, apply, is_distribution, local, numeral, subterms, unwrapped

_MOST_PATHS = 4000


class Move(NamedTuple):
    by: str
    side: Side


Route: TypeAlias = list[Move]
"""It starts with a side of the claim, which no principle leads to."""


class Routes:
    def __init__(self, link: Link) -> None:
        self.link, self.allowed = link, link.scope.context.principles
        self._made: dict[Term, Term] = {}
        self._taken = {x.text for x in subterms(*(side.term for side in link.sides)) if x.op in DECLARATIONS}

    def made_for(self, *terms: Term) -> list[Term]:
        """The new variables among these terms."""
        return [term for term in subterms(*terms) if term in self._made.values()]

    def leaving(self, side: Side) -> list[Route]:
        """Into a mixture's components, then to the draws behind a count, to a fixed size, and to their counts."""
        routes = [[Move("", side)]]
        while "weak_conditionality" in self.allowed and (inner := self._component(routes[-1][-1].side)):
            routes.append([*routes[-1], Move("weak_conditionality", inner)])
        bottom = route = routes[-1]
        for principle, onward in (("sufficiency", self._draws), ("stopping_rule", self._fixed_size)):
            with suppress(Undecided, InvalidInput):
                if principle in self.allowed and (reached := onward(route[-1].side)):
                    routes.append(route := [*route, Move(principle, reached)])
        for start in [bottom, route][: 1 + (route is not bottom)] if "sufficiency" in self.allowed else ():
            with suppress(Undecided, InvalidInput):
                if reached := counts_of(self.link, start[-1].side) or _total(start[-1].side):
                    routes.append([*start, Move("sufficiency", reached)])
        return routes

    def to_coins(self) -> tuple[Route, Route]:
        """Censor each side to whether its observation occurs, the likelier one by an independent coin as well."""
        routes, factor = [], cast(Real, self.link.factor)
        for side, share in zip(self.link.sides, (over(1, factor), factor), strict=True):
            event = side.event_of(as_term(side.outcome))
            if self.link.scope.cell.order(share, 1) < 0:
                coin = self._variable("L", apply("bernoulli", as_term(share)))
                event = apply("and", event, apply("==", coin, numeral(1)))
            routes.append([Move("", side), Move("censoring", side.beside(event, True))])
        return routes[0], routes[1]

    def _variable(self, letter: str, distribution: Term) -> Term:
        if distribution not in self._made:
            name = next(name for n in count(1) if (name := letter + str(n) * (n > 1)) not in self._taken)
            self._taken.add(name)
            self._made[distribution] = Term("random", [distribution], name)
        return self._made[distribution]

    def _component(self, side: Side) -> Side | None:
        law = _distribution(side.variable)
        if law.op != "mixture" or law.randoms:
            return None
        number, outcome = as_sequence(side.outcome)
        component = unwrapped(law.args[as_integer(self.link.scope.cell, number) - 1]).args[1]
        return side.beside(self._variable("K", component) if is_distribution(component) else component, outcome)

    def _draws(self, side: Side) -> Side | None:
        """A sample of which the observation is a statistic."""
        law, scope = _distribution(side.variable), side.view.on(self.link.scope)
        if design_of(side.variable):
            return None
        if law.op not in ("binomial", "negative_binomial", "geometric") or law.randoms:
            return self._with_statistic(side)
        if "stopping_rule" not in self.allowed:
            return None
        *size, success = law.args
        draw, number = apply("bernoulli", success), as_integer(scope.cell, evaluate(scope, size[0]), 0) if size else 1
        observed = as_integer(scope.cell, side.outcome)
        if law.op == "binomial":
            path = (0,) * (number - observed) + (1,) * observed
            return side.beside(self._variable("F", apply("iid", draw, numeral(number))), path)
        draws = local("x")
        rule = apply("function", draws, apply("==", apply("sum", draws), numeral(number)))
        inverse = self._variable("R", apply("sequential", draw, rule))
        return side.beside(inverse, (0,) * observed + (1,) * number)

    def _with_statistic(self, side: Side) -> Side | None:
        """The search is among the paths in which equal draws come together."""
        sample, *others = side.variable.randoms or [side.variable]
        if others or not (design := design_of(sample)):
            return None
        outcomes, scope = outcomes_of_draw(self.link, side, design), side.view.on(self.link.scope)
        orders = [outcomes[n:] + outcomes[:n] for n in range(len(outcomes))]
        for path in islice(_in_runs(orders), _MOST_PATHS * bool(orders)):
            with suppress(InvalidInput):
                if evaluate(scope.bind(sample, path), side.event) and self._is_possible(side, sample, path):
                    return side.beside(sample, path)
        return None

    def _is_possible(self, side: Side, sample: Term, path: Value) -> bool:
        return any(self.link.space.cases(lambda case: chance(side.view.on(case), sample, path) != 0))

    def _fixed_size(self, side: Side) -> Side | None:
        if has_process(side.variable):
            allocated = fixed_allocation(self.link, side)
            return side.beside(self._variable("F", allocated), side.outcome) if allocated else None
        design = design_of(side.variable)
        if design is None or design.op == "iid":
            return None
        fixed = self._variable("F", apply("iid", design.args[0], numeral(len(as_sequence(side.outcome)))))
        return side.beside(fixed, side.outcome)


def _total(side: Side) -> Side | None:
    """For draws with too many outcomes to count."""
    if design_of(side.variable) is None:
        return None
    return side.beside(apply("sum", side.variable), total(map(as_real, as_sequence(side.outcome))))


def _distribution(variable: Term) -> Term:
    variable = unwrapped(variable)
    return unwrapped(variable.args[0]) if variable.op == "random" else variable


def _in_runs(orders: list[list[Value]]) -> Iterator[tuple[Value, ...]]:
    for length in count(1):
        for order in orders:
            yield from combinations_with_replacement(order, length)
