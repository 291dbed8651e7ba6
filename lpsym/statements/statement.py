"""A statement: a term, with everything that its meaning depends on."""

from dataclasses import dataclass

from lpsym.kernel.terms import PRINCIPLES
from lpsym.statements.errors import InvalidInput
from lpsym.statements.terms import DECLARATIONS, UNKNOWNS, Term, is_evidence, is_function, subterms
from lpsym.statements.vocabulary import DEFAULT_PRINCIPLES


@dataclass(frozen=True)
class Statement:
    term: Term
    """A proposition, a `derivation`, or the expression to show."""
    assumptions: tuple[Term, ...] = ()
    where: tuple[Term, ...] = ()
    settings: tuple[tuple[Term, Term], ...] = ()
    """The parameters and constants that a table's row sets, with their values."""
    principles: tuple[str, ...] = DEFAULT_PRINCIPLES
    citations: tuple[Term, ...] = ()

    @property
    def conditions(self) -> tuple[Term, ...]:
        return (*self.assumptions, *self.where)

    @property
    def terms(self) -> tuple[Term, ...]:
        settings = (term for setting in self.settings for term in setting)
        return (self.term, *self.conditions, *settings, *self.citations)

    def declarations(self) -> list[Term]:
        """What it names, each after all that it uses, with parameters and constants in their own order."""
        named = [term for term in subterms(*self.terms) if term.op in DECLARATIONS]
        unknowns = sorted((term for term in named if term.op in UNKNOWNS), key=lambda term: term.rank)
        return [term for term in subterms(*unknowns, *named) if term.op in DECLARATIONS]

    def check_form(self) -> None:
        """Refuse what no values could make meaningful."""
        for principle in self.principles:
            if principle not in PRINCIPLES:
                raise InvalidInput(f"there is no principle {principle!r}: use one of {', '.join(PRINCIPLES)}")
        for term in self.terms:
            if term.locals or is_function(term):
                raise InvalidInput(f"{term} lacks a value for an argument", term)
            if is_evidence(term):
                raise InvalidInput("evidence has no value: equate it, as in Ev(X, x) == Ev(Y, y)", term)
        for term in subterms(*self.terms):
            if term.op not in UNKNOWNS:
                for arg in term.args[: 1 if term.op == "in" else None]:
                    if arg.text == "()" and arg.op == "interval":
                        raise InvalidInput(f"{arg} is an open interval only after `in`: write it there", term)
        for term in self.terms[1:]:
            refuse_random(term)
        for condition in self.conditions:
            if condition.bound:
                raise InvalidInput("a condition cannot range over the parameters that it restricts", condition)
        if any(name.op not in UNKNOWNS for name, _ in self.settings):
            raise InvalidInput("a row can set only parameters and constants")
        if len(dict(self.settings)) < len(self.settings):
            raise InvalidInput("a row sets one name twice")
        if any(citation.op != "citation" for citation in self.citations):
            raise InvalidInput("only a citation can be cited")


def refuse_random(term: Term) -> None:
    if term.randoms:
        variable = min(term.randoms, key=lambda each: each.text)
        raise InvalidInput(
            f"{variable} is random, and stands outside every P and E: write P(...) or E(...) around it",
            variable,
        )


def declaration_text(term: Term) -> str:
    body = term.args[0]
    if term.op in UNKNOWNS:
        return f"{term.op} {term} in {body}"
    if term.op == "random":
        return f"{term} ~ {body}"
    if term.op == "citation":
        return f"cite {term} {body}: {term.args[1]}"
    if body.op == "function":
        return f"let {term}({', '.join(map(str, body.args[:-1]))}) = {body.args[-1]}"
    return f"let {term} = {body}"


def model_lines(statement: Statement) -> list[str]:
    """The lines of a claims file that a statement rests on."""
    return [
        *map(declaration_text, statement.declarations()),
        *(f"assume {condition}" for condition in statement.assumptions),
        *map(declaration_text, statement.citations),
    ]
