"""Which terms may gain by tabulation or by a sweep. This goes by their form, and affects only the time they take."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeVar

from lpsym.kernel import terms
from lpsym.kernel.tails import RELATIONS
from lpsym.statements.terms import Term, is_endless_range, unwrapped, with_parents

LISTED_FAMILIES = ("bernoulli", "binomial", "hypergeometric", "multinomial", "beta_binomial")
IRRATIONAL = frozenset({"sqrt", "exp", "log", "Phi", "Phi_inverse", "root", "quantile", "pi"})
NESTED = frozenset({"sum", "P", "E", "choose", "sup", "inf", "cdf"})
"""Words that take long at each outcome."""
_ARITHMETIC = frozenset({"random", "local", "let", "call", "+", "*", "/", "^", "negative", "choose"})
_IN_KERNEL_TABLES = _ARITHMETIC | {"abs", "min", "max", "if", "and", "or", "sum", "each", "range", *RELATIONS}
_SHARED_IN_KERNEL = ("true", "<", "<=", ">", ">=")

AnyTerm = TypeVar("AnyTerm", Term, terms.Term)


def parts_of(*wholes: AnyTerm) -> Iterator[AnyTerm]:
    """Through names and functions, but not into the declarations of variables, parameters and constants."""
    seen, pending = set(wholes), list(wholes)
    while pending:
        yield (term := pending.pop())
        if term.op not in ("random", "parameter", "constant", "table"):
            pending += (new := set(term.args) - seen)
            seen |= new


def suits_kernel_table(*events: AnyTerm) -> bool:
    """Whether they have sums, whose terms the kernel will share among rows, and little else."""

    def words(*wholes: AnyTerm) -> set[str]:
        return {part.op for part in parts_of(*wholes) if part.randoms or part.locals}

    sums = [part.args for part in parts_of(*events) if part.op == "each" and (part.randoms or part.locals)]
    are_shared = all(test.op in _SHARED_IN_KERNEL and words(body) <= _ARITHMETIC for _, _, test, body in sums)
    return bool(sums) and are_shared and words(*events) <= _IN_KERNEL_TABLES


def count_in_cdf(cdf: Term) -> Term | None:
    """Its distribution, if that is of a count with finitely many outcomes, and reads no other draw."""
    source = unwrapped(cdf.args[0])
    if source.op == "random":
        source = unwrapped(source.args[0])
        if source.randoms:
            return None
    return source if source.op in ("binomial", "hypergeometric", "beta_binomial") else None


def drawn_in(term: Term) -> list[Term]:
    """The variables of a probability or an expectation."""
    return with_parents(variable for arg in term.args for variable in arg.randoms)


def are_listed(variables: Iterable[Term]) -> bool:
    return all(unwrapped(variable.args[0]).op in LISTED_FAMILIES for variable in variables)


def is_over_ranges(each: Term) -> bool:
    if each.op != "each" or unwrapped(each.args[1]).op != "range" or is_endless_range(each.args[1]):
        return False
    return each.args[3].op != "each" or is_over_ranges(each.args[3])


def binomial_events(term: Term) -> list[Term]:
    """The events in it whose probabilities are taken, and that are about binomial counts alone."""
    found = [(part, drawn_in(part)) for part in parts_of(term) if part.op == "P"]
    kept = (part for part, drawn in found if drawn and all(unwrapped(own.args[0]).op == "binomial" for own in drawn))
    return [event for part in kept for event in part.args]


def may_move(event: Term) -> bool:
    """Whether it may involve a parameter, as the event that an interval covers does."""
    return bool(event.locals) or any(name.op == "parameter" for name in event.reads)
