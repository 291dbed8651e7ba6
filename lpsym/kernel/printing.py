"""A claim as text in the claims language. Every operation is in parentheses, so there is one way to read it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from . import limits
from .certificate import Claim
from .rationals import write_rational
from .rewriting import has_word, subterms
from .terms import DECLARATIONS, PRINCIPLES, UNKNOWNS, WORDS, Term, arbitrary_part, in_order, unwrapped

_KEYWORDS = {
    "and", "or", "not", "in", "if", "then", "else", "for", "where", "by", "using", "each", "table", "open_interval",
    "title", "note", "parameter", "constant", "assume", "let", "claim", "refute", "show", "derive", "cite", "plot",
    "function", "statistic", "outcome", "principle",
}  # fmt: skip
_BETWEEN = {op: f" {op} " for op in ("+", "*", "/", "^", "==", "!=", "<", "<=", ">", ">=", "and", "or")}
_BETWEEN["same_evidence"] = " == "
_WITH_CONDITION = ("P", "E", "Var", "sup", "inf")


def _is_written_tuple(term: Term) -> bool:
    """Whether it stands for something like (a, b), which a reader could take for an interval."""
    if term.op == "if":
        return all(map(_is_written_tuple, term.args[1:]))
    if term.op == "index" and (table := unwrapped(term.args[0])).op == "lookup":
        return all(map(_is_written_tuple, table.args[1::2]))
    if term.op in ("let", "at", "call", "function"):
        return _is_written_tuple(term.args[-1 if term.op == "function" else 0])
    return term.op == "entries"


def _indented(rows: Iterable[Iterable[str]]) -> str:
    return "".join(f"\n    {'  '.join(cells)}" for cells in rows)


class Printer:
    """Gives each name a text of its own, in plain letters, that is not a word of the language."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self._taken = _KEYWORDS | WORDS.keys() | claim.model.words | set(PRINCIPLES if claim.model.axioms else ())
        self._texts: dict[Term, str] = {}
        self._experiments: dict[str, str] = {}
        self.lines: list[str] = []
        for name in claim.model.names.values():
            self.name(name)

    def name(self, name: Term) -> str:
        if name not in self._texts:
            stem = "".join(x if x.isascii() and (x.isalnum() or x == "_") else f"u{ord(x):x}" for x in name.text)
            text, number = stem, 1
            while text in self._taken:
                text = f"{stem}_{(number := number + 1)}"
            self._taken.add(text)
            self._texts[name] = text
        return self._texts[name]

    def principle(self, name: str) -> str:
        return self.name(self.claim.model.axioms[name]) if name in self.claim.model.axioms else name

    def listed(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self.text, terms))

    def pairs(self, terms: tuple[Term, ...], sign: str) -> str:
        return ", ".join(f"{self.text(a)}{sign}{self.text(b)}" for a, b in zip(terms[::2], terms[1::2], strict=True))

    def domain(self, term: Term) -> str:
        """Only here do two round brackets make an interval."""
        if term.op == "interval":
            return f"{term.text[0]}{self.listed(term.args)}{term.text[1]}"
        return f"tuple({self.text(term)})" if _is_written_tuple(term) else self.text(term)

    def text(self, term: Term) -> str:
        op, args = term.op, term.args
        match op:
            case _ if op in (*DECLARATIONS, "local"):
                return self.name(term)
            case "number":
                return f"({term.text})" if "/" in term.text or term.text.startswith("-") else term.text
            case "label":
                # In ASCII, since two labels that look alike may differ.
                plain = (x if " " <= x <= "~" and x not in '\\"' else f"\\u{{{ord(x):x}}}" for x in term.text)
                return f'"{"".join(plain)}"'
            case "in":
                return f"({self.text(args[0])} in {self.domain(args[1])})"
            case "~=":
                return f"({self.text(args[0])} ~= {args[1].text})"
            case _ if op in _BETWEEN:
                return f"({_BETWEEN[op].join(map(self.text, args))})"
            case "negative" | "not":
                return f"({'-' if op == 'negative' else 'not '}{self.text(args[0])})"
            case "if":
                return "(if {} then {} else {})".format(*map(self.text, args))
            case "at":
                return f"({self.text(args[0])}; {self.pairs(args[1:], ' = ')})"
            case "function":
                return f"({self.listed(args[:-1])}) -> {self.text(args[-1])}"
        return self._bracketed(term)

    def _bracketed(self, term: Term) -> str:
        op, args = term.op, term.args
        match op:
            case "entries":
                return f"({self.listed(args)}{',' if len(args) == 1 else ''})"
            case "index":
                return f"{self.text(args[0])}[{self.text(args[1])}]"
            case "set":
                return f"{{{self.listed(args)}}}"
            case "range":
                return f"{{{self.text(args[0])} .. {self.text(args[1])}}}"
            case "interval":
                return f"open_interval({self.listed(args)})" if term.text == "()" else self.domain(term)
            case "lookup" | "open":
                return f"{{{self.pairs(args, ': ')}{', ...' if op == 'open' else ''}}}"
            case "call":
                function = self.text(args[0]) if args[0].op == "let" else f"({self.text(args[0])})"
                return f"{function}({self.listed(args[1:])})"
            case "table":
                # Rows can stand only under a declaration of their own.
                name = Term("let", [term], "rows", None)
                self.declare(name)
                return self.name(name)
            case "uniform" if args[0].op != "interval":
                return f"uniform({self.domain(args[0])})"
            case "each":
                return f"tuple({self._comprehension(term)})"
            case "arbitrary":
                return f"arbitrary({self.listed(args)})"
            case "conditional" | "argmin" | "argmax" | "Cov" if op != "Cov" or len(args) == 3:
                return f"{term.text or op}({self.listed(args[:-1])} | {self.text(args[-1])})"
            case _ if op in _WITH_CONDITION:
                return f"{op}({' | '.join(map(self.text, args))})"
            case _ if len(args) == 1 and args[0].op == "each":
                return f"{op}({self._comprehension(args[0])})"
        return f"{op}({self.listed(args)})" if args else op

    def _comprehension(self, term: Term) -> str:
        clauses = ""
        while term.op == "each":
            name, collection, condition, term = term.args
            clauses += f" for {self.name(name)} in {self.text(collection)}"
            clauses += "" if condition.op == "true" else f" if {self.text(condition)}"
        return self.text(term) + clauses

    def _cell(self, term: Term) -> str:
        return self.text(term) if term.op in ("number", "label", "entries") else f"({self.text(term)})"

    def _rows(self, table: Term) -> Iterator[list[str]]:
        parameter, header, *rows = table.args
        if header.op == "range":
            first, last = (int(end.number) for end in header.args)
            limits.within(last - first, limits.OUTCOMES, "outcomes")
            yield [self.name(parameter), *map(write_rational, range(first, last + 1))]
        else:
            yield [self.name(parameter), *map(self._cell, header.args)]
        for row in rows:
            packed = [f"{x}/{self.text(row.args[1])}" for x in row.text.split(",")] if row.op == "packed_row" else []
            yield [self._cell(row.args[0]), *(packed or map(self._cell, row.args[1:]))]

    def _arbitrary(self, name: Term, part: Term) -> str:
        text = self.name(name)
        if name.op == "random":
            first = self._experiments.setdefault(part.text, text)
            # The second kind of line is an independent copy.
            return f"{text} ~ {self.text(part)}" if first == text else f"{text} ~ given({first}, true)"
        domain, arguments = self.domain(part.args[0]), part.args[1].args
        if part is name.args[0]:
            return f"statistic {text} of {self.text(arguments[0])} in {domain}"
        shapes = (f" {shape.text} in {self.name(arguments[int(shape.args[0].text) - 1])}" for shape in part.args[2:])
        return f"function {text}({self.listed(arguments)}) in {domain}{''.join(shapes)}"

    def declare(self, name: Term) -> None:
        text, body = self.name(name), name.args[0]
        if part := arbitrary_part(name):
            line = self._arbitrary(name, part)
        elif name.op == "constant" and body.op == "outcomes":
            line = f"outcome {text} of {self.text(body.args[0])}"
        elif name.op in UNKNOWNS:
            line = f"{name.op} {text} in {self.domain(body)}"
        elif body.op == "function":
            line = f"let {text}({self.listed(body.args[:-1])}) = {self.text(body.args[-1])}"
        else:
            line = f"{text} ~ " if name.op == "random" else f"let {text} = "
            line += "table" + _indented(self._rows(body)) if body.op == "table" else self.text(body)
        self.lines.append(line)

    def statement(self, proposition: Term, number: int, holds: bool) -> str:
        claim = self.claim
        where = f" where {' and '.join(map(self.text, claim.where))}" if claim.where else ""
        cells = map(self.name, claim.row), map(self._cell, claim.row.values())
        row = " for each" + _indented(cells) if claim.row else ""
        if proposition.op == "by" and proposition.args[1:]:
            # Its lemmas are a means to the proof, and no part of what it says.
            proposition = proposition.args[0]
        named = ", ".join(map(self.principle, claim.principles))
        by = f" by {named}" if claim.principles and "same_evidence" in claim.model.words else ""
        if proposition.op in ("evidence_step", "by"):
            link = proposition.args[0] if proposition.op == "by" else proposition
            (left, right), sign = map(self.text, link.args), "=" if link is proposition else link.op
            step = f"derive step{number}{where}:\n    {left}\n    {sign} {right} by {self.principle(proposition.text)}"
            is_used = any(has_word(x, "same_evidence") for x in (*claim.assumptions, *claim.where))
            return f"# In the conditions, evidence is equated{by}.\n" * is_used + "refute " * (not holds) + step + row
        name = f"step{number}" if claim.term.op == "derivation" else "statement"
        return f"{'claim' if holds else 'refute'} {name}: {self.text(proposition)}{where}{by}{row}"


def claims_file(claim: Claim) -> str:
    """All that a certificate says. Each step of a derivation is a statement of its own."""
    printer = Printer(claim)
    for name in claim.model.names.values():
        printer.declare(name)
    further = [x for x in subterms(*claim.model.axioms.values()) if x.op in DECLARATIONS]
    for name in in_order(x for x in further if x.text not in claim.model.names):
        printer.declare(name)
    for axiom in claim.model.axioms.values():
        left, right, condition = map(printer.text, axiom.args[:3])
        printer.lines.append(f"principle {printer.principle(axiom.text)}: {left} == {right} where {condition}")
    lines = [f"assume {printer.text(condition)}" for condition in claim.assumptions]
    steps = claim.steps if claim.is_proved else claim.steps[: claim.step or 1]
    # A counterexample to a general derivation says nothing of the earlier steps.
    said = list(enumerate(steps, 1))[-1 if claim.is_general and not claim.is_proved else 0 :]
    lines += [printer.statement(step, n, claim.is_proved or n < len(steps)) for n, step in said]
    if claim.witness:
        lines.append(f"# It fails at {printer.pairs(sum(claim.witness.items(), ()), ' = ')}.")
    return "\n".join([*printer.lines, *lines])
