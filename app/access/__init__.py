"""Who may reach the dashboard, and what each may do there."""
