"""A distribution is checked where it is declared: under every assumption, whatever a claim narrows."""

from __future__ import annotations

import math

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import FiniteSet
from lpsym.engine.laws.joint import expect, law_of
from lpsym.engine.sequential.process import Process
from lpsym.engine.sequential.sampling import Draws
from lpsym.engine.space.allowed_values import Space, is_discrete
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, is_condition

_MANY_CONSTANTS = 300
_MANY_VALUES = 1500
_FIRST_DRAWS = 10
"""Past these, a distribution is checked only at the values that a claim uses."""
_FEW_STEPS, _MANY_STEPS = 4, 100
"""How far a process is followed."""


def mentioning(name: Term, assumptions: tuple[Term, ...]) -> Statement:
    """A statement whose space is that of a declaration."""
    same = apply("==", name, name)
    return Statement(apply("P", same), assumptions) if name.op == "random" else Statement(same)


def check_distribution(space: Space, distribution: Term) -> None:
    has_many_cases = any(name.op == "constant" or is_discrete(name) for name in space.unknowns)

    def check(drawn: Scope) -> int:
        law = law_of(drawn, distribution)
        if isinstance(law, Draws) and law.rule and law.single:
            most = law.most or math.inf
            # A condition always gives a probability, and one with constants may cut their space at every draw.
            if most <= _FIRST_DRAWS or not is_condition(law.rule):
                law.up_to(drawn.cell, int(min(most, _FIRST_DRAWS)), lambda *_: 0)
        elif isinstance(law, Process):
            law.check_draws(drawn.cell, _FEW_STEPS if has_many_cases else _MANY_STEPS)
        return 0

    closed = [name for name in space.unknowns if is_discrete(name) and len(name.reads) == 1]
    sizes = {name: _size(evaluate(space.scope, name.args[0])) for name in closed}
    constants = math.prod(size for name, size in sizes.items() if name.op == "constant")
    # A table is as long as its parameter's domain, so it is checked whole.
    if constants <= _MANY_CONSTANTS and (distribution.op == "table" or math.prod(sizes.values()) <= _MANY_VALUES):
        space.first().cases(lambda case: expect(case, distribution.randoms, check))


def _size(domain: Value) -> int:
    if type(domain) is not FiniteSet:
        return 1
    members = domain.members
    return members.stop - members.start if isinstance(members, range) else len(members)
