"""Drafts of the derivations that a report displays. A line is shown only once it is proved."""
