"""Python functions as statistics, losses and stopping rules: traced where they can be, and else tabulated."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from lpsym.api import branching, naming, tracing
from lpsym.api.expressions import Expr, Operand, domain_of, term_of
from lpsym.api.listing import members_of, plain, values_of
from lpsym.api.numerals import require_distinct
from lpsym.language.tokens import is_name
from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput, LpsymError
from lpsym.statements.terms import Term, apply, is_distribution, is_function, local, opened, renamed, unwrapped

_MOST_ENTRIES = 200_000


class Function(Expr):
    """A function of the language. It gets values: with `p = function(lambda x: P(X >= x))`, `p(X)` is random."""

    __slots__ = ()

    def __call__(self, *arguments: Operand) -> Expr:
        return Expr(apply("call", self.term, *map(term_of, arguments)))


def function(definition: Callable[..., Operand], /, *, name: str = "f") -> Function:
    """A Python function as one of the language, by tracing it. As a decorator, it is the language's `let f(x) =`.

    `name` is for a lambda, which has none of its own.
    """
    try:
        return Function(function_term(definition, called=name))
    except InvalidInput:
        with suppress(InvalidInput):
            if is_distribution(term := function_term(definition, called=name, draws=True)):
                return Function(term)
        raise


def function_term(
    definition: object,
    otherwise: Callable[[], Term] | None = None,
    called: str = "f",
    argument: Term | None = None,
    *,
    draws: bool = False,
    shapes: Sequence[Term] = (),
) -> Term:
    """`otherwise` gives a table for a function that cannot be traced. `called` is the name for a lambda.

    `argument` is what the function will be applied to, if that is known. `tracing.trace` says what the rest is.
    """
    if isinstance(definition, Expr) and is_function(definition.term):
        return definition.term
    if isinstance(definition, Expr) or hasattr(definition, "items"):
        return _looking_up(term_of(definition))
    if not callable(definition):
        raise InvalidInput(f"{definition!r} stands where a function is needed, such as lambda a: (a - p)**2")
    name = getattr(definition, "__name__", "")
    try:
        term = tracing.trace(definition, argument, draws=draws, shapes=shapes)
    except LpsymError:
        raise
    except Exception as obstacle:
        complaint = f"{name if is_name(name) else 'this function'} cannot be run on symbols ({obstacle})"
        if otherwise is None:
            raise InvalidInput(f"{complaint}. For finitely many values, there is lp.tabulate") from obstacle
        try:
            term = otherwise()
        except LpsymError as error:
            raise InvalidInput(f"{complaint}, nor value by value, as {error}") from obstacle
    return term if term.locals else Term("let", [term], naming.checked(name if is_name(name) else called))


def _looking_up(table: Term, key: Callable[[Term], Term] = lambda x: x) -> Term:
    if unwrapped(table).op != "lookup":
        raise InvalidInput(f"{naming.described(table)} is not a function: write one, as in lambda a: (a - p)**2")
    x = local("x")
    return apply("function", x, apply("index", table, key(x)))


def _entry(definition: Callable[..., Operand], *values: object) -> Term:
    return branching.explore(lambda: term_of(definition(*values)))


def tabulated(definition: Callable[[Any], Operand], values: Iterable[Term]) -> Term:
    """A function that looks up what the definition gives at each of these values."""
    return _looking_up(_table_of(definition, ([x] for x in values)))


def _table_of(definition: Callable[..., Operand], arguments: Iterable[Sequence[Term]]) -> Term:
    parts: list[Term] = []
    results: list[Operand] = []

    def recorded(*values: object) -> Operand:
        results.append(definition(*values))
        return results[-1]

    for values in arguments:
        limits.within(len(parts) // 2, _MOST_ENTRIES, "entries in a table of a function")
        parts += [_key(values), _entry(recorded, *map(plain, values))]
    require_distinct(results)
    return Term("lookup", parts)


def applied(definition: Any, argument: Term) -> Term:
    if hasattr(definition, "items"):
        require_distinct(value for _, value in definition.items())
    term = function_term(definition, lambda: tabulated(definition, values_of(argument)), argument=argument)
    *names, body = unwrapped(term).args
    if body.op == "index" and body.args[0].op == "lookup" and [body.args[1]] == names and not body.args[0].locals:
        return apply("index", body.args[0], argument)
    return apply("call", term, argument)


def tabulate(definition: Callable[..., Operand], /, *arguments: Expr) -> Expr:
    """A Python function of random variables and finite parameters, called on each of their values in turn.

    It gets ints, Fractions, strings and Python's own tuples, whose first entry is x[0].
    """
    terms = [term_of(argument) for argument in arguments]
    return Expr(apply("index", _table_of(definition, product(*map(values_of, terms))), _key(terms)))


def _key(parts: Sequence[Term]) -> Term:
    return parts[0] if len(parts) == 1 else Term("entries", parts)


class OfCounts:
    """A function of a sample that reads only how often each of some outcomes was drawn."""

    def __init__(self, definition: Callable[..., Operand], outcomes: Sequence[Operand]) -> None:
        self.definition, self.outcomes = definition, [term_of(outcome) for outcome in outcomes]
        self.__name__ = getattr(definition, "__name__", "")

    def __call__(self, x: Any) -> Operand:
        if isinstance(x, Expr):
            return tracing.on_symbols(self.definition)(*map(Expr, self.counts(x.term).args))
        return self.definition(*(x.count(plain(outcome)) for outcome in self.outcomes))

    def counts(self, sample: Term) -> Term:
        return Term("entries", [apply("count", sample, outcome) for outcome in self.outcomes])


def of_counts(definition: Callable[..., Operand], outcomes: Sequence[Operand], /) -> Callable[[Operand], Operand]:
    """A stopping rule or statistic from a function of counts: `of_counts(lambda heads, tails: tails == 3, (1, 0))`."""
    return OfCounts(definition, outcomes)


def tabulated_rule(rule: Callable[[Any], Operand], draw: Term, most: Term | None) -> Term:
    """A stopping rule as a table, over the samples that it lets sampling reach."""
    if most is None:
        raise InvalidInput("there is no horizon")
    outcomes, horizon = [plain(x) for x in values_of(draw)], max(plain(n) for n in values_of(most))
    counted = [plain(x) for x in rule.outcomes] if isinstance(rule, OfCounts) else None
    table: dict[tuple[object, ...], Term] = {}
    live: Iterable[tuple[object, ...]] = [()]
    for _ in range(horizon):
        samples = ((*sample, outcome) for sample in live for outcome in outcomes)
        reached = {tuple(map(sample.count, counted)) if counted else sample: sample for sample in samples}
        limits.within(len(table) + len(reached), _MOST_ENTRIES, "entries in a table of a rule (try lp.of_counts)")
        table.update((key, _entry(rule, sample)) for key, sample in reached.items() if key not in table)
        live = [sample for key, sample in reached.items() if table[key] is not branching.TRUE]
    lookup = Term("lookup", [part for key, stop in table.items() for part in (term_of(key), stop)])
    return _looking_up(lookup, rule.counts) if isinstance(rule, OfCounts) else _looking_up(lookup)


def each(body: Callable[[Any], Operand], over: Operand, where: Callable[[Any], Operand] | None = None) -> Expr:
    """A comprehension over a set or a tuple, for lp.sum, lp.all and their like: `each(lambda k: k**2, over)`.

    One as the body of another is flattened.
    """
    collection = domain_of(over) if isinstance(over, str) else term_of(over)
    name, term = opened(unwrapped(function_term(body, lambda: tabulated(body, members_of(collection)))))
    condition = branching.TRUE
    if where is not None:
        test = function_term(where, lambda: tabulated(where, members_of(collection)))
        parts = opened(unwrapped(test))
        _, condition = renamed("function", parts, parts[0], name)
    return Expr(apply("each", name, collection, condition, term))
