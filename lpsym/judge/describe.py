"""What the checker found, as terms and words for a result."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import cast

from flint import arb, ctx, fmpq

from lpsym.engine.advice import NoHint, RuleNote
from lpsym.engine.checker import Checker
from lpsym.engine.evaluation.compiler import CONSTRUCTIONS, constructed, evaluate, has_continuous_draws
from lpsym.engine.evaluation.piecewise import piecewise, region_of
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import Lookup, as_sequence, as_term, written
from lpsym.engine.laws.experiment import View, observe
from lpsym.engine.numbers.balls import ends
from lpsym.engine.numbers.constants import accurate_ball
from lpsym.engine.numbers.roots import Root, exactly
from lpsym.engine.numbers.symbolic import Symbolic, Variable, variables_of
from lpsym.engine.space.allowed_values import Space, with_settings
from lpsym.kernel.rationals import Rational
from lpsym.render.decimals import decimal_text
from lpsym.render.verdicts import by_domain, reach
from lpsym.results import Explanation, Quantity, Result
from lpsym.statements.errors import LpsymError, NoValueLeft, PastLimit, Undecided
from lpsym.statements.notation import NOT, text_of
from lpsym.statements.statement import Statement, conjuncts, refuse_random
from lpsym.statements.terms import Term, apply, numeral, pairs, subterms, unwrapped, with_parents
from lpsym.statements.vocabulary import FORMS, RELATIONS

_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_DIGITS = 30
_MOST_EXPLANATIONS = 12
_LONGEST_NUMBER = 48
_HIGHEST_DEGREE = 120
_MOST_EXPONENT = 10**17
"""Within what Decimal can hold."""


def failure(statement: Statement, error: LpsymError) -> Result:
    if isinstance(error, Undecided):
        return Result(statement, "undecided", reason=error.missing if isinstance(error, NoHint) else error.message)
    cause = _cause_in(error.message)
    place = ", ".join(f"{name} = {written(x)}" for name, x in error.point.items() if f"{name} = " not in cause)
    culprit = error.term
    named = (
        culprit is not None
        and culprit.op not in ("row", "packed_row", "table")
        and written(culprit) not in error.message
    )
    reason = cause + (f" at {place}" if place else "") + (f", in {written(culprit)}" if named else "")
    reason += error.message[len(cause) :]
    return Result(statement, "error", reason=reason, culprit=culprit, is_vacuous=isinstance(error, NoValueLeft))


def _cause_in(message: str) -> str:
    """What stands before the colon that starts the fix. One in a lookup table is not that."""
    befores = (message[:end] for end in range(len(message)) if message.startswith(": ", end))
    return next((before for before in befores if before.count("{") <= before.count("}")), message)


def is_too_large(result: Result) -> bool:
    return result.verdict == "error" and (result.reason or "").startswith("too large")


def explain(result: Result, findings: list[RuleNote]) -> None:
    used = (
        principle for finding in findings for principle in cast("Iterable[str]", finding.facts.get("principles", ()))
    )
    result.principles = tuple(dict.fromkeys(used)) if result.verdict == "proved" else ()
    decisive = [finding for finding in findings if finding.witness][-1:] if result.verdict == "refuted" else []
    chosen = findings[-_MOST_EXPLANATIONS:] if result.verdict == "refuted" else _most_telling(findings)
    explanations = {finding: _explanation(finding) for finding in (*chosen, *decisive)}
    # A chain of evidence is read by position, so its steps stay even if they are worded alike.
    distinct = {id(x) if x.kind in ("step", "chain") else x.sentence: x for x in explanations.values()}
    result.explanations = tuple(distinct.values())
    for finding in decisive:
        facts = explanations[finding].facts
        result.witness |= {
            name: facts[name] for name in finding.witness if name in facts and name not in result.witness
        }


def with_chains(result: Result) -> Result:
    """A proof that the kernel has found, with the principles of evidence that it rests on."""
    argument = result.certificate.argument if result.certificate else None
    if (
        result.verdict == "proved"
        and argument is not None
        and any(x.op == "Ev" for x in subterms(result.statement.term))
    ):
        from lpsym.engine.arguments.explained_chains import notes_on_proof

        others = result.explanations
        explain(result, list(notes_on_proof(result.statement, argument)))
        result.explanations += others
    return result


def _most_telling(findings: list[RuleNote]) -> list[RuleNote]:
    """The first few. Of the chains by the same principles, one for each case, those with the most general factor."""
    chains: dict[object, list[list[RuleNote]]] = {}
    steps: list[RuleNote] = []
    for finding in (each for each in findings if each.kind in ("step", "chain")):
        steps.append(finding)
        if finding.kind == "chain":
            chains.setdefault(finding.facts.get("steps"), []).append(steps)
            steps = []
    kept = set([each for each in findings if each.kind not in ("step", "chain")][:_MOST_EXPLANATIONS])
    for alike in chains.values():
        alike.sort(key=lambda chain: -len(variables_of(chain[-1].facts.get("factor", 0))))
        kept.update(*alike[: max(2, _MOST_EXPLANATIONS // len(alike[0]))])
    return [each for each in findings if each in kept]


def _explanation(finding: RuleNote) -> Explanation:
    facts, template = {}, finding.sentence
    for name, fact in finding.facts.items():
        may_round = type(fact) is Symbolic and name not in finding.witness
        if not (may_round and _has_long_root(fact)):
            try:
                facts[name] = as_term(fact() if callable(fact) else fact)
            except LpsymError:
                continue
        is_long = may_round and (name not in facts or len(str(facts[name])) > _LONGEST_NUMBER)
        if is_long and (decimal := _approximation(cast(Symbolic, fact))):
            facts[name] = decimal
            template = template.replace(f"= {{{name}}}", f"~= {{{name}}}")
            template = re.sub(rf"(?<!~= )(?={re.escape(f'{{{name}}}')})", "about ", template)

    def filled(match: re.Match[str]) -> str:
        fact = facts.get(match[1], finding.facts.get(match[1]))
        return written(fact) if isinstance(fact, Term) else str(quantity(cast(Value, fact)) or "…")

    return Explanation(finding.kind, re.sub(r"\{([^{}]+)\}", filled, template), facts, template, _case(finding))


def _case(finding: RuleNote) -> tuple[Term, ...]:
    if isinstance(scope := finding.case, Scope):
        with suppress(LpsymError):
            return tuple(region_of(name, scope) for name in scope if name.op in ("constant", "local"))
    return ()


def _approximation(value: Symbolic) -> Term | None:
    decimal = decimal_text(Quantity(None, _bounds(value)))
    try:
        return numeral(decimal.split()[1]) if decimal else None
    except PastLimit:
        return None


def scope(statement: Statement) -> str:
    """What a proof covers: `all n in {1..3}, where n >= 2`. A parameter's domain is part of the experiment."""
    covered = reach(statement)
    ranges = " and ".join(
        f"{', '.join(name.text for name in names)} in {domain}"
        for names, domain in by_domain(
            covered.constants if covered.experiments or not covered.conditions else covered.unknowns
        )
    )
    what = ", and ".join(
        filter(None, (covered.experiments * (covered.is_open or not ranges), ranges and f"all {ranges}"))
    )
    conditions = " and ".join(text_of(each, NOT) for each in covered.conditions)
    return what and what + (f", where {conditions}" if conditions else "")


def example(checker: Checker, statement: Statement) -> tuple[Explanation, ...]:
    """Values of the constants that meet the hypotheses of a proved statement, if they are about constants."""
    names = {name for part in conjuncts(statement.conditions) if part.bound for name in part.reads}
    if not (names := names - dict(statement.settings).keys()):
        return ()
    with suppress(LpsymError):
        space = checker.space(statement, apply("and", *(apply("==", name, name) for name in names)))
        if (point := space.find(lambda _: True)) is not None:
            values = ", ".join(f"{name} = {written(point[name])}" for name in space.unknowns if name.op == "constant")
            return (Explanation("example", f"its hypotheses are met by {values}"),)
    return ()


def left_side(proposition: Term) -> Term | None:
    proposition = unwrapped(proposition)
    if proposition.op == "at" and (inner := left_side(proposition.args[0])):
        return apply("at", inner, *proposition.args[1:])
    return proposition.args[0] if proposition.op in RELATIONS else None


def sides(result: Result, proposition: Term, point: Scope) -> None:
    """Find the comparison that is to blame, inside `and`, `all`, `if`, functions and settings."""
    try:
        while (inner := _failing_part(result, unwrapped(proposition), point)) is not None:
            proposition, point = inner
        proposition = unwrapped(proposition)
        if proposition.op in RELATIONS:
            left, right = (quantity(evaluate(point, side)) for side in proposition.args)
            if left and right:
                result.comparison, result.sides = proposition, (left, right)
    except LpsymError:
        return


def _failing_part(result: Result, false: Term, point: Scope) -> tuple[Term, Scope] | None:
    args = false.args
    match false.op:
        case "and":
            return next(part for part in args if not evaluate(point, part)), point
        case "or":
            # Every part is false, and the last is the conclusion if this is an implication.
            return args[-1], point
        case "not" if (denied := unwrapped(args[0])).op in _OPPOSITES:
            return apply(_OPPOSITES[denied.op], *denied.args), point
        case "if":
            return args[1] if evaluate(point, args[0]) else args[2], point
        case "at":
            return args[0], with_settings(point, pairs(args[1:]))
        case "call":
            *names, body = unwrapped(args[0]).args
            inner = point.on(point.cell)
            inner.update(zip(names, [evaluate(point, arg) for arg in args[1:]], strict=True))
            return body, inner
        case "all" if args[0].op == "each":
            name, collection, condition, body = args[0].args
            body = apply("all", body) if body.op == "each" else body
            members = (point.bind(name, member) for member in as_sequence(evaluate(point, collection)))
            inner = next(own for own in members if evaluate(own, condition) and not evaluate(own, body))
            result.witness.setdefault(name.text, as_term(inner[name]))
            return body, inner
    return None


def value(space: Space, term: Term, evaluator: Callable[[Scope, Term], Value] = evaluate) -> Quantity:
    """Over all the allowed values of what the term leaves free."""
    if not any(FORMS[part.op].statistic_of is not None and part.randoms for part in subterms(term)):
        refuse_random(term)
    if unwrapped(term).op in CONSTRUCTIONS and has_continuous_draws(unwrapped(term)):
        with suppress(Undecided):
            formula, *others = set(space.cases(lambda case: constructed(case, unwrapped(term))))
            if not others:
                return Quantity(formula)
    found = space.cases(lambda case: (case, _tabulated(case, term) if term.randoms else evaluator(case, term)))
    if all(own is found[0][1] for _, own in found) and (single := quantity(found[0][1])):
        return single
    exact = piecewise(space.unknowns, found)
    return Quantity(exact, None if exact.reads else _bounds(found[0][1]))


def _tabulated(case: Scope, statistic: Term) -> Lookup:
    """A constructed statistic, outcome by outcome."""
    whole = unwrapped(statistic)
    if whole.op == "conditional":
        *quantities, given = whole.args
        events = {x: apply("==", given, as_term(x)) for x in as_sequence(evaluate(case, apply("outcomes", given)))}
        levels = [x for x, event in events.items() if evaluate(case, apply(">", apply("P", event), numeral(0)))]
        return Lookup(levels, [evaluate(case, apply(whole.text, *quantities, events[x])) for x in levels])
    named = [variable for variable in with_parents(statistic.randoms) if variable in statistic.randoms]
    if (position := FORMS[whole.op].statistic_of) is not None:
        variable = whole.args[position]
    else:
        variable = named[0] if len(named) == 1 else apply("entries", *named)
    outcomes = observe(case, View(variable, (statistic,)))[0].require_finite().outcomes
    return Lookup([outcome.value for outcome in outcomes], [outcome.statistics[0] for outcome in outcomes])


def quantity(value: Value) -> Quantity | None:
    entries = value if type(value) is tuple else (value,)
    if entries and all(map(_is_in_declared_names, entries)):
        return Quantity(partial(_as_term_if_writable, value))
    bounds = _bounds(value)
    exact = None if bounds and _has_long_root(value) else _as_term_if_writable(value)
    if exact and bounds and any(term.op == "integral" for term in subterms(exact)):
        # An integral with no closed form says less than its digits do.
        exact = None
    return Quantity(exact, bounds) if exact or bounds else None


def _has_long_root(value: object) -> bool:
    """Whether it is a number with a root whose polynomial would fill pages, as an unconditional p-value has."""
    symbols = value.symbols if type(value) is Symbolic and not variables_of(value) else ()
    return any(isinstance(root, Root) and root.polynomial.degree() > _HIGHEST_DEGREE for root in symbols)


def _is_in_declared_names(value: Value) -> bool:
    return type(value) is Symbolic and all(type(x) is Variable and type(x.name) is Term for x in value.symbols)


def _as_term_if_writable(value: Value) -> Term | None:
    try:
        return as_term(value)
    except LpsymError:
        return None


def _bounds(value: Value) -> tuple[str, str] | None:
    if not (type(value) is int or type(value) is fmpq or type(value) is Symbolic) or variables_of(value):
        return None
    try:
        low, high, exponent = _scaled_ends(value) if type(value) is Symbolic else (value, value, 0)
    except Undecided:
        return None
    return decimal_bounds(low, high, exponent)


def decimal_bounds(low: Rational, high: Rational, exponent: int = 0) -> tuple[str, str]:
    """Numerals below and above two numbers, times a power of ten."""
    return _decimal(low, -1, exponent), _decimal(high, 1, exponent)


def _scaled_ends(value: Symbolic) -> tuple[fmpq, fmpq, int]:
    """Fractions below and above the value over a power of ten, and the exponent. It keeps the fractions short."""
    found = accurate_ball(value, 4 * _DIGITS)
    if not found.is_finite() or found.is_zero():
        return *ends(found), 0
    with ctx.workprec(8 * _DIGITS):
        exponent = int(exactly(found.abs_upper().log_base(10).mid().max(-_MOST_EXPONENT).min(_MOST_EXPONENT)).floor())
        if abs(exponent) < _DIGITS:
            return *ends(found), 0
        return *ends(found / arb(10) ** exponent), exponent


def _decimal(number: Rational, direction: int, exponent: int) -> str:
    """The number times a power of ten, rounded down or up."""
    if not number:
        return "0"
    size = number.numerator.bit_length() - number.denominator.bit_length()
    places = _DIGITS + 1 - size * 30103 // 100000
    scaled = fmpq(number) * fmpq(10) ** places
    whole = scaled.ceil() if direction > 0 else scaled.floor()
    digits = str(abs(whole))
    point, sign, digits = len(digits) - places + exponent, "-" if whole < 0 else "", digits.rstrip("0")
    if not -8 < point <= 20:
        return f"{sign}{digits[0]}{'.' * (len(digits) > 1)}{digits[1:]}e{point - 1}"
    padded = "0" * (1 - point) + digits.ljust(point, "0")
    return sign + f"{padded[: max(point, 1)]}.{padded[max(point, 1) :]}".rstrip(".")
