"""A principle of evidence that a certificate states for itself, and the check that a step is one instance of it.

An instance puts an experiment for each arbitrary experiment, a known value for each outcome and constant, and a known
function for each arbitrary function or statistic. Its two sides must be those of the step, in either order: the same
outcomes of experiments with the same distributions. Where the principle names a mixture, the step must declare one.
Where a side is a function of an experiment that the other side shows, the step must write it as one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from ..argument import as_fields
from ..errors import Beyond, Rejected, Undefined, Unproved, Unreadable, require
from ..rewriting import components, key, law_key, objects_in, rebuilt, subterms, unfolded
from ..terms import (
    Model,
    Term,
    applied,
    conjuncts,
    involved,
    is_distribution,
    parameters_among,
    unwrapped,
    with_parents,
)


class Judgement(NamedTuple):
    """How the parts of an instance are decided. Each raises Unproved where it cannot tell."""

    is_true: Callable[[Term], bool]
    is_same: Callable[[Term, Term], bool]
    """Of two Ev terms."""


class _Missing(Beyond):
    """An object has no value. Any other doubt says more."""


def is_instance(axiom: Term, ends: tuple[Term, Term], model: Model, given: object, judgement: Judgement) -> bool:
    """False only if a requirement fails, in each order of the sides, for objects that the sides leave no choice of."""
    if any(unwrapped(end).op != "Ev" or end.locals for end in ends):
        raise Beyond("a principle of one's own links only Ev terms with no settings and no arguments of a function")
    own = {x.text: model.names[x.text] for x in objects_in(axiom) if x.text in model.names}
    own |= {name: read_in_step(model, data) for name, data in as_fields(given).items()}
    doubts: list[Unproved] = []
    for order in (ends, ends[::-1]):
        forced: dict[str, Term] = {}
        try:
            pairs = [(unfolded(side), unfolded(end)) for side, end in zip(axiom.args, order, strict=False)]
            if all(match(*pair, forced) for pair in pairs) and _holds(axiom, order, own, forced, model, judgement):
                return True
        except Unproved as doubt:
            doubts.append(doubt)
    if doubts:
        raise min(doubts, key=lambda doubt: isinstance(doubt, _Missing))
    return False


def read_in_step(model: Model, data: object) -> Term:
    reader = Model(model.names)
    try:
        term = reader.read(data)
    except Unreadable as error:
        raise Rejected(f"an experiment of the chain is faulty: {error}") from None
    if reader.unknown_words or model.unknown_words:
        raise Beyond("a chain passes through an experiment that the kernel does not know")
    return term


def match(pattern: Term, term: Term, forced: dict[str, Term]) -> bool:
    """Notes the objects that a side determines. False if it declares no mixture like one that the principle has."""
    if pattern.op == "constant" or (pattern.op == "random" and pattern.args[0].op == "arbitrary"):
        forced.setdefault(pattern.text, term)
    elif pattern.op in ("Ev", "entries") and (term.op, len(term.args)) == (pattern.op, len(pattern.args)):
        return all(match(*pair, forced) for pair in zip(pattern.args, term.args, strict=True))
    elif pattern.op == "random" and (wanted := components(pattern)):
        found = components(term) or []
        pairs = (pair for both in zip(wanted, found, strict=False) for pair in zip(*both, strict=True))
        return len(wanted) == len(found) and all(match(*pair, forced) for pair in pairs)
    return True


def _holds(
    axiom: Term, ends: tuple[Term, Term], own: dict[str, Term], forced: dict[str, Term], model: Model, by: Judgement
) -> bool:
    objects, doubts = own | forced, list[Unproved]()
    if not all(_shows_function(axiom, *pair, objects, forced, model, by) for pair in _experiments(axiom, ends)):
        return False
    checks: list[tuple[Term, Callable[[Term], bool]]] = [
        (side, partial(by.is_same, end)) for side, end in zip(axiom.args, ends, strict=False)
    ]
    for requirement, check in [*checks, *((condition, by.is_true) for condition in _conditions(axiom))]:
        try:
            if parameters_among((term := instance(requirement, objects, model)).reads):
                raise Beyond(f"the condition of {axiom.text} depends on a parameter here: write always(...) around it")
            if not check(term):
                if all(name.text in forced for name in objects_in(requirement)):
                    return False
                raise Beyond(f"no objects were found that make this an instance of {axiom.text}")
        except Undefined as error:
            doubts.append(Beyond(f"the instance of {axiom.text} has no value: {error}"))
        except Unproved as doubt:
            doubts.append(doubt)
    if doubts:
        raise doubts[0]
    _require_admissible(axiom, objects)
    return True


def _experiments(axiom: Term, ends: tuple[Term, Term]) -> Iterator[tuple[Term, Term]]:
    return ((unfolded(side).args[0], unfolded(end).args[0]) for side, end in zip(axiom.args, ends, strict=False))


def _shows_function(
    axiom: Term, side: Term, shown: Term, objects: dict[str, Term], forced: dict[str, Term], model: Model, by: Judgement
) -> bool:
    """For a side g(A), where the step determines A. No function of an experiment has more outcomes than it has. And a
    statistic that is written as g(A) determines g at the outcomes of A, which may be all that the principle reads."""
    match side.args[1].args if side.op == "arbitrary_value" else ():
        case [source] if source.op == "random" and source.text in forced:
            sizes = (applied("len", applied("outcomes", variable)) for variable in (shown, forced[source.text]))
        case _:
            return True
    with suppress(Unproved):
        if by.is_true(applied(">", *sizes)):
            return False
    if key(instance(side, objects, model)) != key(shown):
        raise _Missing(f"no function for {side.text} was found that gives the step's statistic as it is written")
    uses = (x.args[1].args[0] for x in subterms(unfolded(axiom)) if (x.op, x.text) == (side.op, side.text))
    if all(x is source or (x.op == "constant" and key(x.args[0]) == key(applied("outcomes", source))) for x in uses):
        forced[side.text] = objects[side.text]
    return True


def _conditions(axiom: Term) -> Iterator[Term]:
    """An outcome must be possible, as those of the step are, and any other constant must lie in its domain."""
    observed = {key(side) for side in axiom.args[:2]}
    for name in (name for name in objects_in(axiom) if name.op == "constant"):
        domain = name.args[0]
        if domain.op != "outcomes" or key(applied("Ev", domain.args[0], name)) not in observed:
            yield applied("in", name, domain)
    yield from conjuncts(axiom.args[2:])


def instance(term: Term, objects: Mapping[str, Term], model: Model) -> Term:
    """Experiments that the principle draws together are independent, so those that are put for them must be."""

    def given(name: Term, is_known: bool = True) -> Term:
        found = objects.get(name.text)
        if found is None or parameters_among(found.reads) or is_distribution(found) or (is_known and found.randoms):
            raise _Missing(f"nothing that is free of parameters was found for {name.text}")
        return found

    @cache
    def put(part: Term) -> Term:
        if part.op == "arbitrary_value":
            function, arguments = unwrapped(given(part, False)), put(part.args[1])
            if function.op == "arbitrary_value" and key(function.args[1]) == key(arguments):
                return function
            is_fit = function.op == "function" and len(function.args) == len(arguments.args) + 1
            require(is_fit and not function.randoms, "a function is misused")
            return applied("call", function, *arguments.args)
        if part.op == "parameter":
            return model.names.get(part.text, part)
        if part.op == "constant" or (part.op == "random" and part.args[0].op == "arbitrary"):
            require(unwrapped(found := given(part, part.op == "constant")).op != "function", "a function is misused")
            return found
        varied = {"at": part.args[1::2], "diff": part.args[1:], "table": part.args[:1]}.get(part.op, ())
        if any(name.op == "constant" for name in varied):
            raise Beyond("the kernel makes no instance of a principle that sets or varies a constant")
        together = [] if part.op == "mixture" else with_parents(x for arg in part.args for x in arg.randoms)
        drawn = [x.text for root in together if not root.args[0].randoms for x in with_parents(put(root).randoms)]
        if len(drawn) > len(set(drawn)):
            raise Beyond("the principle draws independent experiments, and those that are put for them may not be")
        return rebuilt(part, map(put, part.args))

    return put(term)


def _require_admissible(axiom: Term, objects: Mapping[str, Term]) -> None:
    """What the declarations of the arbitrary objects ask of them."""
    parts = subterms(axiom)
    for name in objects_in(axiom):
        body, found = name.args[0], objects[name.text]
        if name.op == "random":
            # One that has all of the principle's parameters, and has some, stands for an experiment with any.
            named = {x.text for x in body.args}
            is_any = bool(named) and all(x.text in named for x in parts if x.op == "parameter")
            has_other = not is_any and any(x.text not in named for x in parameters_among(involved(found)))
            twins = {law_key(objects[x.text]) for x in parts if x.op == "random" and x.args[0].data == body.data}
            if len(twins) > 1 or has_other:
                raise Beyond(f"what is put for {name.text} has another parameter, or is not drawn like its twin")
        elif name.op == "constant":
            if found.data != name.data and any(x.op == "parameter" and name in x.reads for x in parts):
                raise Beyond(f"a parameter's domain depends on {name.text}, so nothing else can be put for it")
        else:
            domain, _, *shapes = (body.args[-1] if body.op == "function" else body).args
            # A rule must give a probability wherever it is asked, and its other values do not matter.
            is_rule = all(x.op == "sequential" for x in parts if name in x.args)
            is_free = domain.op == "reals" or (is_rule and key(domain) == '["interval","[]","0","1"]')
            if (shapes or not is_free) and (found is not name or objects_in(domain)):
                raise Beyond(f"the kernel cannot check the domain and the properties of what is put for {name.text}")
