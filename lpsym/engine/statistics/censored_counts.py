"""Reports such as (min(X, L), X <= L), where one count censors another and the event has no one formula on their tails.

Asking first whether each count is the reported minimum leaves only finitely many pairs to compare.
"""

from __future__ import annotations

from collections.abc import Mapping

from lpsym.engine.evaluation.scope import Value
from lpsym.engine.families import is_countable
from lpsym.statements.terms import Term, apply, is_condition, numeral, unwrapped

_ALWAYS_DEFINED = ("+", "*", "<", "<=", ">", ">=", "==", "min", "max", "if")


def censored_event(report: Term, value: Value, name: Term) -> Term | None:
    """An event that is equivalent to report == name, where the name has this value, if the report is of this kind."""
    whole = _inlined(report, {}, is_top=True) if len(report.randoms) > 1 else None
    if whole is None:
        return None
    parts, values = whole.args if whole.op == "entries" else (whole,), value if whole.op == "entries" else (value,)
    if type(values) is not tuple or len(values) != len(parts) or any(type(x) in (str, tuple) for x in values):
        return None
    names = [_entry(name, place) for place in range(len(parts))] if whole.op == "entries" else [name]
    entries = sorted(zip(parts, names, strict=True), key=lambda entry: entry[0].op not in ("min", "max"))
    if entries[0][0].op not in ("min", "max"):
        return None
    return apply("and", *(_takes(*entry) for entry in entries), apply("true"))


def _entry(whole: Term, place: int) -> Term:
    return whole.args[place] if whole.op == "entries" else apply("index", whole, numeral(place + 1))


def _takes(part: Term, value: Term) -> Term:
    if part.op not in ("min", "max"):
        return apply("==", part, value)
    reached = apply("or", *(apply("==", count, value) for count in part.args))
    return apply("and", reached, *(apply(">=" if part.op == "min" else "<=", count, value) for count in part.args))


def _inlined(term: Term, bound: Mapping[Term, Term], *, is_top: bool = False) -> Term | None:
    """With its calls written out. None unless it is defined at all counts, so that no error is skipped."""
    term = unwrapped(term)
    if term.op in ("number", "local"):
        return term if term.op == "number" else bound.get(term)
    if term.op == "random":
        return term if is_countable(unwrapped(term.args[0])) else None
    given = [_inlined(arg, bound) for arg in term.args[term.op == "call" :]]
    args = [arg for arg in given if arg]
    if not args or len(args) < len(given):
        return None
    if term.op == "call":
        *names, body = unwrapped(term.args[0]).args
        return _inlined(body, {**bound, **dict(zip(names, args, strict=True))}, is_top=is_top)
    is_defined = term.op in _ALWAYS_DEFINED and len(args) > 1 and (term.op != "if" or is_condition(args[0]))
    return term.rebuilt(args) if is_defined or (is_top and term.op == "entries") else None
