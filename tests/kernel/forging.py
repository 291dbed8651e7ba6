"""Certificates that no engine has vouched for: a statement in the language, with hints that a test chooses."""

import math
from contextlib import contextmanager
from textwrap import dedent

import pytest
from support import statement

from lpsym.engine.arguments.dispatch import Search
from lpsym.kernel.argument import following
from lpsym.kernel.cases import Space
from lpsym.kernel.certificate import read_claim
from lpsym.kernel.errors import KernelError
from lpsym.kernel.scopes import Context, Scope
from lpsym.kernel.verdicts import MEANINGS, verify
from lpsym.statements.certificate import Certificate

MODEL = """
parameter p in (0, 1)
parameter q in [0, 1]
parameter t in {0, 1}
constant c in (0, 1)
constant u in [0, 1]
constant x in reals
constant y in reals
constant n in {1..3}
Coin ~ bernoulli(1/2)
B ~ binomial(2, p)
X ~ iid(bernoulli(p), 3)
T ~ bernoulli(1/4 + t/2)
G ~ geometric(p)
N ~ poisson(1)
Z ~ normal(0, 1)
Open ~ {"x": p, ...}
let loss(a) = (a - p)^2
let wrong(a) = a != t
"""

APPROACH = ["name", "approach+"]
"""In a hint: a number that falls to 0."""


def text_of(claim, model="", keyword="claim"):
    """In the common model, with some more declarations. A derivation is given whole."""
    return MODEL + dedent(model) + "\n" + (claim if claim.startswith("derive") else f"{keyword} it: {claim}")


def fields_of(claim, model=""):
    return Certificate(statement(text_of(claim, model)), "proved").fields()


class Forger(Search):
    """Answers the first question of some rules with a given hint, and leaves the other questions to the search."""

    def __init__(self, forged):
        super().__init__([], math.inf)
        self.forged, self.first, self.offered = forged, {}, 0

    def offers(self, question):
        if question.rule in self.forged and self.first.setdefault(question.rule, question.key) == question.key:
            self.offered += 1
            assert self.offered < 100, "the kernel goes round in a circle"
            return iter([self.forged[question.rule]])
        return super().offers(question)


class Attempt:
    """To prove a claim, with these hints by their rules. `fields` replace the certificate's own."""

    def __init__(self, claim, model="", fields=None, **hints):
        self.claim, self.model, self.fields, self.hints = claim, model, fields or {}, hints

    def run(self):
        """Returns the rules whose hints were asked for."""
        forger = Forger(self.hints)
        verify(read_claim(fields_of(self.claim, self.model) | self.fields), forger)
        return forger.first.keys()

    def assert_accepted(self):
        assert self.run() == self.hints.keys()

    def assert_refused(self, expected):
        with pytest.raises(KernelError) as caught:
            self.run()
        assert str(caught.value) == str(expected)
        assert isinstance(caught.value, type(expected))


def as_term(term, *model, **hints):
    """An attempt that is written as JSON data, since the language would refuse it."""
    return Attempt("true", fields={"claim": term, "model": list(model)}, **hints)


@contextmanager
def parameter_space(claim, model=""):
    """To call a rule directly: the space of all parameters that a claim names, and its declarations."""
    read, scope = read_claim(fields_of(claim, model)), Scope()
    scope.context = Context(MEANINGS, read.model, [], read.principles)
    with following(Forger({})):
        yield Space.of(scope, read.term, read.term.bound, []), read.model.names


def _attempt(given):
    return Attempt(given) if isinstance(given, str) else given


def refusals(table):
    """Runs a test on each error and each of the attempts that must raise it. A claim alone is an attempt too."""
    rows = [(_attempt(given), error) for error, attempts in table.items() for given in attempts]
    return pytest.mark.parametrize(("attempt", "error"), rows, ids=[f"{error} | {own.claim}" for own, error in rows])


def successes(*attempts):
    return pytest.mark.parametrize("attempt", list(map(_attempt, attempts)), ids=lambda attempt: attempt.claim)
