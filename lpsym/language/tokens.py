"""The words and signs of a statement, as typed or pasted."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from lpsym.statements import limits

KEYWORDS = frozenset({"and", "or", "not", "in", "if", "then", "else", "for", "where", "by", "using"})
STATEMENTS = (
    "title", "note", "parameter", "constant", "assume", "let", "claim", "refute", "show", "derive", "cite",
    "plot", "function", "statistic", "outcome", "principle", "section", "caption", "use", "typeset",
)  # fmt: skip
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")

_SPELLED = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau "
    "upsilon phi chi psi omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _SPELLED.split(), strict=True))
GREEK |= {letter.upper(): name.capitalize() for letter, name in GREEK.items()} | {"ς": "sigma"}
_SPELL = str.maketrans(GREEK)
_PASTED = {
    "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "≈": "~=", "−": "-", "–": "-", "×": "*", "·": "*",
    "⋅": "*", "∗": "*", "÷": "/", "**": "^", "∼": "~", "∈": "in", "∉": "not in", "…": "...", "∣": "|",
    "≦": "<=", "≧": ">=",
}  # fmt: skip
_RAISED = r"²³¹\u2070-\u207f\u02b0-\u02ff\u1d2c-\u1d61\u1d9c-\u1dbf¼-¾⅐-⅞"
NAME = rf"[^\W\d{_RAISED}](?:[^\W{_RAISED}]|[\u0300-\u036f])*"
QUOTED = r'"(?:[^"\\]|\\.)*+"|“[^“”]*”'
_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#[^\n]*)
    | (?P<plain>[][(){{}},:+^]|-(?!>)|/(?!/)|\*(?!\*))
    | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?%?)
    | (?P<rows>(?:for\s+each(?!\s+in\b)|table)[^\S\n]*:?[^\S\n]*(?:\#[^\n]*)?(?=\n|\Z))
    | (?P<absent>not\s+in\b)
    | (?P<name>{NAME})
    | (?P<label>{QUOTED})
    | (?P<power>⁻?[⁰¹²³⁴-⁹]+)
    | (?P<sign>\.\.\.?|\*\*|->|===|=[<>]|<>|[=!<>~]=|&&|\|\||%in%|%%|//|\\[A-Za-z]+|.)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    """`name`, `number`, `label`, `rows` (a table follows), `end`, or the keyword or sign itself."""
    text: str
    start: int
    end: int


def canonical(name: str) -> str:
    """A name with its Greek letters spelled out and its subscripts on the line."""
    return name if name.isascii() else unicodedata.normalize("NFKC", name).translate(_SPELL)


def is_name(text: str) -> bool:
    return bool(re.fullmatch(NAME, text)) and canonical(text).isidentifier() and text not in KEYWORDS


def tokens_of(text: str, start: int = 0) -> list[Token]:
    """A sign that the language lacks is a token too, so that the parser can say what to write for it."""
    tokens: list[Token] = []
    depth = 0
    # The parser refuses a statement that is nested past the limit, and need not see the rest of it.
    while depth <= 2 * limits.NESTING and (match := _TOKEN.match(text, start)):
        kind, start = match.lastgroup or "", match.end()
        if kind == "rows" and match[0][0] == "t" and not _follows_declaration(tokens):
            start = match.start() + len("table")
            tokens.append(Token("name", "table", match.start(), start))
        elif kind == "plain":
            tokens.append(Token(sign := match[0], sign, start - 1, start))
            depth += (sign in OPENERS) - (sign in CLOSERS)
        elif kind != "space":
            first = match.start()
            for meaning, spelling in _meaning(kind, match[0]):
                tokens.append(Token(meaning, spelling, first, start))
            if tokens[-1].kind == "rows":
                break
    end = tokens[-1].end if tokens else start
    return [*tokens, Token("end", "", end, end)]


def _follows_declaration(tokens: list[Token]) -> bool:
    return bool(tokens) and (tokens[-1].kind == "~" or (tokens[-1].kind, tokens[0].text) == ("=", "let"))


def _meaning(kind: str, text: str) -> Iterator[tuple[str, str]]:
    match kind:
        case "number":
            yield kind, text.replace("−", "-")
        case "rows":
            yield kind, "table" if text[0] == "t" else "for each"
        case "absent":
            yield "not in", "not in"
        case "name":
            yield "name" if is_name(text) else text, canonical(text)
        case "label":
            yield kind, text[1:-1]
        case "power":
            yield "^", "^"
            if text.startswith("⁻"):
                yield ("-", "-")
            yield "number", unicodedata.normalize("NFKC", text.lstrip("⁻"))
        case _ if text == "∞":
            yield "name", "oo"
        case _:
            yield _PASTED.get(text, text), text


def unescaped(text: str) -> str:
    """A backslash escapes a quote or a backslash. Any other stays, as LaTeX in a note needs."""
    return re.sub(r'\\(["\\])', r"\1", text)


def label_text(text: str) -> str:
    """A label may also give a character that cannot be typed by its number, as in \\u{a}."""
    return re.sub(
        r'\\(?:(["\\])|u\{((?:10|[0-9a-f])?[0-9a-f]{1,4})\})',
        lambda match: match[1] or chr(int(match[2], 16)),
        text,
    )
