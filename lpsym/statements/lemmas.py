"""An earlier claim as the reason for a step: the instances of it that the step suggests.

Nothing here is trusted. The kernel proves each instance afresh before it uses it.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from lpsym.statements.errors import InvalidInput
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, is_outcome, subterms

Binding = dict[Term, Term]
_MOST_INSTANCES = 4


def instances(lemma: Statement, step: Term) -> list[Term]:
    """Its propositions, with the step's own terms in place of its statistics and constants."""
    if any(term.op == "Ev" for term in subterms(lemma.term)):
        raise InvalidInput("a claim about evidence cannot be the reason for this step: remove it")
    parts = list(_propositions(lemma.term))
    sides = dict.fromkeys(side for part in parts for side in part.args if side.op != "number")
    found = [binding for side in sides for binding in _matches(side, step)]
    merged = [a | b for a in found for b in found if all(b.get(name, value) is value for name, value in a.items())]
    widest = [a for a in merged if not any(a.items() < b.items() for b in merged)]
    propositions: list[Term] = []
    for binding in islice({tuple(sorted(x.items(), key=str)): x for x in widest or [{}]}.values(), _MOST_INSTANCES):
        with suppress(InvalidInput):
            propositions += [_replaced(part, binding) for part in parts]
    return list(dict.fromkeys(propositions or parts))


def without_lemmas(statement: Statement) -> Statement:
    """What it says, for a file that lacks the claims which its steps name. Those steps lose their reasons."""
    if statement.term.op != "derivation":
        return statement
    steps = (step.args[0] if step.op == "by" and step.args[1:] else step for step in statement.term.args)
    return replace(statement, term=statement.term.rebuilt(steps))


def _propositions(term: Term) -> Iterator[Term]:
    """Those of a derivation are its steps, each after its own lemmas."""
    for step in term.args if term.op == "derivation" else (term,):
        yield from (*step.args[1:], step.args[0]) if step.op == "by" else (step,)


def _is_variable(term: Term) -> bool:
    is_statistic = term.op == "let" and term.args[0].op == "arbitrary_value"
    return is_statistic or (term.op == "constant" and not is_outcome(term))


def _matches(pattern: Term, step: Term) -> Iterator[Binding]:
    for term in subterms(step) if not _is_variable(pattern) else ():
        binding: Binding = {}
        if _match(pattern, term, binding):
            yield binding


def _match(pattern: Term, term: Term, binding: Binding) -> bool:
    if _is_variable(pattern):
        fits = not term.locals and (pattern.op == "let" or not term.randoms)
        return fits and binding.setdefault(pattern, term) is term
    if pattern.op == "let" and (term.op, term.text) != ("let", pattern.text):
        return _match(pattern.args[0], term, binding)
    if term.op == "let" and pattern.op != "let":
        return _match(pattern, term.args[0], binding)
    if (pattern.op, pattern.text, len(pattern.args)) != (term.op, term.text, len(term.args)):
        return False
    return all(_match(*pair, binding) for pair in zip(pattern.args, term.args, strict=True))


def _replaced(root: Term, binding: Mapping[Term, Term]) -> Term:
    """A name whose body changes gives way to that body."""
    images: dict[Term, Term] = {}
    for term in subterms(root):
        args = tuple(images[arg] for arg in term.args)
        if term in binding or args == term.args:
            images[term] = binding.get(term, term)
        elif term.op in ("random", "parameter", "constant", "arbitrary_value"):
            raise InvalidInput(f"{term.text} would be declared anew")
        else:
            images[term] = args[0] if term.op == "let" else term.rebuilt(args)
    return images[root]
