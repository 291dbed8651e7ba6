"""Distributions, expectations and experiments."""
