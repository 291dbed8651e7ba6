"""Independent draws until a rule stops them, or a horizon does. `iid` is the rule that stops at n."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import TypeVar

from flint import fmpq

from lpsym.engine.evaluation.compiler import evaluate, from_terms, function_of
from lpsym.engine.evaluation.listings import Expectation
from lpsym.engine.evaluation.sample_sums import gathered
from lpsym.engine.evaluation.samples import COUNTS, PATH, Feature, Features, Layout, reading
from lpsym.engine.evaluation.scope import Scope, Value, least_cell
from lpsym.engine.evaluation.values import Integrand, Law, as_integer, is_symbolic
from lpsym.engine.laws.discrete import as_probability
from lpsym.engine.laws.joint import Finite, as_finite, law_of
from lpsym.engine.numbers import irrationals
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.factored import expanded
from lpsym.engine.numbers.symbolic import Real, Symbolic
from lpsym.engine.sequential.forward_recursion import ForwardRecursion
from lpsym.statements import limits
from lpsym.statements.errors import Undecided
from lpsym.statements.terms import Term, parameters_among, subterms

T = TypeVar("T")
_FEW_DRAWS_KEPT = 3


class KeepsTooMuch(Exception):
    """Merging would need fewer states than the features that are read."""


class Draws(Law):
    def __init__(self, scope: Scope, draw: Term, rule: Term | None, most: int | None) -> None:
        limits.within(most or 0, limits.DRAWS, "draws")
        self.scope, self.rule, self.most = scope, rule, most
        self.draw = law_of(scope, draw)
        self.single: Finite[Value] | None = None
        with suppress(Undecided):
            self.single = as_finite(scope.cell, self.draw)
        self.is_iterated = self.single is None
        listed = zip(self.single.outcomes, map(expanded, self.single.weights), strict=True) if self.single else ()
        possible = {outcome: chance for outcome, chance in listed if chance != 0}
        self.outcomes, self.chances = tuple(possible), tuple(possible.values())
        self.is_irrational = rule is not None and any(map(_is_slow_to_compute, subterms(rule)))
        self.needed: Features = frozenset()
        """What the rule has been seen to read."""

    def __str__(self) -> str:
        return "the draws"

    def writes_out_draws(self, cell: Cell) -> bool:
        return self.single is None

    def stopping(self, cell: Cell) -> Callable[[Value], Real]:
        """The probability of stopping after some draws, before the horizon."""
        if self.rule is None:
            return lambda _: 0
        rule = function_of(self.scope.on(cell), gathered(self.rule) if len(self.outcomes) > 2 else self.rule)
        return lambda draws: int(x) if type(x := rule(draws)) is bool else as_probability(cell, x)

    def layout(self, features: Iterable[Feature]) -> Layout:
        numeric = all(isinstance(outcome, int | fmpq | Symbolic) for outcome in self.outcomes)
        informative = self.rule is not None and bool(self.rule.randoms or parameters_among(self.rule.reads))
        places = {feature: place for place, feature in enumerate(features)}
        numbers = {} if is_symbolic(self.outcomes) else {x: frozenset({n}) for n, x in enumerate(self.outcomes)}
        return Layout(self, self.outcomes, places, numeric, informative, numbers, self.most)

    def own_cell(self, cell: Cell) -> Cell:
        return least_cell(cell, self.scope.values())

    def expect(self, cell: Cell, integrand: Integrand) -> Expectation:
        return self.up_to(cell, self.most or 0, integrand)

    def up_to(self, cell: Cell, most: int, integrand: Integrand) -> Expectation:
        """The expectation with this horizon."""
        if self.single is None:
            return self._draw_by_draw(cell, (), integrand)

        def attempt(features: Features) -> Expectation:
            stopped = self.run_recursion(cell, features, ForwardRecursion.to_horizon, most)
            return stopped.expect(cell, integrand)

        return reading(self, frozenset(), attempt)

    def run_recursion(self, cell: Cell, features: Features, run: Callable[..., T], *sizes: float) -> T:
        """What a method of `ForwardRecursion` gives where these features are kept, with those that the rule reads."""
        own = self.own_cell(cell)

        def attempt(needed: Features) -> T:
            self.needed = needed
            recursion = ForwardRecursion(self, features | needed)
            if cell.advice.most_states and self._keeps_much(recursion.layout.places, cell.advice.most_states):
                raise KeepsTooMuch
            return own.remember((self, *recursion.layout.places, run, *sizes), lambda: run(recursion, own, *sizes))

        return reading(self, self.needed, attempt)

    def _keeps_much(self, features: Collection[Feature], most_states: float) -> bool:
        draws = sum(each.detail if each.kind == "last" else each.kind == "entry" for each in features)
        counts = math.comb((self.most or 0) + len(self.outcomes) - 1, self.most or 0) if COUNTS in features else 1
        return PATH in features or draws > _FEW_DRAWS_KEPT or counts * len(self.outcomes) ** draws > most_states

    def _draw_by_draw(self, cell: Cell, path: tuple[Value, ...], integrand: Integrand) -> Expectation:
        """For draws with infinitely many outcomes, which have no summary."""
        limits.within(len(path), 60, "draws from a distribution that is not finite")
        stop = 1 if len(path) == self.most else self.stopping(cell)(path) if path else 0

        def onward(outer: Cell, stops: bool) -> Expectation:
            if stops:
                return integrand(outer, path)
            return self.draw.expect(outer, lambda inner, x: self._draw_by_draw(inner, (*path, x), integrand))

        choices = [(choice, chance) for choice, chance in ((True, stop), (False, 1 - stop)) if chance != 0]
        return Finite(*zip(*choices, strict=True)).expect(cell, onward)


def _is_slow_to_compute(term: Term) -> bool:
    """Whether a part of a rule is much quicker to enclose than to find exactly."""
    if term.op == "^":
        return bool(term.locals) and not term.args[1].text.isdigit()
    return term.op in irrationals.FUNCTIONS or term.op == "pi"


@from_terms
def iid_meaning(scope: Scope, draw: Term, n: Term) -> Law:
    return Draws(scope, draw, None, as_integer(scope.cell, evaluate(scope, n), 0))
