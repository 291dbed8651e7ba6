"""Where a function of the parameters is positive, zero or negative."""
