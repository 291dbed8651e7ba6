"""Arbitrary functions, statistics and outcomes. Each call declares a new one."""

from lpsym.api import naming
from lpsym.api.expressions import Expr, Operand, domain_of, term_of
from lpsym.api.functions import Function
from lpsym.language import read_function
from lpsym.statements import arbitrary
from lpsym.statements.terms import Term, apply


def arbitrary_function(declaration: str) -> Function:
    """Any known real function, written as after `function` in a file: "L(a, t) in [0, oo) convex in a"."""
    name, function = read_function(declaration, naming.visible())
    *arguments, value = function.args
    new = value.rebuilt(value.args, rank=naming.next_serial())
    return Function(Term("let", [apply("function", *arguments, new)], naming.checked(name)))


def statistic(name: str, of: Operand, domain: Operand = "reals") -> Expr:
    """Any known real function of a random variable, with values in a domain such as "[0, 1]"."""
    value = arbitrary.statistic(naming.checked(name), term_of(of), domain_of(domain))
    return Expr(Term("let", [value.rebuilt(value.args, rank=naming.next_serial())], value.text))


def outcome(name: str, of: Operand) -> Expr:
    """Any outcome of a random variable that is possible at some parameter value. It is a constant."""
    term = Term("constant", [arbitrary.outcomes(term_of(of))], naming.checked(name), naming.next_rank())
    naming.make_visible(term)
    return Expr(term)
