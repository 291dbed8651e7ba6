"""The search for sums of squares."""
