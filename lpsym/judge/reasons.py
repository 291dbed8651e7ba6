"""Which rule gives a step of a derivation, where the one that it names does not."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from lpsym.judge import certifying
from lpsym.kernel.terms import REASONS
from lpsym.statements.arbitrary import statistic
from lpsym.statements.certificate import Certificate
from lpsym.statements.errors import InvalidInput, LpsymError
from lpsym.statements.statement import Statement, conjuncts
from lpsym.statements.terms import Term, apply, involved, numeral, parameters_among, subterms, unwrapped

_EQUATIONS = ("tower", "known_factor", "independence", "change_of_measure")
_INEQUALITIES = ("jensen", "markov", "cauchy_schwarz", "monotonicity")
_OF_MODELS = {
    "optional_stopping": ("sequential", "process"),
    "hudson": ("poisson", "negative_binomial", "geometric"),
    "stein": ("normal",),
}
"""The rules that are about particular distributions."""
_NOT_NEGATIVE = (
    "bernoulli", "binomial", "hypergeometric", "negative_binomial", "geometric", "poisson", "exponential",
)  # fmt: skip
_TUPLES = ("iid", "sequential", "process", "mixture", "multinomial", "subsets", "permutations")
_SECONDS = 1.5


def _follows(statement: Statement, step: Term, reasons: str | None) -> bool:
    own = step.args[0] if reasons is None else step.rebuilt(step.args, text=reasons)
    with suppress(LpsymError):
        certifying.with_argument(Certificate(replace(statement, term=apply("derivation", own)), "proved"), _SECONDS)
        return True
    return False


def _others(statement: Statement, step: Term) -> Iterator[str]:
    """The reasons that give a step, simplest first."""
    last = ("completeness", *_OF_MODELS) if step.args[0].op == "==" else (*_INEQUALITIES, "completeness")
    pairs = map(", ".join, combinations(_EQUATIONS, 2))
    candidates = (
        "linearity",
        *_EQUATIONS,
        *pairs,
        *last,
        *_INEQUALITIES,
        *(f"{x}, independence" for x in _INEQUALITIES),
    )
    bare = step.rebuilt(step.args[:1])
    return (reasons for reasons in dict.fromkeys(candidates) if _follows(statement, bare, reasons))


def _complaint(step: Term, other: str | None) -> str:
    fix = f"it follows by {other}" if other else "it takes several rules: split it, or name none"
    return f"it is true, but does not follow by {step.text}: {fix}"


def true_otherwise(statement: Statement, step: Term) -> str | None:
    """For a step that its reasons do not give: what does, if it is proved without them."""
    if step.op != "by" or not _follows(statement, step, None):
        return None
    return _complaint(step, next(_others(statement, step), None))


def objection(statement: Statement, step: Term) -> str | None:
    """To the reasons of a true step in which there are particular distributions.

    If the step holds whatever those are, its reasons must give it in that generality. If it does not, it is worked out
    from the model, and one of its reasons must have something to apply to.
    """
    named = step.text.split(", ")
    terms = list(subterms(step.args[0])) if step.op == "by" else []
    kinds = [unwrapped(x.args[0]).op for x in terms if x.op == "random" and x.args[0].op != "arbitrary"]
    if not kinds or not set(named) <= set(REASONS):
        return None
    with suppress(InvalidInput):
        general, own = _generalised(statement, step)
        if _follows(general, own, step.text):
            return None
        if _follows(general, own, None):
            return _complaint(step, next(_others(general, own), None))
    fitting = [name for name, families in _OF_MODELS.items() if not set(families).isdisjoint(kinds)]
    if not (fitting and any(x.op in ("arbitrary", "arbitrary_value") for x in terms)):
        fitting = ["algebra", "linearity", *fitting]
        fitting += ["tower", "known_factor"] * any(
            x.op == "conditional" or x.args[0].randoms for x in terms if x.op in ("conditional", "random")
        )
        fitting += ["independence"] * (len(kinds) > 1 or not set(_TUPLES).isdisjoint(kinds))
        fitting += ["change_of_measure"] * any(x.op == "at" for x in terms)
    fitting += ["induction"] * any(x.op == "constant" for x in terms)
    fitting += [*_INEQUALITIES, "chebyshev"] * (step.args[0].op not in ("==", "~="))
    return _complaint(step, fitting[0]) if set(named).isdisjoint(fitting) else None


def _generalised(statement: Statement, step: Term) -> tuple[Statement, Term]:
    """Each particular variable becomes an arbitrary function of its parents and of a draw of its own. Of a tuple,
    each feature that is read becomes one."""
    conditions = conjuncts(statement.conditions)
    images: dict[Term, Term] = {}
    sources: dict[Term, Term] = {}

    def feature(variables: list[Term], domain: Term) -> Term:
        name = f"feature{len(images)}"
        return Term("let", [statistic(name, apply("entries", *variables), domain)], name)

    for term in subterms(step, *conditions):
        args = tuple(images[arg] for arg in term.args)
        tuples = [sources[x] for arg in term.args for x in (arg, *arg.args[1:2] * (arg.op == "each")) if x in sources]
        if term.op == "random" and (kind := unwrapped(term.args[0]).op) != "arbitrary":
            draw = Term("random", [Term("arbitrary", parameters_among(involved(term)), term.text)], term.text)
            parents = [sources.get(x, images[x]) for x in sorted(term.args[0].randoms, key=str)]
            bounds = Term("interval", [numeral(0), apply("oo")], "[)") if kind in _NOT_NEGATIVE else apply("reals")
            images[term] = draw if kind in _TUPLES else feature([draw, *parents], bounds)
            if kind in _TUPLES:
                sources[term] = draw
        elif tuples and term.op not in ("each", "conditional") and not term.locals:
            images[term] = feature(tuples, apply("reals"))
        else:
            images[term] = term if args == term.args else term.rebuilt(args)
    return replace(statement, assumptions=(), where=tuple(images[x] for x in conditions)), images[step]
