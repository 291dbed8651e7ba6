"""What is worth telling about a verdict, on a terminal and on a page alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from lpsym.engine.evaluation.scope import conjuncts, linked
from lpsym.results import Quantity, Result
from lpsym.statements.arbitrary import objects_of
from lpsym.statements.statement import Statement
from lpsym.statements.terms import UNKNOWNS, Term, in_order, subterms, unwrapped


class Reach(NamedTuple):
    """What a proof covers."""

    experiments: str
    is_open: bool
    unknowns: list[Term]
    """Those that the statement leaves free."""
    conditions: tuple[Term, ...]
    """Those from `assume` and `where` that narrow what the statement is about."""
    objects: tuple[Term, ...] = ()
    """The arbitrary ones, which `experiments` names."""

    @property
    def constants(self) -> list[Term]:
        return [name for name in self.unknowns if name.op == "constant"]


def reach(statement: Statement) -> Reach:
    words = {term.op for term in subterms(statement.term)}
    equations = (each.args for each in conjuncts(statement.where) if each.op == "==")
    fixed = {name for name, value in (*equations, *statement.settings) if not value.reads}
    experiments = (
        "every experiment of this form" if "open" in words else ("this experiment" if "random" in words else "")
    )
    objects = [name.text for name in objects_of(statement)]
    if objects:
        experiments = "every choice of " + " and ".join(filter(None, (", ".join(objects[:-1]), objects[-1])))
    term = statement.term
    tied, conditions = linked(term.reads | term.bound, conjuncts(statement.conditions), UNKNOWNS)
    free = {name for name in tied if name in term.reads or name not in term.bound}
    # A hypothesis narrows the objects, though it may share no free name with the claim.
    parts = conjuncts(statement.conditions)
    conditions = tuple(x for x in parts if x in conditions or x.bound or Statement(x).is_general)
    return Reach(
        experiments, "open" in words or bool(objects), in_order(free - fixed), conditions, tuple(objects_of(statement))
    )


def by_domain(unknowns: Iterable[Term]) -> list[tuple[list[Term], Term]]:
    """Neighbours that have the same domain, each group with that domain."""
    return [(list(names), domain) for domain, names in groupby(unknowns, lambda name: unwrapped(name.args[0]))]


def labelled(verdict: str, checked_by: str | None) -> str:
    """`proved (kernel)`. Only a proof or a refutation has been checked by anyone."""
    return f"{verdict} ({checked_by})" if checked_by else verdict


def unprintable(error: Exception) -> str:
    """In place of the details of one result. Its verdict stands, and so does the rest of the run."""
    return f"the details cannot be printed ({str(error) or type(error).__name__})"


def parted_witness(witness: dict[str, Term]) -> tuple[dict[str, Term], dict[str, Term], dict[str, Term]]:
    """The plain part of a witness, and the two parameter values that it contrasts. The second has primes."""
    second = {name[:-1]: value for name, value in witness.items() if name.endswith("'") and name[:-1] in witness}
    plain = {name: value for name, value in witness.items() if name.removesuffix("'") not in second}
    return plain, {name: witness[name] for name in second}, second


def computed_sides(result: Result) -> Iterator[tuple[Term, Quantity]]:
    """Of the comparison that fails, less a side whose value can be read from the claim or from the witness."""
    if not (result.comparison and result.sides):
        return
    for term, side in zip(result.comparison.args, result.sides, strict=True):
        is_plain = term.op in UNKNOWNS or all(part.op in ("number", "/", "negative") for part in subterms(term))
        needs_decimals = any(other.op == "number" and "." in other.text for other in result.comparison.args)
        if not is_plain or (needs_decimals and "/" in str(term)):
            yield term, side
