"""What completeness and least variance say of the estimators of zero that a statement suggests."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from math import prod

from lpsym.engine.arguments.search.situations import Situation, free_symbols, split_over
from lpsym.engine.arguments.search.steps import Step
from lpsym.kernel.deductions import Fact
from lpsym.kernel.errors import Beyond, Rejected
from lpsym.kernel.formulas import Formula, Number, over, symbols_of, total, write
from lpsym.kernel.means import Notion, is_known, powers_in
from lpsym.kernel.quantities import Mean, draws_in, draws_of, is_plain_number, symbol_of
from lpsym.kernel.signs import POSITIVE, ZERO

_MOST_TRIALS = 12


def use_notions(situation: Situation) -> bool:
    """Whether the situation has been told anything."""
    setting, is_told = situation.setting, False
    if "completeness" not in setting.theory.rules or not setting.allows("completeness"):
        return False
    for number, notion in enumerate(setting.theory.notions):
        if notion.kind not in ("complete", "umvue"):
            continue
        deduction = setting.deduction._replace(reasons=None).assuming(*(Fact(x.value, POSITIVE) for x in notion.law))
        for x in list(dict.fromkeys(_estimators_of_zero(situation, notion)))[:_MOST_TRIALS]:
            proof = ["notion", number, write(x)]
            with suppress(Beyond, Rejected):
                step = Step(deduction.fact(proof).quantity, ZERO, proof.copy)
                situation.tell_sure(notion.law, [step]) if notion.kind == "complete" else situation.tell(step)
                is_told = True
    return is_told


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
            terms = [(c, body(symbol_of(m))) for c, m in split_over(step.quantity, means) if m != 1]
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
