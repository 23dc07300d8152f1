"""The time and memory of every page, main interaction and command."""
