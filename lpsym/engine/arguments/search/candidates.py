"""What the facts about fixed draws and those under an expectation are both made from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from lpsym.engine.arguments.search.shapes import Function, applications
from lpsym.engine.arguments.search.situations import Situation
from lpsym.engine.arguments.search.squares import (
    primitive,
)
from lpsym.engine.arguments.search.steps import (
    Step,
    absolute,
    bounds_of,
    known,
    root,
    squared,
    upright,
)
from lpsym.kernel.bernstein import ANY_SIGN
from lpsym.kernel.formulas import Formula, Number, Symbol, over
from lpsym.kernel.quantities import (
    Opaque,
    is_plain_number,
    tidy,
)
from lpsym.kernel.signs import NONZERO, ZERO


def is_indicator(symbol: Symbol) -> bool:
    return isinstance(symbol, Opaque) and symbol.kind in ("positive", "zero")


def distinct(steps: Iterable[Step]) -> list[Step]:
    """Those that say something, with no quantity twice."""
    found: dict[tuple[Number, bool], Step] = {}
    for step in map(upright, steps):
        step = squared(step) if step.signs == NONZERO else step
        if step.signs != ANY_SIGN and (step.quantity != 0 or step.is_absurd):
            key = monic(step.quantity), step.signs == ZERO
            if key not in found or not found[key].signs <= step.signs:
                found[key] = step
    return list(found.values())


def monic(x: Number) -> Number:
    return over(x, abs(x.top.leading_coefficient())) if isinstance(x, Formula) else (x > 0) - (x < 0)


def square_bases(numbers: Iterable[Number]) -> list[Number]:
    found = (primitive(tidy(x)) for x in numbers)
    return list(dict.fromkeys(x for x in found if isinstance(x, Formula)))


def by_definition(situation: Situation, symbols: Sequence[Symbol]) -> Iterator[Step]:
    for symbol in symbols:
        if not is_indicator(symbol):
            yield from bounds_of(symbol)[
                : 1 if getattr(symbol, "kind", "") == "chance" and situation.possible else None
            ]
        if isinstance(symbol, Opaque) and symbol.kind == "abs":
            yield from (absolute(known(sign * symbol.arguments[0])) for sign in (1, -1))
        if isinstance(symbol, Opaque) and symbol.kind in ("sqrt", "inverse"):
            yield situation.signed(symbol.value)
            yield from [root(situation.signed(symbol.arguments[0]))] if symbol.kind == "sqrt" else []


def monomials_of(x: Number) -> list[tuple[Symbol, ...]]:
    """Each as its arbitrary symbols, with repeats."""
    if not isinstance(x, Formula):
        return [()]
    kept = [not is_plain_number(symbol.value) or not symbol.variables for symbol in x.symbols]
    return [
        tuple(symbol for symbol, is_kept, n in zip(x.symbols, kept, exponents, strict=True) for _ in range(n * is_kept))
        for exponents in x.top.monoms()
    ]


def degree_of(step: Step) -> int:
    return max(map(len, monomials_of(step.quantity)))


def points_of(
    situation: Situation, symbols: Sequence[Symbol], met: Iterable[tuple[str, Number, object]]
) -> dict[Function, list[Number]]:
    """The arguments of each function that has a shape."""
    found: dict[Function, dict[Number, None]] = {}
    own = [(Function(n if isinstance(n, int) else kind), x) for kind, x, n in met if kind in ("power", "exp")]
    for function, x in (*applications(situation, symbols), *own):
        if function.name not in (0, 1):
            found.setdefault(function, {})[x] = None
    return {function: list(points) for function, points in found.items()}
