"""Figures, each a function of a result."""
