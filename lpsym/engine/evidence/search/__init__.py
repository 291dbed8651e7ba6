"""The search for chains of evidence."""
