"""The search for deductions about arbitrary objects."""
