"""The classical routes to an inequality between moments. One is shown only if the kernel proves its steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lpsym.engine.derivations.drafts import Draft, Line
from lpsym.engine.derivations.rewriting import chance_or_mean, placed, without_settings
from lpsym.engine.formulas import TWO, ZERO, minus, product
from lpsym.judge.exposition.quantities import ALL_RULES, Writer, normal_form
from lpsym.judge.exposition.replay import is_proved_by_kernel
from lpsym.results import Reason
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, subterms, unwrapped

_quoted = partial(Reason, is_quoted=True)


def classical(statement: Statement, claim: Term) -> Draft | None:
    small, large = claim.args[:: -1 if claim.op == ">=" else 1]
    routes = (route for way in (_by_a_majorant, _by_cauchy_schwarz) for route in way(statement, small, large))
    proved = (x for needs, x in routes if all(is_proved_by_kernel(replace(statement, term=y)) for y in needs))
    return next(proved, None)


def _squared(term: Term) -> Term:
    return apply("^", term, TWO)


def _root_of(moment: Term) -> Term | None:
    """The random variable whose mean square it is."""
    if moment.op not in ("E", "Var") or moment.args[1:]:
        return None
    (y,) = moment.args
    if moment.op == "Var":
        return minus(y, apply("E", y))
    return y.args[0] if y.op == "^" and y.args[1] is TWO else None


def _by_a_majorant(statement: Statement, small: Term, large: Term) -> Iterator[tuple[list[Term], Draft]]:
    """A probability is at most the mean of whatever lies above the event's indicator."""
    if small.op != "P" or small.args[1:]:
        return
    for bound, grounds in _majorants(statement, small.args[0], large):
        inequality, mean = apply("<=", small.args[0], bound), chance_or_mean(bound)
        lines = [Line("<=", mean, _quoted("taking expectations")), Line("==", large, _quoted("linearity"))]
        lead = Reason("At every outcome, {}. So", (inequality,))
        yield [apply("==", mean, large), *(grounds or [inequality])], Draft(statement, small, lines, lead)


def _majorants(statement: Statement, event: Term, large: Term) -> Iterator[tuple[Term, list[Term]]]:
    """What the bound is the mean of, as it is written. Then, for a tail, the square that has the least mean.

    That square is 1 at the threshold. It comes with the facts that make it rise from there.
    """
    top = large.args[0] if large.op == "/" else large
    is_linear = top is large or top not in subterms(large.args[1])
    if top.op in ("E", "Var") and not top.args[1:] and is_linear:
        body = top.args[0] if top.op == "E" else _squared(minus(top.args[0], apply("E", top.args[0])))
        yield large.rebuilt([body, large.args[1]]) if large.op == "/" else body, []
    if event.op not in ("<", "<=", ">", ">=") or not any(part.op == "Var" for part in subterms(large)):
        return
    excess = minus(*event.args[:: 1 if ">" in event.op else -1])
    mean = apply("E", excess)
    deviation, gap, variance = (
        normal_form(replace(statement, term=x), ALL_RULES, Writer(statement), centred=True)
        for x in (minus(excess, mean), apply("negative", mean), apply("Var", excess))
    )
    if deviation and gap and variance:
        at_the_threshold = apply("+", _squared(gap), variance)
        square = _squared(apply("/", apply("+", product(gap, deviation), variance), at_the_threshold))
        yield square, [apply(">", gap, ZERO), apply("==", minus(deviation, gap), excess)]


def _by_cauchy_schwarz(statement: Statement, small: Term, large: Term) -> Iterator[tuple[list[Term], Draft]]:
    """A square that is bounded by two mean squares, if it is the square of the mean of their product."""
    square, moments = (small.args[0], (large, small.args[1])) if small.op == "/" else (small, large.args)
    is_product = small.op == "/" or (large.op == "*" and len(moments) == 2)
    if not is_product or square.op != "^" or square.args[1] is not TWO:
        return
    (first, settings), (second, others) = (without_settings(unwrapped(each)) for each in moments)
    u, v = _root_of(first), _root_of(second)
    # For a covariance this is the claim itself, whose proof the certificate holds.
    if not (u and v) or settings != others or unwrapped(square.args[0]).op == "Cov":
        return
    inner = _squared(placed(apply("E", product(u, v)), settings))
    if unwrapped(square.args[0]) is inner.args[0]:
        return
    is_moved = any(part.op == "at" for part in subterms(square))
    lines = [
        Line("==", inner, _quoted("change of measure" if is_moved else "linearity")),
        Line("<=", product(*moments), _quoted("the Cauchy–Schwarz inequality")),
    ]
    yield [apply("==", square, inner)], Draft(statement, square, lines)
