"""The physical grid: measurements, power quality and networks."""
