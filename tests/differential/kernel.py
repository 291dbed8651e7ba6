"""Offers the kernel both verdicts on random claims, and compares what it accepts with the naive verdicts.

A long run: PYTHONPATH=tests python -m differential.kernel 5000 [FIRST_SEED]
"""

import itertools
import json
import re
import sys
from collections import Counter
from contextlib import suppress
from random import Random

from differential.naive import Undefined, Unknown
from differential.run import Comparison, Disagreement, main

from lpsym.engine.arguments.dispatch import OutOfTime
from lpsym.judge.certifying import find_argument
from lpsym.kernel.certificate import read_argument, read_claim
from lpsym.kernel.errors import Contradicted, KernelError, TooLarge, Unproved
from lpsym.kernel.verdicts import verify
from lpsym.statements.certificate import Certificate

WITNESSES_OF_A_KIND = 2
SECONDS_FOR_A_SEARCH = 10
"""A search need not end: floor(1/p) asks for one cut after another."""
OTHER_NAMES = "the witness must set exactly the names that are free"
BINDERS = {"function": slice(1, -1), "each": slice(1, 2), "root": slice(2, 3), "integral": slice(2, 3)}
OUTSIDE_THE_BINDER = {"each": [2], "root": [3, 4], "integral": [3, 4]}


def answer(fields, hints):
    """What the kernel makes of a verdict, and why. An argument that it accepts must replay from JSON."""
    try:
        argument = find_argument(fields, hints, SECONDS_FOR_A_SEARCH)
    except Contradicted as error:
        return "contradicted", str(error)
    except (Unproved, TooLarge) as error:
        return "gave up", str(error)
    except OutOfTime:
        return "gave up", "out of time"
    saved = json.loads(json.dumps(fields | {"hints": [], "argument": argument}))
    try:
        verify(read_claim(saved), read_argument(saved))
    except KernelError as error:
        raise Disagreement(f"the argument for {fields['verdict']} does not replay: {error}") from None
    return "accepted", ""


def naive_truth(model, claim, row, fixed):
    """Whether a claim is true, false, undefined or not allowed, on the points that agree with `fixed`."""
    if not all(x.allows(fixed[x.name]) for x in model.unknowns if x.name in fixed):
        return "not allowed"
    points = model.extensions(fixed, [x for x in model.unknowns if x.name not in fixed], claim.conditions)
    if not points and not model.finite and len(fixed) < len(model.unknowns):
        raise Unknown
    try:
        values = [row.at(point) for point in points]
    except Undefined:
        return "undefined"
    return "not allowed" if not points else "true" if all(values) else "false"


def with_names_reused(fields):
    """The same statement, with each local named like a declaration or an outer local wherever that captures nothing.

    A claims file may not do so where it would mislead a reader, but a certificate may.
    """
    names = [name for _, name, _ in fields["model"]]

    def locals_in(data):
        if not isinstance(data, list) or data[0] == "label":
            return set()
        return {data[1]} if data[0] == "local" else set().union(*map(locals_in, data[1:]))

    def renamed(data, new):
        if not isinstance(data, list) or data[0] == "label":
            return data
        if data[0] == "local":
            return ["local", new[data[1]]]
        own = [name for kind, name in data[BINDERS.get(data[0], slice(0))] if kind == "local"]
        taken = {new[name] for name in locals_in(data) & new.keys()}
        unused = (x for x in itertools.chain(names, (f"local{i}" for i in itertools.count())) if x not in taken)
        inner, outside = new | dict(zip(own, unused, strict=False)), OUTSIDE_THE_BINDER.get(data[0], [])
        return [data[0], *(renamed(x, new if i in outside else inner) for i, x in enumerate(data[1:], 1))]

    model = [[kind, name, renamed(body, {})] for kind, name, body in fields["model"]]
    return fields | {"model": model, "claim": renamed(fields["claim"], {})}


class KernelComparison(Comparison):
    def __init__(self):
        super().__init__()
        self.offers, self.labels, self.forms, self.reasons = Counter(), Counter(), Counter(), Counter()

    def counts(self):
        own = self.offers, self.labels, self.forms
        return [*super().counts(), *(sorted(each.items()) for each in own), self.reasons.most_common(25)]

    def examine(self, model, claim, row, statement, result):
        if claim.kind == "shown":
            return
        domain, choice = "finite" if model.finite else "interval", Random(claim.text)
        hints = result.certificate.hints if result.certificate else ()
        self.forms.update(row.forms)
        if result.certificate:
            self._label(domain, result.certificate)
        fields = Certificate(statement, "proved").fields()
        if choice.random() < 0.5:
            fields = with_names_reused(fields)
        with suppress(Unknown):
            truth = naive_truth(model, claim, row, {})
            # On an interval the twin tries only some points. The engine may name another, which is checked later.
            if truth == "true" and not model.finite and result.verdict in ("refuted", "error"):
                truth = "false or undefined where the engine says"
            self._compare(domain, "proved", truth, answer(fields, hints), "")
        # The twin does not say which step of a derivation fails.
        if claim.kind != "derivation":
            with suppress(Unknown):
                self._offer_witnesses(domain, model, claim, row, fields, hints, choice)

    def _label(self, domain, certificate):
        outcome, reason = answer(certificate.fields(), certificate.hints)
        if outcome == "contradicted":
            raise Disagreement(f"the engine has it {certificate.verdict}, but the kernel finds that {reason}")
        self.labels[domain, "kernel" if outcome == "accepted" else "engine"] += 1
        if reason:
            self.reasons[domain, re.sub(r"\d+", "#", reason)] += 1

    def _offer_witnesses(self, domain, model, claim, row, fields, hints, choice):
        """Points of each kind. The kernel is not asked which names it wants: it is offered every set of them."""
        declared = [x for x in model.unknowns if x.name in {name for _, name, _ in fields["model"]}]
        subsets = [each for n in range(len(declared) + 1) for each in itertools.combinations(declared, n)]
        refutation = fields | {"verdict": "refuted", "step": 1 if fields["claim"][0] == "derivation" else None}

        def at(point):
            return answer(refutation | {"witness": {name: _number(x) for name, x in point.items()}}, hints)

        wanted = [each for each in subsets if at({x.name: x.values[0] for x in each})[1] != OTHER_NAMES]
        if len(wanted) != 1:
            self.checks["statements that the kernel turns down before it reads a witness"] += 1
            return
        # An open end and a value beyond the domain are no witnesses.
        grid = list(itertools.product(*({*x.values, *x.ends, max(x.values) + 1} for x in wanted[0])))
        tried = Counter()
        for values in choice.sample(grid, min(len(grid), 30)):
            point = {x.name: value for x, value in zip(wanted[0], values, strict=True)}
            truth = naive_truth(model, claim, row, point)
            tried[truth] += 1
            if tried[truth] <= WITNESSES_OF_A_KIND:
                self._compare(domain, "refuted", truth, at(point), f" at {point}")

    def _compare(self, domain, verdict, truth, found, place):
        outcome, reason = found
        is_right = truth == {"proved": "true", "refuted": "false"}[verdict]
        self.offers[domain, verdict, "right" if is_right else "wrong", outcome] += 1
        if outcome == ("contradicted" if is_right else "accepted"):
            raise Disagreement(f"the kernel has {outcome} {verdict}{place}, where the claim is {truth} ({reason})")


def _number(value):
    return str(value) if value >= 0 else ["negative", str(-value)]


if __name__ == "__main__":
    sys.exit(main(KernelComparison(), *map(int, sys.argv[1:])))
