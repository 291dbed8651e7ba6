"""The pieces of a formula.

A formula is a string in the part of LaTeX that pdflatex, MathJax and latex2mathml all read. Characters outside ASCII
stand only inside \\text. A line can break anywhere outside braces, so whatever goes inside them is kept narrow.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from functools import lru_cache

from lpsym.render.typography import GREEK, MATHEMATICAL_ACCENTS, printable

NARROW = 32
"""The widest part that cannot break, in digits. It fits a column of a two-column paper."""
WIDE = 62
"""The widest fraction. One that is not narrow is a \\dfrac, which LaTeX turns into a slash where it does not fit."""
BREAK = r"\allowbreak "
OWN_SYMBOLS: ContextVar[Mapping[str, str]] = ContextVar("symbols")
"""The formulas that a user has chosen for names."""

_SIGNS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"}, "\\": r"\backslash ", "^": r"{\wedge}", "~": r"{\sim}",
    "<": "{ < }", ">": "{ > }", "|": r"\vert ", "`": r"\text{‘}", '"': r"\text{”}", "*": r"{\ast}",
    "[": r"\lbrack ", "]": r"\rbrack ",
}  # fmt: skip
_LONGEST_NAME = 120
_LONGEST_NUMERAL = 24
_LETTER = re.compile(
    f"({'|'.join(GREEK)}|[A-Za-z])([{''.join(MATHEMATICAL_ACCENTS)}]?)(_?[0-9]{{1,4}}|_[A-Za-z]{{1,8}}|)"
)
_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|.", re.DOTALL)
_WEIGHTLESS = {
    r"\text", r"\mathit", r"\mathrm", r"\mathbf", r"\mathbb", r"\operatorname", r"\left", r"\right", r"\bigl", r"\bigr",
    r"\Bigl", r"\Bigr", r"\allowbreak", r"\bar", r"\hat", r"\tilde", r"\textstyle", "^", "_",
}  # fmt: skip
_SPACED = {
    *"+-=<>&", r"\le", r"\ge", r"\ne", r"\in", r"\approx", r"\sim", r"\sum", r"\prod", r"\cdots", r"\ldots", r"\mapsto",
}  # fmt: skip
_OPENING_RUN, _CLOSING_RUN = re.compile(r"^(\\[bB]igl[(\[]){4}"), re.compile(r"(\\[bB]igr[)\]]\}?){4}$")
_TALL = re.compile(r"\\(d?frac|binom|sum_|prod|int|begin)")


@lru_cache(maxsize=4096)
def width(formula: str) -> float:
    """A generous estimate, in digits."""
    groups: list[list[float]] = [[]]
    stacked: list[tuple[int, int]] = []
    for token in _TOKEN.findall(formula):
        if token == "{":
            groups.append([])
        elif token == "}" and len(groups) > 1:
            inner = sum(groups.pop())
            groups[-1].append(inner)
            if stacked and stacked[-1] == (len(groups), len(groups[-1]) - 2):
                stacked.pop()
                groups[-1][-2:] = [max(groups[-1][-2:]) + 1]
        elif token in (r"\frac", r"\dfrac", r"\binom"):
            stacked.append((len(groups), len(groups[-1])))
        elif token not in _WEIGHTLESS:
            groups[-1].append(_token_width(token))
    return sum(map(sum, groups))


def _token_width(token: str) -> float:
    if token in _SPACED:
        return 2.4
    if len(token) > 1:
        return 1.5
    if not token.isascii():
        return 1.5 if ord(token) < 0x400 or token in "“”‘’…" else 9
    return (
        0.1
        if token == " "
        else 0.8
        if token in "()[],."
        else 2
        if token in "MW"
        else 1.6
        if token.isupper() or token in "mw@"
        else 1
    )


def is_narrow(formula: str) -> bool:
    return len(formula) < 20 * NARROW and width(formula) <= NARROW


def words(text: str, font: str = "text") -> str:
    """Text inside a formula. `font` is for runs of ASCII letters and digits."""
    text = shortened(unicodedata.normalize("NFC", printable(text)))
    signs = re.escape("".join(_SIGNS))
    pieces = [
        _SIGNS.get(run)
        or (r"\ " if run == " " else rf"\{font if run.isascii() and run.isalnum() else 'text'}{{{run}}}")
        for run in re.findall(
            rf"[a-z][a-z ]{{0,20}}[a-z](?![^\W_])|[{signs} ]|(?:(?![{signs}])[!-~\u00a1-\u03ff]){{1,14}}|.", text
        )
    ]
    return ("" if is_narrow("".join(pieces)) else BREAK).join(pieces)


def name(text: str) -> str:
    """The user's symbol, if there is one. Any other name gets a prime where it would look like such a symbol."""
    own, usual = OWN_SYMBOLS.get({}), _usual_name(text)
    is_taken = any(re.sub("[{} ]", "", usual) == re.sub("[{} ]", "", symbol) for symbol in own.values())
    return own.get(text) or (f"{{{usual}}}^{{\\prime }}" if is_taken else usual)


def _usual_name(text: str) -> str:
    """theta1 is θ with a subscript. A longer name is an upright word, so that it does not read as a product."""
    found = _LETTER.fullmatch(unicodedata.normalize("NFD", text))
    if found is None:
        return words(text, "mathrm")
    stem, accent, suffix = found[1], MATHEMATICAL_ACCENTS.get(found[2]), found[3].removeprefix("_")
    letter = rf"\{stem} " if stem in GREEK else stem
    if not accent and suffix in MATHEMATICAL_ACCENTS.values():
        accent, suffix = suffix, ""
    if len(suffix) > 1 and suffix.isalpha():
        suffix = rf"\{suffix}" if suffix in GREEK else rf"\mathrm{{{suffix}}}"
    return (rf"\{accent}{{{letter}}}" if accent else letter) + (f"_{{{suffix}}}" if suffix else "")


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 20]}…{text[-19:]}"


def number(text: str, *, flat: bool = False) -> str:
    """A numeral as it was typed. `flat` writes a fraction with a slash."""
    if text.startswith("-"):
        return "-" + number(text[1:], flat=flat)
    if "/" in text:
        top, bottom = map(number, text.split("/"))
        return f"{top}/{BREAK * (len(text) > 20)}{bottom}" if flat else rf"\frac{{{top}}}{{{bottom}}}"
    if text.endswith("%"):
        return number(text[:-1]) + r"\%"
    digits, _, exponent = text.lower().partition("e")
    if exponent:
        power = f"10^{{{'-' * exponent.startswith('-')}{number(exponent.lstrip('+-0') or '0')}}}"
        return power if digits == "1" else rf"{number(digits)} \times {power}"
    if len(digits) <= _LONGEST_NUMERAL:
        return digits
    if "." in digits and len(digits) <= _LONGEST_NAME:
        return BREAK.join(re.findall(".{1,12}", digits))
    if "." in digits:
        whole, decimals = digits.split(".")
        return f"{number(whole)}.{BREAK}{decimals[:12]}" + (r"\ldots " if len(decimals) > 12 else "")
    return rf"{digits[:6]}{{\ldots}}{digits[-3:]}_{{\text{{({len(digits)} digits)}}}}"


def fenced(formula: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(formula):
        left, right = (r"\left", r"\right") if is_narrow(formula) else (r"\Bigl", r"\Bigr")
    else:
        left, right = (r"\bigl", r"\bigr") if opening == "(" and "(" in formula else ("", "")
    before, after = (BREAK * bool(run.search(formula)) for run in (_OPENING_RUN, _CLOSING_RUN))
    return f"{left}{opening}{before}{formula}{after}{right}{closing}"


def tidied(formula: str) -> str:
    """Without the space that follows each command, where it is not needed."""
    return re.sub(r"(\\[A-Za-z]+) (?=[ {}^_(),/\]]|$)", r"\1", formula)


def held(part: str) -> str:
    """A part of a wide formula, kept on one line if it is narrow."""
    return f"{{{part}}}" if re.search(r"[-+=<>]|\\[lgn]e|\\cdot ", part) and is_narrow(part) else part


def listed(parts: Sequence[str]) -> str:
    return (", " + BREAK * (not is_narrow(", ".join(parts)))).join(parts)


def scripted(base: str, mark: str, script: str) -> str:
    """With a subscript or a superscript, which comes down to the line if it is wide."""
    if is_narrow(script):
        return f"{base}{mark}{{{script}}}"
    return rf"{base} \uparrow {fenced(script)}" if mark == "^" else base + BREAK + fenced(script, "[", "]")
