"""Notions for every sample size, as theorems on exponential families."""
