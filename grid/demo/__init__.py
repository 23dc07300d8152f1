"""Simulated data whose true answers are known."""
