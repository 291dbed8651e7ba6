"""Tests and intervals by their definitions: terms at all outcomes at once, exactly or between bounds."""
