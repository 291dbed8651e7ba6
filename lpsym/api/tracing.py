"""A Python function as a term, found by running it on symbols."""

import builtins
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from types import CellType, CodeType, FunctionType
from typing import TypeGuard

from lpsym.api import branching, naming, real_calls, watching
from lpsym.api.expressions import Expr, term_of
from lpsym.api.numerals import require_distinct
from lpsym.language.tokens import canonical, is_name
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term, apply, involved, local, numeral, unwrapped

_is_drawing: ContextVar[bool] = ContextVar("drawing", default=False)


def argument_names(function: Callable[..., object]) -> list[str]:
    """Of the arguments that a call must give."""
    try:
        arguments = inspect.signature(function).parameters.values()
    except ValueError:
        return ["x"]
    by_position = (each for each in arguments if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD))
    return [each.name for each in by_position if each.default is each.empty] or ["x"]


def is_drawing() -> bool:
    """Whether the function that is being traced gives a distribution."""
    return _is_drawing.get()


def _as_distribution(term: Term) -> Term:
    """A variable with no name stands for its distribution, as if written in place."""
    if term.op == "if":
        return term.rebuilt([term.args[0], *map(_as_distribution, term.args[1:])])
    if term.op == "index" and term.args[0].op in ("entries", "lookup"):
        return term.rebuilt([term.args[0].rebuilt(map(_as_distribution, term.args[0].args)), term.args[1]])
    return term.args[0] if naming.is_unnamed(term) else term


def _taken_apart(term: Term, shape: Term) -> Term:
    if (shape := unwrapped(shape)).op != "entries":
        return term
    return shape.rebuilt(_taken_apart(apply("index", term, numeral(n)), part) for n, part in enumerate(shape.args, 1))


def trace(
    function: Callable[..., object], argument: Term | None = None, *, draws: bool = False, shapes: Sequence[Term] = ()
) -> Term:
    """A `function` term. `argument` is what it will be applied to, if that is known.

    With `draws`, the function gives a distribution. Its first arguments are tuples wherever `shapes` are.
    """
    names = [local(canonical(name) if is_name(name) else "x") for name in argument_names(function)]
    run, start = on_symbols(function), naming.next_serial()
    idioms: set[str] = set()
    results = []

    def on_a_branch() -> Term:
        token = _is_drawing.set(draws)
        try:
            with watching.watched():
                results.append(run(*map(Expr, [*map(_taken_apart, names, shapes), *names[len(shapes) :]])))
        finally:
            _is_drawing.reset(token)
        return _as_distribution(term_of(results[-1])) if draws else term_of(results[-1])

    body = branching.explore(on_a_branch, idioms)
    require_distinct(results)
    if any(start < variable.rank < naming.next_serial() for variable in body.randoms):
        raise branching.NeedsValue("it makes a new random variable at each call")
    if isinstance(function, FunctionType):
        _refuse_hiding(names, body)
    traced = apply("function", *names, body)
    if not draws:
        real_calls.require_agreement(function, traced, idioms, argument)
    return traced


def _refuse_hiding(names: list[Term], body: Term) -> None:
    for name in sorted({name.text for name in names} & {unknown.text for unknown in involved(body)}):
        raise InvalidInput(
            f"this function's argument {name} does not change the {name} that its result depends on: give the "
            f"argument another name, such as {name}0. To set {name} to it, write .at({name}={name}0)"
        )


def on_symbols(function: Callable[..., object]) -> Callable[..., object]:
    """A copy in which len, sum and their like take expressions, as they do in the functions beside it that it calls."""
    if not isinstance(function, FunctionType):
        return _SYMBOLIC.get(function.__name__, function) if inspect.isbuiltin(function) else function
    home, namespace = function.__globals__, _SYMBOLIC | function.__globals__ | {watching.GUARDED: True}
    copies: dict[FunctionType, FunctionType] = {}

    def is_neighbour(value: object) -> TypeGuard[FunctionType]:
        return isinstance(value, FunctionType) and value.__globals__ is home

    def copy(original: FunctionType) -> FunctionType:
        if original not in copies:
            cells = original.__closure__ or ()
            held = [_contents(cell) for cell in cells]
            closure = tuple(CellType() if is_neighbour(x) else cell for cell, x in zip(cells, held, strict=True))
            copies[original] = FunctionType(original.__code__, namespace, None, original.__defaults__, closure)
            copies[original].__kwdefaults__ = original.__kwdefaults__
            for cell, value in zip(closure, held, strict=True):
                if is_neighbour(value):
                    cell.cell_contents = copy(value)
            for name in _names(original.__code__):
                if is_neighbour(home.get(name)):
                    namespace[name] = copy(home[name])
        return copies[original]

    return copy(function)


def _contents(cell: CellType) -> object:
    return None if cell == _EMPTY else cell.cell_contents


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _as_word(name: str) -> Callable[..., object]:
    def either_kind(*args: object, **options: object) -> object:
        several = name in ("min", "max")
        if options or not any(isinstance(arg, Expr) for arg in args) or (len(args) > 1 and not several):
            return getattr(builtins, name)(*args, **options)
        return Expr(Term(name, map(term_of, args)))

    return either_kind


def _of_values_only(name: str) -> Callable[..., object]:
    def guarded(subject: object, *others: object) -> object:
        if isinstance(subject, Expr):
            branching.refuse(f"{name} would describe the expression, and not its value")
        return getattr(builtins, name)(subject, *others)

    return guarded


_EMPTY = CellType()
_SYMBOLIC = {name: _as_word(name) for name in ("len", "sum", "min", "max", "sorted")} | {
    name: _of_values_only(name) for name in watching.TYPE_TESTS
}
