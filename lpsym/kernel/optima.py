"""argmin and argmax."""

from collections.abc import Callable
from dataclasses import replace

from .argument import Hint
from .cases import Space
from .errors import require
from .rewriting import subterms
from .scopes import Meaning, Scope, once
from .terms import OPTIMISERS, Term, applied
from .values import Value, equal

_LEVEL = Term("local", (), "level+", ["local", "level+"])


def space_of(scope: Scope, term: Term) -> Space:
    """The statement's conditions on its names narrow them too, but for one that would narrow an optimum in itself."""
    every = (*scope.context.conditions, *scope.context.hypotheses)
    own = [x for x in every if _narrows(x, term) and not any(_narrows(x, part) for part in subterms(x))]
    return Space.of(scope, term, term.args[1:-1], own).given(term.args[-1:])


def _narrows(condition: Term, term: Term) -> bool:
    return term.op in OPTIMISERS and not condition.reads.isdisjoint(term.args[1:-1])


def for_all(space: Space, goal: Term, hint: Hint, visit: Callable[[Scope], None]) -> None:
    """Visits cases that cover the allowed values, but for boxes on which the goal is shown to hold."""
    if "boxes" not in hint:
        space.cases("claim", visit)
        return
    from .boxes.designs import Designs

    for point in (space.point(hint.get("at")), *Designs(space).left_by(hint["boxes"], goal)):
        visit(point)


def _optimum(scope: Scope, term: Term) -> Value:
    """An allowed point is the only best one if the quantity is worse at each other."""
    space, (quantity, *names, _) = space_of(scope, term), term.args
    is_worse = applied(">" if term.op == "argmin" else "<", quantity, _LEVEL)

    def check(hint: Hint) -> Value:
        best = space.point(hint.get("at"))

        def require_worse(case: Scope) -> None:
            require(case.truth(is_worse) or all(equal(case[x], best[x]) for x in names), "another point is as good")

        level = scope.with_values([(_LEVEL, best.number(quantity))])
        for_all(replace(space, scope=level), is_worse, hint, require_worse)
        return tuple(best[name] for name in names) if names[1:] else best[names[0]]

    return scope.step("optimum", term, check, space)


MEANINGS: dict[str, Meaning] = dict.fromkeys(OPTIMISERS, once(_optimum))
