"""A pair such as (a, b) looks like an open interval, but holds only two points.

Directly after `in`, the parser reads it as the interval. This module follows a pair that arrives there, or in
`uniform`, by any other way. A value cannot show that, since two draws are the same tuple as a pair that was written.
"""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import (
    UNKNOWNS,
    Term,
    draw_of,
    is_dependent,
    is_distribution,
    is_function,
    subterms,
    unwrapped,
)

Paths: TypeAlias = frozenset[tuple[str, ...]]
"""Where a value may hold a written pair: the steps into it, with none for the value itself."""
ENTRY, OUTCOME = "entry", "outcome"
_NOWHERE: Paths = frozenset()
_ITSELF: Paths = frozenset({()})
_DEEPEST = 5
_PASSING = ("let", "at", "sorted", "E", "posterior", "rao_blackwell")
"""Their value may be a pair if their first argument is."""


def refuse_pairs(*roots: Term) -> None:
    for term in misread_pairs(*roots):
        pair = term.args[-1]
        raise InvalidInput(
            f"{pair} is a pair, which could be an interval or two points: write it with a square bracket, "
            f"as in [a, b] or (a, b], for an interval. For two points, write {{a, b}} or tuple({pair})",
            term,
        )


def looks_like_interval(term: Term) -> bool:
    """Whether it is written as a pair of plain numbers."""
    is_pair = term.op == "entries" and len(term.args) == 2
    return is_pair and all(part.op in ("number", "negative", "/", "oo") for part in subterms(*term.args))


def misread_pairs(*roots: Term) -> list[Term]:
    """Each `in` and `uniform` that may be given a written pair."""
    domains = (term.args[-1] for term in subterms(*roots) if term.op in ("in", "uniform"))
    if all(unwrapped(domain).op in ("interval", "set", "range", "reals") for domain in domains):
        return []
    flow = _Flow()
    for root in roots:
        flow.paths(root, {})
    return list(flow.misread)


def _inside(step: str, parts: Iterable[Paths]) -> Paths:
    return frozenset((step, *path) for part in parts for path in part if len(path) < _DEEPEST)


def _taken(step: str, whole: Paths) -> Paths:
    return frozenset(path[1:] for path in whole if path[:1] == (step,))


class _Flow:
    def __init__(self) -> None:
        self.misread: dict[Term, None] = {}
        self._known: dict[tuple[Term, frozenset[tuple[Term, Paths]]], Paths] = {}

    def paths(self, term: Term, names: Mapping[Term, Paths]) -> Paths:
        if not term.args:
            return names.get(term, _NOWHERE)
        own = {name: names[name] for name in term.locals if names.get(name)}
        key = (term, frozenset(own.items()))
        if key not in self._known:
            self._known[key] = self._of_compound(term, own)
        return self._known[key]

    def _called(self, function: Term, arguments: list[Paths], names: Mapping[Term, Paths]) -> Paths:
        *own, body = unwrapped(function).args
        return self.paths(body, {**names, **dict(zip(own, arguments, strict=True))})

    def _of_compound(self, term: Term, names: Mapping[Term, Paths]) -> Paths:
        op, args = term.op, term.args
        if op == "each":
            inner = {**names, args[0]: _taken(ENTRY, self.paths(args[1], names))}
            self.paths(args[2], inner)
            body = self.paths(args[3], inner)
            return body if args[3].op == "each" else _inside(ENTRY, [body])
        parts = [self.paths(arg, names) for arg in args]
        if op in ("in", "uniform") and () in parts[-1]:
            self.misread[term] = None
        if op == "call":
            return self._called(args[0], parts[1:], names)
        if op == "state" or is_dependent(term):
            return self._of_process(term, parts, names)
        if op in ("iid", "sequential"):
            draws = _inside(ENTRY, [_taken(OUTCOME, parts[0]) if is_distribution(args[0]) else parts[0]])
            if op == "sequential":
                self._called(args[1], [draws], names)
            return _inside(OUTCOME, [draws])
        for loss in filter(is_function, args if op != "let" else ()):
            # A loss gets the value of a rule, or one of the actions.
            self._called(loss, [_NOWHERE.union(*parts, _taken(ENTRY, parts[-1]))], names)
        return _of_value(op, parts)

    def _of_process(self, term: Term, parts: list[Paths], names: Mapping[Term, Paths]) -> Paths:
        """The state and the draws feed each other, so both are followed until nothing new turns up."""
        op, args = term.op, term.args
        state = parts[1] if op == "state" else parts[0] if op == "process" else _NOWHERE
        while True:
            if op == "state":
                draw = _taken(ENTRY, parts[0])
            else:
                draw = _taken(OUTCOME, self._called(draw_of(term), [state], names))
            later = _inside(ENTRY, [draw]) if op == "sequential" else self._called(args[2], [state, draw], names)
            if later <= state:
                break
            state |= later
        if op == "state":
            return state
        self._called(args[3 if op == "process" else 1], [state], names)
        return _inside(OUTCOME, [_inside(ENTRY, [draw])])


def _of_value(op: str, parts: list[Paths]) -> Paths:
    match op:
        case "entries" | "set":
            return _inside(ENTRY, parts) | (_ITSELF if op == "entries" and len(parts) == 2 else _NOWHERE)
        case "lookup" | "open":
            return _inside(OUTCOME, parts[::2]) | _inside(ENTRY, parts[1::2])
        case _ if op in ("index", *UNKNOWNS):
            return _taken(ENTRY, parts[0])
        case "if":
            return parts[1] | parts[2]
        case "min" | "max":
            return _NOWHERE.union(*parts) if parts[1:] else _taken(ENTRY, parts[0])
        case "tuple":
            return parts[0] - _ITSELF
        case "random":
            return _taken(OUTCOME, parts[0])
        case "given":
            return _inside(OUTCOME, parts[:1])
        case "uniform" | "table":
            return _inside(OUTCOME, [_taken(ENTRY, parts[1] if op == "table" else parts[0])])
        case "subsets" | "permutations":
            return _inside(OUTCOME, [parts[0] - _ITSELF])
        case "mixture":
            components = [_taken(ENTRY, part) for part in parts]
            return _inside(OUTCOME, [_inside(ENTRY, [own | _taken(OUTCOME, own) for own in components])])
        case "bayes_rule":
            return _taken(ENTRY, parts[-1])
    return parts[0] if op in _PASSING else _NOWHERE
