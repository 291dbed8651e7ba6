"""Values as SymPy expressions. Nothing goes through text."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from lpsym.api import naming
from lpsym.api.numerals import as_label
from lpsym.api.sympy_values import accurate, printable
from lpsym.results import Quantity
from lpsym.statements.errors import InvalidInput, PastLimit
from lpsym.statements.rationals import read_numeral
from lpsym.statements.terms import UNKNOWNS, Term, pairs

_BOUND_DIGITS = 60
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow, "/": lambda a, b: a / b, "negative": lambda x: -x,
    "==": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge,
    "and": sympy.And, "or": sympy.Or, "not": sympy.Not, "true": lambda: True, "false": lambda: False,
    "pi": lambda: sympy.pi, "oo": lambda: sympy.oo, "reals": lambda: sympy.Reals,
    "sqrt": sympy.sqrt, "exp": sympy.exp, "log": sympy.log, "abs": sympy.Abs,
    "factorial": sympy.factorial, "choose": sympy.binomial, "mod": sympy.Mod,
    "Phi": lambda x: sympy.erfc(-x / sympy.sqrt(2)) / 2,
    "Phi_inverse": lambda u: sympy.sqrt(2) * sympy.erfinv(2 * u - 1),
    "entries": lambda *entries: entries, "set": lambda *members: frozenset(members),
}  # fmt: skip


def of_quantity(quantity: Quantity) -> Any:
    """What SymPy has no formula for comes as bounds, or else as its term."""
    if quantity.exact is not None:
        try:
            return to_sympy(quantity.exact)
        except InvalidInput:
            if quantity.bounds is None:
                return quantity.exact
    return printable(sympy.AccumBounds(*map(_bound, quantity.bounds or ())))


def _bound(text: str) -> Any:
    try:
        return _number(text)
    except PastLimit:
        mantissa, _, exponent = text.partition("e")
        return sympy.Float(mantissa, _BOUND_DIGITS) * sympy.Float(10, _BOUND_DIGITS) ** int(exponent)


def to_sympy(term: Term) -> Any:
    """A value that can be printed, and whose numbers give the right floats."""
    match term.op:
        case "entries" | "set":
            return _OPERATIONS[term.op](*map(to_sympy, term.args))
        case "lookup":
            return dict(pairs(tuple(map(to_sympy, term.args))))
    return printable(_with_accurate_numbers(term, {}))


def _with_accurate_numbers(term: Term, names: Mapping[Term, Any]) -> Any:
    formula = _formula(term, names)
    return accurate(formula, term) if term.is_closed else formula


def _formula(term: Term, names: Mapping[Term, Any]) -> Any:
    op, args = term.op, term.args
    match op:
        case "number":
            return _number(term.text)
        case "label":
            return as_label(term.text)
        case _ if op in (*UNKNOWNS, "local"):
            return names.get(term, sympy.Symbol(term.text))
        case "random" | "let" | "sum" | "count" | "index" if term.randoms:
            return sympy.Symbol(str(term))
        case "if":
            return sympy.Piecewise(*_branches(term, names))
        case "root":
            return _root(term, names)
        case "sum" if args[0].op == "each" and args[0].args[1].op == "entries":
            name, members, _, body = args[0].args
            return sympy.Add(*(_formula(body, {**names, name: _formula(x, names)}) for x in members.args))
        case "integral" if any(name.text == args[1].text for name in args[0].reads - {args[1]}):
            names = {**names, args[1]: sympy.Dummy(args[1].text)}
    parts = [_formula(arg, names) for arg in args]
    match op:
        case "lookup":
            return dict(pairs(tuple(parts)))
        case "index" if args[0].op == "lookup":
            cases = [
                (_inert(entry), sympy.Eq(parts[1], _inert(key), evaluate=False)) for key, entry in parts[0].items()
            ]
            return sympy.Piecewise(*cases, evaluate=False)
        case "integral":
            return sympy.Integral(parts[0], tuple(parts[1:]))
        case "interval":
            return sympy.Interval(*parts, term.text[0] == "(", term.text[1] == ")")
        case "in":
            return parts[1].as_relational(parts[0])
        case "==" | "!=":
            return _OPERATIONS[op](*map(_inert, parts))
        case _ if op in _OPERATIONS:
            return _OPERATIONS[op](*parts)
    raise InvalidInput(f"SymPy has no formula for {term}: lp.value(...) gives the value of an expression")


def _number(text: str) -> Any:
    number = read_numeral(text)
    if isinstance(number, int):
        return sympy.Integer(number)
    return sympy.Rational.from_coprime_ints(int(number.p), int(number.q))


def _inert(value: Any) -> Any:
    """A Python value as one that can stand inside a SymPy expression, which would parse a string."""
    if isinstance(value, str):
        # A label must not be taken for the parameter of the same name.
        return sympy.Dummy(value, dummy_index=0) if value in naming.visible() else sympy.Symbol(value)
    if isinstance(value, dict):
        return sympy.Dict({_inert(key): _inert(entry) for key, entry in value.items()})
    if isinstance(value, tuple | frozenset):
        return (sympy.Tuple if isinstance(value, tuple) else sympy.FiniteSet)(*map(_inert, value))
    return value


def _branches(term: Term, names: Mapping[Term, Any]) -> list[tuple[Any, Any]]:
    branches = []
    while term.op == "if":
        condition, then, term = term.args
        branches.append((_inert(_with_accurate_numbers(then, names)), _formula(condition, names)))
    return [*branches, (_inert(_with_accurate_numbers(term, names)), True)]


def _root(term: Term, names: Mapping[Term, Any]) -> Any:
    """Of an irreducible polynomial, between two fractions."""
    formula, t, low, _ = (_formula(arg, names) for arg in term.args)
    if not formula.is_polynomial(t) or not (polynomial := sympy.Poly(formula, t)).domain.is_ZZ:
        raise InvalidInput(f"SymPy has no formula for {term}")
    return sympy.CRootOf(polynomial, len(polynomial.intervals(sup=low)))
