"""The engine's verdict on an equality of evidence. The principles that only the kernel knows, and the invariants that
rule a chain out, are put to the kernel."""

from __future__ import annotations

from dataclasses import replace

from lpsym.engine.evaluation.compiler import Compiled, blamed, remembered
from lpsym.engine.evaluation.scope import Scope
from lpsym.engine.evaluation.values import as_term, is_symbolic
from lpsym.engine.evidence import equality
from lpsym.engine.statistics.findings import forget_findings
from lpsym.engine.statistics.observations import Link
from lpsym.kernel.errors import Contradicted, KernelError, Undefined
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import Undecided
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, in_order

_SECONDS = 5


def evidence_meaning(term: Term) -> Compiled:
    def decide(scope: Scope) -> bool:
        named = (term.text,) if term.text else scope.context.principles
        known = tuple(name for name in named if name in equality.PRINCIPLES)
        is_own = any(axiom.text in named for axiom in scope.context.axioms)
        narrowed, mark = scope.on(scope.cell), len(scope.cell.advice.record)
        narrowed.context = replace(scope.context, principles=known)
        link, doubt = Link(narrowed, term.args[0], term.args[1]), None
        if known or (link.factor is None and not is_own):
            try:
                verdict = equality.are_linked(link, term)
                if verdict or known == named or (link.factor is None and not is_own):
                    return verdict
            except Undecided as error:
                if term.text:
                    raise
                doubt = error if known == named else None
        forget_findings(scope, mark)
        try:
            # A certificate with no argument says whether its verdict came this way.
            scope.cell.advice.consult("kernel", None, lambda _: None, "no chain was found")
            return _by_kernel(link, scope, term)
        except Undecided as error:
            raise doubt or error from None

    return remembered(term, blamed(term, decide))


def _by_kernel(link: Link, scope: Scope, term: Term) -> bool:
    """Constants with a value are set. For the others it must be proved at all their values, and is never refuted."""
    from lpsym.engine.arguments.dispatch import OutOfTime, Search
    from lpsym.engine.arguments.explained_chains import notes_on_proof, notes_on_refutation
    from lpsym.kernel.certificate import read_claim
    from lpsym.kernel.verdicts import verify

    statement, search = _statement(scope, term), Search([], _SECONDS, scope.cell.advice.pulse)
    try:
        verify(read_claim(Certificate(statement, "proved").fields()), search)
    except Contradicted as error:
        if isinstance(error, Undefined) or any(is_symbolic(scope[name]) for name in scope):
            raise Undecided(str(error)) from None
        scope.cell.advice.record += notes_on_refutation(statement, search.steps(), link)
        return False
    except KernelError as error:
        raise Undecided(str(error)) from None
    except OutOfTime:
        raise Undecided("the search for a chain would take too long") from None
    # The kernel's own check of the verdict need not search again.
    scope.cell.advice.record += [
        {**x, "rule": "chain"} for x in search.hints.get("chain", {}).values() if "variables" in x
    ]
    scope.cell.advice.record += notes_on_proof(statement, search.steps())
    return True


def _statement(scope: Scope, term: Term) -> Statement:
    if names := in_order(term.locals):
        if any(is_symbolic(scope[name]) for name in names):
            raise Undecided("these principles need the arguments of a function to be given values")
        term = apply("call", apply("function", *names, term), *(as_term(scope[name]) for name in names))
    values = [(x, as_term(scope[x])) for x in in_order(scope) if x.op == "constant" and not is_symbolic(scope[x])]
    context, claim = scope.context, apply("derivation", term) if term.op == "evidence_step" else term
    return Statement(claim, (), context.conditions, tuple(values), context.principles, axioms=context.axioms)
