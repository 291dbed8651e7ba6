"""A proof about every experiment: chains through the kernel's normal form, and the facts that its deduction adds up."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

from lpsym.engine.derivations.drafts import Draft, Line
from lpsym.engine.derivations.rewriting import fresh, mapped, size, unfolded
from lpsym.engine.formulas import TWO, ZERO, minus, product, substituted
from lpsym.judge.exposition.quantities import Writer, function_value, normal_form
from lpsym.judge.exposition.replay import FAILURES, is_proved_by_kernel, overheard
from lpsym.kernel.arbitrary.deductions import RELATIONS, Absurd, Deduction, Fact, Inequality, theory_of
from lpsym.kernel.argument import Hint, Question
from lpsym.kernel.bernstein import ANY_SIGN
from lpsym.kernel.formulas import Formula, Number, over
from lpsym.kernel.quantities import Draw, as_law, is_plain_number, tidy
from lpsym.kernel.signs import NONNEGATIVE, POSITIVE
from lpsym.results import Reason
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Undecided
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, in_order, subterms, unwrapped

_RULES = {
    "linearity": "expanding, by linearity",
    "known_factor": "taking out what is known",
    "tower": "tower rule",
    "independence": "independence",
    "change_of_measure": "change of measure",
}
_RELATION_OF = {signs: relation for relation, signs in RELATIONS.items()}
_AVERAGES = ("average", "total")
_BY_TERMS = "the sign of each term"
_MOST_LEMMAS, _LONGEST_LEMMA = 4, 70
_quoted = partial(Reason, is_quoted=True)


def identity(statement: Statement, left: Term, right: Term) -> list[Draft]:
    """Each side is brought to its normal form, one rule at a time. The two chains are joined where they meet."""

    def towards_normal_form(side: Term) -> Draft:
        draft, writer = Draft(statement, side, []), Writer(statement)
        while (found := unfolded(draft.end, names_only=True)) and len(draft.lines) < 2:
            draft = draft.then(Line("==", *found))
        last = normal_form(replace(statement, term=side), (), writer)
        for number, words in enumerate(_RULES.values(), 1):
            form = normal_form(replace(statement, term=side), list(_RULES)[:number], writer)
            is_expansion = number == 1 and form is not None and size(form) > size(draft.end)
            if form is not None and (form is not last or is_expansion):
                draft = draft.then(Line("==", form, Reason(words)))
            last = form
        return draft

    first, second = sorted(map(towards_normal_form, (left, right)), key=lambda draft: -len(draft.lines))
    if len(first.lines) + len(second.lines) == 1 and (summed := _over_the_levels(first.first)):
        regrouped = first.lines[0]._replace(reason=Reason("adding up the outcomes that give each value"))
        first = first._replace(lines=[summed, regrouped])
    ends = [second.first, *(line.term for line in second.lines)]
    back = [Line("==", end, line.reason) for end, line in zip(ends, second.lines, strict=False)]
    if first.lines and first.end is not second.end and not back and not statement.conditions:
        return [first._replace(lines=[*first.lines[:-1], first.lines[-1]._replace(term=second.first)])]
    meeting = [] if first.end is second.end else [Line("==", second.end, Reason("by the model and the hypotheses"))]
    return [first.then(*meeting, *reversed(back))]


def _over_the_levels(mean: Term) -> Line | None:
    """The mean of a function of T that has E(Y | T) in it, as a sum over the values of T."""
    inner = [part for part in subterms(*mean.args) if part.op == "conditional"] if mean.op == "E" else []
    if len(inner) != 1 or len(mean.args) > 1:
        return None
    *quantities, statistic = inner[0].args
    t = fresh(mean, "tuv")
    level = apply("==", statistic, t)
    body = mapped(mean.args[0], {inner[0]: apply(inner[0].text, *quantities, level), statistic: t})
    # A value may be possible at other parameter values only, and then nothing can be conditioned on it.
    chance = apply("P", level)
    each = apply("each", t, apply("outcomes", statistic), apply(">", chance, ZERO), product(body, chance))
    return None if body.randoms else Line("==", apply("sum", each), _quoted("sum over the values of {}", (statistic,)))


def in_moments(statement: Statement, left: Term, right: Term) -> list[Draft]:
    """A mean over a sample of any size, in the raw moments of one draw, and then as the claim has it."""
    form = normal_form(replace(statement, term=left), _RULES, Writer(statement))
    lines = [Line("==", form, Reason("the draws are i.i.d."))] if form else []
    return [Draft(statement, left, [*lines, Line("==", right, Reason("collecting terms"))])]


class Lemma(NamedTuple):
    """A fact of a deduction that does not rest on what is supposed for the sake of a contradiction."""

    fact: Fact
    term: Term
    reason: Reason
    proof: Any


class Reading:
    """One step of the rule "inequality"."""

    def __init__(self, writer: Writer, problem: Inequality, hint: Any) -> None:
        self.writer, self.goal, self.proof = writer, problem.goal, hint["contradiction"]
        self.deduction: Deduction = problem.deduction.assuming(Fact(problem.goal.quantity, ANY_SIGN))
        for data in hint.get("symbols", []):
            self.deduction = self.deduction._replace(symbols=(*self.deduction.symbols, self.deduction.number(data)))

    def written(self, proof: Any) -> Term:
        """The quantity of a fact, in a form that shows its sign."""
        number, writer = self.deduction.number, self.writer
        match proof:
            case ["known", data]:
                return writer.shortest(number(data))
            case ["product", ["known", "-1"], ["known", data]]:
                return writer.shortest(-number(data))
            case ["product", *parts]:
                return product(*map(self.written, parts))
            case ["square", part]:
                return apply("^", self.written(part), TWO)
            case ["where", data, relation, part]:
                return product(writer.comparison(number(data), relation), self.written(part))
            case ["average", chances, given, part]:
                return writer.mean(self.written(part), as_law(map(number, chances)), list(map(number, given)))
            case ["total", [chance], part]:
                variable = writer.term(Draw(as_law([number(chance)])[0].name, 0).value)
                x = fresh(apply("entries", *writer.statement.terms), "xvw")
                body = substituted(_opened(self.written(part)), {variable: x})
                return apply("sum", apply("each", x, apply("outcomes", variable), apply("true"), body))
            case ["bound", *_]:
                return writer.term(self.deduction.fact(proof).quantity)
        raise Undecided("this fact has no form that shows its sign")

    def lemmas(self, proof: Any, deduction: Deduction) -> Iterator[Lemma]:
        if not isinstance(proof, list) or not proof or not isinstance(proof[0], str):
            return
        if proof[0] in (*_AVERAGES, "notion", "support", "monotone", "known", "ancillary"):
            with suppress(*FAILURES, Absurd):
                fact = deduction.fact(proof)
                if fact.signs != ANY_SIGN and not is_plain_number(fact.quantity):
                    yield from self._lemma(proof, fact, deduction)
                    return
        if proof[0] in (*_AVERAGES, "others"):
            deduction = deduction.assuming(*(Fact(deduction.number(x), POSITIVE) for x in proof[1]))
        for part in proof[1:] if proof[0] != "known" else ():
            yield from self.lemmas(part, deduction)

    def _lemma(self, proof: Any, fact: Fact, deduction: Deduction) -> Iterator[Lemma]:
        term, words = self.writer.shortest(fact.quantity), {"known": "by hypothesis", "ancillary": "ancillarity"}
        reason = _quoted(words.get(proof[0], "monotonicity"))
        if proof[0] == "notion":
            notion = theory_of(deduction.scope).notions[proof[1]]
            statistic, zero = self.writer.term(notion.first[0]), self.writer.term(deduction.number(proof[2]))
            is_averaged = any(part.op == "conditional" for part in subterms(zero))
            reason = {
                "complete": _quoted(is_averaged * "sufficiency, and " + "completeness of {}", (statistic,)),
                "umvue": _quoted("the UMVUE {} is uncorrelated with {}, whose mean is zero", (statistic, zero)),
            }.get(notion.kind, _quoted("{} is most powerful", (statistic,)))
        elif proof[0] == "support":
            reason = _quoted("a supporting line")
        elif proof[0] in _AVERAGES and proof[-1][0] == "support":
            reason = _quoted("Jensen's inequality")
        elif proof[0] in _AVERAGES:
            try:
                term = self.written(proof)
                reason = _quoted("a square" if proof[-1][0] == "square" else _BY_TERMS)
            except Undecided:
                possible = deduction.assuming(*(Fact(deduction.number(x), POSITIVE) for x in proof[1]))
                yield from (inner := list(self.lemmas(proof[-1], possible)))
                reason = _quoted("taking expectations" if inner else _BY_TERMS)
        term = term.args[0] if term.op == "negative" and fact.signs == RELATIONS["=="] else term
        yield Lemma(fact, term, reason, proof)

    def weighted(self, proof: Any) -> Iterator[tuple[Number, Number, Any]]:
        """The addends of the contradiction: each a plain factor, a quantity, and its proof."""
        if proof[0] == "sum":
            yield from (each for part in proof[1:] for each in self.weighted(part))
            return
        supposed = self.deduction.assuming(Fact(self.goal.quantity, ANY_SIGN - self.goal.signs))
        whole, parts = supposed.fact(proof).quantity, proof[1:] if proof[0] == "product" else ()
        others = [part for part in parts if not is_plain_number(supposed.fact(part).quantity)]
        if len(others) != 1:
            yield 1, whole, proof
            return
        scale = over(whole, supposed.fact(others[0]).quantity)
        yield from ((scale * own, quantity, part) for own, quantity, part in self.weighted(others[0]))

    def as_a_sum(self, lemmas: list[Lemma]) -> list[tuple[Number, Lemma]]:
        """The goal as a combination of the lemmas, if that is all there is to the deduction."""
        with suppress(*FAILURES, Absurd):
            by_quantity = {lemma.fact.quantity: lemma for lemma in lemmas}
            addends = [
                (own, x, (x, proof[0]) == (self.goal.quantity, "known")) for own, x, proof in self.weighted(self.proof)
            ]
            scale = -sum(own for own, _, is_goal in addends if is_goal) or 1
            found = [
                (over(own, scale), by_quantity[x]) for own, x, is_goal in addends if x in by_quantity and not is_goal
            ]
            if found and tidy(sum(own * lemma.fact.quantity for own, lemma in found) - self.goal.quantity) == 0:
                return found
        return []

    def by_convexity(self, lemma: Lemma) -> Draft | None:
        """The supporting line, whose linear part has mean zero."""
        if lemma.proof[0] != "average" or lemma.proof[-1][0] != "support":
            return None
        _, chances, given, (_, shape, *points, _) = lemma.proof
        law, given = as_law(map(self.deduction.number, chances)), list(map(self.deduction.number, given))
        possible = self.deduction.assuming(*(Fact(x.value, POSITIVE) for x in law))
        a, b = map(possible.fact, points)
        function, rate, shapes = possible._function(shape, a.signs, b.signs)
        gap = theory_of(possible.scope).calculus.mean(function(a.quantity) - function(b.quantity), law, given)
        if tidy(gap - lemma.fact.quantity) != 0:
            return None
        at_a, at_b, slope, step = map(
            self.writer.term, (function(a.quantity), function(b.quantity), rate(b.quantity), a.quantity - b.quantity)
        )
        kind, mean = (
            next(x for x in shapes if "conc" in x or "conv" in x),
            partial(self.writer.mean, law=law, given=given),
        )
        centre, declared = (
            self.writer.term(b.quantity),
            self.writer.names.get(shape[0]) if isinstance(shape, list) else None,
        )
        lead = Reason(
            f"As {'{}' if declared else 'the function'} is {kind}, it has a supporting line at {{}}, "
            "with some slope {}.",
            (*filter(None, [declared]), centre, slope),
        )
        relation, line = ">=" if "convex" in kind else "<=", apply("+", at_b, product(slope, step))
        is_random = bool(at_b.randoms) and not given
        why = "tower rule: the last term has mean zero" if is_random else "the last term has mean zero"
        lines = [
            Line(relation, mean(line), _quoted("that supporting line")),
            Line("==", mean(at_b) if is_random else at_b, _quoted(why)),
        ]
        return Draft(self.writer.statement, mean(at_a), lines, lead)


def _is_obvious(lemma: Lemma) -> bool:
    """That a probability is not negative, or that a sum of zeros is zero."""
    is_zero = lemma.fact.signs == RELATIONS["=="] and lemma.reason.template == _BY_TERMS
    return is_zero or (lemma.term.op == "P" and lemma.fact.signs == NONNEGATIVE)


def _between(chain: Draft, claim: Term) -> Draft:
    """From one side of the claim to the other, if the kernel finds each equal to an end of the chain."""
    sides = claim.args[:: 1 if claim.op[0] == chain.lines[0].relation[0] else -1]
    links = zip(sides, (chain.first, chain.end), strict=True)
    if not all(x is y or is_proved_by_kernel(replace(chain.statement, term=apply("==", x, y))) for x, y in links):
        return chain
    why = _quoted("by definition")
    return chain._replace(first=sides[0], lines=[Line("==", chain.first, why), *chain.lines, Line("==", sides[1], why)])


def _opened(term: Term) -> Term:
    """With each statistic as a function of its experiment."""
    if term.op == "let" and term.args[0].op == "arbitrary_value":
        return function_value(term.text, *term.args[0].args[1].args)
    return term if term.text or not term.randoms else term.rebuilt(map(_opened, term.args))


def _setting(writer: Writer, claim: Term, goal: Number) -> Reason | None:
    """What the definition of a notion asks to show. It names the functions that the kernel introduces."""

    def any_function(number: int, letters: tuple[str, ...], argument: Term) -> Term:
        return function_value(writer.letter(f"function {number}", letters), argument)

    match claim.op, claim.args:
        case "umvue", [rule, data]:
            zero = any_function(0, ("U", "W"), data)
            words = "Any rival with the same expectation is {}, where {} has mean zero. Its variance is greater by {}."
            return Reason(words, (apply("+", rule, zero), zero, writer.term(goal)))
        case "complete", [statistic]:
            zero = any_function(0, ("U", "W"), statistic)
            return Reason(
                "Let {} have mean zero at every parameter value. We show that {}.",
                (zero, writer.comparison(goal, "==")),
            )
        case "independent", [first, second]:
            u, v = any_function(0, ("u", "g"), first), any_function(1, ("v", "w"), second)
            return Reason("It is enough that any two functions {} and {} are uncorrelated.", (u, v))
        case "most_powerful", [test, data, *_]:
            rival = any_function(0, ("psi", "phi"), data)
            return Reason("Let {} be any test whose size is at most that of {}. Compare their powers.", (rival, test))
        case "averaging_dominates", [first, x, second, y, _]:
            mixed = Term("random", [Term("arbitrary", in_order(claim.bound), "mixture")], writer.letter("M", "MZW"))
            writer.draws["mixture 0"] = (mixed,)
            rule, group = any_function(1, ("delta", "rho"), mixed), any_function(2, ("C", "G"), mixed)
            words = (
                "Let {} be the half-and-half mixture of {} and {}, let {} be the rule that is {} or {} there, and "
                "let {} be the class of the outcomes whose likelihoods are proportional to that of {}."
            )
            return Reason(words, (mixed, x, y, rule, first, second, group, mixed))
    return None


def _passages(statement: Statement, claim: Term, question: Question, hint: Hint) -> list[Draft] | None:
    writer, problem = Writer(statement), cast("Inequality", question.problem)
    setting, reading = _setting(writer, claim, problem.goal.quantity), Reading(writer, problem, hint)
    found = reading.lemmas(reading.proof, reading.deduction)
    lemmas = list({lemma.fact.quantity: lemma for lemma in found}.values())
    if not lemmas or (claim.op == "==" and all(lemma.proof[0] == "known" for lemma in lemmas)):
        return None
    opening, goal = [Draft(statement, claim, [], setting)] if setting else [], problem.goal
    combination, is_relation = reading.as_a_sum(lemmas), claim.op in RELATIONS
    if len(combination) == 1 and (convexity := reading.by_convexity(combination[0][1])):
        return [*opening, _between(convexity, claim) if is_relation else convexity]
    sign = 1 if 1 in goal.signs else -1
    lemmas = [lemma for lemma in lemmas if lemma.proof[0] != "known"]
    ratios = (
        (over(lemma.fact.quantity, sign * goal.quantity), lemma) for lemma in lemmas if lemma.fact.signs == NONNEGATIVE
    )
    multiples = [(x, lemma) for x, lemma in ratios if isinstance(x, Formula) and x.denominator == 1]
    gap = minus(*claim.args[::sign]) if is_relation else writer.shortest(sign * goal.quantity)
    if combination and goal.signs != RELATIONS["=="]:
        parts = writer.combination((sign * own, lemma.term) for own, lemma in combination)
        reasons = list(dict.fromkeys(lemma.reason for _, lemma in combination))
        why = _quoted("; ".join(x.template for x in reasons), tuple(term for x in reasons for term in x.terms))
        relation = _RELATION_OF[frozenset(sign * each for each in goal.signs)]
        body = [Draft(statement, gap, [Line("==", parts, _quoted("expanding")), Line(relation, ZERO, why)])]
    elif multiples and is_relation and "=" in claim.op:
        weight, lemma = writer.shortest(multiples[0][0]), multiples[0][1]
        lines = [Line("<=", lemma.term, lemma.reason), Line("==", product(weight, gap), _quoted("expanding"))]
        words = "This gives the claim where {}. The other case is checked separately."
        body = [Draft(statement, ZERO, lines), Draft(statement, claim, [], Reason(words, (apply(">", weight, ZERO),)))]
    else:
        lemmas = [lemma for lemma in lemmas if not _is_obvious(lemma)]
        short = [lemma for lemma in lemmas if size(lemma.term) <= _LONGEST_LEMMA][:_MOST_LEMMAS]
        body = [Draft(statement, x.term, [Line(_RELATION_OF[x.fact.signs], ZERO, x.reason)]) for x in short]
        more = len(lemmas) - len(short)
        words = f"With {more} more such fact{'s' * (more > 1)} from the certificate, it" if more else "It"
        relation = _RELATION_OF[goal.signs]
        wanted = claim if is_relation else apply(relation, writer.shortest(goal.quantity), ZERO)
        is_reached = short and not more and body[-1].first is wanted.args[0]
        body += [] if is_reached else [Draft(statement, claim, [], Reason(words + " follows that {}.", (wanted,)))]
    return [*opening, *writer.explained(body)]


def deduced(statement: Statement, claim: Term) -> list[Draft]:
    """For one comparison or notion. The last step is the one that concludes: those before it are side conditions."""
    own = replace(statement, term=claim)
    claim = unwrapped(claim.args[0] if claim.op == "always" else claim)
    found = overheard(Certificate(own, "proved"), "inequality", partial(_passages, own, claim))
    if found and claim.op in ("dominates", "averaging_dominates"):
        gain = next((each for each in found if any(draft.lead and draft.lines for draft in each)), found[0])
        words = "By the hypotheses, the rule and its average differ with positive probability at some parameter value, "
        is_strict = any(draft.lead and "strictly" in draft.lead.template for draft in gain)
        ending = words + "and there the inequality is strict." if is_strict else "At some parameter value it is strict."
        return [*gain, Draft(statement, claim, [], Reason(ending))]
    return found[-1] if found else []
