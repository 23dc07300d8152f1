"""Signals computed from measured columns: power from energy, consumption, and signed sums."""

from grid.measurements.derived.power import as_power, consumption, power_unit
from grid.measurements.derived.sums import measured_names, with_derived

__all__ = ["as_power", "consumption", "measured_names", "power_unit", "with_derived"]
