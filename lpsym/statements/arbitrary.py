"""Arbitrary objects: the bodies of their declarations, and statements with particular ones in their place."""

from collections.abc import Sequence

from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term, apply, local, numeral, parameters_among


def function(name: str, arguments: Sequence[str], domain: Term, shapes: Sequence[tuple[str, str | None]]) -> Term:
    """Each shape is a property and the argument that it is about, which is the first if none is named."""
    if len(set(arguments)) < len(arguments):
        raise InvalidInput("a function's arguments must be distinct names")
    names = [local(argument) for argument in arguments]
    properties = [
        Term("shape", [numeral(1 if argument is None else arguments.index(argument) + 1)], shape)
        for shape, argument in shapes
    ]
    return apply("function", *names, Term("arbitrary_value", [domain, Term("entries", names), *properties], name))


def statistic(name: str, variable: Term, domain: Term) -> Term:
    return Term("arbitrary_value", [domain, apply("entries", _observed(variable))], name)


def outcomes(variable: Term) -> Term:
    return apply("outcomes", _observed(variable))


def _observed(variable: Term) -> Term:
    if not variable.randoms:
        raise InvalidInput(f"{variable} is not random: name a variable, such as one declared by X ~ arbitrary")
    if unknown := parameters_among(variable.reads):
        raise InvalidInput(f"{variable} involves the parameter {unknown[0]}, so it cannot be observed")
    return variable
