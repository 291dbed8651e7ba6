"""Reading a certificate, as docs/format.md specifies it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from . import limits
from .argument import Argument, canonical
from .errors import Unreadable
from .rewriting import has_word, objects_in
from .terms import ARBITRARY, PRINCIPLES, UNKNOWNS, Model, Term, arbitrary_part, conjuncts, unwrapped

FORMAT = "lpsym certificate"
_STATEMENT = {"format", "version", "verdict", "model", "assume", "where", "row", "principles", "citations", "claim"}
_FIELDS = {1: {*_STATEMENT, "step", "witness", "hints"}, 2: {*_STATEMENT, "step", "witness", "hints", "argument"}}


class Claim(NamedTuple):
    """A statement, with the verdict that a certificate gives it."""

    model: Model
    assumptions: Sequence[Term]
    where: Sequence[Term]
    row: Mapping[Term, Term]
    principles: Sequence[str]
    term: Term
    is_proved: bool
    step: int | None
    witness: Mapping[Term, Term]
    fields: Mapping[str, object]
    """As they were read."""

    @property
    def is_general(self) -> bool:
        """Whether it has arbitrary objects, or steps that must follow by named rules."""
        return self.model.is_arbitrary or "by" in self.model.words

    @property
    def steps(self) -> Sequence[Term]:
        return self.term.args if self.term.op == "derivation" else [self.term]


def read_json(text: str) -> object:
    limits.within(len(text), limits.FILE_BYTES, "bytes in a file")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"this is not a certificate: it cannot be read as JSON ({error})") from None


def _without_repeats(items: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(items)
    if len(fields) < len(items):
        raise ValueError("a key is repeated")
    return fields


def checked_fields(data: object) -> dict[str, object]:
    """The fields of a certificate of a version that is known."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise Unreadable(f'this is not a certificate: it lacks "format": "{FORMAT}"')
    if type(data.get("version")) is not int or data["version"] not in _FIELDS:
        raise Unreadable(f"this lpsym reads certificates up to version {max(_FIELDS)} only: upgrade it")
    if data.keys() - {"axioms"} != _FIELDS[data["version"]]:
        raise Unreadable("a field of the certificate is missing, unknown or of the wrong type")
    return data


def read_claim(data: object, general: Claim | None = None) -> Claim:
    """An instance of a general claim has that claim's axioms, whose objects stay arbitrary."""
    match fields := {"axioms": [], **checked_fields(data)}:
        case {
            "verdict": "proved" | "refuted" as verdict, "model": list(declarations), "assume": list(assumptions),
            "where": list(where), "row": dict(row), "principles": list(principles), "citations": list(citations),
            "claim": term, "step": None | int() as step, "witness": dict(witness), "axioms": list(axioms),
        }:  # fmt: skip
            model = _read_model(declarations)
            model.axioms = general.model.axioms if general else _read_axioms(model, axioms, assumptions)
            if not all(principle in (*PRINCIPLES, *model.axioms) for principle in principles):
                raise Unreadable("a field of the certificate is missing, unknown or of the wrong type")
            for citation in citations:
                model.read(citation)
            return Claim(
                model,
                [model.read(each) for each in assumptions],
                [model.read(each) for each in where],
                _read_values(model, row),
                principles,
                model.read_proposition(term),
                verdict == "proved",
                step,
                _read_values(model, witness, with_objects=True),
                fields,
            )
    raise Unreadable("a field of the certificate is missing, unknown or of the wrong type")


def with_verdict(claim: Claim, data: object) -> Claim:
    """A certificate of the statement that has been read, on the same terms. So what is known of them still holds."""
    other = read_claim(data)
    if any(other.fields[key] != claim.fields[key] for key in {*_STATEMENT, "axioms"} - {"verdict"}):
        raise Unreadable("the certificate is of another statement")
    witness = {claim.model.names[name.text]: claim.model.read(value.data) for name, value in other.witness.items()}
    return claim._replace(is_proved=other.is_proved, step=other.step, witness=witness, fields=other.fields)


def _read_axioms(model: Model, entries: list[object], assumptions: list[object]) -> dict[str, Term]:
    """What only the axioms name is no part of the claim's model. What is assumed of their objects is a condition."""
    stated = [entry for entry in entries if isinstance(entry, list) and entry[:1] == ["principle"]]
    wider = _read_model([entry for entry in entries if entry not in stated], model.names)
    axioms, assumed = dict[str, Term](), conjuncts(map(model.read, assumptions)) if stated else []
    for axiom in map(wider.read, stated):
        if not axiom.text.isidentifier() or axiom.text in (*PRINCIPLES, *axioms) or axiom.randoms:
            raise Unreadable("a principle is malformed, or repeats a name")
        if any(unwrapped(side).op != "Ev" for side in axiom.args[:2]) or has_word(axiom, "same_evidence"):
            raise Unreadable("a principle equates two Ev terms, under a condition that equates none")
        # One assumption may bring in an object that another is about.
        while own := [x for x in assumed if x not in axiom.args[2:] and set(objects_in(x)) & set(objects_in(axiom))]:
            axiom = Term(axiom.op, [*axiom.args, *own], axiom.text, axiom.data)
        axioms[axiom.text] = axiom
    model.words |= wider.words.difference(ARBITRARY)
    return axioms


def _read_model(declarations: list[object], earlier: Mapping[str, Term] = {}) -> Model:
    model = Model(earlier)
    for declaration in declarations:
        match declaration:
            case [str(kind), str(name), body]:
                model.declare(kind, name, body)
            case _:
                raise Unreadable("a declaration of the certificate is malformed")
    return model


def _read_values(model: Model, values: dict[str, object], *, with_objects: bool = False) -> dict[Term, Term]:
    found = {model.read(["name", name]): model.read(value) for name, value in values.items()}
    plain = [(name, value) for name, value in found.items() if not (with_objects and arbitrary_part(name))]
    if any(name.op not in UNKNOWNS or value.free or value.bound for name, value in plain):
        raise Unreadable("a row or a witness gives fixed values to parameters and constants, and nothing else")
    return found


def read_argument(data: object) -> Argument:
    """A certificate that has none is checked with no steps."""
    argument, steps = Argument(), checked_fields(data).get("argument")
    if not isinstance(steps, list | None):
        raise Unreadable("the argument is not a list of steps")
    for step in steps or []:
        match step:
            case {"rule": str(rule), "about": about, "by": dict(hint), **others} if not others:
                if argument.hints.setdefault(rule, {}).setdefault(canonical(about), hint) is not hint:
                    raise Unreadable("two steps of the argument are about the same thing")
            case _:
                raise Unreadable("a step of the argument is malformed")
    return argument
