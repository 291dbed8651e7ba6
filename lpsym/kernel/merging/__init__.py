"""Expectations by variable elimination: an expression becomes a network of draws, whose equal states are merged."""
