"""Passes the checker's problems to the provers, each of which is imported when it is first needed."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from lpsym.algebra.advice import Hint

PROVERS = {
    "squares": "squares",
    "admissibility": "admissibility",
    "estimator": "estimation",
    "garbling": "comparison",
    "minimax": "minimax",
    "power": "testing",
    "saddle": "minimax",
    "supermartingale": "sequential",
    "chain": "evidence",
}
"""The module for each rule. It has a function of the rule's name, from a problem to hints."""


def advise(rule: str, problem: Any) -> Iterable[Hint]:
    hints: Iterable[Hint] = getattr(import_module(f"lpsym.provers.{PROVERS[rule]}"), rule)(problem)
    return hints
