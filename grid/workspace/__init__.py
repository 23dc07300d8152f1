"""The one folder that holds everything a user has stored."""

from grid.workspace.workspace import Workspace

__all__ = ["Workspace"]
