"""The root of every error that a user may see."""


class GridLensError(Exception):
    """A problem that the user can act on. Its message says where, what and what to do."""
