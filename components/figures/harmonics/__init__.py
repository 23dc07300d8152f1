"""The figures and tables of the harmonics page."""
