"""A regular package, so that a `tests` package that a peer installs cannot hide this one."""
