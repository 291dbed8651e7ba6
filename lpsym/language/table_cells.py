"""One cell of a table as a term. A cell that could mean two things is refused."""

import re

from lpsym.language.expressions import Parser
from lpsym.language.names import Bound, Names
from lpsym.language.pasted_cells import BOUND
from lpsym.language.source import Misread, Passage, shortened
from lpsym.language.table_rows import Row, refuse_comma
from lpsym.language.tokens import NAME
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import Term, apply, label, numeral

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMERAL = re.compile(rf"-?(?:{_DECIMAL}(?:\s?%)?|[0-9]+/0*[1-9][0-9]*)")
_WORDS = re.compile(rf"{NAME}(?: \w+)*")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DOUBTFUL = {
    r"|NA|NaN|N/A|n/a|NULL|#[A-Z/0!?]+|[-–—.]+": "this cell has no value: fill it in, with 0 for a zero",
    rf"[0-9]+([-/.])[0-9]+\1[0-9]+(?:[ T].*)?|(?i:[0-9]+[-. ]+{_MONTH}(?:-[0-9]+)?|{_MONTH}-[0-9]+)": (
        "{} looks like a date, which is what a spreadsheet makes of a fraction: format the column as text, "
        "and type it again"
    ),
    rf"{_DECIMAL}(?:[-–]|--){_DECIMAL}": "{} may be a range or a difference: write one number, or a label in quotes",
    rf"\({_DECIMAL}\)": "{} may be a negative number: write it with a minus sign, or without parentheses",
    rf"[-−–<>=≤≥ ]*{_DECIMAL} ?[×x] ?10[-−–]?[0-9]{{1,3}}": (
        "{} may have lost a raised exponent: write it as in 2.0e-5, or with * for a product"
    ),
    rf"[-<>]?{_DECIMAL}%?\^\{{[0-9a-z,]+\}}": "{} may be a power or have a footnote: delete the mark, or the braces",
    rf"-?{_DECIMAL}%? ?(?:[(\[][-−0-9.,% ]+[)\]]|(?:±|\\pm) ?{_DECIMAL}%?)": (
        "{} holds more than one number: give each a column of its own"
    ),
}
_TRUTHS = {spelling: truth for truth in ("true", "false") for spelling in (truth, truth.upper(), truth.title())}


class CellReader:
    """It reads each distinct text once."""

    def __init__(self, scope: Names) -> None:
        self._scope = scope
        self._known: dict[str, Term] = {}

    def value(self, row: Row, position: int) -> Term:
        text = row.cells[position]
        if text not in self._known:
            self._known[text] = self._read(text, row, position)
        return self._known[text]

    def value_or_label(self, row: Row, position: int) -> Term:
        text = row.cells[position]
        if is_word(text):
            return label(text)
        return self.value(row, position)

    def _read(self, text: str, row: Row, position: int) -> Term:
        plain = text.replace("−", "-").replace("–", "-")
        if _NUMERAL.fullmatch(plain):
            try:
                return numeral("".join(plain.split()))
            except InvalidInput as error:
                raise Misread(error.message, row.place(position)) from None
        if bound := BOUND.fullmatch(text):
            raise Bound(bound[1], self._read(bound[2], row, position), row.place(position))
        if text in _TRUTHS:
            return apply(_TRUTHS[text])
        refuse_comma(text, row, position)
        for pattern, complaint in _DOUBTFUL.items():
            if re.fullmatch(pattern, text):
                raise Misread(complaint.format(shortened(text)), row.place(position))
        if row.origin != "typed" and re.fullmatch(rf"{_DECIMAL}[⁰¹²³⁴-⁹]+", text):
            raise Misread(f"{text} may be a power or have a footnote: delete the mark, or write ^", row.place(position))
        try:
            parser = Parser(Passage(text, row.start), self._scope)
            term = parser.expression()
            parser.expect("end", "the end of the cell")
        except Misread as error:
            # The cell's column costs a search along its row, so only a fault asks for it.
            column = row.place(position).column + error.place.column - 1
            message = error.message if error.cause else f"in the cell `{shortened(text)}`, {error.message}"
            raise Misread(message, row.start._replace(column=column), error.cause) from None
        if "#" in text and '"' not in text:
            raise Misread("a cell cannot hold a comment: delete it", row.place(position))
        return term


def is_numeral(text: str) -> bool:
    return bool(_NUMERAL.fullmatch(text) or BOUND.fullmatch(text))


def is_word(text: str) -> bool:
    """Whether a cell is bare words, other than a truth value or the mark of a missing one."""
    return bool(_WORDS.fullmatch(text)) and text not in (*_TRUTHS, "NA", "NaN", "NULL")
