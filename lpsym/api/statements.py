"""Claims with their clauses, derivations and citations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias, TypedDict, Unpack

from lpsym.api import naming, session
from lpsym.api.expressions import Expr, Operand, condition_of, is_truth_value, printed_numeral, term_of
from lpsym.document import Expected, LostZeros
from lpsym.kernel.terms import PRINCIPLES, REASONS
from lpsym.language import read_expression
from lpsym.language.names import closest
from lpsym.language.pairs import refuse_pairs
from lpsym.statements.axioms import axiom
from lpsym.statements.errors import InvalidInput
from lpsym.statements.lemmas import instances
from lpsym.statements.statement import Statement, with_premises
from lpsym.statements.terms import Term, apply, compare, is_evidence, label, subterms


class Clauses(TypedDict, total=False):
    where: Operand
    """A condition, or a list of them, that narrows the parameters and constants."""
    assume: Operand
    """The same, as part of the model: distributions need be valid only where it holds."""
    by: str | Expr | Iterable[str | Expr]
    """The principles that a claim about evidence may use: names of those that are built in, or one's own."""
    using: Expr | Iterable[Expr]
    """The citations that the claim may rest on."""


@dataclass(frozen=True, eq=False, repr=False)
class Claim:
    """A proposition with its clauses, ready for lp.check or lp.to_claims."""

    draft: Statement
    name: str | None = None
    expected: Expected = "proved"
    lost_zeros: LostZeros | None = None

    @property
    def statement(self) -> Statement:
        statement = session.statement_of(self.draft)
        try:
            refuse_pairs(*statement.terms)
        except InvalidInput as error:
            raise InvalidInput(f"{error}. In Python, an interval is lp.interval(a, b)") from None
        return statement if self.expected == "shown" else with_premises(statement)

    def __bool__(self) -> bool:
        raise TypeError("Python cannot tell whether a claim is true: call lp.check(...) for a verdict")

    def __repr__(self) -> str:
        return f"<claim {naming.described(self.draft.term)}>"


class Derivation:
    """A chain of steps. Each method gives the chain with one more."""

    def __init__(self, last: Term, steps: tuple[Term, ...] = (), axioms: tuple[Term, ...] = ()) -> None:
        self._last, self._steps, self._axioms = last, steps, axioms

    def eq(self, right: Operand, *, by: Reason | Expr = None) -> Derivation:
        """An equality. A step between two Ev terms names one principle, and any other may name its reasons."""
        if not is_evidence(self._last):
            if isinstance(by, Expr):
                raise InvalidInput("only a step between two Ev terms names a principle: remove by=")
            return self._then("==", right, by)
        if not isinstance(by, str | Expr) or len(principles := _principles(by)) != 1:
            raise InvalidInput('an Ev step names one principle, as in by="sufficiency"')
        step = Term("evidence_step", [self._last, term_of(right)], principles[0])
        return Derivation(step.args[1], (*self._steps, step), tuple(dict.fromkeys((*self._axioms, *_axioms(by)))))

    def lt(self, right: Operand, *, by: Reason = None) -> Derivation:
        return self._then("<", right, by)

    def le(self, right: Operand, *, by: Reason = None) -> Derivation:
        return self._then("<=", right, by)

    def gt(self, right: Operand, *, by: Reason = None) -> Derivation:
        return self._then(">", right, by)

    def ge(self, right: Operand, *, by: Reason = None) -> Derivation:
        return self._then(">=", right, by)

    def rounds_to(self, printed: str) -> Derivation:
        return self._then("~=", Expr(printed_numeral(printed)))

    def _then(self, relation: str, right: Operand, by: Reason = None) -> Derivation:
        term = term_of(right, self._last)
        step = compare(relation, self._last, term)
        if isinstance(by, Claim | Derivation):
            step = Term(
                "by", [step, *instances(by.draft if isinstance(by, Claim) else Statement(by.term), step)], "lemma"
            )
        elif by is not None:
            step = Term("by", [step], _reasons(by))
        return Derivation(term, (*self._steps, step))

    @property
    def term(self) -> Term:
        if not self._steps:
            raise InvalidInput("a derivation needs a step: go on with .eq(...), .le(...) or .lt(...)")
        return apply("derivation", *self._steps)

    __bool__ = Claim.__bool__

    def __repr__(self) -> str:
        return naming.described(self.term if self._steps else self._last)


Reason: TypeAlias = str | Claim | Derivation | None
"""The names of rules, or an earlier claim or derivation as a lemma."""


def derive(first: Operand) -> Derivation:
    """The start of a chain that is checked step by step: `derive(Var(X)).eq(4*p*(1 - p)).le(1)`."""
    return Derivation(term_of(first))


def cite(name: str, source: str, proposition: Operand) -> Expr:
    """A result taken from the literature, for a claim's `using=`."""
    return Expr(Term("citation", [label(source), condition_of(proposition)], naming.checked(name)))


def principle(name: str, equality: Operand, *, where: Operand = None) -> Expr:
    """A principle of evidence of one's own, for `by=`. Its arbitrary objects and constants stand for any others."""
    sides = _condition(equality)
    conditions = [_condition(each, sides) for each in _several(where)] or [apply("true")]
    return Expr(
        axiom(naming.checked(name), sides, conditions[0] if len(conditions) == 1 else apply("and", *conditions))
    )


def claim(proposition: Operand, *, name: str | None = None, **clauses: Unpack[Clauses]) -> Claim:
    """A proposition or a derivation with its clauses, not yet checked."""
    if isinstance(proposition, Claim):
        return replace(proposition, draft=with_clauses(proposition.draft, clauses), name=name or proposition.name)
    term = proposition.term if isinstance(proposition, Derivation) else _condition(proposition)
    axioms = proposition._axioms if isinstance(proposition, Derivation) else ()
    return Claim(with_clauses(Statement(term, axioms=axioms), clauses), name)


def with_clauses(draft: Statement, clauses: Clauses) -> Statement:
    for keyword in clauses.keys() - Clauses.__annotations__.keys():
        raise TypeError(f"there is no clause {keyword}=: use where=, assume=, by= or using=, or set a value with .at()")
    if "by" in clauses:
        if not any(term.op == "same_evidence" for term in subterms(draft.term)):
            raise InvalidInput("by= names principles for Ev(X, x) == Ev(Y, y), which is not claimed here: remove it")
        draft = replace(draft, principles=_principles(by := _listed(clauses["by"])), axioms=_axioms(by))
    return replace(
        draft,
        where=(*draft.where, *(_condition(each, draft.term) for each in _several(clauses.get("where")))),
        assumptions=(*draft.assumptions, *(_condition(each, draft.term) for each in _several(clauses.get("assume")))),
        citations=(*draft.citations, *map(term_of, _several(clauses.get("using")))),
    )


def _several(given: object) -> list[object]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _condition(value: Operand, *near: Term) -> Term:
    if isinstance(value, str):
        return read_expression(value, naming.visible(*near))
    is_formula = hasattr(value, "free_symbols") and not is_truth_value(value)
    return term_of(value, *near) if is_formula else condition_of(value)


def _reasons(given: str) -> str:
    names = given.replace(",", " ").split()
    for name in names or [""]:
        if name in PRINCIPLES and name not in REASONS:
            raise InvalidInput("only a step between two Ev terms names a principle: remove by=")
        if name not in REASONS:
            nearest = closest(name.lower(), REASONS)
            fix = f"did you mean {nearest}?" if nearest else f"use one of {', '.join(REASONS)}"
            raise InvalidInput(f"there is no reason {name!r}: {fix}")
    return ", ".join(dict.fromkeys(names))


def _listed(given: str | Expr | Iterable[str | Expr]) -> list[str | Expr]:
    if isinstance(given, str):
        return [*given.replace(",", " ").split()]
    return [given] if isinstance(given, Expr) else list(given)


def _axioms(given: str | Expr | Iterable[str | Expr]) -> tuple[Term, ...]:
    terms = [term_of(each) for each in _listed(given) if isinstance(each, Expr)]
    if any(term.op != "principle" for term in terms):
        raise InvalidInput("by= takes the names of principles, or what lp.principle(...) gives")
    return tuple(dict.fromkeys(terms))


def _principles(given: str | Expr | Iterable[str | Expr]) -> tuple[str, ...]:
    names = [_axioms(each)[0].text if isinstance(each, Expr) else each for each in _listed(given)]
    for name in names or [""]:
        if name not in (*PRINCIPLES, *(own.text for own in _axioms(given))):
            nearest = closest(name.lower(), PRINCIPLES)
            fix = f"did you mean {nearest}?" if nearest else f"use one of {', '.join(PRINCIPLES)}"
            raise InvalidInput(f"there is no principle {name!r}: {fix}")
    return tuple(dict.fromkeys(names))
