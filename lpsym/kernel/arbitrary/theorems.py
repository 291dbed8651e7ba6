"""Proofs of propositions about arbitrary objects, and of steps that name their reasons."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..cases import Space
from ..errors import Beyond, Undefined
from ..formulas import Number
from ..quantities import applied
from ..rewriting import subterms
from ..scopes import Scope
from ..signs import POSITIVE
from ..terms import REASONS, Term, in_order, unwrapped
from .deductions import Fact, Theory, guarded, require_sign, theory_of, with_theory
from .meanings import (
    Meanings,
    chance_of,
    drawing,
    experiments_of,
    facts_of,
    indicator_of,
    inside,
    is_general,
    is_plain,
    opened,
    require_settable,
)
from .notions import (
    CONCLUSIONS,
    HYPOTHESES,
    WITNESSES,
    as_certain,
    at_parameters,
    everywhere,
    extended,
    if_possible,
    note_facts,
    on_cases,
    somewhere,
    use_hypotheses,
    use_notion,
)

FORMS = frozenset({"linearity", "tower", "known_factor", "independence", "change_of_measure"})
"""The reasons that are rules of the normal form."""
DEDUCTIONS = frozenset({"monotonicity", "jensen", "markov", "cauchy_schwarz", "completeness"})
"""Those that are kinds of fact in a deduction."""
_ALL = frozenset(REASONS)


def prove(scope: Scope, proposition: Term) -> None:
    """The scope has the row's values and the statement's conditions. The proposition holds for all objects that meet
    these, if there are any."""
    for part in subterms(*(x for x in scope.context.model.names.values() if x.op == "random")):
        if part.op == "at" and is_general(part):
            require_settable(scope, part)
    try:
        if proposition.op == "by":
            _prove_step(scope, proposition)
        else:
            _prove(scope, proposition, proposition, _ALL, ())
    except Undefined as error:
        raise Beyond(f"it may have no value: {error}") from None


def _prove_step(scope: Scope, term: Term) -> None:
    """A lemma is assumed only once it is proved here. A kind of fact comes with the rules of conditioning, but only
    where a fact of that kind is used."""
    step, lemmas = term.args[0], list[Term]()
    if any(name.reads != {name} for name in term.reads - step.reads):
        raise Beyond("a lemma has a name whose domain could leave out values of the step's own")
    for lemma in term.args[1:]:
        with if_possible():
            _prove(scope, term, lemma, _ALL, tuple(lemmas))
            lemmas.append(lemma)
    named = _ALL.intersection(term.text.replace("chebyshev", "markov").split(", "))
    try:
        _prove(scope, term, step, named | {"linearity", "completeness"}, lemmas, frozenset())
    except Beyond:
        if not named & DEDUCTIONS:
            raise
        _prove(scope, term, step, named | {"completeness"} | (FORMS - {"independence"}), lemmas, named & DEDUCTIONS)


def _prove(
    scope: Scope,
    whole: Term,
    proposition: Term,
    rules: frozenset[str],
    lemmas: Sequence[Term],
    reasons: frozenset[str] | None = None,
) -> None:
    plain = scope.context
    start = scope.with_values()
    start.context = plain._replace(meanings=Meanings(), theory=Theory(plain, rules, use_hypotheses, use_notion))
    names = whole.reads.union(*(x.reads for x in (*plain.conditions, *plain.hypotheses))) - scope.keys()
    outcomes = [x for x in plain.model.names.values() if x in names and x.args[0].op == "outcomes" and is_general(x)]

    def prepare(case: Scope) -> Scope:
        case = extended(case)
        for name in outcomes:
            case = _with_outcome(case, name)
        for condition in (*plain.hypotheses, *(x for x in plain.conditions if unwrapped(x).op in HYPOTHESES)):
            case = suppose(case, condition)
        return case

    def on_case(case: Scope) -> None:
        for lemma in lemmas:
            case = suppose(case, lemma)
        establish(case, proposition, reasons)

    space = Space.of(start, proposition, names.difference(outcomes), plain.conditions)
    on_cases(space, ["claim", sorted(rules), len(lemmas)] if whole.op == "by" else "claim", on_case, prepare)


def _with_outcome(scope: Scope, name: Term) -> Scope:
    """An outcome of an expression is its value at some draws that are possible at one allowed parameter value."""
    (expression,) = name.args[0].args
    inner, draws = scope.with_values(), list[tuple[Term, Number]]()
    made_of = {variable: experiments_of(scope, variable) for variable in in_order(expression.randoms)}
    if expression.reads or expression.bound or not all(made_of.values()):
        raise Beyond(f"the kernel needs {name.text} to be an outcome of arbitrary draws alone")
    for variable, experiments in made_of.items():
        own = tuple(applied(f"{name.text} {variable.text} {n}", ()) for n in range(len(experiments)))
        inner[variable] = own if variable.args[0].op == "iid" else own[0]
        draws += zip(experiments, own, strict=True)

    def is_possible(case: Scope) -> list[Fact]:
        return [Fact(chance_of(case, experiment, x).value, POSITIVE) for experiment, x in draws]

    theory = theory_of(scope)
    scope = with_theory(scope, replace(theory, somewhere=(*theory.somewhere, is_possible)))
    return scope.with_values([(name, inner.value(expression))])


def _stripped(scope: Scope, term: Term, truth: bool) -> tuple[Scope, Term, bool]:
    while term.op in ("let", "call", "not") and not is_plain(scope, term):
        scope, term, truth = (scope, term.args[0], not truth) if term.op == "not" else (*opened(scope, term), truth)
    return scope, term, truth


def suppose(outer: Scope, condition: Term, truth: bool = True) -> Scope:
    """A scope in which a condition has this truth value."""
    scope, term, truth = _stripped(outer, condition, truth)
    if term.op == ("and" if truth else "or"):
        for part in term.args:
            scope = suppose(scope, part, truth)
    elif is_plain(scope, term) or not (term.op in HYPOTHESES and truth):
        with if_possible():
            note_facts(scope := extended(scope), term, truth)
    else:
        scope = extended(scope, at_parameters(scope, term, HYPOTHESES[term.op]))
    theory = theory_of(scope)
    if (term.op, truth) in WITNESSES and not is_plain(scope, term):
        facts = at_parameters(scope, term, WITNESSES[term.op, truth])
        theory = replace(theory, somewhere=(*theory.somewhere, facts))
    return with_theory(outer, theory)


def establish(scope: Scope, proposition: Term, reasons: frozenset[str] | None = None, truth: bool = True) -> None:
    """Returns only if the proposition is defined, and has this truth value, wherever the scope's assumptions hold."""
    scope, term, truth = _stripped(scope, proposition, truth)
    if term.op == ("and" if truth else "or"):
        for part in term.args:
            establish(scope, part, reasons, truth)
    elif term.op == ("or" if truth else "and"):
        _establish_one(scope, term.args, truth)
    elif term.op == "at":
        establish(inside(scope, term), term.args[0], reasons, truth)
    elif is_plain(scope, term) or term.op not in (*CONCLUSIONS, "always"):
        earlier: list[Fact] = []
        for fact in facts_of(scope, term, truth):
            complaint = "it does not follow" if reasons is not None else "no deduction of it was found"
            require_sign(guarded(scope, earlier), *fact, complaint, reasons)
            earlier.append(fact)
    elif term.op == "always" and truth:
        everywhere(scope, term, None, partial(_establish_surely, condition=term.args[0]))
    elif term.op == "always":
        everywhere(scope, term, "defined", lambda case: case.value(as_certain(term.args[0])))
        somewhere(scope, term, lambda case: establish(case, as_certain(term.args[0]), truth=False))
    elif truth:
        CONCLUSIONS[term.op](scope, term)
    else:
        raise Beyond(f"the kernel has no rule by which {term.op} fails for all arbitrary objects")


def _establish_one(scope: Scope, parts: Sequence[Term], truth: bool) -> None:
    """They are read from the left. So each must be defined unless an earlier one settles the matter."""
    first, *later = parts
    if not later:
        return establish(scope, first, truth=truth)
    own, word, wanted = _stripped(scope, first, truth)
    if word.op in (*CONCLUSIONS, "always") and not is_plain(own, word):
        with if_possible():
            return establish(scope, first, truth=truth)
        _require_defined(own, word)
    elif indicator_of(own, word) == wanted:
        return None
    return _establish_one(suppose(scope, first, not truth), later, truth)


def _require_defined(scope: Scope, notion: Term) -> None:
    """By reading it as a hypothesis. That does not show of a test that its values are probabilities."""
    if notion.op not in HYPOTHESES.keys() - {"most_powerful"}:
        raise Beyond(f"the kernel cannot suppose {notion.op}")
    everywhere(scope, notion, "defined", lambda case: HYPOTHESES[notion.op](case, notion))


def _establish_surely(scope: Scope, condition: Term) -> None:
    with drawing(scope, condition.randoms) as (inner, _, others):
        if not others:
            # The draws are fixed from here on, so what guards them is an assumption like any other.
            (fixed := theory_of(own := extended(inner)).facts).extend(
                x for x in theory_of(inner).guards if x not in fixed
            )
            return establish(own, condition)
    return establish(scope, as_certain(condition))
