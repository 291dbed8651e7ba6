"""Terms: the one form that statements take, whether read from a file, Python or a certificate.

A term holds its declarations, so it needs no environment. Equal terms are the same object.
The constructor refuses a malformed term, and works out what is free in a sound one.

A new local is unlike every other, so nothing can capture it while a term is being built around it. The term that
binds it gives it a plain name, which clashes with none in its scope. So a bound local always means the innermost
binder of its name, as it does in a file, and a function that is built twice is one object.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

from lpsym.kernel.terms import ARBITRARY as ARBITRARY
from lpsym.kernel.terms import DECLARATIONS as DECLARATIONS
from lpsym.kernel.terms import OPTIMISERS as OPTIMISERS
from lpsym.kernel.terms import UNKNOWNS as UNKNOWNS
from lpsym.statements import limits
from lpsym.statements.errors import InvalidInput
from lpsym.statements.notation import CONDITIONAL, text_of, word_of
from lpsym.statements.rationals import check_numeral
from lpsym.statements.vocabulary import FORMS, RELATIONS, WORDS, Word

_ARITHMETIC = frozenset({"+", "*", "/", "^", "negative", "entries"})
_NOT_ALWAYS_VALUES = frozenset({"let", "at", "function", "Ev", "arbitrary"})
_CONDITIONS = frozenset({
    *RELATIONS, "in", "and", "or", "not", "true", "false", "all", "any", "stops", "same_evidence", "evidence_step",
})  # fmt: skip
_BINDERS = {
    "function": (slice(-1), slice(-1, None)),
    "each": (slice(1), slice(2, None)),
    "integral": (slice(1, 2), slice(1)),
    "root": (slice(1, 2), slice(1)),
}
"""Which arguments are the names that a term binds, and which are their scope."""
_identities = count(1)
_NOTHING: frozenset[Term] = frozenset()
_interned: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()


class Term:
    """An operation from the vocabulary, applied to terms.

    `text` is a name, numeral or label. `rank` orders the parameters and constants as they were declared.
    It is also the identity of a new local, and is 0 for a local with a plain name.
    """

    __slots__ = (
        "__weakref__", "args", "binds", "bound", "compiled", "depth", "is_closed", "locals", "op", "randoms", "rank",
        "reads", "text",
    )  # fmt: skip
    op: str
    args: tuple[Term, ...]
    text: str
    rank: int
    depth: int
    locals: frozenset[Term]
    """The arguments and comprehension variables that are free."""
    randoms: frozenset[Term]
    """The random variables named outside every P, E and notion."""
    reads: frozenset[Term]
    """The parameters and constants that the value depends on, once the `randoms` are drawn."""
    bound: frozenset[Term]
    """The parameters that some word inside ranges over."""
    binds: bool
    """Whether some word inside ranges over values that the statement's conditions narrow."""
    is_closed: bool
    """Whether it has one value, whatever the scope."""
    compiled: Any

    def __new__(cls, op: str, args: Iterable[Term] = (), text: str = "", rank: int = 0) -> Term:
        if op == "state":
            args = _with_own_process(*args)
        key = (op, _plainly_named(op, tuple(args)) if op in _BINDERS else tuple(args), text, rank)
        term = _interned.get(key)
        if term is None:
            term = super().__new__(cls)
            term.op, term.args, term.text, term.rank = key
            term.compiled = None
            if not _adopts_form(term):
                _check_form(term)
                _find_free(term)
                term.is_closed = not (term.locals or term.randoms or term.reads or term.binds)
            _interned[key] = term
        return term

    def rebuilt(self, args: Iterable[Term], *, text: str | None = None, rank: int | None = None) -> Term:
        """The same operation on other arguments. It keeps its text and its rank, unless others are given."""
        return Term(self.op, args, self.text if text is None else text, self.rank if rank is None else rank)

    def __reduce__(self) -> tuple[object, ...]:
        return Term, (self.op, self.args, self.text, self.rank)

    def __str__(self) -> str:
        return text_of(self)

    def __repr__(self) -> str:
        return f"<{self}>"


def apply(op: str, *args: Term) -> Term:
    return Term(op, args)


def numeral(text: str | int) -> Term:
    return Term("number", text=str(text))


def label(text: str) -> Term:
    return Term("label", text=text)


def local(name: str) -> Term:
    """A new local, unlike every other of that name."""
    return Term("local", text=name, rank=next(_identities))


def plain_local(name: str) -> Term:
    """The local that a name means in a text: that of the innermost binder of the name."""
    return Term("local", text=name)


def bound_locals(term: Term) -> list[Term]:
    return [name for name in term.args[_BINDERS[term.op][0]] if name.op == "local"] if term.op in _BINDERS else []


def scope_of(binder: Term) -> tuple[Term, ...]:
    return binder.args[_BINDERS[binder.op][1]]


def opened(term: Term) -> tuple[Term, ...]:
    """Its arguments, with new locals for those that it binds. Any term can be put into them without capture."""
    args = term.args
    for name in bound_locals(term):
        args = renamed(term.op, args, name, local(name.text))
    return args


def renamed(op: str, args: tuple[Term, ...], old: Term, new: Term) -> tuple[Term, ...]:
    """The arguments of a binder, with another local for one of its own. Nothing in the scope may capture `new`."""
    images = {old: new}

    def image(term: Term) -> Term:
        if term not in images and old in term.locals:
            parts = opened(term) if old in bound_locals(term) else term.args
            images[term] = term.rebuilt(map(image, parts))
        return images.get(term, term)

    parts = list(args)
    for span in _BINDERS[op]:
        parts[span] = map(image, args[span])
    return tuple(parts)


def written_names(*roots: Term) -> set[str]:
    """The names and words that stand in these terms, and the names that they read through declarations."""
    seen, pending = set(roots), list(roots)
    while pending:
        term = pending.pop()
        parts = set(() if term.op in DECLARATIONS else term.args) - seen
        seen |= parts
        pending += parts
    named = (term for term in subterms(*roots) if term.op in DECLARATIONS)
    words = set(map(word_of, seen))
    return (words & WORDS.keys()) | {term.text for term in named}


def _plainly_named(op: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    names, scope = _BINDERS[op]
    for name in args[names]:
        if name.op == "local" and name.rank:
            taken = written_names(*args[scope]) | {other.text for other in args[names] if not other.rank}
            for part in args[scope]:
                taken |= {other.text for other in part.locals if other is not name}
                inner = (term for term in subterms(part) if term.op in _BINDERS and name in term.locals)
                taken |= {other.text for term in inner for other in bound_locals(term)}
            spellings = (f"{name.text}_{n}" if n > 1 else name.text for n in count(1))
            args = renamed(op, args, name, plain_local(next(each for each in spellings if each not in taken)))
    return args


def compare(relation: str, left: Term, right: Term) -> Term:
    """A comparison, or an equality of evidence if that is what the sides are."""
    if relation == "==" and is_evidence(left) and is_evidence(right):
        return apply("same_evidence", left, right)
    for text, other in ((left, right), (right, left)) if relation in ("==", "!=") else ():
        if text.op == "label" and _is_quantity(other):
            raise InvalidInput(f"{text} is a label, which no number equals: write a formula, with no quotes", text)
        if text.op == "label" and is_condition(other) and unwrapped(other).args:
            raise InvalidInput(f"{text} is a label, which no condition equals: write true or false", text)
    return apply(relation, left, right)


def _is_quantity(term: Term) -> bool:
    """Whether its form shows that it is a number which is computed from a model."""
    if term.op in ("let", "at", "call", "function"):
        return _is_quantity(term.args[-1 if term.op == "function" else 0])
    if term.op in _ARITHMETIC - {"entries"}:
        return not term.is_closed or any(part.op == "random" for part in subterms(term))
    return FORMS[term.op].kind == "quantity" and term.op not in (*OPTIMISERS, "quantile", "Ev")


def unwrapped(term: Term) -> Term:
    """What a name stands for."""
    while term.op == "let":
        term = term.args[0]
    return term


def is_function(term: Term) -> bool:
    return unwrapped(term).op == "function"


def is_evidence(term: Term) -> bool:
    while term.op in ("let", "at"):
        term = term.args[0]
    return term.op == "Ev"


def is_condition(term: Term) -> bool:
    """Whether its form shows that it is true or false."""
    if term.op in ("let", "at", "call"):
        return is_condition(term.args[0])
    if term.op in ("if", "function"):
        return all(map(is_condition, term.args[1:] if term.op == "if" else term.args[-1:]))
    return term.op in _CONDITIONS or FORMS[term.op].kind == "notion"


def may_be_condition(term: Term) -> bool:
    """Whether its form leaves open that it is true or false, as that of an entry of a table of conditions does."""
    op, args = term.op, term.args
    if op in ("let", "at", "call", "function", "random", *UNKNOWNS):
        return may_be_condition(args[-1 if op == "function" else 0])
    if op == "if":
        return any(map(may_be_condition, args[1:]))
    if op == "index":
        return _holds_condition(args[0])
    is_listed = op in ("lookup", "open", "set", "uniform", "table", "given")
    return op == "local" or is_condition(term) or (is_listed and _holds_condition(term))


def _holds_condition(collection: Term) -> bool:
    lists = (term for term in subterms(collection) if term.op in ("entries", "set", "lookup", "open"))
    members = [member for term in lists for member in term.args]
    members += [term.args[-1] for term in subterms(collection) if term.op == "each"]
    members += [term.args[0] for term in subterms(collection) if term.op in ("iid", "sequential", "given")]
    return collection.op == "local" or any(map(is_condition, members))


def apply_word(word: Word, *args: Term) -> Term:
    """A word as users call it."""
    if word.name == "sometimes":
        if len(args) != 1:
            raise InvalidInput(f"sometimes cannot take {len(args)} arguments: write {word.usage}")
        return apply("not", apply("always", apply("not", *args)))
    is_given = word.name in CONDITIONAL and not word.binds and len(args) == len(word.arguments)
    return given_either(word.name, *args) if is_given else Term(word.name, args)


def given_either(word: str, *args: Term) -> Term:
    """P, E, Var or Cov, given the last argument: an event, or else a statistic, of which it is then a function."""
    is_statistic = (args[-1].randoms or args[-1].op == "let") and not may_be_condition(args[-1])
    return Term("conditional", args, word) if is_statistic else Term(word, args)


def arbitrary_part(declaration: Term) -> Term | None:
    """What makes a declared distribution, function or statistic arbitrary, if anything does."""
    body = declaration.args[0]
    part = body.args[-1] if body.op == "function" else body
    return part if part.op in ARBITRARY else None


def is_outcome(term: Term) -> bool:
    return term.op == "constant" and term.args[0].op == "outcomes"


def is_distribution(term: Term) -> bool:
    if term.op in ("let", "at", "call"):
        return is_distribution(term.args[0])
    if term.op in ("if", "function"):
        return is_distribution(term.args[-1])
    if term.op == "index":
        return bool(choices := _choices(term)) and all(map(is_distribution, choices))
    return term.op in ("lookup", "open", "table") or FORMS[term.op].kind == "distribution"


def _choices(index: Term) -> tuple[Term, ...]:
    """The entries among which an index chooses, if they are written out."""
    collection = unwrapped(index.args[0])
    return collection.args if collection.op == "entries" else collection.args[1::2] if collection.op == "lookup" else ()


def branches(term: Term) -> Iterator[Term]:
    """What names, settings, calls and `if` can lead to."""
    if term.op in ("let", "at", "call", "function"):
        yield from branches(term.args[-1 if term.op == "function" else 0])
    elif term.op == "if":
        yield from (*branches(term.args[1]), *branches(term.args[2]))
    else:
        yield term


def is_dependent(design: Term) -> bool:
    """Whether it is a sample in which a draw's distribution may depend on the earlier draws."""
    return design.op == "process" or (design.op == "sequential" and is_function(design.args[0]))


def draw_of(design: Term) -> Term:
    """Of `iid`, `sequential` or `process`: a draw's distribution, or the function that gives it."""
    return design.args[1 if design.op == "process" else 0]


def horizon_of(design: Term) -> Term | None:
    """Of `iid`, `sequential` or `process`."""
    return design.args[-1] if len(design.args) == len(FORMS[design.op].arguments) else None


def _with_own_process(*args: Term) -> tuple[Term, ...]:
    """The arguments of `state`, with the start and the update of a variable's own process where they are left out."""
    if len(args) != 1:
        return args
    state, draw = local("s"), local("y")

    def found_in(term: Term) -> list[Term]:
        """The start, and the state after one more draw."""
        op, parts = term.op, term.args
        if op == "process":
            return [parts[0], apply("call", parts[2], state, draw)]
        if op in ("let", "random"):
            return found_in(parts[0])
        if op == "given":
            inside = found_in(parts[0])
            for hidden in in_order(inside[0].randoms | inside[1].randoms):
                raise InvalidInput(
                    f"the state of {args[0]} depends on {hidden}, which `given` draws again and does not keep: "
                    f"write the condition after | instead, as in E(state({parts[0]}) | {parts[1]})",
                    args[0],
                )
            return inside
        if op == "at":
            return [x if x.reads.isdisjoint(parts[1::2]) else apply(op, x, *parts[1:]) for x in found_in(parts[0])]
        if op == "if":
            return [a if a is b else apply(op, parts[0], a, b) for a, b in zip(*map(found_in, parts[1:]), strict=True)]
        if op == "call" and is_distribution(term):
            *names, body = opened(unwrapped(parts[0]))
            inside = found_in(body)
            return [
                x if x.locals.isdisjoint(names) else apply(op, apply("function", *names, x), *parts[1:]) for x in inside
            ]
        raise InvalidInput(
            f"{args[0]} is not a variable that `process` declares, so it has no state of its own: for the state to "
            f"which a tuple of draws leads, write state({args[0]}, start, update)",
            args[0],
        )

    start, step = found_in(args[0])
    is_plain = step.op == "call" and step.args[1:] == (state, draw)
    return args[0], start, step.args[0] if is_plain else apply("function", state, draw, step)


def pairs(terms: tuple[Term, ...]) -> list[tuple[Term, Term]]:
    return list(zip(terms[::2], terms[1::2], strict=True))


def subterms(*roots: Term) -> Iterator[Term]:
    """Each distinct term once, after all of its parts."""
    seen: set[Term] = set()
    path: list[Term] = []
    pending = [iter(roots)]
    while pending:
        for term in pending[-1]:
            if term not in seen:
                seen.add(term)
                if term.args:
                    path.append(term)
                    pending.append(iter(term.args))
                    break
                yield term
        else:
            pending.pop()
            if path:
                yield path.pop()


def has_endless_range(*roots: Term) -> bool:
    """Whether a range such as {1..oo}, or a count's outcomes, stands in these terms or in their declarations."""
    return any(
        is_endless_range(term) if term.op == "range" else is_endless_count(term.args[0])
        for term in subterms(*roots)
        if term.op in ("range", "outcomes")
    )


def is_endless_count(variable: Term) -> bool:
    return variable.op == "random" and variable.args[0].op in ("poisson", "geometric", "negative_binomial")


def is_endless_range(term: Term) -> bool:
    return unwrapped(term).op == "range" and any(map(_may_be_infinite, unwrapped(term).args))


def _may_be_infinite(end: Term) -> bool:
    return end.op == "oo" or (end.op in ("let", "negative", "if") and any(map(_may_be_infinite, end.args)))


def with_parents(variables: Iterable[Term]) -> list[Term]:
    """Random variables and those that they share, each after the ones that its distribution names."""
    found = set(variables)
    pending = list(found)
    while pending:
        parents = pending.pop().args[0].randoms - found
        found |= parents
        pending.extend(parents)
    return sorted(found, key=lambda variable: (variable.depth, variable.text))


def involved(*terms: Term) -> frozenset[Term]:
    """The parameters and constants that the joint distribution of these expressions depends on."""
    variables = with_parents(variable for term in terms for variable in term.randoms)
    return _NOTHING.union(*(term.reads for term in terms), *(each.args[0].reads for each in variables))


def names_given(term: Term) -> tuple[Term, ...]:
    """The names that have other values inside this term than around it."""
    if term.op in OPTIMISERS:
        return term.args[1:-1]
    if term.op in ("function", "at"):
        return term.args[:-1] if term.op == "function" else term.args[1::2]
    return tuple(arg for position, arg in enumerate(term.args) if FORMS[term.op].role(position) == "$")


def parameters_among(unknowns: Iterable[Term]) -> list[Term]:
    return in_order(unknown for unknown in unknowns if unknown.op == "parameter")


def in_order(unknowns: Iterable[Term]) -> list[Term]:
    return sorted(unknowns, key=lambda unknown: (unknown.rank, unknown.text))


def _adopts_form(term: Term) -> bool:
    """The quick way for most of a long polynomial or table: a numeral, or arithmetic with one open term at most."""
    op, args, model, depth = term.op, term.args, None, 0
    if op == "number" and not args:
        check_numeral(term.text)
        term.locals = term.randoms = term.reads = term.bound = _NOTHING
        term.depth, term.binds, term.is_closed = 1, False, True
        return True
    if op not in _ARITHMETIC or not FORMS[op].takes(len(args)):
        return False
    for arg in args:
        if arg.op in _NOT_ALWAYS_VALUES or (model is not None and not (model.is_closed or arg.is_closed)):
            return False
        model = arg if model is None or model.is_closed else model
        depth = arg.depth if arg.depth > depth else depth
    if model is None or depth >= limits.NESTING:
        return False
    term.locals, term.randoms, term.reads, term.bound = model.locals, model.randoms, model.reads, model.bound
    term.depth, term.binds, term.is_closed = depth + 1, model.binds, model.is_closed
    return True


def _check_form(term: Term) -> None:
    op, args = term.op, term.args
    word = FORMS.get(op)
    if word is None:
        raise InvalidInput(f"there is no word {op!r}")
    if not word.takes(len(args)):
        raise InvalidInput(f"{op} cannot take {len(args)} argument{'s' * (len(args) != 1)}: write {word.usage}")
    term.depth = 1 + max([arg.depth for arg in args]) if args else 1
    limits.within(term.depth, limits.NESTING, "levels of nesting")
    for position, arg in enumerate(args):
        if word.has_roles or arg.op in _NOT_ALWAYS_VALUES:
            _check_argument(term, position, arg)
    if op not in _ARITHMETIC and (complaint := _complaint(term)):
        raise InvalidInput(complaint)


def _check_argument(term: Term, position: int, arg: Term) -> None:
    word = FORMS[term.op]
    role = word.role(position)
    if role == "&" or (term.op == "sequential" and not position and is_function(arg)):
        given = len(term.args) - 1 if term.op == "call" else 1 + (word.arguments[position].name == "update")
        usage = f", in {word.usage}" * (term.op in ("process", "state"))
        if not is_function(arg):
            example = "f(s, y)" if usage and given == 2 else "f(x)"
            raise InvalidInput(f"{arg} is not a function{usage}: declare one, as in let {example} = ...", arg)
        if (wanted := len(unwrapped(arg).args) - 1) != given:
            raise InvalidInput(f"{arg} takes {wanted} argument{'s' * (wanted != 1)}, but gets {given}{usage}", arg)
    elif is_function(arg) and term.op != "let":
        raise InvalidInput(f"{arg} is a function: give it its arguments, as in {arg}(...)", arg)
    if role == "$" and term.op not in OPTIMISERS and arg.op not in (*UNKNOWNS, "local"):
        raise InvalidInput(f"{term.op} needs a parameter or a new name where {arg} stands", arg)
    if arg.op == "arbitrary" and term.op != "random":
        raise InvalidInput("an arbitrary distribution needs a line of its own: declare D ~ arbitrary and use D", arg)
    if role == "@" and is_distribution(arg):
        raise InvalidInput(f"{arg} is a distribution: declare X ~ {arg} and use X here", arg)
    passes_evidence = position < {"same_evidence": 2, "evidence_step": 2, "principle": 2, "let": 1, "at": 1}.get(
        term.op, 0
    )
    if is_evidence(arg) and not passes_evidence:
        raise InvalidInput("evidence has no value: it is only equated, as in Ev(X, x) == Ev(Y, y)", arg)


def _complaint(term: Term) -> str | None:
    """What is wrong with the shape of a piece of syntax, if anything."""
    op, args = term.op, term.args
    if op in DECLARATIONS and args[0].locals:
        return f"the declaration of {term.text} uses a name that is not declared"
    if op in UNKNOWNS and args[0].randoms:
        return f"the domain of {term.text} is random"
    if op in UNKNOWNS and any(unknown.rank >= term.rank for unknown in args[0].reads):
        return f"the domain of {term.text} uses a name that is declared after it"
    if op == "constant" and parameters_among(args[0].reads):
        return f"the domain of the constant {term.text} involves a parameter"
    if op == "random" and not is_distribution(args[0]):
        return f"{args[0]} is not a distribution: to name an expression, write let {term.text} = {args[0]}"
    if op == "state" and len(args) == 2:
        return "state takes a process, or a tuple with both its start and its update: write state(x, start, update)"
    for part in branches(draw_of(term)) if is_dependent(term) else ():
        if not is_distribution(part):
            fix = "write its distribution in its place" if part.op == "random" else "write one such as bernoulli(...)"
            return f"{draw_of(term)} must give the next draw's distribution, and {part} is none: {fix}"
    if op == "function" and len({arg for arg in args[:-1] if arg.op == "local"}) != len(args) - 1:
        return "a function's arguments must be distinct names"
    if op in ("each", "root") and not bound_locals(term):
        return f"{op} needs a new name to run over"
    if op in ("lookup", "open") and len(args) % 2:
        return "each key needs a value"
    if op == "at" and (len(args) % 2 == 0 or any(arg.op not in UNKNOWNS for arg in args[1::2])):
        return "only parameters and constants can be set after ;"
    if op == "at" and len(set(args[1::2])) < len(args) // 2:
        return "a name is set twice after one ;"
    if op in OPTIMISERS:
        return _complaint_of_optimum(op, *args)
    if op == "arbitrary" and any(arg.op != "parameter" for arg in args):
        return "an arbitrary distribution lists the parameters that it depends on, as in arbitrary(theta)"
    if op == "arbitrary_value" and (args[0].randoms or parameters_among(args[0].reads)):
        return f"{term.text} is known, so its domain cannot be random or involve a parameter"
    if op == "conditional" and (term.text, len(args)) not in (("P", 2), ("E", 2), ("Var", 2), ("Cov", 3)):
        return "only P, E, Var and Cov are conditioned on a statistic"
    if op == "by" and args[0].op not in RELATIONS:
        return "a reason follows a comparison"
    if op == "interval" and term.text not in ("[]", "[)", "(]", "()"):
        return "an interval needs two brackets"
    if op == "uniform" and unwrapped(args[0]).op == "entries" and len(unwrapped(args[0]).args) == 2:
        low, high = unwrapped(args[0]).args
        return f"({low}, {high}) could be two points or an interval: write {{{low}, {high}}} or [{low}, {high}]"
    if op == "~=" and (args[1].op != "number" or "/" in args[1].text):
        return f"the right side of ~= must be a printed number such as .05, not {args[1]}: use == or abs()"
    if (op == "diff" and args[1].op == "local") or (op == "table" and args[0].op == "local"):
        return f"{op} needs a declared parameter"
    if op == "table" and not (_is_header(args[1]) and all(row.op in ("row", "packed_row") for row in args[2:])):
        return "a table consists of a header and rows"
    if op == "packed_row" and not (re.fullmatch("[0-9,]+", term.text) and args[1].text.isdigit() and not args[1].args):
        return "a packed row must be whole numbers with commas between them"
    if op == "mixture" and any(unwrapped(a).op != "entries" or len(unwrapped(a).args) != 2 for a in args):
        return "each component of a mixture is a pair: write mixture((1/2, X), (1/2, Y))"
    if op in ("same_evidence", "evidence_step", "principle") and not all(map(is_evidence, args[:2])):
        return "evidence is only equated with evidence, as in Ev(X, x) == Ev(Y, y)"
    if op in ("evidence_step", "principle") and not term.text.isidentifier():
        return f"there is no principle {term.text!r}"
    return None


def _complaint_of_optimum(op: str, quantity: Term, *rest: Term) -> str | None:
    names = rest[:-1]
    if not names or any(name.op not in UNKNOWNS for name in names) or len(set(names)) < len(names):
        return f"{op} needs distinct parameters or constants to vary: write {op}(Q, n, r | condition)"
    for other in in_order(involved(quantity, *rest).difference(names)):
        if needed := in_order(other.reads.intersection(names)):
            return f"the domain of {other} involves {needed[0]}, which {op} varies: list {other} too, or set it with ;"
    return None


def _is_header(term: Term) -> bool:
    is_range = term.op == "range" and all(
        end.op == "number" and re.fullmatch("-?[0-9]+", end.text) for end in term.args
    )
    return term.op == "entries" or is_range


def _find_free(term: Term) -> None:
    op, args = term.op, term.args
    term.locals = term.randoms = term.reads = term.bound = _NOTHING
    term.binds = False
    if op == "local":
        term.locals = frozenset({term})
    if not args:
        return
    word = FORMS[op]
    term.binds = word.binds or op in OPTIMISERS
    for arg in args:
        term.binds, term.bound = term.binds or arg.binds, _both(term.bound, arg.bound)
    if op == "random":
        term.randoms = frozenset({term})
        return
    for arg, is_fresh in _parts(term):
        term.locals = _both(term.locals, arg.locals)
        term.reads = _both(term.reads, involved(arg) if is_fresh else arg.reads)
        term.randoms = term.randoms if is_fresh else _both(term.randoms, arg.randoms)
    if op in UNKNOWNS:
        term.reads |= {term}
    if is_outcome(term):
        # Once it is chosen, an outcome is a constant like any other.
        term.bound, term.binds = _NOTHING, False
    _close_scope(term)
    if word.statistic_of is not None:
        term.randoms |= args[word.statistic_of].randoms
    if word.binds:
        parameters = frozenset(parameters_among(term.reads))
        term.bound |= parameters
        term.reads -= parameters


def _parts(term: Term) -> list[tuple[Term, bool]]:
    """Each argument, and whether its random variables are drawn afresh."""
    word = FORMS[term.op]
    if term.op == "mixture":
        roles = [part for arg in term.args for part in zip(unwrapped(arg).args, ("", "~"), strict=True)]
    elif word.has_roles:
        roles = [(arg, word.role(position)) for position, arg in enumerate(term.args)]
    else:
        return [(arg, False) for arg in term.args]
    draws = any(role == "@" for _, role in roles)
    return [
        (arg, role == "@" or (role == "&" and draws) or (role == "~" and not is_distribution(arg)))
        for arg, role in roles
    ]


def _both(left: frozenset[Term], right: frozenset[Term]) -> frozenset[Term]:
    """With no new set where one will do, since a long polynomial has many terms."""
    return left if right <= left else right if not left else left | right


def _close_scope(term: Term) -> None:
    """Remove the names to which this term gives values, unless a part outside their scope uses them."""
    op, args = term.op, term.args
    if op == "function":
        names, outside = args[:-1], args[:0]
    elif op == "each":
        names, outside = args[:1], args[1:2]
    elif op in ("integral", "root"):
        names, outside = args[1:2], args[2:]
    elif op == "at":
        names, outside = args[1::2], args[2::2]
    elif op in OPTIMISERS:
        names, outside = args[1:-1], args[:0]
    else:
        return
    term.locals = term.locals.difference(names).union(*(part.locals for part in outside))
    # A name stays free while the domain of another free name needs it.
    kept = term.reads.difference(names).union(*(part.reads for part in outside))
    term.reads = kept.union(*(unknown.reads for unknown in kept))
