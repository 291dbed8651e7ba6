"""Identity and names.

In a file a name is an identity. In Python each call declares something new, so a random variable carries a serial
number as its rank, and gets a name of its own only when a statement is made.
"""

import os
from collections.abc import Callable, Iterable
from itertools import count

from lpsym.language.tokens import canonical, is_name
from lpsym.statements.errors import InvalidInput
from lpsym.statements.statement import declaration_text
from lpsym.statements.terms import ARBITRARY, UNKNOWNS, Term, arbitrary_part, subterms

UNNAMED = "X_"
# Above the ranks of any file, so that what Python declares comes after what it has loaded.
_ranks = count(10**8)
_latest: dict[str, Term] = {}


def checked(name: str) -> str:
    if not isinstance(name, str) or not is_name(name):
        raise InvalidInput(f"{name!r} cannot be a name: use one word of letters, digits and _, such as p1")
    return canonical(name)


def next_rank() -> int:
    return next(_ranks)


def continue_from(rank: int) -> None:
    global _ranks
    _ranks = count(max(rank, next(_ranks)))


def next_serial() -> int:
    """Increasing, and unlike any from another process."""
    return next_rank() << 64 | int.from_bytes(os.urandom(8))


def make_visible(unknown: Term) -> None:
    _latest[unknown.text] = unknown


def visible(*near: Term) -> dict[str, Term]:
    """What a name in a string or a SymPy symbol means: the one that these terms use, or else the latest declared."""
    return _latest | unknowns_by_name(subterms(*near))


def unknowns_by_name(terms: Iterable[Term]) -> dict[str, Term]:
    found: dict[str, Term] = {}
    for term in terms:
        if term.op in UNKNOWNS and found.setdefault(term.text, term) is not term:
            raise InvalidInput(
                f"two different parameters or constants are named {term.text}: give each a name of its own. "
                f"If {term.text} was declared again, build again what was made from the earlier one"
            )
    return found


def rewritten(terms: Iterable[Term], rebuild: Callable[[Term, list[Term]], Term]) -> dict[Term, Term]:
    """The image of each term, given each after its parts. `rebuild` gets a declaration, or an arbitrary object, and
    its new parts."""
    images: dict[Term, Term] = {}
    for term in terms:
        args = [images[arg] for arg in term.args]
        if term.op in (*UNKNOWNS, *ARBITRARY, "random", "let"):
            images[term] = rebuild(term, args)
        else:
            images[term] = term if tuple(args) == term.args else term.rebuilt(args)
    return images


def named_apart(*roots: Term) -> dict[Term, Term]:
    """The terms as a file would have them. Unnamed variables become X, or X1, X2, ... in the order made."""
    terms = list(subterms(*roots))
    taken = set(unknowns_by_name(terms))
    # A name for an unnamed variable becomes the variable's own.
    aliases = {term.args[0]: term for term in reversed(terms) if term.op == "let" and is_unnamed(term.args[0])}
    declared = sorted((term for term in terms if term.op in ("random", "let")), key=lambda term: term.rank)
    unnamed = [term for term in declared if is_unnamed(term) and term not in aliases]
    wanted = {term.text for term in declared}
    names: dict[Term, str] = {}

    def give(term: Term, first: str, stem: str, start: int) -> None:
        spare = (name for n in count(start) if (name := f"{stem}{n}") not in taken and name not in wanted)
        names[term] = first if first and first not in taken else next(spare)
        taken.add(names[term])

    for term in declared:
        if not is_unnamed(term):
            give(term, term.text, term.text + "_", 2)
    for term in unnamed:
        give(term, "X" if len(unnamed) == 1 else "", "X", 1)

    owners = {arbitrary_part(term): aliases.get(term, term) for term in reversed(declared)}

    def rebuild(term: Term, args: list[Term]) -> Term:
        if term.op in ARBITRARY:
            return term.rebuilt(args, text=names[owners[term]], rank=0) if term in owners else term
        if term.op in UNKNOWNS:
            return term.rebuilt(args)
        if aliases.get(term.args[0]) is term:
            return args[0]
        return term.rebuilt(args, text=names[aliases.get(term, term)], rank=0)

    return rewritten(terms, rebuild)


def is_unnamed(term: Term) -> bool:
    return term.op == "random" and term.text == UNNAMED


def described(term: Term) -> str:
    """In the language, and abridged. A random variable comes with its distribution."""
    term = named_apart(term)[term]
    body = term.args[0] if term.op in ("random", "let") else term
    if body.op == "table" and body.args[1].op == "range":
        return f"<a table with {len(body.args) - 2} rows for {body.args[0]}, and the outcomes {body.args[1]}>"
    text = declaration_text(term) if term.op in ("random", "let") else str(term)
    return "\n".join(line if len(line) <= 400 else f"{line[:300]} ... {line[-80:]}" for line in text.split("\n"))
