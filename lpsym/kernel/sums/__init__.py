"""Sums, signs and expectations that involve whole numbers without end."""
