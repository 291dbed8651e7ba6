"""Series, integrals and suprema: in closed form, or between bounds."""
