"""A certificate, written from the terms of a statement and read back into them. docs/format.md has the format."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Literal

from lpsym.kernel.certificate import FORMAT, checked_fields, read_json
from lpsym.kernel.errors import TooLarge, Unreadable
from lpsym.kernel.terms import WITH_TEXT
from lpsym.statements.errors import InvalidInput, PastLimit
from lpsym.statements.statement import Statement
from lpsym.statements.terms import DECLARATIONS, UNKNOWNS, Term, subterms

VERSION = 2
_WITH_TEXT = (*WITH_TEXT, "local")


@dataclass(frozen=True)
class Certificate:
    statement: Statement
    verdict: str
    witness: tuple[tuple[Term, Term], ...] = ()
    """For a refutation: a value for each free parameter and constant."""
    step: int | None = None
    """For a refuted derivation: the step that fails, from 1."""
    hints: tuple[dict[str, object], ...] = ()
    """What the engine needs to replay a verdict of its own."""
    argument: tuple[object, ...] | None = None
    """The steps that the kernel checks. None where the verdict is the engine's."""
    version: int = VERSION

    @property
    def checked_by(self) -> Literal["kernel", "engine"]:
        return "engine" if self.argument is None else "kernel"

    def fields(self) -> dict[str, object]:
        """As JSON data."""
        statement = self.statement
        declarations = statement.declarations()
        _by_name(everything := statement.declarations(with_axioms=True) if statement.axioms else declarations)
        fields: dict[str, object] = {
            "format": FORMAT,
            "version": self.version,
            "verdict": self.verdict,
            "model": [[term.op, term.text, encode(term.args[0])] for term in declarations],
            "assume": [encode(term) for term in statement.assumptions],
            "where": [encode(term) for term in statement.where],
            "row": {name.text: encode(value) for name, value in statement.settings},
            "principles": list(statement.principles),
            "citations": [encode(term) for term in statement.citations],
            "claim": encode(statement.term),
            "step": self.step,
            "witness": {name.text: encode(value) for name, value in self.witness},
            "hints": list(self.hints),
        }
        if statement.axioms:
            further = [term for term in everything if term not in declarations]
            fields["axioms"] = [*([x.op, x.text, encode(x.args[0])] for x in further), *map(encode, statement.axioms)]
        return (
            fields
            if self.version == 1
            else {**fields, "argument": None if self.argument is None else list(self.argument)}
        )

    def to_json(self) -> str:
        """With a line for each field, and for each step of the argument."""
        written = {key: json.dumps(value, ensure_ascii=False) for key, value in self.fields().items()}
        if self.argument:
            written["argument"] = (
                "[\n  " + ",\n  ".join(json.dumps(x, ensure_ascii=False) for x in self.argument) + "\n ]"
            )
        return "{\n" + ",\n".join(f' "{key}": {text}' for key, text in written.items()) + "\n}\n"

    @staticmethod
    def from_json(text: str) -> Certificate:
        try:
            return _read(checked_fields(read_json(text)))
        except Unreadable as error:
            raise InvalidInput(str(error)) from None
        except TooLarge as error:
            raise PastLimit(str(error)) from None
        except RecursionError:
            raise PastLimit("too large: this certificate is nested too deeply") from None


def encode(term: Term) -> object:
    if term.op == "number":
        return term.text
    if term.op in DECLARATIONS:
        return ["name", term.text]
    text = [term.text] if term.op in _WITH_TEXT else []
    return [term.op, *text, *map(encode, term.args)]


def decode(data: object, names: dict[str, Term]) -> Term:
    match data:
        case str():
            return Term("number", text=data)
        case ["name", str(name)] if name in names:
            return names[name]
        case ["name", str(name)]:
            raise InvalidInput(f"the certificate uses {name!r} before declaring it")
        case [str(op), str(text), *args] if op in _WITH_TEXT:
            return Term(op, [decode(arg, names) for arg in args], text)
        case [str(op), *args] if op not in (*_WITH_TEXT, *DECLARATIONS, "number"):
            return Term(op, [decode(arg, names) for arg in args])
    raise InvalidInput(f"the certificate has {json.dumps(data)[:40]} where a term belongs")


def _by_name(declarations: list[Term]) -> dict[str, Term]:
    names: dict[str, Term] = {}
    for term in declarations:
        if names.setdefault(term.text, term) is not term:
            raise InvalidInput(f"two different things are named {term.text}: give each a name of its own")
    return names


def _read(data: dict[str, object]) -> Certificate:
    match {"argument": None, "axioms": [], **data}:
        case {
            "verdict": "proved" | "refuted" as verdict, "model": list(model), "assume": list(assumptions),
            "where": list(where), "row": dict(row), "principles": list(principles),
            "citations": list(citations), "claim": claim, "step": None | int() as step,
            "witness": dict(witness), "hints": list(hints), "version": int(version),
            "argument": None | list() as argument, "axioms": list(axioms),
        } if (
            all(isinstance(principle, str) for principle in principles)
            and all(isinstance(hint, dict) for hint in hints)
        ):  # fmt: skip
            names = _read_model(model)
            stated = [entry for entry in axioms if isinstance(entry, list) and entry[:1] == ["principle"]]
            wider = _read_model([*model, *(entry for entry in axioms if entry not in stated)]) if axioms else names
            statement = Statement(
                decode(claim, names),
                tuple(decode(term, names) for term in assumptions),
                tuple(decode(term, names) for term in where),
                _read_values(row, names),
                tuple(principles),
                tuple(decode(term, names) for term in citations),
                tuple(decode(term, wider) for term in stated),
            )
            _require_plain_reading(statement)
            steps = None if argument is None else tuple(argument)
            return Certificate(statement, verdict, _read_values(witness, names), step, tuple(hints), steps, version)
    raise InvalidInput("a field of the certificate is missing, unknown or of the wrong type")


def _require_plain_reading(statement: Statement) -> None:
    """Refuse what would be printed as something else: out of a derivation, a step reads as a whole chain."""
    steps = statement.term.args if statement.term.op == "derivation" else ()
    inner = [part for step in steps for part in (step.args if step.op in ("evidence_step", "by") else [step])]
    for term in subterms(*(inner or statement.terms[:1]), *statement.terms[1:]):
        if term.op in ("evidence_step", "by"):
            raise InvalidInput("the certificate has a step of evidence outside a derivation")
        if term.op == "citation" and term.args[0].op != "label":
            raise InvalidInput("the source of a citation must be a label")


def _read_model(model: list[object]) -> dict[str, Term]:
    names: dict[str, Term] = {}
    for rank, declaration in enumerate(model):
        match declaration:
            case [str(op), str(name), body] if op in DECLARATIONS and name.isidentifier() and name not in names:
                names[name] = Term(op, [decode(body, names)], name, rank if op in UNKNOWNS else 0)
            case _:
                raise InvalidInput(f"declaration {rank + 1} of the certificate is malformed, or repeats a name")
    return names


def _read_values(values: dict[str, object], names: dict[str, Term]) -> tuple[tuple[Term, Term], ...]:
    return tuple((decode(["name", name], names), decode(value, names)) for name, value in values.items())
