"""What the hypotheses that speak of every function say of those that a statement suggests."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from math import prod
from typing import cast

from lpsym.engine.arguments.search.situations import Situation, free_symbols
from lpsym.engine.arguments.search.steps import Step
from lpsym.kernel.arbitrary.deductions import Absurd, Fact
from lpsym.kernel.arbitrary.means import Notion, is_known, powers_in
from lpsym.kernel.bernstein import Signs
from lpsym.kernel.errors import Beyond, Rejected
from lpsym.kernel.formulas import Formula, Number, over, symbols_of, total, write
from lpsym.kernel.quantities import Mean, draws_in, draws_of, indicator, is_plain_number, symbol_of, terms_in
from lpsym.kernel.signs import POSITIVE, ZERO

_MOST_TRIALS = 12


def use_notions(situation: Situation) -> bool:
    """Whether the situation has been told anything."""
    setting, found = situation.setting, list(_by_ancillarity(situation))
    is_told = bool(found)
    situation.tell(*found)
    is_allowed = "completeness" in setting.theory.rules and setting.allows("completeness")
    for number, notion in enumerate(setting.theory.notions) if is_allowed else ():
        if notion.kind not in ("complete", "umvue", "most_powerful"):
            continue
        deduction = setting.deduction._replace(reasons=None).assuming(*(Fact(x.value, POSITIVE) for x in notion.law))
        guesses = _tests(situation, notion) if notion.null else _estimators_of_zero(situation, notion)
        for x in list(dict.fromkeys(guesses))[:_MOST_TRIALS]:
            proof = ["notion", number, write(x)]
            with suppress(Beyond, Rejected, Absurd):
                step = Step(*deduction.fact(proof), proof.copy)
                if notion.kind == "complete":
                    situation.tell_sure(notion.law, [step])
                else:
                    situation.tell(step)
                is_told = True
    return is_told


def _means(situation: Situation) -> list[Mean]:
    symbols = free_symbols(step.quantity for step in situation.facts)
    return [x for x in symbols if isinstance(x, Mean) and not x.draws]


def _by_ancillarity(situation: Situation) -> Iterator[Step]:
    calculus = situation.setting.calculus
    for first, second in combinations(_means(situation), 2):
        is_alike = first.body == second.body and draws_in(first.law) == draws_in(second.law)
        if is_alike and all(calculus.is_free([x.body], x.law, ()) for x in (first, second)):
            proof = ["ancillary", *([x.written for x in each.law] for each in (first, second)), write(first.body)]
            yield Step(calculus.mean(first.body, first.law) - calculus.mean(first.body, second.law), ZERO, proof.copy)


def _tests(situation: Situation, notion: Notion) -> Iterator[Number]:
    """The one that ignores the data, each integrand, and each event."""
    calculus = situation.setting.calculus
    yield calculus.mean(notion.first[0], notion.null[0])
    yield from (x.body for x in _means(situation) if x.law == notion.law and x.body != notion.first[0])
    yield from (indicator(x, cast(Signs, wanted)) for kind, x, wanted in situation.setting.met if kind == "condition")


def _estimators_of_zero(situation: Situation, notion: Notion) -> Iterator[Number]:
    """Ancillary quantities less their means, and the integrands of equations, with the parameters eliminated."""
    calculus, law, draws = situation.setting.calculus, notion.law, draws_in(notion.law)
    statistic = notion.first if notion.kind == "complete" else notion.second

    def body(x: object) -> Number | None:
        return x.body if isinstance(x, Mean) and not x.draws and not x.given and set(x.law) <= set(law) else None

    candidates: list[Number] = []
    for symbol in free_symbols(step.quantity for step in situation.facts):
        unknown = prod(x for x in powers_in(body(symbol) or 1) if not is_known(x, statistic, draws))
        for x in (unknown, body(symbol) or 1):
            if isinstance(x, Formula) and calculus.is_free([x], law, ()):
                candidates.append(x - calculus.mean(x, law))
    lifted = []
    for step in situation.facts:
        means = [symbol for symbol in symbols_of(step.quantity) if body(symbol) is not None]
        if step.signs == ZERO and means and not draws_of(step.quantity) and step.quantity.denominator == 1:
            terms = [(c, body(symbol_of(m))) for c, m in terms_in(step.quantity, means) if m != 1]
            if all(x is not None for _, x in terms):
                random = total(c * (x or 0) for c, x in terms)
                lifted.append((random, step.quantity - calculus.mean(random, law)))
    for (x, a), (y, b) in combinations(lifted, 2):
        if a != 0 and b != 0 and not isinstance(ratio := over(a, b), Formula):
            candidates.append(x - ratio * y)
        elif a == b:
            candidates += [x - y]
    candidates += [x + a for x, a in lifted]
    for x in candidates:
        if notion.kind == "umvue" or calculus.is_free([x], law, statistic):
            projected = calculus.mean(x, law, statistic) if notion.kind == "complete" else x
            yield from [projected] if not is_plain_number(projected) else []
