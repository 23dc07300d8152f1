"""Read, describe, clean and store uploaded data."""
