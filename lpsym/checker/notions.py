"""Importing this gives every word its meaning. Most are loaded at their first use, which keeps start-up short."""

from lpsym.model import arithmetic, distributions, expectation, space, tuples  # noqa: F401
from lpsym.model.evaluation import defined_in

WORDS_BY_MODULE = {
    "model.bayes": "posterior marginal",
    "model.calculus": "sup inf diff",
    "model.information": "fisher_information",
    "model.integrals": "integral density",
    "model.priors": "beta jeffreys",
    "model.stopping": "iid",
    "model.tables": "table",
    "checker.admissibility": "admissible bayes_rule",
    "checker.ancillarity": "ancillary independent complete maximal_ancillary maximal_ancillaries",
    "checker.censoring": "equivalent_censoring noninformative_censoring censoring_counterexample",
    "checker.comparison": "more_informative deficiency",
    "checker.dominance": "dominates rao_blackwell averaged_rule averaging_dominates",
    "checker.estimation": "estimable conservatively_estimable estimators_of_zero umvue unbiased_estimator ends",
    "checker.evidence": "same_evidence evidence_step",
    "checker.minimax": "minimax minimax_risk",
    "checker.sequential": "sequential",
    "checker.sufficiency": "proportional sufficient minimal_sufficient minimal_statistic likelihood_consistent",
    "checker.testing": "most_powerful",
}

for module, words in WORDS_BY_MODULE.items():
    for word in words.split():
        defined_in(f"lpsym.{module}", word)
