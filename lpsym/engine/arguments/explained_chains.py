"""In words, the chains and the invariants that the kernel has accepted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from lpsym.engine.advice import RuleNote
from lpsym.engine.evaluation.compiler import conditional
from lpsym.engine.evidence.principles import not_proportional
from lpsym.engine.statistics.observations import Link
from lpsym.kernel.argument import Hint, as_fields, as_list
from lpsym.kernel.terms import PRINCIPLES
from lpsym.statements.certificate import decode
from lpsym.statements.errors import LpsymError
from lpsym.statements.statement import Statement, conjuncts
from lpsym.statements.terms import ARBITRARY, Term, arbitrary_part, subterms, unwrapped

_BUILT = {
    "mixture": "the half-and-half mixture of the two experiments, observed in component {}",
    "bridge": "a bridge, which holds a multiple of each of its neighbours with their observations as one outcome",
    "coin": "a coin whose probability of heads is a multiple of the likelihood",
    "reduced": "the experiment with its proportional outcomes merged",
}
_INVARIANTS = {
    "primes": "each step multiplies or divides the likelihood by a fixed fraction, and the ratio {factor} of the two "
    "likelihoods has a prime factor that no such fraction has",
    "reduction": "each step keeps the minimal sufficient reduction, and those of the two experiments differ",
    "class": "each step keeps the shares of the outcomes that are proportional to the observation, and those differ",
    "component": "each step keeps what is observed once all known coins are tossed, and that differs on the two sides",
}
_FAIR_COINS = "each step with a fair coin halves or doubles the likelihood, and the ratio {factor} is no power of 2"


def _hints(argument: Sequence[object], rule: str) -> list[Hint]:
    return [as_fields(step["by"]) for step in map(as_fields, argument) if step["rule"] == rule]


def notes_on_proof(statement: Statement, argument: Sequence[object]) -> Iterator[RuleNote]:
    for step in (step for step in statement.term.args if step.op == "evidence_step"):
        sentence = f"{{left}} and {{right}} are one application of {step.text} apart"
        yield RuleNote("principle", sentence, {"left": step.args[0], "right": step.args[1], "principles": (step.text,)})
    for hint in (hint for hint in _hints(argument, "chain") if "steps" in hint):
        if statement.is_general and all(as_fields(step)["by"] in PRINCIPLES for step in as_list(hint["steps"])):
            sentence = "by the model and the hypotheses, the two likelihoods differ only in factors free of parameters"
            yield RuleNote("principle", sentence)
        yield _chain(statement, hint)


def _chain(statement: Statement, hint: Hint) -> RuleNote:
    names, facts = {term.text: term for term in statement.declarations()}, dict[str, object]()
    steps, legs, made = [as_fields(step) for step in as_list(hint["steps"])], [], []
    if "ratio" in hint:
        constant = Term("constant", [decode(["interval", "()", "0", ["oo"]], {})], str(hint["ratio"]), len(names))
        facts["ratio"] = names[constant.text] = constant
        made.append("{ratio} is the ratio of the two likelihoods")
    for name, distribution in as_fields(hint.get("variables", {})).items():
        facts[f"variable {name}"] = names[name] = Term("random", [decode(distribution, names)], name)
        facts[f"law {name}"] = names[name].args[0]
        made.append(f"{{variable {name}}} ~ {{law {name}}}")
    for number, step in enumerate(steps, 1):
        match step["to"]:
            case ["named", data]:
                facts[f"stop {number}"], stop = decode(data, names), f"{{stop {number}}}"
            case [str(kind), first, *_]:
                stop = _BUILT[kind].format(first)
            case _:
                stop = "the right side"
        legs.append(f"by {step['by']} to {stop}")
    sentence = "the chain goes " + "; then ".join(legs) + (", where " + " and ".join(made)) * bool(made)
    used = [str(step["by"]) for step in steps]
    if "if_constant" in hint:
        used.insert(0, "sufficiency")
        sentence = (
            f"sufficiency replaces each side by its minimal sufficient statistic, and then {sentence}. For almost all "
            "multiples, no ancillary event parts proportional outcomes. A constant likelihood is itself such an event"
        )
    return RuleNote("principle", sentence, {**facts, "principles": tuple(dict.fromkeys(used))})


def notes_on_refutation(statement: Statement, argument: Sequence[object], link: Link) -> Iterator[RuleNote]:
    invariants = [hint["invariant"] for hint in _hints(argument, "chain") if "invariant" in hint]
    step = statement.term.args[0] if statement.term.op == "derivation" else None
    axiom = next((axiom for axiom in statement.axioms if step and axiom.text == step.text), None)
    if step and axiom and (condition := _failing_condition(axiom, step, link)):
        yield RuleNote("no_chain", f"the condition of {axiom.text} fails here: {{condition}}", {"condition": condition})
    elif link.factor is None and not (axiom and _hints(argument, "application")):
        failure = not_proportional(link.cases, link.left, link.right)
        ending = f". So the two sides are no instance of {axiom.text}" if axiom else ". No step changes that"
        yield RuleNote("no_chain", failure.sentence + ending, {**failure.witness, **failure.facts}, (*failure.witness,))
    elif axiom:
        sentence = f"the two sides are no instance of {axiom.text}, which equates {{left}} and {{right}}"
        yield RuleNote("no_chain", sentence, {"left": axiom.args[0], "right": axiom.args[1]})
    elif step:
        sentence = (
            "neither side is declared by `mixture`, with known weights, and with the other as the chosen component"
        )
        yield RuleNote("no_chain", sentence)
    elif invariants:
        is_fair = (invariants[0], statement.principles) == ("primes", ("weak_conditionality",))
        sentence = _FAIR_COINS if is_fair else _INVARIANTS[str(invariants[0])]
        yield RuleNote("no_chain", f"no chain exists: {sentence}", {"factor": link.factor})


def _failing_condition(axiom: Term, step: Term, link: Link) -> Term | None:
    """With the step's experiments and outcomes in it, where the principle's sides are made of names alone."""
    images: dict[Term, Term] = {}
    for side, end in zip(axiom.args, step.args, strict=False):
        for name, term in zip(unwrapped(side).args, unwrapped(end).args, strict=False):
            is_object = name.op == "constant" or (name.op == "random" and arbitrary_part(name))
            if not is_object or images.setdefault(name, term) is not term:
                return None
    for term in subterms(axiom.args[2]):
        if term not in images and term.op not in ARBITRARY:
            with suppress(KeyError, LpsymError):
                args = [images[arg] for arg in term.args]
                is_changed = term.op == "let" and args[0] is not term.args[0] and args[0].op != "function"
                images[term] = args[0] if is_changed else term.rebuilt(args)
    record = link.scope.cell.advice.record
    for part in conjuncts([images[axiom.args[2]]] if axiom.args[2] in images else []):
        mark = len(record)
        with suppress(KeyError, LpsymError):
            if not conditional(part)(link.scope):
                return part
        del record[mark:]
    return None
