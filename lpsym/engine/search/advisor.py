"""Passes the checker's problems to the provers, each of which is imported when it is first needed."""

from collections.abc import Iterable
from importlib import import_module

from lpsym.engine.advice import Hint

PROVERS = {
    "squares": "signs.search.squares",
    "admissibility": "decisions.search.admissibility",
    "estimator": "decisions.search.estimation",
    "garbling": "decisions.search.blackwell",
    "minimax": "decisions.search.minimax",
    "power": "decisions.search.testing",
    "saddle": "decisions.search.minimax",
    "supermartingale": "sequential.search",
    "chain": "evidence.search.chains",
    "kernel": "evidence.search.chains",
}
"""The module for each rule. It has a function of the rule's name, from a problem to hints."""


def advise(rule: str, problem: object) -> Iterable[Hint]:
    hints: Iterable[Hint] = getattr(import_module(f"lpsym.engine.{PROVERS[rule]}"), rule)(problem)
    return hints
