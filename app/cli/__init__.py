"""Commands. Each imports what it needs when called, so that `--help` answers at once."""
