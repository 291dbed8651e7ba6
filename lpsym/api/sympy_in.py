"""SymPy expressions as terms. Nothing goes through text."""

from collections.abc import Mapping
from typing import Any

import sympy

from lpsym.api.numerals import as_parsed, numeral_text
from lpsym.language.tokens import canonical, is_name
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term, apply, local, numeral

_WORDS = {
    sympy.Add: "+", sympy.Mul: "*", sympy.Pow: "^", sympy.Eq: "==", sympy.Ne: "!=", sympy.Lt: "<", sympy.Le: "<=",
    sympy.Gt: ">", sympy.Ge: ">=", sympy.And: "and", sympy.Or: "or", sympy.Not: "not", sympy.exp: "exp",
    sympy.log: "log", sympy.Abs: "abs", sympy.Min: "min", sympy.Max: "max", sympy.floor: "floor",
    sympy.ceiling: "ceil", sympy.Mod: "mod", sympy.factorial: "factorial",
    sympy.Tuple: "entries", sympy.FiniteSet: "set",
}  # fmt: skip
_ONE, _TWO = numeral(1), numeral(2)
_VALUES = {
    sympy.pi: apply("pi"), sympy.E: apply("exp", _ONE), sympy.oo: apply("oo"), sympy.Reals: apply("reals"),
    -sympy.oo: apply("negative", apply("oo")), sympy.true: apply("true"), sympy.false: apply("false"),
}  # fmt: skip


def from_sympy(expression: Any, names: Mapping[str, Term], bound: Mapping[Any, Term] = {}) -> Term:
    """`bound` has the variables of the integrals around it. Two symbols of one name can be different there."""

    def convert(part: Any) -> Term:
        if isinstance(part, sympy.Rational | sympy.Float) and (text := numeral_text(part)) is not None:
            return as_parsed(text)
        if isinstance(part, sympy.Symbol):
            return bound[part] if part in bound else _declared(part, names)
        if isinstance(part, sympy.UnevaluatedExpr):
            return convert(part.args[0])
        if isinstance(part, sympy.binomial):
            return _binomial(*map(convert, part.args))
        if isinstance(part, sympy.Poly):
            return convert(part.as_expr())
        if isinstance(part, sympy.MatrixBase):
            entries = part if 1 in part.shape else (sympy.Tuple(*row) for row in part.tolist())
            return Term("entries", map(convert, entries))
        if part.is_Pow and part.exp is sympy.S.Half:
            return apply("sqrt", convert(part.base))
        if part.func in _WORDS:
            return Term(_WORDS[part.func], map(convert, part.args))
        if part in _VALUES:
            return _VALUES[part]
        if isinstance(part, sympy.Interval):
            brackets = ("(" if part.left_open else "[") + (")" if part.right_open else "]")
            return Term("interval", map(convert, part.args[:2]), brackets)
        if isinstance(part, sympy.Piecewise):
            return _piecewise([(convert(case.cond), convert(case.expr)) for case in part.args])
        if isinstance(part, sympy.Integral) and [len(limit) for limit in part.limits] == [3]:
            [(_, low, high)], t = part.limits, local(_name_of(part.variables[0]))
            return apply(
                "integral",
                from_sympy(part.function, names, {**bound, part.variables[0]: t}),
                t,
                convert(low),
                convert(high),
            )
        if isinstance(part, sympy.erf | sympy.erfc):
            twice = apply("*", _TWO, apply("Phi", convert(-sympy.sqrt(2) * part.args[0])))
            return twice if isinstance(part, sympy.erfc) else apply("+", _ONE, apply("negative", twice))
        if isinstance(part, sympy.erfinv):
            return apply("/", apply("Phi_inverse", convert((part.args[0] + 1) / 2)), apply("sqrt", _TWO))
        if isinstance(part, sympy.CRootOf) and part.is_real:
            (low, high), _ = part.poly.intervals()[part.index]
            t = local("t")
            polynomial = from_sympy(part.poly.as_expr(), {}, {part.poly.gen: t})
            return apply("root", polynomial, t, convert(low), convert(high))
        raise InvalidInput(f"lpsym has no word for SymPy's {type(part).__name__}: write it with lpsym's own words")

    return convert(expression)


def _declared(symbol: Any, names: Mapping[str, Term]) -> Term:
    if isinstance(symbol, sympy.Dummy | sympy.Wild):
        raise InvalidInput(
            f"SymPy's {type(symbol).__name__} {symbol.name} is unlike every other symbol, so it means no parameter: "
            "use p.symbol for the parameter p"
        )
    if canonical(symbol.name) not in names:
        raise InvalidInput(f'the symbol {symbol.name} is not declared: call lp.parameter("{symbol.name}", ...)')
    return names[canonical(symbol.name)]


def _name_of(variable: Any) -> str:
    return canonical(variable.name) if is_name(variable.name) else "t"


def _binomial(n: Term, k: Term) -> Term:
    """SymPy's is n(n - 1)...(n - k + 1)/k! for a negative n too, where the number of subsets is 0."""
    minus_one = apply("negative", _ONE)
    reflected = apply("choose", apply("+", k, apply("negative", n), minus_one), k)
    signed = apply("*", apply("^", minus_one, k), reflected)
    return apply("if", apply(">=", n, numeral(0)), apply("choose", n, k), signed)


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
