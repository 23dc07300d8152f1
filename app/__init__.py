"""What runs: the dashboard, its jobs and the command line."""
