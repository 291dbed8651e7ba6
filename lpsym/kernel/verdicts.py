"""Verdicts. A statement is proved on every case of its allowed values, or refuted at one of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from . import (
    ancillarity,
    calculus,
    comparison,
    conditioning,
    decisions,
    estimation,
    expectation,
    expressions,
    optima,
    priors,
    quantiles,
    sufficiency,
    testing,
)
from .argument import Argument, Hint, as_list, following
from .cases import Space
from .certificate import Claim
from .errors import Beyond, Contradicted, TooLarge, Undefined, Unproved, Unreadable, require
from .evidence import censoring, chains
from .exponential.notions import with_theorems
from .formulas import Interval, Whole
from .rewriting import has_word, subterms
from .scopes import Context, Meaning, Scope
from .signs import RULES
from .sums import monotonicity
from .terms import OPTIMISERS, UNKNOWNS, Term, applied, conjuncts, is_hypothesis, linked, parameters_among
from .values import Value, as_outcome

_OF_STATISTICS = (
    "Ev", "ancillary", "complete", "sufficient", "minimal_sufficient", "equivalent_censoring",
    "noninformative_censoring",
)  # fmt: skip


class Meanings(dict[str, Meaning]):
    def __missing__(self, op: str) -> Meaning:
        raise Beyond(f"the kernel gives {op} no value of its own")


MEANINGS = Meanings(
    expressions.MEANINGS
    | expectation.MEANINGS
    | conditioning.MEANINGS
    | calculus.MEANINGS
    | quantiles.MEANINGS
    | optima.MEANINGS
    | sufficiency.MEANINGS
    | ancillarity.MEANINGS
    | censoring.MEANINGS
    | chains.MEANINGS
    | estimation.MEANINGS
    | priors.MEANINGS
    | decisions.MEANINGS
    | testing.MEANINGS
    | comparison.MEANINGS
)
MEANINGS.update(with_theorems(MEANINGS))
RULES.update(monotonicity.RULES)


def require_known_words(claim: Claim) -> None:
    if (claim.is_general or claim.model.axioms) and not claim.model.words.isdisjoint(OPTIMISERS):
        raise Beyond("the kernel has no rule for an optimum in a general statement")
    if claim.model.unknown_words:
        raise Beyond(f"the kernel has no rule for {', '.join(sorted(claim.model.unknown_words))}")


def verify(claim: Claim, argument: Argument) -> None:
    """Returns only if the argument establishes the verdict. No citation is used, so it holds without them."""
    require_known_words(claim)
    if claim.is_proved:
        require(claim.step is None and not claim.witness, "a proof has no witness and no failing step")
    elif claim.term.op == "derivation":
        require(type(claim.step) is int and 1 <= claim.step <= len(claim.steps), "the failing step is not a step")
    else:
        require(claim.step is None, "only a derivation has steps")
    if claim.is_general and not claim.is_proved:
        from .arbitrary.instances import instance_of, obligations

        for concrete in (instance_of(claim), *obligations(claim)):
            verify(concrete, argument)
        return
    proved = len(claim.steps) if claim.is_proved else (claim.step or 1) - 1
    try:
        with following(argument):
            for proposition in claim.steps[:proved]:
                if claim.model.is_arbitrary:
                    _prove_in_general(claim, proposition)
                else:
                    _prove(allowed_values(claim, proposition.args[0] if proposition.op == "by" else proposition))
            if not claim.is_proved:
                _refute(allowed_values(claim, claim.steps[proved]), claim)
    except RecursionError:
        raise TooLarge("too large: the statement or its argument is nested too deeply") from None


def _prove_in_general(claim: Claim, proposition: Term) -> None:
    """Likelihoods may be proportional by the way in which two experiments are built, or by the hypotheses."""
    scope = scope_of(claim, proposition)
    # A hypothesis is taken as it stands, and is never evaluated.
    notions = (x for x in subterms(*claim.assumptions, *claim.where) if x.op in _OF_STATISTICS)
    if any(parameters_among(arg.reads) for notion in notions for arg in notion.args):
        raise Undefined("a statistic involves a parameter")
    if has_word(proposition, "same_evidence", "evidence_step", "proportional", "outcomes"):
        from .evidence import any_experiment

        try:
            return any_experiment.prove(scope, proposition, [*scope.context.conditions, *scope.context.hypotheses])
        except (Unproved, Contradicted):
            if has_word(proposition, "same_evidence", "evidence_step"):
                raise
    from .arbitrary import theorems

    return theorems.prove(scope, proposition)


def scope_of(claim: Claim, proposition: Term) -> Scope:
    # A row's value must lie in its domain even if that depends on what the row leaves free.
    in_domain = [claim.model.read(["in", x.data, x.args[0].data]) for x in claim.row if not x.reads <= claim.row.keys()]
    parts = conjuncts([*claim.assumptions, *claim.where, *in_domain])
    hypotheses, conditions = [x for x in parts if is_hypothesis(x)], [x for x in parts if not is_hypothesis(x)]
    if any(term.randoms for term in (proposition, *parts)) or any(parameters_among(x.reads) for x in hypotheses):
        raise Unreadable("a random variable stands outside every P and E, or a hypothesis leaves a parameter free")
    empty = Scope()
    empty.context = Context(MEANINGS, claim.model, conditions, claim.principles, hypotheses)
    return empty.with_settings(claim.row.items())


def allowed_values(claim: Claim, proposition: Term) -> Space:
    """The allowed values of what a proposition leaves free. The other conditions must leave some value too."""
    scope = scope_of(claim, proposition)
    conditions, hypotheses = list(scope.context.conditions), scope.context.hypotheses
    # A hypothesis also waits for the constants that narrow the parameters over which it ranges.
    conditions = conditions + [
        applied("and", x, *(applied("==", c, c) for c in scope.needed_by(x))) for x in hypotheses
    ]

    def tied_to(term: Term, names: Iterable[Term]) -> Space:
        unknowns, used = linked(names, conditions, UNKNOWNS)
        return Space.of(scope, term, unknowns - claim.row.keys(), used)

    space = tied_to(proposition, scope.needed_by(proposition))
    others = [condition for condition in conditions if condition not in space.conditions]
    while others:
        apart = tied_to(others[0], others[0].reads).given(others[:1])
        # This finds a value, or raises.
        apart.somewhere("allowed", lambda _: True)
        others = [condition for condition in others[1:] if condition not in apart.conditions]
    return space


def _prove(space: Space) -> None:
    """The cases cover the allowed values, so what is true on each is true at all of them."""

    def require_true(case: Scope) -> None:
        if not case.truth(space.term):
            raise Contradicted("the claim is false at an allowed value")

    space.scope.step("boxes", space.term, lambda hint: optima.for_all(space, space.term, hint, require_true), space)


def _refute(space: Space, claim: Claim) -> None:
    require(claim.witness.keys() == set(space.unknowns), "the witness must set exactly the names that are free")
    values: dict[Term, Value] = {name: as_outcome(space.scope.value(value)) for name, value in claim.witness.items()}

    def check(hint: Hint) -> None:
        if at_witness(space, values, as_list(hint.get("variables", []))).truth(space.term):
            raise Contradicted("the claim is true at the witness")

    space.scope.step("witness", space.term, check, values)


def at_witness(space: Space, values: Mapping[Term, Value], kept: Sequence[object]) -> Scope:
    """The whole numbers with these names are kept as variables that have one value. So a closed form serves in place of
    a list of outcomes, and an enclosure in place of a power with millions of digits."""
    point = dict(values)
    for name, value in values.items():
        if name.text in kept and type(value) is int:
            point[name] = Whole(name.text, Interval(value, value, True, True)).value
    return space.allowed(point)
