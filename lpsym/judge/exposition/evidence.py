"""Likelihoods and chains of evidence whose experiments are arbitrary, or of any size."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lpsym.engine.derivations.drafts import Draft, Line
from lpsym.engine.derivations.rewriting import fresh
from lpsym.engine.formulas import ONE
from lpsym.render.evidence import principle_name
from lpsym.results import Reason
from lpsym.statements.certificate import Certificate
from lpsym.statements.statement import Statement
from lpsym.statements.terms import Term, apply, numeral, parameters_among, unwrapped


def shared_factors(statement: Statement, left: Term, right: Term) -> Iterator[Draft]:
    """Why two probabilities in arbitrary experiments are equal or proportional, as the kernel has found them."""
    if found := list(_one_path(statement, left, right)):
        yield from found
    elif parameters := parameters_among(left.reads):
        words = "By the model and the hypotheses, {} and {} have the same factors that involve {}."
        yield Draft(
            statement,
            left,
            [],
            Reason(words, (left, right, parameters[0] if len(parameters) == 1 else apply("entries", *parameters))),
        )


def _one_path(statement: Statement, left: Term, right: Term) -> Iterator[Draft]:
    """For the chances of the same draws under two designs."""
    events = [side.args[0] for side in map(unwrapped, (left, right)) if side.op == "P" and side.args[0].op == "=="]
    designs = [x.args[0].args[0] for x in events if x.args[0].op == "random"]
    draws = {design.args[0] for design in designs if design.op in ("iid", "sequential")}
    is_one_path = len(designs) == 2 and events[0].args[1] is events[1].args[1]
    is_one_path &= not any(parameters_among(arg.reads) for design in designs for arg in design.args[1:])
    if is_one_path and all(x.op in ("iid", "sequential") for x in designs) and [x.op for x in draws] == ["random"]:
        path, i = events[0].args[1], fresh(apply("entries", *statement.terms), "ijk")
        chance = apply("P", apply("==", *draws, apply("index", path, i)))
        both = apply("product", apply("each", i, apply("range", ONE, apply("len", path)), apply("true"), chance))
        words = "Each of {} and {} is {}, times the chance that its design stops just there, given the draws."
        yield Draft(statement, left, [], Reason(words + " That chance is free of the parameters.", (left, right, both)))


def of_one_chain(statement: Statement, certificate: Certificate) -> Iterator[Draft]:
    """The certificate's chain, if on every case it is one step of likelihood, or passes a mixture, bridge or coin."""
    argument: Any = certificate.argument or ()
    steps, *others = [step["by"].get("steps") for step in argument if step["rule"] == "chain"] or [None]
    is_reduced = any("if_constant" in step["by"] for step in argument if step["rule"] == "chain")
    ends = [unwrapped(side) for side in statement.term.args]
    if not steps or any(x != steps for x in others) or any(end.op != "Ev" for end in ends):
        return
    chances = [apply("P", apply("==", *end.args)) for end in ends]
    reasons = [Reason(principle_name(step["by"]), is_quoted=True) for step in steps]
    alike = apply("proportional", *chances)
    if [step["by"] for step in steps] == ["likelihood"]:
        lead = Reason("By the model" + " and the hypotheses" * bool(statement.conditions) + ", {}. So", (alike,))
        yield Draft(statement, ends[0], [Line("same_evidence", ends[1], reasons[0])], lead)
    if [step["by"] for step in steps] == ["conditionality"] * 2 and steps[0]["to"][0] == "bridge":
        taken = apply("entries", *statement.terms)
        bridge, shared = fresh(taken, "BZW"), fresh(taken, "bzw")
        words = (
            "As {}, there is an experiment {} that holds a multiple of {} and a multiple of {}, with their "
            "observations as one outcome {}. Each of these two parts is an ancillary event, and conditioning on it "
            "gives back its experiment. So"
        )
        lead = Reason(words, (alike, bridge, ends[0].args[0], ends[1].args[0], shared))
        stops = [apply("Ev", bridge, shared), ends[1]]
        yield Draft(statement, ends[0], list(map(Line, ["same_evidence"] * 2, stops, reasons)), lead)
    if is_reduced and [step["to"][0] for step in steps[:-1]] == ["bridge", "coin", "bridge"]:
        yield from _through_a_coin(statement, ends, alike, reasons)
    if [step["to"] for step in steps] != [["mixture", 1], ["mixture", 2], "right"] or steps[1]["by"] != "sufficiency":
        return
    yield from _one_path(statement, *chances)
    law = apply("mixture", *(apply("entries", numeral("1/2"), end.args[0]) for end in ends))
    mixed = Term("random", [law], fresh(apply("entries", *statement.terms), "MZW").text)
    seen = [apply("entries", numeral(n), end.args[1]) for n, end in enumerate(ends, 1)]
    words = (
        "Let {} be the half-and-half mixture of {} and {}. As {}, the statistic that merges {} with {} is sufficient "
        "for it. So"
    )
    lead = Reason(words, (mixed, ends[0].args[0], ends[1].args[0], alike, *seen))
    stops = [*(apply("Ev", mixed, outcome) for outcome in seen), ends[1]]
    yield Draft(statement, ends[0], list(map(Line, ["same_evidence"] * 3, stops, reasons)), lead)


def _through_a_coin(statement: Statement, ends: list[Term], alike: Term, reasons: list[Reason]) -> Iterator[Draft]:
    """Each end is reduced, and a bridge links it to a coin."""
    taken = list(statement.terms)

    def observed(letters: str) -> Term:
        """A new experiment at a new outcome."""
        own = [fresh(apply("entries", *taken), each) for each in (letters, letters.lower())]
        taken.extend(own)
        return apply("Ev", *own)

    left, right, coin, first, second = map(observed, ("SU", "TV", "CK", "AG", "BH"))
    sentences = [
        Reason(
            "Let {} and {} be the minimal sufficient statistics of {} and {}, with the observed values {} and {}. "
            "As {}, their likelihoods are multiples of one function.",
            (*(x.args[0] for x in (left, right, *ends)), left.args[1], right.args[1], alike),
        ),
        Reason(
            "Let {} be a coin whose chance of {} is a small multiple of that function. Let {} hold a multiple of {}, a "
            "multiple of {} and one more outcome, with the two observations as one outcome {}.",
            (*coin.args, first.args[0], left.args[0], coin.args[0], first.args[1]),
        ),
        Reason("Let {} and {} be made from {} and {} in the same way.", (*second.args, coin.args[0], right.args[0])),
    ]
    yield from (Draft(statement, ends[0], [], each) for each in sentences)
    words = (
        "Each part of {} or {} is an ancillary event, and conditioning on it gives back its experiment. If the "
        "function is not constant, then for almost all multiples no outcome in a part is proportional to one outside "
        "it. So"
    )
    reducing = Reason(principle_name("sufficiency"), is_quoted=True)
    stops = [left, first, coin, second, right, ends[1]]
    lines = list(map(Line, ["same_evidence"] * len(stops), stops, [reducing, *reasons, reducing]))
    yield Draft(statement, ends[0], lines, Reason(words, (first.args[0], second.args[0])))
    words = "If it is constant, {} and {} are ancillary events themselves. Given either, one outcome is certain."
    yield Draft(statement, ends[0], [], Reason(words, (apply("==", *left.args), apply("==", *right.args))))
