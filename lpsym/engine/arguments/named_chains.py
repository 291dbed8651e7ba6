"""Short chains of evidence through experiments that are named, found by trying steps on the kernel."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, product
from typing import TypeAlias

from lpsym.engine.arguments.dispatch import Search
from lpsym.engine.arguments.principle_objects import objects_for
from lpsym.kernel.argument import Hint, announce, following
from lpsym.kernel.errors import Contradicted, Unproved, Unreadable
from lpsym.kernel.evidence.any_experiment import Evidence
from lpsym.kernel.evidence.axioms import instance, match
from lpsym.kernel.evidence.chains import Chain, Leg, extended, taken_names
from lpsym.kernel.evidence.observations import Side
from lpsym.kernel.formulas import Number, over, write
from lpsym.kernel.rewriting import components, key, law_key, unfolded
from lpsym.kernel.terms import PRINCIPLES, Model, Term, applied
from lpsym.kernel.values import as_sequence, is_plain, write_value

Problem: TypeAlias = Chain | Evidence

_MOST_OUTCOMES, _MOST_STOPS = 16, 40
_NO_ANSWER = (Unproved, Contradicted, Unreadable)


def _new_name(letter: str, model: Model) -> str:
    taken = taken_names(model)
    return next(name for n in count(1) if (name := letter + str(n) * (n > 1)) not in taken)


class Names:
    """The variables that a hint declares."""

    def __init__(self, problem: Problem) -> None:
        self.model = extended(problem.scope.context.model, "random", {})
        self.variables: dict[str, object] = {}

    def declared(self, distribution: object) -> list[str]:
        if distribution not in self.variables.values():
            name = _new_name("M", self.model)
            self.model.declare("random", name, distribution)
            self.variables[name] = distribution
        return ["name", next(name for name, own in self.variables.items() if own == distribution)]

    def data(self, term: Term) -> object:
        """A variable that the kernel has made up gets a name, and an arbitrary function is called by its own."""
        if term.op == "random" and (term.data != ["name", term.text] or term.text not in self.model.names):
            return self.declared(self.data(term.args[0]))
        if term.op == "arbitrary_value":
            is_statistic = self.model.names[term.text].args[0].op != "function"
            return (
                ["name", term.text]
                if is_statistic
                else ["call", ["name", term.text], *map(self.data, term.args[1].args)]
            )
        if term.op == "number" or term.data == ["name", term.text] or not term.args:
            return term.data
        return [term.op, *filter(None, [term.text]), *map(self.data, term.args)]

    def used_by(self, data: object) -> dict[str, object]:
        text, found = repr(data), dict[str, object]()
        for name, distribution in reversed(self.variables.items()):
            if repr(["name", name]) in text:
                text, found = text + repr(distribution), {name: distribution, **found}
        return found


def ratio(problem: Problem, left: Term, right: Term) -> Number | None:
    """Of the likelihoods of two observations."""
    with suppress(*_NO_ANSWER):
        if isinstance(problem, Evidence):
            return problem.likelihoods.ratio(problem.likelihood(left), problem.likelihood(right))
        link = problem.link
        cases, first, second = link.between(Side.of(link.around, left), Side.of(link.around, right), 0).likelihoods()
        return cases.ratio(first, second)
    return None


def number_data(number: Number) -> object:
    """As a term. Its variables have the names of their constants."""

    def as_term(data: object) -> object:
        match list(map(as_term, data)) if isinstance(data, list) else str(data):
            case ["+" | "*", only] | ["*", "1", only] | ["^", only, "1"]:
                return only
            case other:
                return other

    return as_term(write(number))


def instances(problem: Problem, names: Names, principle: str, ends: tuple[Term, Term]) -> Iterator[Hint]:
    """What a step by a principle of one's own may be told of its objects."""
    factor = ratio(problem, *ends)
    numbers = [number_data(x) for x in (factor, over(1, factor))] if factor else []
    for objects in objects_for(names.model.axioms[principle], ends, names.model, names.data, numbers):
        yield {"objects": objects} if objects else {}


class _Graph:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.names = problem, Names(problem)
        self.principles = problem.scope.context.principles
        self.own = [name for name in self.principles if name not in PRINCIPLES]
        self.stops: dict[tuple[str, str], Term] = {}
        self.tried: dict[tuple[Term, Term], Hint | None] = {}

    def add(self, data: object) -> Term:
        stop = unfolded(self.names.model.read(data))
        return self.stops.setdefault((law_key(stop.args[0]), key(stop.args[1])), stop)

    def inward(self, stop: Term) -> Term:
        """Adds the components that were chosen, and gives the last."""
        with suppress(*_NO_ANSWER):
            if parts := components(stop.args[0]):
                number, outcome = self._entries(stop)
                return self.inward(self.add(["Ev", self.names.data(parts[int(str(number)) - 1][1]), outcome]))
        return stop

    def _entries(self, stop: Term) -> list[object]:
        if isinstance(self.problem, Chain) and is_plain(value := Side.of(self.problem.scope, stop).outcome):
            return list(map(write_value, as_sequence(value)))
        entries = stop.args[1].args if stop.args[1].op == "entries" else ()
        if len(entries) != 2 or not str(entries[0].data).isdigit():
            raise Unproved("the component is not written out")
        return list(map(self.names.data, entries))

    def add_mixture(self, left: Term, right: Term, weight: object) -> None:
        weights = weight, weight if weight == "1/2" else ["+", "1", ["negative", weight]]
        with suppress(*_NO_ANSWER):
            parts = (["entries", w, self.names.data(x.args[0])] for w, x in zip(weights, (left, right), strict=True))
            mixture = self.names.declared(["mixture", *parts])
            for number, end in (("1", left), ("2", right)):
                self.add(["Ev", mixture, ["entries", number, self.names.data(end.args[1])]])

    def images(self, stop: Term) -> Iterator[Term]:
        """Where a principle leads from an observation that determines all the objects of its other side."""
        for axiom, (this, other) in product(map(self.names.model.axioms.__getitem__, self.own), ((0, 1), (1, 0))):
            forced: dict[str, Term] = {}
            with suppress(*_NO_ANSWER):
                if match(unfolded(axiom.args[this]), stop, forced):
                    yield self.add(self.names.data(instance(axiom.args[other], forced, self.names.model)))

    def add_outcomes(self, stop: Term) -> None:
        with suppress(*_NO_ANSWER):
            if isinstance(self.problem, Evidence):
                declared = [x for x in self.names.model.names.values() if x.args[0].op == "outcomes"]
                outcomes = [x.data for x in declared if key(x.args[0].args[0]) == key(stop.args[0])]
            else:
                values = as_sequence(self.problem.scope.value(applied("outcomes", stop.args[0])))
                outcomes = [write_value(value) for value in values if is_plain(value)]
            for outcome in outcomes if len(outcomes) <= _MOST_OUTCOMES else ():
                self.add(["Ev", self.names.data(stop.args[0]), outcome])

    def step(self, here: Term, there: Term, *, is_far: bool = False) -> Hint | None:
        """Unless the step may go far, it stays in one experiment or goes between a mixture and a component."""
        announce(0)
        is_within = law_key(here.args[0]) == law_key(there.args[0])
        is_component = _has_component(here, there) or _has_component(there, here)
        for principle in self.principles:
            is_coin = principle.endswith("conditionality") and principle in PRINCIPLES
            if is_far or (is_component if is_coin else is_within or (is_component and principle in self.own)):
                hints = instances(self.problem, self.names, principle, (here, there)) if principle in self.own else None
                for told in hints or [{}, *[{"outcomes": "all"}] * (is_far and isinstance(self.problem, Chain))]:
                    with suppress(*_NO_ANSWER):
                        step = {"by": principle, **told}
                        if self.problem.holds(Leg((here, there), [step], 1, self.names.model), {}):
                            return step
        return None

    def shortest(self, start: Term, goal: Term, far: set[tuple[Term, Term]]) -> list[Hint] | None:
        routes: dict[Term, list[Hint]] = {start: []}
        for here in (queue := [start]):
            for there in [goal, *(stop for stop in self.stops.values() if stop not in routes and stop is not goal)]:
                if (here, there) not in self.tried or (here, there) in far:
                    self.tried[here, there] = self.step(here, there, is_far=(here, there) in far)
                if step := self.tried[here, there]:
                    routes[there] = [
                        *routes[here],
                        {**step, "to": "right" if there is goal else ["named", self.names.data(there)]},
                    ]
                    if there is goal:
                        return routes[there]
                    queue.append(there)
        return None

    def by_two_coins(self) -> Hint | None:
        """Fair coins link any two observations that are equally likely, as the sides are in some mixture."""
        left, right = map(unfolded, self.problem.term.args)
        if not (left.op == right.op == "Ev" and (factor := ratio(self.problem, left, right))):
            return None
        self.add_mixture(left, right, number_data(over(1, 1 + factor)))
        stops = [["named", self.names.data(stop)] for stop in self.stops.values()]
        self.stops.clear()
        if not stops:
            return None
        route = stops[0], ["bridge", "left", "right", "1"], stops[1], "right"
        coins = "mixture", "weak", "weak", "mixture"
        steps = [{"by": f"{coin}_conditionality", "to": stop} for coin, stop in zip(coins, route, strict=True)]
        return {"steps": steps, "variables": self.names.used_by(steps), "fixed": True}

    def chain(self, start: Term, goal: Term) -> list[Hint] | None:
        """First one step; then through mixtures; then through other outcomes, and where the principles lead."""
        if step := self.step(start, goal, is_far=True):
            return [{**step, "to": "right"}]
        if not (start.op == goal.op == "Ev") or start.locals or goal.locals:
            return None
        self.stops |= {(law_key(end.args[0]), key(end.args[1])): end for end in (goal, start)}
        first, last = self.inward(start), self.inward(self.add(self.names.data(goal)))
        if self.own and (factor := ratio(self.problem, first, last)):
            # In this one the two observations are equally likely.
            self.add_mixture(first, last, number_data(over(1, 1 + factor)))
        self.add_mixture(first, last, "1/2")
        if (steps := self.shortest(start, goal, set())) or (steps := self.shortest(start, goal, {(first, last)})):
            return steps
        for stop in (first, last) if self.own else ():
            self.add_outcomes(stop)
        far: set[tuple[Term, Term]] = set()
        for stop in (queue := [start, goal, first, last] if self.own else []):
            for image in self.images(stop) if len(self.stops) < _MOST_STOPS else ():
                queue += [image] if (stop, image) not in far else []
                far |= {(stop, image), (image, stop)}
        ends = {(stop, end) for stop in self.stops.values() for end in (last, goal)}
        return self.shortest(start, goal, far | ends | {pair[::-1] for pair in ends} | {(first, x) for x, _ in ends})


def _has_component(whole: Term, part: Term) -> bool:
    with suppress(*_NO_ANSWER):
        return any(law_key(own) == law_key(part.args[0]) for _, own in components(whole.args[0]) or ())
    return False


def named_chain(problem: Problem, search: Search) -> Iterator[Hint]:
    # The steps that fail must leave nothing in the certificate.
    with following(search.aside()):
        hint = _chain(problem)
        if hint is None and isinstance(problem, Evidence):
            name = _new_name("c", problem.scope.context.model)
            with suppress(*_NO_ANSWER):
                hint = (found := _chain(problem.with_ratio(name))) and {**found, "ratio": name}
    if hint:
        yield hint


def _chain(problem: Problem) -> Hint | None:
    graph = _Graph(problem)
    if {"weak_conditionality", "mixture_conditionality"} <= set(graph.principles) and (hint := graph.by_two_coins()):
        return hint
    steps = graph.chain(*map(unfolded, problem.term.args))
    return {"steps": steps, "variables": graph.names.used_by(steps)} if steps else None
