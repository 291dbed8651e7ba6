"""Random variables as nodes of a network, and the expectation of an expression in them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from .. import limits
from ..argument import remembered
from ..errors import MayBeUndefined, Undefined
from ..expressions import in_increasing_order
from ..families import FAMILIES, named_law
from ..formulas import Number, total
from ..laws import Law, Plan, checked
from ..scopes import Scope, selected
from ..sequential import Design, is_sample
from ..terms import Term, in_order, is_distribution, unwrapped, with_parents
from ..values import (
    FiniteSet,
    Value,
    as_condition,
    as_number,
    as_outcome,
    as_probability,
    as_sequence,
    as_whole,
    is_plain,
)
from . import folds, sources, unrolling
from .elimination import Elimination
from .network import Fault, Network, Node, Polynomial, ancestors, factors, first, summands
from .schedule import Exit
from .unrolling import Entries, Entry, Frame, Partial, Pending, Stopped, Unroller, is_known

Reading = tuple[Frame, Term]
"""An expression in one sample. Each of its names that is not known stands for that sample."""

_RULES = unrolling.RULES | folds.RULES


class Laws(NamedTuple):
    """The meaning of distributions, under one plan."""

    plan: Plan
    of: Callable[[Scope, Term], Law]


def merged_mean(scope: Scope, integrand: Term, laws: Laws) -> Number:
    """By linearity, a summand that reads at most `plan.apart` draws has an elimination of its own."""
    variables = Variables(scope, integrand, laws)
    if sample := variables.only_stopped_sample():
        return Elimination().mean(*sampling(scope, sample, [(Frame(scope, {}), integrand)], laws, is_number=True))
    network = variables.network
    root = network.number(variables.root())
    elimination, means, rest = Elimination(), [], []

    def mean(product: Node, required: Sequence[Node] = ()) -> Number:
        *earlier, last = factors(product)
        return elimination.mean([Exit(None, [last])], required, earlier)

    for monomial, coefficient in summands(Polynomial([((root,), 1)])).terms.items():
        if monomial and sum(node.is_draw for node in ancestors(monomial)) <= laws.plan.apart:
            means.append(coefficient * mean(monomial[0]))
        else:
            rest.append((monomial, coefficient))
    return total([*means, mean(network.evaluated(Polynomial(rest)), variables.required)])


def merged_law(scope: Scope, statistic: Term, laws: Laws) -> Law:
    variables = Variables(scope, statistic, laws)
    return Elimination().law([Exit(None, [variables.root()])], variables.required).relabelled(_only_output)


def _only_output(outputs: Value) -> Value:
    (output,) = as_sequence(outputs)
    if isinstance(output, Fault):
        raise MayBeUndefined(output.message)
    return output


class Variables:
    """Those of one expression, with their parents."""

    def __init__(self, scope: Scope, expression: Term, laws: Laws) -> None:
        self.scope, self.expression, self.laws = scope, expression, laws
        self.drawn_afresh = with_parents(expression.randoms)
        self.network = Network(regroups=True)
        self.unroller = Unroller(self.network, _RULES, set(self.drawn_afresh), self.variable)
        self.required: list[Node] = []
        """The laws, which must be sound even where no draw from them is needed."""
        self._made: dict[Term, Pending] = {}
        self._shared_block: int | None = None

    def root(self) -> Node:
        node = self.unroller.node(self.unroller.sealed(Frame(self.scope, {}), self.expression))
        for variable in self.drawn_afresh:
            self.variable(variable)
        return node

    def only_stopped_sample(self) -> Term | None:
        only, *others = self.drawn_afresh
        return only if not others and isinstance(self.variable(only), Stopped) else None

    def variable(self, variable: Term) -> Pending:
        """Variables are drawn in the order of their first use."""
        if variable not in self._made:
            self._made[variable] = self._new(variable)
        return self._made[variable]

    def _new(self, variable: Term) -> Pending:
        scope, term = self.scope, unwrapped(variable.args[0])
        if not term.randoms:
            scope, term = selected(scope, term)
        if is_sample(term) and (term.op != "iid" or term.args[1].randoms):
            return StoppedSample(self, variable)
        if term.op == "iid":
            return self._independent(scope, term, variable.rank)
        if term.op in ("multinomial", "subsets", "permutations") and not term.randoms:
            return self._exchangeable(term.op, *map(scope.value, term.args))
        return self.drawn(_law(self.unroller, Frame(scope, {}), term, self.laws))

    def drawn(self, law: Node) -> Node:
        self.required.append(law)
        return self.network.draw((self.network.later(),), law)

    def _independent(self, scope: Scope, term: Term, rank: int) -> Entries:
        """Samples that have no parents are drawn side by side, since they may be read in pairs."""
        size = as_whole(scope.value(term.args[1]), 0)
        limits.within(size, limits.DRAWS, "draws")
        law = _law_of_draw(self.unroller, Frame(scope, {}), term.args[0], self.laws)
        known = law.content
        if (
            self.laws.plan.counts
            and isinstance(known, Law)
            and not known.remainders
            and all(map(is_plain, known.outcomes))
        ):
            cells = sources.cells(self.network, self.network.later(), size, known.probabilities)
            return Entries(list(map(Entry, known.outcomes, cells)), size, is_ordered=False)
        self.required.append(law)
        if self.laws.plan.as_read and known is not None:
            return Entries.of(self.network.draw((), law) for _ in range(size))
        block = self._shared_block if known is not None and self._shared_block is not None else self.network.later()
        self._shared_block = block if known is not None else self._shared_block
        return Entries.of(self.network.draw((block, position, rank), law) for position in range(size))

    def _exchangeable(self, family: str, *arguments: Value) -> Entries:
        network, block = self.network, self.network.later()
        if family == "permutations":
            members = [as_outcome(member) for member in as_sequence(arguments[0])]
            return Entries.of(sources.in_random_order(network, block, members))
        if family == "subsets":
            population, size = in_increasing_order(as_sequence(arguments[0])), as_whole(arguments[1], 0)
            if size > len(population):
                raise Undefined("there is nothing to draw from")
            return Entries(
                list(map(Entry, population, sources.inclusions(network, block, len(population), size))), size
            )
        if isinstance(arguments[1], FiniteSet):
            raise Undefined("the probabilities of a multinomial distribution must be a tuple")
        trials, chances = as_whole(arguments[0], 0), [as_number(chance) for chance in as_sequence(arguments[1])]
        checked(range(len(chances)), chances)
        limits.within(trials, limits.DRAWS, "draws")
        return Entries.of(sources.cells(network, block, trials, chances))


def _law(unroller: Unroller, frame: Frame, term: Term, laws: Laws) -> Node:
    """A distribution, as a function of as little as it reads."""
    network, term = unroller.network, unwrapped(term)

    def unroll() -> Partial:
        if not unroller.waiting(frame, term):
            return network.constant(laws.of(frame.scope, term))
        if term.op in FAMILIES:
            family = unroller.function(term.op, lambda *values: named_law(term.op, laws.plan, values))
            return network.apply(family, *(unroller.node(unroller.unroll(frame, arg)) for arg in term.args))
        if term.op == "call":
            inner = unroller.call(frame, term.args[0], *(unroller.unroll(frame, arg) for arg in term.args[1:]))
            return _law(unroller, *inner, laws)
        if term.op != "if":
            return unroller.opaque(frame, term, laws.of)
        if is_known(condition := unroller.unroll(frame, term.args[0])):
            return _law(unroller, frame, term.args[1 if as_condition(condition) else 2], laws)
        branches = (_law(unroller, frame, branch, laws) for branch in term.args[1:])
        return unroller.choice(unroller.condition(condition), *branches)

    try:
        if not is_distribution(term):
            raise Undefined("one branch is a distribution and the other is not")
        return unroller.node(unroller.seal(unroll))
    except Undefined as error:
        return network.constant(Fault(str(error)))


def _law_of_draw(unroller: Unroller, frame: Frame, term: Term, laws: Laws) -> Node:
    """Of one draw of a sample, from a distribution or from an expression that lends its own and reads no draw."""
    if not is_distribution(term):
        return unroller.network.constant(_of_outcomes(laws.of(frame.scope, term)))
    law = _law(unroller, frame, term, laws)
    if isinstance(law.content, Law):
        return unroller.network.constant(_of_outcomes(law.content))
    return unroller.network.apply(_of_outcomes, law)


def _of_outcomes(law: Law) -> Law:
    return law.relabelled(as_outcome)


class StoppedSample(Stopped):
    """One draw gives the tuple of all that is read of the sample."""

    def __init__(self, variables: Variables, variable: Term) -> None:
        self._variables, self._variable = variables, variable
        self._readings: dict[Hashable, Reading] = {}
        self._parents = in_order(variable.args[0].randoms)
        parents = [variables.unroller.node(variables.variable(parent)) for parent in self._parents]
        self._draw = variables.drawn(variables.network.apply(self._law, *parents))

    def _law(self, *parents: Value) -> Law:
        laws = self._variables.laws
        scope = self._variables.scope.with_values(zip(self._parents, parents, strict=True))
        return remembered(
            ("readings", scope.situation(self._variable.args[0]), laws.plan, *self._readings),
            lambda: Elimination().law(*sampling(scope, self._variable, [*self._readings.values()], laws)),
        )

    def read(self, frame: Frame, term: Term) -> Node:
        waiting = self._variables.unroller.waiting(frame, term)
        key = self._variables.unroller.situation(frame, term, waiting), frozenset(waiting)
        self._readings.setdefault(key, (frame, term))
        position = list(self._readings).index(key)
        entry = self._variables.unroller.function(("entry", position), itemgetter(position))
        return self._variables.network.apply(entry, self._draw)

    def whole(self) -> Node:
        return self.read(Frame(self._variables.scope, {}), self._variable)


def sampling(
    scope: Scope,
    variable: Term,
    readings: Sequence[Reading],
    laws: Laws,
    *,
    is_number: bool = False,
    network: Network | None = None,
) -> tuple[list[Exit], list[Node]]:
    """The network of a sample: an exit at each length at which it may stop, and the nodes that must have values."""
    own, term = selected(scope, variable.args[0])
    design, frame = Design.of(own, term), Frame(own, {})
    # The parents are known here, and the sample is the one variable that is drawn.
    network, draws = network or Network(regroups=False), Entries.of([])
    unroller = Unroller(network, _RULES, {variable}, lambda _: draws)
    exits: list[Exit] = []
    required: list[Node] = []

    def outputs() -> list[Node]:
        frames = [(outer.with_values((name, draws) for name in outer.pending), read) for outer, read in readings]
        nodes = [unroller.node(unroller.sealed(*reading)) for reading in frames]
        return list(map(network.number, nodes)) if is_number else [*nodes, *network.running]

    state: Partial = draws if design.update is None else design.start
    for length in range(1, design.most + 1):
        drawing = unroller.call(frame, design.draw, state) if design.is_dependent else (frame, design.draw)
        required.append(draw := network.draw((length, 0), _law_of_draw(unroller, *drawing, laws)))
        state = draws = Entries([*draws.listed, Entry(draw)], length, previous=draws)
        unroller.length = length
        if design.update:
            state, checks = unroller.with_checks(
                partial(folds.state_after, unroller, frame, draws, design.start, design.update)
            )
            # Samples that stopped before this draw are not updated, so no check may come before it.
            required += [check if check.time == draw.time else network.apply(first, draw, check) for check in checks]
            _mark_sure(Entries.of([state, *checks]))
        if length == design.most or design.rule is None:
            continue
        stop = unroller.sealed(*unroller.call(frame, design.rule, state))
        if not is_known(stop) or stop != 0:
            decision = network.draw((length, 1), network.apply(_decision, unroller.node(stop)))
            exits.append(Exit(decision, outputs(), draw.time))
    return [*exits, Exit(None, outputs(), (design.most, 0))], required


def _decision(stop: Value) -> Law:
    chance = as_probability(stop)
    return Law((0, 1), (1 - chance, chance))


def _mark_sure(value: Partial) -> None:
    if isinstance(value, Node):
        value.is_sure = True
    for entry in value.listed if isinstance(value, Entries) else ():
        _mark_sure(entry.value)
