"""The open book: what the window and the commands both call."""

from curator.project.project import Project

__all__ = ["Project"]
