"""Parameters, constants and random variables."""

from collections.abc import Iterable, Mapping, Set, Sized
from typing import Any

from lpsym.api import branching, naming, tracing
from lpsym.api.expressions import Expr, Operand, domain_of, lookup_of, term_of
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term, is_distribution, parameters_among, unwrapped
from lpsym.statements.vocabulary import FORMS


def parameter(name: str, domain: Operand) -> Expr:
    """An unknown quantity: what inference is about. The domain is such as "(0, 1]", {0, 1} or range(1, 7)."""
    return _unknown("parameter", name, domain)


def constant(name: str, domain: Operand) -> Expr:
    """A known but arbitrary quantity. A statistic or a factor of proportionality may use it."""
    return _unknown("constant", name, domain)


def _unknown(op: str, name: str, domain: Operand) -> Expr:
    values = domain_of(domain)
    if unwrapped(values).op in ("number", "label", "entries", "lookup", "/", "negative"):
        raise InvalidInput(f'{values} is not a domain: give an interval such as "[0, 1]", or a set such as {{0, 1}}')
    term = Term(op, [values], naming.checked(name), naming.next_rank())
    naming.make_visible(term)
    return Expr(term)


def random(
    distribution: Mapping[Any, Operand] | Iterable[tuple[Operand, Operand]] | Expr, *, name: str | None = None
) -> Expr:
    """A new random variable, from its outcomes and their probabilities: `{0: 1 - p, 1: p}`, or a list of pairs.

    The entry `...: ...` makes an open experiment, which has these outcomes and any others.
    """
    if isinstance(distribution, Expr) or hasattr(distribution, "items"):
        return variable(term_of(distribution), name)
    listed = list(distribution)
    if not all(isinstance(pair, Sized) and not isinstance(pair, str | Set) and len(pair) == 2 for pair in listed):
        raise InvalidInput("each probability needs its outcome: give {outcome: probability}, or a list of such pairs")
    return variable(lookup_of(listed), name)


def variable(distribution: Term, name: str | None) -> Expr:
    if not is_distribution(distribution):
        raise InvalidInput("this is not a distribution: give {outcome: probability}, or X.distribution for a copy of X")
    if distribution.locals:
        if tracing.is_drawing():
            return Expr(distribution)
        branching.refuse("a distribution cannot use the argument of a function")
    text = naming.UNNAMED if name is None else naming.checked(name)
    return Expr(Term("random", [distribution], text, naming.next_serial()))


def experiment(parameters: list[Term], name: str | None) -> Expr:
    """An arbitrary one. With no list it depends on every parameter so far, and with the empty tuple on none."""
    listed = [each for part in parameters for each in (part.args if part.op == "entries" else [part])]
    own = listed if parameters else parameters_among(naming.visible().values())
    return variable(Term("arbitrary", own, naming.UNNAMED, naming.next_serial()), name)


def lent(term: Term) -> Term:
    """The D of iid(D, n) and its like. A variable with no name stands for its distribution, as if written in place."""
    if not naming.is_unnamed(term) or term.args[0].op == "arbitrary":
        return term
    distribution = term.args[0]
    if distribution.randoms:
        raise InvalidInput(
            f"draws from {distribution.op}(...) could share the random variables in it, or draw them afresh: "
            'pass D.distribution to share them, or give D a name="..." to draw afresh'
        )
    return distribution if FORMS[distribution.op].kind == "distribution" or distribution.op == "lookup" else term
