"""Decision theory: priors, risks, estimators, tests and the comparison of experiments."""
