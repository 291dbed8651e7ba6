"""Sums that give each draw of a sample a score, by its outcome and perhaps its position.

Such a sum is one number to carry from draw to draw, where its terms would be the counts or the whole path.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias

from flint import fmpq

from lpsym.engine.evaluation.compiler import compiled, conditional
from lpsym.engine.evaluation.samples import COUNTS, PATH, Feature, Sample
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import FiniteSet, as_integer, as_number
from lpsym.engine.numbers.intervals import Number
from lpsym.kernel.rationals import Rational
from lpsym.statements.errors import LpsymError
from lpsym.statements.terms import Term, apply, in_order, local, numeral, subterms, unwrapped
from lpsym.statements.vocabulary import FORMS

Summed: TypeAlias = Callable[[Scope], tuple[Number, Number] | None]
"""A comprehension's sum and the number of members that it runs over, or None if it must be taken term by term."""

WholeSteps: TypeAlias = tuple[Rational, list[tuple[int, ...]]]

_FEW_ENTRIES = 3
_MOST_BY_POSITION = 6
_DRAW = local("each draw")


def summed(each: Term) -> Summed | None:
    name, collection, condition, body = each.args
    if body.op == "each":
        return None
    others = (condition.locals | condition.randoms | body.locals | body.randoms) - {name}
    is_plain = not (condition.binds or body.binds)
    if unwrapped(collection).op != "range":
        may_be_sample = unwrapped(collection).op in ("local", "random", "index")
        return _by_outcome(each, is_fixed=is_plain and not others) if may_be_sample else None
    if is_plain and len(others) == 1 and all(_reads_one_entry(x, y, name) for x in (condition, body) for y in others):
        return _by_position(each, *others)
    return None


def _scorer(each: Term) -> tuple[Callable[[Scope], Number], list[Term]]:
    """A member's score, and the unknowns on which it depends."""
    _, _, condition, body = each.args
    kept, value = conditional(condition), compiled(body)
    return lambda scope: as_number(value(scope)) if kept(scope) else 0, in_order(condition.reads | body.reads)


def _in_whole_steps(scores: Sequence[Sequence[Number]]) -> WholeSteps | None:
    """A unit, and each score's excess over the first in its row in that unit. Multiples get the same steps."""
    rows = [[score for score in row if type(score) is int or type(score) is fmpq] for row in scores]
    if sum(map(len, rows)) < sum(map(len, scores)):
        return None
    gaps = [fmpq(score - row[0]) for row in rows for score in row]
    unit = fmpq(math.gcd(*(int(gap.p) for gap in gaps)) or 1, math.lcm(*(int(gap.q) for gap in gaps)))
    unit = -unit if next(filter(None, gaps), 0) < 0 else unit
    steps = [tuple(int((score - row[0]) / unit) for score in row) for row in rows]
    return int(unit) if unit.q == 1 else unit, steps


def _by_outcome(each: Term, *, is_fixed: bool) -> Summed:
    """As in sum(y^2 for y in x). The scores are fixed unless they read more, as (y - mean(x))^2 does."""
    name, members, (score, reads) = each.args[0], compiled(each.args[1]), _scorer(each)

    def scored(scope: Scope, sample: Sample) -> tuple[list[Number], WholeSteps | None] | None:
        counts = [None] * len(sample.outcomes) if is_fixed else sample.counts()
        try:
            scores = [
                0 if type(count) is int and not count else score(scope.bind(name, outcome))
                for outcome, count in zip(sample.outcomes, counts, strict=True)
            ]
        except LpsymError:
            # That outcome may not have been drawn.
            return None
        return scores, _in_whole_steps([scores]) if is_fixed else None

    def run(scope: Scope) -> tuple[Number, Number] | None:
        sample = members(scope)
        if not isinstance(sample, Sample):
            return None
        key = (each, sample.layout.source, *[scope[unknown] for unknown in reads])
        found = scope.cell.remember(key, lambda: scored(scope, sample)) if is_fixed else scored(scope, sample)
        if found is None:
            return None
        scores, whole = found
        if whole is None or sample.keeps(COUNTS):
            return sample.weighted(scores), sample.length
        unit, (steps,) = whole
        excess = unit * sample.score(Feature("score", steps)) if any(steps) else 0
        return scores[0] * sample.length + excess, sample.length

    return run


def _reads_one_entry(term: Term, sample: Term, position: Term) -> bool:
    if term is sample or (term.op == "index" and term.args == (sample, position)):
        return term is not sample
    if sample not in term.locals and sample not in term.randoms:
        return True
    return _is_transparent(term) and all(_reads_one_entry(arg, sample, position) for arg in term.args)


def _is_transparent(term: Term) -> bool:
    """Whether it only takes the values of its arguments: it names nothing, and draws nothing."""
    form = FORMS[term.op]
    is_special = form.has_roles or form.binds or form.kind == "distribution"
    return term.op == "call" or not (is_special or term.op in ("each", "function", "at", "random", "integral", "root"))


def _by_position(each: Term, whole: Term) -> Summed | None:
    """As in sum(i*x[i] for i in {1..20}). A range up to len(x) has one table of scores for all lengths."""
    name, (start, end) = each.args[0], unwrapped(each.args[1]).args
    if start.locals or start.randoms:
        return None
    members, (score, reads), is_open = compiled(each.args[1]), _scorer(each), unwrapped(end) is apply("len", whole)

    def scored(
        scope: Scope, outcomes: Sequence[Value], positions: range
    ) -> tuple[list[Number], Rational, Feature] | None:
        scopes = [scope.bind(whole, (outcome,) * positions[-1]) for outcome in outcomes]
        try:
            rows = [[score(inner.bind(name, position)) for inner in scopes] for position in positions]
        except LpsymError:
            return None
        if (found := _in_whole_steps(rows)) is None:
            return None
        bases = [0, *accumulate(row[0] for row in rows)]
        return bases, found[0], Feature("by position", frozenset(zip(positions, found[1], strict=True)))

    def run(scope: Scope) -> tuple[Number, Number] | None:
        sample = scope[whole]
        if type(sample) is not Sample or sample.layout.horizon is None or sample.keeps(PATH):
            return None
        collection, layout = members(scope), sample.layout
        asked = collection.members if type(collection) is FiniteSet else None
        if type(asked) is not range or not 1 <= asked.start < asked.stop <= as_integer(scope.cell, sample.length) + 1:
            return None
        positions = range(asked.start, sample.layout.horizon + 1) if is_open else asked
        if len(positions) <= _FEW_ENTRIES:
            return None
        key = (each, layout.source, positions, *[scope[unknown] for unknown in reads])
        if (found := scope.cell.remember(key, lambda: scored(scope, layout.outcomes, positions))) is None:
            return None
        bases, unit, feature = found
        if not sample.keeps(feature) and sum(own.kind == feature.kind for own in layout.places) >= _MOST_BY_POSITION:
            return None
        return bases[len(asked)] + unit * sample.score(feature), len(asked)

    return run


@lru_cache(maxsize=1024)
def gathered(term: Term) -> Term:
    """The same, with the counts of one collection that are added or compared written as one sum of scores."""
    is_function = unwrapped(term).op == "function"
    if not (is_function or ((term.locals or term.randoms) and term.args and _is_transparent(term))):
        return term
    args = list(map(gathered, term.args))
    if term.op == "+":
        return _gathered_sum(args) or Term("+", args)
    is_numeric = term.op in ("<", "<=", ">", ">=", "==", "!=") and all(
        arg.op in ("+", "*", "count", "sum") for arg in args
    )
    if is_numeric and (difference := _gathered_sum([args[0], apply("negative", args[1])])):
        return term.rebuilt([difference, numeral(0)])
    return term.rebuilt(args)


def _gathered_sum(args: list[Term]) -> Term | None:
    """None if there is nothing to gather."""
    groups: dict[Term | None, list[tuple[Term, Term]]] = {}
    for summand in _summands(args):
        collection, score = _as_scores(summand) or (None, summand)
        groups.setdefault(collection, []).append((summand, score))
    if all(len(group) == 1 for collection, group in groups.items() if collection):
        return None
    parts: list[Term] = []
    for collection, group in groups.items():
        summands, scores = zip(*group, strict=True)
        if collection and len(group) > 1:
            summands = (apply("sum", apply("each", _DRAW, collection, apply("true"), apply("+", *scores))),)
        parts += summands
    return apply("+", *parts) if len(parts) > 1 else parts[0]


def _summands(args: Sequence[Term]) -> Iterator[Term]:
    for arg in args:
        if arg.op == "+":
            yield from _summands(arg.args)
        elif arg.op == "negative" and arg.args[0].op == "+":
            yield from (apply("negative", part) for part in _summands(arg.args))
        else:
            yield arg


def _as_scores(term: Term) -> tuple[Term, Term] | None:
    """A collection, and the score of each draw from it, if the term is their sum."""
    op, args = unwrapped(term).op, unwrapped(term).args
    if op == "count" and _is_literal(args[1]):
        return args[0], apply("==", _DRAW, args[1])
    if op == "sum" and len(args) == 1 and args[0].op == "each":
        name, collection, condition, body = args[0].args
        score = apply("function", name, apply("if", condition, body, numeral(0)))
        is_fixed = body.op != "each" and not (score.locals or score.randoms)
        return (collection, apply("call", score, _DRAW)) if is_fixed else None
    varying = [arg for arg in args if not _is_literal(arg)] if op in ("*", "negative") else []
    if len(varying) == 1 and (found := _as_scores(varying[0])):
        return found[0], apply(op, *(found[1] if arg is varying[0] else arg for arg in args))
    return None


def _is_literal(term: Term) -> bool:
    return term.is_closed and all(
        part.op in ("number", "label", "negative", "entries", "let") for part in subterms(term)
    )
