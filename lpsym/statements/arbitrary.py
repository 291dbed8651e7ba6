"""Arbitrary objects: the bodies of their declarations, and statements with particular ones in their place."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from lpsym.statements.axioms import named_apart, with_assumptions
from lpsym.statements.errors import InvalidInput
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, arbitrary_part, local, numeral, opened, parameters_among, subterms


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


def objects_of(statement: Statement) -> list[Term]:
    """The declarations of its arbitrary distributions, functions and statistics, each after all that it uses."""
    return [term for term in statement.declarations() if arbitrary_part(term)]


def images(roots: Iterable[Term], objects: Mapping[Term, Term]) -> dict[Term, Term]:
    """Each part of these terms, with particular objects. A statistic is given as a function of its variable."""
    found: dict[Term, Term] = {}
    for term in subterms(*roots):
        args = tuple(found[arg] for arg in term.args)
        if term in objects:
            is_statistic = term.args[0].op == "arbitrary_value"
            args = (apply("call", objects[term], *args[0].args[1].args) if is_statistic else objects[term],)
        found[term] = term if args == term.args else term.rebuilt(args)
    return found


def instantiated(
    statement: Statement, step: Term, objects: Mapping[Term, Term], values: Iterable[tuple[Term, Term]] = ()
) -> tuple[Statement, dict[Term, Term]]:
    """One step, less its reasons, about particular objects and with these values in its row; and the images."""
    step, settings = without_reasons(step), (*statement.settings, *values)
    found = images([step, *statement.terms, *(term for pair in settings for term in pair)], objects)
    instance = replace(
        statement,
        term=found[step],
        assumptions=tuple(found[term] for term in statement.assumptions),
        where=tuple(found[term] for term in statement.where),
        settings=tuple((found[name], found[value]) for name, value in settings),
        citations=(),
        axioms=named_apart(with_assumptions(statement), found.values()),
    )
    return instance, found


def without_reasons(step: Term) -> Term:
    return step.args[0] if step.op == "by" else step


def substituted(term: Term, values: Mapping[Term, Term]) -> Term:
    """With terms in place of some free locals."""
    if term in values or term.locals.isdisjoint(values):
        return values.get(term, term)
    return term.rebuilt(substituted(arg, values) for arg in opened(term))


def declaration_of(name: Term, value: Term) -> Term:
    """What stands in a file in place of an arbitrary object's line, for a witness's value of it."""
    if name.args[0].op == "arbitrary_value":
        value = substituted(value.args[-1], {value.args[0]: name.args[0].args[1].args[0]})
    return Term("random" if name.op == "random" else "let", [value], name.text)
