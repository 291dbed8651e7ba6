"""Terms with their names and calls written out, so that two spellings of one quantity or experiment can be compared."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress

from .argument import canonical
from .errors import Beyond
from .terms import DECLARATIONS, WORDS, Term, arbitrary_part, is_distribution, parameters_among, unwrapped


def subterms(*roots: Term) -> list[Term]:
    """Each once, with the bodies of the declarations that they name."""
    found, pending = dict[Term, None](), list(roots)
    while pending:
        if (term := pending.pop()) not in found:
            found[term] = None
            pending += term.args
    return list(found)


def has_word(term: Term, *words: str) -> bool:
    return any(part.op in words for part in subterms(term))


def objects_in(term: Term) -> list[Term]:
    """The names that stand for anything: constants, and arbitrary experiments, functions, statistics and outcomes."""
    return [x for x in subterms(term) if x.op == "constant" or (x.op in DECLARATIONS and arbitrary_part(x))]


def rebuilt(term: Term, args: Iterable[Term]) -> Term:
    """The same word on other arguments. A variable whose distribution changes is a new one."""
    if (new := tuple(args)) == term.args:
        return term
    if term.op == "let":
        return new[0]
    rank = 1 + max((parent.rank for arg in new for parent in arg.randoms), default=0)
    return Term(term.op, new, term.text, [term.op, *filter(None, [term.text]), *(arg.data for arg in new)], rank)


def is_pointwise(term: Term) -> bool:
    """Whether its value depends only on the values of its arguments."""
    word = WORDS[term.op]
    return term.op == "call" or not (word.binds or word.roles.strip("v") or term.op in ("at", "function", "mixture"))


def unfolded(term: Term, values: Mapping[Term, Term] = {}) -> Term:
    """With `let` names and calls written out, and with terms for some locals and random variables. It has the same
    value wherever the term has one. Nothing is put where a word would draw it afresh, or set it, or range over it."""
    own = {name: value for name, value in values.items() if name in term.locals or name in term.randoms}
    if term.op == "let":
        return unfolded(term.args[0], own)
    if term.op in (*DECLARATIONS, "local", "number"):
        return own.get(term, term)
    if term.op == "call":
        (*names, body), arguments = unwrapped(term.args[0]).args, [unfolded(arg, own) for arg in term.args[1:]]
        with suppress(Beyond):
            return unfolded(body, own | dict(zip(names, arguments, strict=True)))
    if own and not is_pointwise(term):
        is_moving = any(x.randoms or x.locals or parameters_among(x.reads) for x in own.values())
        if is_moving or term.op in ("at", "diff", "argmin", "argmax") or not term.randoms.isdisjoint(own):
            raise Beyond("the kernel cannot put a value into this expression")
    return term if term.op == "at" else rebuilt(term, (unfolded(arg, own) for arg in term.args))


def key(term: Term) -> str:
    """Terms with one key have one value."""
    return canonical(unfolded(term).data)


def lent(design: Term, position: int, draw: Term) -> Term:
    """A random expression for a draw or a component, which may be written as a distribution."""
    if not is_distribution(draw):
        return draw
    return Term("random", [draw], "a draw", ["drawn", design.data, position], design.rank)


def law_written(variable: Term) -> Term:
    """The distribution that a variable is declared with. Any other random expression stands for itself."""
    return unfolded(term.args[0]) if (term := unfolded(variable)).op == "random" else term


def law_key(variable: Term) -> str:
    """Random expressions with one key have one distribution, and are declared in the same way."""
    term = unfolded(variable)
    # Two open lists that are written alike may differ in what they leave out.
    if term.op != "random" or term.args[0].randoms or has_word(term, "open"):
        return canonical(term.data)
    law = unfolded(term.args[0])
    if law.op == "mixture":
        return canonical([[key(weight), law_key(component)] for weight, component in components(term) or ()])
    if law.op in ("iid", "sequential"):
        return canonical([law.op, law_key(lent(term, 0, law.args[0])), *map(key, law.args[1:])])
    return canonical(["law", law.data])


def components(variable: Term) -> list[tuple[Term, Term]] | None:
    """The weights and components of a variable that `mixture` declares, or None for any other random expression."""
    term, law = unfolded(variable), law_written(variable)
    if law.op == "mixture" and not term.args[0].randoms:
        return [(pair.args[0], lent(term, number, pair.args[1])) for number, pair in enumerate(law.args, 1)]
    may_choose = law.op in ("mixture", "if", "at", "call") or (law.op == "index" and law.args[0].op != "random")
    if may_choose and has_word(law, "mixture"):
        raise Beyond("the kernel cannot tell whether an experiment is performed as a mixture")
    return None
