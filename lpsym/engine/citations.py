"""Named assumptions. A statement that uses some is an implication: if they hold, so does its proposition.

A citation holds at all the values that `assume` allows. It can only help to prove: no value is ever computed
from it and nothing is remembered of it, so it reaches neither a refutation nor another statement.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lpsym.engine.calculus.quadrature import Accumulated
from lpsym.engine.evaluation.arithmetic import ORDERS, rounding_interval
from lpsym.engine.evaluation.compiler import conditional, evaluate
from lpsym.engine.evaluation.scope import Scope, conjuncts, narrowing
from lpsym.engine.evaluation.values import as_real
from lpsym.engine.numbers.cells import Cell
from lpsym.engine.numbers.symbolic import (
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    ZERO,
    Real,
    Symbol,
    Variable,
    coefficients,
    degree_in,
    over,
    parts,
    symbols_of,
    total,
)
from lpsym.engine.signs.cutting import mask
from lpsym.engine.signs.methods import times
from lpsym.engine.space.allowed_values import Space, with_settings
from lpsym.statements.errors import InvalidInput, Undecided, Undefined
from lpsym.statements.terms import Term, in_order, pairs, subterms, unwrapped

_SIGNS = {"==": ZERO, "!=": NONZERO} | {relation: signs for relation, (_, signs) in ORDERS.items()}
_FINITE_QUANTITIES = ("P", "E", "Var", "risk", "integral", "density", "diff", "posterior", "marginal")
_MOST_ELIMINATIONS = 4


class Cited(NamedTuple):
    """A citation, with the values for which it is assumed."""

    citation: Term
    space: Space


class SignCondition(NamedTuple):
    """The difference has one of these signs."""

    difference: Real
    signs: int


class Unevaluated(Symbol):
    """A quantity that is out of reach. Only a citation that names it shows that it is defined."""


def require_unrefuted(cited: Cited) -> None:
    citation, space = cited
    proposition, record = citation.args[1], space.scope.cell.advice.record

    def fails(case: Scope) -> bool:
        for part in conjuncts([proposition]):
            if case.cell.depth and unwrapped(part).op == "==":
                # Enclosures never prove an identity, so it is only tried at some points.
                differences = [own.difference for own in ConditionReader().comparisons(case, part)]
                if any(isinstance(symbol, Accumulated) for symbol in symbols_of(differences)):
                    raise Undecided("checking an identity between integrals is unsupported")
            if not conditional(part)(case):
                return True
        return False

    def counterexample() -> Scope | None:
        mark = len(record)
        try:
            return space.find(fails)
        except Undecided:
            return None
        finally:
            del record[mark:]

    point = space.scope.cell.remember((citation, space.scope.context), counterexample)
    if point is not None:
        error = InvalidInput(f"the citation {citation} is false: correct it, or assume its hypotheses", citation)
        error.point = {name.text: point[name] for name in space.unknowns}
        raise error


class ConditionReader:
    """Reads comparisons, with a symbol for each quantity that it cannot evaluate."""

    def __init__(self) -> None:
        self.symbols: dict[tuple[object, ...], Unevaluated] = {}
        self.met: set[Unevaluated] = set()

    def comparisons(self, scope: Scope, proposition: Term) -> list[SignCondition]:
        """None of them, if it is not a comparison of numbers."""
        op, sides = unwrapped(proposition).op, unwrapped(proposition).args
        with suppress(Undecided):
            if op == "~=" and (value := self.number(scope, sides[0])) is not None:
                low, high = map(as_real, rounding_interval(sides[1])[:2])
                return [SignCondition(value - low, NONNEGATIVE), SignCondition(value - high, NONPOSITIVE)]
            if op in _SIGNS:
                left, right = (self.number(scope, side) for side in sides)
                return [] if left is None or right is None else [SignCondition(left - right, _SIGNS[op])]
        return []

    def number(self, scope: Scope, term: Term) -> Real | None:
        """None for a value of another kind."""
        try:
            value = evaluate(scope, term)
        except Undecided:
            return self._by_parts(scope, unwrapped(term))
        with suppress(Undefined):
            return as_real(value)
        return None

    def _by_parts(self, scope: Scope, term: Term) -> Real | None:
        if term.op == "at":
            return self.number(with_settings(scope, pairs(term.args[1:])), term.args[0])
        if term.op in _FINITE_QUANTITIES:
            names = (*in_order(term.reads), *narrowing(term, scope.context.conditions))
            key = (term, _meaning(scope, term), *(scope[x] for x in names))
            symbol = self.symbols.setdefault(key, Unevaluated())
            self.met.add(symbol)
            return symbol.value
        if term.op not in ("+", "*", "negative", "/"):
            return None
        values = [value for arg in term.args if (value := self.number(scope, arg)) is not None]
        if len(values) < len(term.args) or (term.op == "/" and _is_unevaluated(values[1])):
            return None
        operations: dict[str, Callable[[], Real]] = {
            "+": lambda: total(values),
            "*": lambda: math.prod(values),
            "negative": lambda: -values[0],
            "/": lambda: scope.cell.divide(*values),
        }
        return operations[term.op]()


def _meaning(scope: Scope, term: Term) -> tuple[object, ...]:
    """What a term's value depends on besides its free names."""
    return (scope.context.conditions, scope.context.principles, scope.context.axioms) if term.binds else ()


def _is_unevaluated(value: Real) -> bool:
    return any(isinstance(symbol, Unevaluated) for symbol in symbols_of([value]))


def holds_given(cited: Sequence[Cited], case: Scope, proposition: Term) -> bool:
    """As the proposition's own value, except that a part that follows from the citations is true."""
    return all(_follows(cited, case, unwrapped(part)) or conditional(part)(case) for part in conjuncts([proposition]))


def _follows(cited: Sequence[Cited], case: Scope, proposition: Term) -> bool:
    if proposition.op == "at":
        return _follows(cited, with_settings(case, pairs(proposition.args[1:])), unwrapped(proposition.args[0]))
    reader, facts = ConditionReader(), list[tuple[Term, SignCondition]]()
    for citation, instance in _instances(cited, case, proposition):
        for part in conjuncts(citation.args[1:]):
            same_meaning = _meaning(instance, part) == _meaning(case, part)
            if unwrapped(part) is proposition and same_meaning and instance.items() <= case.items():
                return _rests_on(case, [citation])
            facts += [(citation, comparison) for comparison in reader.comparisons(instance, part)]
    defined, reader.met = reader.met, set()
    goals = reader.comparisons(case, proposition)
    used = [_eliminate(case.cell, goal, facts, _MOST_ELIMINATIONS) for goal in goals if reader.met <= defined]
    if not used or None in used:
        return False
    return _rests_on(case, [citation for own in used for citation in own or ()])


def _rests_on(case: Scope, citations: list[Term]) -> bool:
    for citation in dict.fromkeys(citations):
        sentence = "this rests on {name}, which is assumed and not proved, from {source}"
        case.cell.advice.note("citation", sentence, name=citation.text, source=citation.args[0])
    return True


def _instances(cited: Sequence[Cited], case: Scope, proposition: Term) -> Iterator[tuple[Term, Scope]]:
    """Each citation at the values of the case, and at those that the proposition sets after a semicolon."""
    scopes = [case]
    for term in subterms(proposition):
        settings = pairs(term.args[1:]) if term.op == "at" else []
        if settings and all(not (x.locals or x.randoms) and x.reads <= case.keys() for _, x in settings):
            with suppress(Undefined, Undecided):
                scopes.append(with_settings(case, settings))
    for citation, space in cited:
        points = (
            tuple(scope[name] for name in space.unknowns) for scope in scopes if scope.keys() >= set(space.unknowns)
        )
        for point in dict.fromkeys(points):
            instance = Scope.of(case.cell, space.scope.context, zip(space.unknowns, point, strict=True))
            if space.allows(instance):
                yield citation, instance


def _eliminate(
    cell: Cell, goal: SignCondition, facts: list[tuple[Term, SignCondition]], most: int
) -> list[Term] | None:
    """The citations that give the goal: it is a multiple of a fact, plus a remainder with one atom less."""
    for place, (citation, fact) in enumerate(facts if most else ()):
        with suppress(Undecided):
            remainder = _remainder(cell, goal, fact)
            if remainder is None:
                continue
            used = _eliminate(cell, remainder, facts[:place] + facts[place + 1 :], most - 1)
            if used is not None or (not _is_unevaluated(remainder.difference) and cell.holds(*remainder)):
                return [citation, *(used or ())]
    return None


def _remainder(cell: Cell, goal: SignCondition, fact: SignCondition) -> SignCondition | None:
    """What is left to show."""
    differences = (goal.difference, fact.difference)
    for atom in symbols_of(differences):
        linear = all(degree_in(parts(x)[0], atom) == 1 and not degree_in(parts(x)[1], atom) for x in differences)
        if isinstance(atom, Variable) or not linear:
            continue
        own, cited = (coefficients(difference, atom)[1] for difference in differences)
        if _is_unevaluated(cited) or cell.is_zero(cited):
            continue
        multiple = over(own, cited)
        remainder = goal.difference - multiple * fact.difference
        if fact.signs == ZERO:
            return SignCondition(remainder, goal.signs)
        if _is_unevaluated(multiple):
            continue
        signs = times(mask(cell.sign(multiple)), fact.signs)
        for side in (NONNEGATIVE, NONPOSITIVE):
            # A sum is on one side of zero if both terms are, and strictly so if one is.
            if signs & side == signs and goal.signs & side & NONZERO:
                return SignCondition(remainder, goal.signs & side if signs & ZERO else side)
        return None
    return None
