"""Figures of network losses."""
