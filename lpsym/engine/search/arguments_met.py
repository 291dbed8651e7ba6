"""The arguments at which a statement reads its arbitrary functions, so that a table can be made for them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lpsym.statements.arbitrary import substituted
from lpsym.statements.terms import Term, apply, is_dependent, is_function, numeral, opened, unwrapped

_MOST_VISITED = 5000
_STAND_IN = apply("uniform", apply("set", *map(numeral, range(3))))


def arguments_met(roots: Iterable[Term]) -> dict[str, list[tuple[Term, ...]]]:
    """By the function's name. A random term stands for all its outcomes."""
    found: dict[str, list[tuple[Term, ...]]] = {}
    seen: set[Term] = set()
    pending = list(roots)
    while pending and len(seen) < _MOST_VISITED:
        if (term := pending.pop(0)) not in seen:
            seen.add(term)
            if term.op == "arbitrary_value":
                found.setdefault(term.text, []).append(term.args[1].args)
            pending += _parts(term)
    return found


def _called(function: Term, *arguments: Term) -> Term:
    *names, body = opened(unwrapped(function))
    return substituted(body, dict(zip(names, arguments, strict=False)))


def _parts(term: Term) -> Iterator[Term]:
    if term.op == "call":
        yield from (_called(*term.args), *term.args[1:])
    elif term.op == "each":
        name, collection, *parts = opened(term)
        is_set = unwrapped(collection).op in ("set", "range", "entries")
        member = _variable(apply("uniform", apply("set", *_first_members(collection)))) if is_set else None
        member = member or apply("index", collection, numeral(1))
        yield from (collection, *(substituted(part, {name: member}) for part in parts))
    else:
        for arg in term.args:
            if not is_function(arg):
                yield arg
            elif term.op == "sequential":
                draw = _STAND_IN if is_dependent(term) or term.args[0].locals else term.args[0]
                yield from (_called(arg, _variable(apply("iid", draw, numeral(size)))) for size in (1, 2))
            elif term.op != "let":
                # A loss gets the value of a rule, or an action that is not known here.
                yield from (_called(arg, term.args[0]), *[_called(arg)] * (term.op != "risk"))


def _first_members(collection: Term) -> list[Term]:
    whole = unwrapped(collection)
    members = list(whole.args) if whole.op != "range" else [apply("+", whole.args[0], numeral(n)) for n in range(4)]
    return [member for member in members if member.is_closed] or [numeral(0)]


def _variable(distribution: Term) -> Term:
    return Term("random", [distribution], "draw")
