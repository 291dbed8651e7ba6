"""A cell without the dress that LaTeX, Markdown, Word or a journal gave it. What is in doubt is left as it is."""

import re
import unicodedata
from collections.abc import Container

from lpsym.language.tokens import GREEK, is_name

DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_NUMBER = rf"{DECIMAL}(?:[eE][-+]?[0-9]+)?"
BOUND = re.compile(rf"([<>]=?)(-?{_NUMBER}%?)")
BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
UNDRESSED = re.compile(r"(?:(?:-?[0-9A-Za-z./][0-9A-Za-z./_]*+(?<![0-9][a-h])|[A-Za-z]\w*+(?: \w++)++)(?:\n|$)|\n)*+")
"""Cells, one a line, in which there is plainly nothing to remove."""

_LONGEST_DRESSED = 300
_FONTS = "text(?:bf|it|rm|sf|tt|sc|sl)?|math(?:bf|it|rm|sf)|emph|bm|boldsymbol|underline|mbox|num|makecell|thead"
_SWITCHES = "bf|it|em|rm|bfseries|itshape|boldmath|small|footnotesize|scriptsize|centering|displaystyle"
_MARKUP = {
    rf"\\(?:[hv]?phantom|cellcolor(?:\[\w+\])?|color|hspace\*?){BRACED}": "",
    rf"\\(?:tnote|footnote|tablefootnote){BRACED}|\\footnotemark(?:\[\w*\])?": "†",
    r"(?:\\textsuperscript\{|<sup>)([a-z,]+|[*†‡§]+)(?:\}|</sup>)|\$(?:\{\})?\^(?:[a-z]|\{[a-z,]+\})\$": "†",
    r"(?:\\textsuperscript\{|<sup>)([^{}<]*)(?:\}|</sup>)": r"^{\1}",
    r"\\textcolor\{[^{}]*\}": r"\\text",
    rf"\\(?:{_FONTS})\{{((?:[^{{}}]|{BRACED})*+)\}}": r"\1",
    rf"\{{\\(?:{_SWITCHES})\b((?:[^{{}}]|{BRACED})*+)\}}": r"\1",
    rf"\\(?:{_SWITCHES})\b|</?(?:b|i|em|strong|sub)>": "",
    r"(?<=[0-9])(?:\\,|[\u2009\u202f])(?=[0-9]{3}(?![0-9]))": "",
    r"\\[,;:! ]|\\q?quad\b|\\\\|<br ?/?>|&nbsp;|(?<=[\w%])~(?=\w)": " ",
    r"\\(?:hat|widehat)\{?(\\?[A-Za-z]+)\}?": r"\1_hat",
    r"(?<=\w)_\{(\w+)\}": r"_\1",
    r"\{([-+<>,=])\}": r"\1",
    r"\\([%#&_*<>])": r"\1",
}
_COMMANDS = {
    **{name: name for name in GREEK.values()},
    "le": "≤",
    "leq": "≤",
    "leqslant": "≤",
    "ge": "≥",
    "geq": "≥",
    "geqslant": "≥",
    "lt": "<",
    "gt": ">",
    "textless": "<",
    "textgreater": ">",
    "textminus": "-",
    "times": "×",
    "infty": "∞",
    "ast": "*",
    "star": "*",
    "dagger": "†",
    "dag": "†",
    "ddagger": "‡",
    "ddag": "‡",
    "S": "§",
    "P": "¶",
}
_SIGNS = str.maketrans(
    dict.fromkeys("−–‐‑‒－⁻", "-") | dict.fromkeys("≤≦⩽", "<=") | dict.fromkeys("≥≧⩾", ">=")
    | {"＜": "<", "＞": ">", "％": "%"}
)  # fmt: skip
_MARKS = "*∗⁎†‡§¶‖ᵃᵇᶜᵈᵉᶠᵍʰ"
_MARKED = re.compile(rf"(.*?[\w%)}}])(?:\s?(?:\^\{{[{_MARKS}, ]++\}}|\^?[{_MARKS}]))++")
_LETTERED = re.compile(r"([^A-Za-z]*\.[0-9]+(?:[eE][-+]?[0-9]+)?%?)(?:\^\{([a-h](?:,[a-h])*)\}|\^([a-h])|([a-d]))")
_EXPONENT = r"\^\{\s*([-+]?[0-9]+)\s*\}|\^\(([-+]?[0-9]+)\)|\^([-+]?[0-9]+)|(-?[⁰¹²³⁴-⁹]+)"
_PRINTED = re.compile(
    rf"(?:(?P<relation>[<>]=?)\s?)?(?P<sign>--|[-+]|)\s?"
    rf"(?:(?:(?P<digits>{DECIMAL})\s?(?:[×x*·⋅]|\\cdot)\s?)?10(?:{_EXPONENT})|(?P<number>{_NUMBER})\s?(?P<percent>%?))"
)


def plain(cell: str, names: Container[str] = ()) -> str:
    """A letter after a decimal marks a footnote, unless it is one of the `names`."""
    if UNDRESSED.fullmatch(cell) or len(cell) > _LONGEST_DRESSED or '"' in cell or "“" in cell:
        return cell
    text = without_markup(cell)
    number = marked[1] if (marked := _MARKED.fullmatch(text)) else text
    lettered = _LETTERED.fullmatch(number)
    if lettered and not any(x in names for x in (lettered[2] or lettered[3] or lettered[4]).split(",")):
        number = lettered[1]
    if fraction := re.fullmatch(r"(-?)\\[dt]?frac\{([0-9]+)\}\{([0-9]+)\}", number):
        return "{}{}/{}".format(*fraction.groups())
    return _printed_number(number) or text


def without_markup(cell: str) -> str:
    for _ in range(4):
        before = cell
        for pattern, replacement in _MARKUP.items():
            cell = re.sub(pattern, replacement, cell)
        if cell == before:
            break
    cell = re.sub(r"\\([A-Za-z]+)(?:\{\})?", lambda found: _COMMANDS.get(found[1], found[0]), cell)
    cell = " ".join(re.sub(r"\$|\\[()]", "", cell).replace("&lt;", "<").replace("&gt;", ">").split())
    emphasised = re.fullmatch(r"(\*{1,3}|_{1,2}|`)([^*_`](?:.*[^*_`])?)\1([*†‡]*|\^.*)", cell)
    return emphasised[2] + emphasised[3] if emphasised else cell


def _printed_number(text: str) -> str | None:
    """As a numeral with the same last digit, after its relation if it is a bound."""
    if not (found := _PRINTED.fullmatch(text.translate(_SIGNS))):
        return None
    start = (found["relation"] or "") + "-" * found["sign"].startswith("-")
    if found["number"]:
        return start + found["number"] + found["percent"]
    exponent = unicodedata.normalize("NFKC", next(filter(None, found.groups()[3:7])))
    # The 1 of a bare 10^2 may be a footnote's, and -10^-2 is a formula already.
    if not (found["digits"] or found["relation"] or exponent.startswith("-")):
        return None
    return f"{start}{found['digits'] or 1}e{exponent}"


def column_name(heading: str) -> str:
    """`p-value` is p_value, `Power (%)` is Power_percent, and `# of events` is events."""
    if is_name(heading):
        return heading
    words = re.sub(rf"\^\{{[a-h]\}}$|[{_MARKS}]+$|^#\s*(?:of\s+)?(?=[^\W\d])", "", heading)
    name = "_".join(re.findall(r"\w+", words.replace("%", " percent ").replace("#", " number ")))
    return name if is_name(name) else heading
