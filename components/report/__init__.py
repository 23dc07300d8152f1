"""A report: the pages as one HTML file that needs no server."""
