"""Properties of statistics: sufficiency, ancillarity, completeness and independence."""
