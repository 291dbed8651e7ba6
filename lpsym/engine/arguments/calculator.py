"""Large sums over finitely many outcomes are left to the kernel, so that the exact work is done once.

What the kernel has computed for the engine, it remembers when it checks the verdict.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import cast

from lpsym.engine.advice import Advice
from lpsym.engine.arguments.any_length import has_quick_moments
from lpsym.engine.arguments.dispatch import OutOfTime, Search
from lpsym.engine.arguments.kernel_values import Exchange
from lpsym.engine.arguments.merging import FEW_OUTCOMES, TooManyStates, size_of
from lpsym.engine.evaluation.compiler import Compiled, Meaning, blamed, remembered
from lpsym.engine.evaluation.scope import Scope, Value
from lpsym.engine.evaluation.values import as_real, is_symbolic, written
from lpsym.engine.laws import expectation
from lpsym.engine.sequential.sampling import KeepsTooMuch
from lpsym.kernel import errors, scopes, terms
from lpsym.kernel.argument import following
from lpsym.kernel.certificate import Claim, read_claim
from lpsym.kernel.expectation import compared_statistic
from lpsym.kernel.signs import Unsettled
from lpsym.kernel.verdicts import scope_of
from lpsym.statements import limits
from lpsym.statements.certificate import Certificate, encode
from lpsym.statements.errors import InvalidInput, PastLimit, Undefined
from lpsym.statements.statement import Statement
from lpsym.statements.terms import DECLARATIONS, Term, is_dependent, subterms, unwrapped, with_parents

_BY_DISTRIBUTION = ", since the next draw depends on so much of the past"
_VERY_MANY = 1e100
_FEW_TO_MERGE, _FEW_TO_CARRY = 1500, 20_000
"""States. Past the first, the engine is quicker than merging, if it needs no more than a sample's counts."""
_LISTED_AT_ONCE = ("bernoulli", "binomial", "uniform", "hypergeometric", "lookup", "table")


class Calculator:
    """The kernel, with one statement read."""

    def __init__(self, statement: Statement, advice: Advice) -> None:
        self.statement = statement
        self.search = Search((), math.inf, lambda: advice.pulse())
        self.has_summed = False
        self._terms: dict[Term, terms.Term] = {}

    @staticmethod
    def of(advice: Advice) -> Calculator:
        """For the statement that is being judged."""
        if not isinstance(advice.statement, Statement):
            raise errors.Beyond("there is no statement")
        if not isinstance(advice.calculator, Calculator) or advice.calculator.statement != advice.statement:
            advice.calculator = Calculator(advice.statement, advice)
        return advice.calculator

    @staticmethod
    def taken_from(advice: Advice, statement: Statement) -> Calculator | None:
        """The one that has done sums for this statement, if any has."""
        calculator, advice.calculator = advice.calculator, None
        is_of_use = isinstance(calculator, Calculator) and calculator.has_summed and calculator.statement == statement
        return cast("Calculator", calculator) if is_of_use else None

    @cached_property
    def claim(self) -> Claim:
        try:
            claim = read_claim(Certificate(self.statement, "proved").fields())
        except InvalidInput as error:
            raise errors.Beyond(error.message) from None
        self._match([(self.statement.term, claim.term), *zip(self.statement.where, claim.where, strict=True)])
        self._match([(name, claim.model.names[name.text]) for name in self.statement.declarations()])
        return claim

    @cached_property
    def _context(self) -> scopes.Context:
        return scope_of(self.claim, self.claim.term).context

    def _match(self, pending: list[tuple[Term, terms.Term]]) -> None:
        while pending:
            own, theirs = pending.pop()
            if own not in self._terms and own.args and own.op != "table":
                self._terms[own] = theirs
                pending += zip(own.args, theirs.args, strict=True)

    def in_kernel(self, term: Term, exchange: Exchange) -> tuple[scopes.Scope, terms.Term]:
        model = self.claim.model
        if term not in self._terms:
            if any(part.op in DECLARATIONS and part not in self._terms for part in subterms(term)):
                raise errors.Beyond("a term is not of the statement")
            names = {name.text: terms.Term("local", (), name.text, encode(name)) for name in term.locals}
            self._terms[term] = model.read(encode(term), names)
        theirs, scope = self._terms[term], scopes.Scope()
        scope.context = self._context
        given = {(name.op, name.text): name for name in exchange.scope}
        for name in scope.needed_by(theirs):
            if (name.op, name.text) not in given:
                raise errors.Beyond(f"{name.text} has no value")
            scope[name] = exchange.to_kernel(exchange.scope[given[name.op, name.text]])
        return scope, theirs

    def in_engine(self, theirs: terms.Term | None) -> Term | None:
        return next((own for own, other in self._terms.items() if theirs and other.data == theirs.data), None)

    def value(
        self, scope: Scope, term: Term, *, may_cut: bool = True, read: scopes.Meaning = scopes.Scope.value
    ) -> Value:
        """Raises what the kernel does. Where a sign is not settled, the engine may cut its cell and ask again."""
        exchange = Exchange(scope)
        try:
            with following(self.search):
                inner, theirs = self.in_kernel(term, exchange)
                self.has_summed = True
                return exchange.to_engine(read(inner, theirs))
        except Unsettled as failure:
            if may_cut:
                scope.cell.sign(as_real(exchange.to_engine(failure.polynomial)))
            raise

    @contextmanager
    def with_few_states(self) -> Iterator[None]:
        outer, self.search.most_states = self.search.most_states, _FEW_TO_MERGE
        try:
            yield
        finally:
            self.search.most_states = outer

    def outcomes_saved(self, scope: Scope, term: Term) -> float:
        """How many outcomes the engine would list and the kernel need not."""
        with following(self.search):
            inner, theirs = self.in_kernel(term, Exchange(scope))
            if has_quick_moments(inner, theirs):
                return math.inf
            if statistic := compared_statistic(inner, theirs):
                return size_of(inner, statistic).outcomes
            size = size_of(inner, terms.applied("entries", *map(_as_value, theirs.args)))
            return size.outcomes if size.prefers_merging else 0


def _as_value(term: terms.Term) -> terms.Term:
    """A loss function stands for its body."""
    function = terms.unwrapped(term)
    return function.args[-1] if function.op == "function" else term


def _in_kernel_if_large(in_engine: Meaning) -> Meaning:
    def meaning(term: Term) -> Compiled:
        listed = in_engine(term)
        variables = with_parents(variable for arg in term.args for variable in arg.randoms)
        is_small = len(variables) == 1 and unwrapped(variables[0].args[0]).op in _LISTED_AT_ONCE
        is_sum = term.op in ("E", "Var") and len(term.args) == 1 and expectation.by_summands(term.op, term.args[0])
        if term.binds or not variables or is_sum or (is_small and not (term.op == "P" and term.locals)):
            return listed
        return remembered(term, blamed(term, lambda scope: _value(scope, term, listed)))

    return meaning


def _value(scope: Scope, term: Term, listed: Callable[[Scope], Value]) -> Value:
    fault, saved = None, 0.0
    try:
        calculator = Calculator.of(scope.cell.advice)
        if (saved := calculator.outcomes_saved(scope, term)) > FEW_OUTCOMES:
            if _suits_features(scope, term, saved):
                with suppress(KeepsTooMuch, PastLimit, RecursionError):
                    return _by_features(scope, listed)
            elif (design := _independent_draws(term)) and design.op == "sequential":
                with suppress(OutOfTime), calculator.with_few_states():
                    return calculator.value(scope, term, may_cut=saved > limits.OUTCOMES)
                with suppress(KeepsTooMuch, PastLimit, RecursionError):
                    return _by_features(scope, listed, limits.OUTCOMES)
            return calculator.value(scope, term, may_cut=saved > limits.OUTCOMES)
    except TooManyStates as failure:
        if saved > limits.OUTCOMES:
            raise PastLimit(_too_many(failure, calculator.in_engine(failure.reader))) from None
    except (errors.Undefined, errors.MayBeUndefined) as failure:
        fault = Undefined(str(failure))
    except (errors.KernelError, RecursionError):
        pass
    try:
        return _by_features(scope, listed) if fault and saved > limits.OUTCOMES else listed(scope)
    except (PastLimit, RecursionError, KeepsTooMuch):
        # The engine can say where an expression is undefined only if it can list the outcomes.
        if fault is None:
            raise
        raise fault from None


def _independent_draws(term: Term) -> Term | None:
    """The distribution of the only variable, if that is a sample of such."""
    variable, *others = with_parents(variable for arg in term.args for variable in arg.randoms)
    design = unwrapped(variable.args[0])
    return None if others or design.op not in ("iid", "sequential") or is_dependent(design) else design


def _suits_features(scope: Scope, term: Term, outcomes: float) -> bool:
    """For a few totals of independent draws that are very many, or have unknown chances, the engine is the quicker."""
    if (design := _independent_draws(term)) is None or outcomes == math.inf:
        return False
    return is_symbolic(tuple(scope[name] for name in design.reads)) or (
        design.op == "iid" and outcomes > _VERY_MANY and not term.locals
    )


def _by_features(scope: Scope, listed: Callable[[Scope], Value], states: float = _FEW_TO_CARRY) -> Value:
    """Raises KeepsTooMuch before a long recursion starts."""
    advice = scope.cell.advice
    outer, advice.most_states = advice.most_states, states
    try:
        return listed(scope)
    finally:
        advice.most_states = outer


def _too_many(failure: TooManyStates, reader: Term | None) -> str:
    count = f"{failure.states:,.0f}" if not failure.is_forecast else f"10^{math.log10(failure.states):.0f}"
    size = f"too large: this needs {'about' if failure.is_forecast else 'at least'} {count} states"
    cause = f", since paths that {written(reader)} can tell apart cannot be merged" if reader else _BY_DISTRIBUTION
    return f"{size}{cause}. Use fewer draws, or read less of them at once"


probability_meaning = _in_kernel_if_large(expectation.probability_meaning)
expectation_meaning = _in_kernel_if_large(expectation.expectation_meaning)
variance_meaning = _in_kernel_if_large(expectation.variance_meaning)
risk_meaning = _in_kernel_if_large(expectation.risk_meaning)
