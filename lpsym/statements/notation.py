"""Terms written in the claims language. What `verify` prints must mean what it checked."""

from lpsym.statements.packed_rows import header_cells, row_cells
from lpsym.statements.statement import Statement
from lpsym.statements.terms import DECLARATIONS, UNKNOWNS, Term, pairs, unwrapped
from lpsym.statements.vocabulary import RELATIONS, WORDS

CHOICE, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
_STRENGTH = {
    "if": CHOICE, "function": CHOICE, "or": OR, "and": AND, "not": NOT, "in": RELATION,
    "same_evidence": RELATION, "evidence_step": RELATION, **dict.fromkeys(RELATIONS, RELATION),
    "+": SUM, "*": PRODUCT, "/": PRODUCT, "negative": SIGN, "^": POWER,
}  # fmt: skip
CONDITIONAL = ("P", "E", "Var", "sup", "inf")


def strength(term: Term) -> int:
    """How tightly a term holds together when it is written without parentheses."""
    if term.op == "number":
        return PRODUCT if "/" in term.text else SIGN if term.text[0] == "-" else ATOM
    return _STRENGTH.get(term.op, ATOM)


def text_of(term: Term, needed: int = CHOICE) -> str:
    text = _bare(term)
    return text if strength(term) >= needed else f"({text})"


def _listed(terms: tuple[Term, ...]) -> str:
    return ", ".join(map(text_of, terms))


def _bare(term: Term) -> str:
    op, args = term.op, term.args
    match op:
        case _ if op in (*DECLARATIONS, "number", "local", "citation"):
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
        case "not":
            return "not " + text_of(args[0], NOT)
        case "if":
            return f"if {text_of(args[0], OR)} then {text_of(args[1], OR)} else {args[2]}"
        case "same_evidence" | "evidence_step":
            return f"{args[0]} == {args[1]}" + f" by {term.text}" * bool(term.text)
        case "in" if unwrapped(args[1]).op == "entries" and len(unwrapped(args[1]).args) == 2:
            return f"{text_of(args[0], SUM)} in tuple({args[1]})"
        case _ if strength(term) == RELATION:
            return f"{text_of(args[0], SUM)} {op} {text_of(args[1], SUM)}"
    return _bracketed(term)


def _addend(term: Term) -> str:
    if term.op == "negative":
        return " - " + text_of(term.args[0], PRODUCT)
    return " + " + text_of(term, PRODUCT)


def _bracketed(term: Term) -> str:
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
            return "{" + ", ".join(f"{key}: {value}" for key, value in pairs(args)) + ", ..." * (op == "open") + "}"
        case "at":
            settings = ", ".join(f"{name} = {text_of(value, NOT)}" for name, value in pairs(args[1:]))
            opened = text_of(args[0])[:-1] if args[0].op in ("P", "E", "Var", "risk") else f"({args[0]}"
            return f"{opened}; {settings})"
        case "each":
            return f"tuple({_comprehension(term)})"
        case "function":
            return f"({_listed(args[:-1])}) -> {args[-1]}"
        case "call":
            return f"{text_of(args[0], ATOM)}({_listed(args[1:])})"
        case "table":
            header = [args[0].text, *map(cell_text, header_cells(term))]
            rows = [header, *(map(cell_text, row_cells(row)) for row in args[2:])]
            return "table" + "".join("\n    " + "  ".join(row) for row in rows)
        case "derivation":
            return "\n    ".join(_steps(term))
        case _ if op in CONDITIONAL:
            return f"{op}({' | '.join(map(text_of, args))})"
        case _ if takes_comprehension(term):
            return f"{op}({_comprehension(args[0])})"
    return f"{op}({_listed(args)})" if args else op


def takes_comprehension(term: Term) -> bool:
    """Whether it is written as sum(k for k in S) is."""
    return term.op in WORDS and term.op not in CONDITIONAL and len(term.args) == 1 and term.args[0].op == "each"


def cell_text(term: Term) -> str:
    """In a table a space parts two cells, and a bare word may be a label."""
    text = text_of(term)
    return text if term.op in ("number", "label", "entries") else f"({text})"


def _escaped(character: str) -> str:
    if character in '\\"':
        return "\\" + character
    return character if character.isprintable() else f"\\u{{{ord(character):x}}}"


def _comprehension(term: Term) -> str:
    clauses = ""
    while term.op == "each":
        name, collection, condition, term = term.args
        clauses += f" for {name} in {text_of(collection, OR)}"
        clauses += f" if {text_of(condition, OR)}" * (condition.op != "true")
    return f"{term}{clauses}"


def _steps(derivation: Term) -> list[str]:
    """Steps share a side with the one before. One that does not is written whole."""
    lines: list[str] = []
    previous = None
    for step in derivation.args:
        if strength(step) != RELATION:
            lines.append(f"and {step}")
            previous = None
            continue
        left, right = step.args
        if left is not previous:
            lines.append("and " * bool(lines) + text_of(left, SUM))
        relation = "=" if step.op in ("==", "evidence_step") else "==" if step.op == "same_evidence" else step.op
        lines.append(f"{relation} {text_of(right, SUM)}" + f"  by {step.text}" * bool(step.text))
        previous = right
    return lines


def declaration_text(term: Term) -> str:
    body = term.args[0]
    if term.op in UNKNOWNS:
        return f"{term.op} {term} in {body}"
    if term.op == "random":
        return f"{term} ~ {body}"
    if term.op == "citation":
        return f"cite {term} {body}: {term.args[1]}"
    if body.op == "function":
        return f"let {term}({_listed(body.args[:-1])}) = {body.args[-1]}"
    return f"let {term} = {body}"


def model_lines(statement: Statement) -> list[str]:
    """The lines of a claims file that a statement rests on."""
    return [
        *map(declaration_text, statement.declarations()),
        *(f"assume {condition}" for condition in statement.assumptions),
        *map(declaration_text, statement.citations),
    ]
