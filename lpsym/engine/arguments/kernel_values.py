"""The engine's values as the kernel's, and back."""

from __future__ import annotations

from flint import fmpq

from lpsym.engine.evaluation.compiler import evaluate
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Lookup, as_real
from lpsym.engine.numbers import symbolic
from lpsym.engine.numbers.balls import ends
from lpsym.engine.numbers.cells import Extended
from lpsym.engine.numbers.constants import accurate_ball
from lpsym.engine.numbers.symbolic import Real, Symbolic
from lpsym.kernel import formulas, values
from lpsym.kernel.errors import Beyond
from lpsym.kernel.rationals import rational
from lpsym.statements.terms import apply, plain_local

_BITS = 128
_ARGUMENT = plain_local("argument")


class Exchange:
    """To the kernel, each of the engine's symbols is a variable over an interval that holds its values."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._variables: dict[symbolic.Symbol, formulas.Variable] = {}

    def to_kernel(self, value: Value) -> values.Value:
        if isinstance(value, int | fmpq | str | float):
            return value
        if type(value) is tuple:
            return tuple(map(self.to_kernel, value))
        if type(value) is Lookup:
            return values.Lookup(*([self.to_kernel(x) for x in own] for own in (value.keys, value.entries)))
        if type(value) is not Symbolic:
            raise Beyond("a value has no counterpart in the kernel")
        images = [self._variable(symbol).value for symbol in value.symbols]
        top, bottom = (
            formulas.total(
                formulas.product([rational(coefficient), *map(formulas.whole_power, images, map(int, powers))])
                for powers, coefficient in polynomial.terms()
            )
            for polynomial in (value.numerator, value.denominator or value.numerator**0)
        )
        return formulas.over(top, bottom)

    def _variable(self, symbol: symbolic.Symbol) -> formulas.Variable:
        if symbol not in self._variables:
            self._variables[symbol] = formulas.Variable(f"value {len(self._variables)}", self._interval(symbol))
        return self._variables[symbol]

    def _interval(self, symbol: symbolic.Symbol) -> formulas.Interval:
        if type(symbol) is symbolic.Variable:
            low, high, *closed = self.scope.cell.holding(symbol.variables).interval
            return formulas.Interval(self._end(low), self._end(high), *closed)
        if symbol.variables:
            raise Beyond("a value has no counterpart in the kernel")
        below, above = ends(accurate_ball(symbol.value, _BITS))
        margin = fmpq(1, 2**_BITS)
        return formulas.Interval(rational(below - margin), rational(above + margin))

    def _end(self, end: Extended) -> formulas.Extended:
        return values.as_extended(self.to_kernel(end))

    def to_engine(self, value: values.Value) -> Value:
        if isinstance(value, int | fmpq | str | float):
            return value
        if type(value) is tuple:
            return tuple(map(self.to_engine, value))
        if type(value) is not formulas.Formula:
            raise Beyond("a value has no counterpart in the engine")
        images = list(map(self._symbol, value.symbols))
        top, bottom = (symbolic.compose(polynomial, images) for polynomial in (value.top, value.bottom))
        return symbolic.over(top, bottom)

    def _symbol(self, symbol: formulas.Symbol) -> Real:
        for own, variable in self._variables.items():
            if variable is symbol:
                return own.value
        if type(symbol) is not formulas.Applied:
            raise Beyond("a value has no counterpart in the engine")
        term = apply("pi") if symbol.function == "pi" else apply(symbol.function, _ARGUMENT)
        return as_real(evaluate(self.scope.bind(_ARGUMENT, self.to_engine(symbol.argument)), term))
