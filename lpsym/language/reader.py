"""A claims file, statement by statement. A fault spoils only its own statement, and those that use it."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import cast

from lpsym.document import (
    Assumption,
    Case,
    Claim,
    Declaration,
    Document,
    Expected,
    Fault,
    Item,
    Keyword,
    Note,
    Place,
    Plot,
)
from lpsym.language import arbitrary, claims, table_rows, tables, used_files
from lpsym.language.claim_tables import ClaimTable, without_row
from lpsym.language.cursor import Cursor
from lpsym.language.expressions import Parser
from lpsym.language.first_words import FirstWords, first_words_of
from lpsym.language.names import Names, closest
from lpsym.language.pairs import refuse_pairs
from lpsym.language.source import Misread, contents, passages
from lpsym.language.tokens import Token, canonical, label_text, unescaped
from lpsym.statements.axioms import axiom
from lpsym.statements.errors import InvalidInput
from lpsym.statements.statement import Statement, with_premises
from lpsym.statements.terms import UNKNOWNS, Term, apply, label, unwrapped
from lpsym.statements.vocabulary import WORDS

_NOT_DOMAINS = ("number", "label", "entries", "lookup", "open")
_NOT_MODEL = ("title", "note", "section", "caption", "plot", "claim", "refute", "show", "derive")
_DEEPEST_USE = 20
_INDENTED_ASSUMPTION = re.compile(r"^[^\S\n]+assume\b.*[<>=≤≥≠(]", re.MULTILINE)


class Reader:
    def __init__(self, file: str, folder: Path | None, user: "Reader | None" = None) -> None:
        """A file that a `user` takes its declarations from is read for those alone, and sees none of the user's."""
        self._users: list[Reader] = [*user._users, user] if user else []
        self._used: dict[Path, Reader] = user._used if user else {}
        self._ranks: count[int] = user._ranks if user else count()
        self.document = Document(file)
        self._folder = folder
        self._scope = Names(read_table=self._distribution_table)
        self._citations = Names()
        self._tables: dict[Place, ClaimTable] = {}
        self._claim_lines: dict[tuple[bool, str], int] = {}
        self._next: dict[Place, FirstWords] = {}
        self._typeset: dict[str, Place] = {}

    def read(self, text: str) -> Document:
        all_first_words = [first_words_of(passage, self._scope) for passage in passages(text, self.document.file)]
        self._next = {first_words.place: following for first_words, following in pairwise(all_first_words)}
        for first_words in reversed(all_first_words):
            if first_words.keyword not in ("cite", "principle"):
                self._scope.lines.update(dict.fromkeys(first_words.declares, first_words.place.line))
        for first_words in all_first_words:
            if self._users and first_words.keyword in _NOT_MODEL:
                continue
            try:
                first_words.check()
                self._statement(first_words)
            except Misread as error:
                self._record(first_words, error)
            except InvalidInput as error:
                place = first_words.parser.places.get(error.term, first_words.place)
                self._record(first_words, Misread(error.message, place))
            except RecursionError:
                self._record(first_words, Misread("this is nested too deeply: name its parts", first_words.place))
        self.document.items += self._unknown_symbols()
        assumptions, cause = self.document.assumptions, self.document.faulty_assumption
        items = [_assuming(item, assumptions, cause) for item in self.document.items]
        self.document.items = [
            self._tables[item.place].hiding_nothing(item)
            if isinstance(item, Claim) and item.place in self._tables
            else item
            for item in items
        ]
        if not self._users:
            self.document.items = used_files.without_unused(self.document.items)
        return self.document

    def _statement(self, first_words: FirstWords) -> None:
        match first_words.keyword:
            case "title" | "note" | "section" | "caption":
                self._prose(first_words)
            case "typeset":
                self._symbols(first_words.parser)
            case "use":
                self._use(first_words)
            case "assume":
                self._assumption(first_words)
            case "cite":
                self._citation(first_words)
            case "principle":
                self._principle(first_words)
            case "plot":
                self._plot(first_words)
            case "claim" | "refute" | "show" | "derive":
                self._claim(first_words)
            case "function" | "statistic" | "outcome":
                self._arbitrary(first_words)
            case _:
                self._declaration(first_words)

    def _record(self, first_words: FirstWords, error: Misread) -> None:
        cause = error.cause or error.place
        scope = {"cite": self._citations, "principle": self._scope.principles}.get(first_words.keyword, self._scope)
        scope.faulty.update(dict.fromkeys(first_words.declares, cause))
        if first_words.keyword == "use":
            self._scope.failed_use = self._scope.failed_use or cause
        # One that is indented by mistake is lost with the statement above it.
        if first_words.keyword in ("assume", "use") or _INDENTED_ASSUMPTION.search(first_words.parser.passage.text):
            self.document.faulty_assumption = self.document.faulty_assumption or cause
        if first_words.name and first_words.keyword != "plot":
            self._add_claim(first_words, [Case(first_words.name, first_words.place, error.fault)])
        elif error.cause is None:
            self.document.items.append(error.fault)

    def _use(self, first_words: FirstWords) -> None:
        place = first_words.place
        path, file = used_files.source_named(first_words.parser, self.document.file, self._folder)
        readers = [*self._users, self]
        if any(
            reader._folder and (reader._folder / Path(reader.document.file).name).resolve() == path
            for reader in readers
        ):
            raise Misread(f"{file} would use itself: move what the files share to a third one", place)
        if len(readers) > _DEEPEST_USE:
            raise Misread(f"too large: files use each other more than {_DEEPEST_USE} deep", place)
        if path not in self._used:
            self.document.inputs.append(path)
            reader = Reader(file, path.parent, self)
            reader.read(contents(path, file))
            self._used[path] = reader
            self.document.inputs += reader.document.inputs
            self.document.items += reader.document.items
        used = self._used[path]
        self.document.symbols = used.document.symbols | self.document.symbols
        self.document.faulty_assumption = self.document.faulty_assumption or used.document.faulty_assumption
        self._scope.failed_use = self._scope.failed_use or used._scope.failed_use
        for own, theirs in zip(self._namespaces(), used._namespaces(), strict=True):
            for name, origin in theirs.places.items():
                if own.places.setdefault(name, origin) != origin:
                    earlier = own.places[name].seen_from(place)
                    raise Misread(
                        f"{name} is declared on {earlier} and on {origin.seen_from(place)}: rename one", place
                    )
            # The variables and parameters of a library serve only its own definitions.
            is_open = not used_files.is_library(file)
            own.declared.update((name, term) for name, term in theirs.declared.items() if is_open or term.op == "let")
            own.faulty.update(theirs.faulty)

    def _namespaces(self) -> tuple[Names, ...]:
        return self._scope, self._citations, self._scope.principles

    def _prose(self, first_words: FirstWords) -> None:
        parser = first_words.parser
        if parser.token.kind not in ("label", '"'):
            raise parser.fail(f'put the text in double quotes: {first_words.keyword} "..."')
        parts = [parser.expect("label").text]
        while parser.token.kind == "label":
            parts.append(parser.advance().text)
        if parser.token.kind != "end":
            raise parser.fail('the text ends before this: write \\" for a quote inside it')
        text = re.sub(r"\s*\n\s*", " ", unescaped(" ".join(parts)))
        if first_words.keyword in ("note", "section"):
            self.document.items.append(Note(first_words.place, text, is_heading=first_words.keyword == "section"))
        elif first_words.keyword == "caption":
            if not ((captioned := self._next.get(first_words.place)) and captioned.name):
                raise Misread("a caption stands just above its claim or plot: move it there", first_words.place)
            self.document.captions[captioned.place] = text
        elif self.document.title is None:
            self.document.title = text
        else:
            raise Misread("this file has a title already: make this one a `note`", first_words.place)

    def _symbols(self, parser: Parser) -> None:
        example = 'write typeset NAME "SYMBOL", as in typeset rule "$\\delta$"'
        while True:
            if parser.token.kind != "name" or parser.peek().kind != "label":
                raise parser.fail(example)
            name, text = parser.advance(), unescaped(parser.advance().text).strip()
            if not text.strip("$ "):
                raise parser.fail(f"this symbol is empty: {example}", name)
            if name.text in self._typeset:
                raise parser.fail(f"{name.text} is typeset on line {self._typeset[name.text].line} already", name)
            if other := next((x for x, own in self.document.symbols.items() if own == text and x != name.text), None):
                raise parser.fail(f"{other} has this symbol already: choose another for {name.text}", name)
            self.document.symbols[name.text], self._typeset[name.text] = text, parser.passage.place(name.start)
            if not parser.accept(","):
                return parser.finish()

    def _unknown_symbols(self) -> Iterator[Fault]:
        known = {*self._scope.places, *self._scope.faulty, *(x for claim in self.document.claims for x in claim.header)}
        for name, place in self._typeset.items():
            if name not in known and not self._users:
                fix = f"did you mean {meant}?" if (meant := closest(name, known)) else "declare it, or delete this"
                yield Fault(place, f"{name} is neither declared nor a column of a table: {fix}")

    def _declaration(self, first_words: FirstWords) -> None:
        parser, op = first_words.parser, first_words.keyword
        names = [parser.expect("name", "a name")] if op == "let" else parser.new_names()
        self._require_new(parser, names)
        if op in UNKNOWNS:
            body = self._domain(parser, op, names[0])
        elif op == "let" and parser.token.kind == "(":
            body = parser.function("=")
        elif op == "let" and parser.token.kind != "=":
            new = names[0].text
            raise parser.fail(f"write let {new} = ... to name a value, or {new} ~ ... for a random variable")
        else:
            parser.expect("=" if op == "let" else "~")
            body = (op == "random" and arbitrary.experiment(parser, names[0])) or parser.expression()
        parser.finish()
        for name in names:
            self._declare(parser, op, name, body)

    def _arbitrary(self, first_words: FirstWords) -> None:
        parser = first_words.parser
        declarations = arbitrary.READERS[first_words.keyword](parser)
        parser.finish()
        self._require_new(parser, [name for name, _ in declarations])
        for name, body in declarations:
            self._declare(parser, "constant" if first_words.keyword == "outcome" else "let", name, body)

    def _require_new(self, parser: Parser, names: list[Token]) -> None:
        for position, name in enumerate(names):
            if name.text in self._scope.places or name.text in (each.text for each in names[:position]):
                line = self._scope.places.get(name.text, parser.passage.start).seen_from(parser.passage.start)
                raise parser.fail(f"{name.text} is declared on {line} already: use a new name", name)

    def _declare(self, parser: Parser, op: str, name: Token, body: Term) -> None:
        refuse_pairs(body)
        rank, place = next(self._ranks), parser.passage.place(name.start)
        term = Term(op, [body], name.text, rank if op in UNKNOWNS else 0)
        self._scope.declared[name.text], self._scope.places[name.text] = term, place
        self.document.items.append(Declaration(place, term, {**parser.places, term: place}))

    @staticmethod
    def _domain(parser: Parser, keyword: str, name: Token) -> Term:
        if parser.token.kind == "=":
            raise parser.fail(f"a {keyword} ranges over a domain: for one value, write let {name.text} = ...")
        if not parser.accept("in"):
            raise parser.fail(f"give the domain, as in {keyword} {name.text} in (0, oo) or in {{1..6}}")
        first = parser.token
        domain = parser.domain()
        if parser.token.kind == "where":
            raise parser.fail("put a condition on a line of its own: assume ...")
        if parser.token.kind == "end" and unwrapped(domain).op in _NOT_DOMAINS:
            raise parser.fail("a domain is an interval such as [0, 1], or a set such as {0, 1, 2}", first)
        return domain

    def _assumption(self, first_words: FirstWords) -> None:
        term = claims.condition(first_words.parser)
        first_words.parser.finish()
        Statement(apply("true"), (term,)).check_form()
        refuse_pairs(term)
        self.document.items.append(Assumption(first_words.place, term, first_words.parser.places))

    def _citation(self, first_words: FirstWords) -> None:
        parser = first_words.parser
        name = parser.expect("name", "a name")
        if name.text in self._citations.declared:
            raise parser.fail(f"{name.text} is cited already: use a new name", name)
        source = label(label_text(parser.expect("label", "the source, in double quotes,").text))
        parser.expect(":")
        term = Term("citation", [source, parser.expression()], name.text)
        parser.finish()
        refuse_pairs(term)
        self._citations.declared[name.text], self._citations.places[name.text] = term, first_words.place
        self.document.items.append(Declaration(first_words.place, term, parser.places))

    def _principle(self, first_words: FirstWords) -> None:
        parser = first_words.parser
        name = parser.expect("name", "a name")
        if name.text in self._scope.principles.declared:
            raise parser.fail(f"the principle {name.text} is stated already: use a new name", name)
        parser.expect(":")
        equality = parser.expression()
        term = axiom(name.text, equality, claims.condition(parser) if parser.accept("where") else apply("true"))
        parser.finish()
        refuse_pairs(term)
        self._scope.principles.declared[name.text] = term
        self._scope.principles.places[name.text] = first_words.place
        self.document.items.append(Declaration(first_words.place, term, parser.places))

    def _take_name(self, first_words: FirstWords) -> None:
        key = (first_words.keyword == "plot", canonical(first_words.name))
        line = self._claim_lines.setdefault(key, first_words.place.line)
        if line != first_words.place.line:
            raise Misread(
                f"the name {first_words.name} is used on line {line} already: use a new one", first_words.place
            )

    def _plot(self, first_words: FirstWords) -> None:
        self._take_name(first_words)
        parser = first_words.parser
        parser.expect(":")
        curves = [parser.expression()]
        while parser.accept(","):
            curves.append(parser.expression())
        where = (claims.condition(parser),) if parser.accept("where") else ()
        parser.finish()
        statements = tuple(Statement(curve, where=where) for curve in curves)
        for statement in statements:
            statement.check_form()
            refuse_pairs(*statement.terms)
        self.document.items.append(Plot(first_words.place, first_words.name, statements))

    def _claim(self, first_words: FirstWords) -> None:
        self._take_name(first_words)
        try:
            self._claim_with(first_words, self._claim_table(first_words.parser))
        except Misread as error:
            raise Misread(error.message, without_row(error.place, first_words.place), error.cause) from None

    def _claim_with(self, first_words: FirstWords, grid: list[table_rows.Row]) -> None:
        parser = first_words.parser
        if not grid:
            self._add_claim(first_words, [Case(first_words.name, first_words.place, self._body(first_words))])
            return
        table = ClaimTable(grid, self._scope, parser)
        cases, header = table.cases(first_words.name, lambda: self._body(first_words))
        self._tables[first_words.place] = table
        self._add_claim(first_words, cases, header)

    def _body(self, first_words: FirstWords) -> Statement:
        first_words.parser.position = 0
        read = claims.derivation if first_words.keyword == "derive" else claims.proposition
        statement = claims.with_axioms(first_words.parser, read(first_words.parser, self._citations))
        first_words.parser.finish()
        refuse_pairs(*statement.terms)
        return statement if first_words.keyword == "show" else with_premises(statement)

    def _add_claim(self, first_words: FirstWords, cases: list[Case], header: tuple[str, ...] = ()) -> None:
        parser = first_words.parser
        expected: Expected = (
            "refuted" if first_words.refutes else "shown" if first_words.keyword == "show" else "proved"
        )
        source = parser.typed(int(parser.tokens[0].kind == ":"), len(parser.tokens) - 2)
        keyword, statement = cast("Keyword", first_words.keyword), cases[0].statement if cases else None
        is_lemma = expected == "proved" and not header
        self._scope.claims[first_words.name] = statement if is_lemma and isinstance(statement, Statement) else None
        self.document.items.append(
            Claim(first_words.place, first_words.name, keyword, expected, tuple(cases), header, source, parser.places)
        )

    def _claim_table(self, parser: Parser) -> list[table_rows.Row]:
        """The table at the end of a claim, if it has one. Its tokens are taken off the claim."""
        for position in parser.level():
            token, after = parser.tokens[position], parser.tokens[position + 1 : position + 4]
            if token.kind == "rows":
                grid = self._indented(parser, token, self._sought(parser.tokens))
            elif token.kind == "for" and after[0].text == "each":
                if [each.kind for each in after] != ["name", "label", "end"]:
                    raise parser.fail(
                        'after `for each` comes a table on indented lines, or "file.csv". To narrow the '
                        "values for which a claim holds, write `where`",
                        token,
                    )
                grid = self._from_file(parser, after[1], self._sought(parser.tokens[:position]))
            else:
                continue
            parser.tokens[position:] = [Token("end", "", token.start, token.start)]
            return grid
        return []

    def _distribution_table(self, parser: Cursor, places: dict[Term, Place]) -> Term:
        word = parser.peek(-1)
        if word.kind == "rows":
            grid = self._indented(parser, word, self._sought())
        elif parser.accept("(") and parser.token.kind == "label":
            grid = self._from_file(parser, parser.advance(), self._sought())
            parser.expect(")")
        else:
            raise parser.fail('write X ~ table with indented rows below it, or table("file.csv")', word)
        return tables.distribution(grid, self._scope, places)

    def _sought(self, claim: list[Token] | None = None) -> table_rows.Sought:
        declared = self._scope.declared
        needed = {token.text for token in claim or () if token.kind == "name"} - declared.keys() - WORDS.keys()
        unknowns = {name for name, term in declared.items() if term.op in UNKNOWNS}
        has_scale = any(x.kind == "number" and re.fullmatch(r"10+|0?\.0+1|1[eE].*|1%", x.text) for x in claim or ())
        return table_rows.Sought(declared, unknowns, None if claim is None else needed, has_scale)

    @staticmethod
    def _indented(parser: Cursor, token: Token, sought: table_rows.Sought) -> list[table_rows.Row]:
        return table_rows.indented(parser.passage.lines_below(token.end), parser.passage.place(token.start), sought)

    def _from_file(self, parser: Cursor, name: Token, sought: table_rows.Sought) -> list[table_rows.Row]:
        path = table_rows.located(unescaped(name.text), self._folder, parser.passage.place(name.start))
        self.document.inputs.append(path)
        return table_rows.from_csv(path, os.path.join(os.path.dirname(self.document.file), name.text), sought)


def _assuming(item: Item, assumptions: tuple[Term, ...], cause: Place | None) -> Item:
    """An `assume` holds for the whole file, so it is added last. A faulty one spoils every claim."""
    blocked = cause and Fault.following("the assumptions", item.place, cause)
    if isinstance(item, Plot):
        curves = tuple(replace(curve, assumptions=assumptions) for curve in item.curves)
        return blocked or replace(item, curves=curves)
    if isinstance(item, Claim):
        cases = tuple(
            replace(case, statement=blocked or replace(case.statement, assumptions=assumptions))
            if isinstance(case.statement, Statement)
            else case
            for case in item.cases
        )
        return replace(item, cases=cases)
    return item
