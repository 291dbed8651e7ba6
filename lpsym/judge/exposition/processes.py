"""The martingale, or the bound on one, by which the kernel finds a mean at the end of a sequence of draws."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, cast

from lpsym.engine.derivations.drafts import Draft, Line
from lpsym.engine.derivations.rewriting import called, chance_or_mean, fresh, mapped, placed
from lpsym.engine.derivations.sums import Route
from lpsym.engine.formulas import ONE, TWO, ZERO, minus, product, substituted, total
from lpsym.judge.exposition.quantities import Writer, function_value
from lpsym.judge.exposition.replay import overheard
from lpsym.kernel.any_length.one_step import Process, Stage, coordinates
from lpsym.kernel.argument import Question
from lpsym.kernel.formulas import Number, Variable, Whole, as_symbol, variables_of
from lpsym.kernel.functions import at_value
from lpsym.kernel.values import Range, as_number, is_number
from lpsym.results import Reason
from lpsym.statements.certificate import Certificate, decode
from lpsym.statements.errors import Undecided
from lpsym.statements.statement import Statement, conjuncts
from lpsym.statements.terms import (
    UNKNOWNS,
    Term,
    apply,
    draw_of,
    has_endless_range,
    horizon_of,
    is_condition,
    is_dependent,
    pairs,
    plain_local,
    subterms,
    unwrapped,
)
from lpsym.statements.vocabulary import RELATIONS

_quoted = partial(Reason, is_quoted=True)
_MOST_BRANCHES = 4


class Passage(NamedTuple):
    draft: Draft
    generality: int
    case: list[Term]
    """The conditions on the parameters and constants under which it was checked."""
    writer: Writer


def by_one_step(certificate: Certificate) -> Iterator[Draft]:
    """One passage for each mean, from the widest of its cases."""
    statement = certificate.statement
    heard = overheard(certificate, "one_step", partial(_passage, statement))
    for subject in dict.fromkeys(each.draft.first for each in heard):
        own = [each for each in heard if each.draft.first is subject]
        draft, _, case, writer = min(own, key=lambda each: (-each.generality, len(str(each.draft.lead))))
        # A name that the claim does not leave free has been fixed by a setting in it.
        fixed = {x.args[0]: x.args[1] for x in case if x.op == "==" and x.args[0] not in statement.term.reads}
        special = [x for x in case if x.args[0] not in fixed and x not in conjuncts(statement.conditions)]
        is_everywhere = all(each.draft[2:] == draft[2:] for each in own)
        if special := [x for x in special if not is_everywhere or all(x in each.case for each in own)]:
            assert draft.lead
            is_large = all(x.op == ">=" and has_endless_range(x.args[0]) and x.args[1].text.isdigit() for x in special)
            words = f"Take {{}}; {'smaller values' if is_large else 'the other cases'} are checked separately. "
            condition = apply("and", *special) if special[1:] else special[0]
            draft = draft._replace(lead=Reason(words + draft.lead.template, (condition, *draft.lead.terms)))
        draft = draft._replace(first=placed(subject, fixed))
        claim = statement.term
        if claim.op in RELATIONS and str(claim.args[0]) == str(draft.first):
            *before, last = draft.lines
            is_equal = claim.op == before[0].relation == "==" or last.term is claim.args[1]
            ending = (
                [last._replace(term=claim.args[1])]
                if is_equal
                else [last, Line(claim.op, claim.args[1], _quoted("comparing"))]
            )
            draft = draft._replace(first=claim.args[0], lines=[*before, *ending])
        yield from writer.explained([draft])


def _case(process: Process, writer: Writer) -> Iterator[Term]:
    for name, value in process.outer.items():
        if name.op not in UNKNOWNS:
            continue
        own, symbol = writer.names[name.text], as_symbol(as_number(value)) if is_number(value) else None
        if not isinstance(symbol, Variable) or symbol.name != name.text:
            yield apply("==", own, writer.term(value))
            continue
        interval = symbol.interval
        for end, relation in (
            (interval.low, ">" + "=" * interval.low_closed),
            (interval.high, "<" + "=" * interval.high_closed),
        ):
            if not isinstance(end, float) and writer.term(end) not in unwrapped(own.args[0]).args:
                yield apply(relation, own, writer.term(end))


def _features(process: Process, writer: Writer, variable: Term, i: Term) -> Iterator[tuple[str, tuple[Term, ...]]]:
    """Words for each coordinate of what is kept of the first i draws."""
    j, keys = plain_local(writer.letter("j", "jlm")), list[Any](process.features)
    for key, start in zip(keys, process.shape, strict=True):
        if key in ("first", "last"):
            yield "{}", (apply("index", variable, ONE if key == "first" else i),)
        elif key[-1] == "state":
            count = len(list(coordinates(start, start)))
            yield from ((f"entry {n + 1} of the state" if count > 1 else "the state", ()) for n in range(count))
        else:
            (text, values), _ = key[0][0]
            function = decode(json.loads(text.replace('+"', '_"').replace('["_"', '["+"')), writer.names)
            free = sorted(function.locals | function.reads | function.randoms, key=lambda x: (x.op, x.text))
            images = {x: writer.term(y) for x, y in zip(free, values, strict=False) if x.op == "local" and is_number(y)}
            draw = j if key[0][1] is not None else apply("index", variable, j)
            body = substituted(function.args[1], {function.args[0]: draw, **images})
            body = body.args[1] if body.op == "if" and body.args[0].op == "true" else body
            each = apply("each", j, apply("range", ONE, i), apply("true"), body)
            yield "{}", (apply("product" if key[1] else "sum", each),)


def _passage(statement: Statement, question: Question, hint: Any) -> Passage | None:
    process, writer, ranges = cast("Process", question.problem), Writer(statement), hint.get("ranges", [])
    variable, quantity = writer.names[process.variable.text], decode(process.question.data, writer.names)
    subject = _subject(quantity, variable, cast("Any", question.about())["part"][0])
    if subject is apply("E", apply("len", variable)):
        return None
    i, length = plain_local(writer.letter("i", "itk")), apply("len", variable)
    features = list(_features(process, writer, variable, i))
    letters = [plain_local(writer.letter(f"x{n}", "SRQWYZ")) for n in range(len(features))]
    names = [apply("index", letter, i) for letter in letters]
    horizon = writer.term(process.horizon)
    writer.names |= {f"x{n}+": name for n, name in enumerate(names, 1)} | {"i+": i}
    drawn = Whole("i+", Range(1, process.horizon).interval).value

    def potential(stage: Stage) -> Number:
        return as_number(stage.read(hint["V"])) if "V" in hint else process.quantity(stage)

    def visit(stage: Stage) -> tuple[Stage, Number, Number | None, bool]:
        here, (may_stop, may_go_on) = potential(stage), process.options(stage)
        is_wanted = may_go_on and hint.get("drifts")
        rise = process.mean_after(stage, ranges, potential, "step", bounded=False) - here if is_wanted else None
        if isinstance(left := as_symbol(stage.left), Variable):
            here = at_value(here, left, process.horizon - drawn)
        return stage, here, rise, may_stop and stage.left != 0

    stages = process.cases(ranges, "step", visit)
    drift = next((rise for _, _, rise, _ in stages if rise is not None), 0)
    first = process.mean_after(None, ranges, potential, "step")
    formula = _formula(writer, [(stage, here) for stage, here, _, _ in stages], names)
    letter = plain_local(writer.letter("V", "VMH"))
    now, after, start = (apply("index", letter, each) for each in (i, total([i, ONE]), ONE))
    stops_early = any(early for *_, early in stages)
    last = apply("index", letter, length if stops_early else horizon)
    relation = {"upper": "<=", "lower": ">="}.get(hint.get("bound"), "==")

    used = [(name, own) for name, own in zip(names, features, strict=True) if name in subterms(formula)]
    if all(own == "{}" and terms[0].op == "index" for _, (own, terms) in used):
        formula, used = mapped(formula, {name: terms[0] for name, (_, terms) in used}), []
    words = "After {} draws of {}, " + "".join(f"let {{}} be {own}, " for _, (own, _) in used) + "and " * bool(used)
    terms = (i, variable, *(term for name, (_, own) in used for term in (name, *own)))
    so_far = apply("entries", apply("index", variable, ONE), plain_local("…"), apply("index", variable, i))
    kind = {"==": "martingale", "<=": "supermartingale", ">=": "submartingale"}[relation]
    corrected = minus(now, writer.combination([(drift, i)])) if drift != 0 else now
    step = apply(
        relation, Term("conditional", [after, so_far], "E"), total([now, writer.term(drift)]) if drift != 0 else now
    )
    lead = Reason(
        f"{words}put {{}}. {'While sampling goes on,' if stops_early else 'Then'} {{}}, so {{}} is a {kind}. Hence",
        (*terms, apply("==", now, formula), step, corrected),
    )
    draws = apply("E", length) if stops_early else horizon
    further = minus(draws, ONE)
    at_start = apply("E", start)
    rest = [writer.combination([(drift, further)])] if drift != 0 else []
    way = "optional stopping" if stops_early else "induction on {}"
    where = "definition of {}" if relation == "==" else "{} bounds it at each outcome"
    value = writer.term(first + drift * (process.horizon - 1))
    if stops_early and drift != 0:
        value = writer.combination(pair for pair in ((drift, draws), (first - drift, ONE)) if pair[0] != 0)
    lines = [
        Line(relation, apply("E", last), _quoted(where, (last,))),
        Line(relation, total([at_start, *rest]), _quoted(way, (i,) * (not stops_early))),
        Line("==", value, _quoted("averaging over the first draw")),
    ]
    generality = sum(1 + isinstance(x.interval.high, float) for x in process.outer.variables().values())
    return Passage(Draft(statement, subject, lines, lead), generality, list(_case(process, writer)), writer)


def _subject(quantity: Term, variable: Term, order: object) -> Term:
    """The mean that a step finds. The kernel takes a variance, or a conditional mean, from several."""
    if (
        quantity.op not in ("P", "E", "Var")
        or variable.args[0].randoms
        or (quantity.args[1:] and order not in (0, 1, 2))
    ):
        raise Undecided("this mean has no expression")
    body, *given = quantity.args
    body = given[0] if order == 0 else product(apply("^", body, TWO) if order == 2 else body, *given)
    if body.randoms != {variable} or (quantity.op == "Var" and order not in (1, 2)):
        raise Undecided("this mean is taken inside another")
    return chance_or_mean(body)


def _formula(writer: Writer, values: list[tuple[Stage, Number]], names: list[Term]) -> Term:
    """From the stages at which most is left free. A coordinate that has a few values gets a branch for each."""

    def freedom(stage: Stage) -> int:
        numbers = [stage.left, *(as_number(x) for x in stage.values if is_number(x))]
        return len({x for number in numbers for x in variables_of(number) if x.name.endswith("+")})

    most = max(freedom(stage) for stage, _ in values)
    branches: dict[Term, Term] = {}
    for stage, here in (pair for pair in values if freedom(pair[0]) == most):
        fixed = [
            apply("==", name, writer.term(x))
            for name, x in zip(names, stage.values, strict=True)
            if not (is_number(x) and any(y.name.endswith("+") for y in variables_of(as_number(x))))
        ]
        condition = apply("and", *fixed) if fixed[1:] else fixed[0] if fixed else apply("true")
        if branches.setdefault(condition, written := writer.term(here)) is not written:
            raise Undecided("the function has no one formula")
    *others, (_, found) = branches.items()
    if len(branches) > _MOST_BRANCHES:
        raise Undecided("the function has too many formulas")
    for condition, own in reversed(others):
        found = found if own is found else apply("if", condition, own, found)
    return found


def by_recursion(quantity: Term, statement: Statement, *, has_finite_chain: bool) -> Route | None:
    """First-step analysis, for a mean that the kernel adds up over all the paths of one sequence of draws."""
    body, *given = quantity.args if quantity.op in ("P", "E") else (ONE,)
    variable = next(iter(body.randoms)) if len(body.randoms) == 1 and not given else ONE
    design = unwrapped(variable.args[0]) if variable.op == "random" else ONE
    if design.op == "iid":
        never = apply("function", plain_local("x"), apply("false"))
        design = apply("sequential", design.args[0], never, design.args[1])
    if design.op not in ("sequential", "process") or design.randoms:
        return None
    taken = apply("entries", *statement.terms)
    x, y, v = (fresh(taken, letters) for letters in ("xzw", "yjk", "vuh"))
    horizon, stop = horizon_of(design), design.args[3 if design.op == "process" else 1]
    seen = function_value("state", x) if design.op == "process" else x
    law = unwrapped(called(draw_of(design), seen) if is_dependent(design) else draw_of(design))
    listed = [(ONE, law.args[0]), (ZERO, minus(ONE, law.args[0]))] if law.op == "bernoulli" else []
    listed = list(pairs(law.args)) if law.op == "lookup" and len(law.args) <= 2 * _MOST_BRANCHES else listed
    here = function_value(v.text, x)
    onward = total([product(chance, function_value(v.text, x, outcome)) for outcome, chance in listed])
    rule = called(stop, seen) if stop.op == "function" else apply("call", stop, seen)
    if not is_condition(rule) or not (horizon or has_finite_chain):
        return None
    noun = "probability of the event" if quantity.op == "P" else "mean of"
    words = f"Let {{}} be the {noun} {{}}, given the first draws {{}}. "
    ends = [("by the rule {}", rule)] * (unwrapped(stop).args[-1].op != "false") + [
        ("after {} draws", horizon or ONE)
    ] * bool(horizon)
    words += "It is known once sampling stops " * bool(ends) + " or ".join(x for x, _ in ends)
    step = apply("==", here, onward if listed else apply("E", function_value(v.text, x, y)))
    words += ". Until then, conditioning on the next draw" * bool(ends) or "Conditioning on the next draw"
    words += " gives {}." if listed else " {}, which is from {}, gives {}."
    if not horizon:
        words += " The draws matter only through finitely many states. Those from which sampling can never stop are"
        words += " set apart. From the rest it surely stops or reaches one of those, so the equations fix the value."
    terms = [here, body, x, *(term for _, term in ends), *[y, law] * (not listed), step]
    closing = Reason("by this recursion" if horizon else "solving these equations")
    start = function_value(v.text, plain_local("∅"))
    return Route([(start, _quoted("before any draw"))], closing, Reason(words, tuple(terms)))
