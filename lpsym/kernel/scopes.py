"""What a term is evaluated in: a value for each free name, and what the whole statement allows."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from .argument import Hint, canonical, remembered, step
from .errors import Beyond, Undefined
from .formulas import Interval, Number, Variable, with_older, write_intervals
from .terms import Model, Term, applied, choices, involved, linked, unwrapped
from .values import (
    FiniteSet,
    Lookup,
    Range,
    Value,
    as_condition,
    as_member,
    as_number,
    as_outcome,
    as_whole,
    variables_in,
    write_value,
)

T = TypeVar("T")
Meaning: TypeAlias = "Callable[[Scope, Term], Value]"


class Context(NamedTuple):
    meanings: Mapping[str, Meaning]
    model: Model
    conditions: Sequence[Term]
    """From `assume` and `where`, with each `and` taken apart."""
    principles: Sequence[str]
    hypotheses: Sequence[Term] = ()
    """The parts that range over the parameters. They are not among the conditions."""
    theory: object = None
    """In a statement about arbitrary objects, what is assumed of them: a `deductions.Theory`."""


class Scope(dict[Term, Value]):
    __slots__ = ("context",)
    context: Context

    def __missing__(self, name: Term) -> Value:
        raise Beyond(f"{name.text} is needed where it has no value")

    def with_values(self, values: Iterable[tuple[Term, Value]] = ()) -> Scope:
        """A copy, in which these names have these values."""
        scope = Scope(self)
        scope.update(values)
        scope.context = self.context
        return scope

    def value(self, term: Term) -> Value:
        return self.context.meanings[term.op](self, term)

    def number(self, term: Term) -> Number:
        return as_number(self.context.meanings[term.op](self, term))

    def truth(self, term: Term) -> bool:
        return as_condition(self.context.meanings[term.op](self, term))

    def call(self, function: Term, *arguments: Value) -> Value:
        *names, body = unwrapped(function).args
        return self.with_values(zip(names, arguments, strict=True)).value(body)

    def domain(self, name: Term) -> Interval | FiniteSet | Range:
        domain = self.value(name.args[0])
        if not isinstance(domain, Interval | FiniteSet | Range):
            raise Undefined(f"the domain of {name.text} is neither an interval nor a set")
        return domain

    def with_members(self, values: Mapping[Term, Value]) -> Scope:
        """Each value must lie in its name's domain. Only a row can leave a domain open, and its caller sees to that."""
        inner = self.with_values(values.items())
        for name, value in values.items():
            if name.reads <= inner.keys():
                if (member := as_member(inner.domain(name), value)) is None:
                    raise Undefined(f"{name.text} is set to a value outside its domain")
                inner[name] = value if type(value) is bool else member
        return inner

    def with_settings(self, settings: Iterable[tuple[Term, Term]]) -> Scope:
        """The meaning of `;`. Each value is found here, once."""
        return self.with_members({name: as_outcome(self.value(value)) for name, value in settings})

    def inside(self, at: Term) -> Scope:
        """The scope of the body of `(body; name = value, ...)`."""
        return self.with_settings(settings_of(at))

    def needed_by(self, term: Term) -> Sequence[Term]:
        """The names that a term's value depends on. A constant that narrows the parameters it binds is among them."""
        if not term.bound:
            return term.free
        tied, _ = linked(term.bound, self.context.conditions, ["parameter"])
        return [*term.free, *(name for name in tied if name.op == "constant")]

    def situation(self, term: Term) -> Hashable:
        """Equal for two scopes only if the term has the same value in both."""
        values = tuple([self[name] for name in self.needed_by(term)])
        return term, values, _truths(values)

    def restricted(self, term: Term) -> Scope:
        scope = Scope((name, self[name]) for name in self.needed_by(term))
        scope.context = self.context
        return scope

    def variables(self) -> dict[str, Variable]:
        """Those that the values involve, by name."""
        return {variable.name: variable for variable in with_older(variables_in(tuple(self.values())))}

    def new_name(self, name: str) -> str:
        """For a variable that a step can tell from the others."""
        taken = self.variables()
        while name in taken:
            name += "'"
        return name

    def about(self, term: Term, part: object) -> dict[str, object]:
        """What a step is filed under: a term, the values of the names, and which of its questions is meant."""
        values = sorted(([name.text, write_value(value)] for name, value in self.items()), key=canonical)
        return {"term": term.data, "part": part, "at": values, "where": write_intervals(self.variables().values())}

    def step(self, rule: str, term: Term, check: Callable[[Hint], T], problem: object, part: object = None) -> T:
        return step(rule, lambda: self.about(term, part), check, problem)


def settings_of(at: Term) -> list[tuple[Term, Term]]:
    body = at.args[0]
    for name in at.args[1::2]:
        # The body's random variables are drawn outside, so their distributions would not see the new value.
        if name.op == "parameter" or (body.op == "call" and not body.args[0].randoms):
            is_left_behind = name not in body.reads and name in involved(body)
        else:
            is_left_behind = name in involved(*body.randoms) or any(variable.bound for variable in body.randoms)
        if is_left_behind:
            raise Beyond(f"setting {name.text} here would not draw again")
    return list(zip(at.args[1::2], at.args[2::2], strict=True))


def with_truths(value: Value) -> Hashable:
    """A key that is equal for two values only if no expression can tell them apart."""
    return value, _truths(value)


def _truths(value: Value) -> Hashable:
    """Which parts are truth values. Python's == takes `true` for 1, but only one of them is a condition."""
    if isinstance(value, FiniteSet) and type(value.members) is tuple:
        value = value.members
    return tuple(map(_truths, value)) if type(value) is tuple else type(value) is bool


def selected(scope: Scope, term: Term) -> tuple[Scope, Term]:
    """The distribution or prior that names, settings, branches and calls lead to, and the scope of its arguments."""
    match term.op:
        case "let":
            return selected(scope, term.args[0])
        case "at":
            return selected(scope.inside(term), term.args[0])
        case "if":
            return selected(scope, term.args[1] if scope.truth(term.args[0]) else term.args[2])
        case "call":
            *names, body = unwrapped(term.args[0]).args
            return selected(scope.with_values(zip(names, map(scope.value, term.args[1:]), strict=True)), body)
        case "index" if options := choices(term):
            table, key = unwrapped(term.args[0]), as_outcome(scope.value(term.args[1]))
            keys = range(1, len(options) + 1) if table.op == "entries" else map(scope.value, table.args[::2])
            return selected(scope, options[as_whole(Lookup(list(map(as_outcome, keys)), range(len(options))).at(key))])
    return scope, term


def once(meaning: Callable[[Scope, Term], T]) -> Callable[[Scope, Term], T]:
    """Computed once for each choice of values of the term's free names, in a scope that has those alone."""

    def recalled(scope: Scope, term: Term) -> T:
        return remembered((meaning, scope.situation(term)), lambda: meaning(scope.restricted(term), term))

    return recalled


def tabulated(make: Callable[[Scope, Term], Lookup], position: int) -> Meaning:
    """The meaning of a constructed statistic: a table, which is read at the outcome of one of the arguments."""
    table = once(make)

    def value(scope: Scope, term: Term) -> Value:
        variable = term.args[position]
        # The table is the same whatever has been drawn, since it draws these variables afresh.
        undrawn = scope.with_values((name, 0) for name in variable.randoms)
        return table(undrawn, term).at(as_outcome(scope.value(variable)))

    return value


def regression(term: Term) -> Term:
    """E(Y | T) is g(T), where g(t) = E(Y | T == t). So it is for P, Var and Cov. This gives g."""
    *quantities, statistic = term.args

    def as_function() -> Term:
        level = Term("local", (), "level", ["local", "level"])
        return applied("function", level, applied(term.text, *quantities, applied("==", statistic, level)))

    return remembered(("spelled out", term), as_function)


def of_values(function: Callable[..., Value]) -> Meaning:
    """The meaning of a word that depends only on the values of its arguments."""
    return lambda scope, term: function(*map(scope.value, term.args))
