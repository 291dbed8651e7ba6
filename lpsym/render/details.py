"""The lines under a verdict: the value, or where a claim fails and by how much."""

from collections.abc import Iterator

from lpsym.document import Finding
from lpsym.render.decimals import (
    DIGITS,
    decimal_text,
    digits_to_tell_apart,
    in_short,
    is_long,
    loose_ends,
    right_digits,
)
from lpsym.render.verdicts import computed_sides, parted_witness, reach, unprintable
from lpsym.results import Quantity, Result
from lpsym.statements.notation import SUM, text_of
from lpsym.statements.statement import declaration_text

_LONGEST_EXACT = 60


def abridged(text: str, width: int | None) -> str:
    if width is None or len(text) <= width:
        return text
    return f"{text[: width * 2 // 3]} ... {text[-(width // 4) :]}"


class Details:
    def __init__(self, width: int | None) -> None:
        """`width` is the most that a value may take, if there is a limit."""
        self._width = width
        self.has_abridged = False

    def lines(self, finding: Finding, result: Result) -> Iterator[str]:
        try:
            yield from self._lines(finding, result)
        except Exception as error:
            yield unprintable(error)

    def _lines(self, finding: Finding, result: Result) -> Iterator[str]:
        if result.verdict == "shown" and result.value:
            yield self._equation("", result.value)
        if result.verdict == "refuted":
            yield from self._refutation(result)
        if result.reason:
            step = f"step {result.step}: " if result.step and result.verdict == "undecided" else ""
            yield step + self._short(result.reason, 6)
        # A proof that was expected needs no account, unless all is asked for.
        if self._width is None or not (finding.ok and result.verdict == "proved"):
            yield from self._explanations(result)
        else:
            yield from (self._short(each.sentence, 6) for each in result.explanations if each.kind == "example")
        if result.principles and result.verdict == "proved":
            yield f"by {', '.join(result.principles)}"
        for axiom in result.statement.axioms if result.certificate else ():
            yield self._short(f"under the {declaration_text(axiom)}", 4)
        if result.scope and (self._width is None or (covered := reach(result.statement)).is_open or covered.constants):
            yield f"for {self._short(result.scope, 4)}"

    def _explanations(self, result: Result) -> Iterator[str]:
        shown = f"{result.value} " if result.verdict == "shown" else None
        for sentence in dict.fromkeys(each.sentence for each in result.explanations if each.sentence != result.reason):
            is_about_it = shown and sentence.startswith(shown)
            yield self._short(f"it {sentence.removeprefix(shown or '')}" if is_about_it else sentence, 4)

    def _refutation(self, result: Result) -> Iterator[str]:
        # A rule or a prior is long, and is given once if a sentence is about to give it.
        sentences = " ".join(each.sentence for each in result.explanations)
        witness = {key: x for key, x in result.witness.items() if x.op != "lookup" or str(x) not in sentences}
        witness = {key: x for key, x in witness.items() if all(key != each.text for each in result.particular)}
        plain, first, second = (
            ", ".join(f"{name} = {self._short(str(value))}" for name, value in part.items())
            for part in parted_witness(witness)
        )
        where = f" at {plain}" if plain else ""
        if first:
            where += f"{',' if plain else ''} between {first} and {second}"
        if result.particular:
            yield (f"step {result.step} " if result.step else "") + f"fails{where}{',' * bool(where)} with"
            yield from (f"    {declaration_text(each)}" for each in result.particular)
        elif result.step or where:
            yield (f"step {result.step} " if result.step else "") + f"fails{where}"
        comparison, sides = result.comparison, result.sides
        if not comparison or not sides:
            return
        if comparison is not result.statement.term:
            yield f"false{' there' * bool(where)}: {self._short(str(comparison))}"
        digits = digits_to_tell_apart(*sides)
        for term, quantity in computed_sides(result):
            yield self._equation(self._short(text_of(term, SUM)), quantity, digits)
        if comparison.op == "~=" and (right := right_digits(sides[0], comparison.args[1].text)):
            yield f"the right digits are {self._short(right)}, not {self._short(comparison.args[1].text)}"

    def _equation(self, name: str, quantity: Quantity, digits: int = DIGITS) -> str:
        exact, decimal = self._short(str(quantity)), decimal_text(quantity, digits)
        if rounded := quantity.exact and in_short(quantity.exact):
            decimal = f"~= {self._short(str(rounded))}"
        if decimal and (rounded or is_long(quantity)):
            is_whole = self._width is None or len(str(quantity)) <= _LONGEST_EXACT
            self.has_abridged |= not is_whole
            parts: list[str | None] = [name, decimal + f", exactly {quantity}" * is_whole]
        elif quantity.exact is not None:
            # The two ends of a long formula say nothing, though those of a long whole number do.
            is_cut = decimal and exact != str(quantity) and quantity.exact.op != "number"
            parts = [name, None if exact == name or is_cut else f"= {exact}", decimal]
        elif self._width is not None and (ends := loose_ends(quantity, digits)):
            parts = [name, "in [{}, {}]".format(*ends)]
        else:
            parts = [name, f"in {exact}" if self._width is None or not decimal else None, decimal]
        return " ".join(filter(None, parts))

    def _short(self, text: str, lines: int = 1) -> str:
        short = abridged(text, self._width and self._width * lines)
        self.has_abridged |= short != text
        return short
