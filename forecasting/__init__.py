"""Forecast models, their backtests and the runs that keep them."""
