"""That an expression in arbitrary objects has a value, whatever they are: each word gets the kind of value it needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ..argument import canonical
from ..errors import Beyond
from ..expectation import law_of
from ..formulas import Interval
from ..laws import Plan, checked
from ..likelihoods import Cases
from ..rewriting import has_word, key, unfolded
from ..signs import NONNEGATIVE, is_zero, signs
from ..terms import ARBITRARY, Term, applied, is_dependent, is_distribution, parameters_among, unwrapped
from ..values import FiniteSet, Range, Value, as_number, as_outcome, is_number, whole_number

Sort: TypeAlias = frozenset[str]
"""What is known of a value."""
OUTCOME, NUMBER, SAMPLE = frozenset[str](), frozenset({"number"}), frozenset({"sample"})
CHANCE, NUMBERS = NUMBER | {"in [0, 1]"}, SAMPLE | {"of numbers"}
CONDITION = CHANCE | {"condition"}

_SIGNATURES: dict[str, tuple[Sort, Sort]] = {
    **dict.fromkeys(("+", "negative", "abs", "floor", "ceil", "exp", "Phi"), (NUMBER, NUMBER)),
    **dict.fromkeys(("<", "<=", ">", ">="), (NUMBER, CONDITION)),
    **dict.fromkeys(("and", "or", "not"), (CONDITION, CONDITION)),
    **dict.fromkeys(("==", "!="), (OUTCOME, CONDITION)),
    "entries": (OUTCOME, OUTCOME),
    "len": (SAMPLE, NUMBER),
    "sum": (NUMBERS, NUMBER),
    "mean": (NUMBERS | {"not empty"}, NUMBER),
}
"""What each argument must be, and what the value then is."""


def is_concrete(term: Term) -> bool:
    return not (term.locals or has_word(term, *ARBITRARY, "outcomes"))


def _common(values: Iterable[Value]) -> Sort:
    """A domain stands for its members."""
    found = CONDITION
    for value in values:
        if isinstance(value, FiniteSet | Interval | Range):
            members = value.members if isinstance(value, FiniteSet) else (value.low, value.high)
            found &= CHANCE & _common(2 if isinstance(end, float) else end for end in members)
        elif not is_number(as_outcome(value)):
            found = OUTCOME
        elif type(value) is not bool:
            found &= CHANCE if signs(as_number(value)) | signs(1 - as_number(value)) <= NONNEGATIVE else NUMBER
    return found


def _is_said_to_stop(cases: Cases, design: Term) -> bool:
    """Where sampling goes on for ever, there is no tuple of draws."""
    stated = [unfolded(x).data for x in cases.space.scope.context.hypotheses]
    names = (x for x in cases.space.scope.context.model.names.values() if unwrapped(x.args[0]) is design)
    return any(["always", ["==", ["P", ["stops", x.data]], "1"]] in stated for x in names)


def sort_of(cases: Cases, term: Term, locals_: Mapping[Term, Sort] = {}) -> Sort:
    """Of an expression, or of the outcomes of a distribution, which is checked to be a discrete one."""
    op, args = term.op, term.args

    def of(part: Term, needed: Sort = OUTCOME) -> Sort:
        if not needed <= (found := sort_of(cases, part, locals_)):
            raise Beyond(f"{op} may get an argument that it cannot take")
        return found

    def called(function: Term, *arguments: Sort) -> Sort:
        *names, body = unwrapped(function).args
        return sort_of(cases, body, {**locals_, **dict(zip(names, arguments, strict=True))})

    if op == "sequential" and not args[2:] and not _is_said_to_stop(cases, term):
        raise Beyond("sampling may never stop: give it a horizon, or add the hypothesis always(P(stops(...)) == 1)")
    if op == "outcomes" and parameters_among(args[0].reads):
        raise Beyond("an outcome is declared of an expression that involves a parameter")
    if op in ("let", "random", "outcomes") or (op == "constant" and args[0].op == "outcomes"):
        return of(args[0])
    if op == "mixture":
        weights, parts = zip(*(unwrapped(pair).args for pair in args), strict=True)
        for case in cases.scopes:
            checked(range(len(args)), [case.number(weight) for weight in weights])
        return OUTCOME.intersection(*map(of, parts))
    if op in ("iid", "sequential") and not is_dependent(term):
        sample = NUMBERS if of(args[0]) >= NUMBER else SAMPLE
        if op == "sequential" and not called(args[1], sample | {"not empty"}) >= CHANCE:
            raise Beyond("a stopping rule may give something else than a probability: declare it in [0, 1]")
        for size in args[1 + (op == "sequential") :]:
            if not (op == "iid" and unwrapped(size).op == "len" and of(size)):
                for case in cases.scopes:
                    whole_number(case.value(size), int(op == "sequential"))
        return sample
    if is_concrete(term) and not term.randoms:
        if not is_distribution(term):
            return _common(as_outcome(case.value(term)) for case in cases.scopes)
        laws = [law_of(case, term, Plan()) for case in cases.scopes]
        if all(remainder.is_discrete and remainder.listed is None for law in laws for remainder in law.remainders):
            return _common(outcome for law in laws for outcome in law.outcomes)
    match op:
        case "arbitrary":
            return NUMBER
        case "local" if term in locals_:
            return locals_[term]
        case "call":
            return called(args[0], *map(of, args[1:]))
        case "arbitrary_value":
            of(args[1])
            return NUMBER | (CHANCE & _common(case.value(args[0]) for case in cases.scopes))
        case "if":
            of(args[0], CONDITION)
            return of(args[1]) & of(args[2])
        case "index" if key(args[1]) in (canonical("1"), key(applied("len", args[0]))):
            return NUMBER if of(args[0], SAMPLE | {"not empty"}) >= NUMBERS else OUTCOME
        case "*":
            return CHANCE.intersection(*(of(arg, NUMBER) for arg in args))
        case "P" if len(args) == 1:
            of(args[0], CONDITION)
            return CHANCE
        case "count":
            of(args[0], SAMPLE)
            of(args[1])
            return NUMBER
        case "/" if not any(is_zero(case.number(args[1])) for case in cases.scopes):
            return NUMBER & of(args[0], NUMBER)
        case "min" | "max":
            return NUMBER.union(*(of(arg, NUMBER if args[1:] else NUMBERS | {"not empty"}) & NUMBER for arg in args))
        case _ if op in _SIGNATURES:
            for arg in args:
                of(arg, _SIGNATURES[op][0])
            return _SIGNATURES[op][1]
    raise Beyond(f"the kernel cannot tell that {op} has a value whatever the arbitrary objects are")
