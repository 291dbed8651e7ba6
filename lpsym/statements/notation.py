"""Terms written in the claims language. What `verify` prints must mean what it checked."""

from __future__ import annotations

from typing import Protocol

from lpsym.statements.vocabulary import RELATIONS, WORDS

CHOICE, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
_STRENGTH = {
    "if": CHOICE, "function": CHOICE, "or": OR, "and": AND, "not": NOT, "in": RELATION,
    "same_evidence": RELATION, "evidence_step": RELATION, "by": RELATION, **dict.fromkeys(RELATIONS, RELATION),
    "+": SUM, "*": PRODUCT, "/": PRODUCT, "negative": SIGN, "^": POWER,
}  # fmt: skip
CONDITIONAL = ("P", "E", "Var", "Cov", "sup", "inf", "argmin", "argmax")


class Tree(Protocol):
    """All that is read of a term. `Term` prints itself with this module, so it cannot be imported here."""

    @property
    def op(self) -> str: ...

    @property
    def args(self) -> tuple[Tree, ...]: ...

    @property
    def text(self) -> str: ...

    @property
    def locals(self) -> frozenset[Tree]: ...


def is_sometimes(term: Tree) -> bool:
    """Whether it is not always(not C), which is written sometimes(C)."""
    return term.op == "not" and term.args[0].op == "always" and term.args[0].args[0].op == "not"


def word_of(term: Tree) -> str:
    """Its operation, as that is written."""
    return term.text if term.op == "conditional" else "sometimes" if is_sometimes(term) else term.op


def strength(term: Tree) -> int:
    """How tightly a term holds together when it is written without parentheses."""
    if is_sometimes(term):
        return ATOM
    if term.op == "number":
        return PRODUCT if "/" in term.text else SIGN if term.text[0] == "-" else ATOM
    return _STRENGTH.get(term.op, ATOM)


def text_of(term: Tree, needed: int = CHOICE) -> str:
    text = _bare(term)
    return text if strength(term) >= needed else f"({text})"


def _listed(terms: tuple[Tree, ...]) -> str:
    return ", ".join(map(text_of, terms))


def _bare(term: Tree) -> str:
    op, args = term.op, term.args
    match op:
        case "parameter" | "constant" | "random" | "let" | "number" | "local" | "citation" | "principle":
            return term.text
        case "label":
            return '"' + "".join(map(_escaped, term.text)) + '"'
        case "+":
            return text_of(args[0], SUM) + "".join(map(_addend, args[1:]))
        case "*":
            return "*".join([text_of(args[0], PRODUCT), *(text_of(arg, POWER) for arg in args[1:])])
        case "/":
            return f"{text_of(args[0], PRODUCT)}/{text_of(args[1], POWER)}"
        case "^":
            return f"{text_of(args[0], ATOM)}^{text_of(args[1], ATOM)}"
        case "negative":
            return "-" + text_of(args[0], POWER)
        case "and" | "or":
            return f" {op} ".join(text_of(arg, strength(term) + 1) for arg in args)
        case "not" if is_sometimes(term):
            return f"sometimes({term.args[0].args[0].args[0]})"
        case "not":
            return "not " + text_of(args[0], NOT)
        case "if":
            return f"if {text_of(args[0], OR)} then {text_of(args[1], OR)} else {args[2]}"
        case "same_evidence" | "evidence_step":
            return f"{args[0]} == {args[1]}" + (f" by {term.text}" if term.text else "")
        case "by":
            return f"{args[0]} by {term.text}"
        case "in" if _is_pair(args[1]):
            return f"{text_of(args[0], SUM)} in tuple({args[1]})"
        case _ if strength(term) == RELATION:
            return f"{text_of(args[0], SUM)} {op} {text_of(args[1], SUM)}"
    return _bracketed(term)


def _is_pair(term: Tree) -> bool:
    return _is_pair(term.args[0]) if term.op == "let" else term.op == "entries" and len(term.args) == 2


def _addend(term: Tree) -> str:
    if term.op == "negative":
        return " - " + text_of(term.args[0], PRODUCT)
    return " + " + text_of(term, PRODUCT)


def _bracketed(term: Tree) -> str:
    op, args = term.op, term.args
    match op:
        case "entries":
            return f"({_listed(args)}{',' * (len(args) == 1)})"
        case "index":
            return f"{text_of(args[0], ATOM)}[{args[1]}]"
        case "set":
            return f"{{{_listed(args)}}}"
        case "range":
            first, last = text_of(args[0], SUM), text_of(args[1], SUM)
            return f"{{{first}{' .. ' if '.' in (first[-1], last[0]) else '..'}{last}}}"
        case "interval":
            return f"{term.text[0]}{_listed(args)}{term.text[1]}"
        case "lookup" | "open":
            return (
                "{"
                + ", ".join(f"{key}: {value}" for key, value in zip(args[::2], args[1::2], strict=True))
                + (", ..." if op == "open" else "")
                + "}"
            )
        case "at":
            given = zip(args[1::2], args[2::2], strict=True)
            settings = ", ".join(f"{name} = {text_of(value, NOT)}" for name, value in given)
            opened = text_of(args[0])[:-1] if args[0].op in ("P", "E", "Var", "risk") else f"({args[0]}"
            return f"{opened}; {settings})"
        case "each":
            return f"tuple({_comprehension(term)})"
        case "function":
            return f"({_listed(args[:-1])}) -> {args[-1]}"
        case "call":
            return f"{text_of(args[0], ATOM)}({_listed(args[1:])})"
        case "table":
            rows = [[args[0].text, *_cells(args[1])], *map(_cells, args[2:])]
            return "table" + "".join("\n    " + "  ".join(row) for row in rows)
        case "state" if is_own_state(term):
            return f"state({args[0]})"
        case "derivation":
            return "\n    ".join(_steps(term))
        case "arbitrary":
            return f"arbitrary({_listed(args)})"
        case "arbitrary_value":
            return f"{term.text}({_listed(args[1].args)})"
        case "argmin" | "argmax" if args[-1].op == "true":
            return f"{op}({_listed(args[:-1])})"
        case _ if op == "conditional" or (op in CONDITIONAL and len(args) > 1 + (op == "Cov")):
            return f"{term.text or op}({_listed(args[:-1])} | {args[-1]})"
        case _ if takes_comprehension(term):
            return f"{op}({_comprehension(args[0])})"
    return f"{op}({_listed(args)})" if args else op


def is_own_state(state: Tree) -> bool:
    """Whether its start and update are plainly those of its variable's process, so that they can be left out."""
    variable, start, update = state.args
    design = variable
    while design.op in ("let", "random", "given", "call", "function"):
        design = design.args[-1 if design.op == "function" else 0]
    is_own = design.op == "process" and design.args[0] is start and design.args[2] is update
    return is_own and not (start.locals or update.locals)


def takes_comprehension(term: Tree) -> bool:
    """Whether it is written as sum(k for k in S) is."""
    return term.op in WORDS and term.op not in CONDITIONAL and len(term.args) == 1 and term.args[0].op == "each"


def cell_text(term: Tree) -> str:
    """In a table a space parts two cells, and a bare word may be a label."""
    text = text_of(term)
    return text if term.op in ("number", "label", "entries") else f"({text})"


def _cells(row: Tree) -> list[str]:
    """Of a table's header or one of its rows, either of which may be packed."""
    if row.op == "range":
        return [str(outcome) for outcome in range(int(row.args[0].text), int(row.args[1].text) + 1)]
    if row.op == "packed_row":
        return [cell_text(row.args[0]), *(f"{numerator}/{row.args[1].text}" for numerator in row.text.split(","))]
    return [cell_text(cell) for cell in row.args]


def _escaped(character: str) -> str:
    if character in '\\"':
        return "\\" + character
    return character if character.isprintable() else f"\\u{{{ord(character):x}}}"


def _comprehension(term: Tree) -> str:
    clauses = ""
    while term.op == "each":
        name, collection, condition, term = term.args
        clauses += f" for {name} in {text_of(collection, OR)}"
        if condition.op != "true":
            clauses += f" if {text_of(condition, OR)}"
    return f"{term}{clauses}"


def _steps(derivation: Tree) -> list[str]:
    """Steps share a side with the one before. One that does not is written whole."""
    lines: list[str] = []
    previous = None
    for whole in derivation.args:
        if strength(whole) != RELATION:
            lines.append(f"and {whole}")
            previous = None
            continue
        reasons, step = whole.text, whole.args[0] if whole.op == "by" else whole
        left, right = step.args
        if left is not previous:
            lines.append(("and " if lines else "") + text_of(left, SUM))
        relation = "=" if step.op in ("==", "evidence_step") else "==" if step.op == "same_evidence" else step.op
        lines.append(f"{relation} {text_of(right, SUM)}" + (f"  by {reasons}" if reasons else ""))
        previous = right
    return lines
