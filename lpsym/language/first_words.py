"""The first words of a statement: its kind and its names. They are needed even where the rest is faulty."""

import re
from dataclasses import dataclass
from itertools import takewhile

from lpsym.document import Place
from lpsym.language import foreign_syntax
from lpsym.language.expressions import Parser
from lpsym.language.names import Names, closest
from lpsym.language.source import Misread, Passage
from lpsym.language.tokens import STATEMENTS

_NAMED = re.compile(r"(?:(refute)[^\S\n]+(?=derive\s+\w))?(claim|refute|show|derive|plot)\b(?!\s*[~,])")
_CLAIM_NAME = re.compile(r"\s+(\w[\w.\u0300-\u036f-]*)(?=\s*:|\s+(?:where|using|by)\b)")
_SYNONYMS = {
    "param": "parameter", "parameters": "parameter", "const": "constant", "suppose": "assume",
    "def": "let", "define": "let", "assert": "claim", "prove": "claim", "check": "claim", "theorem": "claim",
    "lemma": "claim", "print": "show", "compute": "show",
}  # fmt: skip


@dataclass
class FirstWords:
    parser: Parser
    """It stands after the keyword, and after the name of a claim."""
    keyword: str
    """As typed, or `random`. For a statement that starts wrongly, what it was likely meant to be."""
    declares: tuple[str, ...] = ()
    name: str = ""
    refutes: bool = False
    complaint: str | None = None

    @property
    def place(self) -> Place:
        return self.parser.passage.start

    def check(self) -> None:
        self.parser.passage.check_indentation()
        if self.complaint:
            raise Misread(self.complaint, self.place)


def first_words_of(passage: Passage, scope: Names) -> FirstWords:
    if match := _NAMED.match(passage.text):
        keyword, refutes = match[2], "refute" in match.groups()
        if name := _CLAIM_NAME.match(passage.text, match.end()):
            return FirstWords(Parser(passage, scope, name.end()), keyword, name=name[1], refutes=refutes)
        return FirstWords(
            Parser(passage, scope, match.end()),
            keyword,
            name=f"line {passage.start.line}",
            refutes=refutes,
            complaint=f"a name of one word and a colon come first: write {match[0]} NAME: ...",
        )
    parser = Parser(passage, scope)
    first = parser.token
    if first.kind != "name":
        return FirstWords(parser, "", complaint=foreign_syntax.for_sign(first.kind, False) or _UNKNOWN)
    if parser.peek().kind in ("~", ",", "\\sim"):
        return FirstWords(parser, "random", _listed_names(parser))
    if first.text not in STATEMENTS:
        return _mistaken(parser)
    parser.advance()
    return FirstWords(parser, first.text, _declared_by(first.text, parser))


def _declared_by(keyword: str, parser: Parser) -> tuple[str, ...]:
    if keyword in ("statistic", "outcome"):
        return tuple(takewhile(lambda name: name != "of", _listed_names(parser)))
    return _listed_names(parser) if keyword in ("parameter", "constant", "let", "cite", "function", "principle") else ()


def _listed_names(parser: Parser) -> tuple[str, ...]:
    listed = takewhile(lambda token: token.kind in ("name", ","), parser.tokens[parser.position :])
    return tuple(token.text for token in listed if token.kind == "name")


def _mistaken(parser: Parser) -> FirstWords:
    word = parser.advance().text
    after = parser.partners.get(parser.position, 0) + 1
    if parser.tokens[after].kind in ("=", "<", ":") and word not in ("P", "E", "Var", "Cov", "Ev"):
        head = parser.typed(0, after - 1)
        complaint = f"write let {head} = ... to name a value, or {word} ~ ... for a random variable"
        return FirstWords(parser, "let", (word,), complaint=complaint)
    if word in ("import", "from", "library", "require"):
        return FirstWords(parser, "", complaint=_NO_IMPORT)
    if meant := _SYNONYMS.get(word.lower()) or closest(word.lower(), STATEMENTS):
        complaint = f"no statement starts with {word}: did you mean {meant}?"
        return FirstWords(parser, meant, _declared_by(meant, parser), complaint=complaint)
    return FirstWords(parser, "", complaint=_UNKNOWN)


_NO_IMPORT = (
    "every word is built in, so nothing is imported: delete this line. For the definitions in a library or another "
    'file, write use NAME or use "NAME.claims"'
)
_UNKNOWN = (
    f"a statement is X ~ ..., or starts with one of {', '.join(STATEMENTS)}. To check something, write "
    "claim NAME: ... To continue a statement or a table, indent the line. A comment starts with #"
)
