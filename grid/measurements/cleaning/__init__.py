"""Finding faulty values, and the cleaned view that leaves them out. Raw values never change."""

from grid.measurements.cleaning.causal import clean_causally
from grid.measurements.cleaning.decisions import apply_decisions
from grid.measurements.cleaning.view import cleaned_view

__all__ = ["apply_decisions", "clean_causally", "cleaned_view"]
