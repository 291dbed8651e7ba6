"""Expressions to terms, by precedence climbing."""

import re

from lpsym.document import Place
from lpsym.language import calls, foreign_syntax, shadowing
from lpsym.language.names import Bound, Names
from lpsym.language.source import Misread, Passage
from lpsym.language.spreadsheet_numerals import Printed
from lpsym.language.tokens import Token, label_text
from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput
from lpsym.statements.notation import AND, CHOICE, NOT, OR, POWER, PRODUCT, RELATION, SIGN, SUM
from lpsym.statements.rationals import read_numeral
from lpsym.statements.terms import Term, apply, compare, is_function, label, numeral, unwrapped
from lpsym.statements.vocabulary import RELATIONS, WORDS

_INFIX = {
    "or": OR, "and": AND, **dict.fromkeys((*RELATIONS, "=", "in", "not in"), RELATION),
    "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "^": POWER,
}  # fmt: skip
_AGREEMENTS = ("~=", "==", "=")
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Parser(calls.CallParser):
    def __init__(self, passage: Passage, scope: Names, start: int = 0) -> None:
        super().__init__(passage, start)
        self.scope = scope
        self.places: dict[Term, Place] = {}
        self._depth = 0

    def expression(self, needed: int = CHOICE) -> Term:
        """The longest expression from here whose operators hold at least as tightly as `needed`."""
        place = self.passage.place(self.token.start)
        self._depth += 1
        try:
            limits.within(self._depth, limits.NESTING, "levels of nesting")
            term = (needed <= RELATION and self._settled_by_bound()) or self._operand()
            self.places.setdefault(term, place)
            while _INFIX.get(self.token.kind, -1) >= needed:
                term = self._extended(term)
                self.places.setdefault(term, place)
        except Misread:
            raise
        except InvalidInput as error:
            raise Misread(error.message, self.places.get(error.term, place)) from None
        finally:
            self._depth -= 1
        return term

    def domain(self) -> Term:
        """What follows `in`, where (0, 1) is an interval and not a pair."""
        first = self.token
        term = self.expression(SUM)
        if unwrapped(term).op != "entries" or len(unwrapped(term).args) != 2:
            return term
        if term.op == "let":
            raise self.fail(f"{term} is a pair: write an interval (a, b) or a set {{a, b}} here", first)
        return Term("interval", term.args, "()")

    def compared(self, relation: str, left: Term, right: Term) -> Term:
        if relation == "~=":
            right = self._to_stated_places(self._printed(right))
        return compare("==" if relation == "=" else relation, left, right)

    def new_names(self) -> list[Token]:
        names = [self.expect("name", "a name")]
        while self.accept(","):
            names.append(self.expect("name", "a name"))
        return names

    def function(self, separator: str) -> Term:
        """Arguments in parentheses, the separator, and a body."""
        self.expect("(")
        names = self.new_names()
        arguments = [self.scope.new_local(name.text) for name in names]
        self.expect(")")
        self.expect(separator)
        with self.scope.binding({argument.text: argument for argument in arguments}):
            body = self.expression()
        for name, argument in zip(names, arguments, strict=True):
            self.refuse_hiding(name, argument, body)
        return apply("function", *arguments, body)

    def refuse_hiding(self, name: Token, variable: Term, *scope: Term) -> None:
        hidden = self.scope.declared.get(name.text)
        reader = shadowing.reader_of(hidden, scope, is_used=any(variable in part.locals for part in scope))
        if hidden and reader and reader is not hidden:
            raise self.fail(shadowing.for_local(name.text, hidden, reader), name)

    def _printed(self, term: Term) -> Term:
        if term.op != "negative":
            return self.scope.printed.get(term, term)
        size = self._printed(term.args[0])
        if size.op != "number":
            return term
        return numeral(size.text[1:] if size.text[0] == "-" else "-" + size.text)

    def _to_stated_places(self, term: Term) -> Term:
        """The numeral just read, with the zeros that `to 3 places` or `to 2 digits` gives back to it."""
        token = self.token
        if (token.kind, token.text, self.peek().text) == ("name", "as", "typed"):
            self.position += 2
            return term
        if (token.kind, token.text) != ("name", "to"):
            last = next(each for each in self.tokens[self.position - 1 :: -1] if each.kind != ")")
            if last.kind == "name":
                self.scope.rounded.append(last.text)
            return term
        count, unit = self.peek().text, self.peek(2).text.removesuffix("s")
        if not (count.isdecimal() and len(count) < 4 and unit in ("place", "digit")):
            raise self.fail("write `to 3 places` for decimal places, or `to 3 digits` for significant ones")
        self.position += 3
        if term.op != "number" or not (printed := Printed.of(term.text)):
            return term
        lacking = int(count) - (printed.places if unit == "place" else printed.digits or int(count))
        if lacking < 0:
            raise self.fail(f"{term} has more than {count} {unit}{'s' * (count != '1')}: give it as printed", token)
        return numeral(("-" if term.text.startswith("-") else "") + printed.with_zeros(lacking))

    def _extended(self, left: Term) -> Term:
        level = _INFIX[self.token.kind]
        if level == RELATION:
            return self._comparisons(left)
        if self.accept("/"):
            return apply("/", left, self.expression(SIGN))
        if self.accept("^"):
            if self.token.kind == "{":
                raise self.fail("braces make a set: for a power, write x^(n - 1)")
            return apply("^", left, self.expression(SIGN))
        op = "+" if level == SUM else self.token.kind
        operands = list(left.args) if left.op == op else [left]
        while _INFIX.get(self.token.kind) == level and self.token.kind != "/":
            subtracted = self.advance().kind == "-"
            operand = self.expression(level + 1)
            operands.append(apply("negative", operand) if subtracted else operand)
        return Term(op, operands)

    def _comparisons(self, left: Term) -> Term:
        links = []
        while _INFIX.get(self.token.kind) == RELATION:
            relation, first = self.advance().kind, self.position
            if relation.endswith("in"):
                right = self.domain()
                link = apply("in", left, right)
                links.append(link if relation == "in" else apply("not", link))
            elif relation in _AGREEMENTS and (bound := self._bound()):
                right = bound.limit
                links.append(apply(bound.relation, left, right))
                self.scope.compared[links[-1]] = (self.tokens[first].text,)
            else:
                right = self.expression(SUM)
                columns = self._columns(first, self.position, settings_too=relation == "~=")
                links.append(self.compared(relation, left, right))
                if relation in _AGREEMENTS and columns:
                    self.scope.compared[links[-1]] = columns
            left = right
        return Term("and", links) if len(links) > 1 else links[0]

    def _bound(self) -> Bound | None:
        """Read a column that is a whole side of a comparison, if its cell is a bound."""
        cell = self.scope.local.get(self.token.text) if self.token.kind == "name" else None
        if not isinstance(cell, Bound) or _INFIX.get(self.peek().kind, -1) >= RELATION:
            return None
        self.scope.consulted.add(self.advance().text)
        self._to_stated_places(apply("true"))
        return cell

    def _settled_by_bound(self) -> Term | None:
        """Read `p < .05` where the cell p is a bound, such as <.001, that settles it."""
        cell = self.scope.local.get(self.token.text) if self.token.kind == "name" else None
        if not isinstance(cell, Bound) or self.peek().kind not in _OPPOSITES:
            return None
        self.scope.consulted.add(self.advance().text)
        relation, level = self.advance().kind, unwrapped(self.expression(SUM))
        if {level.op, cell.limit.op} != {"number"} or _INFIX.get(self.token.kind) == RELATION:
            raise cell
        is_same_side = relation[0] == cell.relation[0]
        implied = relation if is_same_side else _OPPOSITES[relation]
        room = (read_numeral(level.text) - read_numeral(cell.limit.text)) * (1 if implied[0] == "<" else -1)
        if room < 0 or (room == 0 and "=" in cell.relation and "=" not in implied):
            raise cell
        return apply("true" if is_same_side else "false")

    def _columns(self, first: int, end: int, *, settings_too: bool) -> tuple[str, ...]:
        """Those that these tokens name, if they are one column of numerals or a tuple of them."""
        names = [token.text for token in self.tokens[first:end] if token.kind not in ("(", ",", ")")]
        settings = {name.text: cell for name, cell in self.scope.printed.items() if settings_too}
        cells = [self.scope.local.get(name, settings.get(name)) for name in names]
        return tuple(names) if all(isinstance(cell, Term) and cell.op == "number" for cell in cells) else ()

    def _operand(self) -> Term:
        if self.accept("-"):
            return apply("negative", self.expression(SIGN))
        if self.accept("+"):
            return self.expression(SIGN)
        if self.accept("not"):
            return apply("not", self.expression(NOT))
        if self.accept("if"):
            condition = self.expression()
            self.expect("then")
            then = self.expression()
            self.expect("else")
            return apply("if", condition, then, self.expression())
        term = self._atom()
        while True:
            if self.accept("["):
                keys = self._listed()
                self.expect("]")
                term = apply("index", term, keys[0] if len(keys) == 1 else Term("entries", keys))
            elif self.token.kind == "(" and is_function(term):
                term = calls.of_function(self, term)
            else:
                return term

    def _atom(self) -> Term:
        token = self.token
        match token.kind:
            case "number":
                # Nobody means 05 or 000 as an entry of its own.
                padded = token.text[0] == "0" and token.text[1:2].isdigit()
                if padded and (complaint := self.decimal_comma(self.position - 1, self.position - 1)):
                    raise self.fail(complaint, self.peek(-2))
                if complaint := foreign_syntax.for_raised_point(self.passage.text, token):
                    raise self.fail(complaint)
                return numeral(self.advance().text)
            case "label" if "\n" in token.text:
                raise self.fail('this quote is never closed: end the label with " on the same line')
            case "label":
                return label(label_text(self.advance().text))
            case "name":
                return self._named()
            case "rows" if token.text == "table":
                return self._named()
            case "(" if self.tokens[self.partners.get(self.position, -2) + 1].kind == "->":
                return self.function("->")
            case "(":
                return self._parenthesis()
            case "[":
                self.advance()
                return self._interval(token, self._listed())
            case "{":
                return self._braces()
        if complaint := foreign_syntax.for_raised_point(self.passage.text, token):
            raise self.fail(complaint)
        raise self.unexpected("a value")

    def _named(self) -> Term:
        token = self.advance()
        name, place, called = token.text, self.passage.place(token.start), self.token.kind == "("
        if term := self.scope.find(name, place):
            if token.kind == "rows" and self.passage.text[token.end :].strip():
                raise self.fail("the name `table` is declared, which hides the word: rename it", token)
            if called and name in WORDS and WORDS[name].arguments and not is_function(term):
                raise self.fail(
                    f"your own {name} hides the word {WORDS[name].usage}: rename yours, "
                    f"or for a product write {name}*(...)",
                    token,
                )
            return term
        if name in WORDS:
            return calls.of_word(self, WORDS[name])
        if name == "table" and self.scope.read_table:
            return self.scope.read_table(self, self.places)
        raise self.fail(self.scope.complaint(name, place, called), token)

    def _listed(self) -> list[Term]:
        terms = [self.expression()]
        while self.accept(","):
            terms.append(self.expression())
        return terms

    def _refuse_comprehension(self) -> None:
        if (clause := self.find("for")) is not None:
            raise self.fail(foreign_syntax.COMPREHENSION, self.tokens[clause])

    def _parenthesis(self) -> Term:
        opener = self.advance()
        if self.accept(")"):
            return apply("entries")
        self._refuse_comprehension()
        entries, is_tuple = [self.expression()], False
        while self.accept(","):
            is_tuple = True
            if self.token.kind != ")":
                calls.refuse_setting(self)
                entries.append(self.expression())
        if self.token.kind == "]" and len(entries) == 2:
            return self._interval(opener, entries)
        return calls.closed(self, Term("entries", entries) if is_tuple else entries[0])

    def _interval(self, opener: Token, ends: list[Term]) -> Term:
        if self.token.kind not in (")", "]"):
            raise self.unexpected("`]` or `)`")
        if len(ends) != 2:
            raise self.fail(
                "square brackets make an interval, as in [0, 1]: write {1, 2, 3} for a set, "
                "(1, 2, 3) for a tuple, and parentheses to group",
                opener,
            )
        return Term("interval", ends, opener.kind + self.advance().kind)

    def _braces(self) -> Term:
        self.advance()
        self._refuse_comprehension()
        op = "set" if self.find(":") is None else "lookup"
        parts: list[Term] = []
        while self.token.kind != "}":
            if op == "lookup" and parts and self.accept("..."):
                op = "open"
                break
            if op == "set" and self.token.kind == "..." and self.peek(1).kind == "}" and parts:
                if not _counts_upward(parts):
                    raise self.fail("dots continue only consecutive whole numbers: write {1, 2, ...} or {1..oo}")
                self.advance()
                op, parts = "range", [parts[0], apply("oo")]
                break
            parts.append(self.expression())
            if op == "lookup":
                if self.token.kind != ":" and (hint := self.decimal_comma(self.position - 2, self.position)):
                    raise self.fail(hint, self.peek(-1))
                self.expect(":")
                parts.append(self.expression())
            elif len(parts) == 1 and self.accept(".."):
                op = "range"
                parts.append(self.expression())
                break
            if not self.accept(","):
                break
        self.expect("}")
        return Term(op, parts)


def _counts_upward(members: list[Term]) -> bool:
    """Whether they are written as in -1, 0, 1 or as in k, k + 1."""
    first, *others = members
    if re.fullmatch("-?[0-9]{1,18}", str(first)):
        wanted = [str(int(str(first)) + step) for step in range(1, len(members))]
    else:
        wanted = [f"{first} + {step}" for step in range(1, len(members))]
    return bool(others) and list(map(str, others)) == wanted
