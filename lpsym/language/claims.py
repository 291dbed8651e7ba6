"""The body of a claim: a proposition or a chain of steps, and the clauses around it."""

from dataclasses import replace

from lpsym.kernel.terms import PRINCIPLES, REASONS
from lpsym.language.expressions import Parser
from lpsym.language.names import Names, closest
from lpsym.statements.errors import InvalidInput
from lpsym.statements.lemmas import instances
from lpsym.statements.notation import SUM
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, subterms
from lpsym.statements.vocabulary import RELATIONS

_STEPS = ("=", *RELATIONS)


def proposition(parser: Parser, citations: Names) -> Statement:
    parser.expect(":")
    return with_clauses(parser, Statement(parser.expression()), citations)


def derivation(parser: Parser, citations: Names) -> Statement:
    if parser.token.kind == "by":
        raise parser.fail("each step names its own principle: write `by ...` at the end of the step")
    statement = with_clauses(parser, Statement(apply("true")), citations)
    parser.expect(":")
    _mark_steps(parser)
    steps = _chain(parser)
    while parser.accept("and"):
        steps += _chain(parser)
    if parser.token.kind in ("where", "using"):
        word = parser.token.kind
        raise parser.fail(f"in a derivation, `{word}` goes before the colon: write derive NAME {word} ...:")
    return replace(statement, term=Term("derivation", steps))


def with_clauses(parser: Parser, statement: Statement, citations: Names) -> Statement:
    seen = set()
    while (token := parser.token).kind in ("where", "by", "using"):
        if token.kind in seen:
            raise parser.fail(f"`{token.kind}` stands twice: join its parts into one clause")
        seen.add(parser.advance().kind)
        if token.kind == "where":
            statement = replace(statement, where=(condition(parser),))
        elif token.kind == "using":
            statement = replace(statement, citations=_citations(parser, citations))
        elif any(term.op == "same_evidence" for term in subterms(statement.term)):
            statement = replace(statement, principles=_principles(parser))
        else:
            raise parser.fail("`by` names principles of evidence, but no Ev is equated here: remove it", token)
    return statement


def condition(parser: Parser) -> Term:
    term = parser.expression()
    if parser.token.kind == ",":
        comma = parser.decimal_comma(parser.position, parser.position)
        raise parser.fail(comma or "join conditions with `and`, not with a comma")
    return term


def _principles(parser: Parser) -> tuple[str, ...]:
    names = parser.new_names()
    stated = parser.scope.principles
    for name in names:
        if name.text not in PRINCIPLES and not stated.find(name.text, parser.passage.place(name.start)):
            known = (*PRINCIPLES, *stated.declared)
            nearest = closest(name.text.lower(), known)
            fix = (
                f"did you mean {nearest}?" if nearest else f"state it above this line, or use one of {', '.join(known)}"
            )
            raise parser.fail(f"there is no principle {name.text}: {fix}", name)
    return tuple(dict.fromkeys(name.text for name in names))


def with_axioms(parser: Parser, statement: Statement) -> Statement:
    """With those of the file's own principles that it names."""
    named = [*statement.principles, *(step.text for step in statement.term.args if step.op == "evidence_step")]
    return replace(statement, axioms=tuple(x for name, x in parser.scope.principles.declared.items() if name in named))


def _reasons(parser: Parser, step: Term) -> Term:
    """A rule's name keeps its meaning even if a claim has it too."""
    names, claims, lemmas = parser.new_names(), parser.scope.claims, []
    for name in (name for name in names if name.text not in REASONS):
        if lemma := claims.get(name.text):
            try:
                lemmas += instances(lemma, step)
            except InvalidInput as error:
                raise parser.fail(error.message, name) from None
        elif name.text in claims:
            raise parser.fail(f"{name.text} cannot be a lemma: name a `claim` or `derive` that has no table", name)
        elif name.text in PRINCIPLES:
            raise parser.fail("only a step between two Ev terms names a principle: remove `by`", name)
        else:
            nearest = closest(name.text.lower(), (*REASONS, *claims))
            fix = (
                f"did you mean {nearest}?" if nearest else f"name a claim above it, or use one of {', '.join(REASONS)}"
            )
            raise parser.fail(f"there is no reason {name.text}: {fix}", name)
    return Term("by", [step, *dict.fromkeys(lemmas)], ", ".join(dict.fromkeys(name.text for name in names)))


def _citations(parser: Parser, citations: Names) -> tuple[Term, ...]:
    found = []
    for name in parser.new_names():
        citation = citations.find(name.text, parser.passage.place(name.start))
        if citation is None:
            raise parser.fail(f'declare {name.text} first, as in cite {name.text} "source": ...', name)
        found.append(citation)
    return tuple(dict.fromkeys(found))


def _mark_steps(parser: Parser) -> None:
    """A relation that starts a line ends the step above it, even inside an `else`."""
    for position in parser.level():
        token = parser.tokens[position]
        if token.kind in _STEPS and parser.passage.starts_line(token.start):
            parser.tokens[position] = token._replace(kind="step", text=token.kind)


def _chain(parser: Parser) -> list[Term]:
    left = parser.expression(SUM)
    steps = []
    while (token := parser.token).kind in ("step", *_STEPS):
        parser.advance()
        right = parser.expression(SUM)
        try:
            step = parser.compared(token.text if token.kind == "step" else token.kind, left, right)
        except InvalidInput as error:
            raise parser.fail(error.message, token) from None
        if step.op == "same_evidence":
            principles = _principles(parser) if parser.accept("by") else ()
            if len(principles) != 1:
                raise parser.fail("an Ev step names one principle: end it with, say, `by sufficiency`", token)
            step = Term("evidence_step", step.args, principles[0])
        elif parser.accept("by"):
            step = _reasons(parser, step)
        parser.places.setdefault(step, parser.passage.place(token.start))
        steps.append(step)
        left = right
    if not steps:
        raise parser.unexpected("a step that starts with =, <, <=, >, >= or ~=")
    return steps
