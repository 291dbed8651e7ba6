"""Importing this gives every word its meaning. Most are loaded at their first use, which keeps start-up short."""

from lpsym.engine.evaluation import (
    arithmetic,  # noqa: F401
    tuples,  # noqa: F401
)
from lpsym.engine.evaluation.compiler import defined_in
from lpsym.engine.laws import (
    expectation,  # noqa: F401
    families,  # noqa: F401
)
from lpsym.engine.space import allowed_values  # noqa: F401

WORDS_BY_MODULE = {
    "decisions.bayes": "posterior marginal",
    "space.sup_and_diff": "sup inf diff",
    "decisions.information": "fisher_information",
    "laws.integral_and_density": "integral density",
    "decisions.priors": "beta jeffreys",
    "sequential.sampling": "iid",
    "laws.tables": "table",
    "decisions.admissibility": "admissible bayes_rule",
    "statistics.ancillarity": "ancillary independent complete maximal_ancillary maximal_ancillaries",
    "evidence.censoring": "equivalent_censoring noninformative_censoring censoring_counterexample",
    "decisions.blackwell": "more_informative deficiency",
    "decisions.dominance": "dominates rao_blackwell averaged_rule averaging_dominates",
    "decisions.estimation": "estimable conservatively_estimable estimators_of_zero umvue unbiased_estimator ends",
    "evidence.equality": "same_evidence evidence_step",
    "decisions.minimax": "minimax minimax_risk",
    "sequential.no_horizon": "sequential",
    "statistics.sufficiency": "proportional sufficient minimal_sufficient minimal_statistic likelihood_consistent",
    "decisions.testing": "most_powerful",
}

for module, words in WORDS_BY_MODULE.items():
    for word in words.split():
        defined_in(f"lpsym.engine.{module}", word)
