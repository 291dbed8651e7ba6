"""Claims files and certificates, read and written."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from lpsym import saving
from lpsym.api import naming, session
from lpsym.api.answers import Result, Results, as_found
from lpsym.api.expressions import Expr, Operand
from lpsym.api.functions import Function
from lpsym.api.judging import check
from lpsym.api.statements import Claim, claim
from lpsym.api.writing import write_claims
from lpsym.document import Document, Fault
from lpsym.judge.certifying import verified
from lpsym.language import read_expression, read_file, read_library, writer
from lpsym.language.source import Misread, contents
from lpsym.language.tokens import canonical
from lpsym.language.used_files import is_library
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import InvalidInput
from lpsym.statements.statement import Statement
from lpsym.statements.terms import ARBITRARY, DECLARATIONS, UNKNOWNS, Term, is_function, subterms

_libraries: dict[str, Model] = {}


class Model:
    """A claims file's objects. `model.X` and `model["X"]` give a declaration, and `model["E(X)"]` any expression.

    What the file assumes goes with its parameters, constants and arbitrary objects into every claim about them.
    """

    def __init__(self, document: Document) -> None:
        cases = [(each, case) for each in document.claims for case in each.cases]
        faults = [item for item in (*document.items, *(case.statement for _, case in cases)) if isinstance(item, Fault)]
        if faults:
            raise InvalidInput("\n".join(str(fault) for fault in faults if not fault.cause))
        drafts = [
            Claim(case.statement, case.name, each.expected, case.lost_zeros)
            for each, case in cases
            if isinstance(case.statement, Statement)
        ]
        declared = [item.term for item in document.declarations]
        images = _made_new(document, [*declared, *(term for each in drafts for term in each.draft.terms)])
        self.title = document.title
        self.claims = {each.name: replace(each, draft=session.mapped(each.draft, images)) for each in drafts}
        """By name. The rows of a table are NAME[1], NAME[2], ..."""
        self.citations = {term.text: Expr(images[term]) for term in declared if term.op == "citation"}
        self.principles = {term.text: Expr(images[term]) for term in declared if term.op == "principle"}
        shown = [
            item.term for item in document.declarations if item.term.op == "let" or not is_library(item.place.file)
        ]
        self._names = {term.text: images[term] for term in shown if term.op in DECLARATIONS}
        for unknown in naming.unknowns_by_name(self._names.values()).values():
            naming.make_visible(unknown)
        if assumptions := tuple(images[term] for term in document.assumptions):
            free = (image for term, image in images.items() if term.op in (*UNKNOWNS, *ARBITRARY))
            session.assumed.update(dict.fromkeys(free, assumptions))

    def check(self, *, timeout: float | None = None, require_kernel: bool = False) -> Results:
        """A result for each of the file's claims."""
        return Results(check(each, timeout=timeout, require_kernel=require_kernel) for each in self.claims.values())

    def __getitem__(self, text: str) -> Expr:
        term = self._names.get(canonical(text)) or read_expression(text, self._names)
        return Function(term) if is_function(term) else Expr(term)

    def __getattr__(self, name: str) -> Expr:
        if name.startswith("_") or canonical(name) not in self._names:
            raise AttributeError(f"the file declares no {name}")
        return self[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self._names]

    def __repr__(self) -> str:
        return f"<model of {', '.join(self._names) or 'nothing'}, with {len(self.claims)} claims>"


def _made_new(document: Document, terms: list[Term]) -> dict[Term, Term]:
    """Random variables and arbitrary objects unlike those of any other file.

    So are the parameters, if assumptions go with them.
    """

    def rebuild(term: Term, args: list[Term]) -> Term:
        is_restricted = term.op in UNKNOWNS and document.assumptions
        is_new = term.op in ("random", *ARBITRARY)
        rank = naming.next_serial() if is_new else naming.next_rank() if is_restricted else term.rank
        return term.rebuilt(args, rank=rank)

    return naming.rewritten(subterms(*terms, *document.assumptions), rebuild)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a claims file. Nothing is checked yet."""
    model = Model(read_file(path))
    saving.note_loaded(Path(path))
    return model


def use(name: str) -> Model:
    """The definitions of a library that ships with lpsym, as in `lp.use("intervals").wilson_interval(X, 20, ".05")`."""
    if name not in _libraries:
        _libraries[name] = Model(read_library(name))
    return _libraries[name]


def to_claims(
    *claims: Operand, title: str | None = None, path: str | os.PathLike[str] | None = None, force: bool = False
) -> str:
    """The text of a claims file with these claims or results, which is also written to `path` if that is given.

    A result that was refuted becomes a `refute`. A file that lpsym did not write, or that has been edited since,
    is replaced only with `force`.
    """
    listed = [as_found(each) if isinstance(each, Result) else claim(each) for each in claims]
    return write_claims(listed, title, path, force=force)


def verify(certificate: str | os.PathLike[str] | Certificate, *, require_kernel: bool = False) -> str:
    """Replay a certificate, or the file of one. It gives the text of what is established, and of who checked it.

    One that does not hold raises Rejected. With `require_kernel`, so does one that is beyond the kernel.
    """
    if not isinstance(certificate, Certificate):
        try:
            certificate = Certificate.from_json(contents(Path(certificate), os.fspath(certificate)))
        except Misread as error:
            raise InvalidInput(str(error.fault)) from None
    certificate = verified(certificate, math.inf, is_required=require_kernel)
    return "\n".join([f"# Checked by the {certificate.checked_by}.", *writer.established(certificate)])
