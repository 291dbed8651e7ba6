"""The choice, for a notion, between listing the outcomes and a theorem on exponential families."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..argument import Hint
from ..scopes import Meaning, Scope, once
from ..terms import WORDS, Term
from ..values import Value

NOTIONS = (
    "sufficient", "minimal_sufficient", "complete", "umvue", "estimable", "rao_blackwell", "unbiased_estimator",
    "most_powerful", "bayes_rule", "admissible", "minimax",
)  # fmt: skip


def _by_theorem(scope: Scope, term: Term, pair: object = None) -> Any:
    """A value, or for a constructed statistic a function of what has been drawn. Few statements need these modules."""
    from . import decisions, estimation, pairs

    if pair is not None:
        return pairs.by_pair(scope, term)(pair)
    return (estimation.THEOREMS | decisions.THEOREMS)[term.op](scope, term)


def _either(by_listing: Meaning) -> Meaning:
    @once
    def chosen(scope: Scope, term: Term) -> Meaning:
        def check(hint: Hint) -> Meaning:
            if hint.get("applies") is not True:
                return by_listing
            found = _by_theorem(scope, term, hint.get("pair"))
            read: Callable[[Scope], Value] = (lambda _: found) if WORDS[term.op].statistic_of is None else found
            return lambda drawn, _: read(drawn)

        return scope.step("exponential_family", term, check, (scope, term))

    # The choice is the same whatever has been drawn, since a notion draws its variables afresh.
    return lambda scope, term: chosen(scope.with_values((name, 0) for name in term.randoms), term)(scope, term)


def with_theorems(meanings: Mapping[str, Meaning]) -> dict[str, Meaning]:
    return {word: _either(meanings[word]) for word in NOTIONS} | {"fisher_information": once(_by_theorem)}
