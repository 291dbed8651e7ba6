"""The words of the language that have a sign or a phrase of their own."""

RELATION_SIGNS = {
    "==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "~=": r"\approx", "in": r"\in",
    "same_evidence": "=", "evidence_step": "=",
}  # fmt: skip
VALUES = {"true": r"\text{true}", "false": r"\text{false}", "pi": r"\pi ", "oo": r"\infty ", "reals": r"\mathbb{R}"}
FENCES = {"abs": (r"\lvert ", r"\rvert "), "floor": (r"\lfloor ", r"\rfloor "), "ceil": (r"\lceil ", r"\rceil ")}
OPERATORS = {
    "P": "P",
    "E": "E",
    "Var": r"\operatorname{Var}",
    "Cov": r"\operatorname{Cov}",
    "risk": "R",
    "fisher_information": "I",
}
FUNCTIONS = {"Phi": r"\Phi ", "Phi_inverse": r"\Phi^{-1}", "log": r"\log ", "exp": r"\exp "}
BIG = {"sum": r"\sum", "product": r"\prod", "min": r"\min", "max": r"\max"}
DISTRIBUTIONS = {"negative_binomial": "NegBinomial", "iid": "iid"}
PHRASES = {
    "sufficient": "{0} is sufficient for {1}",
    "minimal_sufficient": "{0} is minimal sufficient for {1}",
    "always": "{0} at every parameter value",
    "ancillary": "{0} is ancillary",
    "maximal_ancillary": "{0} is a maximal ancillary for {1}",
    "complete": "{0} is complete",
    "independent": "{0} and {1} are independent",
    "equivalent_censoring": "{0} and {1} are equivalent censorings of {2} where {3}",
    "noninformative_censoring": "{0}, as a censoring of {2} by {3}, is noninformative at {1}",
    "likelihood_consistent": "{0} in {1} and {2} in {3} agree wherever the likelihoods are proportional",
    "dominates": "{0} dominates {1} under {2}",
    "admissible": "{0} is admissible under {2}, among rules on {1} with actions in {3}",
    "minimax": "{0} is minimax under {2}, among rules on {1} with actions in {3}",
    "estimable": "{0} has an unbiased estimator based on {1}",
    "umvue": "{0} is the UMVUE of its expectation, among statistics of {1}",
    "most_powerful": "{0} is most powerful of its size for {2} against {3}, among tests on {1}",
    "averaging_dominates": "averaging improves on {0} in {1} and {2} in {3}, under {4}",
    "conservatively_estimable": "{0} has a conservative estimator based on {1}, with values in {2}",
    "more_informative": "{0} is at least as informative as {1}",
}
"""How a notion is read aloud. One that is not here is written as a function."""
_OPPOSITES = {"is": "is not", "are": "are not", "has an": "has no", "dominates": "does not dominate"}
DENIALS = {
    word: phrase.replace(f" {verb} ", f" {opposite} ", 1)
    for word, phrase in PHRASES.items()
    for verb, opposite in _OPPOSITES.items()
    if phrase.startswith((f"{{0}} {verb} ", f"{{0}} and {{1}} {verb} "))
}
