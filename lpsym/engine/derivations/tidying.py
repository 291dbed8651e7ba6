"""A drafted line as a person would leave it: no factor of 1, no sum of two small numerals, one square root."""

from __future__ import annotations

import math
from collections.abc import Callable
from operator import eq, ge, gt, le, lt, ne

from flint import fmpq

from lpsym.engine.derivations.rewriting import is_about_a_model, placed
from lpsym.engine.formulas import ONE, ZERO, folded, is_arithmetic, product, substituted, total
from lpsym.statements.rationals import read_numeral
from lpsym.statements.terms import Term, apply, numeral, pairs, unwrapped

_COMPARISONS: dict[str, Callable[..., bool]] = {
    "==": eq,
    "!=": ne,
    "<": lt,
    "<=": le,
    ">": gt,
    ">=": ge,
}


def tidied(term: Term) -> Term:
    if term.op == "at" and term.args[0].op == "let" and not is_about_a_model(term):
        return tidied(placed(term.args[0].args[0], dict(pairs(term.args[1:]))))
    if not is_arithmetic(term) or not term.args:
        return term
    if term.op == "tuple" and (entries := _written_out(term.args[0])):
        return tidied(entries)
    parts = [tidied(arg) for arg in term.args]
    match term.op, parts:
        case "*", _:
            return _product(parts)
        case "+", _:
            return _sum(parts)
        case "^", [base, exponent] if base is ONE or exponent is ONE:
            return base
        case "^", [_, exponent] if exponent is ZERO:
            return ONE
        case "/", [top, bottom] if bottom is ONE:
            return top
        case "choose", [whole, part] if part in (ZERO, ONE):
            return whole if part is ONE else ONE
        case "if", [condition, one, other] if (truth := _indicator(condition)) is not condition:
            return one if truth is ONE else other
        case "index", [collection, key]:
            return _entry(unwrapped(collection), key) or apply("index", *parts)
        case "mean", [sample] if sample.op == "entries" and sample.args:
            return apply("/", total(list(sample.args)), numeral(len(sample.args)))
    return term.rebuilt(parts)


def literal(term: Term) -> fmpq | str | None:
    """The value of a numeral, of a fraction of numerals, or of a label."""
    match term.op, [literal(arg) for arg in term.args] if term.op in ("/", "negative") else []:
        case "number", _:
            return fmpq(read_numeral(term.text))
        case "label", _:
            return term.text
        case "/", [fmpq() as top, fmpq() as bottom] if bottom:
            return top / bottom
        case "negative", [fmpq() as size]:
            return -size
    return None


def _written_out(each: Term) -> Term | None:
    if each.op != "each":
        return None
    name, collection, condition, body = each.args
    is_plain = collection.op == "entries" and condition.op == "true" and body.op != "each"
    return apply("entries", *(substituted(body, {name: entry}) for entry in collection.args)) if is_plain else None


def _entry(collection: Term, key: Term) -> Term | None:
    if collection.op not in ("entries", "lookup") or (wanted := literal(key)) is None:
        return None
    numbered = [(numeral(n), entry) for n, entry in enumerate(collection.args, 1)]
    listed = numbered if collection.op == "entries" else pairs(collection.args)
    return next((entry for own, entry in listed if literal(own) == wanted), None)


def _sum(parts: list[Term]) -> Term:
    """With t - 1 for -1 + t, and one number in place of several small ones."""
    parts = [x for part in parts for x in (part.args if part.op == "+" else (part,))]
    if len(shorter := _cancelled(parts)) < len(parts):
        return _sum(shorter) if shorter[1:] else total(shorter)
    numbers = {n: x for n, part in enumerate(parts) if isinstance(x := literal(part), fmpq) and "." not in str(part)}
    is_complement = len(parts) == 2 and parts[0] is ONE
    if numbers and (len(numbers) < len(parts) <= 4 or is_complement) and (len(numbers) > 1 or 0 in numbers.values()):
        added, parts = sum(numbers.values(), fmpq(0)), [part for n, part in enumerate(parts) if n not in numbers]
        rest = apply("negative", numeral(str(-added))) if added < 0 else numeral(str(added))
        if len(parts := parts + [rest] * bool(added or not parts)) == 1:
            return parts[0]
    if len(parts) <= 3 and parts[0].op == "negative" and all(part.op != "negative" for part in parts[1:]):
        parts = [*parts[1:], parts[0]]
    is_numeric = all((part.args[0] if part.op == "negative" else part).op == "number" for part in parts)
    return folded(apply("+", *parts)) if is_numeric else apply("+", *parts)


def _cancelled(parts: list[Term]) -> list[Term]:
    """Without zeros, and without a name or a numeral that is both added and taken away."""
    signed: list[Term] = []
    for part in parts:
        is_bracket = part.op == "negative" and part.args[0].op == "+"
        for x in map(_opposite, part.args[0].args) if is_bracket else (part,):
            if _opposite(x) in signed and (x.text or _opposite(x).text) and not x.randoms:
                signed.remove(_opposite(x))
            elif ZERO not in (x, _opposite(x)):
                signed.append(x)
    return signed


def _opposite(term: Term) -> Term:
    return term.args[0] if term.op == "negative" else apply("negative", term)


def _product(parts: list[Term]) -> Term:
    factors: list[Term] = []
    for factor in _with_one_root([x for part in parts for x in (part.args if part.op == "*" else (part,))]):
        factor = _indicator(factor)
        if factors and (merged := _merged(factors[-1], factor)):
            factors[-1] = merged
        else:
            factors.append(factor)
    return product(*factors)


def _indicator(condition: Term) -> Term:
    """1 or 0 for a comparison of two literals."""
    if condition.op not in _COMPARISONS:
        return condition
    left, right = map(literal, condition.args)
    if left is None or type(left) is not type(right) or (isinstance(left, str) and condition.op not in ("==", "!=")):
        return condition
    return ONE if _COMPARISONS[condition.op](left, right) else ZERO


def _with_one_root(factors: list[Term]) -> list[Term]:
    roots = [x for x in factors if x.op == "sqrt" and (_is_whole(x.args[0]) or x.args[0].op == "pi")]
    if len(roots) < 2:
        return factors
    whole = math.prod(int(x.args[0].text) for x in roots if x.args[0].op == "number")
    root = apply("sqrt", product(numeral(whole), *(x.args[0] for x in roots if x.args[0].op == "pi")))
    first = factors.index(roots[0])
    return [*factors[:first], root, *(x for x in factors[first:] if x not in roots)]


def _is_whole(term: Term) -> bool:
    return term.op == "number" and term.text.isdigit() and len(term.text) < 20


def _merged(left: Term, right: Term) -> Term | None:
    """Two powers of one name or one number."""
    (base, m), (other, n) = (x.args if x.op == "^" else (x, ONE) for x in (left, right))
    is_simple = base.op in ("parameter", "constant") or (literal(base) is not None and not m is n is ONE)
    if base is not other or not is_simple or not (_is_whole(m) and _is_whole(n)):
        return None
    return apply("^", base, numeral(int(m.text) + int(n.text)))
