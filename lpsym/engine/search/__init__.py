"""Searches for witnesses, and the way to every subject's search for hints."""
