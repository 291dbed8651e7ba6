"""Equalities of evidence, and the principles that give them."""
