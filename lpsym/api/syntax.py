"""The language's syntax, where Python has no operator for it."""

from typing import Literal

from lpsym.api import naming
from lpsym.api.expressions import Expr, Operand, condition_of, term_of
from lpsym.language import read_expression
from lpsym.language.tokens import canonical
from lpsym.statements.terms import Term, apply


def exact(value: Operand) -> Expr:
    """A Python or SymPy value as an expression. A dict becomes a lookup table."""
    return Expr(term_of(value))


def label(text: str) -> Expr:
    """A label, even one that looks like a number."""
    return Expr(Term("label", text=str(text)))


def parse(text: str, /, **names: Operand) -> Expr:
    """An expression of the claims language, in these names and the parameters and constants declared so far."""
    given = {canonical(name): term_of(value) for name, value in names.items()}
    return Expr(read_expression(text, naming.visible(*given.values()) | given))


def interval(low: Operand, high: Operand, brackets: Literal["[]", "[)", "(]", "()"] = "[]") -> Expr:
    """The numbers from low to high. The brackets say which ends belong to it."""
    return Expr(Term("interval", [term_of(low), term_of(high)], brackets))


def integers(first: Operand, last: Operand) -> Expr:
    """The set {first..last}, with both ends. An end may be infinite, as in `integers(1, lp.oo)`."""
    return Expr(apply("range", term_of(first), term_of(last)))


def if_else(condition: Operand, then: Operand, otherwise: Operand) -> Expr:
    """One of two values. Only the one that is taken need be defined."""
    return Expr(apply("if", condition_of(condition), term_of(then), term_of(otherwise)))


def either(first: Operand, *others: Operand) -> Expr:
    """At least one of the conditions holds."""
    conditions = [condition_of(each) for each in (first, *others)]
    return Expr(Term("or", conditions) if others else conditions[0])


def implies(premise: Operand, conclusion: Operand) -> Expr:
    """The conclusion holds wherever the premise does. Elsewhere it need not be defined."""
    return Expr(apply("or", apply("not", condition_of(premise)), condition_of(conclusion)))
