"""The lines under a verdict: the value, or where a claim fails and by how much."""

from collections.abc import Iterator

from lpsym.document import Finding
from lpsym.model.notation import SUM, text_of
from lpsym.render.decimals import DIGITS, decimal_text, digits_to_tell_apart, right_digits
from lpsym.results import Quantity, Result

_OBVIOUS_SCOPE = "this experiment"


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
        if result.verdict == "shown" and result.value:
            yield self._equation("", result.value)
        if result.verdict == "refuted":
            yield from self._refutation(result)
        if result.reason:
            step = f"step {result.step}: " if result.step and result.verdict == "undecided" else ""
            yield step + self._short(result.reason, 6)
        for sentence in dict.fromkeys(explanation.sentence for explanation in result.explanations):
            if sentence != result.reason and self._informs(finding, result):
                yield self._short(sentence, 4)
        if result.principles and result.verdict == "proved":
            yield f"by {', '.join(result.principles)}"
        if result.scope and (self._width is None or result.scope != _OBVIOUS_SCOPE):
            yield f"for {self._short(result.scope, 4)}"

    def _informs(self, finding: Finding, result: Result) -> bool:
        """A proof that was expected needs no account, unless all is asked for."""
        return self._width is None or not (finding.ok and result.verdict == "proved")

    def _refutation(self, result: Result) -> Iterator[str]:
        where = ", ".join(f"{name} = {self._short(str(value))}" for name, value in result.witness.items())
        subject = f"step {result.step} " if result.step else ""
        if subject or where:
            yield f"{subject}fails" + f" at {where}" * bool(where)
        comparison, sides = result.comparison, result.sides
        if not comparison or not sides:
            return
        if comparison is not result.statement.term:
            yield (
                f"false there: {self._short(str(comparison))}" if where else f"false: {self._short(str(comparison))}"
            )
        digits = digits_to_tell_apart(*sides)
        for term, quantity in zip(comparison.args, sides, strict=False):
            name = text_of(term, SUM)
            if term.op != "number" or "/" in name:
                yield self._equation(self._short(name), quantity, digits)
        if comparison.op == "~=" and (right := right_digits(sides[0], comparison.args[1].text)):
            yield f"the right digits are {self._short(right)}, not {self._short(comparison.args[1].text)}"

    def _equation(self, name: str, quantity: Quantity, digits: int = DIGITS) -> str:
        exact, decimal = self._short(str(quantity)), decimal_text(quantity, digits)
        if quantity.exact is None:
            parts = [name, f"in {exact}" if self._width is None or not decimal else None, decimal]
        else:
            parts = [name, f"= {exact}" if exact != name else None, decimal]
        return " ".join(filter(None, parts))

    def _short(self, text: str, lines: int = 1) -> str:
        short = abridged(text, self._width and self._width * lines)
        self.has_abridged |= short != text
        return short
