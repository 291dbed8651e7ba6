"""The three Python functions of a process, which may take a state or a draw apart, as in `dose, seen = state`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lpsym.api.functions import function_term
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term, branches, unwrapped


def process_rules(start: Term, given: Mapping[str, Any]) -> list[Term]:
    """`draw`, `update` and `stop`. Python can take a tuple apart only if its length is known."""
    try:
        return [function_term(given[name], called=name, draws=name == "draw") for name in ("draw", "update", "stop")]
    except InvalidInput as error:
        if error.__cause__ is None:
            raise
    draw = function_term(given["draw"], called="draw", draws=True, shapes=[start])
    outcomes = [key for part in branches(draw) for key in (part.args[::2] if part.op == "lookup" else [part])]
    shapes = [start, *outcomes[:1]] if all(_has_shape(x, outcomes[0]) for x in outcomes) else [start]
    update = function_term(given["update"], called="update", shapes=shapes)
    if not _has_shape(update, start):
        raise InvalidInput(
            "a state can be taken apart only if update plainly gives tuples of the same lengths as start: "
            "write them out, or read the state by s.entry(1) and lp.each"
        )
    return [draw, update, function_term(given["stop"], called="stop", shapes=[start])]


def _has_shape(term: Term, model: Term) -> bool:
    """Whether it is plainly a tuple of the same length, wherever the model is written as a tuple."""
    if (model := unwrapped(model)).op != "entries":
        return True
    return all(
        part.op == "entries" and len(part.args) == len(model.args) and all(map(_has_shape, part.args, model.args))
        for part in branches(term)
    )
