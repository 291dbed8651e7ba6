"""A report's section on one result: its verdict and scope, its statement, and how it is proved or where it fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lpsym.engine.evaluation.scope import conjuncts
from lpsym.render import evidence, models
from lpsym.render.decimals import (
    DIGITS,
    decimal_text,
    digits_to_tell_apart,
    in_short,
    is_long,
    loose_ends,
    right_digits,
)
from lpsym.render.explanations import explained, lookup_table, which_case
from lpsym.render.formulas import WIDE, fenced, listed, name, number, width, words
from lpsym.render.layout import Block, Chain, Display, Inline, Line, Math, Paragraph, Styled, Text
from lpsym.render.mathematics import INLINE, STATED, WORKED, Notation
from lpsym.render.symbols import RELATION_SIGNS
from lpsym.render.verdicts import Reach, by_domain, computed_sides, parted_witness, reach
from lpsym.results import Derivation, Explanation, Quantity, Reason, Result
from lpsym.statements.notation import NOT, SUM
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, subterms

_TOLD_BY_A_THEOREM = ("sufficient", "minimal_sufficient", "complete", "umvue", "principle")
_MOST_EXPLANATIONS = 3
_LONGEST_IN_TEXT = 44


def section(result: Result, derivations: Sequence[Derivation] = (), lead: Text = ()) -> Iterator[Block]:
    """`lead` names the result."""
    statement = result.statement
    yield Paragraph((*lead, *verdict_line(result, is_stated=True)), "claim")
    if result.verdict == "shown":
        yield from _shown(result, derivations)
    elif statement.term.op != "derivation":
        yield from stated(statement)
    elif statement.where:
        ending = " holds." if [term.op for term in statement.where] == ["let"] else "."
        yield Paragraph(("Suppose that ", Math(listed([INLINE.of(term) for term in statement.where])), ending), "lead")
    yield from argument(result, () if result.verdict == "shown" else derivations)


def stated(statement: Statement, notation: Notation = STATED) -> Iterator[Display]:
    """A long conjunction has a line for each part."""
    term, conditions = statement.term, listed([notation.of(each) for each in statement.where])
    lines = [notation.of(term)]
    if term.op == "and" and width(lines[0]) > 1.2 * WIDE and len(term.args) <= notation.most:
        lines = [(r"\text{and}\quad " if n else "") + notation.of(part, NOT) for n, part in enumerate(term.args)]
    if conditions and (lines[1:] or width(lines[0] + conditions) > WIDE):
        lines.append("")
    gap = r"\quad \allowbreak " if lines[-1] else ""
    if conditions:
        lines[-1] += rf"{gap}\text{{where}}\ {conditions}"
    return map(Display, lines)


def verdict_line(result: Result, *, is_stated: bool = False) -> Text:
    parts: list[Inline] = [Styled("strong", "Computed" if result.verdict == "shown" else result.verdict.capitalize())]
    if result.verdict == "proved":
        covered = reach(result.statement)
        # The claim's own conditions stand beside its statement.
        shared = (
            tuple(x for x in covered.conditions if x not in conjuncts(result.statement.where))
            if is_stated
            else covered.conditions
        )
        parts += scope(covered._replace(conditions=shared))
    if result.principles:
        parts.append(", by " + in_words([evidence.principle_name(each) for each in result.principles]))
    return (*parts, *assuming(result.statement), ".", *checked_by([result]))


def checked_by(results: Iterable[Result]) -> Text:
    """A sentence, if there is a proof or a refutation among the results."""
    labels = {result.checked_by for result in results} - {None}
    if len(labels) > 1:
        return (" Checked in part by the kernel, and in part by the engine.",)
    return tuple(f" Checked by the {label}." for label in labels)


def assuming(statement: Statement) -> Iterator[Inline]:
    for position, citation in enumerate(statement.citations):
        yield from (" and " if position else ", assuming ", Styled("code", citation.text))


def in_words(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def scope(covered: Reach) -> Iterator[Inline]:
    what = covered.experiments * (covered.is_open or not covered.constants)
    if not (what or covered.unknowns):
        return
    yield " for "
    if covered.objects:
        yield from ("every choice of ", Math(listed([INLINE.of(each) for each in covered.objects])))
    yield what * (not covered.objects) + ((" and " if what else "") + "all ") * bool(covered.unknowns)
    for position, (names, domain) in enumerate(groups := by_domain(covered.unknowns)):
        if position:
            yield " and " if position == len(groups) - 1 else ", "
        yield Math(rf"{listed([INLINE.of(name) for name in names])} \in {INLINE.of(domain)}")
    for position, condition in enumerate(covered.conditions):
        yield from (" and " if position else ", where ", Math(INLINE.of(condition, NOT)))


def argument(result: Result, derivations: Sequence[Derivation]) -> Iterator[Block]:
    """Everything after the statement."""
    statement = result.statement
    if result.verdict == "proved" and (found := evidence.proof(statement, result.explanations)):
        blocks, steps = found
        if statement.term.op == "derivation":
            yield Display(STATED.of(apply("same_evidence", *evidence.ends(steps))))
        yield from led_by("Proof.", blocks)
        if len(steps.reasons) > 1:
            yield chain(steps)
        return
    has_words = any(each.lead for each in derivations) and result.verdict == "proved"
    told = [each for each in _worth_telling(result) if not (has_words and each[0].kind in _TOLD_BY_A_THEOREM)]
    if statement.term.op == "derivation":
        yield from (*chains(derivations), *_failing_step(result), *refutation(result))
    elif result.verdict == "refuted":
        yield from refutation(result)
        if any(len(each.reasons) > 1 for each in derivations):
            yield from led_by("Working.", list(chains(derivations)))
    elif _only_repeats(result, derivations) and (told or result.checked_by != "kernel"):
        if not told:
            yield Paragraph((Styled("emphasis", "Method:"), " ", *_words(derivations[0].reasons[0]), "."))
    elif derivations:
        blocks = list(chains(derivations))
        yield from blocks if statement.settings else led_by("Proof.", blocks)
    for explanation, is_one_of_several in told:
        if explanation.kind == "example" and result.particular:
            yield from _example(result)
            continue
        case = () if result.verdict == "refuted" else which_case(explanation, statement, result.explanations)
        yield from explained(explanation, result, case or (Styled("emphasis", "In one case:"), " ") * is_one_of_several)
    if result.reason and result.reason not in [each.sentence for each, _ in told]:
        yield Paragraph((f"Reason: {result.reason}.",))


def _only_repeats(result: Result, derivations: Sequence[Derivation]) -> bool:
    return [(each.steps, each.lead) for each in derivations] == [((result.statement.term,), None)]


def _example(result: Result) -> Iterator[Block]:
    formulas = [models.definition(each, INLINE) for each in result.particular]
    formulas = [fenced(formula) if r"\text{otherwise}" in formula else formula for formula in formulas]
    if all(
        len(formula) < _LONGEST_IN_TEXT * 10 and each.args[0].op != "table"
        for formula, each in zip(formulas, result.particular, strict=True)
    ):
        yield Paragraph(("The hypotheses can be met, by ", *models.in_a_sentence(formulas)), "remark")
        return
    yield Paragraph(("The hypotheses can be met, as this example shows.",), "lead")
    yield from models.model(result.particular)


def _worth_telling(result: Result) -> list[tuple[Explanation, bool]]:
    """Each with whether it stands for several. A finding of one kind comes once for each part of the claim."""
    is_derivation, parts = result.statement.term.op == "derivation", len(conjuncts([result.statement.term]))
    kinds: dict[str, list[Explanation]] = {}
    for each in result.explanations:
        if each.kind != "step" and not (is_derivation and each.kind == "chain"):
            kinds.setdefault(each.kind, []).append(each)
    told: list[tuple[Explanation, bool]] = []
    for alike in kinds.values():
        if len(alike) <= parts or (alike[0].kind == "principle" and len({x.sentence for x in alike}) <= 2):
            told += [(each, False) for each in alike]
        else:
            told.append((alike[-1] if result.verdict == "refuted" else max(alike, key=_generality), True))
    if result.verdict == "refuted":
        return told[-_MOST_EXPLANATIONS:]
    # Two that each stand for several might be about different cases.
    samples = [each for each in told if each[1]]
    return [each for each in told if each not in samples[1:]][:_MOST_EXPLANATIONS]


def _generality(explanation: Explanation) -> tuple[int, int]:
    return len(explanation.facts), sum(len(fact.reads) for fact in explanation.facts.values())


def _failing_step(result: Result) -> Iterator[Block]:
    if result.step:
        fate = "fails" if result.verdict == "refuted" else "is not settled"
        yield Paragraph((f"Step {result.step} {fate}:",), "lead")
        step = result.statement.term.args[result.step - 1]
        by = words(f"by {evidence.principle_name(step.text)}") if step.op == "evidence_step" else ""
        by = words(f"by {step.text.replace('_', ' ')}") if step.op == "by" else by
        yield Display(STATED.of(step) + (rf"\quad \allowbreak {by}" if by else ""))


def led_by(heading: str, blocks: Sequence[Block]) -> list[Block]:
    word = (Styled("emphasis", heading),)
    if blocks and isinstance(first := blocks[0], Paragraph):
        return [Paragraph((*word, " ", *first.text), first.role), *blocks[1:]]
    return [Paragraph(word, "lead"), *blocks]


def chains(derivations: Sequence[Derivation]) -> Iterator[Block]:
    settings: tuple[tuple[Term, Term], ...] = ()
    for derivation in derivations:
        if derivation.statement.settings not in ((), settings):
            yield Paragraph(("At ", Math(INLINE.settings(derivation.statement.settings)), ":"), "lead")
        settings = derivation.statement.settings
        if derivation.lead:
            yield from _sentence(derivation.lead, is_lead=bool(derivation.steps))
        if derivation.steps:
            yield chain(derivation)


def _sentence(reason: Reason, *, is_lead: bool) -> Iterator[Block]:
    """A formula that is too long for a line of text is displayed, with the mark that follows it."""
    first, *rest = reason.template.split("{}")
    text: list[Inline] = [first]
    for term, after in zip(reason.terms, rest, strict=True):
        if width(formula := INLINE.of(term)) <= _LONGEST_IN_TEXT:
            text += [Math(formula), after]
            continue
        mark = after[:1] * (after[:1] in ".,")
        yield from (Paragraph(tuple(text), "lead"), Display(STATED.of(term) + mark))
        text = [after.removeprefix(mark).lstrip()]
    if any(text):
        yield Paragraph(tuple(text), "lead" if is_lead else "prose")


def chain(derivation: Derivation) -> Chain:
    steps, notation = derivation.statement.term.args, replace(WORKED, understood=derivation.statement.settings)
    lines = (
        Line(f"{RELATION_SIGNS[step.op]} {notation.number(step.args[1], SUM)}", _reason(step, reason))
        for step, reason in zip(steps, derivation.reasons, strict=True)
    )
    is_quoted = any(reason.is_quoted for reason in derivation.reasons)
    return Chain(notation.number(steps[0].args[0], SUM), tuple(lines), derivation.statement, is_quoted)


def _reason(step: Term, reason: Reason) -> Text:
    if step.op == "evidence_step":
        return (evidence.principle_name(step.text),)
    return _words(reason)


def _words(reason: Reason) -> Text:
    first, *rest = reason.template.split("{}")
    return (
        first,
        *(part for term, after in zip(reason.terms, rest, strict=True) for part in (Math(INLINE.of(term)), after)),
    )


def _shown(result: Result, derivations: Sequence[Derivation]) -> Iterator[Block]:
    term, value = result.statement.term, result.value
    worked = [each for each in derivations if len(each.reasons) > 1]
    if result.statement.where and not (
        worked and worked[0].statement.settings and not reach(result.statement).unknowns
    ):
        yield Paragraph(("Where ", Math(listed([INLINE.of(each) for each in result.statement.where])), ","), "lead")
    yield from chains(worked)
    if value and value.exact and value.exact.op == "lookup":
        yield Display(STATED.of(term))
        if not any(value.exact in each.facts.values() for each in result.explanations[:_MOST_EXPLANATIONS]):
            yield from lookup_table(("outcome",), ("value",), value.exact)
    elif value and not (len(worked) == 1 and str(worked[0].statement.term.args[-1].args[1]) == str(value)):
        yield Display(equation(term, value))
    elif value and (decimal := in_decimals(value)):
        yield Paragraph(("In decimals, the value is ", Math(decimal.removeprefix("= ")), "."))


def equation(term: Term, quantity: Quantity, digits: int = DIGITS) -> str:
    left, decimal = STATED.number(term, SUM), in_decimals(quantity, digits)
    if enclosure := as_interval(quantity, digits):
        return f"{left} {enclosure}"
    if rounded := quantity.exact and in_short(quantity.exact):
        return rf"{left} \approx {WORKED.of(rounded, SUM)}"
    if decimal and is_long(quantity):
        return f"{left} {decimal}"
    exact = WORKED.of(quantity.exact, SUM) if quantity.exact and str(quantity.exact) != str(term) else None
    if exact and decimal and quantity.exact and quantity.exact.op != "number":
        is_implicit = any(part.op == "root" for part in subterms(quantity.exact))
        exact = None if width(exact) > WIDE * (1 if is_implicit else 2) else exact
    return " ".join(filter(None, (left, exact and f"= {exact}", decimal)))


def as_interval(quantity: Quantity, digits: int = DIGITS) -> str | None:
    """With its relation, if it is known only by bounds that do not give that many digits."""
    ends = loose_ends(quantity, digits) if quantity.exact is None else None
    return rf"\in [{listed([number(end) for end in ends])}]" if ends else None


def in_decimals(quantity: Quantity, digits: int = DIGITS) -> str | None:
    """With its relation."""
    relation, _, numeral = (decimal_text(quantity, digits) or "").partition(" ")
    return f"{RELATION_SIGNS.get(relation, relation)} {number(numeral)}" if numeral else None


def refutation(result: Result) -> Iterator[Block]:
    """The witness, less what an explanation is about to say of it, and the corrected value."""

    if result.verdict == "refuted" and result.particular:
        yield from led_by("Counterexample.", list(models.model(result.particular)))

    def is_told(key: str, value: Term) -> bool:
        if any(key == each.text for each in result.particular):
            return True
        own = (each for each in result.explanations if each.facts.get(key) is value and each.kind != "extremum")
        return any(f"{{{key}}}" in each.template or value.op == "lookup" for each in own)

    plain, first, second = (
        Math(listed([f"{words(key) if ' ' in key else name(key)} = {INLINE.of(x)}" for key, x in part.items()]))
        for part in parted_witness({key: x for key, x in result.witness.items() if not is_told(key, x)})
    )
    where: Text = ("It fails at ", plain) if plain.formula else ()
    if first.formula:
        where += ((". " if where else "") + "Compare ", first, " with ", second)
    comparison, sides = result.comparison, result.sides
    if not (comparison and sides):
        if where:
            yield Paragraph((*where, "."))
        return
    yield Paragraph((*where, ", where") if where else ("In fact",), "lead")
    values = [equation(term, side, digits_to_tell_apart(*sides)) for term, side in computed_sides(result)]
    yield from map(Display, values or [r"\text{not}\ " + STATED.of(comparison, SUM)])
    if comparison.op == "~=" and (right := right_digits(sides[0], comparison.args[1].text)):
        yield Paragraph(
            ("The right digits are ", Math(number(right)), ", not ", Math(STATED.of(comparison.args[1])), ".")
        )
