"""A position among the tokens of a statement, and the message for a token that does not belong there."""

import re
from collections.abc import Iterator

from lpsym.language import foreign_syntax
from lpsym.language.source import Misread, Passage, shortened
from lpsym.language.tokens import CLOSERS, KEYWORDS, OPENERS, STATEMENTS, Token, tokens_of

_VALUES = ("name", "number", "label")


class Cursor:
    def __init__(self, passage: Passage, start: int = 0) -> None:
        self.passage = passage
        self.tokens = tokens_of(passage.text, start)
        self.position = 0
        self.partners: dict[int, int] = {}
        """For each bracket, its other half. Any two match, as they do in (0, 1]."""
        opened: list[int] = []
        for position, token in enumerate(self.tokens):
            if token.kind in OPENERS:
                opened.append(position)
            elif token.kind in CLOSERS and opened:
                self.partners[position] = opened.pop()
                self.partners[self.partners[position]] = position
        self._unclosed = opened

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def peek(self, steps: int = 1) -> Token:
        return self.tokens[max(0, min(self.position + steps, len(self.tokens) - 1))]

    def advance(self) -> Token:
        token = self.token
        self.position += token.kind != "end"
        return token

    def accept(self, kind: str) -> bool:
        found = self.token.kind == kind
        self.position += found
        return found

    def expect(self, kind: str, wanted: str = "") -> Token:
        if self.token.kind != kind:
            raise self.unexpected(wanted or f"`{kind}`")
        return self.advance()

    def finish(self) -> None:
        self.expect("end", "the end of the statement")

    def level(self) -> Iterator[int]:
        """The positions from here to the bracket that closes this level, without those of inner levels."""
        position = self.position
        while position < len(self.tokens) and self.tokens[position].kind not in (*CLOSERS, "end"):
            yield position
            if self.tokens[position].kind in OPENERS:
                position = self.partners.get(position, len(self.tokens))
            position += 1

    def find(self, *kinds: str) -> int | None:
        return next((position for position in self.level() if self.tokens[position].kind in kinds), None)

    def typed(self, first: int, last: int) -> str:
        """The text of a run of tokens, on one line and without comments."""
        parts, end = [], self.tokens[first].start
        for token in self.tokens[first : last + 1]:
            if token.end > end:
                parts.append((" " if token.start > end else "") + self.passage.text[token.start : token.end])
                end = token.end
        return "".join(parts)

    def fail(self, message: str, token: Token | None = None) -> Misread:
        return Misread(message, self.passage.place((token or self.token).start))

    def unexpected(self, wanted: str) -> Misread:
        token, previous = self.token, self.peek(-1)
        if self._unclosed and token.kind in ("end", "rows", "where", "by"):
            opener = self.tokens[self._unclosed[-1]]
            return self.fail(f"this `{opener.kind}` is never closed: add its closing bracket", opener)
        if token.kind == "end":
            return self.fail(f"the statement ends too soon: {wanted} is missing")
        if self.position and self.passage.starts_line(token.start) and self._starts_statement():
            return self.fail("a statement starts in column 1: remove the spaces before it")
        follows_value = self.position > 0 and previous.kind in (*_VALUES, *CLOSERS)
        hint = self.decimal_comma(self.position - 1, self.position + 1) or foreign_syntax.for_sign(
            token.kind, follows_value
        )
        if hint:
            return self.fail(hint)
        if token.kind in CLOSERS and self.position not in self.partners:
            return self.fail(f"this `{token.kind}` closes nothing: remove it, or add its opening bracket")
        if follows_value and token.kind in ("name", "number", "("):
            return self.fail(self._missing_star(wanted))
        found = shortened(self.typed(self.position, self.position))
        return self.fail(f"expected {wanted}, but found {'the keyword ' * (token.kind in KEYWORDS)}`{found}`")

    def decimal_comma(self, first: int, last: int) -> str | None:
        """The complaint about a comma in this run of tokens that has digits tight on both sides."""
        for position in range(max(first, 1), min(last, len(self.tokens) - 2) + 1):
            if self.tokens[position].kind == "," and self.tokens[position - 1].kind == "number":
                text = self.typed(position - 1, position + 1)
                if re.fullmatch(r"[0-9]+,[0-9]+%?", text):
                    return foreign_syntax.for_comma(text)
        return None

    def _starts_statement(self) -> bool:
        return self.token.kind == "name" and (self.token.text in STATEMENTS or self.peek().kind == "~")

    def _missing_star(self, wanted: str) -> str:
        first = self.partners.get(self.position - 1, self.position - 1)
        if first < self.position - 1 and first and self.tokens[first - 1].kind == "name":
            first -= 1
        called = self.token.kind == "name" and self.peek().kind == "("
        last = self.partners.get(self.position + called, self.position)
        left = shortened(self.typed(first, self.position - 1))
        right = shortened(self.typed(self.position, last))
        if left.endswith("%"):
            return foreign_syntax.SIGNS["%"]
        if self.token.kind == self.peek(-1).kind == "number":
            return f"{left} and {right} stand side by side: join their digits, or put `*` or `,` between them"
        if hint := foreign_syntax.CONNECTIVES.get(self.token.text):
            return hint
        if wanted in ("`in`", "`:`", "`=`", "`then`", "`else`", "`~`"):
            return f"{wanted} is missing before {right}"
        return f"a `*` is missing: write {left}*{right}"
