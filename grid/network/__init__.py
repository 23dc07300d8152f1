"""Networks, power flow and losses."""
