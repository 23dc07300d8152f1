"""What each column means, read from its header, its neighbours and its values."""

from grid.measurements.meaning.describe import describe_columns
from grid.measurements.meaning.unit_spellings import name_without_unit, usual_unit
from grid.measurements.meaning.values import is_flagged, switch_state

__all__ = ["describe_columns", "is_flagged", "name_without_unit", "switch_state", "usual_unit"]
