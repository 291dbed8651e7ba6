"""Verdicts. A statement is proved on every case of its space, or refuted at one allowed point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from lpsym.engine.advice import Advisor, Hint
from lpsym.engine.citations import Cited, holds_given, require_unrefuted
from lpsym.engine.declarations import check_distribution, mentioning
from lpsym.engine.evaluation.compiler import conditional, evaluate
from lpsym.engine.evaluation.scope import Context, Scope, conjuncts, linked, narrowing
from lpsym.engine.evaluation.values import concrete
from lpsym.engine.signs.methods import root_cell
from lpsym.engine.space.allowed_values import Space, with_settings
from lpsym.engine.space.nonlinear_conditions import first_fault
from lpsym.engine.space.real_sizes import has_no_fault_at_any_size
from lpsym.engine.tabulation.pruning import truth_on_cases
from lpsym.statements.axioms import with_assumptions
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Endless, InvalidInput, PastLimit, Rejected, Undecided, require
from lpsym.statements.statement import Statement, refuse_random
from lpsym.statements.terms import DECLARATIONS, UNKNOWNS, Term, apply, subterms


@dataclass
class Survey:
    """The cases on which a proposition is false, and those on which it could not be settled."""

    space: Space
    false: list[Scope] = field(default_factory=list)
    doubts: list[tuple[Scope | None, Undecided]] = field(default_factory=list)


class Checker:
    """What it has computed is kept, so statements about one model are best given to one checker."""

    def __init__(self, advisor: Advisor) -> None:
        self.cell = root_cell(advisor)

    def space(self, statement: Statement, term: Term) -> Space:
        """The values that a statement allows of the unknowns that one of its terms leaves free."""
        statement.check_form()
        self.cell.advice.statement = statement
        settings = dict(statement.settings)
        if any(value.reads or value.binds for value in settings.values()):
            raise InvalidInput("a row can set a name only to a fixed value")
        # A row's value must lie in its domain even if that depends on what the row leaves free.
        in_domain = [apply("in", name, name.args[0]) for name in settings if not name.reads <= settings.keys()]
        parts = conjuncts((*statement.conditions, *in_domain))
        plain, axioms = tuple(x for x in parts if not x.bound), with_assumptions(statement)
        context = Context(plain, statement.principles, statement.citations, axioms=axioms)
        scope = with_settings(Scope.of(self.cell, context), statement.settings)
        conditions = context.conditions + tuple(_waiting(x, context.conditions) for x in parts if x.bound)

        def component(names: frozenset[Term], *own: Term) -> Space:
            unknowns, used = linked(names, conditions, UNKNOWNS)
            return Space(scope, (name for name in unknowns if name not in settings), used or own)

        space = component(term.reads.union(narrowing(term, conditions)))
        seen = set(space.conditions)
        for condition in conditions:
            if condition not in seen:
                apart = component(condition.reads, condition)
                seen.update(apart.conditions)
                apart.find(lambda _: True)
        return space

    def check_declaration(self, name: Term, assumptions: tuple[Term, ...]) -> None:
        """Refuse an empty domain, or a distribution that is faulty at a value that the assumptions allow."""
        statement = mentioning(name, assumptions)
        space = self.space(statement, statement.term)
        if name.op == "random":
            check_distribution(space, name.args[0])
        else:
            # A domain that is too large to list is still of use to claims that set a value.
            with suppress(PastLimit):
                space.find(lambda _: True)

    def cited(self, statement: Statement) -> list[Cited]:
        """A statement's citations, none of which the checker can refute."""
        found = [
            Cited(citation, self.space(Statement(citation.args[1], statement.assumptions), citation.args[1]))
            for citation in statement.citations
        ]
        for cited in found:
            require_unrefuted(cited)
        return found

    def survey(
        self, statement: Statement, proposition: Term, on_false: Callable[[Space, Scope], None] = lambda *_: None
    ) -> Survey:
        """Goes on past a false case, unless `on_false` raises, since an undefined value anywhere leaves no verdict."""
        refuse_random(proposition)
        survey, cited = Survey(self.space(statement, proposition)), self.cited(statement)
        truth = partial(holds_given, cited, proposition=proposition) if cited else truth_on_cases(proposition)

        def on_case(case: Scope) -> tuple[Scope, Undecided | None] | None:
            try:
                if truth(case):
                    return None
            except Undecided as doubt:
                return case, doubt
            on_false(survey.space, case)
            return case, None

        try:
            try:
                faults = survey.space.cases(on_case)
            except Undecided as doubt:
                if isinstance(doubt, Endless) and has_no_fault_at_any_size(survey.space, on_case, proposition):
                    return survey
                faults = [first_fault(survey.space, on_case, doubt)]
            for case, reason in filter(None, faults):
                survey.false.append(case) if reason is None else survey.doubts.append((case, reason))
        except Undecided as doubt:
            survey.doubts.append((None, doubt))
        return survey

    def point(self, statement: Statement, proposition: Term, witness: Sequence[tuple[Term, Term]]) -> Scope:
        """The scope at a witness, which must be allowed."""
        space, values = self.space(statement, proposition), dict(witness)
        require(values.keys() == set(space.unknowns), "the witness must set exactly the names that are free")
        point = space.scope.on(self.cell)
        for name, value in values.items():
            is_named = any(part.op in DECLARATIONS for part in subterms(value))
            require(value.is_closed and not is_named, "a witness must be fixed, and written out with no names")
            point[name] = concrete(evaluate(space.scope, value))
        require(space.allows(point), "the witness is not an allowed value")
        return point

    def refute(self, statement: Statement, proposition: Term, witness: Sequence[tuple[Term, Term]]) -> Scope:
        refuse_random(proposition)
        point = self.point(statement, proposition, witness)
        require(not conditional(proposition)(point), "the claim is true at the witness")
        return point

    def prove(self, statement: Statement, proposition: Term) -> None:
        survey = self.survey(statement, proposition)
        require(not survey.false, "the claim is false at an allowed value")
        if survey.doubts:
            raise survey.doubts[0][1]


def _waiting(hypothesis: Term, conditions: tuple[Term, ...]) -> Term:
    """A hypothesis also waits for the constants that narrow the parameters over which it ranges."""
    unnamed = [apply("==", name, name) for name in narrowing(hypothesis, conditions) if name not in hypothesis.reads]
    return apply("and", hypothesis, *unnamed) if unnamed else hypothesis


def steps_of(statement: Statement) -> tuple[Term, ...]:
    return statement.term.args if statement.term.op == "derivation" else (statement.term,)


def verify(certificate: Certificate) -> None:
    """Returns only if the certificate establishes its verdict. Raises Rejected if not, or PastLimit."""
    statement, step = certificate.statement, certificate.step
    steps, checker = steps_of(statement), Checker(_replay(certificate.hints))
    try:
        if certificate.verdict == "proved":
            require(step is None and not certificate.witness, "a proof has no witness and no failing step")
        elif statement.term.op == "derivation":
            require(type(step) is int and 1 <= step <= len(steps), "the failing step is not one of the steps")
        else:
            require(step is None, "only a derivation has steps")
        require_sound_model(statement, checker)
        failing = len(steps) if certificate.verdict == "proved" else (step or 1) - 1
        for proposition in steps[:failing]:
            checker.prove(statement, proposition)
        for proposition in steps[failing : failing + 1]:
            checker.refute(statement, proposition, certificate.witness)
    except (PastLimit, Rejected):
        raise
    except (InvalidInput, Undecided) as error:
        raise Rejected(error.message, error.term) from None
    except RecursionError:
        raise PastLimit("too large: the statement is nested too deeply") from None


def require_sound_model(statement: Statement, checker: Checker | None = None) -> None:
    """Reject a malformed statement, or a distribution that is faulty even at values that the claim does not use."""
    try:
        statement.check_form()
    except InvalidInput as error:
        raise Rejected(error.message, error.term) from None
    checker = checker or Checker(_replay(()))
    for variable in (term for term in statement.declarations() if term.op == "random"):
        try:
            checker.check_declaration(variable, statement.assumptions)
        except Undecided:
            # What cannot be settled here is checked at the values that the claim uses.
            continue
        except PastLimit:
            raise
        except InvalidInput as error:
            raise Rejected(error.message, error.term) from None


def _replay(hints: Sequence[Hint]) -> Advisor:
    """Hints are offered from the last one used on, so that their order saves time but never matters."""
    cursor = 0

    def advisor(rule: str, problem: object) -> Iterator[Hint]:
        nonlocal cursor
        for place in [*range(cursor, len(hints)), *range(cursor)]:
            if hints[place].get("rule") == rule:
                cursor = place + 1
                yield hints[place]

    return advisor
