"""Limits as data, and verdicts against them."""
