"""Principles of evidence that a user states. Their arbitrary objects stand for anything, whatever a claim does with the
same names."""

from collections.abc import Iterable, Sequence

from lpsym.kernel.terms import PRINCIPLES
from lpsym.statements.errors import InvalidInput
from lpsym.statements.statement import Statement, conjuncts, refuse_random
from lpsym.statements.terms import (
    ARBITRARY,
    DECLARATIONS,
    Term,
    apply,
    parameters_among,
    subterms,
    unwrapped,
)


def axiom(name: str, equality: Term, condition: Term) -> Term:
    if name in PRINCIPLES:
        raise InvalidInput(f"{name} is built in: give your principle another name")
    equality = unwrapped(equality)
    if equality.op != "same_evidence" or any(unwrapped(side).op != "Ev" for side in equality.args):
        raise InvalidInput("a principle equates two Ev terms: write Ev(X, x) == Ev(Y, y) where ...", equality)
    for part in (equality, condition):
        refuse_random(part)
        if free := parameters_among(part.reads):
            raise InvalidInput(f"this leaves the parameter {free[0]} free: write always(...) around it", part)
    if any(part.op == "same_evidence" for part in subterms(condition, *equality.args)):
        raise InvalidInput("the condition of a principle cannot equate evidence", condition)
    return Term("principle", [*equality.args, condition], name)


def _objects(term: Term) -> set[Term]:
    return {part for part in subterms(term) if part.op in ("constant", *ARBITRARY)}


def with_assumptions(statement: Statement) -> tuple[Term, ...]:
    """Its axioms, each of which holds only for objects that meet what the file assumes of them."""
    found = []
    for own in statement.axioms:
        parts, objects = conjuncts(statement.assumptions), _objects(own)
        while wider := {name for part in parts if _objects(part) & objects for name in _objects(part)} - objects:
            objects |= wider
        assumed = [part for part in parts if _objects(part) & objects]
        found.append(own.rebuilt([*own.args[:2], apply("and", own.args[2], *assumed)]) if assumed else own)
    return tuple(found)


def named_apart(axioms: Sequence[Term], others: Iterable[Term]) -> tuple[Term, ...]:
    """With new names for their declarations, where other terms use those names for something else."""
    declared = {term.text: term for term in subterms(*others) if term.op in DECLARATIONS} if axioms else {}
    parts = list(subterms(*axioms))
    taken = {*declared, *(term.text for term in parts)}
    clashing = {x.text for x in parts if x.op in DECLARATIONS and declared.get(x.text, x) is not x}
    suffix = "_" * max(map(len, taken), default=0) + "any"
    images: dict[Term, Term] = {}
    for term in parts:
        is_renamed = term.op in (*DECLARATIONS, *ARBITRARY) and term.text in clashing
        images[term] = term.rebuilt((images[arg] for arg in term.args), text=term.text + suffix * is_renamed)
    return tuple(images[own] for own in axioms)
