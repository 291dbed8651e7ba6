"""Searches for priors, rules, estimators, tests and garblings, mostly by linear programming."""
