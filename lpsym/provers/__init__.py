"""Searches for hints and witnesses. Nothing here is believed."""
