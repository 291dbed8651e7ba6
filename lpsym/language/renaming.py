"""Terms in a form that can be written down without being misread.

Terms from Python or from a certificate may give two things one name, or hide a word or a name that they also use.
"""

from collections.abc import Sequence
from dataclasses import replace

from lpsym.language.pairs import looks_like_interval, misread_pairs
from lpsym.language.tokens import canonical, is_name
from lpsym.statements.notation import takes_comprehension, word_of
from lpsym.statements.statement import Statement
from lpsym.statements.terms import (
    DECLARATIONS,
    UNKNOWNS,
    Term,
    apply,
    arbitrary_part,
    bound_locals,
    plain_local,
    renamed,
    scope_of,
    subterms,
    written_names,
)
from lpsym.statements.vocabulary import WORDS


class Renaming:
    def __init__(self, roots: Sequence[Term]) -> None:
        terms = list(subterms(*roots))
        self._pairs = set(misread_pairs(*roots))
        self._words = set(map(word_of, terms)) & {*WORDS, "table"}
        if any(self._needs_tuple(term, position) for term in terms for position in range(len(term.args))):
            self._words.add("tuple")
        self._taken = {canonical(term.text) for term in terms if term.op != "number"} | set(WORDS)
        self._given: set[tuple[bool, str]] = set()
        self._names = {term: self._name(term) for term in terms if term.op in (*DECLARATIONS, "citation")}
        self._unknowns = {name for term, name in self._names.items() if term.op in UNKNOWNS}
        # An arbitrary object goes by the name of its first declaration.
        for name in reversed(Statement(apply("true"), where=tuple(roots)).declarations()):
            if part := arbitrary_part(name):
                self._names[part] = self._names[name]
        self._images: dict[Term, Term] = {}
        for term in terms:
            args = [self._argument(term, position) for position in range(len(term.args))]
            self._images[term] = self._hiding_nothing(term.rebuilt(args, text=self._names.get(term)))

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
            axioms=tuple(self[term] for term in statement.axioms),
        )

    def _needs_tuple(self, parent: Term, position: int) -> bool:
        """A pair must not look like an interval, and a comprehension cannot stand alone."""
        is_last = position == len(parent.args) - 1
        if parent.args[position].op == "each":
            return not (takes_comprehension(parent) or (parent.op == "each" and is_last))
        if (parent.op, position) == ("each", 1):
            return looks_like_interval(parent.args[1])
        return is_last and parent in self._pairs

    def _argument(self, parent: Term, position: int) -> Term:
        """A table's rows can stand only under a declaration of their own."""
        arg = parent.args[position]
        if arg.op == "table" and parent.op not in DECLARATIONS and not arg.locals:
            return Term("let", [self[arg]], self._fresh("rows"))
        return apply("tuple", self[arg]) if self._needs_tuple(parent, position) else self[arg]

    def _name(self, term: Term) -> str:
        name = canonical(term.text)
        if not is_name(term.text) or not is_name(name):
            return self._fresh("name")
        key = (term.op == "citation", name)
        if key in self._given or (name in self._words and term.op != "citation"):
            return self._fresh(name)
        self._given.add(key)
        return name

    def _hiding_nothing(self, term: Term) -> Term:
        for own in bound_locals(term):
            name = canonical(own.text) if is_name(own.text) and is_name(canonical(own.text)) else "name"
            may_hide = name in self._words or (False, name) in self._given
            # The variable of an integral is read as the parameter of that name, if there is one.
            is_misread = name != own.text or (term.op == "integral" and name in self._unknowns)
            if is_misread or (may_hide and name in written_names(*scope_of(term))):
                term = term.rebuilt(renamed(term.op, term.args, own, plain_local(self._fresh(name))))
        return term

    def _fresh(self, name: str) -> str:
        name = next(each for n in range(2, len(self._taken) + 3) if (each := f"{name}_{n}") not in self._taken)
        self._taken.add(name)
        return name
