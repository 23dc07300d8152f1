"""Figures and tables of the capacitor bank page."""
