"""Spectra, powers, limits and the capacitor bank."""
