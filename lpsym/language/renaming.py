"""New names for those that would be misread if a term were written down.

Terms from Python or from a certificate may give two things one name, or hide a word that they also use.
"""

from collections.abc import Sequence
from dataclasses import replace

from lpsym.language.tokens import canonical, is_name
from lpsym.model.statement import Statement
from lpsym.model.terms import DECLARATIONS, Term, subterms
from lpsym.model.vocabulary import WORDS

_BINDERS = {"function": slice(-1), "each": slice(1), "integral": slice(1, 2), "root": slice(1, 2)}


class Renaming:
    def __init__(self, roots: Sequence[Term]) -> None:
        terms = list(subterms(*roots))
        self._words = {term.op for term in terms if term.op in WORDS or term.op == "table"}
        self._taken = {canonical(term.text) for term in terms if term.op != "number"} | set(WORDS)
        self._given: set[tuple[bool, str]] = set()
        self._hiding = _hiding_locals(terms)
        self._images: dict[Term, Term] = {}
        for term in terms:
            args = [self._argument(term, arg) for arg in term.args]
            text = self._name(term) if term.op in (*DECLARATIONS, "citation", "local") else term.text
            self._images[term] = Term(term.op, args, text, term.rank)

    def __getitem__(self, term: Term) -> Term:
        return self._images[term]

    def statement(self, statement: Statement) -> Statement:
        return replace(
            statement,
            term=self[statement.term],
            assumptions=tuple(self[term] for term in statement.assumptions),
            where=tuple(self[term] for term in statement.where),
            settings=tuple((self[name], self[value]) for name, value in statement.settings),
            citations=tuple(self[term] for term in statement.citations),
        )

    def _argument(self, parent: Term, arg: Term) -> Term:
        """A table's rows can stand only under a declaration of their own."""
        if arg.op == "table" and parent.op not in DECLARATIONS and not arg.locals:
            return Term("let", [self[arg]], self._fresh("rows"))
        return self[arg]

    def _name(self, term: Term) -> str:
        name = canonical(term.text)
        if not is_name(term.text) or not is_name(name):
            return self._fresh("name")
        if term.op == "local":
            return self._fresh(name) if term in self._hiding or name != term.text else name
        key = (term.op == "citation", name)
        if key in self._given or (name in self._words and term.op != "citation"):
            return self._fresh(name)
        self._given.add(key)
        return name

    def _fresh(self, name: str) -> str:
        name = next(each for n in range(2, len(self._taken) + 3) if (each := f"{name}_{n}") not in self._taken)
        self._taken.add(name)
        return name


def _hiding_locals(terms: list[Term]) -> set[Term]:
    """The locals under whose binder a declaration or a word of the same name is written."""
    names = {term.text for term in terms if term.op == "local"}
    written: dict[Term, set[str]] = {}
    hiding = set()
    for term in terms if names else ():
        if term.op in DECLARATIONS:
            written[term] = {canonical(term.text)} & names
        else:
            written[term] = ({term.op} & names & set(WORDS)).union(*(written[arg] for arg in term.args))
        if term.op in _BINDERS:
            hiding |= {name for name in term.args[_BINDERS[term.op]] if name.text in written[term]}
    return hiding
