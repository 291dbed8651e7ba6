"""SymPy values that Python could not otherwise print, or would turn into the wrong float."""

import math
import sys
from functools import cache
from typing import Any, cast

import sympy
from flint import fmpz

from lpsym.api import session
from lpsym.api.sympy_in import from_sympy
from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Context, Scope
from lpsym.engine.numbers.constants import accurate_ball
from lpsym.engine.numbers.symbolic import Real
from lpsym.statements.errors import LpsymError
from lpsym.statements.terms import Term

_FLOAT_BITS = 53


class Accurate(sympy.UnevaluatedExpr):  # type: ignore[misc]
    """A formula whose digits come from lpsym's enclosures, since its terms cancel. `.doit()` gives the formula."""

    def _eval_evalf(self, prec: int) -> Any:
        digits = _digits(from_sympy(self.args[0], {}), prec) if self.args[0].is_number else None
        return self.args[0]._eval_evalf(prec) if digits is None else digits


def accurate(formula: Any, term: Term) -> Any:
    """The formula for a number, wrapped if SymPy's own float for it is wrong."""
    if not isinstance(formula, sympy.Expr) or formula.is_Atom or formula.has(sympy.Integral):
        return formula
    if (right := _digits(term, _FLOAT_BITS)) is None:
        return formula
    own = formula.evalf()
    return formula if own.is_Float and abs(own - right) <= abs(right) / 10**13 else Accurate(formula)


def _digits(term: Term, bits: int) -> Any:
    """None if they are out of reach."""
    try:
        with session.judge() as judge:
            ball = accurate_ball(cast(Real, evaluate(Scope.of(judge.checker.cell, Context()), term)), bits + 8)
    except LpsymError:
        return None
    if ball.rel_accuracy_bits() < bits:
        return None
    mantissa, exponent = map(int, ball.mid().man_exp())
    return sympy.Float((int(mantissa < 0), abs(mantissa), exponent, mantissa.bit_length()), precision=bits)


def printable(value: Any) -> Any:
    """An equal value that prints, although Python refuses to write an integer of more than 4,300 digits."""
    if not isinstance(value, sympy.Basic) or not _long_numbers(value):
        return value
    kind: type = type(value)
    twin: Any = object.__new__(_with_long_numbers(kind))
    for slot in (slot for base in kind.__mro__ for slot in vars(base).get("__slots__", ()) if hasattr(value, slot)):
        setattr(twin, slot, getattr(value, slot))
    twin.plain = value
    return twin


def _long_numbers(value: Any) -> list[Any]:
    most_bits = 3.32 * sys.get_int_max_str_digits() or math.inf
    return [x for x in value.atoms(sympy.Rational) if max(x.p.bit_length(), x.q.bit_length()) > most_bits]


def _spelled(number: Any) -> Any:
    """With symbols that are named by their digits."""
    above, below = (x if x == 1 else sympy.Symbol(str(fmpz(x))) for x in (abs(number.p), number.q))
    return sympy.sign(number) * above / below


@cache
def _with_long_numbers(kind: type) -> type:
    """A subclass that differs only in printing. Whatever is computed from it is SymPy's own again."""

    def printed(self: Any, printer: Any, **_: Any) -> Any:
        return printer._print(self.plain.xreplace({x: _spelled(x) for x in _long_numbers(self.plain)}))

    methods = {
        **dict.fromkeys(("_sympystr", "_latex", "_pretty"), printed),
        "func": property(lambda self: self.plain.func),
        "__eq__": lambda self, other: self.plain == getattr(other, "plain", other),
        "__hash__": lambda self: hash(self.plain),
        "__reduce_ex__": lambda self, _: (printable, (self.plain,)),
        "_eval_evalf": lambda self, prec: self.plain._evalf(prec),
    }
    return type(kind.__name__, (kind,), methods)
