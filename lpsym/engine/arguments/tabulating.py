"""Who finds a probability about a test or an interval: the engine's tables, unless the kernel is as quick."""

from __future__ import annotations

import math
from contextlib import suppress

from flint import fmpq

from lpsym.engine.arguments import calculator
from lpsym.engine.evaluation.compiler import Compiled, blamed, remembered
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.laws.joint import law_of_variable
from lpsym.engine.tabulation.suitability import IRRATIONAL, NESTED, are_listed, drawn_in, parts_of, suits_kernel_table
from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput, Undecided
from lpsym.statements.terms import Term, parameters_among

_MOST_VARIABLES = 2
"""With more, it is better to merge their outcomes than to list them."""
_FEW_OUTCOMES, _FEW_IF_NESTED = 150, 24
"""So many are as quickly taken one at a time."""


def probability_meaning(term: Term) -> Compiled:
    otherwise, variables = calculator.probability_meaning(term), drawn_in(term)
    if not (0 < len(variables) <= _MOST_VARIABLES and are_listed(variables)):
        return otherwise
    parts = list(parts_of(*term.args))
    is_nested = any(part.op in NESTED and (part.randoms or part.locals) for part in parts)
    is_irrational = any(part.op in IRRATIONAL for part in parts)
    moves = any(parameters_among(arg.reads) for arg in term.args)
    has_two_laws = len(variables) == 2 and not variables[1].args[0].randoms
    suits_kernel = has_two_laws and suits_kernel_table(*term.args) and not is_irrational

    def is_for_tables(scope: Scope) -> bool:
        are_rational = all(type(scope[name]) in (int, fmpq) for name in term.reads | term.locals)
        if suits_kernel and are_rational:
            return False
        if not (is_nested or is_irrational or (not are_rational and (moves or len(variables) > 1))):
            return False
        sizes = [law_of_variable(scope, own).size for own in variables if not own.args[0].randoms]
        outcomes: int = math.prod(sizes) ** (len(variables) // len(sizes))
        return (_FEW_IF_NESTED if is_nested else _FEW_OUTCOMES) < outcomes <= limits.OUTCOMES

    def run(scope: Scope) -> Value:
        with suppress(InvalidInput, Undecided):
            if is_for_tables(scope):
                from lpsym.engine.tabulation.probabilities import probability

                return probability(scope, term)
        return otherwise(scope)

    return remembered(term, blamed(term, run))
