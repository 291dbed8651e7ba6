"""A statement: a term, with everything that its meaning depends on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from lpsym.kernel.terms import PRINCIPLES
from lpsym.statements.errors import InvalidInput
from lpsym.statements.notation import SUM, text_of
from lpsym.statements.terms import (
    ARBITRARY,
    DECLARATIONS,
    OPTIMISERS,
    UNKNOWNS,
    Term,
    apply,
    arbitrary_part,
    in_order,
    is_evidence,
    is_function,
    is_outcome,
    parameters_among,
    subterms,
    unwrapped,
)
from lpsym.statements.vocabulary import DEFAULT_PRINCIPLES, FORMS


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
    axioms: tuple[Term, ...] = ()
    """The user's own principles that it names. They are not among its terms, since it is not about their objects."""

    @property
    def conditions(self) -> tuple[Term, ...]:
        return (*self.assumptions, *self.where)

    @property
    def terms(self) -> tuple[Term, ...]:
        settings = (term for setting in self.settings for term in setting)
        return (self.term, *self.conditions, *settings, *self.citations)

    @property
    def is_general(self) -> bool:
        """Whether it has arbitrary objects, or steps that must follow by named rules. Only the kernel proves these."""
        return any(term.op in (*ARBITRARY, "by") for term in subterms(*self.terms))

    def declarations(self, *, with_axioms: bool = False) -> list[Term]:
        """What it names, each after all that it uses, with parameters and constants in their own order."""
        named = [term for term in subterms(*self.terms, *self.axioms * with_axioms) if term.op in DECLARATIONS]
        unknowns = sorted((term for term in named if term.op in UNKNOWNS), key=lambda term: term.rank)
        return [term for term in subterms(*unknowns, *named) if term.op in DECLARATIONS]

    def check_form(self) -> None:
        """Refuse what no values could make meaningful."""
        own = [axiom.text for axiom in self.axioms]
        if any(axiom.op != "principle" for axiom in self.axioms) or len({*own} - {*PRINCIPLES}) < len(own):
            raise InvalidInput("each principle must be stated once, under a name of its own")
        for principle in (*self.principles, *(x.text for x in (self.term, *self.term.args) if x.op == "evidence_step")):
            if principle not in (*PRINCIPLES, *own):
                raise InvalidInput(f"there is no principle {principle!r}: use one of {', '.join(PRINCIPLES)}")
        for term in self.terms:
            if term.locals or is_function(term):
                raise InvalidInput(f"{term} lacks a value for an argument", term)
            if is_evidence(term):
                raise InvalidInput("evidence has no value: equate it, as in Ev(X, x) == Ev(Y, y)", term)
        for term in subterms(*self.terms):
            if term.op not in (*UNKNOWNS, "arbitrary_value"):
                for arg in term.args[: 1 if term.op == "in" else None]:
                    if arg.text == "()" and arg.op == "interval":
                        raise InvalidInput(f"{arg} is an open interval only after `in`: write it there", term)
        for term in self.terms[1:]:
            refuse_random(term)
        for condition in conjuncts(self.conditions):
            if condition.bound and (free := parameters_among(condition.reads)):
                raise InvalidInput(
                    f"this condition ranges over the parameters, and also leaves {free[0]} free: "
                    "write always(...) around it, or make it two conditions",
                    condition,
                )
        for optimum in (term for term in subterms(*self.terms) if term.op in OPTIMISERS):
            self._check_narrowing(optimum)
        if any(name.op not in UNKNOWNS for name, _ in self.settings):
            raise InvalidInput("a row can set only parameters and constants")
        if len(dict(self.settings)) < len(self.settings):
            raise InvalidInput("a row sets one name twice")
        if any(citation.op != "citation" for citation in self.citations):
            raise InvalidInput("only a citation can be cited")

    def _check_narrowing(self, optimum: Term) -> None:
        """Refuse a condition of which it is not plain whether it narrows what an optimum ranges over."""
        word, names, own = optimum.op, frozenset(optimum.args[1:-1]), conjuncts(optimum.args[-1:])
        for condition in narrowing_conditions(optimum, conjuncts(self.conditions)):
            name = in_order(condition.reads & names)[0]
            if condition in own:
                continue
            if condition.bound or condition.reads - names - optimum.reads:
                raise InvalidInput(
                    f"this condition narrows {name}, which {word} varies, but involves more than {word} does: "
                    f"repeat it after the | in {word}",
                    condition,
                )
            if condition in conjuncts(self.where) and not condition.reads.isdisjoint(names & self.term.reads):
                raise InvalidInput(
                    f"{name} is free in the claim and is also varied by {word}, so `where` could narrow either: to "
                    f"narrow both, repeat the condition after the | in {word}, and otherwise use a second name",
                    condition,
                )


def narrowing_conditions(optimum: Term, conditions: Iterable[Term]) -> list[Term]:
    """Those that narrow the names that an argmin or argmax varies. One that would narrow its own optimum does not."""

    def narrows(condition: Term, term: Term) -> bool:
        return term.op in OPTIMISERS and not condition.reads.isdisjoint(term.args[1:-1])

    return [x for x in conditions if narrows(x, optimum) and not any(narrows(x, part) for part in subterms(x))]


def with_premises(statement: Statement) -> Statement:
    """`C where H` as `not H or C`, if H leaves C's parameters free but has a statistic made from all their values.

    So `where P(d != rao_blackwell(d, T)) > 0` picks the values that the claim is about, and leaves the statistic alone.
    """
    parts = conjuncts(statement.where)
    premises = [part for part in parts if part.bound and _is_premise(part, statement.term)]
    if not premises or statement.term.op == "derivation":
        return statement
    term = apply("or", *(apply("not", premise) for premise in premises), statement.term)
    return replace(statement, term=term, where=tuple(part for part in parts if part not in premises))


def _is_premise(condition: Term, proposition: Term) -> bool:
    free, words = parameters_among(condition.reads), (FORMS[term.op] for term in subterms(condition))
    ranging = (word for word in words if word.binds and word.name != "outcomes")
    return bool(free) and proposition.reads >= set(free) and all(word.statistic_of is not None for word in ranging)


def conjuncts(conditions: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(
        part
        for condition in conditions
        for part in (conjuncts(unwrapped(condition).args) if unwrapped(condition).op == "and" else (condition,))
    )


def refuse_random(term: Term) -> None:
    if term.randoms:
        variable = min(term.randoms, key=lambda each: each.text)
        raise InvalidInput(
            f"{variable} is random, and stands outside every P and E: write P(...) or E(...) around it",
            variable,
        )


def declaration_text(term: Term) -> str:
    body = term.args[0]
    if is_outcome(term):
        return f"outcome {term} of {text_of(body.args[0], SUM)}"
    if term.op == "let" and (value := arbitrary_part(term)):
        return _arbitrary_text(term, value)
    if term.op in UNKNOWNS:
        return f"{term.op} {term} in {body}"
    if term.op == "random":
        return f"{term} ~ {body}"
    if term.op == "citation":
        return f"cite {term} {body}: {term.args[1]}"
    if term.op == "principle":
        return f"principle {term}: {body} == {term.args[1]}" + f" where {term.args[2]}" * (term.args[2].op != "true")
    if body.op == "function":
        return f"let {term}({', '.join(map(str, body.args[:-1]))}) = {body.args[-1]}"
    return f"let {term} = {body}"


def _arbitrary_text(term: Term, value: Term) -> str:
    domain, arguments = "" if value.args[0].op == "reals" else f" in {value.args[0]}", value.args[1].args
    if value is term.args[0]:
        return f"statistic {term} of {text_of(arguments[0], SUM)}{domain}"
    shapes = "".join(f" {shape.text} in {arguments[int(shape.args[0].text) - 1]}" for shape in value.args[2:])
    return f"function {term}({', '.join(map(str, arguments))}){domain}{shapes}"


def _declaration_lines(declarations: list[Term]) -> Iterator[str]:
    """Variables that have the same arbitrary distribution share a line."""
    for term in declarations:
        if term.args[0].op != "arbitrary":
            yield declaration_text(term)
        elif (alike := [other for other in declarations if other.args[0] is term.args[0]])[0] is term:
            yield f"{', '.join(map(str, alike))} ~ {term.args[0]}"


def model_lines(statement: Statement) -> list[str]:
    """The lines of a claims file that a statement rests on."""
    return [
        *_declaration_lines(statement.declarations(with_axioms=True)),
        *(f"assume {condition}" for condition in statement.assumptions),
        *map(declaration_text, (*statement.citations, *statement.axioms)),
    ]
