"""Long work, run outside the web process and recorded in the workspace."""
