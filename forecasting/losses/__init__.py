"""Loss forecasts: by node through the power flow, directly, and their backtests and schedules."""
