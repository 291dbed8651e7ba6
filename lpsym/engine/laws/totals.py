"""Independent draws that are read only through their total become one draw of that total.

Poisson counts add up to a Poisson count, and so do negative binomial counts with one p, and normal draws.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_integer
from lpsym.engine.families import FAMILIES
from lpsym.statements.terms import (
    Term,
    apply,
    involved,
    names_given,
    numeral,
    parameters_among,
    subterms,
    unwrapped,
    with_parents,
)
from lpsym.statements.vocabulary import FORMS


class _Summed(NamedTuple):
    members: frozenset[Term]
    draws: Sequence[Term]
    """The distribution of each number that is added."""
    terms: tuple[Term, ...]
    """With no member left in them."""
    total: Term | None
    """None if some entries of a sample are read as well."""


def with_totals(scope: Scope, *terms: Term) -> tuple[Term, ...]:
    """Terms with the same joint distribution, in as few random variables as this finds."""
    while summed := next(_summable(scope, terms), None):
        terms = summed.terms
    return terms


def by_total(scope: Scope, statistic: Term, variable: Term) -> tuple[Term, Term]:
    """The same, for a tuple of counts whose total is sufficient. (total, 0, ..., 0) stands for its class."""
    whole = unwrapped(variable)
    parts = [unwrapped(part) for part in whole.args] if whole.op == "entries" else [whole]
    for members, draws, (reduced,), total in _summable(scope, (statistic,)):
        if total and members == set(parts) and len(members) == len(parts) and _total_is_sufficient(draws):
            counts = apply("entries", total, *[numeral(0)] * (len(draws) - 1))
            return reduced, Term("let", (counts,), str(variable))
    return statistic, variable


def _total_is_sufficient(draws: Sequence[Term]) -> bool:
    """The probability of k is a function of the parameters times rate^k, with rates in fixed proportions."""
    if draws[0].op == "poisson":
        return len({_less_constant_factors(draw.args[0]) for draw in draws}) == 1
    return draws[0].op == "negative_binomial" and not parameters_among(draws[0].args[0].reads)


def _less_constant_factors(term: Term) -> Term:
    term = unwrapped(term)
    varying = [arg for arg in term.args if parameters_among(arg.reads)]
    is_multiple = len(varying) == 1 if term.op == "*" else term.op == "/" and varying == [term.args[0]]
    return _less_constant_factors(varying[0]) if is_multiple else term


def _summable(scope: Scope, terms: tuple[Term, ...]) -> Iterator[_Summed]:
    variables = with_parents(variable for term in terms for variable in term.randoms)
    shared = {parent for variable in variables for parent in variable.args[0].randoms}
    alone = [variable for variable in variables if variable not in shared]
    # No declared variable has a negative rank, so a new one is never mistaken for another.
    rank = min([0, *(variable.rank for variable in variables)]) - 1
    for variable in alone:
        design = unwrapped(variable.args[0])
        if design.op == "iid" and (draw := _additive(design.args[0])) and _is_known(scope, design.args[1]):
            size = as_integer(scope.cell, evaluate(scope, design.args[1]), 0)
            yield from _of_sample(terms, variable, [draw] * size, rank)
    single = {variable: draw for variable in alone if (draw := _additive(variable))}
    for term in subterms(*terms) if len(single) > 1 else ():
        summands = {part: single[part] for part in map(unwrapped, term.args) if term.op == "+" and part in single}
        if len(summands) > 1:
            yield from _of_sum(terms, summands, rank)


def _is_known(scope: Scope, term: Term) -> bool:
    return not (term.randoms or term.binds or parameters_among(term.reads)) and term.reads <= scope.keys()


def _additive(draw: Term) -> Term | None:
    """The distribution of a draw that depends on no other, if its sums are known."""
    draw = unwrapped(draw)
    draw = unwrapped(draw.args[0]) if draw.op == "random" else draw
    draw = apply("negative_binomial", numeral(1), *draw.args) if draw.op == "geometric" else draw
    return draw if draw.op in FAMILIES and FAMILIES[draw.op].additive and not draw.randoms else None


def _repeated(draw: Term, times: int) -> Term:
    adding = FAMILIES[draw.op].additive
    return apply(draw.op, *(apply("*", numeral(times), arg) for arg in draw.args[:adding]), *draw.args[adding:])


def _of_sample(terms: tuple[Term, ...], sample: Term, draws: Sequence[Term], rank: int) -> Iterator[_Summed]:
    """An entry that is named by a numeral stays a draw of its own."""

    def reads_sample(term: Term) -> bool:
        return bool(term.args) and unwrapped(term.args[0]) is sample

    named = {term.args[1].text for term in subterms(*terms) if term.op == "index" and reads_sample(term)}
    places = [str(place) for place in range(1, len(draws) + 1) if str(place) in named]
    if len(places) == len(draws):
        return
    entries = {numeral(place): Term("random", draws[:1], f"{sample}[{place}]", rank) for place in places}
    rest = Term("random", (_repeated(draws[0], len(draws) - len(places)),), f"the total of {sample}", rank)
    total, size = apply("+", rest, *entries.values()) if entries else rest, numeral(len(draws))
    summaries = {"sum": total, "mean": apply("/", total, size), "len": size}

    def image(term: Term) -> Term | None:
        if not reads_sample(term):
            return None
        return entries.get(term.args[1]) if term.op == "index" else summaries.get(term.op)

    yield from _summed(terms, frozenset({sample}), draws, image, None if entries else rest)


def _of_sum(terms: tuple[Term, ...], summands: dict[Term, Term], rank: int) -> Iterator[_Summed]:
    draws = list(summands.values())
    if len(set(draws)) == 1:
        distribution = _repeated(draws[0], len(draws))
    elif all(draw.op == "poisson" for draw in draws):
        # Through E, so that each mean is still checked.
        distribution = apply("poisson", apply("+", *(apply("E", summand) for summand in summands)))
    else:
        return
    total = Term("random", (distribution,), " + ".join(summand.text for summand in summands), rank)

    def image(term: Term) -> Term | None:
        found = [part for part in map(unwrapped, term.args) if part in summands]
        if term.op != "+" or len(found) != len(summands) or len(set(found)) != len(found):
            return None
        others = [arg for arg in term.args if unwrapped(arg) not in summands]
        return apply("+", total, *others) if others else total

    yield from _summed(terms, frozenset(summands), draws, image, total)


def _summed(
    terms: tuple[Term, ...],
    members: frozenset[Term],
    draws: Sequence[Term],
    image: Callable[[Term], Term | None],
    total: Term | None,
) -> Iterator[_Summed]:
    """Nothing, unless the images replace every use of the members."""

    @cache
    def replaced(term: Term) -> Term:
        if term.op == "random" or members.isdisjoint(term.randoms) or _is_sealed(term, members):
            return term
        term = image(term) or term
        return term if term.op == "random" else term.rebuilt(map(replaced, term.args))

    found = tuple(map(replaced, terms))
    if all(members.isdisjoint(term.randoms) for term in found) and any(term.randoms for term in found):
        yield _Summed(members, draws, found, total)


def _is_sealed(term: Term, members: frozenset[Term]) -> bool:
    """Whether it draws afresh, or sets a name that the members depend on and their total may not."""
    form = FORMS[term.op]
    return form.binds or form.role(0) == "@" or not involved(*members).isdisjoint(names_given(term))
