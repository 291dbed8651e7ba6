"""A Python function for each word of the vocabulary, made from its declaration."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from lpsym.api import functions, tracing
from lpsym.api.declarations import experiment, lent, variable
from lpsym.api.expressions import Barred, Expr, Operand, collection_of, condition_of, domain_of, is_truth_value, term_of
from lpsym.api.listing import members_of, values_of
from lpsym.api.process_rules import process_rules
from lpsym.api.real_calls import samples_of
from lpsym.statements.errors import InvalidInput
from lpsym.statements.notation import CONDITIONAL
from lpsym.statements.terms import OPTIMISERS, Term, apply, apply_word, is_function, opened, unwrapped
from lpsym.statements.vocabulary import Argument, Word

_TAKE_SETTINGS = ("quantity", "notion", "construction")
_CONDITIONS = ("condition", "event", "given", "data", "null", "alternative")


def signature_of(word: Word) -> Signature:
    """Where keywords set parameters, an argument with a symbol for its name goes by position."""
    symbols = [n for n, each in enumerate(word.arguments) if len(each.name) <= 2 or each.role == "$"]
    by_position = max(symbols, default=-1) if word.kind in _TAKE_SETTINGS else -1
    parameters = []
    for position, argument in enumerate(word.arguments):
        by_name = Parameter.KEYWORD_ONLY if word.name in OPTIMISERS else Parameter.POSITIONAL_OR_KEYWORD
        kind = Parameter.POSITIONAL_ONLY if position <= by_position else by_name
        optional = argument.optional or (binds_new_name(word) and position == len(word.arguments) - 1)
        parameters.append(
            Parameter(
                argument.name,
                Parameter.VAR_POSITIONAL if argument.repeated else kind,
                default=None if optional and not argument.repeated else Parameter.empty,
                annotation=_annotation(word, argument),
            )
        )
    if word.kind == "distribution":
        parameters.append(Parameter("name", Parameter.KEYWORD_ONLY, default=None, annotation="str | None"))
    if word.kind in _TAKE_SETTINGS:
        parameters.append(Parameter("settings", Parameter.VAR_KEYWORD, annotation="Operand"))
    return Signature(parameters, return_annotation="Expr")


def _annotation(word: Word, argument: Argument) -> str:
    if argument.role == "&":
        return "Callable[..., Operand] | Expr" + " | None" * argument.optional
    return "Callable[..., Operand] | Operand" if (word.name, argument.name) == ("sequential", "D") else "Operand"


def binds_new_name(word: Word) -> bool:
    return word.name in ("integral", "root")


def documentation_of(word: Word) -> str:
    notes = [word.documentation]
    if word.kind == "distribution":
        notes.append("Each call gives a new random variable.")
    if binds_new_name(word):
        notes.append(f"For a new name, give a function and leave t out: {word.name}(lambda t: ..., low, high).")
    if word.kind in _TAKE_SETTINGS:
        notes.append(f"Keywords set {'constants' if word.binds else 'parameters and constants'}.")
    return "\n\n".join(notes)


def counterpart(word: Word) -> Expr | Callable[..., Expr]:
    if not word.arguments:
        return Expr(apply(word.name))
    signature = signature_of(word)

    def call(*args: Operand, **keywords: Operand) -> Expr:
        if binds_new_name(word) and args and callable(args[0]):
            name, body = opened(unwrapped(functions.function_term(args[0])))
            args = (Expr(body), Expr(name), *args[1:])
        try:
            given = signature.bind(*args, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{error}: write {word.usage}") from None
        parts = _arguments(word, given)
        if word.name in OPTIMISERS:
            condition = [apply("true")] if given.get("given") is None else []
            return Expr(apply(word.name, *parts, *condition)).at(**given.get("settings", {}))
        if word.name == "arbitrary":
            return experiment(parts, given.get("name"))
        term = apply_word(word, *parts)
        if word.kind == "distribution":
            return variable(term, given.get("name"))
        return Expr(term).at(**given.get("settings", {}))

    call.__name__ = call.__qualname__ = word.name
    call.__module__, call.__doc__ = "lpsym.api.words", documentation_of(word)
    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()} | {"return": "Expr"}
    return call


def _arguments(word: Word, given: dict[str, Any]) -> list[Term]:
    last = given.get("Z" if word.name == "Cov" else word.arguments[0].name)
    if word.name == "process":
        start, most = term_of(given["start"]), given.get("most")
        return [start, *process_rules(start, given), *([] if most is None else [term_of(most)])]
    if word.name in CONDITIONAL and isinstance(last, Barred) and last.term.op == "or" and given.get("given") is None:
        raise InvalidInput(
            f'in {word.name}(A | B) the bar could mean "given" or "or": write {word.name}(A, given=B), '
            f"or {word.name}(lp.either(A, B))"
        )
    present = [
        each for each in word.arguments if each.name in given and not (each.optional and given[each.name] is None)
    ]
    terms: dict[str, list[Term]] = {}
    # Functions go last, since the other arguments say at which values to tabulate them.
    for argument in sorted(present, key=lambda each: each.role == "&"):
        values = given[argument.name] if argument.repeated else [given[argument.name]]
        terms[argument.name] = [_argument(word, argument, value, terms) for value in values]
    return [term for argument in present for term in terms[argument.name]]


def _argument(word: Word, argument: Argument, value: Any, others: dict[str, list[Term]]) -> Term:
    if word.name == "sequential" and argument.name == "D" and callable(value):
        return functions.function_term(value, called="draw", draws=True)
    if argument.role == "&" and (word.name == "state" or ("D" in others and is_function(others["D"][0]))):
        return functions.function_term(value, called=argument.name)
    if argument.role == "&":
        applied_to = samples_of(others["D"][0]) if word.kind == "distribution" else others.get("d", [None])[0]
        return functions.function_term(value, lambda: _tabulated(word, value, others), argument.name, applied_to)
    if argument.role == "~":
        return lent(term_of(value))
    if argument.name == "prior":
        prior = term_of(value)
        return apply("entries", *map(lent, prior.args)) if prior.op == "entries" else lent(prior)
    if word.name == "mixture":
        component = term_of(value)
        is_pair = component.op == "entries" and len(component.args) == 2
        return apply("entries", component.args[0], lent(component.args[1])) if is_pair else component
    if argument.name == "actions":
        return domain_of(value)
    if word.name == "uniform" or argument.name == "population":
        members = collection_of(value)
        # An end of an interval has probability zero.
        return Term("interval", members.args, "[]") if members.op == "interval" else members
    is_condition = argument.name in _CONDITIONS and is_truth_value(value)
    return condition_of(value) if is_condition else term_of(value)


def _tabulated(word: Word, definition: Callable[[Any], Operand], others: dict[str, list[Term]]) -> Term:
    if len(tracing.argument_names(definition)) > 1:
        raise InvalidInput("it must take one argument")
    if word.kind == "distribution":
        return functions.tabulated_rule(definition, others["D"][0], others.get("most", [None])[0])
    rules = [term for name, terms in others.items() if name in ("d", "d1", "d2") for term in terms]
    actions = [*map(values_of, rules), *map(members_of, others.get("actions", []))]
    return functions.tabulated(definition, dict.fromkeys(action for listed in actions for action in listed))
