"""SymPy expressions as terms. Nothing goes through text."""

from collections.abc import Mapping
from typing import Any

import sympy

from lpsym.algebra.errors import InvalidInput
from lpsym.api.expressions import term_of
from lpsym.api.naming import checked
from lpsym.language.tokens import canonical
from lpsym.model.terms import Term, apply, local, numeral

_WORDS = {
    sympy.Add: "+", sympy.Mul: "*", sympy.Pow: "^", sympy.Eq: "==", sympy.Ne: "!=", sympy.Lt: "<", sympy.Le: "<=",
    sympy.Gt: ">", sympy.Ge: ">=", sympy.And: "and", sympy.Or: "or", sympy.Not: "not", sympy.exp: "exp",
    sympy.log: "log", sympy.Abs: "abs", sympy.Min: "min", sympy.Max: "max", sympy.floor: "floor",
    sympy.ceiling: "ceil", sympy.Mod: "mod", sympy.factorial: "factorial", sympy.binomial: "choose",
    sympy.Tuple: "entries", sympy.FiniteSet: "set",
}  # fmt: skip
_ONE, _TWO = numeral(1), numeral(2)
_VALUES = {
    sympy.pi: apply("pi"), sympy.E: apply("exp", _ONE), sympy.oo: apply("oo"), sympy.Reals: apply("reals"),
    -sympy.oo: apply("negative", apply("oo")), sympy.true: apply("true"), sympy.false: apply("false"),
}  # fmt: skip


def from_sympy(expression: Any, names: Mapping[str, Term]) -> Term:
    def convert(part: Any) -> Term:
        if isinstance(part, sympy.Rational | sympy.Float):
            return term_of(part)
        if isinstance(part, sympy.Symbol):
            if canonical(part.name) not in names:
                raise InvalidInput(f'the symbol {part.name} is not declared: call lp.parameter("{part.name}", ...)')
            return names[canonical(part.name)]
        if isinstance(part, sympy.Poly):
            return convert(part.as_expr())
        if isinstance(part, sympy.MatrixBase):
            return term_of(list(part) if 1 in part.shape else part.tolist())
        if part.is_Pow and part.exp is sympy.S.Half:
            return apply("sqrt", convert(part.base))
        if type(part) in _WORDS:
            return Term(_WORDS[type(part)], map(convert, part.args))
        if part in _VALUES:
            return _VALUES[part]
        if isinstance(part, sympy.Interval):
            brackets = "[("[bool(part.left_open)] + "])"[bool(part.right_open)]
            return Term("interval", map(convert, part.args[:2]), brackets)
        if isinstance(part, sympy.Piecewise):
            return _piecewise([(convert(case.cond), convert(case.expr)) for case in part.args])
        if isinstance(part, sympy.Integral) and [len(limit) for limit in part.limits] == [3]:
            [(_, low, high)], t = part.limits, local(checked(part.variables[0].name))
            return apply("integral", from_sympy(part.function, {**names, t.text: t}), t, convert(low), convert(high))
        if isinstance(part, sympy.erf | sympy.erfc):
            twice = apply("*", _TWO, apply("Phi", convert(-sympy.sqrt(2) * part.args[0])))
            return twice if isinstance(part, sympy.erfc) else apply("+", _ONE, apply("negative", twice))
        if isinstance(part, sympy.erfinv):
            return apply("/", apply("Phi_inverse", convert((part.args[0] + 1) / 2)), apply("sqrt", _TWO))
        if isinstance(part, sympy.CRootOf) and part.is_real:
            (low, high), _ = part.poly.intervals()[part.index]
            t = local("t")
            polynomial = from_sympy(part.poly.as_expr(), {canonical(part.poly.gen.name): t})
            return apply("root", polynomial, t, convert(low), convert(high))
        raise InvalidInput(f"lpsym has no word for SymPy's {type(part).__name__}: write it with lpsym's own words")

    return convert(expression)


def _piecewise(cases: list[tuple[Term, Term]]) -> Term:
    """Where no condition holds, it is undefined."""
    (condition, value), *rest = cases
    if condition.op == "true":
        return value
    if not rest:
        return apply("index", apply("lookup", apply("true"), value), condition)
    # Halving keeps a long list within the limit on nesting.
    first, second = cases[: len(cases) // 2], cases[len(cases) // 2 :]
    covered = Term("or", [condition for condition, _ in first]) if first[1:] else condition
    return apply("if", covered, _piecewise([*first[:-1], (apply("true"), first[-1][1])]), _piecewise(second))
