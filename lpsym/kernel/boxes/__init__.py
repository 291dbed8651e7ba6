"""Whole boxes of designs, ruled out by bounds on what a statement says of them."""
