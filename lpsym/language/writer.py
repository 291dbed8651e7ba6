"""Statements written back as a claims file, which reads as the same statements."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lpsym.document import Expected, Fault
from lpsym.language import read_text
from lpsym.language.renaming import Renaming
from lpsym.language.same_statement import are_alike
from lpsym.language.shadowing import idle_settings
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import InvalidInput
from lpsym.statements.lemmas import without_lemmas
from lpsym.statements.notation import cell_text, text_of
from lpsym.statements.statement import Statement, declaration_text, model_lines
from lpsym.statements.terms import label, subterms

_KEYWORDS = {"proved": "claim", "refuted": "refute", "shown": "show"}


class Entry(NamedTuple):
    name: str
    statement: Statement
    expected: Expected = "proved"


def claims_file(entries: Sequence[Entry], title: str | None = None) -> str:
    """The model that the statements share, and then each of them."""
    if len({entry.statement.assumptions for entry in entries}) > 1:
        raise InvalidInput("these statements assume different things: write each to a file of its own")
    renaming = Renaming([term for entry in entries for term in (*entry.statement.terms, *entry.statement.axioms)])
    sections = [[f"title {label(' '.join(title.split()))}"]] if title else []
    sections += _sections([entry._replace(statement=_as_written(entry.statement, renaming)) for entry in entries])
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def established(certificate: Certificate) -> list[str]:
    """The lines of a claims file that says all that a certificate establishes.

    Raises InvalidInput unless they read back as the certificate's own statement.
    """
    witness = (term for pair in certificate.witness for term in pair)
    renaming = Renaming([*certificate.statement.terms, *certificate.statement.axioms, *witness])
    expected: Expected = "proved" if certificate.verdict == "proved" else "refuted"
    statement = _as_written(certificate.statement, renaming)
    model, claim = _sections([Entry("statement", statement, expected)])
    lines = "\n".join(model + claim).split("\n")
    values = ", ".join(f"{renaming[name]} = {renaming[value]}" for name, value in certificate.witness)
    if expected == "refuted" and (values or certificate.step):
        subject = f"Step {certificate.step}" if certificate.step else "It"
        lines.append(f"# {subject} fails{f' at {values}' * bool(values)}.")
    _require_same_reading("\n".join(lines), statement)
    return lines


def _as_written(statement: Statement, renaming: Renaming) -> Statement:
    idle = idle_settings(statement)
    settings = tuple(pair for pair in statement.settings if pair[0] not in idle)
    return without_lemmas(renaming.statement(replace(statement, settings=settings)))


def _require_same_reading(text: str, statement: Statement) -> None:
    document = read_text(text)
    readings = [case.statement for claim in document.claims for case in claim.cases]
    for item in (*document.items, *readings):
        if isinstance(item, Fault):
            raise InvalidInput(f"its statement cannot be written in the claims language ({item.message})")
    if not (len(readings) == 1 and isinstance(readings[0], Statement) and are_alike(statement, readings[0])):
        raise InvalidInput("its statement cannot be written in the claims language, where it would read as another")


def _sections(entries: Sequence[Entry]) -> list[list[str]]:
    if not entries:
        return []
    statements = [entry.statement for entry in entries]
    terms = [term for statement in statements for term in statement.terms]
    citations = dict.fromkeys(citation for statement in statements for citation in statement.citations)
    axioms = tuple(dict.fromkeys(axiom for statement in statements for axiom in statement.axioms))
    if len({axiom.text for axiom in axioms}) < len(axioms):
        raise InvalidInput("two different principles have one name: give each a name of its own")
    whole = Statement(terms[0], statements[0].assumptions, where=tuple(terms), axioms=axioms)
    model = [*model_lines(whole), *map(declaration_text, citations)]
    return [model, [line for entry in entries for line in _claim_lines(entry)]]


def _claim_lines(entry: Entry) -> Iterator[str]:
    statement, keyword = entry.statement, _KEYWORDS[entry.expected]
    clauses = ""
    if statement.where:
        several = len(statement.where) > 1
        clauses += " where " + " and ".join(f"({each})" if several else str(each) for each in statement.where)
    if any(term.op == "same_evidence" for term in subterms(statement.term)):
        clauses += f" by {', '.join(statement.principles)}"
    if statement.citations:
        clauses += f" using {', '.join(map(text_of, statement.citations))}"
    table = " for each" if statement.settings else ""
    if statement.term.op == "derivation":
        yield f"{'refute ' * (keyword == 'refute')}derive {entry.name}{clauses}:\n    {statement.term}{table}"
    else:
        yield f"{keyword} {entry.name}: {statement.term}{clauses}{table}"
    if statement.settings:
        yield "    " + "  ".join(name.text for name, _ in statement.settings)
        yield "    " + "  ".join(cell_text(value) for _, value in statement.settings)
