"""When a space of whole numbers is gone through by boxes, and the finder for that rule."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.cases import Space
from lpsym.kernel.errors import Unproved
from lpsym.statements.statement import Statement
from lpsym.statements.terms import OPTIMISERS, Term, has_endless_range, subterms, unwrapped

if TYPE_CHECKING:
    from lpsym.engine.arguments.dispatch import Search

FEW_DESIGNS = 20
"""Up to so many, each is evaluated by its definition."""


def number_of_values(names: Iterable[Term]) -> float:
    """By a look at the declarations, which takes a range with any other end than a numeral to be endless.
    It is 0 unless all are ranges of whole numbers."""

    def size(domain: Term) -> float:
        first, last = (end.text for end in domain.args)
        return int(last) - int(first) + 1 if first.isdecimal() and last.isdecimal() and len(last) < 20 else math.inf

    domains = [unwrapped(name.args[0]) for name in names]
    return math.prod(map(size, domains)) if all(domain.op == "range" for domain in domains) else 0


def has_chance(statement: Statement) -> bool:
    return any(term.op in ("P", "E", "cdf") for term in subterms(*statement.terms))


def may_have_many_designs(statement: Statement) -> bool:
    """A look that spares most statements the search. Plain arithmetic without end is left to the rules for every n."""
    names, row = statement.term.reads, dict(statement.settings)
    if statement.term.op == "derivation" or statement.term.randoms or statement.citations or names <= row.keys():
        return False
    others = {name for condition in statement.conditions for name in condition.reads if number_of_values([name])}
    is_many = number_of_values(names.union(others).difference(row)) > FEW_DESIGNS
    return is_many and (has_chance(statement) or not has_endless_range(*statement.terms))


def is_one_optimum(statement: Statement) -> bool:
    """Its long ranges are then those of a search, which the rules for every n would only repeat."""
    free = statement.term.reads.difference(dict(statement.settings))
    return any(term.op in OPTIMISERS for term in subterms(statement.term)) and not has_endless_range(*free)


def own_part(hint: Hint) -> Hint:
    return {key: value for key, value in hint.items() if key != "rule"}


def boxes(question: Question, search: Search) -> Iterator[Hint]:
    """Only where the engine has gone by boxes. If its tree rests on bounds that the kernel lacks, another is sought,
    and then a finite space's cases are gone through."""
    if not (hints := list(search.from_engine("boxes"))):
        yield {}
        return
    from lpsym.engine.arguments.boxes.answers import proof
    from lpsym.engine.arguments.boxes.tree import is_endless
    from lpsym.kernel.boxes.designs import Designs

    yield from map(own_part, hints)
    designs = None
    with suppress(Unproved):
        yield proof(designs := Designs(cast(Space, question.problem)))
    if designs is None or not is_endless(designs.box):
        yield {}
