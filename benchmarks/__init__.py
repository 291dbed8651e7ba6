"""Timings. None of this is installed with the package."""
